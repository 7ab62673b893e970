"""The targets of one file's calls: proven, likely or unresolved."""

from collections import Counter
from collections.abc import Iterator, Sequence

from muniment.ingest.code.definitions import Form, Site
from muniment.ingest.code.expressions import Attribute, Call, Expression, Name, last_name
from muniment.ingest.code.linking.dispatch import applicable, beside_arguments, implementation, qualified_body
from muniment.ingest.code.linking.evaluator import Evaluator
from muniment.ingest.code.linking.facts import PRELUDE
from muniment.ingest.code.linking.files import SYMBOLS, Entity, File
from muniment.ingest.code.linking.guesses import Guesses
from muniment.ingest.code.linking.namesakes import nearest
from muniment.ingest.code.linking.overloads import accepts, body_of
from muniment.ingest.code.linking.targets import Target, in_vault, symbols_among, target
from muniment.ingest.code.linking.values import (
    ANYTHING,
    CALLEE,
    UNKNOWN,
    External,
    Found,
    Instance,
    Role,
    Type,
    Value,
    Values,
    is_crowd,
    is_ours,
    subjects,
)
from muniment.shared.links import Predicate

MAX_RIVALS = 3


class CallSites:
    def __init__(self, evaluator: Evaluator, file: File) -> None:
        self.unresolved: Counter[str] = Counter()
        self._evaluator = evaluator
        self._facts = evaluator.facts
        self._file = file
        self._calls_through_traits = file.rules.calls_through_traits
        self._untyped: list[tuple[Attribute | Name, Site]] = []

    def targets(self, site: Site) -> list[Target]:
        call = site.expression if isinstance(site.expression, Call) else None
        callee = call.callee if call else site.expression
        located = implementation(self._evaluator, call, self._file) if call and self._calls_through_traits else ()
        located = located or self._evaluator.locate(callee, self._file, CALLEE)
        if call and self._file.rules.looks_beside_arguments and located and isinstance(located[0], External):
            located = beside_arguments(self._evaluator, call, self._file) or located
        if len(located) == 1 and isinstance(located[0], External) and not located[0].is_ours:
            return self._added_outside(located[0], call) if call and self._file.rules.checks_arguments else []
        if not located or located == ANYTHING or all(map(is_ours, located)):
            self._leave_unresolved(callee, site, guess=True)
            return []
        values = self._evaluator.contents(located)
        for value in values:
            if isinstance(value, Found) and is_crowd(value.entities):
                self._leave_unresolved(callee, site, guess=False)
                return _some_of(value.entities)
        if any(isinstance(value, Found) and is_ours(value.receiver) for value in located):
            self._leave_unresolved(callee, site, guess=False)
            return [
                target(Predicate.CALLS_UNCERTAIN, entity) for value in values for entity in self._called(value, call)
            ]
        # Each value is one that can really arrive here, so its target is proven even if others may arrive too.
        rivals = [entities for value in values if (entities := self._called(value, call))]
        targets = [
            target(Predicate.CALLS if self._is_proven(entities, call) else Predicate.CALLS_UNCERTAIN, entity)
            for entities in rivals
            for entity in entities
        ]
        if UNKNOWN in located or len(targets) > len(rivals):
            self._leave_unresolved(callee, site, guess=not rivals)
        return targets + [target(Predicate.REFERENCES, each) for each in self._also_used(located, values, call, rivals)]

    def guessed(self) -> Iterator[tuple[Site, Target]]:
        """The likely targets of the calls so far that have none. Guesses go by all of them together."""
        guesses = Guesses(self._evaluator, self._file, (callee for callee, _ in self._untyped))
        for callee, site in self._untyped:
            for method in guesses.likely(callee):
                yield site, target(Predicate.CALLS_UNCERTAIN, method)

    def _is_proven(self, rivals: Sequence[Entity], call: Call | None) -> bool:
        """A call that fits none of a type's constructors may mean a dependency's type of the same name."""
        if len(rivals) > 1:
            return False
        made, rules = rivals[0], self._file.rules
        if not (call and rules.checks_arguments and made.definition.form is Form.TYPE) or made.file is self._file:
            return True
        constructors = self._evaluator.calls.constructor(Instance(made))
        if constructors is None or is_crowd(constructors.entities):
            return True
        return any(accepts(each.definition.parameters, call.arguments) for each in constructors.entities)

    def _added_outside(self, outside: External, call: Call) -> list[Target]:
        """How outside types derive from each other is not known, so an extension of any of them may be meant."""
        file, evaluator = self._file, self._evaluator
        constructors = evaluator.types.own(outside, file.rules.constructor, file)
        added = constructors or evaluator.extensions.of_outside_types(last_name(call.callee), file)
        if not is_crowd(added):
            added = [entity for entity in added if accepts(entity.definition.parameters, call.arguments)]
        return _some_of(added)

    def _leave_unresolved(self, callee: Expression, site: Site, *, guess: bool) -> None:
        if isinstance(callee, Attribute | Name) and self._facts.count(SYMBOLS, callee.name):
            self.unresolved[callee.name] += len(site.places) // 2
            if guess:
                self._untyped.append((callee, site))

    def _also_used(
        self, located: Values, values: Values, call: Call | None, rivals: list[Sequence[Entity]]
    ) -> list[Entity]:
        """What the call depends on besides its targets."""
        used = _other_builds(located)
        first = rivals[0][0] if rivals else None
        if first and first.definition.form is Form.TYPE:
            # The call's target is the class, but a change to the constructor reaches the caller as well.
            constructors = self._evaluator.types.visible(Instance(first), first.file.rules.constructor, self._file)
            return [*used, *self._called(Found(tuple(constructors), Instance(first)), call)] if constructors else used
        if values != located or (first is None and self._file.rules.has_includes):
            return used + [each for each in symbols_among(located, self._file) if each.definition.form is not Form.TYPE]
        if call and first and len(values) == 1 and self._file.rules.has_overloads:
            return used + self._other_overloads(values[0], call, first)
        return used

    def _other_overloads(self, function: Value, call: Call, chosen: Entity) -> list[Entity]:
        """If the arguments' types do not decide, the call may just as well mean another overload."""
        if not isinstance(function, Found):
            return []
        tied = self._evaluator.calls.overloads.best(function.entities, call.arguments, self._file)
        others = (each for each in tied if each.file is chosen.file and each.definition.key != chosen.definition.key)
        siblings = [each for each in others if each.definition.owner == chosen.definition.owner and in_vault(each)]
        return siblings[:MAX_RIVALS]

    def _called(self, callee: Value, call: Call | None) -> Sequence[Entity]:
        """The symbol that calling this value runs, or the few between which nothing decides."""
        if isinstance(callee, Type):
            made = subjects(callee)
            return [each.entity for each in made if isinstance(each, Instance) and in_vault(each.entity)]
        if isinstance(callee, Instance) and (name := callee.entity.file.rules.call_member):
            methods = self._evaluator.members.inherent(callee, name, Role.CALLEE)
            callee = methods[0] if methods else callee
        if not isinstance(callee, Found):
            return ()
        entities: Sequence[Entity] = callee.entities
        if is_crowd(entities):
            return list(filter(in_vault, entities[:MAX_RIVALS]))
        if call and self._file.rules.checks_arguments:
            entities = [entity for entity in entities if accepts(entity.definition.parameters, call.arguments)]
            callee = Found(tuple(entities), callee.receiver)
        if call and self._calls_through_traits:
            entities = applicable(self._evaluator, callee, call, self._file)
            callee = Found(entities, callee.receiver)
        if len(entities) > 1:
            entities = self._choose(callee, call)
        if self._file.rules.has_includes:
            entities = [qualified_body(self._evaluator, entity) for entity in entities]
        return [entity for entity in entities if in_vault(entity) and not self._stands_in(entity)]

    def _stands_in(self, function: Entity) -> bool:
        """Whether it only announces a library's function, or replaces one in a build other than the caller's."""
        if self._is_bare_prototype(function):
            return True
        if not function.is_variant or function.definition.is_method or self._file.is_variant:
            return False
        return bool(self._facts.builtin(self._file.rules, PRELUDE, function.definition.name))

    def _is_bare_prototype(self, function: Entity) -> bool:
        definition = function.definition
        is_prototype = definition.is_declaration and definition.key.startswith("fn:") and not definition.is_method
        return is_prototype and self._file.rules.has_includes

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
        if function.receiver and entities[0].definition.needs_import:
            # Each of two programs may have this extension in the same namespace.
            twins = [each for each in entities if each.file is self._file or each.file.space == entities[0].file.space]
            return nearest(twins, self._file)[:1]
        if function.receiver:
            # The nearest type's member is meant. Of that, the body is a better target than its declaration.
            owner = entities[0].definition.type_name
            bodies = (
                each for each in entities if not each.definition.is_declaration and each.definition.type_name == owner
            )
            return [min(bodies, key=self._distance, default=entities[0])]
        first_in_file = {entity.file: entity for entity in reversed(nearest(entities, self._file))}
        return list(reversed(first_in_file.values()))[:MAX_RIVALS]

    def _distance(self, method: Entity) -> tuple[bool, bool]:
        """Two builds may each have a method of this name, and two files may each add one to an outside type."""
        is_added_elsewhere = method.definition.extends is not None and method.file is not self._file
        return method.is_variant != self._file.is_variant, is_added_elsewhere


def _some_of(rivals: Sequence[Entity]) -> list[Target]:
    return [target(Predicate.CALLS_UNCERTAIN, entity) for entity in rivals[:MAX_RIVALS] if in_vault(entity)]


def _other_builds(located: Values) -> list[Entity]:
    """The definitions that the call would mean in another build."""
    rivals = (entity for found in located if isinstance(found, Found) for entity in found.entities)
    return [each for each in rivals if each.is_variant and not each.definition.is_declaration and in_vault(each)]
