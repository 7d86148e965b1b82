"""What a case of imaging.py is, and the pictures that it runs on."""

from __future__ import annotations

import functools
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "ops"))
from pictures import cv2, white

__all__ = ["HEIGHT", "WIDTH", "Case", "Picture", "cv2"]

WIDTH, HEIGHT = map(int, os.environ.get("KILN_BENCH_SIZE", "3840x2160").split("x"))


@dataclass(frozen=True)
class Picture:
    """Patches of colour that blend over 120 pixels, with noise of 3% either way."""

    channels: int
    dtype: str = "u1"
    height: int = HEIGHT
    width: int = WIDTH

    def __call__(self) -> np.ndarray:
        return _drawn(self)


@functools.lru_cache(4)
def _drawn(picture: Picture) -> np.ndarray:
    random = np.random.default_rng(picture.channels)
    shape = (picture.height, picture.width, picture.channels)
    patches = random.random((shape[0] // 120 + 2, shape[1] // 120 + 2, shape[2]), "f4")
    values = cv2.resize(patches * 0.94, shape[1::-1]).reshape(shape)
    values += np.resize(random.random(100_003, "f4") * 0.06, shape)
    values *= white(picture.dtype)
    return np.asarray(values, picture.dtype)


@dataclass(frozen=True)
class Case:
    """A standard op, and the same work in OpenCV. Functions take the op's arrays by name."""

    name: str
    op: str
    args: dict[str, Any]  # An array is given as a function, such as a `Picture`.
    peer: Callable[..., Any] | None  # Of arrays or of UMats. None if OpenCV has no such work.
    tolerance: float = 0
    wrong: float = 0  # The share of values that may be past the tolerance.
    copy_share: float = 0  # The least speed that a GPU should reach, as a share of a copy's.
    expect: Callable[..., Any] | None = None  # The output, or a tuple of them, if not the peer's.
    peer_args: Callable[..., dict[str, np.ndarray]] | None = None  # If it takes other arrays.
