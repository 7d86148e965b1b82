"""Ops on GGML's block formats, against PyPI's `gguf`."""

import sys
import unittest
from itertools import cycle
from pathlib import Path

import harness
import native
import numpy as np
from harness import Config, View, check, main, rand, refuses, some, spec

sys.path.append(str(Path(__file__).parent.parent / "gguf"))
from pypi import gguf

# Where each format's blocks have halves.
HALVES = {
    "q4_0": [0], "q4_1": [0, 2], "q5_0": [0], "q5_1": [0, 2], "q8_0": [0],
    "q4_k": [0, 2], "q5_k": [0, 2], "q6_k": [208],
}  # fmt: skip
FORMATS = [*HALVES, "f16", "bf16", "f32"]
CLASSES = ["adreno", "mali", "nvidia"]  # Each reads halves in its own way.
# Times the tolerance of floats, where inputs, scales and weights are each rounded to 11 bits. The
# worst of 20,000 results is then off by about 2e-3 of a typical one, or twice `agrees`' floor.
ROUNDED = 250


def kind(name):
    return gguf.GGMLQuantizationType[name.upper()]


def matrix(name, rows, columns):
    """Blocks with every bit random, but for finite halves, some of which are subnormal."""
    if name not in HALVES:
        return gguf.quantize(rand(rows, columns).astype("f4"), kind(name)).view("u1")
    elements, size = gguf.GGML_QUANT_SIZES[kind(name)]
    blocks = rand(rows * columns // elements, size, low=0, high=256, dtype="u1")
    for at in HALVES[name]:
        halves = rand(len(blocks), 1) * (2e-4 if name == "q6_k" else 1e-3)
        blocks[:, at : at + 2] = halves.astype("<f2").view("u1")
    return blocks.reshape(rows, columns // elements * size)


def floats(name, blocks):
    return gguf.dequantize(np.ascontiguousarray(blocks), kind(name)).astype("f8")


def with_formats(op, *names):
    params = ", ".join(f"{k}: {v}" for k, v in zip(["format", "format2", "format3"], names))
    text = f"kiln: 1\nop: formed\nextends: std/{op}\nparams: {{{params}}}\n"
    return spec(text + "let: {vector_width: 16}", "formed")  # Then any device can run `cpu_wide`.


def product(op, names, outputs, shape, normed, biases=()):
    """The op, and the arguments of `check`."""
    keys = ["weights", "weights2", "weights3"]
    args = {key: matrix(name, n, shape[-1]) for key, name, n in zip(keys, names, outputs)}
    matrices = [floats(name, blocks) for name, blocks in zip(names, args.values())]
    if normed:
        args |= {"gain": rand(shape[-1]), "epsilon": 0.25}

    # As large as the products, whose size differs by format.
    for key, each in zip(["bias", "bias2"], matrices):
        if key in biases:
            args[key] = (rand(len(each)) * np.linalg.norm(each, axis=1)).astype("f4")

    def expect(src, gain=None, epsilon=None, bias=0, bias2=0, **_):
        x = src.astype("f8")
        if gain is not None:
            x = x / np.sqrt(np.mean(x * x, -1, keepdims=True) + epsilon) * gain
        parts = [x @ each.T for each in matrices]
        if op == "block_swiglu":
            gate = parts[0] + bias
            return gate * (1 + np.tanh(gate / 2)) / 2 * (parts[1] + bias2)
        return np.concatenate(parts, -1)

    return with_formats(op, *names), {"expect": expect, "src": rand(*shape), **args}


def agrees(op, args, on=None, tol=1):
    """Errors count against the largest results, since the formats' weights differ so in size."""
    return check(op, on=on, tol=tol, floor=np.abs(args["expect"](**args)).max() / 8, **args)


class Formats(unittest.TestCase):
    def test_a_users_kernel_reads_each(self):
        text = "kiln: 1\nop: read\nargs:\n"
        text += "".join(f"  in_{name}: {{type: {name}, of: uchar}}\n" for name in FORMATS)
        text += (
            f"  dst: {{type: buffer, of: float, access: write, length: {len(FORMATS)} * 1536}}\n"
        )
        text += "grid: {k: 512, row: 3}\nbody: |\n"
        for i, name in enumerate(FORMATS):
            at = f"({3 * i} + row) * args.in_{name}.Columns() + k"
            text += f"  args.dst.Write(args.in_{name}.Weight(row, k), {at});\n"
        given = {name: matrix(name, 3, 512) for name in FORMATS}
        expect = np.concatenate([floats(*item).ravel() for item in given.items()])
        check(spec(text, "read"), expect, tol=0.02, **{f"in_{k}": v for k, v in given.items()})

    def test_a_users_kernel_takes_only_whole_blocks(self):
        text = "kiln: 1\nop: first\ngrid: {i: 1}\nbody: args.dst.Write(args.w.Weight(0, 0), 0);\n"
        text += "args: {w: {type: q5_k, of: uchar}, dst: {type: buffer, access: write, length: 1}}"
        refuses(spec(text, "first"), "a q5_k, is a multiple of 176", w=np.zeros((2, 100), "u1"))

    def test_gather(self):
        indices = np.array([[0, 18, -1], [16, 19, 5], [-20, 7, 7]], "i4")
        inside = (indices < 19) & (indices >= -19)
        for name, device_class in zip(some("gather", *FORMATS, count=3), cycle(CLASSES)):
            weights = matrix(name, 19, 512)
            expect = floats(name, weights)[indices % 19] * inside[..., None]
            op, on = with_formats("block_gather", name), Config(device_class)
            check(op, expect, on, tol=0.02, weights=weights, indices=indices)


# For each variant: its class, and the shapes of src that it takes.
ONE, DEEP, MANY = [(1, 256), (2, 1280)], [(4352,)], [(5, 256), (2, 7, 768)]
LONG = [(65, 256), (2, 75, 768)]
VARIANTS = {
    "default": ("powervr", ONE + MANY),
    "row_64": ("mali", ONE),
    "rows": ("powervr", MANY),
    "rows_2": ("mali", MANY),
    "image_row": ("adreno", ONE),
    "image_rows": ("adreno", MANY),
    "row_128": ("amd", ONE),
    "row_256": ("intel", ONE[1:]),
    "row_512": ("amd", DEEP),
    "rows_8": ("amd", MANY),
    "cpu_row": ("cpu", ONE),
    "cpu": ("cpu", MANY),
    "cpu_wide": ("cpu", MANY[1:]),
    "ptx_row_128": ("nvidia", ONE),
    "ptx_row_256": ("nvidia", ONE[1:]),
    "ptx_row_512": ("nvidia", DEEP),
    "mma_16": ("nvidia", MANY),
    "mma_64": ("nvidia", LONG),
    "wgmma_128": ("nvidia", LONG),
    "matrix_128": ("nvidia", LONG),
}


def tolerance(variant):
    return ROUNDED if "mma" in variant or "matrix" in variant else 1


class Variants(unittest.TestCase):
    def check_each(self, *variants):
        """Draws formats for each, or under KILN_TEST_ALL takes every one."""
        for variant in variants:
            device_class, shapes = VARIANTS[variant]
            pool = [name for name in FORMATS if name != "f32" or tolerance(variant) == 1]
            for turn in some(variant, *range(len(pool))):
                first, second, third = (pool * 2)[turn : turn + 3]
                shape, normed = shapes[turn // 2 % len(shapes)], turn % 3 != 0
                if variant == "rows_2" or (turn % 2 and shapes is not DEEP):
                    biases = ["bias", "bias2"][turn % 5 // 2 :]
                    case = product("block_swiglu", [first, second], [83, 83], shape, normed, biases)
                else:
                    names = [first, second, third if turn % 4 else first]
                    case = product("block_matmul", names, [20, 136, 7], shape, normed)
                with self.subTest(variant=variant, turn=turn):
                    agrees(*case, Config(device_class, variant=variant), tolerance(variant))

    def test_mobile(self):
        self.check_each("default", "row_64", "rows", "rows_2", "image_row", "image_rows")

    def test_desktop(self):
        self.check_each("row_128", "row_256", "row_512", "rows_8")

    def test_cpu(self):
        self.check_each("cpu_row", "cpu", "cpu_wide")

    def test_nvidia_rows(self):
        self.check_each("ptx_row_128", "ptx_row_256", "ptx_row_512")

    def test_tensor_cores(self):
        self.check_each("mma_16", "mma_64", "wgmma_128")

    @harness.only_on("vulkan", "cooperative matrices")
    def test_cooperative_matrices(self):
        if "cooperative_matrix" not in native.device().features:
            self.skipTest("the device has no cooperative matrices")
        self.check_each("matrix_128")


LAYER = """
kiln: 1
pipeline: layer
inputs:
  src: {{type: tensor, shape: [{rows}, 96]}}
  weights: {{type: tensor, of: uchar, const: true, shape: [96, 54]}}
steps:
  - op: std/block_matmul
    params: {{{params}}}
    with: {{src: src, weights: weights, dst: product}}
  - {{op: std/add, with: {{a: product, b: src, dst: dst}}}}
outputs: [dst]
"""


def layer(rows, params="format: q4_0"):
    """A product with a residual, and the arguments of `check`."""
    _, args = product("block_matmul", ["q4_0"], [96], (rows, 96), False)
    plain = args["expect"]
    args["expect"] = lambda src, **_: plain(src) + src
    return spec(LAYER.format(rows=rows, params=params), "layer"), args


class Uses(unittest.TestCase):
    """In whatever variant the device takes."""

    def test_a_residual_is_fused_in_floats_and_halves(self):
        for rows, precision in [(1, "mixed"), (70, "f32")]:
            on = Config(precision=precision)
            result = agrees(*layer(rows), on, ROUNDED if precision == "f32" else 1)
            self.assertEqual(result.dispatches[-1].steps, "std/block_matmul + std/add")

    def test_inputs_of_any_size_and_rows_that_end_within_a_page(self):
        """Each row keeps its digits, though no half could hold it."""
        op, args = product("block_matmul", ["f16", "bf16"], [20, 36], (70, 200), False)
        args["src"] *= 10.0 ** (np.arange(70, dtype="f4")[:, None] % 7 * 4 - 12)
        args["src"][5] = 0
        expect = args.pop("expect")(**args)
        check(op, expect, tol=ROUNDED, floor=np.abs(expect).mean(-1, keepdims=True), **args)

    def test_a_gates_format_serves_both_matrices(self):
        _, args = product("block_swiglu", ["q4_k", "q4_k"], [5, 5], (1, 256), False)
        agrees(with_formats("block_swiglu", "q4_k"), args)

    def test_either_matrix_of_a_gate_may_have_a_bias(self):
        for biases in [["bias"], ["bias2"], ["bias", "bias2"]]:
            agrees(*product("block_swiglu", ["q4_0", "q4_0"], [37, 37], (2, 64), True, biases))

    def test_views(self):
        _, args = product("block_matmul", ["q4_0"], [21], (2, 96), True)
        expect = args.pop("expect")(**args)
        views = {name: View(args[name], offset=3, gap=1) for name in ["src", "weights", "gain"]}
        check("std/block_matmul", expect, epsilon=0.25, dst=View(offset=1, gap=2), **views)

    def test_no_rows(self):
        _, args = product("block_matmul", ["q4_0"], [21], (0, 96), False)
        check("std/block_matmul", **args)

    def test_refusals(self):
        weights, src = matrix("q4_0", 6, 64), rand(64)
        for message, args in [
            ("as long as a row of weights (in q4_0)", {"src": rand(32)}),
            ("whole blocks", {"weights": weights[:, :35]}),
            ("contiguous rows", {"weights": View(weights, order=(1, 0))}),
            ("one value for each input", {"gain": rand(63)}),
            ("go with the params", {"weights2": weights}),
        ]:
            refuses("std/block_matmul", message, **{"src": src, "weights": weights} | args)
        both = {"src": src, "weights": weights}
        refuses("std/block_swiglu", "as many rows", weights2=weights[:4], **both)
        for key in ["bias", "bias2"]:
            wrong = {"weights2": weights, key: rand(5)}
            refuses(
                "std/block_swiglu", f"{key} must hold one value for each output", **both | wrong
            )
        two = with_formats("block_matmul", "q4_0", "q4_0")
        refuses(two, "a multiple of 4", weights2=weights, **both)


class Matrices(unittest.TestCase):
    def test_in_the_shape_that_lavapipe_has(self):
        if "cooperative_matrix" not in native.device().features or not harness.is_mesa():
            self.skipTest("this is not lavapipe with cooperative matrices")
        shape = "matrix_m: 8, matrix_n: 8, matrix_k: 8, least_wave: 8, warps: 16, pitch: 8"
        result = agrees(*layer(150, shape), Config("generic"), ROUNDED)
        self.assertEqual(result.dispatches[-1].variant, "matrix_128")


if __name__ == "__main__":
    main()
