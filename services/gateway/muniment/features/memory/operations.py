"""The memory's five tools, three of which are resources too. None of them can approve anything."""

from typing import Annotated

from msgspec import UNSET, Meta, Struct, UnsetType

from muniment.engine.answers import Cursor, fitting, offset_of
from muniment.engine.context import Context, Grant
from muniment.engine.registry import Arguments, Endpoint, operation
from muniment.features.memory.events import Body
from muniment.features.memory.memory import Memory, visible_state
from muniment.features.memory.pack import SECTIONS, PackOptions, Profile, write_pack
from muniment.features.memory.payloads import CONTENT_FIELDS, Payload, check_filter, family_of
from muniment.features.memory.proposals import propose, record_refusal
from muniment.features.memory.records import Status
from muniment.features.memory.topics import Fact
from muniment.features.memory.views import EventView, event_view
from muniment.features.memory.wording import clipped
from muniment.shared.errors import BadInput, MunimentError

_SUMMARY_CHARACTERS = 400
_RANKS = {family: rank for rank, family in enumerate(SECTIONS)}


class SummaryPage(Arguments):
    cursor: Cursor = ""


class Search(Arguments):
    query: Annotated[str, Meta(min_length=1, description="Every word must match.")]
    type: Annotated[str, Meta(description="Such as decision.made, or decision.")] = ""
    subject: str = ""
    limit: Annotated[int, Meta(ge=1, le=25)] = 8


class Pack(Arguments):
    profile: Annotated[Profile, Meta(description="minimal leaves out learnings.")] = "minimal"
    max_chars: Annotated[int, Meta(ge=2_000, le=100_000)] | None = None


class EventId(Arguments):
    id: Annotated[str, Meta(description="An id, a vault://event/ address, or a pack's ev: citation.")]


class Proposal(Arguments):
    type: Annotated[str, Meta(description=f"{', '.join(CONTENT_FIELDS)} or event.corrected.")]
    subject: Annotated[str, Meta(description="What it is about, with no spaces: user:ada, project:atlas.")]
    payload: Annotated[
        Payload,
        Meta(description="Fields such as text, title, value, sources. A correction has field and new_value."),
    ]
    idempotency_key: Annotated[str, Meta(min_length=1, max_length=128, description="Makes a retry harmless.")]
    key: Annotated[str, Meta(description="Which preference, decision, goal or project of the subject.")] = ""
    base_vault_seq: Annotated[int, Meta(ge=0, description="The as_of_seq that you last read.")] | None = None
    supersedes: Annotated[str, Meta(description="The id of the fact that this would replace.")] = ""


class Item(Struct, omit_defaults=True):
    source: str
    type: str
    subject: str
    text: str
    conflict: bool = False


class Summary(Struct):
    as_of_seq: int
    items: list[Item]
    total: int
    cursor: str | None


class Hit(Struct, omit_defaults=True):
    source: str
    type: str
    subject: str
    snippet: str
    score: float
    """BM25, negated: the lowest is the best."""
    conflict: bool = False


class Receipt(Struct):
    event_id: str
    status: Status
    duplicate: bool
    stale: bool | UnsetType


@operation("get_summary", endpoint=Endpoint.NOTES, grant=Grant.READ, resource="vault://summary")
def get_summary(context: Context, arguments: SummaryPage) -> Summary:
    """The owner's approved preferences, goals, projects, decisions, learnings and notes, newest first in each."""
    with visible_state(context) as state:
        facts = sorted(state.facts.values(), key=lambda fact: (_RANKS[family_of(fact.content.type)], -fact.record.seq))
        start = offset_of(arguments.cursor)
        items = fitting(map(_item, facts[start:]), context.settings.max_answer_bytes - 100)
        end = start + len(items)
        return Summary(state.seq, items, len(facts), str(end) if end < len(facts) else None)


@operation("search", endpoint=Endpoint.NOTES, grant=Grant.READ)
def search(context: Context, arguments: Search) -> list[Hit]:
    """Search the owner's approved facts by keyword, whatever the accents. For notes and files, use aingle_ground."""
    from muniment.features.memory.search import snippet  # It loads tantivy.

    if len(query := arguments.query) > context.settings.max_question_chars:
        raise BadInput(f"A query may have {context.settings.max_question_chars:,} characters. Shorten it.")
    check_filter(arguments.type)
    with visible_state(context) as state:
        if not state.facts:
            return []
        index = context.home.service(Memory).index(state)
        hits = index.search(query, arguments.limit, True, type=arguments.type, subject=arguments.subject)
        found = [(state.facts[seq], score) for seq, score in hits]
    return [
        Hit(fact.uri, fact.content.type, fact.subject, snippet(fact.text, query), -round(score, 4), fact.is_in_conflict)
        for fact, score in found
    ]


@operation("export_context_pack", endpoint=Endpoint.NOTES, grant=Grant.READ, resource="vault://pack/{profile}")
def export_context_pack(context: Context, arguments: Pack) -> str:
    """The approved facts as one cited Markdown document, within a budget."""
    with visible_state(context) as state:
        return write_pack(state, PackOptions(profile=arguments.profile, max_chars=arguments.max_chars))


@operation("get_event", endpoint=Endpoint.NOTES, grant=Grant.READ, resource="vault://event/{id}")
def get_event(context: Context, arguments: EventId) -> EventView:
    """One memory event and its status. The payload is given only while it is an approved, current fact."""
    with visible_state(context) as state:
        return event_view(state, state.find(arguments.id))


def _audit_refusal(context: Context, error: MunimentError) -> None:
    record_refusal(context, _actor(context), error)


@operation("propose_event", endpoint=Endpoint.NOTES, grant=Grant.PROPOSE, on_refusal=_audit_refusal)
def propose_event(context: Context, proposal: Proposal) -> Receipt:
    """Propose something for the owner to remember. It is no fact until the owner approves it. Send no secrets."""
    body = Body(
        actor=_actor(context),
        device=context.home.service(Memory).device,
        vault=context.opened_vault.id if context.opened_vault else "",
        subject=proposal.subject,
        key=proposal.key,
        payload=proposal.payload,
        idempotency_key=proposal.idempotency_key,
    )
    record, is_duplicate, is_stale = propose(context, proposal.type, body, proposal.supersedes, proposal.base_vault_seq)
    return Receipt(record.id, record.status, is_duplicate, UNSET if is_duplicate else is_stale)


def _actor(context: Context) -> str:
    return f"agent:{context.caller.name}"


def _item(fact: Fact) -> Item:
    text = clipped(fact.text, _SUMMARY_CHARACTERS)
    return Item(fact.uri, fact.content.type, fact.subject, text, fact.is_in_conflict)
