/* Powers and roots. */
#include "exponential.h"
#include "logarithm.h"

/* |x|^y */
HELPER T power(T x, struct pair y)
{
    struct pair logarithm = precise_log(ABS(x)), exponent = product(logarithm, y.head);
    exponent.tail = madd(logarithm.head, y.tail, exponent.tail);
    return scaled_exp(1, reduce(exponent));
}

HELPER T power(T x, T y)
{
    return scaled_exp(1, reduce(product(precise_log(ABS(x)), y)));
}

/* A constant exponent of 2 or 3 is common, and then all else folds away. */
HELPER T unless_small_power(T x, T y, T general)
{
    return pick(y == 2, x * x, pick(y == 3, x * x * x, general));
}

/* Turns |x|^y into x^y. It changes nothing if x is positive, and both are finite. */
HELPER T special_power(T x, T y, T value)
{
    bool is_whole = TRUNC(y) == y, is_odd = is_whole & (TRUNC(y / 2) != y / 2);
    value = pick((ABS(x) == 1) & is_whole, REAL(1), value);
    value = pick(is_odd, COPYSIGN(value, x), value);
    value = pick((x < 0) & (x > LOWEST) & !is_whole, REAL(NAN), value);
    return pick((x == 1) | (y == 0), REAL(1), value);
}

BUILTIN T pow(T x, T y)
{
    T value = power(x, y);
    if (RARELY(!((x > 0) & (x + ABS(y) < HIGHEST))))
        value = special_power(x, y, value);
    return unless_small_power(x, y, value);
}

/* Without the branch, a vector's elements are computed together. */
BUILTIN T pow_element(T x, T y)
{
    return unless_small_power(x, y, special_power(x, y, power(x, y)));
}

BUILTIN T powr(T x, T y)
{
    return pick(x < 0, REAL(NAN), power(x, y));
}

/* `float` cannot hold every `int`. */
HELPER struct pair as_pair(int n)
{
    int low = n % 256;
    return BITS == 32 ? exact_sum(n - low, low) : (struct pair){n, 0};
}

BUILTIN T pown(T x, int n)
{
    T value = pick(n == 0, REAL(1), power(x, as_pair(n)));
    return unless_small_power(x, n, pick(n & 1, COPYSIGN(value, x), value));
}

BUILTIN T rootn(T x, int n)
{
    T inverse = 1 / (T)n;
    T value = power(x, (struct pair){inverse, FMA(-(T)n, inverse, REAL(1)) * inverse});
    bool is_undefined = (n == 0) | ((x < 0) & !(n & 1));
    return pick(is_undefined, REAL(NAN), pick(n & 1, COPYSIGN(value, x), value));
}

/* |x| = a * 8^n. If r is near a^(-1/3), then the root is a * r^2 * (1 - error)^(-2/3). */
BUILTIN T cbrt(T x)
{
    struct scaled parts = split(ABS(x), REAL(M_SQRT1_2));
    T exponent = (int)parts.exponent, shifted = madd(exponent, REAL(1.0 / 3), SHIFTER);
    T left = madd(shifted - SHIFTER, REAL(-3), exponent); /* -1, 0 or 1 */
    T a = parts.fraction * POLYNOMIAL(left, 0.25, 0.75, 1);
    T r = POLYNOMIAL(left, 0.02681079, -0.23311026, 1) * POLYNOMIAL(parts.fraction, 0.128369689F,
                                                                    -0.702387154F, 1.56130588F,
                                                                    -1.86183071F, 1.87451887F);

    T root = a * (r * r), error = FMA(-root, r, REAL(1));
    T series = BY_PRECISION(POLYNOMIAL(error, 5.0 / 9, 2.0 / 3),
                            POLYNOMIAL(error, 110.0 / 243, 40.0 / 81, 5.0 / 9, 2.0 / 3));
    root = madd(root * error, series, root);
    T scale = power_of_two(to_bits(shifted) - to_bits(SHIFTER));
    return pick(is_ordinary(x), COPYSIGN(root * scale, x), x);
}

/* Scaling by a power of two keeps the squares in range. */
BUILTIN T hypot(T x, T y)
{
    const T large = BY_PRECISION(0x1p50F, 0x1p500), step = BY_PRECISION(0x1p100F, 0x1p700);
    T size = ABS(x) + ABS(y);
    T scale = pick(size > large, 1 / step, pick(size < 1 / large, step, REAL(1)));
    T unit = pick(size > large, step, pick(size < 1 / large, 1 / step, REAL(1)));
    T a = x * scale, b = y * scale;
    return pick((ABS(x) == HIGHEST) | (ABS(y) == HIGHEST), HIGHEST, SQRT(madd(a, a, b * b)) * unit);
}
