"""Runs one op in many classes, storages and precisions, against one reference."""

import os
import random
import unittest
from pathlib import Path

import harness
import native

HERE = Path(__file__).parent
CHECKING_VALUES = os.environ.get("KILN_TEST_DRIVER") == "oclgrind_values"

# Choices for `among`.
DENSE = {"storages": ["dense"]}
# The other classes join a wide vector from two halves, which crashes Oclgrind's check of values.
WIDE = {"classes": ["generic", "cpu"]} if CHECKING_VALUES else {}


def op(spec, name):
    return str(HERE / f"{spec}.yaml"), name, str(HERE / "include")


def covering(key, choices, count):
    """A seeded few of the configurations. Each differs from those before it as far as it can."""
    choices = list(choices)
    random.Random(f"{harness.SEED}{key}").shuffle(choices)
    seen, picked = set(), []
    while choices and len(picked) < count:
        best = max(choices, key=lambda c: len({c.device_class, c.precision, c.storage} - seen))
        seen |= {best.device_class, best.precision, best.storage}
        choices.remove(best)
        picked.append(best)
    return picked


def renew_context():
    """Oclgrind's check of values gives a new buffer what it knew of a freed one."""
    native.release("context_destroy", native.device().context)
    native.device.cache_clear()


class Case(unittest.TestCase):
    def across(self, op, expect, sample=3, among=None, **args):
        """Checks `sample` configurations; with None or KILN_TEST_ALL, all that can run."""
        every = harness.configs(None, len(harness.CLASSES) * 100, **(among or {}))
        every = [c for c in every if not (CHECKING_VALUES and "image" in c.storage)]
        if sample and not harness.EVERYTHING:
            every = covering(self.id() + op[1], every, sample)
        if not every:
            self.skipTest("the driver has no storage for this")
        for c in every:
            with self.subTest(f"{op[1]}: {c.device_class} {c.precision} {c.storage}"):
                if CHECKING_VALUES:
                    renew_context()
                try:
                    harness.check(op, expect, on=c, **args)
                except unittest.SkipTest as why:
                    self.fail(f"the driver can run this, but {why}")

    def require(self, feature):
        if feature not in native.device().features or (CHECKING_VALUES and "image" in feature):
            self.skipTest(f"the driver has no {feature}")
