"""Rank prose: keywords and meaning, then the surroundings of each passage, then a reranker on the best few."""

from collections.abc import Callable, Iterable, Sequence
from statistics import fmean

from muniment.features.library.documents import Document
from muniment.features.library.views import PassageRef, View
from muniment.features.search.candidates import POOL, Candidate, Meanings, best_first, fuse, scored_like
from muniment.features.search.question import Question

Rerank = Callable[[Question, Iterable[str]], Sequence[float] | None]
"""The log-odds that each text answers the question, or None if there is no reranker to ask."""

MEANING_WEIGHT = 0.3
NEIGHBOUR_WEIGHT = 0.08
SURROUNDINGS_WEIGHT = 0.2
SURROUNDINGS = range(-2, 3)
SENTENCE_WEIGHT = 0.3
CLOSENESS_WEIGHT = 0.1
RERANKER_WEIGHT = 0.1
READ = 12
RERANKED = 6


def rank_notes(
    question: Question, view: View, facts: Sequence[Document], meanings: Meanings | None, rerank: Rerank
) -> list[Candidate]:
    keywords = view.refs(view.keywords.search(question.search_terms, POOL))
    keywords |= scored_like(keywords, question, facts)
    ranked = best_first(_lifted_by_neighbours(fuse(question, view, keywords, meanings, MEANING_WEIGHT)))
    for candidate in ranked[:READ]:
        candidate.score += SENTENCE_WEIGHT * candidate.sentence_coverage + CLOSENESS_WEIGHT * candidate.closeness
    ranked = best_first(ranked)
    scores = (ranked and rerank(question, map(Candidate.excerpt, ranked[:RERANKED]))) or ()
    for candidate, score in zip(ranked, scores, strict=False):
        candidate.reranker_score = score
        candidate.score += RERANKER_WEIGHT * (score - min(scores))
    return best_first(ranked)


def _lifted_by_neighbours(candidates: dict[PassageRef, Candidate]) -> list[Candidate]:
    """A topic runs on for a while, so a passage among other matches beats one that stands alone."""
    own = {ref: candidate.score for ref, candidate in candidates.items()}
    for (document, position), candidate in candidates.items():
        candidate.score += NEIGHBOUR_WEIGHT * sum(own.get(PassageRef(document, position + step), 0) for step in (-1, 1))
        around = (candidates.get(PassageRef(document, position + step)) for step in SURROUNDINGS)
        candidate.score += SURROUNDINGS_WEIGHT * fmean(each.meaning_score if each else 0 for each in around)
    return list(candidates.values())
