"""Cases of `test_dims.py` for transformers' operators, and those of ONNX Runtime's optimiser."""

import functools

import numpy as np
from dims_cases import picture, positions, rows, size
from onnx import TensorProto as Type

TOKENS, PAST = ("b", "n", 32), ("b", 2, "past", 16)


def microsoft(g, op_type):
    return functools.partial(getattr(g, op_type), domain="com.microsoft")


def padding(g):
    return g.integers(("b", "n"), 0, 2, np.int32)


def gates(g):
    x, y = rows(g), rows(g)
    return g.SwiGLU(x, y), g.GeGLU(x, y), g.Expm1(x), g.Log1p(g.Abs(y))


def gates_spelt_out(g):
    x, y = rows(g), rows(g)
    gated = [g.Mul(gate, y) for gate in (g.Mul(x, g.Sigmoid(x)), g.Gelu(x))]
    return *gated, g.Sub(g.Exp(x), 1.0), g.Log(g.Add(g.Abs(y), 1.0))


def standard_layers(g):
    x = g.Swish(g.RMSNormalization(g.x(*TOKENS), g.w(32)))
    x = g.RotaryEmbedding(x, g.w(9, 8), g.w(9, 8), g.integers(("b", "n"), 0, 9), num_heads=2)
    written = g.TensorScatter(g.x("b", 12, 32), x, g.integers(["b"], 0, 4))
    heads = {"q_num_heads": 2, "kv_num_heads": 2, "is_causal": 1}
    cached = g.Attention(x, x, x, None, g.x(*PAST), g.x(*PAST), outputs=3, **heads)
    return written, *cached, g.Attention(x, x, x, softcap=2.0, **heads)


def fused_encoder(g):
    tables, ids = (g.w(5, 32), g.w(9, 32), None), g.integers(("b", "n"), 0, 5, np.int32)
    x, lengths = microsoft(g, "EmbedLayerNormalization")(
        ids, None, *tables, g.w(32), g.w(32), padding(g), outputs=2
    )
    y = microsoft(g, "Attention")(x, g.w(32, 96), g.w(96), g.Max(lengths, np.int32(1)), num_heads=2)
    x = microsoft(g, "SkipLayerNormalization")(y, x, g.w(32), g.w(32), g.w(32))
    mask = g.Max(padding(g), g.Cast(g.Equal(positions(g, x), np.int64(0)), to=Type.INT32))
    return [microsoft(g, "MultiHeadAttention")(x, x, x, g.w(96), mask, num_heads=2)]


def fused_products(g):
    x = microsoft(g, "BiasGelu")(rows(g), g.w(8))
    for name in ("FastGelu", "Gelu", "QuickGelu"):
        x = microsoft(g, name)(x)
    return (
        microsoft(g, "FusedMatMul")(x, rows(g), transB=1, alpha=0.5),
        microsoft(g, "FusedGemm")(g.x("n", 8), g.w(8, 4), g.w(4), activation="Relu"),
        microsoft(g, "FusedConv")(picture(g), g.w(3, 4, 3, 3), activation="Tanh"),
    )


def fused_decoder(batch, count):
    """ONNX Runtime takes a past with several items, or with several tokens."""

    def build(g):
        x, past = g.x(batch, count, 32), [g.x(batch, 1, "past", 16) for _ in range(2)]
        x = microsoft(g, "SkipSimplifiedLayerNormalization")(x, x, g.w(32))
        x = g.SimplifiedLayerNormalization(x, g.w(32))
        angles = g.w(16, 8), g.w(16, 8)
        x = microsoft(g, "RotaryEmbedding")(x, g.integers([1], 0, 5), *angles)
        total = g.Cast(g.Add(size(g, past[0], 2), size(g, x, 1)), to=Type.INT32)
        last = g.Sub(total, g.integers([batch], 1, 2, np.int32))
        operands = x, g.x(batch, count, 16), g.x(batch, count, 16), *past, last, total, *angles
        attributes = {"num_heads": 2, "kv_num_heads": 1, "do_rotary": 1, "outputs": 3}
        return microsoft(g, "GroupQueryAttention")(*operands, **attributes)

    return build


CASES = {
    "fused_chunks": fused_decoder(1, "n"),
    "fused_encoder": fused_encoder,
    "fused_products": fused_products,
    "fused_steps": fused_decoder("b", 1),
    "gates": gates,
    "standard_layers": standard_layers,
}
OPSETS = {gates: 29, standard_layers: 24}
REFERENCES = {"gates": gates_spelt_out}  # For what ONNX Runtime lacks.
