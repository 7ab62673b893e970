"""What the descendants of some processes use: processor time, and memory with shared pages counted once (PSS).

This needs Linux.
"""

import ctypes
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

_SAMPLING_SHARE = 0.05
"""Reading PSS walks page tables, so the pause after a sample is set to spend this much of a core."""
_PR_SET_CHILD_SUBREAPER = 36


def adopt_orphans() -> None:
    """A process that outlives its parent then stays among this one's descendants, and is still counted."""
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def cpu_seconds(root: psutil.Process) -> float:
    """Of the living descendants, and of those that have ended."""
    times = root.cpu_times()
    total = times.children_user + times.children_system
    for process in root.children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            times = process.cpu_times()
            total += times.user + times.system + times.children_user + times.children_system
    return total


def memory(roots: Iterable[psutil.Process]) -> int:
    total = 0
    for process in [child for root in roots for child in root.children(recursive=True)]:
        with suppress(psutil.Error):
            total += process.memory_full_info().pss
    return total


@dataclass
class Peak:
    size: int = 0


@contextmanager
def peak_memory(roots: list[psutil.Process]) -> Iterator[Peak]:
    peak, is_done = Peak(), threading.Event()

    def sample() -> None:
        pause = 0.0
        while not is_done.wait(pause):
            start = time.thread_time()
            peak.size = max(peak.size, memory(roots))
            pause = max(0.1, (time.thread_time() - start) / _SAMPLING_SHARE)

    sampler = threading.Thread(target=sample)
    sampler.start()
    try:
        yield peak
    finally:
        is_done.set()
        sampler.join()


def folder_size(folder: Path) -> int:
    total = 0
    for path in folder.rglob("*"):
        with suppress(FileNotFoundError):
            total += path.stat().st_size if path.is_file() else 0
    return total
