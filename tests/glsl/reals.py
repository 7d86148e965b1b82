"""What OpenCL's built-ins on floats should give, computed in doubles, and arguments for them."""

import math
from typing import NamedTuple

import numpy as np

TINY, HUGE = 2.0**-126, float(np.finfo("f4").max)
EDGES = [0, 1, 2, 3, 0.5, 1.5, 2.5, 0.25, 1 - 2**-24, 1 + 2**-23, 0.5 - 2**-25, 2**23 + 1, 2**24]
EDGES += [88.72283, 88.72284, 89.415, 127.99999, 128, 1e10, TINY, HUGE, np.inf, np.nan]
EDGES += [16367173 * 2.0**72]  # Of all floats, the nearest to a multiple of pi / 2.
COUNTS = [0, 1, 2, 3, 4, 5, 127, 128, 254, 2**24 + 1, 2**31 - 1]


def floats(random, count):
    """Of every size, but none denormal, and many where functions change their method."""

    def uniform(limit):
        return random.uniform(-limit, limit, count)

    kinds = [
        uniform(1) * 2.0 ** random.integers(-100, 128, count),
        uniform(1) * 2.0 ** random.integers(-30, 30, count),
        *map(uniform, [1, 2, 4, 12, 45, 130]),
        1 + uniform(1) * 2.0 ** random.integers(-24, 0, count),
        np.round(uniform(40)) / 2,
        np.round(uniform(1) * 2.0 ** random.integers(0, 24, count)) * np.pi / 2,
    ]
    drawn = np.choose(random.integers(0, len(kinds), count), kinds).astype("f4")
    return np.where(np.abs(drawn) < TINY, np.float32(0), drawn)


def arguments(random, count):
    """Floats x, y and z, and integers n. Each pair of edge cases comes first."""
    edges = np.array(EDGES + [-edge for edge in EDGES], "f4")
    counts = np.resize(COUNTS + [-n for n in COUNTS] + [-(2**31)], len(edges))
    x, y, z = (floats(random, count) for _ in range(3))
    n = random.integers(-300, 300, count) >> random.integers(0, 8, count)
    # Powers err most where they are nearly too large or too small.
    part = slice(None, None, 4)
    y[part] = np.nan_to_num(random.uniform(-126, 128, count) / np.log2(abs(x)), posinf=1, neginf=1)[
        part
    ]
    pairs = len(edges) ** 2
    x[:pairs], y[:pairs] = np.repeat(edges, len(edges)), np.tile(edges, len(edges))
    n[:pairs] = np.tile(counts, len(edges))
    return {"x": x, "y": y, "z": z, "n": n.astype("i4")}


def each(function, pole=np.nan):
    """A function of Python's on arrays, with `pole` where it refuses."""

    def guarded(*values):
        try:
            return function(*values)
        except ValueError:
            return pole
        except OverflowError:
            return np.inf

    return np.vectorize(guarded, otypes=["f8"])


def sinpi(x):
    turn = np.fmod(abs(x), 2)
    return (np.sin(np.pi * (turn - np.rint(turn))) * (-1) ** np.rint(turn) + 0) * np.copysign(1, x)


def cospi(x):
    turn = np.fmod(abs(x), 2)
    return np.where(abs(x) < 0.25, np.cos(np.pi * x), sinpi(turn + 0.5) + 0)


def powr(x, y):
    return np.exp2(y * np.log2(x))


def rootn(x, n):
    root = abs(x) ** (1 / n) * np.where(n % 2, np.copysign(1, x), 1)
    return np.where((n == 0) | (x < 0) & (n % 2 == 0), np.nan, root)


def tgamma(x):
    return np.where(x == 0, 1 / x, each(math.gamma)(x))


def gamma_sign(x):
    return np.where(x > 0, 1, np.where(np.floor(x) == x, np.nan, np.sign(sinpi(x))))


def fract(x):
    part = np.minimum(x - np.floor(x), 1 - 2**-24)
    return np.where(np.isinf(x) | (x == 0), np.copysign(0, x), part)


def quotient(x, y):
    """The last three bits of remquo's, with its sign."""
    rest = np.fmod(x, 8 * y)
    return np.fmod(np.rint((rest - each(math.remainder)(x, y)) / y), 8) + 0


def logb(x):
    return np.where(np.isfinite(x) & (x != 0), np.frexp(x)[1] - 1, np.log2(abs(x)))


def ldexp(x, n):
    return x * 2.0 ** np.clip(n, -400, 400)


def nextafter(x, y):
    return np.nextafter(x.astype("f4"), y.astype("f4")).astype("f8")


def by_size(larger, x, y, tie):
    return np.where(larger(abs(x), abs(y)), x, np.where(larger(abs(y), abs(x)), y, tie(x, y)))


def smoothstep(x, y, z):
    t = np.clip((z - x) / (y - x), 0, 1)
    return np.where(x < y, t * t * (3 - 2 * t), np.nan)


class Case(NamedTuple):
    code: str
    reference: object  # Takes those of x, y, z and n that the code names.
    ulps: float = 0.5
    result: str = "float"
    # Of a loose case only moderate arguments count, and no NaN or sign of zero in the reference.
    loose: bool = False
    floor: float = 0  # The error is measured in ulps of at least this.


# The bounds are those of OpenCL 1.2's full profile, in its section 7.4.
ROUNDED = [
    *(Case(f"{f}(x)", getattr(np, f"arc{f[1:]}"), 4) for f in ["acos", "acosh", "asin", "asinh"]),
    *(Case(f"{f}(x)", getattr(np, f), 4) for f in ["cos", "cosh", "sin", "sinh"]),
    *(Case(f"{f}(x)", getattr(np, f), 3) for f in ["exp", "exp2", "expm1", "log", "log2", "log10"]),
    Case("acospi(x)", lambda x: np.arccos(x) / np.pi, 5),
    Case("asinpi(x)", lambda x: np.arcsin(x) / np.pi, 5),
    Case("atan(x)", np.arctan, 5),
    Case("atanh(x)", np.arctanh, 5),
    Case("atanpi(x)", lambda x: np.arctan(x) / np.pi, 5),
    Case("atan2(x, y)", np.arctan2, 6),
    Case("atan2pi(x, y)", lambda x, y: np.arctan2(x, y) / np.pi, 6),
    Case("cbrt(x)", np.cbrt, 2),
    Case("cospi(x)", cospi, 4),
    Case("erf(x)", each(math.erf), 16),
    Case("erfc(x)", each(math.erfc), 16),
    Case("exp10(x)", lambda x: 10**x, 3),
    Case("hypot(x, y)", np.hypot, 4),
    Case("log1p(x)", np.log1p, 2),
    Case("pow(x, y)", np.power, 16),
    Case("pown(x, n)", np.power, 16),
    Case("powr(x, y)", powr, 16),
    Case("rootn(x, n)", rootn, 16),
    Case("rsqrt(x)", lambda x: 1 / np.sqrt(x), 2),
    Case("sincos(x, &part)", np.sin, 4),
    Case("sincos(x, &part), part", np.cos, 4),
    Case("sinpi(x)", sinpi, 4),
    Case("sqrt(x)", np.sqrt, 3),
    Case("tan(x)", np.tan, 5),
    Case("tanh(x)", np.tanh, 5),
    Case("tanpi(x)", lambda x: sinpi(x) / cospi(x), 6),
    Case("tgamma(x)", tgamma, 16),
    # OpenCL gives these two no bound.
    Case("lgamma(x)", each(math.lgamma, np.inf), 32, floor=1),
    Case("lgamma_r(x, &count)", each(math.lgamma, np.inf), 32, floor=1),
]
EXACT = [
    *(Case(f"{f}(x)", getattr(np, f)) for f in ["ceil", "fabs", "floor", "rint", "trunc"]),
    Case("copysign(x, y)", np.copysign),
    Case("fdim(x, y)", lambda x, y: np.where(x <= y, 0, x - y)),
    Case("fmax(x, y)", np.fmax),
    Case("fmin(x, y)", np.fmin),
    Case("fmod(x, y)", np.fmod),
    Case("fract(x, &part)", fract),
    Case("fract(x, &part), part", np.floor),
    Case("frexp(x, &count)", lambda x: np.frexp(x)[0]),
    Case("frexp(x, &count), count", lambda x: np.frexp(x)[1], 0, "int"),
    Case("ilogb(x)", lambda x: np.clip(logb(x), -(2**31), 2**31 - 1), 0, "int"),
    Case("ldexp(x, n)", ldexp),
    Case("lgamma_r(x, &count), count", gamma_sign, 0, "int"),
    Case("logb(x)", logb),
    Case("maxmag(x, y)", lambda x, y: by_size(np.greater, x, y, np.fmax)),
    Case("minmag(x, y)", lambda x, y: by_size(np.less, x, y, np.fmin)),
    Case("modf(x, &part)", lambda x: np.modf(x)[0]),
    Case("modf(x, &part), part", np.trunc),
    Case("nan(abs(n))", lambda n: n * np.nan),
    Case("nextafter(x, y)", nextafter),
    Case("remainder(x, y)", each(math.remainder)),
    Case("remquo(x, y, &count)", each(math.remainder)),
    Case("remquo(x, y, &count), count % 8", quotient, 0, "int"),
    Case("round(x)", lambda x: np.copysign(np.floor(abs(x) + 0.5), x)),
    Case("sign(x)", lambda x: np.where(np.isnan(x), 0, np.copysign(x != 0, x))),
]
COMMON = [
    Case("clamp(x, min(y, z), max(y, z))", lambda *v: np.median(v, 0), loose=True),
    Case("degrees(x)", np.degrees, 2, loose=True),
    Case("radians(x)", np.radians, 2, loose=True),
    # GLSL may round the product by itself.
    Case("fma(x, y, z)", lambda x, y, z: x * y + z, 2, loose=True, floor=16),
    Case("mad(x, y, z)", lambda x, y, z: x * y + z, 2, loose=True, floor=16),
    Case(
        "mix(x, y, fabs(z) / 4)", lambda x, y, z: x + (y - x) * abs(z) / 4, 4, loose=True, floor=4
    ),
    Case("smoothstep(x, y, z)", smoothstep, 84, loose=True, floor=1),
    Case("step(x, y)", lambda x, y: 1.0 - (y < x)),
    Case("x / y", np.divide, 2.5, loose=True),
]
QUICK = {
    **{f"{f}(x)": getattr(np, f) for f in ["cos", "exp", "exp2", "log", "log2", "log10", "sin"]},
    "exp10(x)": lambda x: 10**x,
    "recip(x)": np.reciprocal,
    "rsqrt(x)": lambda x: 1 / np.sqrt(x),
    "sqrt(x)": np.sqrt,
    "tan(x / 4)": lambda x: np.tan(x / 4),
    "divide(x, y)": np.divide,
    "powr(x, y)": powr,
}
COMMON += [
    Case(prefix + code, reference, 8192, loose=True, floor=floor)
    for code, reference in QUICK.items()
    for prefix, floor in [("half_", 0), ("native_", 1)]
]
TESTS = {
    "isfinite(x)": np.isfinite,
    "isinf(x)": np.isinf,
    "isnan(x)": np.isnan,
    "isnormal(x)": lambda x: np.isfinite(x) & (x != 0),
    "signbit(x)": np.signbit,
    "isequal(x, y)": np.equal,
    "isnotequal(x, y)": np.not_equal,
    "isgreater(x, y)": np.greater,
    "isgreaterequal(x, y)": np.greater_equal,
    "isless(x, y)": np.less,
    "islessequal(x, y)": np.less_equal,
    "islessgreater(x, y)": lambda x, y: (x < y) | (x > y),
    "isordered(x, y)": lambda x, y: ~np.isnan(x) & ~np.isnan(y),
    "isunordered(x, y)": lambda x, y: np.isnan(x) | np.isnan(y),
}


def errors(got, expect, floor=0):
    """In ulps of the true value. A wrong NaN, infinity or sign of zero is infinitely wrong."""
    got, expect = got.astype("f8"), expect.astype("f8")
    size = np.maximum(abs(np.clip(expect, -HUGE, HUGE)), max(floor, TINY))
    ulp = 2.0 ** (np.frexp(size)[1] - 24)
    error = abs(np.clip(got, -(2.0**128), 2.0**128) - np.clip(expect, -(2.0**128), 2.0**128)) / ulp
    # A denormal may be flushed, also before it would round up to a normal float.
    error[(abs(expect) < TINY * (1 + 2**-19)) & (got == 0)] = 0
    error[np.isinf(expect) & (got != expect) | np.isnan(error)] = np.inf
    error[np.isnan(expect) & np.isnan(got)] = 0
    return error
