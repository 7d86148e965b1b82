#!/usr/bin/env python3
"""Fits the `timing` of each tiled variant to the rows of `layers.py --variants --json FILE`.

The model is that of templates/kernels/tiled/cost.lua. This prints each variant's numbers, and how
much slower the variants that they choose are than the best.
"""

from __future__ import annotations

import argparse
import collections
import itertools
import json
import math
import statistics
from typing import Any, NamedTuple

import numpy as np

Row = dict[str, Any]


class Sizes(NamedTuple):
    rows: int
    columns: int
    reduction: int
    sets: int
    phases: int = 1


class Work(NamedTuple):
    """One variant on one layer."""

    layer: int
    share: int  # Work-groups on the busiest compute unit.
    steps: float
    extra: float  # Microseconds in other dispatches.
    us: float

    def terms(self, resident: int) -> list[float]:
        waves = up(self.share, resident)
        return [waves, waves * self.steps, self.share, self.share * self.steps]

    def cost(self, timing: list[float]) -> float:
        return self.extra + float(np.dot(self.terms(int(timing[0])), timing[1:]))


def up(a: int, b: int) -> int:
    return -(-a // b)


def sizes_of(row: Row) -> Sizes:
    output, scalars = row["output"], row["scalars"]
    if row["op"] == "matmul":
        reduction = row["tensors"]["a"][-2 if scalars.get("transpose_a") else -1]
        return Sizes(output[-2], output[-1], reduction, math.prod(output[:-2]))
    groups, weights = scalars.get("groups", 1), row["tensors"]["weights"]
    reduction = math.prod(weights[1:-1]) * row["tensors"]["src"][-1] // groups
    transposed = row["op"].endswith("transpose")
    strides = [scalars.get(f"stride_{axis}", 1) if transposed else 1 for axis in "xyzbb"]
    rows = math.prod(map(up, output[-2::-1], strides))
    return Sizes(rows, output[-1] // groups, reduction, groups, math.prod(strides))


def attention_tasks(row: Row, params: dict[str, str], units: int) -> tuple[int, float]:
    """The work-groups and the steps of each, as specs/attention.yaml counts them."""
    (items, heads, queries, size), (_, key_heads, keys, _) = (row["tensors"][x] for x in "qk")
    rows, m, n = queries * heads // key_heads, int(params["tile_m"]), int(params["tile_n"])
    tasks, least = up(rows, m) * items * key_heads, max(256, 16 * min(rows, m))
    length = 1.0
    if "item_s" in params:
        slab = 4 * int(params["across"]) * int(params["item_s"])
        tasks, least, length = tasks * up(size, slab), 256, (size + slab) / (2 * slab)
    parts = max(1, min(64, keys // least, int(params["resident"]) * units // tasks))
    seen = keys - (queries // 2 if "causal" in row["scalars"] else 0)
    return tasks * parts, up(min(up(keys, parts), seen), n) * length


def work_of(number: int, row: Row, trial: Row, units: int) -> Work | None:
    params = dict(word.split("=") for word in trial["params"].split())
    if row["op"] == "attention":
        if "resident" not in params:
            return None
        groups, steps = attention_tasks(row, params, units)
        return Work(number, up(groups, units), steps, 0, trial["us"])
    size, extra = sizes_of(row), 0.0
    if "span" in params:
        *outer, height, width, channels = row["output"]
        blocks = up(height, int(params["block_y"])) * up(width, int(params["block_x"]))
        groups = up(math.prod(outer) * blocks * up(channels, 4), 128)
        taps = row["tensors"]["weights"][-2]
        steps = size.reduction // taps * up(taps, int(params["span"]))
    elif "tile_k" in params:
        m, n, k = (int(params[f"tile_{side}"]) for side in "mnk")
        groups = up(size.rows, m) * up(size.columns, n) * size.sets * size.phases
        steps = up(size.reduction, k * size.phases)
        if "crowd" in params:
            depth = max(4, up(steps, max(1, int(params["crowd"]) * units // groups)))
            parts, steps = up(steps, depth), depth
            groups *= parts
            extra = 3.5 + parts * size.sets * size.rows * size.columns * 2e-6
        elif params.get("core") == "wgmma" and size.columns % 8 == 4:
            extra = math.prod(row["output"]) * 1.1e-6
        if "padded" in params:
            extra += 4.5 + (size.rows + size.columns) * size.sets * size.reduction * 1.5e-6
    else:
        return None
    return Work(number, up(groups, units), steps, extra, trial["us"])


def fit(works: list[Work], best: dict[int, float]) -> list[float]:
    """Least squares of the relative error, with no negative term. Near winners count most."""
    weights = np.array([(best[w.layer] / w.us) ** 1.5 / w.us for w in works])
    wanted = np.array([w.us - w.extra for w in works]) * weights
    found = []
    for resident in (1, 2, 3, 4, 5, 6, 8, 12, 16):
        terms = np.array([w.terms(resident) for w in works]) * weights[:, None]
        for used in itertools.product((0, 1), repeat=4):
            factors = np.linalg.lstsq(terms * used, wanted, rcond=None)[0] * used
            if min(factors) >= 0 and factors[3] > 0:
                timing = [resident, *(abs(float(f"{factor:.3g}")) for factor in factors)]
                found.append((float(np.linalg.norm(terms @ factors - wanted)), timing))
    return min(found)[1]


def gather(rows: list[Row], units: int) -> dict[str, list[Work]]:
    works = collections.defaultdict(list)
    for number, row in enumerate(rows):
        for trial in row["variants"]:
            if work := "us" in trial and work_of(number, row, trial, units):
                kind = row["op"] if row["op"] in ("matmul", "attention") else "convolution"
                works[f"{kind} {trial['variant']}"].append(work)
    return works


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=argparse.FileType(), nargs="+")
    parser.add_argument("--compute-units", type=int, default=132, help="of the device that ran")
    options = parser.parse_args()
    rows = [json.loads(line) for file in options.files for line in file]
    if options.compute_units < 1:
        parser.error("--compute-units must be at least 1")
    if not (works := gather(rows, options.compute_units)):
        parser.error("no row has a tiled variant: time a desktop GPU's class, with --variants")
    by_time = sorted(itertools.chain(*works.values()), key=lambda work: -work.us)
    best = {work.layer: work.us for work in by_time}
    offers = collections.defaultdict(list)
    for name, own in sorted(works.items()):
        timing = fit(own, best)
        print(f"{name}: {timing}  # from {len(own)} layers")
        for work in own:
            offers[work.layer].append((work.cost(timing), work.us))
    losses = [min(offered)[1] / best[layer] for layer, offered in offers.items()]
    mean = statistics.geometric_mean(losses)
    print(f"Over the best variant's time: a mean of {mean:.3f}, and at most {max(losses):.2f}.")


if __name__ == "__main__":
    main()
