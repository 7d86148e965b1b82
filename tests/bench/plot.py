#!/usr/bin/env python3
"""Draws the ratios in a Markdown page's tables of results, with a panel for each heading."""

import argparse
import re
from pathlib import Path

import matplotlib.pyplot as plt

ROW = re.compile(r"\| ([^|]+) \| \S+ \| \S+ \| ([^|]+) \| \S+ \| ([\d.]+) \|$")
# These are what the hardware allows, and not another way to do the same work.
CEILINGS = ("FMA kernel", "copy kernel")
Rows = list[tuple[str, str, float]]


def read_panels(page: Path) -> dict[str, Rows]:
    panels: dict[str, Rows] = {}
    heading = ""
    for line in page.read_text(encoding="utf-8").splitlines():
        if line.startswith(("#", "Device: ")):
            heading = line.lstrip("# ")
        elif row := ROW.match(line):
            panels.setdefault(heading, []).append((row[1], row[2], float(row[3])))
    return panels


def draw(axes: plt.Axes, title: str, rows: Rows) -> None:
    cases, peers, ratios = zip(*rows)
    colors = ["#9aa5b1" if peer in CEILINGS else "#c8552d" for peer in peers]
    bars = axes.barh(range(len(rows)), [ratio - 1 for ratio in ratios], left=1, color=colors)
    axes.bar_label(bars, [f"{ratio:.2f}" for ratio in ratios], padding=3)
    axes.set_yticks(range(len(rows)), [f"{case} / {peer}" for case, peer in zip(cases, peers)])
    axes.set(title=title, xscale="log", ylim=(len(rows) - 0.4, -0.6))
    axes.axvline(1, color="black", linewidth=0.8)
    axes.spines[["top", "right"]].set_visible(False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("page", type=Path, help="docs/performance.md, or the output of run.py")
    parser.add_argument("picture", type=Path, help="an .svg or .png to write")
    options = parser.parse_args()
    panels = read_panels(options.page)
    if not panels:
        parser.error(f"{options.page} holds no results")

    plt.rcParams.update({"font.size": 8, "svg.fonttype": "none", "svg.hashsalt": "kiln"})
    heights = [len(rows) + 3 for rows in panels.values()]
    figure, grid = plt.subplots(
        len(panels),
        squeeze=False,
        sharex=True,
        figsize=(8, 0.19 * sum(heights) + 0.5),
        height_ratios=heights,
        layout="constrained",
    )
    ratios = [1, *(row[2] for rows in panels.values() for row in rows)]
    for axes, (title, rows) in zip(grid[:, 0], panels.items()):
        draw(axes, title, rows)
    axes.set_xlim(min(ratios) / 2.5, max(ratios) * 3)
    axes.xaxis.set_major_formatter("{x:g}")
    axes.set_xlabel("Kiln's speed over the peer's. Grey peers are ceilings of the hardware.")
    figure.savefig(options.picture, metadata={"Date": None})


if __name__ == "__main__":
    main()
