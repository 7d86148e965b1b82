"""Models that are unsupported, damaged or too large get one clear error, and nothing is written."""

import os
import unittest

import numpy as np
import onnx
import support
from support import model, node

X = {"x": np.zeros((1, 2, 4, 4), np.float32)}


def single(op_type, inputs="x", constants=None, opset=17, outputs="y", **attributes):
    made = node(op_type, inputs, outputs, name="it", **attributes)
    return model([made], X, made.output, constants, opset)


def small_network():
    constants = {"w": np.ones((3, 2, 3, 3), np.float32), "shape": [1, -1], "at": [0, 2]}
    nodes = [
        node("Conv", "x w", "a", pads=[1, 1, 1, 1]),
        node("MaxPool", "a", "b", kernel_shape=[2, 2]),
        node("Reshape", "b shape", "c"),
        node("Gather", "c at", "y", axis=1),
    ]
    return model(nodes, X, ["y"], constants)


class Unsupported(support.ImportTest):
    def test_one_message_lists_everything(self):
        nodes = [
            node("NonZero", "x", "a", name="/first"),
            node("Relu", "a", "b", name="fine"),
            node("NonZero", "b", "c", name="/second"),
            node("Elu", "c", "d", name="third", beta=1.0),
            node("Relu", "x", "e", name="fourth", domain="com.example"),
            node("Det", "x", "unnamed"),
        ]
        words = ["NonZero '/first', '/second'", "Elu 'third': the attribute 'beta'"]
        self.refuses(model(nodes, X, "de"), *words, "'fourth'", "com.example", "Det 'unnamed'")

    def message(self, source):
        done = self.attempt(source)
        self.assertEqual(done.returncode, 1)
        return done.stderr.splitlines()[1:]

    def test_a_cause_takes_one_short_line(self):
        inputs = {f"axes{i}": np.int64([0]) for i in range(40)}
        nodes = [node("ReduceSum", ["x", name], [f"{'é' * 200}{name}"]) for name in inputs]
        nodes += [node("Reshape", f"x shape{i}", f"r{i}") for i in range(40)]
        constants = {f"shape{i}": [33 + i] for i in range(40)}
        lines = self.message(model(nodes, X | inputs, ["r0"], constants))
        self.assertEqual([len(line) < 300 for line in lines], [True, True])
        self.assertRegex(lines[0], "éaxes0' and 39 more: axes .* give --const axes0=FILE --const")
        self.assertIn("cannot reshape", lines[1])

    def test_a_flood_of_causes_is_counted(self):
        lines = self.message(model([node(f"Op{i}", "x", f"y{i}") for i in range(50)], X, ["y0"]))
        self.assertEqual(lines[30:], ["  and 20 more causes"])

    def test_nodes_after_a_refused_one_are_judged_or_counted(self):
        nodes = [
            node("Det", "x", "a"),
            node("Resize", ["a", "", "s"], "b", mode="nonsense", antialias=2),
            node("Relu", "b", "y"),
        ]
        source = model(nodes, X, ["y"], {"s": np.float32([1, 2])}, 18)
        self.refuses(source, "Det", "mode = nonsense", "antialias = 2", "not checked", ": 1 node")

    def test_const_is_advised_only_where_it_helps(self):
        def source(op_type):
            nodes = [
                node(op_type, ["the size"], "real"),
                node("Cast", "real", "shape", to=onnx.TensorProto.INT64),
                node("Reshape", "x shape", "y"),
            ]
            return model(nodes, X | {"the size": np.float32([32])}, ["y"])

        self.assertNotIn("--const", self.message(source("Softplus"))[0])
        self.refuses(source("Abs"), "give --const 'the size=FILE'")
        np.save(self.folder / "size.npy", np.float32([32]))
        self.imports(source("Abs"), "--const", f"the size={self.folder}/size.npy")

    def test_advice_for_a_shape_has_its_axes(self):
        source = model([node("Add", "a b", "y")], {}, ["y"])
        for name, shape in {"a": ["batch", 3, None], "b": ["n + 1"]}.items():
            source.graph.input.append(support.declare(name, X["x"], shape))
        ranges = "--dim batch=MIN..MAX --dim a:2=MIN..MAX --dim b:0=MIN..MAX"
        self.refuses(source, f"give --shape a=BATCHx3xSIZE --shape b=SIZE, or {ranges}\n")

    def test_what_is_not_implemented_is_named(self):
        scales = {"s": np.float32([1, 1, 1.6, 1.6])}
        corners = {"coordinate_transformation_mode": "align_corners"}
        cropping = {"coordinate_transformation_mode": "tf_crop_and_resize"}
        overhanging = dict.fromkeys(("kernel_shape", "strides", "dilations"), (2, 2))
        overhanging["ceil_mode"] = 1
        channel = {"c": np.ones(2, np.float32)}
        for source, word in [
            (single("Resize", ["x", "", "s"], scales, **cropping), "tf_crop_and_resize"),
            (single("Resize", ["x", "", "s"], scales, mode="linear", **corners), "whole size"),
            (single("Resize", ["x", "", "s"], {"s": np.float32([1, 1, 1.1, 1.1])}), "no size"),
            (single("MaxPool", kernel_shape=[2, 2], auto_pad="SOME"), "auto_pad = SOME"),
            (single("AveragePool", **overhanging, count_include_pad=1), "past the padding"),
            (single("MaxPool", kernel_shape=[5, 5]), "larger than the padded input"),
            (single("Dropout", opset=6), "training"),
            (single("Softmax", axis=4), "axis 4"),
            (single("Softmax", axis=1.0), "as int"),
            (single("Cast", to=onnx.TensorProto.DOUBLE), "double"),
            (single("Add", "x i", {"i": 1}), "is long, not float"),
            (single("Add", "x c", channel), "do not broadcast"),
            (single("Add"), "missing"),
            (single("Add", "x nowhere"), "nothing defines 'nowhere'"),
            (single("Gather", "x i", {"i": 7}), "index 7"),
        ]:
            with self.subTest(word=word):
                self.refuses(source, "'it'", word)

    def test_an_output_that_differs_from_its_declaration(self):
        source = single("Relu")
        source.graph.output[0].CopyFrom(support.declare("y", X["x"], [1, 2, 4, 5]))
        self.refuses(source, "output 'y'", "[1, 2, 4, 5]")

    def test_a_refusal_leaves_an_earlier_import_whole(self):
        self.imports(small_network())
        before = {path.name: path.read_bytes() for path in self.out.iterdir()}
        self.refuses(single("Det"), "Det")
        self.assertEqual({path.name: path.read_bytes() for path in self.out.iterdir()}, before)


class Damaged(support.ImportTest):
    def test_truncated(self):
        whole = small_network().SerializeToString()
        for size in [*range(0, len(whole), 23), len(whole) - 6, len(whole) - 1]:
            with self.subTest(size=size):
                self.refuses(whole[:size], "truncated")

    def test_changed_bytes_never_crash_or_show_the_inside(self):
        whole = np.frombuffer(small_network().SerializeToString(), np.uint8)
        for trial in range(3000 if support.EVERYTHING else 100):
            changed = whole.copy()
            changed[self.random.integers(len(whole), size=2)] = self.random.integers(256, size=2)
            done = self.attempt(changed.tobytes())
            self.assertIn(done.returncode, (0, 1), f"trial {trial}: {done.stderr}")
            self.assertNotRegex(done.stderr, r"#\d+:\d+:|model\.yaml|Sanitizer", f"trial {trial}")

    def test_cycle(self):
        nodes = [node("Add", "x b", "a", name="loop"), node("Relu", "a", "b")]
        self.refuses(model(nodes, X, "b"), "cycle", "'loop'")

    def test_two_definitions(self):
        self.refuses(model([node("Relu", "x", "y"), node("Neg", "x", "y")], X, "y"), "twice")

    def test_data_shorter_than_its_shape(self):
        source = small_network()
        source.graph.initializer[0].dims[0] = 1 << 20
        self.refuses(source, "'w'", "not as long")


class Oversized(support.ImportTest):
    def test_shapes_past_32_bits(self):
        self.refuses(single("Expand", "x s", {"s": [1 << 40, 1, 1, 1]}), "too large")
        self.refuses(single("Tile", "x s", {"s": [1 << 62, 1 << 62, 1, 1]}), "too large")
        self.refuses(single("Range", "a b c", {"a": 0, "b": 1 << 62, "c": 1}), "too large")

    def test_a_small_model_with_huge_constants(self):
        self.refuses(single("ConstantOfShape", "s", {"s": [1 << 15, 1 << 15]}), "too large")
        nodes = [node("Concat", f"v{i} v{i}", f"v{i + 1}", axis=0) for i in range(40)]
        self.refuses(model(nodes, X, ["v40"], {"v0": np.ones(1 << 10, np.float32)}), "too large")

    def test_too_many_nodes_or_steps(self):
        for count, word in [(10001, "steps"), (100001, "nodes")]:
            nodes = [node("Neg", f"v{i}", f"v{i + 1}") for i in range(count)]
            self.refuses(model(nodes, {"v0": X["x"]}, [f"v{count}"]), word)

    def test_deep_branches(self):
        inner = node("Neg", "x", "y")
        for _ in range(20):
            branch = onnx.helper.make_graph([inner], "", [], [onnx.ValueInfoProto(name="y")])
            inner = node("If", "yes", "y", then_branch=branch)
        self.refuses(model([inner], X, "y", {"yes": True}), "nested")

    def test_a_huge_file(self):
        self.path.touch()
        os.truncate(self.path, 3 << 30)
        done = support.call("KILN", "import", self.path, "--out", self.out)
        self.assertEqual(done.returncode, 1)
        self.assertIn("too large", done.stderr)


class External(support.ImportTest):
    WEIGHTS = np.float32([1, 2, 3, 4])

    def source(self, location, **more):
        source = single("Add", "x w", {"w": self.WEIGHTS})
        tensor = source.graph.initializer[0]
        tensor.ClearField("raw_data")
        tensor.data_location = onnx.TensorProto.EXTERNAL
        for key, value in {"location": location, **more}.items():
            tensor.external_data.add(key=key, value=str(value))
        return source

    def test_a_file_in_the_models_folder(self):
        (self.path.parent / "data").mkdir()
        (self.path.parent / "data/w..bin").write_bytes(b"odd" + self.WEIGHTS.tobytes())
        depfile = self.folder / "net.d"
        self.imports(self.source("data/w..bin", offset=3, length=16), "--depfile", depfile)
        self.gives(X, {"y": X["x"] + self.WEIGHTS})
        self.assertIn("data/w..bin", depfile.read_text(encoding="utf-8"))

    def test_no_file_outside_it(self):
        outside = self.folder / "network.bin"  # Its path starts as the folder's does.
        outside.write_bytes(self.WEIGHTS.tobytes())
        (self.path.parent / "link").symlink_to(outside)
        (self.path.parent / "up").symlink_to(self.folder)
        for location in (
            outside,
            "../network.bin",
            "a/../../network.bin",
            "link",
            "up/network.bin",
        ):
            with self.subTest(location=location):
                self.refuses(self.source(location), "outside the model's folder")

    def test_a_missing_short_or_special_file(self):
        (self.path.parent / "w").write_bytes(self.WEIGHTS.tobytes())
        os.mkfifo(self.path.parent / "pipe")
        self.refuses(self.source("absent"), "cannot read 'absent'")
        self.refuses(self.source("pipe"), "not a regular file")
        self.refuses(self.source("w", offset=1), "truncated")
        self.refuses(self.source("w", offset=-1), "offset")
        self.refuses(self.source("w", length=8), "length")


if __name__ == "__main__":
    unittest.main()
