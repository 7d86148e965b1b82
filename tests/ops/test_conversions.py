"""Changes of type, layout and storage."""

import itertools
import unittest

import harness
import numpy as np
from harness import INTEGERS, Config, View, check, rand, some, sweep


def cast(x, dtype, expect):
    check("std/cast", src=View(x, dtype=x.dtype), dst=View(dtype=dtype), expect=expect, tol=0)


class Cast(unittest.TestCase):
    def test_floats_truncate_and_saturate(self):
        x = np.array([0.9, -0.9, 1.5, -2.5, 127.5, 300, -300, 60000, np.inf, -np.inf, np.nan])
        for source, dtype in some("float", *itertools.product(["f4", "f2"], INTEGERS), count=3):
            limits = np.iinfo(dtype)
            ints = [int(min(max(v, limits.min), limits.max)) for v in x[:-1].tolist()]
            cast(x.astype(source), dtype, np.array([*ints, 0], dtype))

    def test_integers_wrap_or_round(self):
        choices = itertools.product(INTEGERS, [*INTEGERS, "f4", "f2"])
        for source, dtype in some("integer", *choices, count=4):
            x = harness.integers(source)
            with np.errstate(over="ignore"):
                cast(x, dtype, x.astype(dtype))

    def test_half_rounds_to_nearest_even(self):
        x = np.float32([2049, 2051, 0.1, 65519, 65520, -1e9, np.nan])
        with np.errstate(over="ignore"):
            half = x.astype("f2")
        cast(x, "f2", half)
        cast(half, "f4", half.astype("f4"))

    def test_bool(self):
        x = np.float32([0, -0.0, 0.25, -3, np.nan, 256])
        cast(x, bool, x != 0)
        cast(np.int32([0, 256, -1]), bool, np.array([False, True, True]))
        cast(x != 0, "f4", (x != 0).astype("f4"))


class Quantize(unittest.TestCase):
    def test_rounds_to_even_and_saturates(self):
        x = np.float32([[0, 1, 3], [5, -1, -3], [1000, -1000, 2.5], [np.inf, -np.inf, 60000]])
        scale = np.float32([2, 2, 0.5])
        for dtype in some("quantize", "u1", "i1", "u2", "i2", count=2):
            zero, limits = np.array([3, 100, 0], dtype), np.iinfo(dtype)
            expect = np.clip(np.rint(x / scale) + zero, limits.min, limits.max).astype(dtype)
            check("std/quantize", src=x, scale=scale, zero_point=zero, expect=expect)

    def test_dequantize_does_not_wrap(self):
        for dtype in some("dequantize", "u1", "i1", "u2", "i2", "i4", count=2):
            x, zero = harness.integers(dtype), np.array(100, dtype)
            expect = (x.astype("f8") - 100) * 0.125
            check("std/dequantize", src=x, scale=np.float32(0.125), zero_point=zero, expect=expect)


class Storage(unittest.TestCase):
    def test_copy_between_layouts(self):
        x = rand(2, 3, 5, 6)
        check("std/copy", src=View(x, order=(0, 3, 1, 2)), dst=View(gap=1), expect=x, tol=0)

    def test_to_and_from_each_storage(self):
        x = rand(2, 3, 2, 5, 6)
        for storage in harness.STORAGES[1:]:
            values = x[..., :3] if storage == "single_image2d" else x
            with self.subTest(storage):
                on = Config(storage=storage)
                check("std/to_storage", src=View(values, gap=1), expect=values, on=on, tol=0)
                check("std/to_dense", src=values, dst=View(offset=1), expect=values, on=on, tol=0)

    def test_other_types(self):
        for dtype in some("storage", "u1", "i2", "i4"):
            x = rand(3, 5, 3, low=0, high=100, dtype=dtype)
            sweep("std/to_storage", src=x, expect=x, runs="flat strided default")
            sweep("std/to_dense", src=x, expect=x, runs="flat strided default")


if __name__ == "__main__":
    harness.main()
