"""A private view of the machine: its own mounts, limits and clock, and a user whom file modes bind."""

import os
import shlex
import subprocess
from contextlib import suppress

import pytest

from tests.support.vaults import MUNIMENT, write_files

_ENTER = ["unshare", "--user", "--mount", "--map-user=1000", "--map-group=1000", "--keep-caps"]
_UNPRIVILEGED = "setpriv --inh-caps=-all --ambient-caps=-all"
_SHIFTED_CLOCK = """
import pathlib, time
shift, real = pathlib.Path(__file__).with_name("shift"), time.time_ns
time.time_ns = lambda: real() + int(shift.read_text() or 0) * 10**9
time.time = lambda: time.time_ns() / 10**9
"""


class Machine:
    """A shell in a user and a mount namespace. Nothing that it mounts or limits is seen outside."""

    def __init__(self, home):
        with suppress(FileNotFoundError):
            if subprocess.run([*_ENTER, "mount", "-t", "tmpfs", "none", home.folder]).returncode == 0:
                self._clock = home.folder / "clock"
                write_files(self._clock, {"sitecustomize.py": _SHIFTED_CLOCK, "shift": "0"})
                environment = {**home.environment, "PYTHONPATH": str(self._clock)}
                pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
                self._shell = subprocess.Popen([*_ENTER, "sh"], env=environment, text=True, **pipes)
                return
        pytest.skip("This machine gives a process no user and mount namespace of its own.")

    def close(self):
        self._shell.communicate()

    def do(self, script, *words, check=True):
        """Each `{}` takes one of the words. Returns what was printed."""
        command = script.format(*(shlex.quote(os.fspath(word)) for word in words))
        print(f'{command}\necho "\nexit $?"', file=self._shell.stdin, flush=True)
        lines = []
        while not (line := self._shell.stdout.readline()).startswith("exit "):
            assert line, "the shell ended"
            lines.append(line)
        assert not check or line == "exit 0\n", lines
        return "".join(lines).strip()

    def muniment(self, script, *words, **options):
        return self.do(f"{_UNPRIVILEGED} {{}} {script}", MUNIMENT, *words, **options)

    def shift_clock(self, seconds):
        """For the Python processes inside."""
        (self._clock / "shift").write_text(str(seconds))
