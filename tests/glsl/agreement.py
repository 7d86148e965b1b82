"""Compares this back end with OpenCL, which the same script runs in a second process."""

import os
import pickle
import subprocess
import sys

import numpy as np
from native import BACKEND, KilnError

# The kernels read memory as other types than they wrote, which an optimiser need not honour.
OPTIONS = "options: -w -cl-opt-disable"


def faults(run, cases):
    variables = os.environ | {"KILN_TEST_BACKEND": "opencl"}
    command = [sys.executable, "-B", sys.argv[0], "--results"]
    with subprocess.Popen(command, env=variables, stdout=subprocess.PIPE) as opencl:
        for case in cases:
            print(case, flush=True)  # This tells which one, if a driver crashes.
            expect = pickle.load(opencl.stdout)
            try:
                outputs = run(case)
            except (AssertionError, KilnError) as error:
                yield f"{case}: {error}"
                continue
            for name, got in outputs.items():
                at = np.flatnonzero(got != expect[name])[:6]
                if at.size:
                    yield f"{case}: {name} at {at} is {got[at]}, not {expect[name][at]}"


def main(run, cases):
    """`run` takes a case, and gives arrays by name."""
    if sys.argv[1:] == ["--results"]:
        for case in cases:
            pickle.dump(run(case), sys.stdout.buffer)
            sys.stdout.flush()
    elif BACKEND == "opencl" or not cases:
        sys.exit("there is nothing to compare; is KILN_TEST_BACKEND set?")
    else:
        sys.exit("\n".join(faults(run, cases)) or 0)
