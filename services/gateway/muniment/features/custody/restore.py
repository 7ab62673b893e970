"""Restore a backup. It is loaded into a staging database and checked in full there before the home is touched.

No engine may be running on the home meanwhile.
"""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from muniment.engine.home import Home
from muniment.features.custody.backup import KeySet
from muniment.features.custody.forgetting import erase_forgotten
from muniment.features.custody.manifests import Manifest, chunks_of, read_manifest
from muniment.features.custody.merging import sift
from muniment.features.custody.rotation import rotate_sealing_key
from muniment.features.custody.upkeep import collect_garbage, replay_derived
from muniment.features.memory.memory import Memory, open_trail
from muniment.features.memory.records import Status
from muniment.graph.access_ledger import WITHDRAWN, consent_id, merge_ledgers, powers_of
from muniment.graph.custody.staging import FILES_BESIDE_THE_KEYS, accept_trial_home, trial_home
from muniment.graph.custody.transfer import holds_a_log, replace_database
from muniment.graph.memory.ledger import Ledger
from muniment.graph.schema import Schema
from muniment.graph.signed.anchor import Anchor, all_anchor_files
from muniment.ingest.runners.pool import ProcessPool
from muniment.shared.errors import BadInput, NotFound, VerificationError
from muniment.shared.key_material import write_material
from muniment.shared.keys import Keys
from muniment.shared.paths import HomePaths
from muniment.shared.private_files import write_private
from muniment.shared.settings import Settings


class Wishes(Struct):
    force: bool = False
    allow_missing_keys: bool = False
    moves: dict[str, str] = {}
    """The new folder of each vault that has one."""


class Restored(Struct):
    created: str
    vaults: list[str]
    memory_events: int
    erasures_repeated: int


def restore(
    paths: HomePaths, url: str, data: Path, key_set: KeySet, passphrase: str | None, wishes: Wishes
) -> Restored:
    manifest = read_manifest(data, "data")
    _check_keys_fit(manifest, key_set, data)
    with closing(Schema(url, "public")) as target:
        if not wishes.force and (holds_a_log(target) or any(map(_anchors_something, all_anchor_files(paths)))):
            raise BadInput("This home is not empty. Restore into a new MUNIMENT_HOME, or replace it all with --force.")
    with trial_home(paths, url) as (staging_paths, staging_url):
        _stage_keys(paths, staging_paths, key_set, passphrase)
        with closing(Schema(staging_url, "public")) as staging:
            tables = [(table, chunks_of(data / f"{table}.copy")) for table in manifest.tables]
            replace_database(staging, tables, manifest.format)  # Opening them upgrades them.
        with _staged_home(staging_paths, staging_url) as home:
            ledger = _ledger_of_both(paths, staging_paths)
            repeated = _settle_memory(home, ledger, wishes) + _settle_vaults(home, ledger, wishes)
            _drop_outdated_access(home, paths)
            folders = sorted(record.folder for record in home.store.vaults())
            restored = Restored(manifest.created, folders, _memory_events(home), repeated)
        accept_trial_home(paths)
    return restored


def _check_keys_fit(manifest: Manifest, key_set: KeySet, data: Path) -> None:
    if manifest.public_key != Keys(key_set.material).signer.public_key.hex():
        raise VerificationError(
            f"{data} is from another home than these keys, or the engine key was replaced between them. "
            "Name its own with --keys and --kek."
        )
    if not key_set.material.sealing_keys.keys() >= set(manifest.generations):
        raise VerificationError(
            f"The sealing key was rotated between {data} and these keys. Use data and keys from the same side of that."
        )


def _anchors_something(file: Path) -> bool:
    return file.read_bytes() != b"null"


def _stage_keys(paths: HomePaths, staging: HomePaths, key_set: KeySet, passphrase: str | None) -> None:
    if paths.settings.exists():  # It may say where the passphrase is.
        write_private(staging.settings, paths.settings.read_bytes())
    write_material(staging.keys, key_set.material, passphrase)
    for name in key_set.files.keys() & FILES_BESIDE_THE_KEYS:
        write_private(staging.keys / name, key_set.files[name])


@contextmanager
def _staged_home(paths: HomePaths, url: str) -> Iterator[Home]:
    with ExitStack() as held:
        idle_workers = held.enter_context(closing(ProcessPool(url, 1)))
        yield held.enter_context(closing(Home(paths, Settings(), url, idle_workers)))


def _ledger_of_both(paths: HomePaths, staging: HomePaths) -> Ledger:
    """The home that is being replaced may know of later erasures. Those of another home fit nothing here."""
    ledger = Ledger.read(staging.keys)
    with suppress(VerificationError):
        current = Ledger.read(paths.keys)
        ledger.extend(current.events)
        for vault, forgotten in current.forgotten.items():
            ledger.forget(vault, forgotten)
    return ledger


def _settle_memory(home: Home, ledger: Ledger, wishes: Wishes) -> int:
    """Open every event, apply the ledger, and check every signature. Return how many erasures were repeated."""
    memory = home.service(Memory)
    if not memory.is_in_use:
        return 0
    with memory.held() as state:
        erased = sum(record.is_redacted for record in state.records)
        memory.commit(state, sift(state, memory.trust, ledger.events, home.settings.sync_skew_seconds).accepted)
        memory.store.anchor.renew()
        lost = sum(record.status is Status.UNDECRYPTABLE for record in state.records)
    if lost and not wishes.allow_missing_keys:
        raise VerificationError(
            f"{lost:,} memory events have no key. Use newer keys, or give them up with --allow-missing-keys."
        )
    home.service(open_trail).anchor.renew()
    memory.verify(allow_missing_keys=True)
    return sum(record.is_redacted for record in state.records) - erased


def _settle_vaults(home: Home, ledger: Ledger, wishes: Wishes) -> int:
    """Check and replay each log. Return how many files had to be forgotten again."""
    records = home.store.vaults()
    if unknown := wishes.moves.keys() - {record.folder for record in records}:
        folders = ", ".join(record.folder for record in records)
        raise NotFound(f"The backup has no vault at {min(unknown)}. It has: {folders}.")
    repeated = 0
    for stored in records:
        forgotten = ledger.forget(stored.id, stored.forgotten)
        record = replace(stored, folder=wishes.moves.get(stored.folder, stored.folder), forgotten=forgotten)
        home.save_vault(record)
        repeated += erase_forgotten(home, record) if forgotten else 0
        with closing(home.store.open_vault(record.id)) as store:
            replay_derived(store)
            Anchor(home.paths, store.log).renew()
    with home.service(Memory).ledger() as kept:
        kept.forgotten = {record.id: record.forgotten for record in home.store.vaults() if record.forgotten}
    if repeated:
        collect_garbage(home)
        rotate_sealing_key(home)
    return repeated


def _drop_outdated_access(home: Home, replaced: HomePaths) -> None:
    """A token or a root must not get back the powers that the owner took from it after the backup."""
    latest = merge_ledgers(home.paths.keys, replaced.keys)
    for id, token in home.store.tokens().items():
        if id in latest and latest[id] != powers_of(home.keys, token):
            home.store.drop_token(id)
    for vault in home.store.vaults():
        kept = [root for root in vault.allowed_roots if latest.get(consent_id(home.keys, vault.id, root)) != WITHDRAWN]
        home.save_vault(replace(vault, allowed_roots=kept))


def _memory_events(home: Home) -> int:
    if not (memory := home.service(Memory)).is_in_use:
        return 0
    with memory.held() as state:
        return state.seq
