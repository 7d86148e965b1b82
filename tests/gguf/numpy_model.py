"""The language model of a GGUF file, in NumPy. PyPI's `gguf` reads and dequantises the weights."""

import numpy as np
from pypi import gguf


class Reference:
    """Computes in `real`. With `half_cache`, keys and values are rounded to halves."""

    def __init__(self, path, real=np.float64, half_cache=False):
        reader = gguf.GGUFReader(path)
        self.fields, self.real = reader.fields, real
        self.tensors = {tensor.name: tensor for tensor in reader.tensors}
        self.architecture = self.fields["general.architecture"].contents()
        self.cached = np.float16 if half_cache else real

    def setting(self, key, default=None):
        field = self.fields.get(f"{self.architecture}.{key}")
        return field.contents() if field else default

    def rows(self, name, chosen=slice(None)):
        tensor = self.tensors[name]
        return gguf.dequantize(tensor.data[chosen], tensor.tensor_type).astype(self.real)

    def product(self, name, x):
        return x @ self.rows(name).T

    def linear(self, name, x):
        bias = self.rows(f"{name}.bias") if f"{name}.bias" in self.tensors else 0
        return self.product(f"{name}.weight", x) + bias

    def norm(self, name, x):
        epsilon = self.setting("attention.layer_norm_rms_epsilon")
        return x / np.sqrt((x * x).mean(-1, keepdims=True) + epsilon) * self.rows(f"{name}.weight")

    def rotate(self, x):
        """x is [tokens, heads, channels]."""
        pairs = x.shape[-1] // 2
        rates = self.setting("rope.freq_base", 1e4) ** (-np.arange(pairs) / pairs)
        if "rope_freqs.weight" in self.tensors:
            rates = rates / self.rows("rope_freqs.weight")
        if self.setting("rope.scaling.type") != "none":
            rates = rates / (
                self.setting("rope.scaling.factor", self.setting("rope.scale_linear")) or 1
            )
        turn = np.exp(1j * np.arange(len(x))[:, None, None] * rates)
        first, second = np.s_[..., :pairs], np.s_[..., pairs:]
        if self.architecture == "llama":
            first, second = np.s_[..., ::2], np.s_[..., 1::2]
        turned, result = (x[first] + 1j * x[second]) * turn, np.empty_like(x)
        result[first], result[second] = turned.real, turned.imag
        return result

    def attention(self, layer, x):
        heads = self.setting("attention.head_count")
        groups = self.setting("attention.head_count_kv", heads)
        if f"{layer}.attn_qkv.weight" in self.tensors:
            joined = self.linear(f"{layer}.attn_qkv", x)
        else:
            joined = np.hstack([self.linear(f"{layer}.attn_{part}", x) for part in "qkv"])
        joined = joined.reshape(len(x), heads + 2 * groups, -1)
        q, k, v = np.split(joined, [heads, heads + groups], axis=1)
        if self.architecture == "qwen3":
            q, k = self.norm(f"{layer}.attn_q_norm", q), self.norm(f"{layer}.attn_k_norm", k)
        q, k = self.rotate(q), self.rotate(k)
        k, v = (each.astype(self.cached).astype(self.real) for each in (k, v))
        k, v = (each.repeat(heads // groups, axis=1).swapaxes(0, 1) for each in (k, v))
        scores = q.swapaxes(0, 1) @ k.swapaxes(1, 2) / q.shape[-1] ** 0.5
        scores[:, ~np.tri(len(x), dtype=bool)] = -np.inf
        shares = np.exp(scores - scores.max(-1, keepdims=True))
        mixed = (shares / shares.sum(-1, keepdims=True)) @ v
        return self.linear(f"{layer}.attn_output", mixed.swapaxes(0, 1).reshape(len(x), -1))

    def feed_forward(self, layer, x):
        gate, up = self.linear(f"{layer}.ffn_gate", x), self.linear(f"{layer}.ffn_up", x)
        return self.linear(f"{layer}.ffn_down", gate * (1 + np.tanh(gate / 2)) / 2 * up)

    def logits(self, tokens, positions=slice(None)):
        """A row for each of those positions: the logits of the token that follows it."""
        x = self.rows("token_embd.weight", np.asarray(tokens))
        for layer in (f"blk.{i}" for i in range(self.setting("block_count"))):
            x = x + self.attention(layer, self.norm(f"{layer}.attn_norm", x))
            x = x + self.feed_forward(layer, self.norm(f"{layer}.ffn_norm", x))
        x = self.norm("output_norm", x[positions])
        output = "output.weight" if "output.weight" in self.tensors else "token_embd.weight"
        bias = self.rows("output.bias") if "output.bias" in self.tensors else 0
        return self.product(output, x) + bias
