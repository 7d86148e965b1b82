"""Writes the encoder of sizes.c into a folder: its specs, its weights, and their header as C."""

import json
import struct
import sys
from pathlib import Path

import numpy as np

LAYERS, WIDTH, HEADS = 24, 256, 8
FIXED = [(1, 1), (1, 13), (2, 77), (4, 128)]
DIMS = "dims: {batch: {max: 4}, seq: {max: 128}}"


def layer(n: int, batch: int | str, seq: int | str) -> list[str]:
    """Reads x{n}, and gives x{n + 1}."""
    heads = f"[{batch}, {seq}, {HEADS}, {WIDTH // HEADS}]"
    steps = []
    for part in "qkv":
        steps += [
            f"fully_connected src: x@, weights: w{part}@, dst: {part}@",
            f"reshape src: {part}@, shape: {heads}, dst: {part}_cut@",
            f"transpose src: {part}_cut@, perm: [0, 2, 1, 3], dst: {part}_heads@",
        ]
    steps += [
        "attention q: q_heads@, k: k_heads@, v: v_heads@, scale: scale, dst: seen@",
        "transpose src: seen@, perm: [0, 2, 1, 3], dst: turned@",
        f"reshape src: turned@, shape: [{batch}, {seq}, {WIDTH}], dst: joined@",
        "fully_connected src: joined@, weights: wo@, dst: mixed@",
        "add a: mixed@, b: x@, dst: sum@",
        "layer_norm src: sum@, dst: normal@",
        "fully_connected src: normal@, weights: up@, dst: wide@",
        "relu src: wide@, dst: active@",
        "fully_connected src: active@, weights: down@, dst: narrow@",
        "add a: narrow@, b: normal@, dst: total@",
        f"layer_norm src: total@, dst: x{n + 1}",
    ]
    cut = (step.replace("@", str(n)).split(" ", 1) for step in steps)
    return [f"  - {{op: std/{op}, with: {{{args}}}}}" for op, args in cut]


def pipeline(name: str, batch: int | str, seq: int | str) -> str:
    lines = [
        f"kiln: 1\npipeline: {name}\nweights: encoder.safetensors",
        DIMS if isinstance(seq, str) else "",
        f"inputs:\n  x0: {{type: tensor, shape: [{batch}, {seq}, {WIDTH}]}}",
        "  scale: {type: float}\nsteps:",
        *(line for n in range(LAYERS) for line in layer(n, batch, seq)),
        f"outputs: {{result: x{LAYERS}}}\n",
    ]
    return "\n".join(lines)


def main(folder: Path) -> None:
    shapes = {f"w{part}": [WIDTH, WIDTH] for part in "qkvo"}
    shapes |= {"up": [2 * WIDTH, WIDTH], "down": [WIDTH, 2 * WIDTH]}
    entries, size = {}, 0
    for n in range(LAYERS):
        for name, shape in shapes.items():
            end = size + 4 * shape[0] * shape[1]
            entries[f"{name}{n}"] = {"dtype": "F32", "shape": shape, "data_offsets": [size, end]}
            size = end
    header = json.dumps(entries).encode()
    header = header.ljust(-(-len(header) // 8) * 8)
    header = struct.pack("<Q", len(header)) + header

    # sizes.c makes the same numbers, so that the program needs no file.
    index = np.arange(size // 4, dtype=np.uint32)
    weights = ((index * index * np.uint32(2654435761) >> 20).astype("<f4") - 2048) / 32768
    (folder / "encoder.safetensors").write_bytes(header + weights.tobytes())
    (folder / "encoder_header.h").write_text(
        f"static const unsigned char encoder_header[] = {{{','.join(map(str, header))}}};\n"
    )
    specs = [pipeline("ranged", "batch", "seq")]
    specs += [pipeline(f"at_{batch}x{seq}", batch, seq) for batch, seq in FIXED]
    (folder / "encoder.yaml").write_text("---\n".join(specs))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
