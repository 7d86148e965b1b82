"""What a build does again after a change, and what it leaves alone, with Ninja and with Make."""

import os
import shlex

import projects
from projects import SAXPY, SAXPY_RESULT, SPECS, ProjectTest

BODY = "body: |\n  args.y.Write(args.a * args.x.Read(i) + args.y.Read(i), i);"


def times(folder):
    files = (path for path in folder.rglob("*") if path.suffix in (".stamp", ".o", ".c", ".h"))
    return {path: path.stat().st_mtime_ns for path in files}


class Ninja(ProjectTest):
    generator = "Ninja"

    def start(self, options="", **cache):
        project = self.project(SAXPY, "my prøject lr=0.1")
        project.edit("CMakeLists.txt", SPECS, f"{SPECS} {options}")
        project.configure(self.generator, CMAKE_PREFIX_PATH=self.install(), **cache)
        return project

    def assert_settled(self, project):
        before = times(project.binary)
        self.assertNotRegex(project.build(), "Generating|Checking that|Building|Linking")
        self.assertEqual(times(project.binary), before)

    def test_edits(self):
        project = self.start('INCLUDE "my templates"')
        with open(project.source / "CMakeLists.txt", "a") as file:
            print("add_executable(twin main.c)\ntarget_link_libraries(twin demo)", file=file)
        (project.source / "my templates").mkdir()
        self.assertEqual(project.build().count("Generating the kernels"), 1)
        self.assertEqual(project.result(), SAXPY_RESULT)
        self.assert_settled(project)

        (project.source / "my templates/gain.lua").write_text("return 3\n")
        (project.source / "my templates/body.cl").write_text(
            'args.y.Write(${require("gain")} * args.x.Read(i), i);\n'
        )
        project.edit("saxpy.yaml", BODY, "template: body.cl")
        self.assertEqual(project.result(), "3 6 9\n")
        project.edit("my templates/body.cl", "* args", "+ args")
        self.assertEqual(project.result(), "4 5 6\n")
        project.edit("my templates/gain.lua", "3", "4")
        self.assertEqual(project.result(), "5 6 7\n")

        project.edit("saxpy.yaml", "template: body.cl", BODY)
        (project.source / "my templates/body.cl").unlink()
        self.assertEqual(project.result(), SAXPY_RESULT)
        self.assert_settled(project)

        project.edit("CMakeLists.txt", SPECS, f"{SPECS} std/relu")
        project.build()
        self.assertIn("demo_relu", (project.binary / "demo.kiln/generated/demo.h").read_text())

    def test_templates_in_awkward_folders(self):
        project = self.start()
        project.edit("saxpy.yaml", BODY, "template: body.cl")
        (project.source / "body.cl").touch()
        for gain, name in enumerate(
            ["lr=0.1 50% [x]", "12:30", "a#b", "a$b", "a;b", "a|b", "a\nb"]
        ):
            with self.subTest(name=name):
                part = project.source / name / "part.cl"
                part.parent.mkdir()
                part.write_text("args.y.Write(-1, i);\n")
                (project.source / "body.cl").write_text(f"% include({f'{name}/part.cl'!r})\n")
                project.build()
                part.write_text(f"args.y.Write({gain}.25f, i);\n")
                project.build()
                tables = project.binary / "demo.kiln/generated/demo.c"
                self.assertIn(f"{gain}.25f", tables.read_text())
                if gain < 2 or self.generator != "Ninja":  # CMake cannot give Ninja the rest.
                    self.assert_settled(project)

    def test_a_fault_fails_each_build_until_it_is_mended(self):
        project = self.start()
        project.build()
        project.edit("saxpy.yaml", "type: float", "type: flaot")
        for _ in range(2):
            self.assertIn("saxpy.yaml:5:13: error", project.build(fails=True))
        project.edit("saxpy.yaml", "type: flaot", "type: float")
        self.assertEqual(project.result(), SAXPY_RESULT)

    def test_a_killed_generator(self):
        # While `limit` exists, the system kills the generator in the middle of writing a file.
        limit, wrapper = self.folder / "limit", self.folder / "kiln"
        wrapper.write_text(
            f"#!/bin/sh\n[ -e {limit} ] && ulimit -c 0 && ulimit -f 1\n"
            f'exec {shlex.quote(os.environ["KILN"])} "$@"\n'
        )
        wrapper.chmod(0o755)
        project = self.start(KILN_HOST_GENERATOR=wrapper)
        project.build()
        tables = project.binary / "demo.kiln/generated/demo.c"
        whole = tables.read_bytes()

        project.edit("saxpy.yaml", "args.a *", "-args.a *")
        limit.touch()
        project.build(fails=True)
        self.assertEqual(tables.read_bytes(), whole)
        limit.unlink()
        self.assertEqual(project.result(), "8 16 24\n")

    def test_pregenerated(self):
        project = self.start('PREGENERATED "my kernels" SPLIT BUNDLE')
        self.assertIn("demo_refresh", project.build(fails=True))
        project.build("demo_refresh")
        self.assertEqual(project.result(), SAXPY_RESULT)
        self.assert_settled(project)

        project.edit("saxpy.yaml", "2.0", "3.0")
        committed = times(project.source)
        self.assertIn("demo_refresh", project.build(fails=True))
        self.assertEqual(times(project.source), committed)
        project.build("demo_refresh")
        self.assertEqual(project.result(), "13 26 39\n")

        project.edit("my kernels/demo.h", "demo_saxpy_args", "edited")
        self.assertIn("demo_refresh", project.build(fails=True))


class Make(Ninja):
    generator = "Unix Makefiles"


if __name__ == "__main__":
    projects.main()
