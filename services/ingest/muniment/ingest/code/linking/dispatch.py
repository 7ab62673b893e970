"""Find the function that a call means where its arguments decide, and not its name alone."""

from itertools import islice

from muniment.ingest.code.expressions import AsType, Attribute, Call, Name, TypeOf, last_name
from muniment.ingest.code.linking.evaluator import Evaluator
from muniment.ingest.code.linking.files import EXTENSIONS, Entity, File
from muniment.ingest.code.linking.overloads import shape_of, takes
from muniment.ingest.code.linking.values import (
    CALLEE,
    MAX_NAMESAKES,
    Found,
    Instance,
    Module,
    Values,
    is_outside,
    subjects,
    upper_bounds,
)


def implementation(evaluator: Evaluator, call: Call, file: File) -> Values:
    """For `Shape::area(&circle)`, the method that the first argument's type has for that trait, or else nothing."""
    match call:
        case Call(Attribute(AsType(trait), name), (receiver, *_)) if receiver and evaluator.facts.has_symbols(name):
            for value in upper_bounds(evaluator.evaluate(receiver, file)):
                methods = (each for subject in subjects(value) for each in evaluator.types.own(subject, name, file))
                for method in islice(methods, MAX_NAMESAKES):
                    if last_name(trait) in _traits_of(evaluator, method):
                        return (Found((method,), value),)
    return ()


def applicable(evaluator: Evaluator, found: Found, call: Call, file: File) -> tuple[Entity, ...]:
    """Those of a type's methods that a call may mean, where traits add to them."""
    methods, overloads = found.entities, evaluator.calls.overloads
    if len(methods) > 1:
        # A method of the type itself hides those of its traits.
        own = (each for each in methods if each.definition.extends and not _traits_of(evaluator, each))
        methods = tuple(each for each in own if _takes(each, call)) or methods
    is_universal = evaluator.facts.builtin(file.rules, EXTENSIONS, methods[0].definition.name)
    if not (found.receiver and (is_universal or any(each.file.is_prelude for each in methods))):
        return methods
    # The standard library has more of this name than can be seen, so `String::from(x)` needs an `x` that fits.
    if all(map(is_outside, subjects(found.receiver))):
        return tuple(each for each in methods if overloads.is_meant(each, call.arguments, file))
    return methods


def _takes(method: Entity, call: Call) -> bool:
    """After the type's name, the receiver may be the first argument."""
    is_qualified = isinstance(call.callee, Attribute) and isinstance(call.callee.receiver, AsType | TypeOf)
    parameters, count = method.definition.parameters, len(call.arguments)
    return takes(parameters, count) or (is_qualified and takes(parameters, count - 1))


def _traits_of(evaluator: Evaluator, method: Entity) -> list[str]:
    block = evaluator.facts.defined(method.file, method.definition.owner)
    return list(map(last_name, block.definition.bases)) if block and block.definition.extends else []


def beside_arguments(evaluator: Evaluator, call: Call, file: File) -> Values:
    """For a bare name that is not in scope, the function of that name in the namespace of an argument's type."""
    if not isinstance(call.callee, Name) or not evaluator.facts.has_symbols(call.callee.name):
        return ()
    for value in (each for values in evaluator.each(call.arguments, file) for each in upper_bounds(values)):
        if isinstance(value, Instance) and (namespace := value.entity.definition.namespace):
            module = Module((file.rules.space(value.entity.file.place, namespace),))
            if found := evaluator.members.declared(module, call.callee.name, CALLEE, file):
                return found
    return ()


def qualified_body(evaluator: Evaluator, function: Entity) -> Entity:
    """For a prototype in a namespace, the body that is written as `Space::name`, which reads like a method."""
    definition = function.definition
    if not (definition.is_declaration and definition.namespace) or definition.is_method:
        return function
    added = evaluator.facts.get(EXTENSIONS + definition.namespace.rpartition(".")[2], definition.name)
    return next((body for body in added[:MAX_NAMESAKES] if shape_of(body)[1:] == shape_of(function)[1:]), function)
