"""Forget a file: keep it out of every scan, erase what the log and the caches hold of it, and rotate the sealing key.

The erasure is a signed action on the file's subject, which is how `verify` tells it from tampering. Each step may be
run again, so a run that was cut short is finished by the next.
"""

import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from pathlib import PurePosixPath

from blake3 import blake3
from msgspec import Struct
from msgspec.structs import replace

from muniment.engine.home import Home
from muniment.engine.vault import Vault
from muniment.features.custody.rotation import rotate_sealing_key
from muniment.features.custody.upkeep import collect_garbage, logged_changes
from muniment.features.history.importing import Importer
from muniment.features.memory.memory import Memory
from muniment.graph.custody import upkeep
from muniment.graph.home_store import VaultRecord
from muniment.ingest.files.patterns import comparable
from muniment.shared.actions import salted
from muniment.shared.errors import BadInput, NotFound
from muniment.shared.file_versions import FILE_FORGOTTEN, FileVersion
from muniment.shared.history import Change
from muniment.shared.links import Place
from muniment.shared.sources import EVERY_SOURCE, ON_DISK, WHOLE_ROOT, disk_digest, path_digest, top_digest

_EMPTY = blake3().digest()


class Forgetting(Struct):
    files: list[Place]
    former_names: list[Place]
    """Paths that held the same file once, and hold nothing now."""
    copies: list[str]
    """Files with the same content, which stay."""


def place_named(vault: Vault, path: str) -> Place:
    place = vault.indexer.scanner.place_of(path) if vault.indexer.scanner else None
    if place is None or not place.path:
        raise BadInput(f"{path} is not inside this vault. Name a file or folder in it, or use `muniment vault remove`.")
    return place


def plan(home: Home, vault: Vault, target: Place, is_on_disk: bool) -> Forgetting:
    contents: dict[Place, set[bytes]] = defaultdict(set)
    for _, change in logged_changes(home, vault.record):
        if isinstance(change, FileVersion):
            contents[change.place].add(change.content_hash)
    changes = list(_git_changes(vault))
    known = {*contents, *(state.place for change in changes for state in (change.old, change.new) if state)}
    barred = {source: [digest] for source, digest in _digests(vault, target).items()}
    files = {place for place in known if _is_forgotten(place, barred)}
    if not (files or is_on_disk or _is_forgotten(target, vault.record.forgotten)):
        raise NotFound(f"This vault has never held {target.path}. Check its spelling.")

    hashes = {content for place in files for content in contents[place]} - {_EMPTY}
    same = files | {place for place, held in contents.items() if held & hashes}
    renames = [(c.old.place, c.new.place) for c in changes if c.old and c.new and not c.new.key]
    while earlier := {old for old, new in renames if new in same} - same:
        same |= earlier
    former = [place for place in same - files if not any(map(vault.snapshot.at, _spellings(vault, place)))]
    return Forgetting(sorted(files), sorted(former), sorted(_copies(home, vault, hashes, files)))


def forget(home: Home, vault: Vault, places: list[Place]) -> None:
    """The caller has sole custody."""
    forgotten = dict(vault.record.forgotten)
    for place in places:
        for source, digest in _digests(vault, place).items():
            forgotten[source] = sorted({*forgotten.get(source, ()), digest})
    with vault.service(Importer).starting_over():
        _save(home, vault.id, forgotten)
        vault.indexer.request()  # It now sees them as deleted, and relinks whatever used them.
        vault.wait_for()
        if vault.problem:
            raise vault.problem
        erase_forgotten(home, vault.record)
        vault.anchor.advance()
    collect_garbage(home)
    rotate_sealing_key(home)
    vault.indexer.request()


def allow_again(home: Home, vault: Vault, place: Place) -> None:
    """The path may have been forgotten in another vault that held it."""
    location, was_forgotten = _location(vault, place), False
    for record in home.store.vaults():
        digests = _digests(vault, place) if record.id == vault.id else _location_digests(record, location)
        kept = {key: [each for each in old if each != digests.get(key)] for key, old in record.forgotten.items()}
        if kept != record.forgotten:
            was_forgotten = True
            _save(home, record.id, kept)
    if not was_forgotten:
        raise NotFound(f"{place.path} is not a path that was forgotten. Name it as you did then.")


def erase_forgotten(home: Home, record: VaultRecord) -> int:
    """Erase the bodies of the actions on forgotten paths, the imported commits and the keywords.

    Return how many files had any.
    """
    doomed = [entry for entry, change in logged_changes(home, record) if _is_forgotten(change.place, record.forgotten)]
    with closing(home.store.open_vault(record.id)) as store, store.schema.between_jobs():
        heads = store.log.heads(list({entry.action.claimed.subject for entry in doomed}))
        store.log.commit(
            [store.log.draft(FILE_FORGOTTEN, subject, head, salted(b"")) for subject, head in heads.items()]
        )
        upkeep.erase_bodies(store.schema, [entry.action.hash for entry in doomed])
        upkeep.drop_git_history(store.schema)
        upkeep.drop_keywords(store.schema)
    return len(heads)


def _digests(vault: Vault, place: Place) -> dict[str, bytes]:
    """A path is barred as each root spells it, and by where it lies, which outlasts any change of the roots."""
    digests = {each.source: path_digest(each.path) for each in _spellings(vault, place)}
    return digests | _location_digests(vault.record, _location(vault, place))


def _location(vault: Vault, place: Place) -> str | None:
    """None for a former name in a root that is gone."""
    return next((os.path.join(r.folder, place.path) for r in vault.snapshot.roots if r.source == place.source), None)


def _location_digests(record: VaultRecord, location: str | None) -> dict[str, bytes]:
    if location is None:
        return {}
    on_disk = {ON_DISK: digest} if (digest := disk_digest(location)) else {}
    return {EVERY_SOURCE: top_digest(os.path.relpath(location, record.folder), "")} | on_disk


def _spellings(vault: Vault, place: Place) -> Iterator[Place]:
    """Roots can be nested: an outer one may once have held the path, and a folder may hold a whole inner one."""
    yield place
    others = {root.source: PurePosixPath(comparable(root.folder)) for root in vault.snapshot.roots}
    if own := others.pop(place.source, None):
        location = own / place.path
        for source, top in others.items():
            if top.is_relative_to(location):
                yield Place(source, WHOLE_ROOT)
            elif location.is_relative_to(top):
                yield Place(source, str(location.relative_to(top)))


def _save(home: Home, vault: str, forgotten: dict[str, list[bytes]]) -> None:
    home.save_vault(replace(home.vault_record(vault), forgotten=forgotten))
    with home.service(Memory).ledger() as ledger:
        ledger.forgotten[vault] = forgotten


def _is_forgotten(place: Place, forgotten: dict[str, list[bytes]]) -> bool:
    path, digests = PurePosixPath(place.path), forgotten.get(place.source, ())
    return any(path_digest(str(holder)) in digests for holder in (path, *path.parents))


def _git_changes(vault: Vault) -> Iterator[Change]:
    for imported in vault.store.history.commits(upkeep.imported_commits(vault.store.schema)).values():
        yield from imported.difference.changes


def _copies(home: Home, vault: Vault, hashes: set[bytes], files: set[Place]) -> Iterator[str]:
    for record in home.store.vaults():
        if record.id == vault.id:
            holders = {file.place for file in vault.snapshot.files() if file.version.content_hash in hashes}
            yield from (place.path for place in holders - files)
        else:  # Its log keeps the content even where the file has gone.
            versions = (change for _, change in logged_changes(home, record) if isinstance(change, FileVersion))
            yield from {f"{v.place.path} in the vault {record.folder}" for v in versions if v.content_hash in hashes}
