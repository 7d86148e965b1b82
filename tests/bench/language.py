#!/usr/bin/env python3
"""Times language models of published shapes in tokens a second, with each step's logits read back.

    language.py FOLDER 1b 8b:q4_k_m [--backends opencl,vulkan] [--llama-bench PROGRAM] [--profile]

FOLDER keeps the models, which have random weights, and the compiled programs. It needs NumPy,
PyPI's gguf, a C compiler, and the targets kiln and language, whose paths KILN and KILN_LANGUAGE
may give. All models are made ready at once, and then checked and timed one at a time.
"""

import argparse
import collections
import contextlib
import json
import os
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from language_models import MIXES, SHAPES, Model, QuickReference

ROOT = Path(__file__).resolve().parents[2]
KILN = os.environ.get("KILN", ROOT / "build/release/bin/kiln")
LANGUAGE = os.environ.get("KILN_LANGUAGE", ROOT / "build/release/tests/bench/language")
TOKEN_STEP = 7919  # As in language.c.
SHORT = 32  # Tokens that NumPy checks. Longer runs must agree with runs of this many.
TOLERANCE = 0.05  # Of the logits' length. Activations in 8 bits would pass, and a fault gives 1.
BEGAN = time.perf_counter()

Ask = Callable[..., Any]


class Failure(Exception):
    pass


def note(text: str) -> None:
    print(f"[{time.perf_counter() - BEGAN:5.1f} s] {text}", file=sys.stderr, flush=True)


def run(*command: object) -> str:
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
    if done.returncode:
        raise Failure(f"{command[0]} failed:\n{done.stderr[-2000:]}")
    return done.stdout


@contextlib.contextmanager
def session(options: argparse.Namespace, backend: str, *rest: object) -> Iterator[Ask]:
    """A new process of language.c."""
    command = [LANGUAGE, backend, options.device, options.folder / "programs", *rest]
    pipe = subprocess.PIPE
    with subprocess.Popen(list(map(str, command)), stdin=pipe, stdout=pipe, bufsize=0) as process:

        def ask(*request: object) -> Any:
            assert process.stdin
            with contextlib.suppress(BrokenPipeError):
                process.stdin.write(f"{' '.join(map(str, request))}\n".encode())
            if not (answer := answers.readline()):
                raise Failure(f"{request} failed with status {process.wait()}")
            return json.loads(answer)

        assert process.stdout
        with open(process.stdout.fileno(), closefd=False) as answers:
            yield ask


class Subject:
    """One model's file, imported, with what NumPy and llama.cpp make of it."""

    def __init__(self, options: argparse.Namespace, name: str, pool: ThreadPoolExecutor) -> None:
        shape, _, mix = name.partition(":")
        self.options, self.model = options, Model(SHAPES[shape], mix or MIXES[0])
        self.name = f"{shape}-{self.model.mix}"
        self.file = options.folder / f"{self.name}.gguf"
        self.folder = options.folder / self.name
        self.context = max(options.depth + options.decode, options.prompt, SHORT + 1)
        tokens = np.arange(1, SHORT + 2) * TOKEN_STEP % self.model.shape.vocabulary
        if not self.file.exists():
            self.model.write(self.file)
            note(f"{self.name}: written")
        self.expected = pool.submit(lambda: QuickReference(self.model, self.file).logits(tokens))
        # Its first run compiles shaders.
        pool.submit(self.llama_bench, 1)
        run(
            KILN,
            "import",
            self.file,
            "--out",
            self.folder,
            "--name=model",
            "--context",
            self.context,
        )

    def llama_bench(self, repeats: int) -> dict[str, tuple[str, float]]:
        options, rates = self.options, {}
        if not options.llama_bench:
            return {}
        cases = [["-p", options.prompt, "-n", options.decode]]
        cases += [["-p", 0, "-n", options.decode, "-d", options.depth]] if options.depth else []
        for case in cases:
            common = ["-m", self.file, "-fa", 1, "-r", repeats, "-o", "json"]
            for row in json.loads(run(options.llama_bench, *common, *case)):
                kind = "prompt" if row["n_prompt"] else "deep" if row["n_depth"] else "decode"
                peer = f"llama.cpp on {row['gpu_info'] or 'the CPU'}"
                rates[kind] = peer, statistics.median(row["samples_ts"])
        return rates


class Trial:
    """One model on one back end, with its tables built and its programs in the cache."""

    def __init__(self, subject: Subject, backend: str, device: dict[str, str]) -> None:
        self.subject, self.options, self.backend = subject, subject.options, backend
        self.name, self.device = f"{subject.name}, {backend}", device
        folder = subject.folder / backend
        self.tables = folder / "model.so"
        only = [
            "--backends",
            backend,
            "--classes",
            device["class"],
            "--storages=dense",
            "--samples",
        ]
        run(KILN, "generate", subject.folder / "model.yaml", "--name=model", "--out", folder, *only)
        note(f"{self.name}: generated")
        flags = ["-shared", "-fPIC", "-DKILN_NO_OPENCL", "-I", ROOT / "runtime/include"]
        run(os.environ.get("CC", "cc"), *flags, folder / "model.c", "-o", self.tables)
        note(f"{self.name}: tables compiled")
        with self.session("plain") as ask:
            ask("prepare", subject.context)
            ask("time", 0, 1, 1)
        note(f"{self.name}: programs compiled")

    def session(self, mode: str) -> contextlib.AbstractContextManager[Ask]:
        return session(self.options, self.backend, mode, self.tables, self.subject.file)

    def report(self, case: str, unit: str, ours: float, peer: tuple[str, float] | None) -> None:
        theirs = f"{peer[0]} | {peer[1]:.5g} | {ours / peer[1]:#.3g}" if peer else " | | "
        print(f"| {self.name}, {case} | {unit} | {ours:.5g} | {theirs} |", flush=True)

    def check(self, ask: Ask) -> None:
        """Leaves the cache filled to the depth."""

        def logits(position: int, length: int, count: int = 1) -> np.ndarray:
            ask("time", position, length, count)
            return np.array(ask("logits").split(), float)

        def in_pieces(end: int, length: int) -> np.ndarray:
            first = end % length or length
            ask("time", 0, first, 1)
            return logits(first, length, (end - first) // length)

        expected, options = self.subject.expected.result(), self.options
        pairs = {
            "the first token": (logits(0, 1), expected[0]),
            "a short prompt": (logits(0, SHORT), expected[SHORT - 1]),
            "a token after it": (logits(SHORT, 1), expected[SHORT]),
        }
        if options.prompt:
            pairs["the prompt"] = logits(0, options.prompt), in_pieces(options.prompt, SHORT)
        if options.depth:
            whole = in_pieces(options.depth + 1, options.prompt or SHORT)
            pairs["a token at depth"] = logits(options.depth, 1), whole
        errors = {k: np.linalg.norm(a - b) / np.linalg.norm(b) for k, (a, b) in pairs.items()}
        summary = ", ".join(f"{name} {error:.1e}" for name, error in errors.items())
        if not all(error < TOLERANCE for error in errors.values()):
            raise Failure(f"wrong logits; relative errors: {summary}")
        note(f"{self.name}: relative errors: {summary}")

    def measure(self, peer: dict[str, tuple[str, float]]) -> None:
        options, subject = self.options, self.subject

        def rate(position: int, length: int, count: int) -> float:
            times: list[float] = []
            while len(times) < 9 and sum(times) < options.seconds:
                times.append(ask("time", position, length, count))
            return length * count / statistics.median(times)

        start = time.perf_counter()
        with self.session("plain") as ask:
            memory = ask("prepare", subject.context)
            ask("time", 0, 1, 1)
            warm = time.perf_counter() - start
            self.check(ask)
            decode = rate(0, 1, options.decode)
            self.report(f"decode of {options.decode}", "tokens/s", decode, peer.get("decode"))
            if options.depth:
                case, deep = f"decode at {options.depth}", rate(options.depth, 1, options.decode)
                self.report(case, "tokens/s", deep, peer.get("deep"))
                self.report(case, "tokens/s", deep, ("from empty", decode))
            if options.prompt:
                prompt = rate(0, options.prompt, 1)
                self.report(f"prompt of {options.prompt}", "tokens/s", prompt, peer.get("prompt"))
            copies = (
                self.device["class"] == "cpu" and self.backend == "opencl" and not options.quick
            )
            traffic = decode * subject.model.bytes_per_token() / 1e9
            self.report("decode", "GB/s", traffic, ("a copy", ask("copy")) if copies else None)

        cache = subject.model.cache_bytes(subject.context)
        weights, file = memory["persistent"] - cache, subject.file.stat().st_size
        self.report("weights on the device", "MB", weights / 1e6, ("the file", file / 1e6))
        self.report(f"cache for {subject.context}", "MB", cache / 1e6, None)
        self.report(f"activations for {subject.context}", "MB", memory["activations"] / 1e6, None)
        self.report("warm start", "s", warm, None)

    def profile(self) -> None:
        """Device time by kind of step. The gaps between dispatches include the profiler's own."""
        options = self.options
        cases = {"decode": (options.decode // 2, 1)}
        cases |= {f"decode at {options.depth}": (options.depth, 1)} if options.depth else {}
        cases |= {f"prompt of {options.prompt}": (0, options.prompt)} if options.prompt else {}
        with self.session("profiling") as ask:
            ask("prepare", self.subject.context)
            for case, (position, length) in cases.items():
                dispatches = ask("profile", position, length)
                kinds = collections.defaultdict(list)
                for steps, variant, start, end in dispatches:
                    kinds[f"{re.sub(r'[0-9]+', 'N', steps)}: {variant}"].append((end - start) / 1e3)
                busy = sum(map(sum, kinds.values()))
                span = (dispatches[-1][3] - dispatches[0][2]) / 1e3
                print(f"\n{self.name}, {case}: {len(dispatches)} dispatches", end=" ")
                print(f"take {busy:.0f} us, and {span:.0f} us with the gaps")
                for kind, times in kinds.items():
                    print(f"{sum(times):10.1f} us = {len(times):3} x {np.mean(times):8.1f}  {kind}")


def read_options() -> argparse.Namespace:
    layout = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=layout)
    names = [*SHAPES, *(f"{shape}:{mix}" for shape in SHAPES for mix in MIXES)]
    parser.add_argument("folder", type=lambda text: Path(text).resolve())
    parser.add_argument("models", nargs="+", choices=names, metavar="MODEL", help=" ".join(names))
    parser.add_argument("--backends", type=lambda text: text.split(","), default=["opencl"])
    parser.add_argument("--device", default="", help="its number, or part of its name")
    parser.add_argument("--decode", type=int, default=128, help="tokens to decode")
    parser.add_argument("--prompt", type=int, default=512, help="tokens of the prompt; 0 for none")
    parser.add_argument("--depth", type=int, default=4096, help="of the second decode; 0 for none")
    parser.add_argument("--seconds", type=float, default=0.5, help="to repeat each case for")
    parser.add_argument("--llama-bench", help="llama.cpp's program, to run on the same files")
    parser.add_argument("--profile", action="store_true", help="time each kind of step too")
    parser.add_argument("--quick", action="store_true", help="small sizes, to test this script")
    options = parser.parse_args()
    if options.quick:
        options.decode, options.prompt, options.depth = 4, 40, 70
    return options


def main() -> int:
    options = read_options()
    options.folder.mkdir(parents=True, exist_ok=True)
    failed = []

    @contextlib.contextmanager
    def carrying_on(name: str) -> Iterator[None]:
        try:
            yield
        except Failure as failure:
            note(f"{name}: {failure}")
            failed.append(name)

    def describe(backend: str) -> dict[str, str]:
        with session(options, backend, "plain", "", "") as ask:
            return ask("device")

    def make_trial(subject: Future[Subject], backend: str) -> Trial:
        return Trial(subject.result(), backend, devices[backend].result())

    # Jobs wait for each other, so each needs a thread.
    with ThreadPoolExecutor(len(options.models) * (3 + 2 * len(options.backends))) as pool:
        devices = {backend: pool.submit(describe, backend) for backend in options.backends}
        subjects = {name: pool.submit(Subject, options, name, pool) for name in options.models}
        jobs = {
            (name, backend): pool.submit(make_trial, subject, backend)
            for name, subject in subjects.items()
            for backend in options.backends
        }
        trials = collections.defaultdict(list)
        for (name, backend), job in jobs.items():
            with carrying_on(f"{name}, {backend}"):
                trial = job.result()
                trials[trial.subject].append(trial)

    for line in dict.fromkeys(t.device["name"] for each in trials.values() for t in each):
        print(f"Device: {line}")
    print("\n| Case | Unit | Kiln | Peer | Peer's | Kiln / peer |\n|---|---|--:|---|--:|--:|")
    for subject, each in trials.items():
        peer = {}
        with carrying_on(f"{subject.name}, llama.cpp"):
            peer = subject.llama_bench(3)
        for trial in each:
            with carrying_on(trial.name):
                trial.measure(peer)
    for trial in (trial for each in trials.values() for trial in each if options.profile):
        with carrying_on(trial.name):
            trial.profile()
    note(f"failed: {'; '.join(failed)}" if failed else "done")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
