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

TEXT = {0: ("batch", "1..3"), 1: ("tokens", "1..64")}, [(1, 1), (3, 64), (2, 23)]
PICTURES = (
    {2: ("height", "8..96:8"), 3: ("width", "8..128:8")},
    [(1, 3, 8, 8), (1, 3, 96, 128), (1, 3, 72, 40)],
)
NETWORKS = {"bert": TEXT, "decoder": TEXT, "unet": PICTURES}


def check(path, dims, shapes, scratch, options):
    """Returns the largest error, and how many dispatches there are with --dim and with --shape."""
    session, random = onnxruntime.InferenceSession(path), np.random.default_rng(1)
    fixed = [f"--shape=input={'x'.join(map(str, shapes[-1]))}"]
    errors, dispatches = [], []
    for given, some in [
        ([f"--dim={dim}={sizes}" for dim, sizes in dims], shapes),
        (fixed, shapes[-1:]),
    ]:
        done = support.call("KILN", "import", path, "--out", scratch, *given)
        if done.returncode:
            sys.exit(done.stderr)
        for shape in some:
            text = len(shape) == 2
            x = random.integers(0, 100, shape) if text else np.float32(random.normal(size=shape))
            (actual,), plan = support.run_imported(
                scratch, {"input": x}, ["output"], "--plan", *options
            )
            errors.append(relative_error(actual, session.run(None, {"input": x})[0]))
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
