"""What the owner reads, at the command line or in the browser: facts, the queue, history and the audit trail."""

from typing import Annotated

from msgspec import Meta, Struct

from muniment.engine.context import Context, Grant
from muniment.engine.registry import Arguments, operation
from muniment.features.memory.health import verify_memory
from muniment.features.memory.memory import open_trail, visible_state
from muniment.features.memory.pack import PackOptions, write_pack
from muniment.features.memory.records import Record
from muniment.features.memory.state import State
from muniment.features.memory.views import Line, Pending, effect_of, line_of, lines_of
from muniment.shared.clock import timestamp
from muniment.shared.errors import NotFound

_AT_LIMIT = ", and later attempts go unrecorded"


class Window(Arguments):
    offset: Annotated[int, Meta(ge=0)] = 0
    limit: Annotated[int, Meta(ge=1)] = 200


class Named(Arguments):
    name: str


class FullPack(Arguments):
    options: PackOptions


class Sample(Arguments):
    percent: Annotated[int, Meta(ge=1, le=100)] = 10


class Facts(Struct):
    facts: list[Line]
    total: int


class Queue(Struct):
    pending: list[Pending]
    total: int


class ImportedLine(Struct):
    event: Line
    block_id: str | None
    """Only the owner's own lines have one."""


class AuditRow(Struct, omit_defaults=True):
    ts: str
    actor: str
    outcome: str
    rule: str = ""
    event: str = ""
    type: str = ""


@operation("memory_facts", grant=Grant.SETTINGS)
def facts(context: Context, window: Window) -> Facts:
    """The current facts, newest first."""
    with visible_state(context) as state:
        shown = sorted(state.facts, reverse=True)[window.offset :][: window.limit]
        return Facts([line_of(state, state.facts[seq].record) for seq in shown], len(state.facts))


@operation("memory_pending", grant=Grant.SETTINGS)
def pending(context: Context, window: Window) -> Queue:
    """The proposals that await the owner, oldest first, each with the command that approves it."""
    with visible_state(context) as state:
        shown = sorted(state.pending)[window.offset :][: window.limit]
        return Queue([_pending(state, state.pending[seq]) for seq in shown], len(state.pending))


@operation("memory_conflicts", grant=Grant.SETTINGS)
def conflicts(context: Context, _: Arguments) -> list[list[Line]]:
    """Each group of facts that contradict one another."""
    with visible_state(context) as state:
        return [lines_of(state, (fact.record for fact in rivals)) for rivals in state.conflicts()]


@operation("memory_history", grant=Grant.SETTINGS)
def history(context: Context, subject: Named) -> list[Line]:
    """Every event on a subject, with the decisions on them, oldest first."""
    with visible_state(context) as state:
        stated = [record for record in state.records if record.content and record.content.subject == subject.name]
        return lines_of(state, {*stated, *(child for record in stated for child in record.children)})


@operation("memory_related", grant=Grant.SETTINGS)
def related(context: Context, event: Named) -> list[Line]:
    """An event, all that it replaced or was replaced by, and the decisions on them, oldest first."""
    with visible_state(context) as state:
        found: set[Record] = set()
        waiting = [state.find(event.name)]
        while waiting:
            if (record := waiting.pop()) not in found:
                # One decision may cover many events that have nothing else to do with each other.
                waiting += [] if record.is_control and found else record.parents + record.children
                found.add(record)
        return lines_of(state, found)


@operation("memory_import_events", grant=Grant.SETTINGS)
def import_events(context: Context, batch: Named) -> list[ImportedLine]:
    """The events of one Markdown import."""
    with visible_state(context) as state:
        lines = [
            ImportedLine(line_of(state, record), body.payload["provenance"].get("block_id"))
            for record in state.records
            if (body := record.event.body) and body.import_id and body.import_id == batch.name
        ]
    if not lines:
        raise NotFound("There is no import with that id. `muniment memory pending` shows each proposal's import.")
    return lines


@operation("memory_audit", grant=Grant.SETTINGS)
def audit(context: Context, window: Window) -> list[AuditRow]:
    """The outcome of each attempt to write, newest first. An event is its own record of being accepted."""
    trail = context.home.service(open_trail).checked()
    rows = [
        (clock, row.actor, row.outcome + (_AT_LIMIT if row.is_at_limit else ""), row.rule, row.event, "")
        for clock, row in trail
    ]
    with visible_state(context) as state:
        for event in (record.event for record in state.records):
            actor, rule = (event.body.actor, "forced" if event.body.forced else "") if event.body else ("", "")
            rows.append((event.clock, actor, "accepted", rule, event.id, event.type))
    shown = sorted(rows, reverse=True)[window.offset :][: window.limit]
    return [AuditRow(timestamp(row[0]), *row[1:]) for row in shown]


@operation("memory_pack", grant=Grant.OWNER)
def pack(context: Context, arguments: FullPack) -> str:
    """A context pack with every option, unapproved proposals included."""
    with visible_state(context) as state:
        return write_pack(state, arguments.options)


@operation("memory_citations_enqueue", grant=Grant.OWNER)
def enqueue_citations(context: Context, sample: Sample) -> int:
    """Add a sample of the proposals that cite something to the queue, and say how many."""
    from muniment.features.memory.citations import enqueue  # It loads tantivy.

    return enqueue(context, sample.percent)


@operation("memory_citations", grant=Grant.OWNER)
def citations(context: Context, _: Arguments) -> list[object]:
    """The sampled claims that have no verdict yet, each beside its evidence."""
    from muniment.features.memory.citations import queue

    return [*queue(context)]


@operation("memory_verify", grant=Grant.OWNER)
def verify(context: Context, _: Arguments) -> int:
    """Check the memory's guards, log, keys, anchor and audit trail, and say how many events there are."""
    return verify_memory(context)


def _pending(state: State, record: Record) -> Pending:
    return Pending(line_of(state, record), *effect_of(state, record), f"muniment memory approve {record.id}")
