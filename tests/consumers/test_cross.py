"""Cross builds. They load OpenCL at run time, so they need only its headers."""

import os
import re
import shutil
from pathlib import Path
from unittest import mock

import projects
from projects import BUILD, FIND, HERE, ROOT, SAXPY, Project, ProjectTest, run

HEADERS = re.findall(r"^OpenCL_INCLUDE_DIR:PATH=(.*)", (BUILD / "CMakeCache.txt").read_text(), re.M)


class Cross(ProjectTest):
    def toolchain(self, triplet, system="Linux", emulator=()):
        """The cache variables that describe a target."""
        self.need(f"{triplet}-gcc", *emulator[:1])
        shutil.copytree(Path(HEADERS[0], "CL"), self.folder / "include/CL")
        return {
            "CMAKE_SYSTEM_NAME": system,
            "CMAKE_C_COMPILER": f"{triplet}-gcc",
            "CMAKE_CROSSCOMPILING_EMULATOR": ";".join(emulator),
            "CMAKE_BUILD_TYPE": "None",
            "OpenCL_INCLUDE_DIR": self.folder / "include",
        }

    def arm(self, triplet, qemu):
        return self.toolchain(triplet, emulator=(qemu, "-L", f"/usr/{triplet}"))

    def run_runtime_tests(self, target):
        kiln = Project(ROOT, self.folder / "kiln build")
        kiln.configure(
            **target,
            KILN_HOST_GENERATOR=os.environ["KILN"],
            KILN_DYNAMIC_OPENCL="ON",
            KILN_WERROR="ON",
            KILN_INSTALL="OFF",
        )
        kiln.build()
        said = run("ctest", "--output-on-failure", "--no-tests=error", cwd=kiln.binary)
        self.assertRegex(said, r"runtime\.\S+ \.+ +Passed")

    def test_runtime_on_aarch64(self):
        self.run_runtime_tests(self.arm("aarch64-linux-gnu", "qemu-aarch64"))

    def test_runtime_on_32_bit_arm(self):
        self.run_runtime_tests(self.arm("arm-linux-gnueabihf", "qemu-arm"))

    def test_a_subproject_builds_its_host_generator(self):
        self.build_with_host_generator("Ninja", "app")

    def test_the_same_with_several_configurations(self):
        self.build_with_host_generator("Ninja Multi-Config", "Debug/app")

    def build_with_host_generator(self, generator, program):
        target = self.arm("aarch64-linux-gnu", "qemu-aarch64")
        project = self.project(SAXPY)
        project.edit("CMakeLists.txt", FIND, f'add_subdirectory("{ROOT}" kiln)')
        project.configure(generator, **target, KILN_DYNAMIC_OPENCL="ON")
        project.build()
        emulator = target["CMAKE_CROSSCOMPILING_EMULATOR"].split(";")
        self.assertIn("OpenCL", run(*emulator, project.binary / program, fails=True))
        self.assertNotIn("Generating the kernels", project.build())

    def test_windows(self):
        target = self.toolchain("x86_64-w64-mingw32", "Windows")
        # Else OpenCL's header takes in every intrinsic, and each file compiles ten times slower.
        target["CMAKE_C_FLAGS"] = "-U__SSE__ -U__SSE2__ -U__MMX__"
        kiln = Project(ROOT, self.folder / "kiln build")
        options = {"KILN_BUILD_GENERATOR": "OFF", "BUILD_TESTING": "OFF", "KILN_WERROR": "ON"}
        kiln.configure(**target, **options, KILN_DYNAMIC_OPENCL="ON", BUILD_SHARED_LIBS="ON")
        kiln.build()
        prefix = self.install(kiln.binary)

        # The package has no generator, and finds the host's on the PATH.
        path = os.pathsep.join([str(Path(os.environ["KILN"]).parent), os.environ["PATH"]])
        for source in (HERE / "std", SAXPY):
            project = self.project(source, source.name)
            with mock.patch.dict(os.environ, PATH=path):
                project.configure(**target, CMAKE_PREFIX_PATH=prefix)
            project.build()
            self.assertEqual((project.binary / "app.exe").read_bytes()[:2], b"MZ")


if __name__ == "__main__":
    projects.main()
