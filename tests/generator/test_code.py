"""What `kiln generate` makes of a kernel's code: mistakes, precisions, collectives and headers."""

import json
import unittest

import numpy as np

from specs import BUFFERS, TENSORS, SpecTest, changed, with_body

ELEMENTWISE = "kiln: 1\nop: own\nargs: {gain: float}\n"
COPY = "args.dst.Write(args.src.Read(i), i);"
ONLY_FLOAT = ELEMENTWISE + "elementwise: float4 v = in_out_value; in_out_value = v;\n"
ONLY_HALF = ELEMENTWISE + "elementwise: in_out_value = as_half4(as_uint2(in_out_value));\n"
TUNING = "kiln: 1\ntuning: [{op: scale, class: cpu, variant: default, params: {n: -1}}]\n"
STEP = """---
kiln: 1
pipeline: chain
inputs: {x: tensor}
steps: [{op: %s, with: {src: x, dst: y}}]
outputs: [y]
"""


def with_prelude(spec, *lines):
    return "".join([spec, "prelude: |\n", *(f"  {line}\n" for line in lines)])


class CodeTest(SpecTest):
    def variants(self, op=0):
        manifest = json.loads((self.folder / "out/t.json").read_text("utf-8"))
        return manifest["ops"][op]["variants"]

    def precisions(self, op=0):
        return {name for variant in self.variants(op) for name in variant["precisions"]}

    def sources(self):
        return "".join(path.read_text("utf-8") for path in self.folder.glob("out/cl/*/*.cl"))


class Mistakes(CodeTest):
    def test_in_a_body(self):
        for line, message in [
            ("float v = ‸flaot(i) +* nosuch;", "undeclared name 'flaot'; did you mean 'float'?"),
            ("float v = flaot(i) +* ‸nosuch;", "undeclared name 'nosuch'"),
            ("args.dst.Write(‸gain, i);", "undeclared name 'gain'; did you mean 'args.gain'?"),
            ("args.dst.Write(‸src.Read(i), i);", "did you mean 'args.src'?"),
            ("args.dst.Write(‸(float2)(1), i);", "float2 cannot be cast to float"),
            ("float v = 1‸", "expected ';' here"),
            ("if (i) ‸{", "this '{' is never closed"),
            ("i++; ‸}", "this '}' closes nothing"),
            ("int ‸i = 0;", "'i' is already declared, as an axis or by Kiln"),
            ("‸args.src.GetPtr()[i] = 0;", "it is constant"),
            ("args.src.Read(i).‸x;", "float has no member 'x'"),
            ("args.src.Read(‸i * 0.5f);", "an offset must be an integer, not float"),
        ]:
            with self.subTest(line):
                self.assert_fault(with_body(BUFFERS, "// é", line), message)

    def test_in_a_selector(self):
        spec = with_body(TENSORS, "args.dst.Write(‸(float2)(1), x, y, s, b);")
        self.assert_fault(spec, "expected float4 for 'value' of 'args.dst.Write', not float2")

    def test_in_a_prelude(self):
        for line, message in [
            ("float f(void) { return ‸args.gain; }", "'args.gain' must take KILN_PARAMS"),
            ("float f(int i) { return ‸args.src.Read(i); }", "must take KILN_PARAMS"),
            ("float f(KILN_PARAMS) { return 1; } float g(void) { return ‸f(); }", "with KILN_ARGS"),
            ("float f(void) ‸{ return 1;", "this '{' is never closed"),
            ("__local float ‸table[2];", "'table' must be __constant"),
        ]:
            with self.subTest(line):
                self.assert_fault(with_prelude(BUFFERS, line), message)

    def test_in_elementwise_code(self):
        spec = with_prelude(ELEMENTWISE, "FLT4 twice(FLT4 v) { return v + v; }")
        for code, message in [
            ("in_out_value *= ‸gain;", "did you mean 'args.gain'?"),
            ("in_out_value = ‸twise(in_out_value);", "did you mean 'twice'?"),
            ("in_out_value = ‸twice(1, 2);", "'twice' takes 1 argument, not 2"),
            ("‸in_out_vlaue = 0;", "did you mean 'in_out_value'?"),
            ("in_out_value.‸q = 0;", "has no lane 'q'"),
        ]:
            with self.subTest(code):
                self.assert_fault(f"{spec}elementwise: {code}\n", message)

    def test_a_return_that_a_macro_hides(self):
        spec = with_prelude(ELEMENTWISE + "elementwise: DONE;\n", "#define DONE ‸return")
        self.assert_fault(spec, "elementwise code cannot return")

    def test_elementwise_code_that_asks_for_its_work_item(self):
        spec = ELEMENTWISE + "elementwise: in_out_value += (FLT)get_local_id(0);\n"
        self.generate(spec, says="4:35: warning: elementwise code has no fixed grid")

    def test_in_a_variant_that_one_class_has(self):
        variant = f"variants:\n  - classes: [mali]\n    body: {COPY} ‸nosuch;\n"
        self.assert_fault(BUFFERS + variant, "undeclared name 'nosuch'")

    def test_an_error_directive_is_left_to_the_driver_where_another_variant_can_run(self):
        self.assert_fault(with_body(BUFFERS, "#‸error no"), "#error no")
        self.generate(BUFFERS + "variants: [{body: '#error no'}]\n", says="warning: #error no")

    def test_kiln_run_goes_on_with_another_variant_unless_this_one_would_hang(self):
        spec = self.write("spec.yaml", BUFFERS + "variants: [{body: nosuch;}]\n")
        self.assert_same(self.compute(spec, src=np.ones(2, "f4")), np.full(2, 2, "f4"))
        self.assertIn("warning: undeclared name 'nosuch'", self.errors)
        self.write(spec, BUFFERS + "variants: [{body: barrier(1);}]\n")
        self.refuse("under a guard", spec, src=np.ones(2, "f4"))

    def test_a_tuning_file_that_makes_one_still_opens(self):
        spec = with_body(BUFFERS, "float t[${n}];", COPY) + "params: {n: 1}\n"
        self.write("t.yaml", TUNING)
        self.generate(spec, "--tuning=t.yaml", says="warning: an array's length cannot be negative")

    def test_in_a_step_that_is_fused(self):
        self.write("spec.yaml", ELEMENTWISE + "elementwise: in_out_value *= nosuch;\n")
        steps = "{op: std/neg, with: {src: x, dst: m}}, {op: own, with: {src: m, gain: 1, dst: y}}"
        self.write("chain.yaml", changed(STEP[4:], "{op: %s, with: {src: x, dst: y}}", steps))
        says = "spec.yaml:4:30: error: undeclared name 'nosuch'"
        self.kiln("show", "spec.yaml", "chain.yaml", "--op=chain", status=1, says=says)


class Precisions(CodeTest):
    def test_one_is_lost_with_a_warning(self):
        says = "spec.yaml:4:25: warning: in f16: expected float4 for 'v', not half4"
        self.generate(ONLY_FLOAT, says=says)
        self.assertEqual((self.precisions(), self.errors.count("warning")), ({"f32", "mixed"}, 1))
        self.generate(ONLY_HALF, says="warning: in f32 and mixed: ")
        self.assertEqual(self.precisions(), {"f16"})

    def test_it_is_an_error_if_asked_for(self):
        marked = changed(ONLY_FLOAT, "= in_out", "= ‸in_out")
        self.assert_fault(marked, "in f16: expected float4", "--precisions=f32,f16")
        self.generate(ONLY_FLOAT, "--precisions=f32,mixed")
        self.assertEqual(self.errors, "")

    def test_the_next_variant_takes_over(self):
        body = "float4 v = args.src.Read(x, y, s, b); args.dst.Write(v, x, y, s, b);"
        says = "(the variant 'own' is left out there)"
        self.generate(f"{TENSORS}variants:\n  - name: own\n    body: {body}\n", says=says)
        halves = {variant["name"] for variant in self.variants() if "f16" in variant["precisions"]}
        self.assertEqual(halves, {"default"})

    def test_one_type_is_lost_with_a_warning(self):
        spec = "kiln: 1\nop: own\nargs: {src: {type: tensor, of: [float, int]}}\n"
        says = "with src of int: 'sqrt' cannot take (int4)"
        self.generate(spec + "elementwise: in_out_value = sqrt(in_out_value);\n", says=says)

    def test_a_pipeline_loses_it_too(self):
        spec = with_body(TENSORS, "args.dst.Write((float4)(1), x, y, s, b);") + STEP % "keep"
        self.generate(spec, says="('chain' is left out there)")
        self.assertEqual(self.precisions(1), {"f32", "mixed"})
        self.kiln("show", "spec.yaml", "--op=chain", "--precision=f16", status=1, says="not float4")

    def test_code_that_counts_on_halves_keeps_them_in_a_pipeline(self):
        for code, kept in [
            ("in_out_value = select(in_out_value, -in_out_value, mask());", True),
            ("short4 unused = mask(); /* half4 */ in_out_value = -in_out_value;", False),
        ]:
            spec = f"kiln: 1\nop: own\nelementwise: {code}\n"
            self.write(
                "spec.yaml", with_prelude(spec, "#define mask() (short4)(-1)") + STEP % "own"
            )
            shown = self.kiln("show", "spec.yaml", "--op=chain", "--precision=f16", "--class=mali")
            self.assertEqual("half4 in_out_value" in shown, kept, code)


class Collectives(CodeTest):
    CALLS = (
        "barrier(CLK_LOCAL_MEM_FENCE)",
        "work_group_reduce_add(i)",
        "sub_group_scan_inclusive_max(i)",
        "sub_group_any(i)",
        "intel_sub_group_block_read(0)",
        "wait_group_events(0, (event_t *)0)",
    )

    def test_under_a_guard(self):
        for call in self.CALLS:
            with self.subTest(call):
                self.assert_fault(with_body(BUFFERS, f"‸{call};", COPY), "set 'guard: false'")
        self.generate(with_body(BUFFERS, *(f"{c};" for c in self.CALLS), COPY) + "guard: false\n")

    def test_through_macros_and_functions(self):
        spec = with_prelude(
            with_body(BUFFERS, "outer();", COPY),
            "#define SYNC(kind) kind##rier(CLK_LOCAL_MEM_FENCE)",
            "void inner(void);",
            "void outer(void) { inner(); }",
            "void inner(void) { SYNC(‸bar); }",
        )
        self.assert_fault(spec, "'barrier' under a guard")

    def test_the_step_is_named(self):
        steps = f"steps:\n  - name: second\n    body: ‸barrier(1); {COPY}\n"
        self.assert_fault(BUFFERS[: BUFFERS.index("body:")] + steps, "on the step 'second'")

    def test_in_elementwise_code(self):
        self.assert_fault(ELEMENTWISE + "elementwise: ‸barrier(1);\n", "always runs under one")

    def test_what_is_not_reached_does_not_count(self):
        lines = ["#if 0", "barrier(1);", "#endif", "if (args.size > 1) unused();", "int barrier;"]
        spec = with_prelude(with_body(BUFFERS, *lines, COPY), "void unused(void) { barrier(1); }")
        self.generate(spec + "params: {size: 1}\n")
        self.assertEqual(self.errors, "")
        self.generate(spec + "params: {size: 2}\n", status=1, says="under a guard")


class Outputs(CodeTest):
    def test_one_that_nothing_writes(self):
        says = "spec.yaml:6:3: warning: nothing writes the output 'dst'"
        helper = "void put(KILN_PARAMS, int i) { args.dst.Write(1, i); }"
        for lines in [[f"// {COPY}"], ["#if 0", COPY, "#endif"], ["args.src.Read(i);"]]:
            self.generate(with_prelude(with_body(BUFFERS, *lines), helper), says=says)
        self.generate(BUFFERS + "variants: [{name: idle, when: gain == 0, body: i++;}]\n")
        self.assertIn("'dst' in the variant 'idle'", self.errors)
        for line in ["put(KILN_ARGS, i);", "args.dst.GetPtr()[i] = 1;"]:
            self.generate(with_prelude(with_body(BUFFERS, line), helper))
            self.assertEqual(self.errors, "")


class Headers(CodeTest):
    def spec(self, *lines):
        return with_prelude(with_body(BUFFERS, "args.dst.Write(f(args.src.Read(i)), i);"), *lines)

    def test_they_are_embedded_as_plain_c_and_listed(self):
        plain = "float f(float v) { struct { int n; } args = {7}; return v * (args.n\r\n% 4); }"
        self.write("my lib/f.h", f'\ufeff#pragma once\r\n#include "../é.h"\r\n{plain} // ${{')
        self.write("é.h", '#ifndef E\n#define E\n#include "my lib/f.h"\ntypedef int FLT;\n#endif')
        self.write("far/g.h", "float g(void) { return 1; }")
        spec = self.spec('#include "my lib/f.h"', '#include "my lib/f.h"', "#include <g.h>")
        self.generate(spec, "--include=far", "--depfile=out.d")
        self.assertEqual(self.errors, "")
        self.assertNotIn("#include", self.sources())
        for name in ["my\\ lib/f.h", "é.h", "far/g.h"]:
            self.assertIn(name, (self.folder / "out.d").read_text("utf-8"))
        got = self.compute("spec.yaml", "--include=far", src=np.ones(2, "f4"))
        self.assert_same(got, np.full(2, 3, "f4"))

    def test_a_mistake_is_reported_in_the_header(self):
        self.write("f.h", "\nfloat f(float v) { return FLT_MAXX * (FLT)v; }")
        self.generate(self.spec('#include "f.h"'), status=1, says="f.h:2:27: error: undeclared")
        self.assertIn("an #include is plain C", self.errors)

    def test_a_missing_one_matters_only_where_it_counts(self):
        self.assert_fault(self.spec('#include ‸"none.h"'), 'no file "none.h"')
        self.generate(self.spec("#ifdef HOST", '#include "none.h"', "#endif", "#define f(x) x"))
        self.assertEqual(self.errors, "")

    def test_has_include_sees_what_is_embedded(self):
        self.write("lib/f.h", "#define f(x) (3 * x)")
        for name in ['"f.h"', "<f.h>"]:
            test = f'#if __has_include( {name} ) && !__has_include("none.h")'
            lines = [test, f"#include {name}", "#else", "#define f(x) x", "#endif"]
            spec = self.write("spec.yaml", self.spec(*lines))
            got = self.compute(spec, "--include=lib", src=np.ones(2, "f4"))
            self.assert_same(got, np.full(2, 3, "f4"))

    def test_an_include_option_leaves_the_search_to_the_driver(self):
        self.write("specs/f.h", "#define f(x) (3 * x)")
        self.write("lib/f.h", "#define f(x) (5 * x)")
        spec = self.write("specs/spec.yaml", self.spec('#include "f.h"') + "options: -w -I lib\n")
        self.assert_same(self.compute(spec, src=np.ones(2, "f4")), np.full(2, 5, "f4"))
        self.assertIn(
            "warning: with -I in 'options', this file is left for the driver", self.errors
        )

    def test_one_that_a_macro_names_draws_a_warning(self):
        self.generate(
            self.spec('#define F "f.h"', "#include F"), says="not named in quotes is left"
        )

    def test_guarded_headers_are_embedded_once(self):
        for n in range(25):
            earlier = "".join(f'#include "{m}.h"\n' for m in range(n))
            self.write(f"{n}.h", f"#ifndef H{n}\n#define H{n}\n{earlier}#define f(x) x\n#endif\n")
        self.generate(self.spec("#if 0", '#include "3.h"', "#endif", '#include "24.h"'))
        self.assertEqual(self.sources().count("#define H3\n"), 2)

    def test_limits(self):
        self.write("self.h", '#include "self.h"\n')
        self.generate(self.spec('#include "self.h"'), status=1, says="deeper than the limit of 32")
        for n in range(30):
            self.write(f"{n}.h", f'#include "{n + 1}.h"\n' * 2)
        self.write("30.h", "// Nothing.\n")
        self.generate(self.spec('#include "0.h"'), status=1, says="passes the limit")

    def test_each_fused_step_has_its_own_copy(self):
        self.write("f.h", "#pragma once\nfloat4 f(float4 v) { return v * GAIN; }\n")
        own = 'kiln: 1\nop: by{0}\nprelude: "#define GAIN {0}\\n#include \\"f.h\\""\n'
        own += "elementwise: in_out_value = f(in_out_value);\n"
        steps = "{op: by2, with: {src: x, dst: m}}, {op: by3, with: {src: m, dst: y}}"
        chain = changed(STEP, "{op: %s, with: {src: x, dst: y}}", steps)
        self.write("spec.yaml", f"{own.format(2)}---\n{own.format(3)}{chain}")
        self.assert_same(
            self.compute("spec.yaml", out="y", x=np.ones(3, "f4")), np.full(3, 6, "f4")
        )
        self.assertIn("by2 + by3", self.kiln_run("spec.yaml", "--in=x=in0.npy", "--plan"))


class Attributes(CodeTest):
    def test_they_reach_the_kernel(self):
        listed = "['work_group_size_hint(${n}, 1, 1)', vec_type_hint(FLT4)]"
        self.generate(f"{BUFFERS}params: {{n: 8}}\nattributes: {listed}\n", "--precisions=f32")
        expected = (
            r"__attribute__\(\(work_group_size_hint\(8, 1, 1\), vec_type_hint\(float4\)\)\)\n"
        )
        self.assertRegex(self.sources(), expected + "__kernel")
        self.assert_same(self.compute("spec.yaml", src=np.ones(2, "f4")), np.full(2, 2, "f4"))

    def test_mistakes(self):
        for attribute, message in [
            ("‸intel_reqd_sub_group_size", "takes 1 argument, not 0"),
            ("intel_reqd_sub_group_size(‸n)", "undeclared name 'n'"),
            ("vec_type_hint(‸flaot4)", "did you mean 'float4'?"),
            ("‸__attribute__((vec_type_hint(int)))", "give only what it holds"),
            ("‸reqd_work_group_size(8, 1, 1)", "give 'workgroup' and 'guard: false'"),
        ]:
            self.assert_fault(f"{BUFFERS}attributes: {attribute}\n", message)
        spec = BUFFERS + "attributes: intel_req_sub_group_size(8)\n"
        self.generate(spec, says="did you mean 'intel_reqd_sub_group_size'?")


class Functions(CodeTest):
    LAYER = """kiln: 1
pipeline: layer
inputs: {x: {type: tensor, shape: [240, 384]}, w: {type: tensor, shape: [768, 384]}}
steps:
  - {op: std/fully_connected, with: {src: x, weights: w, dst: h}}
  - {op: std/%s, with: {src: h, dst: y}}
outputs: [y]
"""

    def test_a_cpu_fuses_them_at_full_width_and_without_the_drivers(self):
        for name, function in {"gelu": "gelu", "silu": "exp", "tanh": "tanh", "erf": "erf"}.items():
            self.generate(self.LAYER % name, "--classes", "cpu", "--precisions", "f32")
            self.assertIn(f"kiln_{function}_float16(", self.sources())
            self.assertNotRegex(self.sources(), r"\b(erfc?|exp2?|tanh)\(")


if __name__ == "__main__":
    unittest.main()
