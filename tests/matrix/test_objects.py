"""Buffers, textures, owned and custom memory, grids, and a user's own object."""

import harness
import numpy as np
from harness import View, rand
from matrix import CHECKING_VALUES, DENSE, Case, op


def objects(name):
    return op("objects", name)


class Buffers(Case):
    def test_address_spaces(self):
        src, table = rand(21), rand(5)
        expect = np.pad(src, (0, 3)).reshape(3, 8)[:, ::-1].ravel()[:21] * np.resize(table, 21)
        args = {"src": View(src, offset=3), "table": View(table, offset=1)}
        self.across(objects("spaces"), expect, among=DENSE, **args)

    def test_vector_elements(self):
        pairs, halves = rand(3, 2, low=-300, high=300, dtype="i2"), rand(3, 8)
        expect = (halves[:, ::2] + halves[:, 1::2] * np.tile(pairs, 2)).ravel()
        args = {"pairs": View(pairs, offset=2), "halves": View(halves, offset=8)}
        self.across(objects("vectors"), expect, among=DENSE, **args)

    def test_linear(self):
        src, bias = rand(2, 3, 6), rand(6)
        sums = np.repeat([bias[:4].sum(), bias[4:].sum()], [4, 2])
        expect = {"dst": src + sums + 2, "doubled": 2 * bias}
        self.across(objects("biases"), expect, src=src, bias=bias)

    def test_custom(self):
        lines = np.array([[5, 7], [-1, 3], [10, -4]], "i4")
        self.across(objects("custom"), [5, 2, 2], sample=1, among=DENSE, lines=lines)

    def test_grid_of_six_axes(self):
        self.across(objects("six_axes"), np.arange(180), sample=2, among=DENSE)


class Owned(Case):
    def test_every_kind(self):
        self.require("images")
        src = rand(3, 4, 5)
        y, x, c = np.indices(src.shape)
        palette = np.array([[[1, 2, 3, 4], [5, 6, 7, 8]], [[-1, -2, -3, -4], [0, 9, 0, 9]]])
        expect = src * np.array([3, -1, 4])[x % 3] + np.array([0.5, 0.25])[y % 2]
        expect += (c + 1) * (6 - c) + palette[y % 2, x % 2, c % 4]
        expect[0, :2] += np.arange(1, 11).reshape(2, 5)
        self.across(objects("owned"), expect, src=src)


class Textures(Case):
    def setUp(self):
        self.require("images")

    def check_texture(self, name, src, expect, dtype=None, sample=2):
        views = {"src": View(src, dtype=dtype), "dst": View(np.zeros_like(expect), dtype=dtype)}
        self.across(objects(name), expect, sample=sample, among=DENSE, **views)

    def test_2d(self):
        for dtype in ("f4", "f2", "u1", "i4"):
            src = rand(3, 5, 4, low=0, high=200, dtype=dtype)
            self.check_texture("turn_texture", src, src[::-1, ::-1].swapaxes(0, 1), dtype, 1)

    def test_layers_and_volumes(self):
        src = rand(2, 5, 12)
        expect = src.reshape(2, 5, 3, 4)[:, :, ::-1].reshape(src.shape)
        self.check_texture("layers_to_volume", src, expect)
        self.check_texture("volume_to_layers", src, expect + 5)

    def test_image_buffer(self):
        self.require("image_buffers")
        src = rand(1, 7, 4)
        self.check_texture("reverse_pixels", src, src[:, ::-1])


class Extensions(Case):
    def test_object_and_selector_in_lua(self):
        src, ring = rand(3, 4, 5), rand(3)
        y, x, _ = np.indices(src.shape)
        self.across(op("extended", "cycle"), src + ring[(x + y) % 3] + 12, src=src, ring=ring)


if CHECKING_VALUES:

    class Oclgrind(Case):
        def test_finds_each_kind_of_fault(self):
            reports = {
                "stray_read": "Invalid read",
                "race": "race",
                "uninitialised": "Uninitialized",
            }
            for name, report in reports.items():
                with self.assertRaisesRegex(AssertionError, report):
                    harness.run(op("faulty", name), src=rand(8))


if __name__ == "__main__":
    harness.main()
