"""The functions of templates/kernels/math.lua, against doubles.

`Every` tries all 2^32 floats, which takes a minute or so for each function.
"""

import math
import sys
import unittest

import harness
import numpy as np
from harness import Config, check, rand, run, spec

np.seterr(all="ignore")
CPU = Config("cpu", "f32", "dense")
TINY = float(np.finfo("f4").tiny)
erf, erfc = np.vectorize(math.erf), np.vectorize(math.erfc)


def gelu(x):
    gate = erfc(x / -math.sqrt(2)) / 2
    return np.where(gate == 0, 0, x * gate)


# The reference, the domain, and the error in ulp.
FUNCTIONS = {
    "exp": (np.exp, (-np.inf, np.inf), 3),
    "expm1": (np.expm1, (-np.inf, np.inf), 3),
    "log": (np.log, (-np.inf, np.inf), 3),
    "tanh": (np.tanh, (-np.inf, np.inf), 5),
    "erf": (erf, (-np.inf, np.inf), 16),
    "log1p_unit": (np.log1p, (-0.5, 1), 2),
}
EDGES = [0, 2**-149, 2**-127, TINY, 2**-25, math.log(2) / 2, 1, 3.92, 9.01, 10, 14.5, 17.33, 18]
EDGES += [
    87.33655,
    87.68,
    88,
    88.37626,
    88.72284,
    89,
    103.2789,
    103.97208,
    104,
    2**22,
    2**23,
    3.4e38,
]


def sample():
    """Any bits, ordinary sizes, and the floats around each edge of a function or of its method."""
    generator = np.random.default_rng(1)
    bits = generator.integers(0, 1 << 32, 20000, np.uint32)
    near = np.float32([*EDGES, np.inf, np.nan]).view("i4")[:, None] + np.arange(-8, 9, dtype="i4")
    near = near.ravel().view("f4")
    drawn = [generator.uniform(-size, size, 20000).astype("f4") for size in (1, 6, 105)]
    return np.concatenate([bits.view("f4"), near, -near, *drawn])


def calling(name):
    """An op of a user's, whose code Kiln must prove to keep its lanes apart."""
    text = f"""
        kiln: 1
        op: call
        any_width: true
        elementwise: in_out_value = ${{require("kernels.math").{name}(T)}}(in_out_value);
        """
    return spec(text, "call")


def unfused(name):
    """One element at a time, with each product rounded as on a CPU that has no `fma`."""
    text = f"""
        kiln: 1
        op: call
        args: {{src: tensor, dst: {{type: tensor, access: write, like: src}}}}
        grid: {{i: src.count}}
        body: |
          % require("native").define("#pragma OPENCL FP_CONTRACT OFF")
          const float x = args.src.Load<float>(i);
          args.dst.Store<float>(${{require("kernels.math").{name}("float")}}(x), i);
        """
    return spec(text, "call")


def errors(op, x, reference, allowed=0, on=CPU):
    """In ulp, beyond the absolute error `allowed`. A wrong NaN or sign of zero is infinite."""
    got, expect = run(op, on, src=x).outputs["dst"], reference(x.astype("f8"))
    rounded = expect.astype("f4")
    ulp = np.maximum(np.ldexp(1.0, np.frexp(expect)[1] - 24) * (expect != 0), 2.0**-149)
    error = np.maximum(abs(got - expect) - allowed, 0) / ulp
    error[(got == rounded) | (np.isnan(got) & np.isnan(expect))] = 0
    error[np.isnan(error) | ((x == 0) & (np.signbit(got) != np.signbit(expect)))] = np.inf
    return error


class Accuracy(unittest.TestCase):
    def holds(self, name, op, x):
        reference, (low, high), limit = FUNCTIONS[name]
        x = x[~((x < low) | (x > high))]
        self.within(limit, x, errors(op, x, reference))

    def within(self, limit, x, error):
        self.assertLessEqual(error.max(), limit, f"at {x[error.argmax()]!r}")

    def gelu_holds(self, x, on):
        """Its relative error grows along the negative tail, until the value is next to nothing."""
        error = errors("std/gelu", x, gelu, np.where(x < -5, 1e-11, TINY), on)
        self.within(16, x, error / np.where(x < -2, x * x / 4, 1))


@harness.only_on("opencl", "shaders have the translator's functions")
class Sample(Accuracy):
    def test_standard_ops(self):
        for name in ("exp", "log", "tanh", "erf"):
            with self.subTest(name):
                self.holds(name, f"std/{name}", sample())

    def test_exact_values(self):
        x = np.float32([0, -np.inf, np.inf, -200, 200])
        values = {"exp": [1, 0, np.inf, 0, np.inf], "tanh": [0, -1, 1, -1, 1]}
        values |= {"erf": values["tanh"], "gelu": [0, 0, np.inf, 0, 200]}
        for name, expect in values.items():
            check(f"std/{name}", np.float32(expect), CPU, tol=0, src=x)

    def test_erf_and_tanh_never_pass_one(self):
        x = np.linspace(3, 11, 100000, dtype="f4")
        for name in ("erf", "tanh"):
            self.assertEqual(run(f"std/{name}", CPU, src=x).outputs["dst"].max(), 1)

    def test_lanes_are_proved_independent(self):
        for name in (*FUNCTIONS, "exp_negative", "gelu"):
            flat = harness._offered(calling(name), CPU)[0]
            self.assertIn(f"kiln_{name}_float16", flat.sources[0][1])


@harness.only_on("opencl", "shaders have the translator's functions")
class Others(Accuracy):
    def test_the_other_functions(self):
        for name in ("expm1", "log1p_unit"):
            with self.subTest(name):
                self.holds(name, calling(name), sample())

    def test_exp_negative(self):
        x = -abs(sample())
        for op in (calling("exp_negative"), unfused("exp_negative")):
            self.within(1, x, errors(op, x, np.exp, TINY) / (3 + 2 * np.fmin(-x, 100)))

    def test_without_fused_multiply_add(self):
        for name in FUNCTIONS:
            with self.subTest(name):
                self.holds(name, unfused(name), sample())


class Gelu(Accuracy):
    def test_on_cpus_and_gpus(self):
        for on in (CPU, Config("nvidia", "f32", "dense")):
            x = sample()
            self.gelu_holds(x if harness.native.BACKEND == "opencl" else x[abs(x) >= TINY], on)


class Fused(unittest.TestCase):
    LAYER = """
        kiln: 1
        pipeline: layer
        inputs: {x: tensor, w: tensor, other: tensor}
        steps:
          - {op: std/fully_connected, with: {src: x, weights: w, dst: h}}
          - {op: std/gelu, with: {src: h, dst: g}}
          - {op: std/add, with: {a: g, b: other, dst: s}}
          - {op: std/tanh, with: {src: s, dst: y}}
        outputs: [g, y]
        """

    def test_a_product_runs_them_on_whole_vectors(self):
        op, x = spec(self.LAYER, "layer"), rand(13, 9)
        for columns, other in [(32, (13, 32)), (37, (37,)), (37, (13, 1))]:
            w, other = rand(columns, 9), rand(*other)
            g = gelu(x.astype("f8").dot(w.T))
            expect = {"g": g, "y": np.tanh(g + other)}
            result = check(op, expect, CPU, floor=1, x=x, w=w, other=other)
            self.assertIn("std/tanh", result.dispatches[-1].steps)
            self.assertIn("std/fully_connected", result.dispatches[-1].steps)

    def test_it_calls_none_of_the_drivers_functions(self):
        """PoCL's take each lane apart, at several times the cost of the product."""
        path, name = spec(self.LAYER, "layer")
        table = harness.native.compile_specs((path,), name, "f32", "dense", classes=("cpu",))[-1]
        texts = [text for variant in table.variants for _, text in variant.sources]
        self.assertTrue(any("kiln_gelu_float16(" in text for text in texts))
        for text in texts:
            self.assertNotRegex(text, r"\b(erfc?|exp|tanh)\(")


class Every(unittest.TestCase):
    """The reference is the driver's function of doubles. `Sample` holds the same code to NumPy."""

    WORST = """
        kiln: 1
        op: worst
        needs: [fp64]
        args: {dst: {type: tensor, access: write, of: float, shape: [65536]}}
        grid: {high: 65536}
        body: |
          double16 worst = 0;
          uint16 bits = (uint16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
          for (bits += (uint)high << 16; bits.s0 >> 16 == high; bits += 16) {
            const float16 x = as_float16(bits), y = ${require("kernels.math").NAME("float16")}(x);
            const double16 got = convert_double16(y), right = NAME(convert_double16(x));
            const double16 rounded = convert_double16(convert_float16(right));
            const double16 power = as_double16(as_long16(right) & 0x7ff0000000000000);
            double16 error = fabs(got - right) / fmax(power * 0x1p-23, 0x1p-149);
            error = isnan(error) | (right == 0) ? INFINITY : error;
            const long16 same = as_long16(got) == as_long16(rounded);
            worst = fmax(worst, same | (isnan(got) & isnan(right)) ? 0 : error);
          }
          double each[16], most = 0;
          vstore16(worst, 0, each);
          for (int i = 0; i < 16; i++) most = fmax(most, each[i]);
          args.dst.Store<float>(most, high);
        """

    def holds(self, name):
        worst = run(spec(self.WORST.replace("NAME", name), "worst"), CPU).outputs["dst"]
        print(f"{name}: at most {worst.max():.2f} ulp", file=sys.stderr)
        self.assertLessEqual(worst.max(), FUNCTIONS[name][2], f"near {worst.argmax():04x}0000")
        self.assertGreater(worst.max(), 0.5)

    def test_exp(self):
        self.holds("exp")

    def test_expm1(self):
        self.holds("expm1")

    def test_log(self):
        self.holds("log")

    def test_tanh(self):
        self.holds("tanh")

    def test_erf(self):
        self.holds("erf")


if __name__ == "__main__":
    harness.main()
