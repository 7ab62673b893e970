"""Check a vault: its whole log, its anchor, and that its derived tables are what the log replays to."""

from collections import Counter
from itertools import chain

from muniment.engine.vault import Vault
from muniment.graph.catalog import Catalog, open_change, subject_of
from muniment.graph.signed.audit import checked_entries
from muniment.graph.signed.guards import check_guards
from muniment.graph.vault.edges import edge_rows
from muniment.graph.vault.entry_points import StoredEntryPoint, entry_point_rows
from muniment.graph.vault.store import FILES_OPENED_AT_ONCE, VaultStore
from muniment.ingest.current_linker import CurrentLinker
from muniment.shared.batches import batched
from muniment.shared.errors import VerificationError
from muniment.shared.file_versions import FILE_FORGOTTEN, FileVersion
from muniment.shared.settings import Settings

_LINKED_AT_ONCE = 200
_REBUILD = "Run `muniment store rebuild` to replay it from the log."


def verify_vault(vault: Vault) -> int:
    """Return how many actions were checked, or raise on the first fault."""
    store = vault.store
    verify_guards(vault)
    with store.schema.snapshot():
        count, versions = replay_log(store)
        _check_files(store, versions)
        _check_symbols(store, list(versions.values()))
        _check_edges(store, vault.settings)
    return count


def verify_guards(vault: Vault) -> None:
    """The part whose cost does not grow with the vault."""
    vault.anchor.require()
    check_guards(vault.store.schema)


def replay_log(store: VaultStore) -> tuple[int, dict[bytes, FileVersion]]:
    """The number of actions, and each file's newest version by its action's hash."""
    count = 0
    heads: dict[bytes, bytes] = {}
    current: dict[bytes, tuple[bytes, FileVersion]] = {}
    outlines: set[bytes] = set()
    unexplained: dict[bytes, int] = {}
    for count, (entry, header) in enumerate(checked_entries(store.log, store.keys.engine_keys), 1):
        if heads.get(header.subject) != next(iter(header.parents), None):
            raise VerificationError(f"Action {count} does not follow the previous action on its subject.")
        heads[header.subject] = entry.action.hash
        current.pop(header.subject, None)
        if entry.sealed_body is None:
            unexplained[header.subject] = count
        elif (change := open_change(store.log, entry)) is None:
            store.log.open_payload(entry)
            if header.kind == FILE_FORGOTTEN:
                unexplained.pop(header.subject, None)
        elif header.subject != subject_of(store.keys.node(change.place)):
            raise VerificationError(f"Action {count} is filed under another file.")
        elif isinstance(change, FileVersion):
            current[header.subject] = entry.action.hash, change
            outlines.add(change.outline)
    if unexplained:
        raise VerificationError(
            f"The body of action {min(unexplained.values())} is gone, and no signed erasure explains that. "
            "Restore the database from a backup."
        )
    store.contents.logged.check(outlines)
    return count, dict(current.values())


def _check_files(store: VaultStore, versions: dict[bytes, FileVersion]) -> None:
    catalog = Catalog(store.log, store.keys)
    catalog.refresh()
    if {file.action: file.version for file in catalog.all()} != versions:
        raise VerificationError(f"The table of files differs from the log. {_REBUILD}")


def _check_symbols(store: VaultStore, versions: list[FileVersion]) -> None:
    def are_right(batch: list[FileVersion]) -> bool:
        outlines = store.contents.logged.get({version.outline for version in batch})
        return store.symbols.are_filed_as({version.place: outlines[version.outline].symbols for version in batch})

    has_strays = store.symbols.files().difference(store.keys.node(version.place) for version in versions)
    if has_strays or not all(map(are_right, batched(versions, FILES_OPENED_AT_ONCE))):
        raise VerificationError(f"The table of symbols differs from the log. {_REBUILD}")


def _check_edges(store: VaultStore, settings: Settings) -> None:
    current = CurrentLinker(store, settings, may_write=False)
    current.catch_up()
    if store.linking.stale() or current.uncached:
        return  # Some files have yet to be read or linked, so the edges do not claim to be right.
    failed = set(store.linking.failed())
    files = sorted((file for file in current.catalog.all() if file.id not in failed), key=lambda file: file.place)
    unexplained, entry_points = Counter[tuple[int, ...]](store.edges.of_notes()), Counter[StoredEntryPoint]()
    for batch in batched(files, _LINKED_AT_ONCE):
        current.stay_within_limit()
        outlines = store.contents.cached_outlines({file.version.outline for file in batch})
        linked = {file.place: current.linker.link(file.place, outlines[file.version.outline]) for file in batch}
        unexplained.update(store.edges.of_code(files=[file.id for file in batch]))
        expected = Counter(chain(*edge_rows(store.keys, linked)))
        if expected - unexplained:
            raise _edges_differ()
        unexplained -= expected
        entry_points.update(entry_point_rows(store.keys, linked))
    if unexplained or store.edges.files_with_code_edges().difference(file.id for file in files):
        raise _edges_differ()
    if entry_points != Counter(store.edges.entry_points.all()):
        raise VerificationError(f"The table of entry points differs from the log. {_REBUILD}")


def _edges_differ() -> VerificationError:
    return VerificationError(f"The table of edges differs from the log. {_REBUILD}")
