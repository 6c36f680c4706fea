/* Creating images, and the descriptors through which kernels see them. */
#pragma once

#include "driver/core/command.h"

enum {
    LS_MAX_IMAGE2D_SIZE = 32768,
    LS_MAX_IMAGE3D_SIZE = 4096,
    LS_MAX_IMAGE_LAYERS = 2048,
    LS_MAX_IMAGE_BUFFER_SIZE = 1 << 27,

};

/* With a `parent`, the image shares that object's bytes. */
int ls_image_create(cl_context context, cl_mem_flags flags, cl_mem_object_type type,
                    const struct ls_image *layout, cl_mem parent, void *host_ptr, cl_mem *image,
                    struct ls_error *error);

/* Gives the internal buffer that holds the image's struct ls_image_descriptor for kernels in
 * `space`. It is made on first need, and belongs to the image. */
int ls_image_descriptor(cl_mem image, unsigned space, cl_mem *descriptor, struct ls_error *error);

/* Gives the texture through which a launch in `space` reads the image with that sampler. It too is
 * made on first need, and belongs to the image. If it reads a copy, the launch must use the image
 * with `access`, and otherwise that is 0. */
int ls_image_texture(cl_mem image, unsigned space, uint32_t sampler,
                     struct ls_texture_object *texture, enum ls_access *access,
                     struct ls_error *error);

/* Notes that a launch in `space` will write the image, which makes a copy less worthwhile. */
void ls_image_note_write(cl_mem image, unsigned space);
