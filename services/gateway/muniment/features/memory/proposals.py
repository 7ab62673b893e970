"""The one way in for anyone but the owner. Whatever passes the checks lands as a proposal, signed by the engine."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from muniment.engine.context import Context
from muniment.engine.naming import files_named
from muniment.features.memory.blocklist import fingerprint
from muniment.features.memory.events import URI_PREFIX, Body
from muniment.features.memory.memory import Memory, open_trail
from muniment.features.memory.payloads import (
    CONTENT_FIELDS,
    CORRECTED,
    SOURCE_FIELDS,
    Payload,
    Refused,
    check_size,
    walk,
)
from muniment.features.memory.records import Record
from muniment.features.memory.rules import check_statement, check_type
from muniment.features.memory.screening import check_no_orders, check_no_secret
from muniment.features.memory.state import State
from muniment.graph.catalog import File
from muniment.graph.memory.trail import Outcome
from muniment.shared.clock import TICKS_A_SECOND, next_clock
from muniment.shared.errors import Forbidden, MunimentError

_RESERVED = frozenset({"actor", "source", "trust", "status", "approved"})
_MAX_SOURCES = 10
_MAX_SOURCE_CHARACTERS = 300
_WEB_ADDRESS = re.compile(r"https://[^\s/@]+(?:/\S*)?")
_LINES = re.compile(r"(?::|#L)(\d{1,9})(?:-L?(\d{1,9}))?$")
_MINUTE = 60 * TICKS_A_SECOND
_HOUR = 60 * _MINUTE


class Proposed(NamedTuple):
    record: Record
    is_duplicate: bool
    is_stale: bool


class CitedLines(NamedTuple):
    path: str
    start: int | None
    end: int | None


def propose(context: Context, event_type: str, body: Body, supersedes: str, base_seq: int | None) -> Proposed:
    if not context.caller.sees_memory:
        raise Forbidden("This token has no access to memory. The owner can make one that has.")
    memory = context.home.service(Memory)
    screen(event_type, body, context.settings.max_proposal_bytes)
    with memory.held() as state:
        parents = [state.find(supersedes)] if supersedes else []
        if earlier := state.earlier_write(body):
            check_repeat(earlier, event_type, body, parents)
            context.home.service(open_trail).add_attempts(Outcome("duplicate", body.actor, event=earlier.id))
            return Proposed(earlier, True, False)
        check_proposal(context, state, event_type, body, parents)
        _check_rate(state, body, context.settings.proposals_per_hour)
        is_stale = base_seq is not None and state.newest_on_subject.get(body.subject, 0) > base_seq
        [record] = memory.propose(state, [(event_type, body, parents)])
        return Proposed(record, False, is_stale)


def screen(event_type: str, body: Body, max_bytes: int) -> None:
    """The checks that need no state."""
    check_type(event_type)
    check_size(body.payload, max_bytes)
    labels = {"subject": body.subject, "name": body.key, "idempotency": body.idempotency_key}
    everything = {"key": body.key} | body.payload | {"": labels}
    check_no_secret(everything)
    check_no_orders(everything)


def check_proposal(context: Context, state: State, event_type: str, body: Body, parents: list[Record]) -> None:
    check_statement(state, event_type, body, parents)
    if is_erased(state, body):
        raise Refused("erased", "the owner erased this content. Do not propose it again.")
    payload = body.payload
    if event_type == CORRECTED and (base := parents[0].content):
        payload = payload | {payload["field"]: payload.get("new_value")}
        event_type = base.type
    _check_no_reserved_name(event_type, payload)
    _check_sources(context, state, payload)


def is_erased(state: State, body: Body) -> bool:
    return bool(state.blocklist) and fingerprint(body) in state.blocklist


def check_repeat(earlier: Record, event_type: str, body: Body, parents: list[Record]) -> None:
    if (earlier.event.type, earlier.event.body, earlier.parents) != (event_type, body, parents):
        raise Refused("idempotency", "that idempotency key was used for other content. Use a new key.")


def record_refusal(context: Context, actor: str, error: MunimentError) -> None:
    rule = error.rule if isinstance(error, Refused) else "access" if isinstance(error, Forbidden) else "fields"
    context.home.service(open_trail).add_attempts(Outcome("refused", actor, rule))


def sources_in(payload: Payload) -> Iterator[object]:
    for name, value in walk(payload):
        if name in SOURCE_FIELDS and value is not None and not isinstance(value, list):
            yield value


def cited_lines(source: str) -> CitedLines:
    """Reads `docs/api.md`, `docs/api.md:12-19` and `docs/api.md#L12`."""
    if lines := _LINES.search(source):
        return CitedLines(source[: lines.start()], int(lines[1]), int(lines[2] or lines[1]))
    return CitedLines(source, None, None)


def cited_file(context: Context, source: str) -> File | None:
    files = files_named(context, cited_lines(source).path) if context.opened_vault else []
    return next(iter(files), None)


def _check_no_reserved_name(event_type: str, payload: Payload) -> None:
    """A name that could pass for the engine's own word is allowed only where the type has such a field."""
    for name, value in payload.items():
        inner = {inner_name for inner_name, _ in walk(value)}
        names = inner if name in CONTENT_FIELDS[event_type] else {name, *inner}
        if reserved := _RESERVED.intersection(name.strip().lower() for name in names):
            raise Refused("fields", f"`{min(reserved)}` is set by Muniment, not by a proposal. Leave it out.")


def _check_sources(context: Context, state: State, payload: Payload) -> None:
    sources = list(sources_in(payload))
    if len(sources) > _MAX_SOURCES:
        raise Refused("sources", f"cite at most {_MAX_SOURCES} sources.")
    for source in sources:
        if not isinstance(source, str) or len(source) > _MAX_SOURCE_CHARACTERS:
            raise Refused("sources", f"a source is a string of at most {_MAX_SOURCE_CHARACTERS} characters.")
        if source.startswith(URI_PREFIX):
            try:
                state.find(source)
            except MunimentError:
                raise Refused("sources", "a cited event does not exist. Cite one from a search or a pack.") from None
        elif not _WEB_ADDRESS.fullmatch(source) and not cited_file(context, source):
            raise Refused("sources", f"a source is an https address, a {URI_PREFIX} address or an indexed file's path.")


def _check_rate(state: State, body: Body, per_hour: int) -> None:
    """Counted from the log, so that a restart forgives nothing."""
    accepted = state.by_actor.get((body.actor, body.vault), [])
    if len(accepted) >= per_hour and (wait := accepted[-per_hour].event.clock + _HOUR - next_clock(0)) > 0:
        raise Refused("rate", f"a token may propose {per_hour} events an hour. Try in {wait // _MINUTE + 1} minutes.")
