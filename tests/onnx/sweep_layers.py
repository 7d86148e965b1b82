"""Cases of `sweep.py` for transformers' operators, and for those of ONNX Runtime's optimiser."""

import numpy as np
from onnx import TensorProto as Type

ROWS, TOKENS, HEADS = (3, 200), (2, 3, 32), (2, 2, 3, 16)
IDS = np.int32([[3, 0, 2], [1, 1, 0]])


def microsoft(op_type, operands, **attributes):
    return lambda g: getattr(g, op_type)(*operands(g), domain="com.microsoft", **attributes)


def near_one(g, *shape):
    """For queries and keys. In the hundreds, a half's rounding would choose another key."""
    return g.input(g.w(*shape))


def either_sign(g, *shape):
    """For a sum before a norm. As after an Add, it is a half, and loses digits to a large mean."""
    return g.Mul(g.x(*shape), np.sign(g.w(*shape)))


def attention(g):
    operands = near_one(g, *HEADS), near_one(g, *HEADS), g.x(*HEADS)
    return g.Attention(*operands, is_causal=1), g.Attention(*operands, softcap=2.0)


def projected(g):
    weights = g.w(32, 96) * np.repeat(g.real([2.0**-12, 1]), [64, 32])
    return g.x(*TOKENS), weights, g.w(96), g.input(IDS)


def grouped(g):
    new = near_one(g, *TOKENS), near_one(g, 2, 3, 16), g.x(2, 3, 16)
    return *new, None, None, g.input(np.int32([2, 2])), np.int32(3)


def embeddings(g):
    return g.input(IDS), None, either_sign(g, 4, 32), g.x(3, 32), None, g.w(32), g.w(32)


STANDARD = {
    "Attention": attention,
    "Expm1": lambda g: g.Expm1(g.x(*ROWS)),
    "GeGLU": lambda g: g.GeGLU(g.x(*ROWS), near_one(g, *ROWS)),
    "Log1p": lambda g: g.Log1p(g.x(*ROWS)),
    "RMSNormalization": lambda g: g.RMSNormalization(g.x(*ROWS), g.w(200)),
    "RotaryEmbedding": lambda g: g.RotaryEmbedding(
        g.x(*HEADS), g.w(4, 8), g.w(4, 8), g.input(np.int64(IDS))
    ),
    "SimplifiedLayerNormalization": lambda g: g.SimplifiedLayerNormalization(g.x(*ROWS), g.w(200)),
    "SwiGLU": lambda g: g.SwiGLU(g.x(*ROWS), near_one(g, *ROWS)),
    "Swish": lambda g: g.Swish(g.x(*ROWS), alpha=0.5),
    "TensorScatter": lambda g: g.TensorScatter(
        g.x(2, 5, 4), g.x(2, 2, 4), g.input(np.int64([3, 0]))
    ),
}
OPSETS = dict.fromkeys(STANDARD, 24) | dict.fromkeys(("Expm1", "GeGLU", "Log1p", "SwiGLU"), 29)
del OPSETS["SimplifiedLayerNormalization"]


def in_doubles(g, compute):
    return g.Cast(compute(g.Cast(g.x(*ROWS), to=Type.DOUBLE)), to=Type.FLOAT)


# For those that ONNX Runtime lacks.
REFERENCES = {
    "Expm1": lambda g: in_doubles(g, lambda x: g.Sub(g.Exp(x), np.float64(1))),
    "GeGLU": lambda g: g.Mul(g.Gelu(g.x(*ROWS)), near_one(g, *ROWS)),
    "Log1p": lambda g: in_doubles(g, lambda x: g.Log(g.Add(x, np.float64(1)))),
    "SwiGLU": lambda g: g.Mul(g.Mul(x := g.x(*ROWS), g.Sigmoid(x)), near_one(g, *ROWS)),
}

MICROSOFT: dict[str, tuple] = {
    "Attention": (projected, {"num_heads": 2, "mask_filter_value": -3e38}),
    "BiasGelu": (lambda g: (g.x(*ROWS), g.w(200)), {}),
    "EmbedLayerNormalization": (embeddings, {"outputs": 2}),
    "FastGelu": (lambda g: [g.x(*ROWS)], {}),
    "FusedConv": (lambda g: (g.x(1, 6, 4, 5), g.w(5, 6, 3, 3)), {"activation": "Relu"}),
    "FusedGemm": (lambda g: (g.x(3, 20), g.w(20, 4), g.w(4)), {"activation": "Relu"}),
    "FusedMatMul": (lambda g: (g.x(3, 400), abs(g.w(400, 4))), {"alpha": 0.01}),
    "Gelu": (lambda g: [g.x(*ROWS)], {}),
    "GroupQueryAttention": (grouped, {"num_heads": 2, "kv_num_heads": 1, "outputs": 3}),
    "MultiHeadAttention": (
        lambda g: (near_one(g, *TOKENS), near_one(g, *TOKENS), g.x(*TOKENS), None, g.input(IDS)),
        {"num_heads": 2},
    ),
    "QuickGelu": (lambda g: [g.x(*ROWS)], {}),
    "RotaryEmbedding": (lambda g: (g.x(*HEADS), np.int64([1]), g.w(4, 8), g.w(4, 8)), {}),
    "SkipLayerNormalization": (lambda g: (g.x(*TOKENS), either_sign(g, *TOKENS), g.w(32)), {}),
    "SkipSimplifiedLayerNormalization": (lambda g: (g.x(*TOKENS), g.x(*TOKENS), g.w(32)), {}),
}
OPERATORS = STANDARD | {
    f"com.microsoft.{name}": microsoft(name, operands, **attributes)
    for name, (operands, attributes) in MICROSOFT.items()
}
