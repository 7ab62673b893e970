"""What comes out of a value that is looped over, indexed, awaited or unwrapped."""

from __future__ import annotations

from typing import TYPE_CHECKING

from muniment.ingest.code.expressions import Element, Index, Unwrap
from muniment.ingest.code.linking.files import File
from muniment.ingest.code.linking.values import (
    ANYTHING,
    OUTSIDE,
    External,
    Instance,
    Row,
    Type,
    Value,
    Values,
    is_ours,
    is_outside,
    type_name,
    union,
    upper_bounds,
)

if TYPE_CHECKING:
    from muniment.ingest.code.linking.evaluator import Evaluator


class Containers:
    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator

    def element(self, element: Element, file: File) -> Values:
        return union(self._element(value, file) for value in upper_bounds(self._evaluator.evaluate(element.of, file)))

    def index(self, index: Index, file: File) -> Values:
        values = upper_bounds(self._evaluator.evaluate(index.of, file))
        return union(self._item(value, index.position, file) for value in values)

    def unwrap(self, unwrap: Unwrap, file: File) -> Values:
        return union(self._held(value, file) for value in self._evaluator.evaluate(unwrap.of, file))

    def _held(self, value: Value, file: File) -> Values:
        return self._evaluator.calls.result_of_member(value, file.rules.unwrap_member, file) or _unwrapped(value, file)

    def _element(self, container: Value, file: File) -> Values:
        if isinstance(container, Row):
            return union(container.items)
        values: Values = (container,)
        for name in file.rules.iteration_members:
            values = union(self._evaluator.calls.result_of_member(value, name, file) for value in values)
        return values if values and file.rules.iteration_members else self._type_argument(container, 0)

    def _item(self, container: Value, position: int | None, file: File) -> Values:
        if isinstance(container, Row):
            is_known = position is not None and -len(container.items) <= position < len(container.items)
            return container.items[position or 0] if is_known else union(container.items)
        if isinstance(container, External) and not (container.arguments or file.rules.is_dynamic):
            # With static types, nothing of the vault's comes out of a dependency unless it went in.
            return OUTSIDE
        if isinstance(container, Type):
            # Indexing a type gives it arguments.
            return (container,)
        indexed = self._evaluator.calls.result_of_member(container, file.rules.index_member, file)
        for ancestor in () if indexed else self._evaluator.types.lineage(container):
            if isinstance(ancestor, Row):
                return self._item(ancestor, position, file)
        if not indexed and file.rules.has_raw_pointers and not is_outside(container):
            return (container,)
        return indexed or self._type_argument(container, -1)

    def _type_argument(self, container: Value, position: int) -> Values:
        """An outside container is taken to yield its first type argument, and to be indexed for its last."""
        if is_ours(container):
            return container.arguments[0]
        for ancestor in self._evaluator.types.lineage(container):
            if isinstance(ancestor, Instance | External) and is_outside(ancestor) and ancestor.arguments:
                return ancestor.arguments[position] if type_name(ancestor) else ANYTHING
        return ANYTHING


def _unwrapped(value: Value, file: File) -> Values:
    if isinstance(value, Instance | External) and is_outside(value) and type_name(value) in file.rules.wrapper_types:
        return value.arguments[0] if value.arguments else ANYTHING
    return (value,)
