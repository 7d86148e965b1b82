"""In an output folder, `generate` and `import` replace and delete only what Kiln wrote."""

import importlib.util
import os
import shutil
import unittest
from pathlib import Path

from commands import SAXPY, CommandTest, contents

FROZEN = Path(__file__).resolve().parents[1] / "frozen" / "v1"
KERNEL = "cl/common/saxpy.f32.dense.cl"


class FolderTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.out = self.folder / "out"

    def assert_kept(self, *names):
        before = contents(self.folder)
        listed = ", ".join(f"'out/{name}'" for name in names)
        self.command("--depfile=d", status=1, says=f"did not write: {listed}. Move that away")
        self.assertEqual(contents(self.folder), before)


class Generate(FolderTest):
    def command(self, *words, name="t", **options):
        words = [SAXPY, f"--name={name}", "--out=out", "--classes=cpu,mali", *words]
        self.kiln("generate", *words, **options)

    def test_a_users_file_is_kept(self):
        for name in ("t.h", "t.c", "t.json", KERNEL, "cl", "cl/common"):
            with self.subTest(name=name):
                self.write(f"out/{name}", '{"kiln": "mine"}')
                self.assert_kept(name)
                shutil.rmtree(self.out)

    def test_links_folders_and_pipes_are_kept(self):
        self.command("std/relu")
        (self.out / "t.h").rename(self.folder / "t.h")
        (self.out / "t.h").symlink_to("../t.h")
        self.command("std/relu")
        self.assert_kept("t.h")
        for make in (lambda path: path.symlink_to("nowhere"), os.mkfifo, os.mkdir):
            (self.out / "t.h").unlink()
            make(self.out / "t.h")
            self.assert_kept("t.h")

    def test_all_are_named_at_once(self):
        for name in ("t.json", "t.c", "t.h"):
            self.write(f"out/{name}", "")
        self.assert_kept("t.json", "t.c", "t.h")

    def test_released_files_are_replaced_however_they_were_saved(self):
        self.command(name="frozen")
        fresh = contents(self.out)
        for path in (FROZEN / "generated").iterdir():
            saved = b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n")
            (self.out / path.name).write_bytes(saved)
        self.write("out/frozen.json", '{"kiln": 1, "library": "frozen", "kernel_count": 0}')
        self.command(name="frozen")
        self.assertEqual(contents(self.out), fresh)

    def test_two_libraries_share_a_folder(self):
        self.command("std/relu", "--split", name="t_a")
        first = set(contents(self.out))
        self.command()
        self.assertEqual(set(contents(self.out)) - first, {"t.h", "t.c", "t.json"})
        self.assertLessEqual(first, set(contents(self.out)))

    def test_old_files_go_but_not_a_users_copies(self):
        self.command()
        wanted = set(contents(self.out))
        self.command("std/relu", "--split")
        copies = {
            "t_old.h": "t.h",
            "old.c": "t.c",
            "t_mine.c": "t_relu.c",
            "cl/common/a.cl": KERNEL,
        }
        for copy, original in copies.items():
            shutil.copy(self.out / original, self.out / copy)
        (self.out / "t_link.c").symlink_to("t_mine.c")
        self.command()
        self.assertEqual(set(contents(self.out)), {*wanted, *copies, "t_link.c"})
        self.command("--check")

    def test_old_files_go_after_a_clean_took_the_manifest(self):
        self.command("std/relu")
        (self.out / "t.json").unlink()
        self.command()
        self.assertEqual(list(self.out.rglob("relu*")), [])

    def test_two_outputs_that_are_one_file(self):
        for path in ("out/t.h", "./out/../out//t.json"):
            self.command(f"--depfile={path}", status=1, says="--depfile names the output")
        self.assertEqual(contents(self.folder), {})
        (self.out / "cl/common").mkdir(parents=True)
        (self.out / "cl/mali").symlink_to("common")
        self.write("a.yaml", SAXPY.read_text() + "variants: [{classes: [mali], body: 'int a;'}]\n")
        words = ["a.yaml", "--name=t", "--out=out", "--classes=cpu,mali", "--bundle"]
        self.kiln("generate", *words, status=1, says="the same file as another output")
        self.assertEqual(set(contents(self.out)), {"cl", "cl/common", "cl/mali"})

    def test_the_depfile_is_no_input(self):
        self.write("a.yaml", SAXPY.read_text())
        before = contents(self.folder)
        words = ["a.yaml", "--name=t", "--out=out", "--depfile=./a.yaml"]
        self.kiln("generate", *words, status=1, says="--depfile names the input")
        self.assertEqual(contents(self.folder), before)

    def test_a_depfile_replaces_any_other_file(self):
        (self.folder / "link").symlink_to(self.write("mine", "mine"))
        self.command("--depfile=link")
        self.assertRegex((self.folder / "mine").read_text(), r"\Aout/t\.h:")


@unittest.skipUnless(os.environ["KILN_ONNX"] == "1", "built without the importer")
@unittest.skipUnless(importlib.util.find_spec("onnx"), "python3-onnx is not installed")
class Import(FolderTest):
    def setUp(self):
        super().setUp()
        import onnx
        import onnx.parser

        graph = "g (float[2] x) => (float[2] y) <float[2] c = {1.0, 2.0}> { y = Add(x, c) }"
        model = onnx.parser.parse_model(f'<ir_version: 7, opset_import: ["" : 13]> {graph}')
        onnx.save(model, str(self.folder / "default.onnx"))
        self.spec, self.weights = self.out / "model.yaml", self.out / "model.safetensors"

    def command(self, *words, **options):
        self.kiln("import", "default.onnx", "--out=out", *words, **options)

    def test_a_users_files_are_kept(self):
        self.write("out/model.safetensors", "my weights")
        self.assert_kept("model.safetensors")
        self.write("out/model.yaml", "my spec")
        self.assert_kept("model.yaml", "model.safetensors")

    def test_links_are_kept(self):
        self.command()
        for path in (self.spec, self.weights):
            path.symlink_to(path.rename(self.folder / "elsewhere"))
            self.assert_kept(path.name)
            path.unlink()

    def test_its_own_files_are_replaced(self):
        self.command("--name=other")
        self.command()
        self.assertIn("pipeline: model_default\n", self.spec.read_text())
        self.spec.unlink()
        self.command()

    def test_weights_that_were_saved_again_are_kept(self):
        self.command()
        mark = b'"__metadata__":{"generator":"kiln import"},'
        self.weights.write_bytes(self.weights.read_bytes().replace(mark, b" " * len(mark)))
        self.kiln("show", self.spec)
        self.assert_kept("model.safetensors")

    def test_a_released_import(self):
        self.command()
        fresh = contents(self.out)
        released = (FROZEN / "model.safetensors").read_bytes()
        self.spec.write_bytes((FROZEN / "model.yaml").read_bytes().replace(b"\n", b"\r\n"))
        self.weights.write_bytes(released.replace(b'"w"', b'"e"'))
        self.assert_kept("model.safetensors")
        self.weights.write_bytes(released)
        self.command()
        self.assertEqual(contents(self.out), fresh)

    def test_the_depfile_is_no_output_or_input(self):
        before = contents(self.folder)
        self.command("--depfile=./out/model.yaml", status=1, says="--depfile names the output")
        self.command("--depfile=./default.onnx", status=1, says="--depfile names the input")
        self.assertEqual(contents(self.folder), before)


if __name__ == "__main__":
    unittest.main()
