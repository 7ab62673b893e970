"""Scripted git repositories, made by the real git program."""

import os
import subprocess

from tests.support.vaults import write_files

_IDENTITY = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]


class ScratchRepository:
    """Each commit is made a day after the one before it, starting on 1 January 2024."""

    def __init__(self, folder):
        self.folder = folder
        self._days = 0
        folder.mkdir(parents=True, exist_ok=True)
        self.git("init", "-q", "-b", "main")

    def git(self, *words, check=True):
        moment = f"{1704110400 + self._days * 86400} +0000"
        dates = {"GIT_AUTHOR_DATE": moment, "GIT_COMMITTER_DATE": moment}
        environment = {**os.environ, **dates, "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        command = ["git", *_IDENTITY, *map(str, words)]
        done = subprocess.run(command, cwd=self.folder, env=environment, capture_output=True, text=True)
        assert not check or done.returncode == 0, done.stderr
        return done.stdout.strip()

    def commit(self, files, subject="Change"):
        """Write these files, commit everything, and return the commit's id."""
        write_files(self.folder, files)
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", subject)
        self._days += 1
        return self.git("rev-parse", "HEAD")


def fee(name="late_fee", parameters="days", rate=2):
    """The source of a function, to change from one commit to the next."""
    return f"def {name}({parameters}):\n    total = days * {rate}\n    return total\n"
