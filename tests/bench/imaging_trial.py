"""Checks a case of imaging.py, and times it, a copy of its bytes, and OpenCV."""

from __future__ import annotations

import contextlib
import ctypes as C
import itertools
import math
import statistics
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from imaging_case import Case, cv2

# isort: split
import harness
import native
from layer_kiln import Block

PAST_CACHES = 200 << 20  # On a GPU, calls take turns among sets of memory of this size in all.
TYPES = {"uint8": "uchar", "uint16": "ushort"}


def on_gpu() -> bool:
    return bool(native.device().device_class != "cpu")


@dataclass
class Row:
    """Times are in microseconds."""

    name: str
    copy_share: float = 0
    variant: str = ""
    kiln: float = math.nan
    copy: float = math.nan
    peer: float = math.nan
    fault: str = ""


class Prepared:
    """An op, once for each set of memory."""

    def __init__(self, stack: contextlib.ExitStack, name: str, args: dict[str, Any]) -> None:
        self.stack, self.config = stack, harness.Config().resolved()
        self.args, self.outputs = args, dict[str, tuple[Block, tuple[int, ...]]]()
        arrays = [value for value in args.values() if isinstance(value, np.ndarray)]
        types = ("FLT", "int", *(TYPES.get(array.dtype.name, "float") for array in arrays))
        choices = ("f32", "dense", None, types, native.BACKEND, (self.config.device_class,))
        self.table = native.compile_specs((name,), None, *choices)[-1]
        self.ops = [self._prepare()]
        self.bytes = sum(array.nbytes for array in arrays) + sum(
            math.prod(shape) * block.dtype.itemsize for block, shape in self.outputs.values()
        )
        sets = min(math.ceil(PAST_CACHES / self.bytes), 32) if on_gpu() else 1
        self.ops += [self._prepare() for _ in range(sets - 1)]

    def _bind(self, op: C.c_void_p, name: str, shape: tuple[int, ...], dtype: Any) -> Block:
        block = Block(math.prod(shape), dtype)
        self.stack.callback(native.release, "buffer_free", C.byref(block.buffer))
        harness._set_object(op, self.table.args[name], block.tensor(shape))
        return block

    def _prepare(self) -> C.c_void_p:
        op: C.c_void_p = native.create_op(self.table, self.config)
        for name, value in self.args.items():
            if isinstance(value, np.ndarray):
                self._bind(op, name, value.shape, value.dtype).write(np.ascontiguousarray(value))
            else:
                harness._set_plain(op, self.table.args[name], value)
        native.call("op_validate", op)
        for name, arg in self.table.args.items():
            if arg.written:
                shape, dtype = harness._inferred(op, arg)
                self.outputs[name] = self._bind(op, name, shape, dtype), shape
        self.stack.callback(native.release, "op_destroy", op)
        native.prepare(op)
        return op

    def results(self) -> list[np.ndarray]:
        native.run_many(self.ops[-1], 1)
        return [block.read(np.empty(shape, block.dtype)) for block, shape in self.outputs.values()]

    def run(self, calls: int) -> None:
        for op in itertools.islice(itertools.cycle(self.ops), calls):
            native.run_many(op, 1)
        native.call("context_finish", native.device().context)


class Peer:
    """OpenCV: through OpenCL on a GPU, and else its own code."""

    def __init__(self, work: Callable[..., Any], arrays: dict[str, np.ndarray], sets: int) -> None:
        self.work, held = work, cv2.UMat if on_gpu() else np.asarray
        self.sets = [{name: held(array) for name, array in arrays.items()} for _ in range(sets)]
        self.run(1)

    def run(self, calls: int) -> None:
        for arrays in itertools.islice(itertools.cycle(self.sets), calls):
            self.work(**arrays)
        if on_gpu():
            cv2.ocl.finish()


def microseconds(run: Callable[[int], None], clock: Callable[[], float]) -> float:
    """The median of five batches of about 10 ms, or of three calls that are longer."""

    def each(calls: int) -> float:
        start = clock()
        run(calls)
        return (clock() - start) / calls

    each(1)
    first = each(1)
    calls = math.ceil(0.01 / first)
    return 1e6 * statistics.median(each(calls) for _ in range(5 if calls > 1 else 3))


def verify(case: Case, got: list[np.ndarray], expect: Any) -> None:
    for mine, right in zip(got, expect if isinstance(expect, tuple) else (expect,), strict=True):
        errors = np.abs(np.subtract(mine.ravel(), np.ravel(right), dtype="f4"))
        share = 1 - np.count_nonzero(errors <= case.tolerance) / errors.size
        assert share <= case.wrong, f"{share:.2g} of the values are wrong, by up to {errors.max()}"


class Trial:
    """A case whose result is right, and which is ready to be timed."""

    def __init__(self, case: Case) -> None:
        self.stack, self.row = contextlib.ExitStack(), Row(case.name, case.copy_share)
        self.runs: dict[str, Callable[[int], None]] = {}
        try:
            self._prepare(case)
        except (AssertionError, native.KilnError) as error:
            self.row.fault, self.runs = str(error), {}

    def _prepare(self, case: Case) -> None:
        args = {name: value() if callable(value) else value for name, value in case.args.items()}
        arrays = {name: value for name, value in args.items() if isinstance(value, np.ndarray)}
        theirs = case.peer_args(**arrays) if case.peer_args else arrays
        op = Prepared(self.stack, f"std/{case.op}", args)
        expect = case.expect(**arrays) if case.expect else case.peer and case.peer(**theirs)
        verify(case, op.results(), expect)
        self.row.variant = native.chosen(op.ops[0])[0]
        copy = Prepared(self.stack, "std/copy", {"src": np.ones(op.bytes // 8, "f4")})
        self.runs = {"kiln": op.run, "copy": copy.run}
        if case.peer:
            self.runs["peer"] = Peer(case.peer, theirs, len(op.ops)).run

    def measure(self, clock: Callable[[], float]) -> Row:
        with self.stack:
            while self.runs:
                name, run = self.runs.popitem()
                setattr(self.row, name, microseconds(run, clock))
        return self.row
