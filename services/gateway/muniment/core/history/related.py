"""The passages of notes that are near a symbol in meaning. Only stored vectors are used, so no model runs."""

from muniment.core.code.nodes import Node
from muniment.core.context import Context
from muniment.graph.catalog import File

_CANDIDATES = 30
_MOST = 3


def related_passages(context: Context, node: Node) -> list[tuple[File, int]]:
    """Each note with the line on which its nearest passage starts, best first."""
    vault = context.vault
    if node.symbol is None or not vault.wants_vectors:
        return []
    # Without vectors, none of this is loaded.
    from muniment.core.search.documents import Shelf
    from muniment.core.search.vector_index import VectorIndex

    index, contents = vault.part(VectorIndex), vault.store.contents
    vectors = index.of_files([node.file.id]).get(node.file.id)
    reading = contents.reading_of(node.file.version)
    passages = contents.passages([reading]).get(reading, [])
    position = next((at for at, passage in enumerate(passages) if passage.end >= node.symbol.start), None)
    if vectors is None or position is None or len(vectors) != len(passages):
        return []
    cosines = index.nearest(Shelf.NOTES, vectors[position], shortlist=_CANDIDATES)
    best: dict[File, int] = {}
    for id, at in sorted(cosines, key=cosines.__getitem__, reverse=True):
        if cosines[id, at] >= RELATED(context) and (note := context.file(id)) and len(best) < _MOST:
            best.setdefault(note, at)
    readings = {note: contents.reading_of(note.version) for note in best}
    texts = contents.passages(set(readings.values()))
    return [(note, near.start) for note, at in best.items() for near in texts.get(readings[note], [])[at : at + 1]]
