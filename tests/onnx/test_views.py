"""What the importer arranges so that a pipeline's views can spare its moves."""

import unittest

import numpy as np
import support
from support import Graph


class Views(support.ImportTest):
    def dispatches(self, g, result, expected, *options):
        """Checks the result. Gives the pipeline's ops, and the steps that had a dispatch."""
        ops = self.imports(g.model(result), *options)
        (actual,), plan = support.run_imported(self.out, g.inputs, ["y0"], "--plan")
        support.assert_same(actual, expected.astype(np.float32), atol=1e-4)
        return ops, list(dict.fromkeys(line.split(": variant")[0] for line in plan.splitlines()))

    def heads(self, widths):
        """Products of one input, of which the second has no bias, each split into two heads."""
        g, x = Graph(), self.floats(2, 5, 8)
        source, names, values = g.Neg(g.input(x)), [], []
        for i, width in enumerate(widths):
            weights, bias = self.floats(8, width), self.floats(width) * (i != 1)
            product = g.MatMul(source, weights)
            product = g.Add(product, bias) if i != 1 else product
            names.append(g.Transpose(g.Reshape(product, [2, 5, 2, -1]), perm=[0, 2, 1, 3]))
            values.append((-x @ weights + bias).reshape(2, 5, 2, -1).transpose(0, 2, 1, 3))
        (q, k, v), (a, b, c) = names, values
        result = g.MatMul(g.MatMul(q, g.Transpose(k, perm=[0, 1, 3, 2])), v)
        return g, result, a @ b.swapaxes(2, 3) @ c

    def test_products_of_one_input_are_one_whose_heads_never_move(self):
        g, result, expected = self.heads([8, 8, 16])
        ops, steps = self.dispatches(g, result, expected)
        self.assertEqual(ops.count("fully_connected"), 1)
        self.assertEqual(len(steps), 4, steps)

    def test_a_product_whose_slice_would_not_be_aligned_stays_apart(self):
        g, result, _ = self.heads([8, 8, 6])
        self.assertEqual(self.imports(g.model(result)).count("fully_connected"), 2)

    def test_a_product_with_an_activation_stays_apart(self):
        g = Graph()
        x = g.input(self.floats(3, 8))
        gate, value = (g.MatMul(x, self.floats(8, 8)) for _ in range(2))
        ops = self.imports(g.model(g.Mul(g.Relu(gate), value)))
        self.assertEqual(ops, ["fully_connected", "fully_connected", "relu", "mul"])

    def test_any_of_the_joined_products_can_be_kept_in_float(self):
        g, result, _ = self.heads([8, 8, 8])
        last = [node for node in g.nodes if node.op_type == "MatMul"][2]
        self.imports(g.model(result), "--f32", last.output[0])
        text = (self.out / "model.yaml").read_text(encoding="utf-8")
        self.assertRegex(text, r"std/fully_connected .*\n +precision: f32")

    def test_joins_that_go_on_from_each_other_share_one_tensor(self):
        g, x = Graph(), self.floats(3, 4)
        names, values = [g.Neg(g.input(x))], [-x]
        for _ in range(9):
            joined, weights = np.concatenate(values, 1), self.floats(4 * len(values), 4) / 4
            names.append(g.MatMul(g.Concat(*names, axis=1), weights))
            values.append(joined @ weights)
        _, steps = self.dispatches(g, names[-1], values[-1])
        self.assertEqual(len(steps), 10, steps)

    def test_the_parts_of_a_split_are_joined_where_they_lie(self):
        g, x, weights = Graph(), self.floats(3, 12), self.floats(4, 4)
        a, b, c = g.Split(g.Neg(g.input(x)), axis=1, outputs=3)
        joined = g.Concat(a, b, c, g.MatMul(c, weights), axis=1)
        expected = np.concatenate([-x, -x[:, 8:] @ weights], 1).cumsum(1)
        _, steps = self.dispatches(g, g.CumSum(joined, np.array(1)), expected)
        self.assertEqual(len(steps), 3, steps)

    def test_only_neighbouring_parts_of_one_value_are_mended(self):
        g, x, y = Graph(), self.floats(2, 6), self.floats(2, 6)
        (a, b, c), (_, d, _) = (g.Split(g.input(v), axis=1, outputs=3) for v in (x, y))
        joined = g.Concat(b, c, a, d, a, c, b, axis=1)
        columns = [2, 3, 4, 5, 0, 1, 8, 9, 0, 1, 4, 5, 2, 3]
        self.dispatches(g, joined, np.concatenate([x, y], 1)[:, columns])

    def test_patches_are_read_from_the_planes(self):
        g, x, weights = Graph(), self.floats(2, 3, 9, 16), self.floats(4, 3, 4, 8)
        bias = self.floats(4)
        result = g.Conv(g.input(x), weights, bias, strides=[4, 8])
        patches = x[:, :, :8].reshape(2, 3, 2, 4, 2, 8)
        expected = np.einsum("nchywx,ocyx->nhwo", patches, weights) + bias
        ops, steps = self.dispatches(g, g.Transpose(result, perm=[0, 2, 3, 1]), expected)
        self.assertEqual((ops, len(steps)), (["reshape", "conv3d", "reshape"], 1))

    def test_a_join_and_its_shuffle_are_one_step(self):
        for width in (4, 2):
            g, a, b = Graph(), self.floats(3, 8 - width), self.floats(3, width)
            joined = g.Concat(g.Neg(g.input(a)), g.Neg(g.input(b)), axis=1)
            result = g.Transpose(g.Reshape(joined, [3, 2, 4]), perm=[0, 2, 1])
            expected = -np.concatenate([a, b], 1).reshape(3, 2, 4).swapaxes(1, 2)
            ops, steps = self.dispatches(g, result, expected)
            self.assertEqual(("transpose" in ops, len(steps)), (width != 4, 3), steps)

    def test_parts_are_compared_and_timed(self):
        g = Graph()
        x = g.input(self.floats(3, 8))
        self.imports(g.model(g.Softmax(g.Concat(g.Sin(x), g.Cos(x), axis=1))))
        _, report = support.run_imported(self.out, g.inputs, [], "--precision=mixed", "--compare")
        rows = [line.split() for line in report.splitlines()[1:]]
        self.assertEqual([row[3] for row in rows], ["v0.0", "v1.0", "v3.0"])
        self.assertTrue(all(0 < float(row[0]) < 3e-3 for row in rows), report)
        _, report = support.run_imported(self.out, g.inputs, [], "--bench")
        self.assertEqual(report.count(": variant"), 3, report)

    def test_windows_are_cut_and_put_back_by_their_neighbours(self):
        g, x, weights = Graph(), self.floats(1, 4, 6, 8), self.floats(8, 8)
        source, swap = g.Neg(g.input(x)), [0, 1, 3, 2, 4, 5]
        windows = g.Reshape(
            g.Transpose(g.Reshape(source, [1, 2, 2, 2, 3, 8]), perm=swap), [4, 6, 8]
        )
        mixed = g.Softmax(g.MatMul(windows, weights), axis=1)
        back = g.Reshape(g.Transpose(g.Reshape(mixed, [1, 2, 2, 2, 3, 8]), perm=swap), [1, 4, 6, 8])
        scores = np.exp((-x @ weights).reshape(2, 2, 2, 3, 8))
        expected = (scores / scores.sum((1, 3), keepdims=True)).reshape(x.shape) - x
        _, steps = self.dispatches(g, g.Add(source, back), expected)
        self.assertEqual(len(steps), 4, steps)


if __name__ == "__main__":
    unittest.main()
