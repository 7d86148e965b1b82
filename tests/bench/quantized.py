#!/usr/bin/env python3
"""Times a quantised encoder beside the float one, in f32. KILN and KILN_RUN name the programs.

FOLDER holds model.onnx and model_quantized.onnx of Xenova/all-MiniLM-L6-v2. Without it,
two encoders of MiniLM's sizes are made from seeded weights, in the form that quantize_dynamic
writes. Other options, such as --backend=vulkan, go to kiln-run.
"""

import argparse
import re
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "onnx"))
import support

LAYERS, WIDTH, HEADS, HIDDEN, WORDS = 6, 384, 12, 1536, 30522


def encoder(feed: dict[str, np.ndarray], quantized: bool) -> onnx.ModelProto:
    g, random = support.Graph(), np.random.default_rng(1)
    g.inputs = feed
    rounded: dict[str, list[str]] = {}

    def draw(*shape: int, size: float = 0.05) -> np.ndarray:
        return random.normal(0, size, shape).astype(np.float32)

    def layer(x: str, inputs: int, outputs: int) -> str:
        weights, bias = draw(inputs, outputs), draw(outputs)
        if not quantized:
            return g.Add(g.MatMul(x, weights), bias)
        if x not in rounded:
            rounded[x] = g.DynamicQuantizeLinear(x, outputs=3)
        numbers, scale, zero = rounded[x]
        scales = np.abs(weights).max(0) / 127
        sums = g.MatMulInteger(
            numbers, np.rint(weights / scales).astype("i1"), zero, np.zeros(outputs, "i1")
        )
        return g.Add(g.Mul(g.Cast(sums, to=onnx.TensorProto.FLOAT), g.Mul(scale, scales)), bias)

    def norm(x: str) -> str:
        return g.LayerNormalization(x, 1 + draw(WIDTH), draw(WIDTH))

    def heads(x: str, *perm: int) -> str:
        return g.Transpose(g.Reshape(layer(x, WIDTH, WIDTH), [0, 0, HEADS, -1]), perm=perm)

    table, step = random.integers(0, 256, (WORDS, WIDTH), "u1"), np.float32(0.01)
    if quantized:
        x = g.DequantizeLinear(g.Gather(table, "input_ids"), step, np.uint8(128))
    else:
        x = g.Gather((table.astype("f4") - 128) * step, "input_ids")
    x = norm(x)
    mask = g.Mul(g.Sub(1.0, g.Cast(g.Unsqueeze("attention_mask", [1, 2]), to=1)), -3e38)
    for _ in range(LAYERS):
        scores = g.Div(g.MatMul(heads(x, 0, 2, 1, 3), heads(x, 0, 2, 3, 1)), (WIDTH / HEADS) ** 0.5)
        mixed = g.MatMul(g.Softmax(g.Add(scores, mask)), heads(x, 0, 2, 1, 3))
        x = norm(
            g.Add(
                layer(g.Reshape(g.Transpose(mixed, perm=[0, 2, 1, 3]), [0, 0, -1]), WIDTH, WIDTH), x
            )
        )
        wide = layer(x, WIDTH, HIDDEN)
        gelu = g.Mul(g.Mul(wide, g.Add(g.Erf(g.Div(wide, 2**0.5)), 1.0)), 0.5)
        x = norm(g.Add(layer(gelu, HIDDEN, WIDTH), x))
    return g.model(x)


def measure(
    path: Path, feed: dict[str, np.ndarray], options: list[str]
) -> tuple[np.ndarray, str, int]:
    """Gives the output, the report of --bench, and the bytes of weights."""
    shapes = [f"--shape={name}={'x'.join(map(str, a.shape))}" for name, a in feed.items()]
    with tempfile.TemporaryDirectory() as folder:
        support.import_or_exit(path, folder, *shapes)
        output = onnx.load(path).graph.output[0].name
        (result,), report = support.run_imported(Path(folder), feed, [output], "--bench", *options)
        return result, report, Path(folder, "model.safetensors").stat().st_size


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--models", metavar="FOLDER", type=Path)
    parser.add_argument("--shape", default="4x128", help="batch x tokens")
    parser.add_argument("--target", type=float, help="fail if the ratio of the times is higher")
    parser.add_argument("--profile", action="store_true", help="print each dispatch's time")
    args, options = parser.parse_known_args()
    ids = np.random.default_rng(1).integers(1000, 20000, list(map(int, args.shape.split("x"))))
    feed = {"input_ids": ids, "attention_mask": np.sign(ids), "token_type_ids": 0 * ids}
    times, results = [], []
    with tempfile.TemporaryDirectory() as scratch:
        for quantized, name in enumerate(("model.onnx", "model_quantized.onnx")):
            path = (args.models or Path(scratch)) / name
            if not args.models:
                onnx.save(encoder(feed, bool(quantized)), path)
            result, report, size = measure(path, feed, options)
            times.append(float(re.findall(r"median ([\d.]+) us", report)[-1]))
            results.append(result / np.linalg.norm(result, axis=-1, keepdims=True))
            dispatches = report.count(": variant ")
            print(report if args.profile else "", end="")
            print(f"{name:21} {times[-1]:9.1f} us {dispatches:4} dispatches {size / 1e6:5.1f} MB")
    ratio, cosine = times[1] / times[0], (results[0] * results[1]).sum(-1).mean()
    print(f"quantised / float: {ratio:.2f}; mean cosine of their tokens: {cosine:.4f}")
    return int(not cosine >= 0.97 or ratio > (args.target or ratio))


if __name__ == "__main__":
    sys.exit(main())
