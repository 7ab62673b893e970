"""Types that are written in doc comments, in the notation that JSDoc, PHPDoc, YARD and LuaCATS share."""

import re
from collections import deque
from collections.abc import Callable

from muniment.ingest.code.expressions import Expression, either

MAX_LENGTH = 200
LIST = "[]"
"""The name under which `User[]` is asked for."""

Named = Callable[[str, tuple[Expression, ...]], Expression]
"""Gives some value of the type that has this name and these arguments."""

_TOKEN = re.compile(r"(?:[\w$\\-]|::|\.(?=\w))+|\[\]|[^\s?!=.]")


def documented_value(text: str, named: Named) -> Expression:
    """Some value of a type such as `?User`, `User[]|null` or `Map<string, User>`. Nothing is known of any other."""
    if len(text) > MAX_LENGTH:
        return None
    tokens = deque([*_TOKEN.findall(text), ""])
    value = _union(tokens, named)
    return value if tokens[0] == "" else None


def _union(tokens: deque[str], named: Named) -> Expression:
    options = [_single(tokens, named)]
    while _take(tokens, "|") or _take(tokens, "&"):
        options.append(_single(tokens, named))
    return either(options)


def _single(tokens: deque[str], named: Named) -> Expression:
    if _take(tokens, "("):
        value = _union(tokens, named)
        _take(tokens, ")")
    elif re.search(r"\w", tokens[0]):
        name, arguments = tokens.popleft(), []
        if _take(tokens, "<"):
            arguments.append(_union(tokens, named))
            while _take(tokens, ","):
                arguments.append(_union(tokens, named))
            _take(tokens, ">")
        value = named(name, tuple(arguments))
    else:
        return None
    while _take(tokens, LIST):
        value = named(LIST, (value,))
    return value


def _take(tokens: deque[str], token: str) -> bool:
    return tokens[0] == token and bool(tokens.popleft())
