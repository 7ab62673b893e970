"""Whose signatures count. An engine's key can only propose; the owner's first key is pinned outside the database.

Every other key is named by an event that an already trusted key has signed. Events are taken in the order of the log,
so what a key signed before it was retired stays valid, and nothing is gained by backdating.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from muniment.features.memory import payloads
from muniment.features.memory.events import Event
from muniment.shared.actions import is_signed
from muniment.shared.errors import VerificationError
from muniment.shared.paths import PIN_FILE
from muniment.shared.private_files import require_private, write_private

Role = Literal["device", "owner", "recovery"]
SUCCESSION_LABEL = b"muniment-succession/1\n"


class KnownKey(Struct):
    role: Role
    device: bytes
    """The first engine key of the home that it belongs to."""
    name: str = ""
    exchange_key: bytes = b""
    is_retired: bool = False
    is_replaced: bool = False
    """An engine key that has a successor. Its proposals may still arrive, but no package that it signed is taken."""


class KeyChange(Struct, omit_defaults=True):
    """The payload of any event about keys. Each type uses a few of the fields."""

    owner_key: bytes = b""
    proof: bytes = b""
    """A new owner key's signature over `SUCCESSION_LABEL` and the key that signs the event."""
    recovery_key: bytes = b""
    device: bytes = b""
    exchange_key: bytes = b""
    name: str = ""
    reason: str = ""
    former_keys: list[bytes] = []
    """The engine keys that `device` has replaced, oldest first."""


class Untrusted(VerificationError):
    def __init__(self, event: Event, cause: str) -> None:
        super().__init__(f"Memory event {event.id} {cause}. Restore the database from a backup.")
        self.cause = cause


class Trust:
    def __init__(self, engine_keys: Sequence[bytes], key_folder: Path) -> None:
        """`engine_keys` are this home's, oldest first."""
        self.keys: dict[bytes, KnownKey] = {}
        self._device = engine_keys[0]
        self._add_device(engine_keys)
        self._file = key_folder / PIN_FILE
        self.pinned_key = self._read_pin()
        if self.pinned_key:
            self._add(self.pinned_key, "owner", self._device)

    def __contains__(self, public_key: object) -> bool:
        return public_key in self.keys

    @property
    def owner_keys(self) -> set[bytes]:
        """The keys that may decide."""
        return {key for key, known in self.keys.items() if known.role == "owner" and not known.is_retired}

    def pin(self, owner_key: bytes) -> None:
        write_private(self._file, owner_key.hex().encode() + b"\n")
        self.pinned_key = owner_key
        self._add(owner_key, "owner", self._device)

    def admit(self, event: Event) -> bool:
        """Take in the next event, whose signature has been checked, and return whether it speaks for the owner.

        An event that claims more than its key allows raises, and changes nothing.
        """
        author = self.keys.get(event.author)
        if author is None or author.is_retired:
            raise Untrusted(event, "is signed by a key that is unknown, or was retired or revoked")
        if author.role == "device":
            is_decision = event.type not in payloads.PROPOSABLE_TYPES and not event.is_from_the_future
            if is_decision or (event.body and event.body.actor.startswith("user:")):
                raise Untrusted(event, "speaks for the owner without the owner's signature")
            return False
        if author.role != self._role_needed(event, author.device):
            raise Untrusted(event, "is signed by the wrong one of the owner key and the recovery code")
        if event.type in payloads.KEY_TYPES:
            self._change_keys(event, author.device, _change_in(event))
        return True

    def _role_needed(self, event: Event, device: bytes) -> Role:
        """Whoever steals the owner key must not be able to replace the code that takes it back."""
        replaces_code = event.type == payloads.RECOVERY_SET and self._live(device, "recovery")
        return "recovery" if replaces_code or event.type == payloads.KEY_RECOVERED else "owner"

    def _change_keys(self, event: Event, device: bytes, change: KeyChange) -> None:
        if event.type in (payloads.KEY_ROTATED, payloads.KEY_RECOVERED):
            is_proven = is_signed(change.owner_key, change.proof, SUCCESSION_LABEL + event.author)
            if change.owner_key in self.keys or not is_proven:
                raise Untrusted(event, "names a successor that is not new, or did not sign")
            self._retire(device, "owner")
            self._add(change.owner_key, "owner", device)
        if event.type in (payloads.RECOVERY_SET, payloads.KEY_RECOVERED):
            self._retire(device, "recovery")
            self._add(change.recovery_key, "recovery", device)
        if event.type == payloads.DEVICE_PAIRED and change.device not in self.keys:
            self._pair(change)
        revoked = self.keys.get(change.device) if event.type == payloads.KEY_REVOKED else None
        if revoked and revoked.device != self._device:
            self._retire(revoked.device, "device", "owner", "recovery")

    def _pair(self, change: KeyChange) -> None:
        """Pairing a device again, after it rotated its engine key, changes only that key."""
        engine_keys = [*change.former_keys, change.device]
        known = self.keys.get(engine_keys[0])
        if known and (known.role != "device" or known.is_retired or known.device == self._device):
            return
        self._add_device(engine_keys, change.name, change.exchange_key)
        if not known:
            self._add(change.owner_key, "owner", engine_keys[0])

    def _add_device(self, engine_keys: Sequence[bytes], name: str = "", exchange_key: bytes = b"") -> None:
        device = engine_keys[0]
        for key in engine_keys:
            self._add(key, "device", device)
        for known in self._live(device, "device"):
            known.name, known.exchange_key, known.is_replaced = name, b"", True
        self.keys[engine_keys[-1]] = KnownKey("device", device, name, exchange_key)

    def _add(self, key: bytes, role: Role, device: bytes) -> None:
        self.keys.setdefault(key, KnownKey(role, device))

    def _live(self, device: bytes, *roles: Role) -> list[KnownKey]:
        return [key for key in self.keys.values() if key.device == device and key.role in roles and not key.is_retired]

    def _retire(self, device: bytes, *roles: Role) -> None:
        for key in self._live(device, *roles):
            key.is_retired = True

    def _read_pin(self) -> bytes | None:
        if not self._file.exists():
            return None
        require_private(self._file)
        try:
            return bytes.fromhex(self._file.read_text(encoding="ascii"))
        except ValueError:
            raise VerificationError(f"The pinned key {self._file} is damaged. Restore it from a backup.") from None


def _change_in(event: Event) -> KeyChange:
    try:
        return msgspec.convert(event.body and event.body.payload, KeyChange)
    except msgspec.ValidationError:
        raise Untrusted(event, "changes keys, but cannot be read") from None
