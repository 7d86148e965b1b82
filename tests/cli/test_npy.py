"""The .npy files that `kiln-run` reads and writes."""

import os
import resource
import signal
import unittest

import numpy as np
from commands import CommandTest

COPY = """\
kiln: 1
op: copy
args:
  src: {type: buffer, of: [TYPES]}
  dst: {type: buffer, access: write, like: src}
grid: {i: dst.length}
body: args.dst.Write(args.src.Read(i), i);
"""
VALUES = np.arange(24).reshape(2, 3, 4) - 5


class Npy(CommandTest):
    def copier(self, types):
        return self.write("copy.yaml", COPY.replace("TYPES", types))

    def test_layouts(self):
        for array in (VALUES.astype(">f8"), np.asfortranarray(VALUES, ">f4"), VALUES.T / 1.0):
            with self.subTest(dtype=array.dtype):
                self.assert_same(self.compute("std/neg", src=array), -array.astype(np.float32))

    def test_scalars_and_empty_arrays(self):
        for shape in ((), (0,), (3, 0, 2), (1, 2, 1, 2, 3)):
            with self.subTest(shape=shape):
                got = self.compute("std/neg", src=np.ones(shape))
                self.assert_same(got, np.full(shape, -1, np.float32))

    def test_format_versions(self):
        for version in ((2, 0), (3, 0)):
            with open(self.folder / "v.npy", "wb") as file:
                np.lib.format.write_array(file, VALUES / 1.0, version)
            self.assert_same(self.compute("std/neg", "--in=src=v.npy"), -VALUES.astype(np.float32))

    def test_each_integer_type_keeps_its_extremes(self):
        spec = self.copier("float, char, uchar, short, ushort, int, uint, long, ulong")
        for dtype in ("i1", "u1", ">i2", "u2", "i4", ">u4", "i8", ">u8"):
            with self.subTest(dtype=dtype):
                array = np.array([np.iinfo(dtype).min, np.iinfo(dtype).max], dtype)
                self.assert_same(self.compute(spec, src=array), array.astype(dtype.strip(">")))

    def test_conversions(self):
        flat = VALUES.ravel()
        for types, given, result in [
            ("float, int", flat.astype(np.int64), np.int32),
            ("float, short, long", flat.astype(np.int8), np.int16),
            ("int, float", flat.astype(np.float16), np.float32),
            ("float, half", flat.astype(np.float16), np.float16),
            ("float", flat > 0, np.float32),
            ("int", flat.astype(np.float64), np.int32),
        ]:
            with self.subTest(types=types, dtype=given.dtype):
                self.assert_same(self.compute(self.copier(types), src=given), given.astype(result))

    def test_no_value_is_changed_to_fit_an_integer(self):
        for types, values, says in [
            ("int", [1, 2.5], "element 1 is 2.5"),
            ("int", [np.nan], "nan"),
            ("float, int", [2**31], "2147483648"),
            ("uchar", [-1], "-1, which does not fit the type uchar"),
            ("long", [2.0**63], "does not fit the type long"),
        ]:
            with self.subTest(values=values):
                self.refuse(says, self.copier(types), src=np.array(values))

    def test_other_dtypes_are_refused_by_name(self):
        for array, says in [
            (np.zeros(2, np.complex64), "complex dtype '<c8'"),
            (np.array(["a"]), "string"),
            (np.array([None]), "object"),
            (np.zeros(2, "M8[s]"), "datetime"),
            (np.zeros(2, [("a", "f4")]), "structured"),
            (np.zeros((1,) * 6), "rank 6"),
        ]:
            with self.subTest(says=says):
                self.refuse(says, "std/neg", src=array)

    def test_damaged_files(self):
        np.save(self.folder / "whole.npy", VALUES)
        whole = (self.folder / "whole.npy").read_bytes()
        for damaged, says in [
            (b"", "bad.npy is empty"),
            (whole[:9], "truncated"),
            (whole[:40], "truncated"),
            (whole[:-1], "truncated"),
            (
                whole.replace(b"(2, 3, 4), }" + b" " * 18, b"(4294967296, 4294967296, 4), }"),
                "trunc",
            ),
            (whole.replace(b"(2, 3", b"(2,-3"), "damaged"),
            (whole.replace(b"NUMPY\1", b"NUMPY\4"), "version 4"),
            (b"1,2,3\n", "a .npy file"),
        ]:
            with self.subTest(says=says):
                (self.folder / "bad.npy").write_bytes(damaged)
                self.refuse(says, "std/neg", "--in", "src=bad.npy")
        self.refuse("missing.npy: No such file", "std/neg", "--in", "src=missing.npy")

    def test_a_failed_write_keeps_the_old_file(self):
        def limit_files():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (4 << 20, 4 << 20))

        words = ["std/neg", *self.inputs({"src": np.ones(2 << 20, "f4")}), "--out", "dst=out.npy"]
        self.write("out.npy", "old")
        self.kiln_run(*words, preexec_fn=limit_files, status=1, says="cannot write out.npy")
        self.assertEqual([path.read_text() for path in self.folder.glob("out*")], ["old"])

    def test_a_format_that_is_not_written(self):
        for name in ("o.tiff", "o.WebP", "o.gif", "o.pgm", "o.exr", "o.npz", "o.csv"):
            words = ["missing.yaml", "--tune", "--out", f"dst={name}"]
            self.kiln_run(*words, status=1, says=f"cannot write the format {name[1:]}; use .npy")
        self.assertEqual(list(self.folder.iterdir()), [])
        self.kiln_run("std/neg", *self.inputs({"src": np.ones(2)}), "--out", "dst=o.gif.1")
        self.assertEqual(np.load(self.folder / "o.gif.1").tolist(), [-1, -1])

    def test_two_outputs_that_are_one_file(self):
        (self.folder / "here").symlink_to(".")
        (self.folder / "link").symlink_to("y.npy")
        words = ["std/split", *self.inputs({"src": np.ones(3)}), "--set=sizes=1,2"]
        words += ["--out=dst0=y.npy", "--out"]
        names = ["./y.npy", self.folder / "y.npy", "here/y.npy", "link"]
        for name in names:
            self.kiln_run(*words, f"dst1={name}", status=1, says="would both be written")
        self.kiln_run(*words, "dst1=z", "--tune", "--tune-out=./z", status=1, says="tuning file")
        self.assertFalse((self.folder / "y.npy").exists())
        os.link(self.folder / self.write("y.npy", "old"), self.folder / "twin")
        for name in ("link", "twin"):
            self.kiln_run(*words, f"dst1={name}", status=1, says="would both be written")
        self.assertEqual((self.folder / "y.npy").read_text(), "old")

    def test_an_output_follows_a_link(self):
        (self.folder / "out.npy").symlink_to(self.write("real.npy", "old"))
        self.compute("std/neg", src=VALUES / 1.0)
        self.assert_same(np.load(self.folder / "real.npy"), -VALUES.astype(np.float32))


if __name__ == "__main__":
    unittest.main()
