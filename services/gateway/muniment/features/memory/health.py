"""What `status` and `verify` say about memory."""

from muniment.engine.context import Context
from muniment.features.memory.memory import Memory, visible_state
from muniment.features.memory.records import Status
from muniment.shared.errors import MunimentError


def verify_memory(context: Context) -> int:
    """Return how many events were checked, or raise on the first fault."""
    memory = context.home.service(Memory)
    return memory.verify() if memory.is_in_use else 0


def memory_warnings(context: Context) -> list[str]:
    try:
        with visible_state(context) as state:
            lost = sum(record.status is Status.UNDECRYPTABLE for record in state.records)
            doomed = (record for shred in state.shreds for record in shred.parents if record.awaits_shred)
            hidden = {record.content.subject for record in doomed if record.content}
            counts = {
                "Proposals that await you: {:,}. Run `muniment memory review`.": len(state.pending),
                "Conflicts in memory: {:,}. Run `muniment memory conflicts`.": len(state.conflicts()),
                "Subjects that await erasure: {:,}. Run `muniment erase shred SUBJECT --finalize`.": len(hidden),
                "Memory events whose key is missing: {:,}. Restore the keys from a backup.": lost,
            }
    except MunimentError as error:
        return [f"Memory does not open: {error}"]
    memory = context.home.service(Memory)
    alarm = memory.store.anchor.alarm() if memory.is_in_use and context.caller.sees_memory else None
    return [warning.format(count) for warning, count in counts.items() if count] + ([alarm] if alarm else [])
