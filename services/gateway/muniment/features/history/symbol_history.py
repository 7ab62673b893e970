"""The answer of `code_history`: a symbol's events and the decision behind the newest, or what changed in a folder."""

import posixpath
import re
import unicodedata
from collections.abc import Callable

from msgspec import UNSET, Struct, UnsetType
from msgspec.structs import asdict

from muniment.engine.answers import fitting, offset_of, page
from muniment.engine.context import Context, IndexState
from muniment.engine.naming import in_folder
from muniment.features.code.find import find_symbols, find_target, name_parts
from muniment.features.code.nodes import Node
from muniment.features.decisions.approved import naming_of
from muniment.features.decisions.governing import Decision, Governing, as_decision, governing
from muniment.features.decisions.standing import Standing
from muniment.features.history.checkouts import find_checkouts
from muniment.features.history.events import HistoryEvent, events_of, identity_of
from muniment.features.history.folder_history import Changed, changes_in
from muniment.features.history.moments import Identity, Moment
from muniment.features.history.past import WAIT_SECONDS, current_timeline, place_filter
from muniment.features.history.since import later_than
from muniment.features.history.timeline import Timeline
from muniment.ingest.code.catalog import is_test_path
from muniment.shared.errors import BadInput
from muniment.shared.links import Place, Predicate, symbol_id

_ENVELOPE_BYTES = 2000
_CHANGES_BYTES = 8000
_CHOICES_SHOWN = 5
_CITED, _SAME_COMMIT, _APPROVED, _RECORD, _NOTE, _GUESSED = range(6)
_RECORD_NUMBER = re.compile(r"(?:adr|rfc)?[-_ ]?0*(\d{1,4})[-_ .](?!\d\d-)", re.IGNORECASE)


class GoverningDecision(Decision, kw_only=True, omit_defaults=True):
    evidence: str
    """Why this one was picked."""
    provenance_anchor: str


class SymbolHistory(Struct):
    target: str
    exists: bool
    events: list[HistoryEvent]
    governing_decision: GoverningDecision | None
    total: int
    cursor: str | None
    """Leads to older events."""
    limits: list[str]
    index: IndexState
    changed: list[Changed] | UnsetType = UNSET
    """For a folder, or a file with `since`, in place of `events`."""


def history_of(context: Context, target: str, since: str, cursor: str) -> SymbolHistory:
    skipped = offset_of(cursor)
    timeline = current_timeline(context.vault) if context.catch_up(WAIT_SECONDS) else None
    is_folder = _is_folder(context, timeline, target)
    node = None if is_folder else find_target(context, target)
    if timeline and is_folder:
        return _by_symbol(context, timeline, target, in_folder(context, target), since, cursor)
    if timeline and since and node and not node.symbol:
        return _by_symbol(context, timeline, node.uri, node.file.place.__eq__, since, cursor)
    identity = identity_of(node) if node else timeline and _removed(context, timeline, target)
    if timeline is None or not identity:
        limits = timeline.limits if timeline else ["The vault is still being indexed, so its history was not read yet."]
        return SymbolHistory(target[:200], False, [], None, 0, None, limits, context.index_state())
    events = events_of(context, timeline, identity, is_recent=later_than(context.vault, timeline, since))
    shown = fitting(events[::-1][skipped:], context.settings.max_answer_bytes - _ENVELOPE_BYTES)
    end = skipped + len(shown)
    return SymbolHistory(
        symbol_id(*identity),
        node is not None,
        shown[::-1],
        _behind_newest_change(context, timeline, node) if node else None,
        len(events),
        str(end) if end < len(events) else None,
        timeline.limits + _outside_git(context, timeline, identity[0], events),
        context.index_state(),
    )


def _is_folder(context: Context, timeline: Timeline | None, target: str) -> bool:
    """One that holds a file, or once did. A bare word is a symbol's name first."""
    if target.startswith("sym://") or ("/" not in target and find_symbols(context, target)):
        return False
    is_inside, is_visible = in_folder(context, target), place_filter(context)

    def lies_below(place: Place) -> bool:
        return is_inside(Place(place.source, posixpath.dirname(place.path))) and is_visible(place)

    return any(lies_below(file.place) for file in context.files()) or any(
        timeline.events_in(lies_below) if timeline else ()
    )


def _by_symbol(
    context: Context, timeline: Timeline, target: str, is_inside: Callable[[Place], bool], since: str, cursor: str
) -> SymbolHistory:
    changed = changes_in(context, timeline, is_inside, later_than(context.vault, timeline, since))
    shown, next_cursor = page(changed, cursor, min(_CHANGES_BYTES, context.settings.max_answer_bytes))
    limits = timeline.limits
    if not find_checkouts(context.vault):
        limits = [*limits, "No git history was read, so only edits since a file was first indexed are known."]
    exists = any(is_inside(file.place) for file in context.files())
    return SymbolHistory(target, exists, [], None, len(changed), next_cursor, limits, context.index_state(), shown)


def _outside_git(context: Context, timeline: Timeline, place: Place, events: list[HistoryEvent]) -> list[str]:
    if place in timeline.tracked or any(event.imported for event in events):
        return []
    reason = "This file is not committed" if find_checkouts(context.vault) else "No git history was read"
    return [f"{reason}, so its history starts when it was first indexed."]


def _removed(context: Context, timeline: Timeline, target: str) -> Identity | None:
    """The one symbol or file that used to go by this id, name or path."""
    target, is_visible = unicodedata.normalize("NFC", target).removeprefix("./"), place_filter(context)
    parts = name_parts(target.rpartition("@")[0] if re.search(r"@\d+$", target) else target)
    names = {*parts[-1:], target.rpartition("/")[2]}
    departures = sorted((event for name in names for event in timeline.departures(name)), key=lambda e: -e.order)
    states = [old for event in departures if (old := event.change.old) and is_visible(old.place)]
    found = [state for state in states if target in (state.uri, state.place.path if not state.key else None)]
    found = found or [
        state for state in states if state.key and state.qualified_name.split(".")[-len(parts) :] == parts
    ]
    found = [state for state in found if not is_test_path(state.place.path)] or found
    # A symbol that moved before it went has left under several ids. The newest one tells the whole story.
    if len({state.qualified_name for state in found}) > 1:
        choices = ", ".join(list(dict.fromkeys(state.uri for state in found))[:_CHOICES_SHOWN])
        raise BadInput(f"Several removed symbols were named {target}. Pass the id of one, such as: {choices}")
    return found[0].identity if found else None


def _behind_newest_change(context: Context, timeline: Timeline, node: Node) -> GoverningDecision | None:
    lineage = timeline.lineage(identity_of(node))
    change = lineage[0].moment if lineage else timeline.origin(node.file.place, None)
    candidates = [each for each in governing(context, [node])[node.id] if each.facts.standing is not Standing.RETIRED]
    subject = timeline.subject_for(context.caller, change.commit.id if change and change.commit else None) or ""
    weighed = [
        (*_evidence(timeline, each, change, subject), each.shown(context.snapshot), each.reference.note.action.hex())
        for each in candidates
    ]
    weighed += [
        (
            _APPROVED,
            "This is the newest approved decision that names the symbol.",
            as_decision(naming, True),
            naming.fact.anchor,
        )
        for naming, is_sure in naming_of(context, node)
        if is_sure
    ]
    if not weighed:
        return None
    _, evidence, best, anchor = min(weighed, key=lambda entry: entry[0])
    return GoverningDecision(**asdict(best), evidence=evidence, provenance_anchor=anchor)


def _evidence(timeline: Timeline, candidate: Governing, change: Moment | None, subject: str) -> tuple[int, str]:
    """The strength of the tie between a note and a change, lowest first, and the same in words."""
    (note, line, predicate, via, _), facts = candidate
    names = f"names {via or 'the symbol'}" if line else "is cited by a comment in the code"
    if predicate is not Predicate.DOCUMENTS:
        return _GUESSED, "It may name the symbol, and no note does so for certain."
    if _cites(subject, note.place.path):
        return _CITED, f"The commit's subject cites it, and it {names}."
    written = timeline.section_written(note.place, facts.section_at(line).digest) or timeline.first_seen(note.place)
    kind = "decision record" if facts.standing is Standing.RECORD else "note"
    if change and written and written.commit and written.commit == change.commit and not written.commit.is_base:
        return _SAME_COMMIT, f"This {kind} was written in the same commit as the change, and {names}."
    strength = _RECORD if facts.standing is Standing.RECORD else _NOTE
    if change and written and not change.knows_of(written):
        return strength, f"This is the foremost {kind} that {names}, but it is newer than the change."
    return strength, f"This is the foremost {kind} that {names}. Nothing ties it to this very change."


def _cites(subject: str, path: str) -> bool:
    name = path.rpartition("/")[2]
    number = _RECORD_NUMBER.match(name)
    by_number = number and re.search(rf"\b(?:adr|rfc|decision)[-_ #]*0*{number[1]}\b", subject, re.IGNORECASE)
    return bool(by_number) or name in subject
