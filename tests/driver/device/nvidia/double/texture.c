/* The double's arrays and textures. It does no sampling: the kernel `sample` reports how its
 * texture would be sampled, and what the texture holds. */
#include "double.h"

#include <stdlib.h>
#include <string.h>

/* The kernel's arguments are its data, a value, an image and a sampler. */
enum { SAMPLE_ARGUMENTS = 4 };

struct cu_array {
    struct cu_array_shape shape;
    char *texels;
    int textures; /* and surfaces */
};

struct texture {
    struct cu_resource resource;
    struct cu_sampling sampling;
    int gpu;
};

struct texture_counters cuda_double_texture_counters;

static size_t channel_size(int format)
{
    switch (format) {
    case LS_CU_AD_FORMAT_UNSIGNED_INT8:
    case LS_CU_AD_FORMAT_SIGNED_INT8:
        return 1;
    case LS_CU_AD_FORMAT_UNSIGNED_INT16:
    case LS_CU_AD_FORMAT_SIGNED_INT16:
    case LS_CU_AD_FORMAT_HALF:
        return 2;
    default:
        return 4;
    }
}

static size_t row_size(const struct cu_array_shape *shape)
{
    return shape->width * shape->channels * channel_size(shape->format);
}

static size_t slice_count(const struct cu_array_shape *shape)
{
    return shape->depth ? shape->depth : 1;
}

static size_t array_size(const struct cu_array_shape *shape)
{
    return row_size(shape) * shape->height * slice_count(shape);
}

int cuArray3DCreate_v2(cu_array *array, const struct cu_array_shape *shape)
{
    require(shape->height > 0 && (shape->depth > 0 || !(shape->flags & LS_CUDA_ARRAY3D_LAYERED)),
            "rows, and layers if layered");
    char *texels = NULL;
    int result = cuMemAlloc_v2(&texels, array_size(shape));
    if (result != 0)
        return result;
    enter();
    *array = zeroed(sizeof **array);
    **array = (struct cu_array){*shape, texels, 0};
    cuda_double_texture_counters.arrays++;
    return leave(0);
}

int cuArrayDestroy(cu_array array)
{
    int result = cuMemFree_v2(array->texels);
    enter();
    require(array->textures == 0, "an array to outlive its textures");
    free(array);
    cuda_double_texture_counters.arrays--;
    return leave(result);
}

/* An array serves as its own surface. */
int cuSurfObjectCreate(uint64_t *surface, const struct cu_resource *resource)
{
    int result = enter();
    require(resource->type == LS_CU_RESOURCE_TYPE_ARRAY &&
                (resource->array->shape.flags & LS_CUDA_ARRAY3D_SURFACE_LDST),
            "an array that allows a surface");
    *surface = (uintptr_t)resource->array;
    resource->array->textures++;
    cuda_double_texture_counters.surfaces++;
    return leave(result);
}

int cuSurfObjectDestroy(uint64_t surface)
{
    int result = enter();
    ((cu_array)surface)->textures--;
    cuda_double_texture_counters.surfaces--;
    return leave(result);
}

int cuTexObjectCreate(uint64_t *texture, const struct cu_resource *resource,
                      const struct cu_sampling *sampling, const void *view)
{
    int result = enter();
    if (resource->type == LS_CU_RESOURCE_TYPE_ARRAY)
        resource->array->textures++;
    else
        require((uintptr_t)resource->address % TEXTURE_ALIGNMENT == 0, "an aligned texture");
    if (resource->type == LS_CU_RESOURCE_TYPE_PITCH2D)
        require(resource->pitch % PITCH_ALIGNMENT == 0 &&
                    (resource->height == 1 || resource->pitch <= MAX_TEXTURE_PITCH),
                "an aligned pitch within the limit");
    require(!view && (sampling->filter == LS_CU_TR_FILTER_MODE_POINT ||
                      !(sampling->flags & LS_CU_TRSF_READ_AS_INTEGER)),
            "no view, and no filtering of integers");
    struct texture *made = zeroed(sizeof *made);
    *made = (struct texture){*resource, *sampling, current_gpu()};
    *texture = (uintptr_t)made;
    cuda_double_texture_counters.textures++;
    return leave(result);
}

int cuTexObjectDestroy(uint64_t texture)
{
    int result = enter();
    struct texture *made = (struct texture *)texture;
    if (made->resource.type == LS_CU_RESOURCE_TYPE_ARRAY)
        made->resource.array->textures--;
    free(made);
    cuda_double_texture_counters.textures--;
    return leave(result);
}

static void append(char **to, const char *from, size_t size)
{
    memmove(storage_of(*to, size), storage_of(from, size), size);
    *to += size;
}

static void sample(const struct cu_node *node)
{
    const struct texture *texture = (const struct texture *)node->texture.handle;
    require(texture->gpu == current_gpu(), "a texture of the current GPU");
    const struct cu_resource *resource = &texture->resource;
    const struct cu_sampling *sampling = &texture->sampling;
    uint32_t report[] = {sampling->address_modes[0], sampling->filter, sampling->flags,
                         node->texture.is_opaque};
    char *to = (char *)node->data + sizeof report;
    if (resource->type == LS_CU_RESOURCE_TYPE_ARRAY)
        append(&to, resource->array->texels, array_size(&resource->array->shape));
    else if (resource->type == LS_CU_RESOURCE_TYPE_LINEAR)
        append(&to, resource->address, resource->width);
    else
        for (size_t y = 0; y < resource->height; y++)
            append(&to, resource->address + (y * resource->pitch),
                   resource->width * resource->channels * channel_size(resource->format));
    memcpy(storage_of((char *)node->data, sizeof report), report, sizeof report);
}

static void copy_row(const struct ls_texel_job *job, size_t unit, char *to, const char *from)
{
    for (size_t byte = 0; byte < job->row_units * unit; byte++) {
        size_t texel = byte / unit / job->texel_units, part = byte / unit % job->texel_units;
        unsigned selector = job->selectors[part] >> (4 * (byte % unit)) & 15;
        const char *word = from + (texel * job->texel_size) + job->offsets[part];
        unsigned char value = selector == LS_ZERO_BYTE ? 0 : word[selector];
        to[byte] = (char)(value + (job->signs && value == 0x80));
    }
}

static void copy_texels(const struct cu_node *node)
{
    const struct ls_texel_job *job = &node->job;
    const unsigned *grid = node->call.grid, *block = node->call.block;
    require(grid[0] * block[0] >= job->row_units &&
                grid[1] * block[1] * LS_ROWS_PER_THREAD >= job->rows,
            "a thread for each unit");
    const struct cu_array *array =
        node->call.function->stores_to_surface ? (cu_array)job->to : NULL;
    char *to = array ? array->texels : (char *)job->to;
    size_t pitch = array ? row_size(&array->shape) : job->to_row_pitch;
    size_t unit = node->call.function->stored_bits / 8;
    size_t from_size = (size_t)job->row_units / job->texel_units * job->texel_size;
    for (size_t z = 0; z < grid[2]; z++)
        for (size_t y = 0; y < job->rows; y++, to += pitch)
            copy_row(job, unit, storage_of(to, job->row_units * unit),
                     storage_of(job->from + (z * job->from_slice_pitch) + (y * job->from_row_pitch),
                                from_size));
    cuda_double_texture_counters.copies_to_arrays += array != NULL;
    cuda_double_texture_counters.copies_to_rows += !array;
}

static bool is_named(const struct cu_node *node, const char *name)
{
    return strstr(node->call.function->name, name);
}

bool capture_texture_kernel(struct cu_node *node)
{
    void **parameters = node->call.parameters;
    if (is_named(node, LS_TEXEL_COPIER)) {
        memcpy(&node->job, parameters[0], sizeof node->job);
        return true;
    }
    if (!is_named(node, "sample"))
        return false;
    memcpy((void *)&node->data, parameters[0], sizeof node->data);
    memcpy(&node->texture, (char *)parameters[SAMPLE_ARGUMENTS] + sizeof node->grid,
           sizeof node->texture);
    return true;
}

bool run_texture_kernel(const struct cu_node *node)
{
    if (is_named(node, LS_TEXEL_COPIER))
        copy_texels(node);
    else if (is_named(node, "sample"))
        sample(node);
    else
        return false;
    return true;
}
