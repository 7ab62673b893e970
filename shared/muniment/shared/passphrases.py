"""Lock a key under a passphrase, with scrypt and AES-256-GCM."""

import os
import unicodedata

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.kdf.scrypt import Scrypt
from msgspec import Struct

from muniment.shared.errors import Forbidden

# Each guess then takes 128 MiB.
_COST = 2**17
# A fresh salt makes a fresh key, so the nonce need not vary.
_NONCE = bytes(12)


class Locked(Struct, frozen=True):
    salt: bytes
    ciphertext: bytes


def lock(secret: bytes, passphrase: str) -> Locked:
    salt = os.urandom(16)
    return Locked(salt, _cipher(passphrase, salt).encrypt(_NONCE, secret, None))


def unlock(locked: Locked, passphrase: str) -> bytes:
    try:
        return _cipher(passphrase, locked.salt).decrypt(_NONCE, locked.ciphertext, None)
    except InvalidTag:
        raise Forbidden("That is not the passphrase. Nothing was changed; try again.") from None


def _cipher(passphrase: str, salt: bytes) -> AESGCM:
    # Keyboards differ in how they spell an accented letter.
    typed = unicodedata.normalize("NFKC", passphrase).encode(errors="surrogateescape")
    return AESGCM(Scrypt(salt, length=32, n=_COST, r=8, p=1).derive(typed))
