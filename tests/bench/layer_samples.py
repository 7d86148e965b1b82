"""Single elements of a layer's result, in doubles: a check that costs milliseconds at any size."""

from __future__ import annotations

import math
import random
import time
from typing import Any

import layer_inputs
import numpy as np
from families import Layer, Shape
from layer_inputs import Window

ALL = slice(None)
TOLERANCE = {"f32": 1e-4, "mixed": 3e-3}
LEAST_HALF = 2.0**-24


def convolution(
    layer: Layer, at: Shape, src: Window, weights: Window, bias: Window | None = None
) -> float:
    transposed, groups = layer.op.endswith("transpose"), layer.scalars.get("groups", 1)
    settings = [layer.along_axes(*key) for key in (("stride", 1), ("dilation", 1), ("pad", 0))]
    taps, pixels = [], []
    for axis, (stride, dilation, pad) in enumerate(zip(*settings), 1):
        tap = np.arange(weights.shape[axis])
        if transposed:
            pixel, between = np.divmod(at[axis] + pad - tap * dilation, stride)
        else:
            pixel, between = at[axis] * stride - pad + tap * dilation, 0
        inside = (pixel >= 0) & (pixel < src.shape[axis]) & (between == 0)
        taps.append(tap[inside])
        pixels.append(pixel[inside])
    group, output = divmod(at[-1], layer.output[-1] // groups)
    size = src.shape[-1] // groups
    channels = slice(group * size, (group + 1) * size)
    if transposed:
        factors = np.moveaxis(weights[(channels, *taps, output)], 0, -1)
    else:
        factors = weights[(at[-1], *taps, ALL)]
    return np.sum(src[(at[0], *pixels, channels)] * factors) + (bias[at[-1]] if bias else 0)


def fully_connected(_: Layer, at: Shape, src: Window, weights: Window, bias: Window) -> float:
    return np.sum(src[(*at[:-1], ALL)] * weights[at[-1], ALL]) + bias[at[-1]]


def matmul(layer: Layer, at: Shape, a: Window, b: Window) -> float:
    *batch, m, n = at
    row = (ALL, m) if "transpose_a" in layer.scalars else (m, ALL)
    column = (n, ALL) if "transpose_b" in layer.scalars else (ALL, n)
    return np.sum(a[(*batch, *row)] * b[(*batch, *column)])


def attention(
    layer: Layer, at: Shape, q: Window, k: Window, v: Window, mask: Window | None = None
) -> float:
    item, head, query, channel = at
    seen = slice(query + 1 if "causal" in layer.scalars else None)
    keys = (item, head * k.shape[1] // q.shape[1], seen)
    scores = k[(*keys, ALL)] @ q[item, head, query, ALL] / math.sqrt(q.shape[-1])
    if mask:
        scores += mask[
            (*(p % size for p, size in zip(at[-len(mask.shape) : -1], mask.shape)), seen)
        ]
    return np.average(v[(*keys, channel)], weights=np.exp(scores))


def softmax(layer: Layer, at: Shape, src: Window) -> float:
    share = np.exp(src[at]) / np.exp(src[(*at[:-1], ALL)]).sum()
    return share if layer.op == "softmax" else np.log(share)


def norm(layer: Layer, at: Shape, src: Window, scale: Window, bias: Window | None = None) -> float:
    size = layer.output[-1] // layer.scalars.get("groups", layer.output[-1])
    first = at[-1] // size * size
    of_rows = layer.op in ("layer_norm", "rms_norm")
    line = src[(*at[:-1], ALL)] if of_rows else src[at[0], ALL, ALL, first : first + size]
    mean = 0 if layer.op == "rms_norm" else line.mean()
    standard = (src[at] - mean) / np.sqrt(np.mean((line - mean) ** 2) + 1e-5)
    return standard * scale[at[-1]] + (bias[at[-1]] if bias else 0)


def pool(layer: Layer, at: Shape, src: Window) -> float:
    window = [ALL, ALL]
    if settings := layer.scalars:
        starts = [p * s - pad for p, s, pad in zip(at[1:], settings["strides"], settings["pads"])]
        window = [slice(max(p, 0), p + side) for p, side in zip(starts, settings["kernel"])]
    return (np.max if "max" in layer.op else np.mean)(src[(at[0], *window, at[3])])


def reduction(layer: Layer, at: Shape, src: Window) -> float:
    kept = iter(at)
    index = [ALL if axis in layer.scalars["axes"] else next(kept) for axis in range(len(src.shape))]
    return {"sum": np.sum, "mean": np.mean, "reduce_max": np.max}[layer.op](src[tuple(index)])


def resize(layer: Layer, at: Shape, src: Window) -> float:
    axes = list(zip(at[1:3], src.shape[1:3], layer.output[1:3]))
    if "mode" not in layer.scalars:
        return src[(at[0], *(p * old // new for p, old, new in axes), at[3])]
    pixels, shares = [], []
    for p, old, new in axes:
        first, part = divmod(max((p + 0.5) * old / new - 0.5, 0), 1)
        pixels.append([int(first), min(int(first) + 1, old - 1)])
        shares.append([1 - part, part])
    return np.sum(src[(at[0], *pixels, at[3])] * np.outer(*shares))


def binary(layer: Layer, at: Shape, a: Window, b: Window) -> float:
    other = b[tuple(p % size for p, size in zip(at[-len(b.shape) :], b.shape))]
    return a[at] + other if layer.op == "add" else a[at] * other


def transpose(layer: Layer, at: Shape, src: Window) -> float:
    return src[tuple(p for _, p in sorted(zip(layer.scalars["perm"], at)))]


def concat(_: Layer, at: Shape, a: Window, b: Window) -> float:
    return a[at] if at[-1] < a.shape[-1] else b[(*at[:-1], at[-1] - a.shape[-1])]


def depth_to_space(layer: Layer, at: Shape, src: Window) -> float:
    block = layer.scalars["block"]
    (y, row), (x, column) = divmod(at[1], block), divmod(at[2], block)
    return src[at[0], y, x, (at[3] * block + row) * block + column]


REFERENCES = {
    "concat": concat,
    "depth_to_space": depth_to_space,
    **dict.fromkeys(["conv2d", "conv2d_transpose", "conv3d"], convolution),
    **dict.fromkeys(["softmax", "log_softmax"], softmax),
    **dict.fromkeys(["layer_norm", "rms_norm", "instance_norm", "group_norm"], norm),
    **dict.fromkeys(["max_pool", "average_pool", "global_max_pool", "global_average_pool"], pool),
    **dict.fromkeys(["sum", "mean", "reduce_max"], reduction),
    **dict.fromkeys(["add", "mul"], binary),
    **{function.__name__: function for function in (fully_connected, matmul, resize, transpose)},
    "attention": attention,
    "gather": lambda _, at, src, indices: src[indices[at[:-1]], at[-1]],
    "gelu": lambda _, at, src: src[at] * (1 + math.erf(src[at] / math.sqrt(2))) / 2,
    "silu": lambda _, at, src: src[at] / (1 + math.exp(-src[at])),
    "relu": lambda _, at, src: max(src[at], 0),
    "tanh": lambda _, at, src: math.tanh(src[at]),
}


def slack(layer: Layer, precision: str, expected: Any, typical: Any) -> Any:
    """How far a result may be from `expected`, whose root mean square is `typical`."""
    # A position in float is exact to 2^-24 of the picture's side, and the pixels are noise.
    position = max(layer.output) * 1e-6 if layer.op == "resize" else 0
    return (TOLERANCE[precision] + position) * (abs(expected) + typical) + LEAST_HALF


class Samples:
    """Up to 64 elements, fewer if they are slow to compute. Most lie on some edge."""

    def __init__(self, layer: Layer, precision: str) -> None:
        inputs = layer_inputs.windows(layer, precision)
        if "indices" in layer.tensors:
            inputs["indices"] = layer_inputs.indices(layer)
        dice, end, found = random.Random(0), time.perf_counter() + 0.01, {}
        at = tuple(size - 1 for size in layer.output)
        for tries in range(64):
            if at not in found:
                found[at] = REFERENCES[layer.op](layer, at, **inputs)
            if tries >= 3 and time.perf_counter() > end:
                break
            at = tuple(dice.choice([0, n - 1, *dice.choices(range(n), k=3)]) for n in layer.output)
        self.positions, self.values = list(found), np.array(list(found.values()), "f8")
        self.offsets = [int(np.ravel_multi_index(at, layer.output)) for at in found]
        self.slack = slack(layer, precision, self.values, np.sqrt(np.mean(self.values**2)))

    def fault(self, got: np.ndarray) -> str | None:
        """What is wrong with the elements at `offsets`, if anything."""
        wrong = np.flatnonzero(~(abs(got - self.values) <= self.slack))
        if not wrong.size:
            return None
        first = wrong[0]
        return (
            f"{wrong.size} of {got.size} samples are wrong: at {self.positions[first]}, "
            f"{got[first]:.6g}, not {self.values[first]:.6g}"
        )
