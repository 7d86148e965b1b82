"""OpenCL C's built-ins on numbers, against references of higher precision.

harness.py tells how to choose the device. KILN_TEST_ALL=1 takes more arguments and every width of
vector, and prints the largest error of each function.
"""

import re
import unittest

import harness
import integers
import numpy as np
import reals
from evaluate import INTEGERS, TYPES, WIDTHS, evaluate, vector

COUNT = 48 * (8192 if harness.EVERYTHING else 256)  # Every width divides 48.
FEW = 48 * (128 if harness.EVERYTHING else 12)
RANDOM = np.random.default_rng([*harness.SEED.encode()])
np.seterr(all="ignore")


def widths(key):
    return [1, *harness.some(key, *WIDTHS[1:])]


def named(code, inputs):
    """The inputs that the code names, in their own order."""
    return {name: array for name, array in inputs.items() if re.search(rf"\b{name}\b", code)}


class Judged(unittest.TestCase):
    def judge(self, code, wrong, inputs, got, expect):
        with self.subTest(code):
            places = np.flatnonzero(wrong)
            if places.size:
                some = [
                    f"{[array[i] for array in named(code, inputs).values()]} "
                    f"gives {got[i]}, not {expect[i]}"
                    for i in places[:: -(-places.size // 4)]
                ]
                self.fail(f"{places.size} of {got.size} are wrong: {'; '.join(some)}")

    def judge_exact(self, code, inputs, got, expect):
        """`expect` is a list, with None for what is undefined."""
        defined = np.array([value is not None for value in expect])
        self.assertGreater(defined.mean(), 0.1, code)
        values = [0 if value is None else value for value in expect]
        if got.dtype.kind == "f":
            expect = np.array(values, "f8")
            wrong = (got != expect) & ~(np.isnan(got) & np.isnan(expect))
        else:
            expect = np.array([value % 2**64 for value in values], "u8").astype(got.dtype)
            wrong = got != expect
        self.judge(code, wrong & defined, inputs, got, expect)


class Reals(Judged):
    def run_cases(self, cases, width, inputs):
        variables = f"{vector('float', width)} part; {vector('int', width)} count;"
        # Compilers take much longer for one large kernel than for several small ones.
        step = max(16 // width, 2)
        for start in range(0, len(cases), step):
            batch = cases[start : start + step]
            results = evaluate([(c.result, c.code) for c in batch], width, variables, **inputs)
            for case, got in zip(batch, results):
                self.measure(case, width, inputs, got)

    def measure(self, case, width, inputs, got):
        expect = case.reference(*(a.astype("f8") for a in named(case.code, inputs).values()))
        if case.result == "int":
            error = np.where(np.isnan(expect), 0, abs(got - expect))
        else:
            error = reals.errors(got, expect, case.floor)
            if case.loose:
                error[~np.isfinite(expect)] = 0
            elif not re.match("f?m(in|ax)|nextafter", case.code):  # Either zero will do for those.
                error[(expect == 0) & (np.signbit(got) != np.signbit(expect))] = np.inf
        if harness.EVERYTHING and width == 1:
            print(f"{case.code:40} {error.max():8.2f} ulps, of {case.ulps}")
        self.judge(f"{case.code} by {width}", error > case.ulps, inputs, got, expect)

    def test_scalars(self):
        self.run_cases(reals.ROUNDED + reals.EXACT, 1, reals.arguments(RANDOM, COUNT))

    def test_vectors(self):
        cases, inputs = reals.ROUNDED + reals.EXACT, reals.arguments(RANDOM, 48 * 64)
        for width in WIDTHS[1:]:
            self.run_cases(list(harness.some(width, *cases, count=2)), width, inputs)

    def test_common_and_quick_functions(self):
        inputs = {name: RANDOM.uniform(-3, 3, COUNT).astype("f4") for name in "xyz"}
        self.run_cases(reals.COMMON, 1, inputs)
        for width in widths("common")[1:]:
            self.run_cases(list(harness.some(width, *reals.COMMON, count=8)), width, inputs)

    def test_relations(self):
        inputs = reals.arguments(RANDOM, 48 * 64)
        for width in widths("relations"):
            results = evaluate([("int", code) for code in reals.TESTS], width, **inputs)
            for (code, reference), got in zip(reals.TESTS.items(), results):
                expect = reference(*named(code, inputs).values()) * (-1 if width > 1 else 1)
                self.judge(f"{code} by {width}", got != expect, inputs, got, expect)


class Halves(Judged):
    def setUp(self):
        if "fp16" not in harness.native.device().features:
            self.skipTest("the device has no fp16")

    def test_functions(self):
        inputs = {name: RANDOM.uniform(-3, 3, FEW).astype("f2") for name in "xyz"}
        inputs["n"] = RANDOM.integers(-4, 5, FEW, "i4")
        cases = [c for c in reals.ROUNDED + reals.EXACT if not re.match("nextafter|nan", c.code)]
        cases += [c for c in reals.COMMON if not re.match("half_|native_", c.code)]
        for width in widths("halves"):
            batch = cases if width == 1 else harness.some(width, *cases, count=6)
            codes = [(c.result.replace("float", "half"), c.code) for c in batch]
            variables = f"{vector('half', width)} part; {vector('int', width)} count;"
            for case, got in zip(batch, evaluate(codes, width, variables, "fp16", **inputs)):
                expect = case.reference(
                    *(a.astype("f8") for a in named(case.code, inputs).values())
                )
                slack = (abs(expect) + case.floor) * 2**-8 + 2**-14
                wrong = (abs(expect) < 6e4) & ~(abs(got - expect) <= slack)
                self.judge(f"{case.code} by {width}", wrong, inputs, got, expect)

    def test_conversions(self):
        x = (RANDOM.uniform(-1, 1, FEW) * 2.0 ** RANDOM.integers(0, 16, FEW)).astype("f4")
        inputs = {"x": x, "n": x.astype("i8"), "h": x.astype("f2")}
        for width in widths("half conversions"):
            lanes, cases = vector("", width), {}
            for name in "xn":
                exact, near = inputs[name].astype("f8"), inputs[name].astype("f2")
                below = np.where(near > exact, np.nextafter(near, np.float16(-np.inf)), near)
                cases["half", f"convert_half{lanes}_rte({name})"] = near
                cases["half", f"convert_half{lanes}_rtn({name})"] = below
            whole = np.floor(inputs["h"].astype("f8"))
            cases["char", f"convert_char{lanes}_sat_rtn(h)"] = np.clip(whole, -128, 127)
            cases["long", f"convert_long{lanes}(h)"] = np.trunc(inputs["h"])
            cases["ushort", f"as_ushort{lanes}(-h)"] = (-inputs["h"]).view("u2")
            results = evaluate(list(cases), width, needs="fp16", **inputs)
            for ((_, code), expect), got in zip(cases.items(), results):
                self.judge(code, got != expect, inputs, got, expect)


class Integers(Judged):
    def test_every_type(self):
        for scalar in INTEGERS:
            inputs = integers.arguments(RANDOM, scalar, FEW)
            rows = list(zip(*(array.tolist() for array in inputs.values())))
            for width in widths(scalar):
                cases = integers.cases(scalar, width)
                codes = list(cases if width == 1 else harness.some(scalar, *cases, count=3))
                results = evaluate([(cases[code][0], code) for code in codes], width, **inputs)
                for code, got in zip(codes, results):
                    expect = [cases[code][1](*row) for row in rows]
                    self.judge_exact(f"{code} of {vector(scalar, width)}", inputs, got, expect)


class Conversions(Judged):
    def convert(self, x, forms, width):
        codes = [f"convert_{vector(to, width)}{sat}{mode}(x)" for to, sat, mode in forms]
        results = evaluate([(f[0], code) for f, code in zip(forms, codes)], width, x=x)
        for form, code, got in zip(forms, codes, results):
            expect = [integers.convert(value, *form) for value in x.tolist()]
            self.judge_exact(f"{code} of {x.dtype}", {"x": x}, got, expect)

    def test_from_integers(self):
        forms = [(to, sat, "") for to in INTEGERS for sat in ["", "_sat"]]
        forms += [("float", "", mode) for mode in integers.MODES] + [("char", "_sat", "_rtp")]
        for scalar in INTEGERS:
            x = integers.draw(RANDOM, scalar, FEW)
            x[:15] = np.resize(harness.integers(TYPES[scalar]), 15)
            # With no rounding mode named, GLSL may take either float beside a word.
            own = [f for f in forms if f != ("float", "", "") or x.itemsize != 4]
            self.convert(x, own, 1)
            for width in widths(scalar)[1:]:
                self.convert(x, harness.some(scalar, *own, count=3), width)

    def test_from_floats(self):
        powers = np.float32(2) ** np.array([7, 8, 15, 16, 31, 32, 63, 64], "f4")
        edges = [powers, np.nextafter(powers, 0), powers - 0.5, powers + 0.5, reals.EDGES]
        edges = np.concatenate(edges, dtype="f4")
        x = reals.floats(RANDOM, FEW)
        x[::3] = integers.draw(RANDOM, "long", FEW // 3)
        x[: 2 * len(edges)] = np.concatenate([edges, -edges])
        forms = [(to, s, mode) for to in INTEGERS for s in ["", "_sat"] for mode in integers.MODES]
        self.convert(x, [*forms, ("float", "", "_rtz")], 1)
        for width in widths("floats")[1:]:
            self.convert(x, harness.some(width, *forms, count=6), width)

    def test_bits_as_another_type(self):
        x = integers.draw(RANDOM, "uint", FEW) & np.uint32(0xBFFFBFFF)  # No float is a NaN.
        for scalar, dtype in TYPES.items():
            other = f"{scalar}{16 // dtype.itemsize}"
            reverse = "s" + "fedcba9876543210"[-16 // dtype.itemsize :]
            (got,) = evaluate([("uint", f"as_uint4(as_{other}(x).{reverse})")], 4, x=x)
            expect = x.view(f"u{dtype.itemsize}").reshape(FEW // 4, -1)[:, ::-1].ravel().view("u4")
            self.judge(f"x as {other}", got != expect, {"x": x}, got, expect)


class Vectors(Judged):
    def test_geometry(self):
        inputs = {name: RANDOM.uniform(-3, 3, FEW).astype("f4") for name in "xy"}
        for width in [1, 2, 3, 4]:
            x, y = (array.astype("f8").reshape(-1, width) for array in inputs.values())
            length = np.linalg.norm(x, axis=1, keepdims=True)
            cases = {
                "dot(x, y)": (x * y).sum(1, keepdims=True),
                "length(x)": length,
                "distance(x, y)": np.linalg.norm(x - y, axis=1, keepdims=True),
                "normalize(x)": x / length,
                "normalize(x * 0)": x * 0,
            }
            cases |= {f"fast_{code}": cases[code] for code in list(cases)[1:]}
            # The squares of these are too large or too small for a float.
            cases["length(x * 0x1p90f) * 0x1p-90f"] = length
            cases["normalize(x * 0x1p-90f)"] = x / length
            if width > 2:
                cases["cross(x, y)"] = np.pad(
                    np.cross(x[:, :3], y[:, :3]), [(0, 0), (0, width - 3)]
                )
            results = evaluate([("float", code) for code in cases], width, **inputs)
            for (code, values), got in zip(cases.items(), results):
                expect = np.broadcast_to(values, x.shape).ravel()
                wrong = ~(abs(got - expect) < (5e-3 if "fast" in code else 1e-5))
                self.judge(f"{code} by {width}", wrong, inputs, got, expect)

    def test_normalize_keeps_special_values(self):
        inf, nan, root = np.inf, np.nan, 0.5**0.5
        x = np.array([inf, 0, 3, -inf, inf, -inf, nan, 1, inf, nan], "f4")
        (got,) = evaluate([("float", "normalize(x)")], 2, x=x)
        np.testing.assert_allclose(got, [1, 0, 0, -1, root, -root, nan, nan, nan, nan], 1e-6)

    def test_across_lanes(self):
        for scalar, width in zip(["char", "short", "int", "long"], [16, 8, 4, 2]):
            inputs = integers.arguments(RANDOM, scalar, FEW)
            x, y, z = (array.reshape(-1, width) for array in inputs.values())
            mask = f"as_u{scalar}{width}(z)"
            cases = {
                "any(x & y)": ((x & y) < 0).any(1, keepdims=True),
                "all(x | y)": ((x | y) < 0).all(1, keepdims=True),
                f"shuffle(x, {mask})": np.take_along_axis(x, z % width, 1),
                f"shuffle2(x, y, {mask})": np.take_along_axis(
                    np.hstack([x, y]), z % (2 * width), 1
                ),
                "clamp(x, min(y.s0, z.s0), max(y.s0, z.s0))": np.clip(
                    x, *np.sort([y, z], 0)[..., :1]
                ),
            }
            results = evaluate([(scalar, code) for code in cases], width, **inputs)
            for (code, values), got in zip(cases.items(), results):
                expect = np.broadcast_to(values, x.shape).ravel()
                self.judge(f"{code} of {scalar}", got != expect, inputs, got, expect)

    def test_dot_products_of_bytes(self):
        if "dot8" not in harness.native.device().features:
            raise unittest.SkipTest("the device has no dot8")
        inputs = integers.arguments(RANDOM, "uint", FEW)
        cases = {}
        for signs in ["uu", "ss", "us", "su"]:
            result = "uint" if signs == "uu" else "int"
            kinds = [{"u": "uchar", "s": "char"}[sign] for sign in signs]
            x, y = (inputs[n].view(TYPES[k]).astype("i8") for n, k in zip("xy", kinds))
            dot, limits = (x * y).reshape(-1, 4).sum(1), np.iinfo(TYPES[result])
            total = np.clip(dot + inputs["z"].view(TYPES[result]), limits.min, limits.max)
            pair = f"as_{kinds[0]}4(x), as_{kinds[1]}4(y)"
            cases[result, f"dot({pair})"] = dot
            cases[result, f"dot_4x8packed_{signs}_{result}(x, y)"] = dot
            cases[result, f"dot_acc_sat({pair}, as_{result}(z))"] = total
            cases[result, f"dot_acc_sat_4x8packed_{signs}_{result}(x, y, as_{result}(z))"] = total
        results = evaluate(list(cases), needs="dot8", **inputs)
        for ((_, code), expect), got in zip(cases.items(), results):
            self.judge(code, got != expect, inputs, got, expect)


if __name__ == "__main__":
    harness.main()
