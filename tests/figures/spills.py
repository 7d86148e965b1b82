"""Fails if a kernel of the random layers, or of some networks, spills or uses private memory.

It takes every kernel that the tables of a class hold for those shapes, in its own storage and its
precisions, so also those that only some of the class's devices would choose.
KILN and KILN_FIGURES name the programs. Other options go to kiln-figures.
"""

import argparse
import itertools
import os
import random
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SKIPPED = 77


def kiln(*args):
    subprocess.run([os.environ["KILN"], *map(str, args)], check=True, stdout=subprocess.DEVNULL)


def write_specs(folder, layers, networks):
    """Returns the specs of each library to generate."""
    families = [sys.executable, "-B", ROOT / "tests/bench/families.py", "--out", folder / "layers"]
    families += [] if layers is None else ["--count", str(layers)]
    subprocess.run(families, check=True, stdout=subprocess.DEVNULL)
    libraries = [sorted(folder.glob("layers/*.yaml"))]
    for network in networks:
        if network.suffix == ".onnx":
            kiln("import", network, "--out", folder / network.stem)
            network = folder / network.stem / "model.yaml"
        libraries.append([network])
    return filter(None, libraries)


def generate(libraries, name, folder):
    """Returns a file for each distinct source."""
    policy = (ROOT / f"templates/classes/{name}.lua").read_text()
    storage = re.search(r'storage = "(\w+)"', policy)
    options = ["--classes", name, *(["--storages", storage[1]] if storage else [])]
    sources = {}
    for number, specs in enumerate(libraries):
        out = folder / f"{name}{number}"
        kiln("generate", *specs, "--name", "k", "--out", out, *options)
        for file in sorted(out.rglob("*.cl")):
            code = re.sub(r"(?m)^#line .*\n", "", file.read_text().partition("*/")[2])
            sources.setdefault(code, file)
    return list(sources.values())


def by_variant(files, seed):
    """In rounds, each with one kernel of every variant and step that has any left."""
    groups = defaultdict(list)
    for file in files:
        groups[re.sub(r"^\w+\.|\.(f32|mixed|f16)\..*", "", file.name)].append(file)
    dice = random.Random(seed)
    shuffled = [dice.sample(group, len(group)) for _, group in sorted(groups.items())]
    # The longest sources first, since a few lines will not spill.
    shuffled.sort(key=lambda group: -group[0].stat().st_size)
    return [list(filter(None, each)) for each in itertools.zip_longest(*shuffled)]


def require_compiler(name, folder):
    """Without it the test is skipped, but fails in CI if .ci/install fetches it."""
    (folder / "empty.cl").write_text("__kernel void empty(void) {}")
    command = [os.environ["KILN_FIGURES"], folder / "empty.cl", "--classes", name]
    command += ["--cache", folder / "cache"]
    said = subprocess.run(command, capture_output=True, text=True, check=False).stdout
    if "no compiler" in said:
        print("skipped:", said.strip())
        sys.exit(1 if os.environ.get("CI") == "true" and name in ("amd", "intel") else SKIPPED)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", metavar="CLASS")
    parser.add_argument("--layers", type=int, help="how many to draw. By default as the benchmark")
    parser.add_argument("--networks", type=Path, nargs="+", default=[], help="ONNX files or specs")
    parser.add_argument("--each", type=int, help="at most so many kernels of a variant's step")
    parser.add_argument("--most", type=int, help="at most so many kernels in all")
    parser.add_argument("--seed", type=int, default=0, help="for the choice among kernels")
    args, rest = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        require_compiler(args.name, folder)
        files = generate(write_specs(folder, args.layers, args.networks), args.name, folder)
        rounds = by_variant(files, args.seed)
        chosen = list(itertools.chain(*rounds[: args.each]))[: args.most]
        print(
            f"{len(chosen)} of {len(files)} sources, which are of {len(rounds[0])} steps",
            flush=True,
        )
        command = [os.environ["KILN_FIGURES"], *chosen, "--classes", args.name]
        return subprocess.run(
            [*command, "--fail-on", "spills,private", *rest], check=False
        ).returncode


if __name__ == "__main__":
    sys.exit(main())
