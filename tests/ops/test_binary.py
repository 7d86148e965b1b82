"""Functions of two tensors: every pair of awkward values, then broadcasting and layouts."""

import operator
import unittest

import harness
import numpy as np
from harness import INTEGERS, Config, View, check, halves, rand, refuses, some, sweep

np.seterr(all="ignore")
COMPARISONS = ["equal", "not_equal", "less", "less_equal", "greater", "greater_equal"]


def pairs(values):
    return np.meshgrid(values, values)


class Floats(unittest.TestCase):
    def test_each_function(self):
        values = np.array([0, 0.25, 1, 2, 3, 7.5, 50, np.inf])
        draw = (
            halves if harness.EVERYTHING else rand
        )  # A remainder jumps if its inputs are rounded.
        a, b = pairs(np.concatenate([values, -values[1:], [np.nan], draw(5, low=0.1)]))
        cases = [
            ("add", {}, a + b),
            ("sub", {}, a - b),
            ("mul", {}, a * b),
            ("div", {}, a / b),
            ("pow", {}, a**b),
            ("min", {}, np.minimum(a, b)),
            ("max", {}, np.maximum(a, b)),
            ("squared_difference", {}, (a - b) ** 2),
            ("floor_div", {}, a // b),
            ("mod", {}, a % b),
            ("mod", {"fmod": True}, np.fmod(a, b)),
            *((name, {}, getattr(np, name)(a, b)) for name in COMPARISONS),
        ]
        for name, args, expect in cases:
            with self.subTest(name, **args):
                run = sweep if harness.EVERYTHING else check
                run(f"std/{name}", a=a, b=b, **args, expect=expect, floor=0.01)

    def test_division_is_exact_where_fma_is_cheap(self):
        if harness.is_mesa() or harness.native.BACKEND == "vulkan":
            self.skipTest("Mesa's fma rounds twice, and Vulkan lets a compiler cancel the step")
        draw = np.random.default_rng(1)
        a, b = (draw.standard_normal(4000).astype("f4") for _ in range(2))
        a[:7] = [5, -2.5, 1, 0, np.inf, 1, 3e38]
        b[:7] = [255, np.float32(5) / np.float32(255), 0, 0, 2, np.inf, 0.5]
        config = harness.Config("nvidia", "f32", "dense")
        with np.errstate(all="ignore"):
            check("std/div", a=a, b=b, expect=a / b, tol=0, on=config)

    def test_floor_div_does_not_round_the_quotient_first(self):
        a, b = np.float32([1, 6, 0.3]), np.float32([0.1, 0.1, 0.1])
        check("std/floor_div", a=a, b=b, expect=a // b, tol=0, on=Config(precision="f32"))


def truncated(a, b):
    return b and abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def power(a, b):
    return pow(a, b, 1 << 64) if b >= 0 else a ** (b % 2) if abs(a) == 1 else 0


def exactly(function, a, b, saturate=False):
    """In Python's unbounded integers, then wrapped or saturated."""
    limits = np.iinfo(a.dtype)
    results = map(function, a.ravel().tolist(), b.ravel().tolist())
    if saturate:
        results = [min(max(r, limits.min), limits.max) for r in results]
    wrapped = [(r - limits.min) % (1 << limits.bits) + limits.min for r in results]
    return np.array(wrapped, a.dtype).reshape(a.shape)


class Integers(unittest.TestCase):
    def test_each_function(self):
        cases = [
            ("add", {}, operator.add),
            ("add", {"saturate": True}, operator.add),
            ("sub", {}, operator.sub),
            ("sub", {"saturate": True}, operator.sub),
            ("mul", {}, operator.mul),
            ("div", {}, truncated),
            ("floor_div", {}, lambda a, b: b and a // b),
            ("mod", {}, lambda a, b: b and a % b),
            ("mod", {"fmod": True}, lambda a, b: b and a - b * truncated(a, b)),
            ("min", {}, min),
            ("max", {}, max),
            ("bitwise_and", {}, operator.and_),
            ("bitwise_or", {}, operator.or_),
            ("bitwise_xor", {}, operator.xor),
            ("shift_left", {}, lambda a, b: a << (b if 0 <= b < 64 else 64)),
            ("shift_right", {}, lambda a, b: a >> (b if 0 <= b < 64 else 64)),
        ]
        for name, args, function in cases:
            # Division always meets the type whose lowest value over -1 traps.
            traps = ["i4"] if name in ("div", "floor_div", "mod") else []
            for dtype in {*some(name, *INTEGERS), *traps}:
                with self.subTest(name, dtype=dtype, **args):
                    a, b = pairs(harness.integers(dtype))
                    expect = exactly(function, a, b, args.get("saturate"))
                    check(f"std/{name}", a=a, b=b, **args, expect=expect)

    def test_pow(self):
        for dtype in some("pow", "i4", "i8"):
            a, b = pairs(harness.integers(dtype))
            check("std/pow", a=a, b=b, expect=exactly(power, a, b))

    def test_comparisons(self):
        for name in some("comparisons", *COMPARISONS):
            for dtype in some(name, *INTEGERS):
                a, b = pairs(harness.integers(dtype))
                check(f"std/{name}", a=a, b=b, expect=getattr(np, name)(a, b))

    def test_logic(self):
        a, b = rand(3, 7) > 0, rand(3, 7) > 0
        for name in ("logical_and", "logical_or", "logical_xor", "equal"):
            check(f"std/{name}", a=a, b=b, expect=getattr(np, name)(a, b))

    def test_two_types_are_refused(self):
        refuses("std/add", "b", a=rand(3), b=rand(3, dtype=np.int32))


class Broadcasting(unittest.TestCase):
    def test_every_kernel(self):
        for left, right, runs in [
            ((2, 3, 5, 7), (2, 3, 5, 7), "flat strided default"),
            ((2, 1, 5, 8), (3, 1, 8), "strided default"),
            ((3, 1), (5,), "strided default"),
        ]:
            a, b = rand(*left), rand(*right, low=0.5)
            sweep("std/div", lambda a, b: a / b, a=a, b=b, sample=3, runs=runs)

    def test_shapes(self):
        for one, other in [
            ((), ()),
            ((), (2, 5)),
            ((1,), (33,)),
            ((4, 1), (1, 6)),
            ((3, 1, 1), (2, 3, 4, 5)),
            ((2, 1, 3, 1, 4), (2, 1, 2, 4)),
            ((1, 1, 1), (5,)),
            ((0, 3), (1, 3)),
        ]:
            a, b = rand(*one), rand(*other)
            check("std/sub", a=a, b=b, expect=a - b)
            check("std/sub", a=b, b=a, expect=b - a)

    def test_views(self):
        a, b = rand(2, 3, 5, 4), rand(3, 1, 4)
        planar = View(a, order=(0, 3, 1, 2))
        check("std/sub", a=planar, b=View(b, offset=1), dst=View(gap=1), expect=a - b)

    def test_select(self):
        condition, a, b = rand(2, 1, 5) > 0, rand(3, 1), rand(3, 5)
        b[0, 0] = np.nan
        args = {"condition": condition, "a": a, "b": b, "runs": "strided default"}
        sweep("std/select", np.where(condition, a, b), tol=0, **args)
        for dtype in some("select", *INTEGERS):
            a = harness.integers(dtype)
            check("std/select", condition=a > 2, a=a, b=~a, expect=np.where(a > 2, a, ~a))

    def test_shapes_that_do_not_broadcast_are_refused(self):
        refuses("std/add", "broadcast", a=rand(2, 3), b=rand(2, 4))


if __name__ == "__main__":
    harness.main()
