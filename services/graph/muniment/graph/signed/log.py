"""An append-only log of signed actions, numbered without gaps and sealed off by checkpoints.

It knows nothing of what the actions mean. A checkpoint is itself a signed action, whose parent is the previous
checkpoint and whose body is the log's length (8 bytes) followed by the hashes of the batch.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from muniment.graph.schema import Row, Schema
from muniment.shared.actions import Action, open_body
from muniment.shared.errors import VerificationError
from muniment.shared.keys import Keys

CHECKPOINT = "checkpoint"
_PAGE = 5000
_ENTRIES = "SELECT seq, canonical, signature, sealed FROM actions LEFT JOIN bodies ON bodies.id = actions.hash"


class Draft(NamedTuple):
    """An action that is signed and sealed, but not yet in the log."""

    action: Action
    sealed_body: bytes | None


class Entry(NamedTuple):
    seq: int
    action: Action
    sealed_body: bytes | None
    """None once erased."""


class Checkpoint(NamedTuple):
    last_seq: int
    action: Action


def checkpoint_body(last_seq: int, hashes: Iterable[bytes]) -> bytes:
    return last_seq.to_bytes(8) + b"".join(hashes)


class Log:
    def __init__(self, schema: Schema, keys: Keys) -> None:
        self.schema = schema
        self.keys = keys

    def draft(self, kind: str, subject: bytes, parent: Action | None, body: bytes) -> Draft:
        """Sign with the engine key, and seal with the sealing key."""
        action = self.keys.signer.sign_action(kind, subject, [parent] if parent else [], body)
        return Draft(action, self.keys.seal(b"bodies.sealed" + action.hash, body))

    def open_payload(self, entry: Entry) -> bytes:
        """The payload of an entry that `draft` made."""
        return open_body(entry.action.claimed, self.open_salted(entry))

    def open_salted(self, entry: Entry, action_hash: bytes = b"") -> bytes:
        """The body as its header's digest covers it, unchecked. A caller that has the hash at hand may pass it."""
        if entry.sealed_body is None:
            raise VerificationError(f"The body of action {entry.seq} is missing. Run `muniment verify`.")
        return self.keys.open(b"bodies.sealed" + (action_hash or entry.action.hash), entry.sealed_body)

    def commit(self, drafts: Sequence[Draft]) -> list[Entry]:
        """Append the drafts that continue their subject's newest action, and drop the others."""
        headers = [draft.action.claimed for draft in drafts]
        with self.schema.transaction():
            self.schema.lock("log")
            heads = {subject: head.hash for subject, head in self.heads([h.subject for h in headers]).items()}
            accepted = []
            for draft, header in zip(drafts, headers, strict=True):
                if heads.get(header.subject) == next(iter(header.parents), None):
                    heads[header.subject] = draft.action.hash
                    accepted.append(draft)
            return self._add(accepted)

    def append(self, drafts: Sequence[Draft]) -> None:
        """Append them all, whatever their parents."""
        with self.schema.transaction():
            self.schema.lock("log")
            self._add(drafts)

    def _add(self, drafts: Sequence[Draft]) -> list[Entry]:
        """Number the drafts and sign a checkpoint over them. The caller's transaction holds the `log` lock."""
        if not drafts:
            return []
        tip = self.tip()
        entries = [Entry(seq, *draft) for seq, draft in enumerate(drafts, tip.last_seq + 1 if tip else 1)]
        hashes = [draft.action.hash for draft in drafts]
        last_seq = entries[-1].seq
        body = checkpoint_body(last_seq, hashes)
        parents = [tip.action] if tip else []
        checkpoint = self.keys.signer.sign_action(CHECKPOINT, self.schema.name.encode(), parents, body)
        self.schema.copy(
            "actions",
            {"seq": "int8", "hash": "bytea", "subject": "bytea", "canonical": "bytea", "signature": "bytea"},
            ((e.seq, hashed, e.action.claimed.subject, *e.action) for e, hashed in zip(entries, hashes, strict=True)),
        )
        self.schema.copy(
            "bodies",
            {"id": "bytea", "sealed": "bytea"},
            ((hashed, e.sealed_body) for e, hashed in zip(entries, hashes, strict=True) if e.sealed_body is not None),
        )
        self.schema.run("INSERT INTO checkpoints VALUES (%s, %s, %s, %s)", [last_seq, checkpoint.hash, *checkpoint])
        return entries

    def heads(self, subjects: list[bytes]) -> dict[bytes, Action]:
        """The newest action on each subject that has one."""
        rows = self.schema.rows(
            """SELECT DISTINCT ON (subject) subject, canonical, signature FROM actions
               WHERE subject = ANY(%b) ORDER BY subject, seq DESC""",
            [subjects],
        )
        return {subject: Action(canonical, signature) for subject, canonical, signature in rows}

    def tip(self) -> Checkpoint | None:
        return next(iter(self._checkpoints("ORDER BY last_seq DESC LIMIT 1")), None)

    def first(self) -> Action | None:
        return next((entry.action for entry in self.at([1])), None)

    def at(self, numbers: list[int]) -> list[Entry]:
        return list(map(_entry, self.schema.rows(f"{_ENTRIES} WHERE seq = ANY(%b::int8[]) ORDER BY seq", [numbers])))

    def checkpoints(self) -> list[Checkpoint]:
        return self._checkpoints("ORDER BY last_seq")

    def find_checkpoint(self, action_hash: bytes) -> Checkpoint | None:
        return next(iter(self._checkpoints("WHERE hash = %s", action_hash)), None)

    def find(self, hashes: list[bytes]) -> dict[bytes, Entry]:
        entries = map(_entry, self.schema.rows(f"{_ENTRIES} WHERE hash = ANY(%b)", [hashes]))
        return {entry.action.hash: entry for entry in entries}

    def history(self, subject: bytes, limit: int | None = None) -> list[Entry]:
        """The actions on one subject, newest first."""
        rows = self.schema.rows(f"{_ENTRIES} WHERE subject = %s ORDER BY seq DESC LIMIT %s", [subject, limit])
        return [_entry(row) for row in rows]

    def entries(self, after: int = 0) -> Iterator[Entry]:
        while True:
            rows = self.schema.rows(f"{_ENTRIES} WHERE seq > %s ORDER BY seq LIMIT {_PAGE}", [after])
            yield from map(_entry, rows)
            if len(rows) < _PAGE:
                return
            after = rows[-1][0]

    def _checkpoints(self, condition: str, *parameters: bytes) -> list[Checkpoint]:
        rows = self.schema.rows(f"SELECT last_seq, canonical, signature FROM checkpoints {condition}", parameters)
        return [Checkpoint(last_seq, Action(canonical, signature)) for last_seq, canonical, signature in rows]


def _entry(row: Row) -> Entry:
    seq, canonical, signature, sealed_body = row
    return Entry(seq, Action(canonical, signature), sealed_body)
