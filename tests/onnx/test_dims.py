#!/usr/bin/env python3
"""One import with `--dim` must agree with ONNX Runtime at several sizes.

Every case is imported. By default only a few are run; KILN_TEST_ALL=1 runs all, at more sizes.
"""

import re
import unittest
from pathlib import Path

import dims_cases
import dims_layers
import numpy as np
import support
from dims_cases import CAUSAL, DIMS

onnxruntime = support.load_onnxruntime()

CASES = dims_cases.CASES | dims_layers.CASES
OPSETS = dims_cases.OPSETS | dims_layers.OPSETS
QUICK = ["constants_by_size", "shape_arithmetic", "table_mask_after_cache"]


class Case(support.Graph):
    """Its inputs are made anew for each choice of sizes."""

    def __init__(self, build):
        super().__init__()
        self.random, self.axes = np.random.default_rng(1), {}
        self.source = self.model(*build(self), opset=OPSETS.get(build, 21))
        for info, (name, (shape, *_)) in zip(
            self.source.graph.input, self.axes.items(), strict=True
        ):
            info.CopyFrom(support.declare(name, self.inputs[name], shape))
        self.dims = [dim for dim in DIMS if any(dim in shape for shape, *_ in self.axes.values())]
        self.options = ["--dim={}={}..{}:{}".format(dim, *DIMS[dim]) for dim in self.dims]

    def integers(self, shape, low, high, dtype=np.int64):
        name = self.input(np.zeros(0, dtype))
        self.axes[name] = shape, low, high
        return name

    def x(self, *shape):
        return self.integers(shape, -2, 2, np.float32)

    def w(self, *shape):
        return self.random.uniform(-1, 1, shape).astype(np.float32)

    def feed(self, sizes):
        return {
            name: self.random.uniform(low, high, [sizes.get(n, n) for n in shape]).astype(
                self.inputs[name].dtype
            )
            for name, (shape, low, high) in self.axes.items()
        }

    def choices(self, between):
        """Both ends of the ranges, and some sizes between."""
        ranges = {dim: range(DIMS[dim][0], DIMS[dim][1] + 1, DIMS[dim][2]) for dim in self.dims}
        for pick in [min, max, *[self.random.choice] * between]:
            yield {dim: int(pick(sizes)) for dim, sizes in ranges.items()}


class DimsTest(support.ImportTest):
    def spec(self):
        return (self.out / "model.yaml").read_text(encoding="utf-8")

    def agrees(self, case, choices):
        settings = onnxruntime.SessionOptions()
        settings.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        session = onnxruntime.InferenceSession(case.source.SerializeToString(), settings)
        names = [output.name for output in session.get_outputs()]
        for sizes in choices:
            with self.subTest(**sizes):
                feed = case.feed(sizes)
                expected = dict(zip(names, session.run(None, feed), strict=True))
                self.gives(feed, expected, f"--cache={self.folder}/cache")


class Cases(DimsTest):
    def run_case(self, name):
        case = Case(CASES[name])
        ops = self.imports(case.source, *case.options)
        if name in CAUSAL or name.endswith("_attention"):
            self.assertEqual((ops.count("attention"), ops.count("fully_connected")), (1, 2))
            self.assertEqual("causal: true" in self.spec(), name in CAUSAL)
        if support.EVERYTHING or name in QUICK:
            case = Case(dims_layers.REFERENCES.get(name, CASES[name]))
            self.agrees(case, case.choices(3 if support.EVERYTHING else 1))

    def test_each_listed_operator_has_a_case(self):
        listing = Path(__file__).resolve().parents[2] / "generator/import/onnx/varying.lua"
        listed = " ".join(re.findall(r"\[\[(.*?)\]\]", listing.read_text(), re.DOTALL)).split()
        used = {node.op_type for build in CASES.values() for node in Case(build).source.graph.node}
        self.assertEqual({name.split(".")[-1] for name in listed} - used, set())


for case_name in CASES:
    setattr(Cases, f"test_{case_name}", lambda self, name=case_name: self.run_case(name))

if __name__ == "__main__":
    unittest.main()
