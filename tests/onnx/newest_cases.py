#!/usr/bin/env python3
"""Writes the node tests of the `onnx` that Python finds, laid out as ONNX 1.12's are.

    newest_cases.py FOLDER

The package holds them as code. A case that has anything but tensors gets only its model.
"""

import sys
import warnings
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper
from onnx.backend.test.loader import load_model_tests


def write(case, folder):
    data = folder / "test_data_set_0"
    data.mkdir(parents=True, exist_ok=True)
    onnx.save(case.model, str(folder / "model.onnx"))
    for kind, values in zip(("input", "output"), case.data_sets[0], strict=True):
        for i, value in enumerate(values):
            is_array = isinstance(value, np.ndarray | np.generic)
            tensor = numpy_helper.from_array(np.asarray(value)) if is_array else value
            if isinstance(tensor, onnx.TensorProto):
                (data / f"{kind}_{i}.pb").write_bytes(tensor.SerializeToString())


def main():
    warnings.simplefilter("ignore")  # Some cases overflow on purpose.
    for case in load_model_tests(kind="node"):
        write(case, Path(sys.argv[1]) / "node" / case.name)


if __name__ == "__main__":
    main()
