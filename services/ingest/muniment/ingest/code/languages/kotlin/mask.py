"""Rewrite valid Kotlin that the grammar cannot follow into something that it can. Every line stays where it is."""

import re
from collections.abc import Iterator
from itertools import pairwise

from tree_sitter import Node

from muniment.ingest.code.reading.masks import overwritten

_COMMENTS = rb"(?:\s+|//[^\n]*|/\*(?:[^*]|\*(?!/)){0,4000}+\*/){0,20}+"
_MODIFIERS = rb"(?:(?:@\w+|public|internal|protected|private|actual)\s+)*+"
_BLANKED = (
    # A primary constructor's keyword and modifiers, which may stand on a line of their own.
    re.compile(rb"\bclass\s+\w+(?:<[^\n{(]*>)?" + _COMMENTS + rb"(" + _MODIFIERS + rb"constructor)(?=\s*\()"),
    re.compile(rb"\b(actual) (?=va[lr] \w+: [^\n=]*[,)]$)", re.MULTILINE),
    re.compile(rb"(,)(?=\s*\n\s*->)"),
    # At the start of a `when` entry, this is taken to continue the line before.
    re.compile(rb"^[ \t]*(!?in) (?=[^\n]*->)", re.MULTILINE),
    # An explicit backing field, whose value then initializes the property.
    re.compile(rb"val \w++: [^\n={]{1,200}+\n\s*+(field\b[^\n=]{0,200}+)="),
    re.compile(rb"(context(?<![\w.]context)\(\w++: [^\n()]{1,200}+\))"),
)
_UNKNOWN_TO_GRAMMAR = (
    (re.compile(rb"\.\.(<)"), b""),
    (re.compile(rb"(0b)(?<!\w0b)[01]"), b"0x"),
    # The marks before a string say how many of them start an interpolation in it.
    (re.compile(rb'(\$(?<![$"]\$)\$++)"'), b""),
    # The last entry of a `when` is taken to continue an `if` in the entry before.
    (re.compile(rb"(else) ->"), b"true"),
)
_MODIFIER_AS_NAME = re.compile(
    rb"^([ \t]*)(inline|final|open|sealed|inner|public|private|internal|external|operator|const|annotation)(?= =)",
    re.MULTILINE,
)
_DELEGATE = re.compile(rb" (by [\w.]++(?:\([^\n(){}]{0,200}+\))?+) \{")
_BASE_TYPE = re.compile(rb"(?!\s*+(?:[@\w:]++ )*?va[lr] )(?:.*[:,])?\s*+[A-Z][\w.]*+(?:<.*>)?")
_MAX_HEADER = 300
_MEMBER = r"(?:fun|va[lr]|class|object|interface|companion|init|override|private|internal|protected)\b"
_NEEDS_BREAK = re.compile(
    r'(?P<kept>"""(?s:.*?)(?:"{3,}|\Z)|"(?:[^"\\\n]|\\.)*+"|\'\\?.\'|//.*|/\*(?s:.*?)(?:\*/|\Z)|\n[ \t]*+\})'
    rf"|\}}(?P<member>[ \t]*+(?={_MEMBER}))?"
)
# At the start of a line, `in1` is taken for the operator `in`.
_STARTS_LIKE_OPERATOR = re.compile(r"(?<=[\w)\]}\"])(?=\n[ \t]*+in[\d_])")
_MODIFIER_AS_FUNCTION = re.compile(r"(?:(?<=[{=] )|(?<=  ))(open|inner|final)(?=\()")


def with_line_breaks(text: str) -> str:
    """The grammar wants a line break after each member. A carriage return is one to it, but starts no new line."""

    def separated(match: re.Match[str]) -> str:
        return match["kept"] or ("\r}" if match["member"] is None else "\r}\r")

    text = _MODIFIER_AS_FUNCTION.sub(r"`\1`", _NEEDS_BREAK.sub(separated, text))
    return _STARTS_LIKE_OPERATOR.sub(";", text)


def with_declarations_ended(source: bytes, root: Node) -> str | None:
    """The grammar takes `@Path("a") class A {}` for an expression, and finds no error. A semicolon after it decides.

    None if nothing was misread so.
    """
    ends = list(_ends_of_annotated_expressions(root))
    pieces = (source[start:end] for start, end in pairwise([0, *ends, len(source)]))
    return b";".join(pieces).decode(errors="replace") if ends else None


def _ends_of_annotated_expressions(root: Node) -> Iterator[int]:
    statements = [each for each in root.named_children if not each.is_extra]
    for statement, following in pairwise(statements):
        annotated = statement
        while annotated.type == "prefix_expression" and annotated.children[0].type == "annotation":
            annotated = annotated.children[-1]
        if annotated != statement:
            # If the last annotation's argument is all that the expression has, the declaration comes after it.
            yield (following if annotated.type == "parenthesized_expression" else statement).end_byte


def masked(source: bytes) -> bytes:
    """Every byte stays where it is."""
    source = overwritten(source, _UNKNOWN_TO_GRAMMAR)
    result = bytearray(_MODIFIER_AS_NAME.sub(lambda match: match[1] + match[2].upper(), source))
    for pattern in _BLANKED:
        for match in pattern.finditer(source):
            result[match.start(1) : match.end(1)] = re.sub(rb"[^\n]", b" ", match[1])
    for match in _DELEGATE.finditer(source):
        # After `class A : B by c`, the body is taken for a lambda that is passed to `c`.
        before = source[max(0, match.start() - _MAX_HEADER) : match.start()].rpartition(b"\n")[2]
        if _BASE_TYPE.fullmatch(before):
            result[match.start(1) : match.end(1)] = b" " * len(match[1])
    return bytes(result)
