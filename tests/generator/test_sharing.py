"""Steps of different sizes share a kernel that has `largest_literal`."""

import json
import unittest

import numpy as np

from specs import BUFFERS, SpecTest, changed

TURN = """kiln: 1
op: turn
args:
  by: int
  src: {type: tensor}
  dst: {type: tensor, access: write, shape: [src.channels, src.width]}
let: {share: 1.0 / src.count}
params: {size: 12}
largest_literal: 2
grid: {x: src.width, c: src.channels}
body: |
  float copies[args.size];
  copies[0] = args.src.ReadPerChannel(x, 0, c, 0);
  args.dst.GetPtr()[c * args.dst.Channels() + x] = copies[0] * args.share + args.by;
"""


def turns(op, *cases):
    """A pipeline with a step for each shape and number."""
    lines = ["kiln: 1", "pipeline: turns", "inputs:"]
    lines += [f"  x{i}: {{type: tensor, shape: {list(case[0])}}}" for i, case in enumerate(cases)]
    lines += ["steps:"]
    for i, (_, by) in enumerate(cases):
        lines += [f"  - {{op: turn, with: {{src: x{i}, by: {by}, dst: y{i}}}}}"]
    lines += [f"outputs: [{', '.join(f'y{i}' for i in range(len(cases)))}]"]
    return op + "---\n" + "\n".join(lines) + "\n"


def convolutions(op):
    """Alike in pairs, and each pair differs from the others in something that templates ask."""
    layers = [(8, 8, 1, 1), (16, 24, 1, 1), (12, 32, 3, 1), (16, 20, 3, 1), (7, 9, 3, 2)]
    layers += [(5, 10, 5, 2), (16, 16, 1, 2), (32, 8, 1, 2)]
    heights = [*range(9, 9 + len(layers)), 2]  # The last has one block of rows.
    layers += [layers[1]]
    inputs, steps = [], []
    for i, (channels, outputs, kernel, stride) in enumerate(layers):
        inputs += [f"  x{i}: {{type: tensor, shape: [1, {heights[i]}, 12, {channels}]}}\n"]
        weights = [outputs, kernel, kernel, channels]
        inputs += [f"  w{i}: {{type: tensor, const: true, storage: dense, shape: {weights}}}\n"]
        given = f"src: x{i}, weights: w{i}, stride_x: {stride}, dst: y{i}"
        steps += [f"  - {{name: layer{i}, op: {op}, with: {{{given}}}}}\n"]
    outputs = ", ".join(f"y{i}" for i in range(len(layers)))
    body = f"inputs:\n{''.join(inputs)}steps:\n{''.join(steps)}outputs: [{outputs}]\n"
    return "kiln: 1\npipeline: layers\n" + body


class Sharing(SpecTest):
    def count_kernels(self, op, *cases):
        self.generate(turns(op, *cases), "--classes=cpu", "--precisions=f32")
        steps = json.loads((self.folder / "out/t.json").read_text("utf-8"))["ops"][1]
        variants = [step["variants"][0] for step in steps["implementations"]]
        return len({variant["dispatches"][0]["source"] for variant in variants})

    def check_results(self, *cases):
        arrays = [np.arange(np.prod(shape), dtype="f4").reshape(shape) for shape, _ in cases]
        words = []
        for i, array in enumerate(arrays):
            np.save(self.folder / f"x{i}.npy", array)
            words += [f"--in=x{i}=x{i}.npy", f"--out=y{i}=y{i}.npy"]
        self.kiln_run("spec.yaml", *words)
        for i, (array, (_, by)) in enumerate(zip(arrays, cases, strict=True)):
            actual = np.load(self.folder / f"y{i}.npy")
            np.testing.assert_allclose(actual, array.T / array.size + by, rtol=1e-6)

    def test_one_kernel_serves_every_size(self):
        cases = [((5, 5), 5), ((3, 7), -9), ((6, 9), 4)]
        self.assertEqual(self.count_kernels(changed(TURN, "largest_literal: 2\n", ""), *cases), 3)
        self.assertEqual(self.count_kernels(TURN, *cases), 1)
        self.check_results(*cases)

    def test_small_numbers_stay_literals(self):
        self.assertEqual(self.count_kernels(TURN, ((5, 5), 2), ((5, 5), -2), ((5, 5), 3)), 3)

    def test_the_limit_may_depend_on_the_step(self):
        op = changed(TURN, "literal: 2", 'literal: "src.count > 30 ? 2 : -1"')
        cases = [((5, 5), 5), ((3, 7), 5), ((6, 9), 5), ((8, 8), 5)]
        self.assertEqual(self.count_kernels(op, *cases), 3)

    def test_code_that_needs_a_literal_gets_it(self):
        cases = [((5, 5), 5), ((3, 7), 5)]
        op = TURN + "variants: [{when: by == 5, params: {size: by}}]\n"
        self.assertEqual(self.count_kernels(op, *cases), 2)
        self.check_results(*cases)

    def test_elementwise_steps_share_unless_their_scalars_differ(self):
        op = "kiln: 1\nop: turn\nargs: {by: int}\nelementwise: in_out_value /= args.by;\n"
        self.assertEqual(self.count_kernels(op, ((4, 4), 5), ((4, 8), 5), ((4, 8), 7)), 2)

    def test_a_recalled_kernel_is_what_a_build_gives(self):
        """Only a standard op's kernels are recalled, so its copy's are all built."""
        copy = "kiln: 1\nop: conv2d\nextends: std/conv2d\n---\n"
        targets = ["--class=adreno --precision=f16 --storage=image2d", "--class=amd"]
        for target in [*targets, "--class=cpu", "--class=nvidia --precision=mixed"]:
            made = []
            for op in ("std/conv2d", "conv2d"):
                self.write("spec.yaml", copy + convolutions(op))
                made.append(self.kiln("show", "spec.yaml", "--op=layers", *target.split()))
            self.assertEqual(*made, target)

    def test_faults(self):
        self.assert_fault(BUFFERS + "largest_literal: ‸0.5\n", "expected a whole number")


if __name__ == "__main__":
    unittest.main()
