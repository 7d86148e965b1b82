"""A library of kiln_add_shared_library, through the chat example's binding."""

import ctypes as C
import itertools
import re
import sys

import numpy as np
import projects
from projects import BUILD, HERE, ROOT, ProjectTest

sys.path.append(str(ROOT / "docs/examples/chat"))
import kiln

HAS_GLES = "KILN_GLES:BOOL=ON" in (BUILD / "CMakeCache.txt").read_text()
PIXELS = np.arange(24, dtype="f4").reshape(2, 3, 4)


class Binding(ProjectTest):
    def test_a_shared_library(self):
        project, backends = self.project(HERE / "binding"), ["opencl"] + ["gles"] * HAS_GLES
        project.configure(CMAKE_PREFIX_PATH=self.install(), BACKENDS=";".join(backends))
        project.build()
        self.path = project.binary / "libops.so"
        self.check_exports()
        for backend in backends:
            with self.subTest(backend):
                self.check_results(kiln.Context(self.path, backend))
        context = kiln.Context(self.path)
        self.check_listing(context)
        self.check_refusals(context)

        for old, new, says in [
            ("standard)", "absent)", "no target"),
            (" LIBRARIES", "", "unknown"),
        ]:
            project.edit("CMakeLists.txt", old, new)
            self.assertIn(says, " ".join(project.configure(fails=True).split()))

    def check_exports(self):
        library = C.CDLL(str(self.path))
        headers = (ROOT / f"runtime/include/kiln{part}.h" for part in ("", "_device", "_binding"))
        text = "".join(path.read_text() for path in headers)
        wanted = set(re.findall(r"KILN_API [^;(]*?(kiln_\w+)\(", text))
        self.assertIn("kiln_op_set_weights", wanted)
        self.assertEqual([name for name in wanted if not hasattr(library, name)], [])

    def check_results(self, context):
        tint = kiln.Op(context, "own", "tint")
        tint.set(gains=[1, 2, 3, 4], lift=0.5, steps=3)
        for pixels in (PIXELS, PIXELS[:1, ::2]):
            tint.set(src=pixels)
            tinted = tint.output("dst")
            tint.run()
            np.testing.assert_array_equal(tinted.read(), (pixels * [1, 2, 3, 4] + 1.5).ravel())

        transpose = kiln.Op(context, "standard", "transpose")
        for source, expected, order in [(PIXELS, PIXELS, [2, 0, 1]), (tinted, tinted.read(), [0])]:
            transpose.set(src=source, perm=order)
            turned = transpose.output("dst")
            transpose.run()
            np.testing.assert_array_equal(turned.read(), expected.transpose(order))

        api, corner = context.api, kiln.Op(context, "own", "corner")
        for kind, white in {b"float": 1, b"unorm8": 255, b"unorm16": 65535}.items():
            form = kind, b"single_image2d", 3, (C.c_int64 * 3)(*PIXELS.shape)
            image = kiln.Tensor(context, api.tensor_create, context.handle, *form)
            stored = PIXELS.astype(image.dtype)
            api.tensor_write(context.handle, image.handle, stored.ctypes, stored.nbytes)
            corner.set(src=image)
            last = corner.output("dst")
            corner.run()
            np.testing.assert_allclose(last.read(), PIXELS[-1, -1] / white, rtol=1e-3)

    def check_listing(self, context):
        api, tint = context.api, kiln.Op(context, "own", "tint")
        api.library_op_name.restype = api.op_arg_name.restype = C.c_char_p
        library = C.byref(C.c_char.in_dll(api.file, "own_library"))
        names = [api.library_op_name(library, C.c_size_t(i)) for i in range(3)]
        self.assertCountEqual(names, [b"tint", b"corner", None])
        found, kind, written = [], C.c_char_p(), C.c_bool()
        for i in itertools.count():
            name = api.op_arg_name(tint.handle, C.c_size_t(i), C.byref(kind), C.byref(written))
            if not name:
                break
            found.append(b"%s:%s%s" % (name, kind.value, b"!" * written.value))
        expected = b"src:buffer gains:scalar lift:scalar steps:scalar dst:buffer!"
        self.assertEqual(found, expected.split())

    def check_refusals(self, context):
        api, tint = context.api, kiln.Op(context, "own", "tint")
        transpose = kiln.Op(context, "standard", "transpose")
        tint.set(src=PIXELS, gains=[1, 1, 1, 1])

        def create(kind, storage, *shape):
            form = kind, storage, len(shape), (C.c_int64 * len(shape))(*shape)
            kiln.Tensor(context, api.tensor_create, context.handle, *form)

        for says, call in {
            "no back end is named 'metal'; there are opencl, gles, vulkan, any": lambda: (
                kiln.Context(self.path, "metal")
            ),
            "no type is named 'f32'; there are float, half,": lambda: create(b"f32", None, 1),
            "no storage is named 'flat'": lambda: create(b"int", b"flat", 1),
            "rank": lambda: create(b"int", None, *[1] * 6),
            "negative": lambda: create(b"int", None, -1),
            "no op named tan": lambda: kiln.Op(context, "own", "tan"),
            "no argument is named source; it has: src": lambda: tint.set(source=PIXELS),
            "lift, of kind scalar, takes no tensor": lambda: tint.set(lift=PIXELS),
            "src, of kind buffer, takes no numbers": lambda: tint.set(src=1.0),
            "whole vectors": lambda: tint.set(src=PIXELS[..., :3]),
            "three axes": lambda: kiln.Op(context, "own", "corner").set(src=PIXELS[0]),
            "gains takes 4 numbers, not 3": lambda: tint.set(gains=[1, 2, 3]),
            "tint: gains": lambda: tint.set(gains=[7, 7, 7, 1e300]),
            "tint: steps": lambda: tint.set(steps=256.0),
            "at most 10 numbers, not 11": lambda: transpose.set(perm=range(11)),
            "transpose: perm": lambda: transpose.set(perm=[0.5]),
            "that the op only writes": lambda: tint.output("src"),
            "no argument is named weights": lambda: tint.load_weights(__file__),
        }.items():
            with self.subTest(says), self.assertRaisesRegex(kiln.Error, re.escape(says)):
                call()
        unchanged = tint.output("dst")
        tint.run()
        np.testing.assert_array_equal(unchanged.read(), PIXELS.ravel())


if __name__ == "__main__":
    projects.main()
