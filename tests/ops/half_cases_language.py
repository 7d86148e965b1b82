"""test_halves.py's cases for the ops of language models. They need NumPy alone."""

import numpy as np
import test_transformer as references
from half_cases import blend, case
from harness import rand


def q4_0(rows):
    """The blocks of a matrix with 64 columns, and its weights."""
    scales = rand(rows, 2, 1, low=-0.02, high=0.02).astype("<f2")
    pairs = rand(rows, 2, 16, low=0, high=256, dtype="u1")
    weights = (np.dstack([pairs & 15, pairs >> 4]) - 8.0) * scales.astype("f8")
    return np.dstack([scales.view("u1"), pairs]).reshape(rows, -1), weights.reshape(rows, -1)


def gated(gate, up):
    return gate / (1 + np.exp(-gate)) * up


def swiglu(first, other):
    gate, up = first(3, 37), other(3, 37)
    return {"gate": gate, "up": up, "expect": gated(gate, up)}


def block_matmul(x):
    return {"src": x, "weights": BLOCKS, "expect": x @ WEIGHTS.T}


def block_swiglu(x):
    """The squares of large inputs pass the largest half, in the norm."""
    normed = x / np.sqrt((x**2).mean(-1, keepdims=True) + 1e-5)
    expect = gated(normed @ WEIGHTS.T, normed @ WEIGHTS[::-1].T)
    matrices = {"weights": BLOCKS, "weights2": BLOCKS[::-1].copy()}
    return {"src": x, **matrices, "gain": np.ones(64), "expect": expect}


def rotary_cache(draw):
    given = references.projection() | {"src": draw(3, 64), "k_gain": np.ones(8), "position": 2}
    return {**given, "expect": references.rotary_cache(**given), "floor": 1e-3}


def cached_attention(first, other):
    """Large scores pass the largest half."""
    q, k, v = first(2, 4, 16), first(2, 6, 16), other(2, 6, 16)
    expect, floor = (references.cached_attention(q, k, each, 3) for each in (v, abs(v)))
    return {"q": q, "k": k, "v": v, "position": 3, "expect": expect, "floor": floor}


BLOCKS, WEIGHTS = q4_0(20)
ROWS = np.int32([19, 0, 7])
case("block_gather", lambda _: {"weights": BLOCKS, "indices": ROWS, "expect": WEIGHTS[ROWS]})
blend("block_matmul", block_matmul, 2, 64)
blend("block_swiglu", block_swiglu, 2, 64)
blend("rotary", lambda x: {"src": x, "position": 9, "expect": references.rotary(x, 9)}, 3, 2, 8)
case("rotary_cache", rotary_cache)
case("cached_attention", cached_attention, 2)
case("swiglu", swiglu, 2)
