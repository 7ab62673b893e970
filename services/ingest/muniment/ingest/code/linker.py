"""Link code files, in any language, against each other's interfaces.

Each file contributes facts under lookup keys, and linking reads other files only by those keys. So a change can
affect just the files that looked up a key whose facts it alters.
"""

import sys
from collections.abc import Collection

from muniment.ingest.code.catalog import is_code_reader
from muniment.ingest.code.linking.edges import FileLinker
from muniment.ingest.code.linking.evaluator import Evaluator
from muniment.ingest.code.linking.facts import Facts
from muniment.ingest.code.linking.files import CHILD, FILES, File, rules_for
from muniment.ingest.code.linking.lazy_facts import LazyFacts
from muniment.ingest.code.linking.values import Found, Instance, Role
from muniment.shared.links import Links, Place
from muniment.shared.outline import Interface, Outline

_FILES_HELD_AT_ONCE = 8000


class _Family:
    """The files of the languages that can call each other. Changes are taken in when a file is next linked."""

    def __init__(self, kind: type[Facts]) -> None:
        self.interfaces: dict[Place, Interface] = {}
        self._pending: dict[Place, Interface | None] = {}
        self._facts = kind()
        self._evaluator = Evaluator(self._facts)

    def hold_as(self, kind: type[Facts]) -> None:
        if type(self._facts) is not kind:
            self._facts.clear()
            self._pending = dict(self.interfaces)
            self._facts = kind()
            self._evaluator = Evaluator(self._facts)

    def put(self, place: Place, interface: Interface | None) -> None:
        self._pending[place] = interface
        if interface is None:
            del self.interfaces[place]
        else:
            self.interfaces[place] = interface

    def members_of(self, place: Place, key: str, name: str, asked: set[str]) -> list[tuple[Place, str]]:
        file = self._start_on(place)
        holder = self._facts.defined(file, key)
        roles, inherent = (Role.VALUE, Role.CALLEE), self._evaluator.members.inherent
        values = [value for role in roles for value in inherent(Instance(holder), name, role)] if holder else []
        asked.update(f"{file.rules.family} {lookup}" for lookup in self._facts.memo.recorded())
        found = (entity for value in values if isinstance(value, Found) for entity in value.entities)
        return [(e.file.place, e.definition.key) for e in found if e.definition.is_symbol and not e.file.is_prelude]

    def view(self, place: Place) -> tuple[Evaluator, File]:
        return self._evaluator, self._start_on(place)

    def _start_on(self, place: Place) -> File:
        """Take in the pending changes, and begin a new record of lookups."""
        if self._pending:
            self._facts.update(self._pending)
            self._pending = {}
        self._facts.memo.start()
        return self._facts.file(place)

    def link(self, place: Place, outline: Outline) -> Links:
        file = self._start_on(place)
        links = FileLinker(self._evaluator, file).link(outline)
        # A file is linked again whenever it changes, so what it asked about itself needs no record.
        own: tuple[str, ...] = (f"{file.private_space}|", f"{file.private_space}#")
        shared: tuple[str, ...] = ()
        if len(self._facts.get(file.space, FILES)) == 1:
            own, shared = (*own, f"{file.space}|"), (f"{file.space}|{FILES}", f"{file.space}|{CHILD}")
        family, lookups = f"{file.rules.family} ", self._facts.memo.recorded()
        links.lookups = {family + key for key in lookups if not key.startswith(own) or key.startswith(shared)}
        return links


class CodeLinker:
    def __init__(self, most_files: int = _FILES_HELD_AT_ONCE) -> None:
        """In a vault of more files than that, a language is held whole only while many of its files are linked."""
        self._most_files = most_files
        # Evaluation has a depth limit of its own, and Python frames take no room on the machine's stack.
        sys.setrecursionlimit(max(sys.getrecursionlimit(), 10_000))
        self._is_large = False
        self._families: dict[str, _Family] = {}
        self._family_of: dict[Place, _Family] = {}

    def put(self, place: Place, interface: Interface | None) -> None:
        if family := self._family_of.get(place):
            if family.interfaces[place] == interface:
                return  # Most saves change only a body, and all that has been worked out then still holds.
            self._family_of.pop(place).put(place, None)
        if interface and is_code_reader(interface.reader):
            name = rules_for(interface.reader).family
            if name not in self._families:
                self._families[name] = _Family(LazyFacts if self._is_large else Facts)
            self._family_of[place] = self._families[name]
            self._families[name].put(place, interface)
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
        family = self._family_of.get(place)
        return family.link(place, outline) if family and outline.sites else Links()

    def members_of(self, place: Place, key: str, name: str, asked: set[str]) -> list[tuple[Place, str]]:
        """The symbols that a type has under a name, inherited ones too. The lookups are added to `asked`."""
        return self._family_of[place].members_of(place, key, name, asked)

    def view(self, place: Place) -> tuple[Evaluator, File]:
        """A code file as the linker holds it, to ask what names mean there. It is good until the next `put`."""
        return self._family_of[place].view(place)

    def changed_lookups(self, place: Place, old: Interface | None, new: Interface | None) -> set[str]:
        if old == new:
            return set()
        before, after = _answers(place, old), _answers(place, new)
        return {key for key in before.keys() | after.keys() if before.get(key) != after.get(key)}


def _answers(place: Place, interface: Interface | None) -> dict[str, list[object]]:
    if interface is None or not is_code_reader(interface.reader):
        return {}
    file = File(place, interface)
    return {f"{file.rules.family} {key}": answer for key, answer in file.answers().items()}
