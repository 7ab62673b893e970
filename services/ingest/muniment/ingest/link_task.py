"""Link files against the vault's interfaces, which are loaded once and then kept in step with the log."""

import logging

from muniment.graph.catalog import Catalog, File, open_change
from muniment.graph.vault.store import VaultStore
from muniment.ingest.code.catalog import is_code_reader
from muniment.ingest.code.wiring.tables import ANY_TABLE
from muniment.ingest.current_linker import CurrentLinker
from muniment.ingest.jobs import InvalidateJob, LinkJob, ListJob
from muniment.ingest.linkers import VaultLinker
from muniment.ingest.reading import cpu_limit
from muniment.ingest.stored_files import is_too_large
from muniment.shared.errors import Unavailable
from muniment.shared.file_versions import FileVersion
from muniment.shared.links import Links, Place
from muniment.shared.outline import Interface
from muniment.shared.settings import Settings

# The first file that a worker links also pays for indexing every interface.
_FILES_INDEXED_A_SECOND = 200
_FILES_BETWEEN_MEMORY_CHECKS = 20
_MANY_FILES = 5000
_NO_FAULT_OF_A_FILE = (ImportError, OSError, Unavailable)
"""After one of these, the whole job is tried again."""
log = logging.getLogger(__name__)


class LinkTasks:
    def __init__(self, store: VaultStore, settings: Settings) -> None:
        self._store = store
        self._settings = settings
        self._current = CurrentLinker(store, settings)
        self._catalog = self._current.catalog

    def prepare(self, job_id: int) -> None:
        """Load what the first save would have to."""
        self._current.catch_up()
        self._store.linking.load_lookups()
        self._store.jobs.finish(job_id)

    def list_files(self, job_id: int, job: ListJob) -> None:
        self._current.list_files(job.files)
        self._store.jobs.finish(job_id)

    def invalidate_dependents(self, job_id: int, job: InvalidateJob) -> None:
        self._current.follow_symlinks()
        changed = None if job.is_set_aside else self._changed_lookups()
        with self._store.schema.transaction():
            if self._store.jobs.finish(job_id):
                self._store.linking.invalidate_dependents(changed)

    def link(self, job_id: int, job: LinkJob) -> None:
        store = self._store
        self._current.catch_up()
        if self._current.uncached:
            store.start_over([file.id for file in self._current.uncached.values()])
        files = [self._catalog[id] for id in job.files if id in self._catalog]
        linked = {} if job.is_set_aside else self._link_each(files)
        lookups = {id: set[str]() for id in job.files} | {file.id: links.lookups for file, links in linked.items()}
        with store.schema.transaction():
            if store.jobs.finish(job_id):
                store.edges.remove(job.files)
                store.edges.add({file.place: links for file, links in linked.items()})
                store.linking.mark_linked(lookups, failed=[file.id for file in files if file not in linked])

    def current(self) -> tuple[Catalog, VaultLinker]:
        self._current.catch_up()
        return self._catalog, self._current.linker

    def _link_each(self, files: list[File]) -> dict[File, Links]:
        outlines = self._store.contents.cached_outlines({file.version.outline for file in files})
        seconds = self._seconds_for_a_file()
        linked = {}
        self._current.linker.notes.expect(outline.note for outline in outlines.values() if outline.note)
        for number, file in enumerate(files, 1):
            # A new linker would lack what `expect` has just loaded for the notes.
            if number % _FILES_BETWEEN_MEMORY_CHECKS == 0 and not file.version.is_note:
                self._current.stay_within_limit()
            if file.place in self._current.uncached or file.version.outline not in outlines:
                continue
            try:
                with cpu_limit(seconds):
                    linked[file] = self._current.linker.link(file.place, outlines[file.version.outline])
            except _NO_FAULT_OF_A_FILE:
                raise
            except Exception:
                log.exception("A linker failed")
        return linked

    def _changed_lookups(self) -> set[str] | None:
        """None for all: if an interface has left the cache, or the changed ones are too many to hold."""
        store = self._store
        changes = store.linking.unchecked_changes()
        entries = store.log.find([action for change in changes for action in change[1:] if action])
        opened = {action: open_change(store.log, entry) for action, entry in entries.items()}
        versions = {action: version for action, version in opened.items() if isinstance(version, FileVersion)}
        if len(changes) > _MANY_FILES and is_too_large(versions.values(), self._settings):
            return None
        interfaces = store.contents.cached_interfaces({version.outline for version in versions.values()})
        if any(version.outline not in interfaces for version in versions.values()):
            return None

        def interface_of(action: bytes | None) -> Interface | None:
            return interfaces[versions[action].outline] if action else None

        lookups: set[str] = set()
        replaced: dict[Place, Interface | None] = {}
        for _, old_action, new_action in changes:
            old, new = interface_of(old_action), interface_of(new_action)
            if old != new:
                place = versions[new_action or old_action or b""].place
                lookups |= self._current.linker.changed_lookups(place, old, new)
                if any(each and is_code_reader(each.reader) for each in (old, new)):
                    replaced[place] = old
        return lookups | self._further_changes(replaced, lookups) if replaced else lookups

    def _further_changes(self, old: dict[Place, Interface | None], lookups: set[str]) -> set[str]:
        linking = self._store.linking
        self._current.catch_up()

        def places(ids: list[int]) -> list[Place]:
            return [self._catalog[id].place for id in ids if id in self._catalog]

        def askers(made: set[str]) -> list[Place]:
            return places(linking.dependents(made))

        try:
            with cpu_limit(self._seconds_for_a_file()):
                return self._current.linker.code.further_changes(old, lookups, askers, places(linking.stale()))
        except _NO_FAULT_OF_A_FILE:
            raise
        except Exception:  # The file at fault is reported when it is linked.
            log.exception("A linker failed")
            return {ANY_TABLE}

    def _seconds_for_a_file(self) -> int:
        return self._settings.max_parse_seconds + len(self._catalog) // _FILES_INDEXED_A_SECOND
