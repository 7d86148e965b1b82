"""The colour ops, demosaic and histogram, as cases of imaging.py."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from imaging_case import HEIGHT, WIDTH, Case, Picture, cv2

# isort: split
import colour_formulas as formulas

Pointwise = functools.partial(Case, copy_share=0.7)
RGB, GRAY = {"src": Picture(3)}, {"src": Picture(1)}
CHROMA = functools.partial(Picture, height=HEIGHT // 2, width=WIDTH // 2)
NV12 = {"luma": Picture(1), "chroma": CHROMA(2)}
I420 = {"luma": Picture(1), "u": CHROMA(1), "v": lambda: 255 - CHROMA(1)()}
MATRIX = np.array([[1.6, -0.4, -0.2], [-0.3, 1.5, -0.2], [0.1, -0.6, 1.5]], "f4")
CURVE = np.rint(255 * formulas.linear_to_srgb(np.arange(256) / 255)).astype("u1")


def converting(code: str) -> Callable[..., Any]:
    return lambda src: cv2.cvtColor(src, getattr(cv2, f"COLOR_{code}"))


def conversion(name: str, op: str, src: Picture, code: str, tolerance: float = 0) -> Case:
    return Pointwise(name, op, {"src": src}, converting(code), tolerance)


def as_one(**planes: np.ndarray) -> dict[str, np.ndarray]:
    return {"src": np.concatenate([plane.ravel() for plane in planes.values()]).reshape(-1, WIDTH)}


def from_yuv(name: str, op: str, args: dict[str, Any], code: str) -> Case:
    return Pointwise(name, op, args, converting(code), 1, peer_args=as_one)


def i420_of(src: np.ndarray) -> tuple[np.ndarray, ...]:
    frame = converting("RGB2YUV_I420")(src).ravel()
    return frame[: HEIGHT * WIDTH], *frame[HEIGHT * WIDTH :].reshape(2, -1)


def nv12_of(src: np.ndarray) -> tuple[np.ndarray, ...]:
    luma, u, v = i420_of(src)
    return luma, np.stack([u, v], -1)


def cube() -> np.ndarray:
    steps = np.linspace(0, 1, 33, dtype="f4")
    blue, green, red = np.meshgrid(steps, steps, steps, indexing="ij")
    return np.stack([red * green, np.sqrt(green), blue**2, 0 * red], -1)


def graded(src: np.ndarray, table: np.ndarray) -> np.ndarray:
    return np.concatenate(
        [
            (255 * formulas.tetrahedral(part / np.float32(255), table)).astype("f4")
            for part in np.array_split(src, 64)
        ]
    )


def counted(src: Any) -> Any:
    return cv2.calcHist([src], [0], None, [256], [0, 256])


CASES = [
    conversion("rgb to gray", "rgb_to_gray", Picture(3), "RGB2GRAY", 1),
    conversion("rgb to gray, float", "rgb_to_gray", Picture(3, "f4"), "RGB2GRAY", 1e-6),
    conversion("gray to rgb", "gray_to_rgb", Picture(1), "GRAY2RGB"),
    conversion("rgb to bgr", "rgb_to_bgr", Picture(3), "RGB2BGR"),
    conversion("rgb to rgba", "rgb_to_rgba", Picture(3), "RGB2RGBA"),
    conversion("rgba to rgb", "rgba_to_rgb", Picture(4), "RGBA2RGB"),
    from_yuv("nv12 to rgb", "nv12_to_rgb", NV12, "YUV2RGB_NV12"),
    from_yuv("nv21 to rgba", "nv21_to_rgb", NV12 | {"channels": 4}, "YUV2RGBA_NV21"),
    from_yuv("i420 to rgb", "i420_to_rgb", I420, "YUV2RGB_I420"),
    Pointwise("rgb to nv12", "rgb_to_nv12", RGB, converting("RGB2YUV_I420"), 1, expect=nv12_of),
    Pointwise("rgb to i420", "rgb_to_i420", RGB, converting("RGB2YUV_I420"), 1, expect=i420_of),
    Pointwise(
        "colour matrix",
        "color_matrix",
        RGB | {"matrix": list(MATRIX.ravel())},
        lambda src: cv2.transform(src, MATRIX),
        1,
    ),
    Pointwise("linear to srgb", "linear_to_srgb", RGB, lambda src: cv2.LUT(src, CURVE), 1),
    Pointwise(
        "srgb to linear, float",
        "srgb_to_linear",
        {"src": Picture(3, "f4")},
        lambda src: cv2.pow(src, 2.2),
        1e-5,
        expect=lambda src: formulas.srgb_to_linear(src),
    ),
    Pointwise(
        "lut, gray", "lut", GRAY | {"table": lambda: CURVE}, lambda src, table: cv2.LUT(src, table)
    ),
    Pointwise(
        "lut, rgb", "lut", RGB | {"table": lambda: CURVE}, lambda src, table: cv2.LUT(src, table)
    ),
    Pointwise("lut3d, 33 steps", "lut3d", RGB | {"table": cube}, None, 0.51, expect=graded),
    Case("demosaic", "demosaic", GRAY, converting("BayerRGGB2RGB")),
    Case("demosaic, ushort", "demosaic", {"src": Picture(1, "u2")}, converting("BayerRGGB2RGB")),
    Case("histogram", "histogram", GRAY, counted),
]
