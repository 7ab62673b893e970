"""Evaluate an expression in the terms of its file. Names, members and calls each have a module of their own."""

from collections.abc import Callable, Collection
from typing import Any, Protocol

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import Form
from muniment.ingest.code.expressions import Expression
from muniment.ingest.code.linking.calls import Calls
from muniment.ingest.code.linking.containers import Containers
from muniment.ingest.code.linking.extensions import Extensions
from muniment.ingest.code.linking.facts import Facts
from muniment.ingest.code.linking.files import Entity, File
from muniment.ingest.code.linking.generics import Generics
from muniment.ingest.code.linking.members import Members
from muniment.ingest.code.linking.names import Names
from muniment.ingest.code.linking.spellings import function_in_other_case, is_found, member_in_other_case
from muniment.ingest.code.linking.types import Types
from muniment.ingest.code.linking.values import (
    ANYTHING,
    CALLEE,
    SELF,
    UNKNOWN,
    VALUE,
    External,
    Found,
    Inherited,
    Instance,
    Role,
    Row,
    Signature,
    Type,
    TypeVariable,
    Value,
    Values,
    has_variables,
    substitute,
    union,
    without_modules,
)

# Reading a member of an enum is slow, and these are read for nearly every site.
_FUNCTION, _TYPE = Form.FUNCTION, Form.TYPE


class Frameworks(Protocol):
    """What the descriptions of frameworks say about values."""

    def finders(self, family: str) -> Collection[str]:
        """The calls that give one instance of the type that a dependency was handed."""

    def injected(self, field: Entity) -> Values:
        """What a field is given by its injection token, if that is known."""


class Evaluator:
    def __init__(self, facts: Facts, frameworks: Frameworks) -> None:
        self.facts = facts
        self.frameworks = frameworks
        self.memo = facts.memo
        self.names = Names(self)
        self.types = Types(self)
        self.extensions = Extensions(self)
        self.members = Members(self)
        self.generics = Generics(self)
        self.calls = Calls(self)
        containers = Containers(self)
        self._evaluators: dict[type, Callable[[Any, File], Values]] = {
            type(None): lambda _, _file: ANYTHING,
            ex.Untyped: lambda _, _file: ANYTHING,
            ex.Implied: lambda _, _file: ANYTHING,
            ex.Text: lambda _, _file: ANYTHING,
            ex.Local: lambda local, file: self.evaluate(local.value, file),
            ex.Call: lambda call, file: self.memo.get((self.calls.result, call, file), ()),
            ex.Keyword: lambda keyword, file: self.evaluate(keyword.value, file),
            ex.Import: self.names.imported,
            ex.Self: lambda this, file: self.memo.get((self._self, this.key, file), ANYTHING),
            ex.Super: lambda this, file: tuple(map(Inherited, self.evaluate(ex.Self(this.key), file))),
            ex.Typed: lambda typed, file: self.memo.get((self._typed, typed, file), ANYTHING),
            ex.AsType: lambda path, file: self.evaluate(path.of, file, Role.TYPE),
            ex.AsFunction: lambda path, file: self.evaluate(path.of, file, CALLEE),
            ex.AsValue: lambda path, file: self.evaluate(path.of, file),
            ex.TypeOf: lambda type_of, file: tuple(map(_type_of, self.evaluate(type_of.value, file))),
            ex.Variable: lambda variable, file: (TypeVariable(variable.name, self.evaluate(variable.bound, file)),),
            ex.Either: lambda either, file: union(self.each(either.options, file)),
            ex.Tuple: lambda row, file: (Row(self.each(row.items, file)),),
            ex.Record: lambda row, file: (Row(self.each(row.fields, file), tuple(field.name for field in row.fields)),),
            ex.Lambda: self._lambda,
            ex.Element: containers.element,
            ex.Index: containers.index,
            ex.Unwrap: containers.unwrap,
            ex.Expected: lambda expected, file: self.memo.get((self.calls.expected, expected, file), ANYTHING),
            ex.Input: self.calls.input,
        }

    def evaluate(self, expression: Expression, file: File, role: Role = Role.VALUE) -> Values:
        evaluator = self._evaluators.get(type(expression))
        if evaluator:
            return evaluator(expression, file)
        return self.contents(self.locate(expression, file, role))

    def each(self, expressions: tuple[Expression, ...], file: File) -> tuple[Values, ...]:
        return tuple([self.evaluate(expression, file) for expression in expressions]) if expressions else ()

    def locate(self, expression: Expression, file: File, role: Role) -> Values:
        """Like `evaluate`, but a name stops at the definitions that it leads to."""
        if isinstance(expression, ex.Attribute):
            receivers = self.evaluate(expression.receiver, file, VALUE if role is CALLEE else role)
            if receivers is ANYTHING:
                return ANYTHING
            located = self.members.of_each(receivers, expression.name, role, file)
            if file.rules.ignores_case and not is_found(located):
                return member_in_other_case(self, receivers, expression.name, role, file) or located
            return located
        if isinstance(expression, ex.Name):
            located = self.names.find(expression, file, role)
            if file.rules.ignores_case and role is CALLEE and not is_found(located):
                return function_in_other_case(self, expression, file) or located
            return located
        if isinstance(expression, ex.Defined):
            entity = self.facts.defined(file, expression.key)
            return (Found((entity,)),) if entity else ANYTHING
        if isinstance(expression, ex.Builtin):
            return self.names.outside(expression.name, file.rules, role)
        return self.evaluate(expression, file)

    def contents(self, located: Values) -> Values:
        """What the located definitions are or hold."""
        if len(located) == 1:
            return self._contents(located[0]) if isinstance(located[0], Found) else located
        return union(self._contents(value) if isinstance(value, Found) else (value,) for value in located)

    def value_of(self, entity: Entity) -> Values:
        """What a variable holds or a function returns, with its type variables still open."""
        value = entity.definition.value
        return ANYTHING if value is None else self.memo.get((self.evaluate, value, entity.file), ())

    def _contents(self, found: Found) -> Values:
        first = found.entities[0]
        form = first.definition.form
        if form is _FUNCTION and not found.is_getter:
            return (found,)
        if form is _TYPE:
            return (Type(Instance(first)),)
        if first.definition.is_decorated and (injected := self.memo.get((self.frameworks.injected, first), ())):
            return injected
        declared = [entity for entity in found.entities if entity.definition.is_declaration]
        values = union(map(self.value_of, declared or found.entities))
        if found.receiver and has_variables(values):
            values = substitute(values, self.generics.of_receiver(first, found.receiver))
        if form is Form.TYPE_ALIAS:
            return tuple(map(_type_of, values))
        # A variable that is only ever null in the code at hand is set from somewhere else.
        return ANYTHING if not values and first.definition.value == ex.NOTHING else values

    def _self(self, key: str, file: File) -> Values:
        entity = self.facts.defined(file, key)
        if entity is None:
            return ANYTHING
        if entity.definition.form is not Form.TYPE:
            return (TypeVariable(SELF, self.evaluate(entity.definition.extends, file)),)
        variables = tuple((TypeVariable(name, ANYTHING),) for name in entity.definition.type_parameters)
        return (TypeVariable(SELF, (Instance(entity, variables),)),)

    def _typed(self, typed: ex.Typed, file: File) -> Values:
        located = self.locate(typed.type, file, Role.TYPE)
        arguments = self.each(typed.arguments, file)
        if arguments and len(located) == 1 and isinstance(located[0], Found):
            alias = located[0].entities[0]
            if alias.definition.form is Form.TYPE_ALIAS and alias.definition.type_parameters:
                bindings = dict(zip(alias.definition.type_parameters, arguments, strict=False))
                return substitute(self.value_of(alias), bindings)
        return tuple([instance_of(value, arguments) for value in without_modules(self.contents(located))]) or ANYTHING

    def _lambda(self, function: ex.Lambda, file: File) -> Values:
        receiver = self.evaluate(function.receiver, file) if function.receiver else ()
        return (Signature(self.each(function.parameters, file), self.evaluate(function.returns, file), receiver),)


def instance_of(value: Value, arguments: tuple[Values, ...]) -> Value:
    if isinstance(value, Type):
        return Instance(value.of.entity, arguments) if arguments and isinstance(value.of, Instance) else value.of
    return External(value.name, arguments) if isinstance(value, External) else UNKNOWN


def _type_of(value: Value) -> Value:
    return value if value is UNKNOWN else Type(value)
