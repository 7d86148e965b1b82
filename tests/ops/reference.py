"""Writes the reference of the standard ops, from the manifest that `kiln generate` makes."""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

INTRODUCTION = """\
# Standard ops

<!-- Generated from specs/. The CMake target kiln_ops_reference rewrites it. -->

A pipeline, `kiln-run` or `kiln_add_library` names one of these as `std/NAME`. In `Kiln::std` it is
the function `kiln_std_NAME`, for the types that [that library](cmake.md) keeps.

Tensors are channels-last, and a negative axis counts from the last. `FLT` is the float type of the
precision, and `integers` stands for all eight types from `char` to `ulong`. An elementwise op is
[fused](pipelines.md#fusion) into the step that produces its input, which is called x below. Its
tensors broadcast together, and in a pipeline any but the first may be a number.
"""
INTEGERS = ["char", "uchar", "short", "ushort", "int", "uint", "long", "ulong"]


def manifest(kiln):
    with tempfile.TemporaryDirectory() as folder:
        choices = ["--classes", "generic", "--precisions", "f32", "--storages", "dense"]
        command = [kiln, "generate", "std", "--name", "std", "--out", folder, *choices]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        return json.loads(Path(folder, "std.json").read_text(encoding="utf-8"))


def prose(text):
    return " ".join(text.split()).replace("|", "\\|").replace("<", "\\<")


def type_of(arg):
    if "of" not in arg:
        return arg["type"]
    types = arg["of"]
    if len(types) > 1 and "same_type_as" in arg:
        types = [f"`{arg['same_type_as']}`'s type"]
    elif set(INTEGERS) <= set(types):
        types = [*(name for name in types if name not in INTEGERS), "integers"]
    flags = [flag for flag in ("optional", "const") if arg.get(flag)]
    flags += ["output"] if arg["access"] != "read" else []
    return f"{' '.join([*flags, arg['type']])} of {', '.join(types)}"


def describe(op):
    if "doc" not in op:
        sys.exit(f"{op['spec']}: {op['name']} has no doc")
    fused = " Elementwise." if op["kind"] == "elementwise" else ""
    lines = [f"### {op['name']}", "", prose(op["doc"]).rstrip(".") + "." + fused, ""]
    lines += ["| Argument | Type | Default | Meaning |", "|---|---|---|---|"]
    for arg in op["args"]:
        if not arg.get("owned"):
            default = json.dumps(arg["default"]).strip('"') if "default" in arg else ""
            cells = [f"`{arg['name']}`", type_of(arg), default, prose(arg.get("doc", ""))]
            lines.append(f"| {' | '.join(cells)} |")
    return [*lines, ""]


def page(ops):
    families = {}
    for op in ops:
        families.setdefault(Path(op["spec"]).stem, []).append(op)
    lines = [INTRODUCTION, "| Spec | Ops |", "|---|---|"]
    for family, members in families.items():
        links = " ".join(f"[{op['name']}](#{op['name']})" for op in members)
        lines.append(f"| `{family}.yaml` | {links} |")
    lines.append("")
    for family, members in families.items():
        lines += [f"## {family}.yaml", ""]
        lines += [line for op in members for line in describe(op)]
    return "\n".join(lines)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kiln", help="the generator")
    parser.add_argument("page", type=Path)
    parser.add_argument("--check", action="store_true", help="write nothing; fail if it is stale")
    options = parser.parse_args()
    text = page(manifest(options.kiln)["ops"])
    if not options.check:
        options.page.write_text(text, encoding="utf-8")
    elif options.page.read_text(encoding="utf-8") != text:
        sys.exit(f"{options.page} is stale: build the target kiln_ops_reference")


if __name__ == "__main__":
    main()
