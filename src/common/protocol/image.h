/* Defines how a kernel sees images and samplers. The built-in library includes this file too. */
#pragma once

#include <stdint.h>

/* An image argument is the address of one of these, in memory that the device can read. Texels
 * lie in rows, as the host sees them, and the aligned 32-bit word around each one is readable.
 *
 * The channel order is CL_R, CL_A, CL_RG, CL_RA, CL_RGBA, CL_BGRA, CL_ARGB, CL_ABGR, CL_INTENSITY,
 * CL_LUMINANCE or CL_DEPTH. The channel type is any whose channels all have 8, 16 or 32 bits. */
struct ls_image_descriptor {
    uint64_t data;        /* the first texel's address on the device */
    uint64_t slice_pitch; /* bytes between slices, or between the layers of either kind of array */
    uint32_t row_pitch;   /* bytes */
    uint32_t width;
    uint32_t height; /* 1 for every kind of 1D image */
    uint32_t depth;  /* slices or layers; otherwise 1 */
    uint32_t channel_order, channel_type;
    uint32_t texel_size, channel_size; /* bytes */
};

/* A sampler argument is a 64-bit integer, made as OpenCL C makes one from its CLK_ constants. */
enum {
    LS_SAMPLER_NORMALIZED = 1,

    LS_SAMPLER_ADDRESS_NONE = 0,
    LS_SAMPLER_CLAMP_TO_EDGE = 2,
    LS_SAMPLER_CLAMP = 4,
    LS_SAMPLER_REPEAT = 6,
    LS_SAMPLER_MIRRORED_REPEAT = 8,
    LS_SAMPLER_ADDRESS_MASK = 14,

    LS_SAMPLER_NEAREST = 0x10,
    LS_SAMPLER_LINEAR = 0x20,
};

/* A *texture* is an image argument together with a sampler, as a GPU's texture units read them. */
struct ls_texture_use {
    uint32_t image;            /* the argument's index */
    uint32_t sampler_argument; /* an index, or LS_DECLARED_SAMPLER */
    uint32_t sampler;          /* the value of one that the program declares */
    uint32_t has_integer_coordinates;
};

enum { LS_MAX_TEXTURES = 32, LS_DECLARED_SAMPLER = INT32_MAX };

/* What a kernel is given for a texture. */
struct ls_texture_object {
    uint64_t handle;
    uint32_t is_opaque; /* the format has no alpha, so the kernel puts 1 in its place */
    /* If this is not 0, the kernel itself interpolates between the slices of a volume, and this
     * turns its third coordinate into slices. */
    float slice_scale;
};
