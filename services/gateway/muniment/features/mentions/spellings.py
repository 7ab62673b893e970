"""The ways in which a name is usually written, and where a text has them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from muniment.graph.keywords.terms import parts

_ACCESSOR_WORDS = ("get", "set", "is")


class Spelling(NamedTuple):
    text: str
    is_exact: bool
    is_property: bool = False
    """It is an accessor's name without the verb, which is how templates and configuration call it."""


class Occurrence(NamedTuple):
    line: int
    text: str
    """The whole line."""
    column: int
    spelling: Spelling


class Spellings:
    """`send_mail` is also `sendMail`, `SendMail`, `send-mail` and `SEND_MAIL`. A single word keeps its case."""

    def __init__(self, name: str) -> None:
        exact = name.rstrip("?!=") or name
        found = {exact: Spelling(exact, True)}
        words = [part.lower() for part in parts(exact)] if exact.isidentifier() and exact[0] != "_" else []
        if len(words) > 1:
            snake = "_".join(words)
            for text in snake, snake.upper(), "-".join(words), _camel(words), "".join(map(str.capitalize, words)):
                found.setdefault(text, Spelling(text, False))
            if words[0] in _ACCESSOR_WORDS and "_" not in exact:
                found.setdefault(_camel(words[1:]), Spelling(_camel(words[1:]), False, is_property=True))
        self.all = list(found.values())
        # A pattern that starts with plain text is searched for far more quickly, so it looks behind at its end.
        self._patterns = [re.compile(rf"{(text := re.escape(each))}(?![\w$])(?<![\w$]{text})") for each in found]

    def occurrences(self, text: str, first_line: int, with_properties: bool) -> Iterator[Occurrence]:
        for spelling, pattern in zip(self.all, self._patterns, strict=True):
            if spelling.text not in text or (spelling.is_property and not with_properties):
                continue
            line, counted, end = first_line, 0, 0
            while found := pattern.search(text, end):
                start = text.rfind("\n", 0, found.start()) + 1
                end = text.find("\n", found.end()) % (len(text) + 1)
                line, counted = line + text.count("\n", counted, start), start
                yield Occurrence(line, text[start:end], found.start() - start, spelling)


def _camel(words: list[str]) -> str:
    return words[0] + "".join(map(str.capitalize, words[1:]))
