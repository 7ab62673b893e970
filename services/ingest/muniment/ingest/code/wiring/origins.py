"""Where a value is imported from, followed through the variables and calls that it passes."""

import re
from collections.abc import Iterator

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import Form
from muniment.ingest.code.expressions import Expression
from muniment.ingest.code.wiring.meanings import MAX_STEPS, Meanings
from muniment.shared.links import Place


def comes_from(meanings: Meanings, pattern: str, value: Expression, place: Place) -> bool:
    return any(re.search(pattern, origin) for origin in _origins(meanings, value, place, MAX_STEPS))


def _origins(meanings: Meanings, value: Expression, place: Place, steps: int) -> Iterator[str]:
    """Dotted names, such as `flask.Flask.route` for `app.route`."""

    def of(inner: Expression, where: Place = place) -> Iterator[str]:
        return _origins(meanings, inner, where, steps - 1) if steps else iter(())

    match value:
        case ex.Import(path) | ex.Builtin(path):
            yield path
        case ex.Local(_, quoted, inner):
            yield from of(inner or quoted)
        case ex.Call(inner) | ex.Typed(inner) | ex.TypeOf(inner) | ex.Unwrap(inner) | ex.AsType(inner):
            yield from of(inner)
        case ex.Either(options):
            yield from (origin for option in options for origin in of(option))
        case ex.Attribute(receiver, name):
            yield from (f"{origin}.{name}" for origin in of(receiver))
        case ex.Name(name):
            evaluator, file = meanings.view(place)
            bound = (each for space in (file.private_space, file.space) for each in evaluator.facts.get(space, name))
            alias = next((each for each in bound if each.definition.form is Form.ALIAS), None)
            yield from of(alias.definition.value, alias.file.place) if alias else [name]
    if not isinstance(value, ex.Local) and (variable := meanings.variable(value, place)):
        yield from of(variable.definition.value, variable.file.place)
