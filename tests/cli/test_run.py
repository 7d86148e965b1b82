"""The command line of `kiln-run`."""

import os
import unittest

import numpy as np
from commands import EDGES, SAXPY, CommandTest

X = np.arange(30, dtype=np.float32).reshape(2, 3, 5) / 4

SETTINGS = """\
kiln: 1
op: settings
args:
  big: long
  flag: {type: bool, default: false}
  small: {type: uchar, default: 7}
  items: {type: ints, default: []}
  dst: {type: buffer, of: long, access: write}
let:
  total: sum(i, items.length, items[i])
grid: {i: dst.length}
body: |
  args.dst.Write(i == 0 ? args.big : i == 1 ? args.flag : i == 2 ? args.small : args.total, i);
"""

OBJECTS = """\
kiln: 1
op: objects
args:
  pixels: {type: texture2d, of: float}
  bias: {type: linear, of: float, storage: STORAGE}
  vectors: {type: buffer, of: float4}
  extra: {type: buffer, of: float, optional: true}
  dst: {type: texture2d, of: float, access: write, like: pixels}
grid: {x: dst.width, y: dst.height}
body: |
  float4 sum = args.pixels.Read(x, y) + args.bias.Read(x) + args.vectors.Read(y);
  args.dst.Write(args.extra.Present() ? sum + args.extra.Read(0) : sum, x, y);
"""

NAMES = """\
kiln: 1
pipeline: names
inputs:
  input.1: {type: tensor, shape: [2, 3, 5]}
  input.1=b: {type: tensor, shape: [5]}
steps:
  - op: std/add
    with: {a: input.1, b: input.1=b, dst: "/layer1/Conv:0"}
  - op: std/neg
    with: {src: "/layer1/Conv:0", dst: negated}
outputs: ["/layer1/Conv:0", negated]
"""

WHEN = """\
kiln: 1
op: maybe
args:
  both: {type: bool, default: false}
  src: tensor
  dst: {type: tensor, access: write, like: src}
  other: {type: tensor, access: write, like: src, when: both}
grid: {x: dst.width, y: dst.height, s: dst.slices}
body: |
  args.dst.Write(args.src.Read(x, y, s, 0), x, y, s, 0);
  if (args.both) args.other.Write(-args.src.Read(x, y, s, 0), x, y, s, 0);
"""


class Arguments(CommandTest):
    def test_read_write_buffer(self):
        self.assert_same(self.compute(SAXPY, out="y", x=X, y=X), 3 * X)
        self.assert_same(self.compute(SAXPY, "--set", "a=-1.5", out="y", x=X, y=X), -0.5 * X)

    def test_settings(self):
        spec = self.write("a.yaml", SETTINGS)
        got = self.compute(spec, "--set=dst=4", "--set=big=-9223372036854775807")
        self.assertEqual(got.tolist(), [-9223372036854775807, 0, 7, 0])
        words = ["dst=4", "big=1e3", "flag=true", "small=255", "items=1,-2,30"]
        got = self.compute(spec, *(f"--set={word}" for word in words))
        self.assertEqual(got.tolist(), [1000, 1, 255, 29])

    def test_bad_settings(self):
        spec = self.write("a.yaml", SETTINGS)
        for words, says in [
            (["dst=4"], "big has no default"),
            (["big=1"], "leaves the shape of dst open"),
            (["big=1", "big=2"], "big is given twice"),
            (["big=1x"], "'1x' is not a number"),
            (["big="], "'' is not a number"),
            (["big=-9223372036854775809"], "does not fit the type long"),
            (["small=256"], "256 does not fit the type uchar"),
            (["items=1,,2"], "'' is not a number"),
            (["big=1", "items=" + ",".join("1" * 11)], "up to 10"),
            (["dst=4x"], "neither a type nor a shape"),
            (["dst=float"], "no variant for these types: its dst is never float"),
            (["smal=1"], "did you mean 'small'?"),
        ]:
            with self.subTest(words=words):
                self.refuse(says, spec, *(f"--set={word}" for word in words))

    def test_a_type_by_setting(self):
        got = self.compute("std/cast", "--set", "dst=short", src=X * 4)
        self.assert_same(got, (X * 4).astype(np.int16))

    def test_a_shape_by_setting(self):
        self.assert_same(self.compute("std/neg", "--set", "src=6x5", src=X), -X.reshape(6, 5))
        self.refuse("30 elements", "std/neg", "--set", "src=6x6", src=X)

    def test_textures_linears_and_vectors(self):
        pixels = np.arange(24, dtype=np.float32).reshape(2, 3, 4)
        arrays = {"pixels": pixels, "bias": np.arange(12.0), "vectors": np.arange(8.0)}
        expected = pixels + pixels[0] + pixels[0, :2, None]
        for storage in ("image2d", "dense"):
            spec = self.write("a.yaml", OBJECTS.replace("STORAGE", storage))
            self.assert_same(self.compute(spec, **arrays), expected)
        self.assert_same(self.compute(spec, extra=np.ones(1), **arrays), expected + 1)
        self.refuse("vectors of 4", spec, **{**arrays, "vectors": np.arange(7.0)})

    def test_names_of_any_text(self):
        arrays = {"input.1": X, "input.1=b": X[0, 0]}
        got = self.compute(self.write("a.yaml", NAMES), out="/layer1/Conv:0", **arrays)
        self.assert_same(got, X + X[0, 0])

    def test_no_output_is_written_unless_all_are(self):
        arrays = {"input.1": X, "input.1=b": X[0, 0]}
        words = [self.write("a.yaml", NAMES), "--out", "negated=no/folder.npy"]
        self.refuse("cannot write no/folder.npy", *words, out="/layer1/Conv:0", **arrays)

    def test_an_output_that_may_not_exist(self):
        spec = self.write("a.yaml", WHEN)
        self.assert_same(self.compute(spec, src=X), X)
        self.assert_same(self.compute(spec, "--set", "both=true", out="other", src=X), -X)
        self.refuse("does not give other", spec, out="other", src=X)

    def test_misplaced_arguments(self):
        self.refuse("needs --in y=FILE", SAXPY, out="y", x=X)
        self.refuse("x is not an output", SAXPY, out="x", x=X, y=X)
        self.refuse("dst is an output", "std/neg", src=X, dst=X)
        self.refuse("x.length == y.length", SAXPY, out="y", x=X, y=X[0])
        self.refuse("sobel", EDGES, "--op", "sobl")

    def test_wrong_usage(self):
        self.kiln_run(status=2, says="no SPEC")
        self.kiln_run(SAXPY, status=2, says="nothing to do")
        self.kiln_run(SAXPY, "--out", "y.npy", status=2, says="ARG=FILE")
        self.kiln_run(SAXPY, "--plan", "--storage", "image2", status=2, says="did you mean")


class Choices(CommandTest):
    def test_precision_and_storage(self):
        thirds = X / 3
        words = ["--class", "mali", "--precision", "mixed", "--storage", "image2d"]
        rounded = thirds.astype(np.float16).astype(np.float32)
        self.assertFalse(np.array_equal(rounded, thirds))
        self.assert_same(self.compute("std/neg", *words, src=thirds), -rounded)

    def test_devices(self):
        listing = self.kiln_run("devices")
        self.assertRegex(listing, r"\A0: ")
        self.assert_same(self.compute("std/neg", "--device", "0", src=X), -X)
        self.refuse("no such chip", "std/neg", "--device", "no such chip", src=X)

    def test_no_driver(self):
        empty = {**os.environ, "OCL_ICD_VENDORS": str(self.folder)}
        self.kiln_run("devices", "--backend", "opencl", env=empty, status=1, says="install")

    def test_variant(self):
        variants = "variants:\n  - {name: zero, when: y.length > 1, body: 'args.y.Write(0, i);'}\n"
        spec = self.write("a.yaml", SAXPY.read_text() + variants)
        self.assert_same(self.compute(spec, out="y", x=X, y=X), 0 * X)
        self.assert_same(self.compute(spec, "--variant", "default", out="y", x=X, y=X), 3 * X)
        self.refuse("fast", spec, "--variant", "fast", out="y", x=X, y=X)


class Reports(CommandTest):
    def test_plan(self):
        words = [EDGES, "--set", "image=8x8x3", "--plan"]
        self.assertRegex(
            self.kiln_run(*words), r"\Asobel \+ std/sqrt \+ std/mul \+ std/tanh: .*\n\Z"
        )
        self.assertEqual(len(self.kiln_run(*words, "--unfused").splitlines()), 4)
        self.kiln_run(EDGES, "--plan", status=1, says="or a shape by --set")

    def test_plan_of_fixed_shapes(self):
        self.assertEqual(len(self.kiln_run(self.write("a.yaml", NAMES), "--plan").splitlines()), 1)

    def test_bench_writes_the_first_run(self):
        words = [SAXPY, *self.inputs({"x": X, "y": X}), "--out", "y=y.npy", "--bench"]
        report = r"100\.0%  saxpy: .*\n.* copied: [\d.]+ us\nmedian [\d.]+ us\n\Z"
        self.assertRegex(self.kiln_run(*words), report)
        self.assert_same(np.load(self.folder / "y.npy"), 3 * X)


if __name__ == "__main__":
    unittest.main()
