"""What travels between devices: the card that introduces one, and packages of events.

A package is encrypted for one device, with X25519 and AES-256-GCM under a key that is used once, and then signed by
the sender's engine key.
"""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Sequence

from blake3 import blake3
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from msgspec import Struct
from msgspec.msgpack import decode, encode

from muniment.graph.memory.store import Envelope
from muniment.shared.actions import is_signed, key_id
from muniment.shared.errors import BadInput, VerificationError
from muniment.shared.keys import Keys

_CARD_PREFIX = "muniment-device-1:"
_PACKAGE_PREFIX = b"muniment-sync/1\n"
_SIGNATURE_BYTES = 64
_NONCE = bytes(12)


class Card(Struct, array_like=True):
    device: bytes
    exchange_key: bytes
    owner_key: bytes
    """The first one. Its successors are in the device's events."""
    former_keys: list[bytes] = []
    """The engine keys that `device` has replaced, oldest first."""


class _Package(Struct, array_like=True):
    sender: bytes
    recipient: bytes
    one_time_key: bytes
    ciphertext: bytes


def write_card(keys: Keys, owner_key: bytes) -> str:
    *former_keys, device = keys.engine_keys
    card = encode(Card(device, _exchange_key(keys).public_key().public_bytes_raw(), owner_key, former_keys))
    return _CARD_PREFIX + urlsafe_b64encode(keys.signer.sign(_CARD_PREFIX.encode() + card) + card).decode()


def read_card(text: str) -> Card:
    """The device's own signature binds the other keys to it, so comparing its id is enough."""
    refusal = BadInput("That is not a whole device card. Copy what `muniment sync id` prints on the other device.")
    try:
        signed = urlsafe_b64decode("".join(text.split()).removeprefix(_CARD_PREFIX))
        signature, encoded = signed[:_SIGNATURE_BYTES], signed[_SIGNATURE_BYTES:]
        card = decode(encoded, type=Card)
    except ValueError:
        raise refusal from None
    if not is_signed(card.device, signature, _CARD_PREFIX.encode() + encoded):
        raise refusal
    return card


def seal_package(keys: Keys, device: bytes, exchange_key: bytes, events: Sequence[Envelope]) -> bytes:
    one_time = X25519PrivateKey.generate()
    package = _Package(keys.signer.public_key, device, one_time.public_key().public_bytes_raw(), b"")
    package.ciphertext = _cipher(one_time, exchange_key, package).encrypt(_NONCE, encode(events), None)
    encoded = encode(package)
    return _PACKAGE_PREFIX + keys.signer.sign(_PACKAGE_PREFIX + blake3(encoded).digest()) + encoded


def open_package(keys: Keys, content: bytes) -> tuple[bytes, list[Envelope]]:
    """Hand over who signed it, and its events. Whether to trust that sender is the caller's to decide."""
    if not content.startswith(_PACKAGE_PREFIX):
        raise BadInput("That is not a sync package of this release. Make one with `muniment sync export`.")
    damaged = VerificationError("The package was cut short or altered. Export and copy it again.")
    signed = content.removeprefix(_PACKAGE_PREFIX)
    signature, encoded = signed[:_SIGNATURE_BYTES], signed[_SIGNATURE_BYTES:]
    try:
        package = decode(encoded, type=_Package)
        if not is_signed(package.sender, signature, _PACKAGE_PREFIX + blake3(encoded).digest()):
            raise damaged
        if package.recipient in keys.engine_keys[:-1]:
            raise BadInput("The package is for an engine key that was replaced. Pair its sender with the new card.")
        if package.recipient != keys.signer.public_key:
            raise BadInput(f"The package is for another device, {key_id(package.recipient)}. Export one for this.")
        plain = _cipher(_exchange_key(keys), package.one_time_key, package).decrypt(_NONCE, package.ciphertext, None)
        return package.sender, decode(plain, type=list[Envelope])
    except (ValueError, InvalidTag):
        raise damaged from None


def _exchange_key(keys: Keys) -> X25519PrivateKey:
    return X25519PrivateKey.from_private_bytes(keys.derive_replaceable("exchange key"))


def _cipher(own: X25519PrivateKey, other: bytes, package: _Package) -> AESGCM:
    shared = own.exchange(X25519PublicKey.from_public_bytes(other))
    material = shared + package.sender + package.recipient + package.one_time_key
    return AESGCM(blake3(material, derive_key_context="muniment sync package 1").digest())
