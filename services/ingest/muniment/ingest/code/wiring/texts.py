"""The text that a quoted expression stands for, followed through constants and the calls that build a URL."""

from __future__ import annotations

from functools import reduce
from typing import TYPE_CHECKING, Protocol

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.expressions import Expression
from muniment.ingest.code.linking.memo import Memo
from muniment.ingest.code.wiring.facts import Located
from muniment.ingest.code.wiring.nodes import Quoted
from muniment.ingest.code.wiring.selectors import fields_of, written
from muniment.shared.links import Place
from muniment.shared.routes import HOLE, join_paths

if TYPE_CHECKING:
    from muniment.ingest.code.wiring.meanings import Meanings

MAX_TEXT = 500
_JOINS = "join", "joinpath", "urljoin"
_NO_SOURCES: frozenset[Place] = frozenset()


class Keys(Protocol):
    """What a text may be built from besides the code at hand."""

    def path_for_name(self, call: ex.Call, place: Place) -> str | None:
        """The path that a call gives for a route's name, or None if it is no such call."""

    def prefix_at(self, located: Located, kind: str) -> str:
        """The prefixes of this kind that hold where an invocation is written, as one text."""


class Texts:
    def __init__(self, meanings: Meanings, keys: Keys, memo: Memo) -> None:
        self.keys = keys
        self._meanings = meanings
        self._memo = memo

    def of(self, value: Expression, place: Place) -> str:
        """With a `HOLE` for each part that is not known. The items of a list are words."""
        value = written(value)
        if isinstance(value, ex.Text):
            return "".join([part if isinstance(part, str) else self.of(part, place) for part in value.parts])
        if isinstance(value, ex.Tuple):
            return "".join(f" {self.of(item, place)} " for item in value.items)
        return self._memo.get((self._text_behind, value, place), HOLE) if value else HOLE

    def _text_behind(self, value: Expression, place: Place) -> str:
        if isinstance(value, ex.Call):
            return self._returned_text(value, place)[:MAX_TEXT]
        held = self._held(value, place)
        return self.of(*held)[:MAX_TEXT] if held else HOLE

    def sources(self, value: Expression, place: Place) -> frozenset[Place]:
        """The files of the constants and functions that its text may be built from."""
        match written(value):
            case ex.Text(inner) | ex.Tuple(inner):
                return _NO_SOURCES.union(*(self.sources(part, place) for part in inner if not isinstance(part, str)))
            case named:
                return self._memo.get((self._sources_behind, named, place), _NO_SOURCES) if named else _NO_SOURCES

    def _sources_behind(self, value: Expression, place: Place) -> frozenset[Place]:
        given: tuple[Expression, ...] = ()
        if isinstance(value, ex.Call):
            given, value = value.arguments, value.callee
            given += (value.receiver,) if isinstance(value, ex.Attribute) else ()
        held = self._held(value, place)
        return self.sources(ex.Tuple(given), place).union({held.place} | self.sources(*held) if held else ())

    def _held(self, value: Expression, place: Place) -> Quoted | None:
        value = value.value if isinstance(value, ex.Local) else value
        if initial := next(
            filter(None, map(self._meanings.initial_value, self._meanings.entities(value, place))), None
        ):
            return initial
        if isinstance(value, ex.Attribute) and (record := self._held(value.receiver, place)):
            return Quoted(fields_of(record.value).get(value.name), record.place)
        return None

    def _returned_text(self, call: ex.Call, place: Place) -> str:
        """Code that builds a URL is given its pattern: as the receiver of `format`, or as an argument."""
        if (known := self.keys.path_for_name(call, place)) is not None:
            return known
        receiver = call.callee.receiver if isinstance(call.callee, ex.Attribute) else None
        is_string = isinstance(written(receiver), ex.Text) or "format" in ex.last_name(call.callee)
        if is_string and "/" in (text := self.of(receiver, place)):
            return text
        texts = [self.of(argument, place) for argument in call.arguments[:3]]
        if ex.last_name(call.callee).lower() in _JOINS and len(call.arguments) > 1:
            return reduce(join_paths, (self.of(argument, place) for argument in call.arguments))
        result = next(
            filter(None, map(self._meanings.initial_value, self._meanings.entities(call.callee, place))), None
        )
        if result and "/" in (text := self.of(*result)).strip(f"/{HOLE}"):
            # A parameter at the end of the result is most often the rest of the path.
            rest = next((each for each in texts if each.startswith("/")), None)
            return text.removesuffix(HOLE) + rest if rest and text.endswith(HOLE) else text
        path = next((text for text in texts if text.lstrip(HOLE).startswith(("/", "%s/", "{}/", "http"))), None)
        return HOLE if path is None else HOLE + path.removeprefix("%s").removeprefix("{}")
