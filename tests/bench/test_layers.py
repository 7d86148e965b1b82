"""The benchmark of random layers: its drawing, its check, and a short run on this device."""

import json
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import families
import fit_costs
import layer_samples
import numpy as np


def run_layers(*options: str) -> tuple[str, list[dict]]:
    with tempfile.TemporaryDirectory() as folder:
        log, script = Path(folder, "rows.json"), Path(__file__).with_name("layers.py")
        command = [sys.executable, "-B", str(script), "--size=tiny", f"--json={log}", *options]
        printed = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
        return printed, [json.loads(line) for line in log.read_text().splitlines()]


class Drawing(unittest.TestCase):
    def test_the_seed_and_the_name_fix_a_layer(self) -> None:
        every = {layer.name: layer for layer in families.draw(200, seed=1)}
        audio = families.draw(8, seed=1, only="audio", but="vocoder")
        self.assertEqual(audio, [every[layer.name] for layer in audio])
        self.assertEqual({(x.family, x.kind == "vocoder") for x in audio}, {("audio", False)})
        self.assertNotEqual(audio, families.draw(8, seed=2, only="audio", but="vocoder"))

    def test_samples_notice_an_error_of_a_thousandth_and_a_gap(self) -> None:
        samples = layer_samples.Samples(families.draw_one("square", 0, size="tiny"), "f32")
        self.assertIsNone(samples.fault(samples.values))
        self.assertIn("wrong", samples.fault(samples.values * 1.001) or "")
        self.assertIn("nan", samples.fault(np.append(np.nan, samples.values[1:])) or "")


class Fitting(unittest.TestCase):
    def test_a_timing_is_found_again(self) -> None:
        def trial(rows: int, depth: int) -> dict:
            share, steps = -(-rows // 64 * 2 // 132), -(-depth // 16)
            us = -(-share // 4) * (3 + 0.2 * steps) + share * (0.5 + 0.7 * steps)
            tried = {"variant": "v", "params": "tile_m=64 tile_n=32 tile_k=16", "us": us}
            layer = {"op": "matmul", "tensors": {"a": [rows, depth]}, "output": [rows, 33]}
            return layer | {"scalars": {}, "variants": [tried]}

        rows = [trial(m, k) for m in (100, 9000, 30000, 77777) for k in (16, 100, 999)]
        works = fit_costs.gather(rows, 132)["matmul v"]
        timing = fit_costs.fit(works, {work.layer: work.us for work in works})
        self.assertEqual(timing, [4, 3, 0.2, 0.5, 0.7])


class Running(unittest.TestCase):
    def test_the_worst_comes_first(self) -> None:
        names = ["activation_0", "activation_1"]
        peers = [
            {"layer": str(families.draw_one("activation", i, size="tiny")), "precision": "f32"}
            | {"peer_us": us}
            for i, us in enumerate([1e9, 20])
        ]
        with tempfile.NamedTemporaryFile("w") as earlier:
            print(*map(json.dumps, peers), sep="\n", file=earlier, flush=True)
            choice = f"--only={'|'.join(names)}", "--precision=f32"
            printed, rows = run_layers(*choice, f"--against={earlier.name}", "--variants")
        self.assertEqual(re.findall(r"activation_\d", printed), names[::-1])
        mean = np.sqrt(1e9 / rows[0]["us"] * 20 / rows[1]["us"])
        self.assertRegex(printed, rf"\nall +{mean:.2f} ")
        self.assertIn("strided", [found["variant"] for found in rows[0]["variants"]])


class EveryKind(unittest.TestCase):
    def test_each_is_right_with_free_and_fixed_shapes(self) -> None:
        for options in (["--precision=f32"], ["--precision=mixed", "--fixed"]):
            _, rows = run_layers("--alone", f"--count={len(families.KINDS)}", *options)
            self.assertEqual([row["kind"] for row in rows if row["us"] > 0], list(families.KINDS))


if __name__ == "__main__":
    unittest.main()
