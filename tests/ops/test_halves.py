"""Every standard op in halves, on large, tiny and zero inputs.

Where the inputs and the true result fit a half, ours must be that result to a half's accuracy.
`mixed` takes a sample of the ops. KILN_TEST_ALL=1 takes them all, in every variant of every class.
"""

import itertools
import unittest

import half_cases_language  # noqa: F401
import half_cases_pictures  # noqa: F401
import harness
import native
import numpy as np
import test_fourier
import test_quantized
import test_resize
import test_sample
import test_select
import test_unary
from half_cases import CASES, SHAPE, SIZES, binary, blend, case, drawing, halves, unary
from harness import Config, check, rand, sweep
from products import conv, conv_transpose
from test_attention import attention
from test_normalize import log_softmax, softmax, standardized
from test_pool import pooled

SAME = {"pad_left": 1, "pad_right": 1, "pad_top": 1, "pad_bottom": 1}


def product(name, shapes, reference, names=("src", "weights"), inner=-1, error=2e-3, **args):
    """Neighbouring terms cancel, so that a sum fits where its terms do not. Floats are exact to
    `error` of a half's accuracy."""

    def make(first, other):
        a, b = first(*shapes[0]), other(*shapes[1])
        a[..., 1::2] = halves(a[..., ::2] * 1.004)
        if inner is not None:
            b.swapaxes(inner, 0)[1::2] = -b.swapaxes(inner, 0)[::2]
        terms = reference(abs(a), abs(b), **args)
        return {
            **dict(zip(names, (a, b))),
            **args,
            "expect": reference(a, b, **args),
            "floor": error * terms,
        }

    case(name, make, 2)


def depthwise(src, weights, **options):
    return conv(src, weights, groups=src.shape[-1], **options)


def root_mean_square(x):
    return x / np.sqrt((x**2).mean(-1, keepdims=True) + 1e-5)


def batch_norm(first, other):
    x, (scale, bias, mean, variance) = first(*SHAPE), other(4, SHAPE[-1])
    scaled = (x - mean) / np.sqrt(abs(variance) + 1e-5) * scale
    statistics = {"scale": scale, "bias": bias, "mean": mean, "variance": abs(variance)}
    return {"src": x, **statistics, "expect": scaled + bias, "floor": 1e-3 * abs(scaled)}


def attend(first, other):
    """Large scores pass the largest half."""
    (q, k), v = first(2, 2, 5, 8), other(2, 5, 8)
    return {"q": q, "k": k, "v": v, "expect": attention(q, k, v), "floor": attention(q, k, abs(v))}


def concat(first, other):
    a, b = first(*SHAPE), other(*SHAPE)
    return {"a": a, "b": b, "expect": np.concatenate([a, b], -1)}


def quantized_layer(name, *shape):
    """Steps of the input are whole, so that no rounding is near a tie."""

    def make(draw):
        x = test_quantized.untied(*SHAPE) * 2.0 ** np.frexp(draw(1))[1] * np.any(draw(1))
        args = test_quantized.of_floats(halves(x).astype("f4"), test_quantized.draw("i1", *shape))
        del args["bias"]
        return args | {"floor": 1e-2 * abs(x).max() + 6e-5}

    case(name, make)


def blockwise(draw):
    x, scales = draw(3, 64), rand(5, 2, low=-0.1, high=0.1).astype("f4")
    args = {"src": x, "weights": test_quantized.draw("u1", 5, 32)}
    expect = test_quantized.blockwise(scales=scales, **args)
    floor = 1e-2 * abs(x).max()
    return args | {"scales": test_quantized.exact(scales), "expect": expect, "floor": floor}


def dequantize(draw):
    steps, scale = rand(*SHAPE, low=0, high=256, dtype="u1"), np.float32(draw(8) / 4)
    zero = np.full(8, 7, "u1")
    return {"src": steps, "scale": scale, "zero_point": zero, "expect": (steps - 7.0) * scale}


def split(x):
    return {"dst0": x[..., :3], "dst1": x[..., 3:]}


def spread(x):
    return x.reshape(2, 4, 6, 2, 2, 2).swapaxes(2, 3).reshape(2, 8, 12, 2)


def gathered(x):
    return x.reshape(2, 2, 2, 3, 2, 8).swapaxes(2, 3).reshape(2, 2, 3, 32)


UNARY: list = test_unary.CASES
for name, args, reference in UNARY:
    unary(name, reference, **args)
for name in ("equal", "not_equal", "less", "less_equal", "greater", "greater_equal", "mod"):
    binary(name, getattr(np, name))
for name, reference in {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "div": np.divide,
    "min": np.minimum,
    "max": np.maximum,
    "pow": np.power,
    "floor_div": np.floor_divide,
    "squared_difference": lambda a, b: (a - b) ** 2,
}.items():
    binary(name, reference)
binary("prelu", lambda x, slope: np.where(x < 0, x * slope, x), "slope")
CHOICE = rand(*SHAPE) < 0
binary("select", lambda a, b: np.where(CHOICE, a, b), condition=CHOICE)

for name in ("copy", "cast", "to_storage", "to_dense"):
    unary(name, lambda x: x)
STEP = {"scale": np.float32([2**-14]), "zero_point": np.int16([3])}
unary(
    "quantize", lambda x: np.clip(np.rint(x * 2**14) + 3, -(2**15), 2**15 - 1).astype("i2"), **STEP
)
case("dequantize", dequantize)

INDICES = rand(*SHAPE, low=0, high=2, dtype="i4")
unary("gather", lambda x: x[[1, 0, 1]], indices=np.int32([1, 0, 1]))
unary("gather_elements", lambda x: np.take_along_axis(x, INDICES, 0), indices=INDICES)
unary("slice", lambda x: x[1:], starts=[1], ends=[2])
unary("pad", lambda x: np.pad(x, 1, constant_values=6e4), pads=[1] * 8, value=6e4)
unary("transpose", lambda x: x.transpose(0, 3, 1, 2), perm=[0, 3, 1, 2])
unary("reshape", lambda x: x.reshape(8, -1), shape=[8, -1])
unary("tile", lambda x: np.tile(x, [1, 2, 1, 1]), repeats=[1, 2, 1, 1])
unary("expand", lambda x: np.broadcast_to(x, SHAPE), prepare=lambda x: x[:1], shape=SHAPE)
unary("depth_to_space", spread)
unary("space_to_depth", gathered)
unary("split", split, sizes=[3, 5])
case("concat", concat, 2)
case(
    "resize",
    lambda draw: {**test_resize.case(x := draw(*SHAPE), 7, 9, 1), "floor": 2e-3 * abs(x).max()},
)


GRID = halves(rand(2, 2, 3, 4, 3))
BOXES, PICTURES = test_sample.some_boxes(4)
blend("resample", lambda x: test_resize.filtered(np.tile(abs(x), [200, 1]), 0, 2), 2, 8)
blend("grid_sample", lambda x: test_sample.grid_case(x, GRID[:, 0, ..., :2], mode=2), *SHAPE)
blend("grid_sample3d", lambda x: test_sample.grid_case(x, GRID), *SHAPE, 2)
blend("roi_align", lambda x: test_sample.roi_case(x, BOXES, PICTURES, 2, 2, 16), *SHAPE)
blend("dft", lambda x: test_fourier.dft(abs(x), inverse=True), 2, 202, 2)
blend("stft", lambda x: test_fourier.stft(x, 12, 5), 2, 30, 1)
case("top_k", lambda draw: test_select.top_k(draw(3, 80), 5))
case(
    "non_max_suppression",
    lambda boxes, scores: test_select.suppression(boxes(1, 40, 4), scores(1, 2, 40), 40, 0.25),
    2,
)
unary("max_pool_indices", lambda x: x.argmax(1)[:, None], prepare=lambda x: x[0], kernel=[6])


def cancelling(x):
    return 1e-3 * abs(x).sum()


def same_sign(x):
    """Sums of these pass the largest half before they are scaled back."""
    return np.tile(abs(x), [1, 4, 4, 1])


def cancels_late(x):
    return np.concatenate([same_sign(x), -same_sign(x), x.repeat(4, 2)], 1)


unary("sum", lambda x: x.sum((1, 2)), cancelling, cancels_late, axes=[1, 2])
unary("mean", lambda x: x.mean((1, 2)), None, same_sign, axes=[1, 2])
unary("global_average_pool", lambda x: x.mean((1, 2), keepdims=True), None, same_sign)
unary("global_max_pool", lambda x: x.max((1, 2), keepdims=True))
unary(
    "product",
    lambda x: x.prod(3),
    None,
    lambda x: np.concatenate([x[..., :2], halves(1 / (abs(x[..., :2]) + 1e-3))], 3),
    axes=[3],
)
unary(
    "cumsum",
    lambda x: x.cumsum(2),
    cancelling,
    lambda x: np.concatenate([abs(x), -abs(x)], 2).repeat(30, 2),
    axis=2,
)
for name in ("max", "min"):
    unary(f"reduce_{name}", lambda x, name=name: getattr(x, name)(3), axes=[3])
    unary(f"arg{name}", lambda x, name=name: getattr(x, f"arg{name}")(3))
unary("max_pool", lambda x: pooled(x, [2, 3]), kernel=[2, 3])
unary(
    "average_pool",
    lambda x: pooled(x, [14, 14], count_include_pad=False),
    None,
    same_sign,
    kernel=[14, 14],
)

unary("softmax", softmax)
unary("log_softmax", log_softmax, lambda x: 1e-3)
unary("rms_norm", root_mean_square)
unary("layer_norm", lambda x: standardized(x, -1), lambda x: 1e-3)
unary("instance_norm", lambda x: standardized(x, (1, 2)), lambda x: 1e-3)
unary("group_norm", lambda x: standardized(x, (1, 2, 3)), lambda x: 1e-3, groups=1)
case("batch_norm", batch_norm, 2)
case("attention", attend, 2)

quantized_layer("quantized_fully_connected", 5, 8)
quantized_layer("quantized_conv", 5, 2, 3, 8)
case("blockwise_fully_connected", blockwise)
product("matmul", [(19, 16), (16, 24)], np.matmul, ("a", "b"), inner=0)
product("fully_connected", [(1, 64), (12, 64)], lambda x, weights: x @ weights.T)
product("conv2d", [SHAPE, (16, 3, 3, 8)], conv, **SAME)
product("conv2d_1x1", [SHAPE, (16, 1, 1, 8)], conv)
product("conv2d_winograd", [SHAPE, (8, 3, 3, 8)], conv, error=2e-2, **SAME)
product("conv2d_transpose", [SHAPE, (8, 2, 2, 4)], conv_transpose, inner=0, stride_x=2)
product("conv3d", [(1, *SHAPE), (4, 2, 2, 2, 8)], conv)
product("conv3d_transpose", [(1, *SHAPE), (8, 2, 2, 2, 4)], conv_transpose, inner=0)
product("depthwise_conv2d", [SHAPE, (8, 1, 2, 1)], depthwise, inner=2)


class Range(unittest.TestCase):
    def try_op(self, name, config):
        tol = harness.TOLERANCE["mixed"] / harness.TOLERANCE[config.precision]
        for make, operands in CASES[name]:
            for sizes in itertools.product(SIZES, repeat=operands):
                args = {"floor": 0, "tol": tol, **make(*map(drawing, sizes))}
                with self.subTest(name, sizes=sizes, config=config):
                    if harness.EVERYTHING:
                        sweep(f"std/{name}", among={"precisions": [config.precision]}, **args)
                    else:
                        check(f"std/{name}", on=config, **args)

    def test_every_op_on_floats_has_a_case(self):
        tables = native.compile_specs(("std",), None, "mixed", "dense", types=("FLT",))
        formats = {table.name: table.variants[0].formats.values() for table in tables}
        takes_halves = {
            name for name in formats if any(dtype == "f2" for dtype, _ in formats[name])
        }
        self.assertEqual(takes_halves, set(CASES))

    def test_in_mixed(self):
        for name in harness.some("mixed", *CASES, count=12):
            self.try_op(name, Config(precision="mixed").resolved())

    def test_in_f16(self):
        if "fp16" not in native.device().features:
            self.skipTest(f"{native.device().name} has no f16")
        for name in CASES:
            self.try_op(name, Config(precision="f16").resolved())


if __name__ == "__main__":
    harness.main()
