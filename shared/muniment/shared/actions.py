"""Signed actions, the entries of a log.

A header is the MessagePack array of `Header`'s fields. The action's hash is the BLAKE3 of those bytes, and its
signature is Ed25519 over that hash. The header holds only a salted digest of the body, so a body can be erased, or
kept from a reader, while the action still checks.
"""

import os
from collections.abc import Container, Sequence
from typing import NamedTuple

import msgspec
from blake3 import blake3
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from muniment.shared.clock import next_clock
from muniment.shared.errors import Unavailable, VerificationError

HEADER_VERSION = 1
_SALT_BYTES = 16


class Header(msgspec.Struct, array_like=True, frozen=True, gc=False):
    version: int
    kind: str
    subject: bytes
    parents: list[bytes]
    author: bytes
    """An Ed25519 public key."""
    clock: int
    """Milliseconds since 1970, then 16 bits of counter."""
    body_digest: bytes


_HEADERS = msgspec.msgpack.Decoder(Header)


class Action(NamedTuple):
    canonical: bytes
    signature: bytes

    @property
    def hash(self) -> bytes:
        return blake3(self.canonical).digest()

    @property
    def claimed(self) -> Header:
        """The header, unchecked. Use `open_action` for anything that must be believed."""
        try:
            return _HEADERS.decode(self.canonical)
        except ValueError:
            raise VerificationError(f"Action {self.hash.hex()} has a damaged header.") from None


class Signer:
    def __init__(self, key: Ed25519PrivateKey) -> None:
        self.sign = key.sign
        self.public_key = key.public_key().public_bytes_raw()

    def sign_action(self, kind: str, subject: bytes, parents: Sequence[Action], body: bytes, after: int = 0) -> Action:
        """Its clock is later than its parents', and than `after`."""
        clock = next_clock(max([after, *(parent.claimed.clock for parent in parents)]))
        hashes = [parent.hash for parent in parents]
        header = Header(HEADER_VERSION, kind, subject, hashes, self.public_key, clock, blake3(body).digest())
        canonical = msgspec.msgpack.encode(header)
        return Action(canonical, self.sign(blake3(canonical).digest()))


def open_action(action: Action, trusted: Container[bytes]) -> Header:
    """Hand over the header if a trusted key signed it."""
    header = action.claimed
    if header.author not in trusted:
        raise VerificationError(f"Action {action.hash.hex()} is signed by a key that this home does not trust.")
    if not is_signed(header.author, action.signature, action.hash):
        raise VerificationError(f"Action {action.hash.hex()} does not match its signature.")
    if header.version > HEADER_VERSION:
        raise Unavailable(f"Action {action.hash.hex()} is from a newer Muniment. Upgrade to read it.")
    return header


def is_signed(public_key: bytes, signature: bytes, message: bytes) -> bool:
    try:
        Ed25519PublicKey.from_public_bytes(public_key).verify(signature, message)
    except (InvalidSignature, ValueError):
        return False
    return True


def salted(payload: bytes) -> bytes:
    """A body whose digest confirms no guess at the payload."""
    return os.urandom(_SALT_BYTES) + payload


def payload_of(body: bytes) -> bytes:
    return body[_SALT_BYTES:]


def open_body(header: Header, body: bytes) -> bytes:
    """Hand over the payload if this is the body that was signed."""
    if blake3(body).digest() != header.body_digest:
        raise VerificationError("An action's body is not the one that was signed.")
    return payload_of(body)


def key_id(public_key: bytes) -> str:
    return "ed25519/" + blake3(public_key).hexdigest(8)
