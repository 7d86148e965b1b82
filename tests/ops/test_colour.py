"""Colour ops and demosaic, against OpenCV, or against a formula in float64 where it has none."""

import itertools
import os
import unittest

import colour_formulas as formulas
import harness
import numpy as np
from colour_formulas import planes
from harness import Config, View, rand, refuses, some, spec
from pictures import cv2, near, picture, pitched, white

ROUNDED = 0.52  # Steps from an exact result, with room for the errors of floats at 16 bits.
TYPES = ("u1", "u2", "f4")
# Long runs for CPUs and for GPUs, each with a ragged end; rows on words alone; rows anywhere.
LAYOUTS = (("cpu", 1, 1), ("nvidia", 16, 0), ("mali", 4, 4), ("amd", 1, 1))
BAYER = ("RGGB", "GRBG", "GBRG", "BGGR")


class Layout:
    """A class, and how its pictures lie."""

    def __init__(self, device_class, multiple, offset):
        self.on, self.multiple, self.offset = Config(device_class), multiple, offset

    def near(self, op, expect, within=0, **args):
        outputs = expect if isinstance(expect, dict) else ["dst"]
        for name, value in (args | dict.fromkeys(outputs)).items():
            if name not in ("table", "matrix", "offset") and not np.isscalar(value):
                args[name] = pitched(value, self.multiple, self.offset)
        result = near(op, expect, within, self.on, **args)
        if self.multiple > 1 and self.on.resolved().storage == "dense":
            assert "packed" in result.dispatches[0].variant, result.dispatches
        return result


def cases(key):
    """Bytes in one layout, and another type in another; or under KILN_TEST_ALL all in each."""
    if harness.EVERYTHING:
        return [(dtype, Layout(*each)) for dtype in TYPES for each in LAYOUTS]
    layouts = [Layout(*each) for each in some(key, *LAYOUTS, count=2)]
    return zip(("u1", *some(key, *TYPES[1:])), layouts, strict=True)


def converted(src, code):
    return np.atleast_3d(cv2.cvtColor(src, getattr(cv2, f"COLOR_{code}")))


def keeping_alpha(colours, src):
    return np.concatenate([colours[..., :3], src[..., 3:]], -1)


def with_alpha(colours, dtype):
    return keeping_alpha(colours, np.full((*colours.shape[:-1], 4), white(dtype)))


class Channels(unittest.TestCase):
    def agree(self, op, code, given, within=0, **args):
        for dtype, layout in cases(op + code):
            src = picture(5, 37, given, dtype=dtype)
            layout.near(f"std/{op}", converted(src, code), within, src=src, **args)

    def test_to_gray(self):
        self.agree("rgb_to_gray", "RGB2GRAY", 3, within=2)
        self.agree("bgr_to_gray", "BGRA2GRAY", 4, within=2)
        src = picture(2, 5, 37, 3)
        near("std/rgb_to_gray", src @ np.array([[0.299], [0.587], [0.114]]), ROUNDED, src=src)

    def test_from_gray(self):
        self.agree("gray_to_rgb", "GRAY2RGB", 1)
        self.agree("gray_to_rgb", "GRAY2RGBA", 1, channels=4)

    def test_alpha(self):
        self.agree("rgb_to_rgba", "RGB2RGBA", 3)
        self.agree("rgb_to_rgba", "RGB2BGRA", 3, swap=True)
        self.agree("rgba_to_rgb", "RGBA2RGB", 4)
        self.agree("rgba_to_rgb", "RGBA2BGR", 4, swap=True)

    def test_swap(self):
        self.agree("rgb_to_bgr", "RGB2BGR", 3)
        self.agree("bgr_to_rgb", "BGRA2RGBA", 4)


class Yuv(unittest.TestCase):
    FORMS = ("nv12", "nv21", "i420")
    OPTIONS = tuple(itertools.product((601, 709), (False, True), (False, True)))

    def test_defaults_are_opencvs(self):
        luma, chroma, rgb = picture(6, 38, 1), picture(3, 19, 2), picture(6, 38, 3)
        frame = converted(rgb, "RGB2YUV_I420").ravel()
        made = frame[:228].reshape(6, 38, 1), frame[228:].reshape(2, 3, 19).transpose(1, 2, 0)
        for form in self.FORMS:
            given = planes(form, luma, chroma)
            whole = np.concatenate([plane.ravel() for plane in given.values()]).reshape(9, 38)
            near(f"std/{form}_to_rgb", converted(whole, f"YUV2RGB_{form.upper()}"), 1, **given)
            near(f"std/rgb_to_{form}", planes(form, *made), 1, src=rgb)

    def test_to_rgb(self):
        for form in self.FORMS:
            for (dtype, layout), channels in zip(cases(form), itertools.cycle((3, 4, 4, 3, 3))):
                luma, chroma = picture(2, 5, 37, 1, dtype=dtype), picture(2, 3, 19, 2, dtype=dtype)
                for standard, full_range, bgr in self.OPTIONS:
                    options = {"standard": standard, "full_range": full_range}
                    rgb = formulas.yuv_to_rgb(luma, chroma, **options)[..., :: -1 if bgr else 1]
                    expect = with_alpha(rgb, dtype)[..., :channels]
                    given = planes(form, luma, chroma) | {"bgr": bgr, "channels": channels}
                    layout.near(f"std/{form}_to_rgb", expect, ROUNDED, **given, **options)

    def test_from_rgb(self):
        for form in self.FORMS:
            for (dtype, layout), channels in zip(
                cases(f"to {form}"), itertools.cycle((3, 4, 4, 3, 3))
            ):
                src = picture(2, 5, 37, channels, dtype=dtype)
                src[0, :2, :2, :3] = 0, 0, white(dtype)  # In full range its chroma saturates.
                for (standard, full_range, bgr), average in itertools.product(self.OPTIONS, (0, 1)):
                    options = {"standard": standard, "full_range": full_range, "average": average}
                    yuv = formulas.rgb_to_yuv(src[..., 2::-1] if bgr else src, **options)
                    expect = planes(form, *yuv)
                    layout.near(f"std/rgb_to_{form}", expect, ROUNDED, src=src, bgr=bgr, **options)

    def test_one_pixel_and_none(self):
        for height, width in (1, 1), (0, 4):
            luma, chroma = picture(height, width, 1), picture(height, (width + 1) // 2, 2)
            expect = formulas.yuv_to_rgb(luma, chroma)
            near("std/nv12_to_rgb", expect, ROUNDED, luma=luma, chroma=chroma)


class Demosaic(unittest.TestCase):
    def test_every_pattern(self):
        for dtype, layout in cases("demosaic"):
            for shape, pattern in itertools.product(((3, 3), (6, 32), (7, 33), (4, 38)), range(4)):
                raw = picture(*shape, 1, dtype="u2" if dtype == "f4" else dtype)
                order = "BGR" if shape[0] % 2 else "RGB"
                expect = converted(raw, f"Bayer{BAYER[pattern]}2{order}")
                if dtype == "f4":  # OpenCV has no floats here.
                    raw, expect = raw / np.float32(65535), expect / 65535
                layout.near("std/demosaic", expect, src=raw, pattern=pattern, bgr=order == "BGR")


class Maps(unittest.TestCase):
    def test_color_matrix(self):
        for (dtype, layout), channels in zip(cases("matrix"), itertools.cycle((3, 4, 4, 3, 3))):
            src, matrix = picture(5, 37, channels, dtype=dtype), rand(3, 3, low=-0.6, high=1)
            offset = rand(3, low=-0.2, high=0.2) * white(dtype)
            mapped = cv2.transform(src[..., :3].copy(), np.column_stack([matrix, offset]))
            args = {"src": src, "matrix": matrix.ravel(), "offset": offset}
            layout.near("std/color_matrix", keeping_alpha(mapped, src), 1, **args)

    def test_srgb(self):
        on_intel = os.environ.get("KILN_TEST_DRIVER") == "intel"
        deep = [(dtype, Layout("mali", 4, 4)) for dtype in TYPES[1:]]
        for name in "srgb_to_linear", "linear_to_srgb":
            counts = itertools.cycle((3, 4, 1, 3, 4))
            for (dtype, layout), channels in zip([*cases(name), *deep], counts):
                with self.subTest(name, dtype=dtype, on=layout.on.device_class):
                    if on_intel and dtype != "u1" and layout.on.device_class == "nvidia":
                        self.skipTest("NVIDIA's class needs closer native_ functions than Intel's")
                    src = picture(8, 37, channels, dtype=dtype)
                    src[0, :4, 0] = np.array([0, 0.002, 0.03, 1]) * white(dtype)
                    mapped = getattr(formulas, name)(src.astype("f8") / white(dtype)) * white(dtype)
                    layout.near(f"std/{name}", keeping_alpha(mapped, src), 0.6, src=src)

    def test_lut_of_bytes(self):
        for dtype, layout in cases("lut"):
            for channels, columns in (1, ()), (3, ()), (3, (3,)), (4, (4,)):
                src, table = picture(5, 37, channels), picture(256, *columns, dtype=dtype)
                expect = np.atleast_3d(cv2.LUT(src, table.reshape(256, 1, -1)))
                layout.near("std/lut", expect, src=src, table=table)

    def test_lut_of_any_shape_and_length(self):
        table = picture(1000)
        for shape in (3, 7), (4, 8), (2, 3, 5, 2):
            src = rand(*shape, low=0, high=1200, dtype="u2")
            near("std/lut", table[src.clip(0, 999)], src=src, table=table)

    def test_lut_interpolates_floats(self):
        src = harness.halves(5, 37, 3, low=-0.1, high=1.1)
        src[0, 0] = np.nan, np.inf, 1
        for table in picture(17, dtype="f4"), picture(17), picture(1):
            expect = np.interp(np.nan_to_num(src), np.linspace(0, 1, len(table)), table)
            near("std/lut", expect, ROUNDED, src=src, table=table)

    def test_lut3d(self):
        for (dtype, layout), channels in zip(cases("lut3d"), itertools.cycle((3, 4, 4, 3, 3))):
            src = picture(5, 37, channels, dtype=dtype)
            src[0, :3, :3] = np.array([[0, 0, 0], [1, 1, 1], [0.5, 0.5, 1]]) * white(dtype)
            for shape in (2, 2, 2, 3), (5, 5, 5, 4):
                table = picture(*shape, dtype="f4")
                mapped = formulas.tetrahedral(src[..., :3].astype("f8") / white(dtype), table)
                expect = keeping_alpha(mapped * white(dtype), src)
                layout.near("std/lut3d", expect, 0.55, src=src, table=View(table, dtype="f4"))


DEVELOP = """
kiln: 1
pipeline: develop
inputs:
  raw: {type: tensor, of: ushort}
  table: {type: tensor, of: uchar}
steps:
  - {op: std/demosaic, with: {src: raw, dst: camera}}
  - {op: std/color_matrix, with: {src: camera, matrix: [0, 0, 1, 0, 1, 0, 1, 0, 0], dst: swapped}}
  - {op: std/lut, with: {src: swapped, table: table, dst: dst}}
outputs: [dst]
"""
NORMALISE = """
kiln: 1
pipeline: normalise
inputs:
  luma: {type: tensor, of: uchar}
  chroma: {type: tensor, of: uchar}
  mean: {type: tensor, shape: [3]}
steps:
  - {op: std/nv12_to_rgb, with: {luma: luma, chroma: chroma, dst: rgb}}
  - {op: std/cast, with: {src: rgb, dst: {name: real, of: FLT}}}
  - {op: std/sub, with: {a: real, b: mean, dst: dst}}
outputs: [rgb, dst]
"""
FROM_IMAGES = """
kiln: 1
pipeline: from_images
inputs:
  luma: {type: tensor, storage: single_image2d}
  chroma: {type: tensor, storage: single_image2d}
steps:
  - {op: std/nv12_to_rgb, with: {luma: luma, chroma: chroma, dst: rgb}}
  - {op: std/srgb_to_linear, with: {src: rgb, dst: dst}}
outputs: [dst]
"""
TO_BYTES = """
kiln: 1
pipeline: to_bytes
inputs:
  src: {type: tensor}
steps:
  - {op: std/mul, with: {a: src, b: 255.0, dst: scaled}}
  - {op: std/rgb_to_bgr, with: {src: scaled, dst: swapped}}
  - {op: std/cast, with: {src: swapped, dst: {name: dst, of: uchar}}}
outputs: [dst]
"""


class Fusion(unittest.TestCase):
    def test_maps_join_a_demosaic_and_change_its_type(self):
        raw, table = picture(6, 37, 1, dtype="u2"), picture(65536)
        for _, layout in cases("develop"):
            expect = table[converted(raw, "BayerRGGB2BGR")]
            result = layout.near(spec(DEVELOP, "develop"), expect, raw=raw, table=table)
            self.assertEqual(len(result.dispatches), 1)

    def test_a_value_on_the_way_is_kept(self):
        given, mean = {"luma": picture(5, 40, 1), "chroma": picture(3, 20, 2)}, np.arange(3.0)
        for device_class in some("normalise", "cpu", "nvidia"):
            result = harness.run(
                spec(NORMALISE, "normalise"), Config(device_class), mean=mean, **given
            )
            rgb = result.outputs["rgb"]
            np.testing.assert_allclose(rgb, formulas.yuv_to_rgb(**given), rtol=0, atol=ROUNDED)
            np.testing.assert_array_equal(result.outputs["dst"], rgb - mean)
            self.assertEqual([d.variant for d in result.dispatches], ["packed3"])

    def test_a_chain_of_maps_is_packed(self):
        src = picture(5, 37, 3, dtype="f4")
        for _, layout in cases("to_bytes"):
            expect = (src[..., ::-1] * 255).astype("u1")
            result = layout.near(spec(TO_BYTES, "to_bytes"), expect, src=src)
            self.assertEqual(len(result.dispatches), 1)


class Forms(unittest.TestCase):
    def test_precisions_and_storages(self):
        luma, chroma = picture(5, 37, 1, dtype="f4"), picture(3, 19, 2, dtype="f4")
        rgb = picture(5, 37, 3, dtype="f4")
        yuv, bgr = planes("nv12", *formulas.rgb_to_yuv(rgb)), rgb[..., ::-1]
        halves = harness.configs("colour", 1, precisions=["mixed"], storages=["dense"])[-1:]
        for on in halves + harness.configs(
            "colour", 2, precisions=["mixed", "f16"], classes=["mali"]
        ):
            expect = formulas.yuv_to_rgb(luma, chroma)
            near(
                "std/nv12_to_rgb",
                expect,
                on=on,
                luma=pitched(luma),
                chroma=pitched(chroma),
                dst=pitched(),
            )
            near("std/rgb_to_nv12", yuv, on=on, src=pitched(rgb), luma=pitched(), chroma=pitched())
            near("std/rgb_to_bgr", bgr, on=on, src=pitched(rgb), dst=pitched())

    def test_images_in_and_dense_out(self):
        luma, chroma = picture(5, 37, 1, dtype="f4"), picture(3, 19, 2, dtype="f4")
        expect = formulas.srgb_to_linear(formulas.yuv_to_rgb(luma, chroma))
        result = near(spec(FROM_IMAGES, "from_images"), expect, luma=luma, chroma=chroma)
        self.assertEqual(len(result.dispatches), 1)

    def test_planar_views(self):
        src = picture(5, 37, 3)
        planar = View(src, order=(2, 0, 1))
        near("std/rgb_to_rgba", converted(src, "RGB2RGBA"), src=planar)

    def test_refusals(self):
        gray, rgb, chroma = picture(4, 6, 1), picture(4, 6, 3), picture(2, 3, 2)
        refuses("std/rgb_to_gray", "3 or 4 channels", src=gray)
        refuses("std/rgb_to_gray", "a height, a width", src=rgb[0])
        refuses("std/gray_to_rgb", "channels must be 3 or 4", src=gray, channels=2)
        refuses("std/nv12_to_rgb", "chroma", luma=gray, chroma=chroma[:, :2])
        refuses("std/nv12_to_rgb", "601 or 709", luma=gray, chroma=chroma, standard=1)
        refuses("std/demosaic", "at least 3 by 3", src=gray[:2])
        refuses("std/demosaic", "from 0 to 3", src=gray, pattern=4)
        refuses("std/lut", "[entries, C]", src=rgb, table=picture(256, 2))
        refuses("std/lut", "table is empty", src=rgb, table=picture(0))
        refuses("std/lut3d", "[N, N, N, 3]", src=rgb, table=picture(2, 2, 3, 3, dtype="f4"))


if __name__ == "__main__":
    harness.main()
