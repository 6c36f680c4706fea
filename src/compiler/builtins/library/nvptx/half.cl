/* The functions that NVIDIA's GPUs compute in `half` itself. Their vector forms work on two elements
 * in each instruction, where going through `float` would take several for each element. */
#include "common.h"

BUILTIN half fma(half a, half b, half c)
{
    return FMA(a, b, c);
}

BUILTIN half mad(half a, half b, half c)
{
    return FMA(a, b, c);
}

BUILTIN half mix(half x, half y, half share)
{
    return FMA(y - x, share, x);
}

BUILTIN half fmin(half x, half y)
{
    return __builtin_elementwise_minnum(x, y);
}

BUILTIN half fmax(half x, half y)
{
    return __builtin_elementwise_maxnum(x, y);
}

BUILTIN half min(half x, half y)
{
    return fmin(x, y);
}

BUILTIN half max(half x, half y)
{
    return fmax(x, y);
}

BUILTIN half clamp(half x, half low, half high)
{
    return fmin(fmax(x, low), high);
}

BUILTIN half fdim(half x, half y)
{
    return pick(x <= y, (half)0, x - y);
}

BUILTIN half step(half edge, half x)
{
    return pick(x < edge, (half)0, (half)1);
}

BUILTIN half sign(half x)
{
    return pick(x != x, (half)0, pick(x == 0, x, COPYSIGN((half)1, x)));
}

BUILTIN half ceil(half x)
{
    return __builtin_elementwise_ceil(x);
}

BUILTIN half floor(half x)
{
    return FLOOR(x);
}

BUILTIN half trunc(half x)
{
    return TRUNC(x);
}

BUILTIN half rint(half x)
{
    return RINT(x);
}
