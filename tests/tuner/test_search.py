"""`kiln-run --tune`. Where a winner is asserted, the others do thousands of times its work."""

import re
import unittest

import numpy as np
from commands import CommandTest

# Adds one. `spin` only wastes time, `error` spoils the result, and `skip` leaves it unwritten.
SPEC = """\
kiln: 1
op: increment
args:
  x: {type: buffer, of: float}
  total: {type: buffer, of: float, access: read_write, length: x.length}
  dst: {type: buffer, of: float, access: write, like: x}
params: {spin: 100000, error: 0, skip: false}
grid: {i: dst.length}
guard: false
workgroup: [1]
body: |
  volatile int wasted = 0;
  while (wasted < ${spin}) wasted++;
  args.total.Write(args.total.Read(i) + 1.0f, i);
  % if not skip then
  args.dst.Write(args.x.Read(i) + 1.0f + ${error}, i);
  % end
tune:
  - {spin: [0], error: [0.0005f, not_a_name]}
  - {spin: [0], skip: [true]}
  - {spin: [1]}
variants:
  - {name: never, when: x.length == 1}
"""
INCREMENT = ("spec.yaml", "--set", "x=64", "--set", "total=64", "--tune")

PIPELINE = """\
kiln: 1
op: repeat
args:
  src: tensor
  times: int
  dst: {type: tensor, access: write, like: src, width: src.width * times}
grid: {x: dst.width}
guard: false
workgroup: [1]
body: args.dst.Write(args.src.Read(x / args.times, 0, 0, 0), x, 0, 0, 0);
---
kiln: 1
pipeline: grow
inputs: {x: tensor}
steps:
  - {op: repeat, with: {src: x, times: 1, dst: a}}
  - {op: repeat, with: {src: a, times: 1, dst: b}}
  - {op: repeat, with: {src: b, times: 4, dst: c}}
  - {op: std/neg, with: {src: c, dst: d}}
  - {op: std/cumsum, with: {src: d, axis: 0, dst: y}}
outputs: [y]
"""


class Search(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("spec.yaml", SPEC)

    def file(self):
        return (self.folder / "tuning.yaml").read_text(encoding="utf-8")

    def tried(self):
        return int(re.search(r"tried: (\d+)", self.file())[1])

    def test_only_a_right_candidate_wins(self):
        for says in (
            "never: does not suit",
            "[2/24] default: is the usual choice",
            "error: 0.0005f}: WRONG RESULT",
            "does not build or run",
            "skip: true}: WRONG RESULT",
        ):
            # With no budget, each run tries one candidate, and the next goes on from there.
            self.kiln_run(*INCREMENT, "--budget", "0", says=says)
        self.assertEqual(self.tried(), 5)
        plan = self.kiln_run(*INCREMENT, "--plan", says="the best so far")
        self.assertIn("spin=1", plan)
        self.assertIn("params: {spin: 1}", self.file())
        self.assertIn("x.count >= 48 && x.count < 96", self.file())

        finished = self.file()
        self.kiln_run(*INCREMENT, says="already tuned")
        self.assertEqual(self.file(), finished)
        self.assertEqual(
            sorted(p.name for p in self.folder.iterdir()), ["spec.yaml", "tuning.yaml"]
        )

        x = np.arange(50, dtype="f4")
        self.assert_same(self.compute("spec.yaml", "--tuning", "tuning.yaml", x=x, total=x), x + 1)

    def test_other_entries_are_kept(self):
        other = '  - op: increment\n    model: "a: b"\n    variant: default\n    doc: "é, #1"\n'
        self.write("tuning.yaml", f"# Ours.\nkiln: 1\ntuning:\n{other}")
        for size in (64, 640, 65):
            sizes = ("--set", f"x={size}", "--set", f"total={size}")
            self.kiln_run("spec.yaml", *sizes, "--tune", "--budget", "0", says="budget is spent")
        self.assertTrue(self.file().startswith(f"# Ours.\nkiln: 1\ntuning:\n{other}"), self.file())
        self.assertEqual(re.findall(r"tried: (\d+)", self.file()), ["2", "1"])

    def test_a_stale_entry_is_replaced(self):
        self.kiln_run(*INCREMENT, "--budget", "0")
        self.write("tuning.yaml", self.file() + "    variant: gone\n")
        self.kiln_run(*INCREMENT, "--budget", "0", says="gone no longer works")
        self.assertNotIn("gone", self.file())

    def test_each_distinct_step_of_a_pipeline(self):
        self.write("grow.yaml", PIPELINE)
        x = np.arange(16, dtype="f4").reshape(4, 4)
        for _ in range(3):
            y = self.compute("grow.yaml", "--tune", "--budget", "0", out="y", x=x)
        self.assert_same(y, -x.repeat(4, 0).cumsum(0))
        self.assertEqual(re.findall(r"- op: (\S+)", self.file()), ["repeat"] * 2 + ["std/cumsum"])
        self.assertIn("times >= 3 && times < 6", self.file())

    def test_workgroups_of_a_guarded_kernel(self):
        words = ("std/cumsum", "--set", "src=2x64", "--set", "axis=0", "--variant", "default")
        self.kiln_run(*words, "--tune", "--budget", "0")
        self.kiln_run(*words, "--tune", "--budget", "0", says=", 1, 1]: ")

    def test_refusals(self):
        self.kiln_run(*INCREMENT, "--tune-out", "spec.yaml", status=1, says="a tuning file needs")
        self.assertEqual((self.folder / "spec.yaml").read_text(encoding="utf-8"), SPEC)
        self.kiln_run(*INCREMENT, "--tune-out", "no/such.yaml", status=1, says="no/such.yaml")
        self.kiln_run(*INCREMENT, "--variant", "other", status=1, says="no variant 'other'")
        self.kiln_run(*INCREMENT, "--budget", "soon", status=2, says="number of seconds")
        self.kiln_run("spec.yaml", "--plan", "--budget", "1", status=2, says="go with --tune")


if __name__ == "__main__":
    unittest.main()
