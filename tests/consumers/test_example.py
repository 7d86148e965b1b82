"""The example of the back end that KILN_TEST_BACKEND names, against an installed Kiln."""

import os

import projects
from projects import ROOT, ProjectTest


class Example(ProjectTest):
    def test_it_checks_its_result(self):
        project = self.project(ROOT / "docs" / "examples" / os.environ["KILN_TEST_BACKEND"])
        project.configure(CMAKE_PREFIX_PATH=self.install())
        self.assertIn("result checked", project.result())


if __name__ == "__main__":
    projects.main()
