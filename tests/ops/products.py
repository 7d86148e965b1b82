"""References for matmul and the convolutions, in float64."""

import itertools

import numpy as np

AXES = [("x", "left", "right"), ("y", "top", "bottom"), ("z", "front", "back")]


def _geometry(count, options):
    """Stride, dilation and both paddings of each spatial axis, slowest first."""
    return [
        (
            options.get(f"stride_{axis}", 1),
            options.get(f"dilation_{axis}", 1),
            options.get(f"pad_{before}", 0),
            options.get(f"pad_{after}", 0),
            options.get(f"output_pad_{axis}", 0),
        )
        for axis, before, after in reversed(AXES[:count])
    ]


def _pad(array, amounts):
    """Pads the spatial axes with zeros. A negative amount crops."""
    array = np.pad(array, [(0, 0), *((max(a, 0), max(b, 0)) for a, b in amounts), (0, 0)])
    sizes = array.shape[1:]
    crops = [slice(max(-a, 0), size - max(-b, 0)) for (a, b), size in zip(amounts, sizes)]
    return array[(slice(None), *crops)]


def _window(tap, geometry, counts):
    """The positions that one tap meets, on the side that strides move over."""
    steps = [(k * dilation, stride) for k, (stride, dilation, *_) in zip(tap, geometry)]
    spans = [slice(at, at + n * stride, stride) for (at, stride), n in zip(steps, counts)]
    return (slice(None), *spans)


def _by_group(array, groups):
    return array.reshape(*array.shape[:-1], groups, array.shape[-1] // groups)


def conv(src, weights, bias=None, groups=1, **options):
    kernel = weights.shape[1:-1]
    geometry = _geometry(len(kernel), options)
    padded = _pad(src.astype("f8"), [axis[2:4] for axis in geometry])
    sizes = [
        (size - (k - 1) * dilation - 1) // stride + 1
        for size, k, (stride, dilation, *_) in zip(padded.shape[1:], kernel, geometry)
    ]
    out = np.zeros((len(src), *sizes, len(weights)))
    for tap in itertools.product(*map(range, kernel)):
        seen = _by_group(padded[_window(tap, geometry, sizes)], groups)
        matrix = _by_group(weights[(slice(None), *tap)].T, groups)
        out += np.einsum("...gi,igo->...go", seen, matrix, optimize=True).reshape(out.shape)
    return out if bias is None else out + bias


def conv_transpose(src, weights, bias=None, groups=1, **options):
    """Scatters each input, where the kernels gather."""
    kernel = weights.shape[1:-1]
    geometry = _geometry(len(kernel), options)
    sizes = [
        (size - 1) * stride + (k - 1) * dilation + 1 + extra
        for size, k, (stride, dilation, _, _, extra) in zip(src.shape[1:], kernel, geometry)
    ]
    outputs = weights.shape[-1] * groups
    out = np.zeros((len(src), *sizes, outputs))
    for tap in itertools.product(*map(range, kernel)):
        matrix = _by_group(weights[(slice(None), *tap)].T, groups)
        part = np.einsum("...gi,ogi->...go", _by_group(src.astype("f8"), groups), matrix)
        out[_window(tap, geometry, src.shape[1:])] += part.reshape(*src.shape[:-1], outputs)
    out = _pad(out, [(-axis[2], -axis[3]) for axis in geometry])
    return out if bias is None else out + bias
