"""The mathematical functions keep the specification's error bounds, special values included.

The references are the C library's, in `long double` where NumPy offers them.
"""

import ctypes

import numpy as np
from fixture import check, check_equal, evaluate, finish, random_bits, rng
from support.arrays import TYPES

LONG = np.longdouble
PI = 4 * np.arctan(LONG(1))
COUNT = 3 * 4096
libm = ctypes.CDLL("libm.so.6")


def from_libm(name, arity=1):
    function = ctypes.CFUNCTYPE(ctypes.c_double, *[ctypes.c_double] * arity)((name, libm))
    return lambda *values: np.vectorize(function)(*(v.astype(float) for v in values)).astype(LONG)


def sinpi(x):
    turn = np.fmod(abs(x), 2)
    part = np.fmod(turn, 1)
    return np.sin(PI * np.minimum(part, 1 - part)) * np.where(turn > 1, -1, 1) * np.copysign(1, x)


def cospi(x):
    turn = np.fmod(abs(x), 2)
    return np.sin(PI * (0.5 - np.minimum(turn, 2 - turn)))


def powr(x, y):
    undefined = (x < 0) | np.isnan(x) | np.isnan(y) | np.isnan(y * np.log(abs(x)))
    return np.where(undefined, np.nan, abs(x) ** y)


def remainder(x, y):
    """glibc may lose the sign of a zero result."""
    value = from_libm("remainder", 2)(x, y)
    return np.where(value == 0, np.copysign(0, x), value)


def rootn(x, n):
    root = abs(x) ** (1 / n)
    return np.where(
        (n == 0) | ((x < 0) & (n % 2 == 0)), np.nan, np.where(n % 2, np.copysign(root, x), root)
    )


# For each expression, the bound in units in the last place and the reference.
FUNCTIONS = {
    "acos(x)": (4, np.arccos),
    "acosh(x)": (4, np.arccosh),
    "acospi(x)": (5, lambda x: np.arccos(x) / PI),
    "asin(x)": (4, np.arcsin),
    "asinh(x)": (4, np.arcsinh),
    "asinpi(x)": (5, lambda x: np.arcsin(x) / PI),
    "atan(x)": (5, np.arctan),
    "atan2(x, y)": (6, np.arctan2),
    "atan2pi(x, y)": (6, lambda x, y: np.arctan2(x, y) / PI),
    "atanh(x)": (5, np.arctanh),
    "atanpi(x)": (5, lambda x: np.arctan(x) / PI),
    "cbrt(x)": (2, np.cbrt),
    "ceil(x)": (0, np.ceil),
    "cos(x)": (4, np.cos),
    "cosh(x)": (4, np.cosh),
    "cospi(x)": (4, cospi),
    "erf(x)": (16, from_libm("erf")),
    "erfc(x)": (16, from_libm("erfc")),
    "exp(x)": (3, np.exp),
    "exp10(x)": (3, lambda x: LONG(10) ** x),
    "exp2(x)": (3, np.exp2),
    "expm1(x)": (3, np.expm1),
    "floor(x)": (0, np.floor),
    "fmod(x, y)": (0, np.fmod),
    "frexp(x, &e)": (0, lambda x: np.frexp(x)[0]),
    "hypot(x, y)": (4, np.hypot),
    "ldexp(x, n)": (0, lambda x, n: np.ldexp(x, n.astype(int))),
    "lgamma(fabs(x))": (16, lambda x: from_libm("lgamma")(abs(x))),
    "log(x)": (3, np.log),
    "log10(x)": (3, np.log10),
    "log1p(x)": (2, np.log1p),
    "log2(x)": (3, np.log2),
    "logb(x)": (0, from_libm("logb")),
    "modf(x, &y)": (0, lambda x: np.modf(x)[0]),
    "pow(x, y)": (16, np.power),
    "pown(x, n)": (16, np.power),
    "powr(x, y)": (16, powr),
    "remainder(x, y)": (0, remainder),
    "rint(x)": (0, np.rint),
    "rootn(x, n)": (16, rootn),
    "round(x)": (0, from_libm("round")),
    "rsqrt(x)": (2, lambda x: 1 / np.sqrt(x)),
    "sin(x)": (4, np.sin),
    "sincos(x, &y), y": (4, np.cos),
    "sinh(x)": (4, np.sinh),
    "sinpi(x)": (4, sinpi),
    "tan(x)": (5, np.tan),
    "tanh(x)": (5, np.tanh),
    "tanpi(x)": (6, lambda x: sinpi(x) / cospi(x)),
    "tgamma(x)": (16, from_libm("tgamma")),
}
# One of each way in which a vector or `half` form is derived.
DERIVED = ["exp(x)", "frexp(x, &e)", "ldexp(x, n)", "pow(x, y)", "sincos(x, &y), y", "fmod(x, y)"]


def samples(name):
    limits = np.finfo(TYPES[name])
    special = [
        0,
        0.5,
        1,
        1.5,
        2,
        3,
        np.inf,
        np.nan,
        limits.max,
        limits.tiny,
        limits.smallest_subnormal,
    ]
    uniform = rng.random(COUNT)
    kinds = [
        random_bits(name, COUNT) * 1,  # the product quiets a signalling NaN
        rng.choice(special, COUNT),
        uniform * 2,
        uniform * 12,
        uniform * -np.log(float(limits.smallest_subnormal)),
        uniform * limits.tiny,
        2 ** ((uniform - 0.5) * 2 * limits.nmant),
        1 + (uniform - 0.5) * 2 ** (-rng.random(COUNT) * limits.nmant),
        np.floor(2 ** (uniform * limits.nmant)) * np.pi / 2,
    ]
    chosen = np.choose(rng.integers(len(kinds), size=COUNT), kinds) * rng.choice([-1, 1], COUNT)
    return chosen.astype(TYPES[name])


def ulps(got, want):
    limits, rounded = np.finfo(got.dtype), want.astype(got.dtype)
    exponent = np.maximum(np.frexp(want)[1] - 1, limits.minexp)
    error = np.ldexp(abs(got - want), limits.nmant - exponent)
    same = (got == rounded) & (np.signbit(got) == np.signbit(want))
    same |= np.isnan(got) & np.isnan(want)
    return np.where(same, 0, np.where(want == 0, np.inf, error))


def test_accuracy(name, width, expressions):
    inputs = {"x": samples(name), "y": samples(name)}
    inputs["n"] = random_bits("int", COUNT) >> rng.integers(32, size=COUNT, dtype=np.int32)
    for expression, got in evaluate(dict.fromkeys(expressions, name), width, **inputs).items():
        bound, reference = FUNCTIONS[expression]
        operands = {k: v for k, v in inputs.items() if k == "x" or f", {k})" in expression}
        want = reference(*(v.astype(LONG) for v in operands.values()))
        right = ulps(got, want) <= bound
        check(f"{name}{width} {expression}", right, got=got, want=want, **operands)


def test_second_results(name):
    x, y = samples(name), samples(name)
    forms = ["frexp(x, &e), e", "remquo(x, y, &e), e", "lgamma_r(x, &e), e"]
    exponent, quotient, sign = evaluate(dict.fromkeys(forms, "int"), 4, x=x, y=y).values()
    check_equal(f"{name} frexp", exponent, np.where(np.isfinite(x), np.frexp(x)[1], 0), x=x)
    small = abs(x / y) < 1000
    nearest = np.rint(x[small].astype(LONG) / y[small])
    check_equal(f"{name} remquo", quotient[small], np.fmod(nearest, 128), x=x[small], y=y[small])
    regular = (x > 0) | (np.floor(x) < x)
    negative = (x < 0) & (np.floor(x) % 2 == 1)
    check_equal(f"{name} lgamma_r", sign[regular], np.where(negative, -1, 1)[regular])


def test_exact(name):
    x, y = samples(name), samples(name)
    floating = evaluate({"nextafter(x, y)": name, "fract(x, &y), y": name}, 2, x=x, y=y)
    check_equal(
        f"{name} nextafter",
        floating["nextafter(x, y)"],
        np.where(x == y, y, np.nextafter(x, y)),
        x=x,
    )
    check_equal(f"{name} fract", floating["fract(x, &y), y"], np.floor(x), x=x)
    normal = np.isfinite(x) & (abs(x) >= np.finfo(x.dtype).tiny)
    truths = {"convert_int#(isnormal(x))": normal, "convert_int#(isless(x, y))": x < y}
    for width, true in (1, 1), (4, -1):
        for expression, got in evaluate(dict.fromkeys(truths, "int"), width, x=x, y=y).items():
            check_equal(f"{name}{width} {expression}", got, truths[expression] * true, x=x)


def test_prescribed(name):
    """The specification gives these results exactly."""
    below_one = np.nextafter(TYPES[name](1), TYPES[name](0))
    x = np.array([np.inf, -np.finfo(TYPES[name]).smallest_subnormal], TYPES[name])
    quarter, fraction = evaluate({"atan2pi(x, x)": name, "fract(x, &xs[i])": name}, x=x).values()
    check_equal(f"{name} atan2pi", quarter, [0.25, -0.75])
    check_equal(f"{name} fract", fraction, [0, below_one])


def test_half_arithmetic(width):
    """A GPU computes these in `half` itself, two elements at a time."""
    x, y, z = samples("half"), samples("half"), samples("half")
    a, b, c = (v.astype(LONG) for v in (x, y, z))

    def rounded(exact):
        """NumPy may round twice on the way from `long double`; a sticky bit prevents that."""
        near = exact.astype(np.float32)
        odd = (near.view(np.uint32) - (abs(near) > abs(exact))) | (near != exact)
        return np.where(np.isfinite(near), odd.view(np.float32), near).astype(np.float16)

    exact = {
        "fma(x, y, z)": rounded(a * b + c),
        "fdim(x, y)": np.where(x <= y, 0, x - y),
        "step(x, y)": ~(y < x),
        "sign(x)": np.where(np.isnan(x), 0, np.where(x == 0, x, np.sign(x))),
        **{f"{name}(x)": getattr(np, name)(x) for name in ("ceil", "floor", "trunc", "rint")},
    }
    # These may give either zero.
    chosen = {
        "fmin(x, y)": np.fmin(x, y),
        "fmax(x, y)": np.fmax(x, y),
        "clamp(x, fmin(y, z), fmax(y, z))": np.fmin(np.fmax(x, np.fmin(y, z)), np.fmax(y, z)),
    }
    names = [*exact, *chosen, "mad(x, y, z)", "mix(x, y, z)"]
    got = evaluate(dict.fromkeys(names, "half"), width, x=x, y=y, z=z)
    for name, want in exact.items():
        check_equal(f"half{width} {name}", got[name], want, x=x, y=y, z=z)
    for name, want in chosen.items():
        check_equal(
            f"half{width} {name}", got[name] + np.float16(0), want + np.float16(0), x=x, y=y
        )
    check(f"half{width} mad", ~(ulps(got["mad(x, y, z)"], a * b + c) > 1), x=x, y=y, z=z)
    blends = (z >= 0) & (z <= 1) & (abs(a) + abs(b) < np.finfo(np.float16).max)
    near = abs(got["mix(x, y, z)"] - (a + (b - a) * c)) <= (abs(a) + abs(b)) / 1024 + 2**-24
    check(f"half{width} mix", near[blends], x=x[blends], y=y[blends], z=z[blends])


def test_scaling(name):
    """`ldexp` rounds once, on every way from one end of the range to the other."""
    x, limits = samples(name), np.finfo(TYPES[name])
    goal = rng.choice([limits.minexp - limits.nmant, limits.minexp, limits.maxexp], COUNT)
    n = (goal + rng.integers(-4, 5, COUNT) - np.frexp(x)[1]).astype(np.int32)
    got = evaluate({"ldexp(x, n)": name}, x=x, n=n)["ldexp(x, n)"]
    check_equal(f"{name} ldexp", got, np.ldexp(x, n), x=x, n=n)


def test_sine_with_cosine(name):
    """Each has the same bits in the other's company as alone, for huge angles too."""
    x = samples(name)
    together = ["(1 - n) * sin(x) + n * cos(x)", "sincos(x, &y)", "sincos(x, &y), y"]
    n = rng.integers(2, size=COUNT, dtype=np.int32)
    results = evaluate(dict.fromkeys(["sin(x)", "cos(x)", *together], name), x=x, y=x, n=n)
    sine, cosine, mixed, first, second = results.values()
    odd = n.astype(x.dtype)
    check_equal(f"{name} sin with cos", mixed, (1 - odd) * sine + odd * cosine, x=x)
    check_equal(f"{name} sine of sincos", first, sine, x=x)
    check_equal(f"{name} cosine of sincos", second, cosine, x=x)


def test_approximations():
    x = rng.uniform(0.01, 1.5, COUNT).astype(np.float32)
    names = "cos sin tan exp exp2 exp10 log log2 log10 rsqrt".split()
    expressions = [f"{prefix}_{name}(x)" for prefix in ("native", "half") for name in names]
    for expression, got in evaluate(dict.fromkeys(expressions, "float"), x=x).items():
        want = FUNCTIONS[expression.split("_")[1]][1](x.astype(LONG))
        check(expression, np.isclose(got, want, 2e-5, 2e-6), got=got, want=want, x=x)
    huge = np.exp2(rng.uniform(20, 127, COUNT)).astype(np.float32)
    sine = evaluate({"half_sin(x)": "float"}, x=huge)["half_sin(x)"]
    check("half_sin of a huge angle", abs(sine) <= 1, got=sine, x=huge)


def test_geometry(name):
    """Lengths are right even where their squares are out of range."""
    limits = np.finfo(TYPES[name])
    scales = np.exp2(rng.integers(limits.minexp, limits.maxexp - 2, COUNT // 3)).repeat(3)
    x = (rng.uniform(0.5, 1, COUNT) * np.where(rng.random(COUNT) < 0.2, 1e-9, scales)).astype(
        TYPES[name]
    )
    expressions = {f"({name}3)length(x)": name, "normalize(x)": name}
    length, direction = evaluate(expressions, 3, x=x).values()
    want = np.sqrt((x.astype(LONG).reshape(-1, 3) ** 2).sum(axis=1)).repeat(3)
    check(f"{name} length", ulps(length, want) <= 2.75, got=length, want=want)
    check(f"{name} normalize", ulps(direction, x / want) <= 5, got=direction, want=x / want)


for precision in "float", "double":
    test_accuracy(precision, 1, FUNCTIONS)
    test_geometry(precision)
    test_sine_with_cosine(precision)
for precision, vector_width in ("half", 1), ("half", 8), ("float", 16), ("double", 3):
    test_accuracy(precision, vector_width, DERIVED)
for precision in "half", "float", "double":
    test_second_results(precision)
    test_exact(precision)
    test_prescribed(precision)
    test_scaling(precision)
for vector_width in 1, 3, 8:
    test_half_arithmetic(vector_width)
test_approximations()
finish()
