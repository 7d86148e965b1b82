"""Moves in pipelines: they become views where that is right, and give what NumPy does."""

import json
import random
import unittest

import harness
import numpy as np
from harness import Config, View, check, halves, rand
from test_pipelines import OWN_OPS as SHARED_OPS

OWN_OPS = """
kiln: 1
op: careless
doc: Takes both tensors to be contiguous, and does not say so.
storages: [dense]
args:
  src: {type: tensor}
  dst: {type: tensor, access: write, like: src}
grid: {c: dst.channels, x: dst.width, y: dst.height, b: dst.batch}
body: |
  const int i = ((b * args.dst.Height() + y) * args.dst.Width() + x) * args.dst.Channels() + c;
  FLT value = 1 - args.src.Load<FLT>(i);
  args.dst.Linking(value, x, y, c, b);
  args.dst.Store<FLT>(value, i);
---
kiln: 1
op: demanding
extends: smear
require: [src.contiguous, dst.contiguous]
---
kiln: 1
op: double
args:
  data: {type: tensor, access: read_write}
grid: {x: data.width, y: data.height, s: data.slices, b: data.batch}
body: args.data.Write(args.data.Read(x, y, s, b) * 2, x, y, s, b);
---
kiln: 1
op: mirror
args:
  src: {type: tensor}
  dst: {type: tensor, access: write, like: src}
views:
  dst:
    in: src
    offset: (src.width - 1) * src.strides[-2]
    strides: "i == -2 ? -src.strides[i] : src.strides[i]"
grid: {x: dst.width, y: dst.height, s: dst.slices, b: dst.batch}
body: args.dst.Write(args.src.Read(args.src.Width() - 1 - x, y, s, b), x, y, s, b);
---
kiln: 1
op: negated_mirror
extends: mirror
body: args.dst.Write(-args.src.Read(args.src.Width() - 1 - x, y, s, b), x, y, s, b);
"""
DENSE = Config(storage="dense")


def smear(x):
    return (x + np.pad(x, [(0, 0), (0, 0), (1, 0), (0, 0)])[:, :, :-1]) / 2


def softmax(x):
    return np.exp(x) / np.exp(x).sum(-1, keepdims=True)


class Graph:
    """A pipeline, and what NumPy gives for each of its values. Steps are named by their ops."""

    def __init__(self, fixed=True, **inputs):
        self.inputs, self.values, self.steps = inputs, {}, []
        self.declared = {}
        for name, given in inputs.items():
            self.values[name] = np.float64(given.array if isinstance(given, View) else given)
            shape = {"shape": self.values[name].shape} if fixed else {}
            self.declared[name] = {"type": "tensor", **shape}

    def add(self, op, results, **bindings):
        """`results` maps each output of the op to its elements."""
        names = {key: f"v{len(self.values) + i}" for i, key in enumerate(results)}
        self.values |= {names[key]: value for key, value in results.items()}
        self.steps.append({"op": op, "name": op.removeprefix("std/"), "with": bindings | names})
        return list(names.values())

    def unary(self, op, reference, src, **bindings):
        return self.add(op, {"dst": reference(self.values[src])}, src=src, **bindings)[0]

    def smear(self, src):
        return self.unary("smear", smear, src)

    def neg(self, src):
        return self.unary("std/neg", np.negative, src)

    def binary(self, op, reference, a, b, **bindings):
        result = reference(self.values[a], self.values[b])
        return self.add(op, {"dst": result}, a=a, b=b, **bindings)[0]

    def reshape(self, src, *shape):
        return self.unary("std/reshape", lambda x: x.reshape(shape), src, shape=shape)

    def transpose(self, src, *perm):
        return self.unary("std/transpose", lambda x: x.transpose(perm), src, perm=perm)

    def expand(self, src, *shape):
        return self.unary("std/expand", lambda x: np.broadcast_to(x, shape), src, shape=shape)

    def slice(self, src, axis, start, end, step=1):
        starts, ends, steps = [0] * axis + [start], [99] * axis + [end], [1] * axis + [step]
        cuts = tuple(map(slice, starts, ends, steps))
        bounds = {"starts": starts, "ends": ends} | ({"steps": steps} if step != 1 else {})
        return self.unary("std/slice", lambda x: x[cuts], src, **bounds)

    def split(self, src, axis, *sizes):
        parts = np.split(self.values[src], np.cumsum(sizes)[:-1], axis)
        results = {f"dst{i}": part for i, part in enumerate(parts)}
        return self.add("std/split", results, src=src, axis=axis, sizes=sizes)

    def concat(self, axis, *parts):
        joined = np.concatenate([self.values[part] for part in parts], axis)
        return self.add("std/concat", {"dst": joined}, axis=axis, **dict(zip("abcd", parts)))[0]

    def spec(self, outputs):
        document = {"kiln": 1, "pipeline": "p", "inputs": self.declared, "steps": self.steps}
        text = json.dumps(document | {"outputs": outputs})
        return harness.spec(f"{SHARED_OPS}---{OWN_OPS}---\n{text}\n", "p")

    def run(self, *outputs, on=DENSE, layout=None):
        """Checks the outputs, and gives the steps that had dispatches."""
        expect = {name: self.values[name] for name in outputs}
        layouts = dict.fromkeys(outputs, layout) if layout else {}
        result = check(self.spec(outputs), expect, on, tol=4, floor=2, **self.inputs, **layouts)
        steps = [dispatch.steps for dispatch in result.dispatches]
        return [
            step
            for i, step in enumerate(steps)
            if step not in ("matmul", "conv2d") or steps[i - 1 : i] != [step]
        ]


class Spared(unittest.TestCase):
    def test_heads_are_split_and_joined_in_place(self):
        g = Graph(x=rand(2, 1, 6, 48))
        packed = g.reshape(g.smear("x"), 2, 6, 3, 2, 8)
        q, k, v = (
            g.transpose(g.reshape(g.slice(packed, 2, i, i + 1), 2, 6, 2, 8), 0, 2, 1, 3)
            for i in range(3)
        )
        scores = g.binary("std/matmul", lambda a, b: a @ b.swapaxes(2, 3), q, k, transpose_b=True)
        mixed = g.binary("std/matmul", np.matmul, g.smear(scores), v)
        y = g.smear(g.reshape(g.transpose(mixed, 0, 2, 1, 3), 2, 1, 6, 16))
        self.assertEqual(g.run(y), ["smear", "matmul", "smear", "matmul", "smear"])

    def test_a_skip_is_written_into_its_join_and_read_from_there(self):
        for fixed in (True, False):
            g = Graph(fixed, x=halves(1, 3, 5, 8))
            skip = g.neg(g.smear("x"))
            inner = g.concat(-1, skip, g.smear(skip))
            y = g.smear(g.concat(-1, g.neg(g.smear(inner)), inner))
            for precision in ("f32", "mixed"):
                steps = g.run(y, on=Config(storage="dense", precision=precision))
                self.assertEqual(steps, ["smear + neg", "smear", "smear + neg", "smear"])

    def test_halves_of_two_producers_share_words(self):
        g = Graph(x=halves(1, 7, 9, 3), z=halves(1, 7, 9, 1))
        y = g.smear(g.concat(-1, g.smear("x"), g.smear("z"), g.neg("x")))
        steps = g.run(y, on=Config(storage="dense", precision="mixed"))
        self.assertEqual(steps, ["smear", "smear", "neg", "smear"])

    def test_slices_splits_and_expansions_are_read_where_they_lie(self):
        g = Graph(x=rand(2, 4, 5, 12))
        first, second = g.split(g.smear("x"), -1, 4, 8)
        backward = g.smear(g.slice(first, 1, -1, -99, -2))
        spread = g.smear(g.expand(g.slice(second, 2, 3, 4), 2, 4, 3, 8))
        self.assertEqual(g.run(backward, spread), ["smear"] * 3)

    def test_the_callers_memory_is_used_where_its_rows_are_aligned(self):
        x = rand(1, 3, 4, 8)
        for view, spared in [({}, True), ({"offset": 4, "gap": 4}, True), ({"gap": 1}, False)]:
            g = Graph(x=View(x, **view))
            y = g.concat(-1, g.smear(g.slice("x", 3, 4, 8)), g.neg("x"))
            steps = ["smear", "neg"] if spared else ["slice", "smear", "neg", "concat"]
            self.assertEqual(g.run(y, layout=View(**view)), steps)

    def test_a_reshaped_output_is_written_directly_if_it_is_contiguous(self):
        g = Graph(x=rand(1, 3, 4, 8))
        y = g.reshape(g.transpose(g.smear("x"), 0, 3, 1, 2), 8, 12)
        self.assertEqual(g.run(y), ["smear", "transpose"])
        self.assertEqual(g.run(y, layout=View(gap=3)), ["smear", "transpose", "reshape"])

    def test_planes_of_a_few_channels_are_read_and_written_as_pixels(self):
        g = Graph(x=rand(2, 3, 4, 5))
        y = g.transpose(g.smear(g.transpose("x", 0, 2, 3, 1)), 0, 3, 1, 2)
        self.assertEqual(g.run(y), ["smear"])

    def test_one_part_that_cannot_lie_there_is_copied(self):
        g = Graph(x=rand(1, 2, 3, 8))
        y = g.smear(g.concat(-1, "x", g.smear("x")))
        steps = g.run(y)
        self.assertEqual([step for step in steps if " to " not in step], ["smear", "smear"])
        self.assertEqual(len(steps), 3)

    def test_a_part_that_its_reader_wants_contiguous_is_stored_twice(self):
        g = Graph(x=rand(1, 2, 3, 8))
        a = g.smear("x")
        y = g.smear(g.concat(-1, a, g.smear(g.unary("careless", lambda x: 1 - x, a))))
        self.assertEqual(g.run(y)[1:], ["careless", "smear", "smear"])

    def test_a_users_op_can_be_a_view_and_does_not_pass_that_on(self):
        for op, sign, steps in [("mirror", 1, []), ("negated_mirror", -1, ["negated_mirror"])]:
            g = Graph(x=rand(1, 2, 3, 8))
            y = g.smear(g.unary(op, lambda x, sign=sign: sign * x[:, :, ::-1], g.smear("x")))
            self.assertEqual(g.run(y), ["smear", *steps, "smear"])


class Kept(unittest.TestCase):
    def test_for_ops_that_count_on_contiguity(self):
        for op, reference in [("careless", lambda x: 1 - x), ("demanding", smear)]:
            g = Graph(x=rand(1, 2, 3, 8))
            a, b = (g.unary(op, reference, g.slice(g.smear("x"), 3, 4, 8)) for _ in "ab")
            steps = g.run(g.smear(g.concat(-1, a, b)))
            self.assertEqual(steps, ["smear", "slice", op] * 2 + ["concat", "smear"])

    def test_such_an_op_does_not_write_a_part_through_a_fused_step(self):
        g = Graph(x=rand(1, 2, 3, 8))
        a = g.neg(g.unary("careless", lambda x: 1 - x, g.smear("x")))
        steps = g.run(g.smear(g.concat(-1, a, g.smear("x"))))
        self.assertEqual(steps, ["smear", "careless + neg", "v3 to v5", "smear", "smear"])

    def test_where_it_would_part_fused_steps(self):
        g = Graph(x=rand(1, 2, 3, 8))
        a, b = (g.neg(g.unary("careless", lambda x: 1 - x, g.smear("x"))) for _ in "ab")
        steps = g.run(g.smear(g.concat(-1, a, b)))
        self.assertEqual(steps, ["smear", "careless + neg"] * 2 + ["concat", "smear"])

    def test_where_a_variant_would_be_lost(self):
        g = Graph(x=rand(1, 2, 3, 64))
        y = g.unary("std/softmax", softmax, g.slice(g.smear("x"), 3, 0, 32))
        self.assertIn("slice", g.run(y, on=Config("nvidia", storage="dense")))

    def test_where_rows_would_lose_their_stride_or_alignment(self):
        for fixed in (True, False):
            g = Graph(fixed, x=rand(1, 4, 4, 8), z=rand(1, 4, 4, 5))
            shifted = g.smear(g.slice(g.smear("x"), 3, 1, 5))
            turned = g.smear(g.transpose(g.smear("x"), 0, 1, 3, 2))
            joined = g.smear(g.concat(-1, g.smear("x"), g.smear("z")))
            steps = [step for step in g.run(shifted, turned, joined) if step != "smear"]
            self.assertEqual(steps, ["slice", "transpose", "concat"])

    def test_where_either_value_is_updated_in_place(self):
        for updates_part in (True, False):
            g = Graph(x=rand(1, 2, 3, 8))
            whole = g.smear("x")
            part = g.slice(whole, 3, 4, 8)
            updated = part if updates_part else whole
            g.add("double", {}, data=updated)
            g.values[updated] = 2 * g.values[updated]
            untouched = g.smear(g.slice(g.smear("x"), 3, 0, 4))
            self.assertEqual(g.run(g.smear(whole), g.smear(part), untouched).count("slice"), 1)


def layers(c):
    """Standard ops on `c` channels, each with its scalars and the shapes of its constants."""
    same = {"pad_left": 1, "pad_right": 1, "pad_top": 1, "pad_bottom": 1}
    double = {"stride_x": 2, "stride_y": 2}
    return [
        ("conv2d", same, {"weights": (c, 3, 3, c), "bias": (c,)}),
        ("conv2d", {}, {"weights": (2 * c, 1, 1, c)}),
        ("conv2d", same | double, {"weights": (c, 3, 3, c)}),
        ("conv2d", same | {"groups": c}, {"weights": (c, 3, 3, 1)}),
        ("conv2d_transpose", double, {"weights": (c, 2, 2, c)}),
        ("fully_connected", {}, {"weights": (c, c), "bias": (c,)}),
        ("max_pool", {"kernel": [2, 2], "strides": [2, 2]}, {}),
        ("average_pool", {"kernel": [3, 3]}, {}),
        ("resize", {"height": 20, "width": 30, "mode": 1}, {}),
        ("pad", {"pads": [0, 1, 2, 0, 0, 2, 1, 0]}, {}),
        ("cumsum", {"axis": 1}, {}),
        ("layer_norm", {}, {"scale": (c,)}),
        ("global_average_pool", {}, {}),
    ]


def with_constants(x, constants):
    g = Graph(x=x, **constants)
    for name in constants:
        g.declared[name]["const"] = True
    return g


class Layers(unittest.TestCase):
    def between_views(self, c, op, scalars, shapes):
        """Holds the op to what it gives on contiguous tensors. Gives the steps that ran."""
        x, constants = halves(2, 17, 18, 3 * c), {n: halves(*s) / 8 for n, s in shapes.items()}
        bindings = scalars | {name: name for name in constants}
        g = with_constants(-x[:, :, 1:17, c : 2 * c], constants)
        (y,) = g.add(f"std/{op}", {"dst": None}, src="x", **bindings)
        result = {"dst": np.float64(harness.run(g.spec([y]), on=DENSE, **g.inputs).outputs[y])}

        g = with_constants(x, constants)
        part = g.slice(g.slice(g.neg("x"), 3, c, 2 * c), 2, 1, 17)
        a, b = (g.add(f"std/{op}", result, src=part, **bindings)[0] for _ in "ab")
        return g.run(g.smear(g.concat(-1, a, g.neg(b))))

    def test_each_gives_between_views_what_it_gives_alone(self):
        spared = 0
        for c in (3, 8, 64):
            for layer in layers(c):
                with self.subTest(channels=c, layer=layer):
                    spared += not {"slice", "concat"} & set(self.between_views(c, *layer))
        self.assertGreater(spared, 20)


def random_move(g, draw, src):
    shape = g.values[src].shape
    axis = draw.randrange(4)
    unit = 4 if axis == 3 and draw.random() < 0.8 else 1
    cut = draw.randrange(0, shape[axis], unit)
    kind = draw.choice(["slice", "split", "transpose", "reshape", "expand", "concat", "concat"])
    if kind == "split" and cut:
        return g.split(src, axis, cut, shape[axis] - cut)
    if kind == "transpose":
        last = 3 if draw.random() < 0.7 else 4
        return [g.transpose(src, *draw.sample(range(last), last), *range(last, 4))]
    if kind == "reshape":
        sizes, other = list(shape), draw.randrange(4)
        factor = draw.choice([n for n in range(1, shape[axis] + 1) if shape[axis] % n == 0])
        sizes[axis] //= factor
        sizes[other] *= factor
        return [g.reshape(src, *sizes)]
    if kind == "expand":
        return [g.expand(src, *(draw.choice([1, 2, 4]) if n == 1 else n for n in shape))]
    if kind == "concat" and shape[axis] < 40:
        fitting = [
            name
            for name, value in g.values.items()
            if np.array_equal(np.delete(value.shape, axis), np.delete(shape, axis))
        ]
        parts = [src, *draw.choices(fitting, k=draw.randint(0, 1)), g.smear(src)]
        return [g.concat(axis, *draw.sample(parts, len(parts)))]
    step = draw.choice([1, 1, 1, 2, -1])
    return [g.slice(src, axis, cut, 99 * step, step)]


def random_work(g, draw, src):
    kind = draw.choice(["smear", "smear", "neg", "neg", "careless", "softmax", "add"])
    if kind == "careless":
        # It is kept from the caller's tensors, which may well have strides.
        return g.smear(g.unary("careless", lambda x: 1 - x, g.neg(src) if src == "x" else src))
    if kind == "softmax":
        return g.unary("std/softmax", softmax, src)
    if kind == "add":
        alike = [name for name, value in g.values.items() if value.shape == g.values[src].shape]
        return g.binary("std/max", np.maximum, src, draw.choice(alike))
    return getattr(g, kind)(src)


class Random(unittest.TestCase):
    def test_moves_among_other_steps(self):
        moves = dispatched = 0
        for seed in range(60 if harness.EVERYTHING else 4):
            draw = random.Random(f"{harness.SEED}{seed}")
            shape = [draw.randint(1, 4) for _ in range(3)] + [draw.choice([2, 6, 8, 16, 24])]
            layouts = [{}, {}, {"offset": 8, "gap": 8}, {"offset": 1}, {"order": (0, 3, 1, 2)}]
            g = Graph(draw.random() < 0.7, x=View(halves(*shape), **draw.choice(layouts)))
            ends = ["x"]
            for _ in range(draw.randint(4, 8)):
                src = ends[-1] if draw.random() < 0.75 else draw.choice(list(g.values))
                ends = [end for end in ends if end != src]
                ends += (
                    random_move(g, draw, src)
                    if draw.random() < 0.6
                    else [random_work(g, draw, src)]
                )
            ends = [end if draw.random() < 0.5 else g.smear(end) for end in ends]
            precision = draw.choice(["f32", "mixed"])
            on = Config(storage="dense", precision=precision, unfused=draw.random() < 0.2)
            with self.subTest(seed=seed, steps=g.steps, outputs=ends):
                steps = g.run(*ends, on=on, layout=View(**draw.choice(layouts)))
                names = {"slice", "split", "transpose", "expand", "concat"}
                moves += sum(step["name"] in names for step in g.steps)
                dispatched += sum(step.split(" + ")[0] in names for step in steps)
        self.assertLess(dispatched, moves)


if __name__ == "__main__":
    harness.main()
