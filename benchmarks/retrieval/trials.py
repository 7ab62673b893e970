"""Ask each question of its whole vault, and again of a vault of three files."""

import random
from collections.abc import Iterator
from typing import NamedTuple

from benchmarks.retrieval.question_sets import LabelledQuestion, QuestionSet
from muniment.features.library.documents import Document
from muniment.features.library.library import Library
from muniment.features.search.evidence import Evidence
from muniment.features.search.retrieval import CODE_CORPORA, NOTE_CORPORA, Findings, Helpers, search_code, search_notes
from muniment.features.search.verdict import Limits

SMALL_VAULT_FILES = 3
# Every so-manieth question is also asked of a small vault.
SMALL_VAULT_STEP = 3


class Trial(NamedTuple):
    set: str
    is_small: bool
    question: LabelledQuestion
    evidence: Evidence
    limits: Limits
    ndcg: float
    is_found: bool
    """Whether a right passage is among the first five."""


def run_trials(questions: QuestionSet, helpers: Helpers) -> Iterator[Trial]:
    def ask(question: LabelledQuestion, library: Library) -> Findings:
        if questions.kind == "code":
            return search_code(question.question, library.view(CODE_CORPORA), helpers, questions.calls_between)
        return search_notes(question.question, library.view(NOTE_CORPORA), helpers)

    def trial(question: LabelledQuestion, findings: Findings, is_small: bool) -> Trial:
        ndcg = question.ndcg(findings.ranked) if question.answerable else 0
        is_found = bool(question.ranks(findings.ranked[:5]))
        return Trial(questions.name, is_small, question, findings.evidence, findings.limits, ndcg, is_found)

    whole = _library(questions.documents)
    for number, question in enumerate(questions.questions):
        findings = ask(question, whole)
        yield trial(question, findings, False)
        if number % SMALL_VAULT_STEP == 0:
            yield trial(question, ask(question, _library(_few(questions, question, findings))), True)


def _few(questions: QuestionSet, question: LabelledQuestion, findings: Findings) -> list[Document]:
    """The files with the answer or, where there is none, the one that came closest. Others fill up at random."""
    sources = {label.source for label in question.relevant}
    chosen = [document for document in questions.documents if document.place.path in sources]
    chosen = chosen or [candidate.document for candidate in findings.ranked[:1]]
    fillers = random.Random(question.question).sample(
        questions.documents, min(SMALL_VAULT_FILES, len(questions.documents))
    )
    return list(dict.fromkeys(chosen + fillers))[:SMALL_VAULT_FILES]


def _library(documents: list[Document]) -> Library:
    library = Library()
    library.update(documents)
    return library
