"""The rotary embedding, attention over a cache and the gated activation, against NumPy."""

import unittest

import native
import numpy as np
from harness import Config, View, check, halves, kept, main, only_on, rand, refuses, spec
from test_attention import attention

FIXED = """
kiln: 1
pipeline: fixed
dims:
  tokens: {{max: {most}}}
inputs:
  q: {{type: tensor, shape: [tokens, {heads}, {size}]}}
  k: {{type: tensor, of: half, shape: [{key_heads}, {context}, {size}]}}
  v: {{type: tensor, of: half, shape: [{key_heads}, {context}, {size}]}}
  position: {{type: int}}
steps:
  - {{op: std/cached_attention, with: {{q: q, k: k, v: v, position: position, dst: dst}}}}
outputs: [dst]
"""
LAYER = """
kiln: 1
pipeline: layer
precision: f32
dims:
  tokens: {{max: 70}}
inputs:
  qkv: {{type: tensor, shape: [tokens, {width}]}}
  position: {{type: int}}
state:
  keys: {{shape: [{key_heads}, {context}, {size}], of: half}}
  values: {{shape: [{key_heads}, {context}, {size}], of: half}}
steps:
  - op: std/rotary_cache
    with: {{src: qkv, keys: keys, values: values, position: position, dst: q}}
  - {{op: std/cached_attention, with: {{q: q, k: keys, v: values, position: position, dst: heads}}}}
  - {{op: std/reshape, with: {{src: heads, shape: [tokens, {joined}], dst: joined}}}}
  - {{op: std/softmax, with: {{src: joined, dst: dst}}}}
outputs: [dst]
"""


def rotary(src, position=0, base=1e4, rotated=0, neighbours=True, scale=1.0, divisors=1.0):
    pairs = (rotated or src.shape[-1]) // 2
    i = np.arange(pairs)
    first, second = (2 * i, 2 * i + 1) if neighbours else (i, i + pairs)
    angles = (
        (position + np.arange(len(src)))[:, None, None] * scale * base ** (-i / pairs) / divisors
    )
    dst = src.astype("f8")
    turned = (dst[..., first] + 1j * dst[..., second]) * np.exp(1j * angles)
    dst[..., first], dst[..., second] = turned.real, turned.imag
    return dst


def rotary_cache(src, keys, values, position=0, q_gain=None, k_gain=None, epsilon=1e-6, **how):
    def turned(x, gain):
        if gain is not None:
            x = x / np.sqrt(np.mean(x * x, -1, keepdims=True) + epsilon) * gain
        return rotary(x, position, **how)

    heads = src.astype("f8").reshape(len(src), -1, keys.shape[-1])
    q, k, v = np.split(heads, [-2 * len(keys), -len(keys)], 1)
    keys, values = keys.copy(), values.copy()
    keys[:, position : position + len(src)] = turned(k, k_gain).swapaxes(0, 1)
    values[:, position : position + len(src)] = v.swapaxes(0, 1)
    return {"dst": turned(q, q_gain), "keys": keys, "values": values}


def cached_attention(q, k, v, position=0, scale=None):
    k, v = (x[:, : position + len(q)] for x in (k, v))
    return attention(q.swapaxes(0, 1), k, v, None, scale, True, position).swapaxes(0, 1)


def projection(tokens=3, heads=4, key_heads=2, size=8, context=7):
    caches = {name: halves(key_heads, context, size) for name in ("keys", "values")}
    return {"src": rand(tokens, (heads + 2 * key_heads) * size), **caches}


def filled(tokens, heads, key_heads, size, position, context=None):
    """Operands of attention whose caches hold NaN past the last token."""
    k, v = (halves(key_heads, context or position + tokens + 5, size) for _ in "kv")
    k[:, position + tokens :] = v[:, position + tokens :] = np.nan
    return {"q": rand(tokens, heads, size), "k": k, "v": v, "position": position}


class Swiglu(unittest.TestCase):
    def test_gates_of_any_size(self):
        def expect(gate, up):
            return gate / (1 + np.exp(-gate.astype("f8"))) * up

        gate = rand(3, 37, low=-8, high=8)
        gate[0, :4] = -700, 700, 0, -30
        check("std/swiglu", expect, gate=gate, up=rand(3, 37))


class Rotary(unittest.TestCase):
    def test_pairs_and_partial_heads(self):
        for size, rotated in [(16, 0), (6, 0), (21, 8), (16, 10)]:
            for neighbours in (True, False):
                given = {"src": rand(3, 2, size), "rotated": rotated, "neighbours": neighbours}
                check("std/rotary", rotary, **given, position=5)

    def test_views_halves_and_the_storages_of_phones(self):
        src = rand(3, 2, 10)
        check("std/rotary", rotary, src=View(src, order=(1, 0, 2), offset=1), neighbours=False)
        check("std/rotary", rotary, Config("mali", "mixed", "image2d"), src=src, neighbours=False)

    def test_far_positions_keep_their_angles(self):
        divisors = View(rand(64, low=0.3, high=32), dtype=np.float32)
        for position in (100_000, 2**31 - 3):
            given = {"src": rand(2, 1, 128), "position": position, "base": 5e5}
            check("std/rotary", rotary, **given)
            check("std/rotary", rotary, **given, divisors=divisors, scale=0.25, neighbours=False)

    def test_refusals(self):
        for changed, message in [
            ({"position": -1}, "cannot be negative"),
            ({"rotated": 3}, "even number"),
            ({"rotated": 10}, "even number"),
            ({"base": 0.0}, "base must be"),
            ({"scale": np.nan}, "scale must be"),
            ({"divisors": rand(8)}, "one number for each pair"),
        ]:
            refuses("std/rotary", message, src=rand(2, 3, 8), **changed)


class RotaryCache(unittest.TestCase):
    def test_only_the_tokens_places_change(self):
        for position in (0, 4):
            check("std/rotary_cache", rotary_cache, **projection(), position=position)

    def test_norms_of_heads(self):
        for tokens, rotated in [(1, 0), (9, 20)]:
            given = projection(tokens, size=40, context=12) | {"rotated": rotated, "position": 2}
            given["epsilon"] = 0.5
            for gains in ({"q_gain": rand(40), "k_gain": rand(40)}, {"k_gain": rand(40)}):
                check("std/rotary_cache", rotary_cache, **given, **gains, neighbours=False)

    def test_results_saturate_at_the_largest_half(self):
        given = projection()
        given["src"][1] = 1e6 * np.sign(given["src"][1])
        result = rotary_cache(**given | {k: given[k].astype("f8") for k in ("keys", "values")})
        check("std/rotary_cache", {k: x.clip(-65504, 65504) for k, x in result.items()}, **given)

    def test_refusals(self):
        for changed, message in [
            ({"position": 5}, "must fit in the cache"),
            ({"position": 2**31 - 1}, "must fit in the cache"),
            ({"values": rand(2, 6, 8)}, "the same shape"),
            (projection(size=6), "multiple of 4"),
            ({"src": rand(3, 32)}, "whole heads"),
            ({"src": rand(3, 60)}, "whole heads"),
            ({"q_gain": rand(4)}, "q_gain must"),
            ({"k_gain": rand(1, 8)}, "k_gain must"),
        ]:
            refuses("std/rotary_cache", message, **projection() | changed)


class Decode(unittest.TestCase):
    """Each kind of kernel, on both sides of the lengths at which it splits the keys."""

    def decodes(self, device_class, variant, heads, key_heads, size):
        steps = [(1, 0), (1, 130), (1, 255), (1, 256), (3, 510), (2, 766), (4, 1022), (1, 2299)]
        sizes = {"heads": heads, "key_heads": key_heads, "size": size, "context": 2300}
        fixed = spec(FIXED.format(**sizes, most=4), "fixed")
        with kept(fixed, Config(device_class), floor=0.5) as again:
            for tokens, position in steps:
                result = again(cached_attention, **filled(tokens, position=position, **sizes))
                self.assertEqual({dispatch.variant for dispatch in result.dispatches}, {variant})

    @only_on("opencl", "a shader takes the kernel of phones")
    def test_cpus(self):
        self.decodes("cpu", "decode_cpu", 6, 2, 48)

    def test_phones(self):
        self.decodes("mali", "decode", 14, 2, 80)

    def test_nvidia(self):
        self.decodes("nvidia", "decode_128", 6, 2, 96)

    def test_other_sizes_of_heads(self):
        for shape in [(2, 2, 8), (4, 1, 64), (2, 1, 256)]:
            self.decodes("adreno", "decode", *shape)
            self.decodes("nvidia", f"decode_{max(shape[2], 64)}", *shape)

    def test_small_enough_for_oclgrind(self):
        for device_class, variant in [("mali", "decode"), ("nvidia", "decode_64")]:
            for position in (70, 700):
                given, on = filled(1, 3, 1, 24, position), Config(device_class, variant=variant)
                check("std/cached_attention", cached_attention, on, floor=0.5, **given)

    def test_queries_of_halves(self):
        for device_class in ("cpu", "mali", "nvidia"):
            on = Config(device_class, "mixed")
            check("std/cached_attention", cached_attention, on, 1, 0.5, **filled(1, 2, 1, 16, 600))

    def test_open_shapes_and_a_group_of_two_jobs(self):
        given = filled(2, 11, 1, 40, 800) | {"scale": 3.0}
        for device_class, variant in [("mali", "decode"), ("nvidia", "decode_64"), ("cpu", None)]:
            with self.subTest(variant):
                on = Config(device_class, variant=variant)
                check("std/cached_attention", cached_attention, on, tol=10, floor=0.5, **given)


class Prompts(unittest.TestCase):
    def test_cpus_and_phones(self):
        for on in (Config("cpu"), Config("mali")):
            check("std/cached_attention", cached_attention, on, 1, 0.5, **filled(37, 6, 2, 24, 600))

    def test_tiles_in_local_memory(self):
        on = Config("amd", variant="lean_few")
        check("std/cached_attention", cached_attention, on, 1, 0.5, **filled(5, 2, 1, 12, 40))

    def test_the_devices_own_choice(self):
        """On NVIDIA that is tensor cores, which round the queries and the weights."""
        tol = 100 if "sm80" in native.device().features else 1
        for size in (40, 128):
            sizes = {"heads": 6, "key_heads": 2, "size": size, "context": 900}
            with kept(spec(FIXED.format(**sizes, most=150), "fixed"), tol=tol, floor=0.5) as again:
                for tokens, position in [(150, 0), (5, 800), (70, 830)]:
                    again(cached_attention, **filled(tokens, position=position, **sizes))

    def test_one_query_of_a_ragged_head(self):
        check("std/cached_attention", cached_attention, floor=0.5, **filled(1, 4, 2, 10, 20))

    def test_refusals(self):
        for changed, message in [
            ({"position": 9}, "must fit in the cache"),
            ({"position": -1}, "cannot be negative"),
            ({"v": rand(2, 9, 8)}, "the same shape"),
            ({"q": rand(2, 4, 12)}, "agree in their last axis"),
            ({"q": rand(2, 3, 8)}, "must divide"),
        ]:
            refuses("std/cached_attention", message, **filled(2, 4, 2, 8, 3) | changed)


class Layers(unittest.TestCase):
    def test_prompts_tokens_refusals_and_a_rewind(self):
        heads, key_heads, size, context = 6, 2, 16, 1300
        width = (heads + 2 * key_heads) * size
        sizes = {"context": context, "key_heads": key_heads, "size": size}
        layer = spec(LAYER.format(**sizes, width=width, joined=heads * size), "layer")
        caches = {name: np.zeros((key_heads, context, size), "f2") for name in ("keys", "values")}

        def expect(qkv, position):
            written = rotary_cache(qkv, **caches, position=position)
            caches.update({name: written[name] for name in caches})
            mixed = cached_attention(written["dst"], *caches.values(), position)
            shares = np.exp(mixed.reshape(len(qkv), -1))
            return shares / shares.sum(-1, keepdims=True)

        # A key that lies between two halves may round either way.
        with kept(layer, tol=100) as check_again:
            for position, tokens in [(0, 70), (70, 1), (71, 3), (1299, 1), (1260, 40), (5, 1)]:
                if tokens == 1:
                    with self.assertRaisesRegex(native.KilnError, "must fit in the cache"):
                        check_again(expect, qkv=rand(3, width), position=context - 2)
                result = check_again(expect, qkv=rand(tokens, width), position=position)
        self.assertNotIn("std/reshape", [dispatch.steps for dispatch in result.dispatches])


if __name__ == "__main__":
    main()
