/* An image always lies in rows in ordinary memory, where copies, fills and kernels write it. The
 * texture units read it there if they can, and otherwise they read a copy. That is a CUDA array if
 * the image has slices or layers, or if tiles are asked for. Any other copy is in rows too, since
 * those are much cheaper to allocate. */
#include "driver/device/nvidia/texture.h"

#include "common/base/checked.h"
#include "driver/device/nvidia/memory.h"
#include "driver/device/nvidia/texel_copy.h"

#include <CL/cl.h>
#include <stdlib.h>

enum { SAMPLERS = 2 * LS_SAMPLER_LINEAR };

static const struct channel_type {
    uint32_t name;
    int format;
    bool is_integer;
} channel_types[] = {
    {CL_UNORM_INT8, LS_CU_AD_FORMAT_UNSIGNED_INT8, false},
    {CL_UNORM_INT16, LS_CU_AD_FORMAT_UNSIGNED_INT16, false},
    {CL_SNORM_INT8, LS_CU_AD_FORMAT_SIGNED_INT8, false},
    {CL_SNORM_INT16, LS_CU_AD_FORMAT_SIGNED_INT16, false},
    {CL_UNSIGNED_INT8, LS_CU_AD_FORMAT_UNSIGNED_INT8, true},
    {CL_UNSIGNED_INT16, LS_CU_AD_FORMAT_UNSIGNED_INT16, true},
    {CL_UNSIGNED_INT32, LS_CU_AD_FORMAT_UNSIGNED_INT32, true},
    {CL_SIGNED_INT8, LS_CU_AD_FORMAT_SIGNED_INT8, true},
    {CL_SIGNED_INT16, LS_CU_AD_FORMAT_SIGNED_INT16, true},
    {CL_SIGNED_INT32, LS_CU_AD_FORMAT_SIGNED_INT32, true},
    {CL_HALF_FLOAT, LS_CU_AD_FORMAT_HALF, false},
    {CL_FLOAT, LS_CU_AD_FORMAT_FLOAT, false},
};

struct source {
    struct ls_texture_source base;
    struct ls_texture_image image;
    const struct channel_type *channel_type;

    struct cu_resource resource; /* what the textures read */

    /* A copy has either rows, or an array and its surface. */
    struct ls_texel_copy copy;
    struct ls_memory rows;
    cu_array array;
    bool has_surface;

    pthread_mutex_t lock; /* guards what follows */
    uint64_t has_handle;  /* a bit for each sampler */
    uint64_t handles[SAMPLERS];
};

static const struct channel_type *find_channel_type(uint32_t name)
{
    for (size_t i = 0; i < LS_COUNT(channel_types); i++)
        if (channel_types[i].name == name)
            return &channel_types[i];
    return NULL;
}

static enum ls_texel_layout layout_of(const struct ls_texture_image *image)
{
    if (image->type == CL_MEM_OBJECT_IMAGE1D_ARRAY || image->type == CL_MEM_OBJECT_IMAGE2D_ARRAY)
        return LS_IN_LAYERS;
    if (image->type == CL_MEM_OBJECT_IMAGE3D)
        return LS_IN_VOLUME;
    return image->wants_tiles ? LS_IN_TILES : LS_IN_ROWS;
}

static size_t row_bytes(const struct ls_image_descriptor *layout)
{
    return (size_t)layout->width * ls_texture_channels(layout) * layout->channel_size;
}

static size_t aligned_pitch(const struct ls_gpu *gpu, const struct ls_image_descriptor *layout)
{
    return ls_round_up(row_bytes(layout),
                       ls_gpu_attribute(gpu, LS_CU_DEVICE_ATTRIBUTE_TEXTURE_PITCH_ALIGNMENT));
}

static bool is_readable_in_place(const struct ls_gpu *gpu, const struct ls_texture_image *image)
{
    const struct ls_image_descriptor *layout = &image->layout;
    if (image->is_in_svm || !ls_is_native_format(layout) ||
        layout->data % ls_gpu_attribute(gpu, LS_CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT))
        return false;
    uint32_t pitch = layout->row_pitch;
    return layout->height == 1 ||
           (pitch % ls_gpu_attribute(gpu, LS_CU_DEVICE_ATTRIBUTE_TEXTURE_PITCH_ALIGNMENT) == 0 &&
            pitch <= ls_gpu_attribute(gpu, LS_CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_PITCH));
}

static void describe_rows(struct source *source, const char *address, size_t pitch)
{
    const struct ls_image_descriptor *layout = &source->image.layout;
    struct cu_resource *resource = &source->resource;
    resource->address = address;
    resource->format = source->channel_type->format;
    resource->channels = ls_texture_channels(layout);
    if (source->image.type == CL_MEM_OBJECT_IMAGE1D_BUFFER) {
        resource->type = LS_CU_RESOURCE_TYPE_LINEAR;
        resource->width = row_bytes(layout);
        return;
    }
    resource->type = LS_CU_RESOURCE_TYPE_PITCH2D;
    resource->width = layout->width;
    resource->height = layout->height;
    resource->pitch = pitch;
}

static int add_rows(struct ls_gpu *gpu, struct source *source, struct ls_error *error)
{
    size_t pitch = aligned_pitch(gpu, &source->image.layout);
    struct ls_memory rows = {.size = pitch * source->image.layout.height, .kind = LS_MEMORY_DEVICE};
    int code = ls_gpu_allocate(&gpu->device, &rows, error);
    if (code != CL_SUCCESS)
        return code;
    source->rows = rows;
    source->copy.job.to = (uintptr_t)rows.address;
    source->copy.job.to_row_pitch = pitch;
    describe_rows(source, rows.address, pitch);
    return CL_SUCCESS;
}

static int add_array(struct ls_gpu *gpu, struct source *source, struct ls_error *error)
{
    const struct ls_image_descriptor *layout = &source->image.layout;
    enum ls_texel_layout form = layout_of(&source->image);
    struct cu_array_shape shape = {
        .width = layout->width,
        .height = layout->height,
        .depth = form == LS_IN_TILES ? 0 : layout->depth,
        .format = source->channel_type->format,
        .channels = ls_texture_channels(layout),
        .flags =
            LS_CUDA_ARRAY3D_SURFACE_LDST | (form == LS_IN_LAYERS ? LS_CUDA_ARRAY3D_LAYERED : 0),
    };
    cu_array array = NULL;
    int result = ls_cu.Array3DCreate(&array, &shape);
    if (result == LS_CUDA_ERROR_OUT_OF_MEMORY) {
        ls_gpu_empty_cache(gpu);
        result = ls_cu.Array3DCreate(&array, &shape);
    }
    if (result == LS_CUDA_ERROR_OUT_OF_MEMORY)
        return ls_fail(error, CL_MEM_OBJECT_ALLOCATION_FAILURE,
                       "%s has no room for the copy of an image, of %zu bytes, that its texture "
                       "units read",
                       gpu->device.facts.name, row_bytes(layout) * layout->height * layout->depth);
    if (result == LS_CUDA_SUCCESS) {
        source->resource.type = LS_CU_RESOURCE_TYPE_ARRAY;
        source->resource.array = source->array = array;
        result = ls_cu.SurfObjectCreate(&source->copy.job.to, &source->resource);
        source->has_surface = result == LS_CUDA_SUCCESS;
    }
    return ls_cuda_check(result, "make an array for an image", error);
}

static int choose_resource(struct ls_gpu *gpu, struct source *source, struct ls_error *error)
{
    const struct ls_image_descriptor *layout = &source->image.layout;
    enum ls_texel_layout form = layout_of(&source->image);
    source->base.is_tiled = form != LS_IN_ROWS;
    source->base.is_copy = form != LS_IN_ROWS || !is_readable_in_place(gpu, &source->image);
    if (!source->base.is_copy) {
        describe_rows(source, (const char *)layout->data,
                      layout->height > 1 ? layout->row_pitch : aligned_pitch(gpu, layout));
        return CL_SUCCESS;
    }
    int code = ls_prepare_texel_copy(gpu, layout, form, &source->copy, error);
    if (code != CL_SUCCESS)
        return code;
    return form == LS_IN_ROWS ? add_rows(gpu, source, error) : add_array(gpu, source, error);
}

int ls_gpu_open_textures(struct ls_device *device, const struct ls_texture_image *image,
                         struct ls_texture_source **opened, struct ls_error *error)
{
    struct ls_gpu *gpu = ls_gpu_of(device);
    int code = ls_gpu_start(gpu, error);
    if (code != CL_SUCCESS)
        return code;
    struct source *source = calloc(1, sizeof *source);
    if (!source)
        return ls_fail(error, CL_OUT_OF_HOST_MEMORY, "there is no memory for a texture");
    source->base.device = device;
    source->image = *image;
    source->channel_type = find_channel_type(image->layout.channel_type);
    pthread_mutex_init(&source->lock, NULL);

    ls_gpu_enter(gpu);
    code = choose_resource(gpu, source, error);
    ls_gpu_leave();
    if (code == CL_SUCCESS)
        *opened = &source->base;
    else
        ls_gpu_close_textures(&source->base);
    return code;
}

void ls_gpu_close_textures(struct ls_texture_source *base)
{
    struct source *source = (struct source *)base;
    ls_gpu_enter(ls_gpu_of(base->device));
    for (unsigned sampler = 0; sampler < SAMPLERS; sampler++)
        if (source->has_handle >> sampler & 1)
            ls_cu.TexObjectDestroy(source->handles[sampler]);
    if (source->has_surface)
        ls_cu.SurfObjectDestroy(source->copy.job.to);
    if (source->array)
        ls_cu.ArrayDestroy(source->array);
    if (source->rows.address)
        ls_gpu_release(base->device, &source->rows);
    ls_gpu_leave();
    pthread_mutex_destroy(&source->lock);
    free(source);
}

/* Where OpenCL leaves the result undefined, a read gives the nearest texel. */
static int address_mode_of(uint32_t sampler)
{
    uint32_t mode = sampler & LS_SAMPLER_ADDRESS_MASK;
    bool is_normalized = sampler & LS_SAMPLER_NORMALIZED;
    if (mode == LS_SAMPLER_REPEAT && is_normalized)
        return LS_CU_TR_ADDRESS_MODE_WRAP;
    if (mode == LS_SAMPLER_MIRRORED_REPEAT && is_normalized)
        return LS_CU_TR_ADDRESS_MODE_MIRROR;
    return mode == LS_SAMPLER_CLAMP ? LS_CU_TR_ADDRESS_MODE_BORDER : LS_CU_TR_ADDRESS_MODE_CLAMP;
}

/* The caller holds the lock. */
static int create_texture(struct source *source, uint32_t sampler, struct ls_error *error)
{
    bool is_integer = source->channel_type->is_integer;
    int mode = address_mode_of(sampler);
    struct cu_sampling sampling = {
        .address_modes = {mode, mode, mode},
        .filter = (sampler & LS_SAMPLER_LINEAR) && !is_integer ? LS_CU_TR_FILTER_MODE_LINEAR
                                                               : LS_CU_TR_FILTER_MODE_POINT,
        .flags = (is_integer ? LS_CU_TRSF_READ_AS_INTEGER : 0) |
                 (sampler & LS_SAMPLER_NORMALIZED ? LS_CU_TRSF_NORMALIZED_COORDINATES : 0),
    };
    struct ls_gpu *gpu = ls_gpu_of(source->base.device);
    int code = ls_gpu_start(gpu, error);
    if (code != CL_SUCCESS)
        return code;
    ls_gpu_enter(gpu);
    int result =
        ls_cu.TexObjectCreate(&source->handles[sampler], &source->resource, &sampling, NULL);
    ls_gpu_leave();
    source->has_handle |= (uint64_t)(result == LS_CUDA_SUCCESS) << sampler;
    return ls_cuda_check(result, "make a texture", error);
}

/* The hardware's weights have 8 bits. Over three dimensions of signed values, their errors can add
 * up to a little more than the conformance suite allows. */
static float slice_scale(const struct ls_texture_image *image, uint32_t sampler)
{
    uint32_t type = image->layout.channel_type;
    if (image->type != CL_MEM_OBJECT_IMAGE3D || (type != CL_SNORM_INT8 && type != CL_SNORM_INT16 &&
                                                 type != CL_HALF_FLOAT && type != CL_FLOAT))
        return 0;
    return sampler & LS_SAMPLER_NORMALIZED ? (float)image->layout.depth : 1;
}

int ls_gpu_find_texture(struct ls_texture_source *base, uint32_t sampler,
                        struct ls_texture_object *texture, struct ls_error *error)
{
    struct source *source = (struct source *)base;
    sampler &= LS_SAMPLER_NORMALIZED | LS_SAMPLER_ADDRESS_MASK | LS_SAMPLER_LINEAR;
    pthread_mutex_lock(&source->lock);
    int code =
        source->has_handle >> sampler & 1 ? CL_SUCCESS : create_texture(source, sampler, error);
    *texture = (struct ls_texture_object){source->handles[sampler],
                                          ls_is_opaque_format(&source->image.layout),
                                          slice_scale(&source->image, sampler)};
    pthread_mutex_unlock(&source->lock);
    return code;
}

enum ls_progress ls_issue_refresh(struct ls_inflight *inflight,
                                  const struct ls_texture_source *base)
{
    int result = ls_launch_texel_copy(&((const struct source *)base)->copy, inflight->stream);
    return ls_inflight_check(inflight, result, "copy an image for its texture units");
}
