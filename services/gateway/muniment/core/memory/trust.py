"""Whose signatures count. The engine's key can only propose; the owner's key is pinned outside the database."""

from pathlib import Path

from muniment.core.memory.events import Event
from muniment.core.memory.payloads import PROPOSABLE_TYPES
from muniment.shared.errors import VerificationError
from muniment.shared.private_files import require_private, write_private

PIN_FILE = "owner.pub"


class Trust:
    def __init__(self, engine_key: bytes, key_folder: Path) -> None:
        self._engine_key = engine_key
        self._file = key_folder / PIN_FILE
        self.pinned_key = self._read_pin()

    def __contains__(self, public_key: object) -> bool:
        return public_key == self._engine_key or public_key in self.owner_keys

    @property
    def owner_keys(self) -> set[bytes]:
        """The keys that may decide."""
        return {self.pinned_key} - {self._engine_key} if self.pinned_key else set()

    def pin(self, owner_key: bytes) -> None:
        write_private(self._file, owner_key.hex().encode() + b"\n")
        self.pinned_key = owner_key

    def is_by_owner(self, event: Event) -> bool:
        """Raises for an event that claims more than its key allows. Its signature has been checked."""
        if event.author in self.owner_keys:
            return True
        is_decision = event.type not in PROPOSABLE_TYPES and not event.is_from_the_future
        if is_decision or (event.body and event.body.actor.startswith("user:")):
            raise VerificationError(
                f"Memory event {event.id} speaks for the owner without the owner's signature. "
                "Restore the database from a backup."
            )
        return False

    def _read_pin(self) -> bytes | None:
        if not self._file.exists():
            return None
        require_private(self._file)
        try:
            return bytes.fromhex(self._file.read_text(encoding="ascii"))
        except ValueError:
            raise VerificationError(f"The pinned key {self._file} is damaged. Restore it from a backup.") from None
