"""`kiln classify`, whose path is in KILN, on what GLES and Vulkan call a device."""

import unittest

from test_classify import classify, run

# The classes are model-labelled.
NAMES = {
    "Adreno (TM) 740": "adreno adreno7xx 740",
    "FD630": "adreno adreno6xx 630",
    "Turnip Adreno (TM) 650": "adreno adreno6xx 650",
    "Qualcomm(R) Adreno(TM) X1-85 GPU": "adreno adreno_x X1-85",
    "Mali-T880": "mali midgard T880",
    "Mali-G57 (Panfrost)": "mali valhall G57",
    "Mali-G715-Immortalis MC11": "mali valhall G715",
    "Immortalis-G925 MC12": "mali gen5 G925",
    "PowerVR Rogue GE8320": "powervr - GE8320",
    "PowerVR B-Series BXM-8-256": "powervr - BXM-8-256",
    "Apple M1": "apple - M1",
    "Apple M2 Max (G14C B1)": "apple - M2-Max",
    "Mesa Intel(R) Xe Graphics (TGL GT2)": "intel - Xe",
    "Mesa DRI Intel(R) HD Graphics 620 (Kaby Lake GT2)": "intel - HD-620",
    "AMD Radeon RX 6800 (RADV NAVI21)": "amd - Radeon-RX-6800",
    "AMD Radeon RX 6800 (radeonsi, navi21, LLVM 15.0.6, DRM 3.49)": "amd - Radeon-RX-6800",
    "Samsung Xclipse 920": "amd - Xclipse-920",
    "NVIDIA H100 80GB HBM3/PCIe/SSE2": "nvidia - H100-80GB-HBM3",
    "NVIDIA GeForce RTX 3060 (NVK GA106)": "nvidia - RTX-3060",
    "NV134": "nvidia - NV134",
    "V3D 4.2": "generic - -",
    "": "generic - -",
}
WRAPPED = {
    "ANGLE (Qualcomm, Vulkan 1.0.61 (Adreno (TM) 506 (0x05000600)), Qualcomm-20.200.1259)": (
        "adreno adreno5xx 506"
    ),
    "ANGLE (Qualcomm, Vulkan 1.1.128 (Adreno (TM) 640 (0x0604": "adreno adreno6xx 640",
    "ANGLE (Samsung Xclipse 920) on Vulkan 1.1.179": "amd - Xclipse-920",
    "ANGLE (Intel, Mesa Intel(R) Xe Graphics (TGL GT2), OpenGL 4.6)": "intel - Xe",
    "ANGLE (Apple, ANGLE Metal Renderer: Apple M1 Pro, Unspecified Version)": "apple - M1-Pro",
    "ANGLE (NVIDIA, NVIDIA GeForce GTX 1080 Direct3D11 vs_5_0 ps_5_0, D3D11)": "nvidia - GTX-1080",
    "virgl (ANGLE (ARM, Mali-G78, OpenGL ES 3.2 v1.r32p1-01bet2-...)": "mali valhall G78",
    "virgl (Adreno (TM) 660)": "adreno adreno6xx 660",
    "zink (FD640)": "adreno adreno6xx 640",
    "zink Vulkan 1.3(Turnip Adreno (TM) 619 (MESA_TURNIP))": "adreno adreno6xx 619",
    "zink Vulkan 1.3(NVIDIA GeForce RTX 4090 (NVIDIA_PROPRIETARY))": "nvidia - RTX-4090",
    "D3D12 (AMD Radeon RX 6800)": "amd - Radeon-RX-6800",
    "Microsoft Direct3D12 (Qualcomm(R) Adreno(TM) X1-85 GPU)": "adreno adreno_x X1-85",
    "Virtio-GPU Venus (Intel(R) Arc(tm) A770 Graphics (DG2))": "intel - Arc-A770",
    "Android Emulator OpenGL ES Translator (NVIDIA T4/PCIe/SSE2)": "nvidia - T4",
    "ANGLE (" * 200: "generic - -",
    "zink (NVIDIA " + "x" * 1000: "nvidia - " + "x" * 63,
}


class Renderers(unittest.TestCase):
    def test_names(self):
        for name, line in (NAMES | WRAPPED).items():
            with self.subTest(name):
                device = classify(name, backend="gles")
                self.assertEqual(device["line"], line)
                self.assertEqual("layered" in device["traits"].split(), name in WRAPPED)

    def test_software(self):
        for name in (
            "llvmpipe (LLVM 15.0.6, 256 bits)",
            "softpipe",
            "zink (llvmpipe (LLVM 15.0.6, 256 bits))",
            "ANGLE (Google, Vulkan 1.3.0 (SwiftShader Device (Subzero) (0x0000C0DE)), SwiftShader)",
        ):
            device = classify(name, backend="gles", vendor="Google Inc. (NVIDIA)")
            self.assertEqual((device["line"], device["type"]), ("generic - -", "cpu"), name)

    def test_ids(self):
        for ids, line in {
            ("0x5143", "0x06040001"): "adreno adreno6xx 640",
            ("0x5143", "0x43050a01"): "adreno - -",
            ("0x13b5", "0x06040001"): "mali - -",
            ("0x1010", "0"): "powervr - -",
            ("0x106b", "0"): "apple - -",
            ("4318", "0"): "nvidia - -",
            ("0x1002", "0"): "amd - -",
            ("0x8086", "0"): "intel - -",
            ("0x14e4", "0"): "generic - -",
        }.items():
            device = classify(backend="vulkan", vendor_id=ids[0], device_id=ids[1])
            self.assertEqual(device["line"], line, ids)
        named = classify("Adreno (TM) 619", backend="vulkan", device_id="0x06010500")
        self.assertEqual(named["model"], "619")
        for bad in ("nvidia", "", "0x100000000", "-1"):
            result = run("--backend", "vulkan", f"--vendor-id={bad}")
            self.assertEqual((result.returncode, result.stdout), (2, ""), bad)

    def test_the_model_is_opencls_but_not_the_quirks(self):
        for name in ("Adreno (TM) 540", "Mali-G76 MC4", "PowerVR Rogue GE8320", "Radeon RX 580"):
            opencl, vulkan = classify(name), classify(name, backend="vulkan")
            for key in ("line", "generation", "compute units", "wave size"):
                self.assertEqual(vulkan[key], opencl[key])
            self.assertNotEqual(opencl["quirks"], "-")
            self.assertEqual(vulkan["quirks"], "-")
            self.assertNotIn("pointers", vulkan["traits"])
            self.assertIn("image2d", vulkan["storages"].split())

    def test_versions(self):
        mali = classify("Mali-G78", backend="gles", version="OpenGL ES 3.2 v1.r32p1-01bet2")
        self.assertEqual((mali["OpenGL ES"], mali["driver release"]), ("3.2", "32.1.0"))
        self.assertEqual(classify(backend="vulkan", version="Vulkan 1.3.230")["Vulkan"], "1.3")


if __name__ == "__main__":
    unittest.main()
