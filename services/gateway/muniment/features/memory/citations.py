"""The citation check: for a sample of proposals, set each claim beside what it cites, for the owner to judge.

The share of a claim's words found in the evidence is a hint and decides nothing. Web pages are never fetched, and a
file is read from its vault's index, so no citation can reach outside the roots.
"""

from collections.abc import Iterator

from msgspec import Struct

from muniment.engine.context import Context
from muniment.engine.vault import Use
from muniment.features.memory.events import URI_PREFIX
from muniment.features.memory.memory import Memory, open_trail
from muniment.features.memory.payloads import ATTESTED
from muniment.features.memory.proposals import cited_file, cited_lines, sources_in
from muniment.features.memory.records import Record, Status
from muniment.features.memory.search import terms_of
from muniment.features.memory.state import State
from muniment.features.memory.views import Line, line_of
from muniment.features.memory.wording import clipped
from muniment.graph.keywords.languages import FUNCTION_WORDS
from muniment.graph.memory.trail import Outcome
from muniment.ingest.passages import numbered_lines
from muniment.shared.errors import MunimentError, NotFound

_SAMPLED = "sampled"
_EXCERPT_CHARACTERS = 1000
_EMPTY_WORDS = FUNCTION_WORDS["english"] | FUNCTION_WORDS["turkish"]


class Evidence(Struct):
    source: str
    problem: str = ""
    excerpt: str = ""
    shared_words_percent: int = 0


class Claim(Struct):
    event: Line
    evidence: list[Evidence]


def enqueue(context: Context, percent: int) -> int:
    """Sample by a keyed hash, which an agent cannot foresee and a second run does not change."""
    queued, digest = _sampled_ids(context), context.home.keys.digest
    with context.home.service(Memory).held() as state:
        drawn = [
            Outcome(_SAMPLED, record.event.body.actor, event=record.id)
            for record in state.records
            if record.event.body and record.id not in queued and _awaits_verdict(record)
            if int.from_bytes(digest(record.event.hash)) % 100 < percent
        ]
    if drawn:
        context.home.service(open_trail).add(*drawn)
    return len(drawn)


def queue(context: Context) -> list[Claim]:
    queued, memory = _sampled_ids(context), context.home.service(Memory)
    with memory.held() as state:
        records = [record for record in state.records if record.id in queued and _awaits_verdict(record)]
        lines = [line_of(state, record) for record in records]
    return [
        Claim(line, [_evidence(context, record, line.text, source) for source in _sources(record)])
        for record, line in zip(records, lines, strict=True)
    ]


def _sampled_ids(context: Context) -> set[str]:
    return {outcome.event for _, outcome in context.home.service(open_trail).checked() if outcome.outcome == _SAMPLED}


def _awaits_verdict(record: Record) -> bool:
    is_open = not record.is_by_owner and record.status in (Status.PROPOSED, Status.ACTIVE)
    return is_open and any(_sources(record)) and all(child.event.type != ATTESTED for child in record.children)


def _sources(record: Record) -> Iterator[str]:
    if body := record.event.body:
        yield from map(str, sources_in(body.payload))
        yield from (URI_PREFIX + cited for cited in body.cites)


def _evidence(context: Context, record: Record, claim: str, source: str) -> Evidence:
    try:
        if source.startswith("https://"):
            return Evidence(source, "Web pages are not fetched. Open it yourself.")
        if source.startswith(URI_PREFIX):
            with context.home.service(Memory).held() as state:
                passages = _cited_fact(state, source)
        else:
            passages = _cited_passages(context, record.event.body.vault if record.event.body else "", source)
    except MunimentError as error:
        return Evidence(source, str(error))
    wanted = set(terms_of(claim)) - _EMPTY_WORDS
    shared, best = max((len(wanted.intersection(terms_of(passage))), passage) for passage in passages)
    return Evidence(source, "", clipped(best, _EXCERPT_CHARACTERS), 100 * shared // max(len(wanted), 1))


def _cited_fact(state: State, source: str) -> list[str]:
    if fact := state.fact_with(state.find(source)):
        return [fact.text]
    raise NotFound("The cited event is not a current fact.")


def _cited_passages(context: Context, vault_id: str, source: str) -> list[str]:
    home = context.home
    with home.use(home.vault_record(vault_id), Use()) as vault:
        file = cited_file(Context(home, context.caller, vault), source)
        if file is None:
            raise NotFound("The cited file is no longer indexed.")
        passages = vault.store.contents.passages_of([file])[file.id]
    _, start, end = cited_lines(source)
    if start and end:
        cited = [line for number, line in numbered_lines(passages).items() if start <= number <= end]
        texts = ["\n".join(cited)]
    else:
        texts = [passage.text for passage in passages]
    if not any(texts):
        raise NotFound("The file has no text at the cited lines.")
    return texts
