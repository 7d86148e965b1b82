"""Each variant of the nvidia class, at a ragged shape that is large enough to choose it.

Those on tensor cores run only on an NVIDIA GPU, and are skipped elsewhere.
"""

import unittest

import harness
import numpy as np
from harness import Config, View, check, halves, rand, some, spec

# Variant: the batch axes of a and of b, then M, N and K.
PRODUCTS = {
    "thin": ((3,), (1,), 2, 44, 1100),
    "thin_bt": ((), (3,), 2, 44, 1100),
    "fma_128x64": ((8, 1), (15,), 131, 68, 52),
    "fma_64x64": ((4, 1, 2), (7, 1), 67, 68, 52),
    "fma_32x64": ((64,), (), 35, 68, 100),
    "fma_32x32": ((), (), 771, 100, 196),
    "fma_8x32": ((), (), 9, 36, 388),
    "fma_128x64_bt": ((120,), (), 131, 68, 52),
    "fma_32x64_bt": ((32,), (32,), 35, 68, 100),
    "fma_16x32_bt": ((), (), 17, 36, 196),
    "fma_64x64_at": ((24,), (), 68, 72, 51),
    "fma_padded": ((), (), 769, 771, 773),
    "any_32x64_bt": ((2,), (), 35, 67, 99),
    "any_64x64": ((56,), (), 67, 65, 49),
    "any_32x64": ((), (32,), 35, 67, 99),
    "any_16x32": ((), (), 17, 33, 193),
    "mma_128x128": ((5, 1), (10,), 131, 136, 168),
    "mma_64x64": ((56,), (), 67, 72, 328),
    "mma_32x64": ((), (), 35, 72, 392),
    "mma_128x128_bt": ((50,), (50,), 131, 136, 168),
    "mma_32x64_bt": ((), (), 35, 72, 8),
    "mma_padded": ((2, 1), (3,), 259, 387, 515),
}

# Variant: the shape of src, the outputs, and the kernel's height and width.
CONVOLUTIONS = {
    "thin": ((2, 2, 1, 130), 22, 3, 3),
    "fma_128x64": ((6, 200, 53, 4), 68, 3, 3),
    "fma_64x64": ((3, 97, 51, 8), 68, 3, 2),
    "fma_32x64": ((2, 83, 51, 12), 70, 3, 3),
    "fma_32x32": ((2, 35, 45, 24), 35, 3, 3),
    "fma_16x32": ((1, 35, 45, 44), 36, 3, 3),
    "fma_8x32": ((2, 7, 5, 44), 36, 3, 3),
    "any_32x64": ((2, 15, 9, 3), 67, 7, 5),
    "mma_128x128": ((3, 170, 53, 16), 132, 3, 3),
    "mma_64x64": ((3, 97, 51, 40), 68, 3, 2),
    "mma_32x64": ((2, 35, 45, 40), 70, 3, 3),
    "mma_16x32": ((2, 7, 5, 72), 35, 3, 3),
}


def cases(table):
    """Those on tensor cores, which cost nothing to skip, and a sample of the others."""
    portable = [name for name in table if "mma" not in name]
    names = [*some("nvidia", *portable, count=len(portable) // 2), *table.keys() - portable]
    return [(name, table[name]) for name in sorted(names)]


def forced(variant):
    return Config("nvidia", "mixed" if "mma" in variant else "f32", "dense", variant)


def draws(variant):
    return halves if "mma" in variant else rand


def convolve(src, weights, bias, stride_y, groups):
    """With a padding of half the kernel, and a stride of 1 along x."""
    outputs, height, width, depth = weights.shape
    padded = np.pad(src, [(0, 0), (height // 2,) * 2, (width // 2,) * 2, (0, 0)]).astype("f8")
    windows = np.lib.stride_tricks.sliding_window_view(padded, (height, width), (1, 2))
    windows = windows[:, ::stride_y]
    windows = windows.reshape(*windows.shape[:3], groups, depth, height, width)
    kernels = weights.reshape(groups, outputs // groups, height, width, depth)
    sums = np.einsum("nyxgcij,goijc->nyxgo", windows, kernels, optimize=True)
    return sums.reshape(*sums.shape[:3], outputs) + bias


def check_convolution(variant, shape, outputs, height, width, groups=1):
    draw = draws(variant)
    src, bias = draw(*shape), draw(outputs)
    weights = draw(outputs, height, width, shape[-1] // groups)
    check(
        "std/conv2d",
        convolve(src, weights, bias, 2, groups),
        forced(variant),
        src=View(src, gap=8),
        weights=View(weights, offset=1, order=(0, 3, 1, 2)),
        bias=bias,
        groups=groups,
        stride_y=2,
        pad_left=width // 2,
        pad_right=width // 2,
        pad_top=height // 2,
        pad_bottom=height // 2,
    )


class Matmul(unittest.TestCase):
    def test_tiles(self):
        for variant, (a_batch, b_batch, m, n, k) in cases(PRODUCTS):
            with self.subTest(variant):
                a, b = draws(variant)(*a_batch, m, k), draws(variant)(*b_batch, k, n)
                turn_a, turn_b = variant.endswith("_at"), variant.endswith("_bt")
                check(
                    "std/matmul",
                    a.astype("f8") @ b,
                    forced(variant),
                    a=View(a.swapaxes(-1, -2) if turn_a else a, gap=8),
                    b=View(b.swapaxes(-1, -2) if turn_b else b, offset=8),
                    transpose_a=turn_a,
                    transpose_b=turn_b,
                )

    def test_any_strides(self):
        for precision, draw in {"f32": rand, "mixed": halves}.items():
            a, b = draw(2, 70, 19), draw(2, 70, 7)
            check(
                "std/matmul",
                a.astype("f8").swapaxes(1, 2) @ b,
                Config("nvidia", precision, "dense", "any_16x32"),
                a=View(a, offset=1, gap=3),
                b=View(b, order=(2, 1, 0)),
                dst=View(offset=3, gap=1),
                transpose_a=True,
            )

    def test_more_batches_than_a_cuda_grid_has_rows(self):
        if harness.native.device().device_class != "nvidia":
            self.skipTest("the limit is NVIDIA's")
        a, b = rand(70000, 3, 4), rand(4, 4)
        check("std/matmul", a.astype("f8") @ b, forced("fma_8x32"), a=a, b=b)

    def test_zero_points(self):
        tiles = {"mma_128x128": (50, 131, 133, 301), "mma_64x64": (2, 67, 5, 3)}
        for variant, (batch, m, n, k) in tiles.items():
            for a_type, b_type in [("i1", "i1"), ("i1", "u1"), ("u1", "i1"), ("u1", "u1")]:
                with self.subTest(variant, a=a_type, b=b_type):
                    a = rand(batch, m, k, low=0, high=256, dtype="u1").view(a_type)
                    b = rand(k, n, low=0, high=256, dtype="u1").view(b_type)
                    check(
                        "std/matmul_int8",
                        ((a.astype("f8") + 3) @ (b.astype("f8") - 131)).astype("i4"),
                        Config("nvidia", "f32", "dense", variant),
                        a=View(a, offset=1),
                        b=b,
                        a_zero_point=-3,
                        b_zero_point=131,
                    )


class Convolution(unittest.TestCase):
    def test_tiles(self):
        for variant, case in cases(CONVOLUTIONS):
            with self.subTest(variant):
                check_convolution(variant, *case)

    def test_groups(self):
        for variant in ["fma_8x32", "mma_16x32"]:
            with self.subTest(variant):
                check_convolution(variant, (2, 7, 5, 48), 120, 3, 3, groups=3)

    def test_depthwise(self):
        check_convolution("depthwise_vectors_3x3", (2, 9, 7, 12), 12, 3, 3, groups=12)
        check_convolution("depthwise_vectors", (2, 9, 7, 12), 12, 5, 2, groups=12)

    def test_fully_connected(self):
        for variant, rows in [("thin", (2,)), ("fma_8x32", (2, 3, 2, 5)), ("mma_16x32", (19,))]:
            with self.subTest(variant):
                src, weights = draws(variant)(*rows, 1096), draws(variant)(37, 1096)
                expect = src.astype("f8") @ weights.T
                check("std/fully_connected", expect, forced(variant), src=src, weights=weights)

    def test_fixed_shapes_and_a_residual(self):
        block = spec(
            """
            kiln: 1
            pipeline: block
            inputs:
              x: {type: tensor, shape: [1, 7, 7, 136]}
              w: {type: tensor, shape: [136, 1, 1, 136], const: true}
            steps:
              - {op: std/conv2d, with: {src: x, weights: w, dst: mixed}}
              - {op: std/add, with: {a: mixed, b: x, dst: y}}
            outputs: [y]
            """,
            "block",
        )
        for precision, draw in {"f32": rand, "mixed": halves}.items():
            x, w = draw(1, 7, 7, 136), draw(136, 1, 1, 136)
            on = Config("nvidia", precision, "dense")
            result = check(block, convolve(x, w, x, 1, 1), on, x=x, w=w)
            self.assertRegex(result.dispatches[-1].steps, "conv2d.*add")


if __name__ == "__main__":
    harness.main()
