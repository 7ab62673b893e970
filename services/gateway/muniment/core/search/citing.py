"""Ranked passages as callers get them: quoted, cited, and for code with its symbol and the decisions that govern it."""

from collections.abc import Sequence

from muniment.core.answers import line_span
from muniment.core.context import Context
from muniment.core.search.candidates import Candidate
from muniment.core.search.documents import Shelf
from muniment.core.search.library import Library
from muniment.core.search.rank_code import named_symbols
from muniment.core.search.schemas import Cited, CitedCode, Governing
from muniment.shared.links import Predicate, symbol_id
from muniment.shared.outline import Symbol

MOST_DECISIONS = 3


def cite(context: Context, ranked: Sequence[Candidate], confidence: float) -> list[Cited]:
    has_several_roots = len(context.vault.indexer.roots) > 1
    return [
        Cited(
            text=candidate.passage.text,
            source=candidate.document.place.path,
            lines=line_span(candidate.passage.start, candidate.passage.end),
            relevance=round(confidence * candidate.score / (ranked[0].score or 1), 3),
            provenance_anchor=candidate.document.anchor,
            ingested_at=candidate.document.recorded_at,
            root=(has_several_roots and candidate.document.place.source) or None,
        )
        for candidate in ranked
    ]


def cite_code(context: Context, library: Library, ranked: Sequence[Candidate], confidence: float) -> list[CitedCode]:
    keys = context.vault.store.keys
    symbols = list(map(_symbol_of, ranked))
    nodes = [
        keys.node(each.document.place, symbol.key) if symbol else 0
        for each, symbol in zip(ranked, symbols, strict=True)
    ]
    decisions = _decisions(context, library, nodes)
    return [
        CitedCode(
            **{name: getattr(cited, name) for name in cited.__struct_fields__},
            kind="note" if candidate.document.shelf is Shelf.NOTES else "code",
            symbol=symbol_id(candidate.document.place, symbol.key) if symbol else None,
            span=line_span(symbol.start, symbol.end) if symbol else None,
            decisions=decisions.get(node, [])[:MOST_DECISIONS],
        )
        for cited, candidate, symbol, node in zip(
            cite(context, ranked, confidence), ranked, symbols, nodes, strict=True
        )
    ]


def _symbol_of(candidate: Candidate) -> Symbol | None:
    """The symbol that the question names, or else the one that the passage lies in."""
    defined = (symbol for symbols in candidate.document.definitions.values() for symbol in symbols)
    around = (symbol for symbol in defined if symbol.key == candidate.passage.symbol_key)
    return next(iter(named_symbols(candidate)), None) or next(around, None)


def _decisions(context: Context, library: Library, nodes: list[int]) -> dict[int, list[Governing]]:
    """The first mention in each note, proven ones first."""
    edges = context.vault.store.edges.into(nodes, (Predicate.DOCUMENTS, Predicate.DOCUMENTS_UNCERTAIN))
    notes = [(edge, note) for edge in edges if context.file(edge.file) and (note := library.documents.get(edge.file))]
    found: dict[int, dict[int, Governing]] = {}
    for edge, note in sorted(notes, key=lambda pair: (pair[0].predicate, pair[1].place, pair[0].line)):
        lines, label = line_span(edge.line, edge.line), Predicate(edge.predicate).label
        governing = Governing(note.place.path, lines, note.title or note.name, label)
        found.setdefault(edge.target, {}).setdefault(note.id, governing)
    return {node: list(of_node.values()) for node, of_node in found.items()}
