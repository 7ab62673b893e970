"""Facts that hold a file's definitions only once one of them is looked up.

They give the same answers in a fraction of the memory, if few files are asked about, as by notes or by one save.
"""

from collections.abc import Iterable, Mapping, Sequence

from muniment.ingest.code.linking.facts import Facts
from muniment.ingest.code.linking.files import SYMBOLS, Entity, File
from muniment.ingest.code.linking.memo import Memo
from muniment.ingest.symlinks import Symlinks
from muniment.shared.links import Place
from muniment.shared.outline import Interface


class LazyFacts(Facts):
    def __init__(self, family: str, memo: Memo, symlinks: Symlinks) -> None:
        super().__init__(family, memo, symlinks)
        self._unloaded: dict[Place, Interface] = {}
        # Both go by the hash of a space and name. A collision or an old entry only loads a file needlessly.
        self._first_holder: dict[int, Place] = {}
        self._other_holders: dict[int, list[Place]] = {}

    def update(self, changes: Mapping[Place, Interface | None]) -> None:
        super().update(dict.fromkeys(changes))
        for place, interface in changes.items():
            self._unloaded.pop(place, None)
            if interface:
                self._set_aside(place, interface)

    def clear(self) -> None:
        super().clear()
        for table in self._unloaded, self._first_holder, self._other_holders:
            table.clear()

    def file(self, place: Place) -> File:
        self._load([place])
        return super().file(place)

    def get(self, space: str, name: str) -> Sequence[Entity]:
        self._load_holders(space, name)
        return super().get(space, name)

    def has_symbols(self, name: str, count: int = 1) -> bool:
        self._load_holders(SYMBOLS, name)
        return super().has_symbols(name, count)

    def _set_aside(self, place: Place, interface: Interface) -> None:
        self._unloaded[place] = interface
        file = File(place, interface)
        for key in {hash((space, name)) for space, name, _ in file.facts()}:
            if self._first_holder.setdefault(key, place) != place:
                self._other_holders.setdefault(key, []).append(place)
        file.discard()

    def _load_holders(self, space: str, name: str) -> None:
        key = hash((space, name))
        if first := self._first_holder.pop(key, None):
            self._load([first, *self._other_holders.pop(key, ())])

    def _load(self, places: Iterable[Place]) -> None:
        self._take_in({place: self._unloaded.pop(place) for place in set(places) if place in self._unloaded})
