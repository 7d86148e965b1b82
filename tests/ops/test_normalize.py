"""Softmax and the norms."""

import itertools
import unittest

import harness
import numpy as np
from harness import Config, View, check, rand, refuses, spec, sweep

GPU = Config("nvidia")
FORMS = (Config("cpu"), GPU, Config(variant="default"))
SHORT_ROWS = "cpu held_subgroups:subgroups held_warp:ptx held staged streamed team default"
IMAGES = Config("mali", "mixed", "image2d")


def log_softmax(x, axis=-1):
    with np.errstate(invalid="ignore"):
        shifted = x.astype("f8") - x.max(axis, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis, keepdims=True))


def softmax(src, axis=-1):
    return np.exp(log_softmax(src, axis))


def standardized(x, axes, epsilon=1e-5):
    x = x.astype("f8")
    return (x - x.mean(axes, keepdims=True)) / np.sqrt(x.var(axes, keepdims=True) + epsilon)


class Softmax(unittest.TestCase):
    def test_every_variant(self):
        x = rand(2, 3, 8, low=-9, high=-1)
        sweep("std/softmax", softmax, src=x, sample=2, runs=SHORT_ROWS)
        x = rand(300001)
        but = "default" if harness.is_mesa() else ""
        sweep(
            "std/softmax",
            softmax(x),
            src=x,
            sample=0,
            runs="cpu long_rows:ptx split team default",
            but=but,
        )

    def test_a_retired_name(self):
        on = Config("nvidia", storage="dense", variant="held_together")
        for shape, successor in {(9000, 4): "split", (300, 36): "team"}.items():
            x = rand(*shape)
            result = check("std/softmax", src=x, axis=0, expect=softmax(x, 0), on=on)
            self.assertEqual(result.dispatches[0].variant, successor)

    def test_every_axis(self):
        x = rand(2, 3, 4, 2, 6, low=-8, high=8)
        for axis, on in itertools.product(range(-1, 4), (*FORMS, IMAGES)):
            check("std/softmax", softmax, on, src=x, axis=axis)
            check("std/log_softmax", src=x, axis=axis, expect=log_softmax(x, axis))

    def test_ragged_lines(self):
        sizes = [(1, 1), (9, 197), (300, 36), (3, 8192), (3, 8193), (4100, 5), (4100, 64)]
        for shape, axis, on in itertools.product(sizes, (1, 2), FORMS):
            x = rand(2, *shape)
            check("std/softmax", src=x, axis=axis, expect=softmax(x, axis), on=on)

    def test_extreme_values(self):
        x = rand(6, 37)
        x[0] += 10000
        x[1, :36], x[2], x[3, 7], x[4, 36], x[5] = -np.inf, -np.inf, np.inf, np.nan, -3e38
        for on in FORMS:
            check("std/softmax", src=x, expect=softmax(x), floor=0, on=on)
            check("std/softmax", src=x.T.copy(), axis=0, expect=softmax(x).T, floor=0, on=on)
        check("std/log_softmax", src=x, expect=log_softmax(x))

    def test_views_and_empty_axes(self):
        x, empty = rand(3, 4, 8), np.zeros((3, 0), "f4")
        for view, on in itertools.product(({"offset": 1}, {"gap": 3}), FORMS):
            check("std/softmax", src=View(x, **view), expect=softmax(x), on=on)
            check("std/softmax", src=x, dst=View(**view), axis=1, expect=softmax(x, 1), on=on)
        for axis in (0, 1):
            check("std/softmax", src=empty, axis=axis, expect=empty)
        refuses("std/softmax", "must be an axis of src", src=x, axis=3)


class Norms(unittest.TestCase):
    def test_layer_norm_in_every_variant(self):
        x, scale, bias = rand(2, 3, 8, 7), rand(8, 7), rand(8, 7)
        expect = standardized(x, (2, 3)) * scale + bias
        args = {"src": x, "scale": scale, "bias": bias, "axis": 2}
        sweep("std/layer_norm", expect, **args, sample=1, runs=SHORT_ROWS)

    def test_subgroups(self):
        on = Config("intel", variant="held_subgroups")
        for length in (8, 296, 4000):
            x = rand(3, length)
            check("std/layer_norm", src=x, expect=standardized(x, 1), on=on)
            check("std/softmax", src=x, expect=softmax(x), on=on)

    def test_layer_norm_shapes_and_options(self):
        for shape, on in itertools.product([(3, 1), (5, 768), (2, 1001), (2, 40000)], FORMS):
            x, vector = rand(*shape), rand(shape[1])
            plain = standardized(x, 1, 0.25)
            case = {"src": x, "epsilon": 0.25, "on": on}
            check("std/layer_norm", **case, expect=plain)
            check("std/layer_norm", **case, scale=View(vector, offset=1), expect=plain * vector)
            check("std/layer_norm", **case, bias=vector, expect=plain + vector)

    def test_variance_far_from_zero(self):
        # The mean of the squares less the square of the mean would be wrong in its first digit.
        x = rand(3, 1000) + np.float32(4096)
        for on in FORMS:
            check("std/layer_norm", src=x, expect=standardized(x, 1), tol=100, on=on)
            constant = np.full((2, 33), 1e20, "f4")
            check("std/layer_norm", src=constant, expect=np.zeros((2, 33)), on=on)

    def test_rms_norm_squares_halves_as_floats(self):
        x, scale = rand(3, 2, 9, low=-900, high=900), rand(2, 9)
        expect = x / np.sqrt(np.mean(x.astype("f8") ** 2, (1, 2), keepdims=True) + 1e-5) * scale
        for on in (Config("cpu"), Config("nvidia", "mixed"), IMAGES):
            check("std/rms_norm", src=x, scale=scale, axis=-2, expect=expect, on=on)

    def test_instance_norm(self):
        shapes = [(2, 9, 5), (2, 5, 6, 1), (1, 70, 70, 8), (2, 2, 3, 4, 36)]
        for shape, on in itertools.product(shapes, (*FORMS[:2], IMAGES)):
            x, scale, bias = rand(*shape), rand(shape[-1]), rand(shape[-1])
            expect = standardized(x, tuple(range(1, x.ndim - 1))) * scale + bias
            check("std/instance_norm", src=x, scale=scale, bias=bias, expect=expect, on=on)

    def test_group_norm(self):
        cases = {(2, 19, 5): 5, (3, 4, 9, 6): 2, (1, 70, 70, 8): 1, (2, 2, 3, 4, 36): 4}
        for (shape, groups), on in itertools.product(cases.items(), (Config(), IMAGES)):
            x, scale, bias = rand(*shape, low=1, high=5), rand(shape[-1]), rand(shape[-1])
            grouped = x.reshape(shape[0], -1, groups, shape[-1] // groups)
            plain = standardized(grouped, (1, 3)).reshape(shape)
            args = {"src": x, "groups": groups, "on": on}
            check("std/group_norm", **args, scale=scale, bias=bias, expect=plain * scale + bias)
        check("std/group_norm", src=View(x, order=(0, 4, 1, 2, 3)), groups=groups, expect=plain)
        check("std/group_norm", src=x[:, :0], groups=groups, expect=x[:, :0])
        refuses("std/group_norm", "groups must divide", src=x, groups=5)
        refuses("std/group_norm", "groups must divide", src=x, groups=0)

    def test_batch_norm(self):
        x, scale, bias, mean = rand(2, 3, 4, 5), rand(5), rand(5), rand(5)
        variance = rand(5, low=0.1)
        expect = (x - mean) / np.sqrt(variance.astype("f8")) * scale + bias
        statistics = {"scale": scale, "bias": bias, "mean": mean, "variance": variance}
        runs = "strided default"
        sweep("std/batch_norm", expect, src=x, **statistics, epsilon=0.0, sample=1, runs=runs)

    def test_refusals(self):
        x = rand(2, 3, 4)
        refuses("std/layer_norm", "scale must have the shape", src=x, scale=rand(3, 4))
        refuses("std/layer_norm", "bias must have the shape", src=x, bias=rand(4), axis=1)
        refuses("std/instance_norm", "one element for each channel", src=x, bias=rand(3))

    def test_later_steps_are_fused(self):
        op = spec(
            """
            kiln: 1
            pipeline: residual
            inputs: {x: tensor, other: tensor}
            steps:
              - {op: std/layer_norm, with: {src: x, axis: 1, dst: normal}}
              - {op: std/add, with: {a: normal, b: other, dst: y}}
            outputs: [y]
            """,
            "residual",
        )
        for shape, on in itertools.product([(2, 3, 20), (2, 5, 7), (3, 50)], FORMS[:2]):
            x, other = rand(*shape), rand(*shape)
            expect = standardized(x, tuple(range(1, x.ndim))) + other
            result = check(op, x=x, other=other, expect=expect, on=on)
            self.assertEqual(len(result.dispatches), 1)


if __name__ == "__main__":
    harness.main()
