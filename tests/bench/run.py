#!/usr/bin/env python3
"""Runs every benchmark beside each peer that is installed, and prints one Markdown table."""

import argparse
import importlib.util
import os
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

HEAD = "| Case | Unit | Kiln | Peer | Peer's | Ratio |\n|---|---|--:|---|--:|--:|"
MATMUL = re.compile(r"\| (matmul (f32|mixed) (\d+)x(\d+)x(\d+)) \| GFLOP/s \| (\S+) \| FMA")


def cublas_gflops(precision: str, m: int, n: int, k: int) -> float:
    """Timed as bench.c does it, but each batch is a CUDA graph, which leaves Python's cost out."""
    import torch

    torch.backends.cuda.matmul.allow_tf32 = False
    torch.backends.cuda.matmul.allow_fp16_reduced_precision_reduction = False
    dtype, rounding = (torch.float32, 1e-5) if precision == "f32" else (torch.float16, 1e-3)
    a, b = (torch.rand(shape, device="cuda").mul(2).sub(1).to(dtype) for shape in [(m, k), (k, n)])
    out = a @ b

    def seconds_per_call(calls: int) -> float:
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            for _ in range(calls):
                torch.mm(a, b, out=out)
        out.fill_(float("nan"))
        times = []
        for _ in range(1 + 9):
            torch.cuda.synchronize()
            start = time.perf_counter()
            graph.replay()
            torch.cuda.synchronize()
            times.append((time.perf_counter() - start) / calls)
        return statistics.median(times[1:])

    seconds = seconds_per_call(min(int(0.02 / seconds_per_call(1)) + 1, 2000))
    expected = a.double() @ b.double()
    torch.testing.assert_close(out.double(), expected, rtol=rounding, atol=2e-5 * k**0.5)
    return 2e-9 * m * n * k / seconds


def has_cublas(device: str) -> bool:
    if "NVIDIA" not in device or not importlib.util.find_spec("torch"):
        return False
    import torch

    return torch.cuda.is_available()


def with_cublas(rows: list[str]) -> Iterator[str]:
    for row in rows:
        yield row
        if found := MATMUL.match(row):
            name, precision, m, n, k, ours = found.groups()
            theirs = cublas_gflops(precision, int(m), int(n), int(k))
            ratio = float(ours) / theirs
            yield f"| {name} | GFLOP/s | {ours} | cuBLAS | {theirs:.0f} | {ratio:#.3g} |"


def commands(options: argparse.Namespace) -> Iterator[list]:
    device = ["--device", options.device] if options.device else []
    for program in sorted(options.programs.resolve().glob("bench_*")):
        if program.is_file() and os.access(program, os.X_OK):
            yield [program, *device, "--only", options.only]
    if options.networks:
        script = Path(__file__).resolve().parents[1] / "onnx" / "networks.py"
        tools = options.programs.resolve().parents[1] / "bin"
        os.environ.setdefault("KILN", str(tools / "kiln"))
        os.environ.setdefault("KILN_RUN", str(tools / "kiln-run"))
        networks = [sys.executable, script, options.networks, "--time", "--exporter=script"]
        for precision in ("f32", "mixed"):
            yield [*networks, f"--precision={precision}", f"--jobs={os.cpu_count()}", *device]
        if importlib.util.find_spec("ncnn"):
            yield [sys.executable, Path(__file__).with_name("versus_ncnn.py"), options.networks]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="the folder that holds the bench_ programs")
    parser.add_argument("--device", help="a number from `kiln-run devices`, or part of a name")
    parser.add_argument("--only", default="", help="just the cases with this in their name")
    parser.add_argument("--networks", type=Path, help="a folder of exported networks to time too")
    options = parser.parse_args()
    todo = list(commands(options))
    if not todo:
        parser.error(f"{options.programs} holds no bench_ program")

    device, failures = "", 0
    for command in todo:
        done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
        lines = done.stdout.splitlines()
        if not device and lines and lines[0].startswith("Device: "):
            device = lines[0]
            print(f"{device}\n\n{HEAD}")
        rows = [line for line in lines if line.startswith("|") and line not in HEAD.splitlines()]
        for row in with_cublas(rows) if has_cublas(device) else rows:
            print(row, flush=True)
        if done.returncode:
            failures += 1
            print(f"failed: {' '.join(map(str, command))}\n{done.stdout}", file=sys.stderr)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
