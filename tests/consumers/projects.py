"""Builds consumer projects outside the checkout, in folders whose names have spaces."""

import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
SAXPY = ROOT / "docs" / "examples" / "saxpy"
BUILD = Path(os.environ["KILN_BUILD"])

FIND = "find_package(Kiln 0.1 REQUIRED)"
SPECS = "SPECS saxpy.yaml"
SAXPY_RESULT = "12 24 36\n"
RELU_RESULT = "2 x 3\n0 6\n"


def run(*words, fails=False, **options):
    """Everything that the command printed."""
    options.setdefault("stderr", subprocess.STDOUT)
    done = subprocess.run(
        list(map(str, words)),
        stdout=subprocess.PIPE,
        encoding="utf-8",
        check=False,
        **options,
    )
    if (done.returncode != 0) != fails:
        raise AssertionError(f"{words} exited with {done.returncode}:\n{done.stdout[-6000:]}")
    return done.stdout


def output(program):
    """Only standard output, since a driver's compiler may chatter on the other."""
    return run(program, stderr=None)


class Project:
    def __init__(self, source, binary):
        self.source, self.binary = source, binary

    def edit(self, name, old, new):
        text = (self.source / name).read_text()
        assert old in text, f"{name} has no {old!r}"
        (self.source / name).write_text(text.replace(old, new))

    def configure(self, generator="Ninja", fails=False, **cache):
        settings = [f"-D{name}={value}" for name, value in cache.items()]
        folders = ["-S", self.source, "-B", self.binary]
        return run("cmake", *folders, "-G", generator, *settings, fails=fails)

    def build(self, *targets, fails=False):
        only = ["--target", *targets] if targets else []
        return run("cmake", "--build", self.binary, "-j", "3", *only, fails=fails)

    def result(self):
        self.build()
        return output(self.binary / "app")


class ProjectTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="kiln-")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def project(self, source, name="my prøject"):
        shutil.copytree(source, self.folder / name)
        return Project(self.folder / name, self.folder / f"{name} build")

    def install(self, build=BUILD, name="moved prefix"):
        """An install that is no longer where it was put."""
        run("cmake", "--install", build, "--prefix", self.folder / "first")
        return (self.folder / "first").rename(self.folder / name)

    def need(self, *programs):
        for program in programs:
            if not shutil.which(program):
                self.skipTest(f"{program} is not installed")


def main():
    """Tells CTest when every test was skipped."""
    result = unittest.main(exit=False, verbosity=2).result
    sys.exit(1 if not result.wasSuccessful() else 77 * (len(result.skipped) == result.testsRun))
