"""The notes nearest in meaning to one note, each with the passage that shows why."""

from muniment.engine.answers import fitting, line_span
from muniment.engine.context import Context
from muniment.engine.naming import name_of
from muniment.features.library.nearness import Nearness
from muniment.features.notes.note_graph import find_note, note_graph
from muniment.features.notes.note_vectors import mean_of, note_vectors
from muniment.features.notes.schemas import Neighbour, NoteContext


def neighbours_of(context: Context, name: str, limit: int) -> NoteContext:
    nearness, card, vectors = Nearness(context.vault, context.snapshot), find_note(context, name), note_vectors(context)
    own = nearness.vectors([card.file.id]).get(card.file.id) if card else None
    name = name_of(context, card.file.place) if card else name
    result = NoteContext(note=name, index_stale=nearness.is_stale(), index=context.index_state())
    if card is None or vectors is None or own is None:
        return result
    graph, centre = note_graph(context, with_maps=True), mean_of(own)
    scores = {note: score for note, score in vectors.nearest(centre, limit + 1).items() if note != card.file.id}
    files = list(filter(None, map(context.file, scores)))[:limit]
    linked = graph.linked_with(card.file.id) if card.file.id in graph.cards else []
    passages = context.vault.store.contents.passages_of([card.file, *files])
    neighbours = []
    for file in files:
        if best := nearness.nearest_passage(file.id, passages[file.id], centre, passages[card.file.id]):
            citation = line_span(best.start, best.end), file.action.hex()
            path = name_of(context, file.place)
            neighbours.append(Neighbour(path, scores[file.id], best.text, *citation, file.id in linked))
    result.semantic_ready = True
    result.neighbors = fitting(neighbours, context.settings.max_answer_bytes - 1000)
    return result
