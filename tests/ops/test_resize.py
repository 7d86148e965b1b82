"""resize, against positions that are worked out in exact fractions."""

import itertools
import math
import unittest
from fractions import Fraction

import harness
import numpy as np
from harness import check, rand, refuses

HALF = Fraction(1, 2)
ROUNDINGS = [lambda p: math.ceil(p - HALF), lambda p: math.floor(p + HALF), math.floor, math.ceil]


def weights(size, new, mode, coordinates, rounding, scale):
    """The matrix that resizes one axis."""
    scale = scale or Fraction(new, size)
    matrix = np.zeros((new, size))
    for d in range(new):
        centred = (d + HALF) / scale - HALF
        corners = d * (size - 1) / (scale * size - 1) if new > 1 else 0
        p = [centred, corners, d / scale, centred if new > 1 else 0, centred + HALF][coordinates]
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


if __name__ == "__main__":
    harness.main()
