"""Named tokens: shown once, stored as their SHA-256, and checked on every request."""

import hashlib
import secrets
import threading
import time
import unicodedata
from collections.abc import Iterable
from pathlib import PurePosixPath

import msgspec
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from msgspec.structs import replace

from muniment.engine.context import Caller, Grant
from muniment.engine.home import Home
from muniment.engine.vault import Vault
from muniment.features.access.exclusions import hidden_folders
from muniment.graph.access_ledger import WITHDRAWN, note_powers, powers_of
from muniment.graph.home_store import TokenRecord
from muniment.shared.clock import in_utc
from muniment.shared.errors import BadInput, NotFound, VerificationError
from muniment.shared.private_files import write_private

PREFIX = "mun_"
_NONCE_BYTES = 12


def digest_of(token: str) -> bytes:
    return hashlib.sha256(token.encode(errors="replace")).digest()


def caller_of(record: TokenRecord, home: Home, vault: Vault) -> Caller:
    grants = frozenset({Grant.READ, *map(Grant, record.grants)})
    return Caller(record.name, grants, hidden_folders(home.store, record, vault.record), record.sees_memory)


def changed(
    old: TokenRecord,
    grants: Iterable[str] | None = None,
    excluded: Iterable[str] | None = None,
    sees_memory: bool | None = None,
) -> TokenRecord:
    """Each that is given replaces what the record had."""
    return replace(
        old,
        grants=old.grants if grants is None else sorted(set(grants)),
        excluded_folders=old.excluded_folders if excluded is None else list(map(_folder, excluded)),
        sees_memory=old.sees_memory if sees_memory is None else sees_memory,
    )


class Tokens:
    """Only the engine changes tokens, so its copy is always current and a revocation holds at once."""

    def __init__(self, home: Home) -> None:
        self._store = home.store
        self._key_folder = home.paths.keys
        self._revoked_folder = home.paths.tokens / "revoked"
        # Those files must outlast a restore of the database and a rotation of its key, so they have a key of their own.
        self._revoked_cipher = AESGCM(home.keys.derive("revoked tokens"))
        self._records = home.store.tokens()
        self._lock = threading.Lock()

    def check(self, token: str) -> TokenRecord | None:
        return self._records.get(digest_of(token))

    def of_vault(self, vault: str) -> list[TokenRecord]:
        return sorted((r for r in list(self._records.values()) if r.vault == vault), key=lambda record: record.name)

    def create(
        self, vault: str, name: str, grants: Iterable[str] = (), excluded: Iterable[str] = (), sees_memory: bool = True
    ) -> str:
        created = in_utc(time.time())
        record = TokenRecord(vault, name, created, sorted(set(grants)), list(map(_folder, excluded)), sees_memory)
        token = PREFIX + secrets.token_urlsafe(32)
        with self._lock:
            if any(other.name == name for other in self.of_vault(vault)):
                raise BadInput(f"A token named {name} exists. Pick another name, or `muniment token revoke {name}`.")
            self._store.save_token(digest_of(token), record)
            self._records[digest_of(token)] = record
        return token

    def named(self, vault: str, name: str) -> TokenRecord:
        with self._lock:
            return self._records[self._find(vault, name)]

    def amend(self, record: TokenRecord) -> None:
        """Give the token of this vault and name the record's grants and limits."""
        with self._lock:
            digest = self._find(record.vault, record.name)
            self._store.save_token(digest, record)
            self._records[digest] = record
            note_powers(self._key_folder, {digest: powers_of(self._store.keys, record)})

    def revoke(self, vault: str, name: str) -> None:
        with self._lock:
            digest = self._find(vault, name)
            self._store.drop_token(digest)
            record = self._records.pop(digest)
            note_powers(self._key_folder, {digest: WITHDRAWN})
            if record.excluded_folders or not record.sees_memory:
                nonce = secrets.token_bytes(_NONCE_BYTES)
                sealed = nonce + self._revoked_cipher.encrypt(nonce, msgspec.json.encode(record), digest)
                write_private(self._revoked_folder / f"{vault}.{digest.hex()}", sealed)

    def revoked_with_limits(self, vault: str, token: str) -> TokenRecord | None:
        """A revoked token's record, if it hid anything. The token that succeeds it must hide the same."""
        digest = digest_of(token)
        file = self._revoked_folder / f"{vault}.{digest.hex()}"
        try:
            sealed = file.read_bytes()
            plain = self._revoked_cipher.decrypt(sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:], digest)
        except FileNotFoundError:
            return None
        except (InvalidTag, ValueError):
            raise VerificationError(
                f"{file} is damaged, so what the last token hid is not known. Delete it, and give `--exclude` again."
            ) from None
        return msgspec.json.decode(plain, type=TokenRecord)

    def forget_vault(self, vault: str) -> None:
        """Revoke its tokens, and keep no name of its folders."""
        for record in self.of_vault(vault):
            self.revoke(vault, record.name)
        for file in self._revoked_folder.glob(f"{vault}.*"):
            file.unlink()

    def _find(self, vault: str, name: str) -> bytes:
        for digest, record in self._records.items():
            if (record.vault, record.name) == (vault, name):
                return digest
        raise NotFound(f"This vault has no token named {name[:80]!r}. See `muniment token list`.")


def _folder(path: str) -> str:
    folder = PurePosixPath(unicodedata.normalize("NFC", path))
    if folder.is_absolute() or ".." in folder.parts or not folder.parts:
        raise BadInput(f"{path!r} is not a folder inside the vault. Give its path from the vault's top.")
    return f"{folder}/"
