"""The code that a quoted expression or a dotted name stands for, as the linker sees it."""

import re
from collections.abc import Callable, Sequence
from itertools import product

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import Form
from muniment.ingest.code.expressions import Expression
from muniment.ingest.code.invocations import Shape
from muniment.ingest.code.linking.evaluator import Evaluator
from muniment.ingest.code.linking.files import FILES, SYMBOLS, Entity, File
from muniment.ingest.code.linking.targets import in_vault, symbols_among
from muniment.ingest.code.linking.values import External, Found, Instance, Module, Role, subjects
from muniment.ingest.code.reading.typed import attributes
from muniment.ingest.code.wiring.facts import WiringFacts
from muniment.ingest.code.wiring.nodes import Node, Quoted, node_of
from muniment.ingest.code.wiring.selectors import fields_of, written
from muniment.ingest.code.wiring.spellings import snake
from muniment.ingest.code.wiring.texts import Keys, Texts
from muniment.shared.links import Place
from muniment.shared.routes import HOLE

MAX_STEPS = 10
MAX_NAME_PARTS = 12
ITEM = "[]"
"""In a path of members, the step from a collection to one of its items."""

View = Callable[[Place], tuple[Evaluator, File]]
_ROLES = tuple(Role)
_PATHS = (ex.Name, ex.Attribute, ex.Defined, ex.AsValue, ex.AsType, ex.AsFunction)


def _getters(name: str) -> tuple[str, ...]:
    """A property may be read through a getter, which then stands in front of a field of its name."""
    capitalized = name[:1].upper() + name[1:]
    return (f"get{capitalized}", f"is{capitalized}", name) if name[:1].islower() else (name,)


class Meanings:
    def __init__(
        self,
        facts: WiringFacts,
        view: View,
        evaluator_of: Callable[[str], Evaluator],
        keys: Keys,
    ) -> None:
        self._facts = facts
        self._memo = facts.memo
        self.view = view
        self._evaluator_of = evaluator_of
        self.texts = Texts(self, keys, facts.memo)

    def entities(self, value: Expression, place: Place) -> list[Entity]:
        """The definitions of the vault's that a name leads to."""
        value = value.value if isinstance(value, ex.Local) else value
        if not isinstance(value, _PATHS):
            return []
        evaluator, file = self.view(place)
        value = value.of if isinstance(value, ex.AsValue | ex.AsType | ex.AsFunction) else value
        for role in _ROLES:
            found = [each for each in evaluator.locate(value, file, role) if isinstance(each, Found)]
            entities = list(symbols_among(tuple(found), file)) or [each.entities[0] for each in found]
            if entities := [entity for entity in entities if not entity.file.is_prelude]:
                return entities
        return []

    def variable(self, value: Expression, place: Place) -> Entity | None:
        return next((each for each in self.entities(value, place) if each.definition.form is Form.VARIABLE), None)

    def owner_of(self, node: Node) -> Node:
        """The type whose body holds a symbol, or else its file."""
        evaluator, file = self.view(node.place)
        entity = evaluator.facts.defined(file, node.key) if node.key else None
        owner = entity.definition.owner if entity else ""
        return Node(node.place, "" if owner.startswith(":") else owner)

    def lineage(self, node: Node) -> list[Node]:
        """A type, and those of the vault's that it inherits from."""
        evaluator, file = self.view(node.place)
        entity = evaluator.facts.defined(file, node.key)
        types = evaluator.types.lineage(Instance(entity)) if entity else ()
        return [node_of(each.entity) for each in types if isinstance(each, Instance) and in_vault(each.entity)]

    def outside_bases(self, value: Expression, place: Place) -> list[str]:
        """The last names of the dependencies' types that a type inherits from."""
        evaluator, _ = self.view(place)
        bases = (base for each in self.types(value, place) for base in evaluator.types.lineage(Instance(each)))
        return [base.name.rpartition(".")[2] for base in bases if isinstance(base, External)]

    def initial_value(self, variable: Entity) -> Quoted | None:
        """What a variable is given or a function returns, if its reader thought that worth quoting."""
        place = variable.file.place
        for _, invocation in self._facts.declared_in(place, variable.definition.key) if in_vault(variable) else ():
            if invocation.shape is Shape.VARIABLE:
                return Quoted(invocation.call.arguments[0], place)
        return None

    def identity(self, value: Expression, place: Place) -> str:
        """A key for an object that stands at the top of a module, such as a signal or a class. Else empty."""
        for entity in self.types(value, place) if isinstance(value, ex.TypeOf) else self.entities(value, place):
            node = node_of(entity)
            is_one_object = not entity.definition.owner or entity.definition.name[:1].isupper()
            return f"<{node.place.source}/{node.place.path}#{node.key}>" if is_one_object else ""
        return ""

    def modules(self, value: Expression, place: Place) -> list[Place]:
        """The files of the module that a value is."""
        evaluator, file = self.view(place)
        spaces = (each.spaces[0] for each in evaluator.evaluate(value, file) if isinstance(each, Module))
        return [entity.file.place for space in spaces for entity in evaluator.facts.get(space, FILES)]

    def named_by(self, dotted: str, place: Place) -> Quoted | None:
        """The expression for a dotted path in a string, if it starts in the vault."""
        return self._memo.get((self._named_by, dotted, place), None)

    def _named_by(self, dotted: str, place: Place) -> Quoted | None:
        names = re.findall(r"[^.:@\\]+", dotted)
        if not 0 < len(names) <= MAX_NAME_PARTS or HOLE in dotted:
            return None
        evaluator, file = self.view(place)
        # Most dotted strings name nothing, and that is much cheaper to learn from their last word.
        if not (evaluator.facts.has_symbols(names[-1]) or self._facts.has_file_named(file.rules.family, names[-1])):
            return None
        first = ex.Name(names[0]) if names[0][0].isupper() or len(names) == 1 else ex.Import(names[0])
        length = sum(name[0].isupper() for name in names)
        is_outside = any(isinstance(each, External) for each in evaluator.evaluate(first, file))
        if length and (is_outside or not self.entities(attributes(first, names[1:length]), place)):
            found = self._class_by_convention(names[:length], file.rules.family)
            if found:
                return Quoted(attributes(ex.Defined(found.key), names[length:]), found.place)
        return None if is_outside else Quoted(attributes(first, names[1:]), place)

    def _class_by_convention(self, names: list[str], family: str) -> Node | None:
        """A framework finds a class by the name of its file, whatever is imported and however it is capitalized."""
        ending = ".".join(names).lower()
        filenames = snake(names[-1]), names[-1].lower()
        found = [
            Node(place, key)
            for filename in dict.fromkeys(filenames)
            for place, key in self._facts.classes_in(family, filename)
            if key.lower() == f"class:{ending}"
        ]
        return found[0] if len(set(found)) == 1 else None

    def types(self, value: Expression, place: Place) -> list[Entity]:
        """The vault's types that a value is or has. A dependency's container stands for what it holds."""
        evaluator, file = self.view(place)
        found = [subject for each in evaluator.evaluate(value, file) for subject in subjects(each)]
        held = [
            each for outer in found if isinstance(outer, External) for first in outer.arguments[:1] for each in first
        ]
        return [each.entity for each in (*found, *held) if isinstance(each, Instance) and in_vault(each.entity)]

    def member_path(self, value: Expression, place: Place, names: Sequence[str]) -> list[Entity]:
        """The members along a path such as `owner.name`, as far as it leads."""
        found: list[Entity] = []
        if isinstance(value, ex.Defined) and value.key.startswith("fn:"):
            value = ex.Call(value)
        for name in names[:MAX_NAME_PARTS]:
            if name == ITEM:
                value = ex.Element(value)
                continue
            member = self._member(value, place, name)
            if member is None and isinstance(written(value), ex.Record):
                value = fields_of(value).get(name)
                continue
            if member is None:
                break
            found.append(member)
            place, named = member.file.place, ex.Defined(member.definition.key)
            value = ex.Call(named) if member.definition.form is Form.FUNCTION else named
        return found

    def members_named(self, family: str, name: str) -> list[Entity]:
        """Those of any type, outside the tests."""
        facts = self._evaluator_of(family).facts
        named = next(filter(None, (facts.get(SYMBOLS, spelling) for spelling in _getters(name))), ())
        return [each for each in named if (each.definition.owner or each.definition.extends) and not each.file.is_test]

    def _member(self, value: Expression, place: Place, name: str) -> Entity | None:
        for holder in self.types(value, place):
            if member := self._memo.get((self._member_of, holder, name), None):
                return member
        return None

    def _member_of(self, holder: Entity, name: str) -> Entity | None:
        evaluator, file = self.view(holder.file.place)
        spellings = (each for each in _getters(name) if each == name or evaluator.facts.has_symbols(each))
        for spelling, role in product(spellings, (Role.CALLEE, Role.VALUE)):
            found = evaluator.members.declared(Instance(holder), spelling, role, file)
            if member := next(symbols_among(found, file), None):
                return member
        return None
