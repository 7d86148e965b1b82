"""test_halves.py's cases for the imaging ops. They need NumPy alone."""

import colour_formulas as formulas
import numpy as np
from colour_formulas import planes
from half_cases import case
from harness import View, rand

GRAY = np.array([[0.299], [0.587], [0.114]])
MIX = np.float32([[100, -100, 0.5], [0.25, 0.5, 0.25], [0, -90, 90]])
CURVE, CUBE = np.array([0, 900, -600, 6e4]), rand(3, 3, 3, 3, low=0, high=1).astype("f4")
Y, X = np.mgrid[:4, :8, :1][:2]


def on_picture(name, reference, channels=3, error=1e-2, prepare=lambda x: x, **args):
    """Terms may cancel, so errors count against `error` of the largest input too."""

    def make(draw):
        x = prepare(draw(4, 8, channels))
        return {"src": x, **args, "expect": reference(x), "floor": error * abs(x).max()}

    case(name, make)


def windows(x, mode="reflect"):
    """The 3 by 3 around each pixel, as the last two axes."""
    padded = np.pad(x, [(1, 1), (1, 1), (0, 0)], mode)
    return np.lib.stride_tricks.sliding_window_view(padded, (3, 3), (0, 1))


def filtered(across, down):
    return lambda x: (windows(x) * np.outer(down, across)).sum((3, 4))


def bilateral(x):
    unlike = abs(windows(x) - x[..., None, None]).sum(2, keepdims=True) / 500
    disc = np.exp(-0.5 * np.array([[np.inf, 1, np.inf], [1, 0, 1], [np.inf, 1, np.inf]]))
    weights = disc * np.exp(-0.5 * unlike**2)
    return (weights * windows(x)).sum((3, 4)) / weights.sum((3, 4))


def demosaic(x):
    sites = np.arange(3) == (Y % 2 + X % 2)
    mean = filtered([1, 1, 1], [1, 1, 1])
    inner = np.where(sites, x, mean(x * sites) / mean(1.0 * sites))[1:-1, 1:-1]
    return np.pad(inner, [(1, 1), (1, 1), (0, 0)], "edge")


def shifted(x):
    """A quarter of a pixel to the left."""
    return filtered([0, 0.75, 0.25], [0, 1, 0])(x)


def yuv(form):
    def decode(first, other):
        luma, chroma = first(4, 8, 1), other(2, 4, 2)
        expect = formulas.yuv_to_rgb(luma, chroma)
        return {**planes(form, luma, chroma), "expect": expect, "floor": 0.1}

    case(f"{form}_to_rgb", decode, 2)
    on_picture(f"rgb_to_{form}", lambda x: planes(form, *formulas.rgb_to_yuv(x)))


def histogram(draw):
    x = draw(40, 64, 1)  # A half cannot count so many.
    counts = np.histogram(x, 4, (-1024, 1024))[0].astype("i4")
    return {"src": x, "bins": 4, "low": -1024.0, "high": 1024.0, "expect": counts}


for form in ("nv12", "nv21", "i420"):
    yuv(form)
on_picture("rgb_to_gray", lambda x: x @ GRAY)
on_picture("bgr_to_gray", lambda x: x @ GRAY[::-1])
on_picture("gray_to_rgb", lambda x: x.repeat(3, -1), 1)
on_picture("rgb_to_rgba", lambda x: np.dstack([x, np.ones((4, 8))]))
on_picture("rgba_to_rgb", lambda x: x[..., :3], 4)
on_picture("rgb_to_bgr", lambda x: x[..., ::-1])
on_picture("bgr_to_rgb", lambda x: x[..., ::-1])
on_picture("color_matrix", lambda x: x @ MIX.T, error=0.1, prepare=abs, matrix=MIX.ravel())
on_picture("srgb_to_linear", formulas.srgb_to_linear, error=0, prepare=lambda x: x / 16)
on_picture("linear_to_srgb", formulas.linear_to_srgb, error=0)
on_picture("lut", lambda x: np.interp(3 * x, range(4), CURVE), error=0, table=CURVE)
on_picture(
    "lut3d", lambda x: formulas.tetrahedral(x, CUBE), error=0, table=View(CUBE, dtype=np.float32)
)
on_picture("demosaic", demosaic, 1, prepare=lambda x: 64 * x)
case("histogram", histogram)

STEEP = np.float32([-200, 0, 200])
KERNELS = {
    "kernel_x": View(STEEP, dtype=np.float32),
    "kernel_y": View(STEEP / 4096, dtype=np.float32),
}
on_picture("separable_filter", filtered(STEEP, STEEP / 4096), **KERNELS)
on_picture("gaussian_blur", filtered(*[[0.25, 0.5, 0.25]] * 2), size=3)
on_picture("box_filter", filtered(*[[1 / 3] * 3] * 2), prepare=lambda x: 64 * abs(x), size=3)
on_picture("sobel", filtered([-1, 0, 1], [1, 2, 1]), dx=1, dy=0)
on_picture("erode", lambda x: windows(x).min((3, 4)), error=0)
on_picture("dilate", lambda x: windows(x).max((3, 4)), error=0)
on_picture("median_blur", lambda x: np.median(windows(x, "edge"), (3, 4)), error=0, size=3)
on_picture("bilateral_filter", bilateral, size=3, sigma_color=500.0, sigma_space=1.0)

SHIFT = [1, 0, -0.25, 0, 1, 0, 0, 0, 1.0]
on_picture("warp_affine", shifted, matrix=SHIFT[:6], border=4)
on_picture("warp_perspective", shifted, matrix=SHIFT, border=4)
on_picture(
    "remap", shifted, map=View(np.dstack([X + 0.25, Y]).astype("f4"), dtype=np.float32), border=4
)
on_picture(
    "resize_area",
    lambda x: x.reshape(2, 2, 2, 4, 3).mean((1, 3)),
    prepare=lambda x: 64 * abs(x),
    height=2,
    width=2,
)
