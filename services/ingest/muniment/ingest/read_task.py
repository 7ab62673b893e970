"""Read a batch of files and commit what changed: signed actions and the rows derived from them, or nothing."""

import os
from pathlib import Path

import msgspec
from blake3 import blake3

from muniment.graph.catalog import open_change, subject_of
from muniment.graph.contents import Reading
from muniment.graph.signed.log import Draft
from muniment.graph.vault.stat_cache import CachedStat
from muniment.graph.vault.store import VaultStore
from muniment.ingest.jobs import FileToRead, ReadJob
from muniment.ingest.readers import READER_VERSION
from muniment.ingest.reading import load, read
from muniment.ingest.skips import Skip, Unreadable
from muniment.shared.actions import salted
from muniment.shared.errors import Unavailable
from muniment.shared.file_versions import FILE_RETRACTION, FILE_VERSION, FileChange, FileVersion, Retraction
from muniment.shared.links import Place
from muniment.shared.outline import Outline
from muniment.shared.settings import MIB, Settings


def run_read_job(store: VaultStore, settings: Settings, job_id: int, job: ReadJob) -> None:
    batch = _Batch(store, settings)
    batch.read(job.files)
    batch.commit(job_id, [file.place for file in job.files] + job.removed)


class _Batch:
    def __init__(self, store: VaultStore, settings: Settings) -> None:
        self._store = store
        self._settings = settings
        self._stat_cache: dict[Place, CachedStat] = {}
        self._versions: dict[Place, FileVersion] = {}
        self._outlines: dict[bytes, Outline] = {}

    def read(self, files: list[FileToRead]) -> None:
        contents = self._store.contents
        loaded = [(file, content) for file in files if (content := self._load(file)) is not None]
        hashes = [blake3(content).digest() for _, content in loaded]
        ids = [contents.reading_id(hashed, file.reader) for (file, _), hashed in zip(loaded, hashes, strict=True)]
        outline_ids = contents.outline_ids(ids, READER_VERSION)
        self._outlines = contents.logged.get(outline_ids.values())

        readings: dict[bytes, Reading] = {}
        for (file, content), id in zip(loaded, ids, strict=True):
            if id not in outline_ids and id not in readings and (reading := self._parse(file, content)):
                readings[id] = reading
        if readings:
            nodes = (self._store.keys.node(file.place) for file, _ in loaded)
            outline_ids |= contents.put(readings, READER_VERSION, dict(zip(nodes, ids, strict=True)))
            self._outlines |= {outline_ids[id]: reading.outline for id, reading in readings.items()}

        for (file, _), hashed, id in zip(loaded, hashes, ids, strict=True):
            if outline_id := outline_ids.get(id):
                outline = self._outlines[outline_id]
                summary = len(outline.symbols), outline.note is not None, bool(outline.problems)
                self._versions[file.place] = FileVersion(file.place, hashed, file.reader, outline_id, *summary)

    def commit(self, job_id: int, places: list[Place]) -> None:
        """Each of these places now holds the version that was read, or else nothing."""
        store = self._store
        files = {place: store.keys.node(place) for place in places}
        signed = self._sign_changes(files)
        versions = {draft.action.hash: change for change, draft in signed if isinstance(change, FileVersion)}
        removed = [files[change.place] for change, _ in signed if isinstance(change, Retraction)]
        with store.schema.transaction():
            if not store.jobs.finish(job_id):
                return
            store.stat_cache.replace(list(files.values()), self._stat_cache.values())
            store.derive_files(versions, removed, self._outlines)
            store.linking.mark_stale([files[place] for place in self._versions] + removed)
            # The log's lock is held until the commit, so it is taken last.
            if signed and len(store.log.commit([draft for _, draft in signed])) < len(signed):
                raise Unavailable("Something else wrote to this vault's log. Stop the other engine and try again.")

    def _load(self, file: FileToRead) -> bytes | None:
        try:
            if file.set_aside:
                limits = f"{self._settings.max_parse_bytes // MIB:,} MiB or {self._settings.max_parse_seconds} s"
                raise Skip(f"it crashed the parser, or took it over {limits}")
            content, stat = load(file)
        except FileNotFoundError:
            if self._settings.broker_url:
                _require_root(file)
            return None
        except Skip as skip:
            judged = None if isinstance(skip, Unreadable) else file.stat
            self._stat_cache[file.place] = CachedStat(file.place, judged, file.rules, str(skip))
            return None
        self._stat_cache[file.place] = CachedStat(file.place, stat, file.rules)
        return content

    def _parse(self, file: FileToRead, content: bytes) -> Reading | None:
        try:
            return read(content, file.reader, self._settings.max_parse_seconds)
        except Skip as skip:
            self._stat_cache[file.place].skip_reason = str(skip)
            return None

    def _sign_changes(self, files: dict[Place, int]) -> list[tuple[FileChange, Draft]]:
        """Sign an action for each place where the log says something else."""
        log = self._store.log
        heads = log.heads([subject_of(file) for file in files.values()])
        entries = log.find([head.hash for head in heads.values()]) if heads else {}
        signed = []
        for place, file in files.items():
            head = heads.get(subject_of(file))
            change: FileChange = self._versions.get(place) or Retraction(place)
            if change != (open_change(log, entries[head.hash]) if head else Retraction(place)):
                kind = FILE_VERSION if isinstance(change, FileVersion) else FILE_RETRACTION
                signed.append((change, log.draft(kind, subject_of(file), head, salted(msgspec.msgpack.encode(change)))))
        return signed


def _require_root(file: FileToRead) -> None:
    """To a worker on another host that lacks the vault's folders, every file would look deleted."""
    root = Path(os.fsdecode(file.location)).parents[file.place.path.count("/")]
    if not any(root.glob("*")):
        raise Unavailable("A worker does not see the vault's folders. Mount them on its host, at the same paths.")
