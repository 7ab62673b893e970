"""Find the implementation that runs when a method is named through its trait, as in `Shape::area(&circle)`."""

from muniment.ingest.code.expressions import AsType, Attribute, Call, last_name
from muniment.ingest.code.linking.evaluator import Evaluator
from muniment.ingest.code.linking.files import File
from muniment.ingest.code.linking.values import Found, Values, subjects, upper_bounds


def implementation(evaluator: Evaluator, call: Call, file: File) -> Values:
    """The method that an extension of the first argument's type has for that trait, or else nothing."""
    match call:
        case Call(Attribute(AsType(trait), name), (receiver, *_)) if receiver and evaluator.facts.has_symbols(name):
            for value in upper_bounds(evaluator.evaluate(receiver, file)):
                for method in (
                    each for subject in subjects(value) for each in evaluator.types.own(subject, name, file)
                ):
                    block = evaluator.facts.defined(method.file, method.definition.owner)
                    if (
                        block
                        and block.definition.extends
                        and last_name(trait) in map(last_name, block.definition.bases)
                    ):
                        return (Found((method,), value),)
    return ()
