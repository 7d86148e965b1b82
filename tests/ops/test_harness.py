"""The harness must notice each kind of fault that it claims to."""

import unittest

import harness
import numpy as np
from harness import Config, View, check, rand

FAULTY = """
kiln: 1
op: faulty
storages: [dense, buffer]
args:
  src: {type: tensor}
  dst: {type: tensor, access: write, like: src}
  count: {type: int}
  stray: {type: int, default: 0}
  source: {type: int, default: 0}
grid: {i: count}
body: |
  args.dst.GetPtr()[i] = args.src.GetPtr()[i];
  if (i == 0) args.dst.GetPtr()[args.stray] = args.src.GetPtr()[args.source];
"""


class Faults(unittest.TestCase):
    def test_kernels(self):
        op, x = harness.spec(FAULTY, "faulty"), rand(3, low=1)
        dense, sliced = Config(None, "f32", "dense"), Config(None, "f32", "buffer")
        check(op, src=x, count=3, expect=x, on=dense)
        check(op, src=x, count=4, expect=x, on=sliced)
        for message, on, args in [
            ("1 of 3 are wrong", dense, {"count": 2}),
            ("outside the view, at -1", dense, {"count": 3, "stray": -1}),
            ("outside the view, at 3", dense, {"count": 3, "stray": 3, "dst": View(gap=1)}),
            ("nan, not", dense, {"count": 3, "source": 3}),
            ("padding lanes", sliced, {"count": 3}),
        ]:
            with self.subTest(message), self.assertRaisesRegex(AssertionError, message):
                check(op, src=x, expect=x, on=on, **args)

    def test_comparison(self):
        for got, expect in [
            ([1.001], [1.0]),
            ([np.nan], [1.0]),
            ([1.0], [np.nan]),
            ([1.0], [np.inf]),
            ([-np.inf], [np.inf]),
            ([1.0], [[1.0]]),
            ([1], [1.0]),
            ([1], [2]),
        ]:
            with self.subTest(got=got, expect=expect), self.assertRaises(AssertionError):
                harness.compare(np.array(got), expect, 1e-4)


if __name__ == "__main__":
    harness.main()
