"""The layers with quantised weights. On an NVIDIA GPU the variants for tensor cores run too."""

import tempfile
import unittest
from pathlib import Path

import harness
import numpy as np
from harness import Config, View, check, halves, rand, refuses, spec, sweep
from products import conv

FULLY_CONNECTED, CONV = "std/quantized_fully_connected", "std/quantized_conv"
BLOCKWISE = "std/blockwise_fully_connected"
SAME = {"pad_left": 1, "pad_right": 1, "pad_top": 1, "pad_bottom": 1}
DENSE = {"storages": ["dense"]}
INTEGERS = View(dtype=np.int32)
EVERY_PRODUCT = (
    "default blocks cpu tiles blocks_dot8:dot8 tiles_dot8:dot8 tiles_dp4a:sm61 mma_32x32:sm80"
)


def draw(dtype, *shape):
    limits = np.iinfo(dtype)
    return rand(*shape, low=limits.min, high=limits.max + 1, dtype=dtype)


def quantize_by_range(src):
    """As ONNX's DynamicQuantizeLinear. Gives the bytes, their scale and their zero point."""
    low, high = np.float32(src.min(initial=0)), np.float32(src.max(initial=0))
    scale = (high - low) / np.float32(255) or np.float32(1)
    zero = np.rint(-low / scale)
    return np.clip(np.rint(src / scale) + zero, 0, 255), scale, zero


def layer(src, weights, dst=None, src_scale=1, src_zero_point=0, **more):
    """The reference. `more` has the op's other arguments."""
    if src.dtype.kind == "f":
        src, src_scale, src_zero_point = quantize_by_range(src)
    zero, scale, bias = (
        more.pop(name, 0) for name in ("weight_zero_point", "weight_scale", "bias")
    )
    centred = src.astype("f8") - src_zero_point
    weights = (weights.astype("f8").T - zero).T
    for axis, name in enumerate("xyz"):
        if (step := more.pop(f"input_dilation_{name}", 1)) > 1:
            between = np.repeat(range(1, centred.shape[-2 - axis]), step - 1)
            centred = np.insert(centred, between, 0, axis=-2 - axis)
    sums = centred @ weights.T if weights.ndim == 2 else conv(centred, weights, **more)
    return sums * src_scale * scale + bias if np.any(scale) else sums.astype(np.int64).astype("i4")


def exact(array):
    return View(np.asarray(array), dtype=np.asarray(array).dtype)


def of_integers(src, weights, **more):
    """Arguments for the bare sums, with a zero point for each output."""
    zeros = draw(weights.dtype, len(weights)).astype("i4")
    given = {"src_zero_point": draw(src.dtype).astype("i4"), "weight_zero_point": zeros}
    return {"src": src, "weights": weights, "dst": INTEGERS, "expect": layer, **given, **more}


def of_floats(src, weights, **more):
    """Arguments for floats in and out, with a scale and a bias for each output."""
    scale = exact(rand(len(weights), low=0.001, high=0.01))
    given = {"weight_scale": scale, "bias": exact(rand(len(weights)))}
    return {"src": src, "weights": weights, "expect": layer, **given, **more}


def untied(*shape):
    """Floats that are far from a tie once quantised, which a GPU might break either way."""
    steps = rand(*shape, low=-90, high=166, dtype=np.int32) + halves(*shape, low=-0.3, high=0.3)
    steps = np.clip(steps, -90, 165)
    steps.flat[[steps.size // 3, -1]] = -90, 165
    return (steps / 64).astype(np.float16).astype(np.float32)


class FullyConnected(unittest.TestCase):
    def test_every_variant(self):
        case = of_integers(draw("u1", 3, 23, 203), draw("u1", 77, 203))
        sweep(FULLY_CONNECTED, sample=0, among=DENSE, runs=EVERY_PRODUCT, **case)

    def test_floats_in_every_variant(self):
        case = of_floats(untied(2, 41, 448), draw("i1", 80, 448))
        sweep(FULLY_CONNECTED, sample=2, among=DENSE, runs=EVERY_PRODUCT, **case)

    def test_large_tiles_of_tensor_cores(self):
        if "sm80" not in harness.native.device().features:
            self.skipTest("needs NVIDIA's tensor cores")
        for depth in (200, 384):
            weights, runs = draw("i1", 1101, depth), "mma_64x128 mma_64x64 mma_32x32"
            for case in (
                of_integers(draw("i1", 2001, depth), weights),
                of_floats(untied(2001, depth), weights),
            ):
                sweep(
                    FULLY_CONNECTED,
                    sample=0,
                    among=DENSE | {"classes": ["nvidia"]},
                    runs=runs,
                    **case,
                )

    def test_sums_do_not_saturate(self):
        src, weights = np.full((7, 600), 255, "u1"), np.full((40, 600), -128, "i1")
        check(FULLY_CONNECTED, layer, src=src, weights=weights, dst=INTEGERS)

    def test_a_processor_without_vnni(self):
        with tempfile.TemporaryDirectory() as folder:
            probe = Path(folder, "kernels/quantized/x86.cl")
            probe.parent.mkdir(parents=True)
            probe.write_text("#define has_vnni() 0\n")
            case = of_integers(draw("u1", 7, 600), draw("i1", 40, 600))
            case["src"][0], case["weights"][0] = 255, -128
            check((FULLY_CONNECTED, None, folder), on=Config("cpu"), **case)

    def test_ragged_sizes_and_views(self):
        for rows, depth, outputs in [
            ((), 1, 1),
            ((1,), 17, 65),
            ((2, 1, 2, 3), 33, 5),
            ((0,), 4, 4),
        ]:
            src, weights = draw("i1", *rows, depth), draw("i1", outputs, depth)
            check(FULLY_CONNECTED, **of_integers(src, weights))
        case = of_floats(View(untied(5, 7, 40), 1, order=(2, 0, 1)), draw("i1", 48, 40))
        case |= {"weights": View(case["weights"], 3, order=(1, 0)), "dst": View(None, 1, gap=3)}
        check(FULLY_CONNECTED, **case)

    def test_the_range_holds_zero(self):
        weights = draw("i1", 8, 5)
        whole = np.float32([[255, 3, 7, 100, 41]]) / 32
        for src in whole, -whole, 0 * whole:
            check(FULLY_CONNECTED, **of_floats(src, weights))

    def test_given_scales(self):
        scales = {"src_scale": exact(np.float32(0.02)), "weight_scale": exact(np.float32([0.003]))}
        case = of_floats(draw("u1", 9, 30), draw("u1", 20, 30), **scales)
        check(FULLY_CONNECTED, src_zero_point=np.int32(99), weight_zero_point=np.int32([7]), **case)

    def test_linked_code(self):
        pipeline = """
kiln: 1
pipeline: linked
inputs:
  src: {type: tensor, shape: [3, 11, 64]}
  weights: {type: tensor, of: char, const: true, shape: [72, 64]}
  weight_scale: {type: tensor, of: float, const: true, shape: [72]}
  bias: {type: tensor, of: float, const: true, shape: [72]}
  other: {type: tensor, shape: [11, 72]}
steps:
  - op: std/quantized_fully_connected
    with: {src: src, weights: weights, weight_scale: weight_scale, bias: bias,
           dst: {name: sums, of: FLT}}
  - {op: std/add, with: {a: sums, b: other, dst: dst}}
outputs: [dst]
"""
        case = of_floats(untied(3, 11, 64), draw("i1", 72, 64), other=halves(11, 72))
        case["expect"] = lambda other, **args: layer(**args) + other
        result = check(spec(pipeline, "linked"), **case)
        self.assertEqual(len({dispatch.steps for dispatch in result.dispatches}), 1)

    def test_refusals(self):
        given = {"src": draw("u1", 2, 8), "weights": draw("i1", 4, 8)}
        for message, wrong in {
            "channels of weights": {"weights": draw("i1", 4, 7)},
            "one zero point": {"src_zero_point": np.int32([1, 2])},
            "weight_zero_point must": {"weight_zero_point": np.int32([1, 2])},
            "weight_scale must": {"weight_scale": exact(rand(3))},
            "bias must": {"bias": exact(rand(1))},
        }.items():
            refuses(FULLY_CONNECTED, message, **given | wrong)


class Conv(unittest.TestCase):
    def test_every_variant(self):
        options = {"stride_x": 2, "dilation_y": 2, "pad_left": 2, "pad_top": 1, "pad_bottom": -1}
        case = of_integers(draw("u1", 2, 9, 8, 2 * 50), draw("i1", 2 * 64, 3, 2, 50), groups=2)
        sweep(CONV, sample=0, among=DENSE, runs=EVERY_PRODUCT, **case, **options)

    def test_depthwise(self):
        case = of_integers(draw("i1", 2, 6, 7, 37), draw("u1", 37, 3, 3, 1), groups=37, stride_y=2)
        sweep(CONV, sample=0, among=DENSE, runs="default depthwise cpu_depthwise", **case, **SAME)
        check(CONV, **of_floats(untied(1, 5, 6, 32), draw("i1", 32, 1, 5, 1), groups=32, **SAME))

    def test_groups_that_share_a_slice(self):
        check(CONV, **of_floats(untied(1, 4, 5, 15), draw("u1", 9, 2, 2, 5), groups=3, **SAME))

    def test_three_axes_spread_out(self):
        spread = {"input_dilation_x": 2, "input_dilation_z": 3, "pad_front": 1, "stride_z": 2}
        check(
            CONV,
            **of_integers(draw("u1", 2, 3, 4, 5, 3), draw("i1", 6, 2, 3, 2, 3), **spread, **SAME),
        )

    def test_refusals(self):
        given = {"src": draw("u1", 1, 3, 3, 8), "weights": draw("i1", 4, 3, 3, 8)}
        for message, wrong in {
            "groups must divide": {"groups": 3},
            "must fit inside": {"dilation_x": 2},
            "at least 1": {"input_dilation_y": 0},
            "both have 4 axes": {"src": draw("u1", 3, 3, 8)},
        }.items():
            refuses(CONV, message, **given | wrong)


def blockwise(src, weights, scales, bits=4, block=32, zero_points=None, bias=0, dst=None):
    numbers = weights[..., None] >> np.arange(0, 8, bits) & (1 << bits) - 1
    zero = 1 << bits - 1 if zero_points is None else zero_points[..., None]
    floats = (numbers.reshape(*scales.shape, block).astype("f8") - zero) * scales[..., None]
    return src @ floats.reshape(len(weights), -1)[:, : src.shape[-1]].T + bias


class Blockwise(unittest.TestCase):
    def case(self, src, outputs, bits=4, block=32, scale="f4"):
        blocks = -(-src.shape[-1] // block)
        scales = exact(rand(outputs, blocks, low=-0.1, high=0.1).astype(scale))
        weights = draw("u1", outputs, blocks * block * bits // 8)
        return {"src": src, "weights": weights, "scales": scales, "bits": bits, "block": block}

    def test_every_variant(self):
        case = self.case(rand(1, 601), 70) | {"bias": exact(rand(70))}
        sweep(BLOCKWISE, blockwise, sample=1, among=DENSE, runs="default row cpu cpu_row", **case)
        case = self.case(rand(2, 7, 160), 37) | {"zero_points": draw("u1", 37, 5) % 16}
        sweep(BLOCKWISE, blockwise, sample=0, among=DENSE, runs="default cpu", **case)

    def test_many_rows(self):
        case = self.case(rand(3, 45, 109), 701) | {"bias": exact(rand(701))}
        sweep(BLOCKWISE, blockwise, sample=0, among=DENSE, runs="default cpu tiles", **case)

    def test_widths_and_views(self):
        for bits, block in (2, 16), (8, 48):
            case = self.case(rand(3, 5, 96), 6, bits, block, "f2")
            case["zero_points"] = exact(rand(6, 96 // block))
            case["src"] = View(case["src"], 1, order=(2, 0, 1))
            check(BLOCKWISE, blockwise, dst=View(None, 1, gap=1), **case)

    def test_refusals(self):
        given = self.case(rand(2, 64), 4)
        for message, wrong in {
            "bits must": {"bits": 3},
            "multiple of 16": {"block": 8},
            "blocks that cover": {"src": rand(2, 65)},
            "aligned": {"weights": View(given["weights"], 4)},
            "scales must": {"scales": exact(rand(4, 3))},
            "zero_points must": {"zero_points": draw("u1", 4, 1)},
            "bias must": {"bias": exact(rand(3))},
        }.items():
            refuses(BLOCKWISE, message, **given | wrong)


if __name__ == "__main__":
    harness.main()
