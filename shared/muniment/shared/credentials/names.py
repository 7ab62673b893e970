"""Find the names of secrets in a text, such as `DB_PASSWORD`, `clientSecret` or `API key`.

A name is read as words. Its last noun says what it holds: `reset_token` holds a token, and `token_url` an address.
"""

import re
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from muniment.shared.credentials.spans import ends_of


class Holds(IntEnum):
    PASSWORD = 0
    KEY = 1
    TOKEN = 2
    """Parsers have tokens too, and compilers have passes."""
    OTHER = 3
    """The name only speaks of a secret: `password_hash`, `min_password`."""


class Name(NamedTuple):
    start: int
    end: int
    text: str
    holds: Holds

    @property
    def kind(self) -> str:
        return "password" if self.holds is Holds.PASSWORD else "secret key or token"


_CLUES = b"pass", b"pwd", b"secret", b"token", b"key", b"credential", b"identified", b"ifre", b"parola"
_NOUNS = {
    Holds.PASSWORD: re.compile(
        r"\w*pass(?:word|wd|phrase|wort|code)|(?:store|key|require)pass|(?:[sş]ifre|parola)(?:m|s[iı])?"
    ),
    Holds.KEY: re.compile(r"\w*secret|(?:api|access|secret|private)key|pwd"),
    Holds.TOKEN: re.compile(r"\w*token|pass"),
    Holds.OTHER: re.compile(r"passwords|secrets|tokens|apikeys|credentials?"),
}
_KINDS_OF_KEY = frozenset(
    "access account api app auth encryption hmac jwt license master private secret shared signing".split()  # noqa: SIM905
)
_QUALIFIER = re.compile(r"\d+|b(?:ase)?|hex|value|str(?:ing)?|prod(?:uction)?|dev|staging|test|live|local|default")
"""These can follow the noun without changing what is held: `SECRET_KEY_BASE`, `PASSWORD_PROD`."""
_NOT_A_HOLDER = re.compile(
    r"change|forgot(?:ten)?|show|hide|use|is|has|allow|require|enable|min|max|existing|public|invalid"
)
_WORD = re.compile(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\dA-Z_]*|\d+")
_LONGEST_PART = 60
_START = re.compile(r"(?i:yek) \w++|[\w-]*+")
"""Matched against the text backwards."""
_END = re.compile(r"(?:\w|-(?=\w)){0,60}+")


def secret_names(text: str, lowered: bytes) -> list[Name]:
    """In the order of the text."""
    names = {}
    for clue in _CLUES:
        covered = 0
        for clue_end in ends_of(clue, lowered):
            if clue_end <= covered:
                continue
            start, end = _around(text, clue_end)
            covered = end
            if (holds := _holds(text[start:end])) is not None:
                names[end] = Name(start, end, text[start:end], holds)
    return sorted(names.values())


def words_of(text: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(text)]


def is_noun(word: str) -> bool:
    """Whether this word names a secret."""
    return word == "key" or any(noun.fullmatch(word) for noun in _NOUNS.values())


def _around(text: str, position: int) -> tuple[int, int]:
    """The name that runs through a position. In prose, `key` takes the word before it too."""
    before = _START.match(text[max(position - _LONGEST_PART, 0) : position][::-1])
    after = _END.match(text, position)
    assert before and after
    return position - before.end(), after.end()


@lru_cache(maxsize=20_000)
def _holds(name: str) -> Holds | None:
    words = words_of(name)
    for position in reversed(range(len(words))):
        if (holds := _noun_at(words, position, name.isupper())) is not None:
            is_last = all(map(_QUALIFIER.fullmatch, words[position + 1 :]))
            return holds if is_last and not _NOT_A_HOLDER.fullmatch(words[0]) else Holds.OTHER
    return None


def _noun_at(words: list[str], position: int, is_constant: bool) -> Holds | None:
    if words[position] == "identified":  # SQL's word for it.
        return Holds.PASSWORD if is_constant else None
    if position and words[position] in ("key", "keys"):
        if words[position - 1] in _KINDS_OF_KEY:
            return Holds.KEY if words[position] == "key" else Holds.OTHER
        # Most keys open a dictionary. `STRIPE_KEY` is spelled as settings are.
        return Holds.OTHER if is_constant and "public" not in words else None
    return next((holds for holds, noun in _NOUNS.items() if noun.fullmatch(words[position])), None)
