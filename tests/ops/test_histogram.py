"""std/histogram must give OpenCV's counts exactly."""

import unittest

import harness
import numpy as np
from harness import Config, check, refuses, some, spec
from pictures import cv2, picture, pitched

CLASSES = ("cpu", "nvidia")
SHARES = """
kiln: 1
pipeline: shares
inputs:
  src: {type: tensor, of: uchar}
steps:
  - {op: std/histogram, with: {src: src, dst: counts}}
  - {op: std/cast, with: {src: counts, dst: {name: real, of: FLT}}}
  - {op: std/div, with: {a: real, b: src.height * src.width, dst: dst}}
outputs: [dst]
"""


def counts(src, bins=256, low=0, high=256):
    if src.ndim == 4:
        return np.stack([counts(frame, bins, low, high) for frame in src])
    each = [cv2.calcHist([src], [c], None, [bins], [low, high]) for c in range(src.shape[2])]
    return np.squeeze(each).astype("i4").reshape((src.shape[2], bins)[src.shape[2] == 1 :])


class Histogram(unittest.TestCase):
    def ran(self, variant, expect, device_class, **args):
        result = check("std/histogram", expect, Config(device_class), **args)
        if Config().resolved().storage == "dense":
            self.assertEqual(result.dispatches[0].variant, variant)

    def test_bytes(self):
        for channels in 1, 3, 4:
            for device_class in some(channels, *CLASSES):
                for shape in (19, 2101), (2, 3, 5), (0, 4):
                    src = picture(*shape, channels)
                    src[..., :5, :, :] = 255
                    expect = (
                        counts(src) if src.size else counts(np.zeros((1, 1, channels), "u1")) * 0
                    )
                    self.ran(f"bytes{channels}", expect, device_class, src=pitched(src))

    def test_bins_and_ranges(self):
        for device_class in some("ranges", *CLASSES):
            src, wide = picture(9, 301, 2), picture(2, 9, 301, 3, dtype="u2")
            self.ran("few_bins", counts(src), device_class, src=pitched(src, 1, 1))
            self.ran(
                "few_bins",
                counts(src, 7, 20, 148),
                device_class,
                src=src,
                bins=7,
                low=20.0,
                high=148.0,
            )
            self.ran("few_bins", counts(src, low=128), device_class, src=src, low=128.0)
            self.ran("few_bins", 0 * counts(src), device_class, src=src, low=300.0)
            self.ran("few_bins", counts(wide, high=65536), device_class, src=wide)
            for low in 0.0, -65536.0:
                expect = counts(wide, 65536, low, 65536)
                self.ran("default", expect, device_class, src=wide, bins=65536, low=low)

    def test_floats(self):
        src = harness.halves(9, 301, 1, low=-0.5, high=1.5)
        src[0, :3, 0] = 1, 0, -0.25
        expect = counts(src, 64, -0.25, 0.75), counts(src, high=1)
        expect[1][-1] += np.count_nonzero(src == 1)
        src[src > 1.25] = np.nan
        for device_class in some("floats", *CLASSES):
            self.ran("few_bins", expect[0], device_class, src=src, bins=64, low=-0.25, high=0.75)
            self.ran("few_bins", expect[1], device_class, src=src)

    def test_each_run_starts_from_zero(self):
        with harness.kept("std/histogram") as again:
            for src in picture(2, 5, 40, 1):
                again(counts(src), src=src)

    def test_fuses(self):
        src = picture(8, 32, 1)
        result = check(spec(SHARES, "shares"), counts(src) / 256, src=src)
        self.assertEqual(len({dispatch.steps for dispatch in result.dispatches}), 1)

    def test_refusals(self):
        refuses("std/histogram", "a height, a width", src=picture(4, 4))
        refuses("std/histogram", "1 to 4 channels", src=picture(4, 4, 5))
        refuses("std/histogram", "bins must be", src=picture(4, 4, 1), bins=0)
        refuses("std/histogram", "above low", src=picture(4, 4, 1), low=5.0, high=5.0)


if __name__ == "__main__":
    harness.main()
