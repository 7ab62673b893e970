"""Ranked passages as callers get them: quoted, cited, and for code with its symbol and the decisions that govern it."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from msgspec.structs import asdict

from muniment.engine.answers import line_span
from muniment.engine.context import Context
from muniment.features.code.nodes import Node
from muniment.features.decisions.governing import decisions_of_each
from muniment.features.library.documents import Corpus, Document
from muniment.features.library.views import PassageRef
from muniment.features.search.candidates import Candidate
from muniment.features.search.dates import Dates
from muniment.features.search.rank_code import named_symbols
from muniment.features.search.schemas import Cited, CitedCode
from muniment.ingest.passages import numbered_lines
from muniment.shared.links import symbol_id
from muniment.shared.outline import Symbol

MOST_DECISIONS = 3
KINDS = {Corpus.NOTES: "note", Corpus.MEMORY: "fact", Corpus.COMMITS: "commit"}
# A piece of a long function that is shorter than this is quoted with the pieces around it.
STRAY_CHARS = 500


class Citing(NamedTuple):
    context: Context
    confidence: float
    dates: Dates
    property_names: Sequence[str]
    """Those to show."""

    def date_of(self, document: Document) -> str | None:
        day = self.dates.of(document) if document.corpus is Corpus.NOTES else None
        return day.isoformat() if day else None


def cite(citing: Citing, ranked: Sequence[Candidate]) -> list[Cited]:
    has_several_roots = len(citing.context.snapshot.roots) > 1
    return [
        Cited(
            text=candidate.passage.text,
            source=candidate.document.place.path,
            lines=line_span(candidate.passage.start, candidate.passage.end),
            relevance=round(citing.confidence * candidate.score / (ranked[0].score or 1), 3),
            provenance_anchor=candidate.document.anchor,
            ingested_at=candidate.document.recorded_at,
            source_id=(has_several_roots and candidate.document.place.source) or None,
            part=candidate.passage.part or None,
            date=citing.date_of(candidate.document),
            properties={name: candidate.document.properties[name] for name in citing.property_names} or None,
        )
        for candidate in ranked
    ]


def cite_code(citing: Citing, candidates: Iterable[Candidate], count: int) -> list[CitedCode]:
    context = citing.context
    keys = context.vault.store.keys
    quoted = dict(islice(_without_stray_lines(candidates), count))
    ranked = list(quoted)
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
            **asdict(cited) | _quotation(candidate.document, quoted[candidate]),
            kind="code" if candidate.passage.is_code_cell else KINDS.get(candidate.document.corpus, "code"),
            symbol=symbol_id(candidate.document.place, symbol.key) if symbol else None,
            span=line_span(symbol.start, symbol.end) if symbol else None,
            decisions=decisions[node.id][:MOST_DECISIONS] if node else [],
        )
        for cited, candidate, symbol, node in zip(cite(citing, ranked), ranked, symbols, nodes, strict=True)
    ]


def _without_stray_lines(ranked: Iterable[Candidate]) -> Iterator[tuple[Candidate, range]]:
    """Each candidate with the positions of the passages to quote for it. None is quoted twice."""
    quoted: set[PassageRef] = set()
    for candidate in ranked:
        document, position = candidate.ref
        if candidate.ref in quoted:
            continue
        positions = document.whole_definition(position)
        if len(positions) == 1 and len(candidate.passage.text) < STRAY_CHARS:
            positions = document.run_around(position, position - 1, position + 1)
        if any(PassageRef(document, each) in quoted for each in positions):
            positions = range(position, position + 1)
        quoted.update(PassageRef(document, each) for each in positions)
        yield candidate, positions


def _quotation(document: Document, positions: range) -> dict[str, Any]:
    passages = document.passages[positions.start : positions.stop]
    start, end, lines = passages[0].start, passages[-1].end, numbered_lines(passages)
    return {
        "text": "\n".join(lines.get(number, "") for number in range(start, end + 1)),
        "lines": line_span(start, end),
    }


def _symbol_of(candidate: Candidate) -> Symbol | None:
    """The symbol that the question names, or else the one that the passage lies in."""
    defined = (symbol for symbols in candidate.document.definitions.values() for symbol in symbols)
    around = (symbol for symbol in defined if symbol.key == candidate.passage.symbol_key)
    return next(iter(named_symbols(candidate)), None) or next(around, None)
