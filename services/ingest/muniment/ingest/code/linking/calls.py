"""What a call returns, and what the callee expects of its arguments."""

from __future__ import annotations

from typing import TYPE_CHECKING

from muniment.ingest.code.definitions import Form
from muniment.ingest.code.expressions import RECEIVER, RETURNED, Call, Expected, Input
from muniment.ingest.code.linking.files import Entity, File
from muniment.ingest.code.linking.generics import Bindings
from muniment.ingest.code.linking.handed_back import result_from_outside
from muniment.ingest.code.linking.namesakes import nearest
from muniment.ingest.code.linking.overloads import Overloads, parameter_for
from muniment.ingest.code.linking.values import (
    ANYTHING,
    External,
    Found,
    Instance,
    Role,
    Signature,
    Type,
    TypeVariable,
    Value,
    Values,
    has_variables,
    is_crowd,
    subjects,
    substitute,
    union,
    upper_bounds,
    without_modules,
)

if TYPE_CHECKING:
    from muniment.ingest.code.linking.evaluator import Evaluator

_NO_ARGUMENTS = Call(None)


class Calls:
    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self.overloads = Overloads(evaluator)

    def result(self, call: Call, file: File) -> Values:
        callees = self._evaluator.evaluate(call.callee, file, Role.CALLEE)
        return union([self._result_of(callee, call, file) for callee in without_modules(callees)])

    def result_of_member(self, receiver: Value, name: str, file: File) -> Values:
        """What a method that the language calls by itself returns, or nothing if there is no such method."""
        methods = self._evaluator.members.inherent(receiver, name, Role.CALLEE) if name else ()
        return union(self._result_of(method, _NO_ARGUMENTS, file) for method in self._evaluator.contents(methods))

    def expected(self, expected: Expected, file: File) -> Values:
        call, position = expected.call, expected.position
        callees = self._evaluator.evaluate(call.callee, file, Role.CALLEE)
        return union(self._expected_by(callee, call, position, file) for callee in callees) or ANYTHING

    def input(self, parameter: Input, file: File) -> Values:
        found = []
        for function in upper_bounds(self._evaluator.evaluate(parameter.function, file)):
            signature = self.signature(function)
            if signature and parameter.position == RECEIVER:
                found.append(signature.receiver)
            elif signature and parameter.position == RETURNED:
                found.append(signature.returns)
            elif signature and parameter.position < len(signature.parameters):
                found.append(signature.parameters[parameter.position])
        return union(found) if found else ANYTHING

    def constructor(self, made: Instance) -> Found | None:
        return self._method(made, made.entity.file.rules.constructor)

    def signature(self, value: Value) -> Signature | None:
        """How a function, or an instance that can be called, is called."""
        if isinstance(value, Instance) and (name := value.entity.file.rules.call_member):
            methods = self._evaluator.contents(self._evaluator.members.inherent(value, name, Role.CALLEE))
            value = methods[0] if methods else value
        if not isinstance(value, Found):
            return value if isinstance(value, Signature) else None
        entity = value.entities[0]
        declared = tuple(parameter.value for parameter in entity.definition.parameters or ())
        signature = Signature(self._evaluator.each(declared, entity.file), self._evaluator.value_of(entity))
        bound = substitute((signature,), self._evaluator.generics.of_receiver(entity, value.receiver))[0]
        return bound if isinstance(bound, Signature) else None

    def _result_of(self, callee: Value, call: Call, file: File) -> Values:
        match callee:
            case Found(entities) if not is_crowd(entities):
                entity = self._choose(callee, call, file)
                returns = self._evaluator.value_of(entity)
                if has_variables(returns):
                    return substitute(returns, self._bindings(entity, callee.receiver, call, file))
                return returns
            case Type(of):
                return (self._construct(of, call, file),)
            case External(name, arguments, is_path):
                if handed := result_from_outside(self._evaluator, callee, call, file):
                    return handed
                if arguments:
                    return ANYTHING
                return (External(name if is_path else "", self._evaluator.each(call.type_arguments, file)),)
            case Signature(_, returns):
                return returns
            case TypeVariable(_, bound):
                return union(self._result_of(value, call, file) for value in bound)
            case Instance(entity) if method := self._method(callee, entity.file.rules.call_member):
                return self._result_of(method, call, file)
        return ANYTHING

    def _construct(self, made: Value, call: Call, file: File) -> Value:
        if not isinstance(made, Instance) or made.arguments or not made.entity.definition.type_parameters:
            return made
        if call.type_arguments:
            return Instance(made.entity, self._evaluator.each(call.type_arguments, file))
        constructor = self.constructor(made)
        bindings: Bindings = {}
        if constructor and not is_crowd(constructor.entities):
            bindings = self._bindings(self._choose(constructor, call, file), None, call, file)
        names = made.entity.definition.type_parameters
        return Instance(made.entity, tuple(bindings.get(name, ANYTHING) for name in names))

    def _method(self, receiver: Instance, name: str) -> Found | None:
        for found in self._evaluator.members.inherent(receiver, name, Role.CALLEE) if name else ():
            if isinstance(found, Found) and found.entities[0].definition.form is Form.FUNCTION:
                return found
        return None

    def _expected_by(self, callee: Value, call: Call, position: int, file: File) -> Values:
        function: Value | None = callee
        if isinstance(callee, Type) and isinstance(made := next(iter(subjects(callee)), None), Instance):
            if call.type_arguments:
                made = Instance(made.entity, self._evaluator.each(call.type_arguments, file))
            # A type with one method and no constructor is made from a function for that method.
            function = self.constructor(made)
            if function is None:
                return (made,)
        elif isinstance(callee, Instance):
            function = self._method(callee, callee.entity.file.rules.call_member)
        if not isinstance(function, Found):
            signature = self.signature(callee)
            return signature.parameters[position] if signature and position < len(signature.parameters) else ()
        if is_crowd(function.entities):
            return ANYTHING
        entity = self._choose(function, call, file)
        parameter = parameter_for(entity.definition.parameters or (), position, call.arguments[position])
        declared = self._evaluator.evaluate(parameter.value, entity.file) if parameter else ()
        if has_variables(declared):
            return substitute(declared, self._bindings(entity, function.receiver, call, file))
        return declared

    def _choose(self, function: Found, call: Call, file: File) -> Entity:
        """The overload that gives the call its types. A signature says more of them than the body behind it."""
        if len(function.entities) == 1:
            return function.entities[0]
        first = function.entities[0]
        signatures = [entity for entity in function.entities if entity.definition.is_declaration]
        entities = signatures if signatures and not first.file.rules.has_overloads else function.entities
        best = self.overloads.best(entities, call.arguments, file)
        return best[0] if function.receiver else nearest(best, file)[0]

    def _bindings(self, function: Entity, receiver: Value | None, call: Call, file: File) -> Bindings:
        evaluator, definition = self._evaluator, function.definition
        bindings = evaluator.generics.of_receiver(function, receiver)
        if not definition.extends:
            for name in definition.type_parameters:
                bindings.pop(name, None)
        bindings.update(zip(definition.type_parameters, evaluator.each(call.type_arguments, file), strict=False))
        for position, argument in enumerate(call.arguments):
            parameter = parameter_for(definition.parameters or (), position, argument)
            if parameter and argument and has_variables(declared := evaluator.evaluate(parameter.value, function.file)):
                evaluator.generics.infer(declared, evaluator.evaluate(argument, file), bindings)
        return bindings
