#!/usr/bin/env python3
"""Times std/rotary_cache and std/cached_attention, in microseconds a layer.

A pipeline has one of each for every layer, with caches of its own, so that long contexts do not
stay in the processor's cache. Each attention takes the last one's result as its queries. The first
one's result is checked against NumPy before each case is timed, as layers.py times.
KILN_TEST_BACKEND may name a back end.
"""

from __future__ import annotations

import argparse
import functools
import json
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from layer_kiln import Block, batch, native, set_argument
from layers import microseconds

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "ops"))
from test_transformer import cached_attention, rotary_cache


def pipeline(heads: int, key_heads: int, size: int, context: int, layers: int) -> dict:
    """Its two dims let either op run alone."""
    steps: list[dict] = []
    state: dict[str, dict] = {}
    for i in range(layers):
        k, v = f"k{i}", f"v{i}"
        state |= dict.fromkeys((k, v), {"shape": [key_heads, context, size], "of": "half"})
        write = {"src": "qkv", "keys": k, "values": v, "position": "position", "dst": f"turned{i}"}
        attend = {"q": f"q{i}", "k": k, "v": v, "position": "position", "dst": f"q{i + 1}"}
        steps += [{"op": "std/rotary_cache", "with": write}]
        steps += [{"op": "std/cached_attention", "with": attend}]
    return {
        "kiln": 1,
        "pipeline": "caches",
        "precision": "f32",
        "dims": {name: {"min": 0, "max": context} for name in ("written", "asked")},
        "inputs": {
            "qkv": {"type": "tensor", "shape": ["written", (heads + 2 * key_heads) * size]},
            "q0": {"type": "tensor", "shape": ["asked", heads, size]},
            "position": {"type": "int"},
        },
        "state": state,
        "steps": steps,
        "outputs": {"first": "q1", "last": f"q{layers}"},
    }


class Layers:
    """The pipeline, with full caches."""

    def __init__(self, heads: int, key_heads: int, size: int, context: int, count: int) -> None:
        on = SimpleNamespace(precision="f32", storage="dense", variant=None, unfused=False)
        on.device_class = native.device().device_class
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "caches.yaml")
            path.write_text(json.dumps(pipeline(heads, key_heads, size, context, count)))
            tables = native.compile_specs(
                (str(path),), None, "f32", "dense", classes=(on.device_class,)
            )
        self.op, self.count = native.create_op(tables[-1], on), count
        dice = np.random.default_rng(0)
        self.qkv = dice.standard_normal((context, (heads + 2 * key_heads) * size), np.float32)
        self.q = dice.standard_normal((context, heads, size), np.float32)
        self.blocks = {name: Block(self.q.size, "f4") for name in ("q0", "first", "last")}
        self.blocks["qkv"] = Block(self.qkv.size, "f4")
        self.blocks["qkv"].write(self.qkv)
        self.blocks["q0"].write(self.q)
        self.aim(context, 0, 0)
        batch(self.op, 1)()
        empty = np.zeros((key_heads, context, size), "f2")
        self.caches = rotary_cache(self.qkv, empty, empty)

    def aim(self, written: int, asked: int, position: int) -> None:
        for name, block in self.blocks.items():
            shape = self.qkv[:written].shape if name == "qkv" else self.q[:asked].shape
            set_argument(self.op, name, block.tensor(shape))
        set_argument(self.op, "position", position)
        native.prepare(self.op)

    def time(self) -> float:
        return microseconds(functools.partial(batch, self.op)) / self.count

    def time_attention(self, asked: int, position: int) -> float:
        self.aim(0, asked, position)
        q = self.q[:asked]
        self.blocks["first"].write(np.full_like(q, np.nan))
        batch(self.op, 1)()
        expected = cached_attention(q, self.caches["keys"], self.caches["values"], position)
        error = self.blocks["first"].read(np.empty_like(q)) - expected
        assert np.linalg.norm(error) < 2e-3 * np.linalg.norm(expected), "the result is wrong"
        return self.time()

    def time_rotary(self, written: int) -> float:
        self.aim(written, 0, 0)
        return self.time()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shapes", nargs="+", default=["32,8,64", "32,8,128"], metavar="H,G,D")
    parser.add_argument("--contexts", nargs="+", type=int, default=[128, 512, 4096])
    parser.add_argument("--prompt", type=int, default=512)
    parser.add_argument("--layers", type=int, default=16)
    options = parser.parse_args()
    context = max(*options.contexts, options.prompt)
    print(native.device().name, native.BACKEND)
    for shape in options.shapes:
        heads, key_heads, size = map(int, shape.split(","))
        layers = Layers(heads, key_heads, size, context, options.layers)
        print(f"{heads} heads of {size}, and {key_heads} of keys")
        for tokens in (1, options.prompt):
            print(f"  rotary_cache of {tokens:<6} {layers.time_rotary(tokens):9.1f}")
        for keys in options.contexts:
            taken = layers.time_attention(1, keys - 1)
            rate = 4 * keys * key_heads * size / taken / 1e3
            print(f"  decode with {keys:<10} {taken:9.1f} {rate:8.1f} GB/s")
        print(f"  prompt of {options.prompt:<12} {layers.time_attention(options.prompt, 0):9.1f}")
        native.release("op_destroy", layers.op)


if __name__ == "__main__":
    main()
