"""Finds what each file includes, calls and requires, and holds that against an order of folders."""

import graphlib
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

INCLUDE_ROOTS = ["generator", "runtime/include", "runtime/src", "runtime/backends"]
LUA_ROOTS = ["templates", "generator/import"]
DRIVER_HEADER = r'^\s*#\s*include\s*[<"]((?:CL|OpenCL|EGL|GLES\d?|vulkan)/[^>"]*)'
DRIVER_CALL = r"(cl|egl|gl|vk)[A-Z]\w*"
DRIVER = "a driver"


@dataclass(frozen=True, order=True)
class Use:
    """Paths are relative to the tree's root."""

    user: str
    verb: str
    used: str

    def __str__(self):
        return f"{self.user} {self.verb} {self.used}"


def within(path, folder):
    """A folder also holds the file of its own name, as objects/ does objects.lua."""
    return path == folder or path.startswith((folder + "/", folder + "."))


def first_of(files, name, folders):
    return next((path for at in folders if (path := f"{at}/{name}") in files), None)


def includes(files, path, text):
    # The generator and the runtime both have a base/, and each finds its own first.
    roots = sorted(INCLUDE_ROOTS, key=lambda root: not within(path, root.split("/")[0]))
    folders = [Path(path).parent.as_posix(), *roots]
    for name in re.findall(r'^\s*#\s*include\s*[<"]([^>"]+)', text, re.M):
        if ".." in name:
            yield Use(path, "climbs to", name)
        elif used := first_of(files, name, folders):
            yield Use(path, "includes", used)
    for name in re.findall(DRIVER_HEADER, text, re.M):
        yield Use(path, f"includes {name} of", DRIVER)


def requires(files, path, text):
    for name, joined in re.findall(r"""\brequire\s*\(?\s*["']([\w.]+)["'](\s*\.\.)?""", text):
        stem = name.replace(".", "/")
        if joined:  # It could be any module that starts so.
            starts = tuple(f"{root}/{stem}" for root in LUA_ROOTS)
            found = [other for other in files if other.startswith(starts) and other != path]
            yield from (Use(path, "requires", other) for other in found if other.endswith(".lua"))
        elif not name.endswith("native"):
            yield Use(path, "requires", first_of(files, stem + ".lua", LUA_ROOTS) or name)
    for name in re.findall(r"""\binclude\(\s*["']([^"']+)""", text):
        if used := first_of(files, name, [Path(path).parent.as_posix(), "templates"]):
            yield Use(path, "expands", used)


def calls(objects, nm):
    """`objects` maps each object file to its source."""
    homes, wanted = {}, []
    listing = subprocess.check_output([nm, "-AgP", *objects], text=True)
    for made, name, kind in re.findall(r"^(.*): (\S+) (\w)", listing, re.M):
        name = name.removeprefix("_") if sys.platform == "darwin" else name
        if kind == "U":
            wanted.append((objects[made], name))
        else:
            homes[name] = objects[made]
    for path, name in wanted:
        if re.fullmatch(DRIVER_CALL, name):
            yield Use(path, f"calls {name} in", DRIVER)
        elif name in homes:
            yield Use(path, f"calls {name} in", homes[name])


def find_uses(root, objects, nm):
    files = {
        path.relative_to(root).as_posix(): path
        for top in ["generator", "runtime", "templates"]
        for path in (root / top).rglob("[!.#]*")
        if path.suffix in {".c", ".h", ".lua", ".cl", ".yaml"}
    }
    uses = set(calls(objects, nm))
    for path, file in files.items():
        read = includes if file.suffix in {".c", ".h"} else requires
        uses.update(read(files, path, file.read_text(encoding="utf-8")))
    return sorted(uses)


def layer_of(path, layers):
    """The narrowest that holds it. Any other folder is a layer that has no place in the order."""
    holders = [layer for layer in layers if within(path, layer)]
    return max(holders, key=len, default=Path(path).parent.as_posix())


def below(layer, layers):
    reached = [layer]
    for at in reached:
        reached += [lower for lower in layers.get(at, []) if lower not in reached]
    return reached


def misplaced(uses, layers, drivers):
    for use in uses:
        layer = layer_of(use.user, layers)
        if use.used == DRIVER:
            if not any(within(use.user, allowed) for allowed in drivers):
                yield f"{use}, which only {', '.join(drivers)} may"
        elif layer_of(use.used, layers) not in below(layer, layers):
            yield f"{use}, which is not below {layer}"
        elif re.match(r"generator/\S+ includes runtime/(?!include/)", str(use)):
            yield f"{use}, which is private to the runtime"


def circle(uses):
    """A source and its header count as one file."""
    reasons = {}
    for use in uses:
        user, used = (re.sub(r"\.[ch]$", "", path) for path in (use.user, use.used))
        if user != used:
            reasons.setdefault(user, {})[used] = use
    try:
        graphlib.TopologicalSorter(reasons).prepare()
    except graphlib.CycleError as error:
        files = error.args[1][::-1]
        yield "a circle: " + "; ".join(str(reasons[a][b]) for a, b in zip(files, files[1:]))


def faults(uses, layers, drivers):
    """`layers` maps a folder to those right below it. `drivers` are those that may use one."""
    return [*misplaced(uses, layers, drivers), *circle(uses)]
