"""Ranked passages as callers get them: quoted, cited, and for code with its symbol and the decisions that govern it."""

from collections.abc import Sequence

from muniment.engine.answers import line_span
from muniment.engine.context import Context
from muniment.features.code.nodes import Node
from muniment.features.decisions.governing import decisions_of_each
from muniment.features.library.documents import Shelf
from muniment.features.search.candidates import Candidate
from muniment.features.search.rank_code import named_symbols
from muniment.features.search.schemas import Cited, CitedCode
from muniment.shared.links import symbol_id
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
            source_id=(has_several_roots and candidate.document.place.source) or None,
        )
        for candidate in ranked
    ]


def cite_code(context: Context, ranked: Sequence[Candidate], confidence: float) -> list[CitedCode]:
    keys = context.vault.store.keys
    symbols = list(map(_symbol_of, ranked))
    nodes = [
        Node(keys.node(file.place, symbol.key), file, symbol)
        if symbol and (file := context.file(each.document.id))
        else None
        for each, symbol in zip(ranked, symbols, strict=True)
    ]
    decisions = decisions_of_each(context, [node for node in nodes if node])
    return [
        CitedCode(
            **{name: getattr(cited, name) for name in cited.__struct_fields__},
            kind="note" if candidate.document.shelf is Shelf.NOTES else "code",
            symbol=symbol_id(candidate.document.place, symbol.key) if symbol else None,
            span=line_span(symbol.start, symbol.end) if symbol else None,
            decisions=decisions[node.id][:MOST_DECISIONS] if node else [],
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
