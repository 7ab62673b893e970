"""Find the file that a link leads to, by Obsidian's rules and then by those of documentation sites."""

import posixpath
import unicodedata
from collections.abc import Iterable

import msgspec

from muniment.ingest.notes.catalog import NOTE_READERS, is_note
from muniment.shared.links import Place
from muniment.shared.notes import Link, LinkForm
from muniment.shared.outline import Interface


class NoteDetail(msgspec.Struct, array_like=True):
    """The names that a note answers to, besides its path."""

    aliases: list[str] = []
    labels: list[str] = []


def fold(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def lookups_of(place: Place, interface: Interface | None) -> set[str]:
    """The lookups that find this file."""
    if interface is None:
        return set()
    lookups = {_file_lookup(place.path)}
    if interface.reader in NOTE_READERS:
        detail = msgspec.msgpack.decode(interface.detail, type=NoteDetail) if interface.detail else NoteDetail()
        lookups.add(_file_lookup(_without_extension(place.path)))
        lookups.update(f"note-alias:{fold(alias)}" for alias in detail.aliases)
        lookups.update(f"note-label:{label}" for label in detail.labels)
    return lookups


class NoteNames:
    """Each question adds what it depends on to `asked`."""

    def __init__(self) -> None:
        self._places: dict[str, set[Place]] = {}

    def replace(self, place: Place, old: Interface | None, new: Interface | None) -> None:
        for lookup in lookups_of(place, old):
            self._places[lookup].discard(place)
        for lookup in lookups_of(place, new):
            self._places.setdefault(lookup, set()).add(place)

    def has(self, place: Place, asked: set[str]) -> bool:
        return place in self._ask(_file_lookup(place.path), asked)

    def follow(self, link: Link, origin: Place, asked: set[str]) -> Place | None:
        if link.form is LinkForm.LABEL:
            return _nearest(self._ask(f"note-label:{link.target}", asked), origin)
        target = link.target.replace("\\", "/")
        spellings = [target] if link.form is LinkForm.WIKI else _site_spellings(target)
        for spelling in spellings:
            if found := self.files_at(spelling, origin, asked, relative_first=link.form is LinkForm.PATH):
                return _nearest([place for place in found if _has_case_of(place, spelling)] or found, origin)
        return _nearest(self._ask(f"note-alias:{fold(target)}", asked), origin) if link.form is LinkForm.WIKI else None

    def files_at(self, path: str, origin: Place, asked: set[str], relative_first: bool = False) -> list[Place]:
        """The files that a path can mean: one that it gives in full, or else all that end with it."""
        named = [(place, _spellings(place)) for place in self._ask(_file_lookup(path), asked)]
        beside = fold(posixpath.normpath(posixpath.join(posixpath.dirname(origin.path), path)))
        from_root = fold(posixpath.normpath(path).lstrip("/"))
        for whole in (beside, from_root) if relative_first or path.startswith(".") else (from_root, beside):
            if exact := [place for place, paths in named if place.source == origin.source and whole in paths]:
                return exact
        if beside.startswith("../"):
            # It leaves the root, so it can only end in another, whose folder it names on the way.
            elsewhere = [(place, paths) for place, paths in named if place.source != origin.source]
            ends = [place for place, paths in elsewhere if any(beside.endswith("/" + end) for end in paths)]
            return [max(ends, key=lambda place: (len(place.path), place))] if ends else []
        if path.startswith("../"):
            return []
        ending = "/" + from_root
        return [place for place, paths in named if any(f"/{fold(place.source)}/{p}".endswith(ending) for p in paths)]

    def _ask(self, lookup: str, asked: set[str]) -> set[Place]:
        asked.add(lookup)
        return self._places.get(lookup, set())


def _file_lookup(path: str) -> str:
    return "note-file:" + fold(path.rpartition("/")[2])


def _without_extension(path: str) -> str:
    return posixpath.splitext(path)[0]


def _spellings(place: Place) -> tuple[str, ...]:
    path = fold(place.path)
    return (path, _without_extension(path)) if is_note(path) else (path,)


def _site_spellings(target: str) -> list[str]:
    """A built site turns a note into `name.html` or `name/`, and shows a folder by its index."""
    page = target.removesuffix(".html").rstrip("/")
    return [page] if "." in page.rpartition("/")[2].strip(".") else [page, f"{page}/index", f"{page}/README"]


def _has_case_of(place: Place, target: str) -> bool:
    return place.path.rpartition("/")[2].startswith(target.rpartition("/")[2])


def _nearest(places: Iterable[Place], origin: Place) -> Place | None:
    """Prefer the same root, then the note's own folder and below, then Markdown, then the shortest path."""
    folder = origin.path[: origin.path.rfind("/") + 1]

    def distance(place: Place) -> tuple[bool, bool, bool, int, Place]:
        outside = not place.path.startswith(folder)
        return place.source != origin.source, outside, not place.path.endswith(".md"), len(place.path), place

    return min(places, key=distance, default=None)
