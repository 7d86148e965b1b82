"""OpenCL C's built-ins on memory, images and groups of work-items, against NumPy."""

import itertools
import unittest

import harness
import numpy as np
from evaluate import NAMES, TYPES, WIDTHS, op, vector
from harness import View

RANDOM = np.random.default_rng([*harness.SEED.encode()])
equal = np.testing.assert_array_equal


def run(body, keys, prelude="", **arrays):
    """Each array is a buffer that the body knows by a pointer of its name. Gives them back."""
    types = {name: NAMES[array.dtype] for name, array in arrays.items()}
    args = [f"{name}: {{type: buffer, of: {t}, access: read_write}}" for name, t in types.items()]
    lines = [f"__global {t}* {name} = args.{name}.GetPtr();" for name, t in types.items()]
    views = {name: View(array.ravel(), dtype=array.dtype) for name, array in arrays.items()}
    outputs = harness.run(op(args, "\n".join([*lines, *body]), prelude, keys), **views).outputs
    return {name: outputs[name].reshape(array.shape) for name, array in arrays.items()}


def groups(items, size, needs=""):
    return f"grid: {{i: {items}}}\nguard: false\nworkgroup: [{size}]\nneeds: [{needs}]"


class Halves(unittest.TestCase):
    def test_every_half_loads(self):
        halves = np.resize(np.arange(2**16, dtype="u2").view("f2"), 2**16 + 32)
        for width, aligned in [(1, ""), (3, ""), (3, "a"), (4, "a"), (8, ""), (16, "a")]:
            stride, lanes = 4 if (width, aligned) == (3, "a") else width, vector("", width)
            value = f"vload{aligned}_half{lanes}(i, x)"
            body = [
                f"vstore{width}({value}, 0, y + i * {stride});" if lanes else f"y[i] = {value};"
            ]
            grid = f"grid: {{i: {halves.size // stride}}}"
            got = run(body, grid, x=halves, y=np.zeros(halves.size, "f4"))["y"]
            equal(got.reshape(-1, stride)[:, :width], halves.reshape(-1, stride)[:, :width], value)

    def test_stores_round_as_they_say(self):
        """At each half, halfway to the next, and one float to either side of both."""
        ladder = np.append(np.arange(0x7C00, dtype="u2").view("f2").astype("f4"), 65536).astype(
            "f4"
        )
        marks = np.concatenate([ladder[1:], (ladder[1:] + ladder[:-1]) / 2])
        size = np.concatenate([marks, np.nextafter(marks, 0), np.nextafter(marks, np.inf)])
        size = np.append(size, np.array([0, 1e-30, 1e5, 3e38, np.inf, np.nan], "f4"))
        x = np.concatenate([size, -size])
        with np.errstate(over="ignore"):
            near = x.astype("f2")
            up = np.where(near < x, np.nextafter(near, np.float16(np.inf)), near)
            down = np.where(near > x, np.nextafter(near, np.float16(-np.inf)), near)
        modes = {
            "": near,
            "_rte": near,
            "_rtp": up,
            "_rtn": down,
            "_rtz": np.where(x < 0, up, down),
        }
        for width in [1, 3, 4]:
            value = f"vload{width}(i, x)" if width > 1 else "x[i]"
            body = [
                f"vstore_half{vector('', width)}{mode}({value}, i, y + {row * x.size});"
                for row, mode in enumerate(modes)
            ]
            y = np.zeros((len(modes), x.size), "f2")
            rows = run(body, f"grid: {{i: {x.size // width}}}", x=x, y=y)["y"]
            for got, (mode, expect) in zip(rows, modes.items()):
                equal(got, expect, f"{mode} by {width}")
                equal(np.signbit(got[x == x]), np.signbit(x[x == x]))


class Loads(unittest.TestCase):
    def test_vectors_at_any_element(self):
        for scalar, dtype in TYPES.items():
            x = RANDOM.integers(0, 2**64, (len(WIDTHS) - 1, 132), "u8").astype(dtype)
            expect, body = np.zeros_like(x), ["prefetch(x, 4);"]
            for row, width in enumerate(WIDTHS[1:]):
                expect[row, 3 : 3 + 8 * width] = x[row, 1 : 1 + 8 * width]
                start = row * x.shape[1]
                body += [f"vstore{width}(vload{width}(i, x + {start + 1}), i, y + {start + 3});"]
            equal(run(body, "grid: {i: 8}", x=x, y=np.zeros_like(x))["y"], expect, scalar)


class Atomics(unittest.TestCase):
    def test_many_items_on_one_word(self):
        folds = {
            "add({}, v)": np.add.reduce,
            "sub({}, v)": np.subtract.reduce,
            "min({}, v)": np.min,
            "max({}, v)": np.max,
            "and({}, v | 0x0ff0)": lambda v: v[0] & np.bitwise_and.reduce(v[1:] | 0x0FF0),
            "or({}, v & 0x0ff0)": lambda v: v[0] | np.bitwise_or.reduce(v[1:] & 0x0FF0),
            "xor({}, v)": np.bitwise_xor.reduce,
            "inc({})": lambda v: v[0] + 64,
            "dec({})": lambda v: v[0] - 64,
        }
        for scalar, prefix, local in [
            ("int", "atomic", False),
            ("uint", "atom", False),
            ("int", "atom", True),
            ("uint", "atomic", True),
        ]:
            x = RANDOM.integers(-(2**31), 2**31, 64).astype(TYPES[scalar])
            words, fence = (
                "w" if local else "y",
                "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);",
            )
            body = [f"__local {scalar} w[11]; {scalar} v = x[i]; if (i < 11) w[i] = y[i];", fence]
            body += [f"{prefix}_{code.format(f'{words} + {k}')};" for k, code in enumerate(folds)]
            body += [f"x[i] = {prefix}_xchg({words} + 9, v);"]
            body += [f"won[i] = {prefix}_cmpxchg(&{words}[10], 12345, i) == 12345;", fence]
            body += ["if (i < 11) y[i] = w[i];"] * local
            got = run(
                body, groups(64, 64), x=x, y=np.full(11, 12345, x.dtype), won=np.zeros_like(x)
            )
            values = np.append(12345, x.astype("i8"))
            equal(got["y"][:9], np.array([fold(values) for fold in folds.values()]).astype(x.dtype))
            equal(np.sort(np.append(got["x"], got["y"][9])), np.sort(values))
            equal(np.flatnonzero(got["won"]), got["y"][10:])

    def test_floats_are_exchanged(self):
        x, y = harness.rand(8), harness.rand(8)
        got = run(["x[i] = atomic_xchg(y + i, x[i]);"], "grid: {i: 8}", x=x, y=y)
        equal([got["x"], got["y"]], [y, x])


class Groups(unittest.TestCase):
    def test_places(self):
        size, whole = np.array([4, 2, 3, 1]), np.array([8, 6, 6, 1])
        at = np.stack(np.unravel_index(np.arange(whole.prod()), whole, order="F"), 1)
        cases = {
            "get_global_id(d)": at,
            "get_local_id(d)": at % size,
            "get_group_id(d)": at // size,
            "get_global_size(d)": whole,
            "get_local_size(d)": size,
            "get_num_groups(d)": whole // size,
            "get_global_offset(d)": 0,
            "get_work_dim()": 3,
        }
        body = ["mem_fence(CLK_GLOBAL_MEM_FENCE); read_mem_fence(1); write_mem_fence(2);"]
        body += [f"y += (a + 8 * (b + 6 * c)) * {4 * len(cases)};"]
        body += [f"for (uint d = 0; d < 3; d++) y[{4 * k} + d] = {c};" for k, c in enumerate(cases)]
        keys = "grid: {a: 8, b: 6, c: 6}\nguard: false\nworkgroup: [4, 2, 3]"
        got = run(body, keys, y=np.zeros((len(at), len(cases), 4), "i4"))["y"]
        for k, (code, expect) in enumerate(cases.items()):
            equal(got[:, k, :3], np.broadcast_to(expect, at.shape)[:, :3], code)

    def test_copies(self):
        for scalar in ["float", "uchar"]:
            x = RANDOM.integers(0, 256, (2, 60)).astype(TYPES[scalar])
            body = [
                f"__local {scalar} near[20], far[20];",
                "x += get_group_id(0) * 60, y += get_group_id(0) * 60;",
                "event_t done = async_work_group_copy(near, x, 20, 0);",
                "done = async_work_group_strided_copy(far, x, 20, 3, done);",
                "wait_group_events(1, &done);",
                "barrier(CLK_LOCAL_MEM_FENCE);",
                "done = async_work_group_copy(y, far, 20, 0);",
                "done = async_work_group_strided_copy(y + 20, near, 20, 2, done);",
                "wait_group_events(1, &done);",
            ]
            expect = np.zeros_like(x)
            expect[:, :20], expect[:, 20::2] = x[:, ::3], x[:, :20]
            equal(run(body, groups(16, 8), x=x, y=np.zeros_like(x))["y"], expect, scalar)

    def test_sub_groups(self):
        for scalar in ["int", "uint", "float"]:
            x = RANDOM.integers(-99, 99, 128).astype(TYPES[scalar])
            ends = np.iinfo(x.dtype) if scalar != "float" else None
            least, most = (ends.min, ends.max) if ends else (-np.inf, np.inf)
            cases = {
                "sub_group_broadcast(v, 1)": lambda v: v[1],
                "sub_group_any(v == 7) != 0": lambda v: np.any(v == 7),
                "sub_group_all(v != 7) != 0": lambda v: np.all(v != 7),
                "get_sub_group_size()": len,
                "get_max_sub_group_size()": len,
                "get_num_sub_groups()": lambda v: 64 // len(v),
            }
            folds = {"add": (np.add, 0), "min": (np.minimum, most), "max": (np.maximum, least)}
            for name, (f, first) in folds.items():
                cases[f"sub_group_reduce_{name}(v)"] = f.reduce
                cases[f"sub_group_scan_inclusive_{name}(v)"] = f.accumulate
                cases[f"sub_group_scan_exclusive_{name}(v)"] = lambda v, f=f, first=first: (
                    np.append(first, f.accumulate(v)[:-1])
                )
            body = [f"{scalar} v = x[i];", "sub_group_barrier(CLK_LOCAL_MEM_FENCE);"]
            body += ["at[i] = (get_group_id(0) * 64 + get_sub_group_id()) * 256;"]
            body += ["at[i] += get_sub_group_local_id();"]
            body += [f"y[{128 * k} + i] = {code};" for k, code in enumerate(cases)]
            if "subgroups" not in harness.native.device().features:
                raise unittest.SkipTest("the device has no sub-groups")
            y, at = np.zeros((len(cases), 128), x.dtype), np.zeros(128, "i4")
            got = run(body, groups(128, 64, "subgroups"), x=x, y=y, at=at)
            teams = np.argsort(got["at"]).reshape(len(set(got["at"] // 256)), -1)
            for team, (k, (code, reference)) in itertools.product(teams, enumerate(cases.items())):
                values = x[team].astype("f8" if scalar == "float" else "i8")
                equal(got["y"][k, team], np.array(reference(values)).astype(x.dtype), code)


def texel(i, size, addressing):
    """Which texel a whole coordinate names. -1 is the border."""
    if addressing == "REPEAT":
        return i % size
    if addressing == "CLAMP":
        return np.where((i < 0) | (i >= size), -1, i)
    return np.clip(i, 0, size - 1)


def sample(image, at, normalised, addressing, filtering):
    """As section 8.2 of OpenCL 1.2 has it. `at` has a column for each of the image's axes."""
    sizes = image.shape[-2::-1]
    if addressing == "MIRRORED_REPEAT":
        at = abs(at - 2 * np.rint(at / 2))
    at = at * sizes if normalised else at
    bordered = np.pad(image, [(0, 1)] * len(sizes) + [(0, 0)])
    low = np.floor(at - 0.5 * (filtering == "LINEAR")).astype(int)
    part = (at - 0.5 - low) * (filtering == "LINEAR")
    total = 0
    for corner in itertools.product([0, 1], repeat=len(sizes)):
        texels = [texel(i, n, addressing) for i, n in zip((low + corner).T, sizes)]
        weight = np.where(corner, part, 1 - part).prod(1, keepdims=True)
        total = total + weight * bordered[tuple(texels[::-1])]
    return total


class Images(unittest.TestCase):
    def read(self, kind, image, at, codes, prelude=""):
        args = [f"image: {{type: {kind}, of: float}}", "at: {type: buffer, of: float4}"]
        args += ["y: {type: buffer, of: float4, access: read_write}"]
        lines = [f"args.y.Write({c}, i + {k * len(at)});" for k, c in enumerate(codes)]
        body = "\n".join(["float4 p = args.at.Read(i);", *lines])
        kernel = op(
            args,
            body.replace("IMAGE", "args.image.GetHandle()"),
            prelude,
            f"grid: {{i: {len(at)}}}",
        )
        y = np.zeros(len(codes) * at.size, "f4")
        return (
            harness.run(kernel, image=image, at=at.ravel(), y=y).outputs["y"].reshape(-1, *at.shape)
        )

    def test_samplers(self):
        modes = [
            (False, "CLAMP"),
            (False, "CLAMP_TO_EDGE"),
            (True, "CLAMP"),
            (True, "CLAMP_TO_EDGE"),
        ]
        modes += [(True, "REPEAT"), (True, "MIRRORED_REPEAT")]
        modes = [(*mode, filtering) for mode in modes for filtering in ["NEAREST", "LINEAR"]]
        prelude = "\n".join(
            f"__constant sampler_t s{k} = CLK_NORMALIZED_COORDS_{str(normalised).upper()} "
            f"| CLK_ADDRESS_{addressing} | CLK_FILTER_{filtering};"
            for k, (normalised, addressing, filtering) in enumerate(modes)
        )
        # These fall between texels, so that the nearest is never in doubt.
        at = ((RANDOM.integers(-100, 200, (256, 4)) + 0.5) / 64).astype("f4")
        for kind, depth, axes, lanes in [("texture2d", 1, 2, ".xy"), ("image3d", 2, 3, "")]:
            image = harness.rand(4, 8, 4 * depth)
            cube = image.reshape(4, 8, depth, 4).transpose(2, 0, 1, 3)
            codes = [
                f"read_imagef(IMAGE, s{k}, p{lanes} * {1 if m[0] else 4})"
                for k, m in enumerate(modes)
            ]
            for mode, got in zip(modes, self.read(kind, image, at, codes, prelude)):
                scaled = at[:, :axes] * (1 if mode[0] else 4)
                expect = sample(cube if axes == 3 else cube[0], scaled, *mode)
                np.testing.assert_allclose(got, expect, atol=0.02, err_msg=f"{kind} {mode}")

    def test_layers_and_sizes(self):
        image, at = harness.rand(4, 8, 12), RANDOM.integers(-2, 10, (256, 4)).astype("f4")
        codes = [
            "read_imagef(IMAGE, border, convert_int4(p))",
            "read_imagef(IMAGE, border, p + (float4)(0.5f, 0.5f, -0.25f, 0))",
            "convert_float4((int4)(get_image_dim(IMAGE), (int)get_image_array_size(IMAGE), 0))",
            "(float4)(get_image_width(IMAGE), get_image_height(IMAGE), 3, 0)",
        ]
        prelude = "__constant sampler_t border = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;"
        got = self.read("image2d_array", image, at, codes, prelude)
        x, y, layer, _ = at.astype(int).T
        bordered = np.pad(image, [(0, 1), (0, 1), (0, 0)]).reshape(5, 9, 3, 4)
        expect = bordered[texel(y, 4, "CLAMP"), texel(x, 8, "CLAMP"), np.clip(layer, 0, 2)]
        equal(got[:2], [expect, expect])
        equal(got[2:], np.broadcast_to([8, 4, 3, 0], got[2:].shape))


if __name__ == "__main__":
    harness.main()
