"""Check a log from end to end: numbers, signatures, parents and checkpoints. Bodies are their owner's to check."""

import os
import random
from collections.abc import Container, Iterator
from concurrent.futures import ThreadPoolExecutor

from muniment.graph.signed.guards import check_guards
from muniment.graph.signed.log import CHECKPOINT, Checkpoint, Entry, Log, checkpoint_body
from muniment.shared.actions import Action, Header, open_action, open_body
from muniment.shared.errors import VerificationError

_SAMPLE_SIZE = 16
_SIGNATURES_AT_ONCE = 250


def check_sample(log: Log, trusted: Container[bytes]) -> None:
    """What a vault can afford at each opening: its guards, its newest checkpoint, and some actions at random."""
    check_guards(log.schema)
    if (tip := log.tip()) is None:
        return
    open_action(tip.action, trusted)
    _check_not_late(tip, _ends_of_former_keys(log))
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
    tip = log.tip() if is_quick else None
    voucher = open_action(tip.action, trusted).author if tip else None
    _check_signatures([action for action, author in _stored_actions(log) if author != voucher])

    def believed(action: Action) -> Header:
        # What is trusted may grow as the caller takes in entries, so this waits for each one's turn.
        return header if (header := action.claimed).author in trusted else open_action(action, trusted)

    entries = log.entries()
    known: set[bytes] = set()
    previous: Checkpoint | None = None
    ends = _ends_of_former_keys(log)
    for checkpoint in log.checkpoints():
        _check_not_late(checkpoint, ends)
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


def _ends_of_former_keys(log: Log) -> dict[bytes, int]:
    """For each engine key that was replaced, how long the log then was."""
    ends = {}
    for former in log.keys.former_keys:
        last_hash = former.last_checkpoints.get(log.schema.name)
        last = log.find_checkpoint(last_hash) if last_hash else None
        if last_hash and not last:
            raise VerificationError("The log lacks what it held when the engine key was rotated. Restore a backup.")
        ends[former.public_key] = last.last_seq if last else 0
    return ends


def _check_not_late(checkpoint: Checkpoint, ends: dict[bytes, int]) -> None:
    if checkpoint.last_seq > ends.get(checkpoint.action.claimed.author, checkpoint.last_seq):
        raise VerificationError(
            f"The checkpoint at action {checkpoint.last_seq} was signed by an engine key after it was replaced."
        )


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


def _stored_actions(log: Log) -> Iterator[tuple[Action, bytes]]:
    """Each action and checkpoint, with its author. This checks the columns that queries go by, which nothing signs."""
    query = "SELECT seq, hash, subject, canonical, signature FROM actions"
    for seq, hashed, subject, canonical, signature in log.schema.rows(query):
        header = (action := Action(canonical, signature)).claimed
        if (hashed, subject) != (action.hash, header.subject):
            raise VerificationError(f"Action {seq} was changed.")
        yield action, header.author
    query = "SELECT last_seq, hash, canonical, signature FROM checkpoints"
    for last_seq, hashed, canonical, signature in log.schema.rows(query):
        if hashed != (action := Action(canonical, signature)).hash:
            raise VerificationError(f"The checkpoint at action {last_seq} was changed.")
        yield action, action.claimed.author


def _check_signatures(actions: list[Action]) -> None:
    """On every core: a signature takes several times as long as all else, and is checked without Python's lock."""

    def check(start: int) -> None:
        for action in actions[start : start + _SIGNATURES_AT_ONCE]:
            open_action(action, {action.claimed.author})

    with ThreadPoolExecutor(os.cpu_count()) as threads:
        list(threads.map(check, range(0, len(actions), _SIGNATURES_AT_ONCE)))
