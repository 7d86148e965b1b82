"""The variants of desktop.yaml and the tiled Winograd, each on every ragged case that it admits.

The device poses as having local memory, which only says what is fast. Cooperative matrices need
Vulkan, and a kiln-spirv whose glslang has them: KILN_TEST_SPIRV may name its folder.
"""

import os
import re
import unittest

import harness
import native
from harness import Config, check, halves, rand, some, spec
from products import conv, conv_transpose
from test_conv import BLOCK as RESIDUAL
from test_nvidia import SAME, layer, product, suits

native.CLAIMED.add("local_memory")

DESKTOPS = ["amd", "intel", "apple", "generic"]
WINOGRAD_TOLERANCE = 5  # As for the other Winograd, in test_conv.py.


def products(draw):
    return [
        product(draw(2, 1, 131, 136), draw(2, 136, 72)),
        product(draw(35, 136), draw(2, 136, 133), turn_b=True, offset=4),
        product(draw(2, 40, 135), draw(135, 72), turn_a=True),
        product(draw(2, 2, 520), draw(520, 20)),
        product(draw(2, 19, 70), draw(2, 70, 7), turn_a=True, gap=1, order=(2, 1, 0)),
    ]


def layers(draw):
    return [
        layer(draw, (2, 15, 9, 16), (70, 3, 3, 16), stride_y=2, **SAME),
        layer(draw, (1, 7, 5, 16), (16, 1, 2, 8), groups=2, dilation_x=3, pad_right=-1),
        layer(draw, (1, 9, 5, 3), (35, 5, 3, 3), gap=1, stride_x=2, **SAME),
        layer(draw, (2, 1, 1, 60), (22, 3, 3, 60), **SAME),
    ]


def depthwise_layers(draw):
    return [
        layer(draw, (2, 9, 7, 12), (12, *kernel, 1), groups=12, stride_x=2, **SAME)
        for kernel in [(3, 3), (5, 2)]
    ]


def winograd_layers(draw):
    case = layer(draw, (2, 9, 14, 66), (70, 3, 3, 66), gap=1, pad_left=2, pad_top=1, pad_bottom=1)
    return [case | {"tol": WINOGRAD_TOLERANCE}]


def transposes(draw):
    return [layer(draw, (1, 5, 7, 16), (16, 3, 2, 24), conv_transpose, stride_x=3, pad_top=1)]


def volumes(draw):
    return [layer(draw, (2, 4, 5, 6, 8), (20, 2, 3, 3, 8), pad_front=1, stride_y=2)]


def connections(draw):
    src, weights, bias = draw(2, 1, 3, 7, 136), draw(37, 136), draw(37)
    return [{"src": src, "weights": weights, "bias": bias, "expect": src @ weights.T + bias}]


def names_of(op, precision, pattern):
    table = native.compile_specs((op,), None, precision, "dense")[-1]
    return sorted({v.name for v in table.variants if re.fullmatch(pattern, v.name)})


def precisions():
    return ["f32", "mixed", "f16"] if "fp16" in native.device().features else ["f32", "mixed"]


class Variants(unittest.TestCase):
    def each(self, op, pattern, cases, choices=None, classes=DESKTOPS):
        """Runs those that match, each in a sample of the classes and precisions."""
        choices = choices or precisions()
        names = names_of(op, choices[0], pattern)
        self.assertTrue(names)
        for name in names:
            for precision in some(op + name, *choices):
                drawn = cases(rand if precision == "f32" else halves)
                for device_class in some(op + name + precision, *classes):
                    on = Config(device_class, precision, "dense", name)
                    with self.subTest(on):
                        self.assertTrue(sum(suits(op, on, case) for case in drawn))


class Tiles(Variants):
    def test_matmul(self):
        self.each("std/matmul", "tiled_.*", products)

    def test_conv2d(self):
        self.each("std/conv2d", "tiled_.*", layers)

    def test_depthwise(self):
        self.each("std/conv2d", "dense_depthwise.*", depthwise_layers)

    def test_winograd(self):
        self.each("std/conv2d", r"winograd_\d+x64", winograd_layers)

    def test_winograd_is_taken_where_it_pays_and_is_fused_into(self):
        for name, side, channels, pays in [
            ("nvidia", 30, 256, True),
            ("amd", 30, 256, True),
            ("amd", 30, 32, False),
            ("amd", 4, 256, False),
        ]:
            src, skip = rand(1, side, side, channels), rand(1, side, side, channels)
            weights, bias = rand(channels, 3, 3, channels), rand(channels)
            sums = conv(src, weights, bias, **SAME) + skip
            args = {"src": src, "weights": weights, "bias": bias, "skip": skip, "groups": 1}
            limits = {"tol": WINOGRAD_TOLERANCE, "floor": abs(sums).mean()}
            on = Config(name, "f32", "dense")
            last = check(spec(RESIDUAL, "block"), sums.clip(0), on, **limits, **args).dispatches[-1]
            self.assertEqual("winograd" in last.variant, pays, f"{name} takes {last.variant}")
            self.assertRegex(last.steps, "conv2d.*add.*relu")

    def test_other_ops(self):
        self.each("std/conv2d_transpose", "tiled_32x64", transposes)
        self.each("std/conv3d", "tiled_32x64", volumes)
        self.each("std/fully_connected", "tiled_16x32", connections)


BLOCK = """
kiln: 1
pipeline: block
inputs:
  x: {type: tensor, shape: [1, 7, 9, 24]}
  w: {type: tensor, shape: [24, 1, 1, 24], const: true}
steps:
  - {op: std/conv2d, with: {src: x, weights: w, dst: mixed}}
  - {op: std/add, with: {a: mixed, b: x, dst: y}}
outputs: [y]
"""


class Choice(unittest.TestCase):
    def test_a_pipeline_takes_a_tile_and_fuses_into_it(self):
        x, w = rand(1, 7, 9, 24), rand(24, 1, 1, 24)
        for device_class in DESKTOPS:
            on = Config(device_class, "f32", "dense")
            last = check(spec(BLOCK, "block"), conv(x, w, x), on, x=x, w=w).dispatches[-1]
            self.assertRegex(last.variant, "tiled_")
            self.assertRegex(last.steps, "conv2d.*add")


# A software driver takes minutes to compile the standard tiles, so these are small.
SMALL = """
kiln: 1
op: small
extends: std/{op}
params:
  {{core: cooperative, wide: true, least_wave: 4, matrix_m: {0}, matrix_n: {1}, matrix_k: {2},
    a_along: {a_along}, b_along: {b_along}, warps: 4,
    tile_m: {tile_m}, tile_n: {tile_n}, tile_k: {tile_k}, item_m: {item_m}, item_n: {item_n}}}
variants:
  - name: small
    needs: [cooperative_matrix, subgroups]
    let:
      threads: warps * device.wave_size
{rest}"""
SMALL_MATMUL = """\
    grid: {worker: jobs * threads}
    guard: false
    workgroup: [threads]
    template: kernels/tiled/matmul.cl
"""
SMALL_CONV = """\
      lines: reduction
      pitch: round_up(columns, 8)
    scratch: {packed: {type: buffer, length: (lines + 1) * pitch}}
    steps:
      - {name: pack, grid: {column: pitch, line: lines + 1}, template: kernels/tiled/pack.cl}
      - {name: multiply, grid: {worker: jobs * threads}, guard: false, workgroup: [threads],
         template: kernels/tiled/weighted.cl}
"""
DEEP = """
kiln: 1
pipeline: deep
inputs:
  x: {type: tensor, shape: [1, 7, 7, 512]}
  w: {type: tensor, shape: [128, 1, 1, 512], const: true}
steps:
  - {op: std/relu, with: {src: x, dst: positive}}
  - {op: std/conv2d, with: {src: positive, weights: w, dst: y}}
outputs: [y]
"""


class Matrices(Variants):
    def setUp(self):
        if "cooperative_matrix" not in native.device().features:
            self.assertNotEqual(os.environ.get("KILN_TEST_DRIVER"), "new_lavapipe")
            self.skipTest("the device has no cooperative matrices")
        if not names_of("std/matmul", "mixed", "matrix_.*"):
            self.skipTest("kiln-spirv has a glslang older than 13")
        # NVIDIA's other shape stands in for Intel's, which is not square either.
        self.shape = (8, 8, 8) if harness.is_mesa() else (16, 8, 16)

    def small(self, op, blocks, warps, a_along="k", b_along="row"):
        """A sub-group has `blocks` matrices down and across. `warps` also counts along k."""
        sizes = {f"item_{axis}": n * size for axis, n, size in zip("mn", blocks, self.shape)}
        for axis, n, count, size in zip("mnk", [*blocks, 2], warps, self.shape):
            sizes[f"tile_{axis}"] = n * count * size
        rest = SMALL_MATMUL if op == "matmul" else SMALL_CONV
        forms = {"a_along": a_along, "b_along": b_along}
        return spec(SMALL.format(*self.shape, op=op, rest=rest, **sizes, **forms), "small")

    def test_each_direction_and_each_way_to_share_a_tile(self):
        on = Config("generic", "mixed", "dense", "small")
        for op, turns in [
            (self.small("matmul", (2, 1), (2, 2, 1)), {}),
            (self.small("matmul", (1, 2), (2, 1, 2), b_along="k"), {"turn_b": True}),
            (self.small("matmul", (1, 1), (1, 1, 4), a_along="row"), {"turn_a": True}),
        ]:
            check(op, on=on, **product(halves(2, 72, 136), halves(136, 40), **turns))
        check(self.small("conv2d", (1, 2), (2, 2, 1)), on=on, **layers(halves)[0])

    def test_standard_variants(self):
        if harness.is_mesa():
            self.skipTest("lavapipe has no matrices of 16 x 16 x 16")
        options = {"choices": ["mixed", "f16"], "classes": ["nvidia", *DESKTOPS]}
        self.each("std/matmul", r"matrix_\d.*", products, **options)
        for op, cases in {
            "conv2d": layers,
            "conv2d_transpose": transposes,
            "conv3d": volumes,
            "fully_connected": connections,
        }.items():
            self.each(f"std/{op}", r"matrix_\d.*", cases, **options)

    def test_a_device_without_their_shape_takes_a_tile(self):
        if not harness.is_mesa():
            self.skipTest("the device has their shape")
        result = check("std/matmul", on=Config("intel", "mixed", "dense"), **products(halves)[0])
        self.assertRegex(result.dispatches[-1].variant, "tiled_")

    def test_they_leave_a_step_of_fixed_shapes_its_cheapest_tile(self):
        x, w = halves(1, 7, 7, 512), halves(128, 1, 1, 512)
        on = Config("amd", "mixed", "dense", "tiled_16x32")
        result = check(spec(DEEP, "deep"), conv(x.clip(0), w), on, x=x, w=w)
        self.assertEqual(result.dispatches[-1].variant, "tiled_16x32")


if __name__ == "__main__":
    harness.main()
