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

# The product keeps `bits` of a's fraction. Each variant is for some lengths only.
PRODUCT = """
kiln: 1
op: product
args:
  a: {type: tensor}
  b: {type: tensor}
  dst: {type: tensor, access: write, like: a}
  bits: {type: int, default: 23}
storages: [dense]
grid: {i: a.count}
body: |
  const int unit = 1 << (23 - args.bits);
  const float a = as_float((as_int(args.a.Load<float>(i)) + unit / 2) & -unit);
  args.dst.Store<float>(a * args.b.Load<float>(i), i);
variants:
  - {name: even, when: a.count % 2 == 0}
  - {name: huge, when: a.count == 7, guard: false, workgroup: [1048576]}
  - {name: broken, when: a.count == 9, body: "args.dst.Store<float>(undeclared, i);"}
"""


def product(a, b, **_):
    return a.astype("f8") * b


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

    def test_lost_bits(self):
        op, a, b = harness.spec(PRODUCT, "product"), rand(500), rand(500)
        for precision, kept, too_few in [("f32", 23, (10, 13)), ("mixed", 10, (7,))]:
            on = Config(precision=precision)
            check(op, product, on, a=a, b=b, bits=kept)
            for bits in too_few:
                with self.subTest(bits), self.assertRaisesRegex(AssertionError, "are wrong"):
                    check(op, product, on, a=a, b=b, bits=bits)

    def test_a_lost_variant(self):
        def sweep(length, runs):
            args = {"a": rand(length), "b": rand(length), "among": {"classes": ["generic"]}}
            harness.sweep(harness.spec(PRODUCT, "product"), product, 0, runs=runs, **args)

        sweep(4, "even default")
        for length, name in [(5, "even"), (4, "deleted")]:
            with self.assertRaisesRegex(AssertionError, f"{name}.* did not run"):
                sweep(length, f"{name} default")
        with self.assertRaisesRegex(harness.native.KilnError, "work-group"):
            sweep(7, "default")

    @harness.only_on("opencl", "wrong code is not translated, so no driver sees it")
    def test_a_variant_that_does_not_build(self):
        with self.assertRaisesRegex(AssertionError, "(?s)broken did not build.*undeclared"):
            check(harness.spec(PRODUCT, "product"), product, a=rand(9), b=rand(9))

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
