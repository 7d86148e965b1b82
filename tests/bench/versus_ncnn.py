#!/usr/bin/env python3
"""Times exported networks through Vulkan beside ncnn, with the input and the output copied.

FOLDER holds what tests/onnx/export_networks.py writes. ncnn's form of a network is kept there too,
and is made by `pnnx` if it is missing. KILN and KILN_RUN name the programs. Both sides take their
default device, and must give ONNX Runtime's result.
"""

import argparse
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import ncnn
import numpy as np
import onnxruntime

TOLERANCE = {"f32": 1e-3, "mixed": 5e-2}  # Of the largest output.
# For a precision of Kiln's, ncnn's nearest modes: whether it stores halves, and computes in them.
MODES = {"f32": {"f32": (False, False)}, "mixed": {"half": (True, True), "mixed": (True, False)}}


def call(*command: str | Path) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


class Network:
    def __init__(self, folder: Path, name: str, scratch: Path):
        self.name, self.folder, self.scratch = name, folder, scratch
        self.model, self.input = folder / f"{name}.script.onnx", folder / f"{name}.input.npy"
        session = onnxruntime.InferenceSession(self.model, providers=["CPUExecutionProvider"])
        self.expected = session.run(None, {"input": np.load(self.input)})[0]

    def is_right(self, result: np.ndarray, precision: str) -> bool:
        error = np.abs(result.reshape(self.expected.shape) - self.expected).max()
        return bool(error <= TOLERANCE[precision] * np.abs(self.expected).max())

    def kiln_ms(self, precision: str) -> float:
        imported, output = self.scratch / self.name, self.scratch / "output.npy"
        if not imported.exists():
            call(os.environ["KILN"], "import", self.model, "--out", imported)
        options = ["--backend=vulkan", f"--precision={precision}", "--bench"]
        options += [f"--in=input={self.input}", f"--out=output={output}"]
        report = call(os.environ["KILN_RUN"], imported / "model.yaml", *options)
        if not self.is_right(np.load(output), precision):
            raise RuntimeError(f"Kiln's result for {self.name} is wrong in {precision}")
        return float(re.findall(r"copied: ([\d.]+) us", report)[-1]) / 1e3

    def converted(self) -> tuple[str, str]:
        """The files of its layers and its weights. pnnx writes many more beside its input."""
        layers, weights = (self.folder / f"{self.name}.ncnn.{end}" for end in ("param", "bin"))
        if not (layers.exists() and weights.exists()):
            copy = shutil.copy(self.model, self.scratch / "model.onnx")
            shape = f"inputshape={list(np.load(self.input).shape)}".replace(" ", "")
            call("pnnx", copy, shape, "fp16=0", f"ncnnparam={layers}", f"ncnnbin={weights}")
        return str(layers), str(weights)

    def ncnn_ms(self, precision: str, stores_halves: bool, computes_halves: bool) -> float | None:
        """None if its result is wrong. The host converts the input, which threads only slow."""
        layers, weights = self.converted()
        picture = np.load(self.input)[0]
        given = ncnn.Mat(picture).clone()
        times: list[float] = []
        with ncnn.Net() as net:
            net.opt.use_vulkan_compute, net.opt.num_threads = True, 1
            net.opt.use_fp16_packed = net.opt.use_fp16_storage = stores_halves
            net.opt.use_fp16_arithmetic = computes_halves
            if net.load_param(layers) or net.load_model(weights):
                raise RuntimeError(f"ncnn cannot load {layers}")
            while len(times) < 8 or sum(times[3:]) < 0.25:
                start = time.perf_counter()
                with net.create_extractor() as extractor:
                    extractor.input("in0", given)
                    _, output = extractor.extract("out0")
                times.append(time.perf_counter() - start)
            right = self.is_right(np.array(output), precision)
        return 1e3 * statistics.median(times[3:]) if right else None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", default=["resnet50", "mobilenet_v2"])
    parser.add_argument("--precision", choices=MODES, help="by default, both")
    args = parser.parse_args()
    if not ncnn.get_gpu_count():
        parser.error("ncnn finds no Vulkan device, and would run on the CPU")

    with tempfile.TemporaryDirectory() as scratch:
        for name in args.names:
            network = Network(args.folder.resolve(), name, Path(scratch))
            for precision in [args.precision] if args.precision else MODES:
                ours = network.kiln_ms(precision)
                for label, mode in MODES[precision].items():
                    theirs = network.ncnn_ms(precision, *mode)
                    peer = f"{theirs:.3f} | {theirs / ours:.2f}" if theirs else "wrong result |"
                    case = f"{name} {precision}, Vulkan, with copies"
                    print(f"| {case} | ms | {ours:.3f} | ncnn {label} | {peer} |", flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
