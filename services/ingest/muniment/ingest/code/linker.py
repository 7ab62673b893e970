"""Link code files, in any language, against each other's interfaces.

Each file contributes facts under lookup keys, and linking reads other files only by those keys. So a change can
affect just the files that looked up a key whose facts it alters.
"""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager

from msgspec import msgpack

from muniment.ingest.code.catalog import is_code_reader
from muniment.ingest.code.definitions import Sites
from muniment.ingest.code.linking.edges import FileLinker
from muniment.ingest.code.linking.evaluator import Evaluator
from muniment.ingest.code.linking.facts import Facts
from muniment.ingest.code.linking.files import CHILD, FILES, REACHED, File, family_of, rules_for
from muniment.ingest.code.linking.memo import Memo
from muniment.ingest.code.linking.rules import Rules
from muniment.ingest.code.linking.stored_facts import StoredFacts, listed_facts
from muniment.ingest.code.linking.values import Found, Instance, Role
from muniment.ingest.code.wiring.edges import FileWirer, WiredUse
from muniment.ingest.code.wiring.facts import WiredFile, WiringFacts, of_whole_file
from muniment.ingest.code.wiring.knowledge import FrameworkKnowledge
from muniment.ingest.code.wiring.providers import Providers
from muniment.ingest.code.wiring.requests import Requests
from muniment.ingest.code.wiring.tables import ANY_TABLE, Offer, changed_rows
from muniment.ingest.stored_files import NO_STORED_FILES, Listed, StoredFiles
from muniment.ingest.symlinks import NO_SYMLINKS, Symlinks
from muniment.shared.links import Links, Place
from muniment.shared.outline import Interface, Outline

MOST_FILES_COMPARED = 100
"""After a change to more files, it is cheaper to start anew than to work out what still holds."""
_decode_sites = msgpack.Decoder(Sites).decode


class _Family:
    """The files of the languages that can call each other. Changes are taken in when one is next looked at."""

    def __init__(self, evaluator: Evaluator) -> None:
        self.pending: dict[Place, Interface | None] = {}
        self._evaluator = evaluator

    def evaluator(self) -> Evaluator:
        if self.pending:
            self._evaluator.facts.update(self.pending)
            self.pending = {}
        return self._evaluator


class CodeLinker:
    def __init__(self, symlinks: Symlinks = NO_SYMLINKS, stored: StoredFiles = NO_STORED_FILES) -> None:
        self._symlinks = symlinks
        self._stored = stored.copy()
        # Evaluation has a depth limit of its own, and Python frames take no room on the machine's stack.
        sys.setrecursionlimit(max(sys.getrecursionlimit(), 10_000))
        self._families: dict[str, _Family] = {}
        self._interfaces: dict[Place, Interface] = {}
        """Those of the files that were put."""
        self._views: dict[Place, tuple[Evaluator, File]] = {}
        self._memo = Memo()
        self._replaced: dict[Place, Interface | None] = {}
        """The interfaces as the memo knows them, where they have changed since."""
        self._wired = WiringFacts(self._memo, stored.copy())
        self._providers = Providers(self._wired, self._view, self._evaluator_of, self._memo)
        self._requests = Requests(self._wired, self._providers)

    def put(self, place: Place, interface: Interface | None) -> None:
        old, new = self._interface(place), interface if interface and is_code_reader(interface.reader) else None
        if old == new:
            return  # Most saves change only a body, and all that has been worked out then still holds.
        self._replaced.setdefault(place, old)
        self._views.clear()
        self._stored.replace(place)
        self._wired.put(place, new)
        if old:
            self._interfaces.pop(place, None)
            self._family(rules_for(old.reader).family).pending[place] = None
        if new:
            self._interfaces[place] = new
            self._family(rules_for(new.reader).family).pending[place] = new

    def link(self, place: Place, outline: Outline) -> Links:
        if not self.holds(place) or not outline.sites:
            return Links()
        evaluator, file = self.view(place)
        sites = _decode_sites(outline.sites)
        links = FileLinker(evaluator, file).link(outline, sites)
        FileWirer(self._wired, self._providers, self._requests, place).add_to(links, outline, sites)
        links.branches = sites.branches
        links.lookups = _about_others(self._memo.recorded(), evaluator.facts, file)
        return links

    def holds(self, place: Place) -> bool:
        return self._family_at(place) is not None

    def _family_at(self, place: Place) -> str | None:
        held = self._interfaces.get(place)
        return family_of(held.reader if held else self._stored.reader_of(place) or "")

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
        if place in self._interfaces or not self.holds(place):
            return self._interfaces.get(place)
        return self._stored.interface(place)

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

    def further_changes(
        self,
        old: Mapping[Place, Interface | None],
        changed: set[str],
        askers: Callable[[set[str]], Iterable[Place]],
        unlinked: Iterable[Place] = (),
    ) -> set[str]:
        """The lookups that these `changed_lookups` alter by way of other files. `askers` gives who made a lookup.

        A file that is still to be linked has no current record of what it asks.
        """
        self._take_in_changes()
        families = {rules.family for rules in self._rules_of(old) if rules.has_includes}
        reached = {each for name in families for each in self._evaluator_of(name).names.includes.affected_by(changed)}
        return reached | self._changed_keys(old, [*askers(changed), *unlinked], askers)

    def _rules_of(self, old: Mapping[Place, Interface | None]) -> set[Rules]:
        interfaces = (each for place in old for each in (old[place], self._interface(place)))
        return {rules_for(each.reader) for each in interfaces if each and is_code_reader(each.reader)}

    def _changed_keys(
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
        if place not in self._views:
            evaluator = self._evaluator_of(self._family_at(place) or "")
            self._views[place] = evaluator, evaluator.facts.file(place)
        return self._views[place]

    def _evaluator_of(self, family: str) -> Evaluator:
        """A family that has no file yet still records what it is asked."""
        return self._family(family).evaluator()

    def _family(self, name: str) -> _Family:
        if name not in self._families:
            memo, links = self._memo, self._symlinks
            facts = StoredFacts(name, memo, links, self._stored) if self._stored else Facts(name, memo, links)
            self._families[name] = _Family(Evaluator(facts, FrameworkKnowledge(self._wired, self._providers)))
        return self._families[name]

    def changed_lookups(self, place: Place, old: Interface | None, new: Interface | None) -> set[str]:
        if old == new:
            return set()
        before, after = _answers(place, old), _answers(place, new)
        return {key for key in before.keys() | after.keys() if before.get(key) != after.get(key)}


def listed_lookups(place: Place, interface: Interface) -> Iterator[Listed]:
    if is_code_reader(interface.reader):
        yield from listed_facts(file := File(place, interface))
        file.discard()
        yield from ((lookup, 0) for lookup in WiredFile(place, interface).names())


def _about_others(lookups: set[str], facts: Facts, file: File) -> set[str]:
    """A file is linked again whenever it changes, so what it asked about itself needs no record."""
    private, public = (f"{file.rules.family} {space}" for space in (file.private_space, file.space))
    own: tuple[str, ...] = (f"{private}|", f"{private}#")
    shared: tuple[str, ...] = ()
    if facts.count(file.space, FILES, 2) == 1:
        own, shared = (*own, f"{public}|"), (f"{public}|{FILES}", f"{public}|{CHILD}")
        lookups.add(shared[0])
    kept = (*shared, f"{private}|{REACHED}")
    return {key for key in lookups if not key.startswith(own) or key.startswith(kept)}


def _answers(place: Place, interface: Interface | None) -> dict[str, object]:
    if interface is None or not is_code_reader(interface.reader):
        return {}
    file = File(place, interface)
    of_names = {f"{file.rules.family} {key}": answer for key, answer in file.answers().items()}
    file.discard()
    return {**of_names, **WiredFile(place, interface).answers()}
