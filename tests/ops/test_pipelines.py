"""Pipelines of standard ops and a user's own: fused, unfused and by NumPy must agree."""

import json
import random
import unittest
from dataclasses import replace

import harness
import numpy as np
from harness import Config, View, check, rand, sweep

OWN_OPS = """
kiln: 1
op: smear
doc: Stores through Write.
args:
  src: {type: tensor}
  dst: {type: tensor, access: write, like: src}
grid: {x: dst.width, y: dst.height, s: dst.slices, b: dst.batch}
body: |
  FLT4 value = args.src.Read(x, y, s, b) + args.src.ReadOrZero(x - 1, y, s, b);
  args.dst.Write(value * (FLT)0.5f, x, y, s, b);
---
kiln: 1
op: halve
doc: Stores through a pointer, after Linking.
storages: [dense]
args:
  src: {type: tensor}
  dst: {type: tensor, access: write, like: src}
require: [dst.contiguous]
grid: {c: dst.channels, x: dst.width, y: dst.height, b: dst.batch}
body: |
  FLT value = args.src.ReadPerChannel(x, y, c, b) * (FLT)0.5f;
  args.dst.Linking(value, x, y, c, b);
  const int pixel = (b * args.dst.Height() + y) * args.dst.Width() + x;
  args.dst.Store<FLT>(value, pixel * args.dst.Channels() + c);
---
kiln: 1
op: sealed
doc: Stores with no Linking, so nothing can be fused into it.
storages: [dense]
args:
  src: {type: tensor}
  dst: {type: tensor, access: write, like: src}
require: [src.contiguous, dst.contiguous]
grid: {i: dst.count}
body: args.dst.Store<FLT>(1 - args.src.Load<FLT>(i), i);
---
kiln: 1
op: ramp
doc: Depends on the position, and has locals with the names of a producer's.
args:
  gain: {type: float}
elementwise: |
  const int x = X_COORD - Y_COORD, value = x + S_COORD + 2 * B_COORD;
  in_out_value += (FLT)(value * args.gain);
"""


def smear(x):
    return (x + np.pad(x, [(0, 0), (0, 0), (1, 0), (0, 0)])[:, :, :-1]) / 2


def ramp(values, gain):
    b, y, x, c = np.indices(values.shape)
    return values + (x - y + c // 4 + 2 * b) * gain


def softmax(x):
    return np.exp(x) / np.exp(x).sum(-1, keepdims=True)


# Each keeps the rank, and no axis grows, so any two results broadcast together.
UNARY = [
    ("std/tanh", {}, np.tanh),
    ("std/neg", {}, np.negative),
    ("std/sigmoid", {}, lambda x: 1 / (1 + np.exp(-x))),
    ("std/leaky_relu", {"alpha": 0.5}, lambda x: np.maximum(x, x / 2)),
    ("std/leaky_relu", {"alpha": 0.25}, lambda x: np.maximum(x, x / 4)),
    ("std/clip", {"min": 0.25, "max": 1}, lambda x: np.clip(x, 0.25, 1)),
    ("ramp", {"gain": 0.125}, lambda x: ramp(x, 0.125)),
]
PRODUCERS = [
    ("smear", {}, smear),
    ("halve", {}, lambda x: x / 2),
    ("sealed", {}, lambda x: 1 - x),
    ("std/softmax", {}, softmax),
    ("std/mean", {"axes": [3], "keep_dims": True}, lambda x: x.mean(3, keepdims=True)),
    ("std/sum", {"axes": [1], "keep_dims": True}, lambda x: x.sum(1, keepdims=True)),
    ("std/slice", {"starts": [-1], "ends": [-99], "steps": [-1]}, lambda x: x[::-1]),
]
BINARY = [("std/add", np.add), ("std/sub", np.subtract), ("std/mul", np.multiply)]
TENSOR = {"type": "tensor"}


def pipeline(inputs, steps, outputs):
    """`steps` are pairs of an op and its `with`."""
    steps = [{"op": op, "with": bindings} for op, bindings in steps]
    document = {"kiln": 1, "pipeline": "p", "inputs": inputs, "steps": steps, "outputs": outputs}
    return harness.spec(f"{OWN_OPS}---\n{json.dumps(document)}\n", "p")


class RandomPipeline:
    def __init__(self, seed):
        draw = random.Random(f"{harness.SEED}{seed}")
        self.steps, self.references, values, unused = [], [], ["x", "column"], set()
        for index in range(draw.randint(3, 7)):
            first = draw.choice(values) if draw.random() < 0.3 else values[-1 if index else 0]
            kind = draw.choices([UNARY, PRODUCERS, BINARY], [3, 2, 3])[0]
            if kind is BINARY:
                op, reference = draw.choice(kind)
                operands = draw.sample([first, draw.choice([*values, "bias", "gain", 0.75])], 2)
                if operands[0] not in values:
                    operands.reverse()
                bindings = dict(zip("ab", operands))
            else:
                op, scalars, reference = draw.choice(kind)
                operands, bindings = [first], {"src": first, **scalars}
            values.append(f"v{index}")
            unused = unused - set(operands) | {values[-1]}
            self.steps.append((op, {**bindings, "dst": values[-1]}))
            self.references.append((values[-1], reference, operands))
        self.outputs = sorted(unused | {draw.choice(values[2:])})

    def expect(self, inputs):
        values = {name: np.float64(value) for name, value in inputs.items()}
        for name, reference, operands in self.references:
            values[name] = reference(*(values.get(operand, operand) for operand in operands))
        return {name: values[name] for name in self.outputs}


class Random(unittest.TestCase):
    def test_fused_equals_unfused(self):
        declared = {"x": TENSOR, "column": TENSOR, "bias": TENSOR, "gain": {"type": "float"}}
        saved = 0
        for seed in range(150 if harness.EVERYTHING else 8):
            case = RandomPipeline(seed)
            op = pipeline(declared, case.steps, case.outputs)
            config = random.Random(seed).choice(harness.configs(seed, sample=12))
            # The second input enlarges, is enlarged, and matches.
            for x, column in [
                ((2, 3, 1, 5), (1, 3, 4, 5)),
                ((2, 3, 4, 8), (1, 3, 1, 1)),
                ((1, 2, 3, 3), (1, 2, 3, 3)),
            ]:
                inputs = {"x": rand(*x), "column": rand(*column), "bias": rand(x[-1]), "gain": 1.5}
                with self.subTest(seed=seed, steps=case.steps, outputs=case.outputs):
                    fused, unfused = (
                        check(op, case.expect(inputs), on, tol=4, floor=2, **inputs)
                        for on in (config, replace(config, unfused=True))
                    )
                    saved += len(unfused.dispatches) - len(fused.dispatches)
        self.assertGreater(saved, 8)


class Fusion(unittest.TestCase):
    def assert_plan(self, op, count, expect, **args):
        result = check(op, expect=expect, floor=1, **args)
        self.assertEqual(len(result.dispatches), count, result.dispatches)

    def test_one_op_twice_behind_each_kind_of_store(self):
        x = rand(2, 3, 4, 5)
        for (producer, _, reference), count in zip(PRODUCERS, [1, 1, 2]):
            steps = [
                (producer, {"src": "x", "dst": "a"}),
                ("std/leaky_relu", {"src": "a", "alpha": 0.5, "dst": "b"}),
                ("std/leaky_relu", {"src": "b", "alpha": 3, "dst": "y"}),
            ]
            expect = np.where(reference(x) < 0, 1.5 * reference(x), reference(x))
            op = pipeline({"x": TENSOR}, steps, ["y"])
            self.assert_plan(op, count, expect, x=x, on=Config(storage="dense"))

    def test_a_value_that_is_used_twice_or_is_an_output_is_written(self):
        x = rand(1, 3, 4, 6)
        steps = [
            ("smear", {"src": "x", "dst": "a"}),
            ("std/tanh", {"src": "a", "dst": "b"}),
            ("std/mul", {"a": "b", "b": "b", "dst": "c"}),
            ("smear", {"src": "c", "dst": "d"}),
            ("std/sub", {"a": "a", "b": "d", "dst": "y"}),
        ]
        b = np.tanh(smear(x))
        op = pipeline({"x": TENSOR}, steps, ["b", "y"])
        self.assert_plan(op, 2, {"b": b, "y": smear(x) - smear(b * b)}, x=x)

    def test_a_broadcast_that_enlarges_runs_alone(self):
        steps = [("smear", {"src": "x", "dst": "a"}), ("std/sub", {"a": "a", "b": "z", "dst": "y"})]
        op = pipeline({"x": TENSOR, "z": TENSOR}, steps, ["y"])
        x = rand(1, 1, 4, 5)
        for shape, count in [((5,), 1), ((4, 1), 1), ((3, 4, 5), 2), ((1, 1, 1, 4, 5), 2)]:
            z = rand(*shape)
            self.assert_plan(op, count, smear(x) - z, x=x, z=z)

    def test_padding_lanes_do_not_reach_a_sum(self):
        x = rand(1, 2, 3, 5, low=1, high=3)
        steps = [
            ("smear", {"src": "x", "dst": "a"}),
            ("std/log", {"src": "a", "dst": "b"}),
            ("std/div", {"a": "b", "b": "x", "dst": "c"}),
            ("std/sum", {"src": "c", "axes": [3], "dst": "y"}),
        ]
        op, expect = pipeline({"x": TENSOR}, steps, ["y"]), (np.log(smear(x)) / x).sum(3)
        for storage in ("dense", "buffer", "image2d"):
            check(op, x=x, expect=expect, floor=1, on=Config(storage=storage))

    def test_types_change_inside_one_dispatch(self):
        x = rand(1, 3, 4, 7)
        steps = [
            ("smear", {"src": "x", "dst": "a"}),
            ("std/greater", {"a": "a", "b": 0.25, "dst": "mask"}),
            ("std/cast", {"src": "mask", "dst": {"name": "n", "of": "int"}}),
            ("std/sub", {"a": "n", "b": 3, "dst": "y"}),
        ]
        op = pipeline({"x": TENSOR}, steps, ["y"])
        self.assert_plan(op, 1, (smear(x) > 0.25) - 3, x=x, on=Config(precision="f32"))

    def test_fixed_shapes_and_strided_edges(self):
        x, z = rand(2, 3, 4, 8), rand(8)
        steps = [("smear", {"src": "x", "dst": "a"}), ("std/max", {"a": "a", "b": "z", "dst": "y"})]
        op = pipeline({"x": {**TENSOR, "shape": [2, 3, 4, 8]}, "z": TENSOR}, steps, ["y"])
        views = {"x": View(x, order=(0, 3, 1, 2)), "z": View(z, offset=1), "y": View(gap=1)}
        sweep(op, expect=np.maximum(smear(x), z), **views)
        harness.refuses(op, "x", x=rand(2, 3, 5, 8), z=z)

    def test_movement_ops_take_linked_code(self):
        x, z = rand(2, 5, 21, 19), rand(21, 1, 1)
        for op, args, moved in [
            ("transpose", {"perm": [0, 2, 3, 1]}, x.transpose(0, 2, 3, 1)),
            ("reshape", {"shape": [2, 21, -1, 5]}, x.reshape(2, 21, -1, 5)),
            (
                "pad",
                {"pads": [0, 16, 0, 2, 0, 0, 0, 0]},
                np.pad(x, [(0, 0), (16, 0), (0, 0), (2, 0)]),
            ),
        ]:
            steps = [
                (f"std/{op}", {"src": "x", **args, "dst": "a"}),
                ("std/add", {"a": "a", "b": "z", "dst": "y"}),
            ]
            fused = pipeline({"x": TENSOR, "z": TENSOR}, steps, ["y"])
            self.assert_plan(fused, 1, moved + z, x=x, z=z, on=Config("nvidia", storage="dense"))

    def test_split_and_concat(self):
        x = rand(2, 3, 9)
        steps = [
            ("std/split", {"src": "x", "sizes": [2, 3, 4], "dst0": "p", "dst1": "q", "dst2": "r"}),
            ("std/neg", {"src": "q", "dst": "n"}),
            ("std/concat", {"a": "r", "b": "n", "c": "p", "dst": "joined"}),
            ("std/exp", {"src": "joined", "dst": "y"}),
        ]
        expect = np.exp(np.concatenate([x[..., 5:], -x[..., 2:5], x[..., :2]], -1))
        sweep(pipeline({"x": TENSOR}, steps, ["y"]), x=x, expect=expect)


if __name__ == "__main__":
    harness.main()
