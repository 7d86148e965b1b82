"""Past each stated limit the generator refuses, within 1 GiB, and templates cannot reach out."""

import os
import resource
import unittest

from specs import BUFFERS, PIPELINE, SpecTest, changed, with_body


def cap():
    resource.setrlimit(resource.RLIMIT_CPU, (120, 120))
    if not os.environ["KILN_SANITIZE"]:
        resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))


class Limits(SpecTest):
    def refused(self, text, says):
        self.generate(text, status=1, says=says, preexec_fn=cap)
        self.assertFalse((self.folder / "out").exists())

    def test_file_size(self):
        self.refused(BUFFERS + "#" * (17 << 20), "limit of 16 MiB")

    def test_yaml_nesting(self):
        self.refused(BUFFERS + "params: {a: " + "[" * 100000, "limit of 64")

    def test_alias_expansion(self):
        rows = [f"  a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12)]
        self.refused(BUFFERS + "params:\n  a0: &a0 [1]\n" + "".join(rows), "aliases expanded")

    def test_many_nodes(self):
        self.refused(BUFFERS + "params: {a: [" + "1," * 7000000 + "]}", "nodes")

    def test_expression_nesting(self):
        for text in ["(" * 50000 + "1", "-" * 50000 + "1", "gain ? 1 : " * 50000 + "1"]:
            self.refused(changed(BUFFERS, "dst.length", f'"{text}"'), "limit of")

    def test_expression_size(self):
        lets = "".join(f"  n{n}: n{n - 1} * n{n - 1}\n" for n in range(1, 50))
        spec = changed(
            BUFFERS, "grid: {i: dst.length}", f"let:\n  n0: src.length\n{lets}grid: {{i: n49}}"
        )
        self.refused(spec, "limit of 10000 terms")

    def test_selector_nesting(self):
        self.refused(with_body(BUFFERS, "args.src.Read(" * 5000 + "i" + ")" * 5000), "limit of 64")

    def test_variants(self):
        types = "[char, uchar, short, ushort, int, uint, float, half]"
        more = "".join(f"  t{n}: {{type: buffer, of: {types}}}\n" for n in range(12))
        self.refused(changed(BUFFERS, "args:\n", "args:\n" + more), "limit of 20000 variants")
        self.refused(BUFFERS + "variants: [" + "{}, " * 600 + "]\n", "limit of 500 variants")

    def test_arguments_and_steps(self):
        more = "".join(f"  n{n}: int\n" for n in range(300))
        self.refused(changed(BUFFERS, "args:\n", "args:\n" + more), "limit of 200 arguments")
        steps = "steps:\n" + "  - {op: std/abs}\n" * 10001
        self.refused(changed(PIPELINE, "steps:\n", steps), "limit of 10000 steps")

    def test_lua_steps(self):
        self.refused(with_body(BUFFERS, "% while true do end"), "steps")
        self.refused(
            with_body(BUFFERS, "% while true do pcall(function() while true do end end) end"),
            "steps",
        )

    def test_lua_time_outside_the_interpreter(self):
        for code in [
            "local _ = ('a'):rep(5000):find(('a-'):rep(20) .. 'b')",
            "table.move({}, 1, 1 << 60, 2)",
            "local s = ('a'):rep(1 << 26) while true do s:upper() end",
        ]:
            self.refused(with_body(BUFFERS, "% " + code), "seconds")

    def test_lua_memory(self):
        grow = "local s = 'x' while true do s = s .. s end"
        self.refused(with_body(BUFFERS, "% " + grow), "limit of 256 MiB")
        self.refused(with_body(BUFFERS, f"% pcall(function() {grow} end)"), "limit of 256 MiB")

    def test_lua_recursion(self):
        self.refused(with_body(BUFFERS, "% local function f() return 1 + f() end f()"), "overflow")
        self.write("self.cl", "% include('self.cl')\n")
        self.refused(with_body(BUFFERS, "% include('self.cl')"), "includes are nested deeper")

    def test_kernel_size(self):
        lines = ["% for _ = 1, 1e6 do", "i++; /* more */", "% end"]
        self.refused(with_body(BUFFERS, *lines), "limit of 2 MiB")
        self.refused(with_body(BUFFERS, "% pcall(function()", *lines, "% end)"), "limit of 2 MiB")

    def test_kernel_work(self):
        for call in ["known('1 + 1')", "prelude(function() end)"]:
            self.refused(with_body(BUFFERS, f"% while true do {call} end"), "limit of")

    def test_output_size(self):
        variants = "".join(f"  - {{when: gain == {n}, params: {{n: {n}}}}}\n" for n in range(200))
        spec = (
            with_body(BUFFERS, "/* ${params.n or 0} ${('x'):rep(1500000)} */")
            + "variants:\n"
            + variants
        )
        self.refused(spec, "MiB in all")

    def test_templates_cannot_reach_out(self):
        for name in ["io", "os", "debug", "load", "dofile", "loadfile", "package", "coroutine"]:
            self.refused(with_body(BUFFERS, f"% local _ = {name}"), f"undefined name '{name}'")
        self.write("inner/spec.txt", "")
        self.write("secret.lua", "return 1")
        for call in ["require('..secret')", "require('io')", f"require('{self.folder}/secret')"]:
            self.generate(
                with_body(BUFFERS, "% " + call), "--include", "inner", status=1, says="no module"
            )
        self.refused(with_body(BUFFERS, "% include('../x.cl')"), "outside the template folders")
        self.refused(with_body(BUFFERS, "% setmetatable({}, {__gc = type})"), "__gc")


if __name__ == "__main__":
    unittest.main()
