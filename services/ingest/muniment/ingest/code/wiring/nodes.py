"""The two ends of what wiring works out: a symbol or a file, and an expression in its file."""

from typing import NamedTuple

from muniment.ingest.code.expressions import Expression
from muniment.ingest.code.linking.files import Entity
from muniment.shared.links import Place


class Node(NamedTuple):
    """A symbol, or with an empty key a file."""

    place: Place
    key: str = ""


class Quoted(NamedTuple):
    """An expression, and the file in whose terms it is written."""

    value: Expression
    place: Place


def node_of(entity: Entity) -> Node:
    return Node(entity.file.place, entity.definition.key)
