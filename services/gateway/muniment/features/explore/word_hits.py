"""The passages that hold each word of a task. Searching word by word shows what a file holds as a whole."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from muniment.features.library.documents import Document
from muniment.features.library.views import View
from muniment.features.search.question import Question
from muniment.graph.keywords.terms import analyzer

Values = NDArray[np.float64]

HITS_FOR_A_WORD = 300
# A task says first what it is about, and then why. A word counts half once this many have gone before it.
HALF_WEIGHT_WORDS = 8
# BM25's k1 of 1.2, of which half grows with the file's length.
_SATURATION = 0.6


class WordHits:
    """Each word's best passages, as parallel arrays."""

    def __init__(self, question: Question, view: View) -> None:
        self.question = question
        self.weights = word_weights(question)
        found = [view.keywords.scores(word.forms, HITS_FOR_A_WORD) for word in question.words]
        self._word = np.arange(len(found)).repeat([len(each) for each in found])
        rows = np.concatenate([np.zeros((0, 3)), *found])
        numbers, self._file = np.unique(rows[:, 0].astype(int), return_inverse=True)
        self._position, self._score = rows[:, 1].astype(int), rows[:, 2]
        self.documents = [view.contents.numbered(number) for number in numbers.tolist()]

    def of_files(self) -> tuple[Values, Values]:
        """For each of `documents`: BM25 with its matching passages as occurrences, and its best passage's score."""
        sizes = np.array([document.passage_count for document in self.documents], int)
        counts, best = np.zeros((len(self.weights), len(sizes))), np.zeros(len(sizes))
        np.add.at(counts, (self._word, self._file), 1)
        rarity = self.weights * [word.weight for word in self.question.words]
        lengths = sizes / (sizes.mean() if len(sizes) else 1)
        whole = rarity @ (counts / (counts + _SATURATION * (1 + lengths)))
        stride = sizes.max(initial=1)
        passages, passage_of = np.unique(self._file * stride + self._position, return_inverse=True)
        np.maximum.at(best, passages // stride, np.bincount(passage_of, self.weights[self._word] * self._score))
        return scaled(whole), scaled(best)

    def scores_in(self, documents: list[Document]) -> Values:
        """A row for each word, and a column for each passage of these documents."""
        sizes = np.array([document.passage_count for document in documents])
        starts = dict(zip(documents, (sizes.cumsum() - sizes).tolist(), strict=True))
        start = np.array([starts.get(document, -1) for document in self.documents], int)[self._file]
        scores, kept = np.zeros((len(self.weights), sizes.sum())), start >= 0
        scores[self._word[kept], (start + self._position)[kept]] = self._score[kept]
        return scores


def word_weights(question: Question) -> Values:
    """Beside its rarity, a word counts for coming early and for being repeated."""
    counts = Counter(analyzer(question.language).terms(question.text).split())
    repeats = np.array([max(1, *(counts[form] for form in word.forms)) for word in question.words], float)
    weights: Values = np.sqrt(repeats) / (1 + np.arange(len(repeats)) / HALF_WEIGHT_WORDS)
    return weights


def scaled(values: Values) -> Values:
    scaled: Values = values / (values.max(initial=0) or 1)
    return scaled
