"""kiln-figures and spills.py with the real compiler of the class that is the first argument."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import spills

HERE = Path(__file__).resolve().parent
STAGED = """__kernel void k(__global float *p) {
    __local float staged[256];
    staged[get_local_id(0)] = p[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    p[get_global_id(0)] = staged[255 - get_local_id(0)];
}"""
INDEXED = """__kernel void k(__global int *p, int n) {
    int held[300];
    for (int i = 0; i < n; ++i) held[i] = p[i + get_global_id(0)];
    p[get_global_id(0)] = held[p[1]];
}"""


def call(*command):
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    return done.returncode, done.stdout + done.stderr


def row_of(printed, name):
    """Registers, spills, private and local."""
    (line,) = [line for line in printed.splitlines() if name in line.split()[-1:]]
    return [int(word) for word in line.split()[:4]]


class Figures(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory(prefix="kiln é ")
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        self.cache = self.folder / "cache"

    def figures(self, path, *options):
        program = os.environ["KILN_FIGURES"]
        return call(program, path, "--classes", CLASS, "--cache", self.cache, *options)

    def written(self, source):
        (self.folder / "k.cl").write_text(source)
        return self.folder / "k.cl"

    def test_a_plain_kernel_passes(self):
        status, printed = self.figures(self.written(STAGED), "--fail-on", "spills,private")
        self.assertEqual(status, 0, printed)
        registers, *rest = row_of(printed, "k")
        self.assertIn(registers, range(1, 65))
        self.assertEqual(rest, [0, 0, 1024])

    def test_an_array_in_memory_is_no_spill(self):
        status, printed = self.figures(self.written(INDEXED), "--fail-on", "spills")
        self.assertEqual(status, 0, printed)
        self.assertIn(row_of(printed, "k")[2], range(1200, 2049))
        self.assertEqual(self.figures(self.folder, "--fail-on", "private")[0], 1)

    def test_the_check_fails_on_a_spill(self):
        check = [sys.executable, HERE / "spills.py", CLASS, "--layers=0", "--most=1"]
        status, printed = call(*check, "--networks", HERE / "greedy.yaml", "--cache", self.cache)
        self.assertEqual(status, 1, printed)
        self.assertIn("1 compiled, 1 with spills", printed)

    def test_a_wrong_kernel_is_named_and_not_cached(self):
        status, printed = self.figures(self.written("\n__kernel void k(void) { nothing(); }"))
        self.assertEqual(status, 1)
        self.assertRegex(printed, "failed: k: .*k:2:.*error.*nothing")
        self.assertEqual(list(self.cache.iterdir()), [])

    def test_a_file_must_hold_a_kernel(self):
        status, printed = self.figures(self.written("int one(void) { return 1; }"))
        self.assertEqual(status, 1)
        self.assertRegex(printed, "failed: k: .*hold (a|one) kernel")

    def test_a_ragged_end_stays_in_registers(self):
        options = ["--name", "t", "--out", self.folder / "out", "--precisions", "mixed"]
        spills.kiln("generate", "std/add", *options, "--storages", "dense", "--types", "FLT")
        printed = self.figures(self.folder / "out", "--match", "flat")[1]
        self.assertRegex(printed, r" 0 +0 +0 .* add\.flat")

    def test_the_cache_follows_the_source(self):
        self.figures(self.written(STAGED))
        (entry,) = self.cache.iterdir()
        entry.write_text('[999, 0, 0, 0, "some"]')
        self.assertEqual(row_of(self.figures(self.written("#line 7\n" + STAGED))[1], "k")[0], 999)
        changed = self.written(STAGED.replace("256", "512"))
        self.assertEqual(row_of(self.figures(changed)[1], "k")[3], 2048)
        entry.write_text("[999, 0")
        self.assertEqual(row_of(self.figures(self.written(STAGED))[1], "k")[3], 1024)

    def test_a_bundle_is_taken_apart(self):
        options = ["--name", "t", "--out", self.folder / "out", "--precisions", "f32,mixed"]
        spills.kiln("generate", "std/tanh", *options, "--storages", "dense", "--bundle")
        status, printed = self.figures(self.folder / "out", "--match", "strided")
        self.assertEqual(status, 0, printed)
        self.assertIn(f"{CLASS}: 2 compiled", printed)
        for precision in ("f32", "mixed"):
            self.assertGreater(row_of(printed, f"tanh.strided.{precision}.dense")[0], 0)


if __name__ == "__main__":
    CLASS = sys.argv.pop(1)
    with tempfile.TemporaryDirectory() as probe:
        spills.require_compiler(CLASS, Path(probe))
    unittest.main()
