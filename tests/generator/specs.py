"""Small specs that the generator's tests vary."""

import re

from commands import CommandTest

BUFFERS = """kiln: 1
op: scale
args:
  gain: {type: float, default: 2}
  src: {type: buffer, of: float}
  dst: {type: buffer, access: write, like: src}
grid: {i: dst.length}
body: |
  args.dst.Write(args.gain * args.src.Read(i), i);
"""

TENSORS = """kiln: 1
op: keep
args:
  src: {type: tensor}
  dst: {type: tensor, access: write, like: src}
grid: {x: dst.width, y: dst.height, s: dst.slices, b: dst.batch}
body: |
  args.dst.Write(args.src.Read(x, y, s, b), x, y, s, b);
"""

PIPELINE = """kiln: 1
pipeline: chain
inputs:
  image: {type: tensor, shape: [2, 3]}
steps:
  - op: std/add
    with: {a: image, b: 1, dst: more}
  - op: std/tanh
    with: {src: more, dst: result}
outputs: [result]
"""


def changed(spec, old, new):
    if spec.count(old) != 1:
        raise ValueError(f"{old!r} must be in the spec once")
    return spec.replace(old, new)


def with_body(spec, *lines):
    return spec[: spec.index("body: |\n")] + "body: |\n" + "".join(f"  {x}\n" for x in lines)


class SpecTest(CommandTest):
    def generate(self, text, *words, **options):
        name = self.write("spec.yaml", text)
        return self.kiln("generate", name, "--name", "t", "--out", "out", *words, **options)

    def assert_fault(self, marked, message, *words, **options):
        """`marked` is a spec with a ‸ where the fault must be reported."""
        before = marked[: marked.index("‸")]
        line, column = before.count("\n") + 1, len(before) - before.rfind("\n")
        text = marked.replace("‸", "")
        shown = text.split("\n")[line - 1]
        self.generate(text, *words, status=1, **options)
        pattern = rf"spec\.yaml:{line}:{column}: error: .*{re.escape(message)}.*\n"
        if len(shown) < 150:
            pattern += re.escape(f"{shown}\n{' ' * (column - 1)}^\n")
        self.assertRegex(self.errors, pattern)
        self.assertFalse((self.folder / "out").exists())
