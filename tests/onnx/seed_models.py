"""Small models for the fuzz target, from the cases that cover every operator. See fuzz/onnx.c."""

import dims_cases
import dims_layers
import numpy as np
import sweep_cases
import sweep_layers
from onnx import AttributeProto, numpy_helper
from support import Graph, declare, node
from test_functions import branch, call, function, referring, using, with_field


class Seed(Graph):
    """Has no large constant, where a mutation would change only a number."""

    def __init__(self):
        super().__init__()
        self.shapes, self.random = {}, np.random.default_rng(1)

    def integers(self, shape, _low, _high, dtype=np.int64):
        name = self.input(np.zeros(0, dtype))
        self.shapes[name] = shape
        return name

    def x(self, *shape):
        return self.integers(shape, 0, 0, np.float32)

    def w(self, *shape):
        return np.ones(shape, np.float32)

    def operand(self, given):
        if not isinstance(given, np.ndarray) or given.size <= 16:
            return super().operand(given)
        element = numpy_helper.from_array(given.ravel()[:1])
        return self.ConstantOfShape(list(given.shape), value=element)

    def written(self, build, opset):
        made = build(self)
        source = self.model(*[made] if isinstance(made, str) else made, opset=opset)
        for info in source.graph.input:
            info.CopyFrom(declare(info.name, self.inputs[info.name], self.shapes.get(info.name)))
        axes = {axis for shape in self.shapes.values() for axis in shape}
        ranges = [(dim, *sizes) for dim, sizes in dims_cases.DIMS.items() if dim in axes]
        options = "".join("--dim {}={}..{}:{}\n".format(*each) for each in ranges)
        return options.encode() + source.SerializeToString()


def functions():
    relu = referring(node("LeakyRelu", "a", "t"), AttributeProto.FLOAT, alpha="slope")
    inner = with_field(call("G", "t", "r"), 8, b"v")
    bodies = [
        function("F", "a c", "b a", [node("If", "c", "b", then_branch=branch(relu, inner))]),
        with_field(function("G", "a", "b", [node("Neg", "a", "b")], slope=0.5), 13, b"v"),
    ]
    nodes = [call("F", "x c", "t u", slope=2.0), call("F", "t c", "y")]
    return using(bodies, nodes, "yu", {"c": True}).SerializeToString()


def nibbles(data_type):
    g = Seed()
    weights = g.DequantizeLinear(np.uint8([0x8F] * 8), g.w(2, 4), axis=0, block_size=2)
    source = g.model(g.MatMul(g.x(3, 4), weights), opset=21)
    source.graph.input[0].CopyFrom(declare("x0", g.inputs["x0"], ["rows", 4]))
    packed = source.graph.initializer[0]
    packed.dims[:] = [4, 4]
    packed.data_type = data_type
    return b"--shape x0=3x4\n" + source.SerializeToString()


def models(stride):
    """One in `stride` of the cases, and the features that none has."""
    yield from (functions(), nibbles(21), nibbles(22))
    opsets = sweep_cases.OPSETS | sweep_layers.OPSETS
    for name, build in list((sweep_cases.OPERATORS | sweep_layers.OPERATORS).items())[::stride]:
        yield Seed().written(build, opsets.get(name, 21))
    for build in list((dims_cases.CASES | dims_layers.CASES).values())[::stride]:
        yield Seed().written(build, dims_layers.OPSETS.get(build, 21))
