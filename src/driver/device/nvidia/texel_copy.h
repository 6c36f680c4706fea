/* Copies an image into a form that the texture units can read. A kernel does it, since that is
 * several times faster than the copy engines, and can put the channels in the order RGBA. */
#pragma once

#include "driver/device/nvidia/gpu.h"

#define LS_TEXEL_COPIER "lockstep_copy_texels"

enum { LS_ROWS_PER_THREAD = 4, LS_ZERO_BYTE = 4 };

/* The kernel's parameter. A *unit* is a word of the copy, or a whole texel if that is smaller. Each
 * thread makes one unit in each of a few rows. */
struct ls_texel_job {
    uint64_t to; /* an address, or a surface object */
    const char *from;
    uint64_t from_slice_pitch;
    uint32_t from_row_pitch, to_row_pitch;
    uint32_t row_units, rows;
    uint32_t texel_size;  /* in the image */
    uint32_t texel_units; /* in the copy */
    /* For each unit of a texel, where in the image's texel its bytes are: an offset, and then four
     * bits for each byte, which count from there or are LS_ZERO_BYTE. */
    uint16_t selectors[4];
    uint8_t offsets[4];
    uint32_t signs; /* each byte is 0x80 if -128 is to become -127, and otherwise 0 */
};

/* The forms of a copy. All but the first are CUDA arrays. */
enum ls_texel_layout { LS_IN_ROWS, LS_IN_TILES, LS_IN_LAYERS, LS_IN_VOLUME };

struct ls_texel_copy {
    struct ls_texel_job job;
    cu_function function;
    uint32_t slices;
};

/* Whether the texture units give the right colours for the image's texels as they are. */
bool ls_is_native_format(const struct ls_image_descriptor *image);

/* Whether the format has no alpha. */
bool ls_is_opaque_format(const struct ls_image_descriptor *image);

/* How many channels the image's textures have. */
unsigned ls_texture_channels(const struct ls_image_descriptor *image);

/* These two need the GPU's context. The first leaves `to` and `to_row_pitch` to the caller, and the
 * second returns a CUresult. */
int ls_prepare_texel_copy(struct ls_gpu *gpu, const struct ls_image_descriptor *image,
                          enum ls_texel_layout layout, struct ls_texel_copy *copy,
                          struct ls_error *error);
int ls_launch_texel_copy(const struct ls_texel_copy *copy, cu_stream stream);
