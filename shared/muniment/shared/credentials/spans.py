"""Where a credential stands in a text."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

MASK = "[masked]"


class Credential(NamedTuple):
    start: int
    end: int
    kind: str


def lowered_bytes(text: str) -> bytes:
    """One byte for each character, so that offsets stay the same."""
    return text.encode("ascii", "replace").lower()


def ends_of(word: bytes, lowered: bytes) -> Iterator[int]:
    """A plain search is many times faster than a regular expression, which then runs only where this points."""
    end = 0
    while (start := lowered.find(word, end)) >= 0:
        yield (end := start + len(word))


def without(text: str, credentials: Iterable[Credential]) -> str:
    """The text with a mask in the place of each credential. Every line stays where it is."""
    pieces, copied = [], 0
    for start, end, _ in sorted(credentials):
        if start >= copied:
            pieces += [text[copied:start], MASK]
        pieces.append("\n" * text.count("\n", max(start, copied), end))
        copied = max(copied, end)
    return "".join([*pieces, text[copied:]]) if pieces else text
