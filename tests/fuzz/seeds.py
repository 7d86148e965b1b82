"""Fills FOLDER/TARGET/ with starting inputs for each fuzz target.

    seeds.py FOLDER [--all]

Without --all, there are only as many models as a quick test has time for.
"""

import importlib.util
import io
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


def main(folder, everything):
    seeds = {
        "lexer": small(ROOT.glob("templates/kernels/**/*.cl"), 4096),
        "kernel": list(kernels()),
        "expression": [text.encode() for text in EXPRESSIONS],
        "spec": list(specs()),
        "npy": list(arrays()),
        "safetensors": small(ROOT.glob("tests/**/*.safetensors"), 4096),
        "onnx": list(models(everything)),
        "cache": [bytes(range(size)) for size in (3, 24, 25, 200)],
    }
    for target, inputs in seeds.items():
        (folder / target).mkdir(parents=True, exist_ok=True)
        for number, data in enumerate(inputs):
            (folder / target / f"seed{number:03}").write_bytes(data)


if __name__ == "__main__":
    main(Path(sys.argv[1]), "--all" in sys.argv[2:])
