"""Every distinct source of the standard library goes through clang's OpenCL front end."""

import itertools
import shutil
import subprocess
import tempfile
import unittest
from collections import defaultdict
from pathlib import Path

import harness
import native

CLANG = shutil.which("clang")
FLAGS = ["-fsyntax-only", "-x", "cl", "-finclude-default-header", "-fdeclare-opencl-builtins"]
# Values that are known at build time become literals, so constant conditions are expected.
STRICT = ["-Werror", "-Wno-constant-logical-operand", "-Wno-tautological-compare"]
# What a feature adds to the language, where clang must be told.
FEATURE_FLAGS = {
    "ptx": ["-triple", "nvptx64-nvidia-nvcl", "-fgnu-keywords"],
    "subgroups": ["-cl-std=CL2.0"],
    "intel_subgroups": ["-cl-std=CL2.0"],
    "dot8": ["-include", "dot8.h"],
    "arm_dot8": ["-include", "arm_dot8.h", "-Wno-ignored-pragmas"],
}
FEATURE_FLAGS["arm_dot8_accumulate"] = FEATURE_FLAGS["arm_dot8"]
FEATURE_FLAGS["wgmma"] = FEATURE_FLAGS["ptx"]
FEATURE_FLAGS.update({name: FEATURE_FLAGS["ptx"] for name in native.FEATURES if name[:2] == "sm"})
HEADERS = {
    "dot8.h": "int dot_4x8packed_ss_int(uint, uint);",
    "arm_dot8.h": "int arm_dot(char4, char4);\nint arm_dot_acc(char4, char4, int);",
}


def choices():
    """Each storage in one precision and with one other type; dense in every precision."""
    if harness.EVERYTHING:
        return itertools.product(harness.PRECISIONS, harness.STORAGES, [()])
    storages = ["dense", "dense", *harness.STORAGES]
    others = harness.some("types", *native.TYPES[3:], count=len(storages))
    # An op of integers needs some type that an image can hold.
    types = [("FLT", name, "int" if "long" in name else name) for name in others]
    return zip(itertools.cycle(harness.PRECISIONS), storages, types)


def flags_for(needs, options):
    """Half arithmetic stays an error without its pragma. clang 14 lacks `vload_half` otherwise."""
    return (
        *("-triple", "spir64", "-cl-std=CL1.2"),
        "-cl-ext=+all,-cl_khr_fp64,-__opencl_c_fp64",
        *(flag for need in sorted(needs) for flag in FEATURE_FLAGS.get(need, [])),
        *(option for option in options.split() if option.startswith(("-D", "-cl-std"))),
    )


def standard_sources():
    """For each set of clang's flags, a map from the text of a source to a name for it."""
    batches = defaultdict(dict)
    for precision, storage, types in choices():
        for table in native.compile_specs(("std",), None, precision, storage, types=types):
            for variant in table.variants:
                for options, text in variant.sources:
                    name = f"{table.name}.{variant.name}.{precision}.{storage}"
                    batches[flags_for(variant.needs, options)].setdefault(text, name)
                    assert "fp16" in variant.needs or "cl_khr_fp16" not in text, name
    return batches


def run_clang(flags, files, seconds=600):
    """One process takes all the files, which map a name to its text."""
    resources = subprocess.check_output([CLANG, "-print-resource-dir"], text=True).strip()
    with tempfile.TemporaryDirectory() as folder:
        for name, text in {**files, **HEADERS}.items():
            Path(folder, name).write_text(text, encoding="utf-8")
        command = [CLANG, "-cc1", "-internal-isystem", f"{resources}/include", *FLAGS, *flags]
        command = ["timeout", str(seconds), *command, *files]
        return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


def front_end(flags, sources):
    """What clang says against these sources, which map text to a name."""
    files = {f"{name}.{i}.cl": text for i, (text, name) in enumerate(sources.items())}
    done = run_clang([*STRICT, *flags], files)
    errors = dict.fromkeys(line for line in done.stderr.splitlines() if "error: " in line)
    return "\n".join([f"exit status {done.returncode}", *errors])[:4000] if done.returncode else ""


@harness.only_on("opencl", "clang reads OpenCL C")
@unittest.skipUnless(CLANG, "clang is not installed")
class Sources(unittest.TestCase):
    def test_standard_library(self):
        batches = standard_sources()
        count = sum(map(len, batches.values()))
        print(count, "distinct sources")
        self.assertGreater(count, 100)
        for flags, sources in batches.items():
            with self.subTest(flags=flags):
                if faults := front_end(flags, sources):
                    self.fail(faults)

    def test_a_fault_in_a_batch_is_seen(self):
        good = "__kernel void k(__global float *p) { *p = exp(*p); }"
        bad = "__kernel void k(__global float *p) { half h = *p; *p = h; }"
        flags = flags_for([], "")
        self.assertEqual(front_end(flags, {good: "a", good + " ": "b"}), "")
        self.assertIn("bad.0.cl:1", front_end(flags, {bad: "bad", good: "good"}))


LOCAL_VECTORS = """
kiln: 1
op: staged
args:
  src: {type: buffer, of: float4}
  quads: {type: buffer, of: float4, space: local, access: read_write, length: 1}
  pairs: {type: buffer, of: half2, space: local, access: read_write, length: 1}
  dst: {type: buffer, of: float4, access: write, length: 1}
grid: {i: 1}
body: |
  args.quads.Write(args.src.Read(0), 0);
  args.pairs.Write(args.quads.Read(0).wz, 0);
  const float2 rest = (float2)(args.quads.GetHandle()[1], args.quads.GetPtr()[0].x);
  args.dst.Write((float4)(args.pairs.Read(0), rest), 0);
"""


class Parameters(unittest.TestCase):
    def test_local_vectors_are_declared_so_that_a_driver_aligns_them(self):
        op, x = harness.spec(LOCAL_VECTORS, "staged"), harness.halves(4)
        harness.check(op, src=x, expect=x[::-1], tol=0)
        ((_, source),) = native.compile_specs(op[:1], op[1], "f32", "dense")[-1].variants[0].sources
        self.assertRegex(source, r"__kernel .*float4 \*args_quads, __local ushort2 \*args_pairs")


if __name__ == "__main__":
    harness.main()
