"""Every form of every built-in translates into GLSL that glslang takes, or is known to be missing.

KILN is the program. KILN_TEST_ALL=1 takes every width of vector. Nothing runs, so no device counts.
"""

import itertools
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

import harness
from evaluate import INTEGERS, WIDTHS, op, vector

BACKEND = harness.native.BACKEND
BUILTINS = Path(__file__).parents[2] / "generator/lang/builtins.txt"
SIGNED = dict(zip(INTEGERS, [t for t in INTEGERS[::2] for _ in "su"]))
SIGNED |= {"half": "short", "float": "int"}
WIDER = dict(zip(INTEGERS, INTEGERS[2:]))
LETTERS = {"float": "f", "half": "h", "int": "i", "uint": "ui"}
IMAGES = {
    "image1d_buffer_t": "image_buffer",
    "image2d_t": "texture2d",
    "image2d_array_t": "image2d_array",
    "image3d_t": "image3d",
}

# Patterns of the calls that are refused.
MISSING = ["^work_group_(?!barrier)", "^intel_", "^arm_", "get_image_channel", "^atom.*long"]
if BACKEND == "gles":
    MISSING += ["sub_group", "^dot.*(char|packed)"]
else:
    MISSING += ["^sub_group_(reduce|scan).*long", "^sub_group_scan_exclusive_m.*(char|short)"]
    MISSING += ["^nextafter.*half", "^nan.*short"]
# No spec can give these types, and test_refusals.py has printf.
UNTRIED = "image1d_t|image1d_array_t|printf"


def forms():
    """Each declaration's scalar type and width, result, name and parameters."""
    for line in BUILTINS.read_text().replace("\\\n", "").splitlines():
        if line.startswith("with"):
            scalars = [word for word in line.split() if word in SIGNED] or ["int"]
            widths = [int(word) for word in line.split() if word.isdigit()] or [1]
        elif found := re.fullmatch(r"(\w+) \((.*)\) (.*)", line):
            for scalar, width, name in itertools.product(scalars, widths, found[3].split()):
                for result, *rest in spell([found[1], name, found[2]], scalar, width):
                    yield scalar, width, result, *rest


def spell(parts, scalar, width):
    letters = {"T": scalar, "S": SIGNED[scalar], "U": "u" + SIGNED[scalar], "W": WIDER.get(scalar)}
    sources = [t for t in SIGNED if t != "half" or BACKEND == "vulkan"]
    text = "|".join(parts)
    for source in sources if "AN" in text else [""]:
        for mode in ["", "_rtp"] if "R" in text else [""]:
            known = letters | {"A": source, "N": vector("", width), "R": mode}
            known["L"] = LETTERS.get(scalar)
            yield re.sub("[A-Z]", lambda letter, known=known: known[letter[0]], text).split("|")


def argument(parameter):
    *qualifiers, kind = parameter.replace(" *", "*").split()
    if kind in IMAGES:
        return f"args.{'w' if 'write_only' in qualifiers else 'r'}_{kind}.GetHandle()"
    if kind in ("sampler_t", "event_t", "event_t*"):
        return {"sampler_t": "sampler", "event_t": "event", "event_t*": "&event"}[kind]
    space, start = ("__local", "near") if "local" in qualifiers else ("__global", "far")
    return f"({space} {kind}){start}" if kind.endswith("*") else f"*({space} {kind}*){start}"


def kernel(scalar, statements):
    args = ["x: {type: buffer, of: uint, access: read_write}"]
    for (kind, name), access in itertools.product(IMAGES.items(), ["read", "write"]):
        if any(f"{access[0]}_{kind}" in line for line in statements):
            args.append(f"{access[0]}_{kind}: {{type: {name}, of: {scalar}, access: {access}}}")
    lines = [
        "__local uint near[32];",
        "__global uint* far = args.x.GetPtr();",
        "event_t event = 0;",
    ]
    keys = "grid: {i: 1}\nguard: false\nworkgroup: [1]\n"
    keys += "needs: [fp16, subgroups, dot8]" * (BACKEND == "vulkan")
    prelude = "__constant sampler_t sampler = CLK_ADDRESS_CLAMP;"
    return op(args, "\n".join(lines + statements), prelude, keys)[0]


def calls(wanted):
    """By scalar type and width, a statement for each form whose name and parameters are wanted."""
    found = {}
    for scalar, width, result, name, parameters in forms():
        form = f"{name} {parameters}"
        usable = not re.search(UNTRIED, form) and (scalar != "half" or BACKEND == "vulkan")
        if usable and wanted(form):
            given = ", ".join(argument(each) for each in parameters.split(", ") if each)
            kept = "" if result in ("void", "event_t") else f"*(__global {result}*)far = "
            found.setdefault((scalar, width), []).append(f"{kept}{name}({given});")
    return found


def complaint(*command):
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    return done.returncode and f"{done.returncode}: {done.stdout}{done.stderr}"[:1500]


def compile_spec(path):
    """Gives what went wrong, if anything did."""
    with tempfile.TemporaryDirectory() as out:
        options = f"--name forms --classes generic --precisions f32 --backends {BACKEND}"
        said = complaint(os.environ["KILN"], "generate", path, "--out", out, *options.split())
        if said or BACKEND == "vulkan":
            return said
        (shader,) = Path(out).rglob("*.comp")
        return complaint("glslangValidator", shader)


@unittest.skipUnless(BACKEND == "vulkan" or shutil.which("glslangValidator"), "no glslangValidator")
class Forms(unittest.TestCase):
    @unittest.skipUnless(BACKEND == "vulkan", "only Vulkan has halves")
    def test_a_half_that_no_variable_holds(self):
        for value in [
            "as_half2(far[1]).x",
            "as_half((ushort)far[1])",
            "as_half4(vload2(1, far)).w",
            "((__global half*)far)[3]",
            "((__global half2*)far)[3].y",
            "1.5h",
            "HALF_MAX",
        ]:
            with self.subTest(value):
                statement = f"far[0] = as_uint((float){value});"
                self.assertFalse(compile_spec(kernel("float", [statement])))

    def test_each_compiles(self):
        kernels = calls(lambda form: not re.search("|".join(MISSING), form))
        self.assertGreater(sum(map(len, kernels.values())), 4000)
        for (scalar, width), statements in kernels.items():
            if width == 1 or width in harness.some(scalar, *WIDTHS[1:]):
                with self.subTest(vector(scalar, width)):
                    self.assertFalse(compile_spec(kernel(scalar, statements)))

    def test_what_is_missing_is_refused(self):
        for pattern in MISSING:
            (scalar, _), statements = next(iter(calls(re.compile(pattern).search).items()))
            with self.subTest(statements[0]):
                self.assertIn("error: in GLSL", compile_spec(kernel(scalar, statements[:1])) or "")


if __name__ == "__main__":
    harness.main()
