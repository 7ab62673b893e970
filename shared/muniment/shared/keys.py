"""The engine's keys, and what they do: keyed ids, sealing and signing.

A sealed value is the sealing key's generation (2 bytes), a nonce (12 bytes) and AES-256-GCM ciphertext.
It opens only with the label that it was sealed with, which names its table and row.
"""

import os
from pathlib import Path

import msgspec
from blake3 import blake3
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from muniment.shared.actions import Signer
from muniment.shared.errors import Unavailable, VerificationError
from muniment.shared.links import Place, symbol_id
from muniment.shared.private_files import require_private, write_private

KEY_FILE = "engine.json"


class KeyMaterial(msgspec.Struct):
    id_key: bytes
    signing_key: bytes
    sealing_keys: dict[int, bytes]


class Keys:
    def __init__(self, material: KeyMaterial) -> None:
        self._id_key = material.id_key
        self._ciphers = {number.to_bytes(2): AESGCM(key) for number, key in material.sealing_keys.items()}
        self._generation = max(self._ciphers)
        self.signer = Signer(Ed25519PrivateKey.from_private_bytes(material.signing_key))

    @classmethod
    def create(cls, folder: Path) -> "Keys":
        material = KeyMaterial(os.urandom(32), os.urandom(32), {1: os.urandom(32)})
        write_private(folder / KEY_FILE, msgspec.json.encode(material))
        return cls(material)

    @classmethod
    def load(cls, folder: Path) -> "Keys":
        file = folder / KEY_FILE
        try:
            require_private(file)
            return cls(msgspec.json.decode(file.read_bytes(), type=KeyMaterial))
        except (OSError, ValueError):
            raise Unavailable(f"The keys in {file} are missing or damaged. Restore them from a backup.") from None

    @property
    def fingerprint(self) -> bytes:
        """Tells whether these are the keys that a database was made with."""
        return self.digest(b"fingerprint")

    def digest(self, data: bytes, length: int = 16) -> bytes:
        """A hash that nobody without the key can confirm a guess against."""
        return blake3(data, key=self._id_key).digest(length)

    def id(self, text: str) -> int:
        """The number that stands for a name in SQL."""
        return int.from_bytes(blake3(text.encode(), key=self._id_key).digest(8), signed=True)

    def node(self, place: Place, key: str = "") -> int:
        """The id of a symbol or, with no key, of a file."""
        return self.id(symbol_id(place, key))

    def seal(self, label: bytes, plain: bytes) -> bytes:
        nonce = os.urandom(12)
        return self._generation + nonce + self._ciphers[self._generation].encrypt(nonce, plain, label)

    def open(self, label: bytes, sealed: bytes) -> bytes:
        try:
            return self._ciphers[sealed[:2]].decrypt(sealed[2:14], sealed[14:], label)
        except (InvalidTag, KeyError, ValueError):
            raise VerificationError("A stored value was altered or moved. Run `muniment verify`.") from None
