"""Users' elementwise code: what one step defines stays its own, and channels stay in place."""

import textwrap
import unittest

import harness
import numpy as np
from harness import Config, check, rand, refuses


def op(name, **keys):
    lines = ["kiln: 1", f"op: {name}"]
    for key, value in keys.items():
        is_code = key in ("prelude", "elementwise", "body")
        lines.append(f"{key}: |\n{textwrap.indent(value, '  ')}" if is_code else f"{key}: {value}")
    return "\n".join(lines) + "\n---\n"


def producer(name, factor="2", **keys):
    body = f"args.dst.Write(args.src.Read(x, y, s, b) * (FLT)({factor}), x, y, s, b);"
    args = "{src: tensor, dst: {type: tensor, access: write, like: src}}"
    grid = "{x: dst.width, y: dst.height, s: dst.slices, b: dst.batch}"
    return op(name, args=args, grid=grid, body=body, **keys)


def chain(ops, *names):
    steps = [f"{{op: {name}, with: {{src: v{i}, dst: v{i + 1}}}}}" for i, name in enumerate(names)]
    text = f"kiln: 1\npipeline: chain\ninputs: {{v0: tensor}}\nsteps: [{', '.join(steps)}]\n"
    return harness.spec(f"{ops}{text}outputs: [v{len(names)}]\n", "chain")


def alone(own):
    return harness.spec(own.removesuffix("---\n"), "own")


def scaling(name, code, **keys):
    return op(name, elementwise=f"in_out_value *= (FLT)({code});", **keys)


ORDER = [("first", 2), ("second", 3)]
DEFAULTED = "#ifndef GAIN\n#define GAIN 3\n#endif\nin_out_value *= (FLT)GAIN;"
TESTED = "#ifdef GAIN\nin_out_value = 0;\n#endif\nin_out_value *= (FLT)3;"


class Hygiene(unittest.TestCase):
    """In each case the first step doubles, and the second triples."""

    def check(self, ops, dispatches, names=("first", "second"), factor=6):
        x = rand(2, 3, 5)
        for config, count in [(Config(), dispatches), (Config(unfused=True), len(names))]:
            result = check(chain(ops, *names), v0=x, expect=x * factor, on=config)
            self.assertEqual(len(result.dispatches), count)

    def test_macros_of_linked_code(self):
        for second in [DEFAULTED, TESTED, "const FLT GAIN = 3; in_out_value *= GAIN;"]:
            for keys in [
                {"elementwise": "#define GAIN 2\nin_out_value *= (FLT)GAIN;"},
                {"elementwise": "in_out_value *= (FLT)GAIN;", "prelude": "#define GAIN 2"},
            ]:
                with self.subTest(first=keys, second=second):
                    self.check(op("first", **keys) + op("second", elementwise=second), 1)

    def test_macros_and_options_of_a_producer(self):
        for keys in [{"prelude": "#define GAIN 2"}, {"options": "[-DGAIN=2]"}]:
            first = producer("first", "GAIN", **keys)
            with self.subTest(keys):
                self.check(first + op("second", elementwise=DEFAULTED), 2)
                self.check(first + op("second", elementwise=TESTED), 2)
                self.check(first + scaling("second", "GAIN", prelude="#define GAIN 3"), 1)
                self.check(first + scaling("second", "3"), 1)

    def test_a_built_in_that_one_step_replaces(self):
        second = scaling("second", "fabs(-3.0f)")
        self.check(producer("first", "fabs(1)", prelude="#define fabs(x) 2") + second, 2)
        self.check(scaling("first", "fabs(1)", prelude="#define fabs(x) 2") + second, 1)
        undone = op("first", elementwise="#undef CHAR_BIT\nin_out_value *= (FLT)2;")
        default = "#ifndef CHAR_BIT\nin_out_value = 0;\n#endif\nin_out_value *= (FLT)3;"
        self.check(undone + op("second", elementwise=default), 2)

    def test_what_changes_arithmetic(self):
        second = scaling("second", "3")
        self.check(producer("first", options="[-cl-finite-math-only]") + second, 2)
        self.check(scaling("first", "2", prelude="#pragma OPENCL FP_CONTRACT OFF") + second, 2)

    @harness.only_on("opencl", "GLSL has no goto")
    def test_labels(self):
        code = "goto skip;\nin_out_value = 0;\nskip: in_out_value *= (FLT)2;"
        self.check(op("first", elementwise=code), 1, ("first", "first"), 4)

    def test_a_return_that_a_macro_hides(self):
        first = op("first", elementwise="GIVE(in_out_value * 2);", prelude="#define GIVE return")
        self.check(first + scaling("second", "3"), 2)

    def test_what_depends_on_the_kernel_around_it(self):
        counting = [scaling(name, f"{n} + 0 * __COUNTER__") for name, n in ORDER]
        self.check("".join(counting), 2)
        self.check(producer("first") + scaling("second", "3 + get_global_offset(0)"), 2)

    def test_types_constants_and_functions(self):
        prelude = """typedef {} number; struct pair {{ number a, b; }}; enum {{ ONE = {} }};
            number gain(void) {{ struct pair p = {{ONE, 1.5f}}; return p.a * p.b; }}"""
        whole, real = prelude.format("int", 2), prelude.format("float", 2)
        second = scaling("second", "gain()", prelude=real)
        self.check(scaling("first", "gain()", prelude=whole) + second, 1)
        self.check(producer("first", "gain()", prelude=whole) + second, 1)

    def test_names_that_macros_make(self):
        made = "#define MAKE(name, n) float name##_of(void) {{ return n; }}\nMAKE(gain, {})"
        ops = [scaling(name, "gain_of()", prelude=made.format(n)) for name, n in ORDER]
        self.check("".join(ops), 2)
        used = "#define GAIN_1 {}\n#define PICK(i) GAIN_##i"
        ops = [scaling(name, "PICK(1)", prelude=used.format(n)) for name, n in ORDER]
        self.check("".join(ops), 2)

    def test_a_step_cannot_lean_on_another(self):
        first = producer("first", prelude="float three(void) { return 3; }")
        with self.assertRaisesRegex(AssertionError, "does not generate"):
            harness.run(chain(first + scaling("second", "three()"), "first", "second"), v0=rand(4))

    def test_a_selector_on_the_value_that_is_passed_along(self):
        second = op("second", elementwise="in_out_value = args . src . Read(0, 0, 0, 0);")
        x = rand(4)
        check(chain(producer("first") + second, "first", "second"), v0=x, expect=2 * x)


RAMP = "1, 2, 3, 4"
BY_CHANNEL = [
    {"elementwise": f"in_out_value *= (FLT4)({RAMP});"},
    {"elementwise": f"in_out_value *= (FLT4){{{RAMP}}};"},
    {"elementwise": f"typedef FLT4 pixel; const pixel p[] = {{{{{RAMP}}}}}; in_out_value *= *p;"},
    {"elementwise": "in_out_value *= W;", "prelude": f"#define W (FLT4)({RAMP})"},
    {"elementwise": "in_out_value *= w;", "prelude": f"__constant FLT4 w = (FLT4)({RAMP});"},
    {
        "elementwise": "in_out_value *= w();",
        "prelude": f"FLT4 w(void) {{ return (FLT4)({RAMP}); }}",
    },
    {"elementwise": "for (int c = 0; c < 4; c++) ((FLT *)&in_out_value)[c] *= c + 1;"},
    {"elementwise": f"union {{ FLT e[4]; FLT4 v; }} u = {{{{{RAMP}}}}}; in_out_value *= u.v;"},
    {"elementwise": "in_out_value *= TO_FLT4(as_uchar4(0x04030201));"},
    {
        "elementwise": "in_out_value *= TO_FLT4(args.w.Read(0));",
        "args": f"{{w: {{type: buffer, of: float4, data: [{RAMP}]}}}}",
    },
    {
        "elementwise": "in_out_value *= TO_FLT4(vload4(0, w));",
        "prelude": f"__constant float w[] = {{{RAMP}}};",
    },
    {"elementwise": "in_out_value.s1 *= 2; in_out_value.hi *= (FLT2)(3, 4);", "any_width": "true"},
    {"elementwise": f"#ifdef cl_khr_icd_x\n#else\nin_out_value *= (FLT4)({RAMP});\n#endif"},
]
ALIKE = [
    {"elementwise": "/* v.x, dot */ FLT4 v[1] = {in_out_value}; in_out_value = v[0] + *v;"},
    {"elementwise": "in_out_value = add(in_out_value);", "prelude": "#define add(v) (v + v)"},
    {
        "elementwise": "pair p = {in_out_value, args.n}; grow(&p); in_out_value = p.v;",
        "prelude": "typedef struct { FLT4 v; int n; } pair;\n"
        "FLT first(FLT4 v) { return v.x; }\nvoid grow(pair *p) { p->v *= (FLT)p->n; }",
        "args": "{n: {type: long, default: 2}}",
    },
    {
        "elementwise": "in_out_value *= (FLT)(args.w.Read(1) * one[0]);",
        "prelude": "__constant float one[] = {1};",
        "args": f"{{w: {{type: buffer, data: [{RAMP}]}}}}",
    },
]


class Lanes(unittest.TestCase):
    def test_code_that_is_wrong_when_wider_gets_four_in_a_class_alone(self):
        path, name = alone(op("own", elementwise="in_out_value.hi *= (FLT2)(3);", any_width="true"))
        (table,) = harness.native.compile_specs((path,), name, "f32", "dense", classes=("cpu",))
        self.assertIn("flat", [variant.name for variant in table.variants])

    def test_code_that_tells_channels_apart(self):
        for keys in BY_CHANNEL:
            own = op("own", **keys)
            with self.subTest(keys):
                for shape, variant in [((4, 3), "strided"), ((3, 4), "flat")]:
                    x, ramp = rand(*shape), np.arange(1, shape[1] + 1)
                    result = check(alone(own), src=x, expect=x * ramp)
                    self.assertEqual(result.dispatches[0].variant, variant)
                x = rand(4, 3)
                check(chain(own, "std/neg", "own"), v0=x, expect=-x * [1, 2, 3])

    def test_code_that_is_proved_lanewise_runs_flat(self):
        for keys in ALIKE:
            with self.subTest(keys):
                x = rand(4, 3)
                result = check(alone(op("own", **keys)), src=x, expect=2 * x)
                self.assertEqual(result.dispatches[0].variant, "flat")


def shaped(shape, code, more=""):
    args = f"{{dst: {{type: tensor, access: write, {shape}}}{more}}}"
    return op("own", args=args, elementwise=code)


class OwnShape(unittest.TestCase):
    def check(self, own, x, expect):
        for storage in ["dense", "buffer"]:
            on = Config(storage=storage)
            check(alone(own), src=x, expect=expect, on=on)
            check(chain(own, "std/neg", "own", "std/neg"), v0=-x, expect=-expect, on=on)

    def test_other_channels(self):
        rgb, rgba, grey = rand(2, 2, 3), rand(2, 2, 4), rand(2, 2, 1)
        opaque = shaped("channels: 4", "in_out_value.w = 9;")
        self.check(opaque, rgb, np.dstack([rgb, np.full_like(grey, 9)]))
        self.check(opaque, grey, np.dstack([grey, grey, grey, np.full_like(grey, 9)]))
        total = shaped("channels: 1", "in_out_value.x = dot(in_out_value, (FLT4)(1));")
        for x in (rgb, rgba, grey):
            self.check(total, x, x.sum(-1, keepdims=True))
        self.check(shaped("channels: 3", "in_out_value *= in_out_value;"), rgba, rgba[..., :3] ** 2)

    def test_other_places(self):
        x = rand(3, 4, 4)
        self.check(shaped("width: 2", ""), x, x[:, :2])
        self.check(shaped("width: 4", ""), x[:, :1].copy(), x[:, :1].repeat(4, 1))

    def test_the_input_must_reach(self):
        for shape in ["width: 5", "channels: 5"]:
            own = alone(shaped(shape, ""))
            refuses(own, "src has a value at each place and slice of dst", src=rand(3, 4, 4))


if __name__ == "__main__":
    harness.main()
