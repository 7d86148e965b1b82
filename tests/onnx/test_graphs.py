"""What the importer makes of whole graphs: layouts, folding, patterns, names and options."""

import math
import unittest

import numpy as np
import onnx
import support
from support import model, node

ERF = np.vectorize(math.erf, otypes=[np.float32])


def convolved(x, w):
    windows = np.lib.stride_tricks.sliding_window_view(x, w.shape[2:], (2, 3))
    return np.einsum("nchwyx,ocyx->nohw", windows, w)


class Folding(support.ImportTest):
    def norm(self, channels):
        names = ("scale", "bias", "mean")
        constants = {name: self.floats(channels) for name in names}
        constants["variance"] = np.abs(self.floats(channels)) + np.float32(0.5)
        scale, bias, mean, variance = (c[:, None, None] for c in constants.values())
        return constants, lambda x: (x - mean) / np.sqrt(variance + np.float32(1e-5)) * scale + bias

    def test_batch_norm_folds_and_channels_stay_last(self):
        x, w1, w2 = self.floats(2, 3, 6, 5), self.floats(5, 3, 3, 2), self.floats(2, 10, 1, 1)
        constants, norm = self.norm(5)
        nodes = [
            node("Conv", "x w1", "a"),
            node("BatchNormalization", "a scale bias mean variance", "b"),
            node("Relu", "b", "c"),
            node("Concat", "b c", "d", axis=1),
            node("Conv", "d w2", "y"),
        ]
        b = norm(convolved(x, w1))
        y = convolved(np.concatenate([b, np.maximum(b, 0)], 1), w2)
        ops = self.check(nodes, {"x": x}, {"y": y}, {"w1": w1, "w2": w2, **constants})
        self.assertEqual(ops, ["transpose", "conv2d", "relu", "concat", "conv2d", "transpose"])

    def test_a_group_norm_that_is_spelt_out_keeps_channels_last(self):
        x, w = self.floats(2, 3, 4, 5), self.floats(6, 3, 1, 1)
        scale, bias = self.floats(2, 1), self.floats(2, 1)
        nodes = [
            node("Conv", "x w", "a"),
            node("Reshape", "a rows", "b"),
            node("InstanceNormalization", "b scale bias", "c"),
            node("Reshape", "c pictures", "y"),
        ]
        rows = convolved(x, w).reshape(2, 2, -1)
        y = (rows - rows.mean(2, keepdims=True)) / np.sqrt(rows.var(2, keepdims=True) + 1e-5)
        shapes = {"rows": np.array([0, 2, -1]), "pictures": np.array([2, 6, 4, 5])}
        constants = {"w": w, "scale": scale[:, 0], "bias": bias[:, 0], **shapes}
        ops = self.check(nodes, {"x": x}, {"y": (y * scale + bias).reshape(2, 6, 4, 5)}, constants)
        self.assertEqual([op for op in ops if op != "transpose"], ["conv2d", "group_norm"])

    def test_batch_norm_leaves_a_shared_convolution_alone(self):
        x, w = self.floats(1, 3, 4, 4), self.floats(5, 3, 1, 1)
        constants, norm = self.norm(5)
        nodes = [
            node("Conv", "x w", "a"),
            node("BatchNormalization", "a scale bias mean variance", "y"),
        ]
        a = convolved(x, w)
        ops = self.check(nodes, {"x": x}, {"a": a, "y": norm(a)}, {"w": w, **constants})
        self.assertEqual(ops.count("conv2d"), 1)

    def test_batch_norm_folds_into_a_grouped_transposed_convolution(self):
        x, w = self.floats(1, 4, 3, 3), self.floats(4, 3, 1, 1)
        constants, norm = self.norm(6)
        nodes = [
            node("ConvTranspose", "x w", "a", group=2),
            node("BatchNormalization", "a scale bias mean variance", "y"),
        ]
        a = np.einsum("gchw,gco->gohw", x.reshape(2, 2, 3, 3), w.reshape(2, 2, 3))
        ops = self.check(nodes, {"x": x}, {"y": norm(a.reshape(1, 6, 3, 3))}, {"w": w, **constants})
        self.assertEqual(ops, ["transpose", "conv2d_transpose", "transpose"])

    def test_shape_arithmetic_and_a_constant_branch_leave_no_step(self):
        x = self.floats(2, 3, 7)

        def branch(op_type):
            inner = node(op_type, "flat", "r")
            return onnx.helper.make_graph([inner], "", [], [onnx.ValueInfoProto(name="r")])

        nodes = [
            node("Shape", "x", "shape"),
            node("Gather", "shape last", "width"),
            node("Div", "width minus_two", "negative"),  # Rounds toward zero.
            node("Neg", "negative", "three"),
            node("Concat", "three last", "wanted", axis=0),
            node("Reshape", "x wanted", "flat"),
            node("Less", "negative last", "taken"),
            node("If", "taken", "y", then_branch=branch("Abs"), else_branch=branch("Unheard")),
        ]
        constants = {"last": [-1], "minus_two": [-2]}
        ops = self.check(
            nodes[::-1][1:] + nodes[-1:], {"x": x}, {"y": abs(x).reshape(3, 14)}, constants
        )
        self.assertEqual(ops, ["abs", "reshape"])

    def test_spelt_out_ops_become_one_step_each(self):
        x = self.floats(3, 10)
        nodes = [
            node("ReduceMean", "x", "mean", axes=[-1]),
            node("Sub", "x mean", "centred"),
            node("Pow", "centred two", "square"),
            node("ReduceMean", "square", "variance", axes=[1]),
            node("Add", "variance epsilon", "sum"),
            node("Sqrt", "sum", "deviation"),
            node("Div", "centred deviation", "a"),
            node("Div", "a root", "scaled"),
            node("Erf", "scaled", "erf"),
            node("Add", "one erf", "gate"),
            node("Mul", "a gate", "doubled"),
            node("Mul", "doubled half", "b"),
            node("Sigmoid", "b", "sigmoid"),
            node("Mul", "sigmoid b", "y"),
        ]
        for half, axis, ops in [(0.5, 1, ["layer_norm", "gelu", "silu"]), (0.51, 0, ["silu"])]:
            nodes[3].attribute[0].ints[0] = axis
            numbers = {"two": 2, "epsilon": 0.1, "root": math.sqrt(2), "one": 1, "half": half}
            centred = x - x.mean(1, keepdims=True)
            a = centred / np.sqrt((centred**2).mean(axis, keepdims=True) + 0.1)
            b = a * (1 + ERF(a / math.sqrt(2))) * half
            constants = {name: np.float32(number) for name, number in numbers.items()}
            found = self.check(nodes, {"x": x}, {"y": b / (1 + np.exp(-b))}, constants)
            self.assertEqual([op for op in found if op in ("layer_norm", "gelu", "silu")], ops)

    def test_integers_keep_every_bit(self):
        x, large = np.array([1, -2]), 2**62 + 1
        nodes = [
            node("Add", "large one", "odd"),
            node("Pad", "x pads odd", "padded"),
            node("Clip", ["padded", "", "large"], "y"),
        ]
        constants = {"large": large, "one": 1, "pads": [1, 0]}
        expected = {"padded": [large + 1, 1, -2], "y": [large, 1, -2]}
        self.check(nodes, {"x": x}, expected, constants)

    def test_no_long_passes_through_a_real(self):
        x, top, odd = np.uint64([1, 2]), np.uint64(2**64 - 1), 2**60 + 2**36 + 1
        nodes = [
            node("Pad", "x pads top", "padded"),
            node("Range", "zero limit step", "range"),
            node("Range", "limit low back", "wide"),
            node("Cast", "odd", "rounded", to=onnx.TensorProto.FLOAT),
            node("Pow", "minus_one negative", "sign"),
            node("Pow", "i huge", "power"),
        ]
        constants = {"pads": [1, 0], "top": top, "zero": 0, "limit": 2**62 + 1, "step": 2**62}
        constants |= {"low": -(2**63), "back": -(2**62), "odd": odd, "minus_one": -1}
        constants |= {"negative": -(2**60) - 1, "huge": 2**32}
        expected = {
            "padded": np.uint64([top, 1, 2]),
            "range": [0, 2**62],
            "wide": [2**62 + 1, 1, 1 - 2**62, 1 - 2**63],
            "rounded": np.float32(2**60 + 2**37),
            "sign": -1,
            "power": np.int32([0, 1]),
        }
        inputs = {"x": x, "i": np.int32([0, -1])}
        self.imports(model(nodes, inputs, expected, constants))
        actual, _ = support.run_imported(self.out, inputs, list(expected))
        self.assertEqual(
            [a.tolist() for a in actual], [np.asarray(e).tolist() for e in expected.values()]
        )

    def test_gather_nd_gives_zeros_for_an_index_out_of_range(self):
        x = np.float32([[5, 6], [7, 8]])
        at = np.int64([[2**32 + 1, 0], [0, 2], [-3, 0], [-2, -1], [1, 1]])
        nodes = [node("GatherND", "x at", "y"), node("GatherND", "x each", "z", batch_dims=1)]
        expected = {"y": np.float32([0, 0, 0, 6, 8]), "z": np.float32([0, 8])}
        self.check(nodes, {"x": x, "at": at, "each": np.int64([[2], [-1]])}, expected)

    def test_a_bound_that_is_nan_limits_nothing(self):
        x, nan = np.float32([3, -1, 8, np.nan]), np.float32(np.nan)
        nodes = [
            node("Clip", "x zero nan", "constant"),
            node("Clip", "x zero bound", "above"),
            node("Clip", "x bound zero", "below"),
            node("Clip", "c zero nan", "folded"),
            node("ThresholdedRelu", "finite", "none", alpha=math.nan),
        ]
        expected = dict.fromkeys(["constant", "above", "folded"], np.float32([3, 0, 8, nan]))
        expected |= {"below": np.float32([0, -1, 0, nan]), "none": np.zeros(3, np.float32)}
        inputs = {"x": x, "bound": np.asarray(nan), "finite": x[:3]}
        self.check(nodes, inputs, expected, {"zero": np.float32(0), "nan": nan, "c": x})

    def test_an_empty_name_leaves_an_input_or_output_out(self):
        x = self.floats(2, 3, 1, 4)
        constants, norm = self.norm(3)
        nodes = [
            node("BatchNormalization", ["x", *constants], ["y", "", "", "", ""]),
            node("MaxPool", "x", ["pooled", ""], kernel_shape=[1, 4]),
            node("Split", "x", ["", "middle", ""], axis=1),
            node("Clip", ["x", "", ""], "same"),
        ]
        expected = {"y": norm(x), "pooled": x.max(3, keepdims=True), "middle": x[:, 1:2], "same": x}
        self.check(nodes, {"x": x}, expected, constants, opset=12)

    def test_nodes_mean_the_highest_opset(self):
        x = self.floats(2, 2, 2)
        source = model([node("Softmax", "x", "y")], {"x": x}, ["y"], opset=11)
        for domain, version in [("ai.onnx", 13), ("", 12), ("other", 30)]:
            source.opset_import.add(domain=domain, version=version)
        self.imports(source)
        self.gives({"x": x}, {"y": np.exp(x) / np.exp(x).sum(2, keepdims=True)})

    def test_numbers_at_the_ends_of_float(self):
        limits = np.finfo(np.float32)
        numbers = {"a": limits.min, "b": limits.smallest_subnormal, "c": -np.inf, "d": np.nan}
        nodes = [node("Where", f"keep x {name}", f"{name}_y") for name in numbers]
        inputs = {"keep": np.array([True, False]), "x": np.float32([1, 2])}
        expected = {f"{name}_y": np.float32([1, number]) for name, number in numbers.items()}
        self.check(nodes, inputs, expected, {k: np.float32(v) for k, v in numbers.items()})

    def test_old_clip_stops_infinities(self):
        x, largest = np.float32([np.inf, 1, -np.inf]), np.finfo(np.float32).max
        self.check([node("Clip", "x", "y")], {"x": x}, {"y": x.clip(-largest, largest)}, opset=6)

    def test_a_float_range_counts_in_double(self):
        ends = {"a": np.float32(0), "b": np.float32(0.3), "c": np.float32(0.1)}
        nodes = [node("Range", "a b c", "r"), node("Add", "x r", "y")]
        self.check(nodes, {"x": np.float32([1])}, {"y": np.float32([1, 1.1, 1.2, 1.3])}, ends)

    def test_a_cast_to_half_rounds(self):
        x = np.float32([1.0004, 2049, 1e5])
        nodes = [
            node("Cast", "x", "h", to=onnx.TensorProto.FLOAT16),
            node("Cast", "h", "y", to=onnx.TensorProto.FLOAT),
        ]
        self.imports(model(nodes, {"x": x}, ["y"]))
        (y,), _ = support.run_imported(self.out, {"x": x}, ["y"])
        self.assertEqual(y.tolist(), [1, 2048, math.inf])


class Layouts(support.ImportTest):
    def random_shape(self, count, rank):
        shape = [1] * rank
        for prime in (2, 3, 5):
            while count % prime == 0:
                shape[self.random.integers(rank)] *= prime
                count //= prime
        return shape

    def random_chain(self, x):
        """Reshapes and transposes through ranks up to 8, with other ops where the rank allows."""
        nodes, constants = [], {}
        for i in range(4):
            shape = self.random_shape(x.size, self.random.integers(1, 6 if i % 2 else 9))
            order = self.random.permutation(len(shape)).tolist()
            x, constants[f"shape{i}"] = x.reshape(shape).transpose(order), shape
            nodes += [
                node("Reshape", f"v{i} shape{i}", f"r{i}"),
                node("Transpose", f"r{i}", f"t{i}", perm=order),
            ]
            if i % 2:
                sizes = x.shape[self.random.integers(x.ndim) :]
                other = self.floats(*(size if self.random.integers(2) else 1 for size in sizes))
                x, constants[f"other{i}"] = x - other, other
                nodes.append(node("Sub", f"t{i} other{i}", f"v{i + 1}"))
            else:
                nodes.append(node("Identity", f"t{i}", f"v{i + 1}"))
        return nodes, constants, x

    def test_random_chains_match_numpy(self):
        for trial in range(100 if support.EVERYTHING else 3):
            with self.subTest(trial=trial):
                x = self.floats(*self.random_shape(2**5 * 3**2 * 5, 4))
                nodes, constants, y = self.random_chain(x)
                self.check(nodes, {"v0": x}, {"v4": y}, constants)

    def test_a_transpose_of_seven_axes_takes_several_steps(self):
        x, shape, order = self.floats(24, 24), [2, 3, 2, 2, 2, 3, 4], [6, 4, 2, 0, 5, 3, 1]
        nodes = [
            node("Reshape", "x shape", "a"),
            node("Transpose", "a", "b", perm=order),
            node("Flatten", "b", "y"),
        ]
        y = x.reshape(shape).transpose(order).reshape(4, -1)
        self.check(nodes, {"x": x}, {"y": y}, {"shape": shape})

    def test_einsum(self):
        a, b = self.floats(2, 3, 4), self.floats(2, 5, 4)
        equations = ["...qd,...kd->...qk", "bqd,ckd->kq", "aBd,ace"]
        nodes = [node("Einsum", "a b", [e], equation=e) for e in equations]
        self.check(nodes, {"a": a, "b": b}, {e: np.einsum(e, a, b) for e in equations})


class Interface(support.ImportTest):
    def test_names_are_kept_whatever_they_hold(self):
        names = ["/layer1/Conv:0", "input.1", "input_1", "1.0", "int", "weights", 'é "*/\\ #,\n']
        inputs = {name: self.floats(3) for name in names}
        nodes = [node("Sum", [*names, "one", "w"], ["out: [0]"], name="*/ \n")]
        constants = {"one": np.float32(1), "w": self.floats(3)}
        self.check(
            nodes, inputs, {"out: [0]": sum(inputs.values()) + 1 + constants["w"]}, constants
        )

    def test_an_output_may_be_an_input_a_constant_or_another_output(self):
        inputs = {"x": self.floats(2, 3), "unused": np.int32([1]), "empty": self.floats(0, 2)}
        x, c = inputs["x"], np.int64([[3, 4]])
        nodes = [node("Neg", "x", "y"), node("Identity", "y", "z"), node("Relu", "empty", "none")]
        expected = {"x": x, "c": c, "y": -x, "z": -x, "none": inputs["empty"]}
        self.check(nodes, inputs, expected, {"c": c})

    def dynamic_sum(self):
        x = self.floats(1, 3)
        source = model([node("Add", "a b", "y")], {}, ["y"])
        source.graph.input.extend(support.declare(name, x, ["batch", 3]) for name in "ab")
        return source

    def test_shape_fixes_a_symbol_in_every_input(self):
        advice = "give --shape a=BATCHx3, or --dim batch=MIN..MAX\n"
        self.refuses(self.dynamic_sum(), "input 'a', 'b'", advice)
        self.refuses(self.dynamic_sum(), "[2, 4]", "[batch, 3]", options=["--shape", "a=2x4"])
        self.refuses(self.dynamic_sum(), "'2,3'", options=["--shape", "a=2,3"])
        self.refuses(self.dynamic_sum(), "names no input", options=["--shape", "c=2x3"])
        self.imports(self.dynamic_sum(), "--shape", "b=2x3")
        a, b = self.floats(2, 3), self.floats(2, 3)
        self.gives({"a": a, "b": b}, {"y": a + b})

    def test_const_fixes_an_input_and_replaces_an_initializer(self):
        a, b = self.floats(2, 3), self.floats(2, 3)
        source = self.dynamic_sum()
        source.graph.initializer.append(onnx.numpy_helper.from_array(b, "b"))
        self.imports(source, "--shape", "a=2x3")
        self.gives({"a": a}, {"y": a + b})
        np.save(self.folder / "b.npy", np.asfortranarray(2 * b, np.float64))
        self.imports(source, "--const", f"b={self.folder}/b.npy")
        self.gives({"a": a}, {"y": a + 2 * b})

    def test_const_refuses_what_the_type_cannot_hold(self):
        for given, declared in [
            (np.uint64([2**63]), np.int64),
            (np.int64([-1]), np.uint64),
            (np.float64([-1e39]), np.float32),
            (np.int32([70000]), np.float16),
        ]:
            with self.subTest(given=given):
                np.save(self.folder / "x.npy", given)
                source = model([node("Identity", "x", "y")], {"x": np.zeros(1, declared)}, ["y"])
                self.refuses(source, "x.npy holds", options=["--const", f"x={self.folder}/x.npy"])

    def test_the_same_model_gives_the_same_bytes(self):
        x = self.floats(1, 3, 4, 4)
        source = model([node("Conv", "x w b", "y")], {"x": x}, ["y"], {"w": x, "b": x[0, 0, 0, :1]})
        results = []
        for _ in range(2):
            self.imports(source)
            results.append({path.name: path.read_bytes() for path in self.out.iterdir()})
        self.assertEqual(sorted(results[0]), ["model.safetensors", "model.yaml"])
        self.assertEqual(*results)

    def test_a_longer_sequence_needs_no_more_kernels(self):
        for op_type, gates, direction in [("LSTM", 4, "forward"), ("GRU", 3, "bidirectional")]:
            ways, counts = 1 + (direction != "forward"), []
            for length in (10, 40):
                g, out = support.Graph(), self.folder / f"{op_type}{length}"
                x, weights = g.input(self.floats(length, 2, 8)), self.floats(2, ways, 8 * gates, 8)
                layer = getattr(g, op_type)(x, *weights, hidden_size=8, direction=direction)
                self.imports(g.model(layer))
                options = ["--classes=cpu,nvidia", "--precisions=f32", "--storages=dense"]
                spec = self.out / "model.yaml"
                done = support.call("KILN", "generate", spec, "--name=n", "--out", out, *options)
                self.assertEqual(done.returncode, 0, done.stderr)
                counts.append(len(list(out.rglob("*.cl"))))
            self.assertLessEqual(counts[1], counts[0] + 2, op_type)
            self.assertGreater(counts[0], 0)


if __name__ == "__main__":
    unittest.main()
