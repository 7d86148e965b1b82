"""The meaning of templates and expressions, shown by running them."""

import random
import unittest

import numpy as np

from specs import BUFFERS, TENSORS, SpecTest, changed, with_body

X = np.arange(1, 7, dtype=np.float32)


def truncated(a, b):
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


FORMS = [
    ("({} + {})", lambda a, b: a + b),
    ("({} - {})", lambda a, b: a - b),
    ("({} * {})", lambda a, b: a * b),
    ("({} / {})", truncated),
    ("({} % {})", lambda a, b: a - b * truncated(a, b)),
    ("ceil_div({}, {})", lambda a, b: -(-a // b)),
    ("round_up({}, {})", lambda a, b: -(-a // b) * b),
    ("min({}, {})", min),
    ("max({}, abs({}))", lambda a, b: max(a, abs(b))),
    ("({} < {})", lambda a, b: int(a < b)),
    ("({} >= {})", lambda a, b: int(a >= b)),
    ("({} != {})", lambda a, b: int(a != b)),
    ("({} && {})", lambda a, b: int(bool(a and b))),
    ("(not {} or {})", lambda a, b: int(bool(not a or b))),
    ("({} ? {} : 7)", lambda a, b: b if a else 7),
    ("({} + 2 * {} << 1)", lambda a, b: (a + 2 * b) * 2),
    ("({} & {})", lambda a, b: a & b),
    ("({} | ~{})", lambda a, b: a | ~b),
    ("({} ^ {} >> 1)", lambda a, b: a ^ (b >> 1)),
    ("(8 | {} ^ 5 & {} + 1)", lambda a, b: 8 | (a ^ (5 & (b + 1)))),
    ("({} & {} == 0)", lambda a, b: a & (b == 0)),
    ("({} | 2 && not {} & 2)", lambda a, b: int(not b & 2)),
    ("bit({}, {} & 7)", lambda a, b: a >> (b & 7) & 1),
    ("floor({} * 0.5 + {})", lambda a, b: a // 2 + b),
    ("ceil({} / 4.0 - {})", lambda a, b: -(-a // 4) - b),
    ("sum(k, n, k * {} + {})", lambda a, b: sum(k * a + b for k in range(3))),
    ("any(k, items.length, items[k] == {} - {})", lambda a, b: int(a - b in (4, -1, 0))),
]
LEAVES = [
    ("n", 3),
    ("m", -5),
    ("items[-1]", 0),
    ("items[1]", -1),
    ("src.length", 6),
    ("1", 1),
    ("0", 0),
    ("200", 200),
]


def expression(rng, depth):
    while depth:
        (left, a), (right, b) = expression(rng, depth - 1), expression(rng, rng.randrange(depth))
        form, meaning = rng.choice(FORMS)
        try:
            if abs(meaning(a, b)) < 1 << 20:
                return form.format(left, right), meaning(a, b)
        except ZeroDivisionError:
            continue
    return rng.choice(LEAVES)


class Language(SpecTest):
    def run_body(self, *lines, more=""):
        return self.compute(self.write("spec.yaml", with_body(BUFFERS, *lines) + more), src=X)

    def test_expressions_agree_with_python_whether_computed_or_folded(self):
        rng = random.Random(1)
        cases = [expression(rng, 3) for _ in range(200)]
        op = (
            "kiln: 1\nop: values\nargs:\n  src: {type: buffer, of: float}\n"
            "  n: int\n  m: int\n  items: ints\n"
            f"  dst: {{type: buffer, of: int, access: write, length: {len(cases)}}}\nlet:\n"
            + "".join(f'  e{n}: "{text}"\n' for n, (text, _) in enumerate(cases))
            + "grid: {i: 1}\nbody: |\n"
            + "".join(f"  args.dst.Write(args.e{n}, {n});\n" for n in range(len(cases)))
        )
        fixed = (
            "---\nkiln: 1\npipeline: fixed\ninputs:\n  src: {type: buffer, of: float, length: 6}\n"
            "steps: [{op: values, with: {src: src, n: 3, m: -5, items: [4, -1, 0], dst: dst}}]\n"
            "outputs: [dst]\n"
        )
        expected = np.array([value for _, value in cases], np.int32)
        settings = ["--set", "n=3", "--set", "m=-5", "--set", "items=4,-1,0"]
        self.assert_same(self.compute(self.write("op.yaml", op), *settings, src=X), expected)
        self.assert_same(self.compute(self.write("fixed.yaml", op + fixed), src=X), expected)
        self.assertNotIn("args_e", self.kiln("show", "fixed.yaml", "--op", "fixed"))

    def test_overflow_is_refused(self):
        spec = changed(
            BUFFERS, "grid:", "require: [(src.length << 40) * (src.length << 40) > 0]\ngrid:"
        )
        self.refuse("overflow", self.write("spec.yaml", spec), src=X)

    def test_only_tokens_are_replaced(self):
        got = self.run_body(
            "/* args.nope */ // args.nope",
            "struct { struct { int src; } args; } own = {{3}};",
            "const float src = 10, gain = 100, my_args = 0;",
            'args . dst . Write(sizeof("args.nope") + own.args.src + src + gain + my_args, // a, b',
            "               i);",
        )
        self.assert_same(got, np.full(6, 123, np.float32))

    def test_selectors_nest_and_evaluate_each_argument_once(self):
        got = self.run_body(
            "int n = i;",
            "const float v = args.src.Read(args.src.Length() -",
            "  args.src.Read<int>((int2)(n++, 0).x));",
            "args.dst.Write(v + 10 * (n - i), i ? i : 0);",
        )
        self.assert_same(got, X[::-1] + 10)

    def test_templates(self):
        got = self.run_body(
            "% local function add(value)",
            "sum += ${value};",
            "% end",
            "float sum = ${({ a = '}' }).a == '}' and 1000};",
            "% for name, value in pairs({ b = 2, a = 1 }) do",
            "sum *= 2; ${add(value * scale)}",
            "% end",
            "args.dst.Write(sum + twice(KILN_ARGS, i) + (i",
            "%% 2), i);",
            more="params: {scale: 3}\n"
            "prelude: 'float twice(KILN_PARAMS, int i) { return 2 * args.src.Read(i); }'\n",
        )
        self.assert_same(got, 4012 + 2 * X + np.arange(6, dtype=np.float32) % 2)

    def test_linked_ops_keep_their_own_preludes(self):
        def op(name, value):
            return (
                f"kiln: 1\nop: {name}\nprelude: |\n  #define STEP {value}\n  typedef float4 row;\n"
                "  enum { ONE = 1, TWO };\n  row shift(row v) { return (float)TWO * v + STEP; }\n"
                "elementwise: in_out_value = shift(in_out_value);\n---\n"
            )

        steps = [("one", "src", "a"), ("two", "a", "b"), ("one", "b", "dst")]
        chain = "kiln: 1\npipeline: p\ninputs: {src: tensor}\noutputs: [dst]\nsteps:\n" + "".join(
            f"  - {{op: {name}, with: {{src: {src}, dst: {dst}}}}}\n" for name, src, dst in steps
        )
        name = self.write("spec.yaml", op("one", 1) + op("two", 2) + chain)
        self.assert_same(self.compute(name, src=X), 8 * X + 9)
        self.assertEqual(self.kiln_run(name, *self.inputs({"src": X}), "--plan").count("\n"), 1)

    def test_code_that_mixes_channels_sees_whole_slices(self):
        image = np.arange(24, dtype=np.float32).reshape(2, 4, 3)
        for code, meaning in [
            ("(FLT4)(dot(in_out_value, (FLT4)(1)))", lambda v: v.sum(-1, keepdims=True) + 0 * v),
            ("in_out_value * (FLT4)(1, 2, 3, 4)", lambda v: v * np.float32([1, 2, 3])),
            ("in_out_value.yzwx", lambda v: np.dstack([v[..., 1:], 0 * v[..., :1]])),
        ]:
            op = f"kiln: 1\nop: mix\nelementwise: in_out_value = {code};\n"
            self.assert_same(self.compute(self.write("op.yaml", op), src=image), meaning(image))
            chain = self.then_step(op, "std/add, with: {a: src, b: 1, dst: t}", "mix")
            self.assert_same(self.compute(chain, src=image), meaning(image + 1))

    def test_linked_code_runs_once(self):
        lines = ["FLT4 v = args.src.Read(x, y, s, b);", "args.dst.Linking(v, x, y, s, b);"]
        op = with_body(TENSORS, *lines, "args.dst.Write(v, x, y, s, b);")
        chain = self.then_step(op, "keep, with: {src: src, dst: t}", "std/neg")
        self.assert_same(self.compute(chain, src=X), -X)

    def test_a_producers_macro_does_not_reach_linked_code(self):
        op = TENSORS + 'prelude: "#define fabs(v) (v)"\n'
        chain = self.then_step(op, "keep, with: {src: src, dst: t}", "std/abs")
        self.assert_same(self.compute(chain, src=-X), X)

    def test_like_brings_the_axes_and_elementwise_ops_take_options(self):
        op = with_body(TENSORS, "args.dst.Write(args.src.Read(x, y, s), x, y, s);")
        op = changed(op, "src: {type: tensor}", "src: {type: tensor, axes: hwc}")
        op += "---\nkiln: 1\nop: gain\noptions: -DGAIN=3\nelementwise: in_out_value *= GAIN;\n"
        chain = self.then_step(op, "keep, with: {src: src, dst: t}", "gain")
        self.assert_same(self.compute(chain, src=X), 3 * X)

    def then_step(self, ops, first, second):
        steps = f"[{{op: {first}}}, {{op: {second}, with: {{src: t, dst: dst}}}}]"
        pipeline = (
            f"kiln: 1\npipeline: p\ninputs: {{src: tensor}}\nsteps: {steps}\noutputs: [dst]\n"
        )
        return self.write("chain.yaml", f"{ops}---\n{pipeline}")

    def test_the_opencl_compiler_points_at_the_spec(self):
        lines = [
            "% for n = 1, 3 do",
            "int a${n} = args.src.Read(",
            "  i);",
            "% end",
            "int b = undeclared;",
        ]
        self.refuse("spec.yaml:13:", self.write("spec.yaml", with_body(BUFFERS, *lines)), src=X)


if __name__ == "__main__":
    unittest.main()
