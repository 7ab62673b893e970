"""The engine's keys, and what they do: keyed ids, sealing and signing.

A sealed value is the sealing key's generation (2 bytes), a nonce (12 bytes) and AES-256-GCM ciphertext.
It opens only with the label that it was sealed with, which names its table and row.
"""

import os
from array import array
from collections.abc import Iterable
from pathlib import Path
from zlib import crc32

from blake3 import blake3
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from muniment.shared.actions import Signer
from muniment.shared.errors import VerificationError
from muniment.shared.key_material import KEY_FILE, KeyMaterial, read_material, write_material
from muniment.shared.links import Place, symbol_id


class Keys:
    def __init__(self, material: KeyMaterial, folder: Path | None = None, stamp: object = None) -> None:
        self._id_key = material.id_key
        self._block_cipher = Cipher(algorithms.AES(self.derive("short ids")), modes.ECB())
        self._folder = folder
        self._stamp = stamp
        self._ciphers: dict[bytes, AESGCM] = {}
        self._learn(material)

    @classmethod
    def create(cls, folder: Path) -> "Keys":
        write_material(folder, KeyMaterial(os.urandom(32), os.urandom(32), {1: os.urandom(32)}), None)
        return cls.load(folder)

    @classmethod
    def load(cls, folder: Path) -> "Keys":
        stamp = _stamp_of(folder)
        return cls(read_material(folder)[0], folder, stamp)

    def refresh(self) -> None:
        """Take up a new engine key or sealing key, if the file has changed.

        Older sealing keys stay in this process's memory, since a reader may be holding rows that it fetched before.
        """
        if self._folder and (stamp := _stamp_of(self._folder)) != self._stamp:
            self._learn(read_material(self._folder)[0])
            self._stamp = stamp

    @property
    def generation(self) -> bytes:
        """How each value that is sealed from now on begins."""
        return self._generation

    @property
    def engine_keys(self) -> list[bytes]:
        """The public keys that this home has signed with, oldest first. The first is the device's identity."""
        return [*(former.public_key for former in self.former_keys), self.signer.public_key]

    @property
    def fingerprint(self) -> bytes:
        """Tells whether these are the keys that a database was made with."""
        return self.digest(b"fingerprint")

    def digest(self, data: bytes, length: int = 16) -> bytes:
        """A hash that nobody without the key can confirm a guess against."""
        return blake3(data, key=self._id_key).digest(length)

    def derive(self, purpose: str) -> bytes:
        """A key for one purpose, which lasts as long as the home."""
        return blake3(self._id_key, derive_key_context=f"muniment {purpose} 1").digest()

    def derive_replaceable(self, purpose: str) -> bytes:
        """A key for one purpose, which is replaced whenever the engine key is."""
        secret = self._signing_key if self.former_keys else self._id_key
        return blake3(secret, derive_key_context=f"muniment {purpose} 1").digest()

    def id(self, text: str) -> int:
        """The number that stands for a name in SQL."""
        return int.from_bytes(blake3(text.encode(), key=self._id_key).digest(8), signed=True)

    def node(self, place: Place, key: str = "") -> int:
        """The id of a symbol or, with no key, of a file."""
        return self.id(symbol_id(place, key))

    def short_ids(self, texts: Iterable[str]) -> "array[int]":
        """A 32-bit keyed number for each text, for where a collision does no harm. It is far quicker than `id`.

        Each text's checksum fills one block, and the cipher serves as a keyed function of single blocks.
        """
        checksums = array("I", map(crc32, map(str.encode, texts)))
        blocks = array("I", bytes(16 * len(checksums)))
        blocks[::4] = checksums
        return array("I", self._block_cipher.encryptor().update(blocks.tobytes()))[::4]

    def seal(self, label: bytes, plain: bytes) -> bytes:
        nonce, generation = os.urandom(12), self._generation
        return generation + nonce + self._ciphers[generation].encrypt(nonce, plain, label)

    def open(self, label: bytes, sealed: bytes) -> bytes:
        try:
            return self._ciphers[sealed[:2]].decrypt(sealed[2:14], sealed[14:], label)
        except (InvalidTag, KeyError, ValueError):
            raise VerificationError("A stored value was altered or moved. Run `muniment verify`.") from None

    def _learn(self, material: KeyMaterial) -> None:
        self._ciphers |= {number.to_bytes(2): AESGCM(key) for number, key in material.sealing_keys.items()}
        self._generation = max(material.sealing_keys).to_bytes(2)
        self.former_keys, self._signing_key = material.former_keys, material.signing_key
        self.signer = Signer(Ed25519PrivateKey.from_private_bytes(material.signing_key))


def _stamp_of(folder: Path) -> object:
    try:
        status = (folder / KEY_FILE).stat()
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns, status.st_size
