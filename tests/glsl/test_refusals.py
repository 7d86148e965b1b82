"""What GLSL cannot express leaves its variant out, and is an error where no variant is left.

KILN is the program.
"""

import json
import os
import re
import subprocess
import unittest

import harness
import numpy as np
from evaluate import op

ARGS = ["x: {type: buffer, of: float}", "y: {type: buffer, of: float, access: read_write}"]
PLAIN = "args.y.Write(args.x.Read(i) + 1, i);"

# A word of the message, and code whose line with `// here` is at fault.
CASES = {
    "assembly": ("", 'int lane;\nasm("mov.u32 %0, %%laneid;" : "=r"(lane)); // here\n' + PLAIN),
    "goto": ("", f"if (i > 2) goto end; // here\n{PLAIN}\nend:;"),
    "pointer": (
        "",
        "__global const float* p = args.x.GetPtr();\n"
        "if (i > 2) p = args.y.GetPtr(); // here\nargs.y.Write(*p, i);",
    ),
    "double": ("", "float v = args.x.Read(i);\ndouble wide = v; // here\nargs.y.Write(wide, i);"),
    "printf": ("", f'{PLAIN}\nprintf("%d", i); // here'),
    "tested": ("", "__global float* p = i ? args.y.GetPtr() : 0;\nif (p) *p = 1; // here"),
    "packed": ("struct __attribute__((packed)) tight { char a; int b; }; // here", PLAIN),
    "call itself": (
        "float down(int n) {\n  return n ? down(n - 1) + 1 : 0; // here\n}",
        "args.y.Write(down(i), i);",
    ),
}


def show(path, backend):
    command = [os.environ["KILN"], "show", path, "--backend", backend]
    return subprocess.run(command, capture_output=True, text=True, check=False)


class Refusals(unittest.TestCase):
    def test_with_no_other_variant_it_is_an_error_at_that_line(self):
        for word, (prelude, body) in CASES.items():
            path, _ = op(ARGS, body, prelude, "grid: {i: y.length}")
            with self.subTest(word), open(path, encoding="utf-8") as spec:
                line = next(n for n, text in enumerate(spec, 1) if "// here" in text)
                self.assertEqual(show(path, "opencl").returncode, 0)
                shown = show(path, harness.native.BACKEND)
                self.assertEqual(shown.returncode, 1)
                self.assertRegex(shown.stderr, rf"{re.escape(path)}:{line}:\d+: error: .*{word}")

    def test_the_next_variant_runs(self):
        x = harness.rand(8)
        for word, (prelude, body) in CASES.items():
            with self.subTest(word):
                variant = json.dumps({"name": "special", "prelude": prelude, "body": body})
                kernel = op(ARGS, PLAIN, keys=f"grid: {{i: y.length}}\nvariants: [{variant}]")
                self.assertIn("special", show(kernel[0], "opencl").stdout)
                result = harness.run(kernel, x=x, y=np.zeros_like(x))
                self.assertEqual([each.variant for each in result.dispatches], ["default"])
                np.testing.assert_array_equal(result.outputs["y"], x + 1)

    def test_code_that_is_never_called_does_not_count(self):
        x, prelude = harness.rand(8), 'void tell(int v) { printf("%d", v); }'
        harness.check(op(ARGS, PLAIN, prelude, "grid: {i: y.length}"), x + 1, x=x, y=x * 0)


if __name__ == "__main__":
    harness.main()
