"""Where a credential stands in a text."""

from collections.abc import Iterator
from typing import NamedTuple


class Credential(NamedTuple):
    start: int
    end: int
    kind: str


def ends_of(word: bytes, lowered: bytes) -> Iterator[int]:
    """A plain search is many times faster than a regular expression, which then runs only where this points."""
    end = 0
    while (start := lowered.find(word, end)) >= 0:
        yield (end := start + len(word))
