"""How much a line that holds a name looks like a use of it. This goes by the line alone, in any language."""

import re
from enum import IntEnum

from muniment.features.mentions.spellings import Occurrence

_COMMENT = re.compile(r"^\s*(?:\*|--\s|<!--|;;)|(?:^|\s)(?:#(?![{\[\w])|//|/\*)")
_STRING = re.compile(r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|`[^`]*+`""")
_IN_A_SENTENCE = re.compile(r"[^\W\d]{2,},? [^\W\d]{2,},? $")
_BEFORE_A_SENTENCE = re.compile(r"(?:\(\))?,? [^\W\d]{2,},? [^\W\d]{2,}")
_CHARS_AROUND = 300


class Setting(IntEnum):
    """Where in its line the name stands. The likeliest use comes first."""

    KEY = 0
    """In a string without spaces, such as a dotted path."""
    UNPARSED = 1
    """In a file whose names are not linked, such as a template or a configuration."""
    MEMBER = 2
    CODE = 3
    PROSE = 4
    """In a comment, a note or a sentence."""


def setting_of(occurrence: Occurrence, is_code: bool) -> Setting:
    start = max(occurrence.column - _CHARS_AROUND, 0)
    line, column = occurrence.text[start : occurrence.column + _CHARS_AROUND], occurrence.column - start
    before, after = line[:column], line[column + len(occurrence.spelling.text) :]
    string = next((each[0] for each in _STRING.finditer(line) if each.start() < column < each.end()), "")
    if _COMMENT.search(_STRING.sub("", before)):
        return Setting.PROSE
    if string and " " not in string:
        return Setting.KEY
    if (string or not is_code) and (_IN_A_SENTENCE.search(before[-40:]) or _BEFORE_A_SENTENCE.match(after)):
        return Setting.PROSE
    if not is_code:
        return Setting.UNPARSED
    return Setting.MEMBER if before.endswith((".", "->", ":")) else Setting.CODE
