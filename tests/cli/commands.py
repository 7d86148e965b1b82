"""Runs the two programs as a user does, each test in a folder of its own."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np

EXAMPLES = Path(__file__).resolve().parents[2] / "docs" / "examples"
SAXPY = EXAMPLES / "saxpy" / "saxpy.yaml"
EDGES = EXAMPLES / "demo" / "edges.yaml"


def contents(folder):
    """Everything under a folder: a link's target, a file's bytes, or None."""
    return {
        str(path.relative_to(folder)): (
            path.readlink() if path.is_symlink() else path.read_bytes() if path.is_file() else None
        )
        for path in folder.rglob("*")
    }


class CommandTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="kiln tést ")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def call(self, program, words, status, says, **options):
        options.setdefault("stdout", subprocess.PIPE)
        done = subprocess.run(
            [os.environ[program], *map(str, words)],
            cwd=self.folder,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            check=False,
            **options,
        )
        self.errors = done.stderr
        self.assertEqual(done.returncode, status, done.stderr)
        self.assertNotIn("Sanitizer", done.stderr)
        self.assertIn(says, done.stderr)
        return done.stdout

    def kiln(self, *words, status=0, says="", **options):
        return self.call("KILN", words, status, says, **options)

    def kiln_run(self, *words, status=0, says="", **options):
        return self.call("KILN_RUN", words, status, says, **options)

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return name

    def inputs(self, arrays):
        """Saves the arrays, and gives the options that name them."""
        words = []
        for number, (name, array) in enumerate(arrays.items()):
            np.save(self.folder / f"in{number}.npy", array)
            words += ["--in", f"{name}=in{number}.npy"]
        return words

    def compute(self, spec, *words, out="dst", **arrays):
        self.kiln_run(spec, *self.inputs(arrays), "--out", f"{out}=out.npy", *words)
        return np.load(self.folder / "out.npy")

    def refuse(self, says, spec, *words, out="dst", **arrays):
        words = (spec, *self.inputs(arrays), "--out", f"{out}=refused.npy", *words)
        self.kiln_run(*words, status=1, says=says)
        self.assertEqual(list(self.folder.glob("refused*")), [])

    def assert_same(self, got, expected):
        self.assertEqual((got.dtype, got.shape), (expected.dtype, expected.shape))
        np.testing.assert_array_equal(got, expected)
