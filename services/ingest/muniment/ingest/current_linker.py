"""A linker that is kept in step with a vault's log, within a limit on memory.

A small vault is held whole. Of a large one, the linker holds the files that have changed lately, and what it has loaded
of the others. Once that is too much, a new linker takes its place.
"""

import gc
import sys
from collections.abc import Collection, Iterator

from muniment.graph.catalog import Catalog, File
from muniment.graph.vault.listings import Listing
from muniment.graph.vault.roots import load_scanned_roots
from muniment.graph.vault.store import VaultStore
from muniment.ingest.linkers import VaultLinker, listed_lookups
from muniment.ingest.readers import READER_VERSION
from muniment.ingest.stored_files import NO_STORED_FILES, StoredFiles, is_too_large, listing_of
from muniment.ingest.stored_interfaces import StoredInterfaces
from muniment.ingest.symlinks import NO_SYMLINKS, Symlinks
from muniment.shared.batches import batched_by_size
from muniment.shared.links import Place
from muniment.shared.outline import Interface
from muniment.shared.settings import Settings

_BYTES_IN_AN_OBJECT = 100
"""On average, with its share of the tables that hold it."""
_SYMBOLS_LISTED_AT_ONCE = 50_000


class CurrentLinker:
    def __init__(self, store: VaultStore, settings: Settings, *, may_write: bool = True) -> None:
        self.catalog = Catalog(store.log, store.keys)
        self.linker = VaultLinker()
        self.uncached: dict[Place, File] = {}
        """The linker goes without these files until they are read again, as when their drive is away."""
        self._store = store
        self._settings = settings
        self._may_write = may_write
        self._symlinks = NO_SYMLINKS
        self._stored = NO_STORED_FILES
        self._stored_interfaces = StoredInterfaces(store.contents, [], 0)
        self._held: dict[Place, File | None] = {}
        """The files that are newer than the stored ones, or gone."""
        self._untold: dict[Place, File | None] = {}
        """Those of them that have yet to be put to the linker."""
        self._objects_at_start = 0

    def follow_symlinks(self) -> None:
        """All that a linker knows depends on them, so it starts anew when they change."""
        if (links := load_scanned_roots(self._store.schema, self._store.keys).symlinks) != self._symlinks.links:
            self._symlinks = Symlinks(links)
            self._renew()

    def catch_up(self) -> None:
        self.follow_symlinks()
        self._refresh_catalog()
        self._untold = self._read_again() | self._untold
        if self._untold and (self._would_hold_too_much() or not self._stored_interfaces.keep(self._untold)):
            self._store_all()
        self.stay_within_limit()
        self._tell()

    def stay_within_limit(self) -> None:
        """This may replace the linker, so the caller must hold nothing that came from it."""
        objects = sys.getallocatedblocks() - self._objects_at_start if self._stored else 0
        if objects * _BYTES_IN_AN_OBJECT > self._settings.max_link_bytes:
            self._renew()
            self._tell()

    def list_files(self, ids: Collection[int]) -> None:
        """Make these files' listings now, so that no worker has to make them all."""
        self._refresh_catalog()
        self._listings([self.catalog[id] for id in ids if id in self.catalog])

    def _refresh_catalog(self) -> None:
        changes = self.catalog.refresh()
        self._held |= changes
        self._untold |= changes

    def _read_again(self) -> dict[Place, File | None]:
        """The uncached files that are back in the cache. The log does not show it if their versions are the same."""
        contents = self._store.contents
        readings = {place: contents.reading_of(file.version) for place, file in self.uncached.items()}
        cached = contents.outline_ids(readings.values(), READER_VERSION) if readings else {}
        return {place: file for place, file in self.uncached.items() if readings[place] in cached}

    def _would_hold_too_much(self) -> bool:
        """A file that is gone counts as it was, since the linker loads it to see what has changed."""
        cached = (place for place in self._held if place in self._untold or place not in self.uncached)
        files = (self._held[place] or self._stored_interfaces.file_at(place) for place in cached)
        return is_too_large((file.version for file in files if file), self._settings)

    def _tell(self) -> None:
        changes, self._untold = self.uncached | self._untold, {}
        interfaces = dict(self._interfaces([file for file in changes.values() if file]))
        for place, file in changes.items():
            self.linker.put(place, interfaces.get(file) if file else None)
        self.uncached = {place: file for place, file in changes.items() if file and file not in interfaces}

    def _renew(self) -> None:
        self.linker, self._untold = VaultLinker(self._symlinks, self._stored), self._held.copy()
        if self._stored:
            gc.collect()  # The last linker is full of cycles.
            self._objects_at_start = sys.getallocatedblocks()

    def _store_all(self) -> None:
        from muniment.ingest.directory import SortedDirectory  # A small vault has no use for numpy.

        # The old ones go first, so that the old and the new are never in memory together.
        self.linker, self._stored, self.uncached = VaultLinker(), NO_STORED_FILES, {}
        self._stored_interfaces = StoredInterfaces(self._store.contents, [], 0)
        listings = self._listings(self.catalog.all())
        files = {file.place: file for file in self.catalog.all() if file.id in listings}
        self._held = {file.place: file for file in self.catalog.all() if file.id not in listings}
        readers = {place: sys.intern(listings[file.id].reader) for place, file in files.items()}
        directory = SortedDirectory({place: listings.pop(file.id).entries for place, file in files.items()})
        ordered = [files[place] for place in sorted(files)]
        self._stored_interfaces = StoredInterfaces(self._store.contents, ordered, self._settings.max_link_bytes // 4)
        self._stored = StoredFiles(readers, directory, self._stored_interfaces.load)
        self._renew()

    def _listings(self, files: list[File]) -> dict[int, Listing]:
        listings = self._store.listings.of(files, READER_VERSION)
        lacking = [file for file in files if file.id not in listings]
        for batch in batched_by_size(lacking, lambda file: 1 + file.version.symbol_count, _SYMBOLS_LISTED_AT_ONCE):
            made = {
                file: Listing(each.reader, listing_of(listed_lookups(file.place, each)))
                for file, each in self._interfaces(batch)
            }
            if self._may_write:
                self._store.listings.put(made, READER_VERSION)
            listings |= {file.id: listing for file, listing in made.items()}
        return listings

    def _interfaces(self, files: list[File]) -> Iterator[tuple[File, Interface]]:
        cached = self._store.contents.cached_interfaces({file.version.outline for file in files})
        return ((file, cached[file.version.outline]) for file in files if file.version.outline in cached)
