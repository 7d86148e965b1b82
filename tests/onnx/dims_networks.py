#!/usr/bin/env python3
"""Imports networks from PyTorch once, and checks each at several sizes against ONNX Runtime.

FOLDER keeps the exports. KILN and KILN_RUN name the programs. Other options go to kiln-run.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import export_networks
import numpy as np
import support
from networks import TOLERANCE, onnxruntime, relative_error

TEXT = {0: ("batch", "1..3"), 1: ("tokens", "1..64")}, [(2, 23), (1, 1), (3, 64), (1, 40)]
PICTURES = (
    {2: ("height", "8..96:8"), 3: ("width", "8..128:8")},
    [(1, 3, 72, 40), (1, 3, 8, 8), (1, 3, 96, 128), (1, 3, 16, 104)],
)
NETWORKS = {"bert": TEXT, "decoder": TEXT, "unet": PICTURES}


def check(path, dims, shapes, scratch, options):
    """Returns the largest error, and how many dispatches there are with --dim and with --shape."""
    session, random = onnxruntime.InferenceSession(path), np.random.default_rng(1)
    if len(shapes[0]) == 2:
        feeds = [{"input": random.integers(0, 100, shape)} for shape in shapes]
    else:
        feeds = [{"input": np.float32(random.normal(size=shape))} for shape in shapes]
    varying = [f"--dim={dim}={sizes}" for dim, sizes in dims]
    fixed = [f"--shape=input={'x'.join(map(str, shapes[0]))}"]
    errors, dispatches = [], []
    for given, some in [(varying, feeds), (fixed, feeds[:1])]:
        support.import_or_exit(path, scratch, *given)
        results, _ = support.run_each(scratch, some, ["output"], *options)
        for feed, (actual,) in zip(some, results, strict=True):
            errors.append(relative_error(actual, session.run(None, feed)[0]))
        _, plan = support.run_imported(scratch, feeds[0], ["output"], "--plan", *options)
        dispatches.append(len(plan.splitlines()))
    return np.max(errors), dispatches


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", default=NETWORKS)
    args, options = parser.parse_known_args()
    wrong = 0
    with tempfile.TemporaryDirectory() as scratch:
        options.append(f"--cache={scratch}/cache")
        for name in args.names:
            dims, shapes = NETWORKS[name]
            axes = {axis: dim for axis, (dim, _) in dims.items()}
            for exporter in export_networks.EXPORTERS:
                path = export_networks.export(name, exporter, args.folder, axes)
                error, (varying, fixed) = check(path, dims.values(), shapes, Path(scratch), options)
                right = error <= TOLERANCE["f32"]
                wrong += not right
                text = f"error {error:.1e}, {varying} dispatches, and {fixed} at a fixed shape"
                print(f"{'ok' if right else 'WRONG'} {name}.{exporter}: {text}", flush=True)
    return int(wrong > 0)


if __name__ == "__main__":
    sys.exit(main())
