"""What detectors and audio models need, against ONNX Runtime."""

import itertools
import unittest

import numpy as np
import support
from onnx import TensorProto as Type
from support import Graph

onnxruntime = support.load_onnxruntime()

PADDING = -(2**31)


def reference(source, inputs):
    return onnxruntime.InferenceSession(source.SerializeToString()).run(None, inputs)


class Case(support.ImportTest):
    def agrees(self, g, *results, opset=20):
        source = g.model(*results, opset=opset)
        ops = self.imports(source)
        self.gives(g.inputs, {f"y{i}": y for i, y in enumerate(reference(source, g.inputs))})
        return ops


class Layers(Case):
    def test_weights_and_bias_as_inputs(self):
        g = Graph()
        x = g.input(self.floats(1, 4, 7, 6))
        weights, bias = g.input(self.floats(4, 2, 3, 3)), g.input(self.floats(4))
        moments = [np.abs(self.floats(4)) + 1 for _ in range(4)]
        self.agrees(
            g,
            g.Conv(x, g.Tanh(weights), bias, group=2, pads=[1] * 4),
            g.ConvTranspose(x, weights, bias, group=2, strides=[2, 1]),
            g.BatchNormalization(g.Conv(x, self.floats(4, 4, 1, 1), bias), *moments),
        )

    def test_indices_of_a_pool(self):
        g, results = Graph(), []
        for shape, order in itertools.product([(2, 3, 9), (2, 5, 6, 7), (2, 2, 4, 5, 6)], [0, 1]):
            x, count = g.input(np.round(self.floats(*shape))), len(shape) - 2
            window = {"kernel_shape": [3] * count, "strides": [2] * count, "pads": [1] * 2 * count}
            results += g.MaxPool(x, storage_order=order, outputs=2, **window)
        self.agrees(g, *results)

    def test_antialiasing(self):
        g = Graph()
        x = g.input(self.floats(1, 3, 17, 23))
        forms = itertools.product(["linear", "cubic"], [0, 1], [[1, 3, 5, 7], [1, 3, 30, 4]])
        self.agrees(
            g,
            g.Resize(x, None, np.float32([1, 1, 0.6, 0.3]), mode="linear", antialias=1),
            *(
                g.Resize(x, None, None, sizes, mode=mode, antialias=1, exclude_outside=exclude)
                for mode, exclude, sizes in forms
            ),
        )

    def test_aspect_policies(self):
        g = Graph()
        x = g.input(self.floats(1, 3, 9, 14))
        forms = itertools.product(["nearest", "linear"], ["not_larger", "not_smaller"])
        self.agrees(
            g,
            *(
                g.Resize(x, None, None, [6, 20], axes=[2, 3], mode=m, keep_aspect_ratio_policy=p)
                for m, p in forms
            ),
        )


class Sampling(Case):
    def test_grids(self):
        g = Graph()
        flat = g.input(self.floats(2, 3, 5, 6)), g.input(self.floats(2, 4, 7, 2))
        deep = g.input(self.floats(1, 2, 3, 4, 5)), g.input(self.floats(1, 2, 3, 4, 3))
        kinds = [(flat, "cubic"), *itertools.product([flat, deep], ["nearest", "linear"])]
        forms = itertools.product(kinds, ["zeros", "border", "reflection"], [0, 1])
        self.agrees(
            g,
            *(
                g.GridSample(*inputs, mode=mode, padding_mode=padding, align_corners=align)
                for (inputs, mode), padding, align in forms
            ),
        )

    def test_affine_grids(self):
        g = Graph()
        self.agrees(
            g,
            g.AffineGrid(g.input(self.floats(2, 2, 3)), [2, 3, 4, 5]),
            g.AffineGrid(g.input(self.floats(2, 3, 4)), [2, 1, 3, 4, 5], align_corners=1),
        )

    def test_a_computed_grid_keeps_its_digits_among_halves(self):
        g = Graph()
        x = g.input(self.floats(1, 1, 2, 700).astype("f2").astype("f4"))
        theta = g.input(np.float32([[[0.875, 0.125, 0.0625], [0, 1, 0]]]))
        source = g.model(g.GridSample(x, g.AffineGrid(theta, [1, 1, 3, 333])), opset=20)
        self.imports(source)
        (y,), _ = support.run_imported(self.out, g.inputs, ["y0"], "--precision=mixed")
        support.assert_same(y, *reference(source, g.inputs), atol=2e-3)

    def test_regions(self):
        for opset in (10, 16):
            g = Graph()
            corners = self.floats(9, 2) * 5 + 6
            boxes = np.concatenate([corners, corners + 12 + self.floats(9, 2) * 6], 1)
            inputs = [g.input(a) for a in (self.floats(2, 5, 9, 11), boxes, np.arange(9) % 2)]
            sizes = {"output_height": 3, "output_width": 2, "spatial_scale": 0.5}
            forms = itertools.product(["avg", "max"], [0, 2])
            results = [g.RoiAlign(*inputs, mode=m, sampling_ratio=n, **sizes) for m, n in forms]
            self.agrees(g, *results, opset=opset)


class Detection(Case):
    def test_top_k(self):
        g = Graph()
        x = g.input(np.round(self.floats(2, 90, 3) * 9))
        self.agrees(
            g,
            *g.TopK(x, [7], axis=1, outputs=2),
            *g.TopK(g.Cast(g.Transpose(x), to=Type.INT64), [2], axis=0, largest=0, outputs=2),
        )

    def test_nothing_is_chosen(self):
        g = Graph()
        boxes, scores = g.input(self.floats(1, 5, 4)), g.input(self.floats(1, 2, 5))
        nothing = g.NonMaxSuppression(boxes, scores), *g.TopK(scores, [0], outputs=2)
        self.agrees(g, g.Neg(scores), *nothing)

    def detector(self, score_threshold):
        """Boxes and scores are gathered by the selections, in the two ways that exporters write."""
        g = Graph()
        boxes = g.input(np.abs(self.floats(2, 200, 4)) * np.float32([9, 9, 4, 4]))
        scores = g.input(self.floats(2, 3, 200))
        chosen = g.NonMaxSuppression(boxes, scores, [40], 0.3, score_threshold, center_point_box=1)
        picture, box = (g.Gather(chosen, np.int64(column), axis=1) for column in (0, 2))
        rows = g.Gather(g.Reshape(boxes, [-1, 4]), g.Add(g.Mul(picture, np.int64(200)), box))
        return g, g.model(chosen, rows, g.GatherND(scores, chosen)), chosen

    def test_a_tail_gives_the_selections_and_then_zeros(self):
        for score_threshold in (1.5, 3.0):
            g, source, name = self.detector(score_threshold)
            self.imports(source)
            results = reference(source, g.inputs)
            count, expected = len(results[0]), {}
            self.assertLess(count, 240)
            for i, (y, fill) in enumerate(zip(results, [PADDING, 0, 0], strict=True)):
                padding = np.full((240 - count, *y.shape[1:]), fill, y.dtype)
                expected[f"y{i}"] = np.concatenate([y, padding])
            self.gives(g.inputs, {**expected, f"{name}_count": np.int64([count])})

    def test_classes_that_are_kept_apart_by_offsets_survive_halves(self):
        g = Graph()
        boxes = g.input(np.float32([[[0, 0, 9, 9], [1, 0, 9, 9], [0, 0, 9, 9], [20, 0, 29, 9]]]))
        offsets = g.Mul(
            g.Cast(g.input(np.int64([[[79], [79], [78], [79]]])), to=Type.FLOAT), 7680.0
        )
        scores = g.input(np.float32([[[4, 3, 2, 1]]]))
        self.imports(g.model(g.NonMaxSuppression(g.Add(boxes, offsets), scores, [2**63 - 1], 0.5)))
        (y,), _ = support.run_imported(self.out, g.inputs, ["y0"], "--precision=mixed")
        self.assertEqual(list(y[:, 2]), [0, 2, 3, PADDING])


class Audio(Case):
    def test_transforms(self):
        g = Graph()
        real, complex_ = g.input(self.floats(3, 20, 6, 1)), g.input(self.floats(2, 13, 4, 2))
        self.agrees(
            g,
            g.DFT(real),
            g.DFT(real, np.int64(16), np.int64(1), onesided=1),
            g.DFT(g.Transpose(complex_, perm=[2, 0, 1, 3]), np.int64(17), inverse=1),
            g.DFT(complex_, None, np.int64(1), inverse=1, onesided=1),
        )
        g = Graph()
        self.agrees(g, g.DFT(g.input(self.floats(2, 9, 3, 2))), opset=17)

    def test_windows(self):
        g = Graph()
        kinds = [g.HannWindow, g.HammingWindow, g.BlackmanWindow]
        windows = [kind(np.int64(12), periodic=p) for kind in kinds for p in (0, 1)]
        ops = self.agrees(g, g.Mul(g.input(self.floats(72)), g.Concat(*windows, axis=0)))
        self.assertEqual(ops, ["mul"])

    def test_a_log_mel_spectrogram(self):
        g = Graph()
        spectra = g.STFT(
            g.input(self.floats(2, 4000, 1)), np.int64(160), g.HannWindow(np.int64(400))
        )
        power = g.ReduceSumSquare(spectra, [-1], keepdims=0)
        filters = g.MelWeightMatrix(*np.int64([80, 400, 16000]), 20.0, 8000.0)
        ops = self.agrees(g, g.Log(g.Add(g.MatMul(power, filters), 1.0)))
        self.assertEqual(ops[0], "stft")


class Refusals(Case):
    def test_each_names_its_cause(self):
        def x(g, *shape):
            return g.input(self.floats(*shape))

        def mel(g, *edges, rate=8000):
            return g.MelWeightMatrix(*np.int64([4, 16, rate]), *edges)

        one = np.int64(1)
        for build, cause in [
            (lambda g: g.TopK(x(g, 4), [5], outputs=2)[0], "k must be from 0 to 4"),
            (lambda g: g.TopK(x(g, 4), [1, 1], outputs=2)[0], "one number"),
            (lambda g: g.TopK(x(g, 4), g.input(np.int64([1])), outputs=2)[0], "--const x1"),
            (lambda g: g.NonMaxSuppression(x(g, 1, 3, 4), x(g), [1]), "do not fit the scores"),
            (lambda g: g.NonMaxSuppression(x(g, 1, 3, 4), x(g, 1, 1, 3), [1], 2.0), "iou_thresh"),
            (lambda g: g.GridSample(x(g, 1, 1, 2, 2), x(g, 1, 2, 2, 3)), "does not fit"),
            (lambda g: g.AffineGrid(x(g, 1, 2, 3), [1, 1, -2, 2]), "negative"),
            (lambda g: g.RoiAlign(x(g, 1, 1, 2, 2), x(g, 2, 4), [0]), "for each region"),
            (lambda g: g.DFT(x(g, 1, 4, 3)), "size 1 or 2"),
            (lambda g: g.DFT(x(g, 1, 4, 2), None, np.int64(-1)), "last axis"),
            (lambda g: g.DFT(x(g, 1, 4, 2), np.int64(2**40)), "length must be from 1"),
            (lambda g: g.STFT(x(g, 1, 4, 1), one, x(g, 5)), "longer than the signal"),
            (lambda g: g.STFT(x(g, 1, 4, 1), 0 * one, x(g, 2)), "frame_step"),
            (lambda g: g.HannWindow(-one), "size must be from 1"),
            (lambda g: mel(g, 0.0, 9000.0), "half the sample rate"),
            (lambda g: mel(g, float("nan"), 900.0), "edges must rise"),
            (lambda g: mel(g, 0.0, 900.0, rate=0), "sample_rate must be from 1"),
            (lambda g: g.Resize(x(g, 4), None, np.float32([np.nan]), mode="cubic"), "each size"),
        ]:
            with self.subTest(cause):
                g = Graph()
                self.refuses(g.model(build(g), opset=20), cause)


if __name__ == "__main__":
    unittest.main()
