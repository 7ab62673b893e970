"""Take a long list a part at a time."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

Item = TypeVar("Item")


def batched(items: Sequence[Item], size: int) -> Iterator[list[Item]]:
    """As `itertools.batched` does from Python 3.12 on."""
    return (list(items[start : start + size]) for start in range(0, len(items), size))


def batched_by_size(items: Iterable[Item], size_of: Callable[[Item], int], size: float) -> Iterator[list[Item]]:
    """A batch ends with the item that brings it to this size."""
    batch: list[Item] = []
    total = 0
    for item in items:
        batch.append(item)
        if (total := total + size_of(item)) >= size:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch
