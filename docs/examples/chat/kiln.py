"""A binding of Kiln, for any library that kiln_add_shared_library makes. It declares no struct."""

from __future__ import annotations

import ctypes as C
import itertools
import os
import weakref
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

TYPES = {"float": "f4", "half": "f2", "char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2"}
TYPES |= {"int": "i4", "uint": "u4", "long": "i8", "ulong": "u8", "bool": "?"}
IMAGE_TYPES = {"unorm8": "u1", "unorm16": "u2"}

STATUS, HANDLE, TEXT, SIZE = C.c_int, C.c_void_p, C.c_char_p, C.c_size_t
OUT = C.POINTER(HANDLE)
SIGNATURES: dict[str, tuple[Any, ...]] = {  # The result, then the arguments.
    "error_message": (TEXT,),
    "context_create_named": (STATUS, TEXT, TEXT, TEXT, OUT),
    "context_device_name": (TEXT, HANDLE),
    "context_destroy": (None, HANDLE),
    "tensor_create": (STATUS, HANDLE, TEXT, TEXT, C.c_int, C.POINTER(C.c_int64), OUT),
    "tensor_type_name": (TEXT, HANDLE),
    "tensor_size": (C.c_int64, HANDLE, C.c_int),
    "tensor_write": (STATUS, HANDLE, HANDLE, C.c_void_p, SIZE),
    "tensor_read": (STATUS, HANDLE, HANDLE, C.c_void_p, SIZE),
    "tensor_destroy": (None, HANDLE),
    "library_find": (HANDLE, HANDLE, TEXT),
    "op_create": (STATUS, HANDLE, HANDLE, C.c_void_p, OUT),
    "op_set_int": (STATUS, HANDLE, TEXT, C.c_int64),
    "op_set_numbers": (STATUS, HANDLE, TEXT, C.POINTER(C.c_double), SIZE),
    "op_set_tensor": (STATUS, HANDLE, TEXT, HANDLE),
    "op_set_weights": (STATUS, HANDLE, C.c_void_p, SIZE),
    "op_create_output": (STATUS, HANDLE, TEXT, OUT),
    "op_prepare": (STATUS, HANDLE),
    "op_run": (STATUS, HANDLE, C.c_void_p),
    "op_destroy": (None, HANDLE),
}


class Error(Exception):
    pass


class Api:
    """The C functions as attributes, less `kiln_`. A failure raises Error."""

    def __init__(self, path: os.PathLike) -> None:
        self.file = C.CDLL(os.fspath(path))
        for name, (result, *arguments) in SIGNATURES.items():
            function = getattr(self.file, f"kiln_{name}")
            function.restype, function.argtypes = result, arguments
            if result is STATUS:
                function.errcheck = self._check

    def __getattr__(self, name: str) -> Any:
        return getattr(self.file, f"kiln_{name}")

    def _check(self, status: int, *_: object) -> None:
        if status:
            raise Error(self.error_message().decode(errors="replace"))


def _create(owner: Any, create: Callable, destroy: Callable, *arguments: object) -> C.c_void_p:
    """A handle that lasts as long as its owner, and keeps the owner's context until then."""
    handle = HANDLE()
    create(*arguments, C.byref(handle))
    weakref.finalize(owner, lambda _: destroy(handle), getattr(owner, "context", None))
    return handle


class Context:
    def __init__(
        self,
        path: os.PathLike,
        backend: str = "any",
        device: str | None = None,
        cache: os.PathLike | None = None,
    ) -> None:
        api = self.api = Api(path)
        texts = (text and os.fsencode(text) for text in (backend, device, cache))
        self.handle = _create(self, api.context_create_named, api.context_destroy, *texts)
        self.device = api.context_device_name(self.handle).decode()

    def upload(self, array: np.ndarray) -> Tensor:
        names = {np.dtype(code): name for name, code in TYPES.items()}
        if array.dtype not in names:
            raise Error(f"no tensor holds {array.dtype}")
        kind, shape = names[array.dtype].encode(), (C.c_int64 * array.ndim)(*array.shape)
        tensor = Tensor(self, self.api.tensor_create, self.handle, kind, None, array.ndim, shape)
        packed = np.ascontiguousarray(array)
        self.api.tensor_write(self.handle, tensor.handle, packed.ctypes, packed.nbytes)
        return tensor


class Tensor:
    """Comes from Context.upload or Op.output."""

    def __init__(self, context: Context, create: Callable, *arguments: object) -> None:
        self.context, api = context, context.api
        self.handle = _create(self, create, api.tensor_destroy, *arguments)
        sizes = (api.tensor_size(self.handle, axis) for axis in itertools.count())
        self.shape = tuple(itertools.takewhile(lambda size: size >= 0, sizes))
        self.dtype = np.dtype((TYPES | IMAGE_TYPES)[api.tensor_type_name(self.handle).decode()])

    def read(self) -> np.ndarray:
        array = np.empty(self.shape, self.dtype)
        self.context.api.tensor_read(self.context.handle, self.handle, array.ctypes, array.nbytes)
        return array


class Op:
    def __init__(self, context: Context, library: str, name: str) -> None:
        self.context, self.api = context, context.api
        ops = C.c_char.in_dll(self.api.file, f"{library}_library")
        if not (table := self.api.library_find(C.byref(ops), name.encode())):
            raise Error(f"{library} has no op named {name}")
        self.handle = _create(
            self, self.api.op_create, self.api.op_destroy, context.handle, table, None
        )
        self.kept: dict[str, object] = {}  # What the op points to.

    def load_weights(self, path: os.PathLike) -> None:
        data = self.kept["weights"] = np.memmap(path, np.uint8, "r")
        self.api.op_set_weights(self.handle, data.ctypes, data.nbytes)

    def set(self, **arguments: Tensor | np.ndarray | float | Sequence[float]) -> None:
        """An array becomes a new tensor."""
        for name, value in arguments.items():
            if isinstance(value, (Tensor, np.ndarray)):
                tensor = value if isinstance(value, Tensor) else self.context.upload(value)
                self.api.op_set_tensor(self.handle, name.encode(), tensor.handle)
                self.kept[name] = tensor
            elif isinstance(value, int):
                self.api.op_set_int(self.handle, name.encode(), value)
            else:
                numbers = (C.c_double * np.size(value))(*np.ravel(value))
                self.api.op_set_numbers(self.handle, name.encode(), numbers, len(numbers))

    def output(self, name: str) -> Tensor:
        """A new tensor of the shape that the inputs call for, which runs then fill."""
        tensor = Tensor(self.context, self.api.op_create_output, self.handle, name.encode())
        self.kept[name] = tensor
        return tensor

    def run(self) -> None:
        self.api.op_prepare(self.handle)
        self.api.op_run(self.handle, None)
