"""A weight that several steps use is stored once, however the model repeats it."""

import unittest

import numpy as np
import support
from support import Graph


class Ties(support.ImportTest):
    def copies(self, weight):
        return round((self.out / "model.safetensors").stat().st_size / weight.nbytes)

    def language_model(self, table, tokens, last_layer):
        """Gives the pipeline's ops."""
        g, bias = Graph(), self.floats(len(table))
        ids, name = self.random.integers(len(table), size=(1, tokens)), g.operand(table)
        logits = g.Add(g.MatMul(g.Gather(name, g.input(ids)), last_layer(g, name)), bias)
        ops = self.imports(g.model(logits))
        self.gives(g.inputs, {"y0": table[ids] @ table.T + bias})
        self.assertEqual(self.copies(table), 1)
        return ops

    def test_a_large_embedding_is_multiplied_where_it_lies(self):
        ops = self.language_model(self.floats(4100, 64) / 4, 3, lambda g, name: g.Transpose(name))
        self.assertEqual((ops.count("matmul"), ops.count("fully_connected")), (1, 0))

    def test_an_exporter_may_have_transposed_it(self):
        table = self.floats(4100, 64) / 4
        ops = self.language_model(table, 33, lambda g, name: table.T.copy())
        self.assertEqual((ops.count("matmul"), ops.count("fully_connected")), (0, 1))

    def test_a_decoder_may_use_its_encoder_s_weights(self):
        g, x, weights = Graph(), self.floats(2, 80), self.floats(80, 64) / 4
        self.imports(g.model(g.MatMul(g.MatMul(g.input(x), weights), weights.T.copy())))
        self.gives(g.inputs, {"y0": x @ weights @ weights.T})
        self.assertEqual(self.copies(weights), 1)

    def test_weights_that_differ_in_one_number_stay_apart(self):
        g, weights = Graph(), self.floats(64, 64)
        other = weights.copy()
        other[40, 7] = np.nextafter(other[40, 7], np.float32(9))
        self.imports(g.model(g.MatMul(g.MatMul(g.input(self.floats(2, 64)), weights), other)))
        self.assertEqual(self.copies(weights), 2)


if __name__ == "__main__":
    unittest.main()
