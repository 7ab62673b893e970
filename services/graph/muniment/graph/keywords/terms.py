"""Turn text into search terms. Passages and questions are split alike, and no character is query syntax.

An identifier counts whole and by its parts, a version counts whole, and scripts without spaces count by characters
and pairs of them.
"""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import pairwise
from threading import Lock

import Stemmer

from muniment.graph.keywords.languages import FUNCTION_WORDS

# Thai, Lao, Hangul, kana and Han.
UNSPACED = "\u0e00-\u0eff\u1100-\u11ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0002fa1f"
# Those of Hebrew and Arabic, which most writers leave out.
VOWEL_MARKS = "\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7\u0610-\u061a\u064b-\u065f\u0670\u06d6-\u06ed"
# Vowel signs and accents that `\w` leaves out, though they lie inside words.
MARKS = f"\u0300-\u036f{VOWEL_MARKS}\u0900-\u0963\u0970-\u0eff"
WORD = re.compile(rf"v?\d+(?:\.\d+)+|[\w{MARKS}]+(?:\+\+|(?<=\b[CFcf])#)?")
PLAIN_WORD = re.compile(r"v?\d+(?:\.\d+)+|\w+(?:\+\+|(?<=\b[CFcf])#)?", re.ASCII)
EXACT_WORD = re.compile(r"\b[^\W\d]\w{0,63}\b")
"""What lines are found by. Numbers are left out: they are many, and few are names."""
LINE_BREAK = "\x01"
"""Stands among runs or terms. None has it, and text is not split at it."""
UNSPACED_RUN = re.compile(f"([{UNSPACED}]+)")
PART_BOUNDARY = re.compile(r"_+|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|^v(?=\d+\.)")
ACCENTS = re.compile(f"[\u0300-\u036f{VOWEL_MARKS}\u0640]")
UNACCENTED = str.maketrans("ıøłđ\N{ARABIC LETTER ALEF WASLA}", "iold\N{ARABIC LETTER ALEF}")
_SEPARATORS, _SEPARATORS_BUT_SIGNS = (
    re.sub(rb"[^\n\w\x80-\xff%b]" % kept, b" ", bytes(range(256))) for kept in (b"", b"+#")
)
_DIGITS_AS_ZEROS = bytes.maketrans(b"123456789", b"000000000")
_PLAIN_FUNCTION_WORDS = {
    word.encode() for each in FUNCTION_WORDS.values() for word in each if word.isascii() and len(word) > 1
}
_SPACED_BREAK = f" {LINE_BREAK} ".encode()
LONGEST_WORD = 64
LANGUAGE_SAMPLE_CHARS = 1200
REMEMBERED_RUNS = 300_000
REMEMBERED_PARTS = 50_000
# Turkish endings depend on the vowels that folding removes. A fixed prefix serves as well as a stemmer there.
TURKISH_STEM_LENGTH = 5


def words(text: str) -> list[str]:
    if text.isascii():
        return PLAIN_WORD.findall(text)
    return WORD.findall(UNSPACED_RUN.sub(r" \1 ", unicodedata.normalize("NFKC", text)))


def fold(word: str) -> str:
    """Drop case, and accents other than those of Cyrillic, where they make another letter."""
    lower = word.casefold()
    if lower.isascii():
        return lower
    if "а" <= lower[:1] <= "я":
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
    runs = set(_encoded(text[:LANGUAGE_SAMPLE_CHARS].lower()).translate(_SEPARATORS).split())
    seen = {run.decode() for run in runs & _PLAIN_FUNCTION_WORDS}
    others = words(b" ".join(run for run in runs if not run.isascii()).decode())
    seen.update(fold(word) for word in others if len(word) > 1)
    return max(candidates, key=lambda language: len(seen & FUNCTION_WORDS[language]))


def _encoded(text: str) -> bytes:
    """Bytes are cut apart far more quickly than text is searched for words."""
    return text.encode(errors="replace")


def _spaced_runs(text: str) -> bytes:
    """Runs of what words are made of, with spaces or line breaks between. A dot stays only between digits."""
    data = _encoded(text)
    shapes, spaced, at = data.translate(_DIGITS_AS_ZEROS), bytearray(data.translate(_SEPARATORS_BUT_SIGNS)), 0
    while at := shapes.find(b"0.0", at) + 1:
        spaced[at] = ord(".")
    return bytes(spaced)


def runs_and_breaks(text: str) -> list[bytes]:
    """With a `LINE_BREAK` between lines."""
    return _spaced_runs(text).replace(b"\n", _SPACED_BREAK).split()


class Analyzer(dict[bytes, str]):
    """Maps a run of what words are made of to its terms, joined by spaces.

    Runs repeat so much that remembering them is most of the speed.
    """

    def __init__(self, language: str) -> None:
        self._language = language
        self._stemmer = Stemmer.Stemmer(language, 0)
        self._stemming = Lock()
        self._stems_of_piece = lru_cache(REMEMBERED_PARTS)(lambda piece: " ".join(map(self.stem, parts(piece))))

    def terms(self, text: str) -> str:
        return " ".join(map(self.__getitem__, _spaced_runs(text).split()))

    def terms_of_run(self, run: bytes) -> str:
        """This remembers nothing."""
        text = run.decode()
        is_one_word = run.isalnum() or (run.isascii() and text.isidentifier())
        return self._terms_of(text) if is_one_word else " ".join(map(self._terms_of, words(text)))

    def stem(self, word: str) -> str:
        folded = fold(word).replace("_", "")
        if not folded.isalpha() or is_unspaced(folded):
            return folded
        if self._language == "turkish":
            return folded[:TURKISH_STEM_LENGTH]
        with self._stemming:
            return str(self._stemmer.stemWord(folded))

    def __missing__(self, run: bytes) -> str:
        terms = self.terms_of_run(run)
        if len(self) > REMEMBERED_RUNS:
            self.clear()
        if len(run) <= LONGEST_WORD:
            self[run] = terms
        return terms

    def _terms_of(self, word: str) -> str:
        if not word.isascii() and is_unspaced(word):
            return " ".join([*word, *parts(word)] if len(word) > 1 else word)
        pieces = filter(None, word.split("_")) if len(word) <= LONGEST_WORD else ()
        stems = " ".join(map(self._stems_of_piece, pieces))
        return f"{stems} {self.stem(word)}" if " " in stems else stems


@cache
def analyzer(language: str) -> Analyzer:
    return Analyzer(language)
