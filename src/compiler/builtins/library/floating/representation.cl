/* Functions whose results depend on the type's own bits, so that `half` cannot borrow them from
 * `float`. */
#include "type.h"

BUILTIN T fabs(T x)
{
    return ABS(x);
}

BUILTIN T copysign(T x, T y)
{
    return COPYSIGN(x, y);
}

BUILTIN T nan(UNSIGNED code)
{
    return from_bits(to_bits((T)NAN) | (code & FRACTION_MASK));
}

BUILTIN T nextafter(T x, T y)
{
    bool outward = (x < y) == (x > 0);
    T next = from_bits(to_bits(x) + (outward ? 1 : -1));
    next = pick(x == 0, COPYSIGN(from_bits(1), y), next);
    next = pick(x == y, y, next);
    return pick((x != x) | (y != y), (T)NAN, next);
}

BUILTIN T fract(T x, private T *whole)
{
    *whole = FLOOR(x);
    T fraction = lesser(x - *whole, from_bits(to_bits((T)1) - 1));
    return pick((x == 0) | (ABS(x) == HIGHEST), COPYSIGN((T)0, x), fraction);
}

/* Each target has its own for `half`. */
#if BITS > 16
BUILTIN T fma(T a, T b, T c)
{
    return FMA(a, b, c);
}
#endif
