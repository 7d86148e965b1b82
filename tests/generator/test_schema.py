"""The JSON Schema accepts every spec that we ship, and knows the same names as the generator."""

import json
import re
import sys
import unittest
from pathlib import Path

from specs import BUFFERS, PIPELINE, SpecTest, changed

try:
    import jsonschema
    import yaml
except ImportError as missing:
    print(f"skipped: {missing}")
    sys.exit(77)

ROOT = Path(__file__).resolve().parents[2]
SCHEMA = json.loads((ROOT / "docs" / "kiln.schema.json").read_text("utf-8"))
DEFINITIONS = SCHEMA["definitions"]


def errors(text):
    validator = jsonschema.Draft7Validator(SCHEMA)
    documents = [d for d in yaml.safe_load_all(text) if not d or "tuning" not in d]
    found = [jsonschema.exceptions.best_match(validator.iter_errors(d)) for d in documents]
    return [f"{list(e.absolute_path)}: {e.message[:200]}" for e in found if e]


class Schema(SpecTest):
    def test_shipped_specs(self):
        jsonschema.Draft7Validator.check_schema(SCHEMA)
        paths = [p for top in ("specs", "docs", "tests") for p in (ROOT / top).rglob("*.yaml")]
        self.assertGreater(len(paths), 20)
        for path in paths:
            with self.subTest(path.name):
                self.assertEqual(errors(path.read_text("utf-8")), [])

    def test_mistakes(self):
        for spec, old, new in [
            (BUFFERS, "kiln: 1", "kiln: 2"),
            (BUFFERS, "grid:", "gird:"),
            (BUFFERS, "access: write", "access: wirte"),
            (BUFFERS, "grid:", "variants: [{classes: [nvida]}]\ngrid:"),
            (PIPELINE, "outputs: [result]\n", ""),
        ]:
            self.assertEqual(errors(spec), [])
            self.assertNotEqual(errors(changed(spec, old, new)), [], new)

    def expected_by_the_generator(self, text):
        self.generate(text, status=1)
        return set(re.search("expected one of: (.*)", self.errors)[1].split(", "))

    def test_the_same_names_as_the_generator(self):
        for name, text in [
            ("op", BUFFERS + "zzzzzz: 1\n"),
            ("pipeline", PIPELINE + "zzzzzz: 1\n"),
            ("variant", BUFFERS + "variants: [{zzzzzz: 1}]\n"),
        ]:
            keys = set(DEFINITIONS[name]["properties"]) - {"input", "any_width"}
            self.assertEqual(self.expected_by_the_generator(text), keys)
        for name, key in [
            ("class", "classes"),
            ("precision", "precisions"),
            ("storage", "storages"),
            ("feature", "needs"),
        ]:
            names = self.expected_by_the_generator(BUFFERS + f"variants: [{{{key}: zzzzzz}}]\n")
            names |= {f"-{word}" for word in names if name == "class"}
            self.assertEqual(names, set(DEFINITIONS[name]["enum"]))


if __name__ == "__main__":
    unittest.main()
