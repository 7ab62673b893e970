"""Hide the macros that decorate declarations, such as `EXPORT` and `GUARDED_BY(lock)`, from the grammar.

They are defined in other files, so they are known only by their spelling and by standing where no name could.
"""

import re
from typing import NamedTuple

from muniment.ingest.code.languages.c.source import Source

_LOOKBACK = 400
_NAME = rb"(?:_*[A-Z][A-Z0-9_]{2,}+|__[a-z]\w++)\b"
_WHOLE_NAME = rb"[A-Z_](?<![\w.>@].)(?:(?<!_)[A-Z0-9_]{2,}+|(?<=_)(?:_*[A-Z][A-Z0-9_]{2,}+|_[a-z]\w++))\b"
"""A `_NAME` that is no member and no part of a word. A search is far quicker if it starts with a set of characters."""
_ARGUMENTS = rb"\((?:[^();{}]++|\((?:[^();{}]++|\((?:[^();{}]++|\([^();{}]*+\))*+\))*+\))*+\)"
_MACRO = rb"%b(?:[ \t]*+%b)?+" % (_NAME, _ARGUMENTS)
_CANDIDATE = re.compile(rb"(%b)(?:[ \t]*+(%b))?+(?=\s*+(?:[\w~@;{}=:>*,]|[-+]\s*\(|\Z))" % (_WHOLE_NAME, _ARGUMENTS))

_SPECIFIERS = b"static extern inline typedef virtual explicit friend constexpr const volatile mutable register typename"
_TAGS = b"class struct union enum"
_TYPES = b"void char short int long float double signed unsigned bool auto"
_STATEMENTS = b"if else for while switch case do return goto sizeof new delete throw in and or not operator"
_OPENERS = b"namespace template using public private protected"
SPECIFIERS, TAGS, TYPES, STATEMENTS = (frozenset(words.split()) for words in (_SPECIFIERS, _TAGS, _TYPES, _STATEMENTS))
_NO_TYPE = SPECIFIERS | TAGS | STATEMENTS | frozenset(_OPENERS.split())

_KEYWORD = b"|".join(b" ".join((_SPECIFIERS, _TAGS, _TYPES, _OPENERS)).split())
_QUALIFIERS = rb"(?:(?:const|volatile)\b\s*+)*+"
_DECLARATION = re.compile(
    rb"\s*+%b(?:(?:%b)\b|@[a-z]|~\w+\(|(?!operator\b)\w++(?:::\w++)*+(?:<[^;{}()]{0,200}>)?[\s*&]++%b(?:\w|\(\w+\)\s*\())"
    % (_QUALIFIERS, _KEYWORD, _QUALIFIERS)
)
_TYPE_HEAD = re.compile(rb"\s*+(?:%b\s++)*(?!final\b)\w++(?:::\w++)*+\s*+(?:final\b|[:{<])" % _MACRO)
_DECLARED_NAME = re.compile(rb"\s++(?!%b|(?:in|and|or)\b)\w" % _NAME)
_DECLARATION_END = re.compile(rb"\s*+(?:[;{=]|:(?!:)|%b|(?:const|override|final|noexcept)\b)" % _NAME)
_FUNCTION_POINTER = re.compile(rb"\s*+\*\s*+\w*+\s*+\)\s*+\(")
_TELLING = re.compile(rb"_(?:CONSTEXPR|CONSTEVAL|INLINE|API|EXPORT|EXPLICIT|NODISCARD|DEPRECATED|NORETURN)\d*$")
_CONSTANT_POINTER = re.compile(rb"\w++\s++tsnoc\s*+\*")
_ARRAY = re.compile(rb"\][\w:]*+\[\w++\s++\w")
_IN_TEMPLATE_HEAD = re.compile(rb",[^;{}()]*?<\s*etalpmet\b")
_WRAPPED_PROTOTYPE = re.compile(rb"\(\s*+(?:%b)\b[\w\s*]++(?<=\w)\s*+%b\s*+\)" % (_KEYWORD, _ARGUMENTS))
_WRAPPED_PARAMETERS = re.compile(rb"\(\((?<=(?:OF|_P)\(\()[^;{}]*+(?<=\)\))(?=;)")
_LOWER_CASE = re.compile(
    rb"\n[ \t]*+(?:(?:static|extern|inline) )*+(?=\w++[ \t]++\w)(?!(?:%b|%b)\b)([a-z_]\w*+)[ \t]++"
    rb"(?:(?:const|volatile|static|inline) )*+(?!(?:operator|and|or|in)\b)(?:\w++[ \t*]++){1,3}\w++\s*+[(\[=;]"
    % (_KEYWORD, b"|".join(_STATEMENTS.split()))
)
_OLD_STYLE_POINTER = re.compile(rb"\*\**+(?=\s*+\w++ ?\((?:\w++,\s*+)*+\w++\)[ \t]*+\n\s*+\w[\w \t*,\[\]]*+;)")
_GAP = re.compile(rb"[ \t]*+\n[ \t]*+\n")
_FUNCTION_NAME = re.compile(rb"[ \t]*+\n\w*[a-z]\w*+\s*+\(")
_LINE_END = re.compile(rb"[ \t]*+(?:\n|\Z)")
_NEXT = re.compile(rb"\s*+(.?)")
_LAST_TOKENS = re.compile(rb"(\w+|\S|)\s*+(\w+|\S|)")
_METHOD_QUALIFIERS = re.compile(rb"(?:\s*+(?:tsnoc|tpecxeon|edirrevo|lanif)\b)*+\s*+")
_PARENTHESIS = re.compile(rb"[()]")


class Head(NamedTuple):
    """A macro that stands for the head of a function, such as `TEST(Suite, Name)`."""

    macro: str
    arguments: list[str]


class _Context(NamedTuple):
    """What comes before a macro."""

    backwards: bytes
    """The text up to it, reversed, so that a regular expression can start there."""
    last: bytes
    second_last: bytes
    starts_line: bool


def hide_decorations(source: Source) -> dict[int, Head]:
    """A head is replaced by a plain one, and returned under its position."""
    heads = {}
    _unwrap_parameters(source)
    for match in _CANDIDATE.finditer(bytes(source.bare)):
        start, end = match.span()
        context = _context(source.bare, start)
        if match[2] and _WRAPPED_PROTOTYPE.fullmatch(match[2]) and context.starts_line:
            source.blank(start, match.start(2) + 1)
            source.blank(end - 1, end)
        elif match[2] and _is_head(match, context):
            arguments = source.original[match.start(2) + 1 : end - 1].decode(errors="replace")
            listed = arguments.split('"')[1:2] if arguments.lstrip().startswith('"') else arguments.split(",")
            heads[start] = Head(match[1].decode(), [" ".join(argument.split()) for argument in listed])
            source.blank(start, end)
            source.overwrite(start, b"T f(")
            source.overwrite(end - 1, b")")
        elif match[2] and _next_character(match) == b">" and _IN_TEMPLATE_HEAD.match(context.backwards):
            source.hide(source.bare.rindex(b",", 0, start), end)
        elif _decorates(match, context):
            source.hide(start, end)
    for match in _LOWER_CASE.finditer(b"\n" + source.bare):
        source.hide(match.start(1) - 1, match.end(1) - 1)
    # The grammar knows parameters that are declared after the parentheses only if no pointer is returned.
    for match in _OLD_STYLE_POINTER.finditer(bytes(source.bare)):
        source.blank(*match.span())
    return heads


def _unwrap_parameters(source: Source) -> None:
    """Code from before prototypes were standard writes `int f OF((int n));`."""
    bare = bytes(source.bare)
    for match in _WRAPPED_PARAMETERS.finditer(bare):
        source.blank(bare.rfind(b" ", max(match.start() - 4, 0), match.start()) + 1 or match.start(), match.start() + 1)
        source.blank(match.end() - 1, match.end())


def _context(bare: bytearray, position: int) -> _Context:
    before = bytes(bare[max(position - _LOOKBACK, 0) : position])[::-1]
    if len(before.split(None, 3)) < 4:
        # A long comment was here.
        before = bytes(bare[max(position - 10 * _LOOKBACK, 0) : position])[::-1]
    backwards = before.lstrip()
    tokens = _LAST_TOKENS.match(backwards)
    assert tokens is not None
    return _Context(backwards, tokens[1][::-1], tokens[2][::-1], before.lstrip(b" \t")[:1] in (b"\n", b""))


def _next_character(match: re.Match[bytes]) -> bytes:
    following = _NEXT.match(match.string, match.end())
    return following[1] if following else b""


def _is_head(match: re.Match[bytes], context: _Context) -> bool:
    # Inside a function it would be a loop, and inside a class a constructor, and those are indented.
    is_flush = match.string[max(match.start() - 1, 0) : match.start()] in (b"\n", b"")
    is_top_level = is_flush or (context.starts_line and b"TEST" in match[1])
    return is_top_level and context.last in (b"", b";", b"{", b"}", b")") and _next_character(match) == b"{"


def _decorates(match: re.Match[bytes], context: _Context) -> bool:
    code, end, last = match.string, match.end(), context.last
    if last in TAGS:
        return _TYPE_HEAD.match(code, end) is not None
    if (_TELLING.search(match[1]) and _DECLARED_NAME.match(code, end)) or _FUNCTION_POINTER.match(code, end):
        return last not in STATEMENTS and (last == b"(" or _next_character(match) != b"*")
    if match[2] and context.second_last in (b"{", b",") and _is_word(last) and _next_character(match) in b",=}":
        # It follows an enumerator.
        return last not in _NO_TYPE
    if _DECLARATION_END.match(code, end) and _follows_declarator(context):
        return True
    if last in SPECIFIERS or last in (b"", b";", b"{", b"}", b":", b">", b'"', b"(", b",", b"end", b")"):
        return _DECLARATION.match(code, end) is not None or _stands_alone(match, context)
    if _next_character(match) == b"*":
        return _is_word(last) and _ends_type(last) and not match[2]
    return _ends_type(last) and _DECLARED_NAME.match(code, end) is not None


def _stands_alone(match: re.Match[bytes], context: _Context) -> bool:
    """Whether it fills a line between two declarations or statements."""
    if not (context.starts_line and _LINE_END.match(match.string, match.end())):
        return False
    following = _next_character(match)
    if context.last not in (b"", b";", b"{", b"}", b":", b"end") or (following and following in b";{=:>*,"):
        return False
    if following == b"}":
        return context.last in (b";", b"}")
    # Above a name, it may be the type that a function returns.
    if match[2] or _GAP.match(match.string, match.end()):
        return not _FUNCTION_NAME.match(match.string, match.end())
    return not (following.isalpha() or following == b"_")


def _ends_type(token: bytes) -> bool:
    return token in (b"*", b"&") or (_is_word(token) and token not in _NO_TYPE)


def _is_word(token: bytes) -> bool:
    return token[:1].isalpha() or token.startswith(b"_")


def _follows_declarator(context: _Context) -> bool:
    qualifiers = _METHOD_QUALIFIERS.match(context.backwards)
    position = qualifiers.end() if qualifiers else 0
    if _ARRAY.match(context.backwards):
        return True
    if context.backwards.startswith(b")", position):
        owner = _word_before_parentheses(context.backwards, position)
        return _is_word(owner) and owner not in STATEMENTS
    is_name = _is_word(context.last) and context.last not in _NO_TYPE and context.last not in TYPES
    follows_type = context.second_last in (b">", b")") or _ends_type(context.second_last)
    return is_name and (follows_type or _CONSTANT_POINTER.match(context.backwards) is not None)


def _word_before_parentheses(backwards: bytes, position: int) -> bytes:
    depth = 0
    for parenthesis in _PARENTHESIS.finditer(backwards, position):
        depth += 1 if parenthesis[0] == b")" else -1
        if depth == 0:
            tokens = _LAST_TOKENS.match(backwards[parenthesis.end() :].lstrip())
            return tokens[1][::-1] if tokens else b""
    return b""
