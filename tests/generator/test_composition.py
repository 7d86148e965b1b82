"""What dims, state, inner pipelines, params and vectors refuse, and how they are described."""

import json
import struct
import unittest

from specs import BUFFERS, PIPELINE, SpecTest, changed, with_body

FEW = ("--classes=generic", "--precisions=f32", "--storages=dense")
SIZED = changed(changed(PIPELINE, "inputs:", "dims: {n: {max: 8}}\ninputs:"), "[2, 3]", "[n, 3]")
OUTER = """---
kiln: 1
pipeline: outer
inputs: {x: {type: tensor}}
steps: [{op: chain, with: {image: x, result: y}}]
outputs: [y]
"""
VECTOR = changed(BUFFERS, "float, default: 2", "floats, length: 3, default: [1, 2, .inf]")


def with_key(spec: str, line: str) -> str:
    return changed(spec, "steps:", f"{line}\nsteps:")


def tower(count: int, steps: int) -> str:
    """Pipelines that each have the one before as that many steps."""
    text = PIPELINE.replace("chain", "p0")
    for i in range(1, count):
        names = ["image", *(f"v{j}" for j in range(1, steps)), "result"]
        lines = [
            f"  - {{op: p{i - 1}, with: {{image: {a}, result: {b}}}}}\n"
            for a, b in zip(names, names[1:])
        ]
        text += f"---\nkiln: 1\npipeline: p{i}\ninputs: {{image: tensor}}\nsteps:\n"
        text += "".join(lines) + "outputs: [result]\n"
    return text


class Faults(SpecTest):
    def each(self, spec: str, *cases: tuple[str, str, str]) -> None:
        for old, new, message in cases:
            with self.subTest(new):
                self.assert_fault(changed(spec, old, new), message, *FEW)

    def test_dims(self):
        nine = ", ".join(f"d{i}: {{max: 2}}" for i in range(8))
        self.each(
            SIZED,
            ("n: {max: 8}", "‸n: {min: 2}", "needs a 'max'"),
            ("n: {max: 8}", "‸n: {min: 9, max: 8}", "above its 'max'"),
            ("n: {max: 8}", "‸n: {max: 8, multiple: 3}", "multiples of 3"),
            ("max: 8", "max: ‸1.5", "whole number from 1"),
            ("max: 8", "max: 8, ‸mni: 1", "unknown key 'mni'"),
            ("max: 8", "‸maximum: 8", "unknown key 'maximum'"),
            ("[n, 3]", "[‸m, 3]", "no dim or input is named 'm'; expected n"),
            ("8}}", "8}, ‸m: {max: 2}}", "nothing gives the dim 'm'"),
            ("8}}", "8}, ‸image: {max: 2}}", "only an int can be a dim too"),
            ("n: {max: 8}", f"{nine}, ‸n: {{max: 8}}", "limit of 8 dims"),
            ("[n, 3]", "[n, ‸nn]", "did you mean 'n'"),
            ("dst: more}", "dst: ‸n}", "exists already"),
            ("tanh\n    with: {src: more", "softmax\n    with: {src: ‸n", "has the type int"),
        )

    def test_a_step_that_suits_no_size(self):
        step = "‸std/reshape\n    with: {shape: [n, 4], "
        self.each(SIZED, ("std/tanh\n    with: {", step, "src.count is 3..24"))

    def test_expressions(self):
        self.each(
            SIZED,
            ("b: 1", "b: n * ‸m", "unknown name 'm'"),
            ("b: 1", "b: ‸imagf", "did you mean 'image'"),
            ("b: 1", "b: ‸image.offset + 1", "not how it lies in memory"),
            ("b: 1", "b: ‸[n, n]", "expected one number"),
            ("b: 1", 'b: ‸"n + ${1}"', "plain expressions"),
            ("b: 1", "b: 1 + ‸more.width", "unknown name 'more'"),
        )
        self.each(
            changed(SIZED, "std/tanh\n    with: {", "std/reshape\n    with: {shape: [3, n], "),
            ("[3, n]", "[3, ‸n / 1.0]", "whole number"),
            ("[3, n]", "[3, ‸image]", "but a number goes here"),
            ("[3, n]", "‸[n - n + (1 << 40)]", "does not fit the type int"),
            ("[3, n]", f"‸[{'n, ' * 10}n]", "at most 10 items"),
        )

    def test_a_fraction_of_integers_draws_a_warning(self):
        for written in ["1 / 255", "n * (-2 / 3)", "1 / n"]:
            self.generate(changed(SIZED, "b: 1", f"b: {written}"), *FEW, says="drops this fraction")
        for written in ["1.0 / 255", "n / 2", "0 / 3", "1 / 1", "1 / float(n)"]:
            self.generate(changed(SIZED, "b: 1", f"b: {written}"), *FEW)
            self.assertEqual(self.errors, "")
        whole = "std/reshape\n    with: {shape: [3, n + 1 / 2], "
        self.generate(changed(SIZED, "std/tanh\n    with: {", whole), *FEW)
        self.assertEqual(self.errors, "")

    def test_items_of_a_vector(self):
        self.each(
            changed(SIZED, "inputs:\n", "inputs:\n  gains: float3\n"),
            ("b: 1", 'b: "‸gains[3]"', "'gains' has the items 0 to 2, so none of index 3"),
            ("b: 1", 'b: "n > 2 ? 1 : ‸gains[-4]"', "none of index -4"),
            ("b: 1", 'b: "sum(i, 4, ‸gains[i] > 0)"', "none of index 3"),
            ("steps:", 'require: ["‸gains[1 + 2] > 0"]\nsteps:', "none of index 3"),
            ("b: 1", "b: gains.‸y", "did you mean 'gains[1]'"),
            ("b: 1", "b: gains.‸w", "the items gains[0] to gains[2]"),
        )

    def test_state(self):
        self.each(
            with_key(SIZED, "state: {total: {shape: [8]}}"),
            ("[8]", "[‸n]", "plain positive numbers"),
            ("[8]", "‸[65536, 65536]", "passes the limit"),
            ("total: {shape: [8]}", "‸total: {of: float}", "needs a 'shape'"),
            ("total:", "‸image:", "already an input"),
            ("{shape: [8]}", "{‸const: true, shape: [8]}", "unknown key 'const'"),
            ("{shape: [8]}", "{‸of: [float, int], shape: [8]}", "one plain type"),
            ("total: {shape: [8]}", "‸total: float", "a tensor or a buffer"),
        )

    def test_inner_pipelines(self):
        self.each(
            SIZED + OUTER,
            ("op: std/tanh", "op: ‸chain", "a step of itself: chain -> chain"),
            ("image: x, result: y}", "image: x, result: y, ‸resul: z}", "did you mean 'result'"),
            ("with: {image: x, result: y}", "with: ‸{image: x}", "must give 'result' of chain"),
            ("result: y}", "result: ‸x}", "exists already"),
            ("chain, with", "chain, ‸params: {a: 1}, with", "has no params"),
            (
                "tensor}}\nsteps: [{op: chain, with: {image: x",
                "tensor, of: int}}\nsteps: [{op: chain, with: {image: ‸x",
                "of type int",
            ),
            (
                "tensor}}\nsteps: [{op: chain",
                "tensor, shape: [9, 3]}}\nsteps: [{op: ‸chain",
                "'n is from 1 to 8' cannot hold: n is 9",
            ),
        )
        circle = changed(SIZED, "std/tanh", "outer") + changed(OUTER, "op: chain", "op: ‸chain")
        self.assert_fault(circle, "chain -> outer -> chain")

    def test_nesting_is_bounded_in_depth_and_in_steps(self):
        self.generate(tower(16, 1), *FEW)
        self.generate(tower(17, 1), *FEW, status=1, says="deeper than the limit of 16")
        backward = "---\n".join(reversed(tower(200, 1).split("---\n")))
        self.generate(backward, *FEW, status=1, says="deeper than the limit of 16")
        self.generate(
            "---\n".join(reversed(tower(15, 30).split("---\n"))),
            *FEW,
            status=1,
            says="limit of 10000 steps",
        )

    def test_params(self):
        spec = changed(BUFFERS, "grid:", "params: {unroll: 1}\ngrid:") + OUTER.replace(
            "tensor", "buffer"
        )
        step = "scale, params: {‸unrol: 2}, with: {src: x, dst"
        self.each(spec, ("chain, with: {image: x, result", step, "did you mean 'unroll'"))

    def test_vectors(self):
        self.each(
            with_body(VECTOR, "args.dst.Write(args.gain[1], i);"),
            ("length: 3", "length: ‸65", "from 2 to 64"),
            ("[1, 2, .inf]", "‸[1, 2]", "a list of 3 numbers"),
            ("floats", "‸float5", "unknown type 'float5'"),
            ("args.gain[1]", "args.‸gain[3]", "not from 0 to 2"),
            ("args.gain[1]", "args.‸gain", "needs an index"),
            ("args.gain[1]", "args.‸gain[1] = 2", "cannot be assigned"),
            ("i: dst.length", "i: ‸gain", "name an item"),
        )


class Descriptions(SpecTest):
    def manifest(self, text: str) -> dict:
        self.generate(text, *FEW)
        return json.loads((self.folder / "out/t.json").read_text("utf-8"))["ops"][-1]

    def weights(self, name: str) -> None:
        header = json.dumps({"w": {"dtype": "F32", "shape": [3], "data_offsets": [0, 12]}}).encode()
        (self.folder / name).write_bytes(struct.pack("<Q", len(header)) + header + bytes(12))

    def test_dims_state_and_weights_pass_outward(self):
        self.weights("a.safetensors")
        self.weights("b.safetensors")
        keys = "weights: a.safetensors\nstate: {total: {shape: [8]}}"
        inner = changed(with_key(SIZED, keys), "b: 1", "b: w")
        for declared in ("tensor}", "tensor, shape: [n, 3]}", "tensor, shape: [~, 3]}"):
            outer = self.manifest(inner + changed(OUTER, "tensor}", declared))
            dim = {"name": "n", "min": 1, "max": 8, "input": "x", "axis": -2}
            self.assertEqual((outer["dims"], outer["state"]), ([dim], ["chain/total"]))
            self.assertEqual([a["name"] for a in outer["args"]], ["x", "y", "weights"])
        self.assertNotIn(
            "dims", self.manifest(inner + changed(OUTER, "tensor}", "tensor, shape: [2, 3]}"))
        )
        self.manifest(inner + with_key(OUTER, "weights: ./a.safetensors"))
        two = inner + with_key(OUTER, "weights: b.safetensors")
        self.generate(two, status=1, says="a pipeline has one weights file")

    def test_the_header_tells_of_state(self):
        inner = with_key(SIZED, "state: {total: {shape: [8]}}")
        steps = "result: z}}, {op: chain, with: {image: z, result: y}}"
        self.generate(inner + changed(OUTER, "result: y}}", steps), *FEW)
        header = (self.folder / "out/t.h").read_text("utf-8")
        self.assertIn(' * State: "chain/total"\n * State: "chain/total 2"\n', header)
        self.assertIn("Threads do not share state", header)

    def test_sizes_that_are_always_equal_leave_nothing_to_check(self):
        def left(condition: str) -> list[str]:
            return self.manifest(with_key(SIZED, f'require: ["{condition}"]'))["requires"][2:]

        for condition in (
            "(n + 1) * (n - 1) == n * n - 1",
            "image.count / n == 3 && image.count % n == 0",
            "(n * n + n) * 6 / (n + 1) == 6 * n",
            "(n - 1) / 2 + 1 == ceil_div(n, 2)",
            "ceil_div(ceil_div(5 * n, 2), 2) / 2 == (5 * n + 3) / 8",
            "min(n, 8) == n && n * n >= n && (n == 1 ? 1 : n) == n",
        ):
            self.assertEqual(left(condition), [], condition)
        self.assertEqual(left("n / 2 * 2 == n"), ["n / 2 * 2 == n"])

    def test_show_names_dims(self):
        shown = self.kiln("show", self.write("spec.yaml", SIZED), "--class=generic")
        self.assertIn("// dim: n = image.shape[-2], from 1 to 8\n", shown)

    def test_a_vector_is_an_array_and_passes_only_the_items_in_use(self):
        op = self.manifest(with_body(VECTOR, "args.dst.Write(args.gain[1], i);"))
        gain = op["args"][0]
        self.assertEqual(
            (gain["type"], gain["length"], gain["default"]), ("floats", 3, [1, 2, "INFINITY"])
        )
        self.assertIn({"kind": "float4", "lanes": ["gain[1]"]}, op["layouts"][0]["parameters"])
        self.assertIn("    float gain[3];\n", (self.folder / "out/t.h").read_text("utf-8"))


if __name__ == "__main__":
    unittest.main()
