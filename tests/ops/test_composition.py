"""Expressions in `with`, pipelines as steps, state, params and vectors, against NumPy."""

import unittest

import harness
import numpy as np
from harness import Config, check, halves, rand, refuses
from test_pipelines import OWN_OPS
from test_sizes import DENSE, names
from test_views import smear

PARTS = """
kiln: 1
op: tint
args:
  gains: {type: float3, default: [1.0, 0.5, 0.25]}
elementwise: |
  in_out_value *= TO_FLT4((float4)(args.gains, 0.0f));
---
kiln: 1
op: mix3
args:
  matrix: {type: floats, length: 9}
  order: {type: int3, default: [0, 1, 2]}
  bias: {type: uint2, default: [0, 0]}
require: ["matrix[-1] != 0"]
elementwise: |
  const float3 given = convert_float4(in_out_value).xyz;
  float sums[3];
  for (int i = 0; i < 9; i += 3)
    sums[i / 3] = dot(given, (float3)(args.matrix[i], args.matrix[i + 1], args.matrix[i + 2]));
  const float4 mixed = (float4)(sums[args.order.x], sums[args.order[1]], sums[args.order.z], 0.0f);
  in_out_value = TO_FLT4(mixed + args.matrix[8] + (float)(args.bias.y >> 30));
---
kiln: 1
op: times
params: {factor: 2}
elementwise: in_out_value *= (FLT)${factor};
---
kiln: 1
op: accumulate
args:
  rows: {type: tensor, of: float, storage: dense, rank: 2}
  total: {type: tensor, of: float, storage: dense, access: read_write, shape: ["rows.shape[1]"]}
let: {count: "rows.shape[0]", length: "rows.shape[1]"}
grid: {i: length}
body: |
  float sum = args.total.Load<float>(i);
  for (int r = 0; r < args.count; r++) sum += args.rows.Load<float>(r * args.length + i);
  args.total.Store<float>(sum, i);
---
kiln: 1
pipeline: running
dims: {n: {max: 6}}
inputs:
  rows: {type: tensor, of: float, shape: [n, 8]}
state:
  total: {of: float, shape: [8]}
steps:
  - {op: accumulate, with: {rows: rows, total: total}}
outputs: [total]
---
kiln: 1
pipeline: shrink
inputs:
  image: {type: tensor}
steps:
  - op: std/resize
    name: resize
    with: {src: image, height: image.height / 2, width: image.width / 2, mode: 1, dst: small}
outputs: [small]
---
kiln: 1
pipeline: affine
dims: {rows: {min: 2, max: 4}}
inputs:
  x: {type: tensor, shape: [rows, 4]}
  gain: {type: float, default: 3}
  shape: {type: ints, default: [-1]}
  extra: {type: tensor, optional: true}
require: [gain > 0]
steps:
  - {op: std/mul, name: mul, with: {a: x, b: gain * rows + extra.present, dst: scaled}}
  - {op: std/reshape, name: reshape, with: {src: scaled, shape: shape, dst: y}}
outputs: {y: y, same: x}
"""


def pipeline(text: str) -> tuple:
    return harness.spec(f"{OWN_OPS}---{PARTS}---\nkiln: 1\npipeline: p\n{text}", "p")


class Expressions(unittest.TestCase):
    def test_over_inputs_and_values_of_any_shape(self):
        spec = pipeline("""
inputs: {x: {type: tensor}, cut: {type: int}, cut-1: {type: int}}
steps:
  - {op: smear, with: {src: x, dst: a}}
  - {op: std/mul, name: mul, with: {a: a, b: "float(cut) / a.channels", dst: b}}
  - op: std/slice
    with: {src: x, starts: [0, 0, cut-1], ends: [9, b.height - 1, "max(cut, 2)"], dst: c}
  - {op: std/neg, name: neg, with: {src: b, dst: y}}
  - {op: std/reshape, with: {src: c, shape: ["c.shape[0] * c.shape[1]", -1], dst: z}}
outputs: [y, z]""")

        def expect(x, cut, **others):
            part = x[:, :-1, others["cut-1"] : max(cut, 2)]
            return {"y": -smear(x) * cut / x.shape[3], "z": part.reshape(-1, part[0, 0].size)}

        with harness.kept(spec, tol=2, floor=1) as check_again:
            result = check_again(expect, x=rand(2, 3, 5, 6), cut=4, **{"cut-1": 1})
            self.assertEqual(names(result)[0], "smear + mul")
            check_again(expect, x=rand(2, 3, 5, 6), cut=1, **{"cut-1": 0})
            check_again(expect, x=rand(1, 4, 4, 3), cut=3, **{"cut-1": 2})

    def test_what_does_not_fit_is_refused_with_its_numbers(self):
        spec = pipeline("""
inputs: {x: {type: tensor}, n: {type: int}}
steps: [{op: std/reshape, with: {src: x, shape: [n * n, 2], dst: y}}]
outputs: [y]""")
        refuses(spec, "shape fits the type int", x=rand(8), n=1 << 16)
        refuses(spec, "as many elements", x=rand(8), n=3)


class Nesting(unittest.TestCase):
    def test_inner_steps_fuse_with_outer_ones(self):
        spec = pipeline("""
precision: f32
inputs:
  image: {type: tensor, channels: 3}
  gains: {type: float3, default: [1.0, 1.0, 1.0]}
steps:
  - {op: shrink, with: {image: image, small: half_size}}
  - {op: shrink, name: again, with: {image: half_size, small: quarter_size}}
  - {op: tint, with: {src: quarter_size, gains: gains, dst: result}}
outputs: [result]""")
        image, gains = rand(8, 12, 3), np.float32([2, -1, 0.5])
        expect = image.reshape(2, 4, 3, 4, 3).mean((1, 3)) * gains
        result = check(spec, expect, floor=1, image=image, gains=gains)
        self.assertEqual(names(result), ["shrink/resize", "again/resize + tint"])

    def test_defaults_expressions_and_requirements_pass_inward(self):
        spec = pipeline("""
inputs: {x: {type: tensor}, g: {type: float}}
steps:
  - {op: std/neg, name: neg, with: {src: x, dst: a}}
  - {op: affine, with: {x: a, gain: g - 1, shape: [2, a.count / 2], y: b, same: c}}
  - {op: affine, name: plain, with: {x: c, extra: x, y: {name: d, of: float}, same: e}}
outputs: [b, d, e]""")
        x = halves(3, 4)
        expect = {"b": (-x * 1.5 * 3).reshape(2, 6), "d": (-x * 10).ravel(), "e": -x}
        check(spec, expect, DENSE, tol=100, x=x, g=2.5)
        refuses(spec, "step affine: the requirement 'gain > 0' fails: gain is -0.5", x=x, g=0.5)
        refuses(spec, "'rows is from 2 to 4' fails: rows is 5", x=rand(5, 4), g=2.0)
        refuses(spec, "'x.shape[1] == 4' fails", x=rand(3, 2), g=2.0)

    def test_each_step_has_its_own_params(self):
        spec = pipeline("""
inputs: {x: {type: tensor}}
steps:
  - {op: times, params: {factor: 3}, with: {src: x, dst: a}}
  - {op: times, with: {src: a, dst: b}}
  - {op: times, params: {factor: -5}, with: {src: b, dst: y}}
outputs: [y]""")
        x = halves(3, 5)
        self.assertEqual(len(check(spec, -30 * x, x=x).dispatches), 1)


class State(unittest.TestCase):
    def test_each_use_of_a_pipeline_keeps_its_own(self):
        spec = pipeline("""
inputs: {a: {type: tensor, of: float}, b: {type: tensor, of: float}}
steps:
  - {op: running, with: {rows: a, total: first}}
  - {op: running, with: {rows: b, total: second}}
  - {op: accumulate, with: {rows: b, total: first}}
  - {op: std/sub, with: {a: first, b: second, dst: y}}
outputs: [y]""")
        lead = np.zeros(8)
        with harness.kept(spec, floor=10) as check_again:
            for rows_a, rows_b in [(2, 3), (2, 3), (6, 1), (1, 6)]:
                a, b = rand(rows_a, 8), rand(rows_b, 8)
                lead += a.sum(0) - b.sum(0)
                check_again(lead + b.sum(0), a=a, b=b)
        refuses(spec, "n_2", a=rand(2, 8), b=rand(7, 8))

    def test_readers_see_it_as_it_is_at_their_place(self):
        spec = pipeline("""
precision: f32
inputs: {x: {type: tensor, shape: [2, 8]}}
state: {total: {shape: [8]}}
steps:
  - {op: std/reshape, name: early, with: {src: total, shape: [2, 4], dst: before}}
  - {op: std/neg, name: neg, with: {src: total, dst: a}}
  - {op: std/abs, name: abs, with: {src: x, dst: b}}
  - {op: accumulate, with: {rows: x, total: total}}
  - {op: std/add, name: add, with: {a: a, b: 1, dst: old}}
  - {op: std/mul, name: mul, with: {a: b, b: total, dst: product}}
  - {op: std/slice, name: late, with: {src: total, starts: [4], ends: [8], dst: after}}
  - {op: std/sub, name: sub, with: {a: before, b: after, dst: change}}
outputs: [old, product, change]""")
        total = np.zeros(8)
        with harness.kept(spec, DENSE, floor=10) as check_again:
            for _ in range(3):
                x = rand(2, 8)
                before, total = total, total + x.sum(0)
                change = before.reshape(2, 4) - total[4:]
                expect = {"old": 1 - before, "product": abs(x) * total, "change": change}
                result = check_again(expect, x=x)
        self.assertEqual(names(result), ["early", "neg", "accumulate", "add", "abs + mul", "sub"])

    def test_a_value_made_from_constants_is_made_anew_if_it_is_updated(self):
        spec = pipeline("""
precision: f32
inputs:
  x: {type: tensor, shape: [2, 4]}
  start: {type: tensor, data: [1, 2, 3, 4]}
steps:
  - {op: std/neg, with: {src: start, dst: sum}}
  - {op: accumulate, with: {rows: x, total: sum}}
  - {op: std/abs, with: {src: sum, dst: y}}
outputs: [y]""")
        with harness.kept(spec, floor=1) as check_again:
            for _ in range(2):
                check_again(lambda x: abs(x.sum(0) - [1, 2, 3, 4]), x=rand(2, 4))


def mix3(src, matrix, order=(0, 1, 2), bias=(0, 0)):
    return (src @ np.reshape(matrix, (3, 3)).T)[..., order] + matrix[8] + (bias[1] >> 30)


class Vectors(unittest.TestCase):
    def test_alone_and_after_an_update(self):
        spec = harness.spec(PARTS, "mix3")
        with harness.kept(spec, tol=2, floor=4) as check_again:
            check_again(mix3, src=rand(2, 5, 3), matrix=rand(9))
            given = {"order": [2, 0, 0], "bias": [1, 3 << 30]}
            check_again(mix3, src=rand(2, 5, 3), matrix=rand(9), **given)
        refuses(spec, "matrix[-1] is 0", src=rand(2, 3), matrix=np.zeros(9))

    def test_fused_as_inputs_literals_and_expressions(self):
        spec = pipeline("""
inputs: {x: {type: tensor}, m: {type: floats, length: 9}, g: {type: float}}
steps:
  - {op: smear, with: {src: x, dst: a}}
  - {op: mix3, with: {src: a, matrix: m, order: [1, 2, 0], dst: b}}
  - {op: tint, with: {src: b, dst: c}}
  - {op: tint, with: {src: c, gains: [g, "m[0] * 2", x.width], dst: y}}
outputs: [y]""")

        def expect(x, m, g):
            return mix3(smear(x), m, (1, 2, 0)) * [1, 0.5, 0.25] * [g, m[0] * 2, 5]

        for on in (Config(), Config(unfused=True)):
            result = check(spec, expect, on, tol=4, floor=4, x=rand(1, 2, 5, 3), m=rand(9), g=1.5)
            self.assertEqual(len(result.dispatches), 4 if on.unfused else 1)


if __name__ == "__main__":
    harness.main()
