"""Operators that hold a whole layer, ONNX's and com.microsoft's, against ONNX Runtime.

Each test puts its cases in one model, since most of the time goes to compiling kernels.
"""

import unittest

import numpy as np
from support import Graph, ImportTest, load_onnxruntime, unoptimised_session

load_onnxruntime()
LOWEST = float(np.finfo(np.float32).min)
HEADS, SIZE = 4, 16
WIDTH = HEADS * SIZE


class Fused(ImportTest):
    def setUp(self):
        super().setUp()
        self.g, self.results = Graph(), []

    def x(self, *shape):
        return self.g.input(self.floats(*shape))

    def w(self, *shape):
        return self.floats(*shape) / 4

    def ints(self, numbers, kind=np.int32):
        return self.g.input(np.array(numbers, kind))

    def flags(self, *shape):
        return self.random.integers(2, size=shape)

    def microsoft(self, op_type, *operands, **attributes):
        return getattr(self.g, op_type)(*operands, domain="com.microsoft", **attributes)

    def case(self, made):
        self.results += [made] if isinstance(made, str) else made

    def reference(self, source, inputs):
        session = unoptimised_session(source)
        names = [output.name for output in source.graph.output]
        return dict(zip(names, session.run(None, inputs), strict=True))

    def agrees(self, opset=17):
        """Returns the pipeline's ops."""
        source = self.g.model(*self.results, opset=opset)
        ops = self.imports(source)
        self.gives(self.g.inputs, self.reference(source, self.g.inputs))
        return ops


class Layers(Fused):
    def test_activations(self):
        x, bias = self.x(2, 3, 5), self.w(5)
        for op_type in ("Gelu", "FastGelu", "QuickGelu"):
            self.case(self.microsoft(op_type, x))
        self.case(self.microsoft("BiasGelu", x, bias))
        self.case(self.microsoft("FastGelu", self.g.MatMul(x, self.w(5, 5)), bias))
        self.case(self.microsoft("QuickGelu", x, alpha=1.0))
        self.assertEqual(self.agrees().count("add"), 1)

    def test_norms(self):
        x, gamma, beta, bias = self.x(2, 3, 8), self.w(8), self.w(8), self.w(8)
        for op_type, more in [
            ("SkipLayerNormalization", (beta, bias)),
            ("SkipSimplifiedLayerNormalization", (bias,)),
        ]:
            self.case(self.microsoft(op_type, x, self.x(2, 3, 8), gamma, *more, outputs=4)[::3])
            self.case(self.microsoft(op_type, x, self.x(3, 8), gamma, epsilon=0.5))
        self.case(self.g.SimplifiedLayerNormalization(x, self.w(3, 8), axis=1, epsilon=0.25))
        self.agrees()

    def test_embeddings(self):
        def embedded(segment_ids, segments, *more):
            weights = self.w(9, 8), self.w(7, 8), segments, self.w(8), self.w(8)
            operands = self.ints([[8, 0, 3], [1, 1, 2]]), segment_ids, *weights, *more
            return self.microsoft("EmbedLayerNormalization", *operands, outputs=3)

        mask = self.ints([[1, 1, 0], [1, 0, 0]])
        self.case(embedded(self.ints(self.flags(2, 3)), self.w(2, 8), mask))
        self.case(embedded(None, None, None, self.ints([[6, 2, 4]])))
        self.agrees()

    def test_products(self):
        def product(a, b, **attributes):
            self.case(self.microsoft("FusedMatMul", a, b, **attributes))

        product(self.x(2, 4, 3), self.w(5, 4), transA=1, transB=1, alpha=-0.5)
        product(self.x(3, 2, 4), self.x(5, 2, 4), transBatchA=1, transBatchB=1, transB=1)
        product(self.x(4, 2, 6, 3), self.x(2, 6, 4, 5), transBatchA=1, transA=1)
        product(self.x(4), self.x(2, 4, 5), transA=1)
        for name, parameters in {"Relu": {}, "LeakyRelu": {"activation_alpha": 0.3}}.items():
            operands = self.x(3, 4), self.w(5, 4), self.w(5)
            self.case(
                self.microsoft("FusedGemm", *operands, transB=1, activation=name, **parameters)
            )
        self.agrees()

    def test_convolutions(self):
        for name, parameters, summand in [
            ("Clip", [-0.5, 1.0], None),
            ("HardSigmoid", [0.3, 0.6], self.x(1, 3, 4, 5)),
        ]:
            operands = self.x(1, 2, 4, 5), self.w(3, 2, 3, 3), self.w(3), summand
            attributes = {"activation": name, "activation_params": parameters, "pads": [1] * 4}
            self.case(self.microsoft("FusedConv", *operands, **attributes))
        self.agrees()

    def test_attention_is_found_among_fused_products(self):
        q, k, v = (self.x(2, 3, 5, 8) for _ in range(3))
        scores = self.microsoft("FusedMatMul", q, k, transB=1, alpha=0.25)
        self.case(self.microsoft("FusedMatMul", self.g.Softmax(scores), v))
        self.assertEqual(self.agrees(), ["attention"])


class Attention(Fused):
    def test_with_projections(self):
        def attend(mask=None, *more, columns=3 * WIDTH, **attributes):
            operands = self.x(2, 3, 10), self.w(10, columns), self.w(columns), mask, *more
            self.case(self.microsoft("Attention", *operands, num_heads=HEADS, **attributes))

        attend(columns=2 * WIDTH + 8, qkv_hidden_sizes=[WIDTH, WIDTH, 8], scale=0.5)
        attend(self.ints([2, 3]), mask_filter_value=LOWEST)
        attend(self.ints([3, 2, 1, 0]), mask_filter_value=-2.0)
        attend(self.ints(self.flags(2, 3, 3)), None, self.x(1, HEADS, 3, 3), mask_filter_value=-2.0)
        past = self.x(2, 2, HEADS, 2, SIZE)
        attend(self.ints([[1, 0, 1, 1, 0], [0, 1, 1, 1, 1]]), past, unidirectional=1, outputs=2)
        self.assertEqual(self.agrees().count("attention"), 5)

    def test_multi_head(self):
        def attend(k, v, *more, **attributes):
            operands = self.x(2, 3, WIDTH), k, v, *more
            self.case(
                self.microsoft("MultiHeadAttention", *operands, num_heads=HEADS, **attributes)
            )

        attend(self.x(2, 5, WIDTH), self.x(2, 5, 8), self.w(2 * WIDTH + 8), self.ints([4, 1]))
        attend(self.x(2, HEADS, 5, SIZE), self.x(2, HEADS, 5, SIZE), self.w(3 * WIDTH))
        masks = self.ints(self.flags(2, 5) | [1, 0, 0, 0, 0]), self.x(2, 1, 3, 5)
        past = self.x(2, HEADS, 2, SIZE), self.x(2, HEADS, 2, SIZE)
        new = self.x(2, 3, WIDTH), self.x(2, 3, WIDTH)
        attend(*new, None, *masks, *past, unidirectional=1, outputs=3)
        self.assertEqual(self.agrees().count("attention"), 3)

    def test_packed_heads_are_as_separate_ones(self):
        """ONNX Runtime takes these only on a GPU."""
        qkv = self.floats(2, 3, HEADS, 3, SIZE)
        q, k, v = (self.g.input(qkv[:, :, :, i].reshape(2, 3, WIDTH)) for i in range(3))
        results = [
            self.microsoft("MultiHeadAttention", *operands, num_heads=HEADS)
            for operands in [(q, k, v), [self.g.input(qkv)], (q, self.g.input(qkv[:, :, :, 1:]))]
        ]
        self.imports(self.g.model(*results[1:]))
        del self.g.nodes[1:]
        expected = self.reference(self.g.model(results[0]), self.g.inputs)["y0"]
        self.gives(self.g.inputs, {"y0": expected, "y1": expected})

    def test_rotary(self):
        def rotated(x, positions, pairs, **attributes):
            operands = x, self.ints(positions, np.int64), self.w(9, pairs), self.w(9, pairs)
            self.case(self.microsoft("RotaryEmbedding", *operands, **attributes))

        rotated(self.x(2, 3, WIDTH), [5], SIZE // 2)
        each = [[8, 0, 3], [1, 1, 2]]
        rotated(self.x(2, HEADS, 3, SIZE), each, SIZE // 2, interleaved=1)
        rotated(self.x(2, 3, WIDTH), each, 3, rotary_embedding_dim=6, num_heads=HEADS)
        self.agrees()

    def test_the_standard_operator_with_inputs_that_vary(self):
        def attend(*more, **attributes):
            operands = self.x(2, HEADS, 3, SIZE), self.x(2, 2, 3, SIZE), self.x(2, 2, 3, 8), *more
            self.case(self.g.Attention(*operands, **attributes))

        past = self.x(2, 2, 2, SIZE), self.x(2, 2, 2, 8)
        attend(self.g.input(self.flags(2, 1, 3, 5) > 0), *past, is_causal=1, outputs=3)
        attend(None, None, None, self.ints([3, 1], np.int64), is_causal=1)
        attend(self.x(3, 3), softcap=1.5, scale=0.5)
        self.assertEqual(self.agrees(opset=24).count("attention"), 2)


class Grouped(Fused):
    def attend(self, lengths, count, cached, total, *more, packed=False, **attributes):
        batch = len(lengths)
        qkv = [self.x(batch, count, heads * SIZE) for heads in (HEADS, 2, 2)]
        qkv = [self.x(batch, count, WIDTH + 4 * SIZE), None, None] if packed else qkv
        past = [self.x(batch, 2, cached, SIZE) if cached else None for _ in range(2)]
        total = total if isinstance(total, str) else np.int32(total)
        operands = *qkv, *past, self.ints(np.subtract(lengths, 1)), total, *more
        attributes |= {"num_heads": HEADS, "kv_num_heads": 2, "outputs": 3}
        self.case(self.microsoft("GroupQueryAttention", *operands, **attributes))

    def test_prompts_and_steps(self):
        angles = self.w(9, SIZE // 2), self.w(9, SIZE // 2)
        self.attend([3, 3], 3, 0, 3, *angles, do_rotary=1, packed=True)
        self.attend([6, 2], 1, 5, self.ints(6), *angles, do_rotary=1, rotary_interleaved=1)
        self.attend([5], 2, 8, 5, local_window_size=3, scale=0.5)
        self.attend([5], 2, 3, 5, *angles, self.ints([[7, 2]], np.int64), do_rotary=1)
        self.attend([6, 2], 1, 5, 6, causal=0)
        self.attend([2, 2], 2, 8, 2, *angles, self.ints([[7, 2], [0, 4]], np.int64), do_rotary=1)
        self.assertEqual(self.agrees().count("attention"), 6)

    def test_scores_that_are_changed(self):
        self.attend([5], 2, 8, 5, None, None, None, self.x(1, HEADS, 2, 5), softcap=1.5)
        self.attend([5], 2, 3, 5, None, None, None, None, self.w(HEADS))
        self.attend([5], 2, 3, 5, smooth_softmax=1)
        self.agrees()

    def test_the_unused_part_of_a_cache_is_not_read(self):
        self.attend([3], 1, 8, 3)
        for past in self.g.nodes[0].input[3:5]:
            self.g.inputs[past][:, :, 2:] = np.nan
        self.agrees()

    def test_a_quantised_cache_is_refused_by_name(self):
        self.attend([3], 1, 2, 3, *[None] * 5, self.w(1))
        self.refuses(self.g.model(*self.results), "the input k_scale")


if __name__ == "__main__":
    unittest.main()
