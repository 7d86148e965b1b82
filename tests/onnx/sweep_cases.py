"""A case for each operator, and for forms that exporters spell out. Each builds a `sweep.Trial`.

`g.x(...)` is an input of the scale under test, and `g.w(...)` a weight near 1.
"""

import numpy as np
from onnx import TensorProto as Type
from onnx import helper, numpy_helper

PICTURE, ROWS = (1, 6, 4, 5), (3, 200)
LOWEST = float(np.finfo(np.float32).min)
KEEP = np.arange(200) < np.int64([[200], [70], [0]])  # The last row is masked whole.
BYTES = np.arange(240, dtype=np.uint8).reshape(4, 60)


def simple(op_type, *more, shape=ROWS, **attributes):
    return lambda g: getattr(g, op_type)(g.x(*shape), *more, **attributes)


def pair(op_type):
    return lambda g: getattr(g, op_type)(g.x(*ROWS), g.x(*ROWS))


def logic(op_type):
    return lambda g: getattr(g, op_type)(g.Less(g.x(9), 0.0), g.Less(g.x(9), g.x(9)))


def bits(op_type, **attributes):
    return lambda g: getattr(g, op_type)(g.input(BYTES), BYTES % 7, **attributes)


def recurrent(op_type, gates):
    def build(g):
        weights = g.w(1, 3 * gates, 4), g.w(1, 3 * gates, 3), g.w(1, 6 * gates)
        return getattr(g, op_type)(g.x(2, 2, 4), *weights, hidden_size=3)

    return build


def loss(op_type):
    return lambda g: getattr(g, op_type)(g.x(3000, 3), g.input(np.arange(3000) % 3))


def window(op_type):
    return lambda g: g.Mul(g.x(9), g.CastLike(getattr(g, op_type)(np.int64(9)), g.x(1)))


def branches(g):
    result = helper.make_value_info("r", helper.TypeProto())
    branch = helper.make_graph([helper.make_node("Neg", [g.x(5)], ["r"])], "branch", [], [result])
    return g.If(np.bool_(True), then_branch=branch, else_branch=branch)


def scaled_product(operator, a, b):
    scale, zero = np.float32(0.02), np.uint8(0)
    return operator(a, scale, zero, b, scale, zero, np.float32(7), zero)


UNARY = """Abs Acos Acosh Asin Asinh Atan Atanh Ceil Celu Cos Cosh Dropout Elu Erf Exp Flatten Floor
    Gelu HardSigmoid HardSwish Hardmax Identity IsInf IsNaN LeakyRelu Log LogSoftmax LpNormalization
    Mish Neg Reciprocal Relu Round Selu Shape Shrink Sigmoid Sign Sin Sinh Size Softmax Softplus
    Softsign Sqrt Tan Tanh ThresholdedRelu Transpose Trilu"""
BINARY = "Add Div Equal Greater GreaterOrEqual Less LessOrEqual Max Min Mul PRelu Sub"
REDUCTIONS = "L1 L2 LogSum LogSumExp Max Mean Min Sum SumSquare"
GLOBAL = "GlobalAveragePool GlobalLpPool GlobalMaxPool MeanVarianceNormalization"
INDICES = np.int64([[2, 0], [1, 3]])

OPERATORS = {
    **{name: simple(name) for name in UNARY.split()},
    **{name: pair(name) for name in BINARY.split()},
    **{f"Reduce{name}": simple(f"Reduce{name}", [1]) for name in REDUCTIONS.split()},
    **{name: simple(name, shape=(1, 3, 12, 14)) for name in GLOBAL.split()},
    **{name: logic(name) for name in ("And", "Or", "Xor")},
    **{name: bits(name) for name in ("BitwiseAnd", "BitwiseOr", "BitwiseXor")},
    **{name: simple(name, axis=1) for name in ("ArgMax", "ArgMin")},
    **{name: loss(name) for name in ("NegativeLogLikelihoodLoss", "SoftmaxCrossEntropyLoss")},
    **{name: recurrent(name, gates) for name, gates in {"RNN": 1, "GRU": 3, "LSTM": 4}.items()},
    **{name: window(name) for name in ("BlackmanWindow", "HammingWindow", "HannWindow")},
    "AffineGrid": lambda g: g.AffineGrid(g.x(2, 2, 3), [2, 1, 4, 5]),
    "AveragePool": simple("AveragePool", shape=(1, 3, 12, 14), kernel_shape=[11, 12]),
    "BatchNormalization": lambda g: [
        g.BatchNormalization(g.x(*PICTURE), g.w(6), g.w(6), *moments)
        for moments in [(g.x(6), g.Abs(g.x(6))), (g.w(6), np.zeros(6, g.real))]
    ],
    "BitShift": bits("BitShift", direction="LEFT"),
    "BitwiseNot": lambda g: g.BitwiseNot(g.input(BYTES)),
    "Cast": simple("Cast", to=Type.INT32),
    "CastLike": lambda g: g.CastLike(g.input(np.int32([3, -2000, 60000])), g.x(1)),
    "CenterCropPad": simple("CenterCropPad", [5, 7]),
    "Clip": lambda g: (g.Clip(g.x(*ROWS), 1e-5, 300.0), g.Clip(g.x(*ROWS), g.x(), g.x())),
    "Compress": simple("Compress", [True, False, True], axis=0),
    "Concat": lambda g: g.Concat(g.x(2, 3), g.x(2, 4), axis=1),
    "Constant": lambda g: g.Add(g.x(3), g.Constant(value=numpy_helper.from_array(g.w(3)))),
    "ConstantOfShape": lambda g: g.Mul(
        g.x(3), g.ConstantOfShape([3], value=numpy_helper.from_array(g.w(1)))
    ),
    "Conv": lambda g: g.Conv(g.x(*PICTURE), g.w(5, 6, 3, 3), g.w(5), pads=[1] * 4),
    "ConvInteger": lambda g: g.ConvInteger(g.input(BYTES[None]), BYTES[None]),
    "ConvTranspose": lambda g: g.ConvTranspose(g.x(*PICTURE), g.w(6, 2, 3, 3), strides=[2, 2]),
    "CumSum": simple("CumSum", np.int64(1)),
    "DFT": lambda g: [g.DFT(g.x(2, 22, 2), inverse=inverse) for inverse in (0, 1)],
    "DepthToSpace": simple("DepthToSpace", shape=(1, 8, 2, 3), blocksize=2),
    "DequantizeLinear": lambda g: g.DequantizeLinear(g.input(BYTES), g.x(), np.uint8(100)),
    "DynamicQuantizeLinear": simple("DynamicQuantizeLinear", outputs=3),
    "Einsum": lambda g: g.Einsum(g.x(3, 200), g.w(4, 5) * 2.0**-9, equation="ab,cd->ac"),
    "Expand": simple("Expand", [2, 3, 4], shape=(3, 1)),
    "EyeLike": lambda g: g.Add(g.x(3, 3), g.EyeLike(g.x(3, 3))),
    "Gather": lambda g: g.Gather(g.x(4, 5), g.input(INDICES)),
    "GatherElements": lambda g: g.GatherElements(g.x(4, 2), g.input(INDICES)),
    "GatherND": lambda g: g.GatherND(g.x(4, 5), g.input(INDICES)),
    "Gemm": lambda g: (
        g.Gemm(g.x(3, 20), g.x(20, 4), g.x(4), alpha=1e-3),
        g.Gemm(g.x(3, 400), abs(g.w(400, 4)), g.w(4), alpha=0.01),
    ),
    "GridSample": lambda g: g.GridSample(g.x(*PICTURE), g.input(g.w(1, 3, 4, 2))),
    "GroupNormalization": lambda g: g.GroupNormalization(
        g.x(*PICTURE), g.w(6), g.w(6), num_groups=2
    ),
    "If": branches,
    "InstanceNormalization": lambda g: g.InstanceNormalization(g.x(*PICTURE), g.w(6), g.w(6)),
    "LRN": lambda g: [g.LRN(g.x(*PICTURE), size=3, alpha=alpha) for alpha in (1e-5, 0.5)],
    "LayerNormalization": lambda g: g.LayerNormalization(
        g.x(*ROWS), g.w(200), g.w(200), epsilon=1e-12, outputs=3
    ),
    "LpPool": simple("LpPool", shape=PICTURE, kernel_shape=[2, 3], p=3),
    "MatMul": lambda g: (g.MatMul(g.x(3, 20), g.w(20, 4)), g.MatMul(g.x(9, 4), g.x(4, 9))),
    "MatMulInteger": lambda g: g.MatMulInteger(g.input(BYTES), BYTES.T),
    "MaxPool": simple("MaxPool", shape=PICTURE, kernel_shape=[2, 2], outputs=2),
    "Mean": lambda g: g.Mean(*[g.x(9)] * 140),
    "MelWeightMatrix": lambda g: g.MatMul(
        g.x(3, 9),
        g.CastLike(g.MelWeightMatrix(*np.int64([4, 16, 8000]), *np.float32([0, 4000])), g.x(1)),
    ),
    "Mod": lambda g: g.Mod(g.x(*ROWS), g.x(*ROWS), fmod=1),
    "NonMaxSuppression": lambda g: g.NonMaxSuppression(
        g.input(np.float32([[[0, 0, 2, 2], [0, 1, 2, 3]]])),
        g.Cast(g.x(1, 3, 2), to=Type.FLOAT),
        [1],
    ),
    "Not": lambda g: g.Not(g.Less(g.x(9), 0.0)),
    "OneHot": lambda g: g.OneHot(g.input(INDICES), np.int64(4), g.x(2)),
    "Pad": simple("Pad", [1, 0, 0, 2], 1e-4),
    "Pow": lambda g: [g.Pow(g.x(*ROWS), power) for power in (2.0, 1 / 3, -1.0, g.x(*ROWS))],
    "QLinearConv": lambda g: scaled_product(g.QLinearConv, g.input(BYTES[None]), BYTES[None]),
    "QLinearMatMul": lambda g: scaled_product(g.QLinearMatMul, g.input(BYTES), BYTES.T),
    "QuantizeLinear": lambda g: g.QuantizeLinear(g.x(*ROWS), g.x(), np.uint8(128)),
    "Range": lambda g: g.Mul(g.x(3), g.CastLike(g.Range(*np.int64([1, 7, 2])), g.x(1))),
    "ReduceProd": simple("ReduceProd", [0], shape=(2, 200)),
    "Reshape": simple("Reshape", [-1, 4]),
    "Resize": lambda g: [
        g.Resize(g.x(*PICTURE), None, None, [1, 6, 7, 9], mode=mode)
        for mode in ("nearest", "linear", "cubic")
    ],
    "ReverseSequence": lambda g: g.ReverseSequence(g.x(4, 2), g.input(INDICES[1])),
    "RoiAlign": lambda g: g.RoiAlign(
        g.x(*PICTURE), g.input(g.real([[0, 1, 4, 3]])), [0], output_width=2
    ),
    "STFT": lambda g: g.STFT(g.x(2, 40, 1), np.int64(8), g.w(16)),
    "Scatter": lambda g: g.Scatter(g.x(4, 2), INDICES, g.x(2, 2)),
    "ScatterElements": lambda g: g.ScatterElements(
        g.x(4, 2), 0 * INDICES, g.x(2, 2), reduction="add"
    ),
    "ScatterND": lambda g: g.ScatterND(g.x(4, 5), INDICES, g.x(2), reduction="mul"),
    "Slice": simple("Slice", [1, 5], [3, 90]),
    "SpaceToDepth": simple("SpaceToDepth", shape=(1, 3, 4, 2), blocksize=2),
    "Split": simple("Split", [1, 2], outputs=2),
    "Squeeze": simple("Squeeze", shape=PICTURE),
    "Sum": lambda g: g.Sum(g.x(9), g.x(9), g.x(9)),
    "Tile": simple("Tile", [2, 1]),
    "TopK": simple("TopK", [5], outputs=2),
    "Unsqueeze": simple("Unsqueeze", [1]),
    "Upsample": simple("Upsample", np.float32([1, 1, 2, 2]), shape=PICTURE, mode="linear"),
    "Where": lambda g: g.Where(g.input(KEEP), g.x(*ROWS), g.x(*ROWS)),
}
OPSETS = {"Scatter": 10, "Upsample": 9}


def mean(g, x):
    return g.Mul(g.ReduceSum(x, [-1]), 1 / 200)


def length(g, x):
    return g.Sqrt(g.ReduceSum(g.Mul(x, x), [-1]))


def rms_norm(g, x):
    factor = g.Reciprocal(g.Sqrt(g.Add(g.ReduceMean(g.Pow(x, 2.0), [-1]), 1e-12)))
    return g.MatMul(g.Mul(g.Mul(x, factor), g.w(200)), g.w(200, 4))


def norm_by_moments(g, x):
    average = mean(g, x)
    variance = g.Max(0.0, g.Sub(mean(g, g.Mul(x, x)), g.Mul(average, average)))
    return g.Mul(g.Sub(x, average), g.Pow(g.Add(variance, 1e-6), -0.5))


def cosine(g, x):
    y = g.Add(x, x)
    return g.Div(g.ReduceSum(g.Mul(x, y), [-1]), g.Max(g.Mul(length(g, x), length(g, y)), 1e-8))


def cosines_by_product(g, x):
    lengths = length(g, x)
    return g.Div(g.MatMul(x, g.Transpose(x)), g.Mul(lengths, g.Transpose(lengths)))


def distances(g, x):
    y = g.x(*ROWS)
    squares = [g.ReduceSumSquare(each, [-1]) for each in (x, y)]
    both = g.Add(squares[0], g.Transpose(squares[1]))
    return g.Sqrt(g.Sub(both, g.Mul(g.MatMul(x, g.Transpose(y)), 2.0)))


def manual_softmax(g, x):
    powers = g.Exp(g.Div(x, 16.0))
    return g.Div(powers, g.ReduceSum(powers, [-1]))


def gelu_by_tanh(g, x):
    inner = g.Mul(g.Add(x, g.Mul(g.Pow(x, 3.0), 0.044715)), 0.7978846)
    return g.Mul(g.Mul(x, 0.5), g.Add(g.Tanh(inner), 1.0))


def mean_pooling(g, x):
    keep = g.Cast(g.input(KEEP.astype(np.int64)), to=Type.FLOAT)
    return g.Div(g.ReduceSum(g.Mul(x, keep), [1]), g.Clip(g.ReduceSum(keep, [1]), 1e-9))


def added_mask(g, x):
    keep = g.Cast(g.input(KEEP.astype(np.int64)), to=Type.FLOAT)
    return g.Softmax(g.Add(x, g.Mul(g.Sub(1.0, keep), LOWEST)))


def own_casts(g, x):
    """Between its casts, nothing hints that the product passes 65,504."""
    wide = g.Cast(g.Cast(x, to=Type.FLOAT16), to=Type.FLOAT)
    ones = np.ones((200, 200), np.float32)
    return g.Cast(g.MatMul(g.MatMul(wide, ones), ones / 4096), to=Type.FLOAT16)


def integers(g, x):
    positions = g.Cast(g.input(np.int64([[5], [4097], [1000001]])), to=Type.FLOAT)
    return g.Add(x, g.Div(positions, 1000.0)), g.Sin(positions)


def integer_product(g, x):
    sums = g.Cast(g.MatMulInteger(g.input(BYTES), BYTES.T), to=Type.FLOAT)
    return g.Mul(sums, g.Mul(g.ReduceMax(x), 1e-5))


def extreme_weights(g, x):
    large, small = g.w(200, 8) * np.float32(1e6), g.w(8, 4) * np.float32(1e-8)
    return g.MatMul(g.Relu(g.MatMul(x, large)), small)


def extreme_table(g, x):
    rows = g.Gather(g.w(4, 200) * np.float32(1e-9), g.input(np.int64([0, 3, 1])))
    return g.Add(g.Mul(rows, 1e9), x)


# Each takes an input of ROWS.
FORMS = {
    "added_mask": added_mask,
    "chosen_mask": lambda g, x: g.Softmax(g.Where(g.input(KEEP), x, LOWEST)),
    "constant_mask": lambda g, x: g.Softmax(g.Add(x, np.float32(~KEEP) * np.float32(LOWEST))),
    "cosine": cosine,
    "cosines_by_product": cosines_by_product,
    "distances": distances,
    "embedding_norm": lambda g, x: rms_norm(g, g.Gather(g.w(4, 200) / 64, g.input(INDICES))),
    "extreme_factors": lambda g, x: g.Mul(x, np.logspace(-9, 0, 200, dtype=np.float32)),
    "extreme_table": extreme_table,
    "extreme_weights": extreme_weights,
    "gelu_by_tanh": gelu_by_tanh,
    "integer_product": integer_product,
    "integers": integers,
    "log_of_softmax": lambda g, x: g.Log(g.Softmax(g.Div(x, 32.0))),
    "log_with_epsilon": lambda g, x: g.Log(g.Add(g.Abs(x), 1e-10)),
    "manual_sigmoid": lambda g, x: g.Reciprocal(g.Add(g.Exp(g.Div(x, -16.0)), 1.0)),
    "manual_softmax": manual_softmax,
    "manual_softplus": lambda g, x: g.Log(g.Add(g.Exp(g.Div(x, 16.0)), 1.0)),
    "mean_by_sum": mean,
    "mean_pooling": mean_pooling,
    "norm_by_moments": norm_by_moments,
    "own_casts": own_casts,
    "reciprocal_of_tiny": lambda g, x: g.Mul(g.Reciprocal(x), 0.001),
    "rms_norm": rms_norm,
    "squares_by_product": lambda g, x: g.Sqrt(g.MatMul(g.Mul(x, x), np.ones((200, 1), np.float32))),
    "temperature": lambda g, x: g.Softmax(g.Div(x, 0.01)),
    "unit_length": lambda g, x: g.Div(x, g.Max(length(g, x), 1e-12)),
}
