"""Warps and resizes, against OpenCV and exact sums. docs/filters.md states these tolerances."""

import itertools
import unittest

import harness
import native
import numpy as np
from harness import Config, View, refuses
from pictures import cv2, near, picture, pitched, white
from test_resize import cubic

TYPES = ["u1", "u2", "f4"]
# Their places are multiples of 1/32, which is all that OpenCV's warps resolve.
AFFINE = np.float32([[0.875, 0.28125, -4.5], [-0.15625, 1.0625, 2.25]])
PERSPECTIVE = np.float32([[0.9, 0.2, -3], [-0.1, 1.1, 2], [0.002, -0.003, 1]])
PADDING = ["constant", "edge", "symmetric", "wrap", "reflect"]
MARGIN = 260


def sampled(src, x, y, interpolation=1, border=0, value=0.0):
    """Exact weighted sums of one picture, at places that are within the margin."""

    def weights(at, size):
        distances = np.abs(
            (np.rint(at) if interpolation == 0 else at)[..., None]
            - np.arange(-MARGIN, size + MARGIN)
        )
        every = cubic(distances, -0.75) if interpolation == 2 else np.maximum(1 - distances, 0)
        return every @ np.pad(np.eye(size), [(MARGIN, MARGIN), (0, 0)], PADDING[border])

    across, down = weights(x.astype("f8"), src.shape[1]), weights(y.astype("f8"), src.shape[0])
    result = value + np.einsum(
        "hwx,hwy,yxc->hwc", across, down, src - np.float64(value), optimize=True
    )
    return result if src.dtype.kind == "f" else np.clip(result, 0, white(src.dtype))


def places(matrix, height, width):
    y, x = np.mgrid[:height, :width]
    found = np.einsum("ij,jhw->ihw", matrix.astype("f8"), [x, y, np.ones_like(x)])
    return found[:2] / found[2] if len(found) == 3 else found


def smooth(height, width, channels):
    """Bytes that differ from their neighbours by at most 16."""
    y, x, c = np.mgrid[:height, :width, :channels]
    return np.uint8(128 + 60 * np.sin(x / 4 + c) + 60 * np.cos(y / 4))


def chosen(result):
    return result.dispatches[0].variant.split()[0]


def paths():
    """A class, channels, a type, and the variant for those."""
    on_cpu = [
        ("cpu", 1, "u1"),
        ("cpu", 3, "u1"),
        ("cpu", 4, "u2"),
        ("cpu", 3, "f4"),
        ("cpu", 1, "u2"),
    ]
    found = [(*path, f"cpu_{path[1]}") for path in on_cpu if native.BACKEND == "opencl"]
    found += [
        ("nvidia", 1, "u1", "packed_1"),
        ("mali", 3, "u2", "packed_3"),
        ("amd", 4, "u1", "packed_4"),
    ]
    return [*found, ("amd", 2, "f4", "default")]


def slack(dtype):
    return 0.51 if dtype == "u1" else 0.6


class Warps(unittest.TestCase):
    def test_defaults(self):
        src, matrix = smooth(40, 64, 3), cv2.getRotationMatrix2D((30, 20), 17, 1.1)
        expect = cv2.warpAffine(src, matrix, (64, 40), borderMode=1)
        near("std/warp_affine", expect, 1, src=src, matrix=matrix.ravel(), border=1)
        refuses("std/warp_affine", "has no inverse", src=src, matrix=[1.0, 2, 0, 2, 4, 0])
        refuses(
            "std/warp_affine",
            "interpolation must be",
            src=src,
            matrix=AFFINE.ravel(),
            interpolation=3,
        )

    def test_every_form(self):
        for on, channels, dtype, by in paths():
            value = np.float32([0.25, 0.5, 0, 1]) * (white(dtype) + (dtype != "f4"))
            for interpolation, border in itertools.product(range(3), range(5)):
                src = picture(
                    *[(30, 52), (1, 1), (2, 3)][(interpolation * border) % 3], channels, dtype=dtype
                )
                flags, matrix = interpolation | cv2.WARP_INVERSE_MAP, AFFINE.copy()
                if interpolation == 0 and not cv2.__version__.startswith("4."):
                    matrix[:, 2] += 1 / 64  # OpenCV 5 breaks ties in another way.
                expect = cv2.warpAffine(
                    src,
                    matrix,
                    (268, 20),
                    flags=flags,
                    borderMode=border,
                    borderValue=value.tolist(),
                )
                if interpolation == 2 and border >= 3 and not cv2.__version__.startswith("4."):
                    # OpenCV 5.0's cubic misplaces pixels that are far outside.
                    expect = sampled(src, *places(matrix, 20, 268), interpolation, border)
                form = {
                    "interpolation": interpolation,
                    "border": border,
                    "border_value": value,
                    "inverse": True,
                }
                sizes = {"src": pitched(src), "dst": pitched(), "height": 20, "width": 268}
                result = near(
                    "std/warp_affine",
                    np.atleast_3d(expect),
                    1,
                    Config(on),
                    matrix=matrix.ravel(),
                    **form,
                    **sizes,
                )
                self.assertTrue(chosen(result) == by or src.shape[1] == 1)

    def test_perspective(self):
        for on in ["cpu", "nvidia"]:
            src, form = picture(40, 64, 3), {"on": Config(on), "matrix": PERSPECTIVE.ravel()}
            expect = sampled(src, *places(np.linalg.inv(PERSPECTIVE), 40, 64))
            near("std/warp_perspective", expect, 0.51, src=src, **form)
            src = smooth(40, 64, 3)
            expect = cv2.warpPerspective(
                src, PERSPECTIVE, (64, 40), flags=2 | cv2.WARP_INVERSE_MAP, borderMode=4
            )
            near(
                "std/warp_perspective",
                expect,
                1,
                src=src,
                inverse=True,
                interpolation=2,
                border=4,
                **form,
            )

    def test_remap(self):
        for on, channels, dtype, by in paths()[1:]:
            src = picture(2, 9, 30, channels, dtype=dtype)
            maps = np.round(harness.rand(2, 5, 36, 2, low=-3, high=12) * 32) / 32
            maps[:, :2] = np.abs(maps[:, :2]) % 7
            x, y = maps[0, ..., :1].copy(), maps[0, ..., 1:].copy()
            for interpolation in range(3):
                form = {
                    "on": Config(on),
                    "src": pitched(src),
                    "dst": pitched(),
                    "interpolation": interpolation,
                }
                expect = [
                    np.atleast_3d(cv2.remap(*pair, None, interpolation)) for pair in zip(src, maps)
                ]
                result = near("std/remap", np.stack(expect), 1, map=maps, **form)
                self.assertEqual(chosen(result), by)
                expect = [sampled(one, x[..., 0], y[..., 0], interpolation) for one in src]
                near("std/remap", np.stack(expect), slack(dtype), map=x, map_y=y, **form)
        refuses("std/remap", "map needs two channels", src=src, map=x)

    def test_wild_places_are_outside(self):
        wild = np.float32([np.inf, -np.inf, np.nan, 3e9, -3e38, 1])
        maps = np.float32(list(itertools.product(wild, wild))[:32])[None]
        src = np.full((3, 8, 1), 7, "u1")
        for on, interpolation, border in itertools.product(["cpu", "nvidia"], range(3), range(5)):
            expect = np.full((1, 32, 1), 7 if border else 0, "u1")
            near(
                "std/remap",
                expect,
                on=Config(on),
                src=src,
                map=maps,
                interpolation=interpolation,
                border=border,
            )


def coverage(before, after):
    edges = np.arange(after + 1) * before / after
    return np.diff(np.clip(edges[:, None] - np.arange(before), 0, 1), axis=0) * after / before


class Resizes(unittest.TestCase):
    def test_defaults(self):
        src = picture(40, 66, 3)
        for size in [(33, 20), (22, 10), (25, 17), (80, 90)]:
            expect = cv2.resize(src, size, interpolation=cv2.INTER_AREA)
            near("std/resize_area", expect, 1, src=src, width=size[0], height=size[1])
        expect = cv2.resize(src, (25, 17), interpolation=cv2.INTER_NEAREST)
        near("std/resize", expect, src=src, width=25, height=17, coordinates=2, rounding=2)
        refuses("std/resize_area", "at most 2^30", src=src, width=1 << 25, height=1)

    def test_areas(self):
        sizes = [
            ((20, 96), (10, 48)),
            ((37, 9000), (18, 1036)),
            ((5, 17), (13, 40)),
            ((3, 160), (7, 20)),
        ]
        for (on, channels, dtype, by), (before, after) in itertools.product(paths(), sizes):
            src = picture(2, *before, channels, dtype=dtype)
            expect = np.einsum(
                "hy,wx,nyxc->nhwc", *map(coverage, before, after), src, optimize=True
            )
            form = {"src": pitched(src), "dst": pitched(), "height": after[0], "width": after[1]}
            self.assertEqual(
                chosen(near("std/resize_area", expect, slack(dtype), Config(on), **form)), by
            )

    def test_bilinear(self):
        for (on, channels, dtype, by), size in itertools.product(
            paths(), [(48, 10), (20, 33), (1100, 7)]
        ):
            src = picture(20, 96, channels, dtype=dtype)
            if dtype != "f4":
                form = {
                    "src": pitched(src),
                    "dst": pitched(),
                    "width": size[0],
                    "height": size[1],
                    "mode": 1,
                }
                result = near(
                    "std/resize", np.atleast_3d(cv2.resize(src, size)), 1, Config(on), **form
                )
                self.assertEqual(chosen(result), by)


FUSED = """
kiln: 1
pipeline: fused
inputs: {x: {type: tensor, of: uchar}}
steps:
  - {op: std/%s, height: 8, width: 32, src: x, dst: y}}
  - {op: std/cast, with: {src: y, dst: {name: wide, of: float}}}
  - {op: std/mul, with: {a: wide, b: 0.5, dst: z}}
outputs: [z]
"""


class Everywhere(unittest.TestCase):
    def test_storages_and_precisions(self):
        src = picture(8, 40, 3, dtype="f4")
        for on in [*harness.configs("warps", 4)[-4:], Config("cpu", "mixed")]:
            expect = sampled(src, *places(AFFINE, 8, 40))
            near("std/warp_affine", expect, on=on, src=src, matrix=AFFINE.ravel(), inverse=True)
            expect = cv2.resize(src, (16, 3), interpolation=cv2.INTER_AREA)
            near("std/resize_area", expect, on=on, src=src, height=3, width=16)

    def test_planes(self):
        src = picture(8, 40, 6)
        expect = sampled(src, *places(AFFINE, 8, 40))
        near(
            "std/warp_affine",
            expect,
            0.51,
            src=View(src, order=(2, 0, 1)),
            matrix=AFFINE.ravel(),
            inverse=True,
        )

    def test_fusion(self):
        src = picture(16, 64, 3) & 0xFC
        halved = cv2.resize(src, (32, 8), interpolation=cv2.INTER_AREA)
        steps = {
            "resize_area, with: {": halved,
            "resize, with: {mode: 1, ": halved,
            "warp_affine, with: {matrix: [1, 0, -3, 0, 1, -2], ": src[2:10, 3:35],
        }
        for (step, expect), on in itertools.product(steps.items(), ["cpu", "mali"]):
            pipeline = harness.spec(FUSED.replace("%s, ", step), "fused")
            self.assertEqual(len(near(pipeline, expect / 2, on=Config(on), x=src).dispatches), 1)


if __name__ == "__main__":
    harness.main()
