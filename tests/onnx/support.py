"""Imports and runs models through the two programs, which KILN and KILN_RUN name.

KILN_TEST_BACKEND is the back end that they run on, by default opencl.
"""

import functools
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper

EVERYTHING = os.environ.get("KILN_TEST_ALL") == "1"
BACKEND = os.environ.get("KILN_TEST_BACKEND") or "opencl"
IN_CI = os.environ.get("CI") == "true"
TOOLS = Path(os.environ.get("KILN_CI_TOOLS", "/opt/kiln"))
SKIPPED = 77


@functools.cache
def load_onnxruntime():
    """Python's own, or else that of .ci/install. Without one a test is skipped, but fails in CI."""
    sys.path.append(str(TOOLS / "onnxruntime"))
    try:
        import onnxruntime
    except ImportError:
        if IN_CI:
            raise
        print("skipped: needs onnxruntime")
        sys.exit(SKIPPED)
    onnxruntime.set_default_logger_severity(4)
    return onnxruntime


def unoptimised_session(source):
    """Runs each node of the model as it is written."""
    onnxruntime = load_onnxruntime()
    settings = onnxruntime.SessionOptions()
    settings.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return onnxruntime.InferenceSession(source.SerializeToString(), settings)


def call(program, *args, **options):
    command = [os.environ[program], *map(str, args)]
    return subprocess.run(
        command, capture_output=True, text=True, errors="replace", check=False, **options
    )


def import_or_exit(path, folder, *options):
    done = call("KILN", "import", path, "--out", folder, *options)
    if done.returncode:
        sys.exit(done.stderr)


def run_each(folder, feeds, outputs, *options):
    """Prepares folder/model.yaml once, and runs it on each feed of arrays by name.

    Returns the named outputs of each run, and what it printed.
    """
    args = ["--backend", BACKEND] if BACKEND != "opencl" else []
    args += options
    for run, feed in enumerate(feeds):
        args += ["--then"] if run else []
        for i, (name, array) in enumerate(feed.items()):
            np.save(folder / f"in{run}.{i}.npy", array)
            args += ["--in", f"{name}={folder}/in{run}.{i}.npy"]
        for i, name in enumerate(outputs):
            args += ["--out", f"{name}={folder}/out{run}.{i}.npy"]
    done = call("KILN_RUN", folder / "model.yaml", *args)
    if done.returncode:
        raise RuntimeError(f"kiln-run ended with {done.returncode}: {done.stderr}{done.stdout}")
    numbers = range(len(outputs))
    results = [
        [np.load(folder / f"out{run}.{i}.npy") for i in numbers] for run in range(len(feeds))
    ]
    return results, done.stdout


def run_imported(folder, inputs, outputs, *options):
    """The same for one feed."""
    (results,), printed = run_each(folder, [inputs], outputs, *options)
    return results, printed


def assert_same(actual, expected, rtol=1e-3, atol=1e-5):
    """Shapes, types and integers must match exactly."""
    np.testing.assert_equal((actual.dtype, actual.shape), (expected.dtype, expected.shape))
    if expected.dtype.kind == "f":
        np.testing.assert_allclose(actual, expected, rtol=rtol, atol=atol)
    else:
        np.testing.assert_array_equal(actual, expected)


def node(op_type, inputs, outputs, **attributes):
    """Names may be given as one string, with spaces between."""
    inputs, outputs = (n.split() if isinstance(n, str) else n for n in (inputs, outputs))
    return helper.make_node(op_type, inputs, outputs, **attributes)


def declare(name, array, shape=None):
    code = numpy_helper.from_array(np.zeros(0, array.dtype)).data_type
    return helper.make_tensor_value_info(name, code, array.shape if shape is None else shape)


def model(nodes, inputs, outputs, constants=None, opset=17):
    """`inputs` and `constants` map names to arrays. The outputs declare no type or shape."""
    graph = helper.make_graph(
        nodes,
        "test",
        [declare(name, array) for name, array in inputs.items()],
        [onnx.ValueInfoProto(name=name) for name in outputs],
        [numpy_helper.from_array(np.asarray(a), name) for name, a in (constants or {}).items()],
    )
    versions = {"": opset} | {each.domain: 1 for each in nodes if each.domain}
    opsets = [helper.make_opsetid(*pair) for pair in versions.items()]
    return helper.make_model(graph, opset_imports=opsets, ir_version=8)


class Graph:
    """Builds a model from calls, as in `g.Add(g.input(array), 1.0)`. Values are their names.

    A float becomes a constant of the type `real`, a list one of longs, and None is left out.
    """

    def __init__(self, real=np.float32):
        self.real, self.nodes, self.inputs, self.constants = real, [], {}, {}

    def input(self, array):
        name = f"x{len(self.inputs)}"
        self.inputs[name] = array
        return name

    def operand(self, given):
        if given is None or isinstance(given, str):
            return given or ""
        name = f"c{len(self.constants)}"
        self.constants[name] = self.real(given) if type(given) is float else given
        return name

    def __getattr__(self, op_type):
        def add(*operands, outputs=1, **attributes):
            names = [f"v{len(self.nodes)}.{i}" for i in range(outputs)]
            self.nodes.append(node(op_type, list(map(self.operand, operands)), names, **attributes))
            return names if outputs > 1 else names[0]

        return add

    def model(self, *results, opset=17):
        """Its outputs are y0, y1 and so on."""
        names = [f"y{i}" for i in range(len(results))]
        ends = [node("Identity", [v], [y]) for v, y in zip(results, names, strict=True)]
        return model(self.nodes + ends, self.inputs, names, self.constants, opset)


class ImportTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory(prefix="kiln é ")
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        self.path, self.out = self.folder / "net" / "net.onnx", self.folder / "out"
        self.path.parent.mkdir()
        self.random = np.random.default_rng(1)

    def floats(self, *shape):
        return self.random.uniform(-2, 2, shape).astype(np.float32)

    def attempt(self, source, *options):
        self.path.write_bytes(source if isinstance(source, bytes) else source.SerializeToString())
        return call("KILN", "import", self.path, "--out", self.out, *options, timeout=120)

    def imports(self, source, *options):
        """Returns the names of the pipeline's ops."""
        done = self.attempt(source, *options)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        lines = (self.out / "model.yaml").read_text(encoding="utf-8").splitlines()
        return [line.split()[1][4:] for line in lines if line.startswith("    op: std/")]

    def gives(self, inputs, expected, *options):
        """Runs what was last imported."""
        actual, _ = run_imported(self.out, inputs, list(expected), *options)
        for result, (name, array) in zip(actual, expected.items(), strict=True):
            with self.subTest(output=name):
                assert_same(result, np.asarray(array), atol=1e-4)

    def check(self, nodes, inputs, expected, constants=None, opset=17):
        """Imports a graph, runs it, and returns the names of the pipeline's ops."""
        ops = self.imports(model(nodes, inputs, expected, constants, opset))
        self.gives(inputs, expected)
        return ops

    def refuses(self, source, *words, options=()):
        existed = self.out.exists()
        done = self.attempt(source, *options)
        self.assertEqual(done.returncode, 1, done.stderr)
        self.assertEqual(done.stderr.count("error:"), 1, done.stderr)
        for word in words:
            self.assertIn(word, done.stderr)
        self.assertEqual(self.out.exists(), existed)
