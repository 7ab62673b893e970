"""Rewrite valid TypeScript that the grammar does not know into something that means the same to the reader."""

import re

_COMMENT_LINES = r"(?:[ \t]*(?://|/?\*)[^\n]*\n|[ \t]*\n){0,60}+"
_REPAIRS = (
    # The variance of a type parameter, as in `<in T, out U>`.
    (re.compile(r"(<|, |\*/ |^[ \t]*)(?:in |out ){1,2}(?=[A-Z]\w*(?: =|[,>\n]| extends))", re.MULTILINE), r"\1"),
    # A generic call signature that follows a member without a semicolon. Its parameters may each have a line.
    (re.compile(rf"(?<=[\w\])>])(?<!=>)(?=\n{_COMMENT_LINES}[ \t]*<(?:\n|[A-Z][^\n/]{{0,200}}>\())"), ";"),
    # A member whose name starts like an operator, after one without a semicolon.
    (re.compile(rf"(?<=[\w\])>'\"])(?=\n{_COMMENT_LINES}[ \t]*in(?:stanceof)?[_$\d]\w*\??:)"), ";"),
    (re.compile(r"\bimport\([^()\n]*\)\.(?=[A-Z]\w*[\[<])"), ""),
    (re.compile(r"<typeof import\([^()\n]*\)>"), ""),
    (re.compile(r"\bexport type \*"), "export *"),
)


def without_unknown_syntax(text: str) -> str:
    """Every line stays where it is."""
    for pattern, replacement in _REPAIRS:
        text = pattern.sub(replacement, text)
    return text
