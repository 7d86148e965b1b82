"""`kiln-run` in halves: `--compare`, the types of outputs, and falling back."""

import unittest

import numpy as np
from commands import CommandTest

ENERGY = """\
kiln: 1
pipeline: energy
inputs:
  x: {type: tensor}
steps:
  - {op: std/abs, name: size, with: {src: x, dst: sizes}}
  - {op: std/square, name: power, PRECISION with: {src: sizes, dst: squares}}
  - {op: std/mean, name: average, with: {src: squares, axes: [1], dst: mean}}
  - {op: std/sqrt, name: root, with: {src: mean, dst: RESULT}}
outputs: OUTPUTS
"""
X = np.linspace(-400, 400, 2 * 64, dtype="f2").astype("f4").reshape(2, 64)
X[0] = 300
MIXED = ("--precision", "mixed")


class Compare(CommandTest):
    def energy(self, precision="", result="y", outputs="[y]"):
        text = ENERGY.replace("PRECISION", precision).replace("RESULT", result)
        return self.write("energy.yaml", text.replace("OUTPUTS", outputs))

    def compare(self, spec, *words, x=X, **expected):
        return self.kiln_run(spec, *self.inputs({"x": x}), *MIXED, "--compare", *words, **expected)

    def test_it_stops_at_the_first_step_that_overflows(self):
        table = self.compare(self.energy(), "--out", "y=y.npy", status=1, says="energy.yaml:7:")
        self.assertEqual(table.splitlines()[1].split()[:3], ["inf", "1.6e+05", "half"])
        self.assertTrue(table.endswith("size + power -> squares\n"), table)
        for words in ("step 'power'", "'precision: f32'", "import --f32 'power'", "F32_STEPS"):
            self.assertIn(words, self.errors)
        self.assertFalse((self.folder / "y.npy").exists())

    def test_its_remedy_works(self):
        spec = self.energy("precision: f32,")
        for words in ([], ["--unfused"], ["--class", "mali", "--storage", "image2d"]):
            rows = self.compare(spec, "--out", "y=y.npy", *words).splitlines()[1:]
            self.assertEqual(len(rows), 4 if "--unfused" in words else 2)
            self.assertTrue(all(float(row.split()[0]) < 1e-5 for row in rows), rows)
            expected = np.sqrt((X.astype("f8") ** 2).mean(1))
            np.testing.assert_allclose(np.load(self.folder / "y.npy"), expected, rtol=1e-5)

    def test_it_measures_the_error_of_halves(self):
        x = np.full((2, 64), 1 / 3, "f4")
        rows = self.compare(self.energy(), x=x).splitlines()[1:]
        rounded = np.float16(np.float32(np.float16(1 / 3)) ** 2)
        self.assertEqual(rows[0].split()[0], f"{abs(float(rounded) * 9 - 1):.1e}")

    def test_an_image_that_stops_at_the_largest_half_is_found(self):
        self.compare(self.energy(), "--storage", "image2d", status=1, says="step 'power'")

    def test_what_is_not_finite_in_f32_either_is_no_fault(self):
        self.compare(self.energy(), x=np.array([[1, np.inf], [np.nan, 2]], "f4"))

    def test_a_float_that_is_too_large_for_its_output(self):
        spec = self.energy("precision: f32,", outputs="{y: {value: squares, of: FLT}}")
        self.compare(spec, status=1, says="give this output 'of: float'")

    def test_the_step_that_lost_small_values_is_named_too(self):
        spec = self.write(
            "a.yaml", (self.folder / self.energy()).read_text().replace("sqrt", "log")
        )
        x = np.full((2, 64), 1e-4, "f4")
        self.compare(spec, x=x, status=1, says="--f32 'power' --f32 'root'")
        self.assertIn("small values became zeros in step 'power'", self.errors)

    def test_an_op_that_has_no_reference(self):
        spec = self.write(
            "a.yaml", "kiln: 1\nop: a\nelementwise: |\n  % assert(precision ~= 'f32')\n"
        )
        words = (spec, *self.inputs({"src": X}), *MIXED, "--compare")
        self.kiln_run(*words, status=1, says="that was the run in f32")

    def test_a_file_past_halves_is_refused_unless_it_may_be_a_mask(self):
        x = np.float32([[1, -1e9, np.finfo("f4").min]])
        self.assert_same(
            self.compute("std/exp", *MIXED, src=x * [0, 1, 1]), np.float32([[1, 0, 0]])
        )
        self.assertRegex(self.errors, "warning: .*2 elements are below -65504")
        self.refuse("does not fit the type half", "std/exp", *MIXED, *self.inputs({"src": -x}))

    def test_one_op(self):
        words = ("std/square", *self.inputs({"src": X}), *MIXED, "--compare")
        self.kiln_run(*words, status=1, says="run this op in f32")
        self.kiln_run("std/square", "--set", "src=9", "--compare", status=2, says="--precision")

    def test_a_float_output_is_not_rounded_on_its_way_to_a_file(self):
        spec = self.energy("precision: f32,", outputs="[squares]")
        self.assert_same(self.compute(spec, *MIXED, out="squares", x=X), X * X)

    def test_a_precision_other_than_f32_is_refused(self):
        self.kiln("show", self.energy("precision: f16,"), status=1, says="can only be f32")


class FallingBack(CommandTest):
    def test_intermediates_too_large_for_an_image_are_dense(self):
        spec = self.write(
            "wide.yaml",
            "kiln: 1\npipeline: wide\ninputs: {x: {type: tensor}}\noutputs: [y]\nsteps:\n"
            "  - {op: std/neg, with: {src: x, dst: a}}\n"
            "  - {op: std/sum, with: {src: a, axes: [1], dst: y}}\n",
        )
        x = np.arange(300000 * 2, dtype="f4").reshape(-1, 2)
        got = self.compute(spec, "--class", "adreno", "--storage", "image2d", out="y", x=x)
        self.assert_same(got, -x.sum(1))

    def test_generic_code_serves_a_class_that_has_none(self):
        spec = self.write(
            "picky.yaml",
            "kiln: 1\nop: picky\nelementwise: |\n"
            "  % if class.name == 'mali' then unsupported('not there') end\n"
            "  in_out_value += 1;\n",
        )
        self.assert_same(self.compute(spec, "--class", "mali", src=X), X + 1)


if __name__ == "__main__":
    unittest.main()
