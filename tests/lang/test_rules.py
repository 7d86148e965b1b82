"""What the front end says about plain OpenCL C, a rule at a time."""

import unittest

from judge import judge

FRAME = """typedef struct {{ float4 colour; int count; }} item;
__constant float table[2] = {{1, 2}};
{top}
__kernel void k(__global float *p, __global const int *q, __read_only image2d_t picture) {{
float f = 0; int i = 0; float4 v = 0; int4 n = 0; char4 c = 0; item it;
{body}
}}
"""

MISTAKES = {
    # Syntax
    "f = 1": "expected ';' here",
    "f = (1 + ;": "expected an expression, not ';'",
    "f = min(1.0f 2.0f);": "expected ',' or ')', not '2.0f'",
    "if (i) {": "this '{' is never closed",
    "else f = 1;": "expected an expression, not 'else'",
    "f = 1.0ff;": "1.0ff is not a valid constant",
    "i = 09;": "09 is not a valid constant",
    "break;": "'break' is not in a loop",
    "case 1: ;": "'case' is not in a switch",
    "switch (i) { case 2: case 1 + 1: ; }": "there is such a case already",
    "done: goto dome;": "there is no label 'dome'; did you mean 'done'?",
    "float g(void) { return 1; }": "put it in 'prelude'",
    # Names
    "flaot x = 1;": "unknown type 'flaot'; did you mean 'float'?",
    "flaot4 *x;": "unknown type 'flaot4'; did you mean 'float4'?",
    "f = sqr(f);": "undeclared name 'sqr'; did you mean 'sqrt'?",
    "f = tabel[0];": "did you mean 'table'?",
    "{ int inner; } inner = 1;": "undeclared name 'inner'",
    "int i;": "'i' is already declared",
    "f = length;": "'length' is a function, and is not called here",
    "float min = 1; f = min(f, f);": "this variable hides the built-in",
    # Vectors
    "float2 w = v;": "expected float2 for 'w', not float4",
    "v = n;": "expected float4 for 'v', not int4; use convert_float4",
    "f = v;": "take one lane, such as .x",
    "v + v.xy;": "'+' cannot take float4 and float2, whose widths differ",
    "n * 0.5f;": "cast the float to int, or convert the vector",
    "c + 1;": "cast the int to char",
    "v = (float4)n;": "int4 cannot be cast to float4; use convert_float4",
    "v = (float4)(1, 2, 3);": "float4 has 4 lanes, and this gives 3",
    "v = (float4)(v.xy, n.xy);": "expected float2 among the lanes, not int2",
    "float4 w = {0};": "float4 has 4 lanes, and this gives 1",
    "if (v > 0) f = 1;": "'if' cannot test int4; use any() or all()",
    "v = c ? v : v;": "a condition of char4 cannot choose among float4, which needs int4",
    "f = f ? 1 : 2;": "the condition of '?:' cannot be float",
    "f % 2;": "use fmod",
    "v++;": "'++' cannot take float4",
    "1 << n;": "'<<' cannot take int and int4",
    # Swizzles and members
    "v.xy.z;": "float2 has no lane 'z'; expected letters of xy",
    "v.s4;": "float4 has no lane 's4'",
    "v.xyzwx;": "'xyzwx' names 5 lanes",
    "v.xx = 0;": "it names a lane twice",
    "&v.x;": "a vector's lanes have no address",
    "f.x;": "float has no member 'x'",
    "it.color;": "item has no member 'color'; did you mean 'colour'?",
    "(&it).count;": "use '->'",
    "it->count;": "use '.'",
    "item other = {.cuont = 1};": "did you mean 'count'?",
    # Built-ins
    "clamp(v, 0.0f);": "'clamp' takes 3 arguments, not 2",
    "dot(v, n);": "'dot' cannot take (float4, int4); the nearest form takes (float4, float4)",
    "max(i, 1u);": "'max' has several forms that suit (int, uint) equally",
    "convert_int2(v);": "'convert_int2' cannot take (float4); the nearest form takes (float2)",
    "as_int(v);": "'as_int' needs 4 bytes, and float4 has 16",
    "write_imagef(picture, (int2)(0), v);": "cannot take (__read_only image2d_t, int2, float4)",
    "vstore4(v, 0, table);": "'vstore4' cannot take (float4, int, __constant float *)",
    "atomic_inc(&i);": "'atomic_inc' cannot take (int *)",
    "barrier();": "'barrier' takes 1 argument, not 0",
    # Constants and address spaces
    "const int k = 1; k++;": "cannot write to 'k': it is constant",
    "q[0] = 1;": "cannot write to this part of 'q': it is constant",
    "table[0] += 1;": "it is in constant memory",
    "const item fixed = it; fixed.colour.x = 1;": "cannot write to this part of 'fixed'",
    "i + 1 = 2;": "it is not a variable",
    "__local float *own = p;": "expected __local float * for 'own', not __global float *",
    "(__local float *)p;": "which is in another address space",
    "if (i) { __local float t[4]; }": "must be declared in the kernel's outermost block",
    "if (i) { __constant int t = 0; }": "belongs in the prelude",
    "__local int t = 0;": "cannot have a value yet",
    "float g(KILN_PRAMS, int j);": "this parameter has no type",
    "p + f;": "an offset must be an integer, not float",
    "float t[i];": "an array's length must be known at build time",
    "return 1;": "a kernel returns nothing",
    # The preprocessor
    "#if 1": "this #if has no #endif",
    "#defien X": "did you mean 'define'?",
    "#define TWO(a, b) a\nTWO(1);": "the macro 'TWO' takes 2 arguments, not 1",
    "#define J(a, b) a##b\nJ(+, /);": "'##' gives '+/', which is not one token",
    "#if 2 > 1 && !defined(X)\n#error too large\n#endif": "#error too large",
    '#include "none.h"': 'no file "none.h"',
    "#define J(a, b) a##b\n#define K(a) J(v, a)\nint K(__LINE__), K(__LINE__);": "already declared",
    # Wrong whatever the driver says
    "#if defined(__CUDACC__) || __cplusplus\n#include <host.h>\n#endif\nnosuch;": "name 'nosuch'",
    "#ifndef __OPENCL_C_VERSION__\n#include <host.h>\n#endif\nnosuch;": "name 'nosuch'",
    "#ifdef cl_khr_fp16\nf = 1;\n#endif\nnosuch;": "undeclared name 'nosuch'",
    "f = intel_magic(f);\nnosuch;": "undeclared name 'nosuch'",
}

RIGHT = [
    "const int k = 4; float t[k * sizeof(short)]; enum { A = k, B }; switch (i) { case B: ; }",
    "float4 w[2] = {0}; item all[] = {1, 2, {v, 3}, [4].count = 1}; f = (float4)(1, 2, 3, 4).w;",
    "v = n ? 1.0f : f; n = v > 0 && !n; c = c << 1; v.hi = v.even; f = v[i]; v.rgb = v.S012;",
    "max(c, 0); clamp(v, 0, 1); mad(v, 1, 2); as_float3(v); fract(v, &v); select(f, f, i);",
    "atomic_add((__global int *)p, 1u);",
    "int t[sizeof (float4)(f) - 15];",
    "typedef int flt; { float flt = 1; flt * f; } flt *r = &i; float (*rows)[2] = 0; rows[1][0];",
    "i = ({ int t = i; t * 2; }); __typeof__(v) w = v; unsigned long int u = 1ul << 40;",
    '_Pragma("unroll") for (;;) break; __attribute__((opencl_unroll_hint(2))) while (i) i--;',
    "f\u00a0=\u2003f;\n#define ONE \\ \n1\nf = ONE;",
    "#define f(x) f + x\n#define g f\nf = g(g(1));",
    "#define CALL(name, ...) name(f, ##__VA_ARGS__)\nCALL(fabs); CALL(fma, f, f);",
    "#define E\n#define J(a, b) a##b\n#define K(a, b) J(a, b)\nK(E, f) = J(, 1) + K(0x, 1);",
    "#if 0\n#bad ' directive\n#elif (1 << 40) > 0 && -1 > 0u\nf = 1;\n#else\nnosuch\n#endif",
    "#ifndef __OWN_GUARD__\n#define __OWN_GUARD__\nint own;\n#endif\nown = 1;",
    "#if __OPENCL_VERSION__ >= 200\nint a;\n#else\nfloat a;\n#endif\na = 1;",
    '#ifdef __cplusplus\nextern "C" {\n#endif\ni = __builtin_offsetof(item, count) + __LINE__;',
    "#define J(a, b) a##b\n#define K(a) J(v, a)\n#define V K(__LINE__)\nint V;\nint V;",
    "#define J(a, b) a##b\n#define K(a) J(v, a)\nint K(__COUNTER__), K(__COUNTER__); v0 = v1;",
]

RIGHT_ON_SOME_DRIVER = [
    "#ifndef __OPENCL_VERSION__\n#include <stdint.h>\nuint32_t host;\n#endif",
    'asm volatile("mov.b32 %0, %1;" : "=r"(i) : "f"(f) : "memory");',
    "#ifndef cl_khr_subgroups\n#error needs them\n#endif",
    "v = qcom_magic(v, float).xy; __vendor_t t; intel_thing *u; f = __builtin_nan(f) + DBL_MAX;",
    "#pragma OPENCL EXTENSION cl_acme_magic : enable\nv = magic(v);",
    "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\ndouble d = fmax(1.0, 2.0); as_ulong(1.0);",
]

# NVIDIA's driver takes these.
NOT_IN_1_2 = {
    "float *own = p;": "keeps to OpenCL C 1.2: expected float * for 'own', not __global float *",
    "static const int once = 1;": "keeps to OpenCL C 1.2: 'once' cannot be static",
}

WARNINGS = {
    **NOT_IN_1_2,
    "v * 2.0;": "on a device with cl_khr_fp64: '*' cannot take float4 and double",
    "double d;": "on a device without cl_khr_fp64: 'double' values need 'needs: [fp64]'",
    "half4 h;": "on a device without cl_khr_fp16: 'half' values need the precision f16",
    "min(get_global_id(0), 1u);": "on a device with 64-bit addresses: 'min' has several forms",
    "#ifdef cl_intel_subgroups\nnosuch;\n#endif": "with cl_intel_subgroups: undeclared name",
    "#if __OPENCL_VERSION__ < 200\nnosuch;\n#endif": "where '__OPENCL_VERSION__ < 200' is true",
    "barrier(CLK_LOCAL_MEM_FENC);": "did you mean 'CLK_LOCAL_MEM_FENCE'?",
    "__global int *r = p;": "expected __global int * for 'r', not __global float *",
    "void g(int a, *b);": "the type is missing here",
    "(ulong2)(p);": "cannot be cast to ulong2",
    "(float __kernel)i;": "means nothing in a type",
    "int t[1] = {1, 2};": "this is past the end",
    "int t __attribute__((alinged(4)));": "did you mean 'aligned'?",
}

UNCHECKED = [
    "typedef float wide __attribute__((ext_vector_type(5))); nosuch;",
    "__vendor_loop (i) { nosuch; }",
    "#include <vendor.h>\nnosuch;",
    "p<:0:> = 1;",
    "float g(__VENDOR_PARAMS, int j);",
]

LIMITS = {
    "f = " + "(" * 100000 + "1;": "nested deeper than the limit of 1024",
    "{" * 100000: "nested deeper than the limit of 1024",
    "f = " + "-" * 100001 + "f;": "nested deeper than the limit of 1024",
    "if (i) " * 5000 + ";": "nested deeper than the limit of 1024",
    "float t[1] = " + "{" * 5000: "nested deeper than the limit of 1024",
    "struct { " * 5000: "nested deeper than the limit of 1024",
    "int " + "*" * 100 + "r;": "nested deeper than the limit of 64",
    "f = " + "f + " * 20000 + "f;": "limit of 10000 operators",
    "#define A0 f,\n"
    + "".join(f"#define A{n + 1} A{n} A{n}\n" for n in range(60))
    + "A60": "limit of 4000000 tokens",
    "#define J(a) a##a\n#define D(a) J(a)\n" + "D(" * 60 + "x" + ")" * 60: "limit of 4000000",
    "#define I(a) a\n" + "I(" * 1100 + "1" + ")" * 1100: "macros are nested deeper",
}


def judged(bodies, top="", options=""):
    sources = [FRAME.format(top=top, body=body) for body in bodies]
    return zip(bodies, judge(sources, options))


class Rules(unittest.TestCase):
    def check(self, table, verdict, severity):
        for body, found in judged(table):
            with self.subTest(body[:80]):
                self.assertEqual((found[0], len(found)), (verdict, 2), found)
                self.assertIn(f"{severity}: ", found[1])
                self.assertIn(table[body], found[1])

    def test_each_mistake_is_one_error(self):
        self.check(MISTAKES, "refused", "error")

    def test_what_only_some_devices_refuse_is_a_warning(self):
        self.check(WARNINGS, "accepted", "warning")

    def test_limits(self):
        self.check(LIMITS, "refused", "error")

    def test_right_code_draws_no_word(self):
        long = ["if (i) ;" + " else if (i) ;" * 20000, "f = " + "f + " * 9000 + "f;"]
        for body, found in judged(RIGHT + RIGHT_ON_SOME_DRIVER + long):
            self.assertEqual(found, ["accepted"], body[:200])

    def test_what_is_not_known_is_left_to_the_driver(self):
        for body, found in judged(UNCHECKED):
            self.assertEqual(found[0], "unchecked", body)
            self.assertRegex(found[-1], "warning: .* so the kernel is not checked from here")

    def test_too_many_questions_for_the_driver(self):
        asks = "".join(f"#ifdef cl_ext_{n}\n#endif\n" for n in range(40))
        [(_, found)] = judged([asks + "nosuch;"])
        self.assertEqual(found[0], "unchecked")
        self.assertIn("not fully checked", found[-1])

    def test_overloads_of_the_kernel(self):
        top = "".join(
            f"__attribute__((overloadable)) {t} twice({t} x) {{ return x + x; }}"
            for t in ("float", "int4")
        )
        found = dict(judged(["n = twice(n); f = twice(i);", "v = twice(n);"], top))
        self.assertEqual([each[0] for each in found.values()], ["accepted", "refused"])

    def test_options(self):
        for options, body, verdict in [
            ("-DN=2 -D M -DTWICE(x)=x*2", "float t[TWICE(N) + M];", "accepted"),
            ("-DN=2", "M;", "refused"),
            ("-cl-std=CL2.0", "float *any = p; any = &f;", "accepted"),
            ("-cl-std=CL2.0", "float *any = table;", "refused"),
            ("-cl-std=CL1.2", "float *any = p;", "refused"),
            ("-cl-std=CLC++", "auto x = 1;", "unchecked"),
            ("-I somewhere", '#include "none.h"', "unchecked"),
            ("-qcom-magic", "magic();", "accepted"),
        ]:
            [(_, found)] = judged([body], options=options)
            self.assertEqual(found[0], verdict, (options, found))


if __name__ == "__main__":
    unittest.main()
