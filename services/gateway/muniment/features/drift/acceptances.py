"""Signed acknowledgements that a person has read a finding and lets the note stand.

One is filed under a keyed digest of the note and the name, and holds only the symbol's digests, so the log learns no
name from it.
"""

from collections.abc import Sequence

import msgspec

from muniment.engine.vault import Vault
from muniment.features.drift.findings import Judged
from muniment.shared.actions import open_action, salted

ACCEPTANCE = "drift.acceptance"


class Acceptance(msgspec.Struct, array_like=True):
    digest: int = 0
    signature_digest: int = 0
    departure: str | None = None
    """When the missing thing went. Should it return and go again, that is a new finding."""


def accepted(vault: Vault, judged: Sequence[Judged]) -> list[Acceptance | None]:
    """The newest acceptance for each finding."""
    log, trusted = vault.store.log, vault.store.keys.engine_keys
    subjects = [_subject(vault, each) for each in judged]
    heads = log.heads(subjects) if subjects else {}
    entries = log.find([head.hash for head in heads.values()]) if heads else {}
    found = {
        open_action(entry.action, trusted).subject: msgspec.msgpack.decode(log.open_payload(entry), type=Acceptance)
        for entry in entries.values()
    }
    return [found.get(subject) for subject in subjects]


def accept(vault: Vault, judged: Sequence[Judged]) -> list[str]:
    """Returns the hashes of the actions."""
    log = vault.store.log
    bodies = {_subject(vault, each): acceptance_of(each) for each in judged}
    heads = log.heads(list(bodies))
    drafts = [
        log.draft(ACCEPTANCE, subject, heads.get(subject), salted(msgspec.msgpack.encode(body)))
        for subject, body in bodies.items()
    ]
    entries = log.commit(drafts)
    vault.anchor.advance()
    return [entry.action.hash.hex() for entry in entries]


def acceptance_of(judged: Judged) -> Acceptance:
    if current := judged.current:
        return Acceptance(current.digest, current.signature_digest)
    return Acceptance(departure=judged.finding.commit)


def _subject(vault: Vault, judged: Judged) -> bytes:
    return vault.store.keys.digest(
        msgspec.msgpack.encode([ACCEPTANCE, judged.finding.kind, judged.note, judged.finding.name])
    )
