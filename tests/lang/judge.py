"""Runs the front end on plain OpenCL C, through the program of judge.c."""

import os
import subprocess
import tempfile
from pathlib import Path


def judge(sources, options=""):
    """For each text, its verdict and then its findings."""
    with tempfile.TemporaryDirectory() as folder:
        names = [f"{i}.cl" for i in range(len(sources))]
        for name, text in zip(names, sources):
            Path(folder, name).write_text(text, encoding="utf-8")
        command = [os.environ["KILN_JUDGE"], options, *names]
        lines = subprocess.check_output(command, cwd=folder, text=True).splitlines()
    assert len(lines) == len(sources)
    return [line.split("\t") for line in lines]
