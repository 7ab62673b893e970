"""On a disk that ignores case and the form of accents, as a Mac's does, one folder has many spellings.

`Path.resolve` keeps the one that was typed. The working folder and file events come in the disk's own.
"""

import os
from contextlib import suppress
from pathlib import Path
from unicodedata import normalize


def as_on_disk(path: Path) -> Path:
    """An absolute path with each name as its folder lists it. What cannot be listed or found stays as it is."""
    spelled = Path(path.anchor)
    for name in path.parts[1:]:
        spelled /= name
        with suppress(OSError):
            if name not in (listed := os.listdir(spelled.parent)):
                namesakes = (spelled.with_name(each) for each in listed)
                spelled = next((each for each in namesakes if is_same_place(each, spelled)), spelled)
    return spelled


def is_same_place(one: Path, other: Path) -> bool:
    """Whether two paths differ at most in spelling, on a disk where that makes no difference."""
    with suppress(OSError):
        return one == other or (_folded(one) == _folded(other) and one.samefile(other))
    return False


def _folded(path: Path) -> str:
    return normalize("NFC", str(path)).casefold()
