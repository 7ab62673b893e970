"""The paths of routes and of requests, in every framework's spelling, and how well one fits the other."""

import re
from functools import lru_cache
from typing import NamedTuple

HOLE = "\0"
"""Stands for a part of a text that is only known when the program runs."""
ROUTE = "route"
"""The kind of key, and of entry point."""
ANY_METHOD = "ANY"
METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")

_METHOD = re.compile("|".join(METHODS), re.IGNORECASE)
_LEADING_METHOD = re.compile(rf"^({'|'.join(METHODS)}|{ANY_METHOD}) +", re.IGNORECASE)
_PARAMETER = re.compile(
    r"""\(\?P?<(?P<group>\w+)>(?:[^()]|\([^()]*\))*\)       # (?P<id>\d+)
      | \((?:[^()]|\([^()]*\))*[\\+*](?:[^()]|\([^()]*\))*\)  # (\d+)
      | <(?:\w+(?:\([^)]*\))?:)?(?P<angled>\w+)>             # <int:id>
      | \$?\{\*{0,2}(?P<braced>\w*)(?:[^{}]|\{[^{}]*\})*\}   # {id:int}
      | \[{1,2}(?:\.\.\.)?(?P<squared>\w+)\]{1,2}            # [id]
      | (?<![^/.~@-]):(?P<colon>[A-Za-z_]\w*)(?:\{(?:[^{}]|\{[^{}]*\})*\}|\([^()]*\))?\??  # :id
      | \.?\*+(?P<star>\w*) | %[sdv] | \0+""",
    re.VERBOSE,
)
_TAKES_REST = re.compile(r"^\.?\*|<path:|:path\}|\.\.\.|\{\*|>\.[*+]|:\.[*+]|\{\.[*+]")
_IS_OPTIONAL = re.compile(r"\?\}?$|^\[\[|^\.?\*|\{\*")
_TAKES_NUMBER = re.compile(r"<int[:(]|:(int|long)\b|(\\d|\[0-9\])\+[)}]")
_UNNAMED_GROUP = re.compile(r"\((?:\?:)?[^()]*\)\??")
_HOST = re.compile(r"^(?:\w+:)?//([^/]*)")
_OWN_HOST = re.compile(r"[^.]*|.*\0.*|127\..*|0\.0\.0\.0.*|.*\b(example\.\w+|localhost|local|test)(:\d+)?")
_MARK = "\1"


class Segment(NamedTuple):
    shown: str
    """With its parameters as `{name}`."""
    known: str
    """In lower case, with a `HOLE` for each parameter."""
    pattern: re.Pattern[str] | None = None
    """What it takes, unless it is a plain word."""
    takes_rest: bool = False
    is_optional: bool = False

    @property
    def is_open(self) -> bool:
        """Whether it is one parameter and nothing else."""
        return self.shown[:1] == "{" and self.shown.find("}") == len(self.shown) - 1


class Path(NamedTuple):
    segments: tuple[Segment, ...]
    ends_in_slash: bool = False

    def __str__(self) -> str:
        return "/" + "/".join(each.shown for each in self.segments) + "/" * (self.ends_in_slash and bool(self.segments))

    @property
    def words(self) -> list[str]:
        return [segment.known for segment in self.segments if not segment.pattern]


class Fit(NamedTuple):
    """The better fit is the greater."""

    is_whole: bool
    """If not, one path has only the end of the other, as under a prefix that is set when the program runs."""
    closeness: tuple[int, ...]


def method_in(name: str) -> str:
    """`GET` for `get`, `GetMapping` or `MethodGet`. Empty if the name has no method in it."""
    match = _METHOD.search(name)
    return match[0].upper() if match else ""


def split_method(written: str) -> tuple[str, str]:
    """`POST /lamps` is a method and a path."""
    match = _LEADING_METHOD.match(written)
    return (method_in(match[1]), written[match.end() :]) if match else ("", written)


def join_paths(prefix: str, path: str) -> str:
    prefix, path = prefix.removesuffix("$"), path.removeprefix("^")
    if path.startswith("../"):
        # It takes the place of a parameter at the end of the prefix, if there is one.
        prefix, path = re.sub(r"/:\w+$", "", prefix), path.removeprefix("../")
    return f"{prefix.rstrip('/')}/{path.lstrip('/')}" if path else prefix


@lru_cache(1 << 14)
def route_path(written: str) -> Path:
    parameters: list[re.Match[str]] = []

    def set_aside(parameter: re.Match[str]) -> str:
        parameters.append(parameter)
        return _MARK

    marked = _PARAMETER.sub(set_aside, written.replace(_MARK, "").replace("{$}", ""))
    marked = _UNNAMED_GROUP.sub(lambda group: group[0] if _MARK in group[0] else "", marked)
    marked = re.sub(r"\(\?:|[\\^$()?]", "", marked)
    remaining = iter(parameters)
    pieces = (piece for piece in marked.split("/") if piece)
    segments = [_segment(piece, [next(remaining) for _ in range(piece.count(_MARK))]) for piece in pieces]
    return Path(tuple(segments), marked.endswith("/"))


def _segment(marked: str, parameters: list[re.Match[str]]) -> Segment:
    if not parameters:
        return Segment(marked, marked.lower())
    first, *texts = marked.split(_MARK)
    shown, pattern = first, re.escape(first)
    for parameter, text in zip(parameters, texts, strict=True):
        shown += "{" + (parameter[parameter.lastgroup] if parameter.lastgroup else "") + "}" + text
        pattern += (r"-?[\d\0]+" if _TAKES_NUMBER.search(parameter[0]) else ".+") + re.escape(text)
    only = parameters[0][0] if marked == _MARK else ""
    return Segment(
        shown,
        marked.lower().replace(_MARK, HOLE),
        re.compile(pattern, re.IGNORECASE),
        bool(_TAKES_REST.search(only)),
        bool(_IS_OPTIONAL.search(only)),
    )


@lru_cache(1 << 12)
def request_path(url: str) -> Path | None:
    """The path that a URL asks for. None if it is no path, or leads to someone else's host."""
    if host := _HOST.match(url):
        url = url[host.end() :] or "/" if _OWN_HOST.fullmatch(host[1]) else ""
    url = re.split(r"\?(?!\w*\})|#", url)[0].lstrip(HOLE)
    if "/" not in url or re.search(r"\s", url):
        return None
    # What is added to a last word, as in `/lamps{query}`, is more often a query than a part of the word.
    return route_path(re.sub(r"(?<=[a-z])\0+$", "", url))


def fit(request: Path, route: Path) -> Fit | None:
    asked, offered = request.segments, route.segments
    if (closeness := _closeness(asked, offered)) is not None:
        return Fit(True, (*closeness, request.ends_in_slash == route.ends_in_slash))
    shared = min(len(asked), len(offered))
    closeness = _closeness(asked[-shared:], offered[-shared:]) if shared else None
    return Fit(False, (closeness.count(_SAME), shared)) if closeness and closeness[0] == _SAME else None


_REST, _ANY_VALUE, _SHAPED_VALUE, _SAME = range(4)


def _closeness(asked: tuple[Segment, ...], offered: tuple[Segment, ...]) -> tuple[int, ...] | None:
    """For each segment that is asked for, how closely the route's fits it. Earlier ones count first, as in routers."""
    closeness: list[int] = []
    for position, segment in enumerate(offered):
        if position == len(asked):
            return tuple(closeness) if all(each.is_optional for each in offered[position:]) else None
        if segment.takes_rest and position == len(offered) - 1:
            return (*closeness, *[_REST] * (len(asked) - position))
        value, text = asked[position], asked[position].known
        if segment.pattern is None:
            # A word that is partly known, such as `v{version}`, may be this one.
            may_be = value.pattern and not value.is_open and value.pattern.fullmatch(segment.known)
            if text != segment.known and not may_be:
                return None
            closeness.append(_ANY_VALUE if may_be else _SAME)
        elif segment.pattern.fullmatch(text):
            is_shaped = not segment.is_open or (text.isdecimal() and segment.pattern.pattern != ".+")
            closeness.append(_SHAPED_VALUE if is_shaped else _ANY_VALUE)
        else:
            return None
    return tuple(closeness) if len(asked) == len(offered) else None
