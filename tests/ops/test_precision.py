"""Precision in pipelines: halves save memory traffic, and must not change the answer."""

import json
import random
import unittest
from dataclasses import replace

import harness
import numpy as np
from harness import Config, View, check, rand
from test_pipelines import OWN_OPS, RandomPipeline, smear

FLT, FLOAT = {"type": "tensor"}, {"type": "tensor", "of": "float"}
MORE_OPS = """
kiln: 1
op: width
doc: The bytes in an FLT, as elementwise code sees it.
elementwise: in_out_value = (FLT4)(sizeof(FLT));
---
kiln: 1
op: shift
doc: Reads an object of its own, as FLT.
args:
  by: {type: linear}
elementwise: in_out_value += args.by.Read(S_COORD);
---
kiln: 1
op: half_only
elementwise: |
  const half4 twice = in_out_value + in_out_value;
  in_out_value = twice;
---
kiln: 1
op: half_mask
elementwise: in_out_value = select(in_out_value, (FLT4)(0), (short4)(in_out_value < (FLT4)(0)));
---
kiln: 1
op: half_bits
elementwise: |
  in_out_value *= (FLT)(as_uint2(in_out_value * 0 + 1).x == 0x3c003c00u ? -1 : 0);
---
kiln: 1
op: never_f32
extends: smear
body: |
  % if precision == "f32" then unsupported("it is for halves") end
  args.dst.Write(-args.src.Read(x, y, s, b), x, y, s, b);
"""


def step(op, precision=None, **bindings):
    return {"op": op, "with": bindings, **({"precision": precision} if precision else {})}


def pipeline(inputs, steps, outputs=("y",), **keys):
    document = {"kiln": 1, "pipeline": "p", "inputs": inputs, "steps": steps, "outputs": outputs}
    return harness.spec(f"{OWN_OPS}---{MORE_OPS}---\n{json.dumps(document | keys)}\n", "p")


def halves(**choices):
    """The precision of halves that this run is for."""
    config = Config(**choices).resolved()
    return replace(config, precision="mixed") if config.precision == "f32" else config


def as_halves(array):
    return array.astype("f2").astype("f4")


class Floats(unittest.TestCase):
    def assert_float(self, op, expect, on=None, **args):
        """The result is of floats, and as exact as f32 gives it."""
        got = harness.run(op, on=on or halves(), **args).outputs["y"]
        self.assertEqual(got.dtype, "f4")
        harness.compare(got, expect, harness.TOLERANCE["f32"])

    def test_a_frame_of_counts_is_normalised_in_float(self):
        counts = rand(1, 6, 7, 3, low=70000, high=400000, dtype=np.int32)
        steps = [
            step("std/cast", src="counts", dst={"name": "f", "of": "float"}),
            step("smear", src="f", dst="smooth"),
            step("std/sum", src="smooth", axes=[1, 2], keep_dims=True, dst="total"),
            step("std/div", a="smooth", b="total", dst="y"),
        ]
        op = pipeline({"counts": {"type": "tensor", "of": "int"}}, steps)
        smooth = smear(counts.astype("f8"))
        for on in (halves(), halves(device_class="adreno", storage="image2d", unfused=True)):
            self.assert_float(op, smooth / smooth.sum((1, 2), keepdims=True), on, counts=counts)

    def test_data_follows_the_float_that_it_meets(self):
        x, w = rand(3, 4) * 1e5, rand(4, 5) / 3
        inputs = {"x": FLOAT, "w": {**FLT, "data": w.tolist()}}
        op = pipeline(inputs, [step("std/matmul", a="x", b="w", dst="y")])
        self.assert_float(op, x.astype("f8") @ w, x=x)

    def test_a_result_that_is_declared_float_is_never_a_half(self):
        x = as_halves(rand(2, 300, low=300, high=400))
        steps = [step("std/sum", src="x", axes=[1], dst={"name": "y", "of": "float"})]
        self.assert_float(pipeline({"x": FLT}, steps), x.sum(1, dtype="f8"), x=x)

    def test_a_caller_who_passes_a_half_output_gets_one(self):
        x = rand(1, 2, 3, 5)
        for op, expect in (("std/neg", -x), ("smear", smear(x)), ("sealed", 1 - x)):
            widened = pipeline({"x": FLOAT}, [step(op, src="x", dst="y")])
            self.assert_float(widened, expect, x=x)
            result = check(widened, expect, halves(), x=x, y=View(dtype="f2"))
            self.assertEqual(result.outputs["y"].dtype, "f2")

    def test_elementwise_code_reads_a_float_beside_halves_as_it_is(self):
        x, scale = as_halves(rand(4, 8) / 100), rand(8, low=1, high=10) * 1e5
        for declared, args in ((FLOAT, {"s": scale}), ({**FLOAT, "data": scale.tolist()}, {})):
            op = pipeline({"x": FLT, "s": declared}, [step("std/mul", a="x", b="s", dst="y")])
            result = check(op, x * scale, halves(), x=x, **args)
            self.assertEqual((result.outputs["y"].dtype, len(result.dispatches)), ("f2", 1))

    def test_another_op_has_a_float_narrowed_beside_halves(self):
        a, b = as_halves(rand(3, 4)), as_halves(rand(4, 5))
        op = pipeline({"a": FLT, "b": FLOAT}, [step("std/matmul", a="a", b="b", dst="y")])
        self.assertEqual(check(op, a @ b, halves(), a=a, b=b).outputs["y"].dtype, "f2")

    def test_an_op_with_no_kernel_in_f32_has_a_float_narrowed(self):
        x = as_halves(rand(1, 2, 3, 4))
        op = pipeline({"x": FLOAT}, [step("never_f32", src="x", dst="y")])
        self.assertEqual(check(op, -x, halves(), x=x).outputs["y"].dtype, "f2")


class Fixed(unittest.TestCase):
    def test_a_step_in_f32_and_the_way_back(self):
        x = as_halves(rand(1, 2, 3, 40, low=300, high=400))
        root_mean_square = np.sqrt((x.astype("f8") ** 2).mean(3, keepdims=True))
        for last, expect in (("std/neg", -root_mean_square), ("smear", smear(root_mean_square))):
            steps = [
                step("std/mul", "f32", a="x", b="x", dst="squares"),
                step("std/mean", src="squares", axes=[3], keep_dims=True, dst="mean"),
                step("std/sqrt", src="mean", dst="root"),
                step(last, src="root", dst={"name": "y", "of": "FLT"}),
            ]
            for on in (
                halves(),
                halves(unfused=True),
                halves(device_class="mali", storage="image2d"),
            ):
                result = check(pipeline({"x": FLT}, steps), expect, on, x=x)
                self.assertEqual(result.outputs["y"].dtype, "f2")

    def test_a_step_in_f32_has_its_halves_widened(self):
        a, b = as_halves(rand(5, 64, low=200, high=300)), as_halves(rand(64, 6, low=200, high=300))
        steps = [
            step("std/neg", src="a", dst="negative"),
            step("std/matmul", "f32", a="negative", b="b", dst="product"),
            step("std/div", a="product", b=1e5, dst={"name": "y", "of": "FLT"}),
        ]
        op = pipeline({"a": FLT, "b": FLT}, steps)
        for name in ("cpu", "nvidia", "mali"):
            check(op, -(a.astype("f8") @ b) / 1e5, halves(device_class=name), a=a, b=b)

    def test_a_pipeline_in_f32(self):
        x = rand(3, 9) * 1e6
        op = pipeline({"x": FLT}, [step("std/softsign", src="x", dst="y")], precision="f32")
        result = check(op, x / (1 + abs(x)), halves(), x=x)
        self.assertEqual(result.outputs["y"].dtype, "f4")


class Linked(unittest.TestCase):
    def test_it_gets_the_sum_unrounded(self):
        x = as_halves(rand(1, 1, 8, 400, low=200, high=300))
        w = as_halves(rand(400, 16, low=200, high=300))
        for first, total in (
            (step("std/sum", src="x", axes=[3], dst="sum"), x.sum(3, dtype="f8")),
            (step("std/matmul", a="x", b="w", dst="sum"), x.astype("f8") @ w),
        ):
            steps = [first, step("std/mul", a="sum", b=1e-6, dst="y")]
            op = pipeline({"x": FLT, "w": FLT}, steps)
            for name in ("cpu", "mali", "nvidia"):
                check(op, total * 1e-6, halves(device_class=name), x=x, w=w)

    def test_it_gets_a_blend_or_a_padding_unrounded(self):
        x = np.float32([2000, 2001]).reshape(1, 1, 2, 1)
        for first, expect in (
            (step("std/resize", src="x", height=1, width=4, mode=1, dst="a"), [0, 0.25, 0.75, 1]),
            (step("std/pad", src="x", pads=[0] * 6 + [1, 0], value=66000, dst="a"), [0, 1, 64000]),
        ):
            op = pipeline({"x": FLT}, [first, step("std/sub", a="a", b=2000, dst="y")])
            got = harness.run(op, on=halves(), x=x).outputs["y"]
            self.assertEqual(got.ravel().tolist(), expect)

    def test_values_between_links_are_floats(self):
        x = as_halves(rand(1, 2, 3, 8, low=300, high=400))
        steps = [step("std/square", src="a", dst="b"), step("std/sqrt", src="b", dst="y")]
        for first, expect in (("std/abs", x), ("smear", smear(x))):
            op = pipeline({"x": FLT}, [step(first, src="x", dst="a"), *steps])
            self.assertEqual(len(check(op, expect, halves(), x=x).dispatches), 1)

    def test_a_declared_half_between_links_is_rounded(self):
        x = rand(1, 2, 3, 8)
        steps = [
            step("std/neg", src="x", dst="a"),
            step("std/cast", src="a", dst={"name": "narrow", "of": "half"}),
            step("std/cast", src="narrow", dst={"name": "y", "of": "float"}),
        ]
        for name in ("generic", "mali"):  # Mali rounds each lane alone.
            on = Config(name, "f32", "dense")
            result = harness.run(pipeline({"x": FLOAT}, steps), on=on, x=x)
            np.testing.assert_array_equal(result.outputs["y"], as_halves(-x))
            self.assertEqual(len(result.dispatches), 1)

    def test_flt_is_float_there(self):
        x, by = as_halves(rand(1, 2, 3, 8)), as_halves(rand(8))
        steps = [
            step("smear", src="x", dst="a"),
            step("width", src="a", dst="b"),
            step("shift", src="b", by="by", dst="y"),
        ]
        op = pipeline({"x": FLT, "by": {"type": "linear"}}, steps)
        for on in (halves(), halves(unfused=True)):
            check(op, np.broadcast_to(4 + by, x.shape), on, x=x, by=by)

    def test_code_that_names_halves_keeps_them(self):
        x = as_halves(rand(1, 2, 3, 8))
        a = smear(x)
        for name, expect in {"half_only": 2 * a, "half_mask": a.clip(0), "half_bits": -a}.items():
            steps = [step("smear", src="x", dst="a"), step(name, src="a", dst="y")]
            for declared in (FLT, FLOAT):
                check(pipeline({"x": declared}, steps), expect, Config(precision="f16"), x=x)


class Random(unittest.TestCase):
    def test_floats_and_halves_in_any_mixture(self):
        for seed in range(200 if harness.EVERYTHING else 5):
            case, draw = RandomPipeline(f"precision {seed}"), random.Random(seed)
            steps = [step(op, draw.choice([None, None, None, "f32"]), **b) for op, b in case.steps]
            for bindings in (each["with"] for each in steps):
                if of := draw.choice([None, None, None, "float", "FLT"]):
                    bindings["dst"] = {"name": bindings["dst"], "of": of}
            declared = {name: draw.choice([FLT, FLOAT]) for name in ("x", "column", "bias")}
            op = pipeline({**declared, "gain": "float"}, steps, case.outputs)
            inputs = {"x": rand(2, 3, 4, 5), "column": rand(1, 3, 1, 1), "bias": rand(5)}
            inputs = {name: as_halves(array) for name, array in inputs.items()} | {"gain": 1.5}
            on = halves(
                device_class=draw.choice(harness.CLASSES),
                storage=draw.choice(["dense", "buffer", "image2d"]),
                unfused=draw.random() < 0.2,
            )
            outputs = dict.fromkeys(case.outputs, View(dtype="f2")) if seed % 2 else {}
            with self.subTest(seed=seed, declared=declared, steps=steps):
                check(op, case.expect(inputs), on, tol=4, floor=2, **inputs, **outputs)


class Numbers(unittest.TestCase):
    def test_a_scalar_input_must_fit_the_tensor_that_it_stands_for(self):
        for kind, given, inside, outside in (
            ("uchar", "int", (0, 255), (-1, 256, 300)),
            ("char", "uchar", (127,), (128,)),
            ("uint", "int", (2**31 - 1,), (-1,)),
            ("int", "long", (-(2**31), 2**31 - 1), (-(2**31) - 1, 2**31)),
            ("ulong", "short", (0,), (-1,)),
        ):
            dtype = {"uchar": "u1", "char": "i1", "uint": "u4", "int": "i4", "ulong": "u8"}[kind]
            x = np.array([0, 1, 100], dtype)
            steps = [step("std/copy", src="x", dst="a"), step("std/less", a="a", b="n", dst="y")]
            op = pipeline({"x": {**FLT, "of": kind}, "n": given}, steps)
            for n in inside:
                check(op, x.astype("f8") < n, x=x, n=n)
            for n in outside:
                harness.refuses(op, f"'b fits the type {kind}' fails: b is {n}", x=x, n=n)

    def test_a_number_that_no_half_holds_is_not_narrowed(self):
        x = as_halves(rand(9, low=1e-3, high=2e-3))
        steps = [step("std/mul", a="x", b=1e7, dst="a"), step("std/mul", a="a", b="k", dst="b")]
        op = pipeline({"x": FLT, "k": "float"}, [*steps, step("std/mul", a="b", b=1e6, dst="y")])
        check(op, x * 1e4, halves(), x=x, k=1e-9)


if __name__ == "__main__":
    harness.main()
