"""The memory's log. Each body is sealed with a key of its own, and what the bodies mean is not known here."""

from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from muniment.graph.memory.keyring import KEYRING_FILE, Keyring
from muniment.graph.migrate import open_migrated
from muniment.graph.schema import Schema
from muniment.graph.signed.anchor import Anchor, anchor_files
from muniment.graph.signed.audit import checked_entries
from muniment.graph.signed.guards import MEMORY_GUARDS, check_guards
from muniment.graph.signed.log import Draft, Entry, Log
from muniment.shared.actions import Action
from muniment.shared.errors import VerificationError
from muniment.shared.keys import Keys
from muniment.shared.paths import HomePaths

SCHEMA = "memory"
MIGRATION_FAMILIES = ("log", "memory")
# A key seals one body and nothing else, so the nonce need not vary.
_NONCE = bytes(12)


class Envelope(NamedTuple):
    """An event as it travels: the signed action, and its body in the clear."""

    action: Action
    body: bytes | None
    """None if its key is gone."""


def is_in_use(home_schema: Schema, paths: HomePaths) -> bool:
    """Whether a home has ever opened its memory. Either sign is enough, so that losing the other is noticed."""
    has_file = (paths.keys / KEYRING_FILE).exists() or any(file.exists() for file in anchor_files(paths, SCHEMA))
    return has_file or home_schema.value("SELECT to_regnamespace(%s)", [SCHEMA]) is not None


class MemoryStore:
    def __init__(self, url: str, keys: Keys, paths: HomePaths) -> None:
        self.keyring = Keyring(paths.keys, keys)
        self.schema = open_migrated(url, SCHEMA, MIGRATION_FAMILIES)
        self.log = Log(self.schema, keys)
        self.anchor = Anchor(paths, self.log)

    def close(self) -> None:
        self.schema.close()

    def checked(self, trusted: Container[bytes], is_quick: bool) -> Iterator[Envelope]:
        """Every event in order, once the guards, the anchor, its signature and its checkpoint have been checked."""
        check_guards(self.schema, MEMORY_GUARDS)
        self.anchor.check()
        if self.log.tip() and not self.keyring.file.exists():
            raise VerificationError(
                f"The memory's keys in {self.keyring.file} are missing. Restore them from a backup."
            )
        with self.schema.snapshot():
            for entry, _ in checked_entries(self.log, trusted, is_quick):
                yield self._open(entry)

    def find(self, action_hashes: list[bytes]) -> dict[bytes, Envelope]:
        return {action_hash: self._open(entry) for action_hash, entry in self.log.find(action_hashes).items()}

    def append(self, events: Sequence[tuple[Action, bytes | None]]) -> None:
        """Write all the events or none. Keys go first: a stray key is litter, but an event without one is loss."""
        keys = iter(self.keyring.issue([action.hash for action, body in events if body]))
        drafts = [
            Draft(action, body and AESGCM(next(keys)).encrypt(_NONCE, body, action.hash)) for action, body in events
        ]
        self.log.append(drafts)
        self.anchor.advance()

    def allow_owner(self, public_key: bytes) -> None:
        """Let this key's decisions past the guard."""
        self.schema.run("INSERT INTO owner_keys VALUES (%s) ON CONFLICT DO NOTHING", [public_key])

    def _open(self, entry: Entry) -> Envelope:
        key = self.keyring.key_of(entry.action.hash)
        if key is None:
            return Envelope(entry.action, None)
        try:
            return Envelope(entry.action, AESGCM(key).decrypt(_NONCE, entry.sealed_body or b"", entry.action.hash))
        except InvalidTag:
            raise VerificationError(
                f"The body of memory event {entry.seq} was changed or removed. Restore the database from a backup."
            ) from None
