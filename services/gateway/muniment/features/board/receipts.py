"""An agreement's signed action, which names its commit."""

import msgspec

from muniment.engine.vault import Vault
from muniment.graph.signed.log import Entry, Log
from muniment.shared.actions import salted

AGREEMENT = "board.agreement"


class Agreed(msgspec.Struct, array_like=True):
    commit: str
    caller: str


def sign_agreement(vault: Vault, caller: str, commit: str) -> None:
    log, subject = vault.store.log, _subject(vault, commit)
    body = salted(msgspec.msgpack.encode(Agreed(commit, caller)))
    log.commit([log.draft(AGREEMENT, subject, log.heads([subject]).get(subject), body)])
    vault.anchor.advance()


def receipt_of(vault: Vault, commit: str) -> str | None:
    return next((entry.action.hash.hex() for entry in vault.store.log.history(_subject(vault, commit), 1)), None)


def describe_agreement(log: Log, entry: Entry) -> str:
    agreed = msgspec.msgpack.decode(log.open_payload(entry), type=Agreed)
    return f"Agreed on commit {agreed.commit}, by {agreed.caller}"


def _subject(vault: Vault, commit: str) -> bytes:
    # Keyed, since a commit's id would tell a reader of the database which repository this is.
    return vault.store.keys.digest(f"{AGREEMENT} {commit}".encode())
