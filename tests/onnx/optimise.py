#!/usr/bin/env python3
"""Writes MiniLM as ONNX Runtime optimises it, to a folder that `published.py` can check.

Run it with PYTHONPATH=/opt/kiln/onnx:/opt/kiln/quantizers, which .ci/install fills.
"""

import argparse
import shutil
from pathlib import Path

import support

onnxruntime = support.load_onnxruntime()


def by_session(source, target):
    settings = onnxruntime.SessionOptions()
    settings.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
    settings.optimized_model_filepath = str(target)
    onnxruntime.InferenceSession(source, settings)


def by_transformers(source, target, multi_head):
    from onnxruntime.transformers import fusion_options, optimizer

    options = fusion_options.FusionOptions("bert")
    options.use_multi_head_attention = options.enable_gelu_approximation = multi_head
    model = optimizer.optimize_model(str(source), "bert", 12, 384, options, opt_level=0)
    model.save_model_to_file(str(target))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("form", choices=["extended", "attention", "multi_head"])
    parser.add_argument("out", type=Path)
    parser.add_argument("--minilm", type=Path, default=support.TOOLS / "minilm")
    args = parser.parse_args()
    (args.out / "onnx").mkdir(parents=True, exist_ok=True)
    shutil.copy(args.minilm / "tokenizer.json", args.out)
    if args.form == "extended":
        for name in ("onnx/model.onnx", "onnx/model_quantized.onnx"):
            by_session(args.minilm / name, args.out / name)
    else:
        name = "onnx/model.onnx"
        by_transformers(args.minilm / name, args.out / name, args.form == "multi_head")


if __name__ == "__main__":
    main()
