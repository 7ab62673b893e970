"""The lines of notes, and the decisions, that a change calls into question."""

from msgspec import Struct

from muniment.engine.answers import line_span
from muniment.engine.context import Context
from muniment.features.code.nodes import Node
from muniment.features.decisions.approved import naming_of, namings
from muniment.features.decisions.governing import Governing, governing, references_to
from muniment.features.decisions.standing import NoteFacts, Standing
from muniment.features.drift.judging import survey_notes
from muniment.features.drift.missing import is_meant
from muniment.features.drift.notes import Notes, notes_that_can_drift
from muniment.features.history.revisions import Comparison
from muniment.graph.catalog import File
from muniment.ingest.drift.results import Absent
from muniment.shared.history import Change, State
from muniment.shared.links import Predicate


class ToRevisit(Struct, omit_defaults=True):
    source: str
    lines: str
    symbol: str
    reason: str
    """What happened to the symbol."""
    decision: str | None = None
    """The title, if it is a decision."""
    edited: bool = False
    """The same change already edits this section."""


_RANKS = ("removed", "renamed", "moved", "signature", "changed", "added")


def notes_to_revisit(
    context: Context, comparison: Comparison, changes: list[Change], telling: list[Change], nodes: dict[State, Node]
) -> list[ToRevisit]:
    """What names something that is gone comes first, then decisions, then the other notes. One line a section."""
    telling = [change for change in telling if change.detail != "annotations"]
    by_node = {nodes[c.new].id: c for c in telling if c.old and c.new and c.new in nodes and c.detail != "moved"}
    changed = [node for node in nodes.values() if node.id in by_node and node.symbol]
    notes = notes_that_can_drift(context) if changes else {}
    found = _naming_what_left(context, notes, changes) + _naming_what_changed(context, notes, changed, by_node)
    listed: dict[object, ToRevisit] = {}
    for note, facts, line, change in found:
        if not facts.tells_of_today(line):
            continue
        section = facts.section_at(line)
        lines = line_span(line, line) if line else line_span(1, facts.sections[-1].end)
        title = facts.title if facts.standing is Standing.RECORD else None
        symbol = (change.old if change.detail in _RANKS[:3] and change.old else change.state).uri
        item = ToRevisit(
            note.place.path, lines, symbol, change.detail, title, _is_new(comparison, note, section.digest)
        )
        listed.setdefault((note, section.start, symbol), item)
    approved = _approved(context, telling, nodes)
    return sorted(
        [*approved, *listed.values()],
        key=lambda each: (each.edited, min(_RANKS.index(each.reason), 3), not each.decision),
    )


def _approved(context: Context, changes: list[Change], nodes: dict[State, Node]) -> list[ToRevisit]:
    by_name, found = namings(context), []
    for change in changes:
        if (old := change.old) is None or old.name not in by_name or change.detail == "moved":
            continue
        if change.new in nodes and change.new and change.detail != "renamed":
            naming = [each for each, is_sure in naming_of(context, nodes[change.new]) if is_sure]
        else:
            naming = [each for each in by_name[old.name] if is_meant(old, Absent(0, "", each.name))]
        found += [
            ToRevisit(fact.uri, line_span(mention.line, mention.line), old.uri, change.detail, fact.title)
            for fact, mention in naming
        ]
    return found


_Tie = tuple[File, NoteFacts, int, Change]


def _naming_what_left(context: Context, notes: Notes, changes: list[Change]) -> list[_Tie]:
    left: dict[str, list[Change]] = {}
    for change in changes:
        if change.old and (change.new is None or change.new.identity != change.old.identity):
            left.setdefault(change.old.name, []).append(change)
    if not left:
        return []
    return [
        (*notes[survey.note], absent.line, change)
        for survey in survey_notes(context.vault, sorted(notes), sorted(left))
        for absent in survey.absent
        for change in left.get(absent.name.rpartition("/" if absent.is_file else ".")[2], ())
        if change.old and is_meant(change.old, absent)
    ]


def _naming_what_changed(context: Context, notes: Notes, nodes: list[Node], changes: dict[int, Change]) -> list[_Tie]:
    decisions: dict[int, list[Governing]] = governing(context, nodes)
    ties = [
        (each.reference.note, each.facts, each.reference.line, changes[id])
        for id, of_node in decisions.items()
        for each in of_node
        if each.reference.predicate is Predicate.DOCUMENTS and each.reference.note.id in notes
    ]
    # That gave the best line of each note. The other sections that name the symbol need reading too.
    known = {note: facts for note, facts, _, _ in ties}
    return ties + [
        (each.note, known[each.note], each.line, changes[id])
        for id, references in references_to(context, nodes).items()
        for each in references
        if each.note in known and each.predicate is Predicate.DOCUMENTS and not each.via
    ]


def _is_new(comparison: Comparison, note: File, digest: int) -> bool:
    if note.place not in comparison.baseline.old:
        return False
    old = comparison.old.get(note.place)
    return not (old and old.outline.note and any(section.digest == digest for section in old.outline.note.sections))
