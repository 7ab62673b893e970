"""Keep the references of each note, and read a note again only when something that it looked up has changed."""

import threading
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import PurePath

from muniment.engine.snapshot import Snapshot
from muniment.engine.vault import Vault
from muniment.engine.views import kept, memo, shared
from muniment.features.drift.jobs import ChangedLookups, CheckStatements, FindReferences
from muniment.features.drift.references import Claim, Project, Reference, Statement, departure_lookup, packed
from muniment.graph.catalog import File
from muniment.ingest.code.catalog import is_code_reader, is_manifest
from muniment.shared.batches import batched

_NOTES_A_JOB = 100
_CLAIMS_A_JOB = 2000
_MOST_FILES_COMPARED = 2000


@dataclass
class Surveyed:
    references: list[Reference]
    lookups: list[bytes]
    """All that the references and the statements depend on, besides the note."""
    statements: dict[object, Statement | None] = field(default_factory=dict)


@kept
@shared
@memo
def surveys(_: Snapshot, vault: Vault) -> "Surveys":
    return Surveys(vault)


class Surveys:
    """It knows nothing of callers: whoever shows a reference checks its places."""

    def __init__(self, vault: Vault) -> None:
        self._vault, self._lock = vault, threading.Lock()
        self._snapshot, self._project = vault.snapshot, _project_of(vault.snapshot)
        self._departed: set[str] = set()
        self._known: dict[int, Surveyed] = {}

    def of(self, notes: list[int], departed: Iterable[str]) -> dict[int, Surveyed]:
        """A mention that leads nowhere is a reference only if it is explicit, or has one of the `departed` names."""
        with self._lock:
            self._catch_up()
            self._forget(packed(map(departure_lookup, set(departed) - self._departed)))
            self._departed.update(departed)
            found = {id: self._known[id] for id in notes if id in self._known}
            for batch in batched([id for id in notes if id not in found], _NOTES_A_JOB):
                self._catch_up()
                answer = self._vault.jobs.ask(FindReferences(batch, self._departed, self._project))
                fresh = {id: Surveyed(references, [lookups]) for id, (references, lookups) in answer.items()}
                found |= fresh
                # If a save came between, the worker may have seen other files than the snapshot has.
                if self._vault.snapshot is self._snapshot and self._snapshot.is_settled:
                    self._known |= fresh
            return found

    def check(self, claims: list[tuple[Surveyed, object, Claim]]) -> None:
        """Add to each note's `statements`, under the key that comes with the claim."""
        for batch in batched(claims, _CLAIMS_A_JOB):
            answers = self._vault.jobs.ask(CheckStatements([claim for _, _, claim in batch]))
            for (note, key, _), (statement, lookups) in zip(batch, answers, strict=True):
                note.statements[key] = statement
                note.lookups += [lookups] * bool(lookups)

    def _catch_up(self) -> None:
        earlier, now = self._snapshot, self._vault.snapshot
        changes = now.changes_since(earlier)
        pairs = [(earlier.file(id), file) for id, file in changes.files.items()]
        if not all(_is_edit_of_source(*pair) for pair in pairs) and (project := _project_of(now)) != self._project:
            self._project, self._known = project, {}
        for id in changes.relinked.union(changes.files):
            self._known.pop(id, None)
        if len(pairs) > _MOST_FILES_COMPARED:
            self._known = {}
        if pairs and self._known:
            outlines = [
                (file.place, old.version.outline if old else None, new.version.outline if new else None)
                for old, new in pairs
                if (file := old or new)
            ]
            self._forget(self._vault.jobs.ask(ChangedLookups(outlines)))
        self._snapshot = now

    def _forget(self, lookups: bytes | None) -> None:
        """The notes that made any of these lookups. None stands for all."""
        if lookups is None:
            self._known = {}
        elif changed := set(memoryview(lookups).cast("I")):
            self._known = {
                id: note
                for id, note in self._known.items()
                if all(changed.isdisjoint(memoryview(each).cast("I")) for each in note.lookups)
            }


def _is_edit_of_source(old: File | None, new: File | None) -> bool:
    return bool(old and new and old.version.reader == new.version.reader and not is_manifest(new.version.reader))


def _project_of(snapshot: Snapshot) -> Project:
    code = [file for file in snapshot.files() if is_code_reader(file.version.reader)]
    readers = Counter(file.version.reader for file in code if not is_manifest(file.version.reader))
    manifests = [file for file in code if is_manifest(file.version.reader)]
    outlines, stems = sorted(e.version.outline for e in manifests), {PurePath(e.place.path).stem for e in manifests}
    usual = max(sorted(readers), key=readers.__getitem__, default="")
    return Project(usual, set(readers), outlines, {each for each in stems if "." in each})
