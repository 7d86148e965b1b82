"""What kiln-figures says with no compiler, or to bad input."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path


class Usage(unittest.TestCase):
    def check(self, status, words, *args):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "k.cl").write_text("__kernel void k(void) {}")
            Path(folder, "two.cl").write_text("kernel void a() {} __kernel void b() {}")
            Path(folder, "k.json").write_text("{}")
            Path(folder, "empty").mkdir()
            done = subprocess.run(
                [sys.executable, os.environ["KILN_FIGURES"], "--tools=.", "--cache=cache", *args],
                cwd=folder,
                env={"PATH": folder, "ROCM_PATH": folder},
                capture_output=True,
                text=True,
                check=False,
            )
        self.assertEqual(done.returncode, status, done.stderr)
        self.assertRegex(done.stdout + done.stderr, words)

    def test_each_missing_compiler_is_named(self):
        words = "(?s)amd: no compiler: clang-19.*intel: no compiler: ocloc.*mali: no compiler: Mesa"
        self.check(1, words + ".*error: no kernel was selected", "k.cl")

    def test_a_class_that_is_asked_for_must_have_one(self):
        self.check(1, r"^intel: no compiler: ocloc is missing\s*$", "k.cl", "--classes=intel")

    def test_bad_paths(self):
        self.check(1, "error: absent does not exist", "absent")
        self.check(1, "error: empty holds no .cl file", "empty")
        self.check(1, "error: .*'k.cl'", "k.cl", "--cache=k.cl")
        self.check(1, "error: k.json is not a .cl file", "k.json")
        self.check(1, "error: two.cl holds the kernels a, b;", "two.cl")

    def test_a_pattern_must_match(self):
        self.check(1, "error: no kernel's name matches 'other'", "k.cl", "--match=other")

    def test_bad_options(self):
        self.check(2, "unknown name 'apple'; expected amd, intel", "k.cl", "--classes=amd,apple")
        self.check(2, "unknown name 'spill'", "k.cl", "--fail-on=spill")
        self.check(2, "--match: missing \\)", "k.cl", "--match=(")
        self.check(2, "--jobs must be at least 1", "k.cl", "--jobs=0")


if __name__ == "__main__":
    unittest.main()
