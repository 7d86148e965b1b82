"""std/attention against NumPy, in each variant that the driver can run."""

import unittest

import native
import numpy as np
from harness import EVERYTHING, Config, View, check, halves, main, rand, refuses, spec, sweep

LOWEST = np.finfo(np.float32).min
TILED = "tiled_64 tiled_96 tiled_128 tiled_160 tiled_256 tiled_few tiled_small"
TILED += " lean_64 lean_96 lean_128 lean_few"
PORTABLE = "default cpu " + " ".join(f"{name}:local_memory" for name in TILED.split())
TENSOR_CORES = "mma_64:sm80 wgmma_32:wgmma"
BY_POSITION = (0, 2, 1, 3)  # Heads side by side in memory, as a projection leaves them.
GATED = """
kiln: 1
pipeline: gated
inputs:
  q: {type: tensor, shape: [1, 2, 3, 12]}
  k: {type: tensor, shape: [1, 1, 520, 12]}
  v: {type: tensor, shape: [1, 1, 520, 12]}
  gate: {type: tensor, shape: [2, 3, 12]}
steps:
  - {op: std/attention, with: {q: q, k: k, v: v, dst: mixed}}
  - {op: std/mul, with: {a: mixed, b: gate, dst: dst}}
outputs: [dst]
"""


def attention(q, k, v, mask=None, scale=None, causal=False, position=0, fill=-np.inf, unseen=0.0):
    if q.ndim > 2:
        k, v = (np.repeat(x, q.shape[-3] // k.shape[-3], -3) for x in (k, v))
    scores = q.astype("f8") @ k.astype("f8").swapaxes(-1, -2) * (scale or q.shape[-1] ** -0.5)
    if mask is not None:
        scores = np.where(mask, scores, fill) if mask.dtype == bool else scores + mask
    if causal:
        queries, keys = scores.shape[-2:]
        scores = np.where(np.tri(queries, keys, position, bool), scores, -np.inf)
    top = scores.max(-1, keepdims=True, initial=-np.inf)
    with np.errstate(invalid="ignore"):
        weights = np.exp(scores - top)
        return np.where(top == -np.inf, unseen, weights / weights.sum(-1, keepdims=True) @ v)


def operands(heads, queries, keys, size, key_heads=None, value_size=None, batch=(2,)):
    shared = (*batch, key_heads or heads, keys)
    return {
        "q": rand(*batch, heads, queries, size),
        "k": rand(*shared, size),
        "v": rand(*shared, value_size or size),
    }


def every_variant(expect=attention, runs="default cpu", runs_in_halves="default", **args):
    """Tensor cores run too, in halves, where the device has them. PoCL takes minutes to build the
    tiled kernels, so it leaves them to other drivers."""
    device = native.device()
    is_slow = device.device_class == "cpu" and native.BACKEND == "opencl" and not EVERYTHING
    but = TILED if is_slow and "Oclgrind" not in device.name else ""
    if device.device_class != "cpu":
        but = "cpu"  # A GPU would set aside its private memory for every possible work-item.
    # A result is a mean of values near 1, and is as exact as those are.
    sweep("std/attention", expect, 0, floor=0.5, runs=runs, but=but, **args)
    if "sm80" in device.features:
        among = {"classes": ["nvidia"], "precisions": ["mixed"], "storages": ["dense"]}
        sweep("std/attention", expect, 1, among, floor=0.5, runs=runs_in_halves, but=TILED, **args)


class Shapes(unittest.TestCase):
    def test_ragged_sizes_and_grouped_heads(self):
        given = operands(4, 49, 197, 26, key_heads=2, value_size=19)
        every_variant(**given, runs=PORTABLE, runs_in_halves=TENSOR_CORES)

    def test_one_query_and_one_key(self):
        every_variant(**operands(3, 1, 1, 1))

    def test_wide_heads(self):
        for size, value_size in [(40, 40), (72, 80), (128, 128), (160, 24), (256, 250)]:
            with self.subTest(size=size):
                every_variant(**operands(1, 70, 77, size, value_size=value_size, batch=()))

    def test_heads_past_every_tile(self):
        every_variant(**operands(1, 3, 5, 300, batch=()), runs="default")

    def test_long_keys_are_split_among_work_groups(self):
        every_variant(**operands(4, 1, 1100, 32, key_heads=1, batch=()), mask=rand(1100))

    def test_ranks(self):
        every_variant(q=rand(5, 8), k=rand(9, 8), v=rand(9, 8))
        every_variant(**operands(2, 5, 9, 8, batch=(2, 3)), mask=rand(3, 1, 5, 9))

    def test_empty_axes(self):
        for queries, keys in [(0, 3), (3, 0)]:
            every_variant(**operands(2, queries, keys, 8))

    def test_strided_views(self):
        given = operands(3, 20, 70, 16)
        views = {name: View(x, order=BY_POSITION, gap=8) for name, x in given.items()}
        every_variant(**views, dst=View(order=BY_POSITION))
        views = {name: View(x, order=(0, 1, 3, 2), offset=1) for name, x in given.items()}
        mask = View(rand(20, 70), order=(1, 0))
        every_variant(**views, mask=mask, dst=View(order=(3, 2, 1, 0), offset=1))


class Masks(unittest.TestCase):
    def test_each_axis_broadcasts(self):
        for shape in [(2, 1, 1, 72), (4, 20, 72), (2, 1, 20, 1), ()]:
            with self.subTest(shape=shape):
                every_variant(**operands(4, 20, 72, 16, key_heads=2), mask=rand(*shape))

    def test_causal(self):
        for queries, keys, position in [(150, 150, 0), (70, 150, 80), (150, 70, 0), (9, 9, -4)]:
            with self.subTest(queries=queries, keys=keys):
                given = operands(2, queries, keys, 16, key_heads=1, batch=())
                every_variant(**given, causal=True, position=position)

    def test_a_cache_is_not_read_past_its_end(self):
        given = {name: halves(*x.shape) for name, x in operands(2, 3, 700, 16).items()}
        expected = attention(**given, causal=True, position=600)
        given["k"][..., 603:, :] = given["v"][..., 603:, :] = np.nan
        every_variant(lambda **_: expected, **given, causal=True, position=600)

    def test_rows_with_every_key_hidden(self):
        hidden = np.arange(600) < np.array([0, 1, 300, 599, 600])[:, None]
        given = operands(2, 5, 600, 16, batch=())
        for low in (-np.inf, LOWEST):
            mask = View(np.where(hidden, low, 0).astype("f4"), dtype=np.float32)
            every_variant(**given, mask=mask)
            every_variant(**given, mask=~hidden, fill=low, unseen=np.nan)

    def test_scores_past_the_range_of_exp(self):
        for scale in (40.0, -0.5):
            every_variant(**operands(2, 9, 100, 16), scale=scale, tol=20)


class Uses(unittest.TestCase):
    def test_halves_and_the_storages_of_phones(self):
        given = operands(2, 9, 21, 10, key_heads=1, value_size=6)
        for on in (Config("cpu", "mixed"), Config("mali", "mixed", "image2d")):
            check("std/attention", attention, on, floor=0.5, **given, mask=rand(9, 21))

    def test_fixed_shapes_and_linked_code(self):
        gated = spec(GATED, "gated")
        given = operands(2, 3, 520, 12, key_heads=1, batch=(1,)) | {"gate": rand(2, 3, 12)}

        def expect(gate, **others):
            return attention(**others) * gate

        for on in (Config(), Config(precision="mixed"), Config("mali")):
            result = check(gated, expect, on, floor=0.5, **given)
            self.assertEqual(
                {dispatch.steps for dispatch in result.dispatches}, {"std/attention + std/mul"}
            )

    def test_small_enough_for_oclgrind(self):
        given = operands(2, 9, 70, 10, key_heads=1, value_size=12, batch=())
        every_variant(**given, mask=rand(9, 70), causal=True, position=58, runs=PORTABLE)


class Refusals(unittest.TestCase):
    def test_shapes_that_do_not_fit(self):
        for changed, message in [
            ({"q": rand(8)}, "at least two axes"),
            ({"k": rand(2, 4, 7, 6)}, "agree in their last axis"),
            ({"v": rand(2, 4, 6, 8)}, "k and v must agree"),
            ({"q": rand(3, 4, 5, 8)}, "before the heads"),
            ({"q": rand(2, 6, 5, 8)}, "must divide"),
            ({"mask": rand(7, 5)}, "mask must broadcast"),
            ({"unseen": 1.0}, "unseen must be 0 or NaN"),
        ]:
            refuses("std/attention", message, **operands(4, 5, 7, 8) | changed)


if __name__ == "__main__":
    main()
