"""Filters of pictures, against OpenCV. docs/filters.md states these tolerances."""

import itertools
import unittest

import harness
import native
import numpy as np
from harness import Config, View, refuses
from pictures import cv2, near, picture, pitched, white

TYPES = ["u1", "u2", "f4"]
BORDERS, UNWRAPPED = range(5), [0, 1, 2, 4]


def bordered(function, src, border, value=0, margin=64):
    """OpenCV's result for each picture. It pads first, since its filters lack some borders."""
    if src.ndim == 4:
        return np.stack([bordered(function, one, border, value, margin) for one in src])
    padded = cv2.copyMakeBorder(src, *[margin] * 4, border, value=[value] * 4)
    return np.atleast_3d(function(np.atleast_3d(padded)))[margin:-margin, margin:-margin]


def exactly(function, dtype):
    """The function in doubles, where OpenCV would work in fixed point."""

    def rounded(src):
        result = function(src.astype("f8"))
        if np.dtype(dtype).kind == "f":
            return result
        return np.clip(result, np.iinfo(dtype).min, np.iinfo(dtype).max)

    return rounded


def separable_filter(src, kernel_x, kernel_y, delta=0.0, border=4):
    def function(x):
        return cv2.sepFilter2D(x, -1, kernel_x, kernel_y, delta=delta)

    return bordered(exactly(function, src.dtype), src, border)


def gaussian_blur(src, size=0, sigma=0.0, size_y=0, sigma_y=0.0, border=4):
    sizes = [size, size_y or size]
    for axis, deviation in enumerate([sigma, sigma_y or sigma]):
        sizes[axis] = sizes[axis] or round(deviation * (6 if src.dtype == "u1" else 8) + 1) | 1
    return bordered(
        lambda x: cv2.GaussianBlur(x.astype("f8"), sizes, sigma, sigmaY=sigma_y), src, border
    )


def box_filter(src, size, size_y=0, normalize=True, border=4):
    def function(x):
        return cv2.boxFilter(x, -1, (size, size_y or size), normalize=normalize)

    return bordered(exactly(function, src.dtype), src, border)


def sobel(src, dx, dy, size=3, scale=1.0, delta=0.0, border=4, dtype="f4"):
    def function(x):
        return cv2.Sobel(x, -1, dx, dy, ksize=size, scale=scale, delta=delta)

    return bordered(exactly(function, dtype), src, border)


def morphology(function):
    def reference(src, size=3, size_y=0, element=None, border=0, border_value=None):
        shape = np.ones((size_y or size, size), "u1") if element is None else element
        neutral = white(src.dtype) if function is cv2.erode else 0
        value = neutral if border_value is None else border_value
        return bordered(lambda x: function(x, shape), src, border, value)

    return reference


def median_blur(src, size, border=1):
    def function(x):
        if size <= 5 or x.dtype == "u1" and x.shape[2] != 2:
            return cv2.medianBlur(x, size)
        x = np.pad(x, [(size // 2,) * 2] * 2 + [(0, 0)])
        return np.median(np.lib.stride_tricks.sliding_window_view(x, (size, size), (0, 1)), (3, 4))

    return bordered(function, src, border, margin=size)


def bilateral_filter(src, sigma_color, sigma_space, size=0, border=4):
    """By the definition, since OpenCV lacks ushort and a fourth channel."""
    radius = max(size // 2 if size else round(1.5 * sigma_space), 1)

    def function(x):
        x, total, weights = x.astype("f8"), 0, 0
        for shift in itertools.product(range(-radius, radius + 1), repeat=2):
            if (away := shift[0] ** 2 + shift[1] ** 2) <= radius**2:
                moved = np.roll(x, shift, (0, 1))
                unlike = np.abs(moved - x).sum(-1, keepdims=True) / sigma_color
                weight = np.exp(-0.5 * (away / sigma_space**2 + unlike**2))
                total, weights = total + weight * moved, weights + weight
        return total / weights

    return bordered(function, src, border, margin=radius)


erode, dilate = morphology(cv2.erode), morphology(cv2.dilate)
EXACT = {"erode", "dilate", "median_blur"}


def agrees(op, src, on=None, by=None, view=pitched, dtype=None, **args):
    """`on` is a class or a `Config`, and `by` the variant that must be chosen."""
    expect = globals()[op](src, **args, **({"dtype": dtype} if dtype else {}))
    out = View(dtype=dtype) if dtype else view()
    on = Config(on) if isinstance(on, str) else on
    within = 0 if op in EXACT else 0.51 if src.dtype == "u1" else 0.6
    if op == "sobel" and not dtype:  # Floats are held to a share of white.
        args["scale"] = args.get("scale", 1.0) / np.abs(expect).max()
        expect = sobel(src, **args)
    result = near(f"std/{op}", expect, within, on, src=view(src), dst=out, **args)
    chosen = result.dispatches[0].variant.split()[0]
    assert by in (None, chosen.replace("ptx", "strip")), f"{chosen} ran, not {by}"


def odd(array=None):
    return pitched(array, 1, 1)


def weights(count):
    return harness.rand(count, low=-0.3, high=1) * np.float32(2.5 / count)


def windows(size):
    """Each separable op, with a square window."""
    return {
        "separable_filter": {"kernel_x": weights(size), "kernel_y": weights(size), "delta": 0.25},
        "gaussian_blur": {"size": size, "sigma": 1.1},
        "box_filter": {"size": size},
        "sobel": {"dx": 1, "dy": 0, "size": size},
        "erode": {"size": size},
        "dilate": {"size": size},
    }


class Defaults(unittest.TestCase):
    """Bytes, against the very call that a user would have made."""

    def test_blurs(self):
        src = picture(21, 48, 3)
        near("std/gaussian_blur", cv2.GaussianBlur(src, (5, 5), 0), 1, src=src, size=5)
        near("std/gaussian_blur", cv2.GaussianBlur(src, (0, 0), 2.0), 1, src=src, sigma=2.0)
        near("std/median_blur", cv2.medianBlur(src, 3), src=src, size=3)
        src = picture(240, 320, 3)  # OpenCV's weights for bytes have 8 bits.
        near("std/gaussian_blur", cv2.GaussianBlur(src, (0, 0), 3.0), 2, src=src, sigma=3.0)

    def test_the_others(self):
        src, x, y = picture(21, 48, 3), weights(5), weights(3)
        near("std/box_filter", cv2.blur(src, (4, 4)), 1, src=src, size=4)
        near(
            "std/separable_filter",
            cv2.sepFilter2D(src, -1, x, y),
            1,
            src=src,
            kernel_x=x,
            kernel_y=y,
        )
        near(
            "std/sobel", cv2.Sobel(src, cv2.CV_16S, 1, 0), src=src, dx=1, dy=0, dst=View(dtype="i2")
        )
        near("std/erode", cv2.erode(src, None), src=src)
        near("std/dilate", cv2.dilate(src, None), src=src)
        expect = cv2.bilateralFilter(src, 9, 75, 75)
        near("std/bilateral_filter", expect, 1, src=src, size=9, sigma_color=75.0, sigma_space=75.0)

    def test_refusals(self):
        src = picture(4, 4, 1)
        refuses("std/gaussian_blur", "give a size or a sigma", src=src)
        refuses("std/gaussian_blur", "sizes must be odd", src=src, size=4)
        refuses("std/gaussian_blur", "from 1 to 127 pixels", src=src, sigma=1e30)
        refuses("std/gaussian_blur", "border must be", src=src, size=3, border=5)
        refuses("std/gaussian_blur", "src needs a height", src=src[..., 0], size=3)
        refuses("std/median_blur", "size must be odd", src=src, size=2)
        refuses("std/median_blur", "from 1 to 127 pixels", src=src, size=129)


class Separable(unittest.TestCase):
    def test_strips(self):
        """Each op, type and class takes its turn among the windows and channels."""
        turns = itertools.cycle(itertools.product(windows(3), TYPES))
        for size, channels, on in itertools.product([3, 5], [1, 2, 3, 4], ["nvidia", "mali"]):
            for op, dtype in [next(turns) for _ in range(18 if harness.EVERYTHING else 1)]:
                for border, shape in zip(UNWRAPPED, [(19, 32), (2, 9, 48), (3, 8), (70, 64)]):
                    src, by = (
                        picture(*shape, channels, dtype=dtype),
                        f"strip_{size}x{size}_{channels}",
                    )
                    agrees(op, src, on, by, border=border, **windows(size)[op])

    def test_strips_of_integers(self):
        """NVIDIA's driver has code of its own for these."""
        forms = [*itertools.product([3, 5], [1, 3, 4], ["u1"]), (3, 1, "u2"), (5, 3, "u2")]
        for (size, channels, dtype), op in itertools.product(forms, ["separable_filter", "erode"]):
            for border in UNWRAPPED:
                src = picture(2, 11, 16 + 32 * (border % 2), channels, dtype=dtype)
                agrees(
                    op,
                    src,
                    "nvidia",
                    f"strip_{size}x{size}_{channels}",
                    border=border,
                    **windows(size)[op],
                )
        agrees("dilate", picture(9, 32, 3), "nvidia", "strip_5x5_3", size=5, border_value=200.0)
        agrees(
            "sobel", picture(9, 32, 1), "nvidia", "strip_3x3_1", dx=1, dy=1, scale=99.0, dtype="i2"
        )

    def test_tiles(self):
        for channels, by, dtype in [
            (1, "tiles_1", "u1"),
            (3, "tiles_3", "u2"),
            (2, "default", "f4"),
        ]:
            for border, shape in zip(BORDERS, [(9, 401), (2, 6, 7), (1, 1), (3, 2), (2, 5)]):
                src = picture(*shape, channels, dtype=dtype)
                kernels = {"kernel_x": weights(12), "kernel_y": weights(7)}
                agrees("separable_filter", src, "nvidia", by, odd, border=border, **kernels)
                agrees(
                    "dilate",
                    src,
                    "mali",
                    by.replace("default", "tiles"),
                    odd,
                    size=4,
                    size_y=9,
                    border=border,
                )
        agrees("box_filter", picture(5, 150, 1), "amd", "tiles_1", size=127)

    @harness.only_on("opencl", "the variants for CPUs")
    def test_lines(self):
        shapes = [(19, 1500, 3), (2, 3, 64, 1), (1, 16, 4), (9, 33, 2), (2, 4200, 1)]
        for dtype, (border, shape) in itertools.product(TYPES, zip(BORDERS, shapes)):
            src, kernels = (
                picture(*shape, dtype=dtype),
                {"kernel_x": weights(40), "kernel_y": weights(5)},
            )
            agrees("separable_filter", src, "cpu", "cpu", odd, border=border, delta=3.0, **kernels)
            agrees("erode", src, "cpu", "cpu", odd, size=2, size_y=5, border=border)
        agrees("erode", picture(5, 70, 1), "cpu", "cpu", border_value=-7.0)
        agrees("box_filter", picture(3, 1024, 4), "cpu", "cpu", size=127)

    def test_gaussian_weights(self):
        forms = [{"size": size} for size in (1, 3, 5, 7, 9, 11)]
        forms += [
            {"sigma": 1.3, "sigma_y": 3.0},
            {"size": 3, "size_y": 13},
            {"size": 7, "sigma": 1e-9},
        ]
        for form, dtype in itertools.product(forms, ["u1", "f4"]):
            agrees("gaussian_blur", picture(14, 70, 1, dtype=dtype), **form)

    def test_sobel_weights(self):
        forms = [
            (1, 0, 1),
            (2, 1, 1),
            (0, 1, -1),
            (1, 0, -1),
            (2, 0, 3),
            (1, 3, 5),
            (2, 5, 7),
            (3, 1, 31),
        ]
        for dx, dy, size in forms:
            agrees("sobel", picture(9, 70, 1), dx=dx, dy=dy, size=size)
        agrees("sobel", picture(9, 70, 1, dtype="u2"), dx=0, dy=1, scale=0.5, delta=9.0, dtype="i2")
        refuses("std/sobel", "below the window's size", src=picture(4, 4, 1), dx=3, dy=0)
        refuses("std/sobel", "only a first derivative", src=picture(4, 4, 1), dx=1, dy=1, size=-1)

    def test_sums_saturate(self):
        for on in ["cpu", "nvidia"]:
            agrees("box_filter", picture(6, 64, 1) // 5, on, size=3, normalize=False)

    def test_infinity_stays_in_its_windows(self):
        src = np.zeros((9, 64, 1), "f4")
        src[4, 9] = np.inf
        for on, size in [("cpu", 3), ("nvidia", 3), ("nvidia", 2)]:
            expect = cv2.dilate(src, np.ones((size, size), "u1"))[..., None]
            near("std/box_filter", expect, on=Config(on), src=src, size=size)


class Windows(unittest.TestCase):
    SHAPES = ((7, 1400, 3), (2, 5, 30, 1), (1, 20, 4), (2, 21, 2), (9, 40, 1))
    SMALL = ((7, 9, 3), (2, 5, 3, 1), (1, 1, 4), (2, 1, 2), (3, 2, 1))

    @harness.only_on("opencl", "the variants for CPUs")
    def test_medians_on_cpus(self):
        for size, dtype in itertools.product([3, 5, 7], TYPES):
            for border, shape in zip(BORDERS, self.SHAPES):
                by = "cpu" if size == 7 else f"cpu_{size}x{size}"
                agrees(
                    "median_blur",
                    picture(*shape, dtype=dtype),
                    "cpu",
                    by,
                    odd,
                    size=size,
                    border=border,
                )

    def test_medians(self):
        for size, dtype in itertools.product([3, 5, 7], TYPES):
            for border, shape in zip(BORDERS, self.SMALL):
                by = {3: "network_3x3", 5: "replicated_5x5" if border == 1 else "network_5x5"}.get(
                    size, "default"
                )
                src = harness.halves(*shape) if dtype == "f4" else picture(*shape, dtype=dtype)
                agrees("median_blur", src, "mali", by, odd, size=size, border=border)
        agrees("median_blur", picture(20, 20, 1), "mali", "default", size=17)

    def test_medians_in_strips(self):
        for (channels, dtype), border in itertools.product(
            zip([1, 2, 3, 4], [*TYPES[::-1], "u2"]), UNWRAPPED
        ):
            src = picture(2, 19, 48, channels, dtype=dtype)
            agrees("median_blur", src, "nvidia", f"strip_3x3_{channels}", size=3, border=border)

    def test_structuring_elements(self):
        disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 7))
        ragged = np.uint8([[0, 9, 0, 0], [1, 0, 0, 1]])
        on_cpu = "cpu_shaped" if native.BACKEND == "opencl" else None
        for border, large, small in zip(BORDERS, self.SHAPES, self.SMALL):
            agrees("erode", picture(*large), "cpu", on_cpu, odd, element=disc, border=border)
            by = "default" if small[-1] == 2 else f"planes_{small[-1]}"
            src = picture(*small, dtype="f4")
            agrees("dilate", src, "amd", by, odd, element=ragged, border=border)
        agrees("erode", picture(35, 70, 1), "amd", "planes_1", element=disc)

    def test_bilateral(self):
        roomy = native.BACKEND == "opencl" and native.device().device_class == "cpu"
        classes = ["cpu", "mali"] if roomy else ["mali"]  # A CPU's tiles pass a GPU's local memory.
        for on, (channels, dtype) in itertools.product(classes, zip([1, 3, 4, 2], [*TYPES, "u1"])):
            by = "default" if channels == 2 else f"{on.replace('mali', 'planes')}_{channels}"
            for border, shape in zip(BORDERS, [(35, 131), (2, 5, 6), (1, 1), (2, 3), (3, 17)]):
                sigmas = {
                    "sigma_color": 0.3 * channels * white(dtype),
                    "sigma_space": 1 + border / 2,
                }
                agrees(
                    "bilateral_filter",
                    picture(*shape, channels, dtype=dtype),
                    on,
                    by,
                    odd,
                    border=border,
                    **sigmas,
                )
        refuses(
            "std/bilateral_filter",
            "must be positive",
            src=picture(2, 2, 1),
            sigma_color=0.0,
            sigma_space=1.0,
        )


EACH_KIND = {
    "gaussian_blur": {"size": 3},
    "erode": {"size": 2},
    "median_blur": {"size": 3},
    "bilateral_filter": {"size": 3, "sigma_color": 0.5, "sigma_space": 2.0},
}
FUSED = """
kiln: 1
op: swapped
args: {src: {type: tensor, of: uchar}}
elementwise: in_out_value = in_out_value.zyxw;
---
kiln: 1
op: halved
args: {src: {type: tensor, of: uchar}}
elementwise: in_out_value >>= (uchar)1;
---
kiln: 1
pipeline: fused
inputs: {x: {type: tensor, of: uchar}}
steps:
  - {op: std/%s, with: {src: x, dst: y, %s}}
  - %s
outputs: [z]
"""
TAILS = {
    "{op: std/bitwise_not, with: {src: y, dst: z}}": np.invert,
    "{op: halved, with: {src: y, dst: z}}": lambda y: y >> 1,
    "{op: swapped, with: {src: y, dst: z}}": lambda y: y[..., ::-1],
    "{op: std/cast, with: {src: y, dst: {name: z, of: float}}}": lambda y: y.astype("f4"),
}


class Everywhere(unittest.TestCase):
    def test_storages_and_precisions(self):
        for op, args in EACH_KIND.items():
            for on in harness.configs(op, 3)[-3:] + [
                Config("amd", "mixed"),
                Config("cpu", "mixed"),
            ]:
                agrees(op, picture(2, 6, 24, 3, dtype="f4"), on, view=View, **args)

    def test_planes_and_many_channels(self):
        planar = lambda array=None: View(array, order=(2, 0, 1))  # noqa: E731
        for op in ["erode", "median_blur"]:
            src = picture(5, 20, 7)
            expect = np.dstack(
                [globals()[op](src[..., c : c + 1].copy(), size=3) for c in range(7)]
            )
            near(f"std/{op}", expect, src=planar(src), size=3)

    def test_empty_pictures(self):
        for (op, args), shape in itertools.product(EACH_KIND.items(), [(0, 64, 1), (4, 0, 1)]):
            near(f"std/{op}", np.zeros(shape, "u1"), src=np.zeros(shape, "u1"), **args)

    def test_fusion(self):
        src = picture(6, 32, 3)
        for op, (tail, function), on in itertools.product(
            ["erode", "median_blur"], TAILS.items(), ["cpu", "amd"]
        ):
            pipeline = harness.spec(FUSED % (op, "size: 3", tail), "fused")
            result = near(pipeline, function(globals()[op](src, size=3)), on=Config(on), x=src)
            self.assertEqual(len(result.dispatches), 1)

    def test_sizes_that_vary(self):
        text = """
            kiln: 1
            pipeline: smoothed
            dims: {h: {max: 20}, w: {max: 80}}
            inputs: {x: {type: tensor, of: uchar, shape: [h, w, 1]}}
            steps:
              - {op: std/gaussian_blur, with: {src: x, size: 1, dst: same}}
              - {op: std/median_blur, with: {src: same, size: 3, dst: y}}
              - {op: std/dilate, with: {src: y, size: 5, dst: z}}
            outputs: [z]
        """
        for on in ["cpu", "nvidia"]:
            with harness.kept(harness.spec(text, "smoothed"), Config(on)) as check:
                for shape in [(20, 80), (1, 1), (7, 33), (9, 16)]:
                    src = picture(*shape, 1)
                    check(dilate(median_blur(src, 3), 5), x=src)

    def test_fusion_of_floats(self):
        text = FUSED.replace("{x: {type: tensor, of: uchar}}", "{x: {type: tensor}}")
        tails = {
            "{op: std/mul, with: {a: y, b: 0.5, dst: z}}": lambda x, y: y / 2,
            "{op: std/sub, with: {a: x, b: y, dst: z}}": lambda x, y: x - y,
        }
        src = picture(6, 32, 3, dtype="f4")
        configs = [Config("cpu"), Config("nvidia", "mixed")]
        for (tail, function), on in itertools.product(tails.items(), configs):
            pipeline = harness.spec(text % ("gaussian_blur", "size: 5", tail), "fused")
            result = near(pipeline, function(src, gaussian_blur(src, 5)), on=on, x=src)
            self.assertEqual(len(result.dispatches), 1)


if __name__ == "__main__":
    harness.main()
