"""Highlight source with Pygments, as runs of text with a kind each. No markup is made."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import groupby

from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name, get_lexer_for_filename
from pygments.token import Token, _TokenType
from pygments.util import ClassNotFound

from muniment.features.browse.elements import Runs

_KINDS = {
    Token.Comment: "comment",
    Token.Comment.Preproc: "keyword",
    Token.Keyword: "keyword",
    Token.Keyword.Type: "type",
    Token.Operator.Word: "keyword",
    Token.Literal.String: "string",
    Token.Literal.Number: "number",
    Token.Name.Function: "function",
    Token.Name.Decorator: "function",
    Token.Name.Attribute: "function",
    Token.Name.Class: "type",
    Token.Name.Builtin: "type",
    Token.Name.Tag: "keyword",
    Token.Generic.Heading: "function",
    Token.Generic.Subheading: "function",
}
_LEXER_NAMES = {"template": "html+django", "text": ""}
"""Where a reader's name is not that of its lexer. A file that is read as mere text may still have a lexer."""


def coloured_lines(text: str, language: str, path: str) -> list[Runs]:
    lines: list[Runs] = [[]]
    for kind, run in runs_of(text, language, path):
        first, *rest = run.split("\n")
        lines[-1] += [(kind, first)] if first else []
        lines += [[(kind, piece)] if piece else [] for piece in rest]
    return lines


def runs_of(text: str, language: str, path: str = "") -> Runs:
    """Together they are always the text itself."""
    lexer = _lexer(language, path)
    # `get_tokens` would trim the text. Some lexers need a line to end.
    tokens = lexer.get_tokens_unprocessed(f"{text}\n") if lexer else ()
    runs = list(_merged((_kind_of(token), piece) for _, token, piece in tokens if piece))
    if "".join(run for _, run in runs) != f"{text}\n":
        return [("", text)]
    return [*runs[:-1], (runs[-1][0], runs[-1][1][:-1])]


def _merged(runs: Iterator[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    return ((kind, "".join(piece for _, piece in same)) for kind, same in groupby(runs, key=lambda run: run[0]))


def _lexer(language: str, path: str) -> Lexer | None:
    with suppress(ClassNotFound):
        return get_lexer_by_name(_LEXER_NAMES.get(language, language))
    with suppress(ClassNotFound):
        return get_lexer_for_filename(path) if path else None
    return None


@cache
def _kind_of(token: _TokenType) -> str:
    return next((_KINDS[each] for each in reversed(token.split()) if each in _KINDS), "")
