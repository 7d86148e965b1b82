"""Attention and RMS norm, spelt out as exporters do, against ONNX Runtime on the same graph."""

import unittest

import numpy as np
from support import Graph, ImportTest, load_onnxruntime, run_imported

onnxruntime = load_onnxruntime()
LOWEST = float(np.finfo(np.float32).min)
SPELT_OUT = {"matmul", "softmax", "mean"}


class SpeltOut(ImportTest):
    def setUp(self):
        super().setUp()
        self.g = Graph()

    def input(self, *shape):
        return self.g.input(self.floats(*shape))

    def padding(self):
        """[2, 1, 1, 7]. The second item has no keys at all."""
        return self.g.input((np.arange(7) < np.array([[5], [0]])).reshape(2, 1, 1, 7))

    def heads(self, length, count=4):
        return self.g.Transpose(self.input(2, length, count, 6), perm=[0, 2, 1, 3])

    def scores(self):
        """[2, 4, 5, 7]"""
        return self.g.MatMul(self.heads(5), self.g.Transpose(self.heads(7), perm=[0, 1, 3, 2]))

    def attend(self, scores, guarded=False):
        weights = self.g.Softmax(scores, axis=-1)
        if guarded:
            weights = self.g.Where(self.g.IsNaN(weights), 0.0, weights)
        return self.g.MatMul(weights, self.heads(7))

    def converts(self, *results):
        """Returns the ops, and the arguments of each attention."""
        self.model = self.g.model(*results)
        ops = self.imports(self.model)
        lines = (self.out / "model.yaml").read_text(encoding="utf-8").split("  - name: ")
        return ops, [step for step in lines if "std/attention" in step]

    def agrees(self, precision="f32"):
        session = onnxruntime.InferenceSession(self.model.SerializeToString())
        names = [output.name for output in session.get_outputs()]
        actual, _ = run_imported(self.out, self.g.inputs, names, "--precision", precision)
        tolerance = 1e-4 if precision == "f32" else 2e-2
        for got, expected in zip(actual, session.run(None, self.g.inputs), strict=True):
            np.testing.assert_allclose(got, expected, rtol=tolerance, atol=tolerance)

    def fuses(self, *results, precisions=("f32",)):
        ops, steps = self.converts(*results)
        self.assertEqual((len(steps), SPELT_OUT & set(ops)), (len(results), set()))
        for precision in precisions:
            self.agrees(precision)
        return ops, steps


class Attention(SpeltOut):
    def test_scales_on_either_operand_and_on_the_scores(self):
        g = self.g
        keys = g.Reshape(
            g.Transpose(g.Reshape(self.heads(7), [8, 7, 6]), perm=[0, 2, 1]), [2, 4, 6, 7]
        )
        scores = g.Div(g.MatMul(g.Mul(0.5, self.heads(5)), g.Mul(keys, 0.75)), 2.0)
        ops, steps = self.fuses(self.attend(scores))
        self.assertIn("scale: 0.1875", steps[0])
        self.assertFalse({"mul", "div"} & set(ops))

    def test_a_query_with_no_keys_gives_what_the_long_form_does(self):
        g = self.g
        endless, lowest = (g.Where(self.padding(), 0.0, fill) for fill in (-np.inf, LOWEST))
        self.fuses(
            self.attend(g.Add(self.scores(), endless), guarded=True),
            self.attend(g.Add(self.scores(), endless)),
            self.attend(g.Add(lowest, self.scores())),
            self.attend(g.Mul(g.Where(self.padding(), -3.0, self.scores()), 0.5)),
        )

    def test_the_lowest_float_in_halves(self):
        g = self.g
        hidden = g.Sub(1.0, g.Cast(self.padding(), to=1))
        bias = np.where(np.arange(5)[:, None] < 4, self.floats(5, 7), LOWEST).astype("f4")
        _, steps = self.fuses(
            self.attend(g.Add(self.scores(), g.Mul(hidden, LOWEST))),
            self.attend(g.Add(self.scores(), bias)),
            precisions=("mixed",),
        )
        self.assertNotIn("precision", "".join(steps))

    def test_a_bias_and_a_mask_become_one(self):
        g = self.g
        biased = g.Mul(g.Add(self.scores(), self.floats(4, 5, 7)), 0.5)
        self.fuses(self.attend(g.Where(self.padding(), biased, LOWEST)))

    def test_a_bias_that_is_subtracted(self):
        self.fuses(self.attend(self.g.Sub(self.scores(), self.input(5, 7))))

    def test_products_by_einsum(self):
        g = self.g
        q, k, v = (self.input(2, length, 4, 6) for length in (5, 7, 7))
        weights = g.Softmax(g.Mul(g.Einsum(q, k, equation="bqhd,bkhd->bhqk"), 0.5), axis=-1)
        self.fuses(g.Einsum(weights, v, equation="bhqk,bkhd->bqhd"))

    def test_heads_that_are_merged_with_the_batch_never_move(self):
        g = self.g
        packed = g.Reshape(g.MatMul(self.input(5, 2, 4), self.floats(4, 48)), [5, 2, 3, 16])
        q, k, v = (g.Reshape(g.Gather(packed, np.array(i), axis=2), [5, 4, 8]) for i in range(3))
        scores = g.MatMul(g.Transpose(q, perm=[1, 0, 2]), g.Transpose(k, perm=[1, 2, 0]))
        self.fuses(g.MatMul(g.Softmax(scores, axis=-1), g.Transpose(v, perm=[1, 0, 2])))
        _, plan = run_imported(self.out, g.inputs, [], "--plan")
        self.assertEqual(len({line.split(": variant")[0] for line in plan.splitlines()}), 2, plan)

    def test_windows_regroup_the_scores(self):
        g = self.g
        scores = g.Add(
            g.MatMul(self.input(6, 2, 5, 4), self.input(6, 2, 4, 5)), self.floats(2, 5, 5)
        )
        shifted = g.Add(g.Reshape(scores, [2, 3, 2, 5, 5]), self.floats(3, 1, 5, 5))
        weights = g.Softmax(g.Reshape(shifted, [12, 5, 5]), axis=2)
        self.fuses(g.MatMul(weights, self.input(12, 5, 3)))

    def test_repeated_heads_and_a_causal_mask(self):
        g = self.g

        def repeated():
            spread = g.Expand(g.Unsqueeze(self.heads(7, 2), [2]), [2, 2, 3, 7, 6])
            return g.Reshape(spread, [2, 6, 7, 6])

        scores = g.MatMul(self.heads(5, 6), g.Transpose(repeated(), perm=[0, 1, 3, 2]))
        causal = np.where(np.tri(5, 7, 2), 0, LOWEST).astype("f4")
        ops, steps = self.fuses(g.MatMul(g.Softmax(g.Add(scores, causal), axis=3), repeated()))
        self.assertNotIn("expand", ops)
        self.assertIn("causal: true, position: 2", steps[0])

    def test_a_causal_mask_that_is_too_large_to_fold(self):
        g = self.g
        lower = g.Trilu(g.Expand(np.array(True), [400, 400]), upper=0)
        scores = g.MatMul(self.input(1, 400, 2), self.input(1, 2, 400))
        weights = g.Softmax(g.Add(scores, g.Where(g.Not(lower), -np.inf, 0.0)), axis=-1)
        ops, steps = self.fuses(g.MatMul(weights, self.input(1, 400, 2)))
        self.assertNotIn("select", ops)
        self.assertIn("causal: true, position: 0", steps[0])

    def test_masks_that_are_nearly_causal(self):
        holed = np.tri(5, 7, 0, bool) & (np.arange(7) != 2)
        masks = [
            np.where(holed, 0, -np.inf),
            np.where(np.tri(5, 7), 0, -3),
            np.where(np.tri(5, 7, -1), 0, LOWEST),
        ]
        _, steps = self.fuses(
            *(self.attend(self.g.Add(self.scores(), m.astype("f4"))) for m in masks)
        )
        self.assertNotIn("causal", "".join(steps))

    def test_operands_that_broadcast(self):
        g = self.g
        scores = g.MatMul(self.input(4, 5, 6), self.input(2, 1, 6, 7))
        self.fuses(self.attend(scores))

    def test_what_is_not_attention_stays(self):
        g = self.g
        read_twice, weights = self.scores(), g.Softmax(self.scores(), axis=-1)
        ops, steps = self.converts(
            read_twice,
            self.attend(g.Identity(read_twice)),
            weights,
            g.MatMul(weights, self.heads(7)),
            g.MatMul(g.Softmax(self.scores(), axis=2), self.heads(7)),
            self.attend(g.Mul(self.scores(), self.floats(4, 1, 1))),
            self.attend(g.Mul(self.scores(), -1.0)),
            self.attend(g.Add(g.Where(self.padding(), self.scores(), -3.0), self.floats(7))),
            self.attend(g.Tanh(self.scores())),
            self.attend(g.Sub(self.floats(7), self.scores())),
            g.Einsum(g.Softmax(self.scores(), axis=-1), self.heads(5), equation="bhqk,bhqd->bhkd"),
        )
        self.assertEqual((steps, ops.count("softmax")), ([], 9))


class RmsNorm(SpeltOut):
    def energy(self, x, axis=-1):
        return self.g.Add(self.g.ReduceMean(self.g.Pow(x, 2.0), axes=[axis]), 1e-3)

    def squares(self, x):
        return self.g.ReduceSum(self.g.Pow(x, 2.0), [-1])

    def test_each_spelling(self):
        g, x = self.g, self.input(2, 3, 10)
        ops, _ = self.converts(
            g.Div(x, g.Sqrt(self.energy(x))),
            g.Mul(x, g.Reciprocal(g.Sqrt(self.energy(x)))),
            g.Mul(g.Mul(g.Div(1.0, g.Sqrt(self.energy(x))), x), self.floats(10)),
            g.Mul(x, g.Pow(g.Add(1e-5, g.ReduceMean(g.Mul(x, x), axes=[2])), -0.5)),
        )
        self.assertEqual((ops.count("rms_norm"), SPELT_OUT & set(ops)), (4, set()))
        self.agrees()

    def test_a_weight_first_a_sum_and_no_epsilon(self):
        g, x, w = self.g, self.input(2, 3, 10), self.floats(10)
        g.inputs[x][0, 0] = 0
        ops, _ = self.converts(
            g.Mul(g.Mul(w, x), g.Reciprocal(g.Sqrt(self.energy(x)))),
            g.Mul(x, g.Mul(w, g.Pow(self.energy(x), -0.5))),
            g.Div(g.Mul(w, x), g.Sqrt(self.energy(x))),
            g.Div(g.Mul(x, w), g.Sqrt(g.Add(g.Div(self.squares(x), 10.0), 1e-3))),
            g.Div(x, g.Sqrt(g.Mul(0.1, self.squares(x)))),
        )
        self.assertEqual((ops.count("rms_norm"), set(ops)), (5, {"rms_norm", "mul"}))
        self.agrees()

    def test_what_is_no_norm_stays(self):
        g, x = self.g, self.input(2, 3, 10)
        root = g.Sqrt(self.energy(x))
        ops, _ = self.converts(
            root,
            g.Div(x, root),
            g.Div(x, g.Sqrt(g.Div(self.squares(x), 9.0))),
            g.Div(x, g.Sqrt(g.Div(10.0, self.squares(x)))),
            g.Div(x, g.Sqrt(self.energy(x, axis=1))),
            g.Div(self.input(2, 3, 10), g.Sqrt(self.energy(x))),
        )
        self.assertNotIn("rms_norm", ops)


if __name__ == "__main__":
    unittest.main()
