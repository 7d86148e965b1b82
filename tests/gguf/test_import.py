"""What `kiln import` writes for a GGUF file, and what it refuses. Needs no driver."""

import os
import resource
import struct
import unittest

from models import Model, ModelTest
from pypi import gguf


def cap_memory():
    if not os.environ.get("KILN_SANITIZE"):  # AddressSanitizer reserves terabytes.
        resource.setrlimit(resource.RLIMIT_AS, (200 << 20, 200 << 20))


class ImportTest(ModelTest):
    def imported(self, model, *options):
        model.write(self.folder / "m.gguf")
        self.call("KILN", "import", "m.gguf", "--out", "out", *options)
        return (self.folder / "out/model.yaml").read_text()

    def refuses(self, given, *words, options=(), status=1):
        """`given` is a model, or the bytes of a file, or None for the file as it is."""
        if isinstance(given, Model):
            given.write(self.folder / "m.gguf")
        elif given is not None:
            (self.folder / "m.gguf").write_bytes(given)
        command = ["import", "m.gguf", "--out", "refused", *options]
        said = self.call("KILN", *command, status=status, preexec_fn=cap_memory, timeout=60)
        for word in ["m.gguf", *words]:
            self.assertIn(word, said)
        self.assertFalse((self.folder / "refused").exists())


class Output(ImportTest):
    def test_only_a_spec_is_written(self):
        self.assertIn('weights: "../m.gguf"', self.imported(Model()))
        self.assertIn("pipeline: talk\n", self.imported(Model(), "--name", "talk"))
        self.assertEqual(os.listdir(self.folder / "out"), ["model.yaml"])

    def test_a_failure_keeps_the_last_import_and_a_users_spec(self):
        before = self.imported(Model())
        Model("mamba").write(self.folder / "m.gguf")
        self.call("KILN", "import", "m.gguf", "--out", "out", status=1)
        self.assertEqual((self.folder / "out/model.yaml").read_text(), before)
        Model().write(self.folder / "m.gguf")
        (self.folder / "model.yaml").write_text("mine")
        self.assertIn("not replace", self.call("KILN", "import", "m.gguf", "--out", ".", status=1))

    def test_contexts(self):
        long, windowed = {"context_length": 131072}, {"attention.sliding_window": 40}
        for settings, options, context in [
            ({}, [], 48),
            (long, [], 4096),
            (long, ["--context", "5000"], 5000),
            (windowed, [], 40),
            ({}, ["--context", "1"], 1),
        ]:
            spec = self.imported(Model().set(settings), *options)
            self.assertIn(f"count: {{max: {context}}}", spec)
            self.assertIn(f"shape: [2, {context}, 16]", spec)
        said = self.call("KILN", "import", "m.gguf", "--out", "out", "--context", "49")
        self.assertIn("warning: m.gguf: --context 49 is past the 48 tokens", said)
        self.refuses(Model(), "--context 33554431 or less", options=["--context", "100000000"])
        self.refuses(Model().set(windowed), "--context 40", options=["--context", "41"])

    def test_prompts(self):
        spec = self.imported(Model(), "--prompt", "5")
        self.assertIn("count: {max: 5}", spec)
        self.assertIn("position + count <= 48", spec)
        self.assertIn("count: {max: 48}", self.imported(Model(), "--prompt", "100"))
        self.refuses(Model(), "--prompt 8388607 or less", options=["--context", "10000000"])

    def test_paths_stay_text(self):
        """As in a download cache, the model is a link to a file with another name."""
        home = self.folder / 'môdèles: "a" #1'
        (home / "blobs").mkdir(parents=True)
        Model().write(home / "blobs/0123")
        (home / "mon {modèle}.GGUF").symlink_to("blobs/0123")
        (self.folder / "short cut").symlink_to(home / "blobs")
        for model, out in [(home / "mon {modèle}.GGUF", "short cut/é"), (home / "blobs/0123", "o")]:
            self.call("KILN", "import", model, "--out", out, "--depfile", "m.d")
            self.assertIn(model.name.split()[-1], (self.folder / "m.d").read_text())
            words = ["--name", "t", "--out", "made", "--classes", "generic", "--depfile", "g.d"]
            self.call("KILN", "generate", f"{out}/model.yaml", *words, "--precisions", "f32")
            self.assertIn(model.name.split()[-1], (self.folder / "g.d").read_text())
        odd = Model().write(self.folder / os.fsdecode(b"\xff.gguf"))
        self.assertIn("UTF-8", self.call("KILN", "import", odd, "--out", "out", status=1))

    def test_options_of_the_other_importer(self):
        self.refuses(Model(), "for ONNX", options=["--dim", "n=1..4"], status=2)
        said = self.call("KILN", "import", "m.onnx", "--out", "out", "--context", "8", status=2)
        self.assertIn("are for GGUF", said)

    def test_settings_that_change_nothing(self):
        plain, model = self.imported(Model()), Model()
        model.set({"expert_count": 0, "attention.causal": True, "rope.scaling.factor": 0.0})
        model.set({"rope.scaling.finetuned": True, "attention.sliding_window": 48})
        model.settings |= {
            "general.type": "model",
            "general.description": "long " * 2000,
            "split.count": 1,
            "tokenizer.ggml.tokens": ["é"] * 37,
            "tokenizer.ggml.scores": [0.5] * 37,
            "qwen2.expert_count": 8,
        }
        self.assertEqual(self.imported(model), plain)


class Refusals(ImportTest):
    def test_architectures(self):
        self.refuses(Model("gemma3"), "'gemma3' is not supported", "llama, qwen2, qwen3")
        for key, value in [("general.architecture", None), ("general.type", "adapter")]:
            model = Model()
            model.settings[key] = value
            self.refuses(model, key)

    def test_settings(self):
        for key, value, reason in [
            ("rope.scaling.type", "yarn", "is 'yarn', but only 'none' and 'linear'"),
            ("rope.scaling.attn_factor", 1.25, "is 1.25"),
            ("rope.scaling.factor", -2.0, "not -2"),
            ("rope.dimension_count", 8, "only 16"),
            ("rope.freq_base", float("nan"), "nan"),
            ("expert_count", 8, "is 8"),
            ("final_logit_softcapping", 30.0, "is 30"),
            ("attention.causal", False, "is false"),
            ("pooling_type", 3, "is 3"),
            ("logit_scale", 0.5, "not supported"),
            ("not_invented_yet", 1, "not supported"),
            ("attention.value_length", 8, "only 16"),
            ("attention.key_length", 6, "multiple of 4"),
            ("attention.head_count", [4, 2], "a list"),
            ("attention.head_count", 0, "not 0"),
            ("attention.head_count_kv", 3, "does not divide"),
            ("attention.layer_norm_rms_epsilon", None, "is missing"),
            ("block_count", 2**31 - 1, "from 1 to 400"),
            ("embedding_length", "64", "not '64'"),
            ("context_length", -1, "not -1"),
        ]:
            with self.subTest(key):
                self.refuses(Model().set({key: value}), f"'llama.{key}'", reason)

    def test_tensors(self):
        for name, tensor, reason in [
            ("blk.1.ffn_up.weight", None, "is missing"),
            ("blk.0.attn_k.bias", None, "is missing"),
            ("token_embd.weight", None, "is missing"),
            (
                "blk.0.attn_k.weight",
                ((64, 64), "Q4_0"),
                "[64, 64], but the metadata implies [32, 64]",
            ),
            ("output.weight", ((36, 64), "F16"), "implies [37, 64]"),
            ("output_norm.weight", ((64,), "BF16"), "F32 or F16"),
            ("blk.0.ffn_down.weight", ((64, 96), "IQ4_NL"), "IQ4_NL is not supported"),
            ("blk.2.attn_norm.weight", ((64,), "F32"), "no part of"),
            ("blk.0.attn_q.scale", ((1,), "F32"), "no part of"),
            ("blk.0.attn_q_norm.weight", ((16,), "F32"), "no part of"),
            ("rope_freqs.weight", ((8,), "F32"), "no part of"),
        ]:
            with self.subTest(name):
                model = Model("qwen2")
                model.tensors[name] = tensor
                model.tensors = {key: value for key, value in model.tensors.items() if value}
                self.refuses(model, f"'{name}'", reason)

    def test_vocabularies(self):
        model = Model().set({"vocab_size": 40})
        self.refuses(model, "'token_embd.weight'", "implies [40, 64]")
        model.settings["tokenizer.ggml.tokens"] = ["a"] * 37
        self.refuses(model, "'llama.vocab_size'", "lists 37 tokens")

    def test_a_step_that_takes_an_unknown_format(self):
        Model().reformat(ffn_up="IQ4_NL").write(self.folder / "m.gguf")
        (self.folder / "own.yaml").write_text(
            "{kiln: 1, pipeline: own, weights: m.gguf, inputs: {}, steps: [],"
            " outputs: [blk.0.ffn_up.weight]}"
        )
        self.assertIn("iq4_nl", self.call("KILN", "show", "own.yaml", status=1))


class Specs(ImportTest):
    def refused(self, spec):
        (self.folder / "own.yaml").write_text(spec)
        return self.call("KILN", "show", "own.yaml", status=1)

    def test_a_model_is_no_spec(self):
        Model().write(self.folder / "m.gguf")
        Model().write(self.folder / "blob")
        (self.folder / "m.onnx").write_bytes(bytes(8))
        for name in ["m.gguf", "blob", "m.onnx"]:
            for command in [["KILN_RUN", "--plan"], ["KILN", "generate", "--name=t", "--out=out"]]:
                self.assertIn("`kiln import", self.call(*command, name, status=1))

    def test_a_file_that_changes_its_formats_after_the_import(self):
        """A row of 256 has as many bytes in Q4_K as in Q4_0."""

        def model(changed=None):
            made = Model(width=256, hidden=256)
            for name, (shape, _) in made.tensors.items():
                if len(shape) == 2:
                    made.tensors[name] = (shape, "Q4_K" if name == changed else "Q4_0")
            return made

        self.imported(model())
        for part in [
            "token_embd",
            "blk.1.attn_k",
            "blk.1.attn_v",
            "blk.1.ffn_up",
            "blk.1.ffn_down",
        ]:
            name = f"{part}.weight"
            model(name).write(self.folder / "m.gguf")
            words = ["--name=t", "--out=made", "--classes=generic", "--precisions=f32"]
            said = self.call("KILN", "generate", "out/model.yaml", *words, status=1)
            self.assertRegex(said, f"the weight '{name}' is q4_k, but .* reads q4_0")

    def test_an_argument_whose_type_is_another_format(self):
        Model().write(self.folder / "m.gguf")
        said = self.refused(
            "{kiln: 1, op: peek, grid: {i: 1}, body: 'args.dst.Write(args.w.Weight(0, 0), 0);',"
            " args: {w: {type: f16, of: uchar}, dst: {type: buffer, access: write, length: 1}}}\n"
            "---\n{kiln: 1, pipeline: own, weights: m.gguf, inputs: {}, outputs: [y],"
            " steps: [{op: peek, with: {w: token_embd.weight, dst: y}}]}"
        )
        self.assertIn("'token_embd.weight' is q8_0, but 'w' of peek reads f16", said)

    def test_a_cache_of_floats(self):
        spec = self.imported(Model()).replace("of: half, ", "").replace("../m.gguf", "m.gguf")
        self.assertIn("its type must be half", self.refused(spec))


def text(string):
    return struct.pack("<Q", len(string)) + string


def tensor(name, sizes, form=0, offset=0):
    return text(name) + struct.pack(f"<I{len(sizes)}QIQ", len(sizes), *sizes, form, offset)


def file_of(keys=(), tensors=(), counts=None, data=256):
    counts = counts or (len(tensors), len(keys))
    return b"".join([b"GGUF", struct.pack("<IQQ", 3, *counts), *keys, *tensors, bytes(data)])


class Damage(ImportTest):
    def test_other_kinds_of_file(self):
        self.refuses(None, "No such file")
        os.mkfifo(self.folder / "m.gguf")
        self.refuses(None, "not a regular file")
        (self.folder / "m.gguf").unlink()
        self.refuses(b"", "no GGUF file")
        self.refuses(b"version https://git-lfs", "no GGUF file")
        for version in [1, 4]:
            Model().write(self.folder / "m.gguf", version=version)
            self.refuses(None, f"version {version}")
        Model().write(self.folder / "m.gguf", endianess=gguf.GGUFEndian.BIG)
        self.refuses(None, "big-endian")
        model = Model()
        model.settings["split.count"] = 3
        self.refuses(model, "one of 3 files")

    def test_truncation(self):
        path = Model().write(self.folder / "m.gguf")
        whole, start = path.read_bytes(), gguf.GGUFReader(path).data_offset
        for size in [*range(4, start, 29), start, len(whole) // 2, len(whole) - 1]:
            self.refuses(whole[:size], "cut short")

    def test_inconsistent_headers(self):
        key, huge = text(b"k"), 2**63 + 5
        number = key + struct.pack("<II", 4, 7)
        for given, reason in [
            (file_of(counts=(huge, 0)), "the limit is"),
            (file_of(counts=(0, 2**32)), "the limit is"),
            (file_of([struct.pack("<Q", huge)]), "the name of key 1"),
            (file_of([text(b"k" * 300)]), "over 255 bytes"),
            (file_of([key + struct.pack("<IQ", 8, huge)]), "ends within the key 'k'"),
            (file_of([key + struct.pack("<IIQ", 9, 10, 2**61)]), "ends within the key 'k'"),
            (file_of([key + struct.pack("<IIQ", 9, 8, 2**61)]), "ends within the key 'k'"),
            (file_of([key + struct.pack("<IIQ", 9, 9, 1)]), "lists within a list"),
            (file_of([text(b"\x1b[2J") + struct.pack("<I", 13)]), "'?[2J' has the unknown type 13"),
            (file_of([number, number]), "the key 'k' twice"),
            (file_of([text(b"general.alignment") + struct.pack("<II", 4, 0)]), "power of two"),
            (file_of([text(b"general.alignment") + struct.pack("<II", 4, 24)]), "power of two"),
            (file_of([], [tensor(b"t", [1] * 5)]), "more than 4 axes"),
            (file_of([], [tensor(b"t", [huge])]), "impossible shape"),
            (file_of([], [tensor(b"t", [2**31, 2**31])]), "impossible shape"),
            (file_of([], [tensor(b"t", [40], form=2)]), "a block of q4_0 holds 32"),
            (file_of([], [tensor(b"t", [4], offset=2**64 - 32)]), "ends before the tensor 't'"),
            (file_of([], [tensor(b"t", [4], offset=4)]), "not aligned"),
            (file_of([], [tensor(b"t", [9]), tensor(b"u", [1], offset=32)]), "'u' overlaps"),
            (file_of([], [tensor(b"t", [1]), tensor(b"t", [1], offset=32)]), "'t' twice"),
        ]:
            with self.subTest(reason):
                self.refuses(given, reason)

    def test_a_header_as_large_as_the_file(self):
        (self.folder / "m.gguf").write_bytes(
            file_of([text(b"k") + struct.pack("<IIQ", 9, 8, 2**29)])
        )
        os.truncate(self.folder / "m.gguf", 5 << 30)
        self.refuses(None, "limit of 128 MiB")

    def test_the_most_entries(self):
        names = [b"llama.%05d" % i + b"x" * 240 for i in range(20000)]
        keys = [text(name) + struct.pack("<I", 8) + text(name) for name in names[1:]]
        keys.append(text(b"general.architecture") + struct.pack("<I", 8) + text(b"llama"))
        self.refuses(file_of(keys, [tensor(name, [0] * 4) for name in names]), "is missing")


if __name__ == "__main__":
    unittest.main()
