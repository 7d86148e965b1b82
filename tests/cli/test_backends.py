"""`kiln-run` on GLES or Vulkan, whichever on_driver.py names, with no OpenCL driver in sight."""

import os
import re
import unittest

import numpy as np
from commands import EDGES, SAXPY, CommandTest

BACKEND = os.environ["KILN_TEST_BACKEND"]
ON = ("--backend", BACKEND)
X = np.arange(24, dtype=np.float32)

# Only the tuned form is quick. The loop depends on the data, so that no compiler drops it.
SLOW = """\
kiln: 1
op: count
args:
  x: {type: buffer, of: float}
  dst: {type: buffer, of: float, access: write, like: x}
params: {turns: 2000}
grid: {i: dst.length}
guard: false
workgroup: [32]
body: |
  float angle = args.x.Read(i);
  for (int k = 0; k < ${turns}; k++) angle = sin(angle);
  args.dst.Write(angle > 2.0f ? 0.0f : 1.0f, i);
tune:
  - {turns: [1]}
"""


class Backend(CommandTest):
    def setUp(self):
        super().setUp()
        self.env = {**os.environ, "OCL_ICD_VENDORS": str(self.folder / "none")}

    def kiln_run(self, *words, **options):
        return super().kiln_run(*words, env=self.env, **options)

    def test_devices(self):
        listing = self.kiln_run("devices", says="note: opencl: no OpenCL")
        self.assertRegex(listing, rf"(?m)^{BACKEND} 0: ")
        own = self.kiln_run("devices", *ON)
        self.assertEqual(set(re.findall(r"back end: (\w+)", own)), {BACKEND})
        for line in ("class: generic", r"features:.* int64", r"storage buffers: \d", "subgroup"):
            self.assertRegex(own, line)
        self.assertRegex(own, r"extensions: (GL|VK)_\w+ (GL|VK)_")

    def test_any(self):
        self.assert_same(self.compute(SAXPY, "--backend", "any", out="y", x=X, y=X), 3 * X)
        words = ("--backend", "any", "--device", "no such chip")
        self.refuse(f"\n{BACKEND}: no device matches", SAXPY, *words, out="y", x=X, y=X)
        self.kiln_run(SAXPY, "--plan", "--backend", "metal", status=2, says="any")

    def test_any_tells_what_it_took(self):
        words = (SAXPY, "--set", "x=4", "--set", "y=4", "--backend", "any")
        if BACKEND == "gles":
            self.env["KILN_VULKAN_LIBRARY"] = "absent.so"
        for action in ("--plan", "--bench"):
            self.kiln_run(*words, action, says=f"note: took {BACKEND}, on ")

    def test_a_device_as_it_is_listed(self):
        device = ("--device", f"{BACKEND} 0")
        for words in ((), ON, ("--backend", "any")):
            self.assert_same(self.compute(SAXPY, *device, *words, out="y", x=X, y=X), 3 * X)
        self.refuse("does not go with", SAXPY, *device, "--backend", "opencl", out="y", x=X, y=X)

    def test_a_variant_that_was_left_out(self):
        jumps = "variants: [{name: jumps, body: 'goto end; end: args.dst.Write(1.0f, i);'}]\n"
        words = (self.write("jump.yaml", SLOW + jumps), *ON, "--set", "x=32", "--plan")
        says = f"no variant named jumps was generated for the back end {BACKEND}; there are: def"
        self.kiln_run(*words, "--variant", "jumps", status=1, says=says)

    def test_software_has_the_processors(self):
        self.assertIn(f"compute units: {os.cpu_count()}\n", self.kiln_run("devices", *ON))

    def test_explicit_fp16(self):
        def has_it():
            listing = self.kiln_run("devices", *ON)
            return [bool(re.search(line, listing)) for line in ("traits:.*fp16", "tures:.* fp16")]

        trait, feature = has_it()
        self.assertEqual(trait, feature)
        for name in ("EXT_shader_explicit_arithmetic_types_float16", "NV_gpu_shader5"):
            if BACKEND == "gles":
                self.env["MESA_EXTENSION_OVERRIDE"] = f"+GL_{name}"
                self.assertEqual(has_it(), [True, False])

    def test_bench(self):
        words = (SAXPY, *ON, *self.inputs({"x": X, "y": X}), "--out", "y=y.npy", "--bench")
        report = r"device us .*\n.*100\.0%  saxpy: .*\n.* copied: .*\nmedian [\d.]+ us\n\Z"
        self.assertRegex(self.kiln_run(*words), report)
        self.assert_same(np.load(self.folder / "y.npy"), 3 * X)

    @unittest.skipUnless(BACKEND == "gles", "only Mesa's GLES can hide its timer")
    def test_bench_with_no_timer(self):
        self.env["MESA_EXTENSION_OVERRIDE"] = "-GL_EXT_disjoint_timer_query"
        report = self.kiln_run(EDGES, *ON, "--set", "image=64x64x3", "--bench", "--unfused")
        self.assertRegex(report, r"\AThis driver has no timer.*\n +host us")
        times = re.findall(r"(?m)^ *([\d.]+) +[\d.]+%", report)
        self.assertTrue(len(times) > 1 and all(float(time) > 0 for time in times), report)

    def test_compare(self):
        image = np.linspace(0, 1, 8 * 8 * 3, dtype=np.float32).reshape(8, 8, 3)
        words = (EDGES, *ON, *self.inputs({"image": image}), "--compare", "--precision", "mixed")
        errors = re.findall(r"(?m)^ *(\d\.\de-\d+) .* half ", self.kiln_run(*words))
        self.assertTrue(errors and all(0 < float(error) < 0.01 for error in errors), errors)

    def test_tuning(self):
        words = (self.write("slow.yaml", SLOW), *ON, "--set", "x=256", "--plan")
        self.assertNotIn("turns=1", self.kiln_run(*words))
        self.kiln_run(*words, "--tune")
        path, other = self.folder / "tuning.yaml", "vulkan" if BACKEND == "gles" else "gles"
        path.write_text(path.read_text().replace(f"backend: {BACKEND}", f"backend: {other}"))
        self.assertNotIn("turns=1", self.kiln_run(*words, "--tuning", "tuning.yaml"))
        self.kiln_run(*words, "--tune")
        self.assertEqual(re.findall(r"backend: (\w+)", path.read_text()), [other, BACKEND])
        self.assertRegex(self.kiln_run(*words, "--tuning", "tuning.yaml"), r"turns=1\b")

    def test_tuning_a_pipeline(self):
        self.kiln_run(
            EDGES, *ON, "--set", "image=16x16x3", "--tune", "--budget", "1", says="step 1"
        )
        self.assertIn("class: generic", (self.folder / "tuning.yaml").read_text())


if __name__ == "__main__":
    unittest.main()
