"""Look up a vault's actions on a caller's behalf."""

from muniment.engine.context import Context
from muniment.engine.naming import places_named
from muniment.features.board.receipts import AGREEMENT, describe_agreement
from muniment.features.custody.receipts import ActionRecord, record_of, record_of_change
from muniment.features.memory.memory import visible_state
from muniment.graph.catalog import open_change, subject_of
from muniment.graph.signed.log import Entry
from muniment.shared.actions import open_action
from muniment.shared.file_versions import FILE_FORGOTTEN


def find_action(context: Context, action_hash: bytes) -> ActionRecord | None:
    log = context.vault.store.log
    if entry := log.find([action_hash]).get(action_hash):
        return _describe(context, entry, with_proof=True)
    if checkpoint := log.find_checkpoint(action_hash):
        open_action(checkpoint.action, context.home.keys.engine_keys)
        return record_of(checkpoint.action, f"The log holds {checkpoint.last_seq} actions", None, with_proof=True)
    with visible_state(context) as memory:
        if record := memory.by_hash.get(action_hash):
            open_action(record.event.action, {record.event.author})  # Opening the memory vouched for the author.
            return record_of(record.event.action, f"{record.event.uri} is {record.status}", None, with_proof=True)
    return None


def file_history(context: Context, subject: str, limit: int) -> list[ActionRecord]:
    """Newest first. The subject is a path in any root, or a `sym://` id, and the file may be long gone."""
    places = places_named(context, subject)
    if subject.startswith("sym://") and "#" in subject:
        places += places_named(context, subject.rpartition("#")[0])
    store = context.vault.store
    entries = [entry for place in places for entry in store.log.history(subject_of(store.keys.node(place)), limit)]
    records = (_describe(context, entry, with_proof=False) for entry in sorted(entries, reverse=True)[:limit])
    return [record for record in records if record]


def _describe(context: Context, entry: Entry, with_proof: bool) -> ActionRecord | None:
    header = open_action(entry.action, context.home.keys.engine_keys)
    if entry.sealed_body is None or header.kind == FILE_FORGOTTEN:
        # Whoever has the hash may check it, but a guessed path finds nothing.
        return record_of(entry.action, "Forgotten", None, with_proof) if with_proof else None
    change = open_change(context.vault.store.log, entry)
    if change is None:
        summary = describe_agreement(context.vault.store.log, entry) if header.kind == AGREEMENT else header.kind
        return record_of(entry.action, summary, None, with_proof)
    if not context.caller.sees(change.place):
        return None
    return record_of_change(entry.action, context.vault.store.log.open_salted(entry), with_proof)
