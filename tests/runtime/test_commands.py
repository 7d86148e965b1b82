"""What the runtime guards against, on a real driver and as kiln-run shows it."""

import unittest

import numpy as np
from commands import CommandTest

HEAD = """\
kiln: 1
op: mark
args:
  gain: {type: float, default: 1}
  coarse: {type: half, default: 1}
  dst: {type: buffer, of: int, access: write, length: 6}
grid: {i: dst.length}
"""
PLAIN = "body: args.dst.Write(7, i);\n"
BROKEN = "variants:\n  - {name: fancy, body: 'args.dst.Write(undeclared, i);'}\n"


class Builds(CommandTest):
    def test_the_plan_shows_what_was_passed_over(self):
        spec = self.write("mark.yaml", HEAD + PLAIN + BROKEN)
        first, *log, last = self.kiln_run(spec, "--plan").splitlines()
        self.assertEqual(
            first, "mark: passed over fancy, because the OpenCL compiler refused kiln_mark:"
        )
        self.assertIn("undeclared", "".join(log))
        self.assertTrue(all(line.startswith(" ") for line in log))
        self.assertTrue(last.startswith("mark: variant default"))
        self.assert_same(self.compute(spec), np.full(6, 7, "i4"))
        self.refuse("undeclared", spec, "--variant", "fancy")

    def test_options_that_the_driver_refuses(self):
        variants = BROKEN.replace("undeclared", "8").replace(
            "fancy", "fancy, options: [-cl-std=CL9.9]"
        )
        self.assertEqual(self.compute(self.write("mark.yaml", HEAD + PLAIN + variants))[0], 7)

    def test_a_spare_may_be_wrong_where_it_is_not_needed(self):
        body = "body: |\n  % assert(class.name == 'mali', 'not here')\n  args.dst.Write(7, i);\n"
        variants = "variants:\n  - {name: own, classes: [cpu], body: 'args.dst.Write(8, i);'}\n"
        spec = self.write("mark.yaml", HEAD + body + variants)
        words = ("generate", spec, "--name", "k", "--out", "k", "--classes")
        self.kiln(*words, "cpu,mali")
        self.assertEqual(self.errors, "")
        self.kiln(*words, "cpu,amd", status=1, says="not here")

    def test_groups_are_whole(self):
        body = """\
workgroup: [4]
body: |
  const int first = get_group_id(0) * get_local_size(0);
  args.dst.Write(first + (int)get_local_id(0), i);
"""
        self.assert_same(
            self.compute(self.write("mark.yaml", HEAD + body)), np.arange(6, dtype="i4")
        )


class Numbers(CommandTest):
    def test_settings(self):
        spec = self.write("mark.yaml", HEAD + "body: args.dst.Write(isinf(args.gain), i);\n")
        self.refuse("gain: 1e39 does not fit the type float", spec, "--set", "gain=1e39")
        self.refuse("gain: -1e999 does not fit the type float", spec, "--set", "gain=-1e999")
        self.refuse("coarse: 70000 does not fit the type half", spec, "--set", "coarse=7e4")
        self.assertEqual(self.compute(spec, "--set", "gain=inf")[0], 1)
        self.assertEqual(self.compute(spec, "--set", "gain=3.4028235e38")[0], 0)

    def test_files(self):
        halves = ("std/relu", "--precision", "mixed")
        self.refuse(
            "element 1 is 65520, which does not fit the type half",
            *halves,
            src=np.array([1, 65520], "f4"),
        )
        self.refuse("does not fit the type float", "std/relu", src=np.array([1e39]))
        got = self.compute(*halves, src=np.array([65519, np.inf], "f4"))
        self.assert_same(got, np.array([65504, np.inf], "f4"))

    def test_numbers_in_a_spec(self):
        spec = self.write(
            "mark.yaml", HEAD + "let: {big: 1e30 * 1e30}\nbody: args.dst.Write(args.big > 0, i);\n"
        )
        self.kiln("show", spec, status=1, says="1e+60 does not fit the type float")
        data = HEAD.replace("  dst:", "  table: {type: buffer, data: [1, 1e5]}\n  dst:") + PLAIN
        self.kiln(
            "show", self.write("mark.yaml", data), says="warning: 100000 is infinite in mixed"
        )
        tiny = self.write("mark.yaml", data.replace("[1, 1e5]", "[0, 1e-8]"))
        self.kiln("show", tiny, says="warning: 1e-08 is zero in mixed")
        self.kiln("show", self.write("mark.yaml", data.replace("data:", "of: float, data:")))
        self.assertEqual(self.errors, "")


if __name__ == "__main__":
    unittest.main()
