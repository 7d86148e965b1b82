"""Holds Kiln to its layers. The arguments are the build folder and a file that lists objects."""

import os
import re
import sys
from pathlib import Path

from layers import faults, find_uses

ROOT = Path(__file__).resolve().parents[2]

# Each may use those that it lists, and whatever they may.
LAYERS = {
    "runtime/include": [],
    "runtime/include/kiln.h": ["runtime/include"],
    "runtime/include/kiln_binding.h": ["runtime/include/kiln.h"],
    "runtime/include/kiln_gles.h": ["runtime/include/kiln.h"],
    "runtime/include/kiln_vulkan.h": ["runtime/include/kiln.h"],
    "runtime/src/base": ["runtime/include/kiln.h"],
    "runtime/src/table": ["runtime/src/base"],
    "runtime/src/device": ["runtime/src/table"],
    "runtime/src/plan": ["runtime/src/device"],
    "runtime/backends/opencl": ["runtime/src/device"],
    "runtime/backends/hook.c": [],
    "runtime/backends/shader": ["runtime/src/device"],
    "runtime/src/api": [
        "runtime/include/kiln_binding.h",
        "runtime/src/plan",
        "runtime/backends/opencl",
    ],
    "runtime/backends/gles": [
        "runtime/include/kiln_gles.h",
        "runtime/backends/shader",
        "runtime/src/api",
    ],
    "runtime/backends/vulkan": [
        "runtime/include/kiln_vulkan.h",
        "runtime/backends/shader",
        "runtime/src/api",
    ],
    "generator/base": ["runtime/include"],
    "generator/spec": ["generator/base"],
    "generator/expr": ["generator/spec"],
    "generator/lang": ["generator/expr"],
    "generator/spirv": ["generator/base"],
    "generator/passes": ["generator/lang", "generator/spirv"],
    "generator/pipeline": ["generator/passes"],
    "generator/emit": ["generator/pipeline"],
    "generator/arrays": ["generator/base", "runtime/src/base"],
    "generator/import/common": ["generator/pipeline"],
    "generator/import/gguf": ["generator/import/common", "templates/formats.lua"],
    "generator/import/onnx": ["generator/import/common", "generator/arrays"],
    "generator/programs/common": ["generator/emit", "generator/arrays", "runtime/src/api"],
    "generator/programs/kiln": [
        "generator/programs/common",
        "generator/import/gguf",
        "generator/import/onnx",
        "runtime/backends/shader",
    ],
    "generator/programs/kiln-figures": [],
    "generator/programs/kiln-run": ["generator/programs/common"],
    "generator/programs/kiln-spirv": ["generator/spirv"],
    "templates/classes": ["templates/derive_class.lua"],
    "templates/derive_class.lua": ["templates/classes"],
    "templates/lang": ["templates/classes"],
    "templates/formats.lua": [],
    "templates/objects": ["templates/lang", "templates/formats.lua"],
    "templates/kernels": ["templates/objects"],
    "templates/targets/opencl": ["templates/kernels"],
    "templates/targets/glsl": ["templates/lang"],
}
DRIVERS = [
    "runtime/backends",
    "runtime/include/kiln.h",
    "runtime/include/kiln_vulkan.h",
    "generator/programs/kiln-run",
]


def sources_of(build, objects):
    """CMake keeps the object of DIR/PATH as DIR/CMakeFiles/TARGET.dir/[CONFIG/]PATH.o."""
    for made in objects:
        place = os.path.relpath(made, build)
        source = re.sub(r"CMakeFiles/[^/]+\.dir/([A-Z]\w+/)?|\.o(bj)?$", "", place)
        if (ROOT / source).exists():
            yield made, source


def main(build, listing):
    objects = dict(sources_of(build, Path(listing).read_text().splitlines()))
    for top in ["generator/", "runtime/"]:
        if not any(source.startswith(top) for source in objects.values()):
            sys.exit(f"no object of {top} was traced to its source")
    uses = find_uses(ROOT, objects, os.environ["NM"])
    sys.exit("\n".join(faults(uses, LAYERS, DRIVERS)) or 0)


if __name__ == "__main__":
    main(*sys.argv[1:])
