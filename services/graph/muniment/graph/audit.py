"""Check a log from end to end: numbers, signatures, parents and checkpoints. Bodies are their owner's to check."""

import random
from collections.abc import Container, Iterator

from muniment.graph.guards import check_guards
from muniment.graph.log import CHECKPOINT, Checkpoint, Entry, Log, checkpoint_body
from muniment.shared.actions import Action, Header, open_action, open_body
from muniment.shared.errors import VerificationError

_SAMPLE_SIZE = 16


def check_sample(log: Log, trusted: Container[bytes]) -> None:
    """What a vault can afford at each opening: its guards, its newest checkpoint, and some actions at random."""
    check_guards(log.schema)
    if (tip := log.tip()) is None:
        return
    open_action(tip.action, trusted)
    numbers = sorted({tip.last_seq, *random.choices(range(1, tip.last_seq + 1), k=_SAMPLE_SIZE)})
    entries = iter(log.at(numbers))
    for seq in numbers:
        entry = _next(entries, seq)
        open_action(entry.action, trusted)
        if entry.sealed_body is not None:
            log.open_payload(entry)


def checked_entries(log: Log, trusted: Container[bytes], is_quick: bool = False) -> Iterator[tuple[Entry, Header]]:
    """Hand over each entry once its checkpoint vouches for it. Call this inside a snapshot.

    The newest checkpoint covers every header by a chain of hashes. So a quick check takes its author's word for that
    author's other signatures, and misses only damage to those signatures themselves.
    """
    _check_lookup_columns(log)
    tip = log.tip() if is_quick else None
    voucher = open_action(tip.action, trusted).author if tip else None

    def believed(action: Action) -> Header:
        return header if (header := action.claimed).author == voucher else open_action(action, trusted)

    entries = log.entries()
    known: set[bytes] = set()
    previous: Checkpoint | None = None
    for checkpoint in log.checkpoints():
        batch = [
            _next(entries, seq) for seq in range(previous.last_seq + 1 if previous else 1, checkpoint.last_seq + 1)
        ]
        _check_checkpoint(log, checkpoint, believed(checkpoint.action), previous, batch)
        for entry in batch:
            header = believed(entry.action)
            if not known.issuperset(header.parents):
                raise VerificationError(f"Action {entry.seq} has a parent that is not before it in the log.")
            known.add(entry.action.hash)
            yield entry, header
        previous = checkpoint
    if stray := next(entries, None):
        raise VerificationError(f"Action {stray.seq} is covered by no checkpoint.")


def _next(entries: Iterator[Entry], seq: int) -> Entry:
    entry = next(entries, None)
    if entry is None or entry.seq != seq:
        raise VerificationError(f"Action {seq} is missing from the log.")
    return entry


def _check_checkpoint(
    log: Log, checkpoint: Checkpoint, header: Header, previous: Checkpoint | None, batch: list[Entry]
) -> None:
    parents = [previous.action.hash] if previous else []
    if (header.kind, header.subject, header.parents) != (CHECKPOINT, log.schema.name.encode(), parents):
        raise VerificationError(f"The checkpoint at action {checkpoint.last_seq} does not follow the one before it.")
    try:
        open_body(header, checkpoint_body(checkpoint.last_seq, (entry.action.hash for entry in batch)))
    except VerificationError:
        raise VerificationError(f"Actions up to {checkpoint.last_seq} were changed or reordered.") from None


def _check_lookup_columns(log: Log) -> None:
    """The columns that queries go by are copies from the signed bytes, and no signature covers them."""
    for seq, hashed, subject, canonical in log.schema.rows("SELECT seq, hash, subject, canonical FROM actions"):
        action = Action(canonical, b"")
        if (hashed, subject) != (action.hash, action.claimed.subject):
            raise VerificationError(f"Action {seq} was changed.")
    for last_seq, hashed, canonical in log.schema.rows("SELECT last_seq, hash, canonical FROM checkpoints"):
        if hashed != Action(canonical, b"").hash:
            raise VerificationError(f"The checkpoint at action {last_seq} was changed.")
