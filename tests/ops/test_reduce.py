"""Reductions, argmax and argmin, global pooling and cumsum."""

import itertools
import unittest

import harness
import numpy as np
from harness import Config, View, check, rand, refuses, spec, sweep

GPU = Config("nvidia")
FALLBACK = Config(variant="default")
FORMS = (Config("cpu"), GPU, FALLBACK)
REFERENCES = {
    "sum": np.sum,
    "mean": np.mean,
    "reduce_max": np.max,
    "reduce_min": np.min,
    "product": np.prod,
}


def reduced(name, x, axes, keep_dims=False):
    """The arguments of a check. A sum's error is measured against the size of its terms."""
    wide = x.astype("f8") if x.dtype.kind == "f" else x
    expect = REFERENCES[name](wide, axis=tuple(axes) or None, keepdims=keep_dims)
    terms = x.size / max(expect.size, 1)
    floor = {"sum": terms**0.5, "mean": 1}.get(name, 0)
    return {"src": x, "axes": axes, "keep_dims": keep_dims, "expect": expect, "floor": floor}


def forms(name):
    """Where an op's own rules are checked. Its kernels are those that `sum` runs in every form."""
    return FORMS if harness.EVERYTHING or name == "sum" else (GPU,)


class Reduce(unittest.TestCase):
    def test_every_variant(self):
        runs = "cpu warp:ptx subgroups:subgroups streamed team default"
        sweep("std/sum", **reduced("sum", rand(2, 3, 5, 17), [-1]), sample=3, runs=runs + " staged")
        runs += " cpu_split split"
        but = "default" if harness.is_mesa() else ""
        sweep("std/sum", **reduced("sum", rand(300001), []), sample=0, runs=runs, but=but)

    def test_subgroups(self):
        on = Config("intel", variant="subgroups")
        for length in (8, 300, 5001):
            check("std/sum", **reduced("sum", rand(3, length), [1]), on=on)

    def test_every_set_of_axes(self):
        x = rand(2, 3, 4, 1, 6)
        for count, keep_dims, on in itertools.product(range(6), (False, True), FORMS):
            for axes in itertools.combinations(range(5), count):
                check("std/sum", **reduced("sum", x, axes, keep_dims), on=on)

    def test_ragged_lines(self):
        sizes = [(1, 1), (3, 5), (2, 17), (9, 64), (257, 33), (3, 1025), (20001, 5), (17000, 36)]
        for shape, axis, on in itertools.product(sizes, (1, 2), FORMS):
            check("std/sum", **reduced("sum", rand(2, *shape), [axis]), on=on)

    def test_padding_lanes_take_no_part(self):
        negative = rand(2, 3, 5, low=-2, high=-0.5)
        for name in REFERENCES:
            x = -negative if name == "reduce_min" else negative
            for axes, on in itertools.product(([2], [0], []), forms(name)):
                check(f"std/{name}", **reduced(name, x / 1.25, axes), on=on)
            on = Config("mali", "mixed", "image2d")
            check(f"std/{name}", **reduced(name, x, [2]), on=on)

    def test_views_and_rank_zero(self):
        x = rand(3, 4, 8)
        for axis, on in itertools.product((1, 2), FORMS):
            for view in ({"offset": 1}, {"gap": 3}, {"order": (2, 0, 1)}):
                case = reduced("sum", x, [axis])
                check("std/sum", **{**case, "src": View(x, **view)}, on=on)
            check("std/sum", **case, dst=View(offset=1), on=on)
            check("std/sum", **case, dst=View(gap=2), on=on)
            check("std/sum", **reduced("sum", rand(), []), on=on)

    def test_halves_are_summed_as_floats(self):
        ones = np.ones(100000, "f4")
        among = {"precisions": ["mixed", "f16"], "storages": ["dense"], "classes": ["mali"]}
        runs = "split team default"
        sweep("std/mean", np.float32(1), src=ones, tol=0, among=among, sample=1, runs=runs)

    def test_a_long_run_keeps_growing(self):
        if harness.is_mesa():
            self.skipTest("Mesa ends a loop after 65,535 rounds")
        x = np.full((1 << 20, 1), 0.1, "f4")
        check("std/sum", src=x, axes=[0], expect=x.sum(0, "f8"), on=FALLBACK)

    def test_nan_and_infinity(self):
        x = rand(4, 37)
        x[0, 0], x[1, 36], x[2, 5], x[3] = np.nan, np.nan, np.inf, -np.inf
        for name in ("sum", "reduce_max", "reduce_min"):
            for axis, on in itertools.product((0, 1), forms(name)):
                with np.errstate(invalid="ignore"):
                    check(f"std/{name}", **reduced(name, x, [axis]), on=on)

    def test_empty_axes(self):
        x = np.zeros((3, 0, 5), "f4")
        for name, value in {"sum": 0, "mean": np.nan, "reduce_max": -np.inf}.items():
            check(f"std/{name}", src=x, axes=[1], expect=np.full((3, 5), value, "f4"))
        check("std/sum", src=x, axes=[2], expect=np.zeros((3, 0), "f4"))

    def test_integers(self):
        big = rand(3, 21, low=-(1 << 50), high=1 << 50, dtype=np.int64)
        check("std/sum", **reduced("sum", big, [1]))
        check("std/reduce_min", **reduced("reduce_min", big, [1]), on=GPU)
        check("std/reduce_max", **reduced("reduce_max", rand(3, 5, high=0, dtype=np.int8), [1]))
        x = np.array([[2**31 - 1, 2**31 - 3], [-3, -4]], np.int32)
        check("std/mean", src=x, axes=[1], expect=np.array([2**31 - 2, -3]))

    def test_refusals(self):
        refuses("std/sum", "must be an axis of src", src=rand(2, 3), axes=[2])
        refuses("std/sum", "listed twice", src=rand(2, 3), axes=[1, -1])
        refuses("std/sum", "src", src=View(shape=(1 << 16, 1 << 16)))

    def test_later_steps_are_fused(self):
        op = spec(
            """
            kiln: 1
            pipeline: shifted_sum
            inputs: {x: tensor, shift: tensor}
            steps:
              - {op: std/sum, with: {src: x, axes: [1], dst: total}}
              - {op: std/add, with: {a: total, b: shift, dst: y}}
            outputs: [y]
            """,
            "shifted_sum",
        )
        for shape, on in itertools.product([(2, 9, 3, 20), (2, 9, 3, 7), (6, 9)], FORMS[:2]):
            x = rand(*shape)
            shift = rand(*x.sum(1).shape)
            result = check(op, x=x, shift=shift, expect=x.sum(1) + shift, on=on)
            self.assertEqual(len(result.dispatches), 1)


class Extremes(unittest.TestCase):
    def test_ties_nan_and_padding_lanes(self):
        x = rand(6, 7, 21, low=-4, high=0, dtype=np.int32).astype("f4")
        x[0], x[1, 2, 3], x[1, 2, 9], x[1, 5, 9] = -np.inf, np.nan, np.nan, np.nan
        for axis, keep, on in itertools.product((0, 1, -1), (False, True), FORMS):
            first = x.argmax(axis, keepdims=keep)
            last = x.shape[axis] - 1 - np.flip(x, axis).argmax(axis, keepdims=keep)
            case = {"src": x, "axis": axis, "keep_dims": keep, "on": on}
            check("std/argmax", **case, expect=first)
            check("std/argmax", **case, last_index=True, expect=last)
            check("std/argmin", **{**case, "src": -x, "on": GPU}, expect=first)

    def test_long_lines_and_long_indices(self):
        x, on = rand(2, 70001), Config("nvidia", variant="split")
        result = check("std/argmax", src=x, dst=View(dtype=np.int64), expect=x.argmax(1), on=on)
        self.assertEqual(result.outputs["dst"].dtype, np.int64)
        wide = rand(3, 9, low=1 << 40, high=(1 << 40) + 9, dtype=np.int64)
        check("std/argmin", src=wide, expect=wide.argmin(1))

    def test_refusals(self):
        refuses("std/argmax", "an empty axis", src=np.zeros((2, 0), "f4"))
        refuses("std/argmin", "must be an axis of src", src=rand(2), axis=-2)


class GlobalPooling(unittest.TestCase):
    def test_one_to_three_dimensions(self):
        for shape in [(2, 9, 5), (1, 7, 7, 2048), (2, 3, 4, 5, 6), (2, 4, 4, 1)]:
            x, axes = rand(*shape), tuple(range(1, len(shape) - 1))
            mean = x.mean(axes, "f8", keepdims=True)
            result = check("std/global_average_pool", src=x, expect=mean, floor=1, on=GPU)
            self.assertEqual(len(result.dispatches), 1)
            check("std/global_max_pool", src=x, expect=x.max(axes, keepdims=True))


def running_sums(x, axis, exclusive, reverse):
    x = np.flip(x, axis) if reverse else x
    sums = np.cumsum(x, axis, "f8" if x.dtype.kind == "f" else None) - (x if exclusive else 0)
    return np.flip(sums, axis) if reverse else sums


class Cumsum(unittest.TestCase):
    def test_every_variant(self):
        x = rand(2, 3, 1031)
        sweep("std/cumsum", lambda src: src.cumsum(-1, "f8"), src=x, sample=1, runs="scan default")

    def test_axes_and_directions(self):
        cases = [(rand(2, 3, 2, 4, 7), axis) for axis in range(5)] + [(rand(2, 513), -1)]
        for (x, axis), exclusive, reverse in itertools.product(cases, (0, 1), (0, 1)):
            expect = running_sums(x, axis, exclusive, reverse)
            flags = {"exclusive": exclusive, "reverse": reverse}
            check("std/cumsum", src=x, axis=axis, **flags, expect=expect, on=GPU)

    def test_integers_and_empty_axes(self):
        x = rand(3, 6, low=-(1 << 50), high=1 << 50, dtype=np.int64)
        check("std/cumsum", src=x, expect=x.cumsum(1))
        check("std/cumsum", src=np.zeros((3, 0), "f4"), expect=np.zeros((3, 0), "f4"))


if __name__ == "__main__":
    harness.main()
