"""What the importer keeps in float, what it leaves to halves, and `--f32`."""

import unittest

import numpy as np
import support
import yaml
from support import Graph

LOWEST = np.finfo(np.float32).min
MIXED = "--precision=mixed"


def softmax(x):
    powers = np.exp(x - x.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


class Case(support.ImportTest):
    def in_f32(self, source, *options):
        """Imports a model, and returns the op of each step that has `precision: f32`."""
        self.imports(source, *options)
        self.steps = yaml.safe_load((self.out / "model.yaml").read_bytes())["steps"]
        return [step["op"][4:] for step in self.steps if step.get("precision") == "f32"]

    def result(self, graph, *options):
        return support.run_imported(self.out, graph.inputs, ["y0"], *options)[0][0]


class Masks(Case):
    KEEP = np.int64([[1, 1, 1, 1], [1, 1, 0, 0], [0, 0, 0, 0]])

    def test_an_encoder_with_a_mask_of_the_lowest_float(self):
        """Attention, a spelt-out norm, mean pooling and a unit length, as sentence models have."""
        x, w = 4 * self.floats(3, 4, 8), self.floats(8, 8)
        g = Graph()
        tokens, keep = g.input(x), g.Cast(g.input(self.KEEP), to=1)
        mask = g.Mul(g.Sub(1.0, g.Unsqueeze(keep, [1])), LOWEST)
        scores = g.Div(g.MatMul(tokens, g.Transpose(tokens, perm=[0, 2, 1])), 64.0)
        mixed = g.MatMul(g.MatMul(g.Softmax(g.Add(scores, mask)), tokens), 30 * w)
        variance = g.ReduceMean(g.Pow(mixed, 2.0), axes=[-1])
        normal = g.Mul(mixed, g.Reciprocal(g.Sqrt(g.Add(variance, 1e-12))))
        weights = g.Unsqueeze(keep, [2])
        count = g.Clip(g.ReduceSum(weights, [1]), 1e-9)
        mean = g.Div(g.ReduceSum(g.Mul(normal, weights), [1]), count)
        unit = g.Div(mean, g.Clip(g.ReduceL2(mean, axes=[-1]), 1e-12))
        ops = self.in_f32(g.model(normal, unit))
        self.assertEqual({"matmul", "fully_connected"} & set(ops), set())

        keep = self.KEEP.astype(np.float32)
        mixed = softmax(x @ x.transpose(0, 2, 1) / 64 + (1 - keep[:, None]) * LOWEST) @ x @ (30 * w)
        self.assertGreater(np.abs(mixed).max(), 256)
        normal = mixed / np.sqrt((mixed**2).mean(-1, keepdims=True))
        mean = (normal * keep[..., None]).sum(1, keepdims=True)
        unit = mean / np.linalg.norm(mean, axis=-1, keepdims=True).clip(1e-12)
        actual, plan = support.run_imported(self.out, g.inputs, ["y0", "y1"], MIXED, "--plan")
        self.assertNotRegex(plan, r"(?m)^\S+ to half:")  # Rounding takes no dispatch of its own.
        np.testing.assert_allclose(actual[0], normal, atol=1e-2)
        np.testing.assert_allclose(actual[1], unit, atol=1e-2)


class Digits(Case):
    def test_sums_of_integers_are_exact(self):
        g = Graph()
        ones = g.Cast(g.input(np.ones((1, 2049), bool)), to=1)
        bytes_ = g.Cast(g.input(np.full(33, 255, np.uint8)), to=1)
        sums = g.ReduceSum(ones), g.MatMul(ones, g.Transpose(ones)), g.ReduceSum(bytes_)
        self.imports(g.model(*(g.Cast(each, to=7) for each in sums)))
        actual, _ = support.run_imported(self.out, g.inputs, ["y0", "y1", "y2"], MIXED, "--unfused")
        self.assertEqual([each.item() for each in actual], [2049, 2049, 8415])

    def test_an_angle_of_many_turns(self):
        g, times, rates = Graph(), np.float32([[999], [731]]), self.floats(16) / 2
        angles = g.Mul(g.input(times), rates)
        self.imports(g.model(g.Sin(g.Concat(angles, angles, axis=1))))
        expected = np.sin(np.tile(times * rates, 2))
        np.testing.assert_allclose(self.result(g, MIXED), expected, atol=1e-3)

    def test_a_difference_from_a_large_constant(self):
        g = Graph()
        self.imports(
            g.model(g.Sub(g.input(np.float32([1001, 2014])), np.float32([1000.3, 2013.4])))
        )
        np.testing.assert_allclose(self.result(g, MIXED), [0.7, 0.6], atol=1e-3)


class Speed(Case):
    def test_layers_and_their_activations_stay_halves(self):
        g = Graph()
        pixels = g.Cast(g.input(np.zeros((1, 4, 8, 8), np.uint8)), to=1)
        kernel, matrix = self.floats(4, 4, 1, 1), self.floats(4, 4)
        x = g.Conv(g.Div(g.Sub(g.Div(pixels, 255.0), 0.45), 0.225), kernel, np.float32([1e-8] * 4))
        x = g.Mul(x, g.Sigmoid(g.Conv(g.GlobalAveragePool(x), kernel)))
        x = g.Transpose(g.Reshape(g.Clip(x, 0.0, 6.0), [4, 64]))
        x = g.MatMul(g.Mul(g.Relu(g.MatMul(x, matrix)), g.MatMul(x, matrix)), matrix)
        scores = g.Mul(g.MatMul(x, g.Transpose(x)), 0.5)
        scores = g.Where(np.tri(64, dtype=bool), scores, -np.inf)
        x = g.LayerNormalization(g.Add(x, g.MatMul(g.Softmax(scores), x)), matrix[0], epsilon=1e-12)
        for _ in range(100):
            x = g.Add(x, g.MatMul(x, matrix))
        self.assertEqual(self.in_f32(g.model(g.ReduceSum(g.MatMul(x, matrix), [0]))), [])

    def test_a_table_stays_halves_before_a_norm(self):
        g = Graph()
        x = g.Gather(self.floats(50, 8) / 16, g.input(np.int64([3, 1])))
        source = g.model(g.Div(x, g.Sqrt(g.ReduceMean(g.Mul(x, x), axes=[0]))))
        self.assertEqual(self.in_f32(source), ["mul", "mean", "sqrt", "div"])


class Forced(Case):
    def overflowing(self):
        """The first convolution's results pass 65,504, though nothing in the graph hints at it."""
        g, ones = Graph(), np.ones(2, np.float32)
        x = g.input(np.float32([900, 800]).reshape(1, 2, 1, 1))
        x = g.Conv(x, np.float32([[100, 100], [100, -200]]).reshape(2, 2, 1, 1), name="/a/Conv")
        x = g.BatchNormalization(x, ones, 0 * ones, 0 * ones, ones, name="/a/Norm", epsilon=0.0)
        x = g.Conv(g.Relu(x), np.full((2, 2, 1, 1), 2**-10, np.float32), name="/b/Conv")
        return g, g.model(g.Conv(x, np.ones((1, 2, 1, 1), np.float32), name="/c/Conv"))

    def test_a_step_stays_float_until_it_is_scaled_back(self):
        g, source = self.overflowing()
        self.assertEqual(self.in_f32(source), [])
        names = [step["name"] for step in self.steps]
        self.assertEqual(len(set(names)), len(names))
        self.assertEqual(self.result(g, MIXED).item(), np.inf)
        for name in ("/a/Norm", "/a/Conv"):  # The step, and a node that was folded into it.
            ops = self.in_f32(source, "--f32", name)
            self.assertEqual([op for op in ops if op != "reshape"], ["conv2d", "relu", "conv2d"])
            self.assertEqual([step["name"] for step in self.steps], names)
        self.assertAlmostEqual(self.result(g, MIXED).item(), 2 * 170000 / 1024, delta=0.3)

    def test_an_output_that_it_reaches_unscaled_is_float(self):
        g, w = Graph(), np.full((2, 2, 1, 1), 300, np.float32)
        x = g.Conv(g.input(np.full((1, 2, 2, 3), 900, np.float32)), w, name="big")
        self.imports(g.model(g.Transpose(g.Relu(x), perm=[3, 2, 1, 0])), "--f32=big")
        self.assertEqual(set(self.result(g, MIXED, "--compare").flat), {540000})

    def test_an_input(self):
        g, scores = Graph(), self.floats(2, 3)
        mask = np.float32([[0, LOWEST, 0], [LOWEST] * 3])
        self.imports(g.model(g.Softmax(g.Add(g.input(scores), g.input(mask)))), "--f32=x1")
        np.testing.assert_allclose(self.result(g, MIXED), softmax(scores + mask), atol=2e-3)

    def test_a_step_stands_for_its_whole_node(self):
        g = Graph()
        source = g.model(
            g.RNN(g.input(self.floats(5, 1, 2)), *self.floats(2, 1, 2, 2), hidden_size=2)
        )
        self.in_f32(source)
        name = next(step["name"] for step in self.steps if step["op"] == "std/tanh")
        self.assertEqual(self.in_f32(source, "--f32", name).count("tanh"), 5)

    def test_every_step_can_be_named(self):
        g = Graph()
        x = g.input(self.floats(2, 3))
        source = g.model(g.Neg(g.Abs(g.Relu(x, name="1 é"), name="same"), name="same"))
        self.in_f32(source)
        for step in self.steps:
            self.assertIn(step["op"][4:], self.in_f32(source, "--f32", step["name"]))
        self.assertEqual(self.in_f32(source, "--f32=1 é", "--f32=same"), ["relu", "abs", "neg"])

    def test_an_unknown_name_gets_the_nearest(self):
        _, source = self.overflowing()
        self.refuses(source, "--f32 /b/Cnov", "nearest is '/b/Conv'", options=["--f32=/b/Cnov"])


if __name__ == "__main__":
    unittest.main()
