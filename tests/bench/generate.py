#!/usr/bin/env python3
"""Measures the generator: the standard library, how its cost grows, and a network if given."""

import argparse
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

PREGENERATED = ["--split", "--bundle", "--samples"]
PREGENERATED += ["--storages=dense", "--precisions=f32", "--types=FLT"]


def measure(*commands: list) -> tuple[float, float]:
    """The least wall time of three rounds, and the largest memory in MiB. Each has a new folder."""
    seconds, memory = [], 0.0
    for _ in range(3):
        with tempfile.TemporaryDirectory() as folder:
            start = time.perf_counter()
            for command in commands:
                with subprocess.Popen(command, cwd=folder) as process:
                    _, status, usage = os.wait4(process.pid, 0)
                if status:
                    raise SystemExit(f"failed: {command}")
                memory = max(memory, usage.ru_maxrss / 1024)
            seconds.append(time.perf_counter() - start)
    return min(seconds), memory


def copies(names: list[str], times: int) -> str:
    return "---\n".join(
        f"kiln: 1\nop: copy{n}_of_{name}\nextends: std/{name}\n"
        for n in range(times)
        for name in names
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kiln", type=Path)
    parser.add_argument("--model", type=Path, help="an .onnx file to import and generate")
    options = parser.parse_args()
    generate = [options.kiln.resolve(), "generate", "--name=bench", "--out=out"]

    def report(case: str, *commands: list) -> None:
        print("| {} | {:.2f} | {:.0f} |".format(case, *measure(*commands)), flush=True)

    print("| Case | Seconds | MiB |\n|---|--:|--:|")
    report("The standard library in dense f32", [*generate, "std", *PREGENERATED])
    manifest = Path(__file__).resolve().parents[2] / "generated" / "kiln_std.json"
    names = [op["name"] for op in json.loads(manifest.read_text("utf-8"))["ops"]]
    with tempfile.NamedTemporaryFile("w", suffix=".yaml") as specs:
        for times in (1, 10):
            Path(specs.name).write_text(copies(names, times))
            report(f"{times * len(names)} ops like those", [*generate, specs.name, *PREGENERATED])
    if options.model:
        first = [generate[0], "import", options.model.resolve(), "--out=."]
        name = f"Import and generate {options.model.name}"
        report(name, first, [*generate, "model.yaml"])
        report(f"{name}, for one class", first, [*generate, "model.yaml", "--classes=mali"])


if __name__ == "__main__":
    main()
