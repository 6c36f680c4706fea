/* Mathematical functions that take a few exact operations, and the common functions. */
#include "real.h"

BUILTIN T ceil(T x)
{
    return __builtin_elementwise_ceil(x);
}

BUILTIN T floor(T x)
{
    return FLOOR(x);
}

BUILTIN T trunc(T x)
{
    return TRUNC(x);
}

BUILTIN T rint(T x)
{
    return RINT(x);
}

/* Adding a whole half would round the number just below one half up to 1. */
BUILTIN T round(T x)
{
    return TRUNC(x + COPYSIGN(from_bits(to_bits(REAL(0.5)) - 1), x));
}

BUILTIN T modf(T x, private T *whole)
{
    *whole = TRUNC(x);
    return COPYSIGN(pick(ABS(x) == HIGHEST, REAL(0), x - *whole), x);
}

BUILTIN T sqrt(T x)
{
    return SQRT(x);
}

BUILTIN T rsqrt(T x)
{
    return 1 / SQRT(x);
}

BUILTIN T mad(T a, T b, T c)
{
    return madd(a, b, c);
}

BUILTIN T fmin(T x, T y)
{
    return __builtin_elementwise_minnum(x, y);
}

BUILTIN T fmax(T x, T y)
{
    return __builtin_elementwise_maxnum(x, y);
}

BUILTIN T minmag(T x, T y)
{
    return pick(ABS(x) < ABS(y), x, pick(ABS(y) < ABS(x), y, fmin(x, y)));
}

BUILTIN T maxmag(T x, T y)
{
    return pick(ABS(x) > ABS(y), x, pick(ABS(y) > ABS(x), y, fmax(x, y)));
}

BUILTIN T fdim(T x, T y)
{
    return pick(x <= y, REAL(0), x - y);
}

BUILTIN T frexp(T x, private int *exponent)
{
    struct scaled parts = split(ABS(x), REAL(0.5));
    *exponent = pick(is_ordinary(x), (int)parts.exponent, 0);
    return pick(is_ordinary(x), COPYSIGN(parts.fraction, x), x);
}

/* 2^n is the product of three normal factors, and the last takes as much of it as it can. So if an
 * earlier product rounds, to a denormal, the result is 0 in any case. */
BUILTIN T ldexp(T x, int n)
{
    enum { LIMIT = EXPONENT_BIAS - 1 };
    int last = lesser(greater(n, 1 - LIMIT), LIMIT - 1), rest = n - last;
    T factor = power_of_two(lesser(greater(rest >> 1, -LIMIT), (int)LIMIT));
    return x * factor * factor * power_of_two(last + (rest & 1));
}

BUILTIN int ilogb(T x)
{
    int special = pick(x == 0, FP_ILOGB0, pick(x != x, FP_ILOGBNAN, INT_MAX));
    return pick(is_ordinary(x), (int)split(ABS(x), REAL(1)).exponent, special);
}

BUILTIN T logb(T x)
{
    return pick(is_ordinary(x), (T)ilogb(x), pick(x == 0, LOWEST, ABS(x)));
}

BUILTIN T min(T x, T y)
{
    return fmin(x, y);
}

BUILTIN T max(T x, T y)
{
    return fmax(x, y);
}

BUILTIN T clamp(T x, T low, T high)
{
    return fmin(fmax(x, low), high);
}

BUILTIN T degrees(T x)
{
    return x * REAL(180 / M_PI);
}

BUILTIN T radians(T x)
{
    return x * REAL(M_PI / 180);
}

BUILTIN T mix(T x, T y, T share)
{
    return madd(y - x, share, x);
}

BUILTIN T step(T edge, T x)
{
    return x < edge ? 0 : 1;
}

BUILTIN T smoothstep(T low, T high, T x)
{
    T t = clamp((x - low) / (high - low), REAL(0), REAL(1));
    return t * t * madd(t, REAL(-2), REAL(3));
}

BUILTIN T sign(T x)
{
    return pick(x != x, REAL(0), pick(x == 0, x, COPYSIGN(REAL(1), x)));
}
