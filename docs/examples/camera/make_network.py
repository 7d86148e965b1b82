#!/usr/bin/env python3
"""Writes a small network that tells whether a picture is mostly red, green or blue. Needs onnx."""

import sys

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

# Each filter measures by how much one colour stands out from the other two.
CONTRAST = np.eye(3) * 1.5 - 0.5
WINDOW = {"kernel_shape": [3, 3], "strides": [2, 2]}
WEIGHTS = {
    "filters": CONTRAST[:, :, None, None] * np.full((3, 3), 1 / 9),
    "classes": 4 * CONTRAST,
}


def main() -> None:
    graph = helper.make_graph(
        [
            helper.make_node("Conv", ["picture", "filters"], ["contrast"], **WINDOW),
            helper.make_node("Relu", ["contrast"], ["excess"]),
            helper.make_node("GlobalAveragePool", ["excess"], ["pooled"]),
            helper.make_node("Flatten", ["pooled"], ["features"]),
            helper.make_node("MatMul", ["features", "classes"], ["logits"]),
            helper.make_node("Softmax", ["logits"], ["scores"]),
        ],
        "network",
        [helper.make_tensor_value_info("picture", TensorProto.FLOAT, [1, 3, 64, 64])],
        [helper.make_tensor_value_info("scores", TensorProto.FLOAT, [1, 3])],
        [numpy_helper.from_array(array.astype("f4"), name) for name, array in WEIGHTS.items()],
    )
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)]), sys.argv[1])


if __name__ == "__main__":
    main()
