"""The notes that speak of a symbol."""

from msgspec import Struct

from muniment.core.answers import line_span
from muniment.core.code.nodes import Node
from muniment.core.context import Context
from muniment.shared.links import Predicate

_DOCUMENTS = (Predicate.DOCUMENTS, Predicate.DOCUMENTS_UNCERTAIN)


class Decision(Struct):
    source: str
    lines: str
    title: str
    predicate: str


def decisions_about(context: Context, node: Node) -> list[Decision]:
    """Sure mentions come first."""
    store = context.vault.store
    mentions = [(file, edge) for edge in store.edges.into([node.id], _DOCUMENTS) if (file := context.file(edge.file))]
    mentions.sort(key=lambda mention: (mention[1].predicate, mention[0].place, mention[1].line))
    outlines = store.contents.outlines({file.version.outline for file, _ in mentions})
    return [
        Decision(file.place.path, line_span(edge.line, edge.line), note.title, Predicate(edge.predicate).label)
        for file, edge in mentions
        if (note := outlines[file.version.outline].note)
    ]
