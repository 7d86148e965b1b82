"""Which variants with a cost are generated, and what `cost` and `substitutions` refuse."""

import json
import unittest

from specs import BUFFERS, SpecTest

FIXED = "{type: buffer, of: float, length: 1000}"
STEP = """---
kiln: 1
pipeline: once
inputs: {{x: {}}}
steps: [{{op: scale, with: {{src: x, dst: y}}}}]
outputs: [y]
"""
UNITS = "device.compute_units"


def op_with(variants, spec=BUFFERS):
    """Each variant is a name and its keys. An exact work-group keeps it from hiding the rest."""
    exact = "guard: false, workgroup: 1"
    lines = [f"  - {{name: {name}, {keys}, {exact}}}\n" for name, keys in variants.items()]
    return spec + "variants:\n" + "".join(lines)


class Costs(SpecTest):
    def generated(self, text):
        self.generate(text, "--classes=nvidia", "--precisions=f32")
        return json.loads((self.folder / "out/t.json").read_text("utf-8"))["ops"]

    def kept(self, variants, source=FIXED, spec=BUFFERS):
        op, pipeline = self.generated(op_with(variants, spec) + STEP.format(source))
        self.assertLessEqual(len(pipeline["implementations"][0]["variants"]), len(op["variants"]))
        return " ".join(v["name"] for v in pipeline["implementations"][0]["variants"])

    def test_a_step_keeps_the_winner_of_each_sample_device(self):
        variants = {
            "never": "cost: 500",
            "small": f"cost: 2 * {UNITS}",
            "middle": "cost: 100",
            "large": f"cost: 10 * src.length / {UNITS}",
        }
        self.assertEqual(self.kept(variants), "small middle large default")
        self.assertEqual(self.kept({**variants, "flat": "cost: 1"}), "flat default")

    def test_a_step_keeps_the_winner_at_each_power_of_two_of_a_dim(self):
        variants = {
            "never": "cost: 900",
            "between": 'cost: "src.length == 48 ? 1 : 901"',
            "at_32": 'cost: "src.length == 32 ? 1 : 902"',
            "least": "cost: 1, when: src.length == 3",
            "beyond": "cost: 1, when: src.length > 100",
            "short": "cost: 10 * src.length",
            "long": "cost: 200 + src.length",
        }
        source = "{type: buffer, of: float, length: n}}\ndims: {n: {min: 3, max: 100}"
        self.assertEqual(self.kept(variants, source), "at_32 least short long default")
        thirds = {"never": "cost: 900", "flat": "cost: 5", "rising": "cost: src.length / 6"}
        self.assertEqual(
            self.kept(thirds, source.replace("100", "96, multiple: 3")), "flat rising default"
        )

    def test_a_near_winner_serves_a_smaller_device(self):
        def lead(cost):
            return self.kept({"a": "cost: 100", "b": f'cost: "{UNITS} > 99 ? 101 : {cost}"'})

        self.assertEqual((lead(95), lead(80)), ("a default", "a b default"))

    def test_every_set_of_features_keeps_a_variant(self):
        variants = {
            "plain": "cost: 30",
            "worse": "cost: 31",
            "mma": "cost: 20, needs: [sm80]",
            "worse_mma": "cost: 21, needs: [sm80]",
            "wgmma": "cost: 10, needs: [sm80, wgmma]",
            "small_wgmma": f"cost: {UNITS} / 10, needs: [sm80, wgmma]",
        }
        self.assertEqual(self.kept(variants), "plain mma wgmma default")

    def test_every_argument_keeps_a_variant(self):
        aligned = "src.alignment >= 16"
        variants = {
            "wide": f"cost: 1, when: {aligned}",
            "wider": f"cost: 2, when: [{aligned}, src.offset == 0]",
            "any": "cost: 3",
            "worse": "cost: 4",
            "ruled_out": "cost: 0, when: src.length < 5",
        }
        self.assertEqual(self.kept(variants), "wide any default")

    def test_every_device_keeps_a_variant(self):
        variants = {"many": f"cost: 1, when: {UNITS} > 2", "few": "cost: 2", "worse": "cost: 3"}
        self.assertEqual(self.kept(variants), "many few default")
        variants = {"one": "cost: 1, classes: [nvidia], families: [hopper]", "all": "cost: 2"}
        self.assertEqual(self.kept(variants), "one all default")

    def test_what_cannot_be_weighed_stays(self):
        variants = {"a": "cost: src.length", "b": "cost: 2 * src.length"}
        self.assertEqual(self.kept(variants), "a default")
        self.assertEqual(self.kept(variants, "{type: buffer, of: float}"), "a b default")

    def test_nan_does_not_displace_a_number(self):
        self.assertEqual(self.kept({"a": "cost: 0.0 / 0.0", "b": "cost: 3"}), "a b default")

    def test_a_winner_that_does_not_exist_is_replaced(self):
        absent = "cost: 1, body: \"% unsupported('no')\""
        self.assertEqual(self.kept({"a": absent, "b": "cost: 2", "c": "cost: 3"}), "b default")

    def test_a_fallback_does_not_get_ahead(self):
        variants = {"a": "cost: 2", "between": "when: src.offset > 0", "b": "cost: 1"}
        self.assertEqual(self.kept(variants), "a between b default")

    def test_with_no_fallback_all_stay(self):
        head, body = BUFFERS.split("body: |\n")
        code = f"body: {json.dumps(body)}"
        variants = {"a": f"cost: 1, {code}", "b": f"cost: 2, {code}"}
        self.assertEqual(self.kept(variants, spec=head), "a b")

    def test_an_op_keeps_all_and_tells_their_costs(self):
        variants = "variants: [{cost: 1 + 2}, {cost: 2 * dst.length}, {cost: '${9} * gain'}]\n"
        costs = [v.get("cost") for v in self.generated(BUFFERS + variants)[0]["variants"]]
        self.assertEqual(costs, ["3", "2 * dst.length", "a formula", None])

    def test_a_tuning_entry_has_no_cost(self):
        self.write("tuning.yaml", "kiln: 1\ntuning: [{op: scale, variant: b}]\n")
        self.write("spec.yaml", op_with({"a": "cost: 1", "b": "cost: 2"}))
        shown = self.kiln("show", "spec.yaml", "--tuning", "tuning.yaml")
        self.assertRegex(shown, r"(?s)^[^\n]*variant b [^\n]*\n// kernel.*variant b .*// cost: 2\n")

    def test_a_replacement_is_a_template(self):
        self.generated(op_with({"a": "params: {n: 3}, substitutions: {x: 'y${n + 1}'}"}))
        self.assertIn('"y4"', (self.folder / "out/t.c").read_text("utf-8"))

    def test_faults(self):
        self.assert_fault(BUFFERS + "variants: [{cost: ‸lenght}]\n", "unknown name 'lenght'")
        self.assert_fault(BUFFERS + "substitutions: ‸[a, b]\n", "'substitutions'")
        self.assert_fault(BUFFERS + "substitutions: {‸'': b}\n", "the text to replace is empty")
        steps = "variants: [{‸substitutions: {a: b}, steps: [{body: ';'}]}]\n"
        self.assert_fault(BUFFERS + steps, "each step has its own substitutions")


if __name__ == "__main__":
    unittest.main()
