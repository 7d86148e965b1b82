"""Consumers that build Kiln from its sources."""

import os
import re
import shutil

import projects
from projects import (
    FIND,
    HERE,
    RELU_RESULT,
    ROOT,
    SAXPY,
    SAXPY_RESULT,
    SPECS,
    Project,
    ProjectTest,
    run,
)


class Sources(ProjectTest):
    def test_fetch_content_and_a_shared_runtime(self):
        repository = self.folder / "kiln.git"
        ignore = shutil.ignore_patterns(".git", "build", "build-*", "tests", "docs")
        shutil.copytree(ROOT, repository, ignore=ignore)
        git = ["git", "-C", repository, "-c", "user.name=Test", "-c", "user.email=test@localhost"]
        run(*git, "init", "--initial-branch=main")
        run(*git, "add", ".")
        run(*git, "commit", "--no-gpg-sign", "--message=Kiln")

        project = self.project(SAXPY)
        fetch = f"""include(FetchContent)
            FetchContent_Declare(Kiln GIT_REPOSITORY {repository.as_uri()} GIT_TAG main)
            FetchContent_MakeAvailable(Kiln)"""
        project.edit("CMakeLists.txt", FIND, fetch)
        project.configure("Unix Makefiles", BUILD_SHARED_LIBS="ON", KILN_BUILD_ONNX="OFF")
        self.assertEqual(project.result(), SAXPY_RESULT)
        for unused in ("kiln-run", "libkiln_std.a", "libkiln_gles.*", "libkiln_vulkan.*"):
            self.assertEqual([p for p in project.binary.rglob(unused) if p.is_file()], [])

        (library,) = project.binary.rglob("libkiln.so")
        self.assertRegex(run("readelf", "-d", library), r"SONAME.*libkiln\.so\.\d")
        exported = run("nm", "-D", "--defined-only", "--format=just-symbols", library).split()
        # With the API go the functions that the other back ends call.
        headers = "".join(path.read_text() for path in ROOT.glob("runtime/**/*.h"))
        marked = set(re.findall(r"kiln_\w+", " ".join(re.findall(r"KILN_API [^;(]*", headers))))
        self.assertIn("kiln_prepare", exported)
        self.assertEqual(set(exported) - marked, set())

        # A template that is built into the generator is a dependency too.
        with open(project.binary / "_deps/kiln-src/templates/classes/cpu.lua", "a") as file:
            print("not Lua", file=file)
        self.assertIn("cpu.lua", project.build(fails=True))

    def test_no_generator(self):
        kiln = Project(ROOT, self.folder / "kiln build")
        kiln.configure(KILN_BUILD_GENERATOR="OFF", BUILD_TESTING="OFF", CMAKE_BUILD_TYPE="None")
        self.assertNotRegex((kiln.binary / "CMakeCache.txt").read_text(), "LUA|YAML|KILN_JSON")
        kiln.build()
        prefix = self.install(kiln.binary)
        self.assertFalse((prefix / "bin").exists())

        project = self.project(HERE / "std", "one op")
        project.configure(CMAKE_PREFIX_PATH=prefix)
        self.assertEqual(project.result(), RELU_RESULT)
        symbols = run("nm", "--format=just-symbols", project.binary / "app").split()
        ops = [name for name in symbols if name.startswith("kiln_std_")]
        self.assertTrue(ops)
        self.assertEqual([name for name in ops if not name.startswith("kiln_std_relu")], [])

        project = self.project(SAXPY)
        self.assertIn(
            "needs the generator", project.configure(CMAKE_PREFIX_PATH=prefix, fails=True)
        )
        project.edit("CMakeLists.txt", SPECS, f"{SPECS} PREGENERATED kernels")
        self.assertIn("demo_refresh", project.configure(fails=True))
        words = ["generate", "saxpy.yaml", "--name=demo", "--out=kernels"]
        run(os.environ["KILN"], *words, cwd=project.source)
        project.configure()
        self.assertEqual(project.result(), SAXPY_RESULT)


if __name__ == "__main__":
    projects.main()
