"""Writes tiny models with PyPI's `gguf`, and runs the programs that KILN and KILN_RUN name."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np
from pypi import gguf

Format = gguf.GGMLQuantizationType
# `gguf` cannot quantise to these, so their bits are drawn: where their halves lie, and how large.
DRAWN = {"Q4_K": {0: 0.004, 2: 0.03}, "Q5_K": {0: 0.002, 2: 0.03}, "Q6_K": {208: 0.001}}


class Model:
    """`settings` has whole keys, and `tensors` a shape and a format by name. Edit, then write."""

    def __init__(self, kind="llama", layers=2, width=64, hidden=96, heads=4, groups=2, size=None):
        self.kind, self.layers, self.width, self.words = kind, layers, width, 37
        self.settings = {"general.architecture": kind}
        self.set(
            {
                "block_count": layers,
                "context_length": 48,
                "embedding_length": width,
                "feed_forward_length": hidden,
                "attention.head_count": heads,
                "attention.head_count_kv": groups,
                "attention.layer_norm_rms_epsilon": 0.01,
                "rope.freq_base": 300.0,
                "attention.key_length": size,
                "attention.value_length": size,
            }
        )
        size = size or width // heads
        self.tensors = {
            "token_embd.weight": ((self.words, width), "Q8_0"),
            "output_norm.weight": ((width,), "F32"),
        }
        for name, shape in {
            "attn_norm": (width,),
            "attn_q": (heads * size, width),
            "attn_k": (groups * size, width),
            "attn_v": (groups * size, width),
            "attn_output": (width, heads * size),
            "ffn_norm": (width,),
            "ffn_gate": (hidden, width),
            "ffn_up": (hidden, width),
            "ffn_down": (width, hidden),
            **({"attn_q_norm": (size,), "attn_k_norm": (size,)} if kind == "qwen3" else {}),
        }.items():
            self.add(f"{name}.weight", shape, "Q4_0" if len(shape) == 2 else "F32")
        if kind == "qwen2":
            self.add_biases("attn_q", "attn_k", "attn_v")

    def set(self, settings):
        """Keys of the architecture. None leaves one out."""
        self.settings |= {f"{self.kind}.{key}": value for key, value in settings.items()}
        return self

    def add(self, name, shape, form="F32"):
        """To each layer."""
        self.tensors |= {f"blk.{i}.{name}": (shape, form) for i in range(self.layers)}

    def add_biases(self, *names, form="F32"):
        for name in names:
            self.add(f"{name}.bias", self.tensors[f"blk.0.{name}.weight"][0][:1], form)

    def reformat(self, **formats):
        """The matrices whose names hold those words."""
        for name, (shape, _) in self.tensors.items():
            for word in formats:
                if word in name.split(".") and len(shape) == 2:
                    self.tensors[name] = (shape, formats[word])
        return self

    def write(self, path, alignment=None, version=3, **options):
        random = np.random.default_rng(0)
        writer = gguf.GGUFWriter(path, self.kind, **options)
        writer.kv_data[0].clear()
        if alignment:
            writer.add_custom_alignment(alignment)
        for key, value in self.settings.items():
            if value is not None:
                writer.add_key_value(key, value, gguf.GGUFValueType.get_type(value))
        for name, (shape, form) in self.tensors.items():
            writer.add_tensor(
                name, draw(random, name, shape, form), raw_dtype=getattr(Format, form)
            )
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
        writer.close()
        if version != 3:
            with open(path, "r+b") as file:
                file.seek(4)
                file.write(version.to_bytes(4, "little"))
        return path


def draw(random, name, shape, form):
    """Numbers that keep activations near 1, so that every one of them shows in the logits."""
    spread = shape[-1] ** -0.5 if len(shape) == 2 else 0.3
    if form.endswith("_K") or form.startswith("IQ"):
        elements, size = gguf.GGML_QUANT_SIZES[getattr(Format, form)]
        blocks = random.integers(0, 256, (np.prod(shape) // elements, size), "u1")
        for at, scale in DRAWN.get(form, {}).items():
            halves = random.uniform(0.5, 1.5, (len(blocks), 1)) * scale * spread
            blocks[:, at : at + 2] = halves.astype("<f2").view("u1")
        return blocks.reshape(*shape[:-1], -1)
    numbers = random.normal("norm" in name, spread, shape)
    if name.startswith("rope"):
        numbers = random.uniform(1, 8, shape)
    return gguf.quantize(numbers.astype("f4"), getattr(Format, form))


class ModelTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="kiln-gguf-")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def call(self, program, *words, status=0, **options):
        """Runs in the test's folder, and gives what it said on standard error."""
        command = [os.environ[program], *map(str, words)]
        done = subprocess.run(
            command, cwd=self.folder, capture_output=True, errors="replace", check=False, **options
        )
        self.assertEqual(done.returncode, status, done.stderr)
        return done.stderr
