"""An action as a record that anyone can check with the public key."""

from msgspec import Struct

from muniment.shared.actions import Action, key_id, open_body
from muniment.shared.clock import timestamp
from muniment.shared.file_versions import FileVersion, decode_change

PROCEDURE = [
    "Decode `canonical` from hex and hash it with BLAKE3. The digest must equal `hash`.",
    "Check `signature`, Ed25519 by `public_key`, over the 32 bytes of that digest.",
    "Read `canonical` as a MessagePack array: version, kind, subject, parents, author key, clock, body digest.",
    "The author key must equal `public_key`, and be a key that you trust.",
    "If there is a `body`, its BLAKE3 must equal the body digest. After 16 bytes of salt it is a MessagePack array: "
    "kind, [root, path], and for a version the BLAKE3 of the file's bytes.",
]


class Verification(Struct, kw_only=True):
    spec: str = "muniment-action/1"
    hash_alg: str = "blake3"
    signature_alg: str = "ed25519"
    signature: str
    public_key: str
    key_id: str
    canonical: str
    procedure: list[str]
    body: str | None = None


class ActionRecord(Struct, omit_defaults=True):
    hash: str
    parents: list[str]
    author: str
    timestamp: str
    payload_type: str
    payload_summary: str
    signed: bool
    content_hash: str | None
    verification: Verification | None = None


def record_of(action: Action, summary: str, content_hash: bytes | None, with_proof: bool) -> ActionRecord:
    """The caller has checked the action's signature."""
    header = action.claimed
    author = key_id(header.author)
    proof = Verification(
        signature=action.signature.hex(),
        public_key=header.author.hex(),
        key_id=author,
        canonical=action.canonical.hex(),
        procedure=PROCEDURE,
    )
    return ActionRecord(
        hash=action.hash.hex(),
        parents=[parent.hex() for parent in header.parents],
        author=author,
        timestamp=timestamp(header.clock),
        payload_type=header.kind,
        payload_summary=summary,
        signed=True,
        content_hash=content_hash.hex() if content_hash else None,
        verification=proof if with_proof else None,
    )


def record_of_change(action: Action, body: bytes, with_proof: bool) -> ActionRecord:
    """Its proof includes the body, so that the path and the content's hash can be checked too."""
    change = decode_change(open_body(action.claimed, body))
    if isinstance(change, FileVersion):
        record = record_of(action, f"Indexed {change.place.path}", change.content_hash, with_proof)
    else:
        record = record_of(action, f"Removed {change.place.path}", None, with_proof)
    if record.verification:
        record.verification.body = body.hex()
    return record
