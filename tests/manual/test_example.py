import os
import re
import shutil
import subprocess
from pathlib import Path

from tests.support.vaults import MUNIMENT

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_the_walkthrough_prints_what_it_shows(own_home, tmp_path):
    folder = shutil.copytree(EXAMPLES / "lending", tmp_path / "lending")
    (tmp_path / ".gitconfig").write_text("[user]\nname = Test\nemail = test@example.invalid\n")
    path = os.pathsep.join([os.path.dirname(MUNIMENT), os.environ["PATH"]])
    environment = own_home.environment = {"HOME": str(tmp_path), "PATH": path, "MUNIMENT_HOME": str(own_home.folder)}
    steps = re.findall(r"^\$ (.+)\n((?:[^$`\n].*\n)*)", (EXAMPLES / "README.md").read_text(), re.MULTILINE)
    assert len(steps) > 20

    with own_home.connect():  # One engine for all the steps.
        for command, shown in steps:
            done = subprocess.run(command, shell=True, cwd=folder, env=environment, capture_output=True, text=True)
            assert done.returncode == command.endswith("exits with 1"), f"{command}\n{done.stdout}{done.stderr}"
            assert all(line in done.stdout for line in shown.splitlines()), f"{command}\n{done.stdout}"
