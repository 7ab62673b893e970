"""Find the lines that hold a name and that no edge explains, likeliest use first."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from muniment.engine.answers import line_span
from muniment.engine.context import Context
from muniment.features.code.graphs import code_graph
from muniment.features.code.nodes import Node, visible
from muniment.features.mentions.ranking import Setting, setting_of
from muniment.features.mentions.results import Mention
from muniment.features.mentions.spellings import Occurrence, Spellings
from muniment.features.mentions.texts import Text, Texts
from muniment.ingest.code.catalog import is_test_path
from muniment.shared.folder_roles import is_vendored_path

_SHOWN_CHARS = 140
_LINES_A_TURN = 2
_CONSTRUCTORS = ("constructor", "initialize", "__construct")

Citation = tuple[str, str, str]
"""A source's id, a path and a span of lines, as answers give them."""


class Hit(NamedTuple):
    """A mention before it is put into words, which few of them are."""

    text: Text
    occurrence: Occurrence
    setting: Setting
    part: str

    @property
    def lines(self) -> str:
        return line_span(self.occurrence.line, self.occurrence.line)


def is_searchable(name: str) -> bool:
    """A test's title is no name, and nobody asks for a constructor or an operator by its own."""
    is_special = name in _CONSTRUCTORS or (name.startswith("__") and name.endswith("__")) or name.startswith("<")
    return not is_special and len(name.split()) == 1 and any(map(str.isalnum, name))


class MentionSearch:
    def __init__(self, context: Context, name_count: int = 1) -> None:
        self._context = context
        self._texts = Texts(context, name_count)

    def limits(self) -> list[str]:
        return self._texts.limits()

    def of(self, name: str, own: Sequence[Node] = (), cited: Collection[Citation] = ()) -> list[Hit]:
        """`own` are the symbols or files that are asked about. What they say of themselves is no use of them.

        `cited` are the lines that the answer gives under another heading.
        """
        if not is_searchable(name):
            return []
        spellings = Spellings(name)
        explanations = _explanations(self._context, [each.text for each in spellings.all], own)
        ranked = []
        explained = {(file, line) for file, each in explanations.items() if not each.definitions for line in each.lines}
        for text in self._texts.that_may_hold(spellings, explained):
            hits = list(_unexplained(text, spellings, explanations.get(text.file.id if text.file else 0)))
            source, path = self._context.snapshot.source_id(text.place), text.place.path
            if cited:
                hits = [each for each in hits if (source, path, each.lines) not in cited]
            is_aside = bool(hits) and (is_test_path(path) or is_vendored_path(path))
            # The files take turns, so that one which is full of the word does not bury the others.
            for turn, hit in enumerate(sorted(hits, key=_likelihood)):
                is_prose, *rest = _likelihood(hit)
                ranked.append(((is_prose, turn // _LINES_A_TURN, is_aside, *rest, turn, text.place), hit))
        return [hit for _, hit in sorted(ranked, key=lambda pair: pair[0])]

    def describe(self, hit: Hit, symbol: str = "") -> Mention:
        _, shown, column, _ = hit.occurrence
        start = max(min(column - _SHOWN_CHARS // 3, len(shown) - _SHOWN_CHARS), 0)
        shown = shown[start : start + _SHOWN_CHARS].strip()
        place = hit.text.place
        return Mention(place.path, hit.lines, shown, hit.part, symbol, self._context.snapshot.source_id(place))


def _likelihood(hit: Hit) -> tuple[bool, bool, Setting]:
    return hit.setting is Setting.PROSE, not hit.occurrence.spelling.is_exact, hit.setting


class _Explanation:
    """What the graph says of a name in one file. An edge explains a line whichever of the namesakes it leads to."""

    def __init__(self) -> None:
        self.lines: set[int] = set()
        self.references: list[int] = []
        """The lines of edges that stand for all such uses in the symbol around them."""
        self.definitions: list[tuple[int, int]] = []
        self.own: list[tuple[int, int]] = []


def _explanations(context: Context, names: Collection[str], own: Sequence[Node]) -> dict[int, _Explanation]:
    explanations: dict[int, _Explanation] = defaultdict(_Explanation)
    namesakes = visible(context, context.store.symbols.named(*names))
    for node in namesakes:
        if node.symbol:
            explanations[node.file.id].definitions.append((node.symbol.start, node.symbol.end))
    for node in own:
        explanations[node.file.id].own.append((node.symbol.start, node.symbol.end) if node.symbol else (1, 1 << 31))
    for file, line, is_call in code_graph(context).uses([node.id for node in (*namesakes, *own)]):
        explanations[file].lines.add(line)
        if not is_call:
            explanations[file].references.append(line)
    return explanations


def _unexplained(text: Text, spellings: Spellings, explanation: _Explanation | None) -> Iterator[Hit]:
    is_note = bool(text.file and text.file.version.is_note)
    is_code = bool(text.file and text.file.version.symbol_count)
    found: dict[int, tuple[Occurrence, str]] = {}
    for passage in text.passages:
        for occurrence in spellings.occurrences(passage.text, passage.start, not (is_code or is_note)):
            found.setdefault(occurrence.line, (occurrence, passage.part))
    lines, holders = sorted(found), _Holders(text, explanation.references if explanation else [])
    if explanation and lines:
        # A definition's first line with the name is its header, which decorators may come before.
        headers = {next((line for line in lines if start <= line <= end), 0) for start, end in explanation.definitions}
        lines = [line for line in lines if line not in explanation.lines and line not in headers]
        lines = [line for line in lines if not any(start <= line <= end for start, end in explanation.own)]
    for line in lines:
        occurrence, part = found[line]
        setting = Setting.PROSE if is_note else setting_of(occurrence, is_code)
        if setting not in (Setting.MEMBER, Setting.CODE, Setting.UNPARSED) or not holders.has_reference_around(line):
            yield Hit(text, occurrence, setting, part)


class _Holders:
    """Of a symbol's references to another, only the first has an edge."""

    def __init__(self, text: Text, references: list[int]) -> None:
        self._text = text
        self._references = references

    def has_reference_around(self, line: int) -> bool:
        return bool(self._references) and self._innermost(line) in self._referring

    @cached_property
    def _referring(self) -> set[int]:
        return set(map(self._innermost, self._references))

    @cached_property
    def _spans(self) -> list[tuple[int, int]]:
        return sorted((symbol.start, -symbol.end) for symbol in self._text.symbols())

    def _innermost(self, line: int) -> int:
        position = bisect_right(self._spans, (line, 0)) - 1
        while position >= 0 and -self._spans[position][1] < line:
            position -= 1
        return position
