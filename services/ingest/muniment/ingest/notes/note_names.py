"""Find the file that a link leads to, by Obsidian's rules and then by those of documentation sites."""

import posixpath
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

import msgspec

from muniment.ingest.notes.catalog import DOCUMENT_READERS, NOTE_READERS
from muniment.ingest.stored_files import Listed, StoredFiles
from muniment.ingest.symlinks import Symlinks
from muniment.shared.links import Place
from muniment.shared.notes import Link, LinkForm
from muniment.shared.outline import Interface

_RECORD = re.compile(
    r"(?i)(?:(?:^|/)(?:adrs?|decisions?|decision-records)/|(?:^|/)adr[ _-]?)(\d{1,5})(?!\d|-\d\d-)[^/]*$"
)


class NoteDetail(msgspec.Struct, array_like=True):
    """The names that a note answers to, besides its path."""

    aliases: list[str] = []
    labels: list[str] = []


def fold(name: str) -> str:
    """Text that is pasted from a web page brings no-break spaces along."""
    return unicodedata.normalize("NFC", name).replace("\xa0", " ").casefold()


def lookups_of(place: Place, interface: Interface | None) -> set[str]:
    """The lookups that find this file."""
    if interface is None:
        return set()
    lookups = {_file_lookup(path) for path in _spellings(place, interface)}
    if interface.reader in NOTE_READERS:
        detail = msgspec.msgpack.decode(interface.detail, type=NoteDetail) if interface.detail else NoteDetail()
        lookups.update(f"note-alias:{fold(alias)}" for alias in detail.aliases)
        lookups.update(f"note-label:{label}" for label in detail.labels)
        if record := _RECORD.search(place.path):
            lookups.add(f"note-record:{int(record[1])}")
    return lookups


def listed_lookups(place: Place, interface: Interface) -> Iterator[Listed]:
    """A symbolic link may give a folder the name that makes a numbered note in it a decision record."""
    as_record = Place(place.source, f"adr/{posixpath.basename(place.path)}")
    return ((lookup, 0) for name in (place, as_record) for lookup in lookups_of(name, interface))


class NoteNames:
    """Each question adds what it depends on to `asked`."""

    def __init__(self, symlinks: Symlinks, stored: StoredFiles) -> None:
        self._symlinks = symlinks
        self._stored = stored
        self._indexed: dict[Place, Interface] = {}
        self._waiting: dict[Place, Interface | None] = {}
        self._linked = [target for _, target in symlinks.links]
        """A symbolic link gives each of these a name that its listing does not have."""
        self._by_lookup: defaultdict[str, set[Place]] = defaultdict(set)
        self._by_ending: defaultdict[str, set[Place]] = defaultdict(set)
        """By each folded ending of a path, up to `/source/path`, which is the path in full."""

    def put(self, place: Place, interface: Interface | None) -> None:
        """Its names are indexed only when a link next needs them."""
        self._stored.replace(place)
        self._waiting[place] = interface

    def reader_of(self, place: Place) -> str | None:
        """For a file that was found."""
        return self._indexed[place].reader if place in self._indexed else self._stored.reader_of(place)

    def _prepare(self, lookup: str) -> None:
        """Index the files that are waiting, and the stored ones that may answer this."""
        if self._stored:
            self._load([*self._linked, *(place for place, _ in self._stored.find(lookup))])
            self._linked = []
        while self._waiting:
            place, new = self._waiting.popitem()
            self._replace(place, self._indexed.pop(place, None), new)
            if new is not None:
                self._indexed[place] = new

    def _load(self, places: list[Place]) -> None:
        """Of a file of code, only the place matters."""
        readers = {place: reader for place in places if (reader := self._stored.reader_of(place))}
        notes = dict(self._stored.interfaces(place for place in readers if readers[place] in NOTE_READERS))
        for place, reader in readers.items():
            self.put(place, notes.get(place) or Interface(reader))

    def _replace(self, place: Place, old: Interface | None, new: Interface | None) -> None:
        names = [place, *self._symlinks.other_names(place)]
        for table, keys_of in (self._by_lookup, lookups_of), (self._by_ending, _endings):
            for key in (key for name in names for key in keys_of(name, old)):
                table[key].discard(place)
            for key in (key for name in names for key in keys_of(name, new)):
                table[key].add(place)

    def changed_lookups(self, place: Place, old: Interface | None, new: Interface | None) -> set[str]:
        names = place, *self._symlinks.other_names(place)
        return {key for name in names for key in lookups_of(name, old) ^ lookups_of(name, new)}

    def has(self, place: Place, asked: set[str]) -> bool:
        self._ask(_file_lookup(place.path), asked)
        return place in self._at(place.source, place.path)

    def follow(self, link: Link, origin: Place, asked: set[str]) -> Place | None:
        if link.form is LinkForm.LABEL:
            return _nearest(self._ask(f"note-label:{link.target}", asked), origin)
        if link.form is LinkForm.RECORD:
            records = self._ask(f"note-record:{link.target}", asked)
            return next(iter(records)) if len(records) == 1 else None
        target = link.target.replace("\\", "/")
        spellings = [target] if link.form is LinkForm.WIKI else _site_spellings(target)
        for spelling in spellings:
            if found := self.files_at(spelling, origin, asked, relative_first=link.form is LinkForm.PATH):
                return _nearest([place for place in found if _has_case_of(place, spelling)] or found, origin)
        return _nearest(self._ask(f"note-alias:{fold(target)}", asked), origin) if link.form is LinkForm.WIKI else None

    def files_at(self, path: str, origin: Place, asked: set[str], relative_first: bool = False) -> Collection[Place]:
        """The files that a path can mean: one that it gives in full, or else all that end with it."""
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(origin.path), path)).lstrip("/")
        from_root = posixpath.normpath(path).lstrip("/")
        for lookup in _file_lookup(beside), _file_lookup(from_root):
            self._ask(lookup, asked)
        for whole in (beside, from_root) if relative_first or path.startswith(".") else (from_root, beside):
            if exact := self._at(origin.source, whole):
                return exact
        if beside.startswith("../"):
            return self._in_other_roots(beside, origin)
        return () if path.startswith(("./", "../")) else self._by_ending.get(fold(from_root), ())

    def _in_other_roots(self, path: str, origin: Place) -> list[Place]:
        """A path that leaves its root names the folder of another on the way, and the rest is a whole path there."""
        rest = re.sub(r"^(?:\.\./)+", "", fold(path))
        while rest:
            if found := [
                at
                for at in self._by_ending.get(rest, ())
                if at.source != origin.source and at in self._at(at.source, rest)
            ]:
                return found
            rest = rest.partition("/")[2]
        return []

    def _at(self, source: str, path: str) -> Collection[Place]:
        return self._by_ending.get(f"/{source}/{fold(path)}", ())

    def _ask(self, lookup: str, asked: set[str]) -> Collection[Place]:
        asked.add(lookup)
        self._prepare(lookup)
        return self._by_lookup.get(lookup, ())


def _file_lookup(path: str) -> str:
    return "note-file:" + fold(path.rpartition("/")[2])


def _spellings(place: Place, interface: Interface) -> tuple[str, ...]:
    path = fold(place.path)
    # As in Obsidian, `[[Plan]]` never means `Plan.pdf` or `Plan.canvas`.
    needs_no_suffix = interface.reader in NOTE_READERS and interface.reader not in DOCUMENT_READERS
    return (path, posixpath.splitext(path)[0]) if needs_no_suffix else (path,)


def _endings(place: Place, interface: Interface | None) -> Iterator[str]:
    for path in _spellings(place, interface) if interface else ():
        yield f"/{place.source}/{path}"
        ending = f"{fold(place.source)}/{path}"
        while ending:
            yield ending
            ending = ending.partition("/")[2]


def _site_spellings(target: str) -> list[str]:
    """A built site turns a note into `name.html` or `name/`, and shows a folder by its index."""
    page = target.removesuffix(".html").rstrip("/")
    if "." in page.rpartition("/")[2].strip("."):
        return list(dict.fromkeys([page, target]))
    return [page, f"{page}/index", f"{page}/README", f"{page}.html", f"{page}/index.html"]


def _has_case_of(place: Place, target: str) -> bool:
    return place.path.rpartition("/")[2].startswith(target.rpartition("/")[2])


def _nearest(places: Iterable[Place], origin: Place) -> Place | None:
    """Prefer the same root, then the note's own folder and below, then Markdown, then the shortest path."""
    folder = origin.path[: origin.path.rfind("/") + 1]

    def distance(place: Place) -> tuple[bool, bool, bool, int, Place]:
        outside = not place.path.startswith(folder)
        return place.source != origin.source, outside, not place.path.endswith(".md"), len(place.path), place

    return min(places, key=distance, default=None)
