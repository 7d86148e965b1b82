"""Consumers of an installed Kiln."""

import os
import shutil

import projects
from projects import BUILD, FIND, HERE, RELU_RESULT, SAXPY, SAXPY_RESULT, SPECS, ProjectTest, run

NO_IMPORTER = "KILN_BUILD_ONNX:BOOL=OFF" in (BUILD / "CMakeCache.txt").read_text()


class Installed(ProjectTest):
    def test_cpack_archive(self):
        run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", self.folder / "packed")
        (archive,) = self.folder.glob("packed/kiln-*.tar.gz")
        shutil.unpack_archive(archive, self.folder / "unpacked")
        (prefix,) = self.folder.glob("unpacked/*")
        project = self.project(SAXPY)
        project.configure(CMAKE_PREFIX_PATH=prefix)
        self.assertEqual(project.result(), SAXPY_RESULT)

    def test_older_requests_are_met_and_newer_ones_refused(self):
        prefix = self.install()
        version = run(prefix / "bin/kiln", "--version").split()[1]
        major, minor, _ = map(int, version.split("."))
        accepted = {"0.1", "0.1.0", version}
        for asked in sorted({f"{major}.{minor + 1}", "99", *accepted}):
            with self.subTest(asked=asked):
                project = self.project(SAXPY, asked)
                project.edit("CMakeLists.txt", FIND, f"find_package(Kiln {asked} REQUIRED)")
                refused = asked not in accepted
                said = project.configure(CMAKE_PREFIX_PATH=prefix, fails=refused)
                self.assertEqual("considered but not accepted" in said, refused)

    def test_cpp_with_two_libraries(self):
        project = self.project(HERE / "cpp")
        shutil.copy(SAXPY / "saxpy.yaml", project.source)
        project.configure(CMAKE_PREFIX_PATH=self.install())
        self.assertEqual(project.result(), "-15\n")

    def test_pkg_config_and_a_makefile(self):
        (found,) = self.install(name="moved").glob("**/pkgconfig")
        env = {**os.environ, "PKG_CONFIG_PATH": str(found)}
        source = self.project(SAXPY).source
        run("make", "-j3", cwd=source, env=env)
        self.assertEqual(projects.output(source / "app"), SAXPY_RESULT)
        run("make", "--question", cwd=source, env=env)

        flags = run("pkg-config", "--cflags", "--libs", "kiln-std", env=env).split()
        run("cc", HERE / "std" / "main.c", *flags, "-o", source / "std")
        self.assertEqual(projects.output(source / "std"), RELU_RESULT)

    def test_mistakes_in_the_call(self):
        prefix = self.install()
        for number, (call, says) in enumerate(
            [
                ("demo saxpy.yaml", "unknown arguments: saxpy.yaml"),
                ("demo", "SPECS is required"),
                (f"my-ops {SPECS}", "identifier"),
                (f"demo {SPECS} BACKENDS metal", "takes opencl, gles and vulkan, not 'metal'"),
                (f"demo {SPECS} SHAPES x=1", "one .onnx"),
                (f"demo {SPECS} DIMS n=1..2", "one .onnx"),
                ("demo SPECS a/my-net.onnx b/my_net.onnx", "would both be named demo_my_net"),
            ]
        ):
            with self.subTest(call=call):
                project = self.project(SAXPY, f"mistake {number}")
                project.edit("CMakeLists.txt", f"demo {SPECS}", call)
                said = project.configure(CMAKE_PREFIX_PATH=prefix, fails=True)
                self.assertIn(says, " ".join(said.split()))
        project = self.project(SAXPY, "misspelt")
        project.edit("CMakeLists.txt", SPECS, f"{SPECS} DIM n=1..2")
        said = project.configure(CMAKE_PREFIX_PATH=prefix)
        self.assertIn("'DIM' is neither a keyword nor a file", " ".join(said.split()))

    def test_clang_checks_the_sources(self):
        self.need("clang")
        project = self.project(SAXPY)
        project.edit(
            "CMakeLists.txt",
            SPECS,
            f"{SPECS} std/sum PRECISIONS mixed STORAGES dense TYPES FLT CHECK_SOURCES",
        )
        project.configure(CMAKE_PREFIX_PATH=self.install())
        self.assertEqual(project.result(), SAXPY_RESULT)
        # Kiln takes a name with a vendor's prefix on trust, so only clang can refuse this one.
        project.edit("saxpy.yaml", "args.a * ", "qcom_gain * ")
        self.assertRegex(project.build(fails=True), r"saxpy\.yaml:12:\d+: error: .*'qcom_gain'")

    def test_onnx_model(self):
        if NO_IMPORTER:
            self.skipTest("built without the importer")
        import numpy as np
        import onnx
        import onnx.parser

        project = self.project(SAXPY)

        def save(operator):
            graph = f"g (float[N, 3] x, float[3] c) => (float[N, 3] y) {{ y = {operator}(x, c) }}"
            model = onnx.parser.parse_model(f'<ir_version: 7, opset_import: ["" : 13]> {graph}')
            onnx.save(model, str(project.source / "my net.onnx"))

        save("Add")
        np.save(project.source / "c.npy", np.float32([1, 2, 3]))
        (project.source / "main.c").write_text((HERE / "onnx_main.c").read_text())
        call = 'SPECS "my net.onnx" SHAPES x=1x3 CONSTS c=c.npy F32_STEPS y CLASSES cpu generic'
        project.edit("CMakeLists.txt", SPECS, call)
        with open(project.source / "CMakeLists.txt", "a") as file:
            print("target_compile_definitions(app PRIVATE", file=file)
            print('  "WEIGHTS=\\"$<TARGET_PROPERTY:demo,KILN_WEIGHTS>\\"")', file=file)
        project.configure(CMAKE_PREFIX_PATH=self.install())
        self.assertEqual(project.result(), "11 22 33\n")
        (imported,) = project.binary.rglob("model.yaml")
        self.assertIn("precision: f32", imported.read_text())
        self.assertIn("no work to do", project.build())
        save("Mul")
        self.assertEqual(project.result(), "10 40 90\n")
        project.edit("CMakeLists.txt", "SHAPES x=1x3", "DIMS N=1..4")
        self.assertEqual(project.result(), "10 40 90\n")
        self.assertIn("N: {min: 1, max: 4}", imported.read_text())


if __name__ == "__main__":
    projects.main()
