"""The chat example with the real model, from its conversion to its answers."""

import os
import sys

import smollm

# isort: split
import projects
from projects import ProjectTest, run


class Example(ProjectTest):
    def test_it_answers_and_remembers(self):
        env = {"CMAKE_PREFIX_PATH": str(self.install()), "PYTHONPATH": str(smollm.TOOLS / "gguf")}
        command = [sys.executable, "-B", smollm.EXAMPLE / "chat.py", self.folder / "my chät"]
        command += ["--model", smollm.FOLDER, "--temperature=0", "--context=128", "--classes=cpu"]
        questions = "What is the capital of Japan?\nAnd of Italy?\n"
        said = run(*command, input=questions, env=os.environ | env)
        self.assertRegex(said, r"> .*Tokyo\.\s+> The capital of Italy is Rome\.\n")


if __name__ == "__main__":
    projects.main()
