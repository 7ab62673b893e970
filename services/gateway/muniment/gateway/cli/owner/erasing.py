"""Erase memory. Each command shows what would go, asks, and only then loads the key."""

from collections.abc import Callable, Sequence
from typing import Any

import msgspec

from muniment.features.custody.owner_operations import ErasurePlan, Target
from muniment.features.memory import payloads
from muniment.gateway.cli.connection import engine
from muniment.gateway.cli.output import counted, say
from muniment.gateway.cli.owner.display import show_line
from muniment.gateway.cli.owner.pen import Pen
from muniment.gateway.cli.owner.session import confirm, owner_session
from muniment.shared.clock import next_clock, timestamp
from muniment.shared.errors import BadInput, NotFound


def preview(**doomed: Any) -> None:
    with engine() as client:
        plan = _shown_plan(client.call, **doomed)
    say(f"{counted(len(plan.targets), 'event')} would be erased. Nothing was changed.")


def redact(ids: Sequence[str], reason: str) -> None:
    with owner_session() as pen:
        _confirm_and_erase(pen, _shown_plan(pen.call, ids=ids).targets, reason)


def schedule(subject: str, grace_days: int | None) -> None:
    with owner_session() as pen:
        plan = _shown_plan(pen.call, subject=subject)
        days = plan.grace_days if grace_days is None else grace_days
        confirm(f"Hide {counted(len(plan.targets), 'event')} now, to be erased after {counted(days, 'day')}?")
        cases = pen.cases([target.event.id for target in plan.targets])
        signed = pen.sign(payloads.SHRED_SCHEDULED, pen.body(payload={"grace_days": days}), cases)
        pen.call("custody_commit", events=[signed])
    say("Hidden. Nothing is erased until you run this with --finalize, and --cancel brings it back.")


def cancel(subject: str) -> None:
    with owner_session() as pen:
        schedules = pen.cases([schedule.id for schedule in _pending(pen, subject).schedules])
        confirm("Cancel the shred, and show this subject again?")
        pen.call("custody_commit", events=[pen.sign(payloads.SHRED_CANCELLED, pen.body(), schedules)])
    say("Cancelled.")


def finalize(subject: str, reason: str) -> None:
    with owner_session() as pen:
        plan = _pending(pen, subject)
        if (due := min(schedule.due for schedule in plan.schedules)) > timestamp(next_clock(0)):
            raise BadInput(f"The grace period runs until {due}. Wait, or schedule it again with --grace-days 0.")
        _confirm_and_erase(pen, plan.targets, reason)


def erase(pen: Pen, targets: Sequence[Target], reason: str = "") -> None:
    """One erasure for each event, so that each can be applied again to an older backup that lacks the others."""
    cases = pen.cases([target.event.id for target in targets])
    bodies = (pen.body(payload={"fingerprint": target.fingerprint, "reason": reason}) for target in targets)
    events = [pen.sign(payloads.REDACTED, body, [case]) for body, case in zip(bodies, cases, strict=True)]
    pen.call("custody_commit", events=events)


def _confirm_and_erase(pen: Pen, targets: Sequence[Target], reason: str) -> None:
    confirm(f"Erase {counted(len(targets), 'event')} for good, here and on every device that you sync with?")
    erase(pen, targets, reason)
    say("Erased. Older backups of the keys can still open that: run `muniment backup-keys FOLDER`, and destroy them.")


def _pending(pen: Pen, subject: str) -> ErasurePlan:
    plan = _shown_plan(pen.call, subject=subject)
    if not plan.schedules:
        raise NotFound("No shred is pending on that subject. Schedule one with `muniment erase shred SUBJECT`.")
    return plan


def _shown_plan(call: Callable[..., Any], **doomed: Any) -> ErasurePlan:
    plan = msgspec.convert(call("erasure_plan", **doomed), ErasurePlan)
    for target in plan.targets:
        show_line(target.event)
    return plan
