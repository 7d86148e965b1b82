"""docs/examples/camera checks its own frames. OpenCV takes its NV12 through the network too."""

import re
import sys

import numpy as np
import projects
from projects import ROOT, ProjectTest

sys.path.append(str(ROOT / "tests" / "ops"))
from colour_formulas import yuv_to_rgb
from opencv import cv2


class Camera(ProjectTest):
    def test_both_pipelines(self):
        project = self.project(ROOT / "docs" / "examples" / "camera")
        project.configure(CMAKE_PREFIX_PATH=self.install(), Python3_EXECUTABLE=sys.executable)
        project.build()
        printed = projects.run(project.binary / "camera", cwd=self.folder, stderr=None)
        self.assertIn("takes 3 dispatches", printed)
        self.assertIn("result checked", printed)

        frame = np.fromfile(self.folder / "frame.nv12", "u1").reshape(1080, 1280)
        rgb = yuv_to_rgb(frame[:720, :, None], frame[720:].reshape(360, 640, 2), standard=709)
        small = cv2.resize(np.rint(rgb).astype("u1"), (64, 64), interpolation=cv2.INTER_AREA)
        normalised = (small - [123.7, 116.3, 103.5]) / [58.4, 57.1, 57.4]
        network = cv2.dnn.readNetFromONNX(np.fromfile(project.binary / "network.onnx", "u1"))
        network.setInput(normalised.transpose(2, 0, 1)[None].astype("f4"))
        scores = re.findall(r"\d\.\d+", printed.partition("Frame 2:")[2])
        np.testing.assert_allclose(np.array(scores, "f4"), network.forward()[0], atol=5e-4)
        self.assertEqual(cv2.imread(str(self.folder / "preview.ppm")).shape, (360, 640, 3))


if __name__ == "__main__":
    projects.main()
