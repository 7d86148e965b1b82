"""Max and average pooling."""

import itertools
import unittest

import harness
import numpy as np
from harness import View, check, rand, refuses, sweep


def pooled(x, kernel, strides=(), pads=(), dilations=(), ceil_mode=False, count_include_pad=None):
    """Maxima, or means if `count_include_pad` is given. Windows are listed, not counted."""
    rank = len(kernel)
    strides, dilations, pads = (
        strides or [1] * rank,
        dilations or [1] * rank,
        pads or [0] * rank * 2,
    )
    windows = []
    for axis, size in enumerate(x.shape[1:-1]):
        end, span = size + pads[rank + axis], (kernel[axis] - 1) * dilations[axis] + 1
        starts = list(range(-pads[axis], end - span + 1, strides[axis]))
        extra = starts[-1] + strides[axis]
        if ceil_mode and starts[-1] + span < end and extra < size:
            starts.append(extra)
        taps = [np.arange(start, min(start + span, end), dilations[axis]) for start in starts]
        windows.append([(t[(t >= 0) & (t < size)], len(t)) for t in taps])
    out = np.zeros((x.shape[0], *map(len, windows), x.shape[-1]), x.dtype)
    for place in np.ndindex(out.shape[1:-1]):
        inside, padded = zip(*(windows[axis][i] for axis, i in enumerate(place)))
        values = x[(slice(None), *np.ix_(*inside))].reshape(x.shape[0], -1, x.shape[-1])
        if count_include_pad is None:
            result = values.max(1)
        else:
            result = values.sum(1, "f8") / (
                np.prod(padded) if count_include_pad else values.shape[1]
            )
        out[(slice(None), *place)] = result
    return out


CASES = [
    ((2, 9, 3), {"kernel": [2]}),
    ((3, 10, 1), {"kernel": [3], "strides": [2], "pads": [1, 0], "dilations": [2]}),
    ((2, 1, 1, 4), {"kernel": [3, 3], "pads": [1, 1, 1, 1]}),
    ((2, 8, 7, 5), {"kernel": [3, 2], "strides": [2, 3], "pads": [1, 0, 1, 1]}),
    ((1, 5, 5, 2), {"kernel": [2, 2], "strides": [2, 2], "pads": [1, 1, 1, 1]}),
    ((2, 5, 6, 7, 6), {"kernel": [2, 3, 2], "strides": [2, 1, 2], "pads": [0, 1, 1, 1, 2, 0]}),
    ((1, 5, 6, 7, 1), {"kernel": [2, 2, 3], "dilations": [3, 2, 1]}),
]


class Pooling(unittest.TestCase):
    def test_padding_takes_no_part(self):
        x = rand(2, 7, 6, 5, low=-3, high=-1)
        window = {"kernel": [3, 3], "strides": [2, 2], "pads": [1, 1, 1, 1]}
        sweep("std/max_pool", src=x, **window, expect=pooled(x, **window), tol=0)
        sweep("std/average_pool", src=x, **window, expect=pooled(x, **window, count_include_pad=0))

    def test_windows(self):
        for (shape, window), ceil_mode in itertools.product(CASES, (False, True)):
            x, window = rand(*shape), {**window, "ceil_mode": ceil_mode}
            check("std/max_pool", src=x, **window, expect=pooled(x, **window), tol=0)
            for window["count_include_pad"] in (False, True):
                check("std/average_pool", src=x, **window, expect=pooled(x, **window), floor=1)

    def test_nan_views_and_bytes(self):
        x = rand(1, 4, 4, 3)
        x[0, 1, 1, 0], x[0, :, :, 1] = np.nan, -np.inf
        nchw = View(x, order=(0, 3, 1, 2))
        check("std/max_pool", src=nchw, dst=View(gap=1), kernel=[2, 2], expect=pooled(x, [2, 2]))
        x = rand(1, 6, 5, low=-128, high=-100, dtype=np.int8)
        check("std/max_pool", src=x, kernel=[2], pads=[1, 1], expect=pooled(x, [2], pads=[1, 1]))

    def test_indices(self):
        """Each element is coded with its position, so that the largest code names the first."""
        for (shape, window), column_major in itertools.product(CASES, (False, True)):
            x, sizes = rand(*shape, low=-3, high=3, dtype=np.int8), shape[1:-1]
            count = np.prod(sizes)
            first = -pooled(x.astype(int) * count - np.arange(count).reshape(*sizes, 1), **window)
            place = np.unravel_index(first % count, sizes)
            expect = np.ravel_multi_index(place, sizes, order="CF"[column_major])
            args = {"column_major": column_major, **window}
            check("std/max_pool_indices", src=x, **args, expect=expect)
            planes = np.arange(shape[0] * shape[-1]).reshape(-1, *[1] * len(sizes), shape[-1])
            args |= {"src": x.astype("f4"), "among_planes": True, "dst": View(dtype="i8")}
            check("std/max_pool_indices", **args, expect=expect + planes * count)

    def test_indices_of_nan_infinity_and_padding(self):
        x = np.float32([-np.inf, -np.inf, 1, np.nan, np.nan, np.nan]).reshape(1, 6, 1)
        window = {"kernel": [2], "strides": [2], "pads": [2, 0]}
        sweep("std/max_pool_indices", src=x, **window, expect=np.int32([[[-1], [0], [3], [4]]]))

    def test_an_empty_batch(self):
        x = np.zeros((0, 4, 3), "f4")
        check("std/max_pool", src=x, kernel=[2], expect=np.zeros((0, 3, 3), "f4"))

    def test_refusals(self):
        x = rand(1, 4, 4, 3)
        refuses("std/max_pool", "kernel must hold", src=x, kernel=[2])
        refuses("std/max_pool", "strides must be", src=x, kernel=[2, 2], strides=[1, 0])
        refuses("std/max_pool", "pads must be", src=x, kernel=[2, 2], pads=[1, 1])
        refuses("std/average_pool", "larger than the padded input", src=x, kernel=[5, 1])


if __name__ == "__main__":
    harness.main()
