"""The cases of imaging.py for filters, warps and resizes."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from imaging_case import HEIGHT, WIDTH, Case, Picture, cv2

GREY, RGB, RGBA = Picture(1), Picture(3), Picture(4)
SIZE = (WIDTH, HEIGHT)
KERNEL = np.array([-0.1, 0.3, 0.7, 0.2, -0.1], "f4")
TURN = cv2.getRotationMatrix2D((WIDTH / 2, HEIGHT / 2), 10, 1.1)
TILT = np.array([[1.05, 0.06, -0.02 * WIDTH], [-0.02, 1.1, 0], [0.03 / WIDTH, 0.05 / HEIGHT, 1]])


def barrel() -> np.ndarray:
    """The map that undoes a lens's distortion."""
    camera = np.array([[WIDTH, 0, WIDTH / 2], [0, WIDTH, HEIGHT / 2], [0, 0, 1]])
    lens = np.array([-0.2, 0, 0, 0])
    return np.asarray(
        cv2.initUndistortRectifyMap(camera, lens, None, camera, SIZE, cv2.CV_32FC2)[0]
    )


def small(
    name: str, op: str, args: dict[str, Any], peer: Callable[..., Any], tolerance: float = 0
) -> Case:
    return Case(name, op, args, peer, tolerance, copy_share=0.7)


def gaussian(name: str, src: Picture, size: int, tolerance: float = 1) -> Case:
    return Case(
        f"gaussian {size}x{size} {name}",
        "gaussian_blur",
        {"src": src, "size": size},
        lambda src: cv2.GaussianBlur(src, (size, size), 0),
        tolerance,
        copy_share=0.7 if size <= 5 else 0,
    )


def resize(name: str, op: str, divisor: float, interpolation: int, **args: int) -> Case:
    width, height = round(WIDTH / divisor), round(HEIGHT / divisor)
    return Case(
        name,
        op,
        {"src": RGB, "width": width, "height": height, **args},
        lambda src: cv2.resize(src, (width, height), interpolation=interpolation),
        tolerance=1,
    )


# OpenCV rounds places to 1/32 of a pixel, which shows where a picture meets its black border.
WARPED: dict[str, Any] = {"tolerance": 1, "wrong": 1e-3}
CASES = [
    gaussian("grey", GREY, 3),
    gaussian("rgb", RGB, 5),
    gaussian("grey float", Picture(1, "f4"), 5, 1e-5),
    gaussian("rgb", RGB, 15),
    small(
        "separable 5x5 grey",
        "separable_filter",
        {"src": GREY, "kernel_x": KERNEL.copy, "kernel_y": KERNEL.copy},
        lambda src, **_: cv2.sepFilter2D(src, -1, KERNEL, KERNEL),
        1,
    ),
    small(
        "box 3x3 rgba", "box_filter", {"src": RGBA, "size": 3}, lambda src: cv2.blur(src, (3, 3)), 1
    ),
    small(
        "box 5x5 grey ushort",
        "box_filter",
        {"src": Picture(1, "u2"), "size": 5},
        lambda src: cv2.blur(src, (5, 5)),
        1,
    ),
    small(
        "sobel 3x3 grey",
        "sobel",
        {"src": GREY, "dx": 1, "dy": 0},
        lambda src: cv2.Sobel(src, cv2.CV_32F, 1, 0),
    ),
    small("erode 3x3 grey", "erode", {"src": GREY}, lambda src: cv2.erode(src, None)),
    small(
        "dilate 5x5 rgb",
        "dilate",
        {"src": RGB, "size": 5},
        lambda src: cv2.dilate(src, np.ones((5, 5), "u1")),
    ),
    Case(
        "median 3x3 rgb", "median_blur", {"src": RGB, "size": 3}, lambda src: cv2.medianBlur(src, 3)
    ),
    Case(
        "median 5x5 grey",
        "median_blur",
        {"src": GREY, "size": 5},
        lambda src: cv2.medianBlur(src, 5),
    ),
    Case(
        "bilateral 5 rgb",
        "bilateral_filter",
        {"src": RGB, "size": 5, "sigma_color": 30.0, "sigma_space": 3.0},
        lambda src: cv2.bilateralFilter(src, 5, 30, 3),
        tolerance=1,
    ),
    Case(
        "affine rgb",
        "warp_affine",
        {"src": RGB, "matrix": TURN.ravel().tolist()},
        lambda src: cv2.warpAffine(src, TURN, SIZE),
        **WARPED,
    ),
    Case(
        "perspective grey",
        "warp_perspective",
        {"src": GREY, "matrix": TILT.ravel().tolist()},
        lambda src: cv2.warpPerspective(src, TILT, SIZE),
        **WARPED,
    ),
    Case(
        "remap rgba",
        "remap",
        {"src": RGBA, "map": barrel},
        lambda **given: cv2.remap(given["src"], given["map"], None, cv2.INTER_LINEAR),
        **WARPED,
    ),
    resize("area by 2 rgb", "resize_area", 2, cv2.INTER_AREA),
    resize("area by 2.4 rgb", "resize_area", 2.4, cv2.INTER_AREA),
    resize("bilinear by 1.5 rgb", "resize", 1.5, cv2.INTER_LINEAR, mode=1),
]
