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
        self.assertRegex(self.kiln_run(*words, "--tuning", "tuning.yaml"), r"turns=1\b")

    def test_tuning_a_pipeline(self):
        self.kiln_run(
            EDGES, *ON, "--set", "image=16x16x3", "--tune", "--budget", "1", says="step 1"
        )
        self.assertIn("class: generic", (self.folder / "tuning.yaml").read_text())


if __name__ == "__main__":
    unittest.main()
