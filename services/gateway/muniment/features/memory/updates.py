"""Take in a `vault_update/2` block, which an assistant with no connection writes for the owner to paste."""

import json
import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any, Literal

import msgspec
from blake3 import blake3
from msgspec import Meta, Struct

from muniment.engine.context import Context
from muniment.features.memory.events import Body
from muniment.features.memory.memory import Memory, open_trail
from muniment.features.memory.payloads import CORRECTED, Payload, Refused
from muniment.features.memory.proposals import check_proposal, screen
from muniment.features.memory.records import Record, Status
from muniment.features.memory.state import State
from muniment.graph.memory.trail import Outcome
from muniment.shared.credentials import mask
from muniment.shared.errors import MunimentError

_MAX_BYTES = 64 * 1024
_OPENING = re.compile(r"^[ \t]*(`{3,}+|~{3,}+)[ \t]*vault_update(?:/2)?[ \t\r]*$", re.MULTILINE)


class Entry(Struct, forbid_unknown_fields=True):
    type: str
    subject: str
    payload: Payload
    key: str | None = None
    supersedes: str | None = None
    cites: Annotated[list[str], Meta(max_length=20)] = []


class Block(Struct, forbid_unknown_fields=True):
    events: Annotated[list[Entry], Meta(min_length=1, max_length=25)]
    format: Literal["vault_update/2"] = "vault_update/2"
    base_vault_seq: int | None = None
    idempotency_key: str | None = None
    """Accepted but not needed: each entry is known by its content."""
    pack_spec: Any = None


class Preview(Struct):
    entry: Entry
    is_duplicate: bool
    is_stale: bool


class Imported(Struct):
    actor: str
    new: int
    duplicates: int
    event_ids: list[str]
    dry_run: bool
    entries: list[Preview]


def import_update(context: Context, text: str, actor: str, dry_run: bool) -> Imported:
    block, memory = parse_block(text), context.home.service(Memory)
    with memory.held() as state:
        new: dict[str, tuple[str, Body, list[Record]]] = {}
        previews, repeats = [], []
        for number, entry in enumerate(block.events, 1):
            with _naming_entry(number):
                body, parents = _proposal(context, state, entry, actor, memory.device)
                is_duplicate = body.idempotency_key in new or state.earlier_write(body) is not None
                if is_duplicate:
                    repeats.append(body)
                else:
                    _check(context, state, entry, body, parents)
                    new[body.idempotency_key] = entry.type, body, parents
            newest = state.newest_on_subject.get(entry.subject, 0)
            is_stale = block.base_vault_seq is not None and newest > block.base_vault_seq
            previews.append(Preview(entry, is_duplicate, is_stale))
        written = [] if dry_run else memory.propose(state, list(new.values()))
        if repeats and not dry_run:
            firsts = filter(None, map(state.earlier_write, repeats))
            context.home.service(open_trail).add_attempts(
                *(Outcome("duplicate", actor, event=first.id) for first in firsts)
            )
    return Imported(actor, len(new), len(repeats), [record.id for record in written], dry_run, previews)


def parse_block(text: str) -> Block:
    openings = list(_OPENING.finditer(text))
    if len(openings) != 1:
        raise Refused("format", f"there must be one fenced vault_update block, and there are {len(openings)}.")
    closing = re.compile(rf"^[ \t]*{openings[0][1]}", re.MULTILINE).search(text, openings[0].end())
    if closing is None:
        raise Refused("format", "the block has no closing fence. Copy the whole reply.")
    source = text[openings[0].end() : closing.start()]
    if len(source.encode()) > _MAX_BYTES:
        raise Refused("size", f"a block may take {_MAX_BYTES:,} bytes. Ask for several smaller ones.")
    try:
        strict = json.loads(source, object_pairs_hook=_without_repeats, parse_float=_finite, parse_constant=_finite)
        return msgspec.json.decode(msgspec.json.encode(strict), type=Block)
    except (ValueError, RecursionError) as error:
        raise Refused("format", f"the block is not vault_update/2 in strict JSON: {mask(str(error))[:160]}.") from None


def content_key(*content: object) -> str:
    """An idempotency key that the same content always gets. It is kept only inside the sealed body."""
    return blake3(msgspec.json.encode(content, order="sorted")).hexdigest(16)


def _proposal(context: Context, state: State, entry: Entry, actor: str, device: str) -> tuple[Body, list[Record]]:
    parents = [state.find(entry.supersedes)] if entry.supersedes else []
    key = content_key(entry.type, entry.subject, entry.key or "", entry.payload, [parent.id for parent in parents])
    body = Body(
        actor=actor,
        device=device,
        subject=entry.subject,
        key=entry.key or "",
        payload=entry.payload,
        cites=[state.find(cited).id for cited in entry.cites],
        idempotency_key=key,
    )
    screen(entry.type, body, context.settings.max_proposal_bytes)
    return body, parents


def _check(context: Context, state: State, entry: Entry, body: Body, parents: list[Record]) -> None:
    if entry.type == CORRECTED or any(parent.status is not Status.PROPOSED for parent in parents):
        raise Refused("successor", "a pasted entry may supersede only a proposal. Propose the new value on its own.")
    check_proposal(context, state, entry.type, body, parents)


@contextmanager
def _naming_entry(number: int) -> Iterator[None]:
    try:
        yield
    except MunimentError as error:
        error.args = (f"Entry {number}: {error} Nothing was written.",)
        raise


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(fields := dict(pairs)) < len(pairs):
        raise ValueError("a key is repeated")
    return fields


def _finite(number: str) -> float:
    if not math.isfinite(value := float(number)):
        raise ValueError("a number is not finite")
    return value
