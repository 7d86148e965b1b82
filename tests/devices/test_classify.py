"""`kiln classify`, whose path is in KILN, on public devices and on ones that it has not met."""

import csv
import os
import re
import subprocess
import unittest
from pathlib import Path


def run(*words):
    command = [os.environ["KILN"], "classify", *words]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=False)


def classify(name="", **strings):
    """The first line as `line`, and each "name: value" that follows it."""
    options = [f"--{key.replace('_', '-')}={value}" for key, value in strings.items()]
    result = run("--verbose", "--name", name, *options)
    assert result.returncode == 0, result.stderr
    first, *rest = result.stdout.splitlines()
    return {"line": first, **dict(line.strip().split(": ", 1) for line in rest if ": " in line)}


def qualcomm(compiler):
    return {"driver": f"OpenCL 3.0 QUALCOMM build: commit #1.2 Compiler {compiler}"}


class Identity(unittest.TestCase):
    def test_public_devices(self):
        lines = Path(__file__).with_name("devices.tsv").read_text(encoding="utf-8").splitlines()
        rows = list(csv.DictReader((x for x in lines if not x.startswith("#")), delimiter="\t"))
        self.assertGreater(len(rows), 80)
        for row in rows:
            with self.subTest(row["name"] or row["version"]):
                keys = ("platform", "name", "vendor", "version", "driver", "type")
                result = run(*(word for key in keys for word in (f"--{key}", row[key])))
                device_class, family, _model = result.stdout.split()
                self.assertEqual((device_class, family), (row["class"], row["family"] or "-"))

    def test_names(self):
        for name, line in {
            "QUALCOMM Adreno(TM) 619": "adreno adreno6xx 619",
            "adreno (tm) 642L": "adreno adreno6xx 642",
            "Turnip Adreno (TM) 740": "adreno adreno7xx 740",
            "Adreno 225": "adreno adreno2xx 225",
            "Adreno(TM) 830": "adreno adreno8xx 830",
            "Adreno(TM) 950": "adreno adreno8xx 950",
            "Adreno(TM) 1030": "adreno adreno8xx 1030",
            "Qualcomm(R) Adreno(TM) X3-90 GPU": "adreno adreno_x X3-90",
            "Qualcomm(R) Adreno(TM) 8cx Gen 3": "adreno - -",
            "Adreno 99999999999999999999": "adreno - -",
            "FD690": "adreno adreno6xx 690",
            "Mali-T760": "mali midgard T760",
            "Mali-G31": "mali bifrost G31",
            "Mali-G71 r0p0": "mali bifrost G71",
            "Mali-G72": "mali bifrost G72",
            "  mali-g57 mc2  ": "mali valhall g57",
            "Mali-G78AE": "mali valhall G78AE",
            "Mali-G310": "mali valhall G310",
            "Mali-G715-Immortalis MC11": "mali valhall G715",
            "Mali-G720": "mali gen5 G720",
            "Mali-G725": "mali gen5 G725",
            "Immortalis-G925": "mali gen5 G925",
            "Mali-G1-Premium MC8": "mali gen5 G1-Premium",
            "Mali-G2-Ultra": "mali gen5 G2-Ultra",
            "Mali-G830": "mali gen5 G830",
            "Mali-G52 (Panfrost)": "mali bifrost G52",
            "Mali-TXYZ": "mali - -",
            "PowerVR Rogue GE8320": "powervr - GE8320",
            "PowerVR D-Series DXT-48-1536 MC1": "powervr - DXT-48-1536",
            "Apple M1 Pro": "apple - M1-Pro",
            "Apple A12Z GPU": "apple - A12Z",
            "Apple M10 Max": "apple - M10-Max",
            "Intel(R) Arc(TM) A770 Graphics": "intel - Arc-A770",
            "Mesa Intel(R) Iris(R) Xe Graphics (RPL-P)": "intel - Iris-Xe",
            "gfx90a:sramecc+:xnack-": "amd - gfx90a",
            "AMD Radeon RX 7900 XTX (radeonsi, navi31)": "amd - Radeon-RX-7900-XTX",
            "NVIDIA GeForce RTX 4090": "nvidia - RTX-4090",
            "NVIDIA H100 80GB HBM3": "nvidia - H100-80GB-HBM3",
            "llvmpipe (LLVM 15.0.6, 256 bits)": "cpu - -",
            "Oclgrind Simulator": "generic - -",
            # Known names inside other words.
            "Somalia G52": "generic - -",
            "Intelligent Accelerator": "generic - -",
            "Pineapple M1": "generic - -",
            "Titanium Application Processor": "generic - -",
            "POWER9": "generic - -",
            "FD": "generic - -",
            "": "generic - -",
            "é" * 1000: "generic - -",
            "NVIDIA " + "x" * 1000: "nvidia - " + "x" * 63,
        }.items():
            with self.subTest(name):
                self.assertEqual(classify(name)["line"], line)

    def test_name_then_vendor_then_platform(self):
        for strings, reason in (
            ({"name": "Radeon", "vendor": "Intel", "platform": "NVIDIA"}, "amd, because its name"),
            ({"vendor": "Intel", "platform": "NVIDIA CUDA"}, "intel, because its vendor"),
            ({"vendor": "Armada", "platform": "NVIDIA CUDA"}, "nvidia, because its platform"),
            ({"version": "OpenCL 2.0 Adreno(TM) 630"}, "adreno, because its version"),
            ({"platform": "Apple"}, "generic, because no known vendor"),
            ({"name": "Apple M2", "type": "cpu"}, "cpu, because it is a CPU"),
            ({"name": "NVIDIA DLA", "type": "other"}, "generic, because it is neither"),
            ({"name": "Oclgrind Simulator", "type": "cpu"}, "generic, because it is a simulator"),
        ):
            self.assertIn(reason, classify(**strings)["class"])

    def test_model_in_the_language_version(self):
        device = classify("QUALCOMM Adreno(TM)", c_version="OpenCL C 2.0 Adreno(TM) 640")
        self.assertEqual((device["line"], device["OpenCL C"]), ("adreno adreno6xx 640", "2.0"))

    def test_usage(self):
        self.assertEqual(run("--name", "Mali-G76").stdout, "mali bifrost G76\n")
        for words in (["--type", "fpga"], ["--nmae", "x"], ["--name"], ["Mali"]):
            result = run(*words)
            self.assertEqual((result.returncode, result.stdout), (2, ""), words)


class Figures(unittest.TestCase):
    def check(self, key, prefix, expected):
        got = {model: classify(f"{prefix}{model}")[key].split()[0] for model in expected}
        self.assertEqual(got, {model: str(value) for model, value in expected.items()})

    def test_adreno(self):
        units = {305: 1, 330: 4, 418: 2, 512: 2, 619: 1, 650: 3, 690: 4, 750: 6, 825: 1, 840: 12}
        self.check("compute units", "Adreno ", units)
        waves = {"": 32, 330: 32, 405: 64, 540: 64, 619: 128, 740: 128, 830: 64}
        self.check("wave size", "Adreno ", waves | {"X1-85": 128, "X2-90": 64})
        self.check("half wave size", "Adreno ", {"": 16, 330: 16, 540: 32, 730: 64, 830: 64})
        registers = {540: "-", 618: 196608, 620: 131072, 640: 294912, 660: 131072, 730: 196608}
        self.check("registers", "Adreno ", registers | {"X1-45": 196608})
        self.check("max waves", "Adreno ", {540: "-", 630: 16, 640: 30})
        self.check("waves", "Adreno ", {540: 1, 630: 12, 640: 18, 650: 8})
        self.check("generation", "Adreno ", {"": "-", 330: 3, 750: 7, "X1-85": 7, 950: 9})

    def test_mali_waves(self):
        waves = {"T880": 1, "G51": 4, "G71": 4, "G72": 4, "G52": 8, "G76": 8}
        waves |= dict.fromkeys(["G57", "G68", "G310", "G615", "G720", "G1-Ultra"], 16)
        self.check("wave size", "Mali-", waves)

    def test_apple(self):
        units = {"A7": 4, "A8X": 8, "A10": 6, "A10X": 12, "A11": 3, "A12X": 7, "A12Z": 8, "A14": 4}
        units |= {"A19": 5, "A18 Pro": 6, "M1": 8, "M1 Pro": 16, "M1 Max": 32, "M1 Ultra": 64}
        units |= {"M5": 10, "M2 Pro": 19, "M3 Pro": 18, "M4 Max": 40, "M6 Pro": 20, "Other": 4}
        self.check("compute units", "Apple ", units)
        ladder = {"prefers_local_memory", "bionic", "simd_matmul", "fast_f32_matmul"}
        for model, traits in {
            "A8X": {"prefers_local_memory"},
            "A10": set(),
            "A13": {"bionic"},
            "M1 Max": {"bionic", "simd_matmul"},
            "M2": {"bionic", "simd_matmul", "fast_f32_matmul"},
        }.items():
            self.assertEqual(ladder & set(classify(f"Apple {model}")["traits"].split()), traits)

    def test_generations(self):
        mali = {"T604": 11, "T720": 12, "T880": 13, "G51": 21, "G52": 22, "G76": 23, "G77": 31}
        self.check("generation", "Mali-", mali | {"G68": 32, "LODX": 33, "G615": 34, "G620": 41})
        powervr = {"GM9446": 1, "AXE-1-16M": 2, "BXM-8-256": 6, "CXT-48": 9, "EXT-64": 10}
        self.check("generation", "PowerVR ", powervr)
        self.check("subgroup sizes", "PowerVR ", {"GE8300": 32, "BXE-4-32": 128})
        self.check("generation", "gfx", {"803": 8, "90a": 9, "1030": 10})
        self.check("wave size", "gfx", {"942": 64, "1100": 32})

    def test_flush_periods(self):
        periods = {"Adreno 620": 16, "Adreno 630": "-", "Mali-G78": 24, "PowerVR GM9446": 16}
        self.check("flush period", "", periods | {"PowerVR GE8320": 4, "GeForce": "-"})
        self.assertEqual(classify("Mali-G78", platform="clvk")["flush period"], "-")

    def test_limits_with_no_driver(self):
        device = classify()
        self.assertEqual(device["work-group"], "256 items within 256x256x64, 64 by default")
        self.assertEqual(device["allocation"], "134217728 bytes")
        self.assertEqual((device["2D image"], device["3D image"]), ("2048x2048", "256x256x256"))


class Quirks(unittest.TestCase):
    def test_each_has_its_bounds(self):
        def mali(name, release):
            return {"name": name, "version": f"OpenCL 3.0 v1.{release}-00eac0"}

        def adreno(model, compiler):
            return {"name": f"Adreno {model}", **qualcomm(compiler)}

        def pocl(driver):
            return {"platform": "Portable Computing Language", "driver": driver, "type": "cpu"}

        def powervr(driver):
            return {"name": "PowerVR BXM-8-256", "driver": driver}

        for quirk, has, has_not in (
            ("slow_border_sampler", "Adreno 304", "Adreno 405"),
            ("bad_event_times", "Adreno 330", "Adreno 430"),
            ("one_layer_arrays", "Adreno 540", "Adreno 605"),
            ("unlisted_3d_writes", "Adreno 430", "Adreno 505"),
            ("unlisted_3d_writes", "GeForce", {"name": "GeForce", "platform": "clvk"}),
            ("broken_driver", adreno(830, "E031.47.12.01"), adreno(830, "E031.47.18.13")),
            ("broken_driver", adreno(840, "E031.47.12.01"), adreno(750, "E031.47.12.01")),
            ("no_vector_broadcast", adreno(750, "E031.45.02.06"), adreno(750, "E031.47.00.00")),
            ("no_vector_broadcast", adreno("X1", "DX.16.05.00"), adreno("X1", "DX.18.05.00")),
            ("quantised_matmul_bug", adreno(740, "E031.42.23.11"), adreno(740, "E031.45.02.06")),
            ("flush_at_end", "Mali-G720", "Adreno 540"),
            ("late_compile", "Mali-T628", "PowerVR GE8320"),
            ("tuning_leaks", "Mali-G57", "Adreno 630"),
            ("kernel_pool_grows", "Mali-G76", "Mali-G77"),
            ("no_3d_images", "Mali-T880", "Mali-G31"),
            ("unlisted_dot8", "Mali-G76", "Mali-G760"),
            ("profiling_hangs", "Mali-T678", "Mali-T720"),
            ("profiling_aborts", mali("Mali-G78", "r50p0"), mali("Mali-G78", "r51p0")),
            ("profiling_aborts", mali("Mali-G715", "r49p1"), mali("Mali-G71", "r49p1")),
            ("batch_timing", "PowerVR BXT-32-1024", "PowerVR CXT-48-1536"),
            ("no_exhaustive_tuning", "PowerVR CXT-48-1536", "PowerVR BXT-32-1024"),
            ("inaccurate_fp16", "PowerVR Rogue GE8300", "PowerVR Rogue GM9446"),
            ("no_sub_buffer_images", powervr("23.2@6460340"), powervr("24.1@6554834")),
            ("no_sub_buffer_images", "Mali-G52", "Mali-G57"),
            ("no_sub_buffer_images", "Tesla T4", "Radeon"),
            ("serial_builds", "Oclgrind Simulator", "Tesla T4"),
            ("padded_local_size", "Tesla T4", "Radeon"),
            ("no_image_tensors", "Samsung Xclipse 940", "Iris"),
            ("no_image_buffers", pocl("3.1+debian"), pocl("7.1")),
        ):
            for device, expected in ((has, True), (has_not, False)):
                with self.subTest(quirk, device=device):
                    strings = device if isinstance(device, dict) else {"name": device}
                    self.assertEqual(quirk in classify(**strings)["quirks"].split(), expected)


class Loader(unittest.TestCase):
    def test_the_android_advice_declares_each_library(self):
        root = Path(__file__).parents[2]
        tried = set(
            re.findall(
                r"lib[\w-]+\.so[.\d]*",
                (root / "runtime/backends/opencl/loader/library.c").read_text(),
            )
        )
        advice = (root / "docs/devices.md").read_text(encoding="utf-8")
        declared = re.findall(
            r'<uses-native-library android:name="(.*?)" android:required="false"', advice
        )
        self.assertIn("libOpenCL.so", tried)
        self.assertEqual(set(declared), tried)


class Templates(unittest.TestCase):
    def test_classes_agree_with_the_runtime(self):
        """The runtime's default must be among what is generated by default."""
        folder = Path(__file__).parents[2] / "templates/classes"
        names = ["Vivante", "llvmpipe", "GeForce", "Radeon", "Iris", "Apple M1", "Adreno 750"]
        devices = {d["line"].split()[0]: d for d in map(classify, [*names, "Mali-G78", "PowerVR"])}
        self.assertEqual(devices.keys(), {path.stem for path in folder.iterdir()})
        for name, device in devices.items():
            text = (folder / f"{name}.lua").read_text() + (folder / "generic.lua").read_text()
            self.assertEqual(
                device["storage"].split(",")[0], re.search(r'storage = "(\w+)"', text)[1]
            )
            self.assertIn(f'"{device["precision"]}"', re.search(r"precisions = {.*}", text)[0])


if __name__ == "__main__":
    unittest.main()
