"""Code and notes, linked as one graph."""

from muniment.ingest.code.linker import CodeLinker
from muniment.ingest.notes.linker import NoteLinker
from muniment.ingest.symlinks import NO_SYMLINKS, Symlinks
from muniment.shared.links import Linker, Links, Place
from muniment.shared.outline import Interface, Outline


class VaultLinker(Linker):
    def __init__(self, symlinks: Symlinks = NO_SYMLINKS) -> None:
        self.symlinks = symlinks
        self.code = CodeLinker(symlinks=symlinks)
        self.notes = NoteLinker(self.code.members_of, symlinks)

    def put(self, place: Place, interface: Interface | None) -> None:
        self.code.put(place, interface)
        self.notes.put(place, interface)

    def link(self, place: Place, outline: Outline) -> Links:
        code, notes = self.code.link(place, outline), self.notes.link(place, outline)
        code.edges += notes.edges
        code.lookups |= notes.lookups
        return code

    def changed_lookups(self, place: Place, old: Interface | None, new: Interface | None) -> set[str]:
        return self.code.changed_lookups(place, old, new) | self.notes.changed_lookups(place, old, new)
