"""Pipelines whose sizes vary: each size gives what NumPy does, with the plan of a fixed shape."""

import itertools
import json
import random
import unittest
from collections.abc import Callable

import harness
import numpy as np
from harness import Config, halves, rand, refuses
from test_pipelines import OWN_OPS
from test_views import smear

DENSE = Config(storage="dense")
REPORT = """
kiln: 1
op: report
doc: Writes its numbers out.
args:
  numbers: {type: ints}
  dst: {type: buffer, of: int, access: write, length: numbers.length}
grid: {one: 1}
body: |
  % for i = 0, known("numbers.length") - 1 do
  args.dst.Write(${uniform("numbers[" .. i .. "]")}, ${i});
  % end
"""


def pipeline(dims: dict, inputs: dict, steps: list[tuple], outputs: list[str]) -> tuple:
    """Each input is a shape or a declaration, and each step an op and its `with`."""
    document = {
        "kiln": 1,
        "pipeline": "p",
        "dims": dims,
        "inputs": {
            name: given if isinstance(given, dict) else {"type": "tensor", "shape": given}
            for name, given in inputs.items()
        },
        "steps": [{"op": op, "name": op.removeprefix("std/"), "with": w} for op, w in steps],
        "outputs": outputs,
    }
    return harness.spec(f"{OWN_OPS}---{REPORT}---\n{json.dumps(document)}\n", "p")


def names(result: harness.Result) -> list[str]:
    return [steps for steps, _ in itertools.groupby(d.steps for d in result.dispatches)]


class Plans(unittest.TestCase):
    def test_heads_are_views_and_steps_fuse_at_every_size(self):
        steps = [("std/neg", {"src": "x", "dst": "qkv"})]
        for i, name in enumerate("qkv"):
            bounds = {"starts": [0, 0, 16 * i], "ends": ["b", "n", 16 * i + 16]}
            steps += [
                ("std/slice", {"src": "qkv", **bounds, "dst": f"{name}1"}),
                ("std/reshape", {"src": f"{name}1", "shape": ["b", "n", 2, -1], "dst": f"{name}2"}),
                ("std/transpose", {"src": f"{name}2", "perm": [0, 2, 1, 3], "dst": name}),
            ]
        steps += [
            ("std/attention", {"q": "q", "k": "k", "v": "v", "dst": "heads"}),
            ("std/transpose", {"src": "heads", "perm": [0, 2, 1, 3], "dst": "turned"}),
            ("std/reshape", {"src": "turned", "shape": ["b * n", 16], "dst": "rows"}),
            ("smear", {"src": "rows", "dst": "smeared"}),
            ("std/add", {"a": "smeared", "b": "rows", "dst": "sum"}),
            ("std/mul", {"a": "sum", "b": "1.0 / n", "dst": "y"}),
        ]
        spec = pipeline({"b": {"max": 3}, "n": {"max": 9}}, {"x": ["b", "n", 48]}, steps, ["y"])

        def expect(x):
            b, n, _ = x.shape
            q, k, v = (-np.float64(x)).reshape(b, n, 3, 2, 8).transpose(2, 0, 3, 1, 4)
            scores = np.exp(q @ k.swapaxes(2, 3) / 8**0.5)
            rows = (scores / scores.sum(-1, keepdims=True) @ v).swapaxes(1, 2).reshape(-1, 16)
            return (smear(rows[None, None])[0, 0] + rows) / n

        with harness.kept(spec, DENSE, tol=4, floor=1) as check:
            for b, n in [(2, 5), (1, 1), (3, 1), (1, 9), (3, 9)]:
                result = check(expect, x=rand(b, n, 48))
                self.assertEqual(names(result), ["neg", "attention", "smear + add + mul"])

    def test_a_view_that_holds_for_one_row_alone_gives_way_to_one_that_always_does(self):
        steps = [
            ("std/neg", {"src": "x", "dst": "a"}),
            ("std/reshape", {"src": "a", "shape": [1, "n", 2, 8], "dst": "b"}),
            ("std/transpose", {"src": "b", "perm": [0, 2, 1, 3], "dst": "c"}),
            ("smear", {"src": "c", "dst": "y"}),
        ]
        spec, x = pipeline({"n": {"max": 4}}, {"x": ["n", 16]}, steps, ["y"]), halves(3, 16)
        result = harness.check(spec, smear(-x.reshape(1, 3, 2, 8).swapaxes(1, 2)), DENSE, x=x)
        self.assertEqual(names(result), ["neg", "smear"])

    def test_a_join_with_an_empty_part_and_a_slice_of_a_constant(self):
        table = halves(12, 8)
        spec = pipeline(
            {"past": {"min": 0, "max": 6}, "n": {"max": 6}},
            {
                "old": ["past", 8],
                "new": ["n", 8],
                "mask": ["past + n", 1],
                "table": {"type": "tensor", "data": table.tolist()},
            },
            [
                (
                    "std/slice",
                    {"src": "table", "starts": ["past"], "ends": ["past + n"], "dst": "t"},
                ),
                ("std/neg", {"src": "old", "dst": "a"}),
                ("std/add", {"a": "new", "b": "t", "dst": "b"}),
                ("std/concat", {"a": "a", "b": "b", "axis": 0, "dst": "all"}),
                ("std/mul", {"a": "all", "b": "mask", "dst": "y"}),
            ],
            ["y"],
        )

        def expect(old, new, mask):
            return np.concatenate([-old, new + table[len(old) :][: len(new)]]) * mask

        with harness.kept(spec, DENSE, tol=2, floor=1) as check:
            for past, n in [(3, 2), (0, 1), (1, 1), (0, 6), (6, 6)]:
                result = check(expect, old=rand(past, 8), new=rand(n, 8), mask=rand(past + n, 1))
                self.assertEqual(names(result), ["neg", "add", "mul"])
        refuses(spec, "mask", old=rand(2, 8), new=rand(2, 8), mask=rand(3, 1))
        refuses(spec, "past", old=rand(7, 8), new=rand(2, 8), mask=rand(9, 1))

    def test_a_dim_may_be_a_number_or_a_named_axis_with_a_multiple(self):
        spec = pipeline(
            {"w": {"max": 16, "multiple": 4}, "skip": {"min": 0, "max": 3}},
            {
                "x": {"type": "tensor", "rank": 2, "width": "w", "channels": 4},
                "skip": {"type": "int"},
            },
            [
                ("std/neg", {"src": "x", "dst": "a"}),
                ("std/reshape", {"src": "a", "shape": [4, "w / 4", 4], "dst": "b"}),
                ("std/slice", {"src": "b", "starts": ["skip"], "ends": [4], "dst": "c"}),
                ("std/abs", {"src": "c", "dst": "y"}),
            ],
            ["y"],
        )
        with harness.kept(spec, DENSE) as check:
            for w, skip in [(8, 1), (4, 3), (16, 0)]:
                x = halves(w, 4)
                result = check(abs(x).reshape(4, -1, 4)[skip:], x=x, skip=skip)
                self.assertEqual(names(result), ["neg", "abs"])
        refuses(spec, "multiple", x=rand(6, 4), skip=0)


def toward_zero(a: int, b: int) -> int:
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


FORMS: dict[str, Callable[..., int]] = {
    "({} + {})": lambda a, b: a + b,
    "({} - {})": lambda a, b: a - b,
    "({} * {})": lambda a, b: a * b,
    "({} / {})": toward_zero,
    "({} % {})": lambda a, b: a - toward_zero(a, b) * b,
    "ceil_div({}, {})": lambda a, b: -(-a // b),
    "min({}, {})": min,
    "max({}, {})": max,
    "({} < {})": lambda a, b: int(a < b),
    "({} <= {})": lambda a, b: int(a <= b),
    "({} == {})": lambda a, b: int(a == b),
    "(({} - 1) / 2 + 1)": lambda a: toward_zero(a - 1, 2) + 1,
    "(({} / 2 + 3) / 4)": lambda a: toward_zero(toward_zero(a, 2) + 3, 4),
    "({} == 1 ? {} : {})": lambda a, b, c: b if a == 1 else c,
    "(({0} * {1} + {2}) / {1})": lambda a, b, c: toward_zero(a * b + c, b),
    "(({0} * {1} + {2}) % {1})": lambda a, b, c: a * b + c - toward_zero(a * b + c, b) * b,
    "ceil_div({0} * {1} + {2}, {1})": lambda a, b, c: -(-(a * b + c) // b),
}


def random_sizes(draw: random.Random, points: list[tuple], count: int) -> dict[str, list[int]]:
    """Expressions in a, b and c, each with its value at every point."""
    known = {name: [point[i] for point in points] for i, name in enumerate("abc")}
    known |= {str(n): [n] * len(points) for n in (1, 2, 3, 4, 6)}
    made: dict[str, list[int]] = {}
    while len(made) < count:
        form, function = draw.choice(list(FORMS.items()))
        choices = list(known if draw.random() < 0.2 or not made else known | made)
        arity = 3 if "{2}" in form else form.count("{}")
        operands = [
            draw.choice(choices if draw.random() < 0.5 else list(known)) for _ in range(arity)
        ]
        try:
            values = list(map(function, *((known | made)[text] for text in operands)))
        except ZeroDivisionError:
            continue
        text = form.format(*operands)
        if (
            len(text) < 200
            and max(map(abs, values)) < 1 << 20
            and len(set(values)) > (len(made) % 4 > 0)
        ):
            made[text] = values
    return made


class Arithmetic(unittest.TestCase):
    def test_random_expressions_at_every_size(self):
        dims = {"a": {"min": 0, "max": 3}, "b": {"max": 4}, "c": {"max": 6, "multiple": 2}}
        points = list(itertools.product(range(4), range(1, 5), (2, 4, 6)))
        for seed in range(30 if harness.EVERYTHING else 1):
            sizes = random_sizes(random.Random(f"{harness.SEED}{seed}"), points, 60)
            lists = {f"y{i}": list(sizes)[i : i + 10] for i in range(0, len(sizes), 10)}
            steps = [("report", {"numbers": texts, "dst": name}) for name, texts in lists.items()]
            spec = pipeline(dims, dict.fromkeys("abc", {"type": "int"}), steps, list(lists))
            with self.subTest(seed=seed, lists=lists), harness.kept(spec, DENSE) as check:
                for i, (a, b, c) in enumerate(points):
                    expect = {k: np.int32([sizes[t][i] for t in v]) for k, v in lists.items()}
                    check(expect, a=a, b=b, c=c)


class Moves:
    """A random chain of steps, whose shape is a list of factors for each axis."""

    def __init__(self, draw: random.Random) -> None:
        self.draw = draw
        self.steps: list[tuple] = []
        self.functions: list[Callable] = []
        self.shape = [["b"], ["n"], [draw.choice("123")], draw.choice([["2", "4"], ["4"], ["b"]])]
        self.declared = self.sizes()

    def sizes(self) -> list[str]:
        return [" * ".join(factors) or "1" for factors in self.shape]

    def add(self, op: str, function: Callable, first: str = "src", /, **bindings) -> None:
        count = len(self.steps)
        self.steps.append((op, {first: f"v{count}", "dst": f"v{count + 1}", **bindings}))
        self.functions.append(function)

    def work(self) -> None:
        if self.draw.random() < 0.5:
            self.add("smear", lambda x, _: smear(x))
        else:
            self.add("std/add", lambda x, dims: x + dims["n"], "a", b="n")

    def transpose(self) -> None:
        perm = [*self.draw.sample(range(3), 3), 3]
        self.shape = [self.shape[i] for i in perm]
        self.add("std/transpose", lambda x, _: x.transpose(perm), perm=perm)

    def reshape(self) -> None:
        factors = [factor for axis in self.shape for factor in axis]
        cuts = sorted(self.draw.choices(range(len(factors)), k=3))
        self.shape = [factors[i:j] for i, j in zip([0, *cuts], [*cuts, None])]
        sizes = self.sizes()
        self.add("std/reshape", lambda x, d: x.reshape([eval(s, d) for s in sizes]), shape=sizes)

    def slice(self) -> None:
        axis = self.draw.randrange(4)
        size = self.sizes()[axis]
        start = self.draw.choice(["0", f"({size} - 1)", f"({size} // 2)"])
        self.shape[axis] = [f"({size} - {start})"]
        bounds = {"starts": [0] * axis + [start], "ends": [9999] * (axis + 1)}
        keep = [slice(None)] * axis
        self.add("std/slice", lambda x, d: x[(*keep, slice(eval(start, d), None))], **bounds)

    def concat(self) -> None:
        axis, source = self.draw.randrange(4), f"v{len(self.steps)}"
        self.work()
        change = self.functions.pop()
        self.functions.append(lambda x, dims: np.concatenate([change(x, dims), x], axis))
        self.add("std/concat", lambda x, _: x, "a", b=source, axis=axis)
        self.shape[axis] = ["2", *self.shape[axis]]

    def spec(self) -> tuple:
        steps = json.loads(json.dumps(self.steps).replace("//", "/"))
        dims = {"b": {"max": 3}, "n": {"max": 5}}
        return pipeline(dims, {"v0": self.declared}, steps, [f"v{len(steps)}"])


class Random(unittest.TestCase):
    def test_moves_at_sizes_of_one_and_more(self):
        moves = dispatched = 0
        for seed in range(80 if harness.EVERYTHING else 3):
            draw = random.Random(f"{harness.SEED}{seed}")
            m = Moves(draw)
            m.work()
            for _ in range(draw.randint(2, 6)):
                draw.choice([m.work, m.transpose, m.transpose, m.reshape, m.slice, m.concat])()
            if draw.random() < 0.7:
                m.work()
            with (
                self.subTest(seed=seed, steps=m.steps),
                harness.kept(m.spec(), DENSE, 8, 4) as check,
            ):
                for b, n in [(2, 3), (1, 1), (1, 4), (3, 1), (3, 5)]:
                    dims = {"b": b, "n": n}
                    x = expect = halves(*(eval(size, dims) for size in m.declared))
                    for function in m.functions:
                        expect = function(expect, dims)
                    steps = names(check(expect, v0=x))
                moves += sum(op not in ("smear", "std/add") for op, _ in m.steps)
                dispatched += sum(not step.startswith(("smear", "add")) for step in steps)
        self.assertLess(dispatched, moves * 0.75)


if __name__ == "__main__":
    harness.main()
