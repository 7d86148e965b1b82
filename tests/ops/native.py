"""The generator and the runtime, through bridge.c. KILN_TEST_BRIDGE may give that library's path,
KILN_TEST_BACKEND the back end to use, and KILN_TEST_CACHE a folder for compiled programs."""

import ctypes as C
import functools
import os
from pathlib import Path
from typing import NamedTuple

import numpy as np

# PoCL would otherwise compile a kernel again for each work-group size.
os.environ.setdefault("POCL_WORK_GROUP_SPECIALIZATION", "0")

BACKEND = os.environ.get("KILN_TEST_BACKEND") or "opencl"
_beside = Path(__file__).with_name("libkiln_test_bridge.so")
_built = _beside.parent / "../../build/release/tests/ops" / _beside.name
_path = Path(os.environ.get("KILN_TEST_BRIDGE") or (_beside if _beside.exists() else _built))
_path = _path.resolve()
if not _path.is_file():
    raise SystemExit(f"{_path} is missing: build the preset `release`, or set KILN_TEST_BRIDGE")
# Where the generator looks for kiln-spirv: beside a copy of the bridge, or in the build's bin/.
_folders = [_path.parent, _path.parent / "../../bin", os.environ.get("PATH", os.defpath)]
if "KILN_TEST_SPIRV" in os.environ:  # The folder of one with a newer glslang.
    _folders.insert(0, os.environ["KILN_TEST_SPIRV"])
os.environ["PATH"] = os.pathsep.join(map(str, _folders))

bridge = C.CDLL(str(_path))
bridge.bridge_function.restype = bridge.bridge_context.restype = C.c_void_p
bridge.bridge_compile.restype = bridge.bridge_make_ready.restype = C.c_bool
bridge.bridge_build_failure.restype = C.c_char_p

TYPES, STORAGES, PRECISIONS, CLASSES, FEATURES, KINDS, BACKENDS = (
    C.string_at(C.c_void_p.in_dll(bridge, f"bridge_{name}")).decode().split()
    for name in ("types", "storages", "precisions", "classes", "features", "kinds", "backends")
)
DTYPES = [None, *map(np.dtype, ["f4", "f2", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "?"])]


class Tensor(C.Structure):
    _fields_ = (
        ("mem", C.c_void_p),
        ("rank", C.c_int),
        ("shape", C.c_int64 * 5),
        ("type", C.c_int),
        ("storage", C.c_int),
        ("offset", C.c_int64),
        ("strides", C.c_int64 * 5),
        ("margins", C.c_int32 * 20),
    )


class Buffer(C.Structure):
    _fields_ = (
        ("mem", C.c_void_p),
        ("length", C.c_size_t),
        ("offset", C.c_size_t),
        ("type", C.c_int),
    )


class Texture(C.Structure):
    _fields_ = (
        ("mem", C.c_void_p),
        ("width", C.c_size_t),
        ("height", C.c_size_t),
        ("depth", C.c_size_t),
        ("type", C.c_int),
    )


class Ints(C.Structure):
    _fields_ = (("count", C.c_int), ("items", C.c_int32 * 10))


class KilnError(Exception):
    def __init__(self, status):
        super().__init__(_function("kiln_error_message", C.c_char_p)().decode())
        self.status = status


@functools.cache
def _function(name, result):
    function = C.CFUNCTYPE(result)(bridge.bridge_function(name.encode()))
    function.argtypes = None
    return function


def call(name, *args):
    """Calls a function of kiln.h that returns a status. Structs go by address."""
    args = (C.byref(arg) if isinstance(arg, C.Structure) else arg for arg in args)
    if status := _function(f"kiln_{name}", C.c_int)(*args):
        raise KilnError(status)


def release(name, handle):
    _function(f"kiln_{name}", None)(handle)


def _collect(function, args, convert, *types):
    """The rows that a bridge function passes to its visitor, and what it returns."""
    rows = []
    result = function(*args, C.CFUNCTYPE(None, *types)(lambda *row: rows.append(convert(*row))))
    return rows, result


def _members(names, bits):
    return frozenset(name for i, name in enumerate(names) if bits >> i & 1)


class Device(NamedTuple):
    context: C.c_void_p
    name: str
    device_class: str
    features: frozenset
    storages: frozenset


CLAIMED: set[str] = set()  # Features to pose as having. Add them before the device is opened.


@functools.cache
def device():
    facts, name = (C.c_uint64 * 3)(), C.c_char_p()
    cache = os.environb.get(b"KILN_TEST_CACHE")
    context = bridge.bridge_context(BACKENDS.index(BACKEND), cache, facts, C.byref(name))
    if not context:
        raise KilnError(None)
    for feature in CLAIMED:
        bridge.bridge_claim(C.c_void_p(context), FEATURES.index(feature))
    return Device(
        C.c_void_p(context),
        name.value.decode(),
        CLASSES[facts[0]],
        _members(FEATURES, facts[1]) | CLAIMED,
        _members(STORAGES, facts[2]),
    )


class Arg(NamedTuple):
    name: str
    kind: str
    lanes: int
    written: bool


class Variant(NamedTuple):
    name: str
    params: str
    classes: frozenset
    needs: frozenset
    formats: dict  # For each argument's name, its dtype and storage.
    sources: tuple  # Of (options, text).


class Table(NamedTuple):
    pointer: C.c_void_p
    name: str
    args: dict
    variants: list
    generator: C.c_void_p


def _source(options, pieces, count):
    return (options or b"").decode(), b"".join(pieces[:count]).decode()


def _table(pointer, name, generator):
    def arg(name, kind, lanes, written):
        return Arg(name.decode(), KINDS[kind], lanes or 1, written)

    def variant(address, name, params, classes, needs, formats):
        types = (C.c_char_p, C.POINTER(C.c_char_p), C.c_uint32)
        sources, _ = _collect(bridge.bridge_each_source, [C.c_void_p(address)], _source, *types)
        return Variant(
            name.decode(),
            (params or b"").decode(),
            _members(CLASSES, classes),
            _members(FEATURES, needs),
            {a.name: (DTYPES[formats[i][0]], STORAGES[formats[i][1]]) for i, a in enumerate(args)},
            tuple(sources),
        )

    args, _ = _collect(
        bridge.bridge_each_arg, [pointer], arg, C.c_char_p, C.c_int, C.c_int, C.c_bool
    )
    types = (C.c_void_p, C.c_char_p, C.c_char_p, C.c_uint32, C.c_uint64, C.POINTER(C.c_uint8 * 2))
    variants, _ = _collect(bridge.bridge_each_variant, [pointer], variant, *types)
    variants = [v for v in variants if v.classes]
    return Table(pointer, name, {a.name: a for a in args}, variants, generator)


@functools.cache
def compile_specs(
    specs, only, precision, storage, include=None, types=(), backend=BACKEND, classes=()
):
    """Tables in one precision and storage. `types` narrows each `of` list, and `classes` those."""
    args = [
        (C.c_char_p * len(specs))(*map(os.fsencode, specs)),
        C.c_size_t(len(specs)),
        only and only.encode(),
        include and os.fsencode(include),
        1 << PRECISIONS.index(precision),
        1 << STORAGES.index(storage),
        sum(1 << ["FLT", *TYPES[1:]].index(name) for name in set(types)),
        BACKENDS.index(backend),
        sum(1 << CLASSES.index(name) for name in classes or CLASSES[1:]),
    ]
    columns = (C.c_void_p, C.c_char_p, C.c_void_p)
    rows, ok = _collect(bridge.bridge_compile, args, lambda *row: row, *columns)
    if not ok:
        raise AssertionError(f"{specs} does not generate in {precision}, {storage}")
    return [_table(C.c_void_p(table), name.decode(), C.c_void_p(g)) for table, name, g in rows]


def create_op(table, config):
    op = C.c_void_p()
    choices = (C.c_int * 3)(
        CLASSES.index(config.device_class),
        PRECISIONS.index(config.precision),
        STORAGES.index(config.storage),
    )
    if not bridge.bridge_make_ready(table.generator, table.pointer, choices[0]):
        raise AssertionError(f"{table.name} has no SPIR-V for {config}")
    variant = config.variant and config.variant.encode()
    if status := bridge.bridge_op_create(
        device().context, table.pointer, choices, variant, config.unfused, C.byref(op)
    ):
        raise KilnError(status)
    return op


def prepare(op):
    """Fails where the runtime falls back on another variant, which would hide a broken kernel."""
    call("op_prepare", op)
    variant = C.c_char_p()
    if message := bridge.bridge_build_failure(op, C.byref(variant)):
        raise AssertionError(f"{variant.value.decode()} did not build: {message.decode()}")


def run_many(op, count):
    if status := bridge.bridge_run_many(op, count):
        raise KilnError(status)


def chosen(op):
    """The name and params of the last dispatch's variant."""
    words = (C.c_char_p * 2)()
    if status := bridge.bridge_chosen(op, words):
        raise KilnError(status)
    return [(word or b"").decode() for word in words]


class Dispatch(NamedTuple):
    steps: str
    variant: str


def dispatches(op):
    def dispatch(steps, variant):
        return Dispatch(steps.decode(), variant.decode())

    rows, status = _collect(bridge.bridge_each_dispatch, [op], dispatch, C.c_char_p, C.c_char_p)
    if status:
        raise KilnError(status)
    return rows
