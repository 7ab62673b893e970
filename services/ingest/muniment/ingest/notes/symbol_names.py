"""The vault's symbols and modules, by the last part of their names."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import starmap
from typing import NamedTuple

from msgspec import Struct

from muniment.ingest.code.catalog import is_code_reader, is_manifest, is_test_path
from muniment.ingest.stored_files import NO_STORED_FILES, Listed, StoredFiles
from muniment.shared.links import Place
from muniment.shared.notes import Mention
from muniment.shared.outline import Interface, qualified_name

_PACKAGE_FILES = {"__init__", "index", "lib", "mod"}
_TEST_NAME = re.compile(r"(?:^|\.)[Tt]est|Test(?:s|Case)?(?:\.|$)")


class Target(NamedTuple):
    place: Place
    key: str
    """Empty for the file itself."""


class Candidate(Struct, gc=False):
    target: Target
    module: str
    """Dotted, with a dot in front of each part."""
    inner: str
    """The qualified name in the file. Empty for the module itself."""
    full_name: str
    owner: str
    kind: str


class Namesakes:
    """The symbols and modules that have one last name. Those in tests are many, and are seldom looked at."""

    def __init__(self, symbols: Collection[tuple[Place, str]]) -> None:
        symbols = sorted(symbols)  # Sorting each mention's targets then has little to do.
        self._in_tests = [symbol for symbol in symbols if _is_in_tests(symbol[0])]
        self.outside_tests = [_describe(place, key) for place, key in symbols if not _is_in_tests(place)]

    @cached_property
    def in_tests(self) -> list[Candidate]:
        return list(starmap(_describe, self._in_tests))

    def admissible(self, mention: Mention, beside: Collection[Place]) -> list[Candidate]:
        candidates = self.outside_tests
        # Tests define the same made-up names that examples use, so a mention must show that it means one.
        if self._in_tests and _TEST_NAME.search(f"{mention.owner}.{mention.name}"):
            candidates = candidates + self.in_tests
        elif beside:
            candidates = candidates + [each for each in self.in_tests if each.target.place in beside]
        if mention.kind == "module":
            return [each for each in candidates if each.kind in ("", "module", "namespace")]
        return [each for each in candidates if each.kind] if mention.kind else candidates


_NOBODY = Namesakes(())


class SymbolNames:
    def __init__(self, stored: StoredFiles = NO_STORED_FILES) -> None:
        self._stored = stored
        self._loaded: dict[str, list[tuple[Place, str]]] = {}
        """What the stored files have under each name that was asked for."""
        self._by_last_name: defaultdict[str, set[tuple[Place, str]]] = defaultdict(set)
        self._indexed: dict[Place, Interface | None] = {}
        self._waiting: dict[Place, Interface | None] = {}
        self._namesakes: dict[str, Namesakes] = {}

    def put(self, place: Place, interface: Interface | None) -> None:
        """Its names are indexed only when a mention next needs them."""
        self._waiting[place] = interface
        if self._stored.replace(place):
            self._namesakes.clear()

    def expect(self, names: Iterable[str]) -> None:
        """Load what the stored files have under these last names. Many names together open each file only once."""
        wanted: defaultdict[Place, list[tuple[str, int]]] = defaultdict(list)
        for name in set(names).difference(self._loaded) if self._stored else ():
            self._loaded[name] = []
            for place, position in self._stored.find(_lookup(name)):
                wanted[place].append((name, position))
        for place, interface in self._stored.interfaces(wanted):
            keys = _keys(interface)
            for name, position in wanted[place]:
                if position < len(keys) and last_name_of(place, keys[position]) == name:
                    self._loaded[name].append((place, keys[position]))

    def ending_with(self, name: str, asked: set[str]) -> Namesakes:
        """Every symbol and module whose last name is that of a dotted name."""
        last = name.rpartition(".")[2]
        asked.add(_lookup(last))
        if self._waiting:
            self._index_waiting()
        if last not in self._by_last_name and not self._stored:
            return _NOBODY
        if last not in self._namesakes:
            self.expect([last])
            stored = (each for each in self._loaded.get(last, ()) if self._stored.reader_of(each[0]))
            self._namesakes[last] = Namesakes({*self._by_last_name.get(last, ()), *stored})
        return self._namesakes[last]

    def _index_waiting(self) -> None:
        while self._waiting:
            place, new = self._waiting.popitem()
            old_keys, new_keys = set(_keys(self._indexed.pop(place, None))), set(_keys(new))
            for key in old_keys - new_keys:
                self._changing(place, key).discard((place, key))
            for key in new_keys - old_keys:
                self._changing(place, key).add((place, key))
            self._indexed[place] = new

    def _changing(self, place: Place, key: str) -> set[tuple[Place, str]]:
        name = last_name_of(place, key)
        self._namesakes.pop(name, None)
        return self._by_last_name[name]


def lookups_changed(place: Place, old: Interface | None, new: Interface | None) -> set[str]:
    return {_lookup(last_name_of(place, key)) for key in set(_keys(old)) ^ set(_keys(new))}


def listed_lookups(place: Place, interface: Interface) -> Iterator[Listed]:
    return ((_lookup(last_name_of(place, key)), position) for position, key in enumerate(_keys(interface)))


def _describe(place: Place, key: str) -> Candidate:
    module, inner = module_of(place), qualified_name(key)
    owner = inner.rpartition(".")[0].rpartition(".")[2]
    full_name = f"{module}.{inner}" if inner else module
    return Candidate(Target(place, key), module, inner, full_name, owner, key.partition(":")[0])


@lru_cache(maxsize=8192)
def _is_in_tests(place: Place) -> bool:
    return is_test_path(place.path)


def _keys(interface: Interface | None) -> list[str]:
    """A file of code can be named as a module, by the empty key."""
    is_code = interface and is_code_reader(interface.reader) and not is_manifest(interface.reader)
    return ["", *interface.symbol_keys] if interface and is_code else []


@lru_cache(maxsize=8192)
def module_of(place: Place) -> str:
    folder, name = posixpath.split(posixpath.splitext(place.path)[0])
    parts = [place.source, *folder.split("/"), "" if name in _PACKAGE_FILES else name]
    return "".join("." + part.replace("-", "_") for part in parts if part)


def last_name_of(place: Place, key: str) -> str:
    return (qualified_name(key) if key else module_of(place)).rpartition(".")[2]


def _lookup(name: str) -> str:
    return f"note-symbol:{name}"
