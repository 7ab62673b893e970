"""Link files against the vault's interfaces, which are loaded once and then kept in step with the log."""

import logging

from muniment.graph.catalog import Catalog, File, open_change
from muniment.graph.vault.roots import load_scanned_roots
from muniment.graph.vault.store import VaultStore
from muniment.ingest.code.catalog import is_code_reader
from muniment.ingest.code.wiring.tables import ANY_TABLE
from muniment.ingest.jobs import InvalidateJob, LinkJob
from muniment.ingest.linkers import VaultLinker
from muniment.ingest.reading import cpu_limit
from muniment.ingest.symlinks import Symlinks
from muniment.shared.file_versions import FileVersion
from muniment.shared.links import Links, Place
from muniment.shared.outline import Interface
from muniment.shared.settings import Settings

# The first file that a worker links also pays for indexing every interface.
_FILES_INDEXED_A_SECOND = 200
# A save links fewer than this, and must not cost a later save the loading of its language.
_BULK_FILES = 100
log = logging.getLogger(__name__)


class LinkTasks:
    def __init__(self, store: VaultStore, settings: Settings) -> None:
        self._store = store
        self._settings = settings
        self._catalog = Catalog(store.log, store.keys)
        self._linker = VaultLinker()
        self._uncached: dict[Place, File] = {}
        """The linker goes without these files until they are read again, as when their drive is away."""

    def invalidate_dependents(self, job_id: int, job: InvalidateJob) -> None:
        self._follow_symlinks()
        changed = None if job.is_set_aside else self._changed_lookups()
        with self._store.schema.transaction():
            if self._store.jobs.finish(job_id):
                self._store.linking.invalidate_dependents(changed)

    def link(self, job_id: int, job: LinkJob) -> None:
        store = self._store
        self._catch_up()
        if self._uncached:
            store.start_over([file.id for file in self._uncached.values()])
        files = [self._catalog[id] for id in job.files if id in self._catalog]
        if len(files) >= _BULK_FILES:
            self._linker.code.make_room([file.place for file in files])
        linked = {} if job.is_set_aside else self._link_each(files)
        lookups = {id: set[str]() for id in job.files} | {file.id: links.lookups for file, links in linked.items()}
        with store.schema.transaction():
            if store.jobs.finish(job_id):
                store.edges.remove(job.files)
                store.edges.add({file.place: links for file, links in linked.items()})
                store.linking.mark_linked(lookups, failed=[file.id for file in files if file not in linked])

    def current(self) -> tuple[Catalog, VaultLinker]:
        self._catch_up()
        return self._catalog, self._linker

    def _follow_symlinks(self) -> None:
        """All that a linker knows depends on them, so it starts anew when they change."""
        store = self._store
        if (links := load_scanned_roots(store.schema, store.keys).symlinks) != self._linker.symlinks.links:
            self._catalog, self._uncached = Catalog(store.log, store.keys), {}
            self._linker = VaultLinker(Symlinks(links))

    def _catch_up(self) -> None:
        self._follow_symlinks()
        changes = self._uncached | self._catalog.refresh()
        interfaces = self._store.contents.cached_interfaces({file.version.outline for file in changes.values() if file})
        for place, file in changes.items():
            self._linker.put(place, interfaces.get(file.version.outline) if file else None)
        self._uncached = {at: file for at, file in changes.items() if file and file.version.outline not in interfaces}

    def _link_each(self, files: list[File]) -> dict[File, Links]:
        outlines = self._store.contents.cached_outlines({file.version.outline for file in files})
        seconds = self._seconds_for_a_file()
        linked = {}
        for file in files:
            if file.place in self._uncached or file.version.outline not in outlines:
                continue
            try:
                with cpu_limit(seconds):
                    linked[file] = self._linker.link(file.place, outlines[file.version.outline])
            except (ImportError, OSError):  # That is no fault of this file, so the whole job is tried again.
                raise
            except Exception:
                log.exception("A linker failed")
        return linked

    def _changed_lookups(self) -> set[str] | None:
        """None if an interface has left the cache, so that nothing tells whom its change concerns."""
        store = self._store
        changes = store.linking.unchecked_changes()
        entries = store.log.find([action for change in changes for action in change[1:] if action])
        opened = {action: open_change(store.log, entry) for action, entry in entries.items()}
        versions = {action: version for action, version in opened.items() if isinstance(version, FileVersion)}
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
                lookups |= self._linker.changed_lookups(place, old, new)
                if any(each and is_code_reader(each.reader) for each in (old, new)):
                    replaced[place] = old
        return lookups | self._changed_keys(replaced, lookups) if replaced else lookups

    def _changed_keys(self, old: dict[Place, Interface | None], lookups: set[str]) -> set[str]:
        linking = self._store.linking
        self._catch_up()

        def places(ids: list[int]) -> list[Place]:
            return [self._catalog[id].place for id in ids if id in self._catalog]

        # A file that is still to be linked has no current record of what its keys rest on.
        stale = places([*linking.dependents(lookups), *linking.stale()])
        try:
            with cpu_limit(self._seconds_for_a_file()):
                return self._linker.code.changed_keys(old, stale, lambda made: places(linking.dependents(made)))
        except (ImportError, OSError):
            raise
        except Exception:  # The file at fault is reported when it is linked.
            log.exception("A linker failed")
            return {ANY_TABLE}

    def _seconds_for_a_file(self) -> int:
        return self._settings.max_parse_seconds + len(self._catalog) // _FILES_INDEXED_A_SECOND
