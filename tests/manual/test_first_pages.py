"""The README and the first page show what their commands really print."""

import json
import os
import re
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from tests.support.agents import Agent
from tests.support.vaults import MUNIMENT, free_port

TOP = Path(__file__).parents[2]
SHOWN_PORT = "19191"


def steps_of(page):
    """Each `$` command of the page's console blocks, with the output that is shown under it."""
    tokens = MarkdownIt().parse((TOP / page).read_text())
    console = "".join(token.content for token in tokens if token.info == "console")
    return [tuple(step.split("\n", 1)) for step in re.split(r"^\$ ", console, flags=re.MULTILINE)[1:]]


def is_shown_as(printed, shown):
    """An ellipsis stands for any text within a line or, alone on its line, for any lines."""
    lines = [
        r"(?:.*\n)*" if line == "…" else ".*".join(map(re.escape, line.split("…"))) + r"\n"
        for line in shown.splitlines()
    ]
    return re.fullmatch("".join(lines), printed) is not None


class Terminal:
    """A new user's shell, in a copy of the example."""

    def __init__(self, home, tmp_path):
        self.home, self.port = home, str(free_port())
        self.folder = shutil.copytree(TOP / "examples/lending", tmp_path / "lending")
        identity = {"NAME": "Test", "EMAIL": "test@example.invalid"}
        home.environment |= {f"GIT_{who}_{key}": identity[key] for who in ("AUTHOR", "COMMITTER") for key in identity}
        home.environment["PATH"] = os.pathsep.join([os.path.dirname(MUNIMENT), os.environ["PATH"]])
        home.environment["MUNIMENT_PORT"] = self.port

    def check(self, command, shown):
        done = subprocess.run(
            command, shell=True, cwd=self.folder, env=self.home.environment, capture_output=True, text=True
        )
        assert done.returncode == 0 and is_shown_as(done.stdout, shown), f"{command}\n{done.stdout}{done.stderr}"

    @contextmanager
    def serving(self, shown):
        output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        with subprocess.Popen([MUNIMENT, "up"], cwd=self.folder, env=self.home.environment, **output) as server:
            try:
                printed = ""
                while (line := server.stdout.readline()) and "Ctrl-C" not in line:
                    printed += line
                assert is_shown_as(printed + line, shown.replace(SHOWN_PORT, self.port)), printed + line
                self.home.run("index", cwd=self.folder)  # Wait for the vectors, as a reader's pace would.
                yield
            finally:
                server.terminate()


def test_the_first_page_and_the_readme_print_what_they_show(own_home, tmp_path):
    terminal = Terminal(own_home, tmp_path)
    commit, (start, started), *steps = steps_of("docs/getting-started.md")
    assert start == "muniment up"
    terminal.check(*commit)

    with terminal.serving(started):
        for step in [*steps, ("git checkout -q .", ""), *steps_of("README.md")]:
            terminal.check(*step)

        config = json.loads((Path(own_home.environment["HOME"]) / ".cursor/mcp.json").read_text())
        token = config["mcpServers"]["muniment"]["headers"]["Authorization"].removeprefix("Bearer ")
        answer = Agent(terminal.port, token, "/mcp").call("aingle_ground", question="Why are late fees capped?")
        assert answer["answer_context"][0]["source"] == "notes/decisions/0001-cap-late-fees.md"


@pytest.mark.parametrize("shown", ["one\n", "two\none\n", "on\n…\n", "…\nthree\n…\n", "o…o\n"])
def test_wrong_output_would_be_noticed(shown):
    assert not is_shown_as("one\ntwo\n", shown)
