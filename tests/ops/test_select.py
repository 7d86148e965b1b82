"""top_k and non_max_suppression, against stable sorts and the greedy loop."""

import itertools
import unittest

import harness
import numpy as np
from harness import Config, View, check, halves, rand, refuses, sweep

DENSE = {"storages": ["dense"]}
PADDING = -(2**31)


def top_k(x, k, axis=-1, smallest=False):
    """Ranks stand for the elements, since NaN and unsigned numbers cannot be negated."""
    ranks = np.unique(x, return_inverse=True)[1].reshape(x.shape)
    order = np.argsort(ranks if smallest else -ranks, axis, kind="stable").take(range(k), axis)
    expect = {"dst": order, "values": np.take_along_axis(x, order, axis)}
    args = {"src": x, "k": k, "axis": axis, "smallest": smallest, "with_values": True}
    return {**args, "expect": expect, "tol": 0}


def both(op, **args):
    """Runs what a CPU and a GPU would choose."""
    for device_class in ("cpu", "nvidia"):
        check(op, on=Config(device_class, storage="dense"), **args)


class TopK(unittest.TestCase):
    def test_every_variant(self):
        sweep("std/top_k", among=DENSE, runs="default bitonic", **top_k(halves(2, 1500), 40))

    def test_real_sizes(self):
        for n, k in [(25200, 300), (150000, 50), (300000, 1)]:
            both("std/top_k", **top_k(halves(1, n), k))

    def test_whole_sorts(self):
        for n in (1, 65, 1024, 1025, 17000):
            both("std/top_k", **top_k(halves(2, n), n, smallest=n % 2))

    def test_sorted_and_equal_elements(self):
        rising = np.arange(2000, dtype=np.float32)
        both("std/top_k", **top_k(np.stack([rising, rising[::-1], 0 * rising]), 70))

    def test_every_axis(self):
        x = halves(2, 3, 70, 2, 5)
        for axis in range(-5, 5):
            both("std/top_k", **top_k(x, 2, axis))

    def test_special_floats(self):
        x = np.tile(np.float32([1, -np.inf, 0.0, np.nan, -0.0, np.inf, -np.nan, -3, 0.0]), 9)
        for smallest in (False, True):
            both("std/top_k", **top_k(x, x.size, smallest=smallest))

    def test_integers(self):
        for dtype in ["i8", *harness.some("top_k", *harness.INTEGERS)]:
            x = np.tile(harness.integers(dtype), 120)
            for smallest in (False, True):
                both("std/top_k", **top_k(x, 1100, smallest=smallest))

    def test_strides_and_long_positions_alone(self):
        x = halves(3, 90)
        args = {"src": View(x, offset=3, order=(1, 0)), "dst": View(gap=1, dtype="i8")}
        both("std/top_k", k=4, expect=top_k(x, 4)["expect"]["dst"], **args)

    def test_nothing(self):
        both("std/top_k", **top_k(halves(3, 100), 0))
        both("std/top_k", **top_k(halves(0, 100), 5))

    def test_refusals(self):
        refuses("std/top_k", "k must", src=rand(2, 3), k=4)
        refuses("std/top_k", "k must", src=rand(2, 3), k=-1)
        refuses("std/top_k", "no such axis", src=rand(2, 3), k=1, axis=2)


def greedy(corners, scores, most, iou_threshold, score_threshold):
    low, high = np.sort(corners.reshape(-1, 2, 2), 1).transpose(1, 0, 2)
    areas = np.prod(high - low, -1)
    order = np.argsort(-scores, kind="stable")
    left = order[scores[order] > score_threshold]
    for _ in range(most):
        if left.size:
            best, left = left[0], left[1:]
            yield best
            sides = np.minimum(high[best], high[left]) - np.maximum(low[best], low[left])
            common = np.prod(np.maximum(sides, 0), -1)
            left = left[common <= iou_threshold * (areas[best] + areas[left] - common)]


def suppression(boxes, scores, most, iou_threshold=0.5, score_threshold=-np.inf, centred=False):
    corners = boxes.astype("f8")
    if centred:
        corners = np.tile(corners[..., :2], 2) + np.tile(corners[..., 2:], 2) * [
            -0.5,
            -0.5,
            0.5,
            0.5,
        ]
    pictures, classes, count = scores.shape
    rows = [
        (n, c, box)
        for n, c in itertools.product(range(pictures), range(classes))
        for box in greedy(corners[n], scores[n, c], most, iou_threshold, score_threshold)
    ]
    dst = np.full((pictures * classes * min(most, count), 3), PADDING)
    dst[: len(rows)] = np.reshape(rows, (-1, 3))
    return {
        "boxes": boxes,
        "scores": scores,
        "max_per_class": most,
        "iou_threshold": iou_threshold,
        "score_threshold": score_threshold,
        "centred": centred,
        "expect": {"dst": dst, "count": np.int32([len(rows)])},
    }


def scene(pictures, classes, count, extent=60):
    """Whole numbers, so that every area is exact. Some boxes are flipped, and some are empty."""
    corners = rand(pictures, count, 2, low=0, high=extent, dtype=np.int32)
    sizes = rand(pictures, count, 2, low=-30, high=30, dtype=np.int32)
    boxes = np.concatenate([corners, corners + sizes], -1).astype(np.float32)
    return boxes, halves(pictures, classes, count, low=0, high=1)


class Suppression(unittest.TestCase):
    OP = "std/non_max_suppression"

    def test_every_variant(self):
        args = suppression(*scene(2, 3, 1100), 400, 0.25, 0.5)
        self.assertIn(PADDING, args["expect"]["dst"])
        sweep(self.OP, among=DENSE, runs="default groups", **args)

    def test_a_detector(self):
        boxes, scores = scene(1, 80, 8400, extent=600)
        scores[:, ::3] /= 2
        both(self.OP, **suppression(boxes, scores, 100, 0.5, 0.96875))
        both(self.OP, **suppression(boxes, scores[:, :2], 300))

    def test_boxes_that_take_two_merges(self):
        both(self.OP, **suppression(*scene(1, 2, 25200), 150, 0.375, 0.75))

    def test_thresholds_and_forms(self):
        boxes, scores = scene(2, 2, 300)
        for iou_threshold, most in [(0.0, 1000), (1.0, 300), (0.5, 1), (0.5, 0)]:
            both(self.OP, **suppression(boxes, scores, most, iou_threshold))
        both(self.OP, **suppression(np.abs(boxes), scores, 50, centred=True))
        both(self.OP, **suppression(boxes, scores, 5, score_threshold=1.0))

    def test_a_suppressed_box_suppresses_nothing(self):
        steps = np.arange(300, dtype=np.float32)
        boxes = np.stack([steps, 0 * steps, steps + 4, 0 * steps + 1], -1)[None]
        args = suppression(boxes, np.ones((1, 1, 300), np.float32), 300)
        self.assertEqual(list(args["expect"]["dst"][:150, 2]), list(range(0, 300, 2)))
        both(self.OP, **args)

    def test_strides_and_float_boxes_beside_halves(self):
        boxes, scores = scene(2, 3, 40)
        args = suppression(boxes + 100000, scores, 10)
        args["boxes"] = View(args["boxes"], order=(0, 2, 1), dtype="f4")
        args["count"] = View(dtype="i8")
        args["scores"] = View(scores, order=(0, 2, 1))
        check(
            self.OP,
            on=Config(precision="mixed", storage="dense"),
            dst=View(gap=1, dtype="i8"),
            **args,
        )

    def test_no_boxes(self):
        both(self.OP, **suppression(*scene(1, 2, 0), 5))

    def test_refusals(self):
        boxes, scores = scene(1, 2, 5)
        refuses(self.OP, "as many", boxes=boxes, scores=scores[..., :4], max_per_class=1)
        args = {"boxes": boxes, "scores": scores}
        refuses(self.OP, "max_per_class", max_per_class=-1, **args)
        refuses(self.OP, "iou_threshold must", max_per_class=1, iou_threshold=1.5, **args)


if __name__ == "__main__":
    harness.main()
