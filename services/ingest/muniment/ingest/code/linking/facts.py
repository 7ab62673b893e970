"""The facts of all files of one family. The linker sees other files only through here, and each look is recorded."""

import posixpath
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import cache

from muniment.ingest.code.catalog import code_reader_for
from muniment.ingest.code.definitions import INCLUDES
from muniment.ingest.code.expressions import Import
from muniment.ingest.code.linking.files import (
    BY_KEY,
    CHILD,
    FILENAMES,
    FILES,
    PACKAGES,
    SETTINGS,
    SYMBOLS,
    Entity,
    File,
)
from muniment.ingest.code.linking.memo import Memo
from muniment.ingest.code.linking.rules import Manifest, Rules, file_space
from muniment.ingest.code.outliner import outline_code
from muniment.ingest.symlinks import Symlinks
from muniment.shared.links import Place
from muniment.shared.outline import Interface

_Table = dict[str, dict[str, Sequence[Entity]]]
"""By space and name, in the order of the files' places."""
_NO_NAMES: dict[str, Sequence[Entity]] = {}


class Facts:
    def __init__(self, family: str, memo: Memo, symlinks: Symlinks) -> None:
        """The memo is shared with the other families, since wiring asks across them."""
        self.memo = memo
        self.symlinks = symlinks
        self.updates = 0
        self._family = family
        self._files: dict[Place, File] = {}
        self._table: _Table = {}
        self._views: dict[Rules, ProjectView] = {}

    def update(self, changes: Mapping[Place, Interface | None]) -> None:
        """The caller clears the memo."""
        self.updates += 1
        self._remove({self._files.pop(place) for place in changes if place in self._files})
        self._take_in({place: interface for place, interface in changes.items() if interface})

    def file(self, place: Place) -> File:
        return self._files[place]

    def _take_in(self, interfaces: Mapping[Place, Interface]) -> None:
        added = [File(place, interfaces[place]) for place in sorted(interfaces)]
        crowded = _add(self._table, added)
        if self._files:
            for entities in crowded.values():
                entities.sort(key=lambda entity: entity.file.place)
        self._files.update((file.place, file) for file in added)

    def _remove(self, gone: set[File]) -> None:
        for space, name in {(space, name) for file in gone for space, name, _ in file.facts()}:
            names = self._table[space]
            names[name] = [entity for entity in names[name] if entity.file not in gone]
            if not names[name]:
                del names[name]
            if not names:
                del self._table[space]
        for file in gone:
            file.discard()

    def get(self, space: str, name: str) -> Sequence[Entity]:
        self.memo.lookups.add(f"{self._family} {space}|{name}")
        found = self._table.get(space, _NO_NAMES).get(name, ())
        return found if found or not self.symlinks.links else self._through_symlinks(space, name)

    def count(self, space: str, name: str, at_most: int = 1) -> int:
        """Like the length of `get`, for a lookup that very many may answer."""
        return min(len(self.get(space, name)), at_most)

    def files_named(self, filename: str) -> list[Place]:
        return [entity.file.place for entity in self.get(FILENAMES, filename)]

    def lookup(self, space: str, name: str) -> str:
        return f"{self._family} {space}|{name}"

    def _held(self, space: str, name: str) -> Sequence[Entity]:
        return self._table.get(space, _NO_NAMES).get(name, ())

    def _through_symlinks(self, space: str, name: str) -> Sequence[Entity]:
        """A space that is named by a path through a link is the space of the link's target."""
        is_child = name.startswith(CHILD)
        path = space + name if is_child else space
        if (real := self.symlinks.resolved(path)) == path:
            return ()
        parent, _, last = real.rpartition(CHILD)
        return self.get(parent, CHILD + last) if is_child else self.get(real, name)

    def has_symbols(self, name: str, count: int = 1) -> bool:
        """Whether that many symbols have this name. Only a no is recorded, so use it only to skip futile work."""
        if len(self._held(SYMBOLS, name)) >= count:
            return True
        self.memo.lookups.add(f"{self._family} {SYMBOLS}|{name}")
        return False

    def project(self, rules: Rules) -> "ProjectView":
        if rules not in self._views:
            self._views[rules] = ProjectView(self, rules)
        return self._views[rules]

    def seen_from(self, file: File, space: str, name: str) -> Sequence[Entity]:
        """Like `get`, for a space of this file's own. A prelude's never change, so they need no record."""
        return self.builtin(file.rules, space, name) if file.is_prelude else self.get(space, name)

    def builtin(self, rules: Rules, space: str, name: str) -> Sequence[Entity]:
        """Like `get`, in a prelude, whose top-level names are in the space `PRELUDE`."""
        return _read_prelude(rules).get(space, _NO_NAMES).get(name, ())

    def defined(self, file: File, key: str) -> Entity | None:
        if not file.is_prelude:
            self.memo.lookups.add(f"{self._family} {file.private_space}|{BY_KEY}{key}")
        return file.by_key.get(key)


class ProjectView:
    """The facts, as one language's rules may see them."""

    def __init__(self, facts: Facts, rules: Rules) -> None:
        self._facts = facts
        self._rules = rules

    def remember(self, function: Callable[..., Sequence[str]], *arguments: Hashable) -> Sequence[str]:
        return self._facts.memo.get((function, self, *arguments), ())

    def has_space(self, space: str) -> bool:
        if self._facts.count(space, FILES):
            return True
        parent = self._rules.parent(space)
        return bool(parent and self._facts.count(parent[0], CHILD + parent[1]))

    def files_in(self, space: str) -> list[Place]:
        return [entity.file.place for entity in self._facts.get(space, FILES)]

    def spaces_of(self, place: Place) -> list[str]:
        return [entity.file.space for entity in self._facts.get(file_space(place), FILES)]

    def includes_of(self, place: Place) -> list[str]:
        values = (entity.definition.value for entity in self._facts.get(file_space(place), INCLUDES))
        return [value.path for value in values if isinstance(value, Import)]

    def files_named(self, filename: str) -> list[Place]:
        return self._facts.files_named(filename)

    def files_defining(self, name: str) -> list[Place]:
        return [entity.file.place for entity in self._facts.get(SYMBOLS, name)]

    def manifest(self, place: Place) -> Manifest | None:
        found = self._facts.get(file_space(place), SETTINGS)
        return Manifest(found[0].file.place, found[0].file.settings) if found else None

    def manifests_above(self, place: Place, filename: str) -> list[Manifest]:
        folders = place.path.split("/")[:-1]
        paths = (posixpath.join(*folders[:depth], filename) for depth in range(len(folders), -1, -1))
        return [manifest for path in paths if (manifest := self.manifest(Place(place.source, path)))]

    def packages(self, name: str) -> list[Manifest]:
        return [Manifest(entity.file.place, entity.file.settings) for entity in self._facts.get(PACKAGES, name)]


_PRELUDE_PLACE = Place("", "")
PRELUDE = file_space(_PRELUDE_PLACE)


@cache
def _read_prelude(rules: Rules) -> _Table:
    table: _Table = {}
    if rules.prelude and (reader := code_reader_for(rules.prelude.name.removesuffix(".txt"))):
        interface, _ = outline_code(rules.prelude.read_text(encoding="utf-8"), reader)
        _add(table, [File(_PRELUDE_PLACE, interface, is_prelude=True)])
    return table


def _add(table: _Table, files: list[File]) -> dict[int, list[Entity]]:
    """Return the lists that were added to. Most names have one entity, and that takes less room in a tuple."""
    crowded = {}
    for file in files:
        for space, name, entity in file.facts():
            names = table.get(space) or table.setdefault(space, {})
            entities = names.get(name)
            if entities is None:
                names[name] = (entity,)
                continue
            if not isinstance(entities, list):
                entities = names[name] = list(entities)
            entities.append(entity)
            crowded[id(entities)] = entities
    return crowded
