"""Each mistake in a spec is reported at its line and column, and nothing is written."""

import unittest

from specs import BUFFERS, PIPELINE, TENSORS, SpecTest, changed, with_body

LINKED = """kiln: 1
op: shift
args: {table: buffer, other: tensor}
elementwise: in_out_value += args.table.Read(0);
"""

# The spec, a part of it, what that becomes with the fault marked, and what the message says.
KEYS = [
    (BUFFERS, "kiln: 1", "kiln: ‸2", "version 2 is newer"),
    (BUFFERS, "kiln: 1\n", "‸", "missing 'kiln: 1'"),
    (BUFFERS, "kiln: 1", "‸```yaml\nkiln: 1", "Markdown fence"),
    (BUFFERS, "kiln: 1\nop:", "kiln:\u00a01\nop‸:", "line 1 has a no-break space"),
    (BUFFERS, "kiln: 1", 'kiln: ‸"1"', "with no quotes"),
    (BUFFERS, "grid:", "‸gird:", "did you mean 'grid'"),
    (BUFFERS, "grid:", "grid: {i: 1}\n‸grid:", "duplicate key 'grid'; the first is on line 7"),
    (BUFFERS, "{type: float,", "{type: ‸flaot,", "did you mean 'float'"),
    (BUFFERS, "of: float", "of: ‸uchr", "did you mean 'uchar'"),
    (BUFFERS, "of: float", "of: ‸unorm8", "floats with `storage: single_image2d`"),
    (BUFFERS, "default: 2", "‸defualt: 2", "did you mean 'default'"),
    (BUFFERS, "default: 2", "default: ‸two", "expected a number"),
    (BUFFERS, "default: 2", "default: ‸1e39", "does not fit a float"),
    (BUFFERS, "float, default: 2", "uchar, default: ‸256", "does not fit the type uchar"),
    (BUFFERS, "float, default: 2", "half, default: ‸1e6", "does not fit a half"),
    (LINKED, "Read(0)", "Read(0); ‸return", "cannot return"),
    (LINKED, "Read(0)", "‸Read(0, 1)", "takes 1 argument (i), not 2"),
    (LINKED, "table.Read(0)", "‸other", "or 'broadcast: true'"),
    (BUFFERS, "access: write", "access: ‸wirte", "did you mean 'write'"),
    (BUFFERS, "like: src", "like: ‸srcc", "did you mean 'src'"),
    (BUFFERS, "op: scale", "op: ‸my-op", "not an identifier"),
    (BUFFERS, "  gain:", "  ‸gäin:", "not an identifier"),
    (BUFFERS, "{i: ", "{‸linux: ", "is a macro in C"),
    (BUFFERS, "  gain:", "  ‸class:", "reserved in C, C++"),
    (BUFFERS, "  gain:", "‸\tgain:", "not tabs"),
    (BUFFERS, "op: scale", "op: scale\nextends: ‸scale", "in a circle"),
    (BUFFERS, "op: scale", "op: scale\nvariants: [{classes: [‸nvida]}]", "did you mean 'nvidia'"),
    (BUFFERS, "op: scale", "op: scale\nvariants: [{classes: [‸-gpus]}]", "did you mean 'gpu'"),
    (BUFFERS, "op: scale", "op: scale\nvariants: [{classes: [amd, ‸-gpu]}]", "no class is left"),
    (BUFFERS, "op: scale", "op: scale\nvariants: [{needs: [‸fp61]}]", "did you mean 'fp16'"),
    (BUFFERS, "op: scale", "op: scale\nvariants: [{scratch: {‸t: buffer}}]", "needs a size"),
    (
        BUFFERS,
        "of: float}",
        "of: float, length: 3, ‸data: [1, 2]}",
        "3 elements, but its data has 2",
    ),
    (BUFFERS, "kiln: 1\nop: scale", BUFFERS + "---\nkiln: 1\nop: ‸scale", "defined at spec.yaml:2"),
    (
        BUFFERS,
        "op: scale",
        BUFFERS[8:] + "---\nkiln: 1\nop: ‸scale_args",
        "both define t_scale_args",
    ),
]

MOVE = changed(TENSORS, "grid:", "views:\n  dst: {in: src, strides: 'src.strides[i]'}\ngrid:")
PAIR = changed(MOVE, "views:\n", "  more: {type: tensor, access: write, like: src}\nviews:\n")
VIEWS = [
    (MOVE, "in: src", "in: ‸scr", "did you mean 'src'"),
    (MOVE, "in: src", "‸within: src", "unknown key"),
    (MOVE, "dst: {in: src, ", "‸dst: {", "needs 'in' and 'strides'"),
    (MOVE, "dst: {in: src", "‸dst: {in: dst", "an output lies in an input"),
    (MOVE, "strides[i]", "strides[‸j]", "unknown name 'j'"),
    (MOVE, "in: src", "in: src, offset: ‸0.5", "whole number"),
    (PAIR, "views:", "‸views:", "if one output is a view, all must be"),
    (PAIR, "views:\n  dst: {in: src", "‸views:\n  src: {in: dst", "only in an op's one output"),
    (PAIR, "write, like: src}\nviews:", "read_write}\n‸views:", "cannot update 'more' in place"),
]
EXPRESSIONS = [
    (BUFFERS, "dst.length", "dst.‸lenght", "did you mean 'length'"),
    (BUFFERS, "dst.length", "‸dts.length", "did you mean 'dst'"),
    (BUFFERS, "dst.length", '"1 + ‸dst"', "is not a number"),
    (BUFFERS, "dst.length", "‸args.dst.length", "without 'args.'"),
    (BUFFERS, "dst.length", "‸gain", "expected a whole number"),
    (BUFFERS, "dst.length", "max(1, ‸2)", "Quote an expression"),
    (BUFFERS, "grid:", "require:\n  - src.length ‸= 1\ngrid:", "compare with '=='"),
    (BUFFERS, "grid:", "require: >-\n  gain > 0 &&\n  ‸device.wave_size\ngrid:", "has no device"),
    (BUFFERS, "grid:", "require: [‸1 > 2]\ngrid:", "cannot hold"),
    (BUFFERS, "grid: {i: dst.length}", "let: {n: ‸n + 1}\ngrid: {i: n}", "does a 'let' use itself"),
    (TENSORS, "  src:", "  é: 1 #\n  src:".replace("é: 1", "n: {doc: é, type: ‸itn}"), "'int'"),
]

BODIES = [
    (BUFFERS, ["args.dst.Write(args.‸gian, i);"], "did you mean 'gain'"),
    (BUFFERS, ["args.‸gain = 3;"], "cannot be assigned"),
    (BUFFERS, ["args.dst.‸Wirte(1, i);"], "did you mean 'Write'"),
    (BUFFERS, ["args.src.‸Write(1, i);"], "src is read-only"),
    (BUFFERS, ["float v = args.dst.‸Read(i);"], "dst is write-only"),
    (BUFFERS, ["float v = args.‸src;"], "needs a selector"),
    (BUFFERS, ["args.dst.Write‸(1, i;"], "never closed"),
    (BUFFERS, ["args.dst.Write(1, ‸);"], "an argument is missing"),
    (BUFFERS, ["args.dst.Write<‸flaot>(1, i);"], "unknown type 'flaot'"),
    (BUFFERS, ["int a;", "  ‸barrier(CLK_LOCAL_MEM_FENCE);"], "set 'guard: false'"),
    (BUFFERS, ["int a; ‸/* open"], "never ends"),
    (BUFFERS, ["int a = ‸${1 + 1;"], "never closed"),
    (BUFFERS, ["% local tile = 2", "int a = ${‸tiel};"], "undefined name 'tiel'"),
    (BUFFERS, ["int a;", "‸% for n = 1, 2 do", "int b;"], "'end' expected"),
    (BUFFERS, ["int a;", "‸% error('too wide')"], "too wide"),
    (BUFFERS, ["‸int a = ${params.missing};"], "gave nil"),
    (BUFFERS, ["int a;", "‸int b = ${uniform('nope')};"], "unknown name 'nope'"),
    (TENSORS, ["", "FLT4 v = args.src.‸Read(x, y, s);"], "takes 4 arguments (x, y, s, b), not 3"),
    (TENSORS, ["__global const void *p = args.src.‸GetPtr();"], "'storages: [dense]'"),
]

PIPELINES = [
    (PIPELINE, "op: std/tanh", "op: ‸tanh", "did you mean 'std/tanh'"),
    (PIPELINE, "op: std/tanh", "op: ‸std/gaussian", "did you mean 'std/gaussian_blur'"),
    (PIPELINE, "src: more", "src: ‸mroe", "did you mean 'more'"),
    (PIPELINE, "src: more", "src: ‸result", "no input, weight or earlier step"),
    (PIPELINE, "src: more", "‸source: more", "takes no argument 'source'"),
    (PIPELINE, "{src: more, ", "‸{", "must give 'src'"),
    (PIPELINE, "dst: result", "dst: ‸image", "exists already"),
    (PIPELINE, "[result]", "[‸reslut]", "did you mean 'result'"),
    (PIPELINE, "inputs:", "weights: ‸spec.yaml\ninputs:", "not a whole safetensors file"),
    (
        changed(PIPELINE, "shape: [2, 3]}", "shape: [2, 3]}\n  n: {type: tensor, of: int}"),
        "b: 1",
        "b: ‸n",
        "of type int",
    ),
    (
        changed(PIPELINE, "shape: [2, 3]}", "of: int}\n  n: float"),
        "b: 1",
        "b: ‸n",
        "'n' is a float",
    ),
    (
        changed(PIPELINE, "shape: [2, 3]}", "shape: [2, 3]}\n  n: {type: tensor, shape: [4]}"),
        "std/add\n    with: {a: image, b: 1",
        "‸std/add\n    with: {a: image, b: n",
        "a.shape is (2, 3), b.shape is (4)",
    ),
]


class Faults(SpecTest):
    def test_keys_expressions_and_pipelines(self):
        for spec, old, new, message in KEYS + VIEWS + EXPRESSIONS + PIPELINES:
            with self.subTest(new):
                self.assert_fault(changed(spec, old, new), message)

    def test_bodies(self):
        for spec, lines, message in BODIES:
            with self.subTest(lines):
                self.assert_fault(with_body(spec, *lines), message)

    def test_several_in_one_run(self):
        first = changed(changed(BUFFERS, "float, d", "flaot, d"), "access", "acess")
        self.generate(first + "---\n" + with_body(TENSORS, "args.nope;"), status=1)
        self.assertEqual(self.errors.count(": error: "), 3, self.errors)

    def test_one_fault_is_not_repeated_for_each_class(self):
        self.generate(with_body(TENSORS, "args.nope;"), status=1)
        self.assertEqual(self.errors.count(": error: "), 1, self.errors)

    def test_in_a_template_file_and_a_module(self):
        spec = BUFFERS[: BUFFERS.index("body:")] + "template: parts/k.cl\n"
        self.write("parts/k.cl", "int a;\nint b = args.nope;\n")
        self.generate(spec, status=1, says="parts/k.cl:2:14: error: unknown argument 'nope'")
        self.write("parts/k.cl", "% require('tiles').size()\n")
        self.write(
            "lua/tiles.lua", "local M = {}\nfunction M.size()\n  return 1 + {}\nend\nreturn M"
        )
        self.generate(spec, "--include", "lua", status=1, says="lua/tiles.lua:3:3: error: attempt")

    def test_a_selector_that_would_repeat_an_argument(self):
        self.write(
            "lua/objects/twice.lua",
            'require("objects").selector("buffer", "Twice", {params = {"int i"},\n'
            '  inline = function(_, _, i) return i .. " + " .. i end})\n',
        )
        marked = with_body(BUFFERS, "int n = args.src.‸Twice(i++);")
        self.assert_fault(marked, "evaluate its argument 1 twice", "--include", "lua")

    def test_other_encodings_are_named(self):
        for encoding, cause in [("utf-16", "UTF-16"), ("latin-1", "UTF-8")]:
            (self.folder / "s.yaml").write_bytes(("# é\n" + BUFFERS).encode(encoding))
            self.kiln("show", "s.yaml", status=1, says=cause)


if __name__ == "__main__":
    unittest.main()
