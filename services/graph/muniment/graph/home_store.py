"""What a home stores for all its vaults: its format, the list of vaults, and their tokens."""

import secrets
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from msgspec import Struct

from muniment.graph.migrate import FORMAT_VERSION, migrate, stored_format
from muniment.graph.schema import Schema
from muniment.graph.sealed import SealedColumn
from muniment.graph.vault.store import MIGRATION_FAMILIES, VaultStore, schema_name
from muniment.shared.errors import Unavailable, VerificationError
from muniment.shared.key_material import KEY_FILE
from muniment.shared.keys import Keys


class VaultRecord(Struct, frozen=True):
    id: str
    folder: str
    allowed_roots: list[str] = []
    """The folders outside the vault that its owner lets it read."""
    is_temporary: bool = False
    forgotten: dict[str, list[bytes]] = {}
    """By root, the digests of the paths that are never to be indexed again."""
    named_roots: list[tuple[str, str]] = []
    """Each name that a root has had, with its folder: from the vault's top if it is inside, and otherwise absolute."""
    worktrees: list[str] = []
    """The vaults of its git worktrees, past and present. What was decided in one holds here."""


class TokenRecord(Struct, frozen=True):
    vault: str
    name: str
    created: str
    grants: list[str] = []
    excluded_folders: list[str] = []
    sees_memory: bool = True


_VAULT = SealedColumn("vaults.sealed", VaultRecord)
_TOKEN = SealedColumn("tokens.sealed", TokenRecord)


def require_fitting_keys(url: str, key_folder: Path) -> None:
    """For a worker, which may hold a copy of the keys. Any will do for a database that has no vault yet."""
    with closing(Schema(url, "public")) as schema:
        is_set_up = schema.value("SELECT to_regclass('vaults')::oid")
        rows = schema.rows("SELECT id, sealed FROM vaults LIMIT 1") if is_set_up else []
    try:
        for id, sealed in rows:
            _VAULT.open(Keys.load(key_folder), id, sealed)
    except VerificationError:
        raise Unavailable(f"These keys are out of date, or another home's. Copy `keys/{KEY_FILE}` again.") from None


class HomeStore:
    def __init__(self, url: str, key_folder: Path) -> None:
        self.url = url
        self.key_folder = key_folder
        self.schema = Schema(url, "public")
        try:
            self._refuse_newer_format()
            migrate(self.schema, ["home"])
            self.keys = self._open_keys(key_folder)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self.schema.close()

    def use_readers(self, version: int) -> None:
        """Empty the cache of what other readers gave. They may have encoded it otherwise, or masked less."""
        with self.schema.transaction():
            if self.schema.run(
                "UPDATE home SET reader_version = %s WHERE reader_version IS DISTINCT FROM %s", [version] * 2
            ):
                self.schema.run("TRUNCATE readings")

    def vaults(self) -> list[VaultRecord]:
        return [_VAULT.open(self.keys, id, sealed) for id, sealed in self.schema.rows("SELECT id, sealed FROM vaults")]

    def vault(self, vault: str, for_update: bool = False) -> VaultRecord | None:
        id = bytes.fromhex(vault)
        sealed = self.schema.value(f"SELECT sealed FROM vaults WHERE id = %s {'FOR UPDATE' * for_update}", [id])
        return _VAULT.open(self.keys, id, sealed) if sealed else None

    def change_vault(self, vault: str, change: Callable[[VaultRecord], VaultRecord]) -> None:
        """For a writer that must not undo what another has saved meanwhile."""
        with self.schema.transaction():
            if record := self.vault(vault, for_update=True):
                self.save_vault(change(record))

    def add_vault(self, folder: str, is_temporary: bool = False) -> VaultRecord:
        record = VaultRecord(secrets.token_hex(8), folder, is_temporary=is_temporary)
        self.save_vault(record)
        return record

    def save_vault(self, record: VaultRecord) -> None:
        id = bytes.fromhex(record.id)
        self.schema.run(
            "INSERT INTO vaults VALUES (%s, %s) ON CONFLICT (id) DO UPDATE SET sealed = excluded.sealed",
            [id, _VAULT.seal(self.keys, id, record)],
        )

    def open_vault(self, vault: str) -> VaultStore:
        store = VaultStore(self.url, self.keys, vault)
        try:
            migrate(store.schema, MIGRATION_FAMILIES)
            store.derive_missing_symbols()
        except BaseException:
            store.close()
            raise
        return store

    def drop_vault(self, vault: str) -> None:
        with self.schema.transaction():
            self.schema.run(f"DROP SCHEMA IF EXISTS {schema_name(vault)} CASCADE")
            self.schema.run("DELETE FROM vaults WHERE id = %s", [bytes.fromhex(vault)])

    def tokens(self) -> dict[bytes, TokenRecord]:
        """Each token's record, by the token's digest."""
        return {
            id: _TOKEN.open(self.keys, id, sealed) for id, sealed in self.schema.rows("SELECT id, sealed FROM tokens")
        }

    def save_token(self, digest: bytes, record: TokenRecord) -> None:
        self.schema.run(
            "INSERT INTO tokens VALUES (%s, %s, %s) ON CONFLICT (id) DO UPDATE SET sealed = excluded.sealed",
            [digest, bytes.fromhex(record.vault), _TOKEN.seal(self.keys, digest, record)],
        )

    def drop_token(self, digest: bytes) -> None:
        self.schema.run("DELETE FROM tokens WHERE id = %s", [digest])

    def _refuse_newer_format(self) -> None:
        """This comes first, since a newer release may have changed everything else."""
        if (version := stored_format(self.schema)) > FORMAT_VERSION:
            raise Unavailable(f"This home is in format {version}, from a newer Muniment. Upgrade to open it.")

    def _open_keys(self, folder: Path) -> Keys:
        """Keys are made only for a database that has never had any."""
        fingerprint = self.schema.value("SELECT key_fingerprint FROM home")
        keys = Keys.load(folder) if fingerprint or (folder / KEY_FILE).exists() else Keys.create(folder)
        if not fingerprint:
            self.schema.run("INSERT INTO home VALUES (%s, %s)", [FORMAT_VERSION, keys.fingerprint])
        elif fingerprint != keys.fingerprint:
            raise Unavailable(f"The keys in {folder} belong to another database. Restore the right ones from a backup.")
        return keys
