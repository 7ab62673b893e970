"""Measure how well the best passages answer a question.

Matching words show that a vault is about the question's subject. What shows that it lacks the answer is a reranker
that finds no passage better than the rest, a name that the best passage does not hold, and matches that lie scattered.
"""

import math
from statistics import fmean

from muniment.features.library.documents import UNFILED
from muniment.features.search.candidates import Candidate, Meanings
from muniment.features.search.question import Question, Word
from muniment.features.search.rank_code import definition_match, name_match, symbol_match
from muniment.features.search.rank_notes import RERANKED

Evidence = dict[str, float]
JUDGED = 5
LEADING = 3
RIVALS = 10
# A long question that is well matched is no surer for being longer still.
MOST_MATCHED_WEIGHT = 5.0
MOST_COUNTED_WORDS = 8
# What a reranker gives to a text that has nothing to do with the question.
UNRELATED_SCORE = -11.0


def measure_notes(question: Question, ranked: list[Candidate], meanings: Meanings | None) -> Evidence:
    best = ranked[:JUDGED]
    coverage = max(candidate.coverage for candidate in best)
    keyword_scores = sorted((candidate.keyword_score for candidate in ranked), reverse=True) + [0] * RIVALS
    evidence = {
        "coverage": coverage,
        "matched": min(coverage * question.weight, MOST_MATCHED_WEIGHT),
        "closeness": max(candidate.closeness for candidate in best),
        "missing_name": max((word.weight for word in missing_words(ranked[0]) if word.is_name), default=0),
        "keyword_lead": coverage * (1 - keyword_scores[RIVALS - 1] / keyword_scores[0]) if keyword_scores[0] else 0,
        "concentration": _concentration(ranked, question.passage_count),
    }
    if scores := [candidate.reranker_score for candidate in ranked if candidate.reranker_score is not None]:
        evidence["reranker_best"] = max(scores)
        evidence["reranker_mean"] = fmean(scores + [UNRELATED_SCORE] * (RERANKED - len(scores)))
    # To an English model, all texts in another language are alike.
    is_comparable = meanings and meanings.is_of_default_model and question.language == "english"
    if meanings and is_comparable and any(candidate.meaning_score == 1 for candidate in best):
        evidence["nearest_cosine"] = meanings.nearest[0].cosine
    return evidence


def measure_code(question: Question, ranked: list[Candidate], meanings: Meanings | None) -> Evidence:
    best = ranked[:JUDGED]
    defined = max(map(definition_match, best))
    # A fact or a commit has no vector, and may well speak of a name that is no longer defined.
    is_filed = ranked[0].document.corpus not in UNFILED
    is_undefined = (
        question.identifiers and not defined and (is_filed or any(w.is_name for w in missing_words(ranked[0])))
    )
    held = {term for candidate in best for term in candidate.terms}
    evidence = {
        "coverage": ranked[0].coverage,
        "length": math.log(1 + min(len(question.words), MOST_COUNTED_WORDS)),
        "missing_word": max((word.weight for word in missing_words(ranked[0])), default=0),
        "unheld_word": max((word.weight for word in question.words if not word.is_in(held)), default=0),
        "closeness": max(candidate.closeness for candidate in best),
        "defined": defined,
        "undefined": float(bool(is_undefined)),
        "file_name": max(name_match(question, candidate.document.name) for candidate in best),
        "symbol_name": max(map(symbol_match, best)),
    }
    is_comparable = is_filed and meanings and meanings.nearest and meanings.is_of_default_model
    if meanings and is_comparable and (first := _cosine_of(ranked[0], meanings)) is not None:
        evidence["cosine"] = max(first, *(each.cosine or first for each in ranked[:LEADING]))
    return evidence


def unknown_words(question: Question) -> list[Word]:
    return [word for word in question.words if not word.frequency]


def missing_words(candidate: Candidate) -> list[Word]:
    return [word for word in candidate.question.words if not word.is_in(candidate.terms)]


def _cosine_of(candidate: Candidate, meanings: Meanings) -> float | None:
    """A passage that has a vector, and is not among the nearest, is at best as near as the last of those."""
    id = candidate.document.id
    is_far = candidate.cosine is None and id not in meanings.lacking and not meanings.is_summarised(id)
    return meanings.nearest[-1].cosine if is_far else candidate.cosine


def _concentration(ranked: list[Candidate], passage_count: int) -> float:
    """How many of the best passages lie in the first one's document, beyond what its size would explain."""
    document = ranked[0].document
    share = sum(candidate.document is document for candidate in ranked[:RIVALS]) / RIVALS
    return max(share - len(document.passages) / max(passage_count, 1), 0)
