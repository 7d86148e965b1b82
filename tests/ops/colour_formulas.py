"""Colour conversions in float64, for what OpenCV lacks. Results are neither rounded nor typed."""

import itertools

import numpy as np


def _levels(dtype, full_range):
    """White, then the zero and the span of Y, U and V."""
    size = np.dtype(dtype).itemsize
    white, step = (
        (1, 1 / 255) if np.dtype(dtype).kind == "f" else (256**size - 1, 256 ** (size - 1))
    )
    zero = np.array([0 if full_range else 16, 128, 128]) * step
    return white, zero, np.full(3, white) if full_range else np.array([219, 224, 224]) * step


def _yuv_of_rgb(standard):
    red, blue = {601: (0.299, 0.114), 709: (0.2126, 0.0722)}[standard]
    luma, unit = np.array([red, 1 - red - blue, blue]), np.eye(3)
    return np.array([luma, (unit[2] - luma) / (2 - 2 * blue), (unit[0] - luma) / (2 - 2 * red)])


def yuv_to_rgb(luma, chroma, standard=601, full_range=False):
    white, zero, span = _levels(luma.dtype, full_range)
    height, width = luma.shape[-3:-1]
    spread = chroma.repeat(2, -3).repeat(2, -2)[..., :height, :width, :]
    yuv = (np.concatenate([luma, spread], -1) - zero) / span
    yuv[..., 0] = yuv[..., 0].clip(0)
    return (yuv @ np.linalg.inv(_yuv_of_rgb(standard)).T).clip(0, 1) * white


def rgb_to_yuv(rgb, standard=601, full_range=False, average=False):
    """Luma and chroma."""
    white, zero, span = _levels(rgb.dtype, full_range)
    yuv = rgb[..., :3].astype("f8") / white @ _yuv_of_rgb(standard).T * span + zero
    edges = [(0, 0)] * (rgb.ndim - 3) + [(0, size % 2) for size in rgb.shape[-3:-1]] + [(0, 0)]
    even = np.pad(yuv[..., 1:], edges, "edge")
    corners = [even[..., y::2, x::2, :] for y, x in itertools.product((0, 1), repeat=2)]
    chroma = np.mean(corners, 0) if average else corners[0]
    return yuv[..., :1], chroma if white == 1 else chroma.clip(0, white)


def planes(form, luma, chroma):
    if form == "i420":
        return {"luma": luma, "u": chroma[..., :1], "v": chroma[..., 1:]}
    return {"luma": luma, "chroma": chroma[..., :: 1 if form == "nv12" else -1]}


def srgb_to_linear(v):
    return np.where(v <= 0.04045, v / 12.92, (np.abs(v + 0.055) / 1.055) ** 2.4)


def linear_to_srgb(v):
    return np.where(v <= 0.0031308, v * 12.92, 1.055 * np.abs(v) ** (1 / 2.4) - 0.055)


def tetrahedral(rgb, table):
    """`rgb` runs from 0 to 1, and `table` goes by blue, green and red."""
    place = rgb.clip(0, 1) * (len(table) - 1)
    corner = np.minimum(place.astype(int), len(table) - 2)
    part = place - corner

    def entry():
        return table[corner[..., 2], corner[..., 1], corner[..., 0], :3].astype("f8")

    result = entry()
    for axis in np.moveaxis(np.argsort(-part, -1), -1, 0):
        before = entry()
        corner = corner + np.eye(3, dtype=int)[axis]
        result = result + np.take_along_axis(part, axis[..., None], -1) * (entry() - before)
    return result
