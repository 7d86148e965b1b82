"""What `kiln generate` writes: the same everywhere, whole or not at all, and safe for any text."""

import json
import os
import resource
import signal
import subprocess
import unittest
from pathlib import Path

from commands import contents

from specs import BUFFERS, PIPELINE, TENSORS, SpecTest, changed, with_body

INCLUDE = Path(__file__).resolve().parents[2] / "runtime" / "include"
AWKWARD = 'a */ b /* c ??/ "d" \\ é %s \\'


class Output(SpecTest):
    def compile(self, compiler, *words):
        flags = ["-Wall", "-Wextra", "-Wconversion", "-Wpedantic", "-Werror", "-fsyntax-only"]
        command = [compiler, *flags, f"-I{INCLUDE}", *words]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 0, done.stderr)

    def test_the_same_bytes_however_the_file_is_saved(self):
        text = TENSORS + "---\n---\n" + PIPELINE
        self.generate(text)
        clean = contents(self.folder / "out")
        saved = self.folder / "ünï cödé" / "spec.yaml"
        saved.parent.mkdir()
        saved.write_bytes(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode())
        environment = {**os.environ, "LC_ALL": "de_DE.UTF-8"}
        self.kiln("generate", saved, "--name", "t", "--out", "a b/c", env=environment)
        self.assertEqual(contents(self.folder / "a b/c"), clean)

    def test_any_text_stays_text(self):
        quoted = json.dumps(AWKWARD)
        op = changed(BUFFERS, "default: 2", f"default: -.inf, doc: {quoted}")
        op += (
            f"doc: {quoted}\nrequire: [{{check: gain < 9, message: {quoted}}}]\noptions: {quoted}\n"
        )
        op = changed(op, "  args.dst", '  /* ??/ "é" \\ */\n  args.dst')
        names = ["input.1", "input_1", "int", "0", "SIZE_MAX", AWKWARD]
        inputs = "".join(f"  {json.dumps(name)}: tensor\n" for name in names)
        self.generate(op + "---\n" + changed(PIPELINE, "inputs:\n", "inputs:\n" + inputs))
        self.compile(os.environ["CC"], "-std=c11", "out/t.c")
        self.compile("c++", "-std=c++11", "-xc++", "out/t.h")
        scale, chain = json.loads((self.folder / "out/t.json").read_text("utf-8"))["ops"]
        self.assertEqual((scale["doc"], scale["requires"]), (AWKWARD, [AWKWARD]))
        fields = [a["field"] for a in chain["args"][:4]]
        self.assertEqual(fields, ["input_1_2", "input_1", "arg_int", "arg_0"])

    def test_names_of_macros(self):
        names = [
            "I",
            "complex",
            "errno",
            "linux",
            "unix",
            "stdin",
            "EOF",
            "min",
            "max",
            "near",
            "far",
            "M_PI",
            "HUGE_VAL",
            "L1",
            "L2",
            "P0",
        ]
        names += ["math_errhandling", "st_mtime", "assert", "defined", "offsetof"]
        op = changed(BUFFERS, "args:\n", "args:\n" + "".join(f"  {x}: int\n" for x in names))
        ops = [changed(op, "op: scale", f"op: {name}") for name in ("PI", "complex", "min")]
        chain = changed(PIPELINE, "inputs:\n", "inputs:\n  errno: tensor\n  I: tensor\n")
        self.write("spec.yaml", "---\n".join([*ops, chain]))
        headers = ["assert", "complex", "errno", "math", "stdio", "sys/stat"]
        self.write(
            "main.c",
            "".join(f"#include <{header}.h>\n" for header in headers)
            + '#define near\n#define far 7\n#define min(a, b) 0\n#include "out/M.h"\n'
            + "int restored(void) { return errno + far + EOF + (int)M_PI + min(1, 2); }\n"
            + "".join(f"#undef {name}\n" for name in names if name != "defined")
            + f"int sum(M_min_args a) {{ return a.{' + a.'.join(names)}; }}\n"
            + "int ranks(M_chain_args a) { return a.arg_errno.rank + a.I.rank; }\n",
        )
        for words in ([], ["--split"]):
            self.kiln("generate", "spec.yaml", "--name=M", "--out=out", "--classes=cpu", *words)
            self.compile(os.environ["CC"], "-std=gnu11", "main.c", *self.folder.glob("out/*.c"))
        self.compile("c++", "-std=gnu++11", "-xc++", "main.c")

    def test_a_library_named_as_a_system_header(self):
        words = ["generate", "std/relu", "--out=out", "--classes=cpu"]
        self.kiln(*words, "--name=features", says="warning: features.h will hide the system's")

    def test_split_tables_compile(self):
        self.generate(BUFFERS + "---\n" + PIPELINE, "--split", "--bundle", "--classes", "cpu,mali")
        self.compile(os.environ["CC"], "-std=c11", "out/t.c", "out/t_scale.c", "out/t_chain.c")

    def test_samples_leave_the_tables_whole(self):
        spec = BUFFERS + "variants: [{name: own, when: gain > 9, body: 'int other;'}]\n"
        self.generate(spec, "--precisions=f32")
        whole = contents(self.folder / "out")
        self.generate(spec, "--precisions=f32", "--samples")
        sampled = contents(self.folder / "out")
        self.assertEqual(set(whole) - set(sampled), {"cl/common/scale.f32.dense.cl"})
        self.assertEqual(sampled["t.c"], whole["t.c"])
        manifest = json.loads(sampled["t.json"])
        dispatches = [variant["dispatches"] for variant in manifest["ops"][0]["variants"]]
        first = {"source": "cl/common/scale.own.f32.dense.cl", "layout": 0}
        self.assertEqual((manifest["kernel_count"], dispatches), (2, [[first], [{}]]))

    def test_a_shared_source_is_stored_once(self):
        self.generate(BUFFERS + "variants: [{name: own, classes: [mali], body: 'int other;'}]\n")
        sources = sorted(name for name in contents(self.folder / "out") if name.endswith(".cl"))
        self.assertEqual(
            sources, ["cl/common/scale.f32.dense.cl", "cl/mali/scale.own.f32.dense.cl"]
        )

    def test_unchanged_files_are_left_alone_and_old_ones_go(self):
        self.generate(BUFFERS + "---\n" + TENSORS)
        mine = self.folder / self.write("out/cl/common/mine.cl", "// not generated")
        kept = self.folder / "out/cl/common/scale.f32.dense.cl"
        os.utime(kept, (1, 1))
        self.generate(BUFFERS)
        self.assertEqual(kept.stat().st_mtime, 1)
        self.assertEqual(sorted((self.folder / "out/cl").rglob("*.cl")), [mine, kept])

    def test_check(self):
        self.generate(BUFFERS, "--check", status=1, says="missing")
        self.assertFalse((self.folder / "out").exists())
        self.generate(BUFFERS)
        header = self.folder / "out/t.h"
        header.write_bytes(header.read_bytes().replace(b"\n", b"\r\n"))
        self.generate(BUFFERS, "--check")
        before = contents(self.folder / "out")
        self.generate(
            changed(BUFFERS, "default: 2", "default: 3"), "--check", status=1, says="stale"
        )
        self.assertEqual(contents(self.folder / "out"), before)

    def test_a_failed_write_changes_nothing(self):
        def small_disk():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (6000, 6000))

        self.generate(BUFFERS)
        before = contents(self.folder / "out")
        self.generate(TENSORS, status=1, says="cannot write", preexec_fn=small_disk)
        self.assertEqual(contents(self.folder / "out"), before)

    def test_the_depfile_lists_all_that_was_read(self):
        self.write("my $dir/k#1.cl", "% include('part.cl')\n% require('tiles')\n")
        self.write("my $dir/part.cl", "int a;\n")
        self.write("lua/tiles.lua", "return {}")
        spec = BUFFERS[: BUFFERS.index("body:")] + 'template: "my $dir/k#1.cl"\n'
        self.generate(spec, "--include", "lua", "--depfile", "t.d")
        rule = (self.folder / "t.d").read_text()
        for name in ["out/t.h:", "spec.yaml", r"my\ $$dir/k\#1.cl", "dir/part.cl", "lua/tiles.lua"]:
            self.assertIn(name, rule)

    def test_released_module_names_still_load(self):
        released = {
            "": "objects derive_class native",
            "classes.": "adreno amd apple cpu generic intel mali nvidia powervr",
            "kernels.": "gemm.blocks gemm.problems gemm.transforms move.axes reduce.folds",
            "objects.": "buffer common linear shape storages storages.dense storages.sliced "
            "tensor texture",
            "opencl.": "code elementwise environment frame images kernel link memory rules "
            "scalars target types",
        }
        lines = [f"% require('{at}{name}')" for at in released for name in released[at].split()]
        # A second copy of a module would keep state of its own.
        lines.append("% assert(require('opencl.types').all == types)")
        self.generate(with_body(BUFFERS, *lines))

    def test_unused_arguments_are_dropped_and_scalars_packed(self):
        scalars = "  idle: buffer\n  n: int\n  unused: float\n  h: half\n  g2: float\n"
        spec = with_body(
            changed(BUFFERS, "args:\n", "args:\n" + scalars),
            "args.dst.Write(args.gain + args.g2 + args.h + args.n, i);",
        )
        for words, kinds in [
            (["mali", "--precisions", "f16"], {"float4": ["gain", "g2"], "half4": ["h"]}),
            (["powervr", "--precisions", "f16"], {"float4": ["gain", "g2", "h"]}),
            (["mali", "--precisions", "mixed"], {"float4": ["gain", "g2", "h"]}),
        ]:
            self.generate(spec, "--classes", *words)
            (layout,) = json.loads((self.folder / "out/t.json").read_text())["ops"][0]["layouts"]
            objects = [p["object"] for p in layout["parameters"] if "object" in p]
            packed = {
                p["kind"]: p["lanes"]
                for p in layout["parameters"]
                if p["kind"] in ("float4", "half4")
            }
            self.assertEqual((objects, packed), (["dst"], kinds))

    def test_fixed_shapes_become_literals(self):
        spec = changed(TENSORS, "src: {type: tensor}", "src: {type: tensor, shape: [7, 13, 8]}")
        self.write("spec.yaml", with_body(spec, "int w = args.src.Width(), c = args.dst.Slices();"))
        self.assertIn("int w = 13, c = 2;", self.kiln("show", "spec.yaml"))

    def test_defaults_hold_fixed_shapes(self):
        self.generate(changed(PIPELINE, "shape: [2, 3]", "shape: [2, 3], of: half"))
        view = ".image.rank = 2, .image.shape[0] = 2, .image.shape[1] = 3, .image.type = KILN_F16"
        self.assertIn(f"return (t_chain_args){{{view}}};", (self.folder / "out/t.c").read_text())
        self.compile(os.environ["CC"], "-std=c11", "out/t.c")

    def classes_of_first_variant(self, spec, *words):
        self.generate(spec, "--precisions", "f32", "--storages", "dense", *words)
        manifest = json.loads((self.folder / "out/t.json").read_text())
        return set(manifest["ops"][0]["variants"][0]["classes"])

    def test_lists_of_classes(self):
        every = self.classes_of_first_variant(BUFFERS)
        gpus = self.classes_of_first_variant(
            with_body(BUFFERS, '% if not class.gpu then unsupported("a CPU") end', "return;")
        )
        self.assertEqual(gpus, every - {"cpu"})
        for words, classes in [
            ("gpu", gpus),
            ("gpu,-nvidia,-amd", gpus - {"nvidia", "amd"}),
            ("-mali,gpu", gpus - {"mali"}),
            ("-gpu", {"cpu"}),
            ("all", every),
        ]:
            with self.subTest(words):
                spec = BUFFERS + f"variants: [{{classes: [{words}]}}]\n"
                self.assertEqual(self.classes_of_first_variant(spec), classes)
                chosen = self.classes_of_first_variant(BUFFERS, "--classes", words)
                self.assertEqual(chosen, classes)

    def test_the_graph(self):
        self.write("spec.yaml", PIPELINE)
        graph = self.kiln("show", "spec.yaml", "--dot")
        self.assertIn('label="fused"; style=rounded; step0; step1;', graph)
        self.assertEqual(graph.count("->"), 4)


if __name__ == "__main__":
    unittest.main()
