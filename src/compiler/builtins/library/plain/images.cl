/* The image functions. Each kind of image is a pointer to a struct that stands for its OpenCL type,
 * whatever its access (compiler/ir/signature.h). */
#include "compiler/ir/opaque.h"
#include "sampling.h"

typedef const global struct LS_OPAQUE(sampler) *sampler;

/* Clang calls this for a sampler that the program declares. */
sampler __translate_sampler_initializer(uint bits)
{
    return (sampler)(ulong)bits;
}

HELPER int layer_at(int coordinate)
{
    return coordinate;
}

HELPER int layer_at(float coordinate)
{
    return to_place(RINT(coordinate)).x;
}

#define AS_THREE(type)                 \
    HELPER type##3 as_three(type c)    \
    {                                  \
        return (type##3)(c, 0, 0);     \
    }                                  \
    HELPER type##3 as_three(type##2 c) \
    {                                  \
        return (type##3)(c, 0);        \
    }                                  \
    HELPER type##3 as_three(type##4 c) \
    {                                  \
        return c.xyz;                  \
    }
AS_THREE(int)
AS_THREE(float)

#define READERS(type)                                                                       \
    HELPER float4 read_f(struct lookup lookup, type##3 c)                                   \
    {                                                                                       \
        return as_float4(colour_of(lookup.im, as_uint4(filter(lookup, c)), as_uint(1.0F))); \
    }                                                                                       \
    HELPER half4 read_h(struct lookup lookup, type##3 c)                                    \
    {                                                                                       \
        return __builtin_convertvector(read_f(lookup, c), half4);                           \
    }                                                                                       \
    HELPER int4 read_i(struct lookup lookup, type##3 c)                                     \
    {                                                                                       \
        int4 channels = decode_signed(lookup.im, fetch(lookup, c));                         \
        return as_int4(colour_of(lookup.im, as_uint4(channels), 1));                        \
    }                                                                                       \
    HELPER uint4 read_ui(struct lookup lookup, type##3 c)                                   \
    {                                                                                       \
        return colour_of(lookup.im, decode_unsigned(lookup.im, fetch(lookup, c)), 1);       \
    }
READERS(int)
READERS(float)

/* A write outside the image does nothing, as on GPUs, where programs come to rely on it. */
#define WRITER(type)                                                                   \
    HELPER void write(image im, int3 c, int dimensions, bool layered, type colour)     \
    {                                                                                  \
        int3 place = layered && dimensions == 1 ? c.xzy : c;                           \
        int3 outside = as_uint3(place) >= as_uint3(size_of(im));                       \
        if (outside.x | outside.y | outside.z)                                         \
            return;                                                                    \
        if (!store_common_texel((global const void *)im, texel_address(im, place), colour)) \
            store_channels(im, place, channels_of(im, encode(im, colour)));            \
    }
WRITER(float4)
WRITER(int4)
WRITER(uint4)

HELPER void write(image im, int3 c, int dimensions, bool layered, half4 colour)
{
    write(im, c, dimensions, layered, __builtin_convertvector(colour, float4));
}

/* An array's layer is the coordinate after the sampled ones. `part` names the elements of a colour
 * that this kind of image has. */
#define SAMPLED_READ(kind, dimensions, layered, coordinates, suffix, texel, part) \
    BUILTIN texel read_image##suffix(kind im, sampler bits, coordinates c)        \
    {                                                                             \
        int layer = layered ? layer_at(as_three(c)[dimensions % 3]) : 0;          \
        struct lookup lookup = {(image)im, (ulong)bits, dimensions, layer};       \
        return read_##suffix(lookup, as_three(c)).part;                           \
    }

#define ACCESS(kind, dimensions, layered, n, suffix, element, m, part)                             \
    SAMPLED_READ(kind, dimensions, layered, int##n, suffix, element##m, part)                      \
    SAMPLED_READ(kind, dimensions, layered, float##n, suffix, element##m, part)                    \
    BUILTIN element##m read_image##suffix(kind im, int##n c)                                       \
    {                                                                                              \
        return read_image##suffix(im, (sampler)LS_SAMPLER_NEAREST, c);                             \
    }                                                                                              \
    BUILTIN void write_image##suffix(kind im, int##n c, element##m colour)                         \
    {                                                                                              \
        write((image)im, as_three(c), dimensions, layered, (element##4)colour);                    \
    }

#define PROPERTY(kind, type, name, value)  \
    BUILTIN type get_image_##name(kind of) \
    {                                      \
        image im = (image)of;              \
        return value;                      \
    }

#define KIND(kind)                                        \
    typedef const global struct LS_OPAQUE(kind) *kind;    \
    PROPERTY(kind, int, width, im->width)                 \
    PROPERTY(kind, int, height, im->height)               \
    PROPERTY(kind, int, depth, im->depth)                 \
    PROPERTY(kind, size_t, array_size, im->depth)         \
    PROPERTY(kind, int, channel_order, im->channel_order) \
    PROPERTY(kind, int, channel_data_type, im->channel_type)

/* Coordinates are vectors of `n`. */
#define COLOUR_IMAGE(kind, dimensions, layered, n)          \
    KIND(kind)                                              \
    ACCESS(kind, dimensions, layered, n, f, float, 4, xyzw) \
    ACCESS(kind, dimensions, layered, n, h, half, 4, xyzw)  \
    ACCESS(kind, dimensions, layered, n, i, int, 4, xyzw)   \
    ACCESS(kind, dimensions, layered, n, ui, uint, 4, xyzw)
COLOUR_IMAGE(image1d, 1, false, )
COLOUR_IMAGE(image1d_buffer, 1, false, )
COLOUR_IMAGE(image1d_array, 1, true, 2)
COLOUR_IMAGE(image2d, 2, false, 2)
COLOUR_IMAGE(image2d_array, 2, true, 4)
COLOUR_IMAGE(image3d, 3, false, 4)

#define DEPTH_IMAGE(kind, layered, n) \
    KIND(kind)                        \
    ACCESS(kind, 2, layered, n, f, float, , x)
DEPTH_IMAGE(image2d_depth, false, 2)
DEPTH_IMAGE(image2d_array_depth, true, 4)

PROPERTY(image2d, int2, dim, size_of(im).xy)
PROPERTY(image2d_array, int2, dim, size_of(im).xy)
PROPERTY(image2d_depth, int2, dim, size_of(im).xy)
PROPERTY(image2d_array_depth, int2, dim, size_of(im).xy)
PROPERTY(image3d, int4, dim, (int4)(size_of(im), 0))
