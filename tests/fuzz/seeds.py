"""Fills FOLDER/TARGET/ with starting inputs for each fuzz target.

    seeds.py FOLDER [--all]

Without --all, there are only as many models as a quick test has time for.
"""

import importlib.util
import io
import struct
import sys
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tests" / "lang"))
import test_rules  # noqa: E402

ONNX_TESTS = Path("/usr/share/libonnx-testdata/data")

EXPRESSIONS = [
    "t.width * 2 + ceil_div(b.length, 4) <= device.compute_units << 2",
    "t.shape == u.shape && !u.present || broadcasts(t, u) and not n == 0x10",
    "all(i, list.length, list[i] >= -t.rank && t.strides[i] % 4 != 0) ? twice : -n",
    "floor(f * 1.5e3) + ceil(float(n) / 2.) - abs(min(n, 3, t.slices)) + round_up(n, 8)",
    "t.contiguous && t.alignment == 64 && t.channels == 8 && t.aligned && t.row_alignment > 4",
    "product(j, 3, any(k, n, u.broadcast_strides[-1 - j] > k)) * t.element_size",
    "(n >> 2 & ~3 | 1 ^ t.rank) + bit(n, 4) + next_pow2(t.width) * log2(b.length) - pow(n, 3)",
    "pow(f, -1.5) + exp(-2.25) * sqrt(1e-310) < log2(0.3) + pow(-2., 63) ? log2(0) : pow(3, 39)",
]


def arrays():
    for dtype in ["<f4", ">f8", "<f2", "|b1", ">i2", "<u8"]:
        for shape, version in [((2, 3), (1, 0)), ((), (2, 0)), ((0, 4, 1), (3, 0))]:
            stream = io.BytesIO()
            np.lib.format.write_array(stream, np.ones(shape, dtype, order="F"), version)
            yield stream.getvalue()


def small(paths, limit):
    return [path.read_bytes() for path in sorted(paths) if path.stat().st_size <= limit]


def specs():
    paths = [*ROOT.glob("docs/examples/**/*.yaml"), *ROOT.glob("tests/**/*.yaml")]
    for text in small(paths, 1 << 16):
        yield from [text] if b"\npipeline:" in text else text.split(b"\n---\n")


def kernels():
    yield from small(ROOT.glob("tests/lang/corpus/*.cl"), 8192)
    yield from small(ROOT.glob("generated/cl/nvidia/*.cl"), 8192)
    yield from small(ROOT.glob("generated/cl/common/s*.cl"), 8192)
    frame = "``typedef struct {float4 a;} t; __constant t c = {1}; float4 g(t *p) {return p->a;}``"
    frame += "__kernel void k(__global float *p, int4 kiln_i0) { float4 v; `` { %s } `` }"
    for body in [*test_rules.RIGHT, *test_rules.RIGHT_ON_SOME_DRIVER, "t w = c; v = exp(g(&w));"]:
        yield (frame % f"float f; int i; int4 n; char4 c;\n{body}\n").encode()


def models(everything):
    yield from small(ONNX_TESTS.glob("*/*/model.onnx"), 1024)[:: 12 if everything else 24]
    if importlib.util.find_spec("onnx"):
        sys.path.insert(0, str(ROOT / "tests" / "onnx"))
        import seed_models

        yield from seed_models.models(1 if everything else 8)


def language_models():
    """Headers alone: the target adds the tensors' bytes."""

    def text(string):
        return struct.pack("<Q", len(string)) + string.encode()

    sizes = {"block_count": 1, "context_length": 16, "embedding_length": 32, "vocab_size": 2}
    sizes |= {"feed_forward_length": 32, "attention.head_count": 2, "attention.key_length": 16}
    reals = {"attention.layer_norm_rms_epsilon": 0.5, "rope.scaling.factor": 2}
    shapes = {"token_embd.weight": (32, 2), "output_norm.weight": (32,)}
    shapes |= {f"blk.0.{name}_norm.weight": (32,) for name in ["attn", "ffn"]}
    for name in ["attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"]:
        shapes[f"blk.0.{name}.weight"] = (32, 32)
    for kind, more in {
        "llama": {"rope_freqs.weight": (8,), "output.weight": (32, 2), "blk.0.ffn_up.bias": (32,)},
        "qwen2": {f"blk.0.attn_{part}.bias": (32,) for part in "qkv"},
        "qwen3": {f"blk.0.attn_{part}_norm.weight": (16,) for part in "qk"},
    }.items():
        keys = [text("general.architecture") + struct.pack("<I", 8) + text(kind)]
        keys += [text("general.alignment") + struct.pack("<II", 4, 64)]
        keys += [text("tokenizer.ggml.tokens") + struct.pack("<IIQ", 9, 8, 2) + text("a") * 2]
        keys += [text(f"{kind}.{key}") + struct.pack("<II", 4, n) for key, n in sizes.items()]
        keys += [text(f"{kind}.{key}") + struct.pack("<If", 6, x) for key, x in reals.items()]
        tensors = []
        for i, (name, shape) in enumerate((shapes | more).items()):
            form = [2, 8, 1, 7][i % 4] if len(shape) == 2 else 0
            layout = f"<I{len(shape)}QIQ"
            tensors.append(text(name) + struct.pack(layout, len(shape), *shape, form, i << 12))
        yield b"".join([b"GGUF", struct.pack("<IQQ", 3, len(tensors), len(keys)), *keys, *tensors])


def main(folder, everything):
    seeds = {
        "lexer": small(ROOT.glob("templates/kernels/**/*.cl"), 4096),
        "kernel": list(kernels()),
        "expression": [text.encode() for text in EXPRESSIONS],
        "spec": list(specs()),
        "npy": list(arrays()),
        "safetensors": small(ROOT.glob("tests/**/*.safetensors"), 4096),
        "onnx": list(models(everything)),
        "gguf": list(language_models()),
        "cache": [bytes(range(size)) for size in (3, 24, 25, 200)],
    }
    for target, inputs in seeds.items():
        (folder / target).mkdir(parents=True, exist_ok=True)
        for number, data in enumerate(inputs):
            (folder / target / f"seed{number:03}").write_bytes(data)


if __name__ == "__main__":
    main(Path(sys.argv[1]), "--all" in sys.argv[2:])
