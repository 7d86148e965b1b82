#!/usr/bin/env python3
"""Draws seeded random layers, of the kinds and sizes that real models hold.

As a program, it writes each as a pipeline of one step with fixed shapes. It needs no package.
"""

from __future__ import annotations

import argparse
import itertools
import json
import math
import random
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar

PADS = {"z": ("front", "back"), "y": ("top", "bottom"), "x": ("left", "right")}
CONSTANTS = ("weights", "bias", "scale")
KINDS: dict[str, tuple[str, Callable]] = {}

Shape = tuple[int, ...]
T = TypeVar("T")


@dataclass
class Layer:
    op: str
    tensors: dict  # The shape of each input. `indices` holds ints, and the others floats.
    output: Shape
    scalars: dict = field(default_factory=dict)
    flops: int = 0
    family: str = ""
    kind: str = ""
    name: str = ""  # An identifier. With the seed, it fixes the layer.

    @property
    def elements(self) -> int:
        """How many a run must read and write."""
        if self.op == "gather":
            return 2 * math.prod(self.output)
        return sum(map(math.prod, [*self.tensors.values(), self.output]))

    def along_axes(self, name: str, default: int) -> Shape:
        """A convolution's setting for each axis, slowest first. Its padding is symmetric."""
        axes = "zyx"[5 - len(self.output) :]
        keys = [f"pad_{PADS[axis][0]}" if name == "pad" else f"{name}_{axis}" for axis in axes]
        return tuple(self.scalars.get(key, default) for key in keys)

    def __str__(self) -> str:
        def sizes(shape: Shape) -> str:
            return "x".join(map(str, shape))

        words = [self.op, *(sizes(s) if k != "bias" else "+bias" for k, s in self.tensors.items())]
        for key, value in self.scalars.items():
            if not key.startswith("pad"):
                words.append(f"{key}={sizes(value) if isinstance(value, tuple) else value}")
        return " ".join(words)

    def spec(self) -> str:
        """A pipeline called `self.name`, whose arguments are the tensors and `dst`."""
        lines = ["kiln: 1", f"pipeline: {self.name}", f"doc: {self}", "inputs:"]
        for name, shape in self.tensors.items():
            more = ", of: int" if name == "indices" else ", const: true" * (name in CONSTANTS)
            more += ", axes: bdhwc" * (len(shape) == 5)
            lines.append(f"  {name}: {{type: tensor, shape: {list(shape)}{more}}}")
        bound = [f"{name}: {name}" for name in [*self.tensors, "dst"]]
        bound += [f"{name}: {json.dumps(value)}" for name, value in self.scalars.items()]
        lines += ["steps:", f"  - op: std/{self.op}", f"    with: {{{', '.join(bound)}}}"]
        return "\n".join([*lines, "outputs: [dst]", ""])


class Dice(random.Random):
    """With `small`, the extents shrink until a CPU runs the layer at once."""

    small = False

    def of(self, *choices: T) -> T:
        return self.choice(choices)

    def extent(self, *usual: int) -> int:
        """One of the usual sizes, or half the time a ragged one near it."""
        size = self.choice(usual) * self.of(1, self.uniform(0.7, 1.4))
        return max(round(size / 16), 7) if self.small else round(size)

    def batch(self, most: int = 256) -> int:
        sizes = (1, 1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 128, 256)
        return self.choice([size for size in sizes if size <= (2 if self.small else most)])

    def stage(self) -> Shape:
        """The shape of an image network's activations, with more channels at fewer pixels."""
        side, channels = self.of((112, 32), (56, 64), (28, 128), (14, 256), (7, 512))
        side *= self.of(1, 1, 2, 4)
        height = self.extent(side)
        width = self.of(height, self.extent(side))
        return self.batch(), height, width, int(channels * self.of(0.5, 0.75, 1, 1, 1.25, 1.5, 2))

    def frames(self, *channels: int) -> Shape:
        height, width = self.of((270, 480), (360, 640), (540, 960), (720, 1280), (1080, 1920))
        return self.batch(4), self.extent(height), self.extent(width), self.choice(channels)

    def sound(self) -> Shape:
        """Rows of one pixel, with more channels at fewer samples."""
        length, channels = self.of((64000, 32), (32000, 64), (16000, 128), (4000, 256), (1000, 512))
        return (
            self.batch(32),
            1,
            self.extent(length, 2 * length),
            int(channels * self.of(1, 1, 1.5)),
        )

    def tokens(self) -> Shape:
        return self.batch(64), self.extent(77, 128, 197, 256, 384, 512, 1024, 1500, 2048)

    def hidden(self) -> int:
        return self.of(192, 256, 384, 512, 576, 640, 768, 768, 1024, 1280, 1536, 2048, 3072, 4096)

    def vocabulary(self) -> int:
        return self.extent(8000, 30522, 32000, 50257)


def kind(family: str) -> Callable:
    """Decorates a function that draws a layer from `Dice`."""
    return lambda function: KINDS.setdefault(function.__name__, (family, function))


def convolution(
    d: Dice,
    src: Shape,
    outputs: int,
    kernel: int | Shape,
    stride: int = 1,
    dilation: int = 1,
    pad: int | None = None,
    groups: int = 1,
    op: str = "conv2d",
) -> Layer:
    """A number for `kernel` is a square's side. The other settings skip axes of one pixel."""
    kernel = (kernel, kernel) if isinstance(kernel, int) else kernel
    transposed, sizes = op.endswith("transpose"), []
    scalars: dict[str, int] = {}
    for axis, size, taps in zip("zyx"[-len(kernel) :], src[1:-1], kernel):
        span = (taps - 1) * dilation + 1
        step, edge = (1, 0) if size == 1 else (stride, span // 2 if pad is None else pad)
        scalars |= {f"stride_{axis}": step} if step > 1 else {}
        scalars |= {f"dilation_{axis}": dilation} if span > taps else {}
        scalars |= {f"pad_{side}": edge for side in PADS[axis] if edge}
        spread, shrunk = (size - 1) * step + span - 2 * edge, (size + 2 * edge - span) // step + 1
        sizes.append(spread if transposed else shrunk)
    output = (src[0], *sizes, outputs)
    first, last = (src[-1], outputs) if transposed else (outputs, src[-1])
    tensors = {"src": src, "weights": (first, *kernel, last // groups)}
    tensors |= d.of({}, {"bias": (outputs,)})
    scalars |= {"groups": groups} if groups > 1 else {}
    flops = 2 * math.prod((src if transposed else output)[:-1]) * math.prod(tensors["weights"])
    return Layer(op, tensors, output, scalars, flops)


def linear(d: Dice, rows: Shape, inputs: int, outputs: int) -> Layer:
    """As a layer with constant weights, or as the product that exporters write for it."""
    if d.random() < 0.25:
        return product((), math.prod(rows), outputs, inputs)
    tensors = {"src": (*rows, inputs), "weights": (outputs, inputs), "bias": (outputs,)}
    flops = 2 * math.prod(rows) * inputs * outputs
    return Layer("fully_connected", tensors, (*rows, outputs), flops=flops)


def product(batch: Shape, m: int, n: int, k: int, transposed: str = "") -> Layer:
    a, b = (k, m) if "a" in transposed else (m, k), (n, k) if "b" in transposed else (k, n)
    scalars = {f"transpose_{side}": True for side in transposed}
    tensors, output = {"a": (*batch, *a), "b": (*batch, *b)}, (*batch, m, n)
    return Layer("matmul", tensors, output, scalars, 2 * math.prod(output) * k)


def same_shape(op: str, src: Shape, *vectors: str, **scalars: int) -> Layer:
    """`vectors` names the inputs that have a number for each channel."""
    return Layer(op, {"src": src} | dict.fromkeys(vectors, src[-1:]), src, scalars)


def reduction(op: str, src: Shape, *axes: int) -> Layer:
    output = tuple(size for axis, size in enumerate(src) if axis not in axes)
    return Layer(op, {"src": src}, output, {"axes": axes})


def transpose(src: Shape, *perm: int) -> Layer:
    return Layer("transpose", {"src": src}, tuple(src[axis] for axis in perm), {"perm": perm})


@kind("vision")
def pointwise(d: Dice) -> Layer:
    src = d.stage()
    wide = (*src[:3], src[3] * d.of(2, 4, 6))
    src, outputs = d.of((src, src[3]), (src, wide[3]), (wide, src[3]))
    return convolution(d, src, outputs, 1)


@kind("transformer")
def projection(d: Dice) -> Layer:
    hidden = d.hidden()
    inputs, outputs = d.of((1, 1), (1, 3), (1, 4), (4, 1))
    return linear(d, d.tokens(), inputs * hidden, outputs * hidden)


@kind("video")
def thin(d: Dice) -> Layer:
    src = d.frames(3, 4, 8, 12, 16, 16, 24, 32, 32, 48, 64)
    return convolution(d, src, d.of(1, 3, 3, 8, 12, 16, 16, 24, 32), d.of(1, 3, 3, 5))


@kind("audio")
def long_kernel(d: Dice) -> Layer:
    src = d.sound()
    return convolution(d, src, src[3], (1, d.of(3, 7, 11, 15)), dilation=d.of(1, 1, 3, 5, 9))


@kind("transformer")
def softmax_rows(d: Dice) -> Layer:
    batch, length = d.tokens()
    shape = (batch, d.of(4, 8, 12, 16), length, d.of(length, length, 49, 77))
    return same_shape("softmax", shape)


@kind("vision")
def square(d: Dice) -> Layer:
    src = d.stage()
    return convolution(d, src, src[3] * d.of(1, 1, 2), d.of(3, 3, 3, 3, 5))


@kind("vision")
def depthwise(d: Dice) -> Layer:
    *pixels, channels = d.stage()
    channels *= d.of(1, 1, 3, 4, 6)
    src, stride = (*pixels, channels), d.of(1, 1, 2)
    return convolution(d, src, channels, d.of(3, 3, 5, 7), stride, groups=channels)


@kind("transformer")
def token_norm(d: Dice) -> Layer:
    src = (*d.tokens(), d.hidden())
    return d.of(
        same_shape("layer_norm", src, "scale", "bias"), same_shape("rms_norm", src, "scale")
    )


@kind("vision")
def strided(d: Dice) -> Layer:
    src = d.stage()
    kernel, pad = d.of((3, 1), (3, 1), (1, 0), (2, 0), (4, 1))
    return convolution(d, src, src[3] * d.of(1, 2), kernel, 2, pad=pad)


@kind("transformer")
def heads(d: Dice) -> Layer:
    (items, length), size = d.tokens(), d.of(32, 40, 64, 64, 80, 128)
    batch, keys = (items, d.of(4, 8, 12, 16)), d.of(length, length, 77)
    return d.of(product(batch, length, keys, size, "b"), product(batch, length, size, keys))


@kind("vision")
def pool(d: Dice) -> Layer:
    src = d.stage()
    side, stride, pad = d.of((2, 2, 0), (3, 2, 1), (3, 1, 1), (5, 1, 2), (3, 2, 0))
    output = (src[0], *((size + 2 * pad - side) // stride + 1 for size in src[1:3]), src[3])
    scalars = {"kernel": (side,) * 2, "strides": (stride,) * 2, "pads": (pad,) * 4}
    return Layer(d.of("max_pool", "average_pool"), {"src": src}, output, scalars)


@kind("vision")
def stem(d: Dice) -> Layer:
    side = d.extent(224, 299, 384, 512, 640)
    kernel, outputs = d.of((7, 64), (3, 16), (3, 32), (3, 48), (5, 32))
    return convolution(d, (d.batch(), side, side, d.of(1, 3, 3, 3)), outputs, kernel, d.of(1, 2, 2))


@kind("vision")
def upsampling(d: Dice) -> Layer:
    src = d.stage()
    kernel, pad = d.of((2, 0), (4, 1), (3, 1))
    outputs = d.of(src[3], src[3] // 2, src[3] // 2, 3)
    return convolution(d, src, outputs, kernel, 2, pad=pad, op="conv2d_transpose")


@kind("vision")
def broadcast(d: Dice) -> Layer:
    a = d.of(d.stage(), d.frames(3, 16, 21), (*d.tokens(), d.hidden()))
    middle = (1,) * (len(a) - 2)
    b = d.of(a, a[-1:], (a[0], *middle, a[-1]), (*a[:-1], 1), (1, *a[1:]))
    return Layer(d.of("add", "mul"), {"a": a, "b": b}, a)


@kind("transformer")
def few_rows(d: Dice) -> Layer:
    hidden = d.of(1024, 2048, 3072, 4096, 5120) // (16 if d.small else 1)
    wide = d.of(3 * hidden, 4 * hidden, hidden * 43 // 16)
    return linear(d, (d.batch(64),), *d.of((hidden, hidden), (hidden, wide), (wide, hidden)))


@kind("video")
def volume(d: Dice) -> Layer:
    side, channels = d.of((112, 16), (56, 32), (56, 64), (28, 128), (14, 256), (112, 3))
    side = d.extent(side)
    src = (d.batch(16), d.extent(8, 16, 32), side, side, channels)
    kernel, outputs = d.of((3, 3, 3), (3, 3, 3), (1, 3, 3), (3, 1, 1)), max(channels, 16)
    return convolution(d, src, outputs * d.of(1, 2), kernel, d.of(1, 1, 2), op="conv3d")


@kind("vision")
def softmax_classes(d: Dice) -> Layer:
    classes = d.of(2, 10, 19, 21, 21, 80, 91, 150)
    return same_shape("softmax", (d.batch(16), d.extent(128, 512), d.extent(128, 512), classes))


@kind("vision")
def grouped(d: Dice) -> Layer:
    size, groups = d.of(4, 8, 16, 24, 32, 48, 64), d.of(2, 4, 8, 16, 32, 32)
    src = (*d.stage()[:3], size * groups)
    return convolution(d, src, src[3], d.of(3, 3, 3, 1), d.of(1, 1, 2), groups=groups)


@kind("video")
def resize(d: Dice) -> Layer:
    src = d.of(d.stage(), d.frames(3, 3, 16, 21, 32))
    scale = d.of(2, 2, 4, 0.5, d.uniform(0.4, 2))
    scalars = {"height": int(src[1] * scale), "width": int(src[2] * scale)}
    output = (src[0], *scalars.values(), src[3])
    scalars |= d.of({"mode": 1}, {"coordinates": 2, "rounding": 2})
    return Layer("resize", {"src": src}, output, scalars)


@kind("audio")
def vocoder(d: Dice) -> Layer:
    src, stride = d.sound(), d.of(2, 4, 5, 8)
    kernel = (1, 2 * stride)
    return convolution(d, src, src[3] // 2, kernel, stride, pad=stride // 2, op="conv2d_transpose")


@kind("transformer")
def permute(d: Dice) -> Layer:
    batch, length = d.tokens()
    split = (batch, length, d.of(8, 12, 16), d.of(40, 64, 128))
    *pixels, channels = image = d.of(d.stage(), d.frames(3, 21))
    return d.of(
        transpose(split, *d.of((0, 2, 1, 3), (0, 2, 3, 1))),
        transpose((batch, length, d.hidden()), 0, 2, 1),
        transpose(image, 0, 3, 1, 2),
        transpose((pixels[0], channels, *pixels[1:]), 0, 2, 3, 1),
    )


@kind("vision")
def odd_channels(d: Dice) -> Layer:
    inputs, outputs = d.sample((18, 21, 27, 36, 58, 67, 85, 116, 130, 232, 255, 259), 2)
    src = d.stage()
    src, outputs = d.of((src, outputs), ((*src[:3], inputs), d.of(outputs, src[3])))
    return convolution(d, src, outputs, d.of(1, 3))


@kind("vision")
def image_norm(d: Dice) -> Layer:
    src = d.stage()
    return same_shape(d.of("layer_norm", "instance_norm"), src, "scale", "bias")


@kind("vision")
def group_norm(d: Dice) -> Layer:
    src = (*d.stage()[:3], d.of(32, 64, 128, 256, 320, 512, 640, 1280))
    return same_shape("group_norm", src, "scale", "bias", groups=d.of(8, 32, 32))


@kind("transformer")
def logits(d: Dice) -> Layer:
    rows = d.of((d.batch(64),), d.tokens()[1:])
    return linear(d, rows, d.hidden(), d.vocabulary())


@kind("vision")
def dilated(d: Dice) -> Layer:
    src = d.stage()
    return convolution(d, src, d.of(src[3], 256), 3, dilation=d.of(2, 4, 6, 12))


@kind("vision")
def global_pool(d: Dice) -> Layer:
    src = d.stage()
    src = (*src[:3], src[3] * d.of(1, 4))
    op = d.of("global_average_pool", "global_average_pool", "global_max_pool")
    return Layer(op, {"src": src}, (src[0], 1, 1, src[3]))


@kind("audio")
def encoder(d: Dice) -> Layer:
    src, stride = d.sound(), d.of(2, 2, 4, 5)
    wave = (src[0], 1, d.extent(80000, 160000), 1)
    mel = (src[0], 1, d.extent(3000), d.of(80, 128))
    return d.of(
        convolution(d, src, src[3] * d.of(1, 2), (1, d.of(3, 2 * stride)), stride),
        convolution(d, wave, d.of(32, 64, 512), (1, d.of(7, 10, 251)), 5, pad=0),
        convolution(d, mel, d.of(384, 512, 768), (1, d.of(3, 7))),
    )


@kind("transformer")
def classifier(d: Dice) -> Layer:
    return linear(d, d.tokens(), d.hidden(), d.of(1, 2, 4, 10, 10, 29, 91, 1000))


@kind("transformer")
def reduce(d: Dice) -> Layer:
    op, src = (
        d.of("sum", "mean", "reduce_max"),
        d.of((*d.tokens(), d.hidden()), d.frames(3, 21, 64)),
    )
    return reduction(op, src, *d.of((len(src) - 1,), (1,), (0, 1), range(1, len(src))))


@kind("vision")
def patches(d: Dice) -> Layer:
    side, (patch, outputs) = d.of(224, 336, 448), d.of((4, 96), (4, 128), (14, 1024), (16, 768))
    side = d.extent(side)
    return convolution(d, (d.batch(), side, side, 3), outputs, patch, patch, pad=0)


@kind("transformer")
def softmax_words(d: Dice) -> Layer:
    shape = (d.batch(8) * d.extent(32, 128, 512), d.of(d.extent(1000), *[d.vocabulary()] * 2))
    return same_shape(d.of("softmax", "log_softmax"), shape)


@kind("transformer")
def matrices(d: Dice) -> Layer:
    m, n, k = (d.extent(256, 512, 1024, 2048, 4096) for _ in "mnk")
    return product(d.of((), (d.batch(16),)), m, n, k, d.of("", "a", "b"))


@kind("audio")
def depthwise_1d(d: Dice) -> Layer:
    src = (d.batch(64), 1, d.extent(500, 1500, 4000), d.of(144, 256, 512, 1024))
    return convolution(d, src, src[3], (1, d.of(3, 7, 15, 31)), groups=src[3])


@kind("transformer")
def activation(d: Dice) -> Layer:
    return same_shape(d.of("gelu", "silu", "relu", "tanh"), (*d.tokens(), d.hidden()))


@kind("vision")
def join(d: Dice) -> Layer:
    *pixels, first = a = d.of(d.stage(), d.stage(), d.frames(3, 16, 32))
    second = d.of(first, first, 2 * first, 32, 3)
    return Layer("concat", {"a": a, "b": (*pixels, second)}, (*pixels, first + second))


@kind("video")
def pixel_shuffle(d: Dice) -> Layer:
    block = d.of(2, 2, 3, 4)
    items, height, width, channels = d.frames(1, 3, 3, 16, 64)
    src = (items, height // block, width // block, channels * block * block)
    output = (items, src[1] * block, src[2] * block, channels)
    return Layer("depth_to_space", {"src": src}, output, {"block": block, "crd": True})


@kind("transformer")
def embedding(d: Dice) -> Layer:
    tokens, hidden = d.tokens(), d.hidden()
    return Layer("gather", {"src": (d.vocabulary(), hidden), "indices": tokens}, (*tokens, hidden))


@kind("transformer")
def attention(d: Dice) -> Layer:
    (items, length), count = d.tokens(), d.of(4, 8, 12, 16, 32)
    size, window = d.of(32, 40, 48, 64, 64, 64, 72, 80, 96, 128, 128, 160, 256), d.of(49, 64, 144)
    shared, long = count // d.of(1, 2, 4), d.extent(2048, 8192)
    items, key_heads, queries, keys, mask, causal = d.of(
        (items, count, length, length, None, False),
        (items, count, length, length, (items, 1, d.of(1, length), length), False),
        (items * 16, count, window, window, (count, window, window), False),
        (items, count, d.extent(256, 1024, 4096), 77, None, False),
        (items, shared, length, length, None, True),
        (items, shared, 1, long, None, False),
    )
    q, k = (items, count, queries, size), (items, key_heads, keys, size)
    tensors = {"q": q, "k": k, "v": k} | ({"mask": mask} if mask else {})
    flops = math.prod(q) * keys * (2 if causal else 4)
    return Layer("attention", tensors, q, {"causal": True} if causal else {}, flops)


def landmarks() -> list[Layer]:
    """The shapes that everyone quotes."""
    layers = {f"matmul_{side}": product((), side, side, side) for side in (2048, 4096)}
    shape = (1, 16, 4096, 64)
    flops = 4 * math.prod(shape) * 4096
    layers["attention_4096"] = Layer("attention", dict.fromkeys("qkv", shape), shape, flops=flops)
    return [replace(x, family="landmark", kind=x.op, name=name) for name, x in layers.items()]


def _has_size(layer: Layer, size: str) -> bool:
    """A large GPU might take from 20 us to 2 ms for a heavy layer, and less for a light one."""
    shapes = [*layer.tensors.values(), layer.output]
    held = sum(map(math.prod, shapes))
    if min(map(min, shapes)) < 1:
        return False
    if size == "tiny":
        return held < 1e6 and layer.flops < 1e8
    heavy = layer.flops > 1.5e9 or layer.elements > 1.5e7
    return held < 1.5e8 and layer.flops < 8e10 and heavy == (size == "heavy")


def draw_one(name: str, number: int, seed: int = 0, size: str = "heavy") -> Layer:
    family, function = KINDS[name]
    dice = Dice(f"{seed} {name} {number}")
    dice.small = size == "tiny"
    while not _has_size(layer := function(dice), size):
        pass
    layer.family, layer.kind, layer.name = family, name, f"{name}_{number}"
    return layer


def draw(
    count: int, seed: int = 0, only: str = "", but: str = "", size: str = "heavy"
) -> list[Layer]:
    """Takes the kinds in turn. `only` and `but` are regular expressions for the whole of a layer's
    family, kind, op or name. They change which layers come, and never what a name stands for."""

    def matches(pattern: str, layer: Layer) -> bool:
        words = (layer.family, layer.kind, layer.op, layer.name)
        return any(re.fullmatch(pattern, word) for word in words)

    rounds = itertools.product(range(max(4 * count, 50)), KINDS)
    drawn = (draw_one(name, number, seed, size) for number, name in rounds)
    every = landmarks() if size == "landmark" else drawn
    wanted = (one for one in every if matches(only or ".*", one) and not matches(but, one))
    return list(itertools.islice(wanted, count))


def regex(text: str) -> str:
    try:
        return re.compile(text).pattern
    except re.error as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--count", type=int, default=2 * len(KINDS), help="how many layers")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--only", type=regex, default="", help="families, kinds, ops or names: 'audio|conv.*'"
    )
    parser.add_argument(
        "--but", type=regex, default="", help="those to leave out, in the same form"
    )
    parser.add_argument(
        "--size",
        choices=("heavy", "light", "tiny", "landmark"),
        default="heavy",
        help="light as in a network at batch 1, tiny to try things on a CPU, or a few fixed shapes",
    )


def draw_as(options: argparse.Namespace) -> list[Layer]:
    return draw(options.count, options.seed, options.only, options.but, options.size)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, help="a folder for the specs. Without it, only list")
    add_options(parser)
    options = parser.parse_args()
    for layer in draw_as(options):
        print(f"{layer.family:12}{layer.name:20}{layer}")
        if options.out:
            options.out.mkdir(parents=True, exist_ok=True)
            (options.out / f"{layer.name}.yaml").write_text(layer.spec())


if __name__ == "__main__":
    main()
