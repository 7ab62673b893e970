"""The rules that a new event must meet, whoever writes it. Replay applies none of them: what was signed stays."""

import re
from collections import Counter

from muniment.features.memory import payloads
from muniment.features.memory.events import Body, Content, corrected
from muniment.features.memory.payloads import CONTENT_FIELDS, MAX_ID, Payload, Refused, check_fields, family_of
from muniment.features.memory.records import Record, Status
from muniment.features.memory.state import State

_SUBJECT = re.compile(rf"(?!event:|key:)\S{{1,{MAX_ID}}}")
_SPEAKS_FOR_ITSELF = ("decision.reversed", "goal.completed", "goal.abandoned")


def check_statement(state: State, event_type: str, body: Body, parents: list[Record]) -> None:
    """Check a content event or a correction against its type and against what it would supersede."""
    if not (_SUBJECT.fullmatch(body.subject) and body.subject.isprintable()):
        raise Refused(
            "subject",
            f"a subject such as project:atlas has 1 to {MAX_ID} characters, no spaces, and no event: or key:.",
        )
    if len(body.key) > MAX_ID or not body.key.isprintable():
        raise Refused("fields", f"a key is one line of at most {MAX_ID} characters.")
    if event_type == payloads.CORRECTED:
        content = corrected(_correctable(state, body.payload, parents), body.payload)
        event_type, payload = content.type, content.payload
    else:
        payload = body.payload
    check_fields(event_type, payload)
    if event_type not in _SPEAKS_FOR_ITSELF and all(value in (None, "") for value in payload.values()):
        raise Refused("fields", "the payload says nothing. Give it a `text`.")
    for parent in parents:
        _check_supersedable(parent, event_type, body.subject)


def check_type(event_type: str) -> None:
    if event_type not in payloads.PROPOSABLE_TYPES:
        raise Refused("type", f"use one of {', '.join(CONTENT_FIELDS)} or {payloads.CORRECTED}.")


def check_decision(state: State, event_type: str, targets: list[Record]) -> None:
    """Check that the owner's decision is one that its targets are open to."""
    if not targets or len(set(targets)) < len(targets) or any(target.is_control for target in targets):
        raise Refused("status", "a decision needs one or more different facts or proposals to decide on.")
    match event_type:
        case payloads.APPROVED | payloads.BATCH_APPROVED:
            _check_approvable(state, targets)
        case payloads.REJECTED:
            _require_status(targets, "rejected", Status.PROPOSED)
        case payloads.REVERTED:
            _require_status(targets, "reverted", Status.ACTIVE, Status.PROPOSED, Status.UNDECRYPTABLE)
        case payloads.RESOLVED:
            if set(targets) != {fact.record for fact in state.rivals_of(targets[0])} | {targets[0]} or not targets[1:]:
                raise Refused("status", f"{targets[0].id} is in no such conflict. See `muniment memory conflicts`.")
        case payloads.ATTESTED:
            pass
        case _:
            raise Refused("type", "that kind of event has a command of its own.")


def _check_approvable(state: State, proposals: list[Record]) -> None:
    _require_status(proposals, "approved", Status.PROPOSED)
    successors = Counter(parent for proposal in proposals for parent in proposal.parents)
    for proposal in proposals:
        is_overtaken = any(parent.replaced_by or successors[parent] > 1 for parent in proposal.parents)
        if is_overtaken or proposal.replaced_by or (proposal.base and not state.fact_with(proposal.base)):
            raise Refused(
                "successor", f"{proposal.id} would replace something that another event replaces. Reject it instead."
            )


def _require_status(targets: list[Record], verb: str, *allowed: Status) -> None:
    for target in targets:
        if target.status not in allowed:
            advice = " To withdraw it, use `muniment memory revert`." if target.status is Status.ACTIVE else ""
            raise Refused("status", f"{target.id} is {target.status}, so it cannot be {verb}.{advice}")


def _correctable(state: State, correction: Payload, parents: list[Record]) -> Content:
    field = correction.get("field")
    if len(parents) != 1 or not isinstance(field, str) or not 0 < len(field) <= MAX_ID:
        raise Refused("fields", "a correction needs `supersedes`, and a payload with `field` and `new_value`.")
    if not (state.fact_with(parents[0]) and parents[0].content):
        raise Refused(
            "successor", f"{parents[0].id} is not a current fact. Correct the event that replaced it, if any."
        )
    return parents[0].content


def _check_supersedable(parent: Record, event_type: str, subject: str) -> None:
    if parent.content is None or parent.status not in (Status.ACTIVE, Status.PROPOSED):
        raise Refused("successor", f"{parent.id} is neither a fact nor a proposal, so it cannot be superseded.")
    if parent.replaced_by:
        raise Refused("successor", f"{parent.id} was replaced by {parent.replaced_by[0].id}. Supersede that instead.")
    if (family_of(parent.content.type), parent.content.subject) != (family_of(event_type), subject):
        raise Refused("successor", f"an event supersedes only one of its own kind and subject, unlike {parent.id}.")
