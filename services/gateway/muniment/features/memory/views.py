"""Events as agents and the owner are shown them. Only a dossier's signed bytes hold a sensitive field."""

from collections.abc import Iterable

from msgspec import Struct

from muniment.features.memory.payloads import Payload
from muniment.features.memory.records import Record, Status
from muniment.features.memory.state import State
from muniment.features.memory.topics import Fact, fold, topic_of
from muniment.features.memory.wording import sentence
from muniment.shared.actions import Action
from muniment.shared.clock import timestamp


class EventView(Struct, omit_defaults=True):
    id: str
    type: str
    subject: str | None
    status: Status
    trust: str
    ts: str
    supersedes: str | None
    target_id: str | None
    payload: Payload | None
    provenance_anchor: str
    key: str = ""
    superseded_by: str | None = None
    note: str | None = None
    unknown_version: bool = False


class Line(Struct):
    """An event in one of the owner's lists."""

    id: str
    seq: int
    type: str
    subject: str
    status: Status
    actor: str
    ts: str
    text: str
    is_current: bool
    is_in_conflict: bool
    parents: list[str]
    superseded_by: list[str]
    import_id: str


class Pending(Struct):
    event: Line
    replaces: list[Line]
    conflicts_with: list[Line]
    approve_command: str


class Signed(Struct):
    canonical: bytes
    signature: bytes
    body: bytes | None

    @property
    def action(self) -> Action:
        return Action(self.canonical, self.signature)


class EventDetails(Struct):
    """What the owner needs in order to decide on an event."""

    event: Line
    lineage: list[Signed]
    """The events that its content is made from, itself last."""
    replaces: list[Line]
    conflicts_with: list[Line]


class Prepared(Struct):
    """What would come of a fact that the owner is about to sign."""

    parents: list[str] = []
    replaces: list[Line] = []
    conflicts_with: list[Line] = []
    duplicate_of: str | None = None


class OwnerInfo(Struct):
    """What the command line needs in order to sign."""

    actor: str
    device: str
    vault: str
    clock: int
    pinned_key: bytes | None
    is_registered: bool


def event_view(state: State, record: Record) -> EventView:
    """The payload is that of the current fact, and so is withheld from any event that is not part of one."""
    event, fact = record.event, state.fact_with(record)
    parent = record.parents[0].id if record.parents else None
    return EventView(
        id=record.id,
        type=event.type,
        subject=record.content.subject if record.content and not record.awaits_shred else None,
        status=record.status,
        trust="verified" if record.status is Status.ACTIVE else "unverified",
        ts=timestamp(event.clock),
        supersedes=None if record.is_control else parent,
        target_id=parent if record.is_control else None,
        payload=fact.content.public_payload if fact else None,
        provenance_anchor=event.hash.hex(),
        key=fact.content.key if fact else "",
        superseded_by=record.replaced_by[0].id if record.replaced_by else None,
        note=_note(state, record, fact),
        unknown_version=record.status is Status.UNKNOWN_VERSION,
    )


def line_of(state: State, record: Record) -> Line:
    body, fact = record.event.body, state.facts.get(record.seq)
    if content := fact.content if fact else record.content:
        text = sentence(content)
    elif body and record.is_control:
        text = str(body.payload.get("reason") or body.payload.get("statement") or "")
    else:
        text = f"[{record.status}]"
    return Line(
        id=record.id,
        seq=record.seq,
        type=record.event.type,
        subject=content.subject if content else "",
        status=record.status,
        actor=body.actor if body else "",
        ts=timestamp(record.event.clock),
        text=text,
        is_current=state.fact_with(record) is not None,
        is_in_conflict=bool(fact and fact.is_in_conflict),
        parents=[parent.id for parent in record.parents],
        superseded_by=[successor.id for successor in record.replaced_by],
        import_id=body.import_id if body else "",
    )


def lines_of(state: State, records: Iterable[Record]) -> list[Line]:
    """Oldest first."""
    return [line_of(state, record) for record in sorted(records, key=lambda record: record.seq)]


def effect_of(state: State, record: Record) -> tuple[list[Line], list[Line]]:
    """The facts that approving a proposal would replace, and those that it would be, or is, in conflict with."""
    if not record.is_pending or record.content is None:
        return [], lines_of(state, (rival.record for rival in state.rivals_of(record)))
    superseded, topic = _superseded_by(record), topic_of(record.content)
    after = fold(topic, state.heads_on(topic) - superseded | {record})
    before = {*state.facts_on(topic), *filter(None, map(state.fact_with, superseded))}
    replaced = {fact.record for fact in before} - {fact.record for fact in after}
    rivals = [fact.record for fact in after if fact.is_in_conflict and fact.record is not record]
    return lines_of(state, replaced), lines_of(state, rivals)


def _superseded_by(proposal: Record) -> set[Record]:
    """Its parents and, through any that are only proposals themselves, theirs."""
    found: set[Record] = set()
    waiting = list(proposal.parents)
    while waiting:
        if (record := waiting.pop()) not in found:
            found.add(record)
            waiting += [] if record.holds else record.parents
    return found


def _note(state: State, record: Record, fact: Fact | None) -> str | None:
    if fact and fact.is_in_conflict:
        rivals = ", ".join(rival.uri for rival in state.rivals_of(record))
        return f"In conflict with {rivals}. The owner has not chosen yet."
    if fact:
        return None if fact.record is record else f"Shown as updated by {fact.uri}."
    if record.is_control:
        return "This records a decision of the owner, and states no fact itself."
    if record.status is Status.ACTIVE:
        return "No longer a fact: a later event replaced it. Search for its subject."
    return f"Not a fact: it is {record.status}, so its content is withheld."
