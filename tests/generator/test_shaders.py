"""Every shader of the standard library, for all classes, passes Khronos's validators.

That is with each class's own storages and precisions. KILN_TEST_ALL=1 takes all of those.
"""

import array
import os
import re
import shutil
import subprocess
import sys
import unittest
from concurrent.futures import ThreadPoolExecutor

import spirv
from commands import CommandTest

from specs import changed

EVERYTHING = os.environ.get("KILN_TEST_ALL") == "1"
CHOICES = ["--storages=all", "--precisions=all"] if EVERYTHING else []
TOOLS = ["glslangValidator", "spirv-val"]


def refusal(*words, **options):
    done = subprocess.run(words, capture_output=True, check=False, **options)
    return (done.stdout + done.stderr).decode()[-2000:] or "it failed" if done.returncode else ""


class Shaders(CommandTest):
    def generate(self, backend):
        words = ["--name=t", "--out=out", "--split", f"--backends={backend}", *CHOICES]
        self.kiln("generate", "std", *words)

    def assert_none_refused(self, judge, items):
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            self.assertEqual("\n".join([said for said in pool.map(judge, items) if said][:5]), "")

    def test_gles(self):
        self.generate("gles")
        files = sorted(self.folder.glob("out/gles/*/*.comp"))
        print(len(files), "GLES shaders")
        self.assertGreater(len(files), 1000)
        for file in list(files):
            text = file.read_text()
            self.assertTrue(text.startswith("#version 310 es\n"), file.name)
            if re.search(r"#if .*KILN_BLOCKS", text):  # It has more to compile on a larger device.
                files.append(file.with_suffix(".roomy.comp"))
                files[-1].write_text(changed(text, "KILN_BLOCKS 4\n", "KILN_BLOCKS 64\n"))
        batches = [files[i : i + 200] for i in range(0, len(files), 200)]
        self.assert_none_refused(lambda batch: refusal("glslangValidator", *batch), batches)

    def test_vulkan(self):
        self.generate("vulkan")
        modules = {
            array.array("I", words).tobytes(): f"{header.name}: {name}"
            for header in sorted(self.folder.glob("out/spirv/*.h"))
            for name, words in spirv.read_modules(header).items()
        }
        print(len(modules), "SPIR-V modules")
        self.assertGreater(len(modules), 1000)

        def judge(module):
            said = refusal("spirv-val", "--target-env", "vulkan1.1", "-", input=module)
            return said and f"{modules[module]}: {said}"

        self.assert_none_refused(judge, modules)


if __name__ == "__main__":
    if not all(map(shutil.which, TOOLS)):
        print(f"SKIPPED: needs {' and '.join(TOOLS)}")
        sys.exit(77)
    unittest.main()
