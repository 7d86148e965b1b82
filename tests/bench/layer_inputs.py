"""The inputs of every layer, as windows on one endless sequence of random numbers."""

from __future__ import annotations

import functools
import math
from typing import Any

import numpy as np
from families import Layer, Shape

PERIOD = 4_194_301  # A prime, so that no stride meets the same numbers again.
DTYPES = {"f32": np.dtype("f4"), "mixed": np.dtype("f2")}


@functools.cache
def period(precision: str) -> np.ndarray:
    """Floats with all their bits, or those rounded to halves."""
    return np.random.default_rng(0).uniform(-2, 2, PERIOD).astype(DTYPES[precision])


def places(layer: Layer) -> tuple[dict[str, int], int]:
    """Where each float input starts, and where the last ends. None shares a cache line."""
    starts, end = {}, 0
    for name, shape in layer.tensors.items():
        if name != "indices":
            starts[name] = end
            end += -(-math.prod(shape) // 256) * 256
    return starts, end


def indices(layer: Layer) -> np.ndarray:
    rows = layer.tensors["src"][0]
    return np.random.default_rng(0).integers(0, rows, layer.tensors["indices"], np.int32)


class Window:
    """Reads as an array of doubles. Each index is a number, a slice or a list, for its own axis."""

    def __init__(self, shape: Shape, start: int, precision: str) -> None:
        self.shape, self.start, self.values = shape, start, period(precision)

    def __getitem__(self, index: Any) -> Any:
        index = index if isinstance(index, tuple) else (index,)
        flat = np.int64(0)
        for size, at in zip(self.shape, index):
            at = np.arange(*at.indices(size)) if isinstance(at, slice) else at
            flat = np.add.outer(flat * size, at)
        return self.values[(flat + self.start) % PERIOD].astype("f8")


def windows(layer: Layer, precision: str) -> dict[str, Any]:
    starts, _ = places(layer)
    return {name: Window(layer.tensors[name], at, precision) for name, at in starts.items()}
