"""The files of a vault that is too large for a linker to hold. It loads an interface only when a lookup leads to it.

A file's listing says which lookups it answers. Lookups go by their checksums, so whoever loads a file checks that it
really has what was asked for.
"""

from array import array
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from operator import itemgetter
from typing import Protocol
from zlib import crc32

from muniment.shared.batches import batched
from muniment.shared.file_versions import FileVersion
from muniment.shared.links import Place
from muniment.shared.outline import Interface
from muniment.shared.settings import Settings

_LOADED_AT_ONCE = 50
_BYTES_FOR_A_SYMBOL = 1500

Listed = tuple[str, int]
"""A lookup that a file answers, and a position by which the part of the linker that asks finds the answer in it."""


class Directory(Protocol):
    """All listings together."""

    def find(self, checksum: int) -> Iterator[tuple[Place, int]]:
        """In the order of the places, and then of the positions."""


def is_too_large(versions: Iterable[FileVersion], settings: Settings) -> bool:
    """Whether a linker that held all these files would take half of its memory, before any work."""
    return sum(1 + each.symbol_count for each in versions) * _BYTES_FOR_A_SYMBOL > settings.max_link_bytes / 2


def listing_of(listed: Collection[Listed]) -> bytes:
    """How many positions there are, and then each entry as its lookup's checksum above its position."""
    positions = 1 + max(map(itemgetter(1), listed), default=0)
    return array("Q", [positions, *{crc32(lookup.encode()) << 32 | at for lookup, at in listed}]).tobytes()


class StoredFiles:
    def __init__(
        self,
        readers: Mapping[Place, str],
        directory: Directory | None,
        load: Callable[[Collection[Place]], Mapping[Place, Interface]],
    ) -> None:
        self._readers = readers
        self._directory = directory
        self._load = load
        self._replaced: set[Place] = set()

    def __bool__(self) -> bool:
        return bool(self._readers)

    def copy(self) -> "StoredFiles":
        """Each part of a linker has its own, as they are told of changes one by one."""
        copy = StoredFiles(self._readers, self._directory, self._load)
        copy._replaced = self._replaced.copy()
        return copy

    def reader_of(self, place: Place) -> str | None:
        return None if place in self._replaced else self._readers.get(place)

    def replace(self, place: Place) -> bool:
        """From now on the caller holds this file itself, or it is gone. Return whether it was among these."""
        if was_stored := self.reader_of(place) is not None:
            self._replaced.add(place)
        return was_stored

    def find(self, lookup: str) -> Iterator[tuple[Place, int]]:
        found = self._directory.find(crc32(lookup.encode())) if self._directory else iter(())
        return (each for each in found if each[0] not in self._replaced) if self._replaced else found

    def interface(self, place: Place) -> Interface:
        return self._load([place])[place]

    def interfaces(self, places: Iterable[Place]) -> Iterator[tuple[Place, Interface]]:
        for batch in batched(list(places), _LOADED_AT_ONCE):
            yield from self._load(batch).items()


NO_STORED_FILES = StoredFiles({}, None, lambda _: {})
