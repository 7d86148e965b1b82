"""The nvidia class's tiled variants, each on every ragged case that its `when` admits.

On an NVIDIA GPU all run. Elsewhere a sample of those that need no tensor cores does.
"""

import re
import unittest

import harness
import native
from harness import Config, View, check, halves, rand, some, spec
from products import conv, conv_transpose

SAME = {"pad_left": 1, "pad_right": 1, "pad_top": 1, "pad_bottom": 1}


def tiled(op, precision):
    """The names of the op's tiled and depthwise variants that this device can run."""
    table = native.compile_specs((op,), None, precision, "dense")[-1]
    names = [
        variant.name
        for variant in table.variants
        if "nvidia" in variant.classes
        and re.search(r"\b(tile_k|span)=", variant.params)
        and not variant.name.startswith("winograd")  # In test_desktop.py.
        and variant.needs <= native.device().features
    ]
    return list(dict.fromkeys(names))


def suits(op, on, case):
    try:
        result = check(op, on=on, **case)
    except native.KilnError as error:
        if "`when` holds" not in str(error):
            raise
        return False
    return result.dispatches[-1].variant == on.variant


class Tiles(unittest.TestCase):
    def each_variant(self, op, cases, sample, all_suit=True, within=None):
        """`cases` gives a list of arguments, from a function that draws arrays. They are those
        of the pipeline `within`, if there is one."""
        ran = 0
        for precision, draw in {"f32": rand, "mixed": halves}.items():
            names, drawn = tiled(op, precision), cases(draw)
            if native.device().device_class != "nvidia":
                names = some(op, *names, count=min(sample if draw is rand else 1, len(names)))
            for name in names:
                with self.subTest(name, precision=precision):
                    on = Config("nvidia", precision, "dense", name)
                    count = sum(suits(within or op, on, case) for case in drawn)
                    self.assertTrue(count or not all_suit, "no case suits it")
                    ran += count
        if not ran and native.device().device_class != "nvidia":
            self.skipTest("no case suits the variants that were sampled")
        self.assertTrue(ran)


def product(a, b, turn_a=False, turn_b=False, gap=8, **dst):
    return {
        "expect": a.astype("f8") @ b,
        "a": View(a.swapaxes(-1, -2) if turn_a else a, gap=gap),
        "b": View(b.swapaxes(-1, -2) if turn_b else b, offset=gap),
        "dst": View(**dst),
        "transpose_a": turn_a,
        "transpose_b": turn_b,
    }


def layer(draw, shape, weights, reference=conv, gap=8, **options):
    """Arguments of a convolution, whose weights are in another order than their axes."""
    outputs = weights[0] if reference is conv else weights[-1] * options.get("groups", 1)
    src, kernel, bias = draw(*shape), draw(*weights), draw(outputs)
    order = (0, len(weights) - 1, *range(1, len(weights) - 1))
    return {
        "expect": reference(src, kernel, bias, **options),
        "src": View(src, gap=gap),
        "weights": View(kernel, offset=1, order=order),
        "bias": bias,
        **options,
    }


class Matmul(Tiles):
    def test_tiles(self):
        def cases(draw):
            return [
                product(draw(2, 1, 139, 584), draw(2, 584, 264)),
                product(draw(139, 584), draw(2, 584, 268), turn_b=True),
                product(draw(136, 583), draw(583, 264), turn_a=True, offset=4),
                product(draw(40, 583), draw(583, 72), turn_a=True),
                product(draw(1100, 24), draw(24, 40)),
                product(draw(70, 300), draw(300, 3)),
                product(draw(3, 2, 1104), draw(1, 1104, 44)),
                product(draw(2, 1104), draw(3, 1104, 44), turn_b=True),
                product(draw(2, 67, 99), draw(99, 35), turn_b=True, gap=3, offset=3),
                product(draw(2, 19, 70), draw(2, 70, 7), turn_a=True, gap=1, order=(2, 1, 0)),
            ]

        self.each_variant("std/matmul", cases, sample=5)

    def test_more_batches_than_a_cuda_grid_has_rows(self):
        if harness.native.device().device_class != "nvidia":
            self.skipTest("the limit is NVIDIA's")
        a, b = rand(70000, 3, 4), rand(4, 4)
        check(
            "std/matmul", a.astype("f8") @ b, Config("nvidia", "f32", "dense", "fma_8x32"), a=a, b=b
        )

    def test_zero_points(self):
        tiles = {"mma_128x128": (50, 131, 133, 301), "mma_64x64": (2, 67, 5, 3)}
        for variant, (batch, m, n, k) in tiles.items():
            for a_type, b_type in [("i1", "i1"), ("i1", "u1"), ("u1", "i1"), ("u1", "u1")]:
                with self.subTest(variant, a=a_type, b=b_type):
                    a = rand(batch, m, k, low=0, high=256, dtype="u1").view(a_type)
                    b = rand(k, n, low=0, high=256, dtype="u1").view(b_type)
                    check(
                        "std/matmul_int8",
                        ((a.astype("f8") + 3) @ (b.astype("f8") - 131)).astype("i4"),
                        Config("nvidia", "f32", "dense", variant),
                        a=View(a, offset=1),
                        b=b,
                        a_zero_point=-3,
                        b_zero_point=131,
                    )


class Convolution(Tiles):
    def test_tiles(self):
        def cases(draw):
            depthwise = [
                layer(
                    draw, (2, 9, 17, 12), (12, k, k, 1), groups=12, stride_x=s, stride_y=s, **SAME
                )
                for k, s in [(3, 1), (3, 2), (5, 1), (5, 2), (7, 1)]
            ]
            return [
                layer(draw, (2, 19, 9, 72), (264, 3, 3, 72), stride_y=2, **SAME),
                layer(draw, (1, 33, 36, 8), (35, 1, 2, 8), dilation_x=3, pad_right=-1),
                layer(draw, (2, 15, 9, 3), (67, 7, 5, 3), gap=1, stride_x=2, **SAME),
                layer(draw, (2, 7, 9, 48), (120, 3, 3, 16), groups=3, **SAME),
                layer(draw, (2, 7, 9, 48), (36, 1, 1, 16), groups=3),
                layer(draw, (2, 1, 1, 130), (22, 3, 3, 130), **SAME),
                layer(draw, (1, 2, 37, 8), (8, 1, 11, 1), groups=8, pad_left=5),
                layer(draw, (1, 9, 7, 6), (6, 5, 2, 1), groups=6, gap=1, dilation_y=2),
                *depthwise,
            ]

        self.each_variant("std/conv2d", cases, sample=6)

    def test_transposed(self):
        def cases(draw):
            wide = {"stride_x": 3, "stride_y": 2, "output_pad_y": 1, "pad_left": -2, "pad_top": 3}
            dilated = {"stride_x": 2, "dilation_y": 2, "groups": 2, **SAME}
            return [
                layer(draw, (2, 9, 11, 40), (40, 3, 2, 72), conv_transpose, **wide),
                layer(draw, (1, 6, 7, 16), (16, 2, 4, 12), conv_transpose, **dilated),
                layer(draw, (1, 1, 1, 520), (520, 1, 2, 3), conv_transpose),
            ]

        self.each_variant("std/conv2d_transpose", cases, sample=2)

    def test_three_axes(self):
        def cases(draw):
            deep = {"stride_z": 2, "pad_front": 1, **SAME}
            return [
                layer(draw, (2, 5, 6, 7, 32), (40, 3, 2, 3, 32), **deep),
                layer(draw, (2, 5, 6, 7, 8), (8, 3, 3, 3, 1), groups=8, dilation_z=2, **deep),
                layer(draw, (1, 4, 3, 9, 8), (16, 2, 3, 3, 4), groups=2, **deep),
            ]

        self.each_variant("std/conv3d", cases, sample=3, all_suit=False)

    def test_three_axes_transposed(self):
        def cases(draw):
            deep = {"stride_z": 2, "stride_x": 2, "pad_front": 1, **SAME}
            return [layer(draw, (2, 3, 4, 5, 16), (16, 3, 2, 4, 24), conv_transpose, **deep)]

        self.each_variant("std/conv3d_transpose", cases, sample=3, all_suit=False)

    def test_fully_connected(self):
        def cases(draw):
            weights = draw(40, 1096)
            inputs = [draw(2, 1096), draw(2, 3, 2, 13, 1096)]
            return [
                {"expect": x.astype("f8") @ weights.T, "src": x, "weights": weights} for x in inputs
            ]

        self.each_variant("std/fully_connected", cases, sample=2)

    def test_a_resident_group_takes_many_tiles(self):
        if native.device().device_class != "nvidia":
            self.skipTest("only wgmma's groups stay")
        x, weights, bias = halves(40003, 200), halves(264, 200), halves(264)
        case = {"expect": x.astype("f8") @ weights.T + bias, "src": x, "weights": weights}
        for name in tiled("std/fully_connected", "mixed"):
            if name.startswith("wgmma") and "parted" not in name:
                with self.subTest(name):
                    on = Config("nvidia", "mixed", "dense", name)
                    self.assertTrue(suits("std/fully_connected", on, case | {"bias": bias}))

    def test_linked_code(self):
        block = spec(
            """
            kiln: 1
            pipeline: linked
            inputs:
              x: {type: tensor}
              w: {type: tensor, const: true}
              other: {type: tensor}
            steps:
              - {op: std/fully_connected, with: {src: x, weights: w, dst: product}}
              - {op: std/add, with: {a: product, b: other, dst: sum}}
              - {op: std/abs, with: {src: sum, dst: y}}
            outputs: [sum, y]
            """,
            "linked",
        )

        def case(x, w, other):
            total = x.astype("f8") @ w.T + other
            return {"expect": {"sum": total, "y": abs(total)}, "x": x, "w": w, "other": other}

        def cases(draw):
            return [case(draw(3, 47, 520), draw(n, 520), draw(3, 47, n)) for n in (200, 116, 37)]

        self.each_variant("std/fully_connected", cases, sample=1, all_suit=False, within=block)

    def test_fixed_shapes_and_a_residual(self):
        block = spec(
            """
            kiln: 1
            pipeline: block
            inputs:
              x: {type: tensor, shape: [1, 23, 29, 136]}
              w: {type: tensor, shape: [136, 1, 1, 136], const: true}
            steps:
              - {op: std/conv2d, with: {src: x, weights: w, dst: mixed}}
              - {op: std/add, with: {a: mixed, b: x, dst: y}}
            outputs: [y]
            """,
            "block",
        )
        for precision, draw in {"f32": rand, "mixed": halves}.items():
            x, w = draw(1, 23, 29, 136), draw(136, 1, 1, 136)
            on = Config("nvidia", precision, "dense")
            result = check(block, conv(x, w, x), on, x=x, w=w)
            self.assertRegex(result.dispatches[-1].steps, "conv2d.*add")


if __name__ == "__main__":
    harness.main()
