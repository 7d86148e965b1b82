"""Random kernels must give the same results on this back end as on OpenCL.

KILN_TEST_KERNELS=FIRST:END runs the kernels of those seeds. `--show SEED` prints one's spec.
"""

import os
import pickle
import subprocess
import sys
import unittest
from pathlib import Path

import harness
import kernels
import numpy as np
from evaluate import op

SEEDS = range(*map(int, os.environ.get("KILN_TEST_KERNELS", "4:5").split(":")))


def spec(kernel):
    # The kernels read memory as other types than they wrote, which optimisers need not honour.
    return op(
        kernels.ARGS, kernel.body, kernel.prelude, kernels.KEYS + "\noptions: -w -cl-opt-disable"
    )


def run(kernel):
    random = np.random.default_rng(0)
    halves = random.uniform(-300, 300, kernels.ITEMS * kernels.HALVES).astype("f2")
    outputs = harness.run(
        spec(kernel),
        seeds=random.integers(0, 2**32, kernels.ITEMS, "u4"),
        memory=random.integers(0, 2**32, kernels.ITEMS * kernels.BYTES // 4, "u4"),
        halves=harness.View(halves, dtype=np.float16),
        results=np.full(kernels.COUNTERS + 2 * len(kernels.ATOMICS), 0x55555555, "u4"),
    ).outputs
    return {name: array.tolist() for name, array in outputs.items()}


class Random(unittest.TestCase):
    def test_kernels_agree_with_opencl(self):
        variables = os.environ | {"KILN_TEST_BACKEND": "opencl"}
        command = [sys.executable, "-B", __file__, "--results"]
        with subprocess.Popen(command, env=variables, stdout=subprocess.PIPE) as opencl:
            for seed in SEEDS:
                expect = pickle.load(opencl.stdout)
                with self.subTest(seed=seed):
                    for name, got in run(kernels.Kernel(seed)).items():
                        wrong = np.flatnonzero(np.not_equal(got, expect[name]))
                        self.assertFalse(wrong.size, f"{name} differs at {wrong[:12]}")


if __name__ == "__main__":
    if sys.argv[1:] == ["--results"]:
        for number in SEEDS:
            pickle.dump(run(kernels.Kernel(number)), sys.stdout.buffer)
            sys.stdout.flush()
    elif sys.argv[1:2] == ["--show"]:
        print(Path(spec(kernels.Kernel(int(sys.argv[2])))[0]).read_text())
    else:
        harness.main()
