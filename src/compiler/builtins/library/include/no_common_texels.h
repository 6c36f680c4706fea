/* Defines store_common_texel for a target that writes all formats in the general way. */
#pragma once

#include "texel.h"

#define STORE_NOTHING(type)                                                             \
    BUILTIN bool store_common_texel(global const void *descriptor, global uchar *texel, \
                                    type colour)                                        \
    {                                                                                   \
        return false;                                                                   \
    }
STORE_NOTHING(float4)
STORE_NOTHING(int4)
STORE_NOTHING(uint4)
