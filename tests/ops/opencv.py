"""Gives `cv2`. Without it the test is skipped, but in CI it fails."""

import os
import sys
from pathlib import Path

sys.path.append(str(Path(os.environ.get("KILN_CI_TOOLS", "/opt/kiln"), "opencv")))
try:
    import cv2
except ImportError:
    if os.environ.get("CI") == "true":
        raise
    print("SKIPPED: OpenCV is missing; .ci/install gets it", file=sys.stderr)
    sys.exit(77)

__all__ = ["cv2"]
