"""Load the interfaces of a large vault's files. The last ones fetched are kept as they are stored, which is small."""

from collections.abc import Collection, Iterable, Sequence

from muniment.graph.catalog import File
from muniment.graph.contents import Contents, SealedInterface
from muniment.shared.errors import Unavailable
from muniment.shared.links import Place
from muniment.shared.outline import Interface
from muniment.shared.recent import Recent

_NEIGHBOURS = 32
_BYTES_FOR_AN_ENTRY = 400


class StoredInterfaces:
    def __init__(self, contents: Contents, files: Sequence[File], most_bytes: int) -> None:
        """The files come in the order of their places."""
        self._contents = contents
        self._files = files
        self._numbers = {file.place: number for number, file in enumerate(files)}
        self._recent = Recent[bytes, SealedInterface](most_bytes)
        self._kept: dict[Place, SealedInterface] = {}

    def file_at(self, place: Place) -> File | None:
        return self._files[self._numbers[place]] if place in self._numbers else None

    def keep(self, places: Iterable[Place]) -> bool:
        """Hold on to those of files that have changed, which the cache is now free to drop. False if it already has."""
        wanted = [place for place in places if place in self._numbers]
        self._kept |= (found := self._sealed(wanted))
        return len(found) == len(wanted)

    def load(self, places: Collection[Place]) -> dict[Place, Interface]:
        found = self._sealed(places)
        if any(place not in found for place in places):
            raise Unavailable("What was read of a file left the cache while it was in use. Try again.")
        return {place: self._contents.open_interface(found[place]) for place in places}

    def _sealed(self, places: Collection[Place]) -> dict[Place, SealedInterface]:
        """Those that have left the cache are left out."""
        outlines = {place: self._files[self._numbers[place]].version.outline for place in places}
        rows = {place: self._kept.get(place) or self._recent.get(outline) for place, outline in outlines.items()}
        if lacking := [place for place, row in rows.items() if row is None]:
            fetched = self._fetch([self._numbers[place] for place in lacking])
            rows |= {place: fetched.get(outlines[place]) for place in lacking}
        return {place: row for place, row in rows.items() if row}

    def _fetch(self, numbers: list[int]) -> dict[bytes, SealedInterface]:
        """A query for one file costs as much as many rows, and the files beside it are often wanted next."""
        first = numbers[0] - numbers[0] % _NEIGHBOURS
        beside = (file.version.outline for file in self._files[first : first + _NEIGHBOURS])
        wanted = {self._files[number].version.outline for number in numbers}
        fetched = self._contents.sealed_interfaces(wanted.union(id for id in beside if self._recent.get(id) is None))
        for id, row in fetched.items():
            self._recent.put(id, row, len(row.sealed) + _BYTES_FOR_AN_ENTRY)
        return fetched
