"""resize and resample, against positions that are worked out in exact fractions."""

import itertools
import math
import unittest
from fractions import Fraction

import harness
import numpy as np
from harness import check, halves, rand, refuses, sweep

HALF = Fraction(1, 2)
ROUNDINGS = [lambda p: math.ceil(p - HALF), lambda p: math.floor(p + HALF), math.floor, math.ceil]


def position(d, size, new, coordinates, scale):
    centred = (d + HALF) / scale - HALF
    corners = d * (size - 1) / (scale * size - 1) if new > 1 else 0
    symmetric = (d + HALF - new * HALF) / scale + size * HALF - HALF
    forms = [centred, corners, d / scale, centred if new > 1 else 0, centred + HALF, symmetric]
    return forms[coordinates]


def weights(size, new, mode, coordinates, rounding, scale):
    """The matrix that resizes one axis."""
    scale = scale or Fraction(new, size)
    matrix = np.zeros((new, size))
    for d in range(new):
        p = position(d, size, new, coordinates, scale)
        p = min(max(p, 0), size - 1) if mode else min(max(ROUNDINGS[rounding](p), 0), size - 1)
        matrix[d, math.floor(p)] += 1 - p % 1
        matrix[d, math.ceil(p)] += p % 1
    return matrix


def case(x, height, width, mode, coordinates=0, rounding=0, scale=0):
    rows = weights(x.shape[-3], height, mode, coordinates, rounding, scale)
    columns = weights(x.shape[-2], width, mode, coordinates, rounding, scale)
    return {
        "src": x,
        "height": height,
        "width": width,
        "mode": mode,
        "coordinates": coordinates,
        "rounding": rounding,
        "scale_y": float(scale),
        "scale_x": float(scale),
        "expect": np.einsum("yh,xw,...hwc->...yxc", rows, columns, x, optimize=True),
    }


class Resize(unittest.TestCase):
    def test_every_mapping(self):
        x = rand(2, 6, 7, 5)
        kinds = [(1, 0), *((0, rounding) for rounding in range(4))]
        sizes = [(12, 21, 0), (4, 1, 0), (9, 3, 0), (3, 4, Fraction(3, 5))]
        cases = [
            case(x, height, width, mode, coordinates, rounding, scale)
            for (mode, rounding), coordinates, (height, width, scale) in itertools.product(
                kinds, range(5), sizes
            )
        ]
        for config in harness.distinct("std/resize", sample=2):
            for args in cases:
                check("std/resize", on=config, floor=1, **args)

    def test_ties_in_a_long_row(self):
        x = np.arange(900, dtype=np.float32).reshape(1, 900, 1)
        for width, coordinates, rounding in itertools.product([2100, 630], [0, 2], range(4)):
            check("std/resize", tol=0, **case(x, 1, width, 0, coordinates, rounding))

    def test_bytes_round_to_nearest(self):
        args = case(rand(3, 4, 3, low=0, high=256, dtype=np.uint8), 6, 8, mode=1)
        check("std/resize", **{**args, "expect": np.rint(args["expect"]).astype(np.uint8)})

    def test_refusals(self):
        refuses("std/resize", "mode must", src=rand(2, 2, 1), height=2, width=2, mode=2)
        refuses("std/resize", "empty picture", src=rand(0, 2, 1), height=2, width=2)
        refuses("std/resize", "needs a height", src=rand(2, 2), height=2, width=2)


def cubic(d, a):
    near, far = (a + 2) * d**3 - (a + 3) * d**2 + 1, a * (d**3 - 5 * d**2 + 8 * d - 4)
    return np.where(d <= 1, near, np.where(d < 2, far, 0))


def filtered(x, axis, size, mode=1, antialias=True, exclude_outside=False, coordinates=0, scale=0):
    given = x.shape[axis]
    exact, pixels = scale or Fraction(size, given), np.arange(-3 * given, 4 * given)
    at = np.float64([position(d, given, size, coordinates, exact) for d in range(size)])
    distances = np.abs(at[:, None] - pixels) * float(min(exact, 1) if antialias else 1)
    taps = cubic(distances, -0.5) if mode == 2 else np.maximum(1 - distances, 0)
    outside = "constant" if exclude_outside else "edge"
    matrix = taps @ np.pad(np.eye(given), [(3 * given, 3 * given), (0, 0)], outside)
    matrix /= matrix.sum(1, keepdims=True)
    args = {"src": x, "axis": axis, "size": size, "mode": mode, "antialias": antialias}
    args |= {"exclude_outside": exclude_outside, "coordinates": coordinates, "scale": float(scale)}
    expect = np.moveaxis(np.tensordot(matrix, x, (1, axis)), 0, axis)
    return {**args, "cubic_a": -0.5, "expect": expect, "floor": 1}


class Resample(unittest.TestCase):
    def test_every_variant(self):
        sweep("std/resample", **filtered(halves(2, 17, 3, 6), 1, 5, mode=2))

    def test_every_filter(self):
        x, flags = halves(3, 14, 5), [False, True]
        sizes = [(1, 0), (5, 0), (31, 0), (8, Fraction(3, 5))]
        for (size, scale), *form in itertools.product(sizes, [1, 2], flags, flags, [0, 2, 3, 5]):
            check("std/resample", **filtered(x, -2, size, *form, scale))
        for size, coordinates in itertools.product([1, 5, 31], [1, 4]):
            check("std/resample", **filtered(x, -2, size, coordinates=coordinates))

    def test_nearest(self):
        x = halves(3, 8, 5)
        for size, coordinates, rounding in itertools.product([2, 16], [0, 2, 3, 4], range(4)):
            expect = weights(8, size, 0, coordinates, rounding, 0) @ x
            args = {"axis": 1, "size": size, "coordinates": coordinates, "rounding": rounding}
            check("std/resample", src=x, mode=0, **args, expect=expect, tol=0)

    def test_every_axis(self):
        x = halves(4, 5, 6, 7, 9)
        for axis, size in itertools.product(range(5), [3, 10]):
            check("std/resample", **filtered(x, axis, size))

    def test_refusals(self):
        refuses("std/resample", "no such axis", src=rand(2, 3), axis=2, size=1)
        refuses("std/resample", "from 1 to", src=rand(2, 3), axis=0, size=0)
        refuses("std/resample", "mode must", src=rand(2, 3), axis=0, size=1, mode=3)
        refuses("std/resample", "scale must", src=rand(2, 3), axis=0, size=1, scale=1e-9)


if __name__ == "__main__":
    harness.main()
