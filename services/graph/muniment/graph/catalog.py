"""The files that a vault holds now, kept in memory by following its log."""

import threading
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from immutables import Map

from muniment.graph.signed.log import Entry, Log
from muniment.shared.actions import Action, open_body
from muniment.shared.file_versions import (
    FILE_FORGOTTEN,
    FILE_RETRACTION,
    FILE_VERSION,
    FileChange,
    FileVersion,
    decode_change,
)
from muniment.shared.keys import Keys
from muniment.shared.links import Place


class File(NamedTuple):
    id: int
    version: FileVersion
    action: bytes
    """The hash of the action that recorded this version: its receipt."""
    clock: int

    @property
    def place(self) -> Place:
        return self.version.place


def subject_of(file: int) -> bytes:
    return file.to_bytes(8, signed=True)


def open_change(log: Log, entry: Entry) -> FileChange | None:
    """None for an action on something other than a file."""
    if entry.action.claimed.kind not in (FILE_VERSION, FILE_RETRACTION):
        return None
    change: FileChange = decode_change(log.open_payload(entry))
    return change


def _without_forgotten(entries: list[Entry]) -> list[Entry]:
    """The bodies of the actions before an erasure are gone."""
    erased_at = {h.subject: entry.seq for entry in entries if (h := entry.action.claimed).kind == FILE_FORGOTTEN}
    return [e for e in entries if e.seq >= erased_at.get(e.action.claimed.subject, 0)] if erased_at else entries


class Catalog(Mapping[int, File]):
    """Files by id. Any thread may read it: a refresh swaps in a new map, which shares what has not changed."""

    def __init__(self, log: Log, keys: Keys) -> None:
        self._log = log
        self._keys = keys
        self.by_id: Map[int, File] = Map()
        self._seq: int | None = None
        self._lock = threading.Lock()

    def __getitem__(self, file: int) -> File:
        return self.by_id[file]

    def get(self, file: int) -> File | None:  # type: ignore[override]
        """The inherited one takes three times as long, and an answer asks for hundreds of files."""
        return self.by_id.get(file)

    def __iter__(self) -> Iterator[int]:
        return iter(self.by_id)

    def __len__(self) -> int:
        return len(self.by_id)

    def all(self) -> list[File]:
        return list(self.by_id.values())

    def at(self, place: Place) -> File | None:
        return self.by_id.get(self._keys.node(place))

    def refresh(self) -> dict[Place, File | None]:
        """Catch up with the log, and return what changed: None stands for a removed file."""
        with self._lock:
            seq, entries = self._current() if self._seq is None else self._since(self._seq)
            files = self.by_id.mutate()
            changes: dict[Place, File | None] = {}
            for entry in entries:
                header = entry.action.claimed
                id = int.from_bytes(header.subject, signed=True)
                if header.kind == FILE_FORGOTTEN:
                    if gone := files.pop(id, None):
                        changes[gone.place] = None
                elif header.kind in (FILE_VERSION, FILE_RETRACTION):
                    action = entry.action.hash
                    change = decode_change(open_body(header, self._log.open_salted(entry, action)))
                    if isinstance(change, FileVersion):
                        changes[change.place] = files[id] = File(id, change, action, header.clock)
                    else:
                        changes[change.place] = None
                        files.pop(id, None)
            self.by_id, self._seq = files.finish(), seq
            return changes

    def _current(self) -> tuple[int, list[Entry]]:
        with self._log.schema.snapshot():
            tip = self._log.tip()
            rows = self._log.schema.rows(
                """SELECT seq, canonical, signature, bodies.sealed
                   FROM files JOIN actions ON hash = action LEFT JOIN bodies ON bodies.id = action"""
            )
        entries = [Entry(seq, Action(canonical, signature), body) for seq, canonical, signature, body in rows]
        return tip.last_seq if tip else 0, entries

    def _since(self, seq: int) -> tuple[int, list[Entry]]:
        entries = list(self._log.entries(seq))
        return entries[-1].seq if entries else seq, _without_forgotten(entries)
