"""Consumers that give BACKENDS to kiln_add_library."""

import os
import sys

import projects
from projects import HERE, ROOT, SAXPY, SAXPY_RESULT, SPECS, ProjectTest, run

DRIVERS = {"opencl": "pocl", "gles": "llvmpipe", "vulkan": "lavapipe"}
CONTEXT = "kiln_context_create(&(kiln_context_desc){.backend = (kiln_backend)atoi(argv[argc - 1])},"


class Backends(ProjectTest):
    def consumer(self, call, main=None):
        """Its program takes the number of a back end."""
        project = self.project(SAXPY)
        if main:
            (project.source / "main.c").write_text(main.read_text())
        project.edit("CMakeLists.txt", SPECS, f"{call} CLASSES generic")
        project.edit(
            "main.c", "int main(void)", "#include <stdlib.h>\nint main(int argc, char **argv)"
        )
        project.edit("main.c", "kiln_context_create(NULL,", CONTEXT)
        return project

    def result(self, project, backend, fails=False):
        wrapper = [sys.executable, ROOT / "tests/on_driver.py", DRIVERS[backend]]
        words = [project.binary / "app", list(DRIVERS).index(backend)]
        return run(*wrapper, *words, fails=fails, **({} if fails else {"stderr": None}))

    def test_one_program_for_all_three(self):
        project = self.consumer(f"{SPECS} BACKENDS opencl gles vulkan")
        project.configure("Unix Makefiles", CMAKE_PREFIX_PATH=self.install())
        project.build()
        for backend in DRIVERS:
            self.assertEqual(self.result(project, backend), SAXPY_RESULT)
        project.edit("saxpy.yaml", "(i) + args.y", "(i) - args.y")
        project.build()
        self.assertEqual(self.result(project, "vulkan"), "-8 -16 -24\n")

    def test_any_takes_what_was_generated(self):
        """Though OpenCL has a device, and the library comes in through a private link."""
        project = self.project(SAXPY)
        project.edit("CMakeLists.txt", SPECS, f"{SPECS} BACKENDS gles CLASSES generic")
        project.edit("main.c", "(NULL,", "(&(kiln_context_desc){.backend = KILN_BACKEND_ANY},")
        project.edit("main.c", "int main(", "int work(")
        (project.source / "start.c").write_text("int work(void);int main(void){return work();}")
        (project.source / "CMakeLists.txt").write_text(
            (project.source / "CMakeLists.txt").read_text().split("add_executable")[0]
            + "add_library(work STATIC main.c)\ntarget_link_libraries(work PRIVATE demo)\n"
            + "add_executable(app start.c)\ntarget_link_libraries(app PRIVATE work)\n"
        )
        project.configure("Unix Makefiles", CMAKE_PREFIX_PATH=self.install())
        project.build("app")
        self.assertEqual(self.result(project, "gles"), SAXPY_RESULT)

    def test_committed_kernels_need_no_glslang(self):
        project = self.consumer(f"{SPECS} BACKENDS vulkan PREGENERATED kernels SPLIT")
        prefix = self.install()
        project.configure(CMAKE_PREFIX_PATH=prefix)
        project.build("demo_refresh")
        (prefix / "bin/kiln-spirv").unlink()
        project.build()
        self.assertEqual(self.result(project, "vulkan"), SAXPY_RESULT)
        self.assertIn("opencl", self.result(project, "opencl", fails=True).lower())
        project.edit("saxpy.yaml", "(i) + args.y", "(i) - args.y")
        self.assertIn("stale", project.build(fails=True))
        self.assertIn("needs the program kiln-spirv", project.build("demo_refresh", fails=True))

    def test_onnx_model(self):
        if os.environ["KILN_BUILD_ONNX"] != "1":
            self.skipTest("built without the importer")
        import onnx
        import onnx.parser

        project = self.consumer('SPECS "my net.onnx" BACKENDS gles vulkan', HERE / "onnx_main.c")
        graph = "g (float[1, 3] x) => (float[1, 3] y) <float[3] c = {1, 2, 3}> { y = Add(x, c) }"
        model = onnx.parser.parse_model(f'<ir_version: 7, opset_import: ["" : 13]> {graph}')
        onnx.save(model, str(project.source / "my net.onnx"))
        with open(project.source / "CMakeLists.txt", "a") as file:
            print("target_compile_definitions(app PRIVATE", file=file)
            print('  "WEIGHTS=\\"$<TARGET_PROPERTY:demo,KILN_WEIGHTS>\\"")', file=file)
        project.configure(CMAKE_PREFIX_PATH=self.install())
        project.build()
        for backend in ("gles", "vulkan"):
            self.assertEqual(self.result(project, backend), "11 22 33\n")

    def test_a_back_end_that_was_not_built(self):
        project = self.consumer(f"{SPECS} BACKENDS gles")
        project.edit("CMakeLists.txt", projects.FIND, f'add_subdirectory("{ROOT}" kiln)')
        said = project.configure(KILN_GLES="OFF", fails=True)
        self.assertIn("built without the back end 'gles'", " ".join(said.split()))


if __name__ == "__main__":
    projects.main()
