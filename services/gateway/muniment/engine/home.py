"""One owner's state while the engine runs: the store, the workers, and the vaults that are in use."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Literal

from muniment.engine.background import Stage
from muniment.engine.moved_vaults import find_moved_vault
from muniment.engine.services import HasServices, SharedServices
from muniment.engine.vault import Use, Vault
from muniment.graph.custody.staging import settle_restore
from muniment.graph.home_store import HomeStore, VaultRecord
from muniment.graph.signed.anchor import all_anchor_files, anchor_files
from muniment.graph.vault.store import schema_name
from muniment.ingest.jobs import Runner
from muniment.ingest.readers import READER_VERSION
from muniment.ingest.scheduler import Scheduler
from muniment.shared.disk_spelling import as_on_disk, is_same_place
from muniment.shared.errors import BadInput, NotFound, Unconfirmed, VerificationError
from muniment.shared.git.heads import is_linked_worktree
from muniment.shared.paths import HomePaths
from muniment.shared.private_files import remove_abandoned_drafts
from muniment.shared.settings import Settings

WhenMissing = Literal["refuse", "create", "temporary"]


class Home(HasServices):
    def __init__(
        self,
        paths: HomePaths,
        settings: Settings,
        database_url: str,
        runner: Runner,
        stages: Sequence[Stage[Vault]] = (),
    ) -> None:
        super().__init__()
        self.paths = paths.with_second_anchors(settings.second_anchor_folder)
        self.settings = settings
        settle_restore(self.paths, database_url)
        remove_abandoned_drafts(paths.keys)
        self.store = HomeStore(database_url, paths.keys)
        self.store.use_readers(READER_VERSION)
        self.keys = self.store.keys
        self.shared = SharedServices(self.paths, settings, self.store, Scheduler(runner))
        self._stages = stages
        self.operation_observers: list[Callable[[str, str, float], None]] = []
        """Each is told every operation's name, its outcome and how many seconds it took."""
        self.lease_enders: list[Callable[[str], None]] = []
        """Each lets go of the vault with this id, if it holds that only because a request once named it."""
        self._vaults: dict[str, Vault] = {}
        self._finding = threading.Lock()
        self._locks: dict[str, threading.RLock] = {}
        records = self.store.vaults()
        self._check_none_is_lost(records)
        for record in records:
            if record.is_temporary:  # Left by an engine that was killed.
                self.remove_vault(record)

    @property
    def vaults_in_use(self) -> list[Vault]:
        return list(self._vaults.values())

    def find_vault(
        self, folder: Path, search_parents: bool, when_missing: WhenMissing = "refuse", is_confirmed: bool = False
    ) -> VaultRecord:
        if not folder.is_dir():
            raise NotFound(f"{folder} is not a folder. Name the folder that holds your code or notes.")
        folder = as_on_disk(folder.resolve())
        with self._finding:
            records = {Path(r.folder): r for r in self.store.vaults() if not r.is_temporary}
            tried = []
            for candidate in (folder, *(folder.parents if search_parents else ())):
                if known := records.get(candidate) or _under_another_spelling(records, candidate):
                    return known
                tried.append(candidate)
                if is_linked_worktree(candidate):  # A linked worktree is a vault of its own, even inside another.
                    folder = candidate
                    break
            if moved := find_moved_vault(self.store, tried):
                self.save_vault(moved)
                return moved
            if when_missing == "refuse":
                raise NotFound(f"{folder} is not a vault yet. Run `muniment index` or `muniment up` there.")
            if Path.home().resolve().is_relative_to(folder) and not is_confirmed:
                raise Unconfirmed(f"{folder} is a whole home folder or disk. Name a project's or notes' folder.")
            return self.store.add_vault(str(folder), is_temporary=when_missing == "temporary")

    def vault_record(self, vault_id: str) -> VaultRecord:
        for record in self.store.vaults():
            if record.id == vault_id:
                return record
        raise NotFound("That vault was removed. Run `muniment up` on its folder to make it again.")

    def save_vault(self, record: VaultRecord) -> None:
        with self._lock_of(record.id):
            self.store.save_vault(record)
            if vault := self._vaults.get(record.id):
                vault.record = record
        for other in self.vaults_in_use:  # Its worktrees share its consents and its forgotten paths.
            if other.id != record.id and other.is_served:
                other.indexer.request()

    def remove_vault(self, record: VaultRecord) -> None:
        """Delete a vault's log, graph and tokens."""
        with self.keeping_closed(record):
            for file in anchor_files(self.paths, schema_name(record.id)):
                file.unlink(missing_ok=True)
            self.store.drop_vault(record.id)

    @contextmanager
    def keeping_closed(self, record: VaultRecord) -> Iterator[None]:
        """Refuse if a client holds the vault. Otherwise none can open it before the block ends."""
        if record.id in self._vaults:
            for end_lease in list(self.lease_enders):
                end_lease(record.id)
        with self._lock_of(record.id):
            if record.id in self._vaults:
                raise BadInput(f"{record.folder} is in use. Stop its clients first.")
            yield

    @contextmanager
    def use(self, record: VaultRecord, use: Use) -> Iterator[Vault]:
        """Hold a vault open. It is closed when its last user lets go."""
        with self._lock_of(record.id):
            if record.id not in self._vaults:
                # It may have been changed or removed since the caller found it.
                self._vaults[record.id] = Vault(self.shared, self.vault_record(record.id), self._stages)
            vault = self._vaults[record.id]
            starts_serving = use.serve and not vault.is_served
            vault.uses = [*vault.uses, use]
            if starts_serving:
                vault.indexer.request()
        try:
            yield vault
        finally:
            self._release(vault, use)

    @contextmanager
    def holding_open_vaults(self) -> Iterator[list[Vault]]:
        """The vaults that are in use, in the order of their ids. None of them closes before the block ends."""
        with ExitStack() as held:
            vaults = []
            for vault_id in sorted(self._vaults):
                with self._lock_of(vault_id):
                    if vault := self._vaults.get(vault_id):
                        vaults.append(held.enter_context(self.use(vault.record, Use())))
            yield vaults

    def close(self) -> None:
        self.close_services()
        self.shared.close_services()
        self.store.close()

    def _check_none_is_lost(self, records: list[VaultRecord]) -> None:
        """A vault that the database lacks would otherwise start again, empty, as if it had never been."""
        known = {schema_name(record.id) for record in records}
        for file in all_anchor_files(self.paths):
            if file.stem.startswith("vault_") and file.stem not in known:
                self.store.close()
                raise VerificationError(
                    f"The database lacks the vault that {file} anchors, so it was deleted or replaced. "
                    "Run `muniment restore`, or delete that file to give the vault's history up."
                )

    def _lock_of(self, vault_id: str) -> threading.RLock:
        """Opening or closing a vault can be slow, so each has a lock of its own."""
        return self._locks.setdefault(vault_id, threading.RLock())

    def _release(self, vault: Vault, use: Use) -> None:
        with self._lock_of(vault.id):
            position = vault.uses.index(use)
            vault.uses = vault.uses[:position] + vault.uses[position + 1 :]
            if not vault.uses:
                del self._vaults[vault.id]
                vault.close()
                if vault.record.is_temporary:
                    self.remove_vault(vault.record)


def _under_another_spelling(records: dict[Path, VaultRecord], folder: Path) -> VaultRecord | None:
    """A vault's folder may have been stored as it was typed, or been renamed since in its case alone."""
    return next((record for stored, record in records.items() if is_same_place(stored, folder)), None)
