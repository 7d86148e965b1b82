"""Cooperative matrices: their results, the variants that stand in for them, and their errors.

KILN_TEST_SPIRV may name the folder of a kiln-spirv with a newer glslang than the build's. `Build`
needs the program, as KILN. The rest needs only the harness, matrices.yaml and matrices.cl.
"""

import functools
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import harness
import numpy as np
from harness import Config, View

NEW_SPIRV = os.environ.get("KILN_TEST_SPIRV")
if NEW_SPIRV:
    os.environ["PATH"] = NEW_SPIRV + os.pathsep + os.environ["PATH"]

SPEC = str(Path(__file__).with_name("matrices.yaml"))
PRODUCT = (SPEC, "product")
NOTE = "note: variants that need cooperative_matrix are left out"
LAYOUTS = {"KILN_ROW_MAJOR": np.asarray, "KILN_COLUMN_MAJOR": np.transpose}

KERNEL = """\
kiln: 1
op: test
storages: [dense]
args:
  a: {{type: tensor, of: half}}
  b: {{type: tensor, of: half}}
  c: {{type: tensor, of: {sums}, access: read_write}}
params: {{matrix_m: {m}, matrix_n: {n}, matrix_k: {k}}}
grid: {{item: 1}}
body: args.c.Store<float>(-1, 0);
variants:
- name: matrices
  needs: [{needs}]
  guard: {guard}
  workgroup: [{workgroup}]
  prelude: |
    enum {{ M = {m}, N = {n}, K = {k} }};
    {prelude}
  body: |
    {body}
"""
PLAIN = "kiln_matrix_c c = {0};\nkiln_matrix_store(c, args.c.GetPtr(), N, KILN_ROW_MAJOR);"


def kernel(body, shape=(16, 16, 16), prelude="", **keys):
    """An op whose variant `matrices` runs this in one sub-group."""
    code = {"body": body, "prelude": prelude}
    fields = {"sums": "float", "needs": "cooperative_matrix", "guard": "false"}
    fields |= {"workgroup": "device.wave_size", **dict(zip("mnk", shape)), **keys}
    fields |= {key: text.strip().replace("\n", "\n    ") for key, text in code.items()}
    return harness.spec(KERNEL.format(**fields), "test")


def whole(*shape, dtype="f2"):
    """Small integers, whose sums of products are exact in any order."""
    return harness.rand(*shape, low=-4, high=5, dtype=np.int32).astype(dtype)


def times(a, b):
    return a.astype("f8") @ b.astype("f8")


def variants(result):
    return [dispatch.variant for dispatch in result.dispatches]


def skip(why):
    print(f"SKIPPED: {why}", file=sys.stderr)
    return unittest.SkipTest(why)


def need_glslang():
    if len(harness.native.compile_specs((SPEC,), "product", "f32", "dense")[-1].variants) <= 2:
        assert not NEW_SPIRV, "the variants were left out"
        raise skip("kiln-spirv has a glslang older than 13")


@functools.cache
def device_shape():
    """That of the variant which the device picks."""
    (name,) = variants(harness.run(PRODUCT, a=whole(64, 32), b=whole(32, 64), c=View(dtype="f4")))
    assert name != "default", "the device has the feature, but none of the shapes"
    print(f"{harness.native.device().name} runs {name}")
    return tuple(map(int, re.findall(r"\d+", name)))


class Products(unittest.TestCase):
    def setUp(self):
        need_glslang()
        if "cooperative_matrix" not in harness.native.device().features:
            self.assertNotEqual(os.environ.get("KILN_TEST_DRIVER"), "new_lavapipe")
            raise skip("the device has no cooperative matrices")
        self.shape = m, n, k = device_shape()
        self.a, self.b, self.c = whole(m, k), whole(k, n), whole(m, n, dtype="f4")

    def check(self, op, expect, **args):
        args = {"a": self.a, "b": self.b, "c": self.c} | args
        self.assertEqual(variants(harness.check(op, expect, tol=0, **args)), ["matrices"])

    def test_tiles(self):
        a, b = harness.halves(128, 96), harness.halves(96, 192)
        for dtype in ["f4", "f2"]:
            with self.subTest(dtype):
                result = harness.check(PRODUCT, times(a, b), a=a, b=b, c=View(dtype=dtype))
                self.assertEqual(variants(result), ["m{}n{}k{}".format(*self.shape)])

    def test_sums_are_floats(self):
        a, b = np.full((64, 64), 255, "f2"), np.full((64, 64), 255, "f2")
        harness.check(PRODUCT, times(a, b), tol=0, a=a, b=b, c=View(dtype="f4"))

    def test_views(self):
        a, b = whole(64, 32), whole(32, 64)
        for offset, aligned in [(8, True), (4, False)]:
            with self.subTest(offset):
                args = {"a": View(a, offset=offset), "b": b, "c": View(dtype="f2", offset=offset)}
                result = harness.check(PRODUCT, times(a, b), tol=0, **args)
                self.assertEqual(variants(result) != ["default"], aligned)

    def test_each_layout_in_global_memory(self):
        body = """
            kiln_matrix_a a;
            kiln_matrix_b b;
            kiln_matrix_c c;
            kiln_matrix_load(a, args.a.GetPtr(), args.a.Channels(), {0});
            kiln_matrix_load(b, args.b.GetPtr(), args.b.Channels(), {1});
            kiln_matrix_load(c, args.c.GetPtr(), args.c.Channels(), {2});
            kiln_matrix_store(kiln_matrix_mma(a, b, c), args.c.GetPtr(), args.c.Channels(), {2});"""
        rows, columns = LAYOUTS
        for sums, dtype, layouts in [
            ("float", "f4", (rows, columns, rows)),
            ("float", "f4", (columns, rows, columns)),
            ("half", "f2", (rows, rows, rows)),
            ("half", "f2", (columns, columns, columns)),
        ]:
            with self.subTest(f"{sums} {layouts}"):
                turn = [LAYOUTS[layout] for layout in layouts]
                self.check(
                    kernel(body.format(*layouts), self.shape, sums=sums),
                    turn[2](times(self.a, self.b) + self.c),
                    a=turn[0](self.a),
                    b=turn[1](self.b),
                    c=turn[2](self.c).astype(dtype),
                )

    def test_local_memory_that_is_written_in_halves_and_read_in_floats(self):
        body = """
            __local ushort doubled[M * K];
            __local float sums[M][N + 4];
            for (int i = get_local_id(0); i < M * K; i += get_local_size(0))
              vstore_half(2 * args.a.Load<float>(i), i, (__local half *)doubled);
            barrier(CLK_LOCAL_MEM_FENCE);
            kiln_matrix_a a;
            kiln_matrix_b b;
            kiln_matrix_c c;
            kiln_matrix_fill(c, args.b.Load<float>(0) + 0.5f);
            kiln_matrix_load(a, (__local half *)doubled, K, KILN_ROW_MAJOR);
            kiln_matrix_load(b, args.b.GetPtr(), N, KILN_ROW_MAJOR);
            kiln_matrix_store(kiln_matrix_mma(a, b, c), &sums[0][4], N + 4, KILN_ROW_MAJOR);
            barrier(CLK_LOCAL_MEM_FENCE);
            for (int i = get_local_id(0); i < M * N; i += get_local_size(0))
              args.c.Store<float>(fmax(sums[i / N][4 + i % N], 0), i);"""
        expect = np.maximum(2 * times(self.a, self.b) + self.b[0, 0] + 0.5, 0)
        self.check(kernel(body, self.shape), expect)

    def test_functions_take_matrices_and_arguments_are_evaluated_once(self):
        prelude = """
            kiln_matrix_c twice(kiln_matrix_a a, __global const half *from, kiln_matrix_c c) {
              kiln_matrix_b b;
              kiln_matrix_load(b, from, N, KILN_ROW_MAJOR);
              c = kiln_matrix_mma(a, b, c);
              return kiln_matrix_mma(a, b, c);
            }"""
        body = """
            kiln_matrix_a a[2];
            kiln_matrix_c c;
            int i = 0;
            kiln_matrix_load(a[i++], args.a.GetPtr(), K, KILN_ROW_MAJOR);
            kiln_matrix_fill(c, i);
            kiln_matrix_c both[] = {{0}, c};
            c = twice(a[0], args.b.GetPtr(), both[1]);
            kiln_matrix_store(c, args.c.GetPtr(), N, KILN_ROW_MAJOR);"""
        self.check(kernel(body, self.shape, prelude), 2 * times(self.a, self.b) + 1)

    def test_what_the_device_cannot_run_is_passed_over(self):
        m, n, k = self.shape
        args = {"a": self.a, "b": self.b, "c": self.c}
        for message, op in {
            f"no {m}x{n}x{3 * k} matrices with sums of float": kernel(PLAIN, (m, n, 3 * k)),
            "x is a multiple of": kernel(PLAIN, self.shape, workgroup="device.wave_size / 2, 2"),
        }.items():
            with self.subTest(message):
                self.assertEqual(variants(harness.run(op, **args)), ["default"])
                harness.refuses(op, message, on=Config(variant="matrices"), **args)


class Fallback(unittest.TestCase):
    def test_a_device_without_the_feature_takes_the_next_variant(self):
        need_glslang()
        if "cooperative_matrix" in harness.native.device().features:
            raise skip("the device has cooperative matrices")
        a, b = whole(64, 32), whole(32, 64)
        result = harness.check(PRODUCT, times(a, b), tol=0, a=a, b=b, c=View(dtype="f4"))
        self.assertEqual(variants(result), ["default"])


STORE = "kiln_matrix_c c = {0};\nkiln_matrix_store(c, "
# A part of the message, then a body whose line with `// here` is at fault, and other keys.
MISTAKES = [
    ("'needs: [cooperative_matrix]'", "kiln_matrix_c c; // here", {"needs": "subgroups"}),
    ("'guard: false'", "kiln_matrix_c c; // here", {"guard": "true"}),
    ("in 'matrix_k'", "kiln_matrix_c c; // here", {"k": 0}),
    ("no address", "kiln_matrix_c c; // here\nvoid *p = &c;", {}),
    ("no address", "__local kiln_matrix_c c[2]; // here", {}),
    ("no address", "union { kiln_matrix_c c; int i; } u; // here", {}),
    ("no address", "kiln_matrix_c c = *(__global kiln_matrix_c *)args.c.GetPtr(); // here", {}),
    ("no members", "kiln_matrix_c c;\nargs.c.Store<float>(c.kiln_all, 0); // here", {}),
    ("16 bytes", STORE + "args.c.GetPtr(), 18, KILN_ROW_MAJOR); // here", {}),
    ("16 bytes", f"__local float t[512];\n{STORE}t + 1, 16, KILN_ROW_MAJOR); // here", {}),
    ("KILN_COLUMN_MAJOR", STORE + "args.c.GetPtr(), 16, item); // here", {}),
    ("cannot take", f"float t[512];\n{STORE}t, 16, KILN_ROW_MAJOR); // here", {}),
    ("cannot take", "kiln_matrix_a a;\nkiln_matrix_store(a, args.c.GetPtr(), 16, 0); // here", {}),
    ("for 'b' of", "kiln_matrix_a a;\nkiln_matrix_c c;\nc = kiln_matrix_mma(a, a, c); // here", {}),
]


class Build(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def generate(self, program, *options):
        """Gives what it said, and the manifest."""
        command = [program, "generate", SPEC, "--name", "m", "--out", self.folder, *options]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stderr, (self.folder / "m.json").read_text()

    def test_mistakes_are_errors_at_their_line(self):
        for message, body, keys in MISTAKES:
            path, _ = kernel(body, **keys)
            with self.subTest(body):
                lines = Path(path).read_text(encoding="utf-8").splitlines()
                line = next(n for n, text in enumerate(lines, 1) if "// here" in text)
                command = [os.environ["KILN"], "show", path, "--backend", "vulkan"]
                shown = subprocess.run(command, capture_output=True, text=True, check=False)
                self.assertEqual(shown.returncode, 1)
                self.assertRegex(shown.stderr, rf":{line}:\d+: error: .*{re.escape(message)}")

    def test_other_back_ends_leave_the_variants_out_in_silence(self):
        said, manifest = self.generate(os.environ["KILN"], "--backends", "opencl,gles")
        self.assertEqual(said, "")
        self.assertNotIn("cooperative_matrix", manifest)

    def test_an_old_glslang_leaves_them_out_with_one_note(self):
        helper = Path(os.environ["KILN"]).with_name("kiln-spirv")
        probe = b"#version 450\n#extension GL_KHR_cooperative_matrix : require\nvoid main() {}\0"
        if b"ERROR" not in subprocess.check_output([helper], input=probe):
            raise skip("the build's glslang has cooperative matrices")
        said, manifest = self.generate(os.environ["KILN"], "--backends", "vulkan")
        self.assertEqual(said.count(NOTE), 1, said)
        self.assertRegex(said, r"matrices.yaml:\d+:\d+: note: .*glslang 13")
        self.assertNotIn("cooperative_matrix", manifest)
        self.assertEqual(
            self.generate(os.environ["KILN"], "--backends", "vulkan", "--check")[0], ""
        )

    def test_tables_carry_the_shape(self):
        need_glslang()
        alone = shutil.copy(os.environ["KILN"], self.folder)  # It finds kiln-spirv on the PATH.
        said, manifest = self.generate(alone, "--backends", "vulkan")
        self.assertEqual(said, "")
        self.assertIn('"matrix": [8, 16, 16], "half_sums": true', manifest)
        json.loads(manifest)
        self.assertIn(".matrix = {8,16,16}", (self.folder / "m.c").read_text())
        self.generate(os.environ["KILN"], "--backends", "vulkan", "--check")


if __name__ == "__main__":
    harness.main()
