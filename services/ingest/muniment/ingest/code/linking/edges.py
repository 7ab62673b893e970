"""Turn one file's sites and definitions into edges."""

from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec import msgpack

from muniment.ingest.code.definitions import Form, Site, Sites, Use
from muniment.ingest.code.expressions import Attribute, Call, Expression, Name
from muniment.ingest.code.linking.evaluator import Evaluator
from muniment.ingest.code.linking.facts import PRELUDE
from muniment.ingest.code.linking.files import FILES, SYMBOLS, Entity, File
from muniment.ingest.code.linking.guesses import Guesses
from muniment.ingest.code.linking.hierarchy import Hierarchy
from muniment.ingest.code.linking.members import subjects
from muniment.ingest.code.linking.names import nearest
from muniment.ingest.code.linking.overloads import body_of
from muniment.ingest.code.linking.values import (
    ANYTHING,
    UNKNOWN,
    External,
    Found,
    Instance,
    Module,
    Role,
    Type,
    Value,
    Values,
)
from muniment.shared.links import Edge, Links, Place, Predicate
from muniment.shared.outline import Outline

MAX_RIVALS = 3
MAX_IMPORTED_FILES = 40

_decode = msgpack.Decoder(Sites).decode
_CALLS = (Predicate.CALLS, Predicate.CALLS_UNCERTAIN)
_ROLES = {Use.REFERENCE: Role.VALUE, Use.TYPE: Role.TYPE, Use.FUNCTION: Role.CALLEE, Use.OVERRIDE: Role.CALLEE}

Target = tuple[Predicate, Place, str]


def _target(predicate: Predicate, entity: Entity) -> Target:
    return predicate, entity.file.place, entity.definition.key


def _in_vault(entity: Entity) -> bool:
    return entity.definition.is_symbol and not entity.file.is_prelude


def _other_builds(located: Values) -> list[Target]:
    """A call is also a use of the definitions that it would mean in another build."""
    rivals = (entity for found in located if isinstance(found, Found) for entity in found.entities)
    variants = [each for each in rivals if each.is_variant and not each.definition.is_declaration and _in_vault(each)]
    return [_target(Predicate.REFERENCES, entity) for entity in variants]


class FileLinker:
    def __init__(self, evaluator: Evaluator, file: File) -> None:
        self._evaluator = evaluator
        self._facts = evaluator.facts
        self._file = file
        self._unresolved: Counter[str] = Counter()
        self._untyped: list[tuple[Attribute | Name, Site]] = []

    def link(self, outline: Outline) -> Links:
        sites = _decode(outline.sites)
        keys = ["", *(outline.symbols[position].key for position in sites.sources)]
        edges = list(Hierarchy(self._evaluator, self._file).edges(outline.symbols))
        # Only calls are listed for each site. Of the other edges, the first between two symbols says it all.
        joined = {(edge.source_key, edge.target, edge.target_key) for edge in edges}
        for site, (predicate, place, key) in self._all_targets(sites.sites):
            is_call = predicate in _CALLS
            numbers = iter(site.places)
            for source in numbers:
                line, pair = next(numbers), (keys[source], place, key)
                if is_call or (pair not in joined and (pair[0] != key or place != self._file.place)):
                    joined.add(pair)
                    edges.append(Edge(pair[0], predicate, place, key, line))
        return Links(list(dict.fromkeys(edges)), dict(self._unresolved))

    def _all_targets(self, sites: list[Site]) -> list[tuple[Site, Target]]:
        found = [(site, target) for site in sites for target in self._targets(site)]
        guesses = Guesses(self._evaluator, self._file, (callee for callee, _ in self._untyped))
        for callee, site in self._untyped:
            found += [(site, _target(Predicate.CALLS_UNCERTAIN, method)) for method in guesses.likely(callee)]
        return found

    def _targets(self, site: Site) -> Sequence[Target]:
        if site.use is Use.CALL:
            return self._call_targets(site)
        if site.use is Use.IMPORT:
            return list(self._import_targets(site.expression))
        expression = site.expression
        # Most attributes name no symbol at all, and that is much cheaper to learn than their receiver's type.
        if isinstance(expression, Attribute) and not self._facts.has_symbols(expression.name):
            return ()
        located = self._evaluator.locate(expression, self._file, _ROLES[site.use])
        predicate = Predicate.OVERRIDES if site.use is Use.OVERRIDE else Predicate.REFERENCES
        return [_target(predicate, entity) for entity in self._symbols(located)]

    def _symbols(self, located: Values) -> Iterator[Entity]:
        for value in located:
            if isinstance(value, Found):
                entities = value.entities
                if len(entities) > 1:
                    entities = tuple(filter(_in_vault, entities)) or entities
                    entities = entities if value.receiver else nearest(entities, self._file)
                if _in_vault(entities[0]):
                    yield entities[0]

    def _import_targets(self, expression: Expression) -> Iterator[Target]:
        located = self._evaluator.locate(expression, self._file, Role.VALUE)
        symbols = list(self._symbols(located))
        if not symbols and isinstance(expression, Attribute) and not any(isinstance(each, Module) for each in located):
            symbols = list(self._symbols(self._evaluator.locate(expression, self._file, Role.CALLEE)))
            if not symbols and self._file.rules.is_dynamic:
                located = self._evaluator.evaluate(expression.receiver, self._file)
        if self._file.rules.has_extensions:
            symbols += self._evaluator.members.imported(expression, self._file)
        yield from (_target(Predicate.IMPORTS, entity) for entity in symbols)
        for module in located:
            for space in module.spaces if isinstance(module, Module) else ():
                files = [each.file for each in self._facts.get(space, FILES) if each.file is not self._file]
                files = [file for file in files if not file.is_test] or files
                yield from ((Predicate.IMPORTS, file.place, "") for file in files[:MAX_IMPORTED_FILES])

    def _call_targets(self, site: Site) -> list[Target]:
        call = site.expression if isinstance(site.expression, Call) else None
        callee = call.callee if call else site.expression
        located = self._evaluator.locate(callee, self._file, Role.CALLEE)
        if len(located) == 1 and isinstance(located[0], External):
            return []
        if not located or located == ANYTHING:
            self._leave_unresolved(callee, site, guess=True)
            return []
        values = self._evaluator.contents(located)
        rivals = [entities for value in values if (entities := self._called(value, call))]
        is_sure = UNKNOWN not in values
        targets = [
            _target(Predicate.CALLS if is_sure and len(entities) == 1 else Predicate.CALLS_UNCERTAIN, entity)
            for entities in rivals
            for entity in entities
        ]
        targets += _other_builds(located)
        if call and self._file.rules.has_overloads:
            targets += self._other_overloads(values, call, rivals)
        if rivals and rivals[0][0].definition.form is Form.TYPE:
            # The call's target is the class, but a change to the constructor reaches the caller as well.
            constructor = self._evaluator.calls.constructor(Instance(rivals[0][0]))
            targets += [_target(Predicate.REFERENCES, each) for each in self._called(constructor or UNKNOWN, call)]
        elif values != located:
            holders = (each for each in self._symbols(located) if each.definition.form is not Form.TYPE)
            targets += [_target(Predicate.REFERENCES, entity) for entity in holders]
        if UNKNOWN in located or any(len(entities) > 1 for entities in rivals):
            self._leave_unresolved(callee, site, guess=not rivals)
        return targets

    def _other_overloads(self, values: Values, call: Call, chosen: list[Sequence[Entity]]) -> list[Target]:
        """If the arguments' types do not decide, the call may just as well mean another overload."""
        if len(chosen) != 1 or len(values) != 1 or not isinstance(values[0], Found) or len(values[0].entities) < 2:
            return []
        first = chosen[0][0]
        tied = self._evaluator.calls.overloads.best(values[0].entities, call.arguments, self._file)
        others = (each for each in tied if each.file is first.file and each.definition.key != first.definition.key)
        siblings = [each for each in others if each.definition.owner == first.definition.owner and _in_vault(each)]
        return [_target(Predicate.REFERENCES, each) for each in siblings[:MAX_RIVALS]]

    def _leave_unresolved(self, callee: Expression, site: Site, *, guess: bool) -> None:
        if isinstance(callee, Attribute | Name) and self._facts.get(SYMBOLS, callee.name):
            self._unresolved[callee.name] += len(site.places) // 2
            if guess:
                self._untyped.append((callee, site))

    def _called(self, callee: Value, call: Call | None) -> Sequence[Entity]:
        """The symbol that calling this value runs, or the few between which nothing decides."""
        if isinstance(callee, Type):
            made = subjects(callee)
            return [each.entity for each in made if isinstance(each, Instance) and _in_vault(each.entity)]
        if isinstance(callee, Instance) and (name := callee.entity.file.rules.call_member):
            methods = self._evaluator.members.inherent(callee, name, Role.CALLEE)
            callee = methods[0] if methods else callee
        if not isinstance(callee, Found):
            return ()
        entities: Sequence[Entity] = callee.entities
        if len(entities) > 1:
            entities = self._choose(callee, call)
        return [entity for entity in entities if _in_vault(entity) and not self._stands_in(entity)]

    def _stands_in(self, function: Entity) -> bool:
        """Whether it only replaces a function of the standard library, in a build other than the caller's."""
        if not function.is_variant or function.definition.is_method or self._file.is_variant:
            return False
        return bool(self._facts.builtin(self._file.rules, PRELUDE, function.definition.name))

    def _choose(self, function: Found, call: Call | None) -> Sequence[Entity]:
        entities: Sequence[Entity] = function.entities
        if call and self._file.rules.has_overloads:
            entities = self._evaluator.calls.overloads.best(entities, call.arguments, self._file)
            # Only the prototype may say that a parameter is optional.
            if all(entity.definition.is_declaration for entity in entities):
                entities = [body_of(entity, function.entities) for entity in entities]
        elif self._file.rules.is_dynamic:
            # A later definition replaces an earlier one.
            entities = entities[::-1]
        if function.receiver:
            # The nearest type's member is meant. Of that, the body is a better target than its declaration.
            owner = entities[0].definition.type_name
            bodies = (
                each for each in entities if not each.definition.is_declaration and each.definition.type_name == owner
            )
            return [min(bodies, key=lambda body: body.is_variant != self._file.is_variant, default=entities[0])]
        first_in_file = {entity.file: entity for entity in reversed(nearest(entities, self._file))}
        return list(reversed(first_in_file.values()))[:MAX_RIVALS]
