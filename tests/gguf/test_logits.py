"""Imported models give NumPy's logits. KILN_TEST_BACKEND is the back end, by default opencl."""

import os
import unittest

import numpy as np
from models import Model, ModelTest
from numpy_model import Reference
from pypi import gguf

BACKEND = os.environ.get("KILN_TEST_BACKEND") or "opencl"
# Of the logits' spread. A key may round to the other half, and NVIDIA's prompts use halves.
TOLERANCE = 0.01


class Logits(ModelTest):
    def run_all(self, runs, *options):
        """Each run is a position and tokens. Gives the logits of each."""
        words = ["out/model.yaml", "--backend", BACKEND, *options]
        for i, (position, tokens) in enumerate(runs):
            np.save(self.folder / f"in{i}.npy", np.asarray(tokens, "i4"))
            words += ["--then"] * (i > 0) + ["--in", f"tokens=in{i}.npy"]
            words += ["--set", f"position={position}", "--out", f"logits=out{i}.npy"]
        self.call("KILN_RUN", *words)
        return [np.load(self.folder / f"out{i}.npy") for i in range(len(runs))]

    def check(self, model, *options, **writing):
        path = model.write(self.folder / "tiny.gguf", **writing)
        self.call("KILN", "import", path, "--out", "out")
        text, other = np.random.default_rng(1).integers(0, model.words, (2, 48)).tolist()
        runs = [(0, text[:9])]
        runs += [(i, text[i : i + 1]) for i in range(9)]  # The same, one by one.
        runs += [(9, text[9:47]), (47, text[47:])]  # To the context's end.
        runs += [(5, other[:3]), (8, other[3:4]), (0, other)]  # Back, to go another way.

        reference, cached = Reference(path, half_cache=True), []
        for (position, tokens), got in zip(runs, self.run_all(runs, *options)):
            cached[position:] = tokens
            expected = reference.logits(cached)[-1]
            self.assertEqual((got.shape, got.dtype), ((model.words,), np.float32))
            error = np.abs(got - expected).max() / expected.std()
            self.assertLess(error, TOLERANCE, f"{len(tokens)} tokens at {position}")

    def test_llama(self):
        model = Model("llama")
        model.tensors["rope_freqs.weight"] = ((8,), "F32")
        self.check(model)

    def test_llama_with_all_options(self):
        model = Model("llama", size=24).set({"rope.scaling.type": "linear"})
        model.set({"rope.scaling.factor": 2.5, "rope.dimension_count": 24, "vocab_size": 37})
        model.add_biases("attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up")
        model.add_biases("ffn_down", form="F16")
        model.tensors["output.weight"] = ((37, 64), "BF16")
        model.reformat(token_embd="F16", attn_k="Q4_1", attn_v="Q5_1", ffn_up="F32")
        self.check(model, version=2, alignment=2)
        steps = (self.folder / "out/model.yaml").read_text()
        self.assertEqual(steps.count("std/block_swiglu"), 2, "a biased gate is one dispatch")

    def test_qwen2(self):
        model = Model("qwen2", groups=4).set({"attention.head_count_kv": None})
        model.set({"rope.freq_base": None, "rope.scaling.type": "none", "rope.scaling.factor": 4.0})
        model.tensors |= {"output.weight": ((37, 64), "Q5_0"), "output.bias": ((37,), "F32")}
        self.check(model, alignment=256)

    def test_qwen3_in_the_formats_of_q4_k_m(self):
        model = Model("qwen3", width=256, hidden=512, heads=4, groups=1, size=128)
        model.reformat(**dict.fromkeys(["attn_q", "attn_k", "ffn_gate", "ffn_up"], "Q4_K"))
        model.reformat(attn_output="Q5_K", token_embd="Q6_K", attn_v="Q6_K", ffn_down="Q6_K")
        model.tensors["blk.1.ffn_down.weight"] = ((256, 512), "Q4_K")
        self.check(model)

    def test_one_layer_with_a_joined_projection(self):
        model = Model("llama", layers=1).set({"rope.scale_linear": 2.0})
        for part in "qkv":
            del model.tensors[f"blk.0.attn_{part}.weight"]
        model.add("attn_qkv.weight", (128, 64), "Q4_0")
        model.add_biases("attn_qkv")
        self.check(model)

    def test_a_prompt_limit_of_one(self):
        path = Model().write(self.folder / "tiny.gguf")
        self.call("KILN", "import", path, "--out", "out", "--prompt", "1")
        text = [3, 36, 0]
        got = self.run_all([(i, [token]) for i, token in enumerate(text)])
        np.testing.assert_allclose(got, Reference(path).logits(text), atol=TOLERANCE)

    def test_other_classes_and_precisions(self):
        for name, precision in [("adreno", "mixed"), ("mali", "f32"), ("nvidia", "f32")]:
            with self.subTest(name):
                self.check(Model("qwen3"), "--class", name, "--precision", precision)


class Weights(ModelTest):
    def test_a_spec_takes_vectors_as_numbers_and_the_rest_as_bytes(self):
        model = Model(layers=1)
        model.tensors |= {
            "halves": ((5,), "F16"),
            "stack": ((2, 3, 32), "Q4_0"),
            "unused": ((1 << 10, 1 << 8), "Q2_K"),
            "brain": ((6,), "BF16"),
        }
        path = model.write(self.folder / "no suffix")
        os.truncate(path, 40 << 20)  # Enough pieces for the runtime to hash on two threads.
        (self.folder / "own.yaml").write_text(
            "{kiln: 1, pipeline: own, weights: no suffix, inputs: {}, steps: [],"
            " outputs: [halves, stack, brain]}"
        )
        outputs = [f"--out={name}={name}.npy" for name in ["halves", "stack", "brain"]]
        self.call("KILN_RUN", "own.yaml", "--backend", BACKEND, *outputs)
        stored = {tensor.name: tensor.data for tensor in gguf.GGUFReader(path).tensors}
        for name, shape in {"halves": (5,), "stack": (6, 18), "brain": (1, 12)}.items():
            got = np.load(self.folder / f"{name}.npy")
            np.testing.assert_array_equal(got, stored[name].reshape(shape))


if __name__ == "__main__":
    unittest.main()
