"""Tuning files, as the generator reads them and the runtime follows them."""

import re
import unittest
from pathlib import Path

import numpy as np
from commands import CommandTest

# The output shows which param was baked in.
SPEC = """\
kiln: 1
op: stamp
args:
  x: {type: buffer, of: float}
  dst: {type: buffer, of: float, access: write, like: x}
params: {mark: 0}
grid: {i: dst.length}
body: |
  const int mark = ${mark};
  args.dst.Write(args.x.Read(i) + mark, i);
variants:
  - name: even
    classes: [cpu, mali]
    when: x.length % 2 == 0
    params: {mark: 1}
    replaces: [paired]
    retired_params: [ink]
---
kiln: 1
pipeline: twice
inputs:
  x: {type: buffer, of: float}
steps:
  - {op: stamp, with: {x: x, dst: once}}
  - {op: stamp, with: {x: once, dst: dst}}
outputs: [dst]
"""
STAMP = ("stamp.yaml", "--op", "stamp", "--class", "cpu")


def entry(mark, scope=""):
    return f"op: stamp, variant: default, params: {{mark: {mark}}}, {scope}"


class TuningFiles(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("stamp.yaml", SPEC)

    def tuning(self, *entries, name="t.yaml"):
        lines = "".join(f"  - {{{text}}}\n" for text in entries)
        return "--tuning", self.write(name, f"kiln: 1\ntuning:\n{lines}")

    def mark(self, length, *words):
        return self.compute(*words, x=np.zeros(length, "f4"))[0]

    def marks_in_order(self, *words):
        shown = self.kiln("show", *STAMP, *words)
        return [int(mark) for mark in re.findall(r"^const int mark = (\d+);", shown, re.MULTILINE)]

    def test_the_narrowest_scope_comes_first(self):
        first = self.tuning(
            entry(10, "when: x.length > 1"),
            entry(20, "class: cpu, when: x.length > 2"),
            entry(30, "class: cpu, family: some"),
            entry(40, "class: cpu, model: X1"),
            entry(50, "class: mali"),
            entry(60, "precision: mixed"),
            "op: another, variant: default",
            "op: stamp, measured: {tried: 1}",
        )
        second = self.tuning(entry(21, "class: cpu, when: x.length > 3"), name="u.yaml")
        self.assertEqual(self.marks_in_order(*first, *second), [40, 30, 20, 21, 10, 1, 0])

    def test_the_runtime_takes_the_first_that_fits(self):
        tuning = self.tuning(
            entry(40, "model: H100-80GB-HBM3"),
            "op: stamp, variant: even, params: {mark: 7}, when: [x.length >= 6, x.length < 12]",
        )
        marks = [self.mark(length, *STAMP, *tuning) for length in (4, 6, 7, 12)]
        self.assertEqual(marks, [1, 7, 0, 1])
        self.assertEqual(self.mark(6, "stamp.yaml", "--class", "cpu", *tuning), 14)

    def test_a_workgroup(self):
        tuning = self.tuning("op: stamp, variant: default, workgroup: [5]")
        self.assertIn("local 5x1x1", self.kiln_run(*STAMP, "--set", "x=100", "--plan", *tuning))

    def test_a_file_as_editors_save_it(self):
        text = f"\ufeffkiln: 1\r\ntuning:\r\n  - {{{entry(9)}}}\r\n"
        self.assertEqual(self.marks_in_order("--tuning", self.write("é t.yaml", text))[0], 9)

    def test_faults_are_at_their_lines(self):
        faults = {
            "op: stamp, variant: evn": "3:26: error: stamp has no variant 'evn'; did you mean",
            "op: stamp, variant: even, params: {marc: 1}": "3:41: error: the variant 'even' has no",
            "op: stamp, variant: even, class: amd": "3:39: error: the variant 'even' is not for",
            "op: stamp, variant: even, class: gpu": "3:39: error: unknown class 'gpu'",
            "op: stamp, variant: even, when: x.lenght > 1": "3:40: error:",
            "op: stamp, variant: even, modle: X": "3:32: error: unknown key 'modle'",
            "op: stamp, variant: even, workgroup: []": "3:43: error: 'workgroup' has one to",
            "op: stamp, params: {mark: 1}": "3:5: error: a tuning entry needs a 'variant'",
            "op: std/softmx, variant: even": "3:10: error: unknown op 'std/softmx'",
            "variant: even": "3:5: error: a tuning entry needs an 'op'",
        }
        for text, message in faults.items():
            self.kiln("show", *STAMP, *self.tuning(text), status=1, says=f"t.yaml:{message}")
        newer = self.write("newer.yaml", "kiln: 2\ntuning: []\n")
        for name, message in {
            newer: "newer.yaml:1:7: error: format version 2",
            "stamp.yaml": "needs a list under 'tuning'",
            "missing.yaml": "cannot read 'missing.yaml'",
        }.items():
            self.kiln("show", *STAMP, "--tuning", name, status=1, says=message)

    def test_entries_for_what_is_retired_are_skipped(self):
        retired = {
            "variant: paired, params: {any: 5}": "3:26: warning: the variant 'paired' is retired",
            "variant: even, params: {mark: 5, ink: 1}": "3:50: warning: the param 'ink' is retired",
        }
        for text, message in retired.items():
            tuning = self.tuning(f"op: stamp, {text}", entry(9, "when: x.length > 9"))
            self.kiln("show", *STAMP, *tuning, says=f"t.yaml:{message}")
            self.assertEqual(self.marks_in_order(*tuning), [9, 1, 0])

    def test_a_retired_name_selects_its_successor(self):
        first = self.tuning(entry(9, "when: x.length > 1"))
        self.assertEqual(self.mark(4, *STAMP, *first), 9)
        self.assertEqual(self.mark(4, *STAMP, *first, "--variant", "paired"), 1)
        self.assertEqual(self.mark(4, "stamp.yaml", "--class=cpu", *first, "--variant=paired"), 2)
        plan = self.kiln_run(*STAMP, "--set", "x=4", "--variant", "paired", "--plan")
        self.assertIn("variant even", plan)

    def test_the_tuner_measures_a_retired_entry_again(self):
        words = (*STAMP, "--set", "x=4", "--tune", "--budget", "0", "--variant", "paired")
        self.kiln_run(*words)
        file = self.folder / "tuning.yaml"
        done = re.sub(r"tried: \d+, of: (\d+)", r"tried: \1, of: \1", file.read_text())
        file.write_text(done.replace("    measured:", "    variant: paired\n    measured:"))
        self.kiln_run(*words, says="'paired' is retired; starting again")
        self.assertNotIn("paired", file.read_text())

    def test_a_released_entry_for_softmax(self):
        text = "op: std/softmax, class: nvidia, variant: held_together, params: {batch: 16}"
        words = ("std/softmax", "--classes", "nvidia", "--name", "k", "--out", "k")
        self.kiln("generate", *words, *self.tuning(text), says="'held_together' is retired")

    def test_names_that_no_device_has(self):
        for scope, message in {
            "family: valhal": "no device has the family 'valhal'; did you mean 'valhall'?",
            "family: rogue": "no device has the family 'rogue'",
            "class: adreno, family: gen5": "the family 'gen5' is of the class mali",
            "model: Mali-G78": "no device has the model 'Mali-G78'",
            "model: RTX 4090": "no device has the model 'RTX 4090'",
        }.items():
            self.kiln("show", *STAMP, *self.tuning(entry(1, scope)), says=f"warning: {message}")
            self.assertTrue(self.errors.startswith("t.yaml:3:"))
        self.write("family.yaml", SPEC.replace("classes: [cpu, mali]", "families: [bifrots]"))
        self.kiln("show", "family.yaml", says="warning: no device has the family 'bifrots'")

    def test_names_that_devices_have(self):
        names = [f"Adreno {n}30" for n in range(1, 10)] + ["Adreno X1-85", "Mali-T880", "Mali-G52"]
        names += ["Mali-G610", "Mali-G1-Ultra", "PowerVR Rogue GE8320", "Apple M1 Pro"]
        names += ["NVIDIA GeForce RTX 4090", "Intel(R) Arc(TM) A770 Graphics", "AMD Radeon 780M"]
        entries = []
        for name in names:
            told = zip(
                ("class", "family", "model"),
                self.kiln("classify", "--name", name).split(),
                strict=True,
            )
            entries.append(
                entry(1, ", ".join(f"{key}: {word}" for key, word in told if word != "-"))
            )
        self.kiln("show", *STAMP, *self.tuning(*entries))
        self.assertEqual(self.errors, "")

    def test_an_entry_that_does_not_build_is_passed_over(self):
        tuning = self.tuning(entry("undeclared"))
        self.assertEqual(self.mark(3, *STAMP, *tuning), 0)

    def test_a_build_depends_on_its_tuning(self):
        words = ("--name", "k", "--out", "out", "--depfile", "k.d", *self.tuning(entry(9)))
        self.kiln("generate", "stamp.yaml", "--classes", "cpu", *words)
        self.assertIn("t.yaml", (self.folder / "k.d").read_text(encoding="utf-8"))

    def test_shipped_entries_name_standard_ops(self):
        files = sorted((Path(__file__).resolve().parents[2] / "specs" / "tuning").glob("*.yaml"))
        ops = {op for file in files for op in re.findall(r"- op: (\S+)", file.read_text())}
        self.assertTrue(ops)
        only = ("--classes", "cpu,nvidia", "--precisions", "f32")
        self.kiln("generate", *sorted(ops), *only, "--name", "k", "--out", "k")


if __name__ == "__main__":
    unittest.main()
