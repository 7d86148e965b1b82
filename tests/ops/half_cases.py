"""The list of test_halves.py's cases, and ways to add to it."""

import numpy as np
from harness import rand

np.seterr(all="ignore")
SIZES = {"large": (100, 900), "tiny": (1e-4, 2e-3), "zero": (0, 0)}
SHAPE = (2, 4, 6, 8)
CASES: dict[str, list] = {}


def halves(array):
    return array.astype("f2").astype("f8")


def drawing(size):
    """Draws halves of that size, with either sign."""
    low, high = SIZES[size]
    return lambda *shape: halves(
        (low + (high - low) * rand(*shape, low=0, high=1)) * np.where(rand(*shape) < 0, -1, 1)
    )


def case(name, make, operands=1):
    """`make` takes a way to draw for each operand, and gives the arguments of a check."""
    CASES.setdefault(name, []).append((make, operands))


def unary(name, reference, floor=None, prepare=lambda x: x, **args):
    """Where terms cancel, `floor` gives the size that a half's error is measured against."""

    def make(draw):
        x = prepare(draw(*SHAPE))
        return {"src": x, **args, "expect": reference(x), "floor": floor(x) if floor else 0}

    case(name, make)


def binary(name, reference, second="b", **args):
    def make(first, other):
        a, b = first(*SHAPE), other(*SHAPE)
        return {"a" if second == "b" else "src": a, second: b, **args, "expect": reference(a, b)}

    case(name, make, 2)


def blend(name, make, *shape):
    """An op whose results are sums with either sign, so their error follows the largest."""

    def args(draw):
        given = make(draw(*shape))
        return {**given, "floor": 2e-3 * abs(given["expect"]).max()}

    case(name, args)
