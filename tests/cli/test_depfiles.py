"""Make and Ninja themselves read the depfile, for a spec and a target in a folder of any name."""

import os
import shutil
import subprocess
import unittest

from commands import SAXPY, CommandTest

FOR_BOTH = ["lr=0.1", "12:30", "a b", "a#b", "a$b", "é (2)"]
FOR_EITHER = [*FOR_BOTH, "50%", "run[1]", "a\\b", "a =b:c"]
FOR_MAKE = [*FOR_EITHER, "a;b", "a|b", "a\nb", "a\tb", "a'b&c", "a*b", "[a];"]


class Depfiles(CommandTest):
    def start(self, name, target, *words):
        self.spec = self.folder / self.write(f"{name}/a.yaml", SAXPY.read_text())
        os.utime(self.spec, (100, 100))
        words = ["--depfile=a.d", f"--depfile-target={target}", "--classes=generic", *words]
        self.kiln("generate", f"{name}/a.yaml", "--name=a", "--out=out", *words)

    def tool(self, *words):
        if not shutil.which(words[0]):
            self.skipTest(f"{words[0]} is not installed")
        return subprocess.run(words, cwd=self.folder, capture_output=True, text=True, check=False)

    def test_make(self):
        self.write("run1/a.yaml", "What the wildcard run[1] would match.")
        # A goal on the command line could not have `=` in it.
        rules = "%.stamp:\n\ttrue\ninclude a.d\n.SECONDEXPANSION:\nall: $$(value GOAL)\n"
        self.write("Makefile", rules)
        for name in FOR_MAKE:
            with self.subTest(name=name):
                target = f"{name}/a.stamp"
                self.start(name, target)
                os.utime(self.folder / self.write(target, ""), (200, 200))
                goal = "".join("?" if c in " \t\n:|\\[]" else c for c in target)
                words = ["make", "--question", f"GOAL={goal}", "all"]
                self.assertEqual(self.tool(*words).returncode, 0)
                os.utime(self.spec, (300, 300))
                self.assertEqual(self.tool(*words).returncode, 1)
                shutil.rmtree(self.folder / name)

    def ninja_runs(self):
        done = self.tool("ninja")
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return "no work to do" not in done.stdout

    def test_ninja(self):
        cases = [(name, "make") for name in FOR_BOTH] + [(name, "ninja") for name in FOR_MAKE]
        for name, form in cases:
            with self.subTest(name=name, form=form):
                exact = form == "ninja" and name in FOR_EITHER
                target = f"{name}/a.stamp" if exact else "a.stamp"
                self.start(name, target, f"--depfile-format={form}")
                spelt = "".join("$" + c if c in "$ :" else c for c in target)
                rule = "rule touch\n  command = touch $out\n  depfile = a.d\n"
                self.write("build.ninja", f"{rule}build {spelt}: touch\n")
                self.ninja_runs()
                if name in FOR_EITHER:
                    self.assertFalse(self.ninja_runs())
                os.utime(self.spec, (2**31 - 1, 2**31 - 1))
                self.assertTrue(self.ninja_runs())


if __name__ == "__main__":
    unittest.main()
