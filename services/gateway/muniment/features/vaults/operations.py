"""What a vault holds, what it left out, and what is still to do."""

from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from muniment.engine.context import Context, Grant, IndexState
from muniment.engine.home import Home
from muniment.engine.moved_vaults import vaults_without_folder
from muniment.engine.registry import Arguments, operation
from muniment.features.access.tokens import Tokens
from muniment.features.custody.consent import Consented, require_consent
from muniment.features.custody.doctor import reminders
from muniment.features.memory.health import memory_warnings
from muniment.features.vaults.glance import Glance, glance_at
from muniment.features.vaults.summary import Summary, summarise
from muniment.graph.custody.tables import database_bytes
from muniment.graph.home_store import VaultRecord
from muniment.shared.errors import BadInput, NotFound


class Status(Struct):
    folder: str
    index: IndexState
    watching: bool
    summary: Summary
    tokens: int
    warnings: list[str]
    disk_bytes: int
    """Of the whole home's database."""


class ListedVault(Struct):
    folder: str
    exists: bool
    in_use: bool
    is_gone: bool
    """Whether its folder was deleted or moved, and is not merely on a drive that is away."""


class Removal(Consented):
    folder: str


class Pruning(Consented):
    folders: list[str]


class Move(Arguments):
    folder: str
    new_folder: str


@operation("vault_list", grant=Grant.OWNER)
def list_vaults(context: Context, _: Arguments) -> list[ListedVault]:
    """Every vault of this home."""
    in_use = {vault.id for vault in context.home.vaults_in_use}
    records = sorted(context.home.store.vaults(), key=lambda record: record.folder)
    gone = {record.id for record in vaults_without_folder(context.home.store)}
    return [
        ListedVault(record.folder, Path(record.folder).is_dir(), record.id in in_use, record.id in gone)
        for record in records
        if not record.is_temporary
    ]


@operation("vault_move", grant=Grant.OWNER)
def move_vault(context: Context, move: Move) -> None:
    """Point a vault at the place that its folder was moved to."""
    home, record = context.home, _record_at(context, move.folder)
    if not Path(move.new_folder).is_dir():
        raise NotFound(f"{move.new_folder} is not a folder. Move the folder first, then the vault.")
    if any(other.folder == move.new_folder for other in home.store.vaults()):
        raise BadInput(f"{move.new_folder} is a vault already. Remove that one first, with `muniment vault remove`.")
    with home.keeping_closed(record):
        home.save_vault(replace(record, folder=move.new_folder))


@operation("vault_remove", grant=Grant.OWNER, is_destructive=True)
def remove_vault(context: Context, removal: Removal) -> None:
    """Delete a vault's log, graph and tokens."""
    record = _record_at(context, removal.folder)
    require_consent(context, removal, "vault_remove", removal.folder)
    _remove(context.home, record)


@operation("vault_prune", grant=Grant.OWNER, is_destructive=True)
def prune_vaults(context: Context, pruning: Pruning) -> None:
    """Delete these vaults, if their folders are still gone."""
    require_consent(context, pruning, "vault_prune", *pruning.folders)
    named = set(pruning.folders)
    for record in vaults_without_folder(context.home.store):
        if record.folder in named:
            _remove(context.home, record)


def _remove(home: Home, record: VaultRecord) -> None:
    home.remove_vault(record)
    home.service(Tokens).forget_vault(record.id)  # A restore may bring the vault back, but must not revive these.


@operation("vault_rebuild", grant=Grant.SETTINGS)
def rebuild_vault(context: Context, _: Arguments) -> None:
    """Replay an open vault's tables from its log. Reading, linking and embedding follow in the background."""
    from muniment.features.custody.upkeep import rebuild
    from muniment.features.library.embedding import rebuild_vectors

    vault = context.vault
    rebuild(context.home, vault.record)
    if vault.wants_vectors:
        rebuild_vectors(vault)
    vault.indexer.request()


def _record_at(context: Context, folder: str) -> VaultRecord:
    for record in context.home.store.vaults():
        if record.folder == folder:
            return record
    raise NotFound(f"{folder} is not a vault. See `muniment vault list`.")


@operation("vault_glance", grant=Grant.SETTINGS)
def vault_glance(context: Context, _: Arguments) -> Glance:
    """Whether the vault is up to date, and whether it has changed. Unlike `status`, it is cheap enough to ask often."""
    return glance_at(context)


@operation("status", grant=Grant.SETTINGS)
def status(context: Context, _: Arguments) -> Status:
    """The state of the index, the files that were skipped and why, and anything that needs the owner."""
    vault = context.vault
    tokens = len(context.home.service(Tokens).of_vault(vault.id))
    warnings = [] if tokens else ["This vault has no token, so agents are refused. Run `muniment token create NAME`."]
    warnings += memory_warnings(context)
    warnings += reminders(context)
    watcher = vault.indexer.watcher
    warnings += [watcher.warning] if watcher and watcher.warning else []
    return Status(
        str(vault.folder),
        context.index_state(),
        watcher is not None,
        summarise(vault),
        tokens,
        warnings,
        database_bytes(vault.store.schema),
    )
