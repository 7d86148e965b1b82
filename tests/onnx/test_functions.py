"""A model's own functions, and the opsets that it names."""

import unittest

import numpy as np
import onnx
from onnx import AttributeProto, helper
from support import ImportTest, model, node

X = {"x": np.float32([[-2, -1, 0.5], [1, 2, 3]])}


def call(callee, inputs, outputs, **attributes):
    return node(callee, inputs, outputs, domain="local", **attributes)


def referring(made, kind, **references):
    for name, reference in references.items():
        made.attribute.add(name=name, ref_attr_name=reference, type=kind)
    return made


def with_field(message, number, content):
    """Adds a field that ONNX 1.12 does not know by name."""
    message.MergeFromString(bytes([number << 3 | 2, len(content)]) + content)
    return message


def function(name, inputs, outputs, nodes, opset=17, **defaults):
    opsets = [helper.make_opsetid("", opset)]
    made = helper.make_function("local", name, inputs.split(), outputs.split(), nodes, opsets)
    for key, value in defaults.items():
        with_field(made, 11, helper.make_attribute(key, value).SerializeToString())
    return made


def using(functions, nodes, outputs="y", constants=None):
    source = model(nodes, X, outputs, constants)
    source.functions.extend(functions)
    return source


def branch(*nodes):
    return helper.make_graph(nodes, "", [], [onnx.ValueInfoProto(name=nodes[-1].output[0])])


def leaky(alpha):
    return np.where(X["x"] < 0, np.float32(alpha), 1) * X["x"]


class Calls(ImportTest):
    def computes(self, functions, nodes, constants=None, **expected):
        ops = self.imports(using(functions, nodes, expected, constants))
        self.gives(X, {name: np.float32(array) for name, array in expected.items()})
        return ops

    def test_nested_calls_keep_their_values_apart(self):
        twice = function("Twice", "x", "y", [node("Neg", "x", "t"), node("Sub", "x t", "y")])
        body = [call("Twice", "y", "t"), call("Twice", "t", "x")]
        functions = [function("Four", "y", "x t", body), twice]
        nodes = [node("Neg", "x", "Four/t"), call("Four", "Four/t", "t y"), call("Four", "t", "z")]
        self.computes(functions, nodes, y=-2 * X["x"], z=-16 * X["x"])

    def test_attributes_pass_through_calls_or_have_defaults(self):
        relu = referring(node("LeakyRelu", "x", "y"), AttributeProto.FLOAT, alpha="slope")
        outer = referring(call("Inner", "x", "y"), AttributeProto.FLOAT, slope="gain")
        functions = [
            function("Inner", "x", "y", [relu], slope=0.25),
            function("Outer", "x", "y", [outer]),
            function("Bare", "x", "y", [relu]),
        ]
        nodes = [call("Outer", "x", "a", gain=0.5), call("Outer", "x", "b"), call("Bare", "x", "c")]
        self.computes(functions, nodes, a=leaky(0.5), b=leaky(0.25), c=leaky(0.01))

    def test_inputs_and_outputs_that_are_left_out_or_given_back(self):
        clip = function("Clip", "x low high", "y x y", [node("Clip", "x low high", "y")])
        nodes = [call("Clip", ["x", "", "one"], ["", "a", "b"]), call("Clip", "x one", "c")]
        x, one = X["x"], {"one": np.float32(1)}
        self.computes([clip], nodes, one, a=x, b=np.minimum(x, 1), c=np.maximum(x, 1))

    def test_overloads(self):
        plain, other = (function("F", "x", "y", [node(op, "x", "y")]) for op in ("Neg", "Abs"))
        nodes = [call("F", "x", "a"), with_field(call("F", "x", "b"), 8, b"other")]
        self.computes([plain, with_field(other, 13, b"other")], nodes, a=-X["x"], b=abs(X["x"]))

    def test_a_function_has_its_own_opset(self):
        old = function("Old", "x", "y", [node("Softmax", "x", "y", axis=0)], opset=11)
        self.computes([old], [call("Old", "x", "y")], y=np.exp(X["x"]) / np.exp(X["x"]).sum())

    def test_branches_in_functions_and_calls_in_branches(self):
        inner = referring(node("LeakyRelu", "a", "t"), AttributeProto.FLOAT, alpha="slope")
        choice = node("If", "yes", "b", then_branch=branch(inner, call("Neg", "t", "r")))
        functions = [
            function("Choose", "a yes", "b", [choice]),
            function("Neg", "a", "b", [node("Neg", "a", "b")]),
        ]
        nodes = [call("Choose", "x true", "y", slope=0.5)]
        self.computes(functions, nodes, {"true": True}, y=-leaky(0.5))

    def test_patterns_reach_across_calls(self):
        gate = function("Gate", "x", "y", [node("Sigmoid", "x", "y")])
        nodes = [call("Gate", "x", "g"), node("Mul", "x g", "y")]
        self.assertEqual(self.computes([gate], nodes, y=X["x"] / (1 + np.exp(-X["x"]))), ["silu"])


class Refused(ImportTest):
    def test_a_node_is_named_with_its_call(self):
        body = function("F", "x", "y", [node("Det", "x", "y", name="inner")])
        self.refuses(using([body], [call("F", "x", "y", name="outer")]), "Det 'outer/inner'")

    def test_calls_that_do_not_fit(self):
        body = function("F", "a", "b", [node("Add", "a x", "b")])
        self.refuses(using([body], [call("F", "x", "y")]), "nothing defines 'F/x'")
        self.refuses(using([body], [call("F", "x x", "y")]), "'F' has too many inputs")
        self.refuses(using([body, body], [call("F", "x", "y")]), "'F' is defined twice")

    def test_recursion(self):
        ring = [function(a, "x", "y", [call(b, "x", "y")]) for a, b in ("FG", "GF")]
        self.refuses(using(ring, [call("F", "x", "y")]), "'F' calls itself")
        again = node("If", "yes", "y", then_branch=branch(call("F", "yes", "r")))
        source = using(
            [function("F", "yes", "y", [again])], [call("F", "c", "y")], "y", {"c": True}
        )
        self.refuses(source, "'F' calls itself")

    def test_calls_that_multiply_or_go_too_deep(self):
        def chain(depth, width):
            bodies = [[call(f"F{i + 1}", "x", "y")] * width for i in range(depth)] + [[]]
            functions = [function(f"F{i}", "x", "y", body) for i, body in enumerate(bodies)]
            return using(functions, [call("F0", "x", "y")])

        self.refuses(chain(40, 3), "more than 100000 nodes")
        self.refuses(chain(100, 1), "nested more than 64")


class Opsets(ImportTest):
    def test_each_to_the_newest_and_no_later(self):
        for opset in range(6, 30):
            self.imports(model([node("Identity", "x", "y")], X, "y", opset=opset))
        self.refuses(model([node("Relu", "x", "y")], X, "y", opset=30), "opset 30", "29 or older")

    def test_upsample_before_opset_7(self):
        x = np.float32([[[[0, 2], [4, 6]]]])
        nodes = [
            node("Upsample", "x", "a", height_scale=2.0, width_scale=3.0),
            node("Upsample", "x", "b", height_scale=1.0, width_scale=2.0, mode="bilinear"),
        ]
        stretched = np.float32([[[[0, 1, 2, 2], [4, 5, 6, 6]]]])
        self.check(nodes, {"x": x}, {"a": x.repeat(2, 2).repeat(3, 3), "b": stretched}, opset=6)

    def test_reductions_of_nothing_of_bools_and_over_no_axes(self):
        inputs = X | {"none": np.zeros((2, 0), np.float32), "flags": X["x"] < 0}
        nodes = [
            node("ReduceProd", "none rows", "a"),
            node("ReduceMin", "none rows", "b"),
            node("ReduceMax", "flags rows", "c", keepdims=0),
            node("ReduceSumSquare", "x", "d", noop_with_empty_axes=1),
        ]
        ones = np.ones((2, 1), np.float32)
        expected = {"a": ones, "b": np.inf * ones, "c": [True, False], "d": X["x"] ** 2}
        self.check(nodes, inputs, expected, {"rows": [1]}, opset=20)

    def test_another_domain_is_judged_only_if_it_is_used(self):
        source = model([node("Gelu", "x", "y", domain="com.microsoft")], X, "y")
        source.opset_import[1].version = 2
        self.refuses(source, "opset 2 of com.microsoft")
        source.graph.node[0].domain = ""
        self.imports(source)


if __name__ == "__main__":
    unittest.main()
