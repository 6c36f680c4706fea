/* Writes the common formats on NVIDIA's GPUs. The general code takes about a hundred instructions
 * for a texel, which is more than a short kernel can hide behind its accesses to memory. */
#include "texel.h"

float saturate(float x) __asm__("llvm.nvvm.saturate.f");
uint permute_bytes(uint a, uint b, uint selectors) __asm__("llvm.nvvm.prmt");

/* Only the low byte counts. The addition rounds to an integer, and leaves it in the low bits. */
HELPER uint to_byte(float value)
{
    return as_uint((saturate(value) * UCHAR_MAX) + 0x1p23F);
}

HELPER uint to_byte(int value)
{
    return lesser(greater(value, CHAR_MIN), CHAR_MAX);
}

HELPER uint to_byte(uint value)
{
    return lesser(value, (uint)UCHAR_MAX);
}

HELPER uint pack_bytes(uint x, uint y, uint z, uint w, uint order)
{
    return permute_bytes(permute_bytes(x, y, 0x40), permute_bytes(z, w, 0x40),
                         order == CLK_BGRA ? 0x5014 : 0x5410);
}

/* `word` and `byte` are the channel types of 32 and of 8 bits that suit the colour. */
#define STORE_COMMON(element, word, byte)                                                       \
    BUILTIN bool store_common_texel(global const void *descriptor, global uchar *texel,         \
                                    element##4 c)                                               \
    {                                                                                           \
        uint order = ((image)descriptor)->channel_order;                                        \
        uint type = ((image)descriptor)->channel_type;                                          \
        if (type == byte && (order == CLK_RGBA || order == CLK_BGRA))                             \
            *(global uint *)texel =                                                             \
                pack_bytes(to_byte(c.x), to_byte(c.y), to_byte(c.z), to_byte(c.w), order);      \
        else if (type == word && order == CLK_R)                                                 \
            *(global element *)texel = c.x;                                                     \
        else if (type == byte && order == CLK_R)                                                 \
            *texel = to_byte(c.x);                                                              \
        else if (type == word && order == CLK_RGBA)                                              \
            *(global element##4 *)texel = c;                                                    \
        else                                                                                    \
            return false;                                                                       \
        return true;                                                                            \
    }
STORE_COMMON(float, CLK_FLOAT, CLK_UNORM_INT8)
STORE_COMMON(int, CLK_SIGNED_INT32, CLK_SIGNED_INT8)
STORE_COMMON(uint, CLK_UNSIGNED_INT32, CLK_UNSIGNED_INT8)
