#!/usr/bin/env python3
"""Checks the imaging ops at 3840x2160, and times each against a copy of its bytes and OpenCV.

The peer is OpenCV's UMat on a GPU, and its own code on a CPU. Exits with 1 if a result is wrong.
KILN_BENCH_SIZE gives another size, as in 1920x1080. See also tests/ops/harness.py for the back end.
"""

from __future__ import annotations

import argparse
import ctypes as C
import math
import multiprocessing
import os
import re
import statistics
import sys
import time
from collections.abc import Iterable
from concurrent.futures import ProcessPoolExecutor
from typing import Any

# OpenCV's outputs are to cost no allocation, as Kiln's do not. PoCL is to run as it does for users.
os.environ.setdefault("OPENCV_OPENCL_BUFFERPOOL_LIMIT", str(1 << 30))
os.environ.setdefault("POCL_WORK_GROUP_SPECIALIZATION", "1")

import imaging_colour
import imaging_filters
from imaging_case import HEIGHT, WIDTH, cv2
from imaging_trial import Row, Trial, on_gpu

# isort: split
import native

CASES = imaging_colour.CASES + imaging_filters.CASES
M_TRIM_THRESHOLD, M_MMAP_MAX = -1, -4
turns: dict[str, Any] = {}


def start_worker(barrier: Any, lock: Any, one_core: bool) -> None:
    turns.update(barrier=barrier, lock=lock, clock=time.perf_counter)
    if sys.platform == "linux":
        C.CDLL(None).mallopt(M_TRIM_THRESHOLD, 1 << 30)
        C.CDLL(None).mallopt(M_MMAP_MAX, 0)
    if one_core:
        os.environ["POCL_MAX_PTHREAD_COUNT"] = "1"
        cv2.setNumThreads(1)
        turns["clock"] = time.process_time


def work(share: list[int]) -> tuple[str, bool, dict[int, Row]]:
    """Workers compile and check side by side. When all are ready, they take turns to measure."""
    trials: Iterable[Trial] = (Trial(CASES[i]) for i in share)
    try:
        peer = "its own code"
        if on_gpu():
            assert cv2.ocl.useOpenCL(), "OpenCV finds no OpenCL device"
            peer = f"UMat on {cv2.ocl.Device_getDefault().name()}"
        if turns["barrier"].parties > 1:
            trials = list(trials)
    finally:
        turns["barrier"].wait()
    with turns["lock"]:
        rows = {i: trial.measure(turns["clock"]) for i, trial in zip(share, trials, strict=True)}
    title = f"{native.device().name}, {native.BACKEND}, against OpenCV {cv2.__version__}, {peer}"
    return title, on_gpu(), rows


def report(rows: list[Row], gpu: bool) -> None:
    print(
        "\n| Op | Variant | Kiln, µs | Copy, µs | Share of the copy | OpenCV, µs | Times as fast |"
    )
    print("|---|---|--:|--:|--:|--:|--:|")
    for row in rows:
        times = f"{row.kiln:.1f} | {row.copy:.1f} | {row.copy / row.kiln:.0%} | {row.peer:.1f}"
        line = f"| {row.name} | {row.variant} | {times} | {row.peer / row.kiln:.2f} |"
        print(f"| {row.name} | WRONG: {row.fault} |" if row.fault else line.replace("nan", "-"))
    if ratios := [row.peer / row.kiln for row in rows if not math.isnan(row.peer)]:
        print(f"\nGeometric mean: {statistics.geometric_mean(ratios):.2f} times OpenCV's speed")
    for row in rows if gpu else []:
        if row.copy / row.kiln < row.copy_share:
            print(f"MISSED: {row.name} is below {row.copy_share:.0%} of the copy")
        if row.peer < row.kiln:
            print(f"MISSED: {row.name} is slower than OpenCV")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--match", default="", help="only cases with this pattern in their names")
    parser.add_argument("--jobs", type=int, default=1, help="processes that compile and check")
    parser.add_argument("--one-core", action="store_true", help="of PoCL and OpenCV, by CPU time")
    options = parser.parse_args()
    chosen = [i for i, case in enumerate(CASES) if re.search(options.match, case.name)]
    if not chosen or options.jobs < 1:
        parser.error("no case matches" if not chosen else "--jobs must be at least 1")
    jobs, context = min(options.jobs, len(chosen)), multiprocessing.get_context("spawn")
    shared = (context.Barrier(jobs), context.Lock(), options.one_core)
    with ProcessPoolExecutor(jobs, context, start_worker, shared) as pool:
        shares = list(pool.map(work, [chosen[job::jobs] for job in range(jobs)]))
    found = {i: row for _, _, rows in shares for i, row in rows.items()}
    title, gpu, _ = shares[0]
    print(f"{WIDTH}x{HEIGHT} on {title}")
    report([found[i] for i in chosen], gpu)
    return any(row.fault for row in found.values())


if __name__ == "__main__":
    sys.exit(main())
