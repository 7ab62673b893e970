"""What wiring may know of other files: the invocations that they declare, and their paths. Each look is recorded."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from msgspec import Raw, Struct, convert, msgpack

from muniment.ingest.code.catalog import is_template, is_test_path
from muniment.ingest.code.definitions import Declarations
from muniment.ingest.code.expressions import Call
from muniment.ingest.code.invocations import Invocation, Shape
from muniment.ingest.code.languages.config import DESCRIPTION_READER
from muniment.ingest.code.linking.files import family_of, rules_for
from muniment.ingest.code.linking.memo import Memo
from muniment.ingest.code.wiring.descriptions import (
    Description,
    RuleBook,
    Trigger,
    built_in_descriptions,
    built_in_rules,
)
from muniment.ingest.stored_files import StoredFiles
from muniment.shared.links import Place
from muniment.shared.outline import Interface

_DESCRIPTIONS = "wiring descriptions"
_PATH_WORD = re.compile(r"[^\W_]+")
_TEST_KEY = re.compile(r"test:|fn:(.*\.)?[tT]est")
_WHOLE_FILE = Invocation(Shape.FILE, "", Call(None))


class _Declared(Struct, array_like=True, gc=False):
    """`Declarations`, without the cost of decoding its definitions."""

    definitions: Raw = Raw()
    namespace: Raw = Raw()
    settings: Raw = Raw()
    invocations: list[Invocation] = []


_decode = msgpack.Decoder(_Declared).decode


class WiredFile:
    def __init__(self, place: Place, interface: Interface) -> None:
        self.place = place
        self.interface = interface
        self.family = rules_for(interface.reader).family
        self.invocations = _decode(interface.detail).invocations if interface.detail else []

    @cached_property
    def by_source(self) -> "dict[str, list[Located]]":
        found: dict[str, list[Located]] = {}
        for each in self.invocations:
            found.setdefault(each.source, []).append(Located(self, each))
        return found

    @cached_property
    def words(self) -> set[str]:
        return set(_PATH_WORD.findall(self.place.path.lower()))

    def own_invocations(self, rules: RuleBook) -> Iterator[Invocation]:
        """The file itself, under each word of its path that some rule asks for."""
        words = (word for word in sorted(self.words) if (self.family, Shape.FILE, word) in rules.by_trigger)
        return (Invocation(Shape.FILE, word, _WHOLE_FILE.call) for word in words)

    def kinds_provided(self, rules: RuleBook) -> list[str]:
        """Those for which it has an invocation that some rule applies to."""
        triggers = {(self.family, each.shape, each.name) for each in (*self.invocations, *self.own_invocations(rules))}
        return sorted({rule.kind for each in triggers for role, rule in rules.rules_on(*each) if role == "provides"})

    def nesting_of(self, invocation: Invocation) -> list[Invocation]:
        """Itself, and those around it from the inside out. Whoever learns of an invocation learns of these too."""
        nesting = [invocation]
        while nesting[-1].around >= 0:
            nesting.append(self.invocations[nesting[-1].around])
        return nesting

    @cached_property
    def holds_tests(self) -> bool:
        return is_test_path(self.place.path) and any(map(_TEST_KEY.match, self.interface.symbol_keys))

    @cached_property
    def class_keys(self) -> list[str]:
        return [key for key in self.interface.symbol_keys if key.startswith("class:")]

    def as_template(self) -> list[str]:
        """The lookups that find it as a template: by its name, and by its folder's with a slash."""
        folder = self.place.path.lower().rpartition("/")[0].rpartition("/")[2]
        names = file_stem(self.place.path), f"{folder}/"
        return list(map(_of_template, names)) if is_template(self.interface.reader) else []

    def names(self) -> set[str]:
        """The lookups by a name that find it."""
        if self.interface.reader == DESCRIPTION_READER:
            return {_DESCRIPTIONS}
        names = {_of_trigger(Trigger(self.family, each.shape, each.name)) for each in self.invocations}
        if self.class_keys:
            names.add(_of_classes(self.family, file_stem(self.place.path)))
        return names.union(self.as_template(), (_of_word(self.family, word) for word in self.words))

    def answers(self) -> dict[str, object]:
        """For each lookup, all that can be learnt from this file by it."""
        if self.interface.reader == DESCRIPTION_READER:
            return {_DESCRIPTIONS: self.interface.detail}
        answers: dict[str, object] = {_of_word(self.family, word): self.interface.symbol_keys for word in self.words}
        answers[_of_classes(self.family, file_stem(self.place.path))] = self.class_keys
        answers.update(dict.fromkeys(self.as_template(), True))
        named: dict[str, list[object]] = defaultdict(list)
        holds_tests = self.holds_tests
        for each in self.invocations:
            nesting = self.nesting_of(each)
            named[_of_trigger(Trigger(self.family, each.shape, each.name))].append((nesting, holds_tests))
            named[_of_source(self.place, each.source)].append(nesting)
        return {**answers, **named}


class Located(NamedTuple):
    file: WiredFile
    invocation: Invocation


def file_stem(path: str) -> str:
    """`_row` and `row.html.erb` are both asked for as `row`."""
    return path.rpartition("/")[2].lstrip("_").partition(".")[0].lower()


def _of_trigger(trigger: Trigger) -> str:
    return f"wiring {trigger.family} {trigger.shape:d} {trigger.name}"


def _of_word(family: str, word: str) -> str:
    return _of_trigger(Trigger(family, Shape.FILE, word))


def _of_classes(family: str, stem: str) -> str:
    return f"wiring classes {family} {stem}"


def _of_template(stem: str) -> str:
    return f"wiring template {stem}"


def _of_source(place: Place, key: str) -> str:
    return f"wiring in {place.source}:{place.path}#{key}"


def of_whole_file(place: Place) -> str:
    """No other file records this lookup. It only ties what the linker remembers to the file."""
    return f"wiring file {place.source}:{place.path}"


class WiringFacts:
    def __init__(self, memo: Memo, stored: StoredFiles) -> None:
        self.memo = memo
        self._stored = stored
        self._pending: dict[Place, Interface | None] = {}
        self._files: dict[Place, WiredFile] = {}
        self._holders: dict[str, set[Place]] = defaultdict(set)
        """For each lookup by a name, the files that answer it."""
        self._rules: RuleBook | None = None

    def put(self, place: Place, interface: Interface | None) -> None:
        if self._stored.reader_of(place) == DESCRIPTION_READER:
            self._rules = None
        self._stored.replace(place)
        self._pending[place] = interface

    def take_in_changes(self) -> None:
        for place, interface in self._pending.items():
            for lookup in self._names_of(self._files.pop(place)) if place in self._files else ():
                self._holders[lookup].discard(place)
            if interface:
                self._files[place] = WiredFile(place, interface)
                for lookup in self._names_of(self._files[place]):
                    self._holders[lookup].add(place)
        self._pending = {}

    def _names_of(self, file: WiredFile) -> set[str]:
        if file.interface.reader == DESCRIPTION_READER:
            self._rules = None
        return file.names()

    def _load(self, places: Iterable[Place]) -> None:
        """Hold those of these files that are stored."""
        if self._stored:
            wanted = {place for place in places if family_of(self._stored.reader_of(place) or "")}
            for place, interface in self._stored.interfaces(wanted):
                self.put(place, interface)
            self.take_in_changes()

    def _holding(self, lookup: str) -> list[WiredFile]:
        self.memo.lookups.add(lookup)
        self._load(place for place, _ in self._stored.find(lookup))
        return [self._files[place] for place in sorted(self._holders.get(lookup, ()))]

    def file(self, place: Place) -> WiredFile:
        if place not in self._files:
            self._load([place])
        return self._files[place]

    def rules(self) -> RuleBook:
        """The built-in rules, and those that the vault describes itself."""
        self.memo.lookups.add(_DESCRIPTIONS)
        if self._rules is None:
            details = (file.interface.detail for file in self._holding(_DESCRIPTIONS))
            settings = (msgpack.decode(detail, type=Declarations).settings for detail in details)
            own = [convert(each["description"], Description) for each in settings if each]
            self._rules = RuleBook([*own, *built_in_descriptions()], has_own=True) if own else built_in_rules()
        return self._rules

    def declared(self, trigger: Trigger) -> Iterator[Located]:
        for file in self._holding(_of_trigger(trigger)):
            if trigger.shape is Shape.FILE:
                yield Located(file, Invocation(Shape.FILE, trigger.name, _WHOLE_FILE.call))
            for each in file.invocations:
                if each.name == trigger.name and each.shape is trigger.shape:
                    yield Located(file, each)

    def files_providing(self, kind: str) -> list[Place]:
        """Those with an invocation that some rule for this kind applies to."""
        triggers = {trigger for trigger, _ in self.rules().of_kind("provides", kind)}
        return sorted({file.place for trigger in triggers for file in self._holding(_of_trigger(trigger))})

    def all_in(self, place: Place) -> list[Located]:
        self.memo.lookups.add(of_whole_file(place))
        file = self.file(place)
        return [Located(file, each) for each in (*file.invocations, *file.own_invocations(self.rules()))]

    def declared_in(self, place: Place, key: str) -> Sequence[Located]:
        """Those that are written in one symbol, or on it."""
        self.memo.lookups.add(_of_source(place, key))
        if place not in self._files:
            self._load([place])
        return self._files[place].by_source.get(key, ()) if place in self._files else ()

    def around(self, located: Located) -> Located | None:
        file, invocation = located
        return Located(file, file.invocations[invocation.around]) if invocation.around >= 0 else None

    def classes_in(self, family: str, stem: str) -> list[tuple[Place, str]]:
        """Those of the files with this stem. A lookup by word would hear of each new symbol in a folder of the name."""
        return [(file.place, key) for file in self._holding(_of_classes(family, stem)) for key in file.class_keys]

    def has_file_named(self, family: str, name: str) -> bool:
        """Whether paths have the words of this name. Only a no is recorded, so use it only to skip futile work."""
        lookups = (_of_word(family, word) for word in _PATH_WORD.findall(name.lower()))
        unknown = (lookup for lookup in lookups if not (self._holders.get(lookup) or any(self._stored.find(lookup))))
        if lookup := next(unknown, ""):
            self.memo.lookups.add(lookup)
        return not lookup

    def templates_named(self, stem: str) -> list[WiredFile]:
        return self._holding(_of_template(stem))
