"""PyPI's `gguf`: Python's own, or that of .ci/install. Without it a test skips, but fails in CI."""

import os
import sys
from pathlib import Path

sys.path.append(str(Path(os.environ.get("KILN_CI_TOOLS", "/opt/kiln"), "gguf")))
try:
    import gguf
except ImportError:
    if os.environ.get("CI") == "true":
        raise
    print("skipped: needs the Python package gguf")
    sys.exit(77)

__all__ = ["gguf"]
