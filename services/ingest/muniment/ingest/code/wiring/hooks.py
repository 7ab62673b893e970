"""The entry points that need no description: code that a dependency gets hold of by a decorator or a base class."""

from collections.abc import Collection, Iterator, Sequence

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.catalog import is_test_path
from muniment.ingest.code.definitions import Form
from muniment.ingest.code.invocations import Invocation, Shape
from muniment.ingest.code.linking.files import Entity
from muniment.ingest.code.linking.values import is_outside, type_name
from muniment.ingest.code.wiring.descriptions import RuleBook
from muniment.ingest.code.wiring.facts import WiredFile
from muniment.ingest.code.wiring.meanings import Meanings
from muniment.shared.links import Edge, EntryPoint, Predicate
from muniment.shared.outline import Symbol

DECORATOR, BASE_CLASS = "decorator", "base class"


def hooks_in(
    wired: WiredFile,
    noted: Sequence[tuple[Invocation, int]],
    symbols: Sequence[Symbol],
    rules: RuleBook,
    meanings: Meanings,
) -> Iterator[EntryPoint]:
    place, inert = wired.place, rules.inert[wired.family]
    if is_test_path(place.path):
        return
    for invocation, line in noted:
        is_active = invocation.shape is Shape.DECORATOR and invocation.name not in inert
        if is_active and not any(map(_only_wraps, meanings.entities(invocation.call.callee, place))):
            yield EntryPoint(place, invocation.source, DECORATOR, _written(invocation.call.callee), line)
    evaluator, file = meanings.view(place)
    for symbol in symbols:
        entity = file.by_key.get(symbol.key)
        if entity and entity.definition.form is Form.TYPE and entity.definition.bases:
            outside = (type_name(base) for base in evaluator.types.ancestors(entity) if is_outside(base))
            if base := next((name for name in outside if name and name not in inert), ""):
                yield EntryPoint(place, symbol.key, BASE_CLASS, base, symbol.start)


def kept_by_objects(
    wired: WiredFile, noted: Sequence[tuple[Invocation, int]], described: Collection[str], meanings: Meanings
) -> Iterator[Edge]:
    """Whoever uses an object may run the functions that its decorators were given, as `@auth.verify` keeps one."""
    for invocation, line in noted:
        is_undescribed = invocation.shape is Shape.DECORATOR and invocation.source not in described
        keeper = meanings.variable(invocation.receiver, wired.place) if is_undescribed else None
        # An edge can start only in this file.
        if keeper and keeper.file.place == wired.place and keeper.definition.is_symbol:
            yield Edge(keeper.definition.key, Predicate.RUNS_UNCERTAIN, wired.place, invocation.source, line)


def _only_wraps(decorator: Entity) -> bool:
    """The vault's own decorator may register what it is given too, if it belongs to an object that can keep it."""
    return decorator.definition.form is Form.FUNCTION and not decorator.definition.owner


def _written(callee: ex.Expression) -> str:
    receiver = ex.last_name(callee.receiver) if isinstance(callee, ex.Attribute) else ""
    return f"@{receiver}.{ex.last_name(callee)}" if receiver else f"@{ex.last_name(callee)}"
