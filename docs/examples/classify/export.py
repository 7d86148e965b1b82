#!/usr/bin/env python3
"""Writes resnet18.onnx and labels.txt to a folder. Needs torch, timm and onnxscript."""

import sys
from pathlib import Path

import timm
import torch


class Classifier(torch.nn.Module):
    """Takes a picture's bytes as they lie in memory, and gives probabilities."""

    def __init__(self) -> None:
        super().__init__()
        self.net = timm.create_model("hf-hub:timm/resnet18.a1_in1k", pretrained=True)
        self.mean = 255 * torch.tensor(self.net.pretrained_cfg["mean"])
        self.deviation = 255 * torch.tensor(self.net.pretrained_cfg["std"])

    def forward(self, picture: torch.Tensor) -> torch.Tensor:
        x = (picture.float() - self.mean) / self.deviation
        return self.net(x.permute(2, 0, 1)[None]).softmax(1)[0]


def main() -> None:
    folder = Path(sys.argv[1] if len(sys.argv) > 1 else ".")
    folder.mkdir(parents=True, exist_ok=True)
    torch.onnx.export(
        Classifier().eval(),
        (torch.zeros(224, 224, 3, dtype=torch.uint8),),
        folder / "resnet18.onnx",
        input_names=["picture"],
        output_names=["probabilities"],
    )
    info = timm.data.ImageNetInfo()
    labels = [info.index_to_description(i) for i in range(info.num_classes())]
    (folder / "labels.txt").write_text("\n".join(labels) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
