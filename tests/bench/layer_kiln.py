"""Runs layers in Kiln, through the bridge of tests/ops, on memory that they all share."""

from __future__ import annotations

import argparse
import contextlib
import ctypes as C
import math
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import layer_inputs
import numpy as np
from families import Layer, Shape
from numpy.typing import DTypeLike

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "ops"))
import memory
import native

FAULTS = (native.KilnError, AssertionError)


class Block:
    """A buffer on the device."""

    def __init__(self, length: int, dtype: DTypeLike) -> None:
        self.dtype, self.type = np.dtype(dtype), memory.describe((), dtype, "dense").type
        self.buffer = native.Buffer(length=length, type=self.type)
        native.call("buffer_alloc", native.device().context, self.buffer)

    def _transfer(self, function: str, array: np.ndarray, start: int) -> np.ndarray:
        part = native.Buffer(self.buffer.mem, array.size, start, self.type)
        data = C.c_void_p(array.ctypes.data)
        native.call(function, native.device().context, part, data, C.c_size_t(array.nbytes))
        return array

    def write(self, array: np.ndarray, start: int = 0) -> None:
        self._transfer("buffer_write", array, start)

    def read(self, array: np.ndarray, start: int = 0) -> np.ndarray:
        return self._transfer("buffer_read", array, start)

    def tensor(self, shape: Shape, start: int = 0) -> native.Tensor:
        view = memory.describe(shape, self.dtype, "dense")
        view.mem, view.offset = self.buffer.mem, start
        return view


def set_argument(op: C.c_void_p, name: str, value: Any) -> None:
    if isinstance(value, native.Tensor):
        native.call("op_set", op, name.encode(), native.KINDS.index("tensor"), value)
    elif isinstance(value, tuple):
        ints = native.Ints(len(value), value)
        native.call("op_set", op, name.encode(), native.KINDS.index("ints"), ints)
    else:
        native.call("op_set_int", op, name.encode(), C.c_int64(value))


def batch(op: C.c_void_p, calls: int) -> Callable:
    """A function that runs the op so many times, and waits."""

    def run() -> None:
        native.run_many(op, calls)
        native.call("context_finish", native.device().context)

    return run


class Bench:
    """Kiln in one precision, with room for any of the layers."""

    def __init__(self, precision: str, layers: list[Layer], options: argparse.Namespace) -> None:
        self.precision, self.options = precision, options
        self.device_class = options.device_class or native.device().device_class
        self.length = max(layer_inputs.places(layer)[1] for layer in layers)
        dtype, outputs = layer_inputs.DTYPES[precision], max(math.prod(x.output) for x in layers)
        self.pool, self.dst = Block(self.length, dtype), Block(outputs, dtype)
        self.indices = Block(max(math.prod(x.tensors.get("indices", ())) for x in layers), "i4")
        self.nan = Block(1, dtype)
        self.nan.write(np.array([np.nan], dtype))
        self.host = np.empty(outputs, dtype)

    def fill(self) -> None:
        period = layer_inputs.period(self.precision)
        for start in range(0, self.length, period.size):
            self.pool.write(period[: self.length - start], start)

    def _table(self, spec: str) -> native.Table:
        choices = (self.precision, "dense", self.options.include, ("FLT", "int"))
        return native.compile_specs((spec,), None, *choices, classes=(self.device_class,))[-1]

    def table(self, layer: Layer) -> native.Table:
        if not self.options.fixed:
            return self._table(f"std/{layer.op}")
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, f"{layer.name}.yaml")
            path.write_text(layer.spec())
            return self._table(str(path))

    def variants(self, layer: Layer) -> list[str]:
        """The names of those that this device could run, whether or not they suit the layer."""
        every, features = self._table(f"std/{layer.op}").variants, native.device().features
        return list(dict.fromkeys(v.name for v in every if v.needs <= features))

    @contextlib.contextmanager
    def _prepared(
        self, table: native.Table, variant: str | None, args: dict
    ) -> Iterator[C.c_void_p]:
        config = SimpleNamespace(
            device_class=self.device_class,
            precision=self.precision,
            storage="dense",
            variant=variant,
            unfused=False,
        )
        op = native.create_op(table, config)
        try:
            for name, value in args.items():
                set_argument(op, name, value)
            native.prepare(op)
            yield op
        finally:
            native.release("op_destroy", op)

    def prepared(
        self, layer: Layer, table: native.Table, variant: str | None = None
    ) -> contextlib.AbstractContextManager[C.c_void_p]:
        starts, _ = layer_inputs.places(layer)
        args = {name: self.pool.tensor(layer.tensors[name], at) for name, at in starts.items()}
        if "indices" in layer.tensors:
            self.indices.write(layer_inputs.indices(layer))
            args["indices"] = self.indices.tensor(layer.tensors["indices"])
        args |= {} if self.options.fixed else layer.scalars
        return self._prepared(table, variant, args | {"dst": self.dst.tensor(layer.output)})

    def poison(self, layer: Layer) -> None:
        """Fills the output with NaN, so that an element which is never written shows."""
        shape = (math.prod(layer.output),)
        args = {"src": self.nan.tensor((1,)), "shape": shape, "dst": self.dst.tensor(shape)}
        with self._prepared(self._table("std/expand"), None, args) as op:
            native.run_many(op, 1)

    def is_alive(self) -> bool:
        try:
            self.nan.read(self.host[:1])
        except native.KilnError:
            return False
        return True

    def read_at(self, offsets: list[int]) -> np.ndarray:
        return np.array([self.dst.read(self.host[:1], offset)[0] for offset in offsets], "f8")

    def read_all(self, layer: Layer) -> np.ndarray:
        return self.dst.read(self.host[: math.prod(layer.output)])
