"""Turn what workers commit into snapshots. Only the indexer's thread publishes; any thread may read `latest`."""

from collections.abc import Collection
from dataclasses import replace

from muniment.engine.snapshot import Revision, Snapshot
from muniment.engine.views import ViewCache
from muniment.graph.catalog import Catalog
from muniment.graph.vault.store import VaultStore
from muniment.shared.sources import Root


class Publisher:
    def __init__(self, store: VaultStore, roots: list[Root]) -> None:
        self.catalog = Catalog(store.log, store.keys)
        self.catalog.refresh()
        self._store = store
        self._unlinked = frozenset(store.linking.failed())
        self.latest = Snapshot(store, ViewCache(), Revision(), roots, roots, True, self.catalog.by_id, self._unlinked)

    def publish_commits(self, relinked: Collection[int] = ()) -> None:
        """The log tells which files have changed, but not whose edges have, so the caller does."""
        if relinked:
            self._unlinked = self._unlinked.difference(relinked).union(self._store.linking.failed(relinked))
        changed = [file.id if file else self._store.keys.node(at) for at, file in self.catalog.refresh().items()]
        if changed or relinked:
            revision = self._next_revision(changed, relinked)
            self.latest = replace(self.latest, revision=revision, _files=self.catalog.by_id, _unlinked=self._unlinked)

    def publish_roots(self, roots: list[Root]) -> None:
        if roots != self.latest.roots:
            earlier = self.latest.earlier_roots + self.latest.roots
            self.latest = replace(self.latest, revision=self._next_revision(), roots=roots, earlier_roots=earlier)

    def publish_start(self) -> None:
        """Call this before workers write. An answer can then tell that the tables have moved on from its snapshot."""
        if self.latest.is_settled:
            self.latest = replace(self.latest, is_settled=False)

    def publish_end(self) -> None:
        if not self.latest.is_settled:
            self.latest = replace(self.latest, is_settled=True, earlier_roots=self.latest.roots)

    def _next_revision(self, files: Collection[int] = (), relinked: Collection[int] = ()) -> Revision:
        last = self.latest.revision
        last.next = Revision(last.number + 1, tuple(files), tuple(relinked))
        return last.next
