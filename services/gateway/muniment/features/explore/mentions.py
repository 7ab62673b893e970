"""What a question names outright: symbols, files, lines of files and routes."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from muniment.engine.context import Context
from muniment.engine.naming import files_named, plain_path
from muniment.features.code.entry_points import is_route
from muniment.features.code.find import find_symbols, is_folder_path
from muniment.features.code.nodes import Node
from muniment.features.explore.excerpts import Span, span_of_file, span_of_symbol, symbol_at
from muniment.features.library.documents import Document
from muniment.features.library.views import View
from muniment.graph.keywords.terms import parts, words

MOST_NAMES = 8
_MOST_PATHS = 60
_METHOD = r"(?:GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS)"
_NAME = re.compile(rf"(?i:{_METHOD}) +(?:/|https?://)[^\s,]*|`[^`]+`|[^\s,]+")
_ROUTE = re.compile(rf"\b{_METHOD} +(?:/|https?://)[^\s,`'\"]*|(?<![^\s`'\"(])/[\w{{<:][^\s,`'\")]*")
_JOINING_WORDS = frozenset({"and", "to", "->", "→"})
_ASKING_FOR_A_PATH = re.compile(
    r"(?:how|where|when|can|does|do) (?:(?:does|do|can) )?(.+?) "
    r"(?:reach|call|get to|lead to|end up (?:in|at|calling)|trigger|invoke|use) (.+)"
    r"|(?:.*\s)?(?:paths?|flow|chain|trace) (?:from|between) (.+?) (?:to|and) (.+)",
    re.IGNORECASE,
)
_ASKING_FOR_CALLERS = re.compile(r"(?:(?:who|what) (?:calls|uses)|(?:callers|uses) of) (.+)", re.IGNORECASE)
# A path, and then a line as tracebacks, compilers and people write it.
_PATH = re.compile(
    r"(?<![\w.@~+$/\\\[\]-])(?P<path>[\w.@~+$/\\\[\]-]+\.[A-Za-z]\w{0,7})\b"
    r"(?:(?:\", line |:line |#L|[:(])(?P<start>\d{1,7})(?:-L?(?P<end>\d{1,7}))?)?"
)
_CODE_SPELLING = re.compile(r"`([^`\s]+)`|\b([^\W\d]\w*(?:(?:\.|::)\w+)*)(\()?")
_INSTALLED = re.compile(r"/(?:site-packages|dist-packages|node_modules|gems|pkg/mod)/")
_INNERMOST_LAST = re.compile(r"most recent call last|^\s*File \"", re.MULTILINE)
_MINOR_KINDS = ("var", "field", "property")


class Name(NamedTuple):
    text: str
    nodes: list[Node]
    """All that it can mean. Those in tests count only if there is no other."""


class Line(NamedTuple):
    """A line that the question points at, and the lines to quote for it."""

    span: Span
    number: int


class Names(NamedTuple):
    """A question that is nothing but names."""

    names: list[Name]
    may_be_words: bool
    """`rate limit` may name two functions, and still be asked as plain words."""


class Mentions:
    def __init__(self, context: Context, view: View, question: str) -> None:
        self._context = context
        self._view = view
        self._text = question.strip()
        self._paths = self._find_paths()

    def only_names(self) -> Names | None:
        text = self._text.rstrip("?!").removesuffix(".")
        if "\n" in text:
            return None
        if whole := self._name(text):
            is_minor = all(node.symbol and node.symbol.kind in _MINOR_KINDS for node in whole.nodes)
            return None if is_minor and _is_plain(text) else Names([whole], False)
        asking = _ASKING_FOR_A_PATH.fullmatch(text) or _ASKING_FOR_CALLERS.fullmatch(text)
        tokens = list(filter(None, asking.groups())) if asking else _NAME.findall(text)
        texts = list(dict.fromkeys(token for token in tokens if token.lower() not in _JOINING_WORDS))
        names = []
        for each in texts if len(texts) <= MOST_NAMES else ():
            if not (name := self._name(each)):
                return None
            names.append(name)
        return Names(names, not asking and any(map(_is_plain, texts))) if names else None

    def unknown_names(self) -> list[str]:
        """Where the question asks for one name or for a path, the names that are spelled as code and mean nothing."""
        text = self._text.rstrip("?!").removesuffix(".")
        asking = _ASKING_FOR_A_PATH.fullmatch(text) or _ASKING_FOR_CALLERS.fullmatch(text)
        texts = filter(None, asking.groups()) if asking else [text]
        spelled = (
            each for each in texts if _NAME.fullmatch(each) and not _is_plain(each) and not self.lines_past_the_end()
        )
        return [each.strip("`") for each in spelled if not (self._name(each) or is_folder_path(self._context, each))]

    def lines(self) -> list[Line]:
        """The frames of a stack trace, innermost first, and any other `path:line` or `path:start-end`."""
        found = []
        for match, document in self._paths:
            if match["start"] and (start := max(int(match["start"]), 1)) <= (last := span_of_file(document).end):
                if match["end"]:
                    span = Span(document, start, min(max(int(match["end"]), start), last))
                else:
                    symbol = symbol_at(document, start)
                    span = span_of_symbol(document, symbol) if symbol else span_of_file(document)
                found.append(Line(span, start))
        return list(dict.fromkeys(found[::-1] if _INNERMOST_LAST.search(self._text) else found))

    @property
    def is_only_lines(self) -> bool:
        return bool(self.lines()) and all(word in _JOINING_WORDS for word in words(_PATH.sub("", self._text)))

    def lines_past_the_end(self) -> list[str]:
        return [match[0] for match, document in self._paths if int(match["start"] or 0) > span_of_file(document).end]

    def files(self) -> set[Document]:
        return {document for _, document in self._paths}

    def within_text(self) -> Iterator[Name]:
        """The routes, and the names that are spelled as code, among other words."""
        routes = (route.rstrip(".") for route in _ROUTE.findall(self._text))
        spelled = _CODE_SPELLING.findall(_PATH.sub(lambda path: "" if "/" in path[0] else path[0], self._text))
        names = (quoted or name for quoted, name, call in spelled if quoted or call or not _is_plain(name))
        for text in list(dict.fromkeys([*routes, *names]))[:MOST_NAMES]:
            if (name := self._name(text)) and name.nodes[0].symbol:
                yield name

    def _name(self, text: str) -> Name | None:
        text, context = text.strip("`"), self._context
        if files := files_named(context, text) if not text.startswith("sym://") else []:
            return Name(text, [Node(file.id, file, None) for file in files])
        if documents := [document for match, document in self._paths if match[0] == match["path"] == text]:
            return Name(text, [Node(file.id, file, None) for each in documents if (file := context.file(each.id))])
        nodes = find_symbols(context, text) if " " not in text or is_route(text) or text.startswith("sym://") else []
        return Name(text, [node for node in nodes if not node.is_in_tests] or nodes) if nodes else None

    def _find_paths(self) -> list[tuple[re.Match[str], Document]]:
        matches = list(_PATH.finditer(self._text))
        matches = matches if len(matches) <= _MOST_PATHS else matches[: _MOST_PATHS // 2] + matches[-_MOST_PATHS // 2 :]
        paths = [plain_path(match["path"].replace("\\", "/")) for match in matches]
        by_name: dict[str, list[Document]] = {path.rpartition("/")[2]: [] for path in paths}
        for document in self._view.named(by_name):
            by_name[document.place.path.rpartition("/")[2]].append(document)
        found = (
            self._meant(match, path, by_name[path.rpartition("/")[2]])
            for match, path in zip(matches, paths, strict=True)
        )
        return [(match, document) for match, document in zip(matches, found, strict=True) if document]

    def _meant(self, match: re.Match[str], path: str, namesakes: list[Document]) -> Document | None:
        """A trace may be from another machine, so only a path's end must fit. None unless one file fits best."""
        before = set(words(self._text[: match.start()].rpartition("\n")[2]))
        installed = _INSTALLED.split(f"/{path}")[1:]

        def fit(document: Document) -> tuple[int, int]:
            own = f"/{document.place.path}"
            if installed and not own.endswith(f"/{installed[-1]}"):
                return 0, 0
            shorter = min(own, f"/{path}", key=len)
            is_ending = own.endswith(shorter) and f"/{path}".endswith(shorter)
            # The JVM gives only a file's name, after a package that spells its folders.
            return is_ending * shorter.count("/") + (own == f"/{path}"), len(before.intersection(words(own)))

        fits = sorted(((fit(document), document) for document in namesakes), key=lambda each: each[0], reverse=True)
        return fits[0][1] if fits and fits[0][0][0] and (len(fits) == 1 or fits[0][0] > fits[1][0]) else None


def _is_plain(text: str) -> bool:
    return text.isalpha() and len(parts(text)) == 1
