"""Models that ONNX Runtime's own quantisers write, against ONNX Runtime.

The quantisers need the folders `onnx` and `quantizers` of .ci/install on the PYTHONPATH. Signed
weights keep to 7 bits, since ONNX Runtime's sums saturate on processors without VNNI.
"""

import logging
import sys
import unittest

import numpy as np
import onnx
import support
from onnx import TensorProto, helper
from support import Graph, ImportTest

support.load_onnxruntime()

try:
    from onnx.reference import ReferenceEvaluator
    from onnxruntime import quantization
    from onnxruntime.quantization import QuantFormat, QuantType
    from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer
except ImportError as error:
    if support.IN_CI:
        raise
    print(f"skipped: ONNX Runtime's quantisers need {error.name}")
    sys.exit(support.SKIPPED)

logging.disable(logging.WARNING)

FLOAT_LAYERS = {"fully_connected", "conv2d", "conv3d", "conv2d_transpose"}
MICROSOFT = {"domain": "com.microsoft"}
UINT8, INT8 = QuantType.QUInt8, QuantType.QInt8


def some(*choices):
    """The first, or all under KILN_TEST_ALL."""
    return choices if support.EVERYTHING else choices[:1]


class Feeds(quantization.CalibrationDataReader):
    def __init__(self, inputs):
        self.rest = iter([inputs])

    def get_next(self):
        return next(self.rest, None)


class QuantizedTest(ImportTest):
    def weights(self, *shape):
        """Each row has a size and a centre of its own."""
        rows = self.floats(shape[0], *[1] * (len(shape) - 1))
        return (
            (self.floats(*shape) + rows / 2)
            * (1 + rows**2)
            / np.float32(np.sqrt(np.prod(shape[1:])) * 4)
        )

    def bytes(self, dtype, *shape):
        low = -64 if dtype == "i1" else 0
        return self.random.integers(low, 64 if low else 256, shape).astype(dtype)

    def built(self, g, *results, opset=21):
        source = g.model(*results, opset=opset)
        source.ir_version = 10
        source.opset_import.append(helper.make_opsetid("com.microsoft", 1))
        return source

    def quantized(self, quantize, source, *args, weight_type, **options):
        path = self.folder / "quantized.onnx"
        source = onnx.shape_inference.infer_shapes(source)
        quantize(
            source,
            path,
            *args,
            weight_type=weight_type,
            reduce_range=weight_type == INT8,
            **options,
        )
        return onnx.load(path)

    def agrees(self, source, inputs, holds="", error=1e-5, outliers=0.0, options=()):
        """Errors are relative to an output's largest element. Where it is rounded on the way,
        a share of `outliers` may be 3% off. Returns the pipeline's ops."""
        self.assertLessEqual(set(holds.split()), {node.op_type for node in source.graph.node})
        expected = support.unoptimised_session(source).run(None, inputs)
        names, ops = [output.name for output in source.graph.output], self.imports(source)
        actual, _ = support.run_imported(self.out, inputs, names, *options)
        for name, got, want in zip(names, actual, expected, strict=True):
            with self.subTest(output=name):
                self.assertEqual((got.dtype, got.shape), (want.dtype, want.shape))
                errors = np.abs(got.astype("f8") - want) / np.abs(want.astype("f8")).max()
                self.assertLessEqual(errors.max(), 0.03 if outliers else error)
                self.assertLessEqual(np.mean(~(errors <= error)), outliers)
        return ops

    def stays_small(self, ops, source):
        """No layer has float weights, and the file of weights is no larger than the model's."""
        self.assertFalse(FLOAT_LAYERS & set(ops), ops)
        self.assertLess((self.out / "model.safetensors").stat().st_size, 1.25 * source.ByteSize())

    def encoder(self):
        g = Graph()
        ids = g.input(self.random.integers(-50, 50, (2, 9)))
        x = g.Tanh(g.Gather(self.weights(50, 64) * 8, ids))

        def layer(x, inputs, outputs):
            return g.Add(g.MatMul(x, self.weights(outputs, inputs).T.copy()), self.floats(outputs))

        def heads(*perm):
            return g.Transpose(g.Reshape(layer(x, 64, 64), [2, 9, 4, 16]), perm=perm)

        scores = g.Softmax(g.Div(g.MatMul(heads(0, 2, 1, 3), heads(0, 2, 3, 1)), 4.0))
        mixed = g.Reshape(
            g.Transpose(g.MatMul(scores, heads(0, 2, 1, 3)), perm=[0, 2, 1, 3]), [2, 9, 64]
        )
        return self.built(g, g.Relu(layer(mixed, 64, 37))), g.inputs

    def convolutions(self):
        g = Graph()
        x = g.input(self.floats(2, 12, 9, 8))
        results = [
            g.Relu(
                g.Conv(
                    x,
                    self.weights(70, 12, 3, 3),
                    self.floats(70),
                    pads=[1, 0, 2, 1],
                    strides=[2, 1],
                )
            ),
            g.Conv(x, self.weights(12, 1, 3, 3), self.floats(12), group=12, auto_pad="SAME_UPPER"),
            g.Conv(x, self.weights(9, 4, 2, 3), group=3, dilations=[2, 1]),
            g.Conv(g.Reshape(x, [2, 12, 72]), self.weights(40, 12, 5), pads=[2, 2]),
        ]
        return self.built(g, *results), g.inputs


class Dynamic(QuantizedTest):
    def test_an_encoder_keeps_its_shape(self):
        source, inputs = self.encoder()
        for weight_type, per_channel in some(
            (INT8, True), (UINT8, False), (INT8, False), (UINT8, True)
        ):
            model = self.quantized(
                quantization.quantize_dynamic,
                source,
                weight_type=weight_type,
                per_channel=per_channel,
            )
            ops = self.agrees(model, inputs, "MatMulInteger DequantizeLinear", outliers=0.1)
            self.stays_small(ops, model)
            work = [op for op in ops if op not in ("reshape", "slice", "transpose")]
            layer = "quantized_fully_connected"
            self.assertEqual(
                work, ["gather", "dequantize", "tanh", layer, "attention", layer, "relu"]
            )

    def test_convolutions(self):
        source, inputs = self.convolutions()
        model = self.quantized(quantization.quantize_dynamic, source, weight_type=UINT8)
        ops = self.agrees(model, inputs, "ConvInteger")
        self.assertEqual(set(ops) - {"reshape", "transpose"}, {"quantized_conv", "relu"})

    def test_whole_layers(self):
        g = Graph()
        ids, segments = (g.input(self.random.integers(0, n, (2, 5), "i4")) for n in (300, 2))
        tables = (
            self.weights(300, 32),
            self.weights(200, 32),
            self.weights(2, 32),
            *self.floats(2, 32),
        )
        mask = g.input(np.int32([[1] * 5, [1, 1, 1, 0, 0]]))
        x, lengths = g.EmbedLayerNormalization(ids, segments, *tables, mask, outputs=2, **MICROSOFT)
        mixed = g.Attention(
            x, self.weights(96, 32).T.copy(), self.floats(96), lengths, num_heads=2, **MICROSOFT
        )
        cell = (
            self.weights(128, 32).reshape(2, 64, 32),
            self.weights(128, 16).reshape(2, 64, 16),
            self.floats(2, 128),
        )
        states = g.LSTM(
            g.input(self.floats(3, 1, 32)), *cell, hidden_size=16, direction="bidirectional"
        )
        source = self.built(g, mixed, states)
        source.graph.value_info.extend(
            support.declare(name, self.floats(2, 5, 32)) for name in (x, mixed)
        )
        for per_channel in some(True, False):
            model = self.quantized(
                quantization.quantize_dynamic, source, weight_type=INT8, per_channel=per_channel
            )
            holds = "QEmbedLayerNormalization QAttention DynamicQuantizeLSTM"
            self.stays_small(self.agrees(model, g.inputs, holds, outliers=0.1), model)

    def test_zero_points_of_every_kind(self):
        g = Graph()
        q, scale, zero = g.DynamicQuantizeLinear(g.input(self.floats(2, 5, 20)), outputs=3)
        b, zeros = self.bytes("u1", 20, 7), self.bytes("u1", 7)
        results = [
            g.MatMulInteger(q, b, zero, zeros),
            g.MatMulInteger(q, g.input(b), zero, g.input(zeros)),
            g.MatMulInteger(q, self.bytes("u1", 2, 20, 3), np.uint8(9), self.bytes("u1", 2, 1, 3)),
            g.MatMulInteger(g.input(self.bytes("u1", 20)), b, zero),
            g.ConvInteger(q, self.bytes("u1", 3, 5, 2), zero, np.uint8(100), pads=[1, 0]),
        ]
        self.agrees(self.built(g, *results, q, zero, scale), g.inputs, error=2e-7)

    def test_a_zero_point_for_each_row(self):
        """ONNX Runtime refuses these."""
        g = Graph()
        a, b, rows = self.bytes("i1", 4, 6), self.bytes("u1", 6, 4), self.bytes("i1", 4)
        self.imports(g.model(g.MatMulInteger(g.input(a), b, rows, np.uint8(3))))
        self.gives(g.inputs, {"y0": (a.astype("i4") - rows[:, None]) @ (b.astype("i4") - 3)})

    def test_what_the_optimiser_fuses(self):
        g = Graph()
        weights, scales = self.bytes("i1", 30, 11), np.abs(self.floats(11)) / 100
        zeros, bias = self.bytes("i1", 11), self.floats(11)
        a = [g.input(self.bytes("u1", 2, 3, 30)), weights, g.input(np.float32([0.1])), scales]
        results = [
            g.DynamicQuantizeMatMul(
                g.input(self.floats(2, 3, 30)), weights, scales, zeros, bias, **MICROSOFT
            ),
            g.MatMulIntegerToFloat(*a, g.input(np.uint8([77])), zeros, bias, **MICROSOFT),
        ]
        ops = self.agrees(self.built(g, *results), g.inputs)
        self.assertEqual(set(ops) - {"cast", "reshape"}, {"quantized_fully_connected"})


class Static(QuantizedTest):
    def each_form(self, source, inputs, operators, **more):
        """Yields each model and its pipeline's ops."""
        choices = [
            (UINT8, INT8, True),
            (INT8, INT8, False),
            (UINT8, UINT8, False),
            (INT8, INT8, True),
        ]
        for form, holds in (
            (QuantFormat.QOperator, operators),
            (QuantFormat.QDQ, "DequantizeLinear"),
        ):
            for activations, weights, per_channel in some(*choices):
                options = {
                    "activation_type": activations,
                    "weight_type": weights,
                    "per_channel": per_channel,
                }
                model = self.quantized(
                    quantization.quantize_static, source, Feeds(inputs), form, **options, **more
                )
                yield model, self.agrees(model, inputs, holds, outliers=0.02)
            choices.reverse()

    def test_convolutions(self):
        for model, ops in self.each_form(*self.convolutions(), "QLinearConv"):
            self.assertEqual(ops.count("quantized_conv"), 4)
            self.stays_small(ops, model)

    def test_products(self):
        g = Graph()
        x = g.input(self.floats(6, 100))
        results = [
            g.MatMul(x, self.weights(50, 100).T.copy()),
            g.Gemm(x, self.weights(33, 100), self.floats(33), transB=1, alpha=0.5),
            g.Gemm(x, self.weights(20, 6).T.copy(), transA=1),
            g.MatMul(g.Reshape(x, [2, 3, 100]), g.input(self.floats(2, 100, 4))),
        ]
        for model, ops in self.each_form(self.built(g, *results), g.inputs, "QLinearMatMul QGemm"):
            self.assertEqual(ops.count("quantized_fully_connected"), 3)
            self.stays_small(ops, model)

    def test_operators_without_weights(self):
        g = Graph()
        x, y = g.input(self.floats(2, 5, 6, 7)), g.input(self.floats(2, 5, 6, 7) / 3 + 1)
        total = g.Add(x, y)
        results = [
            total,
            g.Mul(x, self.floats(5, 1, 1)),
            g.Sigmoid(total),
            g.LeakyRelu(total, alpha=0.2),
            g.Softmax(total, axis=1),
            g.Concat(total, y, axis=1),
            g.AveragePool(total, kernel_shape=[3, 3], pads=[1, 1, 1, 1], strides=[2, 1]),
            g.GlobalAveragePool(total),
            g.MaxPool(total, kernel_shape=[2, 2]),
            g.Pad(total, [0, 0, 1, 0, 0, 0, 0, 2]),
            g.Resize(total, None, np.float32([1, 1, 2, 2])),
        ]
        names = "Add Mul Sigmoid LeakyRelu Softmax Concat AveragePool GlobalAveragePool"
        operators = " ".join("QLinear" + name for name in names.split())
        self.assertTrue(list(self.each_form(self.built(g, *results), g.inputs, operators)))

    def test_where(self):
        g = Graph()
        x, y = g.input(self.floats(2, 6, 7)), g.input(self.floats(2, 6, 7) / 3 + 1)
        source = self.built(g, g.Where(g.input(self.floats(6, 7) > 0), x, y))
        forced = {"ForceQuantizeNoInputCheck": True}
        self.assertTrue(
            list(self.each_form(source, g.inputs, "QLinearWhere", extra_options=forced))
        )

    def test_bytes_are_resized_as_floats(self):
        """ONNX rounds the result, where its runtime cuts it short."""
        g = Graph()
        y = g.Resize(
            g.input(self.bytes("u1", 1, 3, 4, 5)), None, np.float32([1, 1, 2, 4]), mode="linear"
        )
        source = self.built(g, y)
        self.imports(source)
        self.gives(g.inputs, {"y0": ReferenceEvaluator(source).run(None, g.inputs)[0]})

    def test_other_convolutions(self):
        g = Graph()
        x = g.input(self.floats(1, 6, 5, 4))
        turned = {
            "strides": [2, 3],
            "pads": [1, 0, 0, 2],
            "output_padding": [1, 0],
            "dilations": [1, 2],
        }
        results = [
            g.ConvTranspose(x, self.weights(6, 8, 3, 2), self.floats(8), **turned),
            g.ConvTranspose(x, self.weights(6, 2, 2, 2), group=2),
            g.Conv(
                g.Reshape(x, [1, 2, 3, 5, 4]), self.weights(4, 2, 2, 3, 1), pads=[1, 1, 0, 0, 1, 0]
            ),
        ]
        model = self.quantized(
            quantization.quantize_static,
            self.built(g, *results),
            Feeds(g.inputs),
            weight_type=INT8,
            per_channel=True,
        )
        self.assertEqual(self.agrees(model, g.inputs, outliers=0.02).count("quantized_conv"), 3)


class FewBits(QuantizedTest):
    def test_an_encoder(self):
        source, inputs = self.encoder()
        for form, holds in (
            (QuantFormat.QOperator, "MatMulNBits"),
            (QuantFormat.QDQ, "DequantizeLinear"),
        ):
            for symmetric in some(form == QuantFormat.QDQ, form != QuantFormat.QDQ):
                ops = ("MatMul",) if form == QuantFormat.QDQ else ("MatMul", "Gather")
                copy = onnx.shape_inference.infer_shapes(source)
                quantizer = MatMulNBitsQuantizer(
                    copy, 4, 32, symmetric, quant_format=form, op_types_to_quantize=ops
                )
                quantizer.process()
                ops = self.agrees(quantizer.model.model, inputs, holds)
                self.assertEqual(
                    (ops.count("blockwise_fully_connected"), ops.count("attention")), (2, 1)
                )
                self.stays_small(ops, quantizer.model.model)

    def test_halves(self):
        """A model of halves, and then one of floats that runs in halves."""
        g = Graph()
        x, scales = g.input(self.floats(3, 64).astype("f2")), self.floats(18).astype("f2") / 16
        y = g.MatMulNBits(
            x, self.bytes("u1", 9, 2, 16), scales, K=64, N=9, block_size=32, **MICROSOFT
        )
        self.agrees(self.built(g, y), g.inputs, error=2e-3)
        source, inputs = self.encoder()
        model = self.quantized(quantization.quantize_dynamic, source, weight_type=UINT8)
        self.agrees(model, inputs, error=0.02, options=["--precision=mixed"])

    def test_every_width_and_zero_point(self):
        g, results = Graph(), []
        x = g.input(self.floats(3, 70))
        for bits, zeros in (
            (2, self.bytes("u1", 9, 1)),
            (4, self.floats(9, 3) + 8),
            (8, self.bytes("u1", 27)),
        ):
            operands = (
                x,
                self.bytes("u1", 9, 3, 4 * bits),
                self.floats(27),
                zeros,
                None,
                self.floats(9),
            )
            results.append(
                g.MatMulNBits(*operands, K=70, N=9, bits=bits, block_size=32, **MICROSOFT)
            )
        self.agrees(self.built(g, *results), g.inputs)

    def nibbles(self, code, *shape):
        low = -8 if code == TensorProto.INT4 else 0
        return self.random.integers(low, low + 16, shape).astype(
            helper.tensor_dtype_to_np_dtype(code)
        )

    def test_tables(self):
        g = Graph()
        ids = g.input(self.random.integers(-20, 20, (2, 3)))
        signed, unsigned = (
            self.nibbles(TensorProto.INT4, 20, 41),
            self.nibbles(TensorProto.UINT4, 20, 41),
        )
        blocks = {"block_size": 16, **MICROSOFT}
        results = [
            g.GatherBlockQuantized(
                self.bytes("u1", 20, 24), ids, self.floats(20, 3), self.bytes("u1", 20, 2), **blocks
            ),
            g.GatherBlockQuantized(
                self.bytes("u1", 20, 32), ids, self.floats(20, 2), bits=8, **blocks
            ),
            g.GatherBlockQuantized(unsigned, ids, self.floats(20, 3), **blocks),
            g.GatherBlockQuantized(signed, ids, self.floats(2, 41), quantize_axis=0, **blocks),
            g.Gather(
                g.DequantizeLinear(
                    self.bytes("i1", 20, 8), self.floats(20), self.bytes("i1", 20), axis=0
                ),
                ids,
            ),
        ]
        self.agrees(self.built(g, *results), g.inputs)

    def test_blocks_of_activations(self):
        g, results = Graph(), []
        x = g.input(self.floats(3, 10, 4))
        for code, block, count in (TensorProto.INT4, 5, 2), (TensorProto.UINT4, 4, 3):
            given = np.abs(self.floats(3, count, 4)) / 4 + 0.1, self.nibbles(code, 3, count, 4)
            q = g.QuantizeLinear(x, *given, block_size=block)
            results.append(g.DequantizeLinear(q, *given, block_size=block))
        self.agrees(self.built(g, *results), g.inputs)

    def test_bytes_beside_floats(self):
        g = Graph()
        weights = g.DequantizeLinear(
            self.bytes("i1", 90, 75), self.floats(90), self.bytes("i1", 90), axis=0
        )
        model = self.built(g, g.MatMul(g.input(self.floats(2, 3, 75)), g.Transpose(weights)))
        self.stays_small(self.agrees(model, g.inputs), model)


class Refusals(QuantizedTest):
    def test_operands_that_do_not_fit(self):
        x, q, one = self.floats(2, 32), self.bytes("u1", 2, 32), np.float32(1)
        blocks = {"K": 32, "N": 2, "block_size": 32, **MICROSOFT}
        for words, build in {
            "must be [2, 2], not [2, 3]": lambda g: g.DequantizeLinear(
                g.input(q), self.floats(2, 3), block_size=16
            ),
            "block_size is out of range": lambda g: g.QuantizeLinear(
                g.input(x), one, block_size=-1
            ),
            "does not fit its matrix": lambda g: g.MatMulInteger(g.input(q), q.T, None, q[0]),
            "must be one number": lambda g: g.ConvInteger(g.input(q[None]), q[None], q[0, :2]),
            "b must have N x 16": lambda g: g.MatMulNBits(g.input(x), q, self.floats(2), **blocks),
            "an empty matrix": lambda g: g.MatMulNBits(
                g.input(x[:0]), q[:, :16], self.floats(2), **blocks
            ),
            "g_idx": lambda g: g.MatMulNBits(
                g.input(x), q, self.floats(2), None, np.int32([0]), **blocks
            ),
            "each part needs": lambda g: g.QLinearConcat(
                one, q[0, 0], g.input(q), axis=0, **MICROSOFT
            ),
        }.items():
            g = Graph()
            self.refuses(g.model(build(g), opset=21), words)


if __name__ == "__main__":
    unittest.main()
