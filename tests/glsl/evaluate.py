"""Evaluates expressions of OpenCL C over arrays, many in one kernel."""

import textwrap

import harness
import numpy as np

TYPES = {
    name: np.dtype(code)
    for name, code in zip(
        ["char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "float"],
        [*harness.INTEGERS, "f4"],
    )
}
INTEGERS = list(TYPES)[:-1]
WIDTHS = [1, 2, 3, 4, 8, 16]
STORED = TYPES | {"half": np.dtype("f2")}
NAMES = {dtype: name for name, dtype in STORED.items()}


def vector(scalar, width):
    return f"{scalar}{width}" if width > 1 else scalar


def unsigned(scalar):
    return NAMES[np.dtype(f"u{TYPES[scalar].itemsize}")]


def signed(scalar):
    return NAMES[np.dtype(f"i{TYPES[scalar].itemsize}")]


def op(args, body, prelude="", keys=""):
    """An op with these arguments, each a line of YAML, and this code."""
    lines = ["kiln: 1", "op: test", "args:", *(f"  {arg}" for arg in args), keys]
    for key, code in [("prelude", prelude), ("body", body)]:
        if code.strip():
            lines += [f"{key}: |", textwrap.indent(textwrap.dedent(code).strip(), "  ")]
    return harness.spec("\n".join(lines) + "\n", "test")


def evaluate(expressions, width=1, variables="", needs="", **inputs):
    """`expressions` holds pairs of a result's scalar type and its code, in which each input is a
    vector of this width. Gives an array for each."""
    count = len(next(iter(inputs.values())))
    assert count % width == 0
    args, lines = [], [variables]
    for name, array in inputs.items():
        scalar = NAMES[array.dtype]
        args.append(f"in_{name}: {{type: buffer, of: {scalar}}}")
        start = f"args.in_{name}.GetPtr()"
        value = f"vload{width}(i, {start})" if width > 1 else f"{start}[i]"
        lines.append(f"{vector(scalar, width)} {name} = {value};")
    for row, (scalar, code) in enumerate(expressions):
        start = f"((__global {scalar}*)(args.out.GetPtr() + {row * count}))"
        store = f"vstore{width}(result, i, {start})" if width > 1 else f"{start}[i] = result"
        lines.append(f"{{ {vector(scalar, width)} result = ({code}); {store}; }}")
    args.append("out: {type: buffer, of: ulong, access: read_write}")
    keys = f"grid: {{i: {count // width}}}\nneeds: [{needs}]"
    kernel = op(args, "\n".join(lines), keys=keys)
    arrays = {f"in_{name}": harness.View(a, dtype=a.dtype) for name, a in inputs.items()}
    out = np.zeros(len(expressions) * count, "u8")
    rows = harness.run(kernel, out=out, **arrays).outputs["out"].reshape(-1, count)
    return [row.view(STORED[t])[:count] for row, (t, _) in zip(rows, expressions)]
