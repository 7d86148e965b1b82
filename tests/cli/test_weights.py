"""The header of a safetensors file is JSON, however it is spelt."""

import json
import struct
import unittest

import numpy as np
from commands import CommandTest

W = np.float32([1, 2, 3])
ENTRY = {"dtype": "F32", "shape": [3], "data_offsets": [0, 12]}
SPEC = """\
kiln: 1
pipeline: shift
weights: w.safetensors
inputs:
  x: {type: tensor, shape: [3]}
steps:
  - op: std/add
    with: {a: x, b: NAME, dst: dst}
outputs: [dst]
"""


class Weights(CommandTest):
    def save(self, header, name="w", values=W):
        text = (header if isinstance(header, str) else json.dumps(header)).encode()
        (self.folder / "w.safetensors").write_bytes(
            struct.pack("<Q", len(text)) + text + values.tobytes()
        )
        return self.write("spec.yaml", SPEC.replace("NAME", name))

    def test_a_weight_that_no_half_holds_gets_a_warning(self):
        spec = self.save({"w": ENTRY}, values=np.float32([-np.inf, 65504, -1e9]))
        self.kiln("show", spec, "--precision", "mixed", says="the weight 'w' holds -1e+09")
        remedied = SPEC.replace("NAME", "w").replace("    with:", "    precision: f32\n    with:")
        for words in ([spec], [self.write("remedied.yaml", remedied), "--precision", "mixed"]):
            self.kiln("show", *words)
            self.assertEqual(self.errors, "")

    def test_large_weights_pass_through_the_same_memory_to_be_repacked(self):
        widths = [128, 160, 128, 144, 128, 176, 128, 128, 136, 128, 160, 128, 128, 128]
        random = np.random.default_rng(1)
        x = expected = random.standard_normal((3, 128), np.float32)
        header, steps, values = {}, [], np.float32([])
        for i, shape in enumerate(zip(widths[1:], widths, strict=False)):
            w = random.standard_normal(shape, np.float32) / 12
            ends = [values.nbytes, values.nbytes + w.nbytes]
            header[f"w{i}"] = {"dtype": "F32", "shape": shape, "data_offsets": ends}
            values, expected = np.append(values, w), expected @ w.T
            args = f"src: x{i}, weights: w{i}, dst: x{i + 1}"
            steps.append(f"{{op: std/fully_connected, with: {{{args}}}}}")
        self.save(header, values=values)
        spec = self.write(
            "layers.yaml",
            "kiln: 1\npipeline: layers\nweights: w.safetensors\n"
            "inputs: {x0: {type: tensor, shape: [3, 128]}}\n"
            f"steps: [{', '.join(steps)}]\noutputs: {{dst: x{len(steps)}}}\n",
        )
        np.testing.assert_allclose(self.compute(spec, x0=x), expected, atol=1e-4)

    def test_any_spelling(self):
        name = "🔥/é" + "n" * 1100
        note = {"note": "\0 \x85 \x9f \x7f \u2028 \ufffe 🔥 # : \\"}
        unused = {"dtype": "BF16", "shape": [1] * 9, "data_offsets": [12, 12]}
        header = {"__metadata__": note, "unused": unused, name: {**ENTRY, "more": [None, 1e9]}}
        for text in [
            json.dumps(header).replace("/", "\\/"),
            json.dumps(header, ensure_ascii=False, separators=(",", ":")) + "   ",
            " " + json.dumps(header, indent="\t").replace("\n", "\r\n"),
            json.dumps(header) + "\0\0",
        ]:
            with self.subTest(text=text[:60]):
                self.assert_same(self.compute(self.save(text, name), x=W), 2 * W)

    def test_bad_headers(self):
        entry = json.dumps(ENTRY)
        for header, says in [
            (f'{{"w": {entry}, "\\u0077": {entry}}}', "duplicate object key"),
            (f'{{"w": {{"shape": [1], {entry[1:]}}}', "duplicate object key"),
            (f"{{w: {entry}}}", "bad header at byte 10"),
            (f'{{"w": {entry}}} {{}}', "bad header"),
            ('{"w": ' + "[" * 100_000, "depth"),
            (f"[{entry}]", "not a JSON object"),
            ("{}" + " " * (16 << 20), "limit of 16 MiB"),
            ({"w": 1}, "the type (none)"),
            ({"w": {**ENTRY, "dtype": "BF16"}}, "BF16, which Kiln lacks; save it as F32"),
            ({"w": {**ENTRY, "shape": [3, 1, 1, 1, 1, 1]}}, "more than 5 axes"),
            ({"W": ENTRY}, "did you mean 'W'?"),
        ]:
            with self.subTest(says=says):
                self.kiln("show", self.save(header), status=1, says=says)

    def test_a_weight_that_does_not_fit(self):
        for change in [
            {"shape": ["3"]},
            {"shape": [3.5]},
            {"shape": [-1, -3]},
            {"shape": [2**62, 3, 2**2]},
            {"shape": 1, "data_offsets": [0, 4]},
            {"data_offsets": [-4, 8]},
            {"data_offsets": [4, 16]},
            {"data_offsets": [0, 12, 24]},
            {"data_offsets": [2**32, 2**32 + 12]},
            {"data_offsets": [2**63 - 13, 2**63 - 1]},
        ]:
            with self.subTest(change=change):
                spec = self.save({"w": {**ENTRY, **change}})
                self.kiln("show", spec, status=1, says="the weight 'w' does not fit its place")


if __name__ == "__main__":
    unittest.main()
