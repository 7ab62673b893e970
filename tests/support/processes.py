"""The processes of a scratch home."""

from contextlib import suppress
from pathlib import Path

import psutil

ROLES = ("engine", "worker", "postgres", "backend", "guard")


def processes_of(home, *roles):
    """The engine, its workers, Postgres and its guard all work in the home's data folder."""
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if Path(process.cwd()).is_relative_to(home.paths.data) and (not roles or _role(process) in roles):
                found.append(process)
    return found


def kill(processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()


def _role(process):
    words = process.cmdline() or [""]
    if "muniment.gateway.daemon.main" in words or "restore" in words:  # That command runs Postgres itself.
        return "engine"
    if "muniment.ingest.runners.pool_child" in words:
        return "worker"
    if words[0].startswith("postgres:"):
        return "backend"
    return "guard" if words[0] == "/bin/sh" else "postgres"
