"""The published model that .ci/install downloads. Without it a test skips, but fails in CI."""

import os
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
EXAMPLE = HERE.parents[1] / "docs/examples/chat"
TOOLS = Path(os.environ.get("KILN_CI_TOOLS", "/opt/kiln"))
FOLDER = TOOLS / "smollm"
sys.path += map(str, [EXAMPLE, HERE.parent / "gguf", HERE.parent / "consumers", TOOLS / "gguf"])

if not (FOLDER / "model.safetensors").exists() and os.environ.get("CI") != "true":
    print("skipped: needs the model and the packages of .ci/install")
    sys.exit(77)


def tokenizer():
    from tokenizers import Tokenizer

    return Tokenizer.from_file(FOLDER / "tokenizer.json").compile()
