"""A question as search reads it: the words that carry its meaning, each weighed by how rare it is."""

import math
import re
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from muniment.features.library.documents import Document
from muniment.features.library.views import View
from muniment.graph.keywords.index import Forms
from muniment.graph.keywords.languages import FUNCTION_WORDS, KOREAN_PARTICLE, UNSPACED_FUNCTION_WORDS
from muniment.graph.keywords.terms import LONGEST_WORD, analyzer, fold, is_unspaced, language_of, parts, words

MOST_WORDS = 64
# An abbreviation has at least this many of its word's letters.
OPENING_CHARS = 4
# Counts from a handful of passages say nothing of rarity, so a small vault is weighed as if it held this many more.
IMAGINED_PASSAGES = 100
_UNSPACED_FUNCTION_WORD = re.compile("|".join([*UNSPACED_FUNCTION_WORDS.split(), KOREAN_PARTICLE]))
_CODE_SPELLING = re.compile(r"`[^`]+`|\b\w+\(|\b\w+(?:(?:\.|::)\w+)+")
_OF_THE_PAST = re.compile(
    r"\b(?:why|reasons?|rationale|commits?|history|(?:when|who|what|how) (?:did|was|were)|no longer|used to|"
    r"changed|dropped|removed|introduced|reverted|replaced)\b",
    re.IGNORECASE,
)


class Word(NamedTuple):
    spelling: str
    forms: Forms
    frequency: int
    """How many passages hold it."""
    weight: float
    """Near 1 for a word that no passage holds, and near 0 for one that all do."""
    is_name: bool
    """Capitalised, a number or an identifier: something for which no synonym would do."""

    def is_in(self, terms: Container[str]) -> bool:
        return any(form in terms for form in self.forms)


@dataclass
class Question:
    text: str
    language: str
    words: list[Word]
    identifiers: list[str]
    """The words that are written as names in code are."""
    passage_count: int

    @cached_property
    def weight(self) -> float:
        return sum(word.weight for word in self.words)

    @cached_property
    def words_by_opening(self) -> dict[str, list[Word]]:
        found: dict[str, list[Word]] = {}
        for word in self.words:
            for opening in {form[:OPENING_CHARS] for form in word.forms}:
                found.setdefault(opening, []).append(word)
        return found

    @property
    def is_latin(self) -> bool:
        return 2 * sum(fold(word.spelling).isascii() for word in self.words) >= len(self.words)

    @property
    def search_terms(self) -> list[Forms]:
        """In unspaced scripts a word may be a single character, so those are searched for too."""
        characters = [(each,) for word in self.words if is_unspaced(word.spelling) for each in word.spelling]
        return list(dict.fromkeys([word.forms for word in self.words] + characters))

    def coverage(self, terms: Container[str]) -> float:
        """The share of the question's weight that these terms hold."""
        return sum(word.weight for word in self.words if word.is_in(terms)) / (self.weight or 1)


def asks_about_the_past(text: str) -> bool:
    return bool(_OF_THE_PAST.search(text))


def read_question(text: str, view: View, unfiled: Sequence[Document] = ()) -> Question:
    languages = list(dict.fromkeys([*view.contents.languages, *(each.language for each in unfiled)]))
    of_unfiled = [set(each.terms(passage).split()) for each in unfiled for passage in each.passages]
    language = language_of(text, dict.fromkeys([*languages, *FUNCTION_WORDS]))
    spelled = words(_UNSPACED_FUNCTION_WORD.sub(" ", text)) or words(text)
    identifiers = _identifiers(text, spelled)
    passage_count = view.keywords.size() + len(of_unfiled)
    imagined_count = passage_count + IMAGINED_PASSAGES
    found: dict[Forms, Word] = {}
    for spelling, is_name in _meaningful(spelled, FUNCTION_WORDS[language]):
        forms = tuple(dict.fromkeys(analyzer(each).stem(spelling) for each in languages))
        if forms not in found and len(found) < MOST_WORDS:
            frequency = view.keywords.frequency(forms) + sum(not terms.isdisjoint(forms) for terms in of_unfiled)
            weight = math.log((imagined_count + 1) / (frequency + 0.5)) / math.log(2 * imagined_count + 2)
            # Pairs of characters overlap, so there are about two for each word.
            found[forms] = Word(spelling, forms, frequency, weight / (2 if is_unspaced(spelling) else 1), is_name)
    return Question(text, language, _without_seams(list(found.values())), identifiers[:MOST_WORDS], passage_count)


def _meaningful(spelled: list[str], function_words: frozenset[str]) -> Iterator[tuple[str, bool]]:
    """Each word and each part of an identifier, with whether it is a name."""

    def is_meaningful(word: str) -> bool:
        return fold(word) not in function_words or (len(word) > 1 and word.isupper())

    keeps_all = not any(map(is_meaningful, spelled))
    for position, word in enumerate(spelled):
        if is_unspaced(word):
            yield from ((pair, False) for pair in parts(word))
        elif (keeps_all or is_meaningful(word)) and len(word) <= LONGEST_WORD:
            pieces = parts(word)
            if len(pieces) > 1:
                yield from ((piece, False) for piece in pieces if is_meaningful(piece))
            if pieces:
                # The first word's capital is only the sentence's.
                is_name = any(map(str.isupper, word if position else word[1:])) or not word.isalpha()
                yield word if len(pieces) > 1 else pieces[0], is_name


def _without_seams(found: list[Word]) -> list[Word]:
    """In unspaced text, an unknown pair between two known ones is only the place where two words meet."""
    seams = {
        middle
        for (before, middle), (_, after) in pairwise(pairwise(found))
        if is_unspaced(middle.spelling) and not middle.frequency and before.frequency and after.frequency
        if middle.spelling == before.spelling[-1] + after.spelling[0]
    }
    return [word for word in found if word not in seams]


def _identifiers(text: str, spelled: list[str]) -> list[str]:
    if len(spelled) == 1:
        return spelled
    marked = [word for match in _CODE_SPELLING.finditer(text) for word in words(match[0])]
    compound = [word for word in spelled if len(parts(word)) > 1 and not is_unspaced(word)]
    return list(dict.fromkeys(marked + compound))
