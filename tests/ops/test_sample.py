"""grid_sample and roi_align, against sums over every pixel."""

import itertools
import math
import unittest

import harness
import numpy as np
from harness import Config, View, check, halves, rand, refuses, sweep
from test_resize import cubic

MARGIN = 40


def grid_weights(places, size, mode, padding, align_corners):
    """For each place, the weight of each pixel of an axis. NumPy does the padding."""
    at = (places + 1) / 2 * (size - 1) if align_corners else ((places + 1) * size - 1) / 2
    pixels = np.arange(-MARGIN, size + MARGIN)
    distances = np.abs((np.rint(at) if mode == 0 else at)[..., None] - pixels)
    weights = cubic(distances, -0.75) if mode == 2 else np.maximum(1 - distances, 0)
    form = ["constant", "edge", "reflect" if align_corners else "symmetric"][padding]
    return weights @ np.pad(np.eye(size), [(MARGIN, MARGIN), (0, 0)], form)


def grid_case(x, grid, mode=1, padding=0, align_corners=False):
    weights = [
        grid_weights(grid[..., i].astype("f8"), x.shape[-2 - i], mode, padding, align_corners)
        for i in range(grid.shape[-1])
    ]
    form = "nhwx,nhwy,nyxc->nhwc" if x.ndim == 4 else "ndhwx,ndhwy,ndhwz,nzyxc->ndhwc"
    args = {"mode": mode, "padding": padding, "align_corners": align_corners}
    return {"src": x, "grid": grid, **args, "expect": np.einsum(form, *weights, x), "floor": 1}


FORMS = list(itertools.product(range(3), range(3), [False, True]))


class GridSample(unittest.TestCase):
    def test_every_variant(self):
        sweep("std/grid_sample", **grid_case(halves(2, 5, 6, 22), halves(2, 3, 7, 2)))

    def test_every_form(self):
        grid = halves(2, 6, 9, 2, low=-4, high=4)
        grid[0] = np.round(grid[0] * 4) / 8  # Ties and edges.
        for x, form in itertools.product([halves(2, 4, 5, 3), halves(2, 1, 2, 5)], FORMS):
            check("std/grid_sample", **grid_case(x, grid, *form))

    def test_volumes(self):
        x, grid = halves(2, 3, 4, 5, 6), halves(2, 2, 3, 4, 3)
        for form in FORMS:
            check("std/grid_sample3d", **grid_case(x, grid, *form))

    def test_a_float_grid_beside_halves(self):
        args = grid_case(halves(1, 2, 900, 1), np.random.default_rng(1).random((1, 1, 50, 2), "f4"))
        args["grid"] = View(args["grid"], dtype="f4")
        check("std/grid_sample", on=Config(precision="mixed"), **args)

    def test_wild_places_read_nothing_outside(self):
        x = np.ones((1, 3, 4, 1), np.float32)
        grid = np.float32([[[[np.inf, 0], [-np.inf, 6e4], [np.nan, 0], [0, -6e4]]]])
        for mode, padding, align_corners in FORMS:
            args = {"mode": mode, "padding": padding, "align_corners": align_corners}
            expect = np.full((1, 1, 4, 1), float(padding > 0))
            check("std/grid_sample", src=x, grid=grid, expect=expect, **args)

    def test_refusals(self):
        x, grid = rand(1, 2, 2, 1), rand(1, 2, 2, 2)
        refuses("std/grid_sample", "mode must", src=x, grid=grid, mode=3)
        refuses("std/grid_sample", "padding must", src=x, grid=grid, padding=3)
        refuses("std/grid_sample", "needs a grid", src=x, grid=rand(2, 2, 2, 2))
        refuses("std/grid_sample", "empty picture", src=rand(1, 0, 2, 1), grid=grid)


def bin_weights(start, end, bins, samples, size, aligned):
    """By bin and sample, the weight of each pixel of an axis."""
    extent = end - start if aligned else max(end - start, 1)
    samples = samples or max(math.ceil(extent / bins), 0)
    at = start + (np.arange(bins * samples) + 0.5) * extent / max(bins * samples, 1)
    weights = np.maximum(1 - np.abs(np.clip(at, 0, size - 1)[:, None] - np.arange(size)), 0)
    return (weights * ((at >= -1) & (at <= size))[:, None]).reshape(bins, samples, size)


def roi_case(x, boxes, pictures, height, width, samples=0, aligned=True, mode=0, scale=0.5):
    expect = np.zeros((len(boxes), height, width, x.shape[-1]))
    for out, box, n in zip(expect, boxes.astype("f8") * scale - aligned / 2, pictures, strict=True):
        rows = bin_weights(*box[1::2], height, samples, x.shape[1], aligned)
        columns = bin_weights(*box[::2], width, samples, x.shape[2], aligned)
        if not (0 <= n < len(x) and rows.size and columns.size):
            continue
        if mode == 0:
            out[:] = np.einsum("hy,wx,yxc->hwc", rows.mean(1), columns.mean(1), x[n])
        else:
            out[:] = np.einsum("hy,wx,yxc->yxhwc", rows.max(1), columns.max(1), x[n]).max((0, 1))
    args = {"height": height, "width": width, "samples": samples, "aligned": aligned}
    args |= {"src": x, "boxes": boxes, "pictures": pictures, "mode": mode, "scale": scale}
    return {**args, "expect": expect, "floor": 1}


def some_boxes(count):
    """Some cross the edges, and some are flipped."""
    corners = halves(count, 2, low=-8, high=20)
    boxes = np.concatenate([corners, corners + halves(count, 2, low=-2, high=24)], -1)
    return boxes.astype("f2").astype("f4"), rand(count, low=0, high=2, dtype=np.int32)


class RoiAlign(unittest.TestCase):
    def test_every_variant(self):
        sweep("std/roi_align", **roi_case(halves(2, 9, 11, 22), *some_boxes(6), 3, 2))

    def test_every_form(self):
        boxes, pictures = some_boxes(20)
        boxes[0] = [2, 2, 16, 8]  # Bins of whole pixels.
        for samples, aligned, mode in itertools.product([0, 1, 3], [False, True], [0, 1]):
            x = halves(2, 9, 11, 3, low=0.5 if mode else -2)
            check("std/roi_align", **roi_case(x, boxes, pictures, 3, 7, samples, aligned, mode))

    def test_the_largest_of_negative_corners(self):
        x, boxes = -np.ones((1, 4, 4, 1), np.float32), np.float32([[1, 1, 3, 3], [-8, 1, 3, 3]])
        args = {"src": x, "boxes": boxes, "pictures": np.int32([0, 0]), "height": 1, "width": 1}
        expect = np.reshape([-0.25, 0], (2, 1, 1, 1))
        check("std/roi_align", mode=1, aligned=False, expect=expect, **args)

    def test_pictures_that_are_not_there(self):
        pictures = np.int64([-1, 1, 2, -(2**31), 2**32])
        check("std/roi_align", **roi_case(halves(2, 9, 11, 3), some_boxes(5)[0], pictures, 2, 2))

    def test_huge_boxes_end_quickly(self):
        x, on = halves(1, 9, 11, 3, low=1e4, high=2e4), Config(precision="f32")
        boxes = np.float32([[-3001, -801, 1999, 1201]])
        check("std/roi_align", on=on, **roi_case(x, boxes, np.int32([0]), 1, 1))
        boxes = np.float32([[-1e15, -1e15, 1e15, 1e15], [0, 0, np.inf, 5], [np.nan, 0, 5, 5]])
        args = {"src": x, "boxes": boxes, "pictures": np.int32([0] * 3), "height": 2, "width": 2}
        check("std/roi_align", on=on, expect=np.zeros((3, 2, 2, 3)), floor=1, **args)

    def test_refusals(self):
        args = {"src": rand(1, 2, 2, 1), "boxes": rand(2, 4), "height": 1, "width": 1}
        refuses("std/roi_align", "needs a picture", pictures=np.int32([0]), **args)
        refuses("std/roi_align", "samples must", pictures=np.int32([0, 0]), samples=-1, **args)
        refuses("std/roi_align", "mode must", pictures=np.int32([0, 0]), mode=2, **args)


if __name__ == "__main__":
    harness.main()
