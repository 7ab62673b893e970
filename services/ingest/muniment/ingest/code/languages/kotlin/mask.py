"""Rewrite valid Kotlin that the grammar cannot follow into something that it can. Every byte stays where it is."""

import re

_COMMENTS = rb"(?:\s+|//[^\n]*|/\*(?:[^*]|\*(?!/)){0,4000}+\*/){0,20}+"
_MODIFIERS = rb"(?:(?:@\w+|public|internal|protected|private|actual)\s+)*+"
_BLANKED = (
    # A primary constructor's keyword and modifiers, which may stand on a line of their own.
    re.compile(rb"\bclass\s+\w+(?:<[^\n{(]*>)?" + _COMMENTS + rb"(" + _MODIFIERS + rb"constructor)(?=\s*\()"),
    re.compile(rb"\b(actual) (?=va[lr] \w+: [^\n=]*[,)]$)", re.MULTILINE),
    re.compile(rb"(,)(?=\s*\n\s*->)"),
    # At the start of a `when` entry, this is taken to continue the line before.
    re.compile(rb"^[ \t]*(!?in) (?=[^\n]*->)", re.MULTILINE),
)
_MODIFIER_AS_NAME = re.compile(
    rb"^([ \t]*)(inline|final|open|sealed|inner|public|private|internal|external|operator|const)(?= =)", re.MULTILINE
)


def masked(source: bytes) -> bytes:
    result = bytearray(_MODIFIER_AS_NAME.sub(lambda match: match[1] + match[2].upper(), source))
    for pattern in _BLANKED:
        for match in pattern.finditer(source):
            result[match.start(1) : match.end(1)] = re.sub(rb"[^\n]", b" ", match[1])
    return bytes(result)
