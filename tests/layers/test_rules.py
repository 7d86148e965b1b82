"""Each rule of layers.py refuses a small tree that breaks it."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from layers import faults, find_uses

LAYERS = {
    "runtime/src": [],
    "runtime/backends": ["runtime/src"],
    "generator/low": ["runtime/src"],
    "generator/high": ["generator/low"],
    "templates/low": [],
    "templates/high": ["templates/low"],
}


def function(name, callee="abs"):
    return f"int {callee}(int);\nint {name}(int n) {{ return {callee}(n); }}\n"


SOUND = {
    "runtime/src/own.h": "",
    "runtime/src/own.c": '#include "own.h"\n' + function("own"),
    "runtime/backends/cl.h": "#include <CL/cl.h>",
    "runtime/backends/cl.c": function("finish", "clFinish"),
    "generator/low/a.h": "",
    "generator/low/a.c": function("a"),
    "generator/high/b.h": '#include "low/a.h"',
    "generator/high/b.c": function("b", "a"),
    "generator/high/c.c": function("c", "own"),
    "templates/low.lua": 'require("native")',
    "templates/low/a.lua": 'require("low")',
    "templates/high/b.lua": 'require("low." .. name)',
    "templates/high/k.cl": '% require("high.b")',
}


def faults_with(changes):
    with tempfile.TemporaryDirectory() as folder:
        root, objects = Path(folder), {}
        for path, text in {**SOUND, **changes}.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_text(text)
            if path.endswith(".c"):
                made = f"{root / path}.o"
                objects[made] = path
                subprocess.check_call([os.environ["CC"], "-c", root / path, "-o", made])
        return faults(find_uses(root, objects, os.environ["NM"]), LAYERS, ["runtime/backends"])


class Rules(unittest.TestCase):
    def refused(self, changes, pattern):
        (fault,) = faults_with(changes)
        self.assertRegex(fault, pattern)

    def test_a_sound_tree_passes(self):
        self.assertEqual(faults_with({}), [])

    def test_a_use_of_what_is_above(self):
        for path, text in [
            ("generator/low/x.h", '#include "high/b.h"'),
            ("generator/low/x.h", '#include "../high/b.h"'),
            ("generator/low/x.c", function("x", "b")),
            ("templates/low/x.cl", "% require 'high.b'"),
            ("templates/low/x.cl", '% include("high/k.cl")'),
            ("templates/low/x.yaml", 'when: ${require("high." .. name)}'),
        ]:
            with self.subTest(text):
                self.refused({path: text}, rf"^{path} .*high/.*not below \w+/low$")

    def test_a_folder_or_a_module_with_no_place(self):
        self.refused({"generator/new/x.h": '#include "low/a.h"'}, "not below generator/new")
        self.refused({"templates/high/x.lua": 'require("gone")'}, "requires gone")

    def test_a_circle_of_calls_and_includes(self):
        changes = {
            "generator/high/b.c": function("b", "c"),
            "generator/high/c.h": '#include "b.h"',
        }
        self.refused(changes, "^a circle(?=.*b.c calls c in)(?=.*c.h includes)")

    def test_a_circle_of_modules(self):
        self.refused({"templates/low.lua": 'require("low.a")'}, "^a circle.*low.lua requires")

    def test_a_driver_outside_the_back_ends(self):
        self.refused({"runtime/src/x.c": function("x", "clFlush")}, "calls clFlush in a driver")
        self.refused({"runtime/src/x.h": "#include <vulkan/vulkan.h>"}, "vulkan.h of a driver")

    def test_a_private_header_of_the_runtime(self):
        self.refused({"generator/low/x.h": '#include "own.h"'}, "private to the runtime")


if __name__ == "__main__":
    unittest.main()
