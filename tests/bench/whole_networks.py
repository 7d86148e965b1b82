#!/usr/bin/env python3
"""Times networks of full size in `mixed`, beside torch.compile in halves.

Each has random weights. PyTorch freezes them, runs channels-last, and replays a CUDA graph. Both
results are held to PyTorch's in floats, and a time is the median of single runs, each waited for.
Every network and side gets ready in a process of its own; then they take turns to be timed.

KILN and KILN_RUN name the programs, if they are not on the PATH.
"""

from __future__ import annotations

import argparse
import collections
import functools
import multiprocessing
import os
import re
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import torch

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "onnx"))
import export_networks
import support

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
TOLERANCE = 5e-2  # Of the largest output.
STEP = re.compile(r"- name: (.*)\n +op: std/(\w+) # Gives (.*)\.")
DISPATCH = re.compile(r"^ *([\d.]+) +[\d.]+%  (.*): variant (\S+?),? ", re.MULTILINE)

Timer = Callable[[], tuple[float, str]]  # Gives microseconds, and a profile.


def build(name: str) -> tuple[torch.nn.Module, torch.Tensor, Callable[[np.ndarray], None]]:
    """The network, its input, and a function that refuses a wrong result."""
    torch.backends.cudnn.allow_tf32 = torch.backends.cuda.matmul.allow_tf32 = False
    torch.backends.mha.set_fastpath_enabled(False)  # Neither the exporter nor the compiler sees in.
    with torch.device(DEVICE):
        network, example = export_networks.build(name)
    expected = network(example).cpu().numpy()

    def check(actual: np.ndarray) -> None:
        error = np.abs(actual.reshape(expected.shape) - expected).max() / np.abs(expected).max()
        if not error <= TOLERANCE:
            raise RuntimeError(f"the result is wrong by {error:.2g} of the largest")

    return network, example, check


def by_kind(report: str, model: str, most: int = 14) -> str:
    """Sums the dispatches of `kiln-run --bench` by their ops and variant, slowest first."""
    steps = {name.strip("'\""): (op, shape) for name, op, shape in STEP.findall(model)}
    kinds = collections.defaultdict(list)
    for us, names, variant in DISPATCH.findall(report):
        ops, shapes = zip(*(steps.get(name, ("convert", "")) for name in names.split(" + ")))
        kinds[f"{' + '.join(ops)}, by {variant}"].append((float(us), shapes[0]))
    rows = sorted((sum(us for us, _ in found), kind) for kind, found in kinds.items())[::-1]
    total, count = sum(us for us, _ in rows), sum(map(len, kinds.values()))
    lines = [f"{total:10.0f} us in {count} dispatches"]
    for us, kind in rows[:most]:
        worst, shape = max(kinds[kind])
        share = f"{us:10.0f} us {us / total:4.0%} {len(kinds[kind]):4} x"
        lines.append(f"{share} {kind}; at most {worst:.0f} us, for {shape}")
    return "\n".join(lines)


def ready_kiln(name: str, folder: Path, flags: list[str]) -> Timer:
    network, example, check = build(name)
    place = folder / name
    exported = folder / f"{name}.onnx"
    names = {"input_names": ["input"], "output_names": ["output"]}
    torch.onnx.export(network, (example,), exported, dynamo=False, **names)
    if (done := support.call("KILN", "import", exported, "--out", place)).returncode:
        raise RuntimeError(done.stderr)

    def run(*more: str) -> str:
        feed, cache = {"input": example.cpu().numpy()}, f"--cache={folder}/cache"
        (actual,), report = support.run_imported(place, feed, ["output"], cache, *flags, *more)
        check(actual)
        return report

    def timer() -> tuple[float, str]:
        report = run("--bench")
        (place / "profile.txt").write_text(report)
        us = float(re.findall(r"median ([\d.]+) us", report)[-1])
        return us, by_kind(report, (place / "model.yaml").read_text())

    run()
    return timer


def ready_peer(name: str) -> Timer:
    from torch._inductor import config

    network, example, check = build(name)
    config.freezing = torch.backends.cudnn.benchmark = True
    torch.backends.cuda.matmul.allow_fp16_reduced_precision_reduction = False
    compiled = torch.compile(network.half().to(memory_format=torch.channels_last))
    if example.is_floating_point():
        example = example.half().contiguous(memory_format=torch.channels_last)
    for _ in range(3):
        compiled(example)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        output = compiled(example)

    def timer(_: Any = (compiled, example)) -> tuple[float, str]:  # The graph needs their memory.
        output.fill_(float("nan"))
        times = []
        for _ in range(100):
            start = time.perf_counter()
            graph.replay()
            torch.cuda.synchronize()
            times.append(time.perf_counter() - start)
        check(output.float().cpu().numpy())
        return statistics.median(times) * 1e6, ""

    return timer


def take_turn(
    label: str, ready: Callable[[], Timer], all_ready: Any, turn: Any
) -> tuple[float, str]:
    with torch.no_grad():
        try:
            start = time.time()
            timer = ready()
            print(f"{label} is ready, in {time.time() - start:.0f} s", file=sys.stderr, flush=True)
        finally:
            all_ready.wait()
        with turn:
            return timer()


def time_all(jobs: dict[tuple[str, str], Callable[[], Timer]]) -> dict:
    """The results of those that succeed. Reports the others."""
    context, results = multiprocessing.get_context("spawn"), {}
    with context.Manager() as manager, ProcessPoolExecutor(len(jobs), context) as pool:
        order = manager.Barrier(len(jobs)), manager.Lock()
        futures = {
            key: pool.submit(take_turn, " in ".join(key), ready, *order)
            for key, ready in jobs.items()
        }
        for (name, side), future in futures.items():
            if error := future.exception():
                print(f"FAULT {name} in {side}: {error!r}", flush=True)
            else:
                results[name, side] = future.result()
    return results


def report(names: list[str], results: dict, profiles: bool) -> None:
    print("| Network | Kiln, ms | torch.compile, ms | Ratio |\n|---|--:|--:|--:|")
    ratios = []
    for name in names:
        ours, theirs = (results.get((name, side), [0])[0] / 1e3 for side in ("Kiln", "PyTorch"))
        ratios += [theirs / ours] if ours and theirs else []
        cells = (f"{x:.3f}" if x else "" for x in (ours, theirs, ours and theirs / ours))
        print(f"| {name} | {' | '.join(cells)} |")
    if ratios:
        print(f"| Geometric mean | | | {statistics.geometric_mean(ratios):.3f} |")
    for (name, _), (_, profile) in results.items():
        if profiles and profile:
            print(f"\n{name}\n{profile}")


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("names", nargs="*", default=list(export_networks.FULL_SIZE), help="by default %(default)s")
    add("--alone", action="store_true", help="without torch.compile")
    add("--profile", action="store_true", help="print Kiln's time for each kind of step")
    add("--keep", type=Path, metavar="DIR", help="leave the models and whole profiles here")
    for flag in ("class", "backend", "device"):
        add(f"--{flag}", help="as kiln-run's")
    options = parser.parse_args()
    if unknown := set(options.names) - export_networks.EVERY.keys():
        parser.error(f"there is no network {', '.join(sorted(unknown))}")
    if DEVICE == "cpu" and not options.alone:
        parser.error("the peer needs a CUDA device; without one, give --alone")
    os.environ.setdefault("KILN", "kiln")
    os.environ.setdefault("KILN_RUN", "kiln-run")
    given = {flag: vars(options)[flag] for flag in ("class", "backend", "device")}
    flags = ["--precision=mixed", *(f"--{flag}={value}" for flag, value in given.items() if value)]

    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        jobs: dict[tuple[str, str], Callable[[], Timer]] = {}
        for name in options.names:
            jobs[name, "Kiln"] = functools.partial(ready_kiln, name, folder, flags)
            if not options.alone:
                jobs[name, "PyTorch"] = functools.partial(ready_peer, name)
        results = time_all(jobs)
    report(options.names, results, options.profile)
    return int(len(results) < len(jobs))


if __name__ == "__main__":
    sys.exit(main())
