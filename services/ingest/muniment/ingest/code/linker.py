"""Link code files, in any language, against each other's interfaces.

Each file contributes facts under lookup keys, and linking reads other files only by those keys. So a change can
affect just the files that looked up a key whose facts it alters.
"""

import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager

from msgspec import msgpack

from muniment.ingest.code.catalog import is_code_reader
from muniment.ingest.code.definitions import Sites
from muniment.ingest.code.linking.edges import FileLinker
from muniment.ingest.code.linking.evaluator import Evaluator, Frameworks
from muniment.ingest.code.linking.facts import Facts
from muniment.ingest.code.linking.files import CHILD, FILES, File, rules_for
from muniment.ingest.code.linking.lazy_facts import LazyFacts
from muniment.ingest.code.linking.memo import Memo
from muniment.ingest.code.linking.values import Found, Instance, Role
from muniment.ingest.code.wiring.edges import FileWirer, WiredUse
from muniment.ingest.code.wiring.facts import WiredFile, WiringFacts, of_whole_file
from muniment.ingest.code.wiring.knowledge import FrameworkKnowledge
from muniment.ingest.code.wiring.providers import Providers
from muniment.ingest.code.wiring.requests import Requests
from muniment.ingest.code.wiring.tables import ANY_TABLE, Offer, changed_rows
from muniment.ingest.symlinks import NO_SYMLINKS, Symlinks
from muniment.shared.links import Links, Place
from muniment.shared.outline import Interface, Outline

MOST_FILES_COMPARED = 100
"""After a change to more files, it is cheaper to start anew than to work out what still holds."""
_FILES_HELD_AT_ONCE = 8000
_decode_sites = msgpack.Decoder(Sites).decode


class _Family:
    """The files of the languages that can call each other. Changes are taken in when one is next looked at."""

    def __init__(self, name: str, kind: type[Facts], memo: Memo, frameworks: Frameworks, symlinks: Symlinks) -> None:
        self.interfaces: dict[Place, Interface] = {}
        self._name = name
        self._pending: dict[Place, Interface | None] = {}
        self._evaluator = Evaluator(kind(name, memo, symlinks), frameworks)

    def hold_as(self, kind: type[Facts]) -> None:
        facts = self._evaluator.facts
        if type(facts) is not kind:
            facts.clear()
            self._pending = dict(self.interfaces)
            self._evaluator = Evaluator(kind(self._name, facts.memo, facts.symlinks), self._evaluator.frameworks)

    def put(self, place: Place, interface: Interface | None) -> None:
        self._pending[place] = interface
        if interface is None:
            del self.interfaces[place]
        else:
            self.interfaces[place] = interface

    def evaluator(self) -> Evaluator:
        if self._pending:
            self._evaluator.facts.update(self._pending)
            self._pending = {}
        return self._evaluator


class CodeLinker:
    def __init__(self, most_files: int = _FILES_HELD_AT_ONCE, symlinks: Symlinks = NO_SYMLINKS) -> None:
        """In a vault of more files than that, a language is held whole only while many of its files are linked."""
        self._most_files = most_files
        self._symlinks = symlinks
        # Evaluation has a depth limit of its own, and Python frames take no room on the machine's stack.
        sys.setrecursionlimit(max(sys.getrecursionlimit(), 10_000))
        self._is_large = False
        self._families: dict[str, _Family] = {}
        self._family_of: dict[Place, _Family] = {}
        self._memo = Memo()
        self._replaced: dict[Place, Interface | None] = {}
        """The interfaces as the memo knows them, where they have changed since."""
        self._wired = WiringFacts(self._memo)
        self._providers = Providers(self._wired, self._view, self._evaluator_of, self._memo)
        self._requests = Requests(self._wired, self._providers)

    def put(self, place: Place, interface: Interface | None) -> None:
        if family := self._family_of.get(place):
            if family.interfaces[place] == interface:
                return  # Most saves change only a body, and all that has been worked out then still holds.
            self._replaced.setdefault(place, family.interfaces[place])
            self._family_of.pop(place).put(place, None)
            self._wired.put(place, None)
        if interface and is_code_reader(interface.reader):
            self._family_of[place] = self._family(rules_for(interface.reader).family)
            self._family_of[place].put(place, interface)
            self._replaced.setdefault(place, None)
            self._wired.put(place, interface)
            if not self._is_large and len(self._family_of) > self._most_files:
                self._is_large = True
                self.make_room([])

    def make_room(self, places: Collection[Place]) -> None:
        """Get ready to link these many files. Notes need only a little of any language."""
        if self._is_large:
            needed = {self._family_of[place] for place in places if place in self._family_of}
            for family in self._families.values():
                family.hold_as(Facts if family in needed else LazyFacts)

    def link(self, place: Place, outline: Outline) -> Links:
        if place not in self._family_of or not outline.sites:
            return Links()
        evaluator, file = self.view(place)
        sites = _decode_sites(outline.sites)
        links = FileLinker(evaluator, file).link(outline, sites)
        FileWirer(self._wired, self._providers, self._requests, place).add_to(links, outline, sites)
        links.branches = sites.branches
        links.lookups = _about_others(self._memo.recorded(), evaluator.facts, file)
        return links

    def holds(self, place: Place) -> bool:
        return place in self._family_of

    def wired_uses(self, place: Place, outline: Outline) -> list[WiredUse]:
        """The edges that frameworks make in a file that is held, by the invocation that makes each."""
        self.view(place)
        wirer = FileWirer(self._wired, self._providers, self._requests, place)
        return list(wirer.uses(outline, _decode_sites(outline.sites)))

    def members_of(self, place: Place, key: str, name: str, asked: set[str]) -> list[tuple[Place, str]]:
        """The symbols that a type has under a name, inherited ones too. The lookups are added to `asked`."""
        evaluator, file = self.view(place)
        holder = evaluator.facts.defined(file, key)
        roles, inherent = (Role.VALUE, Role.CALLEE), evaluator.members.inherent
        values = [value for role in roles for value in inherent(Instance(holder), name, role)] if holder else []
        asked.update(self._memo.recorded())
        found = (entity for value in values if isinstance(value, Found) for entity in value.entities)
        return [(e.file.place, e.definition.key) for e in found if e.definition.is_symbol and not e.file.is_prelude]

    def view(self, place: Place) -> tuple[Evaluator, File]:
        """A code file as the linker holds it, to ask what names mean there. It is good until the next `put`."""
        self._take_in_changes()
        return self._view(place)

    def _take_in_changes(self) -> None:
        replaced, self._replaced = self._replaced, {}
        if replaced and self._memo.keeps_any and len(replaced) <= MOST_FILES_COMPARED:
            changes = (self.changed_lookups(place, old, self._interface(place)) for place, old in replaced.items())
            self._memo.clear_after({ANY_TABLE}.union(map(of_whole_file, replaced), *changes))
        elif replaced:
            self._memo.clear()
        self._memo.start()
        self._wired.take_in_changes()

    def _interface(self, place: Place) -> Interface | None:
        return self._family_of[place].interfaces[place] if place in self._family_of else None

    @contextmanager
    def as_it_was(self, old: Mapping[Place, Interface | None]) -> Iterator[None]:
        new = {place: self._interface(place) for place in old}
        try:
            for place, interface in old.items():
                self.put(place, interface)
            yield
        finally:
            for place, interface in new.items():
                self.put(place, interface)

    def changed_keys(
        self,
        old: Mapping[Place, Interface | None],
        stale: Iterable[Place],
        askers: Callable[[set[str]], Iterable[Place]],
    ) -> set[str]:
        """The lookups of the keys, such as routes, that are provided in another way than with the old interfaces.

        `stale` are the files that made one of the `changed_lookups`, and `askers` gives those that made others.
        """
        if len(old) > MOST_FILES_COMPARED:
            return {ANY_TABLE}
        changed: set[str] = set()
        seen: set[Place] = set()
        places = {*old, *stale}
        # What one file provides may be built from a key of another, so a change can take several steps.
        while providing := [place for place in places if self._provides(place) or self._provided(place, old)]:
            seen |= places
            with self.as_it_was(old):
                before = [self._offers_of(place) for place in providing]
            after = map(self._offers_of, providing)
            fresh = {lookup for offers in zip(before, after, strict=True) for lookup in changed_rows(*offers)}
            changed |= fresh
            places = set(askers(fresh)) - seen
        return changed

    def _provides(self, place: Place) -> bool:
        self._take_in_changes()
        return self.holds(place) and bool(self._wired.file(place).kinds_provided(self._wired.rules()))

    def _provided(self, place: Place, old: Mapping[Place, Interface | None]) -> bool:
        if (interface := old.get(place)) is None or not is_code_reader(interface.reader):
            return False
        return bool(WiredFile(place, interface).kinds_provided(self._wired.rules()))

    def _offers_of(self, place: Place) -> list[Offer]:
        return self._providers.tables.offers_of(place) if self._provides(place) else []

    def _view(self, place: Place) -> tuple[Evaluator, File]:
        evaluator = self._family_of[place].evaluator()
        return evaluator, evaluator.facts.file(place)

    def _evaluator_of(self, family: str) -> Evaluator:
        """A family that has no file yet still records what it is asked."""
        return self._family(family).evaluator()

    def _family(self, name: str) -> _Family:
        if name not in self._families:
            kind = LazyFacts if self._is_large else Facts
            self._families[name] = _Family(
                name, kind, self._memo, FrameworkKnowledge(self._wired, self._providers), self._symlinks
            )
        return self._families[name]

    def changed_lookups(self, place: Place, old: Interface | None, new: Interface | None) -> set[str]:
        if old == new:
            return set()
        before, after = _answers(place, old), _answers(place, new)
        return {key for key in before.keys() | after.keys() if before.get(key) != after.get(key)}


def _about_others(lookups: set[str], facts: Facts, file: File) -> set[str]:
    """A file is linked again whenever it changes, so what it asked about itself needs no record."""
    private, public = (f"{file.rules.family} {space}" for space in (file.private_space, file.space))
    own: tuple[str, ...] = (f"{private}|", f"{private}#")
    shared: tuple[str, ...] = ()
    if len(facts.get(file.space, FILES)) == 1:
        own, shared = (*own, f"{public}|"), (f"{public}|{FILES}", f"{public}|{CHILD}")
        lookups.add(shared[0])
    return {key for key in lookups if not key.startswith(own) or key.startswith(shared)}


def _answers(place: Place, interface: Interface | None) -> dict[str, object]:
    if interface is None or not is_code_reader(interface.reader):
        return {}
    file = File(place, interface)
    of_names = {f"{file.rules.family} {key}": answer for key, answer in file.answers().items()}
    return {**of_names, **WiredFile(place, interface).answers()}
