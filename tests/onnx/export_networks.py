#!/usr/bin/env python3
"""Exports networks with random weights through both of PyTorch's ONNX exporters."""

import argparse
import functools
import itertools
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torchvision import models

EXPORTERS = ("script", "dynamo")


class UNet(nn.Module):
    """Goes up once by transposed convolution, once by bilinear and once by nearest resizing."""

    def __init__(self, width=16):
        super().__init__()
        sizes = [width, 2 * width, 4 * width, 8 * width]
        self.down = nn.ModuleList(map(self.block, [3, *sizes], sizes))
        self.grow = nn.ModuleList(
            [
                nn.ConvTranspose2d(sizes[3], sizes[3], 2, stride=2),
                nn.Upsample(scale_factor=2, mode="bilinear", align_corners=True),
                nn.Upsample(scale_factor=2),
            ]
        )
        self.up = nn.ModuleList(self.block(3 * size, size) for size in sizes[2::-1])
        self.head = nn.Conv2d(width, 2, 1)

    @staticmethod
    def block(before, after):
        layers = []
        for channels in (before, after):
            layers += [nn.Conv2d(channels, after, 3, padding=1), nn.BatchNorm2d(after), nn.ReLU()]
        return nn.Sequential(*layers)

    def forward(self, x):
        skips = []
        for block in self.down:
            x = block(nn.functional.max_pool2d(x, 2) if skips else x)
            skips.append(x)
        for grow, block, skip in zip(self.grow, self.up, skips[-2::-1], strict=True):
            x = block(torch.cat([skip, grow(x)], 1))
        return self.head(x)


class Bert(nn.Module):
    """Token 0 is padding, which attention ignores."""

    def __init__(self, words=100, hidden=64, layers=2, heads=4, inner=128):
        super().__init__()
        import transformers

        config = transformers.BertConfig(
            vocab_size=words,
            hidden_size=hidden,
            num_hidden_layers=layers,
            num_attention_heads=heads,
            intermediate_size=inner,
        )
        self.bert = transformers.BertModel(config)

    def forward(self, tokens):
        return self.bert(tokens, attention_mask=(tokens != 0).long()).last_hidden_state


class Decoder(nn.Module):
    """GPT-2, whose embedding is also its last layer."""

    def __init__(self):
        super().__init__()
        import transformers

        sizes = {"vocab_size": 200, "n_positions": 64, "n_embd": 32, "n_layer": 2, "n_head": 4}
        config = transformers.GPT2Config(bos_token_id=0, eos_token_id=0, **sizes)
        self.gpt = transformers.GPT2LMHeadModel(config)

    def forward(self, tokens):
        return self.gpt(tokens, attention_mask=(tokens != 0).long(), use_cache=False).logits


class Segmenter(nn.Module):
    def __init__(self):
        super().__init__()
        self.net = models.segmentation.lraspp_mobilenet_v3_large(weights_backbone=None)

    def forward(self, x):
        return self.net(x)["out"]


class Recurrent(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv = nn.Conv1d(8, 16, 3)
        self.lstm = nn.LSTM(16, 12, bidirectional=True, batch_first=True)
        self.gru = nn.GRU(24, 10, batch_first=True)

    def forward(self, x):
        return self.gru(self.lstm(self.conv(x).transpose(1, 2))[0])[0]


def upscaler():
    return nn.Sequential(
        nn.ReflectionPad2d(2),
        nn.Conv2d(3, 16, 5),
        nn.InstanceNorm2d(16, affine=True),
        nn.PReLU(16),
        nn.Conv2d(16, 16, 3, padding=2, dilation=2),
        nn.GroupNorm(4, 16),
        nn.Mish(),
        nn.Conv2d(16, 12, 3, padding=1),
        nn.PixelShuffle(2),
        nn.Upsample(scale_factor=1.5, mode="bicubic"),
    )


def volume():
    return nn.Sequential(
        nn.Conv3d(2, 8, 3, padding=1),
        nn.BatchNorm3d(8),
        nn.LeakyReLU(),
        nn.MaxPool3d(2),
        nn.ConvTranspose3d(8, 4, 2, stride=2),
        nn.Upsample(scale_factor=2, mode="trilinear"),
        nn.Softmax(1),
    )


def swin():
    return models.SwinTransformer([4, 4], 24, [2, 2], [2, 4], [4, 4], num_classes=10)


def picture(side, batch=1):
    return lambda: torch.randn(batch, 3, side, side)


MAIN = {
    "mobilenet_v2": (models.mobilenet_v2, picture(224)),
    "resnet18": (models.resnet18, picture(224)),
    "resnet50": (models.resnet50, picture(224)),
    "unet": (UNet, picture(128)),
    "vit": (functools.partial(models.VisionTransformer, 224, 16, 12, 3, 192, 768), picture(224)),
}
OTHERS = {
    "efficientnet": (models.efficientnet_b0, picture(64)),
    "mobilenet_v3": (models.mobilenet_v3_small, picture(64)),
    "convnext": (models.convnext_tiny, picture(64)),
    "squeezenet": (models.squeezenet1_1, picture(64)),
    "densenet": (functools.partial(models.DenseNet, 16, (2, 3, 2), 32), picture(64)),
    "shufflenet": (models.shufflenet_v2_x0_5, picture(64)),
    "regnet": (models.regnet_y_400mf, picture(64)),
    "googlenet": (functools.partial(models.googlenet, init_weights=False), picture(64)),
    "swin": (swin, picture(64)),
    "segmenter": (Segmenter, picture(64)),
    "upscaler": (upscaler, picture(24)),
    "volume": (volume, lambda: torch.randn(1, 2, 8, 10, 12)),
    "recurrent": (Recurrent, lambda: torch.randn(2, 8, 7)),
    "bert": (Bert, lambda: torch.randint(1, 100, (2, 12)) * (torch.arange(12) < 9)),
}
FULL_SIZE = {
    "bert_base": (
        functools.partial(Bert, 30522, 768, 12, 12, 3072),
        lambda: torch.randint(1, 30522, (8, 512)) * (torch.arange(512) < 500),
    ),
    "vit_b": (models.vit_b_16, picture(224, 16)),
    "unet_720p": (functools.partial(UNet, 32), lambda: torch.randn(1, 3, 720, 1280)),
    "efficientnet_b0": (models.efficientnet_b0, picture(224, 32)),
    "convnext_tiny": (models.convnext_tiny, picture(224, 16)),
}
EVERY = MAIN | OTHERS | FULL_SIZE | {"decoder": (Decoder, lambda: torch.randint(1, 100, (2, 12)))}


@torch.no_grad()
def build(name):
    """Returns the network and an input, the same each time."""
    make_network, make_input = EVERY[name]
    torch.manual_seed(0)
    network, example = make_network().eval(), make_input()
    # Fresh layers hold zeros, ones or tiny scales, which would hide whole branches from a test.
    for parameter in network.parameters():
        if parameter.min() == parameter.max():
            parameter += 0.1 * torch.randn_like(parameter)
    # Statistics near the real ones keep the signal alive through a deep network.
    norms = [m for m in network.modules() if isinstance(m, nn.modules.batchnorm._BatchNorm)]
    for norm in norms:
        norm.momentum = 1.0
        norm.train()
    if norms:
        network(torch.cat([make_input() for _ in range(4)]))
    for norm in norms:
        norm.running_mean += 0.1 * torch.randn_like(norm.running_mean) * norm.running_var.sqrt()
        norm.running_var *= 1.0 + 0.5 * torch.rand_like(norm.running_var)
    return network.eval(), example


def export(name, exporter, folder, axes=None):
    """Writes NAME.EXPORTER.onnx, unless it exists, and its input as NAME.input.npy.

    `axes` maps the input's dynamic axes to their names.
    """
    path = folder / f"{name}.{exporter}{'.dynamic' if axes else ''}.onnx"
    if path.exists():
        return path
    network, example = build(name)
    folder.mkdir(parents=True, exist_ok=True)
    np.save(folder / f"{name}.input.npy", example.numpy())
    names = {"input_names": ["input"], "output_names": ["output"]}
    if axes:
        dynamo = exporter == "dynamo"
        names |= {"dynamic_shapes": (axes,)} if dynamo else {"dynamic_axes": {"input": axes}}
    torch.onnx.export(
        network, (example,), path, dynamo=exporter == "dynamo", verbose=False, **names
    )
    return path


def add_arguments(parser):
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", help=f"main (default), others, or {list(EVERY)}")
    parser.add_argument("--exporter", choices=EXPORTERS, help="by default, both")


def selected(args):
    groups = {"main": MAIN, "others": OTHERS}
    names = [name for word in args.names or ["main"] for name in groups.get(word, [word])]
    return itertools.product(names, [args.exporter] if args.exporter else EXPORTERS)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add_arguments(parser)
    args = parser.parse_args()
    for name, exporter in selected(args):
        print(export(name, exporter, args.folder), flush=True)


if __name__ == "__main__":
    main()
