"""Ops that move elements. Each has one kernel, so many shapes cost no more builds than one."""

import itertools
import random
import unittest

import harness
import numpy as np
from harness import Config, View, check, rand, refuses, sweep

SHAPES = [(7,), (3, 8), (2, 1, 5), (2, 3, 4, 12), (2, 3, 2, 3, 6)]


def moves(op, cases):
    """Runs each case, with `expect` among its arguments, in the op's sample of configurations."""
    for config in harness.distinct(f"std/{op}", sample=2):
        for args in cases:
            check(f"std/{op}", on=config, tol=0, **args)


class Slice(unittest.TestCase):
    def test_random_ranges(self):
        draw, cases = random.Random(1), []
        for shape in SHAPES * 8:
            x, count = rand(*shape), draw.randint(1, len(shape))
            steps = [draw.choice([1, 1, 2, -1, -3]) for _ in range(count)]
            bounds = [(draw.choice([0, 1, -9, -2]), draw.choice([-1, 3, 99])) for _ in steps]
            starts, ends = zip(*(b if step > 0 else b[::-1] for b, step in zip(bounds, steps)))
            expect = x[tuple(map(slice, starts, ends, steps))]
            cases.append(dict(src=x, starts=starts, ends=ends, steps=steps, expect=expect))
        x = rand(3, 12)
        cases.append(dict(src=x, starts=[0, 4], ends=[2**31 - 1, 9], expect=x[:, 4:9]))
        cases.append(dict(src=x, starts=[-1], ends=[-(2**31)], steps=[-1], expect=x[::-1]))
        cases.append(dict(src=x, starts=[2], ends=[1], expect=x[2:1]))
        moves("slice", cases)

    def test_other_types(self):
        for dtype in [*harness.some("slice", *harness.INTEGERS), "i8", bool]:
            x = rand(3, 9, low=0, high=100, dtype="i8").astype(dtype)
            check("std/slice", src=x, starts=[1, 1], ends=[3, 8], expect=x[1:, 1:8])

    def test_views(self):
        x = rand(2, 3, 4, 8)
        src, dst = View(x, order=(0, 3, 1, 2)), View(offset=1, gap=2)
        check("std/slice", src=src, dst=dst, starts=[0, 1], ends=[2, 3], expect=x[:, 1:], tol=0)

    def test_refusals(self):
        refuses("std/slice", "cannot be 0", src=rand(4), starts=[0], ends=[4], steps=[0])
        refuses("std/slice", "more starts", src=rand(4), starts=[0, 0], ends=[4, 4])
        refuses("std/slice", "one length", src=rand(4), starts=[0], ends=[])


class Range(unittest.TestCase):
    def test_counts(self):
        for dtype in ("i4", "i8"):
            for start, step, count in [
                (0, 1, 7),
                (5, -3, 70),
                (1 - 2**31, 2**31 - 1, 3),
                (4, 1, 0),
            ]:
                expect = (start + step * np.arange(count)).astype(dtype)
                check("std/range", start=start, step=step, count=count, expect=expect, tol=0)

    def test_refusals(self):
        refuses("std/range", "cannot be negative", count=-1)
        refuses("std/range", "must fit an int", start=2**31 - 2, count=3)


def padded_places(size, before, after, mode):
    """Older NumPy loses the period where it wraps or reflects more than once."""
    places = np.arange(-before, size + after)
    if mode == "wrap":
        return places % size
    if mode == "reflect":
        period = max(2 * size - 2, 1)
        return np.minimum(places % period, -places % period)
    return places.clip(0, size - 1)


class Pad(unittest.TestCase):
    def test_each_mode(self):
        draw, cases = random.Random(2), []
        for shape, (mode, name) in itertools.product(
            SHAPES, enumerate(["constant", "reflect", "edge", "wrap"])
        ):
            for last in [(0, 0), (2, 19)]:
                x = rand(*shape)
                pads = [*((draw.randint(0, 4), draw.randint(0, 2)) for _ in shape[1:]), last]
                places = [padded_places(n, *p, name) for n, p in zip(shape, pads)]
                expect = x[np.ix_(*places)] if mode else np.pad(x, pads, constant_values=1.5)
                flat = np.transpose(pads).ravel()
                cases.append(dict(src=x, pads=flat, mode=mode, value=1.5, expect=expect))
        x = rand(5, 6)
        expect = np.pad(x[2:, :-1], [(0, 2), (1, 0)], "wrap")
        cases.append(dict(src=x, pads=[-2, 1, 2, -1], mode=3, expect=expect))
        cases.append(
            dict(src=rand(0, 3), pads=[1, 0, 1, 0], value=2.0, expect=np.full((2, 3), 2.0))
        )
        moves("pad", cases)

    def test_the_value_saturates_to_the_type(self):
        check("std/pad", src=np.uint8([7]), pads=[1, 0], value=300.0, expect=np.uint8([255, 7]))
        check("std/pad", src=[False], pads=[1, 0], value=2.0, expect=[True, False])

    def test_refusals(self):
        refuses("std/pad", "two numbers", src=rand(2, 3), pads=[1, 1])
        refuses("std/pad", "crop more", src=rand(3), pads=[-4, 5])
        refuses("std/pad", "empty axis", src=rand(0), pads=[1, 1], mode=2)
        refuses("std/pad", "mode must", src=rand(3), pads=[1, 1], mode=4)


class Transpose(unittest.TestCase):
    def test_permutations(self):
        cases = []
        for shape in [(), *SHAPES]:
            x = rand(*shape)
            perms = list(itertools.permutations(range(x.ndim)))[:: 7 if x.ndim == 5 else 1]
            cases += [dict(src=x, perm=perm, expect=x.transpose(perm)) for perm in perms]
        moves("transpose", [*cases, dict(src=x, perm=[0, -2, 2, 1, -1], expect=x.swapaxes(1, 3))])

    def test_tiles_of_every_shape(self):
        for shape, perm in [
            ((65, 129), (1, 0)),
            ((2, 3, 31, 47), (0, 2, 3, 1)),
            ((2, 31, 47, 3), (0, 3, 1, 2)),
            ((2100, 2), (1, 0)),
            ((600, 8), (1, 0)),
            ((1, 4200), (1, 0)),
            ((2, 2, 5, 7, 63), (0, 1, 4, 2, 3)),
        ]:
            x = rand(*shape)
            args = dict(src=View(x, offset=1), perm=perm, expect=x.transpose(perm), tol=0)
            result = check("std/transpose", on=Config("nvidia", storage="dense"), **args)
            self.assertEqual(result.dispatches[0].variant, "tiled")
        sweep("std/transpose", **args, runs="tiled default")

    def test_what_tiles_cannot_do(self):
        x = rand(12, 13, 14)
        for src, perm in [(x, (2, 1, 0)), (x, (1, 0, 2)), (View(x, gap=1), (0, 2, 1))]:
            on = Config("nvidia")
            check("std/transpose", src=src, perm=perm, expect=x.transpose(perm), on=on, tol=0)

    def test_refusals(self):
        for perm in ([0, 0], [1], [0, 2], [1, 0, 2]):
            refuses("std/transpose", "each axis of src once", src=rand(2, 3), perm=perm)


class Reshape(unittest.TestCase):
    def test_shapes(self):
        x = rand(2, 3, 4, 12)
        shapes = [[-1], [6, 4, 12], [36, 8], [-1, 9], [2, 2, 2, -1, 3], [288, 1]]
        cases = [dict(src=x, shape=shape, expect=x.reshape(shape)) for shape in shapes]
        cases.append(dict(src=x[0, 0, :1, :1], shape=[], expect=x[0, 0, 0, 0]))
        cases.append(dict(src=rand(0, 3), shape=[5, -1], expect=rand(5, 0)))
        cases.append(dict(src=View(x, order=(0, 3, 1, 2)), shape=[-1], expect=x.ravel()))
        moves("reshape", cases)

    def test_refusals(self):
        for shape in ([5], [4, -1], [0, -1]):
            refuses("std/reshape", "as many elements", src=rand(2, 3), shape=shape)
        refuses("std/reshape", "only one size", src=rand(2, 3), shape=[-1, -1])
        refuses("std/reshape", "at most 5", src=rand(1), shape=[1] * 6)


class Repeat(unittest.TestCase):
    def test_tile(self):
        choices = itertools.product(
            [rand(*shape) for shape in SHAPES], [[3], [2, 1], [2, 1, 2], [0]]
        )
        moves("tile", [dict(src=x, repeats=r, expect=np.tile(x, r)) for x, r in choices])

    def test_expand(self):
        cases = []
        for have, shape in [
            ((), [2, 5]),
            ((3, 1), [2, 1, 6]),
            ((2, 1, 5), [3, 1]),
            ((1, 4), [0, 4]),
        ]:
            x = rand(*have)
            cases.append(dict(src=x, shape=shape, expect=x * np.ones(shape)))
        moves("expand", cases)

    def test_refusals(self):
        refuses("std/expand", "does not broadcast", src=rand(2, 3), shape=[4])
        refuses("std/tile", "negative", src=rand(3), repeats=[-1])
        refuses("std/tile", "dst", src=View(shape=(1 << 16,)), repeats=[1 << 16])


class Blocks(unittest.TestCase):
    def test_both_ways(self):
        spread, gathered = [], []
        for block, channels, crd in itertools.product([1, 2, 3], [1, 3, 8], [False, True]):
            deep = rand(2, 3, 2, channels * block**2)
            if crd:
                cells = deep.reshape(2, 3, 2, channels, block, block).transpose(0, 1, 4, 2, 5, 3)
            else:
                cells = deep.reshape(2, 3, 2, block, block, channels).transpose(0, 1, 3, 2, 4, 5)
            wide = cells.reshape(2, 3 * block, 2 * block, channels)
            spread.append(dict(src=deep, block=block, crd=crd, expect=wide))
            gathered.append(dict(src=wide, block=block, crd=crd, expect=deep))
        moves("depth_to_space", spread)
        moves("space_to_depth", gathered)

    def test_refusals(self):
        refuses("std/depth_to_space", "whole blocks", src=rand(2, 2, 6))
        refuses("std/space_to_depth", "multiples of block", src=rand(2, 3, 1))
        refuses("std/space_to_depth", "block", src=rand(2, 2, 1), block=0)


def parts():
    """Tensors, an axis and the sizes of parts along it."""
    for shape in SHAPES:
        for axis in range(-1, len(shape)):
            for sizes in ([1, 2], [4, 8, 4], [3, 0, 5, 1, 1, 2, 4, 1]):
                whole = list(shape)
                whole[axis] = sum(sizes)
                x = rand(*whole)
                yield x, axis, sizes, np.split(x, np.cumsum(sizes)[:-1], axis)


class Parts(unittest.TestCase):
    def test_concat(self):
        cases = [dict(zip("abcdefgh", p), axis=axis, expect=x) for x, axis, _, p in parts()]
        a, h = rand(2, 3), rand(2, 2)
        moves("concat", [*cases, dict(a=a, b=a, h=h, expect=np.hstack([a, a, h]))])

    def test_split(self):
        cases = [
            dict(src=x, axis=axis, sizes=sizes, expect={f"dst{i}": y for i, y in enumerate(p)})
            for x, axis, sizes, p in parts()
        ]
        moves("split", cases)

    def test_refusals(self):
        a = rand(2, 3)
        refuses("std/concat", "c must have the shape", a=a, b=a, c=rand(3, 3))
        refuses("std/concat", "b must have the shape", a=a, b=rand(3))
        refuses("std/concat", "no such axis", a=a, b=a, axis=2)
        refuses("std/split", "add up", src=a, sizes=[1, 1])
        refuses("std/split", "negative", src=a, sizes=[4, -1])
        refuses("std/split", "one to eight", src=rand(9), sizes=[1] * 9)


class Gather(unittest.TestCase):
    def test_gather(self):
        cases = []
        for shape, among in itertools.product(SHAPES, [(), (5,), (2, 3)]):
            for axis in range(-1, len(shape)) if len(shape) + len(among) <= 6 else []:
                x, size = rand(*shape), shape[axis]
                indices = rand(*among, low=-size, high=size, dtype=np.int32)
                cases.append(dict(src=x, indices=indices, axis=axis, expect=x.take(indices, axis)))
        moves("gather", cases)

    def test_long_rows(self):
        x, indices = rand(2, 9, 261), np.int32([[3, -9, 9], [8, 0, -1]])
        expect = np.where((indices < 9)[..., None], x.take(indices, 1, mode="wrap"), 0)
        on = harness.Config("amd", "f32", "dense", "long_rows")
        check("std/gather", on=on, src=x, indices=indices, axis=1, expect=expect, tol=0)

    def test_gather_elements(self):
        cases = []
        for shape in SHAPES:
            for axis in range(-1, len(shape)):
                x, among = rand(*shape), list(shape)
                among[axis] = 5
                indices = rand(*among, low=-shape[axis], high=shape[axis], dtype=np.int32)
                expect = np.take_along_axis(x, indices, axis)
                cases.append(dict(src=x, indices=indices, axis=axis, expect=expect))
        moves("gather_elements", cases)

    def test_a_bad_index_gives_zero(self):
        x = np.float32([1, 2, 3])
        for op, dtype in itertools.product(["std/gather", "std/gather_elements"], ["i4", "i8"]):
            limits = np.iinfo(dtype)
            # In 64 bits, the last would be 1 if it were cut to 32.
            indices = np.array([3, -4, -3, limits.min, limits.max, limits.max // 2 + 2], dtype)
            check(op, src=x, indices=indices, expect=np.float32([0, 0, 1, 0, 0, 0]), tol=0)

    def test_refusals(self):
        indices = np.zeros((1, 4), np.int32)
        refuses("std/gather", "no such axis", src=rand(3), indices=indices, axis=1)
        refuses("std/gather", "more than 5", src=rand(1, 1, 1, 1, 1), indices=indices)
        refuses("std/gather_elements", "no larger", src=rand(2, 3), indices=indices)


if __name__ == "__main__":
    harness.main()
