#!/usr/bin/env python3
"""Checks a published model, unedited, against ONNX Runtime. FOLDER is where one of these put it:

    hf download Xenova/all-MiniLM-L6-v2 onnx/model.onnx tokenizer.json --local-dir FOLDER
    pip install --no-deps --target FOLDER magika
    pip install --no-deps --target FOLDER rapidocr

KILN and KILN_RUN name the programs. Other options, such as --precision=f16, go to kiln-run.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

import numpy as np
import support

onnxruntime = support.load_onnxruntime()

ROOT = Path(__file__).resolve().parents[2]
SENTENCES = [
    "the quick brown fox jumps over the lazy dog .",
    "a phone runs this model in half precision , and the answer must not change with it .",
    "hello",
]
FILES = "README.md bootstrap CMakePresets.json docs/edges.png specs/unary.yaml tests/on_driver.py"


def both(path, feed, options):
    """Returns Kiln's first output and ONNX Runtime's."""
    session = onnxruntime.InferenceSession(path)
    shapes = [f"--shape={name}={'x'.join(map(str, a.shape))}" for name, a in feed.items()]
    with tempfile.TemporaryDirectory() as folder:
        done = support.call("KILN", "import", path, "--out", folder, *shapes)
        if done.returncode:
            sys.exit(done.stderr)
        name = session.get_outputs()[0].name
        (actual,), _ = support.run_imported(Path(folder), feed, [name], *options)
    return actual.astype(np.float64), session.run([name], feed)[0]


def minilm(folder, options):
    """Each token has a cosine of 0.995 or more, padding too. The last row is all padding."""
    vocabulary = json.loads((folder / "tokenizer.json").read_bytes())["model"]["vocab"]
    ids = np.zeros((len(SENTENCES) + 1, 32), np.int64)
    for row, sentence in zip(ids, SENTENCES, strict=False):
        words = ["[CLS]", *sentence.split(), "[SEP]"]
        row[: len(words)] = [vocabulary[word] for word in words]
    feed = {"input_ids": ids, "attention_mask": np.sign(ids), "token_type_ids": 0 * ids}
    actual, expected = both(folder / "onnx/model.onnx", feed, options)
    lengths = np.linalg.norm(actual, axis=2) * np.linalg.norm(expected, axis=2)
    least = ((actual * expected).sum(2) / lengths).min()
    print(f"least cosine of {ids.size} tokens: {least:.6f}")
    return least >= 0.995


def magika(folder, options):
    """Some files of this project get the same type, with a probability that is within 0.02."""
    contents = [(ROOT / name).read_bytes() for name in FILES.split()]
    ends = np.int32([list(data[:1024].ljust(1024) + data[-1024:].rjust(1024)) for data in contents])
    path = folder / "magika/models/standard_v3_3/model.onnx"
    actual, expected = both(path, {"bytes": ends}, options)
    same, error = (actual.argmax(1) == expected.argmax(1)).sum(), np.abs(actual - expected).max()
    print(f"{same} of {len(ends)} types agree; largest error of a probability: {error:.1e}")
    return same == len(ends) and error <= 0.02


def rapidocr(folder, options):
    """PP-OCR reads the same symbols in seeded strokes, with probabilities that are within 0.02."""
    strokes = np.sign(np.random.default_rng(1).uniform(-1, 3, (1, 1, 8, 80))).astype(np.float32)
    line = np.kron(strokes, np.ones((1, 3, 6, 4), np.float32))
    path = folder / "rapidocr/models/PP-OCRv6_rec_small.onnx"
    actual, expected = both(path, {"x": line}, options)
    same, error = actual.argmax(2) == expected.argmax(2), np.abs(actual - expected).max()
    print(f"{same.sum()} of {same.size} symbols agree; largest error of a probability: {error:.1e}")
    return same.all() and error <= 0.02


def main():
    checks = {check.__name__: check for check in (minilm, magika, rapidocr)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("model", choices=checks)
    parser.add_argument("folder", type=Path)
    args, options = parser.parse_known_args()
    return int(not checks[args.model](args.folder, options))


if __name__ == "__main__":
    sys.exit(main())
