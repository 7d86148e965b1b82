"""Device memory for one argument, with guard bytes around it and between its rows."""

from __future__ import annotations

import ctypes as C
import math
from dataclasses import dataclass

import native
import numpy as np

GUARD = 256  # Bytes, which keeps the first element fully aligned.
UNWRITTEN = 0xFB  # Fills outputs: a huge finite number as a float or a half.
NOT_INPUT = 0xFF  # Surrounds inputs: NaN, so that a stray read spoils the result.


@dataclass(frozen=True)
class View:
    """An argument with a layout of its own. Only dense tensors have a `gap` or an `order`."""

    array: np.ndarray | None = None  # None for an output.
    offset: int = 0  # Elements before the first.
    gap: int = 0  # Unused elements after each run along the fastest axis.
    order: tuple | None = None  # The axes from slowest to fastest in memory: (0, 3, 1, 2) is NCHW.
    dtype: type | None = None  # Exactly this type, whatever the precision.
    shape: tuple | None = None  # With no `array`: a shape alone, for `refuses`.

    def strides(self, shape):
        """Each axis's stride, and the elements that they span."""
        strides, span, gap = [0] * len(shape), 1, self.gap
        for axis in reversed(self.order or range(len(shape))):
            strides[axis] = span
            span, gap = span * max(shape[axis], 1) + gap, 0
        return strides, span


def describe(shape, dtype, storage):
    return native.Tensor(
        rank=len(shape),
        shape=tuple(shape),
        type=next(i for i, known in enumerate(native.DTYPES) if i and known == dtype),
        storage=native.STORAGES.index(storage),
    )


def _transfer(function, view, array):
    data = array.ctypes.data_as(C.c_void_p)
    native.call(function, native.device().context, view, data, C.c_size_t(array.nbytes))


def filled(shape, dtype, byte):
    return np.full(math.prod(shape) * dtype.itemsize, byte, np.uint8).view(dtype).reshape(shape)


class Guarded:
    """A dense tensor, or one in `buffer` storage, inside a larger allocation."""

    def __init__(self, shape, dtype, storage, view, values, written, guard):
        self.sliced = storage == "buffer"
        self.shape = shape
        self.tensor = describe(shape, dtype, storage)
        start = guard // dtype.itemsize
        if self.sliced:
            height, width, channels = (1, 1, 1, *shape)[-3:]
            shape = (math.prod(shape[:-3]), height, width, -(-channels // 4), 4)
            view = View(order=(0, 3, 1, 2, 4))
        strides, span = view.strides(shape)
        if not self.sliced and (view.gap or view.order):
            self.tensor.strides = tuple(strides)
        self.tensor.offset = start + view.offset
        self.byte = UNWRITTEN if written else NOT_INPUT
        self.host = filled([2 * start + view.offset + span], dtype, self.byte)
        self.elements = np.lib.stride_tricks.as_strided(
            self.host[self.tensor.offset :], shape, [s * dtype.itemsize for s in strides]
        )
        if values is not None:
            self.elements[...] = whole_slices(values).reshape(shape) if self.sliced else values
        byte_type = native.TYPES.index("uchar")
        self.buffer = native.Buffer(length=self.host.nbytes, type=byte_type)
        native.call("buffer_alloc", native.device().context, self.buffer)
        _transfer("buffer_write", self.buffer, self.host)
        self.tensor.mem = self.buffer.mem

    def read(self):
        _transfer("buffer_read", self.buffer, self.host)
        values = self.elements.copy()
        bits = np.dtype(f"u{self.host.itemsize}")
        self.elements.view(bits)[...] = filled([], bits, self.byte)
        stray = np.flatnonzero(self.host.view(np.uint8) != self.byte) // self.host.itemsize
        if stray.size:
            raise AssertionError(f"written outside the view, at {stray[0] - self.tensor.offset}")
        return real_lanes(values, self.shape) if self.sliced else values

    def free(self):
        native.release("buffer_free", C.byref(self.buffer))


class Image:
    """A tensor in one of the image storages. A second view of it reaches the padding lanes."""

    def __init__(self, shape, dtype, storage, values):
        self.shape = shape
        self.tensor = describe(shape, dtype, storage)
        self.padded = storage != "single_image2d"
        self.host = filled(shape, dtype, UNWRITTEN) if values is None else values.copy()
        if self.padded:
            self.host = whole_slices(self.host)
        if values is None:
            self.host = filled(self.host.shape, dtype, UNWRITTEN)
        self.whole = describe(self.host.shape, dtype, storage)
        native.call("tensor_alloc", native.device().context, self.whole)
        _transfer("tensor_write", self.whole, self.host)
        self.tensor.mem = self.whole.mem

    def read(self):
        _transfer("tensor_read", self.whole, self.host)
        return real_lanes(self.host, self.shape) if self.padded else self.host

    def free(self):
        native.release("tensor_free", C.byref(self.whole))


def whole_slices(values):
    values = np.atleast_1d(values)
    lanes = [(0, 0)] * (values.ndim - 1) + [(0, -values.shape[-1] % 4)]
    return np.ascontiguousarray(np.pad(values, lanes))


def real_lanes(values, shape):
    channels = shape[-1] if shape else 1
    values = values.reshape(*shape[:-1], channels + -channels % 4)
    if np.any(values[..., channels:] != 0):
        raise AssertionError(f"padding lanes are not zero: {values[..., channels:].ravel()[:8]}")
    return values[..., :channels].reshape(shape)
