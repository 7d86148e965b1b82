#!/usr/bin/env python3
"""Times the operators of detectors and audio at real sizes, each as an imported model.

Options that are not its own go to kiln-run. KILN and KILN_RUN name the programs.
"""

import argparse
import re
import sys
import tempfile
import timeit
from collections.abc import Callable
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "onnx"))
import support
from support import Graph

random = np.random.default_rng(1)


def uniform(g: Graph, *shape: int, low: float = -1, high: float = 1) -> str:
    return g.input(random.uniform(low, high, shape).astype("f4"))


def boxes(count: int) -> np.ndarray:
    corners = random.uniform(0, 560, (count, 2))
    return np.hstack([corners, corners + random.uniform(16, 200, (count, 2))]).astype("f4")


def suppression(g: Graph, threshold: float) -> str:
    """One score in 720 passes 0.25, and all pass 0."""
    scores = g.input((random.random((1, 80, 8400)) ** 1000).astype("f4") + np.float32(1e-9))
    return g.NonMaxSuppression(g.input(boxes(8400)[None]), scores, [100], 0.5, threshold)


def regions(g: Graph) -> str:
    inputs = uniform(g, 1, 256, 50, 50), g.input(boxes(300)), np.zeros(300, "i8")
    sizes = {"output_height": 7, "output_width": 7}
    return g.RoiAlign(*inputs, sampling_ratio=2, spatial_scale=1 / 16, **sizes)


def stft(g: Graph, length: int) -> str:
    return g.STFT(uniform(g, 1, 480000, 1), np.int64(160), g.HannWindow(np.int64(length)))


CASES: dict[str, Callable[[Graph], str]] = {
    "TopK, 300 of 25,200": lambda g: g.TopK(uniform(g, 1, 25200), [300], outputs=2)[0],
    "TopK, 50 of 150,000": lambda g: g.TopK(uniform(g, 1, 150000), [50], outputs=2)[0],
    "NMS, 80 x 8,400, a threshold": lambda g: suppression(g, 0.25),
    "NMS, 80 x 8,400, all boxes": lambda g: suppression(g, 0.0),
    "GridSample, 64 x 128 x 128": lambda g: g.GridSample(
        uniform(g, 1, 64, 128, 128), uniform(g, 1, 128, 128, 2)
    ),
    "RoiAlign, 300 x 256 x 7 x 7": regions,
    "Resize, 1080p to 224 x 224": lambda g: g.Resize(
        uniform(g, 1, 3, 1080, 1920), None, None, [1, 3, 224, 224], mode="linear", antialias=1
    ),
    "STFT, 400 points, 30 s": lambda g: stft(g, 400),
    "STFT, 512 points, 30 s": lambda g: stft(g, 512),
    "DFT, 64 x 4,096": lambda g: g.DFT(uniform(g, 64, 4096, 2)),
    "DFT, 64 x 4,099": lambda g: g.DFT(uniform(g, 64, 4099, 2)),
    "DFT, 1 x 480,000": lambda g: g.DFT(uniform(g, 1, 480000, 1)),
}


def report_of(source: bytes, feed: dict[str, np.ndarray], options: list[str]) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "case.onnx")
        path.write_bytes(source)
        support.import_or_exit(path, scratch)
        return support.run_imported(path.parent, feed, [], "--bench", *options)[1]


def time_of_onnxruntime(source: bytes, feed: dict[str, np.ndarray]) -> float:
    session = support.load_onnxruntime().InferenceSession(source)
    return 1e6 * float(np.median(timeit.repeat(lambda: session.run(None, feed), number=1)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="run the cases whose names hold this")
    parser.add_argument("--versus", action="store_true", help="time ONNX Runtime on the CPU too")
    parser.add_argument("--profile", action="store_true", help="print each dispatch's time")
    args, options = parser.parse_known_args()
    for name in (name for name in CASES if args.only in name):
        g = Graph()
        source = g.model(CASES[name](g), opset=20).SerializeToString()
        report = report_of(source, g.inputs, options)
        times = [float(re.findall(r"median ([\d.]+) us", report)[-1])]
        times += [time_of_onnxruntime(source, g.inputs)] if args.versus else []
        print(report if args.profile else "", end="")
        print(f"{name:30}", *(f"{time:10.0f} us" for time in times), flush=True)


if __name__ == "__main__":
    main()
