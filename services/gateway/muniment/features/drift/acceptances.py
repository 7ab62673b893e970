"""Acknowledgements that a person has read a finding and lets the note stand.

They are signed into the vault's log under a keyed digest of the note and the name, so the log learns no name from them.
They can also be kept in a file of the repository. Neither form names a commit, so both outlive amends and rebases.
"""

import shlex
from collections.abc import Sequence
from zlib import crc32

import msgspec

from muniment.engine.context import Context
from muniment.features.drift.findings import Judged
from muniment.features.drift.notes import path_from
from muniment.features.drift.writing import write_in_vault
from muniment.ingest.files.policy import ACCEPTED_FILE
from muniment.ingest.files.text import read_vault_file
from muniment.shared.actions import open_action, salted
from muniment.shared.errors import BadInput

ACCEPTANCE = "drift.acceptance"
_HEADER = "# Findings of `muniment drift` that may stand. Delete a line to have one reported again."


class Acceptance(msgspec.Struct, array_like=True):
    """Format 1 filled the first three fields, and had no marks."""

    digest: int = 0
    signature_digest: int = 0
    departure: str | None = None
    marks: list[str] = []

    def covers(self, judged: Judged) -> bool:
        return _mark(judged) in self.marks or judged.current is None or judged.current.digest == self.digest


def unaccepted(context: Context, judged: Sequence[Judged]) -> list[Judged]:
    signed, shared = _signed(context, judged), _read_shared(context)
    judged = [each for each in judged if _line(context, each) not in shared]
    return [each for each in judged if not ((found := signed.get(_subject(context, each))) and found.covers(each))]


def sign(context: Context, judged: Sequence[Judged]) -> list[str]:
    """Returns the hashes of the actions."""
    log, earlier = context.vault.store.log, _signed(context, judged)
    bodies = {subject: earlier.get(subject, Acceptance()) for subject in (_subject(context, each) for each in judged)}
    for each in judged:
        body = bodies[_subject(context, each)]
        body.marks = sorted({*body.marks, _mark(each)})
    heads, encode = log.heads(list(bodies)), msgspec.msgpack.encode
    entries = log.commit(
        [log.draft(ACCEPTANCE, id, heads.get(id), salted(encode(body))) for id, body in bodies.items()]
    )
    context.vault.anchor.advance()
    return [entry.action.hash.hex() for entry in entries]


def share(context: Context, judged: Sequence[Judged]) -> None:
    """One sorted line for each, so that branches merge."""
    lines = sorted(_read_shared(context) | {_line(context, each) for each in judged})
    write_in_vault(context.vault.folder / ACCEPTED_FILE, "\n".join([_HEADER, *map(shlex.join, lines), ""]).encode())


def _signed(context: Context, judged: Sequence[Judged]) -> dict[bytes, Acceptance]:
    """The newest acceptance of each subject."""
    log, trusted = context.vault.store.log, context.vault.store.keys.engine_keys
    heads = log.heads([_subject(context, each) for each in judged]) if judged else {}
    entries = log.find([head.hash for head in heads.values()]) if heads else {}
    return {
        open_action(entry.action, trusted).subject: msgspec.msgpack.decode(log.open_payload(entry), type=Acceptance)
        for entry in entries.values()
    }


def _read_shared(context: Context) -> set[tuple[str, ...]]:
    file = context.vault.folder / ACCEPTED_FILE
    try:
        text = read_vault_file(file)
        lines = {tuple(shlex.split(line, comments=True)) for line in text.split("\n")} - {()}
        if any(len(words) != 4 for words in lines):
            raise ValueError("each line must hold a note, a kind, a name and a mark")
    except (OSError, ValueError) as error:
        raise BadInput(f"{ACCEPTED_FILE} cannot be read: {error}. Fix it, or finish its merge.") from None
    return lines


def _line(context: Context, judged: Judged) -> tuple[str, ...]:
    path = path_from(context, context.vault.folder, judged.source.place)
    return path, judged.finding.kind, judged.finding.name, _mark(judged)


def _mark(judged: Judged) -> str:
    """It changes when there is something new to read: the code that the note speaks of, or else any of the symbol."""
    if judged.current is None:
        return "gone"
    return f"{crc32(judged.finding.now.encode()) if judged.finding.now is not None else judged.current.digest:08x}"


def _subject(context: Context, judged: Judged) -> bytes:
    identity = [ACCEPTANCE, judged.finding.kind, judged.source.place, judged.finding.name]
    return context.vault.store.keys.digest(msgspec.msgpack.encode(identity))
