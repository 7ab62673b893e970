"""A file as the linker holds it, and the facts that it contributes, which depend on its place and interface alone."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from itertools import chain
from typing import Any

from msgspec import Struct, msgpack

from muniment.ingest.code.catalog import is_code_reader, is_manifest, is_test_path, language_module
from muniment.ingest.code.definitions import INCLUDES, Declarations, Definition, Form
from muniment.ingest.code.expressions import Import, last_name
from muniment.ingest.code.linking.rules import Rules, file_space
from muniment.shared.links import Place
from muniment.shared.outline import Interface

# A fact is looked up as `space|name`. Besides the real spaces and the scopes of types, there are these.
SYMBOLS = "?"
"""Every symbol, by its name."""
GUESSABLE = "?method"
"""The functions outside the tests that a call on a value of unknown type may mean, by their names."""
INCLUDERS = "?includer"
"""Each include, by the name of the file that it asks for."""
STATICS = "#:statics"
"""After the space of a file that nothing includes: what only that file sees."""
SPELLINGS = "?spelling"
"""Functions and types by their names in lower case, in a language that ignores case."""
FILENAMES = "?file"
PACKAGES = "?package"
EXTENSIONS = "+"
"""Followed by a type's name: what is added to types of that name. Alone: what is added to any type."""
SCOPED_EXTENSIONS = "+?"
REQUIRED = "?required"
"""The methods of interfaces that are implemented implicitly, by their names. As a name: all those of one interface."""
# And besides real names, there are these.
FILES = ":files"
CHILD = "/"
"""Followed by a name: the space of that name below this one."""
PARTS = ":parts"
"""The parts of an open type that give it bases."""
SETTINGS = ":settings"
REACHED = ":reached"
"""The lookup that stands for all that a file includes, directly or not."""
BY_KEY = "#"
"""Followed by a key: the lookup that stands for reading a file's `by_key`."""

# Reading a member of an enum is slow, and these are read for every definition.
_FUNCTION, _TYPE = Form.FUNCTION, Form.TYPE
_decode = msgpack.Decoder(Declarations).decode


@cache
def rules_for(reader: str) -> Rules:
    rules: Rules = language_module(reader, "rules").RULES
    return rules


@cache
def family_of(reader: str) -> str | None:
    return rules_for(reader).family if is_code_reader(reader) else None


class Entity(Struct, eq=False):
    """A definition, and the file in whose terms its expressions are written."""

    file: File
    definition: Definition
    scope: str = ""
    """For a type, the space that holds its members. The parts of an open type share it."""

    @property
    def is_variant(self) -> bool:
        return self.definition.is_variant or self.file.is_variant


Fact = tuple[str, str, Entity]
"""A space, a name in it, and one thing that has the name."""


class File:
    is_prelude = False

    def __init__(self, place: Place, interface: Interface, *, is_prelude: bool = False) -> None:
        declarations = _decode(interface.detail) if interface.detail else Declarations()
        self.is_prelude = is_prelude
        self._describe(place, interface.reader, declarations.namespace, declarations.settings)
        implied = () if is_prelude else self.rules.implied_definitions(place, self.namespace)
        self._hold([Entity(self, definition) for definition in (*declarations.definitions, *implied)])

    def _describe(self, place: Place, reader: str, namespace: str, settings: dict[str, Any]) -> None:
        self.place = place
        self.rules = rules_for(reader)
        self.is_manifest = is_manifest(reader)
        self.is_test = is_test_path(place.path)
        self.is_variant = self.rules.is_variant(place)
        self.namespace = namespace
        self.settings = settings
        self.private_space = file_space(place)
        self.space = self.private_space if self.is_prelude else self.rules.space(place, namespace)

    def _hold(self, entities: list[Entity]) -> None:
        self.entities = entities
        self.by_key: dict[str, Entity] = {}
        for entity in entities:
            self.by_key.setdefault(entity.definition.key, entity)
            if entity.definition.form is _TYPE:
                self._give_scope(entity)

    def _give_scope(self, entity: Entity) -> None:
        definition = entity.definition
        if definition.form is _TYPE and definition.is_open and not definition.is_local:
            entity.scope = f"{self.space_of(definition)}#{definition.name}"
        elif definition.form is _TYPE:
            entity.scope = f"{self.private_space}#{definition.key}"

    def space_of(self, definition: Definition) -> str:
        if definition.owner:
            return self.by_key[definition.owner].scope or f"{self.private_space}#{definition.owner}"
        if definition.is_private or self.is_prelude:
            return self.private_space
        return self.rules.space(self.place, definition.namespace) if definition.namespace else self.space

    @cached_property
    def methods(self) -> dict[str, list[Entity]]:
        found: dict[str, list[Entity]] = {}
        for entity in self.entities:
            if entity.definition.is_method and entity.definition.is_symbol:
                found.setdefault(entity.definition.name, []).append(entity)
        return found

    @cached_property
    def method_names(self) -> dict[str, dict[str, None]]:
        """For the name of each type, the names of the methods that it gets here."""
        found: dict[str, dict[str, None]] = {}
        for name, methods in self.methods.items():
            for method in methods:
                found.setdefault(method.definition.type_name, {})[name] = None
        return found

    @cached_property
    def _member_counts(self) -> Counter[str]:
        return Counter(method.definition.owner for methods in self.methods.values() for method in methods)

    def size_of(self, owner: str) -> int:
        """Roughly how many methods a type has here: on a logarithmic scale, so that it rarely changes."""
        return self._member_counts[owner].bit_length() if owner else 0

    def discard(self) -> None:
        """Its entities refer back to it, so it would otherwise wait for the cycle collector."""
        vars(self).clear()

    def facts(self) -> Iterator[Fact]:
        return chain(self.own_facts(), self.facts_of(self.entities))

    def own_facts(self) -> Iterator[Fact]:
        """Those about the whole file. The ones that need none of its definitions come first."""
        whole = Entity(self, Definition("", Form.ALIAS))
        if self.is_manifest or self.settings:
            yield self.private_space, SETTINGS, whole
        if self.is_manifest:
            folder, slash, filename = self.place.path.rpartition("/")
            any_name = Place(self.place.source, f"{folder}{slash}*.{filename.rpartition('.')[2]}")
            yield file_space(any_name), SETTINGS, whole
            if isinstance(name := self.settings.get("name"), str):
                yield PACKAGES, name, whole
        elif not self.is_prelude:
            yield FILENAMES, self.place.path.rpartition("/")[2], whole
            yield from self._space_facts(whole)

    def facts_of(self, entities: Sequence[Entity]) -> Iterator[Fact]:
        rules = self.rules
        is_source = rules.has_includes and not (self.is_prelude or rules.is_included(self.place))
        for entity in () if self.is_manifest else entities:
            definition = entity.definition
            name = definition.name
            if definition.key and definition.key[0] != ":":
                yield SYMBOLS, name, entity
                if definition.form is _FUNCTION and not self.is_test and self._may_be_guessed(definition):
                    yield GUESSABLE, name, entity
            if definition.is_local:
                continue
            if is_source and definition.needs_include and not definition.namespace:
                yield self.private_space + STATICS, name, entity
            if name == INCLUDES and isinstance(definition.value, Import):
                yield INCLUDERS, definition.value.path.lstrip('"<').rpartition("/")[2], entity
            if rules.ignores_case and definition.form in (_FUNCTION, _TYPE):
                yield SPELLINGS, name.lower(), entity
            if rules.implements_implicitly and definition.is_method and definition.owner.startswith("interface:"):
                yield REQUIRED, name, entity
                yield self.space_of(definition), REQUIRED, entity
            if definition.is_open and definition.bases:
                yield entity.scope, PARTS, entity
            if definition.needs_import:
                yield SCOPED_EXTENSIONS, name, entity
            elif definition.extends:
                yield f"{EXTENSIONS}{last_name(definition.extends)}", name, entity
            else:
                yield self.space_of(definition), name, entity

    def _may_be_guessed(self, function: Definition) -> bool:
        return bool(function.owner or function.extends or self.rules.guesses_functions)

    def _space_facts(self, whole: Entity) -> Iterator[Fact]:
        own = dict.fromkeys([self.private_space, self.space])
        yield from ((space, FILES, whole) for space in own)
        namespaces = sorted({entity.definition.namespace for entity in self.entities} - {""})
        spaces = dict.fromkeys([self.space, *(self.rules.space(self.place, name) for name in namespaces)])
        yield from ((space, FILES, whole) for space in spaces if space not in own)
        for space in spaces:
            while parent := self.rules.parent(space):
                yield parent[0], f"{CHILD}{parent[1]}", Entity(self, whole.definition, space)
                space = parent[0]

    def answers(self) -> dict[str, list[object]]:
        """For each lookup, all that the linker can learn from this file by it."""
        answers: dict[str, list[object]] = {}
        by_key = ((self.private_space, BY_KEY + key, entity) for key, entity in self.by_key.items() if key)
        for space, name, entity in (*self.facts(), *by_key):
            definition = entity.definition
            # Guesses by name read only this much, so that editing a body relinks none of the files that guessed.
            outward = (
                definition.name,
                definition.key,
                definition.form,
                definition.owner,
                definition.is_method,
                definition.extends is not None and not definition.needs_import,
                self.size_of(definition.owner),
            )
            is_by_name = space in (SYMBOLS, GUESSABLE, SPELLINGS)
            seen = outward if is_by_name else (definition, entity.scope, self.namespace, self.settings)
            answers.setdefault(f"{space}|{name}", []).append(seen)
        return answers
