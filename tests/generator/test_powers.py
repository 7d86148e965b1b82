"""pow, exp, sqrt, log2, next_pow2 and bit against Python, both folded and at run time."""

import math
import random
import unittest

import numpy as np

from specs import BUFFERS, SpecTest, changed

X = np.arange(1, 7, dtype=np.float32)


def integer_cases(rng):
    """Each is a form, its arguments and its value."""
    edges = [n + step for n in (2, 1 << 31, 1 << 61) for step in (-1, 0, 1)] + [1 << 62]
    for n in edges + [rng.randrange(1, 2 << rng.randrange(61)) for _ in range(20)]:
        yield "log2({})", [n], n.bit_length() - 1
        yield "next_pow2({})", [n], 1 << (n - 1).bit_length()
        i = rng.randrange(64)
        yield "bit({}, {})", [-n, i], -n >> i & 1
        yield "{} >> {}", [-n, i], -n >> i
    for _ in range(30):
        base = rng.randrange(-40, 40)
        exponent = rng.randrange(62 // max(1, base.bit_length()))
        yield "pow({}, {})", [base, exponent], base**exponent
    for base, exponent in [(0, 0), (2, 62), (3, 39), (-1, 10**18 + 1), (-1, 100), (0, 10**18)]:
        yield "pow({}, {})", [base, exponent], base**exponent
    yield "next_pow2({})", [0], 1
    yield "next_pow2({})", [-5], 1


def real_cases(rng):
    """Each also has the error that is allowed."""
    for _ in range(25):
        x, y = math.ldexp(rng.uniform(1, 2), rng.randrange(-30, 30)), rng.uniform(-10, 10)
        wide, far = math.ldexp(x, rng.randrange(-900, 900)), rng.uniform(-600, 600)
        yield "sqrt({})", [wide], math.sqrt(wide), 3e-16 * math.sqrt(wide)
        yield "log2({})", [wide], math.log2(wide), 5e-16 * max(1, abs(math.log2(wide)))
        yield "exp({})", [y], math.exp(y), 4e-15 * math.exp(y)
        yield "exp({})", [far], math.exp(far), 1e-13 * math.exp(far)
        yield "pow({}, {})", [x, y], x**y, 5e-15 * x**y
        root = rng.randrange(1, 1 << 26)
        yield "sqrt({})", [root * root], root, 0
    for x, y in [(10.0, 15), (9, 0.5), (16, -0.25), (4, 1.5), (-2.0, 3), (0.0, 0), (0.0, 0.5)]:
        yield "pow({}, {})", [x, y], x**y, 0
    yield "log2({})", [0.125], -3, 0
    yield "exp({})", [0], 1, 0
    yield "exp({})", [-1000], 0, 0


REFUSED = [
    ("log2({})", [0], "log2 of 0 or less"),
    ("log2({})", [-1.5], "no finite result"),
    ("log2({} / 0.0)", [1], "no finite result"),
    ("sqrt({})", [-1], "no finite result"),
    ("sqrt({} / 0.0)", [1], "no finite result"),
    ("exp({})", [710], "no finite result"),
    ("exp({} / 0.0)", [0], "no finite result"),
    ("pow({}, {})", [2, 63], "an overflow"),
    ("pow({}, {})", [2, -1], "a negative power"),
    ("pow({}, {})", [0.0, -1], "no finite result"),
    ("pow({}, {})", [-8, 0.5], "no finite result"),
    ("next_pow2({})", [(1 << 62) + 1], "an overflow"),
    ("bit({}, {})", [1, 64], "a bit outside 0..63"),
    ("bit({}, {})", [1, -1], "a bit outside 0..63"),
]


def spelt(form, values, folded):
    """`zero` is an argument, so adding it leaves the work to the runtime."""
    return form.format(*(f"({value!r}{'' if folded else ' + zero'})" for value in values))


def requiring(condition):
    spec = changed(BUFFERS, "  gain:", "  zero: {type: int, default: 0}\n  gain:")
    return changed(spec, "grid:", f'require: ["{condition}"]\ngrid:')


class Powers(SpecTest):
    def evaluate(self, expressions):
        """Gives 64-bit values, in pieces, since a let reaches a kernel as an int."""
        lets = "".join(
            f'  low{n}: "({text}) & 0x7fffffff"\n  high{n}: "({text}) >> 32"\n'
            f'  middle{n}: "({text}) >> 31 & 1"\n'
            for n, text in enumerate(expressions)
        )
        writes = "".join(
            f"  args.dst.Write(upsample(args.high{n},"
            f" (uint)args.middle{n} << 31 | args.low{n}), {n});\n"
            for n in range(len(expressions))
        )
        spec = (
            "kiln: 1\nop: values\nargs:\n  zero: {type: int, default: 0}\n"
            f"  dst: {{type: buffer, of: long, access: write, length: {len(expressions)}}}\n"
            f"let:\n{lets}grid: {{i: 1}}\nbody: |\n{writes}"
        )
        return self.compute(self.write("spec.yaml", spec)).tolist()

    def both_ways(self, cases):
        """The values of forms with their arguments, which must be the same bits either way."""
        found = []
        for start in range(0, len(cases), 70):
            some = cases[start : start + 70]
            folded = self.evaluate([spelt(*case, True) for case in some])
            self.assertNotIn("args_low", self.kiln("show", "spec.yaml"))
            self.assertEqual(self.evaluate([spelt(*case, False) for case in some]), folded)
            self.assertIn("args_low", self.kiln("show", "spec.yaml"))
            found += folded
        return found

    def test_integers(self):
        cases = list(integer_cases(random.Random(1)))
        self.assertEqual(self.both_ways([case[:2] for case in cases]), [case[2] for case in cases])

    def test_reals(self):
        cases = list(real_cases(random.Random(2)))
        # A power of two scales each result, exactly, to a whole number that has all of its bits.
        shifts = [56 - math.frexp(value)[1] for _, _, value, _ in cases]
        scaled = [
            (f"floor({form} * {2.0**shift!r})", values)
            for (form, values, _, _), shift in zip(cases, shifts, strict=True)
        ]
        for case, shift, got in zip(cases, shifts, self.both_ways(scaled), strict=True):
            self.assertLessEqual(abs(math.ldexp(got, -shift) - case[2]), case[3], case)

    def test_bad_arguments_are_refused_at_the_build_or_at_validate(self):
        for form, values, why in REFUSED:
            with self.subTest(form=form, values=values):
                self.assert_fault(requiring(f"zero < ‸{spelt(form, values, True)}"), why)
                late = requiring(f"zero < {spelt(form, values, False)}")
                self.refuse(why, self.write("late.yaml", late), src=X)

    def test_a_side_not_taken_is_not_refused(self):
        spec = self.write("spec.yaml", requiring("(zero ? log2(0) : 1) && (1 || log2(0))"))
        self.assert_same(self.compute(spec, src=X), 2 * X)
        self.refuse("log2 of 0 or less", spec, "--set", "zero=1", src=X)

    def test_bits_of_a_real_are_refused(self):
        for marked in ["gain ‸& 1", "1 ‸| gain", "gain ‸^ 1", "gain ‸>> 1", "‸~gain"]:
            self.assert_fault(requiring(marked), "whole number")
        for marked in ["next_pow2(‸gain)", "bit(‸gain, 1)", "bit(1, ‸0.5)"]:
            self.assert_fault(requiring(marked), "whole number")

    def test_a_missing_argument(self):
        self.assert_fault(requiring("‸pow(gain) > 1"), "needs a second argument")

    def test_the_names_are_free_for_arguments_lets_and_params(self):
        spec = requiring("pow(pow, log2) + sqrt + bit * log2(next_pow2) == 8 + 4 + 2 * 5")
        spec = changed(spec, "  gain:", "  pow: {type: int, default: 2}\n  gain:")
        spec += "params: {log2: 3, bit: 2}\nlet: {sqrt: sqrt(exp), exp: 16, next_pow2: 32}\n"
        self.assert_same(self.compute(self.write("spec.yaml", spec), src=X), 2 * X)

    def test_show_spells_them(self):
        size = "((log2(zero) & (zero >> 2)) | pow(zero, 3)) ^ floor(pow(log2(gain), 1.5))"
        spec = changed(requiring("true"), "{i: dst.length}", f'{{i: "{size}"}}')
        self.assertIn(size, self.kiln("show", self.write("spec.yaml", spec)))


if __name__ == "__main__":
    unittest.main()
