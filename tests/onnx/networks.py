#!/usr/bin/env python3
"""Checks exported networks against ONNX Runtime, and times them beside it and PyTorch.

FOLDER holds what export_networks.py writes; networks that it lacks are exported first.
KILN and KILN_RUN name the programs. A row of timings ends with the peer's time over Kiln's.
"""

import argparse
import os
import re
import statistics
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import export_networks
import numpy as np
import support
import torch

onnxruntime = support.load_onnxruntime()

TOLERANCE = {"f32": 1e-3, "mixed": 5e-2, "f16": 1e-1}  # Of the largest output.
# For a precision of Kiln's, PyTorch's nearest modes: the type, whether TF32 is on, the tolerance.
TORCH_MODES = {
    "f32": {"f32": (torch.float32, False, "f32"), "TF32": (torch.float32, True, "mixed")},
    "mixed": {"half": (torch.float16, False, "f16")},
    "f16": {"half": (torch.float16, False, "f16")},
}


def median_ms(action, repeats):
    times = []
    for _ in range(3 + repeats):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return 1e3 * statistics.median(times[3:])


def fold_batch_norms(module):
    """Each batch norm of these networks follows its convolution among a module's children."""
    previous = None
    for name, child in module.named_children():
        if previous and isinstance(child, torch.nn.BatchNorm2d):
            fused = torch.nn.utils.fuse_conv_bn_eval(getattr(module, previous), child)
            setattr(module, previous, fused)
            setattr(module, name, torch.nn.Identity())
        fold_batch_norms(child)
        previous = name if isinstance(child, torch.nn.Conv2d) else None


@torch.no_grad()
def cuda_graph_ms(name, expected, dtype, tf32, tolerance):
    """PyTorch and cuDNN under a CUDA graph, in the better layout."""
    torch.backends.cudnn.allow_tf32 = torch.backends.cuda.matmul.allow_tf32 = tf32
    torch.backends.cudnn.benchmark = True
    network, example = export_networks.build(name)
    fold_batch_norms(network)
    times = []
    for layout in (torch.contiguous_format, torch.channels_last):
        network, x = network.to("cuda", dtype, memory_format=layout), example.to("cuda", dtype)
        x = x.contiguous(memory_format=layout)
        for _ in range(3):
            network(x)
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            y = network(x)
        times.append(median_ms(lambda g=graph: (g.replay(), torch.cuda.synchronize()), 200))
        if not relative_error(y.float().cpu().numpy(), expected) <= TOLERANCE[tolerance]:
            raise RuntimeError("PyTorch's result is not that of the exported network")
    return min(times)


def relative_error(actual, expected):
    if actual.shape != expected.shape:
        return float("inf")
    return float(np.abs(actual - expected).max() / np.abs(expected).max())


class Trial:
    """One exported network, imported into a folder of its own."""

    def __init__(self, path, scratch, precision, options):
        self.precision = precision
        self.path, self.name, self.options = path, path.name.split(".")[0], options
        self.folder = scratch / path.stem
        self.feed = {"input": np.load(path.parent / f"{self.name}.input.npy")}
        self.expected = self.session().run(None, self.feed)[0]

    def session(self):
        settings = onnxruntime.SessionOptions()
        settings.intra_op_num_threads = len(os.sched_getaffinity(0))
        return onnxruntime.InferenceSession(self.path, settings, ["CPUExecutionProvider"])

    def run(self, *options):
        return support.run_imported(self.folder, self.feed, ["output"], *self.options, *options)

    def check(self):
        """Returns the error, and a line about it."""
        done = support.call("KILN", "import", self.path, "--out", self.folder)
        if done.returncode:
            return float("inf"), done.stderr
        try:
            (actual,), plan = self.run("--plan")
        except RuntimeError as failure:
            return float("inf"), str(failure)
        error = relative_error(actual, self.expected)
        return error, f"error {error:.1e}, {len(plan.splitlines())} dispatches"

    def bench(self, *options):
        """Returns the milliseconds of a run whose result is right, and the report."""
        (actual,), report = self.run("--bench", *options)
        if not relative_error(actual, self.expected) <= TOLERANCE[self.precision]:
            raise RuntimeError(f"the result is wrong with {options}")
        return float(re.findall(r"median ([\d.]+) us", report)[-1]) / 1e3, report

    def other_backends(self, backends):
        opencl, _ = self.bench()
        times = {name: self.bench(f"--backend={name}")[0] for name in backends}
        case = f"{self.name} {self.precision}"
        return "".join(
            f"\n| {case}, {name} | ms | {ms:.3f} | OpenCL | {opencl:.3f} | {opencl / ms:.2f} |"
            for name, ms in times.items()
        )

    def timings(self, table):
        precision = self.precision
        ours, report = self.bench()
        session, case = self.session(), f"{self.name} {precision}"
        peers = {"ONNX Runtime (CPU)": median_ms(lambda: session.run(None, self.feed), 30)}
        if torch.cuda.is_available() and self.name in export_networks.MAIN:
            for label, mode in TORCH_MODES[precision].items():
                peers[f"PyTorch {label}"] = cuda_graph_ms(self.name, self.expected, *mode)
        rows = [
            f"| {case} | ms | {ours:.3f} | {peer} | {ms:.3f} | {ms / ours:.2f} |"
            for peer, ms in peers.items()
        ]
        copied = float(re.findall(r"copied: ([\d.]+) us", report)[-1]) / 1e3
        rows.append(f"| {case}, with copies | ms | {copied:.3f} | | | |")
        return "\n".join(["", *rows, *([report] if table else [])])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    export_networks.add_arguments(parser)
    parser.add_argument("--time", action="store_true")
    parser.add_argument("--table", action="store_true", help="with --time: show each dispatch")
    parser.add_argument("--versus", nargs="+", help="time these back ends beside OpenCL")
    parser.add_argument("--jobs", type=int, default=1, help="for the checks; timings run alone")
    parser.add_argument("--precision", default="f32", choices=TOLERANCE)
    for name in ("class", "storage", "device", "backend"):
        parser.add_argument(f"--{name}", help="as kiln-run's")
    args = parser.parse_args()
    names = ("precision", "class", "storage", "device", "backend")
    options = [f"--{name}={vars(args)[name]}" for name in names if vars(args)[name]]

    paths = [
        export_networks.export(name, exporter, args.folder)
        for name, exporter in export_networks.selected(args)
    ]
    failures = 0
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(args.jobs) as pool:
        trials = [Trial(path, Path(scratch), args.precision, options) for path in paths]
        checks = pool.map(Trial.check, trials)
        timed = args.time or args.versus
        for trial, (error, text) in zip(trials, list(checks) if timed else checks, strict=True):
            right = error <= TOLERANCE[args.precision]
            failures += not right
            times = trial.timings(args.table) if right and args.time else ""
            times += trial.other_backends(args.versus) if right and args.versus else ""
            print(f"{'ok' if right else 'WRONG'} {trial.path.stem}: {text}{times}", flush=True)
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
