"""The tests' own tools fail in a way that explains itself."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.vaults import eventually

SKIPPING_TESTS = """
import pytest

@pytest.mark.skipif(True, reason="for another platform")
def test_elsewhere(): ...

def test_lacking(): pytest.skip("no browser")
"""


def test_a_wait_that_fails_shows_what_it_last_saw():
    def paths():
        return ["a.py"]

    with pytest.raises(AssertionError, match=r"last False\n  paths returned \['a.py'\]"):
        eventually(lambda: paths() == ["b.py"], seconds=0)


def test_an_assertion_in_a_helper_shows_its_values(own_home):
    with pytest.raises(AssertionError, match=r"1 == 0"):
        own_home.run("no-such-command")


def test_no_skips_fails_a_test_that_lacks_something(tmp_path):
    (tmp_path / "test_some.py").write_text(SKIPPING_TESTS)
    command = [sys.executable, "-m", "pytest", "-q", "-p", "tests.conftest", "--no-skips", tmp_path]
    done = subprocess.run(command, cwd=Path(__file__).parents[1], capture_output=True, text=True)
    assert "1 failed, 1 skipped" in done.stdout and "was skipped: no browser" in done.stdout
