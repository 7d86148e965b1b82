"""Several runs of one prepared op, parted by --then."""

import unittest

import numpy as np
from commands import CommandTest

SPEC = """\
kiln: 1
op: accumulate
args:
  rows: {type: tensor, of: float, storage: dense, rank: 2}
  gains: {type: float2}
  total: {type: tensor, of: float, storage: dense, access: read_write, shape: [2]}
let: {count: "rows.shape[0]"}
grid: {i: 2}
body: |
  float sum = args.total.Load<float>(i);
  for (int r = 0; r < args.count; r++)
    sum += args.rows.Load<float>(2 * r + i) * (i ? args.gains.y : args.gains.x);
  args.total.Store<float>(sum, i);
---
kiln: 1
pipeline: running
dims: {n: {max: 8}}
inputs:
  rows: {type: tensor, of: float, shape: [n, 2]}
  gains: {type: float2, default: [1.0, 1.0]}
state:
  total: {of: float, shape: [2]}
steps:
  - {op: accumulate, with: {rows: rows, gains: gains, total: total}}
  - {op: std/neg, with: {src: total, dst: dst}}
outputs: [dst]
"""
ROWS = {n: np.arange(2 * n, dtype=np.float32).reshape(n, 2) + n for n in (1, 3, 8, 9)}


class Runs(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("running.yaml", SPEC)
        for n, rows in ROWS.items():
            np.save(self.folder / f"{n}.npy", rows)

    def run_words(self, words: str, **expected) -> str:
        return self.kiln_run("running.yaml", *words.split(), **expected)

    def test_state_lasts_and_arguments_stay_until_named_again(self):
        self.run_words(
            "--in rows=3.npy --out dst=a.npy --then --in rows=8.npy --set gains=2,-1 "
            "--then --out dst=b.npy --then --reset --in rows=1.npy --out dst=c.npy"
        )
        gains = np.float32([2, -1])
        self.assert_same(np.load(self.folder / "a.npy"), -ROWS[3].sum(0))
        total = ROWS[3].sum(0) + 2 * gains * ROWS[8].sum(0)
        self.assert_same(np.load(self.folder / "b.npy"), -total)
        self.assert_same(np.load(self.folder / "c.npy"), -gains * ROWS[1][0])

    def test_each_run_is_reported_and_timing_leaves_the_outputs_alone(self):
        said = self.run_words("--in rows=3.npy --then --out dst=a.npy --bench")
        self.assertRegex(said, r"(?s)^run 1:\n.*median .*\nrun 2:\n.*median ")
        self.assert_same(np.load(self.folder / "a.npy"), -2 * ROWS[3].sum(0))

    def test_a_failed_run_leaves_no_file(self):
        for rest, says in [
            ("--in rows=9.npy", "n is 9, but must be from 1 to 8"),
            ("--set gains=1,2,3", "gains takes 2 numbers, not 3"),
            ("--out dst=a.npy", "an earlier run writes a.npy too"),
        ]:
            self.run_words(f"--in rows=3.npy --out dst=a.npy --then {rest}", status=1, says=says)
            self.assertIn("that was run 2", self.errors)
            self.assertEqual(list(self.folder.glob("a.npy*")), [])

    def test_usage(self):
        self.run_words("--then --tune", status=2, says="take one run")
        self.run_words("--plan --then --in rows", status=2, says="--in takes ARG=FILE")


if __name__ == "__main__":
    unittest.main()
