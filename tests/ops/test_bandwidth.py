"""The GPU forms that keep memory busy: folds of rows, and halves in vectors of 16 bytes."""

import itertools
import unittest

import harness
import native
import numpy as np
from harness import Config, View, check, halves, rand, spec
from test_normalize import softmax, standardized
from test_pool import pooled

# On NVIDIA's driver the forms with shuffles run, and elsewhere the portable ones.
WARPS = "ptx" in native.device().features
HELD, STREAMED = ("held_warp", "warp") if WARPS else ("held", "streamed")
# Lengths around the sizes of a vector, a team and a batch. The counts leave the last group ragged.
SHAPES = {
    HELD: [(67, 8), (9, 24), (5, 776), (2, 4096)],
    "staged": [(5, 1), (2051, 2), (1367, 3), (257, 21), (65, 33), (19, 197), (5, 1023)],
    STREAMED: [(67, 8), (9, 17), (9, 1001), (3, 8193), (3, 20002)],
}
RESIDUAL = """
kiln: 1
pipeline: residual
inputs: {x: tensor, other: tensor}
steps:
  - {op: std/OP, dst: made}}
  - {op: std/add, with: {a: made, b: other, dst: y}}
outputs: [y]
"""


def cases(*variants):
    for variant, precision in itertools.product(variants, ("f32", "mixed")):
        for shape in SHAPES[variant]:
            yield shape, Config("nvidia", precision, "dense", variant)
            if WARPS and (variant, precision) == ("staged", "mixed"):
                yield shape, Config("nvidia", precision, "dense", "staged_warp")


def chosen(result):
    return [dispatch.variant for dispatch in result.dispatches]


class Rows(unittest.TestCase):
    def test_softmax(self):
        for shape, on in cases(*SHAPES):
            check("std/softmax", softmax, on, src=rand(*shape, low=-9, high=-1))

    def test_softmax_of_extreme_values(self):
        x = rand(7, 40)
        x[0] += 10000
        x[1, :39], x[2], x[3, 7], x[4, 39], x[5] = -np.inf, -np.inf, np.inf, np.nan, -3e38
        for variant in SHAPES:
            check("std/softmax", softmax, Config("nvidia", "f32", "dense", variant), floor=0, src=x)

    def test_layer_norm(self):
        def expect(src, scale, bias, epsilon):
            return standardized(src, 1, epsilon) * scale + bias

        for shape, on in cases(*SHAPES):
            vectors = {"scale": rand(shape[1]), "bias": rand(shape[1]), "epsilon": 0.1}
            check("std/layer_norm", expect, on, src=rand(*shape, low=1, high=5), **vectors)

    def test_variance_far_from_zero(self):
        x, constant = rand(3, 1000) + np.float32(4096), np.full((2, 40), 1e20, "f4")
        for variant in SHAPES:
            on = Config("nvidia", "f32", "dense", variant)
            check("std/layer_norm", standardized(x, 1), on, tol=100, src=x)
            check("std/layer_norm", np.zeros((2, 40)), on, src=constant)

    def test_positions_of_ties(self):
        for shape, on in cases("staged", STREAMED):
            x = np.round(rand(*shape, low=-9, high=-1))
            check("std/argmax", x.argmax(1), on, src=x)
            check("std/argmax", shape[1] - 1 - x[:, ::-1].argmax(1), on, src=x, last_index=True)

    def test_costs_choose_by_the_row(self):
        on = Config("nvidia", "f32", "dense")
        for shape, variant in {
            (4097, 2): "staged_pairs",
            (4096, 21): "staged",
            (4096, 191): STREAMED,
            (4096, 96): HELD,
            (512, 2001): STREAMED,
        }.items():
            self.assertEqual(chosen(check("std/softmax", softmax, on, src=rand(*shape))), [variant])

    def test_linked_code_finds_its_place(self):
        op = spec(RESIDUAL.replace("OP", "layer_norm, with: {src: x, axis: 1"), "residual")
        shapes = [(3, 2, 16), (3, 4, 6), (3, 8, 5)]
        for variant, shape in itertools.product(SHAPES, shapes):
            x, other = halves(*shape), halves(*shape[1:])
            on = Config("nvidia", "mixed", "dense", variant)
            result = check(op, standardized(x, (1, 2)) + other, on, x=x, other=other)
            self.assertEqual(chosen(result), [variant])


class WideHalves(unittest.TestCase):
    ON = Config("nvidia", "mixed", "dense")

    def check(self, op, expect, x, **args):
        """Rows that are aligned to 16 bytes go wide, with gaps or not. Others do not."""
        for view, variant in [({}, "wide"), ({"gap": 8}, "wide"), ({"offset": 4}, "default")]:
            for src, dst in [(View(x, **view), View()), (x, View(**view))]:
                result = check(op, expect, self.ON, src=src, dst=dst, **args)
                self.assertEqual(set(chosen(result)), {variant})

    def test_moves(self):
        x, indices = halves(2, 3, 5, 2, 24), np.array([4, -1, 0, 9], np.int32)
        taken = x.take(indices % 5, 2) * (indices < 5)[:, None, None]
        self.check("std/gather", taken, x, indices=indices, axis=2, tol=0)
        order = [3, 0, 2, 1, 4]
        self.check("std/transpose", x.transpose(order), x, perm=order, tol=0)
        part = {"starts": [0, 1, 0, 0, 8], "ends": [2, 3, 5, 1, 24]}
        self.check("std/slice", x[:, 1:, :, :1, 8:], x, **part, tol=0)
        padded = np.pad(x, [(0, 0), (0, 0), (1, 2), (0, 0), (0, 0)], constant_values=3)
        self.check("std/pad", padded, x, pads=[0, 0, 1, 0, 0, 0, 0, 2, 0, 0], value=3.0, tol=0)

    def test_slices_and_joins_that_part_a_pair(self):
        x = halves(3, 24)
        result = check("std/slice", x[:, 4:20], self.ON, src=x, starts=[0, 4], ends=[3, 20], tol=0)
        self.assertEqual(chosen(result), ["default"])
        for sizes, variant in {(8, 24, 16): "wide", (8, 4, 12): "default"}.items():
            a, b, d = (halves(2, 3, size) for size in sizes)
            result = check(
                "std/concat", np.concatenate([a, b, d], 2), self.ON, a=a, b=b, d=d, tol=0
            )
            self.assertEqual(chosen(result), [variant])

    def test_pools(self):
        x, window = halves(2, 7, 6, 16), {"kernel": [3, 2], "strides": [2, 1], "pads": [1, 0, 1, 1]}
        self.check("std/max_pool", pooled(x, **window), x, **window)
        self.check("std/average_pool", pooled(x, **window, count_include_pad=False), x, **window)

    def test_resize(self):
        x, size = halves(2, 3, 4, 16), {"height": 6, "width": 8}
        doubled = x.repeat(2, 1).repeat(2, 2)
        self.check("std/resize", doubled, x, **size)
        # Doubling between pixel centres is a filter of 1/4, 1/2 and 1/4 on the repeated pixels.
        for axis in (1, 2):
            at = np.arange(doubled.shape[axis])
            near = [doubled.take(at + step, axis, mode="clip") for step in (-1, 0, 0, 1)]
            doubled = sum(near) / 4
        self.check("std/resize", doubled, x, **size, mode=1)

    def test_broadcasting_stays_flat_where_its_axes_are_adjacent(self):
        for shape in [(3, 2, 5, 16), (3, 4, 2, 3), (2, 3, 5, 7)]:
            for kept in itertools.product((0, 1), repeat=4):
                a, b = halves(*shape), halves(*np.where(kept, shape, 1))
                adjacent = "1" not in "".join(map(str, kept)).strip("1")
                for args in ({"a": a, "b": b}, {"a": View(b, offset=not all(kept)), "b": a}):
                    result = check("std/mul", a * b, self.ON, **args)
                    self.assertEqual(chosen(result), ["flat" if adjacent else "strided"])

    def test_columns(self):
        x, scale = halves(2, 150, 8, 40), halves(40)
        for variant in ("team_wide", "split_wide"):
            on = Config("nvidia", "mixed", "dense", variant)
            check("std/reduce_max", x.max(1), on, tol=0, src=x, axes=[1])
            check("std/instance_norm", standardized(x, (1, 2)) * scale, on, src=x, scale=scale)

    def test_columns_of_pixels_that_are_not_whole_vectors(self):
        op = spec(RESIDUAL.replace("OP", "mean, with: {src: x, axes: [0]"), "residual")
        x, other = halves(9, 8, 5), halves(5)
        on = Config("nvidia", "mixed", "dense", "team_wide")
        self.assertEqual(chosen(check(op, x.mean(0) + other, on, x=x, other=other)), ["team_wide"])

    def test_group_norm(self):
        x = halves(2, 3, 11, 24)
        expect = standardized(x.reshape(2, -1, 4, 6), (1, 3)).reshape(x.shape)
        self.check("std/group_norm", expect, x, groups=4)

    def test_linked_code_finds_its_place(self):
        op = spec(RESIDUAL.replace("OP", "max_pool, with: {src: x, kernel: [2, 2]"), "residual")
        x, other = halves(2, 4, 5, 24), halves(3, 4, 24)
        result = check(op, pooled(x, [2, 2]) + other, self.ON, x=x, other=other)
        self.assertEqual(chosen(result), ["wide"])


if __name__ == "__main__":
    harness.main()
