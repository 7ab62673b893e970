"""Celery workers, and what it takes to hold their work against the embedded form's."""

import os
import signal
import subprocess
import sys
from contextlib import suppress

from muniment.shared.errors import Unavailable
from tests.support.vaults import eventually


class CeleryWorker:
    def __init__(self, home, *launcher):
        """`launcher` is a command that runs the words after it."""
        self.home = home
        self._log = home.folder / f"worker-{id(self)}.log"
        command = [*launcher, sys.executable, "-m", "muniment.ingest.celery_worker"]
        environment = home.environment | {"C_FORCE_ROOT": "1", "TMPDIR": str(home.folder)}
        with self._log.open("w") as log:
            self._process = subprocess.Popen(command, env=environment, stderr=log, start_new_session=True)

    def is_ready(self):
        """Whether any worker of its home has begun to take jobs."""
        return (self.home.folder / "muniment-worker-ready").exists()

    def log(self):
        return self._log.read_text()

    def close(self):
        if self._process.returncode is None:
            os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()


def project(generation):
    """Enough work for several batches."""
    body = "".join(f"def step_{n}_{generation}(x):\n    return helper(x) + {n}\n\n" for n in range(150))
    files = {f"pkg/quillwort_{n}.py": f"from lib import helper\n\nOWN = {n}\n{body}" for n in range(120)}
    return files | {"lib.py": "def helper(x):\n    return x\n"}


def digest(vault):
    return vault.call("code_map")["verification"]["digest"]


def wait_until_indexed(vault, files, seconds=60):
    def is_indexed():
        with suppress(Unavailable):
            status = vault.call("status")
            return status["index"]["ready"] and status["summary"]["files"] == len(files)

    eventually(is_indexed, seconds)
