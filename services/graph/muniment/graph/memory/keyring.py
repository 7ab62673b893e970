"""The key of each memory event, kept in a file so that it is never in the database, its WAL or a copy of them.

The file is a row of 128-byte slots: an action's hash, its key wrapped by the sealing key, and zeros. A slot never
straddles a disk sector, so it can be overwritten in place. Zeroing the wrapped key erases the event.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from muniment.shared.errors import Unavailable, VerificationError
from muniment.shared.keys import Keys
from muniment.shared.private_files import flush_to_disk, require_private, write_private

KEYRING_FILE = "memory.keyring"
_SLOT_BYTES = 128
_HASH_BYTES = 32
_WRAPPED_BYTES = 62
_LABEL = b"memory.keyring"


class Keyring:
    """It has one writer, and the caller makes sure of that."""

    def __init__(self, folder: Path, keys: Keys) -> None:
        self.file = folder / KEYRING_FILE
        self._keys = keys
        self._slots = bytearray()
        if self.file.exists():
            require_private(self.file)
            content = self.file.read_bytes()
            # A crash can leave part of a slot, whose event was never committed.
            self._slots += content[: len(content) - len(content) % _SLOT_BYTES]
        starts = range(0, len(self._slots), _SLOT_BYTES)
        self._starts = {bytes(self._slots[start : start + _HASH_BYTES]): start for start in starts}

    def key_of(self, action_hash: bytes) -> bytes | None:
        """None if the key is erased, missing or damaged."""
        if (start := self._starts.get(action_hash)) is None:
            return None
        wrapped = bytes(self._slots[start + _HASH_BYTES : start + _HASH_BYTES + _WRAPPED_BYTES])
        try:
            return self._keys.open(_LABEL + action_hash, wrapped)
        except VerificationError:
            return None

    def issue(self, action_hashes: Sequence[bytes]) -> list[bytes]:
        """A key for each action that is about to be committed. They are on disk when this returns."""
        keys = [self.key_of(action_hash) or os.urandom(32) for action_hash in action_hashes]
        self._write({at: self._keys.seal(_LABEL + at, key) for at, key in zip(action_hashes, keys, strict=True)})
        return keys

    def erase(self, action_hashes: Sequence[bytes]) -> None:
        self._write(dict.fromkeys(action_hashes, b""))

    def rewrap(self) -> None:
        """Wrap each key by the newest generation of the sealing key."""
        keys = {at: key for at in self._starts if (key := self.key_of(at))}
        self._write({at: self._keys.seal(_LABEL + at, key) for at, key in keys.items()})

    def _write(self, wrapped: dict[bytes, bytes]) -> None:
        """An action keeps its slot, so that a retried commit leaves no second key behind."""
        with self._durably() as stream:
            for action_hash, key in wrapped.items():
                start = self._starts.setdefault(action_hash, len(self._slots))
                slot = self._slots[start : start + _SLOT_BYTES] = (action_hash + key).ljust(_SLOT_BYTES, b"\0")
                stream.seek(start)
                stream.write(slot)

    @contextmanager
    def _durably(self) -> Iterator[BinaryIO]:
        try:
            if not self._slots:
                write_private(self.file, b"")
            with self.file.open("r+b") as stream:
                yield stream
                stream.flush()
                flush_to_disk(stream.fileno())
        except OSError as error:
            raise Unavailable(f"{self.file} cannot be written: {error.strerror}. Fix that and try again.") from None
