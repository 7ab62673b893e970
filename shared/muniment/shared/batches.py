"""Take a long list a part at a time."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

Item = TypeVar("Item")


def batched(items: Sequence[Item], size: int) -> Iterator[list[Item]]:
    """As `itertools.batched` does from Python 3.12 on."""
    return (list(items[start : start + size]) for start in range(0, len(items), size))
