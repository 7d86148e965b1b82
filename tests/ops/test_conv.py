"""The convolutions."""

import functools
import itertools
import unittest

import harness
import numpy as np
from harness import Config, View, check, rand, refuses, some, spec, sweep
from products import conv, conv_transpose

# The CPU's core, the GPUs' core and the fallback.
CORES = [Config("cpu"), Config("generic"), Config("generic", variant="default")]
PORTABLE = "cpu cpu_staged blocked default"
SAME = {"pad_left": 1, "pad_right": 1, "pad_top": 1, "pad_bottom": 1}
UNEVEN = {"stride_x": 2, "dilation_y": 2, "pad_left": 2, "pad_right": 1, "pad_top": 3}


def case(shape, weights, reference=conv, outputs=None, **options):
    """Arguments for an op, and what to expect."""
    arrays = {"src": rand(*shape), "weights": rand(*weights), "bias": rand(outputs or weights[0])}
    return {**arrays, **options, "expect": reference}


def variant(result):
    return result.dispatches[-1].variant


class Conv2d(unittest.TestCase):
    def test_every_variant(self):
        runs = """cpu cpu_staged any_32x64 subgroup:subgroup_size_16 local_1x4
            async_1x8:local_memory global_1x1x4 blocked default"""
        sweep("std/conv2d", **case((2, 9, 14, 7), (61, 3, 2, 7), **UNEVEN), sample=1, runs=runs)

    def test_geometry(self):
        cases = [
            case((1, 7, 23, 3), (17, 3, 3, 3), **SAME),
            case((1, 20, 31, 3), (16, 7, 7, 3), stride_x=2, stride_y=2, pad_left=3, pad_top=3),
            case((3, 1, 9, 5), (16, 1, 4, 5), dilation_x=2, pad_right=2),
            case((1, 5, 1, 4), (16, 3, 1, 4)),
            case((1, 6, 8, 4), (16, 1, 1, 4), stride_y=3, pad_left=4),
            case((1, 8, 9, 2), (16, 2, 2, 2), pad_left=-1, pad_bottom=-2, pad_top=1),
            case((2, 1, 1, 70), (16, 3, 3, 70), **SAME),
        ]
        for on, args in itertools.product([*CORES, Config("nvidia")], cases):
            check("std/conv2d", on=on, **args)

    def test_groups(self):
        cases = [
            case((2, 5, 6, 12), (60, 3, 3, 4), groups=3, **SAME),
            case((1, 5, 6, 6), (10, 2, 2, 3), groups=2),
            case((1, 5, 6, 3), (6, 3, 3, 1), groups=3),
        ]
        for on, args in itertools.product([*CORES, Config("nvidia"), Config("adreno")], cases):
            check("std/conv2d", on=on, **args)

    def test_views_and_no_bias(self):
        src, weights = rand(2, 5, 9, 6), rand(20, 3, 3, 6)
        layouts = [{"offset": 1, "gap": 3}, {"order": (0, 3, 1, 2)}]
        for on, layout in itertools.product([*CORES, Config("nvidia")], layouts):
            views = {"src": View(src, **layout), "weights": View(weights, **layout)}
            check("std/conv2d", conv(src, weights, **SAME), on, dst=View(**layout), **views, **SAME)

    def test_no_batch_axis(self):
        src, weights = rand(5, 6, 3), rand(16, 2, 2, 3)
        check("std/conv2d", conv(src[None], weights)[0], src=src, weights=weights)

    def test_empty_axes(self):
        for on in CORES:
            check("std/conv2d", on=on, **case((0, 4, 4, 3), (16, 2, 2, 3)))
            check("std/conv2d", on=on, **case((1, 4, 4, 0), (16, 2, 2, 0)))
            check("std/conv2d", on=on, **case((1, 0, 4, 3), (16, 2, 2, 3), **SAME))

    def test_1x1(self):
        among = {"classes": ["cpu", "nvidia", *some("1x1", "adreno", "intel", "powervr")]}
        args = case((2, 5, 7, 20), (36, 1, 1, 20))
        sweep("std/conv2d_1x1", **args, among=among, sample=0, runs=f"{PORTABLE} any_32x64")
        refuses("std/conv2d_1x1", "1x1", src=rand(1, 3, 3, 2), weights=rand(2, 3, 1, 2))

    def test_refusals(self):
        fine = {"src": rand(1, 4, 4, 4), "weights": rand(6, 3, 3, 4)}
        for message, change in [
            ("at least 1", {"stride_x": 0}),
            ("groups must divide", {"groups": 0}),
            ("groups must divide", {"groups": 4}),
            ("channels of weights", {"groups": 2}),
            ("bias", {"bias": rand(5)}),
            ("must fit", {"dilation_y": 2}),
            ("must not be empty", {"weights": rand(6, 0, 3, 4)}),
            ("below 2^29", {"pad_left": 2**31 - 1, "stride_x": 2**30}),
        ]:
            refuses("std/conv2d", message, **{**fine, **change})


# The figures that choose a block come from the caller instead of the device.
POSED = """
kiln: 1
op: posed
extends: std/conv2d
args:
  posed_load: int
  posed_generation: int
let: {load: posed_load, generation: posed_generation, wave: 128}
"""


class Blocks(unittest.TestCase):
    def takes(self, on, generation, blocks):
        for load, name in blocks.items():
            args = case((2, 5, 7, 6), (29, 2, 3, 6), **SAME)
            result = check(
                spec(POSED, "posed"), on=on, posed_load=load, posed_generation=generation, **args
            )
            self.assertEqual(variant(result), name, f"at a load of {load}")

    def test_adreno(self):
        blocks = {384: "1x1x1", 385: "2x1x1", 769: "2x1x2", 1536: "2x1x2", 1537: "2x2x2"}
        self.takes(Config("adreno", "f32"), 6, {k: f"images_{v}" for k, v in blocks.items()})
        self.takes(Config("adreno", "f32"), 3, {1: "images_2x2x1"})

    def test_mali(self):
        on = Config("mali", "f32")
        self.takes(on, 12, {4096: "global_1x1x1", 99999: "global_2x1x1"})
        self.takes(on, 22, {129: "global_2x1x1", 1025: "global_2x1x2"})
        self.takes(on, 41, {3072: "global_2x1x1", 3073: "global_2x2x1"})

    def test_mali_in_f16(self):
        self.takes(Config("mali", "f16"), 32, {1536: "global_2x1x1", 99999: "global_2x1x2"})
        self.takes(Config("mali", "f16"), 21, {1025: "global_2x1x2"})

    def test_amd(self):
        self.takes(Config("amd", "f32", "buffer"), 10, {2047: "blocked", 2048: "constant_2x2x2"})

    def test_amd_in_f16(self):
        self.takes(Config("amd", "f16"), 10, {4096: "constant_2x2x4"})


class Depthwise(unittest.TestCase):
    @staticmethod
    def depthwise(shape, kernel, multiplier=1, **options):
        args = case(shape, (shape[-1] * multiplier, *kernel, 1), groups=shape[-1], **options)
        args["expect"] = functools.partial(conv, groups=args.pop("groups"))
        return args

    def test_every_variant(self):
        runs = "cpu_depthwise depthwise_vectors_3x3 depthwise_vectors depthwise default"
        sweep("std/depthwise_conv2d", **self.depthwise((2, 6, 17, 24), (3, 3), **SAME), runs=runs)

    def test_geometry(self):
        cases = [
            self.depthwise((1, 9, 18, 16), (3, 5), **UNEVEN),
            self.depthwise((1, 15, 31, 8), (3, 3), stride_x=2, stride_y=2, **SAME),
            self.depthwise((1, 1, 1, 8), (3, 3), **SAME),
            self.depthwise((2, 4, 5, 5), (2, 2)),
            self.depthwise((1, 4, 5, 3), (3, 3), multiplier=2, **SAME),
        ]
        for name, args in itertools.product(["cpu", "mali", "nvidia"], cases):
            check("std/depthwise_conv2d", on=Config(name), **args)

    def test_conv2d_takes_this_form(self):
        args = case((1, 5, 5, 8), (8, 3, 3, 1), groups=8)
        for name in ("cpu", "adreno"):
            self.assertIn("depthwise", variant(check("std/conv2d", on=Config(name), **args)))


class Transposed(unittest.TestCase):
    def test_2d(self):
        def transposed(shape, weights, groups=1, **options):
            outputs = weights[-1] * groups
            return case(shape, weights, conv_transpose, outputs, groups=groups, **options)

        cases = [
            transposed((2, 4, 5, 6), (6, 2, 2, 19), stride_x=2, stride_y=2),
            transposed((1, 3, 9, 5), (5, 3, 4, 16), output_pad_x=1, **UNEVEN),
            transposed((1, 3, 4, 8), (8, 1, 2, 8), 2, stride_x=3, stride_y=2, pad_left=-1),
            transposed((1, 3, 4, 3), (3, 3, 3, 2), 3, stride_y=2, output_pad_y=1, **SAME),
        ]
        for on, args in itertools.product(CORES, cases):
            check("std/conv2d_transpose", on=on, **args)
        sweep("std/conv2d_transpose", **cases[1], sample=1, runs=PORTABLE)

    def test_3d(self):
        options = {"stride_z": 2, "output_pad_z": 1, "pad_front": 1, **UNEVEN}
        args = case((2, 3, 3, 4, 5), (5, 2, 3, 3, 18), conv_transpose, 18, **options)
        sweep("std/conv3d_transpose", **args, sample=0, runs=PORTABLE)


class Conv3d(unittest.TestCase):
    def test_every_variant(self):
        options = {"stride_z": 2, "dilation_z": 2, "pad_back": 2, "groups": 2, **UNEVEN}
        args = case((2, 5, 4, 9, 8), (40, 2, 3, 3, 4), **options)
        sweep("std/conv3d", **args, sample=1, runs=PORTABLE)


class Winograd(unittest.TestCase):
    # The transforms magnify rounding errors about this much.
    TOLERANCE = 5

    def test_every_size(self):
        for tile, length in [(2, 3), (4, 3), (0, 5), (2, 7)]:
            for kernel in [(length, length), (1, length), (length, 1)]:
                args = case((2, 9, 11, 5), (6, *kernel, 5), **SAME)
                check("std/conv2d_winograd", tile_size=tile, tol=self.TOLERANCE, **args)

    def test_every_variant(self):
        args = case((2, 9, 14, 16), (32, 3, 3, 16), pad_left=2, pad_bottom=1)
        runs = "cpu_winograd winograd_2x2 winograd default"
        sweep("std/conv2d_winograd", **args, tol=self.TOLERANCE, sample=1, runs=runs)

    def test_conv2d_takes_it_for_large_layers(self):
        args = case((1, 30, 31, 64), (64, 3, 3, 64), **SAME)
        for name in ("cpu", "mali") if harness.native.BACKEND == "opencl" else ("mali",):
            result = check(
                "std/conv2d", on=Config(name, storage="dense"), tol=self.TOLERANCE, **args
            )
            self.assertIn("winograd", variant(result))

    def test_refusals(self):
        src, op = rand(1, 9, 9, 2), "std/conv2d_winograd"
        for kernel, tile in [((1, 1), 0), ((4, 4), 0), ((3, 5), 0), ((5, 5), 2), ((3, 3), 3)]:
            refuses(op, "does not support", src=src, weights=rand(2, *kernel, 2), tile_size=tile)
        refuses(op, "must be 1", src=src, weights=rand(2, 3, 3, 2), stride_x=2)


BLOCK = """
kiln: 1
pipeline: block
inputs:
  src: {type: tensor}
  weights: {type: tensor, const: true}
  bias: {type: tensor, const: true}
  skip: {type: tensor}
  groups: {type: int}
steps:
  - op: std/conv2d
    with: {src: src, weights: weights, bias: bias, groups: groups, dst: raw,
           pad_left: 1, pad_right: 1, pad_top: 1, pad_bottom: 1}
  - {op: std/add, with: {a: raw, b: skip, dst: summed}}
  - {op: std/relu, with: {src: summed, dst: dst}}
outputs: [dst]
"""


class Fusion(unittest.TestCase):
    def test_a_residual_and_an_activation_are_linked(self):
        layers = [((2, 5, 7, 6), 38, 1), ((1, 5, 9, 16), 16, 16), ((1, 16, 17, 32), 32, 1)]
        for name, (shape, outputs, groups) in itertools.product(["cpu", "mali"], layers):
            args = case(shape, (outputs, 3, 3, shape[-1] // groups), groups=groups, **SAME)
            skip = rand(*shape[:-1], outputs)
            inputs = {key: args[key] for key in ("src", "weights", "bias", "groups")}
            expect = np.maximum(conv(**inputs, **SAME) + skip, 0)
            result = check(spec(BLOCK, "block"), expect, Config(name), 5, 10, skip=skip, **inputs)
            self.assertTrue(all("conv2d" in d.steps for d in result.dispatches), result.dispatches)


if __name__ == "__main__":
    harness.main()
