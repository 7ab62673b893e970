"""From a question to ranked passages and the evidence for a verdict. Storage and models lie behind `Helpers`."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, Protocol

from muniment.embed.formats import Reading
from muniment.features.library.documents import Corpus, Document
from muniment.features.library.views import PassageRef, View
from muniment.features.search.candidates import Candidate, Meanings
from muniment.features.search.evidence import JUDGED, Evidence, measure_code, measure_notes
from muniment.features.search.literals import Literal, Resolve, read_literals, unheld_names, with_holders
from muniment.features.search.missing_modules import doubt_of_missing_module
from muniment.features.search.question import Question, read_question
from muniment.features.search.rank_code import Calls, rank_code, with_own_meaning
from muniment.features.search.rank_notes import rank_notes
from muniment.features.search.reading import is_readable, read_best, with_answers_first
from muniment.features.search.verdict import NOTHING_FOUND, Limits, Verdict, judge

NOTE_CORPORA = (Corpus.NOTES, Corpus.TEXT)
CODE_CORPORA = (Corpus.CODE, Corpus.NOTES, Corpus.TEXT)
# Below this confidence nothing that the reader finds would make an answer grounded.
READ_FROM = 0.5


class Helpers(Protocol):
    """The models. Each gives None when it cannot help, and search goes on without it."""

    def meanings(self, question: Question, view: View) -> Meanings | None: ...

    def cosines(self, question: Question, refs: Sequence[PassageRef]) -> Sequence[float] | None: ...

    def rerank(self, question: Question, texts: Iterable[str]) -> Sequence[float] | None: ...

    def read(self, question: Question, texts: Sequence[str]) -> Sequence[Reading] | None: ...


class Findings(NamedTuple):
    kind: str
    question: Question
    ranked: list[Candidate]
    evidence: Evidence
    limits: Limits
    readings: Mapping[Candidate, Reading] = {}

    @property
    def verdict(self) -> Verdict:
        return self.limits.applied_to(judge(self.kind, self.evidence)) if self.ranked else NOTHING_FOUND


def search_notes(text: str, view: View, helpers: Helpers, facts: Sequence[Document] = ()) -> Findings:
    question, literals = read_question(text, view, facts), read_literals(text)
    meanings = helpers.meanings(question, view)
    ranked = with_holders(question, rank_notes(question, view, facts, meanings, helpers.rerank), view, literals)
    evidence = measure_notes(question, ranked, meanings) if ranked else {}
    readings = {}
    if "reranker_best" in evidence and is_readable(question, ranked[0]):
        evidence["readable"] = 1
        if judge("notes", evidence).confidence >= READ_FROM and (readings := read_best(question, ranked, helpers.read)):
            evidence["reader_margin"] = max(reading.margin for reading in readings.values())
            ranked = with_answers_first(ranked, readings)
    return Findings("notes", question, ranked, evidence, _limits(question, literals, ranked), readings)


def search_code(
    text: str,
    view: View,
    helpers: Helpers,
    calls: Calls,
    unfiled: Sequence[Document] = (),
    resolve: Resolve | None = None,
) -> Findings:
    question, literals = read_question(text, view, unfiled), read_literals(text, resolve)
    meanings = helpers.meanings(question, view)
    ranked = rank_code(question, view, unfiled, meanings, calls)
    if meanings:
        ranked = with_own_meaning(question, ranked, meanings, helpers.cosines)
    ranked = with_holders(question, ranked, view, literals)
    evidence = measure_code(question, ranked, meanings) if ranked else {}
    if any(literal.resolved for literal in literals):
        evidence |= {"defined": 1, "undefined": 0}  # A handler is to its route what a definition is to its name.
    limits = _limits(question, literals, ranked)._replace(
        doubt=doubt_of_missing_module(question, ranked[:JUDGED], view)
    )
    return Findings("code", question, ranked, evidence, limits)


def _limits(question: Question, literals: list[Literal], ranked: list[Candidate]) -> Limits:
    best = ranked[:JUDGED]
    holds_literal = any(literal.is_in(candidate.ref) for literal in literals for candidate in best)
    return Limits(unheld_names(question, literals, best), holds_literal)
