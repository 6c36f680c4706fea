#include "driver/core/image.h"

#include "common/protocol/image.h"
#include "driver/core/buffer.h"
#include "driver/core/image_format.h"

#include <stdlib.h>

enum {
    /* Filtering is about a quarter faster in tiles than in rows. A copy costs as much as reading
     * each texel a few times, so it waits until an image has been filtered this often. */
    FILTERED_BEFORE_TILING = 2,
    /* The copy is not needed, so it must not take much of the program's memory. */
    LARGEST_TILED = 128 << 20,
};

int ls_image_create(cl_context context, cl_mem_flags flags, cl_mem_object_type type,
                    const struct ls_image *layout, cl_mem parent, void *host_ptr, cl_mem *image,
                    struct ls_error *error)
{
    size_t size = layout->slice_pitch * layout->size[2];
    int code = parent ? ls_memory_create_view(parent, flags, 0, size, image, error)
                      : ls_buffer_create(context, flags, size, host_ptr, size, image, error);
    if (code == CL_SUCCESS) {
        (*image)->type = type;
        (*image)->image = *layout;
    }
    return code;
}

static int describe(cl_mem memory, unsigned space, struct ls_image_descriptor *descriptor,
                    struct ls_error *error)
{
    char *address;
    int code = ls_memory_address(memory, space, &address, error);
    if (code != CL_SUCCESS)
        return code;
    const struct ls_image *image = &memory->image;
    cl_image_format one_channel = {CL_R, image->format.image_channel_data_type};
    *descriptor = (struct ls_image_descriptor){
        .data = (uintptr_t)address,
        .slice_pitch = image->slice_pitch,
        .row_pitch = image->row_pitch,
        .width = image->size[0],
        .height = image->size[1],
        .depth = image->size[2],
        .channel_order = image->format.image_channel_order,
        .channel_type = image->format.image_channel_data_type,
        .texel_size = image->texel_size,
        .channel_size = ls_texel_size(one_channel),
    };
    return CL_SUCCESS;
}

static int make_descriptor(cl_mem memory, unsigned space, cl_mem *buffer, struct ls_error *error)
{
    struct ls_image_descriptor descriptor;
    int code = describe(memory, space, &descriptor, error);
    if (code != CL_SUCCESS)
        return code;
    return ls_buffer_create(memory->object.context, CL_MEM_READ_ONLY, sizeof descriptor,
                            &descriptor, sizeof descriptor, buffer, error);
}

int ls_image_descriptor(cl_mem image, unsigned space, cl_mem *descriptor, struct ls_error *error)
{
    _Atomic(cl_mem) *slot = &image->image.descriptors[space];
    *descriptor = atomic_load(slot);
    if (*descriptor)
        return CL_SUCCESS;
    cl_mem fresh;
    int code = make_descriptor(image, space, &fresh, error);
    if (code != CL_SUCCESS)
        return code;
    fresh->object.internal = true;
    if (atomic_compare_exchange_strong(slot, descriptor, fresh))
        *descriptor = fresh;
    else
        ls_release(fresh);
    return CL_SUCCESS;
}

/* Returns NULL if memory ran out. */
static struct ls_image_textures *textures_of(cl_mem image)
{
    struct ls_image_textures *textures = image->image.textures;
    if (textures)
        return textures;
    struct ls_image_textures *fresh = calloc(image->object.context->space_count, sizeof *fresh);
    if (!fresh || atomic_compare_exchange_strong(&image->image.textures, &textures, fresh))
        return fresh;
    free(fresh);
    return textures;
}

static int open_source(cl_mem image, unsigned space, bool tiled, struct ls_error *error)
{
    struct ls_texture_source *_Atomic *slot = &image->image.textures[space].sources[tiled];
    if (*slot)
        return CL_SUCCESS;
    struct ls_device *device = image->object.context->spaces[space].device;
    struct ls_texture_image described = {
        .type = image->type, .is_in_svm = image->in_svm, .wants_tiles = tiled};
    struct ls_texture_source *fresh = NULL, *none = NULL;
    int code = describe(image, space, &described.layout, error);
    if (code == CL_SUCCESS)
        code = device->ops->open_textures(device, &described, &fresh, error);
    if (code == CL_SUCCESS && !atomic_compare_exchange_strong(slot, &none, fresh))
        device->ops->close_textures(fresh);
    return code;
}

/* Whether the second source is to be read, and exists. Both give the same colours. */
static bool chooses_tiles(cl_mem image, unsigned space, uint32_t sampler)
{
    struct ls_image_textures *textures = &image->image.textures[space];
    if (!(sampler & LS_SAMPLER_LINEAR) || textures->sources[0]->is_tiled ||
        textures->cannot_be_tiled || image->size > LARGEST_TILED || image->in_svm ||
        textures->filtered++ < FILTERED_BEFORE_TILING)
        return false;
    if (open_source(image, space, true, &(struct ls_error){0}) != CL_SUCCESS)
        textures->cannot_be_tiled = true;
    return textures->sources[1] != NULL;
}

int ls_image_texture(cl_mem image, unsigned space, uint32_t sampler,
                     struct ls_texture_object *texture, enum ls_access *access,
                     struct ls_error *error)
{
    struct ls_image_textures *textures = textures_of(image);
    int code = textures ? open_source(image, space, false, error) : ls_out_of_memory(error);
    if (!textures || code != CL_SUCCESS)
        return code;
    bool tiled = chooses_tiles(image, space, sampler);
    struct ls_texture_source *source = textures[space].sources[tiled];
    *access = source->is_copy ? LS_READS | (tiled ? LS_SAMPLES_TILES : LS_SAMPLES) : 0;
    return source->device->ops->find_texture(source, sampler, texture, error);
}

void ls_image_note_write(cl_mem image, unsigned space)
{
    struct ls_image_textures *textures = image->image.textures;
    if (textures)
        textures[space].filtered = 0;
}
