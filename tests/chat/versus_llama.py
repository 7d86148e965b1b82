"""Holds the real model's logits to NumPy's floats of the same weights, beside llama.cpp's.

An error is the length of the difference over that of NumPy's logits, less each token's mean.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import smollm

# isort: split
import numpy as np
from convert import convert
from numpy_model import Reference

BUILT = smollm.HERE.parents[1] / "build/release/bin"
KILN = os.environ.get("KILN", BUILT / "kiln")
KILN_RUN = os.environ.get("KILN_RUN", BUILT / "kiln-run")
BACKEND = os.environ.get("KILN_TEST_BACKEND") or "opencl"
LLAMA = smollm.TOOLS / "llama"


def run(*words):
    done = subprocess.run(list(map(str, words)), capture_output=True, check=False)
    if done.returncode:
        sys.exit(f"{words[0]} failed:\n{done.stderr.decode(errors='replace')[-3000:]}")
    return done.stdout


def kiln_logits(model, tokens, spans):
    """After each span of the tokens, in turn, on one cache."""
    folder, words = model.with_suffix(""), []
    run(KILN, "import", model, "--out", folder, "--context", len(tokens))
    for i, (start, end) in enumerate(spans):
        np.save(folder / f"in{i}.npy", tokens[start:end])
        words += ["--then", f"--in=tokens={folder}/in{i}.npy", f"--set=position={start}"]
        words += [f"--out=logits={folder}/out{i}.npy"]
    run(KILN_RUN, folder / "model.yaml", "--backend", BACKEND, *words[1:])
    return np.stack([np.load(folder / f"out{i}.npy") for i in range(len(spans))])


def error(logits, expected):
    return np.linalg.norm(logits - expected) / np.linalg.norm(expected - expected.mean(1)[:, None])


def perplexity(logits, tokens):
    shifted = logits[:-1] - logits[:-1].max(1)[:, None]
    surprise = np.log(np.exp(shifted).sum(1)) - shifted[range(len(shifted)), tokens[1:]]
    return np.exp(surprise.mean())


def compare(model, tokens, whole, llama_logits):
    """Prints a row, and returns what failed."""
    count = len(tokens)
    # The second and third go back over the cache that the one before filled.
    prompts = [(0, count), (count // 2, count - 1), (0, count // 8)]
    logits = kiln_logits(model, tokens, prompts + [(i, i + 1) for i in range(count)])
    at_once, ours = np.split(logits, [len(prompts)])
    theirs = np.frombuffer(run(llama_logits, model, *tokens), "f4").reshape(count, -1)
    expected = Reference(model, np.float32).logits(tokens)

    errors = [error(each, expected) for each in (ours, theirs)]
    apart = error(at_once, ours[[end - 1 for _, end in prompts]])
    scores = [perplexity(each, tokens) for each in (ours, theirs, expected)]
    cells = [f"{each:.2g}" for each in (*errors, apart)] + [f"{each:.3f}" for each in scores]
    print(f"| {model.stem} | {' | '.join(cells)} |", flush=True)
    checks = {
        "logits are further from NumPy's than llama.cpp's": errors[0] <= errors[1],
        "a prompt differs from its tokens one by one": apart <= errors[1] / 5,
        "perplexity is over 0.5% from NumPy's": abs(scores[0] / scores[2] - 1) < 0.005,
    }
    if whole:
        checks["perplexity is over 1% from llama.cpp's"] = abs(scores[0] / scores[1] - 1) < 0.01
    return [f"{model.stem}: {fault}" for fault, passed in checks.items() if not passed]


def main(folder):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("formats", nargs="+", help="as llama-quantize names them")
    parser.add_argument("--tokens", type=int, help="take only the start of the page")
    options = parser.parse_args()
    if not (LLAMA / "include/llama.h").exists():
        print(f"skipped: needs `micromamba create -p {LLAMA} -c conda-forge llama.cpp=9222`")
        return 77

    page = (smollm.HERE / "page.txt").read_text("utf-8")
    tokens = np.int32(smollm.tokenizer().encode(page).ids[: options.tokens])
    flags = [f"-I{LLAMA}/include", f"-L{LLAMA}/lib", f"-Wl,-rpath,{LLAMA}/lib", "-lllama"]
    run("cc", smollm.HERE / "llama_logits.c", *flags, "-o", folder / "llama_logits")
    convert(smollm.FOLDER, folder / "source.gguf", "f16")
    if options.tokens:
        print(
            "not checked: perplexity against llama.cpp's, whose rounding averages out over a page"
        )
    print(f"{len(tokens)} tokens on {BACKEND}\n")
    print("| Format | Error | llama.cpp's | Prompt to steps | Perplexity | llama.cpp's | NumPy's |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    faults = []
    for name in options.formats:
        model = folder / f"{name}.gguf"
        run(LLAMA / "bin/llama-quantize", folder / "source.gguf", model, name)
        faults += compare(model, tokens, not options.tokens, folder / "llama_logits")
    return "\n".join(faults) or None


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="kiln-") as scratch:
        sys.exit(main(Path(scratch)))
