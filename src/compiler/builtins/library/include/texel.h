/* An image's texels, in any format. Every branch here is on the format, and so is uniform.
 *
 * A texel's channels are in the order of memory; a colour is red, green, blue and alpha. */
#pragma once

#include "common.h"
#include "common/protocol/image.h"

typedef const global struct ls_image_descriptor *image;

/* Each target may write the most common formats in a shorter way, with the same result. These
 * return false if they have left the texel to the general code. */
BUILTIN bool store_common_texel(global const void *descriptor, global uchar *texel, float4 colour);
BUILTIN bool store_common_texel(global const void *descriptor, global uchar *texel, int4 colour);
BUILTIN bool store_common_texel(global const void *descriptor, global uchar *texel, uint4 colour);

/* A place is a column, a row, and a slice or layer. */
HELPER global uchar *texel_address(image im, int3 place)
{
    ulong offset = ((ulong)(uint)place.y * im->row_pitch) + ((uint)place.z * im->slice_pitch);
    return (global uchar *)im->data + offset + ((ulong)(uint)place.x * im->texel_size);
}

HELPER uint channel_bits(image im)
{
    return 8 * im->channel_size;
}

HELPER uint highest_unsigned(image im)
{
    return UINT_MAX >> (32 - channel_bits(im));
}

HELPER int highest_signed(image im)
{
    return highest_unsigned(im) >> 1;
}

HELPER bool is_signed_normalized(image im)
{
    return im->channel_type == CLK_SNORM_INT8 || im->channel_type == CLK_SNORM_INT16;
}

/* Each channel is in the low bits of its element, under bits of no meaning. Whole words are loaded
 * because vector units gather nothing smaller. */
HELPER uint4 load_channels(image im, int3 place)
{
    global uchar *address = texel_address(im, place);
    uint misalignment = (uint)(ulong)address & (im->texel_size < 4 ? 3 : 0);
    global uint *word = (global uint *)(address - misalignment);
    uint4 words = (uint4)(word[0] >> (8 * misalignment), 0, 0, 0);
    if (im->texel_size > 4) {
        words.y = word[1];
        if (im->texel_size > 8)
            words.zw = (uint2)(word[2], word[3]);
    }

    uint bits = channel_bits(im);
    uint third = pick(bits == 8, words.x >> 16, words.y);
    return bits == 32 ? words : (uint4)(words.x, words.x >> bits, third, third >> bits);
}

HELPER void store_channels(image im, int3 place, uint4 channels)
{
    uint bits = channel_bits(im);
    uint4 words = channels & highest_unsigned(im);
    if (bits < 32) {
        words.xy = words.xz | (words.yw << bits);
        words.x |= pick(bits == 8, words.y << 16, 0U);
    }

    global uchar *address = texel_address(im, place);
    if (im->texel_size == 1)
        *address = words.x;
    else if (im->texel_size == 2)
        *(global ushort *)address = words.x;
    else if (im->texel_size == 4)
        *(global uint *)address = words.x;
    else if (im->texel_size == 8)
        *(global uint2 *)address = words.xy;
    else
        *(global uint4 *)address = words;
}

HELPER uint4 decode_unsigned(image im, uint4 channels)
{
    return channels & highest_unsigned(im);
}

HELPER int4 decode_signed(image im, uint4 channels)
{
    int unused = 32 - channel_bits(im);
    return as_int4(channels << unused) >> unused;
}

HELPER float4 decode_float(image im, uint4 channels)
{
    if (im->channel_type == CLK_FLOAT)
        return as_float4(channels);
    if (im->channel_type == CLK_HALF_FLOAT)
        return __builtin_convertvector(as_half4(__builtin_convertvector(channels, ushort4)),
                                       float4);
    if (!is_signed_normalized(im))
        return __builtin_convertvector(as_int4(decode_unsigned(im, channels)), float4) *
               (im->channel_size == 1 ? 1.0F / UCHAR_MAX : 1.0F / USHRT_MAX);
    int4 value = __builtin_elementwise_max(decode_signed(im, channels), (int4)-highest_signed(im));
    return __builtin_convertvector(value, float4) *
           (im->channel_size == 1 ? 1.0F / CHAR_MAX : 1.0F / SHRT_MAX);
}

HELPER uint4 encode(image im, uint4 value)
{
    return __builtin_elementwise_min(value, (uint4)highest_unsigned(im));
}

HELPER uint4 encode(image im, int4 value)
{
    int4 highest = highest_signed(im);
    return as_uint4(__builtin_elementwise_min(__builtin_elementwise_max(value, ~highest), highest));
}

HELPER uint4 encode(image im, float4 value)
{
    if (im->channel_type == CLK_FLOAT)
        return as_uint4(value);
    if (im->channel_type == CLK_HALF_FLOAT)
        return __builtin_convertvector(as_ushort4(__builtin_convertvector(value, half4)), uint4);
    float highest = is_signed_normalized(im) ? highest_signed(im) : (int)highest_unsigned(im);
    float lowest = is_signed_normalized(im) ? -highest - 1 : 0;
    float4 scaled = value == value ? value * highest : 0;
    scaled = scaled > lowest ? scaled : lowest;
    scaled = scaled < highest ? scaled : highest;
    return as_uint4(__builtin_convertvector(RINT(scaled), int4));
}

/* `opaque` is the alpha of an image that has none. */
HELPER uint4 colour_of(image im, uint4 channels, uint opaque)
{
    switch (im->channel_order) {
    case CLK_RGBA:
        return channels;
    case CLK_BGRA:
        return channels.zyxw;
    case CLK_ARGB:
        return channels.yzwx;
    case CLK_ABGR:
        return channels.wzyx;
    case CLK_RG:
        return (uint4)(channels.xy, 0, opaque);
    case CLK_RA:
        return (uint4)(channels.x, 0, 0, channels.y);
    case CLK_A:
        return (uint4)(0, 0, 0, channels.x);
    case CLK_INTENSITY:
        return channels.xxxx;
    case CLK_LUMINANCE:
        return (uint4)(channels.xxx, opaque);
    default:
        return (uint4)(channels.x, 0, 0, opaque);
    }
}

HELPER uint4 channels_of(image im, uint4 colour)
{
    switch (im->channel_order) {
    case CLK_BGRA:
        return colour.zyxw;
    case CLK_ARGB:
        return colour.wxyz;
    case CLK_ABGR:
    case CLK_A:
        return colour.wzyx;
    case CLK_RA:
        return colour.xwzy;
    default:
        return colour;
    }
}
