"""Random kernels must give the same results on this back end as on OpenCL.

KILN_TEST_KERNELS=FIRST:END runs the kernels of those seeds. `--show SEED` prints one's spec.
"""

import os
import sys
from pathlib import Path

import agreement
import harness
import kernels
import numpy as np
from evaluate import op

SEEDS = range(*map(int, os.environ.get("KILN_TEST_KERNELS", "4:5").split(":")))


def spec(kernel):
    return op(kernels.ARGS, kernel.body, kernel.prelude, f"{kernels.KEYS}\n{agreement.OPTIONS}")


def run(kernel):
    random = np.random.default_rng(0)
    halves = random.uniform(-300, 300, kernels.ITEMS * kernels.HALVES).astype("f2")
    return harness.run(
        spec(kernel),
        seeds=random.integers(0, 2**32, kernels.ITEMS, "u4"),
        memory=random.integers(0, 2**32, kernels.ITEMS * kernels.BYTES // 4, "u4"),
        halves=harness.View(halves, dtype=np.float16),
        results=np.full(kernels.COUNTERS + 2 * len(kernels.ATOMICS), 0x55555555, "u4"),
    ).outputs


if __name__ == "__main__":
    if sys.argv[1:2] == ["--show"]:
        print(Path(spec(kernels.Kernel(int(sys.argv[2])))[0]).read_text())
    else:
        agreement.main(lambda seed: run(kernels.Kernel(seed)), SEEDS)
