/* The error and gamma functions. */
#include "exponential.h"
#include "logarithm.h"
#include "trigonometry.h"

/* 8 * (erfc(a)^(-1/8) - 1) / a, until erfc is lost beside 1. */
HELPER T erf_series(T a)
{
    return BY_PRECISION(
        POLYNOMIAL(a, 0.000272388405F, -0.00068696276F, 0.00359554606F, 0.0093573053F,
                   0.0275553707F, 0.196219649F, 0.716204293F, 1.12837908F),
        POLYNOMIAL(a, -1.5213601783075765e-13, 6.667384891171391e-12, -1.328612398725941e-10,
                   1.6141304716958411e-09, -1.3402030600073862e-08, 8.051410743759982e-08,
                   -3.582719252081872e-07, 1.1745759150754392e-06, -2.64537852165861e-06,
                   2.9712221247663978e-06, 4.855160544513659e-06, -2.6615150720890526e-05,
                   5.2658291034903604e-05, 0.00013100161747507064, -0.00023054107588703829,
                   0.0027504383943364233, 0.010167693733438383, 0.027162159632852633,
                   0.19630756273946467, 0.7161972439135722, 1.1283791670955126));
}

/* One formula serves all arguments: erf(a) = w / (1 + w), where 1 + w = 1 / erfc(a). That comes
 * from its eighth root by three squarings, which leave out the 1 so that a small w keeps its bits.
 * Each uses (1 + w / 2n)^2 = 1 + (w + w^2 / 4n) / n. */
BUILTIN T erf(T x)
{
    T a = lesser(ABS(x), BY_PRECISION(4.0F, 6.0));
    T w = a * erf_series(a);
    w = madd(w * REAL(1.0 / 16), w, w);
    w = madd(w * REAL(1.0 / 8), w, w);
    w = madd(w * REAL(1.0 / 4), w, w);
    return COPYSIGN(w / (1 + w), x);
}

/* erfc(a) * e^(a^2) * (a + 2), where t = (a - 2) / (a + 2) maps all a into [-1, 1). */
HELPER T erfc_series(T t)
{
    return BY_PRECISION(
        POLYNOMIAL(t, -3.68715155e-05F, -0.000513537438F, -0.000730286643F, 0.00302926428F,
                   0.00643424178F, -0.0214990098F, -0.0364354774F, 0.279471159F, -0.687160969F,
                   1.02158272F),
        POLYNOMIAL(t, -7.438937370091359e-09, -2.002588727288081e-09, 7.837598861936775e-08,
                   9.709781806579314e-08, -2.5425144606967375e-07, -6.755291258854257e-07,
                   -7.842873709204054e-08, 2.0737540207690738e-06, 3.7004619492602516e-06,
                   -1.1594431616885057e-06, -1.614673228216968e-05, -2.168518718381361e-05,
                   3.41565800805458e-05, 0.00014446830508777462, 3.43699703717223e-05,
                   -0.0006630731517019361, -0.000837295892082798, 0.003090612028145896,
                   0.006479185056784338, -0.021510661888042064, -0.036442231506556594,
                   0.27947209255602784, -0.6871606844138134, 1.021582705242023));
}

BUILTIN T erfc(T x)
{
    T a = lesser(ABS(x), BY_PRECISION(11.0F, 28.0));
    T inverse = 1 / (a + 2), t = (a - 2) * inverse;
    T factor = inverse * erfc_series(t);
    T value = scaled_exp(factor, reduce(exact_product(a, -a)));
    return pick(x < 0, 2 - value, value);
}

/* gamma(a + 1) * e^(a + 1) / (a + 1)^(a + 1/2), where t = (a - 3/2) / (a + 3/2). */
HELPER T stirling_series(T t)
{
    return BY_PRECISION(
        POLYNOMIAL(t, 2.3533019e-05F, -0.000118205673F, 0.00059475709F, -0.00361090712F,
                   0.0206877738F, -0.102097601F, 2.59114909F),
        POLYNOMIAL(t, -9.762174133826533e-12, -2.2496808273541642e-11, 6.693030917941437e-12,
                   1.8138567552041225e-10, 1.5998126231463902e-10, 1.391929960412557e-09,
                   -5.942823836126523e-09, 1.955030721105212e-08, -1.5896219553093291e-07,
                   7.229047815861186e-07, -3.6785158870732105e-06, 2.182928865440965e-05,
                   -0.00011139409285199938, 0.0005960079095749934, -0.0036143774915789436,
                   0.02068747022703821, -0.1020971620655971, 2.5911490001138477));
}

/* The factor that makes Stirling's formula exact: with z = a + 1, gamma(z) = factor * z^a / e^z.
 * The formula is so flat in z that rounding z does no harm. */
HELPER T stirling_factor(T a)
{
    T t = (a - REAL(1.5)) / (a + REAL(1.5));
    return SQRT(a + 1) * stirling_series(t);
}

/* Below this, gamma(x) is 1 / x. */
#define TINY BY_PRECISION(0x1p-25F, 0x1p-54)

/* For a positive x, gamma(x) = gamma(|x| + 1) / x. For a negative one, it is
 * -pi / (sin(pi |x|) * gamma(|x| + 1)). */
BUILTIN T tgamma(T x)
{
    T a = lesser(ABS(x), BY_PRECISION(48.0F, 200.0)), z = a + 1;
    struct pair power = product(precise_log(z), a);
    /* An exact difference, whichever of the two is larger. */
    T head = power.head - z, moved = head - power.head;
    T tail = power.tail + ((power.head - (head - moved)) - (z + moved));
    struct pair exponent = {flip_sign(head, to_bits(x)), flip_sign(tail, to_bits(x))};

    T factor = stirling_factor(a), sine = sin_of(half_turns(ABS(x)));
    T quotient = pick(x < 0, -PI, factor) / pick(x < 0, sine * factor, a);
    T value = pick(a < TINY, 1 / x, scaled_exp(quotient, reduce(exponent)));
    return pick((x < 0) & (TRUNC(x) == x), REAL(NAN), value);
}

BUILTIN T log(T x);

/* ln(gamma(2 + t)) / t, for t up to 1/2 in magnitude. */
HELPER T lgamma_series(T t)
{
    return BY_PRECISION(
        POLYNOMIAL(t, 0.000577635714F, -0.00131277472F, 0.00287563889F, -0.00736634154F,
                   0.0205820296F, -0.0673532709F, 0.322466999F, 0.422784328F),
        POLYNOMIAL(t, 2.8291606582323727e-07, -5.812503912805006e-07, 9.156186775570036e-07,
                   -1.9741881279672078e-06, 4.386643332925803e-06, -9.456338244192785e-06,
                   2.0505140889416613e-05, -4.492371706730188e-05, 9.94577330046266e-05,
                   -0.00022315497868929867, 0.000509669510954965, -0.0011927539009205217,
                   0.002890510331211481, -0.007385551028937973, 0.020580808427777215,
                   -0.0673523010531956, 0.32246703342411326, 0.42278433509846713));
}

/* ln(gamma(a)) for a below 2.5, from a polynomial around the zero at 2 and the recurrence. */
HELPER T small_lgamma(T a)
{
    T whole = RINT(a), t = a - whole;
    T divisor = pick(whole == 0, madd(a, a, a), pick(whole == 1, a, REAL(1)));
    return (t * lgamma_series(t)) - log(divisor);
}

HELPER T large_lgamma(T a)
{
    T z = a + 1;
    return madd(a, log(z) - 1, a - z) + log(stirling_factor(a) / a);
}

/* For a negative x, |gamma(x)| = pi / |x sin(pi x) gamma(-x)|. */
BUILTIN T lgamma_r(T x, private int *sign)
{
    T a = ABS(x), sine = sin_of(half_turns(a));
    T value = a < REAL(2.5) ? small_lgamma(a) : large_lgamma(a);
    if (RARELY(x < -TINY))
        value = log(PI / ABS(a * sine)) - value;

    bool is_pole = (x <= 0) & (TRUNC(x) == x);
    *sign = pick(is_pole | (x != x), 0, pick((x < 0) & (sine > 0), -1, 1));
    return pick(is_pole | (a == HIGHEST), HIGHEST, value);
}

BUILTIN T lgamma(T x)
{
    int sign;
    return lgamma_r(x, &sign);
}
