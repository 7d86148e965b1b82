"""What `kiln generate` and `kiln show` make for GLES and Vulkan."""

import json
import os
import re
import shutil
import subprocess
import unittest
from pathlib import Path
from unittest import mock

import spirv
from commands import contents

from specs import BUFFERS, PIPELINE, TENSORS, SpecTest, changed, with_body

INCLUDE = Path(__file__).resolve().parents[2] / "runtime" / "include"
HELPER = Path(os.environ["KILN"]).with_name("kiln-spirv")
SMALL = ["--classes", "generic", "--precisions", "f32"]
BYTES = changed(BUFFERS, "of: float", "of: uchar").replace("args.gain * ", "")

needs_glslang = unittest.skipUnless(HELPER.exists(), "Kiln was built without glslang")


def sum_of(count):
    """A pipeline that adds up so many tensors, and fuses into one step."""
    inputs = "".join(f"  t{i}: {{type: tensor, shape: [8]}}\n" for i in range(count))
    steps = "".join(
        f"  - {{op: std/add, with: {{a: {f's{i - 1}' if i > 1 else 't0'}, b: t{i}, dst: s{i}}}}}\n"
        for i in range(1, count)
    )
    return f"kiln: 1\npipeline: total\ninputs:\n{inputs}steps:\n{steps}outputs: [s{count - 1}]\n"


class BackendTest(SpecTest):
    def make(self, text, backends, *words, **options):
        self.generate(text, "--backends", backends, *SMALL, *words, **options)

    def read(self, name):
        return (self.folder / "out" / name).read_text("utf-8")

    def manifest(self):
        return json.loads(self.read("t.json"))

    def tool(self, *words):
        if not shutil.which(words[0]):
            self.skipTest(f"{words[0]} is not installed")
        done = subprocess.run(words, cwd=self.folder, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout

    def compile(self, *words):
        flags = ["-std=c11", "-Wall", "-Wextra", "-Wconversion", "-Wpedantic", "-Werror"]
        return self.tool(os.environ["CC"], *flags, "-fsyntax-only", f"-I{INCLUDE}", *words)

    def alone(self):
        """From here on `kiln` is a copy with nothing beside it, and an empty PATH."""
        (self.folder / "bin").mkdir()
        copy = shutil.copy(os.environ["KILN"], self.folder / "bin")
        patch = mock.patch.dict(os.environ, KILN=str(copy), PATH="")
        patch.start()
        self.addCleanup(patch.stop)

    def stand_in(self, script):
        self.alone()
        path = self.folder / self.write(
            "bin/kiln-spirv", f"#!/bin/sh\nPATH={os.defpath}\n{script}\n"
        )
        path.chmod(0o755)


class Gles(BackendTest):
    def test_unknown_names(self):
        self.make(BUFFERS, "opencl,gls", status=2, says="back end 'gls'; did you mean 'gles'?")
        self.kiln("show", "std/relu", "--backend", "any", status=2, says="opencl, gles, vulkan")

    def test_mixed_stands_in_for_f16(self):
        for asked, expected in {(): {"f32", "mixed"}, ("--precisions", "f16"): {"mixed"}}.items():
            self.generate(PIPELINE, "--backends", "gles", "--classes", "mali", *asked)
            variants = self.manifest()["ops"][-1]["gles"]["variants"]
            self.assertEqual({name for made in variants for name in made["precisions"]}, expected)

    def test_opencl_is_the_same_beside_it(self):
        self.generate(BUFFERS, *SMALL)
        plain, (op,) = contents(self.folder / "out"), self.manifest()["ops"]
        self.assertNotIn("backends", self.manifest())
        self.make(BUFFERS, "opencl")
        self.assertEqual(contents(self.folder / "out"), plain)

        self.make(BUFFERS, "gles,opencl")
        both = contents(self.folder / "out")
        self.assertEqual(
            [name for name in sorted(plain) if plain[name] != both[name]], ["t.c", "t.json"]
        )
        self.assertEqual(self.manifest()["backends"], ["opencl", "gles"])
        (extended,) = self.manifest()["ops"]
        self.assertEqual(extended, op | {"gles": extended["gles"]})
        self.assertEqual(self.read("t.c").count("static const kiln_arg "), 1)

    def test_the_manifest(self):
        self.make(BUFFERS, "gles")
        (op,) = self.manifest()["ops"]
        self.assertNotIn("variants", op)
        (dispatch,) = op["gles"]["variants"][0]["dispatches"]
        self.assertTrue(self.read(dispatch["source"]).startswith("#version 310 es\n"))
        objects = op["gles"]["layouts"][dispatch["layout"]]["parameters"][:2]
        bound = [(p["object"], p["resource"], p["binding"]) for p in objects]
        self.assertEqual(bound, [("src", "buffer", 0), ("dst", "buffer", 1)])

    def test_the_library_needs_no_opencl_header(self):
        self.make(TENSORS + "---\n" + PIPELINE, "gles")
        self.compile("-DKILN_NO_OPENCL", "out/t.c")
        self.assertNotIn("cl.h", self.compile("-DKILN_NO_OPENCL", "-M", "out/t.c"))

    def test_the_files_compile_as_they_stand(self):
        for form in ([], ["--bundle"]):
            self.make(TENSORS, "gles", "--storages", "dense,image2d", *form)
            files = sorted(self.folder.glob("out/gles/generic/*.comp"))
            self.assertEqual(len(files), 1 if form else 2)
            self.tool("glslangValidator", *files)
        self.tool("glslangValidator", "-l", "-DKILN_KERNEL=2", *files)

    def test_stale_shaders_go_and_those_of_a_user_stay(self):
        self.make(BUFFERS, "opencl,gles")
        (shader,) = self.folder.glob("out/gles/*/*.comp")
        text = shader.read_text()
        shader.write_text(text + "// Edited.\n")
        self.make(BUFFERS, "opencl,gles", "--check", status=1, says=shader.name)
        shader.write_text("#version 310 es\n// Mine.\n")
        self.make(BUFFERS, "opencl,gles", status=1, says="will not replace")
        shader.write_text(text)

        copy = shutil.copy(shader, shader.with_name("mine.comp"))
        self.make(BUFFERS, "opencl")
        self.assertEqual(list(self.folder.glob("out/gles/*/*")), [copy])
        self.make(BUFFERS, "gles")
        self.assertFalse((self.folder / "out/cl").exists())

    def test_what_is_wrong_everywhere_is_said_once(self):
        self.make(with_body(BUFFERS, "args.dst.Write(nowhere, i);"), "opencl,gles", status=1)
        self.assertEqual(self.errors.count("error:"), 1, self.errors)
        self.make(with_body(BUFFERS, "int unused = i;"), "opencl")
        once = self.errors
        self.assertIn("warning:", once)
        self.make(with_body(BUFFERS, "int unused = i;"), "opencl,gles")
        self.assertEqual(self.errors, once)

    def test_tuning_applies(self):
        op = with_body(BUFFERS, "args.dst.Write(${bonus}, i);") + "params: {bonus: 1}\n"
        entry = "op: scale, class: generic, when: dst.length == 2, variant: default"
        self.write("tuning.yaml", f"kiln: 1\ntuning: [{{{entry}, params: {{bonus: 77}}}}]\n")
        self.make(op, "gles", "--tuning", "tuning.yaml")
        variants = self.manifest()["ops"][0]["gles"]["variants"]
        self.assertEqual([v.get("params") for v in variants], ["bonus=77", None])

    def tuned(self, *entries):
        """The params of each variant, on OpenCL and on GLES."""
        op = with_body(BUFFERS, "args.dst.Write(${bonus}, i);") + "params: {bonus: 1}\n"
        lines = "".join(f"- {{op: scale, {entry}}}\n" for entry in entries)
        self.write("tuning.yaml", f"kiln: 1\ntuning:\n{lines}")
        self.make(op, "opencl,gles", "--tuning", "tuning.yaml")
        (op,) = self.manifest()["ops"]
        return [[v.get("params") for v in table["variants"]] for table in (op, op["gles"])]

    def test_an_entry_for_a_back_end_is_only_there_and_first(self):
        found = self.tuned(
            "class: generic, variant: default, params: {bonus: 2}",
            "backend: vulkan, variant: default, params: {bonus: 3}",
            "backend: gles, variant: default, params: {bonus: 4}",
        )
        self.assertEqual(found, [["bonus=2", None], ["bonus=4", "bonus=2", None]])

    def test_a_back_end_where_nothing_won_keeps_the_usual_choice(self):
        found = self.tuned(
            "when: [dst.length == 2], variant: default, params: {bonus: 2}",
            "when: [dst.length == 3], variant: default, params: {bonus: 3}",
            "when: [dst.length == 2], backend: gles, measured: {us: 1}",
        )
        self.assertEqual(found, [["bonus=2", "bonus=3", None], ["bonus=3", None]])

    def test_steps_stay_where_the_fused_one_may_have_too_many_buffers(self):
        def have_kernels(table):
            nodes = table["variants"][0]["nodes"]
            return [bool(table["implementations"][n["implementation"]]["variants"]) for n in nodes]

        self.make(sum_of(3), "gles", "--storages", "dense")
        self.assertEqual(have_kernels(self.manifest()["ops"][0]["gles"]), [False, False, True])
        self.make(sum_of(4), "opencl,gles", "--storages", "dense")
        (op,) = self.manifest()["ops"]
        self.assertEqual(have_kernels(op), [False, False, False, True])
        self.assertEqual(have_kernels(op["gles"]), [True] * 4)

    def test_show(self):
        self.alone()
        self.write("spec.yaml", TENSORS)
        for backend, version, binding in [("gles", "310 es", 0), ("vulkan", "450", 1)]:
            shown = self.kiln("show", "spec.yaml", "--backend", backend, "--storage", "image2d")
            self.assertIn(f"\n#version {version}\n", shown)
            self.assertRegex(shown, rf"0 +texture +src \(read.*\n// +{binding} +image +dst \(write")
            self.assertRegex(shown, r"// +1 +uniforms +byte 0 ")
            self.assertIn("grid: x < dst.shape[-2]", shown)


class WithoutGlslang(BackendTest):
    def test_only_vulkan_is_refused(self):
        self.alone()
        self.make(BUFFERS, "all", status=1, says="'vulkan' needs the program kiln-spirv")
        self.assertFalse((self.folder / "out").exists())
        self.make(BUFFERS, "opencl,gles")

    def test_a_compiler_that_ends_early(self):
        self.stand_in("exit 3")
        self.make(BUFFERS, "vulkan", status=1, says="ended before it had compiled every shader")
        self.assertFalse((self.folder / "out").exists())


@needs_glslang
class Vulkan(BackendTest):
    def modules(self, name="t"):
        return spirv.read_modules(self.folder / f"out/spirv/{name}.h")

    def test_modules(self):
        self.make(BYTES, "vulkan")
        self.compile("-DKILN_NO_OPENCL", "out/t.c")
        self.assertNotIn("#version", self.read("t.c"))
        plain, narrow = self.modules().values()
        for words in (plain, narrow):
            self.assertEqual(words[1], 0x00010300)
            self.assertFalse({opcode for opcode, _ in spirv.instructions(words)} & spirv.DEBUG)
        self.assertNotIn(spirv.BYTES_IN_BUFFERS, spirv.capabilities(plain))
        self.assertIn(spirv.BYTES_IN_BUFFERS, spirv.capabilities(narrow))

    def test_the_same_bytes_on_one_core(self):
        cores = os.sched_getaffinity(0)
        if len(cores) < 2:
            self.skipTest("there is only one core")
        words = ["generate", "std/neg", "--name=t", "--backends=vulkan", "--storages=all", *SMALL]
        self.kiln(*words, "--out=out")
        self.kiln(*words, "--out=one", preexec_fn=lambda: os.sched_setaffinity(0, [min(cores)]))
        self.assertEqual(contents(self.folder / "one"), contents(self.folder / "out"))
        modules = list(self.modules().values())
        self.assertGreater(len(modules), 16)  # Fewer are not shared out.
        self.assertEqual(len(set(modules)), len(modules))

    def test_split_tables_and_what_they_leave(self):
        text = BUFFERS + "---\n" + TENSORS
        self.make(text, "all", "--split")
        self.compile(*self.folder.glob("out/*.c"))
        self.assertTrue(self.modules("t_scale") and self.modules("t_keep"))
        copy = shutil.copy(self.folder / "out/spirv/t_keep.h", self.folder / "out/spirv/t_mine.h")
        self.make(text, "gles")
        self.assertEqual(list(self.folder.glob("out/spirv/*")), [copy])
        self.assertFalse((self.folder / "out/vulkan").exists())

    def test_a_check_needs_no_glslang_and_takes_the_words_of_any(self):
        self.make(BUFFERS, "vulkan")
        header = self.folder / "out/spirv/t.h"
        text = header.read_text()
        header.write_text(changed(text, "{\n119734787,66304,", "{\n119734787,66304,1"))
        self.alone()
        self.make(BUFFERS, "vulkan", "--check")
        header.write_text(re.sub(r"hash is \w", "hash is x", text))
        self.make(BUFFERS, "vulkan", "--check", status=1, says="spirv/t.h")

    def test_a_refusal_names_the_op_and_shows_the_line(self):
        self.stand_in(f"sed -z 's/void main/nothing main/' | '{HELPER}'")
        self.make(BUFFERS, "vulkan", status=1)
        self.assertRegex(
            self.errors,
            r"spec.yaml:\d+:\d+: error: glslang refuses .* of 'scale'.*\n +ERROR: .*\n +void main",
        )
        self.assertFalse((self.folder / "out").exists())


if __name__ == "__main__":
    unittest.main()
