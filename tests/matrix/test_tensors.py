"""Each selector of a tensor."""

import harness
import numpy as np
from harness import View, rand
from matrix import DENSE, Case, op


def tensors(name):
    return op("tensors", name)


def slices(values):
    """With the channels as (slices, 4), padded with zeros."""
    lanes = [(0, 0)] * (values.ndim - 1) + [(0, -values.shape[-1] % 4)]
    return np.pad(values, lanes).reshape(*values.shape[:-1], -1, 4)


def moved(values, axis, by):
    """Element i takes that of i + by, or zero."""
    padded = np.pad(
        values, [(1, 1) if i == axis % values.ndim else (0, 0) for i in range(values.ndim)]
    )
    return np.take(padded, np.arange(values.shape[axis]) + 1 + by, axis)


def blur(values):
    values = values.astype("f8")
    return sum(moved(moved(values, -3, dy), -2, dx) for dy in (-1, 0, 1) for dx in (-1, 0, 1)) / 9


def resample(values, maps):
    """`maps` gives, by axis, the scale and offset from a position to where it reads."""
    linear = nearest = values.astype("f8")
    for axis, (scale, offset) in maps.items():
        places = np.arange(values.shape[axis])
        at = scale * places + offset
        linear = np.apply_along_axis(lambda row, a=at, p=places: np.interp(a, p, row), axis, linear)
        nearest = np.take(nearest, np.floor(at).astype(int), axis, mode="clip")
    return {"dst": linear, "nearest": nearest}


class Blur(Case):
    def test_one_answer_everywhere(self):
        src = rand(2, 5, 7, 6)
        self.across(tensors("blur"), blur(src), sample=None, src=src)

    def test_small_and_whole_shapes(self):
        for shape in ((1, 1, 1), (3, 1, 2), (2, 9, 3), (3, 2, 4, 8)):
            src = rand(*shape)
            self.across(tensors("blur"), blur(src), sample=7, src=src)

    def test_images_of_fewer_channels(self):
        among = {"classes": ["generic"], "storages": ["single_image2d"]}
        for channels in (1, 2, 3):
            src = rand(3, 5, channels)
            self.across(tensors("blur"), blur(src), sample=None, among=among, src=src)

    def test_views(self):
        src = rand(2, 3, 5, 8)
        for layout in ({"offset": 1}, {"gap": 3}, {"offset": 4, "gap": 4}, {"order": (0, 3, 1, 2)}):
            views = {"src": View(src, **layout), "dst": View(**layout)}
            self.across(tensors("blur"), blur(src), among=DENSE, **views)


class Selectors(Case):
    def test_hwc(self):
        src = rand(3, 4, 5)
        self.across(tensors("mirror"), src[::-1, ::-1] + 1, src=src)

    def test_zero_past_every_edge(self):
        src = rand(2, 3, 2, 4, 9)
        total = sum(moved(slices(src), axis, by) for axis in range(5) for by in (-1, 1))
        expect = total.reshape(2, 3, 2, 4, 12)[..., :9]
        self.across(tensors("neighbours"), expect, sample=7, src=src)

    def test_sizes(self):
        self.across(tensors("sizes"), [2, 3, 4, 5, 9, 3], src=rand(2, 3, 4, 5, 9))
        self.across(tensors("sizes"), [1, 1, 1, 7, 1, 1], src=rand(7, 1))

    def test_sampling(self):
        maps = {-2: (1.25, -1), -3: (0.75, -0.5)}
        src = rand(2, 4, 7, 5)
        self.across(tensors("sample"), resample(src, maps), src=src)
        src = rand(2, 3, 4, 7, 5)
        self.across(tensors("sample_5d"), resample(src, {**maps, -4: (1.5, -0.25)}), src=src)

    def test_per_channel(self):
        src = rand(2, 2, 3, 7)
        self.across(tensors("reverse_channels"), src[..., ::-1], tol=0, src=src)
        self.across(tensors("negate_channels"), -src, sample=2, among=DENSE, tol=0, src=src)

    def test_addresses(self):
        src = rand(2, 3, 5, 6)
        self.across(tensors("walk"), 2 * src, tol=0, src=src)

    def test_pointers(self):
        src, first = rand(3, 8), rand(2)
        args = {"src": src, "first": View(first, offset=3)}
        self.across(tensors("pointers"), src[:, ::-1] + first[0], among=DENSE, **args)

    def test_arguments_are_evaluated_once(self):
        src, columns = rand(2, 3, 4, 5), np.array([2, -1, 0, 3], "i4")
        expect = src[:, :, columns] * (columns >= 0)[:, None] + len("args.src") + 1 + 3
        self.across(tensors("side_effects"), expect, src=src, columns=columns)

    def test_optional(self):
        src, extra = rand(2, 3, 5), rand(2, 3, 5)
        self.across(tensors("optional"), src - extra, src=src, extra=extra)
        self.across(tensors("optional"), src, src=src)

    def test_read_write(self):
        src, total = rand(2, 3, 5), rand(2, 3, 5)
        among = {"storages": ["dense", "buffer"]}
        self.across(tensors("accumulate"), src + total, among=among, src=src, total=total)

    def test_read_write_images(self):
        self.require("read_write_images")
        src, total = rand(2, 3, 5), rand(2, 3, 5)
        among = {"storages": [name for name in harness.STORAGES if "image" in name]}
        self.across(tensors("accumulate"), src + total, sample=2, among=among, src=src, total=total)

    def test_linked_code(self):
        src, bias = rand(2, 3, 5, 8), rand(5, 1)
        b, y, x, c = np.indices(src.shape)
        place = bias + x - y + c // 4 - b
        expect = -2 * blur(0.5 * blur(src) + place) + place
        self.across(tensors("chain"), expect, sample=2, tol=4, src=src, bias=bias)


if __name__ == "__main__":
    harness.main()
