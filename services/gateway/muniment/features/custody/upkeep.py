"""Rebuild what is derived from a vault's log, and drop the cache that no vault uses."""

from collections.abc import Iterator
from contextlib import ExitStack, closing

from msgspec import Struct

from muniment.engine.home import Home
from muniment.features.custody.verify import replay_log
from muniment.features.history.importing import Importer
from muniment.features.library.vector_index import VectorIndex
from muniment.graph.catalog import open_change
from muniment.graph.custody import upkeep
from muniment.graph.home_store import VaultRecord
from muniment.graph.outlines import Outlines
from muniment.graph.signed.anchor import Anchor
from muniment.graph.signed.log import Entry
from muniment.graph.vault.store import VaultStore
from muniment.shared.file_versions import FileChange, FileVersion


class Dropped(Struct):
    readings: int
    vectors: int


def rebuild(home: Home, record: VaultRecord) -> int:
    """Return how many files the log holds. The vault need not open, since its derived tables may be why it cannot."""
    with ExitStack() as held:
        in_use = next((each for each in held.enter_context(home.holding_open_vaults()) if each.id == record.id), None)
        store = held.enter_context(closing(home.store.open_vault(record.id)))
        if in_use:
            held.enter_context(in_use.service(Importer).starting_over())
        Anchor(home.paths, store.log).check()
        count = replay_derived(store)
        if in_use:
            in_use.erase_views()
    return count


def replay_derived(store: VaultStore) -> int:
    """In one transaction, so that answers come from the old tables until the new ones are whole."""
    with store.schema.between_jobs():
        store.schema.lock("log")
        _, versions = replay_log(store)
        files = [store.keys.node(version.place) for version in versions.values()]
        upkeep.drop_derived(store.schema, files)
        upkeep.drop_git_history(store.schema)
        store.derive_files(versions, [], store.contents.logged.get({version.outline for version in versions.values()}))
        store.linking.mark_stale(files)
    return len(files)


def collect_garbage(home: Home) -> Dropped:
    schema = home.store.schema
    with schema.between_jobs():
        changes = (change for record in home.store.vaults() for _, change in logged_changes(home, record))
        outlines = {change.outline for change in changes if isinstance(change, FileVersion)}
        readings = upkeep.drop_unused_readings(schema)
        Outlines(schema, home.keys).drop_unused(outlines)
    with ExitStack() as held:
        for vault in held.enter_context(home.holding_open_vaults()):
            vault.erase_views()
            index = vault.service(VectorIndex)
            held.enter_context(index.writing)  # A vector is stored before the sketch that names it.
            index.drop_removed()
        return Dropped(readings, upkeep.drop_unused_vectors(schema))


def logged_changes(home: Home, record: VaultRecord) -> Iterator[tuple[Entry, FileChange]]:
    """Every version and retraction of a file that is not erased."""
    with closing(home.store.open_vault(record.id)) as store:
        for entry in store.log.entries():
            if entry.sealed_body is not None and (change := open_change(store.log, entry)):
                yield entry, change
