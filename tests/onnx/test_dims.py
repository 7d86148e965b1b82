#!/usr/bin/env python3
"""One import with `--dim` must agree with ONNX Runtime at several sizes.

Every case is imported. By default only a few are run; KILN_TEST_ALL=1 runs all.
"""

import re
import unittest
from pathlib import Path

import dims_cases
import dims_layers
import numpy as np
import support
from dims_cases import CAUSAL, DIMS, size
from onnx import TensorProto

support.load_onnxruntime()

CASES = dims_cases.CASES | dims_layers.CASES
OPSETS = dims_cases.OPSETS | dims_layers.OPSETS
QUICK = ["assigned_slices", "constants_by_size", "random_arithmetic", "table_mask_after_cache"]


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
        picks = [min, max, *[self.random.choice] * between]
        return [{dim: int(pick(sizes)) for dim, sizes in ranges.items()} for pick in picks]


class DimsTest(support.ImportTest):
    def spec(self):
        return (self.out / "model.yaml").read_text(encoding="utf-8")

    def agrees(self, case, choices):
        session = support.unoptimised_session(case.source)
        names = [output.name for output in session.get_outputs()]
        feeds = [case.feed(sizes) for sizes in choices]
        results, _ = support.run_each(self.out, feeds, names)
        for sizes, feed, actual in zip(choices, feeds, results, strict=True):
            for name, *pair in zip(names, actual, session.run(None, feed), strict=True):
                with self.subTest(name, **sizes):
                    support.assert_same(*pair, atol=1e-4)


class Cases(DimsTest):
    def run_case(self, name):
        case = Case(CASES[name])
        ops = self.imports(case.source, *case.options)
        if name in CAUSAL or name.endswith("_attention"):
            self.assertEqual((ops.count("attention"), ops.count("fully_connected")), (1, 2))
            self.assertEqual("causal: true" in self.spec(), name in CAUSAL)
        if support.EVERYTHING or name in QUICK:
            case = Case(dims_layers.REFERENCES.get(name, CASES[name]))
            self.agrees(case, case.choices(8))

    def test_attention_has_the_dispatches_of_a_fixed_import(self):
        case, plans = Case(CASES["table_mask"]), []
        for options in (case.options, ["--dim=b=2..2", "--dim=n=7..7"]):
            self.imports(case.source, *options)
            _, plan = support.run_imported(self.out, case.feed({"b": 2, "n": 7}), ["y0"], "--plan")
            plans.append([line.split(": variant")[0] for line in plan.splitlines()])
        self.assertEqual(*plans)

    def test_positions_need_no_gather(self):
        case = Case(CASES["indexed_by_positions"])
        self.assertEqual(set(self.imports(case.source, *case.options)), {"reshape", "slice"})

    def test_each_listed_operator_has_a_case(self):
        listing = Path(__file__).resolve().parents[2] / "generator/import/onnx/varying.lua"
        listed = " ".join(re.findall(r"\[\[(.*?)\]\]", listing.read_text(), re.DOTALL)).split()
        used = {node.op_type for build in CASES.values() for node in Case(build).source.graph.node}
        self.assertEqual({name.split(".")[-1] for name in listed} - used, set())


class Options(DimsTest):
    def sum_of(self, first, second):
        source = support.model([support.node("Add", "a b", "y")], {}, ["y"])
        x = self.floats(1)
        source.graph.input.extend([support.declare("a", x, first), support.declare("b", x, second)])
        return source

    def test_axes_without_names_are_numbered_and_tied(self):
        source = self.sum_of([None, None], [None, 1])
        self.refuses(source, "--dim a:0=MIN..MAX --dim a:1=MIN..MAX")
        dims = ["a:0=rows", "b:-2=rows", "rows=2..5", "a:1=1..3"]
        self.imports(source, *[f"--dim={dim}" for dim in dims])
        a, b = self.floats(4, 3), self.floats(4, 1)
        self.gives({"a": a, "b": b}, {"y": a + b})
        with self.assertRaisesRegex(RuntimeError, "rows"):
            self.gives({"a": a[:1], "b": b[:1]}, {"y": a})

    def test_an_axis_may_be_a_sum(self):
        def build(g):
            return [g.Mul(g.Concat(g.x("past"), g.x("n"), axis=0), g.x("past + n"))]

        case = Case(build)
        self.imports(case.source, *case.options)
        self.agrees(case, [{"past": 2, "n": 3, "past + n": 5}])

    def decoder(self, mask):
        """Its inputs are x0 of [n], x1 of [past] and x2 of [mask]."""
        return Case(lambda g: [g.Mul(g.Concat(g.x("n"), g.x("past"), axis=0), g.x(mask))]).source

    def test_a_sum_takes_its_terms_from_any_option(self):
        source = self.decoder("past + n")
        self.refuses(source, "x0=N --shape x1=PAST, or --dim n=MIN..MAX --dim past=MIN..MAX\n")
        for options, shape in {
            "--shape=x0=2 --dim=past=0..8": "past + 2",
            "--shape=x0=2 --shape=x1=3": "[5]",
            "--shape=x0=2 --dim=x1:0=0..8": "x1_0 + 2",
            "--shape=x0=2 --dim=x2:0=past+n --dim=past=0..8": "past + 2",
        }.items():
            with self.subTest(options):
                self.imports(source, *options.split())
                self.assertIn(shape, self.spec())
        self.imports(self.decoder("past + 1"), "--shape=x0=2", "--shape=x1=3", "--shape=x2=5")

    def test_a_sum_is_advised_where_it_would_broadcast(self):
        ranges = ["--dim=n=1..4", "--dim=past=0..8"]
        for mask, own in {"total": ["--dim=total=1..12"], "past + 1": []}.items():
            with self.subTest(mask):
                source = self.decoder(mask)
                advice = "; give --dim x2:0=n+past" + " in place of --dim total" * len(own)
                self.refuses(source, advice + "\n", options=ranges + own)
                self.imports(source, *ranges, "--dim=x2:0=n+past")

    def test_a_dim_takes_no_name_that_is_used(self):
        self.imports(
            self.sum_of(["a", "or"], ["a", "2 d"]),
            *["--dim", "a=1..2", "--dim", "or=3..3"],
            "--dim=2 d=1..1",
        )
        self.assertIn("shape: [a_, 3]", self.spec())
        self.imports(self.sum_of(["or"], ["or"]), "--shape=a=7", "--dim=or=1..2")
        self.assertEqual(self.spec().count("shape: [or_]"), 2)

    def test_a_name_that_is_a_number_is_only_a_name(self):
        self.imports(self.sum_of(["1"], ["1"]), "--shape=a=7")
        self.assertEqual(self.spec().count("shape: [7]"), 2)

    def test_mistakes(self):
        for dims, says in {
            "n": "NAME=MIN..MAX",
            "n=4": "a range such as 1..512",
            "n=5..4": "not '5..4'",
            "n=1..99999999999999999999": "up to 2147483647",
            "n=1..8:4": "must be multiples",
            "n=0..8:0": "must be multiples",
            "n=1..2 n=1..3": "--dim n is given twice",
            "a:0=1..2 a:-2=1..3": "--dim a:-2 is given twice",
            "m=1..2": "--dim m names no axis of an input, and is no INPUT:AXIS; the names are n",
            "n=1..2 a:0=n+m": "no dim is called 'm'",
            "a:0=m": "no dim is called 'm'",
            "a:0=1.5": "needs a range such as 1..512, or a sum",
            "n=1..8 a:0=1..4 b:0=a_0": "--dim b:0 and --dim n are for the same axis",
            "n=1..8,m=1..2": "repeat the option",
            "a:2=1..2": "has 2 axes",
            "a:1=1..2": "fixes that axis at 3",
            "m=1..2 a:0=m+1": "--dim m is not by itself an axis",
            "n=1..1000000000": "too large",
        }.items():
            with self.subTest(dims):
                options = [f"--dim={dim}" for dim in dims.split()]
                self.refuses(self.sum_of(["n", 3], ["n", 3]), says, options=options)


class Refusals(DimsTest):
    def test_what_the_ranges_do_not_settle(self):
        def halved_and_doubled(g):
            x = g.x(1, 1, "w")
            half = g.MaxPool(x, kernel_shape=[2], strides=[2])
            return g.Add(x, g.ConvTranspose(half, g.w(1, 1, 2), strides=[2]))

        def chosen_shape(g):
            x = g.x("n", 4)
            return g.Reshape(x, g.Where(g.Less(size(g, x, 0), np.int64(3)), [-1, 2], [-1, 4]))

        def rounded_shape(g):
            x = g.x("n")
            scaled = g.Mul(g.Cast(g.Shape(x), to=TensorProto.FLOAT), 0.7)
            return g.ConstantOfShape(g.Cast(scaled, to=TensorProto.INT64))

        for build, *says in [
            (
                lambda g: g.Squeeze(g.x("n", 1)),
                "Squeeze 'v0.0': whether n == 1 depends on the size",
            ),
            (lambda g: g.Add(g.x("n"), g.x("b")), "do not broadcast, with n=1..9 and b=1..3"),
            (lambda g: g.Reshape(g.x("n", 3), [-1, 2]), "cannot reshape [n, 3]", "n=1..9"),
            (lambda g: g.Gather(g.x("n"), [1]), "whether 1 < n depends on the size"),
            (lambda g: g.MaxPool(g.x(1, 1, "n"), kernel_shape=[3]), "MaxPool 'v0.0'", "n=1..9"),
            (lambda g: g.EyeLike(g.x("n", 3)), "EyeLike 'v0.0': it needs fixed sizes, with n=1..9"),
            (lambda g: g.RNN(g.x("n", 1, 2), g.w(1, 2, 2), g.w(1, 2, 2)), "fixed sizes, with n=1"),
            (lambda g: g.TopK(g.x("n"), [4]), "from 0 to n, but is 4"),
            (lambda g: dims_cases.assigned(g, g.x("h"), [0, 2]), "one slice of step 1"),
            (lambda g: dims_cases.assigned(g, g.x("h"), [1, 1]), "one slice of step 1"),
            (lambda g: dims_cases.assigned(g, g.x("h"), [-1, 0]), "one slice of step 1"),
            (halved_and_doubled, "[1, 1, w] and [1, 1, 2 * (w / 2)]", "w=6..19"),
            (chosen_shape, "Reshape", "shape must be known, but whether n < 3 depends on the size"),
            (rounded_shape, "ConstantOfShape", "a float that depends on n would be rounded"),
        ]:
            with self.subTest(says[0]):
                case = Case(lambda g, build=build: [build(g)])
                self.refuses(case.source, *says, options=case.options)


for case_name in CASES:
    setattr(Cases, f"test_{case_name}", lambda self, name=case_name: self.run_case(name))

if __name__ == "__main__":
    unittest.main()
