"""Load the interfaces of a large vault's files. The last ones fetched are kept as they are stored, which is small."""

from collections.abc import Collection, Sequence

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
        self._outlines = [file.version.outline for file in files]
        self._numbers = {file.place: number for number, file in enumerate(files)}
        self._recent = Recent[bytes, SealedInterface](most_bytes)

    def load(self, places: Collection[Place]) -> dict[Place, Interface]:
        numbers = [self._numbers[place] for place in places]
        sealed = {self._outlines[number]: self._recent.get(self._outlines[number]) for number in numbers}
        if lacking := [number for number in numbers if sealed[self._outlines[number]] is None]:
            sealed |= self._fetch(lacking)
        interfaces = {}
        for place, number in zip(places, numbers, strict=True):
            if (row := sealed[self._outlines[number]]) is None:
                raise Unavailable("What was read of a file left the cache while it was in use. Try again.")
            interfaces[place] = self._contents.open_interface(row)
        return interfaces

    def _fetch(self, numbers: list[int]) -> dict[bytes, SealedInterface]:
        """A query for one file costs as much as many rows, and the files beside it are often wanted next."""
        first = numbers[0] - numbers[0] % _NEIGHBOURS
        beside = (id for id in self._outlines[first : first + _NEIGHBOURS] if self._recent.get(id) is None)
        fetched = self._contents.sealed_interfaces({*beside, *(self._outlines[number] for number in numbers)})
        for id, row in fetched.items():
            self._recent.put(id, row, len(row.sealed) + _BYTES_FOR_AN_ENTRY)
        return fetched
