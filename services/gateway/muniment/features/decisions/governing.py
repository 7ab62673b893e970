"""The notes that govern a symbol, best first: decision records, then other notes, then what was superseded."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from muniment.engine.answers import line_span
from muniment.engine.context import Context
from muniment.engine.snapshot import Snapshot
from muniment.engine.views import view
from muniment.features.code.nodes import Node
from muniment.features.decisions.approved import Naming, naming_of
from muniment.features.decisions.standing import NoteFacts, Standing, note_facts
from muniment.graph.catalog import File
from muniment.ingest.notes.genres import Genres, genres_of
from muniment.shared.links import Predicate

_PREDICATES = {int(predicate): predicate for predicate in Predicate}
_CERTAIN = Predicate.DOCUMENTS.label
_RELATED = 3
_NEAREST_PASSAGES = 12


class Decision(Struct, omit_defaults=True):
    source: str
    lines: str
    title: str
    predicate: str
    is_record: bool = False
    """It is a decision record, and not just a note."""
    status: str = ""
    superseded_by: str = ""
    via: str = ""
    """The class, the file or the member that it names, where it does not name the symbol itself."""
    source_id: str = ""


class Reference(NamedTuple):
    """One way in which a note is tied to a symbol."""

    note: File
    line: int
    """0 where a comment in the code points at the whole note."""
    predicate: Predicate
    via: str = ""
    cosine: float = 0


class Governing(NamedTuple):
    reference: Reference
    facts: NoteFacts

    def shown(self, snapshot: Snapshot) -> Decision:
        (note, line, predicate, via, _), facts = self
        lines = line_span(line, line) if line else line_span(1, facts.sections[-1].end)
        is_record = facts.standing is Standing.RECORD
        standing = is_record, facts.status, facts.superseded_by
        return Decision(
            note.place.path, lines, facts.title, predicate.label, *standing, via, snapshot.source_id(note.place)
        )


@view
def _answers(_: Snapshot, _genres: Genres) -> dict[int, list[Governing]]:
    """Filled as they are asked for, since impact and search ask about the same symbols again and again."""
    return {}


def decisions_of(context: Context, node: Node, parts: Sequence[Node] = ()) -> list[Decision]:
    """Those of its `parts`, such as a file's functions, follow its own. Each note or approved decision comes once.

    If nothing names any of them for certain, the notes that are near the symbol in meaning follow, as `code/relates`.
    """
    of_each = decisions_of_each(context, [node, *parts])
    of_parts = [
        replace(each, via=each.via or part.symbol.qualified_name)
        for part in parts
        if part.symbol
        for each in of_each[part.id]
    ]
    of_parts.sort(key=lambda each: (each.predicate != _CERTAIN, bool(each.superseded_by), not each.is_record))
    found: dict[tuple[str, str], Decision] = {}
    for each in of_each[node.id] + of_parts:
        found.setdefault((each.source_id, each.source), each)
    if any(each.predicate == _CERTAIN for each in found.values()):
        return list(found.values())
    near = [each.shown(context.snapshot) for each in _ranked(context, _related(context, node))]
    return [*found.values(), *[each for each in near if (each.source_id, each.source) not in found][:_RELATED]]


def decisions_of_each(context: Context, nodes: Collection[Node]) -> dict[int, list[Decision]]:
    """What the owner has approved outranks any note."""
    notes, found = governing(context, nodes), {}
    for node in nodes:
        approved = naming_of(context, node)
        sure, unsure = ([as_decision(*each) for each in approved if each[1] == wanted] for wanted in (True, False))
        found[node.id] = sure + [each.shown(context.snapshot) for each in notes[node.id]] + unsure
    return found


def as_decision(naming: Naming, is_sure: bool) -> Decision:
    predicate = Predicate.DOCUMENTS if is_sure else Predicate.DOCUMENTS_UNCERTAIN
    lines = line_span(naming.mention.line, naming.mention.line)
    return Decision(naming.fact.uri, lines, naming.fact.title, predicate.label, is_record=True, status="approved")


def _related(context: Context, node: Node) -> list[Reference]:
    if node.symbol is None or not context.vault.wants_vectors:
        return []
    from muniment.features.library.documents import Corpus  # Without vectors, none of this is loaded.
    from muniment.features.library.nearness import Nearness

    nearness = Nearness(context.vault, context.snapshot)
    cosines = nearness.nearest(node.file.id, Corpus.NOTES, _NEAREST_PASSAGES, node.symbol.key)
    return [
        Reference(note, document.passages[position].start, Predicate.RELATES, cosine=cosine)
        for (document, position), cosine in cosines.items()
        if cosine >= nearness.related_cosine and (note := context.file(document.id))
    ]


def governing(context: Context, nodes: Collection[Node]) -> dict[int, list[Governing]]:
    """For each node, one entry for each note that names it, or that a comment on it points at."""
    answers = _answers(context.snapshot, genres_of(context.vault.folder))
    if unknown := [node for node in nodes if node.id not in answers]:
        answers.update({id: _ranked(context, each) for id, each in references_to(context, unknown).items()})
    return {node.id: answers[node.id] for node in nodes}


def references_to(context: Context, nodes: Collection[Node]) -> dict[int, list[Reference]]:
    """A decision about a class or a file binds what is in it. A page that merely mentions them does not."""
    holders = {node.id: _holders(context, node) for node in nodes}
    ties: dict[int, list[tuple[int, int, int]]] = {id: [] for of_node in holders.values() for id in of_node}
    for file, source, _, target, line, predicate, _ in context.vault.store.edges.documenting(ties):
        if predicate == Predicate.DOCUMENTED_BY:
            ties[source].append((target, 0, Predicate.DOCUMENTS))
        else:
            ties[target].append((file, line, predicate))
    files = (context.file(id) for id in {id for of_holder in ties.values() for id, _, _ in of_holder})
    notes = {file.id: file for file in files if file}
    facts = note_facts(context.vault, notes.values())
    records = {note.id for note, each in facts.items() if each.standing is Standing.RECORD}
    return {
        id: [
            Reference(notes[note], line, _PREDICATES[predicate], via)
            for holder, via in of_node.items()
            for note, line, predicate in ties[holder]
            if note in notes and (not via or not line or (note in records and predicate == Predicate.DOCUMENTS))
        ]
        for id, of_node in holders.items()
    }


def _holders(context: Context, node: Node) -> dict[int, str]:
    """The node, its class and its file, each with the name that `via` gives it."""
    holders = {node.file.id: node.file.place.path}
    if node.symbol and (owner := node.symbol.qualified_name.rpartition(".")[0]):
        kinds = ("class", "struct", "interface", "trait", "enum")
        holders |= {context.home.keys.node(node.file.place, f"{kind}:{owner}"): owner for kind in kinds}
    return holders | {node.id: ""}


def _ranked(context: Context, references: list[Reference]) -> list[Governing]:
    by_note: dict[int, list[Reference]] = {}
    for reference in references:
        by_note.setdefault(reference.note.id, []).append(reference)
    found = []
    for note, facts in facts_of(context, [of_note[0].note for of_note in by_note.values()]).items():
        current = (each for each in by_note[note.id] if not facts.tells_of_the_past(each.line))
        if best := min(
            current, key=lambda each: (each.predicate, bool(each.via), -each.cosine, each.line), default=None
        ):
            found.append(Governing(best, facts))
    return sorted((each for each in found if each.facts.standing is not Standing.HISTORICAL), key=_rank)


def _rank(each: Governing) -> tuple[object, ...]:
    (note, line, predicate, via, cosine), facts = each
    is_retired = facts.standing is Standing.RETIRED
    newest_first = -facts.dated.end if facts.dated else 0
    return is_retired, predicate, facts.standing, bool(via), bool(line), -cosine, newest_first, note.place, line


def facts_of(context: Context, notes: Collection[File]) -> dict[File, NoteFacts]:
    """A record is also superseded when only its successor says so."""
    facts = note_facts(context.vault, notes)
    records = {note.id: note for note, each in facts.items() if each.standing is Standing.RECORD}
    links = context.vault.store.edges.links_into(records) if records else []
    linking = {edge: note for edge in links if (note := context.file(edge.file))}
    successors = note_facts(context.vault, set(linking.values()))
    for edge, note in linking.items():
        if (later := successors.get(note)) and edge.line in later.superseding_lines and not later.is_tentative:
            old = records[edge.target]
            facts[old] = facts[old]._replace(
                standing=Standing.RETIRED,
                status="superseded",
                superseded_by=later.title,
                why_skipped="a later record supersedes it",
            )
    return facts
