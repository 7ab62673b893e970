"""The shortest chain between two notes: by links if there is one, and else by links and nearness of meaning."""

from collections.abc import Callable, Mapping
from itertools import pairwise

from muniment.engine.context import Context
from muniment.engine.naming import name_of
from muniment.features.notes.note_graph import NoteGraph, find_note, note_graph
from muniment.features.notes.note_vectors import NoteVectors, note_vectors
from muniment.features.notes.schemas import Hop, NotePath

_NEIGHBOURS = 3
_BEAM = 64

Leaps = Mapping[int, Mapping[int, float]]
"""For some notes, those related in meaning, with their cosines."""


def path_between(context: Context, start_name: str, goal_name: str, max_hops: int) -> NotePath:
    result = NotePath(start=start_name, to=goal_name, max_hops=max_hops, index=context.index_state())
    start, goal = find_note(context, start_name), find_note(context, goal_name)
    if start is None or goal is None:
        result.note = "The index is not ready, and does not hold both notes yet."
        return result
    result.start, result.to = (name_of(context, card.file.place) for card in (start, goal))
    graph = note_graph(context, with_maps=start.is_map or goal.is_map)
    vectors = note_vectors(context)
    result.semantic_ready = vectors is not None
    search = _Search(graph, start.file.id, goal.file.id)
    chain = search.run(max_hops, lambda _: {})
    if not chain and vectors and goal.file.id in vectors:
        chain = search.run(max_hops, _leaps_towards(vectors, goal.file.id))
    result.found, result.searched = bool(chain), len(search.came_from)
    result.nodes = [name_of(context, graph.cards[note].file.place) for note in chain]
    result.hops = [_hop(context, graph, vectors, *pair) for pair in pairwise(chain)]
    if not chain:
        tried = "links and the likeliest steps by meaning" if vectors else "links alone, as there are no vectors"
        result.note = f"No chain of up to {max_hops} hops was found through {tried}."
    elif any(hop.kind == "semantic" for hop in result.hops):
        result.note = "A semantic hop is inferred from similar wording; nobody linked those notes."
    return result


class _Search:
    def __init__(self, graph: NoteGraph, start: int, goal: int) -> None:
        self._graph, self._start, self._goal = graph, start, goal
        self.came_from: dict[int, int] = {}

    def run(self, max_hops: int, leaps_from: Callable[[list[int]], Leaps]) -> list[int]:
        """Breadth first, following links both ways. Empty if the goal is not reached."""
        came_from = self.came_from = {self._start: self._start}
        outgoing, incoming = self._graph.outgoing, self._graph.incoming
        frontier = [self._start] if self._start in self._graph.cards else []
        for _ in range(max_hops):
            if self._goal in came_from:
                break
            leaps, known = leaps_from(frontier), len(came_from)
            for note in frontier:
                for linked in outgoing[note] + incoming[note]:
                    came_from.setdefault(linked, note)
            for note, related in leaps.items():
                for near in related:
                    came_from.setdefault(near, note)
            frontier = list(came_from)[known:]
        chain = [self._goal] if self._goal in came_from and self._goal in self._graph.cards else []
        while chain and chain[0] != self._start:
            chain.insert(0, came_from[chain[0]])
        return chain


def _leaps_towards(vectors: NoteVectors, goal: int) -> Callable[[list[int]], Leaps]:
    """Comparing every note with every other is too slow, so only those nearest to the goal may leap."""
    beside_goal = vectors.related([goal], _NEIGHBOURS)[goal]

    def leaps_from(frontier: list[int]) -> Leaps:
        leaps = vectors.related(vectors.towards(goal, frontier)[:_BEAM], _NEIGHBOURS)
        return leaps | {note: {goal: beside_goal[note]} for note in frontier if note in beside_goal}

    return leaps_from


def _hop(context: Context, graph: NoteGraph, vectors: NoteVectors | None, source: int, target: int) -> Hop:
    paths = name_of(context, graph.cards[source].file.place), name_of(context, graph.cards[target].file.place)
    if vectors and target not in graph.linked_with(source):
        return Hop(*paths, "semantic", round(float(vectors.vector(source) @ vectors.vector(target)), 3))
    is_reversed = target not in graph.outgoing[source]
    holder = graph.cards[target if is_reversed else source]
    return Hop(*paths, "link", provenance_anchor=holder.file.action.hex(), reversed=is_reversed)
