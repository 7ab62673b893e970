"""What is embedded for a file: each of its passages or, where that would take too long, summaries of runs of them.

A summary is the end of the file's path and the words that recur in the run.
"""

import math
from collections import Counter
from collections.abc import Sequence
from enum import IntEnum
from functools import lru_cache

from muniment.features.library.documents import Corpus, meaning_text
from muniment.graph.keywords.languages import FUNCTION_WORDS
from muniment.graph.keywords.terms import LONGEST_WORD, is_unspaced, language_of, parts, words
from muniment.shared.outline import Passage

# Stored sketches name only the first passage of a run, so other runs need a new `Detail`.
RUN_PASSAGES = 16
MOST_RUNS = 32
SUMMARY_WORDS = 50
BRIEF_WORDS = 8
PATH_PARTS = 3
PATH_CHARS = 80
# Of a longer run, only this many passages are read, evenly spread.
SAMPLED_PASSAGES = 24
HEADING_WEIGHT = 2
# Short words tend to say less, so a word counts in full only from this length.
FULL_WORD_CHARS = 8
_OF_ANY_CODE = frozenset(
    """bool char class const def define elif else endif export extern false func function ifdef ifndef import include
    int let new nil none null private public return self static str string struct true unsigned var void""".split()  # noqa: SIM905
)


class Detail(IntEnum):
    """What one vector stands for, finest first. The numbers are stored."""

    PASSAGE = 0
    RUN = 1
    FILE = 2
    FILE_IN_BRIEF = 3

    def spans(self, passage_count: int) -> list[range]:
        """The positions of the passages that each of a file's vectors stands for."""
        runs = min(round(passage_count / RUN_PASSAGES) or 1, MOST_RUNS if self is Detail.RUN else 1, passage_count)
        count = passage_count if self is Detail.PASSAGE else runs
        return [range(passage_count * n // count, passage_count * (n + 1) // count) for n in range(count)]

    def span_from(self, position: int, passage_count: int) -> range:
        if self is Detail.PASSAGE:
            return range(position, min(position + 1, passage_count))
        return next((span for span in self.spans(passage_count) if span.start == position), range(0))


def embedded_texts(passages: Sequence[Passage], path: str, corpus: Corpus, detail: Detail) -> dict[int, str]:
    """By the position of the first passage that each stands for."""
    if detail is Detail.PASSAGE:
        return {position: meaning_text(passage, path, corpus) for position, passage in enumerate(passages)}
    count = BRIEF_WORDS if detail is Detail.FILE_IN_BRIEF else SUMMARY_WORDS
    label = "/".join(path.split("/")[-PATH_PARTS:])[-PATH_CHARS:]
    return {
        span.start: f"{label}\n{' '.join(_main_words(sample(passages, span), corpus, count))}"
        for span in detail.spans(len(passages))
    }


def sample(passages: Sequence[Passage], span: range) -> list[Passage]:
    return [passages[position] for position in span[:: math.ceil(len(span) / SAMPLED_PASSAGES)]]


def most_alike(passages: Sequence[Passage], span: range, others: Sequence[Passage]) -> int:
    """The position of the passage that shares most words with the others. A summary's vector cannot tell which."""
    if len(span) == 1:
        return span.start
    wanted = set(_main_words(others, Corpus.NOTES, SUMMARY_WORDS))
    return max(span, key=lambda position: len(wanted & _counted(passages[position].text).keys()))


def _main_words(passages: Sequence[Passage], corpus: Corpus, count: int) -> list[str]:
    """In the order in which they first occur. A word gains more from another passage than from a repeat in one."""
    weights: dict[str, float] = {}
    for passage in passages:
        for word in _counted(passage.context):
            weights[word] = weights.get(word, 0) + HEADING_WEIGHT
        for word, repeats in _counted(passage.text).items():
            weights[word] = weights.get(word, 0) + (1 + math.log(repeats)) * min(len(word) / FULL_WORD_CHARS, 1)
    common = FUNCTION_WORDS[language_of(" ".join(passage.text for passage in passages[:2]))]
    common |= frozenset() if corpus is Corpus.NOTES else _OF_ANY_CODE
    telling = [word for word in weights if word not in common]
    chosen = set(sorted(telling, key=lambda word: -weights[word])[:count])
    return [word for word in telling if word in chosen]


def _counted(text: str) -> Counter[str]:
    return Counter(piece for word in words(text) for piece in _pieces(word))


@lru_cache(50_000)
def _pieces(word: str) -> list[str]:
    """Numbers and short abbreviations take the model many tokens, and tell it little."""
    if is_unspaced(word):
        return parts(word)
    pieces = parts(word) if len(word) <= LONGEST_WORD else []
    return [piece.lower() for piece in pieces if len(piece) > 2 and (piece.isalpha() or not piece.isascii())]
