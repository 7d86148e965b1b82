#!/usr/bin/env python3
"""Runs a command with just one OpenCL driver in sight.

    on_driver.py pocl|intel|oclgrind|oclgrind_values COMMAND [ARGUMENT]...

Exits with 77 if that driver is not installed, and else as the command does. Intel's CPU runtime is
looked for in KILN_INTEL_OPENCL, or else in /opt/kiln/intel-opencl. Under Oclgrind, a stray access
or a race is a failure too. `oclgrind_values` adds uninitialised values; give it no images, since
that check does not follow their contents and reports what is read from them at random.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

SKIPPED = 77
OCLGRIND_REPORTS = (b"\tKernel: ", b"OCLGRIND FATAL ERROR")


def run_with(icd, command, **variables):
    with tempfile.TemporaryDirectory(prefix="kiln-icd-") as folder:
        shutil.copy(icd, folder)
        variables = {**os.environ, **variables, "OCL_ICD_VENDORS": folder + os.sep}
        variables.pop("OCL_ICD_FILENAMES", None)
        return subprocess.call(command, env=variables)


def pocl(command):
    icd = Path("/etc/OpenCL/vendors/pocl.icd")
    return run_with(icd, command) if icd.exists() else None


def intel(command):
    root = Path(os.environ.get("KILN_INTEL_OPENCL", "/opt/kiln/intel-opencl"))
    icd = root / "etc/OpenCL/vendors/intel-ocl-cpu.icd"
    if not icd.exists():
        return None
    # It needs a newer C++ library than the one that the program may have loaded by then.
    preload = f"{os.environ.get('LD_PRELOAD', '')} {root / 'lib/libstdc++.so.6'}"
    return run_with(icd, command, LD_PRELOAD=preload.strip())


def oclgrind(command):
    if not shutil.which("oclgrind"):
        return None
    faulted = False
    with subprocess.Popen(["oclgrind", "--data-races", *command], stderr=subprocess.PIPE) as run:
        for line in run.stderr:
            sys.stderr.buffer.write(line)
            sys.stderr.buffer.flush()
            faulted = faulted or line.startswith(OCLGRIND_REPORTS)
    return 1 if faulted else run.returncode


def oclgrind_values(command):
    # The optimiser makes instructions that this check stops or crashes at, and can hide a fault.
    return oclgrind(["--uninitialized", "--build-options", "-cl-opt-disable", *command])


def main():
    drivers = {driver.__name__: driver for driver in (pocl, intel, oclgrind, oclgrind_values)}
    if len(sys.argv) < 3 or sys.argv[1] not in drivers:
        print(__doc__, file=sys.stderr)
        return 2
    os.environ["KILN_TEST_DRIVER"] = sys.argv[1]
    status = drivers[sys.argv[1]](sys.argv[2:])
    if status is None:
        print(f"SKIPPED: the driver {sys.argv[1]} is not installed", file=sys.stderr)
        return SKIPPED
    return status if status >= 0 else 128 - status


if __name__ == "__main__":
    sys.exit(main())
