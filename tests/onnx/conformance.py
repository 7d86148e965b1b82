#!/usr/bin/env python3
"""Runs ONNX's own tests, with every input after the first made a constant.

By default it runs a seeded sample; with --all or KILN_TEST_ALL=1, every test. They are Debian's,
of ONNX 1.12, or with --newest the node tests of the release that .ci/install fetches.
"""

import argparse
import collections
import functools
import random
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import onnx
import support
from onnx import numpy_helper

SUITES = ("node", "pytorch-converted", "pytorch-operator")
DEBIAN = Path("/usr/share/libonnx-testdata/data")
NEWEST = support.TOOLS / "onnx/cases"
LEAST_RIGHT, LEAST_OF_NEWEST = 0.7, 0.6  # More of the newest have types that are refused.


def load(path):
    return numpy_helper.to_array(onnx.load_tensor(str(path)))


def run(folder, feed, names, options):
    """An output that is padded has its number of rows beside it, and is cut to that."""
    spec = (folder / "model.yaml").read_text(encoding="utf-8").rpartition("\noutputs:")[2]
    counts = [f"{name}_count" for name in names if f"\n  {name}_count:" in spec]
    arrays, _ = support.run_imported(folder, feed, names + counts, *options)
    found = dict(zip(names + counts, arrays, strict=True))
    for count in counts:
        name = count.removesuffix("_count")
        found[name] = found[name][: found[count].item()]
    return [found[name] for name in names]


def attempt(case, folder, options):
    """Returns the verdict, and why."""
    graph, data = onnx.load(str(case / "model.onnx")).graph, case / "test_data_set_0"
    initialized = {tensor.name for tensor in graph.initializer}
    inputs = [info.name for info in graph.input if info.name not in initialized]
    constants = [f"--const={name}={data}/input_{i}.pb" for i, name in enumerate(inputs) if i]
    done = support.call("KILN", "import", case / "model.onnx", "--out", folder, *constants)
    if done.returncode:
        clean = done.returncode == 1 and done.stderr.startswith("kiln: error:")
        return "refused" if clean else "failed", done.stderr
    feed = {name: load(data / "input_0.pb") for name in inputs[:1]}
    try:
        results = run(folder, feed, [info.name for info in graph.output], options)
        for i, result in enumerate(results):
            support.assert_same(result, load(data / f"output_{i}.pb"))
    except RuntimeError as error:
        return "failed", str(error)
    except AssertionError as error:
        return "wrong", str(error)
    return "right", ""


def judge(options, case):
    with tempfile.TemporaryDirectory() as folder:
        return attempt(case, Path(folder), options)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="run the tests whose names hold one of these")
    parser.add_argument("--all", action="store_true", default=support.EVERYTHING)
    parser.add_argument("--data", type=Path, default=DEBIAN)
    parser.add_argument("--newest", action="store_const", dest="data", const=NEWEST)
    parser.add_argument("--sample", type=int, default=40)
    parser.add_argument("--cache", help="a folder for compiled programs")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--verbose", action="store_true", help="say why each refusal was made")
    args = parser.parse_args()

    cases = sorted(p.parent for suite in SUITES for p in args.data.glob(f"{suite}/*/model.onnx"))
    if not cases:
        print(f"skipped: {args.data} has no tests; install libonnx-testdata, or run .ci/install")
        return 1 if support.IN_CI else support.SKIPPED
    if args.words:
        cases = [case for case in cases if any(word in case.name for word in args.words)]
    elif not args.all:
        cases = random.Random(1).sample(cases, args.sample)

    counts = collections.Counter(right=0, refused=0, wrong=0, failed=0)
    options = ["--cache", args.cache] if args.cache else []
    with ThreadPoolExecutor(args.jobs) as pool:
        verdicts = pool.map(functools.partial(judge, options), cases)
        for case, (verdict, why) in zip(cases, verdicts, strict=True):
            counts[verdict] += 1
            if verdict != "right" and (args.verbose or verdict != "refused"):
                print(f"{verdict}: {case.name}: {why.strip()}", flush=True)
    print(f"{len(cases)} tests: " + ", ".join(f"{n} {verdict}" for verdict, n in counts.items()))
    least = LEAST_OF_NEWEST if args.data == NEWEST else LEAST_RIGHT
    too_few = not args.words and counts["right"] < least * len(cases)
    return int(counts["wrong"] > 0 or counts["failed"] > 0 or too_few)


if __name__ == "__main__":
    sys.exit(main())
