"""Converts a Llama checkpoint from the hub to GGUF: its weights and shape, but no vocabulary."""

import json
from collections.abc import Iterator
from pathlib import Path

import gguf
import numpy as np

FORMATS = ("f16", "q8_0", "q4_0")


def read_tensors(path: Path) -> Iterator[tuple[str, np.ndarray]]:
    """A safetensors file's, as floats."""
    data = np.memmap(path, np.uint8, "r")
    start = 8 + int(data[:8].view("<u8")[0])
    for name, entry in json.loads(data[8:start].tobytes()).items():
        if name != "__metadata__":
            stored = data[start:][slice(*entry["data_offsets"])]
            floats = gguf.dequantize(stored, gguf.GGMLQuantizationType[entry["dtype"]])
            yield name, floats.reshape(entry["shape"])


def convert(folder: Path, path: Path, form: str) -> None:
    config = json.loads((folder / "config.json").read_text("utf-8"))
    if config["model_type"] != "llama" or config.get("rope_scaling"):
        raise SystemExit(f"{folder} is not a llama without rope_scaling")
    layers, heads = config["num_hidden_layers"], config["num_attention_heads"]
    depth = config.get("head_dim") or config["hidden_size"] // heads
    partial = path.with_suffix(".partial")
    out = gguf.GGUFWriter(partial, "llama")
    out.add_block_count(layers)
    out.add_context_length(config["max_position_embeddings"])
    out.add_embedding_length(config["hidden_size"])
    out.add_feed_forward_length(config["intermediate_size"])
    out.add_head_count(heads)
    out.add_head_count_kv(config["num_key_value_heads"])
    out.add_key_length(depth)
    out.add_value_length(depth)
    out.add_rope_dimension_count(depth)
    out.add_rope_freq_base(config["rope_theta"])
    out.add_layer_norm_rms_eps(config["rms_norm_eps"])
    out.add_vocab_size(config["vocab_size"])
    out.add_tokenizer_model("no_vocab")

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, layers)
    for key, tensor in read_tensors(folder / "model.safetensors"):
        name = names.get_name(key, try_suffixes=(".weight", ".bias"))
        if ".attn_q." in name or ".attn_k." in name:
            # The checkpoint pairs each head's halves for rotation, and GGUF pairs neighbours.
            order = np.arange(len(tensor)).reshape(-1, 2, depth // 2).swapaxes(1, 2)
            tensor = tensor[order.ravel()]
        kind = gguf.GGMLQuantizationType[form.upper() if tensor.ndim == 2 else "F32"]
        if form == "q4_0" and name in ("token_embd.weight", "output.weight"):
            kind = gguf.GGMLQuantizationType.Q8_0  # Four bits here cost the most accuracy.
        out.add_tensor(name, gguf.quantize(tensor, kind), raw_dtype=kind)
    out.write_header_to_file()
    out.write_kv_data_to_file()
    out.write_tensors_to_file()
    out.close()
    partial.replace(path)
