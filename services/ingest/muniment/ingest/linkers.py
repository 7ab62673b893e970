"""Code and notes, linked as one graph."""

from muniment.ingest.code.linker import CodeLinker
from muniment.ingest.notes.linker import NoteLinker
from muniment.shared.links import Linker, Links, Place
from muniment.shared.outline import Interface, Outline


class VaultLinker:
    def __init__(self) -> None:
        self._code = CodeLinker()
        self._notes: Linker = NoteLinker(self._code.members_of)

    def put(self, place: Place, interface: Interface | None) -> None:
        self._code.put(place, interface)
        self._notes.put(place, interface)

    def link(self, place: Place, outline: Outline) -> Links:
        code, notes = self._code.link(place, outline), self._notes.link(place, outline)
        code.edges += notes.edges
        code.lookups |= notes.lookups
        return code

    def changed_lookups(self, place: Place, old: Interface | None, new: Interface | None) -> set[str]:
        return self._code.changed_lookups(place, old, new) | self._notes.changed_lookups(place, old, new)
