#!/usr/bin/env python3
"""Times seeded random layers in Kiln and in PyTorch. Prints the worst first, then geometric means.

Each result is checked before it is timed: samples against NumPy in doubles, and all of it against
PyTorch in floats. Both sides run a layer many times in a row and then wait, and the host's clock
gives the median of five such batches. A ratio is PyTorch's time over Kiln's, and counts only where
PyTorch takes 20 us or more.

It uses the build of the preset `release`, unless KILN_TEST_BRIDGE is the path of another
libkiln_test_bridge.so. KILN_TEST_BACKEND may name a back end.
"""

from __future__ import annotations

import argparse
import collections
import contextlib
import dataclasses
import functools
import importlib.util
import json
import multiprocessing
import os
import re
import statistics
import sys
import tempfile
import time
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import families
import layer_kiln
from families import Layer
from layer_kiln import Bench, native
from layer_samples import Samples

LEAST_US = 20
BATCH_SECONDS = 0.002

Row = dict[str, Any]


def microseconds(batch: Callable, repeats: int = 5) -> float:
    """`batch(calls)` gives a function that runs so many calls, and waits for them."""

    def seconds(run: Callable, count: int) -> list[float]:
        times = []
        for _ in range(count):
            start = time.perf_counter()
            run()
            times.append(time.perf_counter() - start)
        return times

    single = min(seconds(batch(1), 2))
    if single > 2 * BATCH_SECONDS:
        return single * 1e6
    calls = int(BATCH_SECONDS / single) + 1
    return statistics.median(seconds(batch(calls), 1 + repeats)[1:]) / calls * 1e6


def trial(
    bench: Bench,
    layer: Layer,
    table: native.Table,
    checks: list[Callable],
    variant: str | None = None,
) -> Row:
    """Prepares, checks and times. Gives nothing for a variant that does not suit the layer."""
    found: Row = {"variant": variant}
    try:
        with bench.prepared(layer, table, variant) as op:
            found["variant"], found["params"] = native.chosen(op)
            if variant not in (None, found["variant"]):
                return {}  # To a pipeline, the name is only a preference.
            if not checks:
                return found
            bench.poison(layer)
            native.run_many(op, 1)
            if fault := next(filter(None, (check() for check in checks)), None):
                return found | {"fault": fault}
            batch = functools.partial(layer_kiln.batch, op)
            return found | {"us": round(microseconds(batch, 3 if variant else 5), 2)}
    except layer_kiln.FAULTS as error:
        unsuited = variant and re.search("`when` holds|no variant named|is meant for", str(error))
        return {} if unsuited else found | {"fault": str(error)[:600]}


def variants_of(bench: Bench, layer: Layer, options: argparse.Namespace) -> list[str]:
    names = bench.variants(layer) if options.variants else []
    return [name for name in names if re.fullmatch(options.variants, name)]


def measure(bench: Bench, peer: Any, layer: Layer, options: argparse.Namespace) -> Row:
    """One row of the results."""
    table, samples = bench.table(layer), Samples(layer, bench.precision)
    sampled = [lambda: samples.fault(bench.read_at(samples.offsets))]
    whole = [lambda: peer.fault(layer, bench.read_all(layer))] if peer else []
    row = dataclasses.asdict(layer) | {"layer": str(layer), "elements": layer.elements}
    row |= {"device": native.device().name, "precision": bench.precision}
    row |= trial(bench, layer, table, sampled + whole)
    if peer:
        row["peer_us"] = round(microseconds(peer.batch(layer)), 2)
    trials = [trial(bench, layer, table, sampled, v) for v in variants_of(bench, layer, options)]
    return row | {"variants": list(filter(None, trials))}


def faults_of(row: Row) -> Iterator[str]:
    for found in [row, *row["variants"]]:
        if "fault" in found:
            where = f"{row['name']} in {row['precision']}, {row['layer']}"
            yield f"FAULT {where}, by {found['variant']}: {found['fault']}"


def measure_all(layers: list[Layer], options: argparse.Namespace) -> Iterator[Row]:
    """Yields rows until the time is up, or a kernel takes the device down."""
    benches = [Bench(precision, layers, options) for precision in options.precisions]
    peers: list[Any] = [None] * len(benches)
    if not options.alone and not options.against:
        import layer_torch

        peers = [layer_torch.Peer(bench.precision, bench.length) for bench in benches]
    for bench in benches:
        bench.fill()
    for done, layer in enumerate(layers):
        if time.time() > options.end:
            print(f"Out of time after {done} of {len(layers)} layers.")
            return
        for bench, peer in zip(benches, peers):
            row = measure(bench, peer, layer, options)
            yield row
            if any(faults_of(row)) and not bench.is_alive():
                print(f"The device was lost at {layer.name}.")
                return


def warm(options: argparse.Namespace, share: int) -> None:
    """Prepares one share of everything. Those that are likely to need one kernel go together."""
    layers = families.draw_as(options)
    benches = [Bench(precision, layers, options) for precision in options.precisions]
    for layer in layers:
        for bench in benches:
            for variant in [None, *variants_of(bench, layer, options)]:
                key = layer.name if options.fixed else f"{layer.op} {variant or layer.kind}"
                if zlib.crc32(f"{bench.precision} {key}".encode()) % options.warm != share:
                    continue
                if time.time() > options.end:
                    return
                found = trial(bench, layer, bench.table(layer), [], variant)
                if "fault" in found:
                    print(f"FAULT {layer.name} in {bench.precision}: {found}", flush=True)


def ratio(row: Row) -> float:
    return row["peer_us"] / row["us"] if row.get("peer_us", 0) >= LEAST_US else 0


def print_rows(rows: list[Row]) -> None:
    head = "ratio", "us", "peer us", "/f32", "TFLOP/s", "GB/s", "in", "name", "variant", "layer"
    line = "{:>5} {:>8} {:>8} {:>5} {:>7} {:>5}  {:5} {:18} {:22} {}".format
    print(line(*head))
    for row in sorted(rows, key=lambda row: ratio(row) or float("inf")):
        size = 4 if row["precision"] == "f32" else 2
        rates = row["flops"] / row["us"] / 1e6, row["elements"] * size / row["us"] / 1e3
        figures = ratio(row), row["us"], row.get("peer_us"), row.get("over_f32"), *rates
        cells = [f"{x:.{places}f}" if x else "-" for x, places in zip(figures, (2, 1, 1, 2, 1, 0))]
        print(line(*cells, *(row[key] for key in ("precision", "name", "variant", "layer"))))
        if timed := sorted((v["us"], v["variant"]) for v in row["variants"] if "us" in v):
            print(" " * 8, ", ".join(f"{name} {us:.1f}" for us, name in timed))


def print_means(rows: list[Row], precisions: list[str]) -> None:
    def summary(group: list[Row], precision: str) -> str:
        ratios = [ratio(row) for row in group if row["precision"] == precision and ratio(row)]
        if not ratios:
            return f"{'-':>20}"
        return f"{statistics.geometric_mean(ratios):10.2f}{min(ratios):6.2f}{len(ratios):4}"

    print(f"\n{'mean, worst, count':20}" + "".join(f"{name:>20}" for name in precisions))
    for key in ("kind", "family", "all"):
        groups = collections.defaultdict(list)
        for row in filter(ratio, rows):
            groups[row.get(key, key)].append(row)
        for name, group in sorted(groups.items()):
            print(f"{name:20}" + "".join(summary(group, precision) for precision in precisions))
        print()


def report(rows: list[Row], precisions: list[str]) -> None:
    timed = [row for row in rows if "us" in row]
    floats = {row["name"]: row["us"] for row in timed if row["precision"] == "f32"}
    halves = [row for row in timed if row["precision"] == "mixed" and row["name"] in floats]
    for row in halves:
        row["over_f32"] = row["us"] / floats[row["name"]]
    print_rows(timed)
    if any(map(ratio, timed)):
        print_means(timed, precisions)
    if shares := [row["over_f32"] for row in halves]:
        print(
            f"Time in mixed over that in f32: a mean of {statistics.geometric_mean(shares):.2f}, "
            f"at most {max(shares):.2f}, and over 1.05 in {sum(s > 1.05 for s in shares)}."
        )


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    families.add_options(parser)
    add = parser.add_argument
    add("--precision", choices=("f32", "mixed"), help="only this one")
    add("--class", dest="device_class", choices=native.CLASSES[1:], help="run that class's code")
    add("--include", help="a folder of templates that override Kiln's")
    add("--fixed", action="store_true", help="run each layer as a pipeline with fixed shapes")
    add("--variants", nargs="?", const=".*", type=families.regex, help="also time each that suits")
    add("--alone", action="store_true", help="without PyTorch: check only the samples")
    add("--against", type=Path, metavar="JSON", help="as --alone, with an earlier run's peer times")
    add("--json", type=Path, help="write each row here as it comes, as a line of JSON")
    add("--warm", type=int, metavar="JOBS", help="only compile, in so many processes")
    add("--seconds", type=float, default=float("inf"), help="start no layer after this long")
    options = parser.parse_args()
    options.precisions = [options.precision] if options.precision else ["f32", "mixed"]
    options.end = time.time() + options.seconds
    if not families.draw_as(options):
        parser.error("no layer matches")
    if not (options.alone or options.against or options.warm or importlib.util.find_spec("torch")):
        parser.error("the peer needs PyTorch; without it, give --alone")
    return options


def main() -> int:
    options = parse_options()
    cache = Path(tempfile.gettempdir(), f"kiln-bench-{os.getuid()}")
    os.environ.setdefault("KILN_TEST_CACHE", str(cache))
    if options.warm:
        with multiprocessing.get_context("spawn").Pool(options.warm) as pool:
            pool.map(functools.partial(warm, options), range(options.warm), 1)
        return 0
    earlier = map(json.loads, options.against.read_text().splitlines()) if options.against else []
    peers = {(row["layer"], row["precision"]): row for row in earlier if "peer_us" in row}
    print(f"Device: {native.device().name}", flush=True)
    if others := {row.get("device") for row in peers.values()} - {native.device().name, None}:
        print(f"Some of the peer's times are from another device: {', '.join(sorted(others))}")
    rows = []
    with options.json.open("w") if options.json else contextlib.nullcontext() as log:
        for row in measure_all(families.draw_as(options), options):
            if known := peers.get((row["layer"], row["precision"])):
                row["peer_us"] = known["peer_us"]
            rows.append(row)
            if log:
                print(json.dumps(row), file=log, flush=True)
            for fault in faults_of(row):
                print(fault, flush=True)
    report(rows, options.precisions)
    return int(any(any(faults_of(row)) for row in rows))


if __name__ == "__main__":
    sys.exit(main())
