"""Llamas of published shapes with random weights, as GGUF files.

Each row of a matrix is one of a few hundred random ones. A device moves and multiplies as much as
for any other weights, but the file is written at the speed of a copy, and NumPy gives the largest
model's logits in a second.
"""

import functools
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

sys.path.append(str(Path(__file__).resolve().parents[1] / "gguf"))
from numpy_model import Reference
from pypi import gguf

Format = gguf.GGMLQuantizationType
DISTINCT_ROWS = 251
# Where a block has halves that scale it, and their ratio, which centres the weights on zero.
SCALES = {Format.Q4_K: {0: 1.0, 2: 7.5}, Format.Q6_K: {208: 1.0}}


class Shape(NamedTuple):
    layers: int
    width: int
    hidden: int
    heads: int
    kv_heads: int
    vocabulary: int
    tied: bool


SHAPES = {
    "tiny": Shape(2, 256, 512, 4, 2, 1000, True),
    "135m": Shape(30, 576, 1536, 9, 3, 49152, True),
    "1b": Shape(16, 2048, 8192, 32, 8, 128256, True),
    "8b": Shape(32, 4096, 14336, 32, 8, 128256, False),
}
MIXES = ("q4_0", "q4_k_m")


@functools.cache
def distinct_rows(kind: gguf.GGMLQuantizationType, columns: int) -> tuple[np.ndarray, np.ndarray]:
    """As bytes and as floats. A row's length is near 1."""
    random = np.random.default_rng([kind, columns])
    elements, size = gguf.GGML_QUANT_SIZES[kind]
    blocks = random.integers(256, size=(DISTINCT_ROWS * columns // elements, size), dtype=np.uint8)
    signs = random.choice([-1.0, 1.0], (len(blocks), 1))

    def scaled(scale: float) -> np.ndarray:
        for at, ratio in SCALES.get(kind, {0: 1.0}).items():
            blocks[:, at : at + 2] = (signs * scale * ratio).astype("<f2").view(np.uint8)
        return gguf.dequantize(blocks, kind).reshape(DISTINCT_ROWS, columns)

    floats = scaled(1 / (scaled(1).std() * columns**0.5))
    return blocks.reshape(DISTINCT_ROWS, -1), floats


class Matrix(NamedTuple):
    kind: gguf.GGMLQuantizationType
    stored: np.ndarray
    floats: np.ndarray
    rows: np.ndarray  # Which of those each row is.

    @property
    def nbytes(self) -> int:
        return len(self.rows) * self.stored.shape[1]


class Model:
    def __init__(self, shape: Shape, mix: str) -> None:
        self.shape, self.mix = shape, mix
        self.matrices: dict[str, Matrix] = {}
        self.gains: dict[str, np.ndarray] = {}
        self.random = np.random.default_rng(0)
        layers, width, hidden, heads, kv_heads, vocabulary, tied = shape
        self.kv_width = width // heads * kv_heads

        self.add_matrix("token_embd", vocabulary, width, tied)
        for i in range(layers):
            # The layers to which llama.cpp's Q4_K_M gives more bits.
            finer = not layers // 8 <= i < 7 * layers // 8 or (i - layers // 8) % 3 == 2
            self.add_gain(f"blk.{i}.attn_norm")
            self.add_matrix(f"blk.{i}.attn_q", width, width)
            self.add_matrix(f"blk.{i}.attn_k", self.kv_width, width)
            self.add_matrix(f"blk.{i}.attn_v", self.kv_width, width, finer)
            self.add_matrix(f"blk.{i}.attn_output", width, width)
            self.add_gain(f"blk.{i}.ffn_norm")
            self.add_matrix(f"blk.{i}.ffn_gate", hidden, width)
            self.add_matrix(f"blk.{i}.ffn_up", hidden, width)
            self.add_matrix(f"blk.{i}.ffn_down", width, hidden, finer)
        self.add_gain("output_norm")
        if not tied:
            self.add_matrix("output", vocabulary, width, True)

    def add_gain(self, name: str) -> None:
        self.gains[f"{name}.weight"] = self.random.uniform(0.5, 1.5, self.shape.width).astype("<f4")

    def add_matrix(self, name: str, rows: int, columns: int, finer: bool = False) -> None:
        if self.mix == "q4_0":
            kind = Format.Q4_0
        elif columns % 256:
            kind = Format.Q8_0 if finer else Format.Q5_0
        else:
            kind = Format.Q6_K if finer else Format.Q4_K
        picks = self.random.integers(DISTINCT_ROWS, size=rows)
        self.matrices[f"{name}.weight"] = Matrix(kind, *distinct_rows(kind, columns), picks)

    def bytes_per_token(self) -> int:
        """The weights that a step of decoding reads."""
        skipped = 0 if self.shape.tied else self.matrices["token_embd.weight"].nbytes
        return sum(matrix.nbytes for matrix in self.matrices.values()) - skipped

    def cache_bytes(self, context: int) -> int:
        return 2 * self.shape.layers * context * self.kv_width * 2

    def write_header(self, path: Path) -> None:
        out, shape = gguf.GGUFWriter(path, "llama"), self.shape
        out.add_block_count(shape.layers)
        out.add_context_length(131072)
        out.add_embedding_length(shape.width)
        out.add_feed_forward_length(shape.hidden)
        out.add_head_count(shape.heads)
        out.add_head_count_kv(shape.kv_heads)
        out.add_rope_dimension_count(shape.width // shape.heads)
        out.add_rope_freq_base(500000.0)
        out.add_layer_norm_rms_eps(1e-5)
        out.add_vocab_size(shape.vocabulary)
        out.add_tokenizer_model("no_vocab")
        for name, gain in self.gains.items():
            out.add_tensor_info(name, gain.shape, gain.dtype, gain.nbytes)
        for name, matrix in self.matrices.items():
            sizes = len(matrix.rows), matrix.stored.shape[1]
            out.add_tensor_info(name, sizes, matrix.stored.dtype, matrix.nbytes, matrix.kind)
        out.write_header_to_file()
        out.write_kv_data_to_file()
        out.write_ti_data_to_file()
        out.close()

    def write(self, path: Path) -> None:
        partial = path.with_suffix(".partial")
        self.write_header(partial)
        tensors: list[np.ndarray | Matrix] = [*self.gains.values(), *self.matrices.values()]
        sizes = np.array([partial.stat().st_size, *(tensor.nbytes for tensor in tensors)])
        starts = np.cumsum(sizes + -sizes % gguf.GGUF_DEFAULT_ALIGNMENT)
        os.truncate(partial, starts[-1])

        def put(tensor: "np.ndarray | Matrix", start: int) -> None:
            with partial.open("r+b") as file:
                file.seek(start)
                if not isinstance(tensor, Matrix):
                    file.write(tensor.data)
                    return
                for first in range(0, len(tensor.rows), 1024):
                    file.write(tensor.stored.take(tensor.rows[first : first + 1024], 0).data)

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            list(pool.map(put, tensors, starts))
        partial.replace(path)


class QuickReference(Reference):
    """Multiplies by each distinct row once."""

    def __init__(self, model: Model, path: Path) -> None:
        super().__init__(path, np.float32)
        self.matrices = model.matrices

    def rows(self, name: str, chosen: Any = slice(None)) -> np.ndarray:
        matrix = self.matrices.get(name)
        return matrix.floats[matrix.rows[chosen]] if matrix else super().rows(name, chosen)

    def product(self, name: str, x: np.ndarray) -> np.ndarray:
        return (x @ self.matrices[name].floats.T)[:, self.matrices[name].rows]
