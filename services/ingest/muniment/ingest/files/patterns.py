"""Patterns in the syntax of `.gitignore`.

A walk asks about each entry once and never enters an excluded folder, so a pattern is matched against the entry
alone. That is several times faster than the libraries, which match whole paths and backtrack on hostile patterns.
"""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

# A set that is never closed takes the rest of the pattern with it, and gives the empty token.
_TOKEN = re.compile(r"(\\.|\*+|\[[!^]?+\]?+(?:\[:\w+:\]|\\.|[^\]\\])*+\]|[^\[])|.+", re.DOTALL)
_MEMBER = re.compile(r"\[:(\w+):\]|\\?(.)(?:-\\?(.))?", re.DOTALL)
_WITHOUT_TRAILING_SPACES = re.compile(r"(?: *+(?:\\.|[^ ]))*+", re.DOTALL)
_NOTHING = "(?!)"
_CLASSES = {
    "alnum": "a-zA-Z0-9",
    "alpha": "a-zA-Z",
    "blank": r" \t",
    "cntrl": r"\x00-\x1f\x7f",
    "digit": "0-9",
    "graph": "!-~",
    "lower": "a-z",
    "print": " -~",
    "punct": r"!-/:-@\[-`{-~",
    "space": r" \t\n\r",
    "upper": "A-Z",
    "xdigit": "0-9a-fA-F",
}


class Rule(NamedTuple):
    text: str
    line: int
    regex: str
    negated: bool
    anchored: bool
    """Whether it is matched against the path, and not against the name."""
    folders_only: bool


class Patterns:
    def __init__(self, lines: Iterable[str]) -> None:
        self._rules = [rule for number, line in enumerate(lines, 1) if (rule := _parse(line, number))]
        # Few entries match any rule, and one search settles the rest.
        self._any_name = _any_of(rule for rule in self._rules if not rule.anchored).fullmatch
        self._any_path = _any_of(rule for rule in self._rules if rule.anchored).fullmatch
        self._compiled: dict[str, re.Pattern[str]] = {}

    def __bool__(self) -> bool:
        return bool(self._rules)

    def last_match(self, path: str, name: str, is_folder: bool) -> Rule | None:
        """The rule that decides about an entry. `path` is relative to where the patterns apply."""
        if not (self._any_name(name) or self._any_path(path)):
            return None
        for rule in reversed(self._rules):
            if rule.regex not in self._compiled:
                self._compiled[rule.regex] = re.compile(rule.regex)
            applies = is_folder or not rule.folders_only
            if applies and self._compiled[rule.regex].fullmatch(path if rule.anchored else name):
                return rule
        return None

    def innermost_match(self, path: str) -> Rule | None:
        """The rule for a file, or else for the nearest folder around it that has one."""
        names = path.split("/")
        entries = (("/".join(names[:end]), names[end - 1], end < len(names)) for end in range(len(names), 0, -1))
        return next(filter(None, (self.last_match(*entry) for entry in entries)), None)

    def leads_into(self, folder: str) -> bool:
        """Whether a rule spells out this folder on the way to something inside it."""
        return any(rule.text.removeprefix("/").startswith(folder + "/") for rule in self._rules)


def comparable(name: str) -> str:
    """A name from the disk as places and patterns spell it, whatever the locale: read as UTF-8, in the form NFC."""
    return unicodedata.normalize("NFC", name.encode(errors="surrogateescape").decode(errors="replace"))


@lru_cache(maxsize=1024)
def parse_patterns(text: str) -> Patterns:
    return Patterns(text.split("\n"))


def _any_of(rules: Iterable[Rule]) -> re.Pattern[str]:
    return re.compile("|".join(rule.regex for rule in rules) or _NOTHING)


def _parse(line: str, number: int) -> Rule | None:
    text = trimmed[0] if (trimmed := _WITHOUT_TRAILING_SPACES.match(line)) else ""
    glob = text.removeprefix("!").removesuffix("/")
    if not glob or text.startswith("#"):
        return None
    return Rule(text, number, _path_regex(glob.removeprefix("/")), text[0] == "!", "/" in glob, text[-1] == "/")


def _path_regex(glob: str) -> str:
    segments: list[list[str]] = [[]]
    for token in _TOKEN.findall(glob):
        if token in ("/", r"\/"):
            segments.append([])
        else:
            segments[-1].append(token)
    runs = [""]
    for tokens in segments[:-1]:
        if _is_any_depth(tokens):
            runs.append("")
        else:
            runs[-1] += _segment_regex(tokens) + "/"
    runs[-1] += "(?s:.+)" if _is_any_depth(segments[-1]) else _segment_regex(segments[-1])
    return _join_by_wildcard(runs, "(?:[^/]*+/)*")


def _is_any_depth(tokens: list[str]) -> bool:
    return len(tokens) == 1 and tokens[0].startswith("**")


def _segment_regex(tokens: list[str]) -> str:
    runs = [""]
    for is_star, group in groupby(tokens, key=lambda token: token.startswith("*")):
        if is_star:
            runs.append("")
        else:
            runs[-1] = "".join(map(_character_regex, group))
    return _join_by_wildcard(runs, "[^/]*")


def _join_by_wildcard(runs: list[str], wildcard: str) -> str:
    """The earliest place for each inner run is as good as any, so the match never has to go back on it."""
    if len(runs) == 1:
        return runs[0]
    first, *inner, last = runs
    return first + "".join(f"(?>{wildcard}?{run})" for run in inner) + wildcard + last


def _character_regex(token: str) -> str:
    if token in ("", "\\"):
        return _NOTHING  # Git lets an unfinished pattern match nothing.
    if token[0] == "[":
        return _set_regex(token[1:-1])
    return "[^/]" if token == "?" else re.escape(token[-1])


def _set_regex(body: str) -> str:
    negated = body[0] in "!^"
    members = ""
    for class_name, low, high in _MEMBER.findall(body[1:] if negated else body):
        if class_name and class_name not in _CLASSES:
            return _NOTHING
        members += _CLASSES[class_name] if class_name else f"{re.escape(low)}-{re.escape(max(low, high))}"
    return f"(?!/)[{'^' if negated else ''}{members}]"
