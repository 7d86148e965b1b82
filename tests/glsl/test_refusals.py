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
    "no 'double'": (
        "",
        "float v = args.x.Read(i);\ndouble wide = v; // here\nargs.y.Write(wide, i);",
    ),
    "printf": ("", f'{PLAIN}\nprintf("%d", i); // here'),
    "tested": ("", "__global float* p = i ? args.y.GetPtr() : 0;\nif (p) *p = 1; // here"),
    "block as an expression": ("", "args.y.Write(({ float v = i; v * v; }), i); // here"),
    "its middle": ("", "args.y.Write(i ?: 2, i); // here"),
    "driver can know": ("", "args.y.Write(i * 2.0L, i); // here"),
    "this index": ("", "int a[2] = {[sizeof(long double) > 1] = 1}; // here\n" + PLAIN),
    "'v' has a type": (
        "struct wide { long double d; int n; };",
        "struct wide v; // here\n" + PLAIN,
    ),
    "one base": (
        "typedef struct { __global const float* p; } view;",
        "view a = {args.x.GetPtr()}, b = {args.y.GetPtr()};\n"
        "if (i) a = b; // here\nargs.y.Write(*a.p, i);",
    ),
    "base before it": (
        "",
        "__global const float *a = args.x.GetPtr(), *b = 0;\nfor (int k = 0; k < 2; k++) {\n"
        "if (k) a = b;\nb = args.y.GetPtr(); // here\n}\nargs.y.Write(*a, i);",
    ),
    "before it is copied": (
        "typedef struct { __global const float* p; } view;",
        "view a = {args.x.GetPtr()}, b = {0};\nfor (int k = 0; k < 2; k++) {\nif (k) a = b;\n"
        "b.p = args.y.GetPtr(); // here\n}\nargs.y.Write(*a.p, i);",
    ),
    "may change": (
        "float get(__global const float* p) {\n  return p ? *p : 0; // here\n}",
        "float v = get(args.x.GetPtr() + i);\nargs.y.Write(v + get(i ? args.x.GetPtr() : 0), i);",
    ),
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
                self.assertNotIn("fp64", shown.stderr)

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

    def test_a_variant_that_is_left_out_gets_one_warning(self):
        body = CASES["goto"][1]
        for needs, count in [([], 1), (["ptx"], 0)]:
            variant = json.dumps({"name": "special", "needs": needs, "body": body})
            path, _ = op(ARGS, PLAIN, keys=f"grid: {{i: y.length}}\nvariants: [{variant}]")
            shown = show(path, harness.native.BACKEND)
            self.assertEqual(shown.returncode, 0)
            warning = (
                r":7:\d+: warning: in GLSL, there is no goto, so the variant 'special' is left"
            )
            self.assertEqual(len(re.findall(warning, shown.stderr)), count, shown.stderr)

    def test_an_optional_argument_cannot_be_tested(self):
        args = ["x: {type: buffer, of: float, optional: true}", ARGS[1]]
        path, _ = op(args, "args.y.Write(!args.x.GetPtr(), i);", keys="grid: {i: y.length}")
        self.assertIn("'args.x' is optional", show(path, harness.native.BACKEND).stderr)

    def test_code_that_is_never_called_does_not_count(self):
        x = harness.rand(8)
        prelude = 'void tell(int v) { printf("%d", v); }\ndouble twice(double v) { return 2 * v; }'
        harness.check(op(ARGS, PLAIN, prelude, "grid: {i: y.length}"), x + 1, x=x, y=x * 0)


if __name__ == "__main__":
    harness.main()
