"""A picture is read rightly, or refused by name."""

import os
import struct
import unittest
import zlib

import numpy as np
from commands import CommandTest

PIXELS = np.random.default_rng(2).integers(0, 256, (9, 8, 3), np.uint8)
STORED = """\
kiln: 1
op: stored
args: {src: {type: tensor, of: ushort}}
elementwise: in_out_value = in_out_value;
"""


def png(pixels):
    """An RGB PNG of 8 or 16 bits."""

    def chunk(kind, data):
        return (
            struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        )

    height, width, _ = pixels.shape
    header = struct.pack(">IIBBBBB", width, height, 8 * pixels.itemsize, 2, 0, 0, 0)
    rows = zlib.compress(b"".join(b"\0" + row.tobytes() for row in pixels))
    return (
        b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", rows) + chunk(b"IEND", b"")
    )


def pnm(pixels, maxval, header="P{kind}\n{width} {height}\n{maxval}\n"):
    height, width, channels = pixels.shape
    text = header.format(kind=5 if channels == 1 else 6, width=width, height=height, maxval=maxval)
    return text.encode() + pixels.astype("u1" if maxval < 256 else ">u2").tobytes()


def tga(pixels, flags=0x20):
    """With no compression, from the top left."""
    height, width, _ = pixels.shape
    header = struct.pack("<2xB9xHHBB", 2, width, height, 24, flags)
    return header + pixels[..., ::-1].tobytes()


def gif(pixels):
    """A palette entry for each pixel, and codes of 8 bits: up to 126 pixels. It has no trailer."""
    height, width, _ = pixels.shape
    screen = b"GIF89a" + struct.pack("<HHB2x", width, height, 0x86)
    codes = bytes([128, *range(width * height), 129])
    frame = struct.pack("<c4xHHxBB", b",", width, height, 7, len(codes)) + codes + b"\0"
    return screen + pixels.tobytes().ljust(3 * 128, b"\0") + frame


@unittest.skipUnless(os.environ["KILN_PICTURES"] == "1", "built without stb")
class Pictures(CommandTest):
    def test_read_as_floats_from_0_to_1(self):
        for dtype, top in (("u1", 255), (">u2", 65535)):
            pixels = np.random.default_rng(1).integers(0, top, (3, 5, 3)).astype(dtype)
            (self.folder / "in.png").write_bytes(png(pixels))
            got = self.compute("std/neg", "--in", "src=in.png")
            self.assert_same(got, (pixels / -top).astype(np.float32))

    def test_written_clamped(self):
        values = np.array([[-1, 0, 0.2], [0.6, 1, 7]], np.float32)
        self.kiln_run("std/neg", *self.inputs({"src": -values}), "--out", "dst=grey.PNG")
        self.assertEqual((self.folder / "grey.PNG").read_bytes()[1:4], b"PNG")
        got = self.compute("std/neg", "--in", "src=grey.PNG")
        np.testing.assert_allclose(got, -values.clip(0, 1)[..., None], atol=1e-6)

    def test_a_shape_that_is_no_picture(self):
        words = ["std/neg", *self.inputs({"src": np.ones((2, 2, 5))}), "--out", "dst=out.png"]
        self.kiln_run(*words, status=1, says="1 to 4 channels")
        self.assertEqual(list(self.folder.glob("out*")), [])

    def test_nan_is_written_with_a_warning(self):
        words = ["std/neg", *self.inputs({"src": np.float32([[np.nan, 0]])}), "--out", "dst=o.png"]
        self.kiln_run(*words, says="o.png: 1 of 2 elements are NaN")

    def read(self, data, spec="std/copy"):
        (self.folder / "picture").write_bytes(data)
        return self.compute(spec, "--in", "src=picture")

    def refuse_picture(self, says, data):
        (self.folder / "picture").write_bytes(data)
        self.refuse(says, "std/copy", "--in", "src=picture")
        self.assertIn("error: picture: ", self.errors)

    def test_pnm_of_any_maxval(self):
        stored = self.write("stored.yaml", STORED)
        header = "P{kind} # 7 8\r\n{width}\t{height}\r\n#\n{maxval} "
        for maxval, channels in [(1, 1), (100, 3), (255, 1), (256, 1), (1023, 3), (65535, 1)]:
            with self.subTest(maxval=maxval):
                pixels = np.random.default_rng(3).integers(0, maxval + 1, (4, 5, channels))
                self.assert_same(self.read(pnm(pixels, maxval)), (pixels / maxval).astype("f4"))
                self.assert_same(
                    self.read(pnm(pixels, maxval, header), stored), pixels.astype("u2")
                )

    def test_whole_or_truncated_in_every_format(self):
        files = {"ppm": pnm(PIXELS, 255), "deep": pnm(PIXELS.astype(int) * 257, 65535)}
        files |= {"png": png(PIXELS), "plain tga": tga(PIXELS), "gif": gif(PIXELS)}
        for ending in ("bmp", "tga", "jpg"):
            self.kiln_run("std/copy", *self.inputs({"src": PIXELS}), "--out", f"dst=o.{ending}")
            files[ending] = (self.folder / f"o.{ending}").read_bytes()
        for name, data in files.items():
            with self.subTest(format=name):
                got = self.read(data)[..., :3] * 255
                np.testing.assert_allclose(got, PIXELS, atol=30 if name == "jpg" else 1e-4)
                for size in (len(data) // 2, len(data) - 1):
                    self.refuse_picture("truncated", data[:size])

    def test_pictures_of_one_pixel(self):
        pixel = PIXELS[:1, :1]
        for data in (pnm(pixel, 255), tga(pixel)):
            self.assert_same(self.read(data), (pixel / 255).astype("f4"))

    def test_a_gif_is_transparent_around_its_frame(self):
        data = bytearray(gif(PIXELS))
        data[6], data[11] = 10, 5  # A wider screen, and a background colour.
        expected = np.zeros((9, 10, 4))
        expected[:, :8, :3], expected[:, :8, 3] = PIXELS / 255, 1
        self.assert_same(self.read(data), expected.astype("f4"))

    def test_what_would_be_misread(self):
        palette = struct.pack("<xBBHHB4xHHBB", 1, 1, 2, 1, 24, 1, 1, 8, 0) + b"abc\2" + bytes(9)
        os2 = b"BM" + struct.pack("<I4xIIHHHH", 798, 794, 12, 1, 1, 1, 8) + bytes(772)
        for says, data in [
            ("above the maxval of 100", pnm(PIXELS, 100)),
            ("maxval above 0", pnm(PIXELS * 0, 0)),
            ("CRLF", pnm(PIXELS, 255, "P6\r\n{width} {height}\r\n{maxval}\r\n")),
            ("may follow the maxval", pnm(PIXELS, 255, "P6 {width} {height} {maxval}# ten\n")),
            ("max value > 65535", pnm(PIXELS, 65536)),
            ("binary PGM or PPM", b"P2\n1 1\n255\n7\n"),
            ("Radiance HDR", b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 1\n\x80\x80\x80\x90"),
            ("right to left", tga(PIXELS, 0x30)),
            ("palette does not start at 0", palette),
            ("OS/2", os2),
        ]:
            with self.subTest(says=says):
                self.refuse_picture(says, data)


if __name__ == "__main__":
    unittest.main()
