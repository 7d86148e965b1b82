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
    """Timed as bench.c does it: the median wall time over batches of calls, to completion."""
    import torch

    torch.backends.cuda.matmul.allow_tf32 = False
    torch.backends.cuda.matmul.allow_fp16_reduced_precision_reduction = False
    dtype = torch.float32 if precision == "f32" else torch.float16
    a, b = (torch.rand(shape, device="cuda").mul(2).sub(1).to(dtype) for shape in [(m, k), (k, n)])
    out = a @ b
    torch.testing.assert_close(out.double(), a.double() @ b.double(), rtol=2e-3, atol=2e-3)

    def batch(calls: int) -> float:
        torch.cuda.synchronize()
        start = time.perf_counter()
        for _ in range(calls):
            torch.mm(a, b, out=out)
        torch.cuda.synchronize()
        return (time.perf_counter() - start) / calls

    calls = min(int(0.02 / batch(1)) + 1, 2000)
    return 2e-9 * m * n * k / statistics.median(batch(calls) for _ in range(9))


def has_cublas(device: str) -> bool:
    if "NVIDIA" not in device or not importlib.util.find_spec("torch"):
        return False
    import torch

    return torch.cuda.is_available()


def cublas_rows(rows: list[str]) -> Iterator[str]:
    for found in filter(None, map(MATMUL.match, rows)):
        name, precision, m, n, k, ours = found.groups()
        theirs = cublas_gflops(precision, int(m), int(n), int(k))
        yield f"| {name} | GFLOP/s | {ours} | cuBLAS | {theirs:.5g} | {float(ours) / theirs:.3f} |"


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
        yield [sys.executable, script, options.networks, "--time", "--exporter=script", *device]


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

    device, rows, failures = "", [], 0
    for command in todo:
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            for line in map(str.rstrip, process.stdout or []):
                if line.startswith("Device: ") and not device:
                    device = line
                    print(f"{device}\n\n{HEAD}", flush=True)
                elif line.startswith("|") and line not in HEAD.splitlines():
                    rows.append(line)
                    print(line, flush=True)
        if process.returncode:
            failures += 1
            print(f"failed: {' '.join(map(str, command))}", file=sys.stderr)
    if has_cublas(device):
        print(*cublas_rows(rows), sep="\n")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
