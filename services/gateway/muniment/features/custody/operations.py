"""Receipts, and the check of everything signed."""

from typing import Annotated

from msgspec import Meta, Struct

from muniment.engine.answers import fitting
from muniment.engine.context import Context, Grant
from muniment.engine.registry import Arguments, Endpoint, operation
from muniment.features.custody.checks import Check
from muniment.features.custody.dag import file_history, find_action
from muniment.features.custody.doctor import run_checks
from muniment.features.custody.journal import note_done
from muniment.features.custody.receipts import ActionRecord
from muniment.features.memory.health import verify_memory
from muniment.shared.errors import NotFound


class ActionHash(Arguments):
    hash: Annotated[str, Meta(pattern=r"^[0-9a-fA-F]{64}$", description="A provenance_anchor or dag_tip.")]


class Subject(Arguments):
    subject: Annotated[str, Meta(description="A file's path.")]
    limit: Annotated[int, Meta(ge=1, le=1000)] = 50


class Verified(Struct):
    actions: int
    memory_events: int


@operation("aingle_dag_action", endpoint=Endpoint.NOTES, grant=Grant.READ)
def dag_action(context: Context, arguments: ActionHash) -> ActionRecord:
    """The signed receipt behind a citation, with what is needed to check it offline."""
    if record := find_action(context, bytes.fromhex(arguments.hash)):
        return record
    raise NotFound("This vault has no action with that hash. Use a provenance_anchor from one of its answers.")


@operation("aingle_dag_history", endpoint=Endpoint.NOTES, grant=Grant.READ)
def dag_history(context: Context, arguments: Subject) -> list[ActionRecord]:
    """The signed versions of one file, newest first."""
    context.notice_if_not_ready()
    records = file_history(context, arguments.subject, arguments.limit)
    shown = fitting(records, context.settings.max_answer_bytes)
    if len(shown) < len(records):
        context.notices.append(f"Only the newest {len(shown)} of {len(records)} actions fit in one answer.")
    return shown


@operation("verify", grant=Grant.OWNER)
def verify(context: Context, _: Arguments) -> Verified:
    """Check the whole log, the anchor, the derived tables and the memory."""
    from muniment.features.custody.verify import verify_vault  # It loads the linkers.

    verified = Verified(verify_vault(context.vault), verify_memory(context))
    note_done(context.home.paths, context.vault.id)
    return verified


@operation("doctor", grant=Grant.OWNER)
def doctor(context: Context, _: Arguments) -> list[Check]:
    """Verify everything, and check the keys, the disk, the model, the watcher and the last backup."""
    return run_checks(context)
