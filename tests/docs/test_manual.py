"""Runs what the manual shows, against an installed Kiln."""

import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from commands import CommandTest

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^(?:<!-- file: (\S+) -->\n)?```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)


def blocks(page, language=None):
    found = BLOCK.findall((ROOT / page).read_text("utf-8"))
    return [text for _, kind, text in found if kind == language] if language else found


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


class Manual(CommandTest):
    @classmethod
    def setUpClass(cls):
        prefix = tempfile.TemporaryDirectory()
        cls.addClassCleanup(prefix.cleanup)
        cls.prefix = Path(prefix.name)
        install = ["cmake", "--install", os.environ["KILN_BUILD"], "--prefix", cls.prefix]
        subprocess.run(install, check=True, stdout=subprocess.DEVNULL)

    def shell(self, script):
        path = f"{self.prefix}/bin:{Path(sys.executable).parent}:{os.environ['PATH']}"
        done = subprocess.run(
            ["bash", "-eo", "pipefail", "-c", script],
            cwd=self.folder,
            env={**os.environ, "PATH": path},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            check=False,
        )
        self.assertEqual(done.returncode, 0, script + done.stdout)
        return done.stdout

    def follow(self, page):
        """Saves the page's files, runs its commands, and looks for the output that it shows."""
        printed, checked = "", 0
        for name, language, text in blocks(page):
            if name:
                self.write(name, text)
            elif language == "sh":
                printed = self.shell(text)
            elif language == "text":
                self.assertIn(text.strip(), printed)
                checked += 1
        self.assertGreater(checked, 0)

    def test_tutorial(self):
        self.follow("docs/tutorial.md")

    def test_backends(self):
        self.follow("docs/backends.md")

    def test_checks(self):
        self.follow("docs/checks.md")

    def test_porting(self):
        self.follow("docs/porting.md")

    def test_every_spec_generates_and_compiles(self):
        count = 0
        for page in PAGES:
            specs = [
                text for text in blocks(page, "yaml") if re.match("kiln: 1\n(op|pipeline):", text)
            ]
            if not specs or any("\nweights:" in text for text in specs) or page.name == "checks.md":
                continue
            for name, _, text in blocks(page):
                if name.endswith(".cl"):
                    self.write(name, text)
            count += len(specs)
            self.write("all.yaml", "---\n".join(specs))
            self.shell(
                "kiln generate all.yaml --name demo --out out --classes cpu,mali"
                f" --backends opencl{'' if page.name == 'backends.md' else ',gles'}\n"
                "clang -x cl -cl-std=CL1.2 -target spir64 -fsyntax-only out/cl/*/*.cl"
            )
        self.assertGreater(count, 5)

    def test_the_readmes_call(self):
        self.write("saxpy.yaml", blocks("README.md", "yaml")[0])
        head = '#include "demo.h"\n#include <stdio.h>\n'
        head += "void f(kiln_context *ctx, cl_mem x, cl_mem y, size_t n)"
        self.write("call.c", f"{head} {{\n{blocks('README.md', 'c')[0]}}}\n")
        self.shell(
            "kiln generate saxpy.yaml --name demo --out .\n"
            f"cc -std=c11 -Wall -Wextra -Werror -fsyntax-only -I{self.prefix}/include call.c"
        )

    def test_the_object_type_in_lua(self):
        self.write("lua/objects/ring.lua", blocks("docs/templates.md", "lua")[0])
        self.write(
            "spec.yaml",
            "kiln: 1\nop: wrap\nargs: {src: ring, dst: {type: buffer, access: write, length: 5}}\n"
            "grid: {i: 5}\nbody: args.dst.Write(args.src.At(i), i);\n",
        )
        printed = self.shell(
            "python3 -c \"import numpy; numpy.save('in.npy', [7., 8.])\"\n"
            "kiln-run spec.yaml --include lua --in src=in.npy --out dst=out.npy\n"
            "python3 -c \"import numpy; print(numpy.load('out.npy'))\""
        )
        self.assertIn("[7. 8. 7. 8. 7.]", printed)

    def test_links(self):
        for page in PAGES:
            prose = BLOCK.sub("", page.read_text("utf-8"))
            for target, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", prose):
                with self.subTest(page=page.name, link=f"{target}#{anchor}"):
                    linked = page.parent / target if target else page
                    self.assertTrue(linked.exists())
                    self.assertTrue(not anchor or anchor in anchors(linked))


if __name__ == "__main__":
    unittest.main()
