"""What OpenCL's built-ins and conversions give for integers, computed without a limit on size."""

import math
from fractions import Fraction

import harness
import numpy as np
from evaluate import NAMES, TYPES, unsigned

MODES = {"": None, "_rte": round, "_rtz": math.trunc, "_rtp": math.ceil, "_rtn": math.floor}


def draw(random, scalar, count):
    """Of every size, and often just beside a power of two."""
    dtype = TYPES[scalar]
    bits = random.integers(0, 2**64, count, "u8").astype(dtype)
    shift = random.integers(0, 8 * dtype.itemsize, count).astype(dtype)
    step = random.integers(-2, 3, count).astype(dtype)
    kinds = [bits, bits >> shift, (bits >> shift << shift) + step, (dtype.type(1) << shift) + step]
    return np.choose(random.integers(0, len(kinds), count), kinds)


def arguments(random, scalar, count):
    """x, y and z. Each pair of edge cases comes first."""
    edges = harness.integers(TYPES[scalar])
    x, y, z = (draw(random, scalar, count) for _ in range(3))
    pairs = len(edges) ** 2
    x[:pairs], y[:pairs] = np.repeat(edges, len(edges)), np.tile(edges, len(edges))
    return {"x": x, "y": y, "z": z}


def saturate(value, scalar):
    limits = np.iinfo(TYPES[scalar])
    return min(max(value, limits.min), limits.max)


def cases(scalar, width):
    """For each expression, its type and a function of x, y and z, which is None if undefined."""
    bits = 8 * TYPES[scalar].itemsize
    mask = 2**bits - 1
    lanes = width if width > 1 else ""

    def rotate(x, n):
        return (x & mask) << n | (x & mask) >> bits - n

    same = {
        "clz(x)": lambda x, y, z: bits - (x & mask).bit_length(),
        "ctz(x)": lambda x, y, z: (x & -x).bit_length() - 1 if x else bits,
        "popcount(x)": lambda x, y, z: bin(x & mask).count("1"),
        "add_sat(x, y)": lambda x, y, z: saturate(x + y, scalar),
        "sub_sat(x, y)": lambda x, y, z: saturate(x - y, scalar),
        "hadd(x, y)": lambda x, y, z: x + y >> 1,
        "rhadd(x, y)": lambda x, y, z: x + y + 1 >> 1,
        "max(x, y)": lambda x, y, z: max(x, y),
        "min(x, y)": lambda x, y, z: min(x, y),
        "clamp(x, min(y, z), max(y, z))": lambda x, y, z: sorted([x, y, z])[1],
        "mul_hi(x, y)": lambda x, y, z: x * y >> bits,
        "rotate(x, y)": lambda x, y, z: rotate(x, y % bits),
        "mad_hi(x, y, z)": lambda x, y, z: (x * y >> bits) + z,
        "mad_sat(x, y, z)": lambda x, y, z: saturate(x * y + z, scalar),
        "bitselect(x, y, z)": lambda x, y, z: x & ~z | y & z,
        "select(x, y, z)": lambda x, y, z: y if (z >> bits - 1 if width > 1 else z) else x,
    }
    if bits >= 32:
        same |= operators(scalar, bits, width)
    if bits == 32:
        same["mul24(x >> 8, y >> 8)"] = lambda x, y, z: (x >> 8) * (y >> 8)
        same["mad24(x >> 8, y >> 8, z)"] = lambda x, y, z: (x >> 8) * (y >> 8) + z
    found = {code: (scalar, reference) for code, reference in same.items()}
    found["abs(x)"] = unsigned(scalar), lambda x, y, z: abs(x)
    found["abs_diff(x, y)"] = unsigned(scalar), lambda x, y, z: abs(x - y)
    if bits < 64:
        wide = NAMES[np.dtype(f"{TYPES[scalar].kind}{bits // 4}")]
        code = f"upsample(x, as_{unsigned(scalar)}{lanes}(y))"
        found[code] = wide, lambda x, y, z: x << bits | y & mask
    return found


def operators(scalar, bits, width):
    def defined(function):
        def checked(x, y, z):
            exact = function(x, y)
            return exact if scalar[0] == "u" or saturate(exact, scalar) == exact else None

        return checked

    def quotient(x, y):
        return math.trunc(Fraction(x, y)) if y > 0 or y < -1 else x

    divisor = "(y == 0 || y == ~(y ^ y) && y < 0 ? 1 : y)"
    true = -1 if width > 1 else 1
    return {
        "x + y": defined(lambda x, y: x + y),
        "x - y": defined(lambda x, y: x - y),
        "x * y": defined(lambda x, y: x * y),
        f"x / {divisor}": lambda x, y, z: quotient(x, y),
        f"x % {divisor}": lambda x, y, z: x - quotient(x, y) * y if y > 0 or y < -1 else 0,
        "x << y": lambda x, y, z: x << y % bits,
        "x >> y": lambda x, y, z: x >> y % bits,
        f"as_{scalar}{width}(x < y)" if width > 1 else "x < y": lambda x, y, z: true * (x < y),
    }


def to_float(value, mode):
    step = 2 ** max(abs(value).bit_length() - 24, 0)
    return (MODES[mode] or round)(Fraction(value, step)) * step


def convert(value, to, saturated, mode):
    """None where the result is undefined."""
    if to == "float":
        return value if isinstance(value, float) else to_float(value, mode)
    if not isinstance(value, float):
        return saturate(value, to) if saturated else value
    if math.isnan(value):
        return 0 if saturated else None
    whole = (MODES[mode] or math.trunc)(min(max(value, -1e30), 1e30))
    return saturate(whole, to) if saturated or saturate(whole, to) == whole else None
