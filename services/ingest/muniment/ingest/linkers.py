"""Code and notes, linked as one graph."""

from muniment.ingest.code import linker as code_linker
from muniment.ingest.code.linker import CodeLinker
from muniment.ingest.notes import note_names, symbol_names
from muniment.ingest.notes.linker import NoteLinker
from muniment.ingest.stored_files import NO_STORED_FILES, Listed, StoredFiles
from muniment.ingest.symlinks import NO_SYMLINKS, Symlinks
from muniment.shared.links import Linker, Links, Place
from muniment.shared.outline import Interface, Outline


def listed_lookups(place: Place, interface: Interface) -> list[Listed]:
    """Those by which a linker finds this file, if it is among the stored ones."""
    parts = code_linker, note_names, symbol_names
    return [each for part in parts for each in part.listed_lookups(place, interface)]


class VaultLinker(Linker):
    def __init__(self, symlinks: Symlinks = NO_SYMLINKS, stored: StoredFiles = NO_STORED_FILES) -> None:
        """It knows the stored files from the start, and any other once that is put."""
        self.code = CodeLinker(symlinks, stored)
        self.notes = NoteLinker(self.code.members_of, symlinks, stored)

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
