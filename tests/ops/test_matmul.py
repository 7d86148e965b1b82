"""matmul, matmul_int8 and fully_connected."""

import itertools
import os
import unittest

import harness
import numpy as np
from harness import Config, View, check, halves, rand, refuses, some, spec, sweep

# The CPU's core, a staged copy of it, the GPUs' core and the fallback.
CORES = [
    Config("cpu"),
    Config("cpu", "mixed"),
    Config("generic"),
    Config("generic", variant="default"),
]


def product(a, b, **_):
    return a.astype("f8") @ b.astype("f8")


def turned(array):
    return np.ascontiguousarray(array.swapaxes(-1, -2))


class Matmul(unittest.TestCase):
    def test_every_variant(self):
        a, b = rand(2, 37, 67), rand(67, 133)
        runs = """cpu cpu_staged any_16x32 subgroup:subgroup_size_16 local_1x4
            async_1x8:local_memory images_4x2:images blocked default"""
        sweep("std/matmul", product, a=a, b=b, sample=1, runs=runs)

    def test_few_rows(self):
        for rows in (1, 3):
            a, b = rand(2, rows, 131), rand(2, 131, 21)
            check(
                "std/matmul", a=a, b=b, expect=product(a, b), on=Config("amd", variant="few_rows")
            )

    def test_few_rows_on_a_cpu(self):
        for rows, precision in [(1, "f32"), (4, "f32"), (3, "mixed")]:
            a, b = rand(2, rows, 21), rand(21, 535)
            on = Config("cpu", precision, "dense", "cpu_few_rows")
            check("std/matmul", a=View(a, gap=1), b=View(b, gap=3), expect=product, on=on)

    def test_ragged_sizes(self):
        sizes = [(3, 7, 5), (1, 1, 1), (7, 17, 1), (13, 33, 4), (6, 16, 9), (200, 50, 3)]
        for on, (m, n, k) in itertools.product(CORES + [Config("nvidia")], sizes):
            a, b = rand(m, k), rand(k, n)
            check("std/matmul", a=a, b=b, expect=product, on=on, floor=1)

    def test_several_tasks_on_a_cpu(self):
        a, b = rand(50, 1100), rand(1100, 150)
        check("std/matmul", a=a, b=b, expect=product(a, b), on=Config("cpu"))

    def test_empty_axes(self):
        for on, (m, n, k) in itertools.product(CORES, [(0, 5, 3), (5, 0, 3), (5, 19, 0)]):
            check("std/matmul", a=rand(m, k), b=rand(k, n), expect=np.zeros((m, n)), on=on)
        check("std/matmul", a=rand(0, 2, 3), b=rand(1, 3, 4), expect=np.zeros((0, 2, 4)))

    def test_batches_broadcast(self):
        shapes = [((2, 1, 3), (4, 1)), ((), (2, 3)), ((3,), (2, 2, 3))]
        for on, (left, right) in itertools.product(CORES, shapes):
            a, b = rand(*left, 7, 6), rand(*right, 6, 18)
            check("std/matmul", a=a, b=b, expect=product, on=on)

    def test_transposes(self):
        a, b = rand(2, 9, 11), rand(11, 19)
        places = CORES + [Config("nvidia"), Config("adreno", "f32", "image2d")]
        for on, (left, right) in itertools.product(places, [(1, 0), (0, 1), (1, 1)]):
            args = {"a": turned(a) if left else a, "b": turned(b) if right else b}
            check("std/matmul", product(a, b), on, transpose_a=left, transpose_b=right, **args)

    def test_views(self):
        a, b = rand(2, 9, 12), rand(2, 12, 36)
        for on, layout in itertools.product(
            CORES + [Config("nvidia")], [{"offset": 1, "gap": 3}, {"order": (2, 0, 1)}]
        ):
            views = {"a": View(a, **layout), "b": View(b, **layout), "dst": View(**layout)}
            check("std/matmul", product, on, **views)

    def test_sums_pass_the_largest_half(self):
        a = np.repeat(np.float32([[16, -16]]), 4000, axis=1).repeat(5, axis=0)
        b = np.full((8000, 4), 2, np.float32)
        b[0] = 4
        for name, precision in itertools.product(["cpu", "mali"], ["mixed", "f16"]):
            with self.subTest(name=name, precision=precision):
                check("std/matmul", np.full((5, 4), 32.0), Config(name, precision), a=a, b=b, tol=0)

    def test_an_infinity_stays_in_its_row_and_column(self):
        a, b = rand(7, 5, low=1), rand(5, 7, low=1)
        a[2, 4] = b[4, 6] = np.inf
        for on in [*CORES, Config("generic", storage="buffer")]:
            check("std/matmul", a=a, b=b, expect=(a[:, :, None] * b.astype("f8")).sum(1), on=on)

    def test_refusals(self):
        tall, wide = View(shape=(1 << 16, 1)), View(shape=(1, 1 << 16))
        refuses("std/matmul", "dst", a=tall, b=wide)
        refuses("std/matmul", "inner sizes", a=rand(2, 3), b=rand(4, 2))
        refuses("std/matmul", "must broadcast", a=rand(2, 2, 3), b=rand(3, 3, 2))
        refuses("std/matmul", "at least two axes", a=rand(3), b=rand(3, 2))


# The CPU's variants follow the device's vector width, so the wide tile is asked for by hand.
WIDE = """
kiln: 1
op: wide
extends: std/matmul
let: {vector_width: 16}
"""


# PowerVR's copy into local memory, without asking for memory that is really local.
ASYNC = """
kiln: 1
op: copied
extends: std/fully_connected
variants: []
params: {block_x: 1, block_s: 8, group_x: 32, weights_in: async}
steps:
  - name: pack
    grid: {s: panels * block_s, k: packed_rows, set: 1}
    template: kernels/gemm/pack.cl
  - name: multiply
    grid: {u: rows, v: panels, set: 1}
    guard: false
    workgroup: [group_x, 1, 1]
    template: kernels/gemm/sliced.cl
"""

# Arm's dot products, as their extensions define them.
ARM = """
kiln: 1
op: emulated
extends: std/matmul_int8
variants: []
params: {dot: FORM}
prelude: |
  #define arm_dot(a, b) (a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w)
  #define arm_dot_acc(a, b, sum) (sum + arm_dot(a, b))
"""


class OtherHardware(unittest.TestCase):
    def test_asynchronous_copies(self):
        for precision, draw in {"f32": rand, "mixed": halves, "f16": halves}.items():
            with self.subTest(precision):
                src, weights = draw(37, 22), draw(45, 22)
                args = {"src": src, "weights": weights, "on": Config("powervr", precision)}
                check(spec(ASYNC, "copied"), product(src, weights.T), **args)

    def test_generic_takes_tiles_only_with_enough_local_memory(self):
        a, b = rand(5, 8), rand(8, 12)
        result = check("std/matmul", product(a, b), Config("generic", "f32", "dense"), a=a, b=b)
        has_it = "local_memory" in harness.native.device().features
        roomy = has_it and int(os.environ.get("OCLGRIND_LOCAL_MEM_SIZE", "32768")) >= 32768
        self.assertEqual(result.dispatches[-1].variant.startswith("tiled"), roomy)

    def test_subgroup_broadcast(self):
        a, b = rand(2, 37, 22), rand(22, 45)
        check("std/matmul", product(a, b), Config("intel", variant="subgroup"), a=a, b=b)

    def test_khronos_dot_products(self):
        a, b = Int8.operands("i1", "u1", (6, 21), (21, 7))
        on = Config("adreno", "f32", "dense", "dot8")
        check("std/matmul_int8", on=on, **Int8.arguments(a, b, -3, 200))

    def test_arm_dot_products(self):
        a, b = Int8.operands("u1", "i1", (6, 21), (21, 7))
        for form in ("arm", "arm_accumulate"):
            check(spec(ARM.replace("FORM", form), "emulated"), **Int8.arguments(a, b, 3, -9))

    def test_wide_tiles(self):
        a, b = rand(29, 23), rand(23, 75)
        check(
            spec(WIDE, "wide"), product(a, b), Config("cpu", "f32", "dense", "cpu_wide"), a=a, b=b
        )


class Int8(unittest.TestCase):
    @staticmethod
    def operands(left, right, a_shape, b_shape):
        def draw(shape, dtype):
            return rand(*shape, low=np.iinfo(dtype).min, high=np.iinfo(dtype).max + 1, dtype=dtype)

        return draw(a_shape, left), draw(b_shape, right)

    @staticmethod
    def arguments(a, b, a_zero=0, b_zero=0):
        expect = ((a.astype("i8") - a_zero) @ (b.astype("i8") - b_zero)).astype("i4")
        return {"a": a, "b": b, "a_zero_point": a_zero, "b_zero_point": b_zero, "expect": expect}

    def test_every_variant(self):
        a, b = self.operands("u1", "i1", (2, 1, 9, 23), (3, 23, 14))
        runs = "mma_64x64:sm80 dot8:dot8 default"
        sweep("std/matmul_int8", **self.arguments(a, b, 131, -5), sample=1, runs=runs)

    def test_each_pair_of_types(self):
        for left, right in itertools.product(["i1", "u1"], repeat=2):
            a, b = self.operands(left, right, (5, 70), (70, 6))
            check("std/matmul_int8", **self.arguments(a, b, 7, 100))

    def test_extremes_wrap(self):
        a, b = np.full((2, 40000), 255, "u1"), np.full((40000, 3), -128, "i1")
        check("std/matmul_int8", **self.arguments(a, b, 0, 127))

    def test_no_reduction_gives_zeros(self):
        a, b = self.operands("u1", "i1", (3, 0), (0, 5))
        check("std/matmul_int8", **self.arguments(a, b, 3, 4))


class FullyConnected(unittest.TestCase):
    def test_variants(self):
        src, weights, bias = rand(3, 70), rand(35, 70), rand(35)
        expect = product(src, weights.T) + bias
        classes = ["cpu", "nvidia", *some("fc", "adreno", "intel", "powervr", "generic")]
        args = {"src": src, "weights": weights, "bias": bias, "among": {"classes": classes}}
        runs = "cpu cpu_staged any_32x64 few_rows default"
        sweep("std/fully_connected", expect, sample=0, runs=runs, **args)

    def test_every_rank_without_bias(self):
        weights = rand(18, 5)
        for on, shape in itertools.product(CORES[::2], [(), (7,), (2, 3), (2, 3, 2, 3)]):
            src = rand(*shape, 5)
            check("std/fully_connected", product(src, weights.T), on, src=src, weights=weights)

    def test_no_inputs_gives_the_bias(self):
        bias = rand(6)
        for on in CORES[::2]:
            args = {"src": rand(2, 0), "weights": rand(6, 0), "bias": bias}
            check("std/fully_connected", np.stack([bias, bias]), on, **args)

    def test_refusals(self):
        refuses("std/fully_connected", "last axis", src=rand(2, 3), weights=rand(4, 5))
        refuses("std/fully_connected", "bias", src=rand(3), weights=rand(4, 3), bias=rand(3))


if __name__ == "__main__":
    harness.main()
