"""The command line of `kiln`."""

import json
import os
import subprocess
import unittest

from commands import EDGES, SAXPY, CommandTest


class Usage(CommandTest):
    def test_help_and_version(self):
        for command in ([], ["generate"], ["show"], ["classify"]):
            self.assertIn(" ".join(["usage: kiln", *command]), self.kiln(*command, "--help"))
        self.assertRegex(self.kiln("--version"), r"\Akiln \d+\.\d+\.\d+\n\Z")
        self.assertRegex(self.kiln_run("--version"), r"\Akiln-run \d+\.\d+\.\d+\n\Z")

    def test_wrong_usage(self):
        generate = ["generate", SAXPY, "--name", "n", "--out", "out"]
        for words, says in [
            ([], "no COMMAND"),
            (["genrate"], "did you mean 'generate'?"),
            (["generate", "--name", "n", "--out", "out"], "no SPEC"),
            (["generate", SAXPY, "--name", "n"], "--out DIR is required"),
            (["generate", SAXPY, "--name", "--out", "out"], "--name needs a value"),
            (["generate", SAXPY, "--name", "n", "--out="], "--out needs a value"),
            ([*generate, "--clases", "cpu"], "did you mean '--classes'?"),
            ([*generate, "--classes", "cpu,nvida"], "did you mean 'nvidia'?"),
            ([*generate, "--classes", "cpu,-cpu"], "no class is left"),
            ([*generate, "--precisions", "double"], "f32, mixed, f16"),
            ([*generate, "--check=yes"], "--check takes no value"),
        ]:
            with self.subTest(words=words):
                self.assertEqual(self.kiln(*words, status=2, says=says), "")
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_classify_has_its_own_version_option(self):
        line = self.kiln("classify", "--version", "OpenCL 2.0 Adreno(TM) 630")
        self.assertEqual(line.split()[::2], ["adreno", "630"])

    def test_a_full_standard_output_is_a_failure(self):
        with open("/dev/full", "w") as full:
            self.kiln("show", SAXPY, stdout=full, status=1, says="standard output")

    def test_needs_no_opencl_library(self):
        libraries = subprocess.check_output(["ldd", os.environ["KILN"]], text=True)
        self.assertIn("libc.", libraries)
        self.assertNotIn("OpenCL", libraries)


class Generate(CommandTest):
    def names(self, pattern):
        return sorted(path.name for path in (self.folder / "out").glob(pattern))

    def test_files(self):
        self.kiln("generate", SAXPY, "std/relu", "--name=two", "--out=out", "--classes=cpu,mali")
        self.assertEqual(self.names("*"), ["cl", "two.c", "two.h", "two.json"])
        self.assertLessEqual(set(self.names("cl/*")), {"common", "cpu", "mali"})
        self.assertTrue(self.names("cl/*/*.cl"))
        self.assertIn("saxpy", json.dumps(json.loads((self.folder / "out/two.json").read_text())))

    def test_split_and_bundle(self):
        self.kiln("generate", SAXPY, "std/relu", "--name=two", "--out=out", "--split", "--bundle")
        self.assertEqual(self.names("*.c"), ["two.c", "two_relu.c", "two_saxpy.c"])
        self.assertEqual(set(self.names("cl/*/*")), {"relu.cl", "saxpy.cl"})

    def test_without(self):
        generate = ["generate", SAXPY, "std/relu", "std/abs", "--name=n", "--out=out"]
        self.kiln(*generate, "--without=relu", "--without=saxpy")
        ops = json.loads((self.folder / "out/n.json").read_text("utf-8"))["ops"]
        self.assertEqual([op["name"] for op in ops], ["abs"])
        self.kiln(*generate, "--without=tanh", status=1, says="no op named 'tanh'")

    def test_check(self):
        words = ["generate", self.write("a.yaml", SAXPY.read_text()), "--name=a", "--out=out"]
        self.kiln(*words, "--check", status=1)
        self.assertEqual(self.names("*"), [])
        self.kiln(*words)
        self.kiln(*words, "--check")
        self.write("a.yaml", SAXPY.read_text().replace("2.0", "3.0"))
        self.kiln(*words, "--check", status=1)

    def test_depfile(self):
        self.write("my ops/a.yaml", SAXPY.read_text())
        words = ["my ops/a.yaml", "--name=a", "--out=out", "--depfile=a.d", "--depfile-target=t"]
        self.kiln("generate", *words)
        self.assertRegex((self.folder / "a.d").read_text(), r"(?s)\At:.*my\\ ops/a\.yaml")

    def test_a_fault_has_its_place_and_writes_nothing(self):
        self.write("bad.yaml", SAXPY.read_text().replace("type: float", "type: flaot"))
        words = ["generate", "bad.yaml", "--name=a", "--out=out"]
        self.kiln(*words, status=1, says="bad.yaml:5:13: error:")
        self.assertEqual(self.names("*"), [])

    def test_a_spec_that_looks_like_an_option(self):
        self.kiln("generate", "--name=a", "--out=out", "--", self.write("-a", SAXPY.read_text()))
        self.assertIn("a.h", self.names("*"))


class Show(CommandTest):
    def test_choices(self):
        plain = self.kiln("show", EDGES, "--op", "sobel")
        self.assertIn("__kernel", plain)
        self.assertNotIn("image2d_t", plain)
        words = ["--class", "adreno", "--precision", "f16", "--storage", "image2d"]
        mobile = self.kiln("show", EDGES, "--op", "sobel", *words)
        self.assertIn("image2d_t", mobile)
        self.assertIn("cl_khr_fp16", mobile)
        self.assertNotIn("tanh", mobile)

    def test_dot(self):
        self.assertRegex(self.kiln("show", EDGES, "--dot"), r"(?s)digraph.*sobel.*->")


if __name__ == "__main__":
    unittest.main()
