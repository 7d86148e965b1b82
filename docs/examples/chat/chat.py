#!/usr/bin/env python3
"""Talks with SmolLM2. An empty line starts afresh, Ctrl-C cuts an answer short, and Ctrl-D ends."""

import argparse
import io
import sys
from collections.abc import Iterator
from pathlib import Path

import assemble
import kiln
import numpy as np
from tokenizers import CompiledTokenizer, Tokenizer

SYSTEM = "You are a helpful AI assistant named SmolLM, trained by Hugging Face"
TOP_K, TOP_P = 40, 0.9
LEAST_ROOM = 24  # Tokens: the markers of the system prompt and of a turn, and a few words.


class Model:
    """The imported pipeline, and the tokens that its cache holds."""

    def __init__(self, context: kiln.Context, weights: Path) -> None:
        self.op = kiln.Op(context, "llm", "model")
        self.op.load_weights(weights)
        self.op.set(tokens=np.zeros(1, np.int32))
        self.logits = self.op.output("logits")
        self.cached: list[int] = []

    def predict(self, tokens: list[int]) -> np.ndarray:
        """The logits after these. It runs only those from where the cache differs."""
        same, most = 0, min(len(self.cached), len(tokens) - 1)
        while same < most and self.cached[same] == tokens[same]:
            same += 1
        del self.cached[same:]
        self.op.set(tokens=np.array(tokens[same:], np.int32), position=same)
        self.op.run()
        self.cached += tokens[same:]
        return self.logits.read()


def sample(logits: np.ndarray, temperature: float, random: np.random.Generator) -> int:
    best = np.argpartition(-logits, TOP_K)[:TOP_K]
    best = best[np.argsort(-logits[best])]
    if temperature <= 0:
        return int(best[0])
    odds = np.exp((logits[best] - logits[best[0]]).astype(float) / temperature)
    odds[np.cumsum(odds) - odds > TOP_P * odds.sum()] = 0
    return int(random.choice(best, p=odds / odds.sum()))


class Chat:
    def __init__(self, model: Model, tokenizer: CompiledTokenizer, context: int) -> None:
        self.model, self.tokenizer, self.context = model, tokenizer, context
        self.start, self.end = map(tokenizer.token_to_id, ("<|im_start|>", "<|im_end|>"))
        self.closing = [self.end, *tokenizer.encode("\n").ids]
        self.system = self.opening("system", SYSTEM) + self.closing
        self.turns: list[list[int]] = []  # Each is a question and its answer, less the closing.

    def opening(self, role: str, text: str = "") -> list[int]:
        """Markers that a user types stay text."""
        encoded = self.tokenizer.encode(f"{role}\n{text}", encode_special_tokens=True)
        return [self.start, *encoded.ids]

    def tokens(self) -> list[int]:
        closed = [token for turn in self.turns for token in turn + self.closing]
        return self.system + closed[: -len(self.closing)]

    def make_room(self, wanted: int) -> Iterator[str]:
        """Frees half of the context at once, since what is kept must be run again."""
        if len(self.turns) > 1 and len(self.tokens()) + wanted > self.context:
            while len(self.turns) > 1 and len(self.tokens()) > self.context // 2:
                del self.turns[0]
            yield "\n[The context is nearly full, so the oldest turns are forgotten.]\n"

    def answer(
        self, question: str, temperature: float, random: np.random.Generator
    ) -> Iterator[str]:
        """In pieces that are whole characters."""
        turn = self.opening("user", question) + self.closing + self.opening("assistant")
        if len(self.system + turn) >= self.context:
            yield f"[That is too long: the context holds {self.context} tokens.]"
            return
        self.turns.append(turn)
        stream = self.tokenizer.decode_stream(skip_special_tokens=True)
        yield from self.make_room(self.context // 4)
        while True:
            yield from self.make_room(0)
            if len(self.tokens()) > self.context:
                yield "\n[The context is full.]"
                return
            token = sample(self.model.predict(self.tokens()), temperature, random)
            if token == self.end:
                return
            turn.append(token)
            yield stream.step(token) or ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, parents=[assemble.OPTIONS])
    parser.add_argument("--device", help="a number from `kiln-run devices`, or part of a name")
    parser.add_argument("--temperature", type=float, default=0.4, help="0 takes the likeliest")
    parser.add_argument("--seed", type=int)
    options = parser.parse_args()
    if options.seed is not None and options.seed < 0:
        parser.error("--seed cannot be negative")
    if not options.temperature >= 0:
        parser.error("--temperature must be 0 or more")
    tokenizer = Tokenizer.from_file(assemble.checkpoint(options) / "tokenizer.json").compile()
    least = len(tokenizer.encode(SYSTEM).ids) + LEAST_ROOM
    if options.context < least:
        parser.error(f"--context must be at least {least}, to hold the system prompt and a turn")
    library, weights = assemble.everything(options)

    context = kiln.Context(library, options.backend, options.device, options.folder / "programs")
    chat = Chat(Model(context, weights), tokenizer, options.context)
    random = np.random.default_rng(options.seed)
    print(f"Preparing {context.device}, which compiles the kernels the first time...", flush=True)
    chat.model.predict(chat.system)
    print(__doc__)
    for stream in (sys.stdin, sys.stdout):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    while True:
        try:
            question = input("\n> ").strip()
        except (EOFError, KeyboardInterrupt):
            return print()
        if not question:
            chat.turns.clear()
            print("[A new conversation.]")
            continue
        try:
            for piece in chat.answer(question, options.temperature, random):
                print(piece, end="", flush=True)
        except KeyboardInterrupt:
            pass
        print()


if __name__ == "__main__":
    try:
        main()
    except (kiln.Error, OSError) as error:
        sys.exit(f"chat: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
