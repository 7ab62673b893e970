"""Keep one hostile file from taking the machine's memory. A parser can need thousands of times a file's size."""

import os
import resource
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def memory_limit(more_bytes: int) -> Iterator[None]:
    """End this process if the block needs more than that, on top of what is in use. Only Linux enforces this."""
    if sys.platform != "linux":
        yield
        return
    soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
    limit = int(Path("/proc/self/statm").read_text().split()[5]) * resource.getpagesize() + more_bytes
    resource.setrlimit(resource.RLIMIT_DATA, (limit if soft == resource.RLIM_INFINITY else min(limit, soft), hard))
    try:
        yield
    except MemoryError:
        os._exit(1)  # As a parser in C would. The job queue then finds the file, and sets it aside.
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, (soft, hard))
