"""Holds the front end to clang. KILN_TEST_MUTATIONS and KILN_TEST_SEED draw more, or others."""

import os
import random
import re
import unittest
from collections import defaultdict
from pathlib import Path

import harness
from judge import judge
from mutate import mutate
from test_rules import FRAME, MISTAKES, NOT_IN_1_2, RIGHT
from test_sources import CLANG, flags_for, run_clang, standard_sources

COUNT = int(os.environ.get("KILN_TEST_MUTATIONS", "2000"))
CORPUS = [path.read_text() for path in sorted(Path(__file__).parent.glob("corpus/*.cl"))]


def options_of(flags):
    return " ".join(flag for flag in flags if flag.startswith(("-D", "-cl-std")))


def clang_errors(flags, sources):
    """For each source, clang's first error, or None."""
    files = {f"{i}.cl": text for i, text in enumerate(sources)}
    done = run_clang([*flags, "-ferror-limit", "0", "-fno-caret-diagnostics"], files, seconds=5)
    found = re.findall(r"^(\d+)\.cl:\d+:\d+: (?:fatal )?error: (.*)", done.stderr, re.M)
    first = dict(reversed(found))
    errors = [first.get(str(i)) for i in range(len(sources))]
    if done.returncode in (0, 1):
        return errors
    # Some mistakes make clang loop or crash. The files after the last error get another run.
    if len(sources) == 1:
        return [errors[0] or "a crash"]
    cut = int(found[-1][0]) + 1 if found else 1
    start = errors[:cut] if found else clang_errors(flags, sources[:1])
    return start + (clang_errors(flags, sources[cut:]) if sources[cut:] else [])


def crashes_clang(flags, source):
    """Its parser lets a pointer pass as floats, and a function as a value. It fails later."""
    return run_clang([*flags, "-emit-llvm-only"], {"0.cl": source}).returncode != 0


class Oracle(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.batches = standard_sources()

    def test_every_generated_kernel_is_accepted_with_no_warning(self):
        for flags, sources in [*self.batches.items(), ((), dict.fromkeys(CORPUS, "corpus"))]:
            for name, found in zip(sources.values(), judge(sources, options_of(flags))):
                self.assertEqual(found, ["accepted"], name)

    @unittest.skipUnless(CLANG, "clang is not installed")
    def test_clang_agrees_with_the_rules(self):
        # A missing header silences clang for the files after it.
        bodies = sorted([*MISTAKES, *NOT_IN_1_2, *RIGHT], key=lambda body: "none.h" in body)
        sources = [FRAME.format(top="", body=body) for body in bodies]
        for body, error in zip(bodies, clang_errors(flags_for([], ""), sources)):
            self.assertEqual(error is not None, body not in RIGHT, f"{body}\n{error}")

    def draw(self):
        """A third from the corpus, which has the constructs that generated code lacks."""
        rng = random.Random(f"mutations {harness.SEED}")
        generated = [(flags, text) for flags, texts in self.batches.items() for text in texts]
        written = [(flags_for([], ""), text) for text in CORPUS]
        drawn = defaultdict(list)
        for i in range(COUNT):
            flags, text = rng.choice(generated if i % 3 else written)
            drawn[flags].append(mutate(re.sub(r"^#line .*\n", "", text, flags=re.M), rng))
        return drawn

    @unittest.skipUnless(CLANG, "clang is not installed")
    def test_mutations(self):
        wrongly_refused, missed, faulty = [], [], 0
        for flags, mutants in self.draw().items():
            for first in range(0, len(mutants), 500):
                sources, lines = zip(*mutants[first : first + 500])
                ours = judge(sources, options_of(flags))
                errors = clang_errors(flags, sources)
                for source, line, error, found in zip(sources, lines, errors, ours):
                    if not error and found[0] == "refused" and crashes_clang(flags, source):
                        error = "a crash"
                    faulty += error is not None
                    if error and found[0] != "refused":
                        missed.append(f"{line[:200]}\n    clang: {error}\n    {found}")
                    elif not error and found[0] == "refused":
                        wrongly_refused.append(f"{line[:200]}\n    {found}")
        print(*missed, sep="\n")
        print(f"clang accepts {COUNT - faulty}, of which Kiln refuses {len(wrongly_refused)}")
        print(f"clang refuses {faulty}, of which Kiln refuses {faulty - len(missed)}")
        self.assertEqual(len(wrongly_refused), 0, "\n" + "\n".join(wrongly_refused))
        self.assertTrue(COUNT / 2 < faulty < COUNT * 0.95, "the mutations are one-sided")
        self.assertLessEqual(len(missed), faulty * 0.05)


if __name__ == "__main__":
    harness.main()
