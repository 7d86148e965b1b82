"""kiln_add_library imports and generates again when the model or the context changes, only then."""

import os
import subprocess
import unittest
from pathlib import Path

from models import Model, ModelTest

MODULE = Path(__file__).resolve().parents[2] / "generator/cmake/KilnAddLibrary.cmake"
PROJECT = """
cmake_minimum_required(VERSION 3.21)
project(demo C)
include("{module}")
add_executable(Kiln::kiln IMPORTED)
set_target_properties(Kiln::kiln PROPERTIES IMPORTED_LOCATION "{kiln}")
add_library(Kiln::runtime INTERFACE IMPORTED)
target_include_directories(Kiln::runtime INTERFACE "{module.parent}/../../runtime/include")
target_compile_definitions(Kiln::runtime INTERFACE KILN_NO_OPENCL)
kiln_add_library(demo {arguments} CLASSES generic PRECISIONS f32 STORAGES dense)
get_target_property(weights demo KILN_WEIGHTS)
message("weights: ${{weights}}.")
"""


class Library(ModelTest):
    def cmake(self, *words, fails=False):
        done = subprocess.run(
            ["cmake", *map(str, words)],
            cwd=self.folder,
            capture_output=True,
            text=True,
            check=False,
        )
        self.assertEqual(done.returncode != 0, fails, done.stdout + done.stderr)
        return " ".join((done.stdout + done.stderr).split())

    def describe(self, arguments):
        text = PROJECT.format(module=MODULE, kiln=os.environ["KILN"], arguments=arguments)
        (self.folder / "CMakeLists.txt").write_text(text)

    def test_rebuilds(self):
        (self.folder / "far/a wày").mkdir(parents=True)
        (self.folder / "link").symlink_to("far/a wày")
        for generator in ["Ninja", "Unix Makefiles"]:
            model, build = self.folder / "mön modèle.gguf", self.folder / "link" / generator
            Model(layers=1).write(model)
            self.describe(f'SPECS "{model.name}"')
            said = self.cmake("-S", ".", "-B", build, "-G", generator)
            self.assertIn(f"weights: {model}.", said)

            def tables(build=build):
                self.assertIn("Generating the kernels", self.cmake("--build", build))
                self.assertNotRegex(self.cmake("--build", build), "Importing|Generating the")
                return (build / "demo.kiln/generated/demo.c").read_text()

            first = tables()
            model.write_bytes(model.read_bytes()[:-1] + b"!")
            self.assertNotEqual(tables(), first)
            self.describe(f'SPECS "{model.name}" CONTEXT 7 PROMPT 3')
            self.assertIn("the context of 7", tables())
            spec = next(build.glob("demo.kiln/*/model.yaml"))
            self.assertIn("count: {max: 3}", spec.read_text())

    def test_a_context_needs_a_model_and_a_number(self):
        for arguments, words in [
            ("SPECS std/add CONTEXT 8", "need a .gguf"),
            ("SPECS m.gguf CONTEXT", "CONTEXT needs a number"),
        ]:
            self.describe(arguments)
            self.assertIn(words, self.cmake("-S", ".", "-B", "build", fails=True))


if __name__ == "__main__":
    unittest.main()
