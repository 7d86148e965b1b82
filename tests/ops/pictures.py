"""What the tests of imaging ops share: OpenCV, pictures to give it, and comparing with it."""

import math

import harness
import numpy as np
from harness import View
from opencv import cv2

__all__ = ["cv2", "near", "picture", "pitched", "white"]


def white(dtype):
    return 1 if np.dtype(dtype).kind == "f" else np.iinfo(dtype).max


def picture(*shape, dtype="u1"):
    """Noise over the type's whole range. Floats are exact as halves."""
    if np.dtype(dtype).kind == "f":
        return harness.halves(*shape, low=0, high=1)
    return harness.rand(*shape, low=0, high=white(dtype) + 1, dtype=np.dtype(dtype))


class _Pitched(View):
    """Here `gap` is what the pitch is a multiple of."""

    def strides(self, shape):
        *frames, height, width, channels = shape
        pitch = (width * channels // self.gap + 1) * self.gap
        strides = [height * pitch] * len(frames) + [pitch, channels, 1]
        return strides, math.prod(frames) * height * pitch


def pitched(array=None, multiple=16, offset=0):
    """A picture, or an output, with room after each row up to a multiple of so many elements."""
    return _Pitched(array, offset=offset, gap=multiple)


def near(op, /, expect, within=0, on=None, **args):
    """Runs an op, and gives its `Result`. `expect` is an array, or a dict of them by output.

    Integers may be `within` so many steps of it. Floats get the precision's tolerance, of white.
    """
    config = (on or harness.Config()).resolved()
    result = harness.run(op, on=config, **args)
    wanted = expect if isinstance(expect, dict) else dict.fromkeys(result.outputs, expect)
    assert wanted.keys() == result.outputs.keys(), f"the outputs are {list(result.outputs)}"
    try:
        for name, got in result.outputs.items():
            right = wanted[name]
            assert got.shape == right.shape, f"the shape is {got.shape}, not {right.shape}"
            if got.dtype.kind == "f":
                harness.compare(got, right, harness.TOLERANCE[config.precision], floor=1)
            else:
                close = np.abs(got - right.astype("f8")) <= within
                harness.compare(got, np.where(close, got, np.rint(right).astype("i8")), 0)
    except AssertionError as error:
        plain = {key: value for key, value in args.items() if np.isscalar(value)}
        where = f"{name} of {op}({plain}), {got.dtype}, by {result.dispatches} on {config}"
        raise AssertionError(f"{error}\n  in {where}") from None
    return result
