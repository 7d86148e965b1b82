"""Runs ops in this process, and compares them with NumPy.

    class Add(unittest.TestCase):
        def test_rows(self):
            a, b = rand(3, 5), rand(5)
            check("std/add", a=a, b=b, expect=a + b)

Arguments go by name: numbers, lists, arrays, or a `View` for an offset, strides or a fixed type.
Float arrays take the precision's type. Outputs are poisoned first, and the bytes around them and
their padding lanes are checked. An op is `std/NAME`, what `spec` returns, or a tuple of a spec's
path, a name and perhaps a folder to include. A texture is an array of (height, width, 4 * depth).

`rand` draws floats with all 24 bits, which a precision of halves rounds on their way in. There,
give `expect` as a function of the arguments, which gets them so rounded, or draw with `halves`.
An array of expected values gets a wider tolerance instead.

KILN_TEST_ALL=1     `sweep` runs every class, precision and storage instead of a seeded sample.
KILN_TEST_CONFIG    What `check` runs in by default, such as `mali,f16,image2d`.
KILN_TEST_SEED      Draws other samples.
KILN_TEST_BACKEND   `opencl`, which is the default, `gles` or `vulkan`.

tests/on_driver.py chooses the driver, and with it the back end. To test a machine that has no
build, copy this folder there with libkiln_test_bridge.so, which holds the specs and templates, the
libraries that it needs and, for Vulkan, kiln-spirv.
"""

from __future__ import annotations

import atexit
import contextlib
import ctypes as C
import itertools
import os
import random
import sys
import tempfile
import unittest
import zlib
from dataclasses import dataclass, replace
from pathlib import Path

import memory
import native
import numpy as np
from memory import View

__all__ = ["Config", "View", "check", "halves", "main", "rand", "refuses", "run", "spec", "sweep"]

EVERYTHING = os.environ.get("KILN_TEST_ALL") == "1"
SEED = os.environ.get("KILN_TEST_SEED", "")
CLASSES, PRECISIONS, STORAGES = native.CLASSES[1:], native.PRECISIONS[1:], native.STORAGES[1:]
INTEGERS = ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8"]
TOLERANCE = {"f32": 2e-5, "mixed": 1.5e-3, "f16": 8e-3}
ROUNDED_INPUTS = (
    3e-3  # Added where the op's inputs were rounded to halves, and the reference's not.
)

_folder = tempfile.TemporaryDirectory(prefix="kiln-ops-")
_oclgrind_log = Path(_folder.name, "oclgrind.log")
os.environ["OCLGRIND_LOG"] = str(_oclgrind_log)
_not_run: set[str] = set()
_draws: dict[tuple, int] = {}


def _configured(names, default):
    words = os.environ.get("KILN_TEST_CONFIG", "").split(",")
    return next((word for word in words if word in names), default)


@dataclass(frozen=True)
class Config:
    """Where an op runs. What is left out comes from KILN_TEST_CONFIG, then from the defaults."""

    device_class: str | None = None
    precision: str | None = None
    storage: str | None = None
    variant: str | None = None
    unfused: bool = False

    def resolved(self):
        return replace(
            self,
            device_class=self.device_class or _configured(CLASSES, native.device().device_class),
            precision=self.precision or _configured(PRECISIONS, "f32"),
            storage=self.storage or _configured(STORAGES, "dense"),
        )


@dataclass
class Result:
    outputs: dict
    dispatches: list  # Each has `steps` and `variant`.
    rounded: dict  # The inputs that lost bits as halves, as the op got them.


def rand(*shape, low=-2, high=2, dtype=np.float32):
    """Seeded values in [low, high). Floats are `halves` if KILN_TEST_CONFIG asks for those."""
    _draws[shape] = _draws.get(shape, 0) + 1
    generator = np.random.default_rng(zlib.crc32(f"{SEED}{shape}{_draws[shape]}".encode()))
    if np.dtype(dtype).kind == "f":
        drawn = dtype if _configured(PRECISIONS, "f32") == "f32" else np.float16
        return np.asarray(generator.uniform(low, high, shape)).astype(drawn).astype(dtype)
    return np.asarray(generator.integers(low, high, shape, dtype=dtype))


def halves(*shape, low=-2, high=2):
    """Floats that are exact as halves, so each precision sees the same. They hide lost bits."""
    return rand(*shape, low=low, high=high, dtype=np.float16).astype(np.float32)


def integers(dtype):
    """The values of a type at which arithmetic and shifts go wrong."""
    limits = np.iinfo(dtype)
    values = [0, 1, 2, 3, 7, 100, limits.bits - 1, limits.bits, limits.max - 1, limits.max]
    negative = [-1, -2, -7, limits.min + 1, limits.min] if limits.min else [limits.max // 2 + 1]
    return np.array(values + negative, dtype)


def some(key, *choices, count=1):
    """A sample of the choices, drawn by `key`; all of them under KILN_TEST_ALL."""
    return choices if EVERYTHING else random.Random(f"{SEED}{key}").sample(choices, count)


def spec(text, name):
    """The op or pipeline `name` of a spec that is given as text."""
    path = Path(_folder.name, f"{zlib.crc32(text.encode()):08x}.yaml")
    path.write_text(text, encoding="utf-8")
    return str(path), name


def _table(op, config, backend=native.BACKEND):
    path, name, *include = (op, None) if isinstance(op, str) else op
    choices = (config.precision, config.storage, *include)
    tables = native.compile_specs((path,), name, *choices, backend=backend)
    return tables[-1] if tables and tables[-1].variants else None


def _skip(why):
    _not_run.add(why)
    return unittest.SkipTest(why)


def only_on(backend, why):
    """Decorates a test, or a class of them, that means nothing on other back ends."""
    if backend == native.BACKEND:
        return lambda test: test
    _not_run.add(f"what needs {backend}: {why}")
    return unittest.skip(why)


def is_mesa():
    """Its software drivers have no fused `fma`, and end a shader's loops after 65,535 rounds."""
    return native.device().name.startswith("llvmpipe")


def _lacks(config):
    """What the driver would need to run in this configuration, if anything."""
    device = native.device()
    if config.precision == "f16" and "fp16" not in device.features:
        return "f16"
    return None if config.storage in device.storages else config.storage


def _dtype(table, name, view, config):
    if view.dtype:
        return np.dtype(view.dtype)
    if view.array is not None and view.array.dtype.kind != "f":
        return view.array.dtype
    types = [variant.formats[name][0] for variant in table.variants]
    floats = [dtype for dtype in types if dtype.kind == "f"]
    wanted = np.dtype("f4" if config.precision == "f32" else "f2")
    return floats[0] if floats and wanted not in floats else wanted


def _set_plain(op, arg, value):
    name = arg.name.encode()
    if arg.kind == "ints":
        ints = native.Ints(len(value), tuple(map(int, value)))
        native.call("op_set", op, name, native.KINDS.index("ints"), ints)
    elif arg.lanes > 1:
        items = np.asarray(value)
        items = items.astype("f4" if items.dtype.kind == "f" else "u4")
        native.call("op_set", op, name, native.KINDS.index("scalar"), items.ctypes)
    elif isinstance(value, (float, np.floating)):
        native.call("op_set_float", op, name, C.c_double(value))
    else:
        native.call("op_set_int", op, name, C.c_int64(int(value)))


def _set_object(op, arg, tensor):
    if arg.kind == "buffer":
        count = int(np.prod(tensor.shape[: tensor.rank])) if tensor.rank or tensor.mem else 0
        lanes = arg.lanes
        tensor = native.Buffer(tensor.mem, count // lanes, tensor.offset // lanes, tensor.type)
    elif arg.kind == "texture":
        height, width, channels = tensor.shape[:3]
        tensor = native.Texture(tensor.mem, width, height, channels // 4, tensor.type)
    elif arg.kind == "custom":
        tensor = C.byref(C.c_void_p(tensor.mem))
    native.call("op_set", op, arg.name.encode(), native.KINDS.index(arg.kind), tensor)


def _inferred(op, arg):
    """The shape and type that validate gave an output; None if it does not exist."""
    view = native.Buffer() if arg.kind == "buffer" else native.Tensor()
    native.call("op_get", op, arg.name.encode(), native.KINDS.index(arg.kind), view)
    shape = (view.length * arg.lanes,) if arg.kind == "buffer" else tuple(view.shape[: view.rank])
    return (shape, native.DTYPES[view.type]) if view.type else None


def _cast(array, dtype):
    with np.errstate(over="ignore"):
        return array.astype(dtype)


def _allocate(stack, shape, dtype, storage, view, arg):
    values = None if view.array is None else _cast(view.array, dtype)
    if "image" in storage:
        block = memory.Image(shape, dtype, storage, values)
    else:
        # Oclgrind sees a stray read itself, if nothing surrounds the input.
        bare = "Oclgrind" in native.device().name and not arg.written
        guard = 0 if bare or arg.kind == "custom" else memory.GUARD  # Custom memory has no offset.
        block = memory.Guarded(shape, dtype, storage, view, values, arg.written, guard)
    stack.callback(block.free)
    return block


def _bind(stack, op, table, config, args):
    """Sets every argument and validates. Returns the outputs' memory, and the rounded inputs."""
    unknown = args.keys() - table.args.keys()
    assert not unknown, f"{table.name} has no argument {unknown}"
    outputs, rounded, pending = {}, {}, []
    for name, arg in table.args.items():
        value = args.get(name)
        if value is None and not arg.written:
            continue
        if arg.kind in ("scalar", "ints"):
            _set_plain(op, arg, value)
            continue
        view = (
            value
            if isinstance(value, View)
            else View(value if value is None else np.asarray(value))
        )
        storage = table.variants[0].formats[name][1].replace("-", "dense")
        tensor = memory.describe(view.shape or (), _dtype(table, name, view, config), storage)
        if view.array is not None:
            dtype = native.DTYPES[tensor.type]
            block = _allocate(stack, view.array.shape, dtype, storage, view, arg)
            tensor = block.tensor
            if dtype == "f2":
                seen = _cast(view.array, dtype).astype(view.array.dtype)
                if not np.array_equal(seen, view.array, equal_nan=True):
                    rounded[name] = seen
            if arg.written:
                outputs[name] = block
        elif arg.written:
            pending.append((arg, view, storage))
            if not view.dtype:
                tensor.type = 0
        _set_object(op, arg, tensor)
    native.call("op_validate", op)
    for arg, view, storage in pending:
        if inferred := _inferred(op, arg):
            outputs[arg.name] = _allocate(stack, *inferred, storage, view, arg)
            _set_object(op, arg, outputs[arg.name].tensor)
    return outputs, rounded


@contextlib.contextmanager
def _created(table, config):
    op = native.create_op(table, config)
    try:
        yield op
    finally:
        native.release("op_destroy", op)


def _execute(op, table, config, args):
    with contextlib.ExitStack() as stack:
        outputs, rounded = _bind(stack, op, table, config, args)
        native.prepare(op)
        native.call("op_run", op, None)
        values = {name: block.read() for name, block in outputs.items()}
        result = Result(values, native.dispatches(op), rounded)
    if _oclgrind_log.exists() and (faults := _oclgrind_log.read_text().strip("\0")):
        os.truncate(_oclgrind_log, 0)
        raise AssertionError(faults[:2000])
    return result


def run(op, /, on=None, **args):
    """Runs an op once, and gives its `Result`. Skips the test if the driver cannot."""
    config = (on or Config()).resolved()
    if lack := _lacks(config):
        raise _skip(f"{native.device().name} has no {lack}")
    table = _table(op, config)
    if not table:
        raise _skip(f"{op} does not exist in {config.precision}, {config.storage}")
    named = [v for v in table.variants if v.name == config.variant]
    if config.variant and not named:
        # A back end leaves out what needs a feature that it never has.
        named = [v for v in _table(op, config, "opencl").variants if v.name == config.variant]
    if named and all(v.needs - native.device().features for v in named):
        raise _skip(f"{table.name}: {config.variant} needs {', '.join(sorted(named[0].needs))}")
    try:
        with _created(table, config) as created:
            return _execute(created, table, config, args)
    except native.KilnError as error:
        if config.variant and native.BACKEND != "opencl" and "of local memory" in str(error):
            raise _skip(f"{config.variant} is too large here: {error}") from None
        if config.variant and isinstance(op, str) and "matrices with sums of" in str(error):
            raise _skip(f"{config.variant} has another shape: {error}") from None
        raise


def compare(got, expect, tolerance, floor=None):
    """Integers must be equal, and floats within `tolerance * (abs(expect) + floor)`."""
    expect = np.asarray(expect)
    assert got.shape == expect.shape, f"the shape is {got.shape}, not {expect.shape}"
    kinds = [array.dtype.kind.replace("u", "i") for array in (got, expect)]
    assert kinds[0] == kinds[1], f"the type is {got.dtype}, not {expect.dtype}"
    if got.dtype.kind == "f":
        with np.errstate(over="ignore", invalid="ignore"):
            finite = np.abs(expect[np.isfinite(expect)], dtype=np.float64)
            if floor is None:
                floor = np.median(finite) if finite.size else 0
            # Devices may flush what is subnormal.
            slack = tolerance and tolerance * (np.abs(expect, dtype="f8") + floor)
            slack += tolerance and np.finfo(got.dtype).tiny
            close = np.isfinite(expect) & (np.abs(got - expect.astype("f8")) <= slack)
            right = close | (got == expect.astype(got.dtype)) | (np.isnan(got) & np.isnan(expect))
    else:
        right = (got.view(np.uint8) if got.dtype == bool else got) == expect
    if not np.all(right):
        places = [tuple(map(int, place)) for place in np.argwhere(~right)]
        some = "; ".join(f"at {p}: {got[p]}, not {expect[p]}" for p in places[:4])
        raise AssertionError(f"{len(places)} of {got.size} are wrong: {some}")


def _verify(result, config, expect, tol, floor, args):
    allowance = ROUNDED_INPUTS if result.rounded and not callable(expect) else 0
    if callable(expect):
        given = {k: v.array if isinstance(v, View) else v for k, v in args.items()}
        expect = expect(**{k: v for k, v in (given | result.rounded).items() if v is not None})
    if not isinstance(expect, dict):
        assert len(result.outputs) == 1, f"name which of {list(result.outputs)} is expected"
        expect = dict.fromkeys(result.outputs, expect)
    assert result.outputs.keys() == expect.keys(), f"the outputs are {list(result.outputs)}"
    for name, got in result.outputs.items():
        precision = "mixed" if got.dtype == "f2" and config.precision == "f32" else config.precision
        if got.dtype == "f2" and "image" in config.storage:
            # OpenCL lets an image round toward zero, so an overflow may stop at the largest half.
            stopped = (np.abs(got) == np.finfo("f2").max) & (np.abs(expect[name]) > 65520)
            got = np.where(stopped, np.copysign(np.float16(np.inf), got), got)
        with _explained(f"{name}, by {[d.variant for d in result.dispatches]}"):
            compare(got, expect[name], tol * (TOLERANCE[precision] + allowance), floor)


@contextlib.contextmanager
def _explained(context):
    try:
        yield
    except (AssertionError, native.KilnError) as error:
        error.args = (f"{error}\n  in {context}",)
        raise


def _summary(op, config, args):
    def brief(value):
        if isinstance(value, View):
            return replace(value, array=brief(value.array))
        return f"{value.dtype}{list(value.shape)}" if isinstance(value, np.ndarray) else value

    return f"{op}({', '.join(f'{k}={brief(v)}' for k, v in args.items())}) on {config}"


def check(op, /, expect, on=None, tol=1, floor=None, **args):
    """Runs an op once and compares. `expect` is an array, a dict of them by output, or a function
    that gives either from the arguments, which it takes by name.

    `tol` scales the precision's tolerance; 0 asks for equality. An error is measured against the
    value plus `floor`, which defaults to the median size of what is expected.
    """
    config = (on or Config()).resolved()
    with _explained(_summary(op, config, args)):
        result = run(op, on=config, **args)
        _verify(result, config, expect, tol, floor, args)
    return result


@contextlib.contextmanager
def kept(op, on=None, tol=1, floor=None):
    """Gives a function that is as `check`, but updates and runs one op each time."""
    config = (on or Config()).resolved()
    if lack := _lacks(config):
        raise _skip(f"{native.device().name} has no {lack}")
    table = _table(op, config)
    with _created(table, config) as created:

        def check_again(expect, **args):
            with _explained(_summary(op, config, args)):
                result = _execute(created, table, config, args)
                _verify(result, config, expect, tol, floor, args)
            return result

        yield check_again


def configs(key, sample, precisions=PRECISIONS, storages=STORAGES, classes=CLASSES):
    """Each class as `check` would run it, then a sample, drawn by `key`, of all that can run."""
    every = [Config(*choice) for choice in itertools.product(classes, precisions, storages)]
    _not_run.update(f"{native.device().name} has no {_lacks(c)}" for c in every if _lacks(c))
    every = [config for config in every if not _lacks(config)]
    if EVERYTHING:
        return every
    plain = [c for c in every if c == Config(c.device_class).resolved()]
    rest = [c for c in every if c not in plain]
    return plain + some(key, *rest, count=min(sample, len(rest)))


def _offered(op, config):
    table = _table(op, config)
    return [v for v in table.variants if config.device_class in v.classes] if table else []


def distinct(op, sample):
    """Those of `configs` in which the op has code of its own."""
    found = {}
    for config in configs(op, sample):
        if sources := tuple(variant.sources for variant in _offered(op, config)):
            found.setdefault(sources, config)
    return list(found.values())


def _due(runs):
    """Those of `sweep`'s `runs` for which the device has the feature."""
    features = native.device().features
    wanted = dict(word.partition(":")[::2] for word in runs.split())
    assert set(wanted.values()) <= {"", *native.FEATURES}, f"{runs} names an unknown feature"
    due = {name for name, feature in wanted.items() if not feature or feature in features}
    # Those for CPU compilers choose between pointers, and GLSL has only some of them.
    return {name for name in due if native.BACKEND == "opencl" or not name.startswith("cpu")}


def sweep(op, /, expect, sample=2, among=None, tol=1, floor=None, runs="default", but="", **args):
    """As `check`, for each variant that suits the arguments, in each of `configs`.

    `runs` names the variants that must, as in "cpu warp:ptx", where `warp` is due only on a device
    with the feature `ptx`. Skips sources that it has already run. `among` narrows the choice, as in
    `{"storages": ["dense"]}`. `but` names variants to leave out. Returns the names that ran.
    """
    seen, names = set(), set()
    key = _summary(op if isinstance(op, str) else op[1], None, args)
    _not_run.update(f"{name} in {key}" for name in but.split())
    chosen = configs(key, sample, **(among or {}))
    if not chosen:
        raise _skip(f"{native.device().name} cannot run {among}")
    for config in chosen:
        offered = _offered(op, config)
        for name in dict.fromkeys(variant.name for variant in offered):
            named = [variant for variant in offered if variant.name == name]
            identity = (name, config.precision == "f32", *((v.params, v.sources) for v in named))
            if identity in seen or name in but.split():
                continue
            seen.add(identity)
            try:
                check(op, expect, replace(config, variant=name), tol, floor, **args)
                names.add(name)
            except unittest.SkipTest:
                pass
            except native.KilnError as error:
                if "image" in config.storage and "passes the device's limit" in str(error):
                    _not_run.add(f"{key} is too large for {config.storage}")
                elif "`when` holds" not in str(error) or name == "default":
                    raise
    lost = _due(runs) - names - set(but.split())
    assert not lost, f"{sorted(lost)} did not run, only {sorted(names)}\n  in {key}"
    return names


def refuses(op, message, /, on=None, **args):
    """The op must fail, with an error that holds `message`."""
    try:
        run(op, on=on, **args)
    except native.KilnError as error:
        assert message in str(error), f"the message is: {error}"
    else:
        raise AssertionError(f"{_summary(op, on, args)} was accepted")


@atexit.register
def _report():
    for why in sorted(_not_run):
        print(f"SKIPPED: {why}", file=sys.stderr)
    _folder.cleanup()


def main():
    """Runs the calling file's tests. Exits with 77 if every one was skipped."""
    result = unittest.main(exit=False).result
    if not result.wasSuccessful():
        sys.exit(1)
    whole_tests = [test for test, _ in result.skipped if not hasattr(test, "test_case")]
    sys.exit(77 if len(whole_tests) >= result.testsRun else 0)
