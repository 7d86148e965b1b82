"""Each element type, the quantised names, scalars, and what templates know of types."""

import harness
import numpy as np
from harness import View, rand
from matrix import DENSE, WIDE, Case, op

SHAPE = (2, 2, 3, 5)


def types(name):
    return op("types", name)


def extremes(dtype):
    return np.resize(harness.integers(dtype), SHAPE)


def shifted(values):
    return np.pad(values, [(0, 0), (0, 0), (1, 0), (0, 0)])[:, :, :-1]


class Elements(Case):
    def test_integers(self):
        for dtype in harness.INTEGERS:
            src = extremes(dtype)
            # No image has 64-bit channels.
            among = {"storages": ["dense", "buffer"], **WIDE} if src.itemsize == 8 else None
            self.across(types("shift"), shifted(src), sample=2, among=among, src=src)

    def test_floats_whatever_the_precision(self):
        for src in (rand(*SHAPE) * np.float32(1e6 + 1), rand(*SHAPE, dtype="f2")):
            self.across(types("shift"), shifted(src), tol=0, src=View(src, dtype=src.dtype))

    def test_conversions(self):
        for dtype in ("i1", "u2"):
            src = extremes(dtype)
            self.across(types("widen"), 3 * src.astype("i4"), sample=2, src=src)

    def test_scalars(self):
        whole = {"a": -128, "b": 255, "c": -32768, "d": 65535, "e": -(2**31), "u": 2**32 - 1}
        whole |= {"l": -(2**40) - 3, "m": 2**62 + 2**31 + 1, "yes": 1}
        expect = {"whole": list(whole.values()), "real": [1.5, np.float32(0.1), -0.375, -0.5625]}
        args = {"h": 1.5, "f": 0.1, "g": -0.375, **whole}
        self.across(types("scalars"), expect, sample=None, among=DENSE, tol=0, **args)


class Quantised(Case):
    def test_asymmetric(self):
        for name, dtype in (("qasymm8", "u1"), ("qasymm8_signed", "i1"), ("qasymm16", "u2")):
            src = extremes(dtype)
            args = {"src": src, "src_scale": 0.125, "src_zero_point": 100}
            self.across(types(f"from_{name}"), (src.astype("f8") - 100) / 8, sample=1, **args)

    def test_symmetric(self):
        for name, dtype in (("qsymm8", "i1"), ("qsymm16", "i2")):
            src = extremes(dtype)
            self.across(types(f"from_{name}"), src / 4, sample=1, src=src, src_scale=0.25)

    def test_per_channel(self):
        src, scale = extremes("i1"), rand(SHAPE[-1])
        self.across(
            types("from_qsymm8_per_channel"), src * scale, sample=2, src=src, src_scale=scale
        )

    def test_output(self):
        src = harness.halves(*SHAPE)
        expect = np.clip(np.rint(src * 128) + 100, 0, 255).astype("u1")
        self.across(
            types("to_qasymm8"), expect, sample=2, src=src, dst_scale=1 / 128, dst_zero_point=100
        )


class Knowledge(Case):
    def test_type_maps(self):
        expect = [2, 1, 1, 8] * 2 + [4, 1, 2, 16] * 2 + [8, 1, 4, 32] * 2
        self.across(types("type_maps"), expect, sample=1, among=DENSE)

    def test_rules(self):
        hints, winograd = [1, 3, 2, 8], [1, 1, 0, 1, 0, 0]
        for name, widths in (("mali", [4, 16, 2]), ("cpu", [16, 16, 8])):
            among = {"classes": [name], **DENSE}
            self.across(types("rules"), widths + hints + winograd, sample=1, among=among)


if __name__ == "__main__":
    harness.main()
