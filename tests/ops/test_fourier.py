"""dft and stft, against NumPy's transforms in double."""

import itertools
import unittest

import harness
import numpy as np
from harness import Config, View, check, halves, rand, refuses, sweep

DENSE = {"storages": ["dense"]}
IN_TEAMS = "default local global"


def joined(x):
    return x[..., 0] + 1j * x[..., 1] if x.shape[-1] == 2 else x[..., 0].astype("f8")


def parted(z):
    return np.stack([z.real, z.imag], -1) if np.iscomplexobj(z) else z[..., None]


def dft(x, axis=-2, length=0, inverse=False, onesided=False):
    transform = [[np.fft.fft, np.fft.rfft], [np.fft.ifft, np.fft.irfft]][inverse][onesided]
    expect = parted(transform(joined(x), length or None, axis % x.ndim))
    args = {"axis": axis, "length": length, "inverse": inverse, "onesided": onesided}
    return {"src": x, **args, "expect": expect}


def stft(x, length, hop, window=None, onesided=True):
    frames = np.lib.stride_tricks.sliding_window_view(joined(x), length, 1)[:, ::hop]
    spectra = np.fft.fft(frames if window is None else frames * window)
    expect = parted(spectra[..., : length // 2 + 1] if onesided else spectra)
    args = {"length": length, "hop": hop, "window": window, "onesided": onesided}
    return {"src": x, **args, "expect": expect}


def both(op, precision=None, **args):
    """Runs what a CPU and a GPU would choose."""
    for device_class in ("cpu", "nvidia"):
        check(op, on=Config(device_class, precision, "dense"), **args)


class Dft(unittest.TestCase):
    def test_every_variant(self):
        for n in (840, 101):
            sweep("std/dft", among=DENSE, runs=IN_TEAMS, **dft(halves(11, n, 2)))

    def test_every_short_length(self):
        for n in range(1, 50):
            both("std/dft", **dft(halves(5, n, 2)), floor=1)

    def test_long_ones_are_within_a_few_units_of_a_float(self):
        for n in (4096, 4099, 44100, 65537):
            both("std/dft", "f32", tol=0.15, **dft(rand(1, n, 2)))

    def test_directions_sides_and_lengths(self):
        for length, inverse, onesided in itertools.product(
            [0, 11, 12, 45, 46], *[[False, True]] * 2
        ):
            for parts in (1, 2) if inverse or not onesided else (1,):
                both("std/dft", **dft(halves(4, 18, parts), 1, length, inverse, onesided))

    def test_every_axis(self):
        x = halves(3, 20, 5, 6, 2)
        for axis in (0, 1, 2, 3, -2, -5):
            both("std/dft", **dft(x, axis))

    def test_more_lines_than_workers(self):
        both("std/dft", **dft(halves(70000, 16, 1), onesided=True))
        check("std/dft", on=Config("nvidia", None, "dense", "global"), **dft(halves(520, 4096, 1)))

    def test_strides(self):
        args = dft(halves(5, 24, 2))
        both(
            "std/dft",
            **{**args, "src": View(args["src"], offset=1, order=(2, 1, 0))},
            dst=View(gap=1),
        )

    def test_no_lines(self):
        both("std/dft", **dft(halves(0, 24, 2)))

    def test_refusals(self):
        refuses("std/dft", "size 1 or 2", src=rand(4, 3))
        refuses("std/dft", "not the last", src=rand(4, 2), axis=1)
        refuses("std/dft", "length must", src=rand(4, 2), length=-1)
        refuses("std/dft", "length must", src=rand(0, 2))


class Stft(unittest.TestCase):
    def test_every_variant(self):
        args = stft(halves(2, 1500, 1), 400, 160, halves(400))
        sweep("std/stft", among=DENSE, runs=IN_TEAMS, **args)

    def test_thirty_seconds(self):
        for length in (400, 512):
            both("std/stft", **stft(halves(1, 480000, 1), length, 160, halves(length)))

    def test_forms(self):
        x = halves(3, 100, 2)
        for length, hop, onesided in [(22, 1, False), (7, 30, True), (100, 5, False)]:
            both("std/stft", **stft(x, length, hop, None, onesided))

    def test_refusals(self):
        x = rand(1, 10, 1)
        refuses("std/stft", "length must", src=x, length=11, hop=1)
        refuses("std/stft", "hop", src=x, length=4, hop=0)
        refuses("std/stft", "window must", src=x, length=4, hop=1, window=rand(5))


if __name__ == "__main__":
    harness.main()
