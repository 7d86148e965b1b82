"""Small graphs whose inputs have axes that vary. Each builds a `test_dims.Case`.

`g.x("b", "n", 8)` is an input of floats with two such axes, and `g.w(...)` a weight.
"""

import functools

import numpy as np
from onnx import TensorProto as Type
from onnx import numpy_helper

# Each dim's least and largest size, and a number that divides them all.
DIMS = {
    "b": (1, 3, 1),
    "n": (1, 9, 1),
    "past": (0, 5, 1),
    "h": (5, 14, 1),
    "w": (6, 19, 1),
    "tall": (4, 16, 4),
    "wide": (4, 24, 4),
}
ROWS, PICTURE, EVEN = ("b", "n", 8), ("b", 4, "h", "w"), (1, 4, "tall", "wide")
END, LOWEST = 2**63 - 1, float(np.finfo(np.float32).min)


def long(number):
    return np.int64(number)


def size(g, x, axis):
    return g.Gather(g.Shape(x), long(axis))


def sizes(g, *parts):
    return g.Concat(*[g.Unsqueeze(p, [0]) if isinstance(p, str) else [p] for p in parts], axis=0)


def filled(g, shape, value):
    return g.ConstantOfShape(shape, value=numpy_helper.from_array(np.asarray([value])))


def positions(g, x, axis=1):
    return g.Range(long(0), size(g, x, axis), long(1))


def each(names, *operands, **attributes):
    """Applies every operator to the same operands."""

    def build(g):
        given = [operand(g) if callable(operand) else operand for operand in operands]
        return [getattr(g, name)(*given, **attributes) for name in names.split()]

    return build


def assigned(g, x, *lines, **attributes):
    """Assigns to the block of `x` that has those indices on its first axes, as TorchScript does."""
    shape, block = g.Concat(*[g.Shape(g.Identity(line)) for line in lines], axis=0), x
    columns = []
    for axis, line in enumerate(lines):
        block = g.Gather(block, line, axis=axis)
        along = g.Reshape(line, [-1] + [1] * (len(lines) - axis - 1))
        columns.append(g.Unsqueeze(g.Expand(along, shape), [-1]))
    return g.ScatterND(x, g.Concat(*columns, axis=-1), g.Exp(block), **attributes)


def assigned_slices(g):
    x, y = rows(g), g.x(2, "h", 8)
    return [
        assigned(g, x, positions(g, x, 0), positions(g, x), [2, 3]),
        assigned(g, x, positions(g, x, 0), [-1]),
        assigned(g, y, [0, 1], [-3, -2], reduction="add"),
        assigned(g, y, [1], g.Range(long(2), size(g, y, 1), long(1))),
        assigned(g, g.x(4, "n"), [3, 0]),
    ]


def rows(g):
    return g.x(*ROWS)


def picture(g):
    return g.x(*PICTURE)


def flags(g):
    return g.Less(rows(g), 0.0)


def small(g):
    return g.integers(ROWS, 0, 8, np.uint8)


def shape_arithmetic(g):
    x = rows(g)
    b, n = size(g, x, 0), size(g, x, 1)
    half = g.Div(g.Add(n, long(1)), long(2))
    numbers = [g.Mul(b, n), half, g.Mod(g.Neg(n), long(4)), g.Div(g.Neg(n), long(2)), g.Div(n, b)]
    numbers += [g.Min(n, long(4)), g.Max(n, b), g.Abs(g.Sub(n, b)), g.Mod(n, long(3), fmod=1)]
    numbers += [g.Size(x), g.ReduceProd(g.Shape(x), keepdims=0), g.Div(g.Sub(b, n), long(2))]
    return [sizes(g, *numbers), g.Less(n, long(4)), g.Cast(g.Shape(x, start=1), to=Type.INT32)]


def random_arithmetic(g):
    """Simplifying must keep the value of any formula, negative parts included."""
    known = [size(g, picture(g), axis) for axis in (0, 2, 3)] + [size(g, g.x(*EVEN), 3)]

    def formula(depth):
        if depth == 0:
            return known[g.random.integers(4)]
        name = g.random.choice(["Add", "Sub", "Sub", "Mul", "Div", "Div", "Mod", "Min", "Max"])
        number = long(g.random.choice([-3, -2, 2, 3, 4, 8]))
        other = formula(0 if name in ("Div", "Mod") else g.random.integers(min(depth, 3)))
        return getattr(g, name)(formula(depth - 1), number if g.random.random() < 0.6 else other)

    return [sizes(g, *[formula(depth) for depth in range(1, 6) for _ in range(8)])]


def real_arithmetic(g):
    x = rows(g)
    n = g.Cast(size(g, x, 1), to=Type.FLOAT)
    thirds = g.Div(n, 3.0)
    whole = [g.Floor(g.Mul(n, 1.5)), g.Ceil(thirds), g.Add(n, 0.5)]
    shape = sizes(g, *[g.Cast(number, to=Type.INT64) for number in whole])
    return [filled(g, shape, np.float32(2)), g.Div(x, g.Sqrt(n)), g.Mul(x, g.Add(thirds, 0.1))]


def reshapes(g):
    x = rows(g)
    heads = g.Transpose(g.Reshape(x, [0, 0, 2, -1]), perm=[0, 2, 1, 3])
    merged = g.Reshape(heads, sizes(g, -1, size(g, x, 1), 4))
    across = g.Reshape(g.Transpose(x, perm=[1, 0, 2]), g.Shape(x))
    squeezed = g.Squeeze(g.Unsqueeze(x, [1]), [1])
    return [merged, across, g.Reshape(heads, [-1, 8]), g.Flatten(squeezed, axis=2)]


def slices(g):
    x = rows(g)
    cuts = [(1, END, 1), (0, -1, 1), (0, END, 2), (1, END, 3), (-1, -END, -1), (-2, 0, -2)]
    cuts += [(2, 5, 1), (-3, END, 1)]
    half = sizes(g, g.Div(size(g, x, 1), long(2)))
    parts = [g.Slice(x, [start], [end], [1], [step]) for start, end, step in cuts]
    return [
        *parts,
        g.Slice(x, half, [END], [1]),
        *g.Split(g.x(*EVEN), axis=3, num_outputs=2, outputs=2),
    ]


def constants_by_size(g):
    """BERT's positions and token types, and a table that is cut."""
    x = rows(g)
    n = sizes(g, size(g, x, 1))
    ids = g.Slice(np.arange(32)[None], [0], n, [1])
    kinds = g.Expand(g.Slice(np.zeros((1, 32), np.int64), [0], n, [1]), g.Shape(x, end=2))
    embedded = g.Add(g.Add(x, g.Gather(g.w(32, 8), ids)), g.Gather(g.w(2, 8), kinds))
    return [
        embedded,
        ids,
        g.Slice(g.w(16, 8), g.Neg(n), [END]),
        g.Slice(np.arange(32) ** 2, [0], n),
    ]


def expansions(g):
    """PyTorch writes -1 for an axis that `expand` keeps."""
    x = rows(g)
    wanted = sizes(g, size(g, x, 0), -1, -1)
    ones = filled(g, g.Shape(wanted), long(1))
    token = g.Expand(g.w(1, 1, 8), g.Where(g.Equal(wanted, g.Neg(ones)), ones, wanted))
    tiled = g.Tile(g.w(2, 3), g.Shape(x, end=2))
    return [g.Concat(token, x, axis=1), tiled, g.Tile(x, [2, 3, 1]), g.Dropout(x, outputs=2)[1]]


def ranges(g):
    x = rows(g)
    n = size(g, x, 1)
    real = g.Range(0.0, g.Cast(n, to=Type.FLOAT), 1.0)
    return [real, g.Range(n, long(2), long(-2)), g.Range(n, g.Add(n, long(3)), long(1))]


def gathers(g):
    x = rows(g)
    last = g.Gather(x, g.Sub(size(g, x, 1), long(1)), axis=1)
    picked = [g.Gather(x, index, axis=1) for index in (long(0), long(-1), [-1, 0, 0], [0, -1])]
    ids = g.integers(("b", "n"), 0, 8)
    pairs = g.Concat(g.Mul(g.Unsqueeze(ids, [2]), long(0)), g.Unsqueeze(ids, [2]), axis=2)
    looked_up = [g.Gather(g.w(8, 5), ids), g.GatherElements(x, g.Unsqueeze(ids, [2]), axis=2)]
    looked_up += [g.GatherND(x, g.Unsqueeze(g.Unsqueeze(ids, [2]), [3]), batch_dims=2)]
    looked_up += [g.GatherND(g.Transpose(x, perm=[0, 2, 1]), pairs)]
    return [last, *picked, *looked_up, g.OneHot(ids, long(8), np.float32([0, 1]))]


def indexed_by_positions(g, order=1):
    """As `transformers` reads a mask and the token types. In order, that moves nothing."""
    x = g.x("b", "n")
    batch, key = g.Reshape(positions(g, x, 0), [-1, 1, 1, 1]), positions(g, x)
    if order < 0:
        key = g.Sub(g.Sub(size(g, x, 1), long(1)), key)
    flat = g.Gather(g.Reshape(x, [-1]), g.Add(g.Mul(batch, size(g, x, 1)), key))
    both = [g.Unsqueeze(g.Expand(index, g.Shape(flat)), [4]) for index in (batch, key)]
    kinds = g.GatherElements(g.w(1, 16), g.Unsqueeze(key, [0]), axis=1)
    return [flat, g.GatherND(x, g.Concat(*both, axis=4)), kinds]


def pads(g):
    """The last pads to whole windows, as Swin does."""
    x = picture(g)
    more = g.Mod(g.Sub(long(4), g.Mod(size(g, x, 3), long(4))), long(4))
    whole = g.Pad(x, sizes(g, 0, 0, 0, 0, 0, 0, 0, more))
    windows = g.Reshape(whole, [0, 0, 0, -1, 4])
    return [g.Pad(x, [0, 0, 1, -2, 0, 0, 2, 1], mode="reflect"), windows, g.Trilu(x, long(1))]


def convolutions(g):
    x = picture(g)
    down = g.Conv(
        g.Conv(x, g.w(4, 4, 3, 3), strides=[2, 2], pads=[1] * 4), g.w(4, 1, 2, 2), group=4
    )
    same = g.Conv(x, g.w(4, 4, 3, 4), strides=[2, 3], auto_pad="SAME_LOWER")
    up = g.ConvTranspose(down, g.w(4, 2, 3, 3), strides=[2, 2])
    return [g.Transpose(g.Reshape(down, [0, 4, -1]), perm=[0, 2, 1]), same, up]


def pools(g):
    x, window = picture(g), {"kernel_shape": [3, 2], "strides": [2, 3]}
    same = g.MaxPool(x, kernel_shape=[3, 3], strides=[2, 2], auto_pad="SAME_UPPER")
    ceiled = g.AveragePool(x, ceil_mode=1, pads=[1, 0, 1, 0], **window)
    return [same, ceiled, g.MaxPool(x, ceil_mode=1, **window), g.LpPool(x, **window)]


def skip_connection(g):
    """It fits only because the sizes are multiples."""
    x = g.x(*EVEN)
    down = g.MaxPool(x, kernel_shape=[2, 2], strides=[2, 2])
    up = g.ConvTranspose(down, g.w(4, 4, 2, 2), strides=[2, 2])
    shuffled = g.DepthToSpace(g.SpaceToDepth(x, blocksize=2), blocksize=2, mode="CRD")
    return [g.Concat(x, up, axis=1), shuffled]


def resizes(g):
    """By scales, and to the size of another tensor, as a feature pyramid does."""
    x, floor = picture(g), {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
    double, odd = np.float32([1, 1, 2, 2]), np.float32([1, 1, 0.75, 1.5])
    down = g.MaxPool(x, kernel_shape=[2, 2], strides=[2, 2])
    fixed = sizes(g, size(g, x, 0), 4, 4, 7)
    return [
        g.Resize(x, None, double, **floor),
        g.Resize(x, None, odd, **floor),
        g.Resize(x, None, odd, mode="linear"),
        g.Add(x, g.Resize(down, None, None, g.Shape(x), **floor)),
        g.Add(x, g.Resize(down, None, None, g.Shape(x), mode="linear")),
        g.Resize(x, None, None, fixed, mode="cubic", antialias=1),
        g.Resize(rows(g), None, np.float32([1, 3, 1])),
    ]


def upsampling(g):
    return [g.Upsample(picture(g), np.float32([1, 1, 2, 3]), mode=m) for m in ("nearest", "linear")]


OPSETS = {upsampling: 9}


def detections(g):
    x = picture(g)
    flat = g.Reshape(x, [0, 4, -1])
    k = g.Min(sizes(g, size(g, flat, 2)), [40])
    corners = g.Abs(g.x("n", 2))
    boxes = g.Concat(corners, g.Add(corners, 3.0), axis=1)
    # No box overlaps another by more than 1, so there is no padding.
    chosen = g.NonMaxSuppression(g.Transpose(flat, perm=[0, 2, 1]), flat, [35], 1.0)
    regions = g.RoiAlign(x, boxes, g.integers(("n",), 0, 1), output_height=2)
    return [*g.TopK(flat, k, outputs=2), chosen, regions, g.GridSample(x, g.x("b", "n", 3, 2))]


def spectra(g):
    return [g.STFT(g.x("b", "w", 1), long(2), g.w(6)), g.DFT(g.x("b", "n", 11, 2))]


def norms(g):
    x, pair = picture(g), (g.w(4), g.w(4))
    batch = g.BatchNormalization(x, *pair, g.w(4), abs(g.w(4)))
    grouped = g.GroupNormalization(x, *pair, num_groups=2)
    others = [g.LRN(x, size=3), g.LpNormalization(x), g.MeanVarianceNormalization(x)]
    layer = g.LayerNormalization(rows(g), g.w(8), g.w(8))
    return [batch, grouped, g.InstanceNormalization(x, *pair), layer, *others]


def products(g):
    x = rows(g)
    gram = g.MatMul(x, g.Transpose(x, perm=[0, 2, 1]))
    layer = g.Gemm(g.Reshape(x, [-1, 8]), g.w(8, 5), g.w(5))
    return [g.MatMul(gram, x), layer, g.Einsum(x, rows(g), equation="bnc,bnd->cd")]


def quantized(g):
    x, scale, zero = rows(g), np.float32(0.05), np.uint8(3)
    weights = np.arange(40, dtype=np.uint8).reshape(8, 5)
    whole = g.QuantizeLinear(g.Round(x), np.float32(1), zero)
    linear = g.QLinearMatMul(small(g), scale, zero, weights, scale, zero, np.float32(0.0025), zero)
    dynamic = g.DynamicQuantizeLinear(x, outputs=3)[1]
    return [g.DequantizeLinear(whole, scale), g.MatMulInteger(whole, weights), linear, dynamic]


def quantized_layers(g):
    def numbers(*shape):
        return g.random.integers(0, 256, shape, np.uint8)

    microsoft, step, zero = {"domain": "com.microsoft"}, np.float32(2**-7), np.uint8(120)
    x, matrix, kernel = rows(g), (numbers(8, 5), step, zero), (numbers(6, 2, 3, 3), step, zero)
    image = g.integers(PICTURE, 0, 256, np.uint8), step, zero
    lines = g.integers(("n", 8), 0, 256, np.uint8), step, zero
    q, scale, centre = g.DynamicQuantizeLinear(x, outputs=3)
    sums = g.Cast(g.MatMulInteger(q, matrix[0], centre, zero), to=Type.FLOAT)
    window = {"group": 2, "strides": [2, 1], "pads": [1, 1, 0, 1]}
    real = [g.DequantizeLinear(*given) for given in (image, kernel, matrix)]
    blocks = {"block_size": 16, **microsoft}
    return [
        g.Mul(sums, g.Mul(scale, step)),
        g.ConvInteger(image[0], kernel[0], zero, zero, **window),
        g.QLinearConv(*image, *kernel, np.float32(2**-4), zero, **window),
        g.Conv(real[0], real[1], **window),
        g.MatMul(x, real[2]),
        g.QGemm(*lines, *matrix, **microsoft),
        g.DynamicQuantizeMatMul(x, *matrix, **microsoft),
        g.MatMulIntegerToFloat(lines[0], matrix[0], step, step, zero, zero, **microsoft),
        g.MatMulNBits(x, numbers(5, 1, 8), g.w(5), K=8, N=5, **blocks),
        g.GatherBlockQuantized(numbers(9, 16), g.integers(("b", "n"), 0, 9), g.w(9, 2), **blocks),
    ]


def quantized_wholes(g):
    def table(*shape):
        return g.random.integers(0, 256, shape, np.uint8)

    microsoft, step, zero = {"domain": "com.microsoft"}, np.float32([2**-7]), np.uint8([120])
    x, ids = g.integers(ROWS, 0, 256, np.uint8), g.integers(("b", "n"), 0, 9, np.int32)
    tables = table(9, 8), table(9, 8), None, table(8), table(8), None
    scales, zeros = ([one, one, None, one, one] for one in (step, zero))
    cell = g.x(1, "b", 4), table(1, 4, 12), table(1, 3, 12), *[None] * 5, step, zero, step, zero
    return [
        g.QAttention(
            x, table(8, 24), g.w(24), step, step, None, zero, zero, num_heads=2, **microsoft
        ),
        g.QEmbedLayerNormalization(ids, None, *tables, *scales, *zeros, outputs=2, **microsoft)[0],
        g.DynamicQuantizeLSTM(*cell, hidden_size=3, **microsoft),
    ]


def quantized_without_weights(g):
    """Results are real numbers again, with steps so small that one may be missed."""
    microsoft, scale, zero = {"domain": "com.microsoft"}, np.float32(2**-14), np.uint8(120)
    x, y = ((g.integers(PICTURE, 0, 256, np.uint8), scale, zero) for _ in range(2))
    flags = g.Greater(g.x("h", "w"), 0.0)
    results = [
        *each("QLinearAdd QLinearMul", *x, *y, scale, zero, **microsoft)(g),
        *each(
            "QLinearLeakyRelu QLinearSigmoid QLinearGlobalAveragePool", *x, scale, zero, **microsoft
        )(g),
        g.QLinearAveragePool(*x, scale, zero, kernel_shape=[3, 3], **microsoft),
        g.QLinearSoftmax(*x, np.float32(2**-8), np.uint8(0), opset=13, axis=1, **microsoft),
        g.QLinearConcat(scale, np.uint8(100), *x, *y, axis=2, **microsoft),
        g.QLinearWhere(flags, *x, *y, scale, zero, **microsoft),
    ]
    return [g.DequantizeLinear(result, scale) for result in results]


def recurrent(g):
    x = g.x(2, "b", 4)
    return [
        getattr(g, name)(x, g.w(1, 3 * gates, 4), g.w(1, 3 * gates, 3), hidden_size=3)
        for name, gates in {"RNN": 1, "GRU": 3, "LSTM": 4}.items()
    ]


def attention(mask=None, cache=False):
    """`mask` takes the scores, and how many queries and keys there are."""

    def build(g):
        x = rows(g)
        shape = sizes(g, size(g, x, 0), size(g, x, 1), 2, 4)
        q, k, v = (
            g.Transpose(g.Reshape(g.MatMul(x, g.w(8, 8)), shape), perm=[0, 2, 1, 3]) for _ in "qkv"
        )
        if cache:
            k, v = (g.Concat(g.x("b", 2, "past", 4), new, axis=2) for new in (k, v))
        scores = g.Div(g.MatMul(q, g.Transpose(k, perm=[0, 1, 3, 2])), 2.0)
        if mask:
            scores = mask(g, scores, size(g, q, 2), size(g, k, 2))
        heads = g.Transpose(g.MatMul(g.Softmax(scores), v), perm=[0, 2, 1, 3])
        return [g.MatMul(g.Reshape(heads, g.Shape(x)), g.w(8, 8))]

    return build


def padding_mask(g, scores, queries, keys):
    seen = g.Cast(g.Unsqueeze(g.integers(("b", "n"), 0, 2), [1, 2]), to=Type.FLOAT)
    return g.Add(scores, g.Mul(g.Sub(1.0, seen), LOWEST))


def table_mask(g, scores, queries, keys):
    """As GPT-2 cuts its buffer."""
    table = np.tril(np.ones((1, 1, 16, 16), bool))
    part = g.Slice(table, sizes(g, g.Sub(keys, queries), 0), sizes(g, keys, keys), [2, 3])
    return g.Where(part, scores, LOWEST)


def triangle_mask(g, scores, queries, keys):
    hidden = filled(g, sizes(g, queries, keys), np.float32(-np.inf))
    return g.Add(scores, g.Trilu(hidden, g.Add(g.Sub(keys, queries), long(1))))


def compared_mask(g, scores, queries, keys, ahead=0):
    row = g.Unsqueeze(g.Range(g.Sub(keys, queries), keys, long(1)), [1])
    later = g.Greater(g.Range(long(0), keys, long(1)), g.Mul(row, long(1 + ahead)))
    bias = g.Mul(
        filled(g, sizes(g, queries, keys), np.float32(LOWEST)), g.Cast(later, to=Type.FLOAT)
    )
    return g.Add(scores, g.Expand(g.Unsqueeze(bias, [0, 1]), g.Shape(scores)))


def window_mask(g, scores, queries, keys):
    """Close to causal, in a table that is causal only at its start."""
    table = np.tril(np.ones((16, 16), bool)) & ~np.tril(np.ones((16, 16), bool), -8)
    return g.Where(g.Slice(table, [0, 0], sizes(g, queries, keys)), scores, LOWEST)


UNARY = """Abs Acos Acosh Asin Asinh Atan Atanh Ceil Celu Clip Cos Cosh Elu Erf Exp Floor Gelu
    HardSigmoid HardSwish IsInf IsNaN LeakyRelu Log Mish Neg Reciprocal Relu Round Selu Shrink
    Sigmoid Sign Sin Sinh Softplus Softsign Sqrt Tan Tanh ThresholdedRelu"""
BINARY = "Add Div Equal Greater GreaterOrEqual Less LessOrEqual Max Mean Min Mul Pow Sub Sum"
REDUCTIONS = "L1 L2 LogSum LogSumExp Max Mean Min Prod Sum SumSquare"

CASES = {
    **{
        build.__name__: build
        for build in [
            *(shape_arithmetic, real_arithmetic, reshapes, slices, constants_by_size, expansions),
            *(ranges, gathers, pads, convolutions, pools, skip_connection, norms, products),
            *(resizes, upsampling, detections, spectra),
            *(quantized, quantized_layers, quantized_wholes, quantized_without_weights, recurrent),
            *(random_arithmetic, indexed_by_positions),
        ]
    },
    "indexed_backward": functools.partial(indexed_by_positions, order=-1),
    "unary": each(UNARY, rows),
    "binary": each(BINARY, lambda g: g.x("b", 1, 8), lambda g: g.x("n", 1)),
    "like": each("CastLike PRelu", rows, lambda g: g.w(8)),
    "logic": lambda g: [*each("And Or Xor", flags, flags)(g), g.Not(flags(g))],
    "bits": lambda g: [
        *each("BitwiseAnd BitwiseOr BitwiseXor", small, small)(g),
        g.BitShift(g.BitwiseNot(small(g)), small(g), direction="RIGHT"),
    ],
    "reductions": each(" ".join(f"Reduce{name}" for name in REDUCTIONS.split()), rows, [1]),
    "along": each("ArgMax ArgMin Hardmax LogSoftmax Softmax", rows, axis=1),
    "assigned_slices": assigned_slices,
    "running": each("CumSum", rows, long(1)),
    "global": each("GlobalAveragePool GlobalLpPool GlobalMaxPool", picture),
    "padded_attention": attention(padding_mask),
    "window_attention": attention(window_mask),
    "steep_attention": attention(functools.partial(compared_mask, ahead=1)),
}
CAUSAL = {
    f"{mask.__name__}{'_after_cache' * cache}": attention(mask, cache)
    for mask in (table_mask, triangle_mask, compared_mask)
    for cache in (False, True)
}
CASES.update(CAUSAL)
