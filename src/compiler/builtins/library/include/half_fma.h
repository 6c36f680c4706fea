/* `fma` for `half`, on processors that have no such instruction. */
#pragma once

#include "common.h"

BUILTIN half convert_half(double x);

/* Whatever `double` rounds away is too small to change the rounding to `half`. */
BUILTIN half fma(half a, half b, half c)
{
    return convert_half(madd((double)a, (double)b, (double)c));
}
