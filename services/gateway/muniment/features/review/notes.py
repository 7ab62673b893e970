"""The lines of notes, and the decisions, that a change calls into question."""

from msgspec import Struct

from muniment.engine.answers import line_span
from muniment.engine.context import Context
from muniment.features.code.nodes import Node
from muniment.features.decisions.approved import naming_of, namings
from muniment.features.decisions.governing import Governing, governing, references_to
from muniment.features.decisions.standing import NoteFacts, Standing
from muniment.features.drift.departed import Departed
from muniment.features.drift.notes import Notes, all_notes, references_in
from muniment.features.drift.references import Reference
from muniment.features.drift.usage import Usage
from muniment.features.history.revisions import Comparison
from muniment.features.mentions.texts import Texts
from muniment.graph.catalog import File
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
    source_id: str = ""


MOST_NOTES_ALL_READ = 1000
_RANKS = ("removed", "renamed", "moved", "signature", "changed", "added")


def notes_to_revisit(
    context: Context, comparison: Comparison, changes: list[Change], telling: list[Change], nodes: dict[State, Node]
) -> list[ToRevisit]:
    """What names something that is gone comes first, then decisions, then the other notes. One line a section."""
    telling = [change for change in telling if change.detail != "annotations"]
    by_node = {nodes[c.new].id: c for c in telling if c.old and c.new and c.new in nodes and c.detail != "moved"}
    changed = [node for node in nodes.values() if node.id in by_node and node.symbol]
    notes = all_notes(context) if changes else {}
    usage = Usage(context)
    found = _naming_or_calling(context, notes, changes, usage) + _naming_what_changed(context, notes, changed, by_node)
    listed: dict[object, ToRevisit] = {}
    for note, facts, line, change in found:
        if not facts.tells_of_today(line):
            continue
        section = facts.section_at(line)
        lines = line_span(line, line) if line else line_span(1, facts.sections[-1].end)
        title = facts.title if facts.standing is Standing.RECORD else None
        symbol = (change.old if change.detail in _RANKS[:3] and change.old else change.state).uri
        is_edited, root = _is_new(comparison, note, section.digest), context.snapshot.source_id(note.place)
        item = ToRevisit(note.place.path, lines, symbol, change.detail, title, is_edited, root)
        listed.setdefault((note, section.start, symbol), item)
    approved = _approved(context, telling, nodes, usage)
    return sorted(
        [*approved, *listed.values()],
        key=lambda each: (each.edited, min(_RANKS.index(each.reason), 3), not each.decision),
    )


def _approved(context: Context, changes: list[Change], nodes: dict[State, Node], usage: Usage) -> list[ToRevisit]:
    by_name, found = namings(context), []
    for change in changes:
        if (old := change.old) is None or old.name not in by_name or change.detail == "moved":
            continue
        if change.new in nodes and change.new and change.detail != "renamed":
            naming = [each for each, is_sure in naming_of(context, nodes[change.new]) if is_sure]
        else:
            naming = [
                each
                for each in by_name[old.name]
                if Departed([old]).lost(Reference(each.mention, each.name, [], [each.reading]), usage)
            ]
        found += [
            ToRevisit(fact.uri, line_span(mention.line, mention.line), old.uri, change.detail, fact.title)
            for fact, mention in naming
        ]
    return found


_Tie = tuple[File, NoteFacts, int, Change]


def _naming_or_calling(context: Context, notes: Notes, changes: list[Change], usage: Usage) -> list[_Tie]:
    """The mentions of what has gone, and the samples that use what must now be called in another way."""
    left = {c.old: c for c in changes if c.old and (c.new is None or c.new.identity != c.old.identity)}
    resigned = {c.new.identity: c for c in changes if c.new and c.detail == "signature"}
    departed, found = Departed(left), []
    if not (left or resigned):
        return []
    # A constructor is called by the name of its type.
    called = {name for change in resigned.values() for name in change.state.qualified_name.split(".")[-2:]}
    notes = _worth_reading(context, notes, called.union(departed.by_name))
    for note, _, reference in references_in(context, notes, departed.by_name, set(resigned)):
        causes = [left[state] for state in departed.lost(reference, usage)]
        causes += [resigned[target] for target in reference.targets if reference.call and target in resigned]
        found += [(note, notes[note], reference.mention.line, change) for change in causes]
    return found


def _worth_reading(context: Context, notes: Notes, names: set[str]) -> Notes:
    """Linking the samples of thousands of notes takes minutes. Of fewer all are read, since one may use an alias."""
    ids = Texts(context, len(names)).notes_that_may_hold(names) if len(notes) > MOST_NOTES_ALL_READ else None
    return {note: facts for note, facts in notes.items() if ids is None or note.id in ids}


def _naming_what_changed(context: Context, notes: Notes, nodes: list[Node], changes: dict[int, Change]) -> list[_Tie]:
    decisions: dict[int, list[Governing]] = governing(context, nodes)
    ties = [
        (each.reference.note, each.facts, each.reference.line, changes[id])
        for id, of_node in decisions.items()
        for each in of_node
        if each.reference.predicate is Predicate.DOCUMENTS and not each.facts.why_skipped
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
