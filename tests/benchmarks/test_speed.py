"""The speed benchmark keeps working, and keeps up with the registry. No figure is judged."""

import subprocess
import sys

import pytest

from muniment.gateway.operations import operations
from tests.support.compose import PROJECT
from tests.support.vaults import write_files


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="The benchmark reads Linux's accounts of processes.")
def test_every_tool_is_timed_and_the_folder_is_left_alone(tmp_path):
    files = {
        f"part{number % 3}/step{number}.py": f"def step{number}():\n    return 1\n\n\nstep{number}()\n"
        for number in range(12)
    }
    write_files(tmp_path, files)
    options = ["--notes", "5", "--only", "tools", "--repeats", "1"]
    done = subprocess.run(
        [sys.executable, "-m", "benchmarks.speed", tmp_path, *options], cwd=PROJECT, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert [name for name, tool in operations().items() if tool.endpoint and f"| `{name}` |" not in done.stdout] == []
    left = {path.relative_to(tmp_path).as_posix(): path.read_text() for path in tmp_path.rglob("*") if path.is_file()}
    assert left == files
