"""Operators with random attributes, against ONNX Runtime. Each may be refused, but not wrong."""

import unittest

import numpy as np
import support
from support import model, node

onnxruntime = support.load_onnxruntime()


class Attributes(support.ImportTest):
    def some(self, low, high, count):
        return self.random.integers(low, high + 1, count).tolist()

    def pick(self, *choices):
        return choices[self.random.integers(len(choices))]

    def compare(self, make):
        """`make` gives a node's type, inputs, opset and attributes. Only x is not constant."""
        wanted, compared = 60 if support.EVERYTHING else 2, 0
        for _ in range(10 * wanted):
            op_type, inputs, opset, attributes = make()
            names = [name if value is not None else "" for name, value in inputs.items()]
            feed = {"x": inputs.pop("x")}
            constants = {name: value for name, value in inputs.items() if value is not None}
            source = model([node(op_type, names, "y", **attributes)], feed, "y", constants, opset)
            try:
                (y,) = onnxruntime.InferenceSession(source.SerializeToString()).run(None, feed)
            except Exception:  # Its errors have no common base.
                continue
            if self.attempt(source).returncode == 1:
                continue
            with self.subTest(
                op=op_type, shape=feed["x"].shape, inputs=inputs.keys(), **attributes
            ):
                self.gives(feed, {"y": y})
            compared += 1
            if compared == wanted:
                return
        self.fail(f"only {compared} cases were imported")

    def window(self, count):
        attributes = {
            "kernel_shape": self.some(1, 3, count),
            "strides": self.some(1, 3, count),
            "dilations": self.some(1, self.pick(1, 2), count),
            "auto_pad": self.pick("NOTSET", "NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"),
        }
        if attributes["auto_pad"] == "NOTSET":
            attributes["pads"] = self.some(0, self.pick(1, 2), 2 * count)
        return attributes

    def test_convolution(self):
        def make():
            count, groups, inputs, outputs = self.some(1, 3, 4)
            attributes = {**self.window(count), "group": groups}
            op_type = self.pick("Conv", "ConvTranspose")
            channels = (groups * outputs, inputs)
            if op_type == "ConvTranspose":
                channels = (groups * inputs, outputs)
                attributes["output_padding"] = self.some(0, self.pick(0, 1), count)
            x = self.floats(2, groups * inputs, *self.some(3, 7, count))
            w = self.floats(*channels, *attributes["kernel_shape"])
            b = self.pick(None, self.floats(groups * outputs))
            return op_type, {"x": x, "w": w, "b": b}, 17, attributes

        self.compare(make)

    def test_pooling(self):
        def make():
            count = self.pick(1, 2, 3)
            attributes = {**self.window(count), "ceil_mode": self.pick(0, 1)}
            op_type = self.pick("MaxPool", "AveragePool", "LpPool")
            if op_type == "AveragePool":
                attributes["count_include_pad"] = self.pick(0, 1)
            return op_type, {"x": self.floats(2, 3, *self.some(3, 8, count))}, 19, attributes

        self.compare(make)

    def test_resize(self):
        def make():
            count = self.pick(1, 2, 2, 3)
            x = self.floats(1, 3, *self.some(2, 9, count))
            scales = np.float32([1, 1, *(self.pick(0.5, 0.6, 1, 1.5, 2, 3) for _ in range(count))])
            sizes = [1, 3, *self.some(1, 14, count)]
            mappings = "half_pixel pytorch_half_pixel half_pixel_symmetric align_corners asymmetric"
            attributes = {
                "mode": self.pick("nearest", "linear", "cubic"),
                "coordinate_transformation_mode": self.pick(*mappings.split()),
                "nearest_mode": self.pick(
                    "floor", "ceil", "round_prefer_floor", "round_prefer_ceil"
                ),
            }
            scales, sizes = self.pick((scales, None), (None, sizes))
            return "Resize", {"x": x, "roi": None, "s": scales, "n": sizes}, 19, attributes

        self.compare(make)

    def test_slices_and_pads(self):
        def make():
            x, axes = self.floats(*self.some(4, 6, 3)), self.pick([0, 2], [-1, 1])
            if self.pick(True, False):
                bounds = {"starts": self.some(-8, 8, 2), "ends": self.some(-8, 8, 2)}
                return "Slice", {"x": x, **bounds, "a": axes, "s": self.some(-3, 3, 2)}, 13, {}
            inputs = {"x": x, "pads": self.some(-1, 2, 4), "value": np.float32(7), "axes": axes}
            return "Pad", inputs, 19, {"mode": self.pick("constant", "reflect", "edge", "wrap")}

        self.compare(make)

    def test_norms(self):
        def make():
            x, opset = self.floats(2, 6, *self.some(2, 4, self.pick(1, 2))), self.pick(18, 21)
            op_type, shape, attributes = self.pick(
                ("GroupNormalization", [6 if opset == 21 else 3], {"num_groups": 3}),
                ("InstanceNormalization", [6], {}),
                ("LayerNormalization", x.shape[1:], {"axis": 1}),
            )
            inputs = {"x": x, "scale": self.floats(*shape), "bias": self.floats(*shape)}
            return op_type, inputs, opset, {"epsilon": 0.1, **attributes}

        self.compare(make)

    def test_recurrent_layers(self):
        def make():
            op_type, gates = self.pick(("RNN", 1), ("GRU", 3), ("LSTM", 4))
            direction, ways = self.pick(("forward", 1), ("reverse", 1), ("bidirectional", 2))
            inputs = {
                "x": self.floats(3, 2, 4),
                "w": self.floats(ways, 5 * gates, 4),
                "r": self.floats(ways, 5 * gates, 5),
                "b": self.floats(ways, 10 * gates),
                "lengths": None,
                "h": self.pick(None, self.floats(ways, 2, 5)),
            }
            attributes = {"hidden_size": 5, "direction": direction}
            if op_type == "GRU":
                attributes["linear_before_reset"] = self.pick(0, 1)
            if op_type == "LSTM":
                inputs |= {"c": self.floats(ways, 2, 5), "p": self.floats(ways, 15)}
            return op_type, inputs, 14, attributes

        self.compare(make)


if __name__ == "__main__":
    unittest.main()
