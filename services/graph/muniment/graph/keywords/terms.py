"""Turn text into search terms. Passages and questions are split alike, and no character is query syntax.

An identifier counts whole and by its parts, a version counts whole, and scripts without spaces count by characters
and pairs of them.
"""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache
from itertools import pairwise
from threading import Lock

import Stemmer

from muniment.graph.keywords.languages import FUNCTION_WORDS

# Thai, Lao, Hangul, kana and Han.
UNSPACED = "\u0e00-\u0eff\u1100-\u11ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0002fa1f"
# Vowel signs and accents that `\w` leaves out, though they lie inside words.
MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0970-\u0eff"
WORD = re.compile(rf"v?\d+(?:\.\d+)+|[\w{MARKS}]+(?:\+\+|(?<=\b[CFcf])#)?")
PLAIN_WORD = re.compile(r"v?\d+(?:\.\d+)+|\w+(?:\+\+|(?<=\b[CFcf])#)?", re.ASCII)
UNSPACED_RUN = re.compile(f"([{UNSPACED}]+)")
PART_BOUNDARY = re.compile(r"_+|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|^v(?=\d+\.)")
ACCENTS = re.compile("[\u0300-\u036f]")
UNACCENTED = str.maketrans("ıøłđ", "iold")
_SEPARATORS = {code: " " for code in range(128) if not re.match(r"[\w.+#]", chr(code))}
LONGEST_WORD = 64
LANGUAGE_SAMPLE_CHARS = 1200
REMEMBERED_WORDS = 300_000
# Turkish endings depend on the vowels that folding removes. A fixed prefix serves as well as a stemmer there.
TURKISH_STEM_LENGTH = 5


def words(text: str) -> list[str]:
    if text.isascii():
        return PLAIN_WORD.findall(text)
    return WORD.findall(UNSPACED_RUN.sub(r" \1 ", unicodedata.normalize("NFKC", text)))


def fold(word: str) -> str:
    """Drop case, and accents other than those of Cyrillic, where they make another letter."""
    lower = word.casefold()
    if lower.isascii() or "а" <= lower[:1] <= "я":
        return lower.replace("ё", "е")
    return unicodedata.normalize("NFC", ACCENTS.sub("", unicodedata.normalize("NFD", lower))).translate(UNACCENTED)


def is_unspaced(word: str) -> bool:
    return not word.isascii() and bool(UNSPACED_RUN.match(word))


def parts(word: str) -> list[str]:
    """`parseHTTPDate` is `parse`, `HTTP` and `Date`. A run of unspaced script is its overlapping pairs."""
    if is_unspaced(word):
        return [first + second for first, second in pairwise(word)] or [word]
    return [part for part in PART_BOUNDARY.split(word) if part]


def language_of(text: str, candidates: Iterable[str] = FUNCTION_WORDS) -> str:
    """The language with the most of its commonest words in the text. The first candidate wins a tie."""
    sample = set(words(text[:LANGUAGE_SAMPLE_CHARS].lower()))
    seen = {word if word.isascii() else fold(word) for word in sample if len(word) > 1}
    return max(candidates, key=lambda language: len(seen & FUNCTION_WORDS[language]))


class Analyzer(dict[str, str]):
    """Maps a word, or a run such as `os.path`, to its terms, joined by spaces.

    They repeat so much that remembering them is most of the speed.
    """

    def __init__(self, language: str) -> None:
        self._language = language
        self._stemmer = Stemmer.Stemmer(language, 0)
        self._stemming = Lock()

    def terms(self, text: str) -> str:
        # Cutting at what no word can hold is far quicker than finding each word, and the runs repeat as words do.
        return " ".join(map(self.__getitem__, text.translate(_SEPARATORS).split() if text.isascii() else words(text)))

    def stem(self, word: str) -> str:
        folded = fold(word).replace("_", "")
        if not folded.isalpha() or is_unspaced(folded):
            return folded
        if self._language == "turkish":
            return folded[:TURKISH_STEM_LENGTH]
        with self._stemming:
            return str(self._stemmer.stemWord(folded))

    def __missing__(self, run: str) -> str:
        if is_unspaced(run):
            return " ".join([*run, *parts(run)] if len(run) > 1 else run)
        if run.isascii() and (inside := words(run)) != [run]:
            terms = " ".join(map(self.__getitem__, inside))
        elif len(run) > LONGEST_WORD:
            return ""
        else:
            pieces = parts(run)
            terms = " ".join(map(self.stem, [*pieces, run] if len(pieces) > 1 else pieces))
        if len(self) > REMEMBERED_WORDS:
            self.clear()
        self[run] = terms
        return terms


@cache
def analyzer(language: str) -> Analyzer:
    return Analyzer(language)
