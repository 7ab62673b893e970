"""Passages that may answer a question, gathered by keyword and by meaning, and what can be read off each."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, pairwise
from typing import NamedTuple

from muniment.features.library.documents import UNFILED, Document
from muniment.features.library.nearness import Near
from muniment.features.library.views import PassageRef, View
from muniment.features.search.question import Question
from muniment.graph.keywords.terms import analyzer
from muniment.shared.outline import Passage

POOL = 50
LEAST_SPREAD = 0.1
# Each of this many nearest summaries puts a passage forward even if keywords found none in its run.
REPRESENTED = 10
EXCERPT_CHARS = 450
NEAR_TERMS = 3
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n+")


class Sentence(NamedTuple):
    text: str
    terms: list[str]


class Meanings(NamedTuple):
    """What the vectors say of one question."""

    nearest: Sequence[Near]
    """Best first."""
    is_of_default_model: bool
    """Each model has a scale of its own, and verdicts are calibrated for this one's alone."""
    lacking: frozenset[int] = frozenset()
    """The ids of the documents that have no vectors yet."""
    is_summarised: Callable[[int], bool] = lambda _: False
    """Takes a document's id."""

    @property
    def cosines(self) -> dict[PassageRef, float]:
        """Best first. A summary's cosine stands for each of its passages."""
        return {PassageRef(each.document, at): each.cosine for each in self.nearest for at in each.positions}

    @property
    def spread(self) -> float:
        """From the nearest to the last of the pool. A few cosines may all lie close together by chance."""
        spread = self.nearest[0].cosine - self.nearest[-1].cosine if self.nearest else 0
        return spread if len(self.nearest) >= POOL and spread else max(spread, LEAST_SPREAD)


@dataclass(eq=False)
class Candidate:
    question: Question
    ref: PassageRef
    score: float = 0
    keyword_score: float = 0
    meaning_score: float = 0
    reranker_score: float | None = None
    cosine: float | None = None
    """Of its own vector, where that is known."""

    @property
    def document(self) -> Document:
        return self.ref.document

    @property
    def passage(self) -> Passage:
        return self.document.passages[self.ref.position]

    @cached_property
    def sentences(self) -> list[Sentence]:
        terms = analyzer(self.document.language).terms
        return [Sentence(text, terms(text).split()) for text in _SENTENCE_END.split(self.passage.text) if text]

    @cached_property
    def term_list(self) -> list[str]:
        return self.document.terms(self.passage).split()

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(self.term_list)

    @cached_property
    def coverage(self) -> float:
        return self.question.coverage(self.terms)

    @cached_property
    def sentence_coverage(self) -> float:
        """How much of the question the best single sentence holds."""
        return max(map(self._share, self._sentence_words), default=0)

    @cached_property
    def closeness(self) -> float:
        """The share of the question's neighbouring words that stand near each other here too."""
        places: dict[int, list[int]] = {}
        for place, term in enumerate(self.term_list):
            if term in self._word_numbers:
                places.setdefault(self._word_numbers[term], []).append(place)
        near = total = 0.0
        for number, (first, second) in enumerate(pairwise(self.question.words)):
            total += first.weight + second.weight
            if any(abs(a - b) <= NEAR_TERMS for a in places.get(number, ()) for b in places.get(number + 1, ())):
                near += first.weight + second.weight
        return near / total if total else self.coverage

    def excerpt(self) -> str:
        """The sentences that hold most of the question. A reranker judges them better than the whole, and faster."""
        sentences, held = self.sentences, self._sentence_words
        shares = [self._share(each) for each in held]
        best, best_score = slice(0), -1.0
        end = length = 0
        for start in range(len(sentences)):
            while end < len(sentences) and (end == start or length + len(sentences[end].text) <= EXCERPT_CHARS):
                length += len(sentences[end].text)
                end += 1
            score = self._share(set().union(*held[start:end])) + max(shares[start:end]) / 10
            if score > best_score:
                best, best_score = slice(start, end), score
            if end == len(sentences):
                break
            length -= len(sentences[start].text)
        return f"{self.document.heading(self.passage)}\n{' '.join(sentence.text for sentence in sentences[best])}"

    @cached_property
    def _word_numbers(self) -> dict[str, int]:
        return {form: number for number, word in enumerate(self.question.words) for form in word.forms}

    @cached_property
    def _sentence_words(self) -> list[set[int]]:
        numbers = self._word_numbers
        return [{numbers[term] for term in numbers.keys() & sentence.terms} for sentence in self.sentences]

    def _share(self, numbers: set[int]) -> float:
        return sum(self.question.words[number].weight for number in sorted(numbers)) / (self.question.weight or 1)


def fuse(
    question: Question,
    view: View,
    keywords: Mapping[PassageRef, float],
    meanings: Meanings | None,
    meaning_weight: float,
) -> dict[PassageRef, Candidate]:
    """Blend the two sides' scores, each stretched over 0 to 1. A passage with no vector is not held back for it."""
    by_keyword = _stretched(keywords)
    near = _near_passages(question, view, keywords, meanings.nearest) if meanings else {}
    candidates = {}
    for ref in dict.fromkeys([*keywords, *near]):
        candidate = candidates[ref] = Candidate(question, ref, keyword_score=keywords.get(ref, 0))
        keyword = by_keyword.get(ref, 0)
        if meanings and ref in near:
            candidate.meaning_score = 1 - (meanings.nearest[0].cosine - near[ref].cosine) / meanings.spread
            candidate.cosine = None if near[ref].is_summary else near[ref].cosine
        has_vector = meanings and ref.document.id not in meanings.lacking and ref.document.corpus not in UNFILED
        candidate.score = keyword + meaning_weight * (candidate.meaning_score - keyword) if has_vector else keyword
    return candidates


def read_coverage(question: Question, view: View, candidates: Iterable[Candidate]) -> None:
    """The keyword index knows which words a passage has, which spares splitting its text."""
    indexed = [each for each in candidates if each.document.corpus not in UNFILED]
    holding = view.holding([each.ref for each in indexed], [word.forms for word in question.words])
    weights = [word.weight for word in question.words]
    for candidate, holds in zip(indexed, holding.T.tolist(), strict=True):
        candidate.coverage = sum(compress(weights, holds)) / (question.weight or 1)


def _near_passages(
    question: Question, view: View, keywords: Mapping[PassageRef, float], nearest: Sequence[Near]
) -> dict[PassageRef, Near]:
    """A summary cannot tell which of its passages is meant, so the question's words do."""
    quoted = (each for rank, each in enumerate(nearest) if rank < REPRESENTED or not each.is_summary)
    opened = set(view.open(each.document for each in quoted))
    found: dict[PassageRef, Near] = {}
    for rank, near in enumerate(nearest):
        document, positions = near.document, near.positions
        if not near.is_summary:
            refs = [PassageRef(document, positions.start)] if document in opened else []
        else:
            refs = [ref for ref in keywords if ref.document is document and ref.position in positions]
            if not refs and rank < REPRESENTED and document in opened:
                run = [PassageRef(document, position) for position in positions]
                holding = view.holding(run, [word.forms for word in question.words])
                refs = [run[int(([word.weight for word in question.words] @ holding).argmax())]]
        found |= dict.fromkeys(refs, near)
    return found


def scored_like(
    keywords: Mapping[PassageRef, float], question: Question, unfiled: Sequence[Document], least_coverage: float = 0
) -> dict[PassageRef, float]:
    """Scores for what the keyword index lacks. A text that holds as much of the question as its best ties with that."""
    if not unfiled:
        return {}
    scale = next((score / (Candidate(question, ref).coverage or 1) for ref, score in keywords.items()), 1)
    refs = [PassageRef(document, position) for document in unfiled for position in range(len(document.passages))]
    return {ref: scale * coverage for ref in refs if (coverage := Candidate(question, ref).coverage) > least_coverage}


def best_first(candidates: list[Candidate]) -> list[Candidate]:
    return sorted(candidates, key=lambda each: (-each.score, each.document.place, each.ref.position))


def _stretched(scores: Mapping[PassageRef, float]) -> dict[PassageRef, float]:
    highest = max(scores.values(), default=0)
    lowest = min(scores.values()) if len(scores) >= POOL else 0
    return {
        ref: max(score - lowest, 0) / (highest - lowest) if highest > lowest else 1 for ref, score in scores.items()
    }
