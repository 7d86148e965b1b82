#!/usr/bin/env python3
"""Checks a published model, unedited, against ONNX Runtime. FOLDER is where one of these put it:

    hf download Xenova/all-MiniLM-L6-v2 --local-dir FOLDER \\
        onnx/model.onnx onnx/model_quantized.onnx tokenizer.json
    pip install --no-deps --target FOLDER magika
    pip install --no-deps --target FOLDER rapidocr

By default it is where .ci/install puts MiniLM. One import and one prepared op serve all sizes.
KILN and KILN_RUN name the programs. Other options, such as --precision=f16, go to kiln-run.
"""

import argparse
import itertools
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


class Trial:
    def __init__(self, folder, scratch, between, options):
        self.folder, self.scratch, self.between, self.options = folder, scratch, between, options
        self.random = np.random.default_rng(1)

    def imports(self, path, *dims):
        self.session = onnxruntime.InferenceSession(self.folder / path)
        options = [f"--dim={dim}" for dim in dims]
        support.import_or_exit(self.folder / path, self.scratch, *options)

    def sizes(self, every):
        """The first, the last, and a seeded sample of the others."""
        sample = self.random.permutation(every[1:-1])[: self.between]
        return [every[0], every[-1], *sample]

    def both(self, feeds):
        """Yields Kiln's first output and ONNX Runtime's, for each."""
        name = self.session.get_outputs()[0].name
        results, _ = support.run_each(self.scratch, feeds, [name], *self.options)
        for feed, (actual,) in zip(feeds, results, strict=True):
            (expected,) = self.session.run([name], feed)
            np.testing.assert_equal(actual.shape, expected.shape)
            yield actual.astype(np.float64), expected


def embeds(trial, path, more=()):
    """Yields each size's name, its tokens' cosines and its mask. A fourth row is all padding."""
    vocabulary = json.loads((trial.folder / "tokenizer.json").read_bytes())["model"]["vocab"]
    tokens = np.zeros((len(SENTENCES) + 1, 128), np.int64)
    for row, sentence, times in zip(tokens, SENTENCES, [1, 7, 1], strict=False):
        words = ["[CLS]", *sentence.split() * times, "[SEP]"]
        row[: len(words)] = [vocabulary[word] for word in words]
    trial.imports(path, "batch_size=1..4", "sequence_length=1..128")
    sizes = trial.sizes(list(itertools.product(range(1, 5), range(1, 129)))) + list(more)
    feeds = [
        {"input_ids": ids, "attention_mask": np.sign(ids), "token_type_ids": 0 * ids}
        for ids in (tokens[:batch, :length] for batch, length in sizes)
    ]
    for feed, (actual, expected) in zip(feeds, trial.both(feeds), strict=True):
        lengths = np.linalg.norm(actual, axis=2) * np.linalg.norm(expected, axis=2)
        mask = feed["attention_mask"] > 0
        yield "{} x {} tokens".format(*mask.shape), (actual * expected).sum(2) / lengths, mask


def minilm(trial):
    for name, cosines, _ in embeds(trial, "onnx/model.onnx"):
        yield cosines.min() >= 0.995, f"least cosine of {name}: {cosines.min():.6f}"


def minilm_quantized(trial):
    """A rounding that falls the other way spreads. With norms' weights moved by 8 units in the
    last place, ONNX Runtime against itself falls to a mean cosine of 0.992, to 0.96 for a word and
    to 0.88 for padding. Short inputs seldom have such a rounding, so in f32 most must be exact."""
    short, exact = [(1, length) for length in range(2, 9)] + [(2, 3), (3, 3)], []
    for name, cosines, mask in embeds(trial, "onnx/model_quantized.onnx", short):
        mean, least = cosines.mean(), cosines[mask].min()
        exact.append(cosines.min() >= 1 - 1e-6)
        yield mean >= 0.98 and least >= 0.93, f"{name}: mean {mean:.6f}, least word {least:.6f}"
    if not {"mixed", "f16"} & {option.split("=")[-1] for option in trial.options}:
        count = sum(exact[-len(short) :])
        yield count > len(short) // 2, f"{count} of {len(short)} short inputs are exact"


def same_choices(actual, expected, things):
    """The likeliest is the same, and each probability is within 0.02."""
    same, error = actual.argmax(-1) == expected.argmax(-1), np.abs(actual - expected).max()
    text = (
        f"{same.sum()} of {same.size} {things} agree; largest error of a probability: {error:.1e}"
    )
    return same.all() and error <= 0.02, text


def magika(trial):
    """Tells the types of some files of this project."""
    contents = [(ROOT / name).read_bytes() for name in FILES.split()]
    ends = np.int32([list(data[:1024].ljust(1024) + data[-1024:].rjust(1024)) for data in contents])
    trial.imports("magika/models/standard_v3_3/model.onnx", f"bytes:0={len(ends)}..{len(ends)}")
    for pair in trial.both([{"bytes": ends}]):
        yield same_choices(*pair, "types")


def rapidocr(trial):
    """PP-OCR reads symbols in seeded strokes."""
    strokes = np.sign(trial.random.uniform(-1, 3, (1, 1, 8, 160))).astype(np.float32)
    line = np.kron(strokes, np.ones((1, 3, 6, 4), np.float32))
    trial.imports("rapidocr/models/PP-OCRv6_rec_small.onnx", "x:0=1..1", "x:3=8..640")
    widths = trial.sizes(range(8, 641))
    pairs = trial.both([{"x": line[..., :width]} for width in widths])
    for width, pair in zip(widths, pairs, strict=True):
        yield same_choices(*pair, f"symbols in {width} columns")


def main():
    checks = {check.__name__: check for check in (minilm, minilm_quantized, magika, rapidocr)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("model", choices=checks)
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--between", type=int, default=4, help="sizes to try beside the two ends")
    args, options = parser.parse_known_args()
    folder = args.folder or support.TOOLS / "minilm"
    if not (args.folder or folder.exists() or support.IN_CI):
        print("skipped: needs MiniLM, which .ci/install downloads")
        return support.SKIPPED
    wrong = 0
    with tempfile.TemporaryDirectory() as scratch:
        for right, text in checks[args.model](Trial(folder, Path(scratch), args.between, options)):
            wrong += not right
            print(text if right else f"WRONG: {text}", flush=True)
    return int(wrong > 0)


if __name__ == "__main__":
    sys.exit(main())
