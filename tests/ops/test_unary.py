"""Functions of one value: ordinary ones, huge ones, infinities and NaN."""

import functools
import math
import unittest

import harness
import numpy as np
from harness import View, check, rand, refuses, sweep

np.seterr(all="ignore")
erfc = np.vectorize(math.erfc)


def sigmoid(x):
    return np.exp(-np.logaddexp(0, -x))


def gated(x, gate):
    """x * gate, with the limit at minus infinity."""
    return np.where(gate == 0, 0, x * gate)


def elu(x, alpha):
    return np.where(x < 0, alpha * np.expm1(x), x)


def gelu_by_tanh(x):
    return gated(x, 0.5 + 0.5 * np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3)))


def of_source(reference, src, **_):
    return reference(src)


SAME_NAME = ["abs", "sign", "square", "reciprocal", "sqrt", "exp", "log", "floor", "ceil", "round"]
SAME_NAME += ["sin", "cos", "tan", "sinh", "cosh", "tanh"]
INVERSES = ["asin", "acos", "atan", "asinh", "acosh", "atanh"]
CASES = [
    *((name, {}, getattr(np, name)) for name in SAME_NAME),
    *((name, {}, getattr(np, f"arc{name[1:]}")) for name in INVERSES),
    ("neg", {}, np.negative),
    ("rsqrt", {}, lambda x: 1 / np.sqrt(x)),
    ("erf", {}, np.vectorize(math.erf)),
    ("is_nan", {}, np.isnan),
    ("is_inf", {}, np.isinf),
    ("is_inf", {"positive": False}, np.isneginf),
    ("is_inf", {"negative": False}, np.isposinf),
    ("relu", {}, lambda x: np.maximum(x, 0)),
    ("leaky_relu", {}, lambda x: np.where(x < 0, 0.01 * x, x)),
    ("leaky_relu", {"alpha": 3.0}, lambda x: np.where(x < 0, 3 * x, x)),
    ("thresholded_relu", {}, lambda x: np.where(x <= 1, 0, x)),
    ("clip", {}, lambda x: x),
    ("clip", {"min": -0.5, "max": 6.0}, lambda x: np.clip(x, -0.5, 6)),
    ("clip", {"min": 2.0, "max": 1.0}, lambda x: np.clip(x, 2, 1)),
    ("shrink", {"bias": 0.25}, lambda x: np.where(abs(x) <= 0.5, 0, x - 0.25 * np.sign(x))),
    ("elu", {"alpha": 2.0}, lambda x: elu(x, 2)),
    ("celu", {"alpha": 2.0}, lambda x: 2 * elu(x / 2, 1)),
    ("selu", {}, lambda x: 1.0507009873554805 * elu(x, 1.6732632423543772)),
    ("sigmoid", {}, sigmoid),
    ("hard_sigmoid", {"alpha": 0.25}, lambda x: np.clip(x / 4 + 0.5, 0, 1)),
    ("hard_swish", {}, lambda x: gated(x, np.clip(x / 6 + 0.5, 0, 1))),
    ("silu", {}, lambda x: gated(x, sigmoid(x))),
    ("softplus", {}, lambda x: np.logaddexp(0, x)),
    ("softsign", {}, lambda x: np.sign(x) / (1 + 1 / abs(x))),
    ("mish", {}, lambda x: gated(x, np.tanh(np.logaddexp(0, x)))),
    ("gelu", {}, lambda x: gated(x, erfc(-x / math.sqrt(2)) / 2)),
    ("gelu", {"approximate": True}, gelu_by_tanh),
]
SPECIAL = np.array([0, 2**-12, 0.5, 1, 1.5, 2.5, 3, 12, 20, 89, 200, 20000, np.inf, np.nan])
VALUES = np.concatenate([SPECIAL, -SPECIAL, rand(30, low=-1, high=1), rand(47, low=-6, high=6)])
VALUES = VALUES.reshape(3, 7, 5)


class Floats(unittest.TestCase):
    def test_each_function(self):
        for name, args, reference in CASES:
            with self.subTest(name, **args):
                run = sweep if harness.EVERYTHING else check
                expect = functools.partial(of_source, reference)
                run(f"std/{name}", expect, src=VALUES, **args, floor=0.01)

    def test_arguments_past_the_range_of_half(self):
        x = np.array([-3e38, -1e20, -1e6, 1e6, 1e20, 3e38])
        references = {name: reference for name, args, reference in CASES if not args}
        for name in ("tanh", "sigmoid", "softplus", "softsign", "silu", "mish", "gelu", "round"):
            with self.subTest(name):
                on = harness.Config(precision="f32")
                check(f"std/{name}", src=x, expect=references[name](x), on=on, floor=0)

    def test_a_huge_angle_leaves_its_neighbours_alone(self):
        x = np.array([2.0**-12, 2.0**23, 0.5, 2.0**100, 2.0**-20, 2.0**23 - 1])
        for name in ("sin", "cos", "tan"):
            on = harness.Config(precision="f32")
            check(f"std/{name}", src=x, expect=getattr(np, name)(x), on=on, floor=0)

    def test_prelu_takes_a_slope_for_each_channel(self):
        x, slope = rand(2, 3, 5), rand(5)
        check("std/prelu", src=x, slope=slope, expect=np.where(x < 0, x * slope, x))

    def test_celu_refuses_to_divide_by_zero(self):
        refuses("std/celu", "alpha", src=rand(3), alpha=0.0)


class Layouts(unittest.TestCase):
    """The logarithm of a padding lane is infinite, so a lane that leaks is seen."""

    def test_every_kernel(self):
        for shape in [(2, 3, 5, 7), (3, 2, 8)]:
            x = rand(*shape, low=0.1)
            sweep(
                "std/log",
                src=x,
                expect=lambda src: np.log(src),
                sample=4,
                runs="flat strided default",
            )

    def test_ranks_and_ragged_lengths(self):
        for shape in [(), (1,), (3,), (17,), (1025,), (2, 1), (2, 1, 3, 2, 5), (0,), (2, 0, 3)]:
            x = rand(*shape, low=0.1)
            check("std/log", src=x, expect=np.log(x))

    def test_views(self):
        x = rand(2, 3, 5, 4, low=0.1)
        for layout in [{"offset": 1}, {"gap": 3}, {"gap": 4}, {"order": (0, 3, 1, 2)}]:
            check("std/log", src=View(x, **layout), expect=np.log(x))
            check("std/log", src=x, dst=View(**layout), expect=np.log(x))

    def test_a_count_past_32_bits_is_refused(self):
        refuses("std/log", "src", src=View(shape=(1 << 16, 1 << 16)))


class Integers(unittest.TestCase):
    def test_signed(self):
        cases = {"abs": np.abs, "neg": np.negative, "sign": np.sign, "relu": lambda x: x * (x > 0)}
        for name, reference in cases.items():
            for dtype in harness.some(name, "i1", "i2", "i4", "i8"):
                x = harness.integers(dtype)
                check(f"std/{name}", src=x, expect=reference(x))

    def test_clip(self):
        for dtype in harness.some("clip", *harness.INTEGERS):
            x = harness.integers(dtype)
            check("std/clip", src=x, expect=x)
            check("std/clip", src=x, min=1.5, max=6.5, expect=np.clip(x, 2, 6))

    def test_not(self):
        x = rand(3, 7) > 0
        check("std/logical_not", src=x, expect=~x)
        for dtype in harness.some("not", *harness.INTEGERS):
            check("std/bitwise_not", src=harness.integers(dtype), expect=~harness.integers(dtype))


if __name__ == "__main__":
    harness.main()
