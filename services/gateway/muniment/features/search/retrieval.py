"""From a question to ranked passages and the evidence for a verdict. Storage and models lie behind `Helpers`."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol

from muniment.features.library.documents import Corpus, Document
from muniment.features.library.library import View
from muniment.features.search.candidates import Candidate, Meanings
from muniment.features.search.evidence import Evidence, measure_code, measure_notes
from muniment.features.search.question import Question, read_question
from muniment.features.search.rank_code import rank_code
from muniment.features.search.rank_notes import rank_notes
from muniment.features.search.verdict import NOTHING_FOUND, Verdict, judge

NOTE_CORPORA = (Corpus.NOTES, Corpus.TEXT)
CODE_CORPORA = (Corpus.CODE, Corpus.NOTES, Corpus.TEXT)


class Helpers(Protocol):
    """The models. Each gives None when it cannot help, and search goes on without it."""

    def meanings(self, question: Question, view: View) -> Meanings | None: ...

    def rerank(self, question: Question, texts: Iterable[str]) -> Sequence[float] | None: ...


class Findings(NamedTuple):
    kind: str
    question: Question
    ranked: list[Candidate]
    evidence: Evidence

    @property
    def verdict(self) -> Verdict:
        return judge(self.kind, self.evidence) if self.ranked else NOTHING_FOUND


def search_notes(text: str, view: View, helpers: Helpers, facts: Sequence[Document] = ()) -> Findings:
    question = read_question(text, view, facts)
    ranked = rank_notes(question, view, facts, helpers.meanings(question, view), helpers.rerank)
    return Findings("notes", question, ranked, measure_notes(question, ranked) if ranked else {})


def search_code(text: str, view: View, helpers: Helpers, unfiled: Sequence[Document] = ()) -> Findings:
    question = read_question(text, view, unfiled)
    meanings = helpers.meanings(question, view)
    ranked = rank_code(question, view, unfiled, meanings)
    return Findings("code", question, ranked, measure_code(question, ranked, meanings) if ranked else {})
