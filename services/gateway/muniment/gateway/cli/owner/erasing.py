"""Erase memory. Each command shows what would go, asks, and only then loads the key."""

from collections.abc import Callable, Sequence
from typing import Any

import msgspec

from muniment.features.custody.owner_operations import ErasurePlan, Target
from muniment.features.memory import payloads
from muniment.gateway.cli.connection import engine
from muniment.gateway.cli.output import counted, say
from muniment.gateway.cli.owner.display import show_line
from muniment.gateway.cli.owner.owner_signer import OwnerSigner
from muniment.gateway.cli.owner.session import confirm, owner_session
from muniment.shared.clock import next_clock, timestamp
from muniment.shared.errors import BadInput, NotFound


def preview(**doomed: Any) -> None:
    with engine() as client:
        plan = _shown_plan(client.call, **doomed)
    say(f"{counted(len(plan.targets), 'event')} would be erased. Nothing was changed.")


def redact(ids: Sequence[str], reason: str) -> None:
    with owner_session() as owner:
        _confirm_and_erase(owner, _shown_plan(owner.call, ids=ids).targets, reason)


def schedule(subject: str, grace_days: int | None) -> None:
    with owner_session() as owner:
        plan = _shown_plan(owner.call, subject=subject)
        days = plan.grace_days if grace_days is None else grace_days
        confirm(f"Hide {counted(len(plan.targets), 'event')} now, to be erased after {counted(days, 'day')}?")
        verified_events = owner.fetch([target.event.id for target in plan.targets])
        signed = owner.sign(payloads.SHRED_SCHEDULED, owner.body(payload={"grace_days": days}), verified_events)
        owner.call("custody_commit", events=[signed])
    say("Hidden. Nothing is erased until you run this with --finalize, and --cancel brings it back.")


def cancel(subject: str) -> None:
    with owner_session() as owner:
        schedules = owner.fetch([schedule.id for schedule in _pending(owner, subject).schedules])
        confirm("Cancel the shred, and show this subject again?")
        owner.call("custody_commit", events=[owner.sign(payloads.SHRED_CANCELLED, owner.body(), schedules)])
    say("Cancelled.")


def finalize(subject: str, reason: str) -> None:
    with owner_session() as owner:
        plan = _pending(owner, subject)
        if (due := min(schedule.due for schedule in plan.schedules)) > timestamp(next_clock(0)):
            raise BadInput(f"The grace period runs until {due}. Wait, or schedule it again with --grace-days 0.")
        _confirm_and_erase(owner, plan.targets, reason)


def erase(owner: OwnerSigner, targets: Sequence[Target], reason: str = "") -> None:
    """One erasure for each event, so that each can be applied again to an older backup that lacks the others."""
    verified_events = owner.fetch([target.event.id for target in targets])
    bodies = (owner.body(payload={"fingerprint": target.fingerprint, "reason": reason}) for target in targets)
    events = [
        owner.sign(payloads.REDACTED, body, [verified]) for body, verified in zip(bodies, verified_events, strict=True)
    ]
    owner.call("custody_commit", events=events)


def _confirm_and_erase(owner: OwnerSigner, targets: Sequence[Target], reason: str) -> None:
    confirm(f"Erase {counted(len(targets), 'event')} for good, here and on every device that you sync with?")
    erase(owner, targets, reason)
    say("Erased. Older backups of the keys can still open that: run `muniment backup-keys FOLDER`, and destroy them.")


def _pending(owner: OwnerSigner, subject: str) -> ErasurePlan:
    plan = _shown_plan(owner.call, subject=subject)
    if not plan.schedules:
        raise NotFound("No shred is pending on that subject. Schedule one with `muniment erase shred SUBJECT`.")
    return plan


def _shown_plan(call: Callable[..., Any], **doomed: Any) -> ErasurePlan:
    plan = msgspec.convert(call("erasure_plan", **doomed), ErasurePlan)
    for target in plan.targets:
        show_line(target.event)
    return plan
