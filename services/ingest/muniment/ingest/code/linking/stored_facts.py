"""The facts of a vault that is too large to hold. A definition is decoded only once it is looked up.

They give the same answers as `Facts`, which holds the files that have changed since the directory was made.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

from msgspec import Raw, Struct, msgpack

from muniment.ingest.code.definitions import Definition
from muniment.ingest.code.linking.facts import Facts
from muniment.ingest.code.linking.files import FILENAMES, SYMBOLS, Entity, File, family_of
from muniment.ingest.code.linking.memo import Memo
from muniment.ingest.stored_files import Listed, StoredFiles
from muniment.ingest.symlinks import Symlinks
from muniment.shared.links import Place
from muniment.shared.outline import Interface
from muniment.shared.recent import Recent

_ENCODED_DEFINITIONS_KEPT = 500_000
_FILE_OVERHEAD = 20
"""What keeping a file costs, counted in definitions."""


class _Encoded(Struct, array_like=True, gc=False):
    """`Declarations`, with its definitions still encoded."""

    definitions: list[Raw] = []
    namespace: str = ""
    settings: dict[str, Any] = {}


_split = msgpack.Decoder(_Encoded).decode
_decode = msgpack.Decoder(Definition).decode


def listed_facts(file: File) -> Iterator[Listed]:
    """A position is that of a definition. The facts about the whole file come after those."""
    family = file.rules.family
    for position, entity in enumerate(file.entities):
        for space, name, _ in file.facts_of([entity]):
            yield f"{family} {space}|{name}", position
    for position, (space, name, _) in enumerate(file.own_facts(), len(file.entities)):
        yield f"{family} {space}|{name}", position


class _EncodedFiles:
    """The files that were loaded last, since a further definition is likely to be wanted from one of them."""

    def __init__(self, stored: StoredFiles) -> None:
        self._stored = stored
        self._recent = Recent[Place, _Encoded](_ENCODED_DEFINITIONS_KEPT)

    def get(self, place: Place) -> _Encoded:
        [(_, encoded)] = self.each([place])
        return encoded

    def each(self, places: Sequence[Place]) -> Iterator[tuple[Place, _Encoded]]:
        kept = {place: encoded for place in places if (encoded := self._recent.get(place))}
        yield from kept.items()
        for place, interface in self._stored.interfaces(place for place in places if place not in kept):
            encoded = _split(interface.detail) if interface.detail else _Encoded()
            self._recent.put(place, encoded, len(encoded.definitions) + _FILE_OVERHEAD)
            yield place, encoded


class _PartialFile(File):
    """A name that thousands of files define must not bring all their other definitions into memory."""

    def __init__(self, place: Place, reader: str, encoded: _Encoded, source: _EncodedFiles) -> None:
        self._describe(place, reader, encoded.namespace, encoded.settings)
        self._source = source
        self._implied = self.rules.implied_definitions(place, self.namespace)
        self._count = len(encoded.definitions) + len(self._implied)
        self._decoded: dict[int, Entity] = {}

    def __getattr__(self, name: str) -> Any:
        """All definitions are decoded when `entities` or `by_key` is first read."""
        if name not in ("entities", "by_key"):
            raise AttributeError(name)
        definitions = (*map(_decode, self._source.get(self.place).definitions), *self._implied)
        self._hold([self._decoded.get(at) or Entity(self, each) for at, each in enumerate(definitions)])
        self._decoded = dict(enumerate(self.entities))
        return getattr(self, name)

    def lacks(self, position: int) -> bool:
        return position < self._count and position not in self._decoded

    def decode(self, position: int, encoded: _Encoded) -> None:
        if self.lacks(position):
            implied = position - len(encoded.definitions)
            definition = _decode(encoded.definitions[position]) if implied < 0 else self._implied[implied]
            entity = self._decoded[position] = Entity(self, definition)
            self._give_scope(entity)

    def answer(self, space: str, name: str, position: int) -> Entity | None:
        """None if only the checksum was the same."""
        if position < self._count:
            facts = self.facts_of([self._decoded[position]])
        else:
            facts = islice(self.own_facts(), position - self._count, position - self._count + 1)
        return next((entity for one, other, entity in facts if one == space and other == name), None)


class StoredFacts(Facts):
    def __init__(self, family: str, memo: Memo, symlinks: Symlinks, stored: StoredFiles) -> None:
        super().__init__(family, memo, symlinks)
        self._stored = stored
        self._encoded = _EncodedFiles(stored)
        self._partial: dict[Place, _PartialFile] = {}
        self._found: dict[str, Sequence[Entity]] = {}
        self._named: dict[str, list[Place]] = {}

    def update(self, changes: Mapping[Place, Interface | None]) -> None:
        super().update(changes)
        self._found.clear()
        self._named.clear()
        for place in changes:
            self._partial.pop(place, None)

    def file(self, place: Place) -> File:
        return self._files.get(place) or self._partial.get(place) or self._open(place, self._encoded.get(place))

    def get(self, space: str, name: str) -> Sequence[Entity]:
        lookup = f"{self._family} {space}|{name}"
        self.memo.lookups.add(lookup)
        if found := self._found.get(lookup):
            return found
        found = self._held(space, name)
        if listed := list(self._stored.find(lookup)):
            answers = self._answers(space, name, listed)
            found = self._found[lookup] = sorted([*found, *answers], key=_place) if found else answers
        return found if found or not self.symlinks.links else self._through_symlinks(space, name)

    def count(self, space: str, name: str, at_most: int = 1) -> int:
        lookup = f"{self._family} {space}|{name}"
        found = len(self._found.get(lookup, ()) or self._held(space, name))
        if found < at_most and lookup not in self._found:
            listed = self._stored.find(lookup)
            while found < at_most and (entry := next(listed, None)):
                found += len(self._answers(space, name, [entry]))
        if not found:
            return super().count(space, name, at_most)
        self.memo.lookups.add(lookup)
        return min(found, at_most)

    def files_named(self, filename: str) -> list[Place]:
        """It loads nothing, since the places themselves show whether they have this name."""
        lookup = self.lookup(FILENAMES, filename)
        self.memo.lookups.add(lookup)
        if filename not in self._named:
            stored = {place for place, _ in self._stored.find(lookup) if place.path.rpartition("/")[2] == filename}
            held = (entity.file.place for entity in self._held(FILENAMES, filename))
            self._named[filename] = sorted([*held, *filter(self._is_of_family, stored)])
        return self._named[filename].copy()

    def has_symbols(self, name: str, count: int = 1) -> bool:
        """It loads nothing. A checksum that is the same by chance only keeps some futile work from being skipped."""
        stored = len(list(islice(self._stored.find(f"{self._family} {SYMBOLS}|{name}"), count)))
        return stored >= count or super().has_symbols(name, count - stored)

    def _answers(self, space: str, name: str, listed: list[tuple[Place, int]]) -> list[Entity]:
        files, lacking = self._partial, dict[Place, list[int]]()
        for place, position in listed:
            if (place not in files or files[place].lacks(position)) and self._is_of_family(place):
                lacking.setdefault(place, []).append(position)
        for place, encoded in self._encoded.each(list(lacking)) if lacking else ():
            file = files.get(place) or self._open(place, encoded)
            for position in lacking[place]:
                file.decode(position, encoded)
        answers = (files[place].answer(space, name, position) for place, position in listed if place in files)
        return list(dict.fromkeys(filter(None, answers)))

    def _is_of_family(self, place: Place) -> bool:
        return family_of(self._stored.reader_of(place) or "") == self._family

    def _open(self, place: Place, encoded: _Encoded) -> _PartialFile:
        file = self._partial[place] = _PartialFile(place, self._stored.reader_of(place) or "", encoded, self._encoded)
        return file


def _place(entity: Entity) -> Place:
    return entity.file.place
