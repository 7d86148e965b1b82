"""The CPU's forms, at the edges of their vectors, blocks and strips."""

import itertools
import unittest
from dataclasses import replace

import harness
import numpy as np
from harness import Config, View, check, rand, spec
from test_normalize import log_softmax, softmax, standardized
from test_reduce import reduced

CPU = Config("cpu")


def scaled(op, arguments, factor):
    text = f"""
        kiln: 1
        pipeline: scaled
        inputs: {{x: tensor, other: tensor}}
        steps:
          - {{op: std/{op}, with: {{src: x, {arguments}, dst: made}}}}
          - {{op: std/mul, with: {{a: made, b: {factor}, dst: y}}}}
        outputs: [y]
        """
    return spec(text, "scaled")


def cases(forms):
    """Shapes are [outer, n, inner]. The values are negative, so that a zero from nowhere shows."""
    largest = 10000 if "Oclgrind" in harness.native.device().name else np.inf
    for variant, shapes in forms:
        for shape in shapes:
            if np.prod(shape) <= largest:
                yield Config("cpu", variant=variant), rand(*shape, low=-9, high=-1)


class Reductions(unittest.TestCase):
    FORMS = (
        ("cpu_short", [(128, 1, 1), (129, 3, 1), (1100, 21, 1), (255, 5, 3), (128, 512, 1)]),
        ("cpu", [(3, 2, 3), (2, 33, 1), (2, 70, 3), (3, 150, 6), (2, 300, 63), (1, 8, 65)]),
        ("cpu", [(1, 9, 2100), (1, 140001, 1)]),
    )

    def test_sums(self):
        for on, x in cases([*self.FORMS, ("cpu_split", [(1, 90001, 3), (1, 259, 1030)])]):
            check("std/sum", **reduced("sum", x + 5, [1]), on=on)

    def test_positions(self):
        for on, x in cases(self.FORMS):
            x = np.floor(x * 8)
            x[-1, x.shape[1] // 2 :, -1], x[0, :, 0] = np.nan, -np.inf
            last = x.shape[1] - 1 - np.flip(x, 1).argmax(1)
            check("std/argmax", x.argmax(1), on, src=x, axis=1)
            check("std/argmax", last, on, src=x, axis=1, last_index=True)

    def test_the_other_folds_and_halves(self):
        for on, x in cases(self.FORMS):
            check("std/reduce_max", **reduced("reduce_max", x, [1]), on=on)
            check("std/argmin", x.argmin(1), on, src=x, axis=1, dst=View(dtype=np.int64))
            x = x.astype("f2").astype("f4")
            check("std/mean", **reduced("mean", x, [1]), on=replace(on, precision="mixed"))


class Normalizations(unittest.TestCase):
    FORMS = (
        ("cpu_short", [(129, 3, 1), (1100, 21, 1), (255, 5, 3), (128, 1, 1)]),
        ("cpu_held", [(5, 48, 1), (3, 197, 1), (1, 32768, 1), (2, 21, 49), (3, 1, 64)]),
        ("cpu", [(3, 2, 3), (2, 33, 1), (2, 70, 3), (2, 300, 63), (1, 9, 2100), (1, 70001, 1)]),
        ("cpu_split", [(1, 90001, 3), (1, 259, 1030), (1, 270001, 1)]),
    )

    def test_softmax(self):
        for on, x in cases(self.FORMS):
            x[0, 0, 0] = -np.inf
            if x[:, 0].size > 1:
                x[-1, -1, -1] = np.nan
            check("std/softmax", softmax, on, floor=0, src=x, axis=1)

    def test_the_other_folds_and_halves(self):
        for on, x in cases(self.FORMS):
            check("std/softmax", softmax, replace(on, precision="mixed"), src=x, axis=1)
        for on, x in cases(self.FORMS[2:]):
            scale, bias = rand(x.shape[2]), rand(x.shape[2])
            expect = standardized(x, 1) * scale + bias
            check("std/instance_norm", expect, on, floor=1, src=x, scale=scale, bias=bias)
        for on, x in cases(self.FORMS[:3]):
            check("std/log_softmax", log_softmax(x, 1), on, floor=1, src=x, axis=1)
            if x.shape[2] == 1:
                x, scale, bias = x[..., 0], rand(x.shape[1]), rand(x.shape[1])
                expect = standardized(x, 1) * scale + bias
                check("std/layer_norm", expect, on, floor=1, src=x, scale=scale, bias=bias)
                expect = x / np.sqrt(np.mean(x.astype("f8") ** 2, 1, keepdims=True) + 1e-5) * scale
                check("std/rms_norm", expect, on, src=x, scale=scale)

    def test_later_steps_are_fused(self):
        for _, x in cases(self.FORMS[:3]):
            other = rand(*x.shape)
            for name, factor in {"other": other, "3": 3}.items():
                op, expect = scaled("softmax", "axis: 1", name), softmax(x, 1) * factor
                (only,) = check(op, expect, CPU, x=x, other=other).dispatches
                self.assertIn("cpu", only.variant)


class Transposes(unittest.TestCase):
    def moves(self, x, perm, on=CPU, **views):
        args = {"src": View(x, **views), "perm": perm, "dst": View(offset=views.get("offset", 0))}
        result = check("std/transpose", x.transpose(perm), on, tol=0, **args)
        self.assertEqual(result.dispatches[0].variant, "cpu")

    def test_every_permutation(self):
        for shape in [(9, 3, 17, 10), (2, 3, 1, 23, 8)]:
            x = rand(*shape)
            for perm in itertools.permutations(range(x.ndim)):
                self.moves(x, perm)

    def test_several_tiles(self):
        for shape in [(389, 263), (3, 9001), (2, 131, 3, 167), (7, 5, 3, 2, 301), (173, 165, 9)]:
            x = rand(*shape)
            for perm in itertools.permutations(range(x.ndim)):
                self.moves(x, perm, offset=1)

    def test_views_and_types(self):
        x = rand(19, 11, 21)
        for view in ({"gap": 3}, {"order": (2, 0, 1)}):
            for perm in itertools.permutations(range(3)):
                self.moves(x, perm, **view)
        for perm in itertools.permutations(range(3)):
            self.moves(harness.halves(19, 11, 21), perm, Config("cpu", "mixed"))
            self.moves(rand(19, 11, 21, low=0, high=256, dtype=np.uint8), perm)
            self.moves(rand(19, 11, 21, low=-(1 << 60), high=1 << 60, dtype=np.int64), perm)

    def test_an_output_that_goes_past_the_cache(self):
        for shape in [(2048, 2048), (2051, 2049), (5, 840001)]:
            self.moves(rand(*shape), (1, 0), offset=shape[0] % 2)

    def test_later_steps_are_fused(self):
        op = scaled("transpose", "perm: [0, 2, 1]", "other")
        for channels in (3, 21, 32):
            x, other = rand(2, channels, 203), rand(channels)
            expect = x.transpose(0, 2, 1) * other
            (only,) = check(op, expect, CPU, x=x, other=other).dispatches
            self.assertEqual(only.variant, "cpu")


if __name__ == "__main__":
    harness.main()
