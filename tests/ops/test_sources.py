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
FLAGS = ["-fsyntax-only", "-finclude-default-header", "-Werror", "-x", "cl"]


def choices():
    """Each precision in dense storage, and each other storage in one precision."""
    if harness.EVERYTHING:
        return list(itertools.product(harness.PRECISIONS, harness.STORAGES))
    dense = [(precision, "dense") for precision in harness.PRECISIONS]
    return dense + list(zip(itertools.cycle(harness.PRECISIONS), harness.STORAGES[1:]))


def flags_for(variant, precision, options):
    """A variant gets half arithmetic only if it asks for it."""
    half = precision == "f16" or "fp16" in variant.needs
    ptx = any(need == "ptx" or need.startswith("sm") for need in variant.needs)
    return (
        *("-triple", "nvptx64-nvidia-nvcl" if ptx else "spir64"),
        f"-cl-ext=+all,-cl_khr_fp64,{'+' if half else '-'}cl_khr_fp16",
        "-cl-std=CL1.2",
        "-fdeclare-opencl-builtins",
        *(option for option in options.split() if option.startswith(("-D", "-cl-std"))),
    )


def front_end(flags, sources):
    """What clang says against these sources, which map text to a name. One process takes all."""
    resources = subprocess.check_output([CLANG, "-print-resource-dir"], text=True).strip()
    with tempfile.TemporaryDirectory() as folder:
        names = [f"{name}.{i}.cl" for i, name in enumerate(sources.values())]
        for name, text in zip(names, sources):
            Path(folder, name).write_text(text, encoding="utf-8")
        command = [CLANG, "-cc1", "-internal-isystem", f"{resources}/include", *FLAGS, *flags]
        done = subprocess.run(
            command + names, cwd=folder, capture_output=True, text=True, check=False
        )
    return done.stderr[:4000] or f"exit status {done.returncode}" if done.returncode else ""


@unittest.skipUnless(CLANG, "clang is not installed")
class Sources(unittest.TestCase):
    def test_standard_library(self):
        batches = defaultdict(dict)
        for precision, storage in choices():
            for table in native.compile_specs(("std",), None, precision, storage):
                for variant in table.variants:
                    for options, text in variant.sources:
                        name = f"{table.name}.{variant.name}.{precision}.{storage}"
                        batches[flags_for(variant, precision, options)].setdefault(text, name)
        count = sum(map(len, batches.values()))
        print(count, "distinct sources")
        self.assertGreater(count, 100)
        for flags, sources in batches.items():
            with self.subTest(flags=flags):
                faults = front_end(flags, sources)
                self.assertFalse(faults, faults)

    def test_a_fault_in_a_batch_is_seen(self):
        plain = native.Variant("default", "", frozenset(), frozenset(), {}, ())
        good = "__kernel void k(__global float *p) { *p = exp(*p); }"
        bad = "__kernel void k(__global float *p) { half h = *p; *p = h; }"
        flags = flags_for(plain, "mixed", "")
        self.assertEqual(front_end(flags, {good: "a", good + " ": "b"}), "")
        self.assertIn("bad.0.cl:1", front_end(flags, {bad: "bad", good: "good"}))


if __name__ == "__main__":
    harness.main()
