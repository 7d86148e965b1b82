#!/usr/bin/env python3
"""Runs operators and spelt-out forms in halves, on inputs that are large, tiny and zero.

Where the inputs and ONNX Runtime's result in float fit a half, Kiln's must agree with that, fused
or not. An operator runs on float tensors and on half tensors. By default only a few cases run.
"""

import argparse
import re
import sys
import tempfile
from pathlib import Path

import numpy as np
import support
import sweep_cases
import sweep_layers
from sweep_cases import FORMS, ROWS

support.load_onnxruntime()

OPERATORS = sweep_cases.OPERATORS | sweep_layers.OPERATORS
OPSETS = sweep_cases.OPSETS | sweep_layers.OPSETS
# The ends of the magnitudes, and the signs. With one sign, sums grow and differences cancel.
SCALES = {
    "large": (100, 900, [-1, 1]),
    "offset": (480, 520, [1]),
    "tiny": (1e-4, 9e-4, [-1, 1]),
    "subnormal": (2e-6, 9e-6, [1]),
    "zero": (0, 0, [1]),
}
QUICK = ["LpNormalization", "QLinearMatMul", "chosen_mask", "cosine", "own_casts"]
LEAST_HALF = 2**-24


class Trial(support.Graph):
    """A case, once for each scale. Each number is exact as a half, and the same in either type."""

    def __init__(self, name, real, stand_in=None):
        super().__init__(real)
        self.random, self.results = np.random.default_rng(1), {}
        build = stand_in or OPERATORS.get(name)
        for self.scale in SCALES:
            made = build(self) if build else FORMS[name](self, self.x(*ROWS))
            for i, value in enumerate([made] if isinstance(made, str) else made):
                self.results[i, self.scale] = value
        opset = 21 if stand_in else OPSETS.get(name, 21)
        self.source = self.model(*self.results.values(), opset=opset)

    def numbers(self, shape, low, high, signs):
        numbers = self.random.uniform(low, high, shape) * self.random.choice(signs, shape)
        return np.asarray(numbers).astype(np.float16).astype(self.real)

    def x(self, *shape):
        return self.input(self.numbers(shape, *SCALES[self.scale]))

    def w(self, *shape):
        return self.numbers(shape, 0.25, 1, [-1, 1])

    def reference(self):
        session = support.unoptimised_session(self.source)
        return session.run(None, self.inputs)


def fitting(expected):
    return (np.abs(expected.astype(np.float64)) <= 65504) | (expected.dtype.kind != "f")


def fault(scale, actual, expected):
    """Allows four of a half's steps at the largest element. A subnormal input has fewer digits."""
    if actual.shape != expected.shape:
        return f"the shape is {actual.shape}, not {expected.shape}"
    fits = fitting(expected)
    got, wanted = actual[fits].astype(np.float64), expected[fits].astype(np.float64)
    step = LEAST_HALF / SCALES[scale][1] if scale == "subnormal" else 2**-10
    allowed = 4 * max(step * np.abs(wanted).max(initial=0), LEAST_HALF / 2)
    wrong = ~(np.abs(got - wanted) <= (allowed if expected.dtype.kind == "f" else 0))
    return f"{got[wrong][0]:g} for {wanted[wrong][0]:g}" if wrong.any() else None


def import_model(source, folder):
    (folder / "case.onnx").write_bytes(source.SerializeToString())
    return support.call("KILN", "import", folder / "case.onnx", "--out", folder)


def faults(name, folder, options):
    expected = Trial(name, np.float32, sweep_layers.REFERENCES.get(name)).reference()
    if not any(fitting(each).any() for each in expected):
        yield "no result fits a half"
    for real in (np.float32, np.float16) if name in OPERATORS else (np.float32,):
        trial = Trial(name, real)
        done = import_model(trial.source, folder)
        if done.returncode:
            yield done.stderr
            continue
        names = [output.name for output in trial.source.graph.output]
        for fusion in ([], ["--unfused"]):
            actual, plan = support.run_imported(
                folder, trial.inputs, names, "--plan", *options, *fusion
            )
            for (i, scale), *pair in zip(trial.results, actual, expected, strict=True):
                if found := fault(scale, *pair):
                    yield f"{' '.join([real.__name__, *fusion])}, output {i}, {scale}: {found}"
            if " + " not in plan:
                break


def supported_operators(folder):
    """Asks the importer about each word of its operator files that could be one's name."""
    files = (Path(__file__).resolve().parents[2] / "generator/import/onnx/ops").glob("*.lua")
    words = sorted({word for f in files for word in re.findall(r"\b[A-Z]\w+", f.read_text())})
    found, batch = set(words), 25  # A refusal has at most 30 lines.
    for start in range(0, len(words), batch):
        nodes = [support.node(word, [], [word]) for word in words[start : start + batch]]
        done = import_model(support.model(nodes, {}, [words[start]]), folder)
        found -= set(re.findall(r"(\w+) '\w+': the operator is not supported", done.stderr))
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="of cases")
    parser.add_argument("--all", action="store_true", default=support.EVERYTHING)
    parser.add_argument("--precision", default="mixed", choices=["f32", "mixed", "f16"])
    args = parser.parse_args()
    names = [*OPERATORS, *FORMS] if args.all else args.names or QUICK

    with tempfile.TemporaryDirectory() as scratch:
        folder, wrong = Path(scratch), 0
        if odd := supported_operators(folder) ^ {name for name in OPERATORS if "." not in name}:
            sys.exit(f"each supported operator needs a case, and no other: {sorted(odd)}")
        options = [f"--precision={args.precision}", f"--cache={folder}/cache"]
        for name in names:
            found = list(faults(name, folder, options))
            wrong += bool(found)
            for text in found:
                print(f"wrong: {name}: {text}", flush=True)
    print(f"{len(names)} cases in {args.precision}: {wrong} wrong")
    return int(wrong > 0)


if __name__ == "__main__":
    sys.exit(main())
