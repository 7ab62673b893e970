"""Drives that are mounted inside a root. When one leaves, only the device tells its folder from an emptied one."""

import os
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple


class Mounted(NamedTuple):
    folder: str
    device: int


def mount_above(file: str, roots: Collection[str]) -> Mounted | None:
    """The nearest mount point between a file and its root."""
    try:
        for folder in map(str, Path(file).parents):
            if folder in roots:
                break
            if os.path.ismount(folder):
                return Mounted(folder, os.stat(folder).st_dev)
    except OSError:
        pass
    return None


def has_left(folder: str, device: int) -> bool:
    try:
        return os.stat(folder).st_dev != device and not os.path.ismount(folder) and not os.listdir(folder)
    except OSError:
        return False
