"""Consumers of a Kiln that has only the back end that on_driver.py names."""

import os

import projects
from projects import HERE, ROOT, Project, ProjectTest, output, run

BACKEND = os.environ["KILN_TEST_BACKEND"]
ALL = ["opencl", "gles", "vulkan"]
RESULT = f"{ALL.index(BACKEND)} 7\n"
ONLY = {f"KILN_{name.upper()}": "ON" if name == BACKEND else "OFF" for name in ALL}
BARE = {**ONLY, "KILN_BUILD_GENERATOR": "OFF", "CMAKE_DISABLE_FIND_PACKAGE_OpenCL": "ON"}


class Alone(ProjectTest):
    def installed(self, shared):
        kiln = Project(ROOT, self.folder / "kiln build")
        kiln.configure(**BARE, BUILD_SHARED_LIBS=shared, CMAKE_BUILD_TYPE="None")
        kiln.build()
        prefix = self.install(kiln.binary, "moved")
        project = self.project(HERE / "backend")
        project.configure(
            CMAKE_PREFIX_PATH=prefix,
            BACKEND=BACKEND,
            CMAKE_DISABLE_FIND_PACKAGE_OpenCL="ON",
            CMAKE_EXE_LINKER_FLAGS="-Wl,--as-needed,--gc-sections",
        )
        self.assertEqual(project.result(), RESULT)
        return prefix, project.source

    def test_shared(self):
        self.installed("ON")

    def test_static_and_without_cmake(self):
        prefix, source = self.installed("OFF")
        (found,) = prefix.glob("**/pkgconfig")
        env = {**os.environ, "PKG_CONFIG_PATH": str(found)}
        flags = run("pkg-config", "--cflags", "--libs", f"kiln-{BACKEND}", env=env).split()
        self.assertNotIn("-lOpenCL", flags)
        command = ("cc", "main.c", "probe.c", *flags, "-o", "app")
        run(*command, cwd=source)
        self.assertIn(f"call kiln_{BACKEND}_register", run(source / "app", fails=True))
        run(*command, f"-DREGISTER=kiln_{BACKEND}_register", cwd=source)
        self.assertEqual(output(source / "app"), RESULT)

    def test_a_subdirectory_and_make(self):
        project = self.project(HERE / "backend")
        subdirectory = f'add_subdirectory("{ROOT}" kiln EXCLUDE_FROM_ALL)'
        project.edit("CMakeLists.txt", "find_package(Kiln 0.2 REQUIRED)", subdirectory)
        project.configure("Unix Makefiles", **BARE, BACKEND=BACKEND)
        self.assertEqual(project.result(), RESULT)


if __name__ == "__main__":
    projects.main()
