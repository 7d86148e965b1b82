"""The peer: each layer in PyTorch, channels-last, in a CUDA graph."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import layer_inputs
import layer_samples
import numpy as np
import torch
import torch.nn.functional as F
from families import Layer
from torch import Tensor

torch.backends.cudnn.benchmark = True
torch.backends.cudnn.allow_tf32 = False
torch.backends.cuda.matmul.allow_tf32 = False
torch.backends.cuda.matmul.allow_fp16_reduced_precision_reduction = False
torch.set_grad_enabled(False)
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


def on_image(function: Callable, src: Tensor, *args: Any, **settings: Any) -> Tensor:
    """PyTorch puts channels second in the shape. In memory they stay last."""
    return function(src.movedim(-1, 1), *args, **settings).movedim(1, -1)


def convolution(layer: Layer, src: Tensor, weights: Tensor, bias: Tensor | None = None) -> Tensor:
    function = {"conv2d": F.conv2d, "conv2d_transpose": F.conv_transpose2d, "conv3d": F.conv3d}
    settings = {
        "stride": layer.along_axes("stride", 1),
        "padding": layer.along_axes("pad", 0),
        "dilation": layer.along_axes("dilation", 1),
        "groups": layer.scalars.get("groups", 1),
    }
    return on_image(function[layer.op], src, weights.movedim(-1, 1), bias, **settings)


def matmul(layer: Layer, a: Tensor, b: Tensor) -> Tensor:
    flags = layer.scalars
    return (a.mT if "transpose_a" in flags else a) @ (b.mT if "transpose_b" in flags else b)


def pool(layer: Layer, src: Tensor) -> Tensor:
    window = [layer.scalars[key][:2] for key in ("kernel", "strides", "pads")]
    if layer.op == "max_pool":
        return on_image(F.max_pool2d, src, *window)
    return on_image(F.avg_pool2d, src, *window, count_include_pad=False)


def resize(layer: Layer, src: Tensor) -> Tensor:
    mode = "bilinear" if "mode" in layer.scalars else "nearest"
    return on_image(F.interpolate, src, layer.output[1:3], mode=mode)


def attention(layer: Layer, q: Tensor, k: Tensor, v: Tensor, mask: Tensor | None = None) -> Tensor:
    settings = {"is_causal": "causal" in layer.scalars, "enable_gqa": q.shape[1] != k.shape[1]}
    whole = (
        None if mask is None else mask[(None,) * (4 - mask.ndim)]
    )  # The fast kernels need it so.
    return F.scaled_dot_product_attention(q, k, v, whole, **settings)


PEERS: dict[str, Callable[..., Tensor]] = {
    **dict.fromkeys(["conv2d", "conv2d_transpose", "conv3d"], convolution),
    **dict.fromkeys(["max_pool", "average_pool"], pool),
    "attention": attention,
    "matmul": matmul,
    "resize": resize,
    "fully_connected": lambda _, src, weights, bias: F.linear(src, weights, bias),
    "softmax": lambda _, src: src.softmax(-1),
    "log_softmax": lambda _, src: src.log_softmax(-1),
    "layer_norm": lambda _, src, scale, bias: F.layer_norm(src, scale.shape, scale, bias),
    "rms_norm": lambda _, src, scale: F.rms_norm(src, scale.shape, scale, 1e-5),
    "instance_norm": lambda _, src, scale, bias: on_image(
        F.instance_norm, src, None, None, scale, bias
    ),
    "group_norm": lambda layer, src, scale, bias: on_image(
        F.group_norm, src, layer.scalars["groups"], scale, bias
    ),
    "global_average_pool": lambda _, src: src.mean((1, 2), keepdim=True),
    "global_max_pool": lambda _, src: src.amax((1, 2), keepdim=True),
    "sum": lambda layer, src: src.sum(layer.scalars["axes"]),
    "mean": lambda layer, src: src.mean(layer.scalars["axes"]),
    "reduce_max": lambda layer, src: src.amax(layer.scalars["axes"]),
    "transpose": lambda layer, src: src.permute(layer.scalars["perm"]).clone(
        memory_format=torch.contiguous_format
    ),
    "concat": lambda _, a, b: torch.cat([a, b], -1),
    "depth_to_space": lambda layer, src: on_image(F.pixel_shuffle, src, layer.scalars["block"]),
    "gather": lambda _, src, indices: F.embedding(indices, src),
    "add": lambda _, a, b: a + b,
    "mul": lambda _, a, b: a * b,
    "gelu": lambda _, src: F.gelu(src),
    "silu": lambda _, src: F.silu(src),
    "relu": lambda _, src: F.relu(src),
    "tanh": lambda _, src: src.tanh(),
}


class Peer:
    """PyTorch's copy of the inputs, in one precision."""

    def __init__(self, precision: str, length: int) -> None:
        self.precision = precision
        period = torch.from_numpy(layer_inputs.period(precision)).to(DEVICE)
        self.pool = period.repeat(-(-length // len(period)))
        self.stream = torch.cuda.Stream() if DEVICE == "cuda" else None
        self.graph = None

    def inputs(self, layer: Layer) -> dict[str, Tensor]:
        made = {}
        for name, start in layer_inputs.places(layer)[0].items():
            shape = layer.tensors[name]
            made[name] = self.pool[start : start + math.prod(shape)].view(shape)
        if "indices" in layer.tensors:
            made["indices"] = torch.from_numpy(layer_inputs.indices(layer)).to(DEVICE)
        return made

    def fault(self, layer: Layer, got: np.ndarray) -> str | None:
        """What is wrong with a whole result, if anything. The reference computes in floats."""
        inputs = {k: v if k == "indices" else v.float() for k, v in self.inputs(layer).items()}
        expected = PEERS[layer.op](layer, **inputs)
        got = torch.from_numpy(got).to(DEVICE).view(layer.output)
        slack = layer_samples.slack(
            layer, self.precision, expected, expected.square().mean().sqrt()
        )
        wrong = ~((got - expected).abs() <= slack)
        count = int(wrong.sum())
        # PyTorch finds the nearest pixel in floats, so at a tie a row or column may take the other.
        if count <= (got.numel() // 10 if "rounding" in layer.scalars else 0):
            return None
        at = tuple(map(int, np.unravel_index(int(wrong.byte().argmax()), layer.output)))
        return f"{count} are wrong: at {at}, {got[at]:.6g}, not {expected[at]:.6g}"

    def batch(self, layer: Layer) -> Callable:
        """A function from a number of calls to one that runs so many, and waits."""
        inputs = self.inputs(layer)

        def run(calls: int) -> None:
            for _ in range(calls):
                PEERS[layer.op](layer, **inputs)

        def captured(calls: int) -> Callable:
            graph = torch.cuda.CUDAGraph()
            with torch.cuda.stream(self.stream):
                # Each graph takes over the memory of the last, which saves asking the driver.
                graph.capture_begin(self.graph and self.graph.pool())
                run(calls)
                graph.capture_end()
            self.graph = graph
            return lambda: (graph.replay(), torch.cuda.synchronize())

        if DEVICE == "cpu":
            return lambda calls: lambda: run(calls)
        torch.cuda.synchronize()
        with torch.cuda.stream(self.stream):
            run(1)  # cuDNN tries its algorithms.
        torch.cuda.synchronize()
        return captured
