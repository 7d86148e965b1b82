#!/usr/bin/env python3
"""Runs a command with just one driver in sight, and KILN_TEST_BACKEND set to its back end.

    on_driver.py DRIVER COMMAND [ARGUMENT]...

OpenCL has pocl, intel, oclgrind and oclgrind_values. GLES has llvmpipe, and Vulkan has lavapipe,
new_lavapipe and swiftshader.

Exits with 77 if that driver is not installed, and else as the command does. Intel's CPU runtime is
looked for in KILN_INTEL_OPENCL, or else in /opt/kiln/intel-opencl. Under Oclgrind, a stray access
or a race is a failure too. `oclgrind_values` adds uninitialised values; give it no images, since
that check does not follow their contents and reports what is read from them at random.

Vulkan's drivers run under the validation layers, with synchronisation checks. Their first message
goes to standard output, and ends the process that caused it with SIGTRAP. SwiftShader is looked for
in KILN_SWIFTSHADER, or else in /opt/kiln/swiftshader, and a lavapipe with cooperative matrices in
KILN_NEW_LAVAPIPE, or else in /opt/kiln/lavapipe. The layers are those in KILN_VULKAN_LAYERS, or
else in /opt/kiln/vulkan-layers, or else the system's.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

SKIPPED = 77
OCLGRIND_REPORTS = (b"\tKernel: ", b"OCLGRIND FATAL ERROR")
LAYER_MANIFEST = "share/vulkan/explicit_layer.d/VkLayer_khronos_validation.json"


def run_with(icd, command, **variables):
    with tempfile.TemporaryDirectory(prefix="kiln-icd-") as folder:
        shutil.copy(icd, folder)
        variables = {**os.environ, **variables, "OCL_ICD_VENDORS": folder + os.sep}
        variables.pop("OCL_ICD_FILENAMES", None)
        return subprocess.call(command, env=variables)


def newer_cpp_library(root):
    """What conda installs needs a newer one than the program may have loaded by then."""
    preload = f"{os.environ.get('LD_PRELOAD', '')} {root / 'lib/libstdc++.so.6'}"
    return {"LD_PRELOAD": preload.strip()}


def pocl(command):
    icd = Path("/etc/OpenCL/vendors/pocl.icd")
    return run_with(icd, command) if icd.exists() else None


def intel(command):
    root = Path(os.environ.get("KILN_INTEL_OPENCL", "/opt/kiln/intel-opencl"))
    icd = root / "etc/OpenCL/vendors/intel-ocl-cpu.icd"
    if not icd.exists():
        return None
    return run_with(icd, command, **newer_cpp_library(root))


def oclgrind(command):
    if not shutil.which("oclgrind"):
        return None
    faulted = False
    with subprocess.Popen(["oclgrind", "--data-races", *command], stderr=subprocess.PIPE) as run:
        for line in run.stderr:
            sys.stderr.buffer.write(line)
            sys.stderr.buffer.flush()
            faulted = faulted or line.startswith(OCLGRIND_REPORTS)
    return 1 if faulted else run.returncode


def oclgrind_values(command):
    # The optimiser makes instructions that this check stops or crashes at, and can hide a fault.
    return oclgrind(["--uninitialized", "--build-options", "-cl-opt-disable", *command])


def llvmpipe(command):
    vendor = Path("/usr/share/glvnd/egl_vendor.d/50_mesa.json")
    variables = {
        "__EGL_VENDOR_LIBRARY_FILENAMES": str(vendor),
        "LIBGL_ALWAYS_SOFTWARE": "true",
        "GALLIUM_DRIVER": "llvmpipe",
    }
    return subprocess.call(command, env=os.environ | variables) if vendor.exists() else None


def set_up_layers(folder):
    """The variables that turn the layers on, or None if they are not installed."""
    root = Path(os.environ.get("KILN_VULKAN_LAYERS", "/opt/kiln/vulkan-layers"))
    own = (root / LAYER_MANIFEST).exists()
    found = (root if own else Path("/usr")) / LAYER_MANIFEST
    if not found.exists():
        return None
    manifest = json.loads(found.read_text())
    if own:
        manifest["layer"]["library_path"] = str(root / "lib/libVkLayer_khronos_validation.so")
    (folder / found.name).write_text(json.dumps(manifest))

    actions = "VK_DBG_LAYER_ACTION_LOG_MSG,VK_DBG_LAYER_ACTION_BREAK"
    settings = {"debug_action": actions, "report_flags": "error,warn,perf"}
    if "syncval_shader_accesses_heuristic" in found.read_text():
        settings |= {"validate_sync": "true", "syncval_shader_accesses_heuristic": "true"}
        settings["check_shaders_caching"] = "false"
    else:
        settings["report_flags"] = "error,warn"  # These advise against every copy in GENERAL.
        settings["enables"] = "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT"
    file = folder / "vk_layer_settings.txt"
    file.write_text("".join(f"khronos_validation.{k} = {v}\n" for k, v in settings.items()))
    return {
        "VK_LAYER_PATH": str(folder),
        "VK_LAYER_SETTINGS_PATH": str(file),
        "VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation",
        **(newer_cpp_library(root) if own else {}),
    }


def validated(icd, command):
    if not icd.exists():
        return None
    with tempfile.TemporaryDirectory(prefix="kiln-layers-") as folder:
        variables = set_up_layers(Path(folder))
        if not variables:
            return None
        variables = {**os.environ, **variables, "VK_ICD_FILENAMES": str(icd)}
        variables.pop("VK_DRIVER_FILES", None)
        return subprocess.call(command, env=variables)


def lavapipe(command):
    icd = Path(f"/usr/share/vulkan/icd.d/lvp_icd.{os.uname().machine}.json")
    return validated(icd if icd.exists() else icd.with_name("lvp_icd.json"), command)


def new_lavapipe(command):
    root = Path(os.environ.get("KILN_NEW_LAVAPIPE", "/opt/kiln/lavapipe"))
    return validated(root / f"share/vulkan/icd.d/lvp_icd.{os.uname().machine}.json", command)


def swiftshader(command):
    root = Path(os.environ.get("KILN_SWIFTSHADER", "/opt/kiln/swiftshader"))
    return validated(root / "vk_swiftshader_icd.json", command)


def main():
    backends = dict.fromkeys((pocl, intel, oclgrind, oclgrind_values), "opencl")
    backends |= {llvmpipe: "gles"} | dict.fromkeys((lavapipe, new_lavapipe, swiftshader), "vulkan")
    drivers = {driver.__name__: driver for driver in backends}
    if len(sys.argv) < 3 or sys.argv[1] not in drivers:
        print(__doc__, file=sys.stderr)
        return 2
    os.environ["KILN_TEST_DRIVER"] = sys.argv[1]
    os.environ["KILN_TEST_BACKEND"] = backends[drivers[sys.argv[1]]]
    status = drivers[sys.argv[1]](sys.argv[2:])
    if status is None:
        print(f"SKIPPED: the driver {sys.argv[1]} is not installed", file=sys.stderr)
        return SKIPPED
    return status if status >= 0 else 128 - status


if __name__ == "__main__":
    sys.exit(main())
