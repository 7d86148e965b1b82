"""What `./bootstrap demo` installs on a bare Debian, with stand-ins for the system's programs."""

import os
import re

import projects
from projects import ROOT, ProjectTest, run

STAND_INS = {"id": "echo 0", "dpkg-query": "exit 1", "apt-get": 'echo "apt: $*"', "cmake": "exit 1"}
# The generator's CMake finds these, and does without the last three.
PARTS = "liblua5.4-dev libyaml-dev libjansson-dev libprotobuf-c-dev protobuf-c-compiler libstb-dev"


class Bootstrap(ProjectTest):
    def test_the_demo_gets_every_part_of_the_generator(self):
        for name, script in STAND_INS.items():
            (self.folder / name).write_text(f"#!/bin/sh\n{script}\n")
            (self.folder / name).chmod(0o755)
        env = {**os.environ, "PATH": f"{self.folder}{os.pathsep}{os.environ['PATH']}"}
        said = run(ROOT / "bootstrap", "demo", env=env, fails=True)
        (installed,) = re.findall(r"^apt: install (.*)", said, re.M)
        self.assertLessEqual(set(PARTS.split()), set(installed.split()))
        self.assertNotRegex(installed, "glslang|vulkan|gles")
        self.assertRegex(said, "was moved or copied, delete .*/build")


if __name__ == "__main__":
    projects.main()
