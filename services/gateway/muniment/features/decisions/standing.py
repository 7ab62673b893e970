"""What weight a note carries: whether it records a decision, was superseded, or only tells of the past."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from enum import IntEnum
from pathlib import PurePosixPath
from typing import NamedTuple

from muniment.engine.snapshot import Changes, Snapshot
from muniment.engine.vault import Vault
from muniment.engine.views import incremental_view, kept, memo, shared
from muniment.graph.catalog import File
from muniment.ingest.notes.genres import Genre, Genres, genres_of
from muniment.shared.notes import Note, Section
from muniment.shared.outline import Passage

_BACKGROUND = re.compile(r"(?:context|background|problem|motivation)\b", re.IGNORECASE)
_RECORD_TITLE = re.compile(r"ADR\W?\d|Decision\b", re.IGNORECASE)
_RECORD_KINDS = {"adr", "decision", "decisions", "decision-record"}
_STATUS = re.compile(r"^\W{0,8}status[*_]{0,2}(?:[:|]|[ \t]*\n)[\s*_=|-]*+(.{1,300})", re.IGNORECASE | re.MULTILINE)
_STATUSES = re.compile("superseded|superceded|replaced|deprecated|obsolete|rejected|withdrawn|proposed|draft|accepted")
_RETIRED = {"superseded", "deprecated", "obsolete", "rejected", "withdrawn"}
_SUCCESSOR = re.compile(
    r"^\W{0,8}(?:status\W+)?(?:super[sc]eded|replaced) by\W*+(.{1,200})", re.IGNORECASE | re.MULTILINE
)
_SUPERSEDES = re.compile(r"\W{0,8}(?:this \w+ |status\W+\w+\W+)?(?:super[sc]edes|replaces)\b", re.IGNORECASE)
_DATE = re.compile(r"(?:19|20)\d\d-\d\d-\d\d")
_DATE_KEYS = ("date", "created", "updated", "modified", "last_updated", "last-updated", "lastmod", "reviewed")
_MAX_LABEL = 120


class Standing(IntEnum):
    """In the order in which notes are ranked."""

    RECORD = 0
    NOTE = 1
    RETIRED = 2
    HISTORICAL = 3
    """It tells of the past or is not the project's own, and governs nothing."""


class Dated(NamedTuple):
    day: str
    basis: str

    @property
    def end(self) -> float:
        """The note may have been written at any hour of its day."""
        return (datetime.fromisoformat(self.day).replace(tzinfo=UTC) + timedelta(days=1)).timestamp()


class NoteFacts(NamedTuple):
    title: str
    standing: Standing
    status: str
    superseded_by: str
    superseding_lines: frozenset[int]
    """The lines on which it says that it supersedes what they link to."""
    dated: Dated | None
    why_skipped: str
    """Why drift and review pass it over. Empty if they check it."""
    sections: list[Section]
    past_sections: list[Section]
    """A page about today may have a section that is a changelog."""

    def section_at(self, line: int) -> Section:
        return Note(sections=self.sections).section_at(max(line, 1))

    def tells_of_the_past(self, line: int) -> bool:
        return any(each.start <= line <= each.end for each in self.past_sections)

    def tells_of_today(self, line: int) -> bool:
        """A decision record opens with how things stood before it."""
        headings = self.section_at(line).headings[1:] if self.standing is Standing.RECORD else ()
        return not (self.tells_of_the_past(line) or any(map(_BACKGROUND.match, headings)))

    @property
    def is_tentative(self) -> bool:
        return self.status in ("proposed", "draft")


class NoteFactsCache:
    """The facts of each note, worked out when first asked for and kept until it changes."""

    def __init__(self, vault: Vault) -> None:
        self._contents = vault.store.contents
        self._folder = vault.folder
        self._known: dict[int, tuple[tuple[bytes, Genres], NoteFacts]] = {}

    def facts(self, notes: Iterable[File]) -> dict[File, NoteFacts]:
        notes, genres = [file for file in notes if file.version.is_note], genres_of(self._folder)
        if unknown := [file for file in notes if self._known.get(file.id, (None,))[0] != (file.action, genres)]:
            self._learn(unknown, genres)
        return {file: self._known[file.id][1] for file in notes}

    def _learn(self, files: list[File], genres: Genres) -> None:
        outlines = self._contents.outlines({file.version.outline for file in files})
        notes = {file: outlines[file.version.outline].note or Note() for file in files}
        passages = self._contents.passages_of(file for file in files if _is_record(file, notes[file], genres))
        for file, note in notes.items():
            self._known[file.id] = (file.action, genres), _facts(file, note, passages.get(file.id, []), genres)


@kept
@shared
@memo
def _cache(_: Snapshot, vault: Vault) -> NoteFactsCache:
    return NoteFactsCache(vault)


@kept
@incremental_view
def warm_note_facts(_: Snapshot, changes: Changes, _previous: None, vault: Vault) -> None:
    note_facts(vault, changes.notes)


def note_facts(vault: Vault, notes: Iterable[File]) -> dict[File, NoteFacts]:
    return _cache(vault.snapshot, vault).facts(notes)


def _is_record(file: File, note: Note, genres: Genres) -> bool:
    genre = genres.of(file.place.path)
    kinds = [*note.tags, *(value for key in ("type", "kind", "category") for value in note.properties.get(key, ()))]
    headings = {section.headings[-1].lower() for section in note.sections if section.headings}
    is_marked = not _RECORD_KINDS.isdisjoint(map(str.lower, kinds)) or {"status", "decision"} <= headings
    is_listing = PurePosixPath(file.place.path).stem.lower() in ("readme", "index", "template")
    is_titled = bool(_RECORD_TITLE.match(note.title))
    return genre is not Genre.FOREIGN and (is_marked or is_titled or (genre is Genre.DECISIONS and not is_listing))


def _facts(file: File, note: Note, passages: list[Passage], genres: Genres) -> NoteFacts:
    """Only a decision record comes with its passages, as its status is often in its text."""
    text = "\n".join(passage.text for passage in passages)
    written = _property(note, "status") or _first_group(_STATUS, text)
    successor = _property(note, "superseded_by", "superseded-by", "supersededby")
    successor = successor or _first_group(_SUCCESSOR, f"{written}\n{text}")
    status = "superseded" if successor else _first_group(_STATUSES, written.lower())
    status = "superseded" if status in ("superceded", "replaced") else status
    lines = ((number, line) for each in passages for number, line in enumerate(each.text.split("\n"), each.start))
    standing = _standing(file, note, status, genres)
    return NoteFacts(
        note.title or PurePosixPath(file.place.path).stem,
        standing,
        status,
        _label(successor),
        frozenset(number for number, line in lines if _SUPERSEDES.match(line)),
        _date(file, note),
        _why_skipped(file, note, status, standing, genres),
        note.sections,
        [section for section in note.sections if any(map(genres.is_past_heading, section.headings[1:]))],
    )


def _why_skipped(file: File, note: Note, status: str, standing: Standing, genres: Genres) -> str:
    """A changelog or a superseded decision is right about the past, and a plan about what is yet to come."""
    if (wish := _property(note, "drift").lower()) in ("check", "ignore", "false", "off", "no"):
        return "" if wish == "check" else f"its frontmatter says `drift: {wish}`"
    if status and status != "accepted":
        return f"its status is {status}"
    if standing is Standing.RECORD:
        return ""
    if (found := genres.match(file.place.path)) and found.genre is not Genre.DECISIONS:
        return f"it matches `{found.glob}`, a glob of `{found.genre}`"
    return "its title matches a glob of `headings`" if standing is Standing.HISTORICAL else ""


def _standing(file: File, note: Note, status: str, genres: Genres) -> Standing:
    if status in _RETIRED:
        return Standing.RETIRED
    if _is_record(file, note, genres):
        return Standing.NOTE if status in ("proposed", "draft") else Standing.RECORD
    is_historical = genres.of(file.place.path) in (Genre.HISTORY, Genre.FOREIGN) or genres.is_past_heading(note.title)
    return Standing.HISTORICAL if is_historical else Standing.NOTE


def _date(file: File, note: Note) -> Dated | None:
    written = " ".join(value for key in _DATE_KEYS for value in note.properties.get(key, ()))
    for text, basis in (written, "frontmatter"), (file.place.path.rpartition("/")[2], "file name"):
        if days := list(filter(_is_day, _DATE.findall(text))):
            return Dated(max(days), basis)
    return None


def _is_day(text: str) -> bool:
    try:
        return bool(datetime.fromisoformat(text))
    except ValueError:
        return False


def _property(note: Note, *keys: str) -> str:
    return next((value for key in keys for value in note.properties.get(key, ())), "")


def _first_group(pattern: re.Pattern[str], text: str) -> str:
    found = pattern.search(text)
    return found[found.lastindex or 0] if found else ""


def _label(reference: str) -> str:
    """A link's text, or the plain words."""
    return reference.partition("]")[0].strip("[*_`. ")[:_MAX_LABEL]
