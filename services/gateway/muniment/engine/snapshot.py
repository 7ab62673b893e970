"""The vault at one revision, as one caller may see it. A snapshot never changes, and holding one copies nothing."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

from immutables import Map

from muniment.graph.catalog import File
from muniment.graph.vault.store import VaultStore
from muniment.shared.links import Place
from muniment.shared.sources import Root

if TYPE_CHECKING:
    from muniment.engine.views import ViewCache


class HiddenFolders(tuple[str, ...]):
    """Each is case-folded and ends in `/`. It is hidden in every root, and may also start with a root's name."""

    def hide(self, place: Place) -> bool:
        if not self:
            return False
        path = place.path.casefold()
        return path.startswith(self) or f"{place.source.casefold()}/{path}".startswith(self)


class Changes(NamedTuple):
    """What differs between two snapshots."""

    files: dict[int, File | None]
    """By id. None stands for a removed file."""
    relinked: set[int]
    """The files whose edges were written again."""

    @property
    def notes(self) -> list[File]:
        return [file for file in self.files.values() if file and file.version.is_note]


@dataclass(eq=False)
class Revision:
    """The ids that one commit touched. Revisions point forward, so one is freed when no older snapshot is held."""

    number: int = 0
    files: tuple[int, ...] = ()
    relinked: tuple[int, ...] = ()
    next: Revision | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Snapshot:
    store: VaultStore
    """Its rows are not filtered, so pass the ids that they name through `file`."""
    views: ViewCache
    revision: Revision
    roots: list[Root]
    earlier_roots: list[Root]
    """While the roots change, files of the old ones and of the new ones lie side by side."""
    is_settled: bool
    """False while workers are writing the next revisions."""
    _files: Map[int, File]
    _unlinked: frozenset[int]
    hidden: HiddenFolders = HiddenFolders()  # noqa: RUF009

    def hiding(self, folders: HiddenFolders) -> Snapshot:
        return self if folders == self.hidden else replace(self, hidden=folders)

    def sees(self, place: Place) -> bool:
        return not self.hidden.hide(place)

    def file(self, id: int) -> File | None:
        """None if it is gone or hidden: the two look alike."""
        file = self._files.get(id)
        return None if file and self.hidden and self.hidden.hide(file.place) else file

    def at(self, place: Place) -> File | None:
        return self.file(self.store.keys.node(place))

    def source_id(self, place: Place) -> str:
        """What an answer gives beside a path: its root, or nothing in a vault that has only one."""
        return place.source if len(self.roots) > 1 else ""

    def files(self) -> list[File]:
        """In no order."""
        files = self._files.values()
        return [file for file in files if self.sees(file.place)] if self.hidden else list(files)

    @property
    def file_count(self) -> int:
        return len(self.files() if self.hidden else self._files)

    def unlinked(self) -> list[File]:
        """The files that have symbols and text but no edges, because linking them failed."""
        return sorted(filter(None, map(self.file, self._unlinked)), key=lambda file: file.place)

    def changes_since(self, earlier: Snapshot | None) -> Changes:
        """This costs what has changed. Since None, every file is new."""
        if earlier is None:
            everything: dict[int, File | None] = {file.id: file for file in self.files()}
            return Changes(everything, set(everything))
        changed, relinked, revision = set[int](), set[int](), earlier.revision
        while revision.number < self.revision.number and revision.next:
            revision = revision.next
            changed.update(revision.files)
            relinked.update(revision.relinked)
        files = {id: file for id in changed if (file := self.file(id)) != earlier.file(id)}
        return Changes(files, set(filter(self.file, relinked)))
