"""The graph that is walked, as a view. It holds no edge that starts in a hidden folder."""

from typing import NamedTuple

import numpy as np

from muniment.engine.context import Context
from muniment.engine.snapshot import Changes, Snapshot
from muniment.engine.views import incremental_view, kept
from muniment.features.code.walk import CodeGraph, Files
from muniment.graph.numbering import NO_NUMBERS, Numbers
from muniment.graph.vault.edge_table import EdgeTable
from muniment.ingest.code.catalog import is_test_path
from muniment.shared.links import Place

_NOWHERE = Place("", "")


class _Places:
    """A file's id is a hash of its place, so each is looked up once."""

    def __init__(self) -> None:
        self._places: list[Place] = []
        self._unknown: list[int] = []
        """The numbers of the files that are hidden, or that the snapshot does not have yet."""
        self._by_place: list[int] = []
        self._files = Files(np.zeros(0, bool), np.zeros(0, bool), NO_NUMBERS, [])

    def of(self, ids: Numbers, snapshot: Snapshot) -> Files:
        new = range(len(self._places), len(ids))
        found = {number: file.place for number in (*self._unknown, *new) if (file := snapshot.file(int(ids[number])))}
        if not (new or found):
            return self._files
        self._unknown = [number for number in (*self._unknown, *new) if number not in found]
        self._places += [_NOWHERE] * len(new)
        is_visible, is_of_tests = (np.pad(flags, (0, len(new))) for flags in self._files[:2])
        for number, place in found.items():
            self._places[number] = place
            is_visible[number], is_of_tests[number] = True, is_test_path(place.path)
        self._by_place = sorted([*self._by_place, *new], key=self._places.__getitem__)
        self._files = Files(is_visible, is_of_tests, np.argsort(self._by_place), self._places.copy())
        return self._files


class _Loaded(NamedTuple):
    table: EdgeTable
    places: _Places
    graph: CodeGraph


@kept
@incremental_view
def loaded_graph(snapshot: Snapshot, changes: Changes, previous: _Loaded | None) -> _Loaded:
    table, places = previous[:2] if previous else (EdgeTable(), _Places())
    table = table.reloading(snapshot.store, list(changes.relinked.union(changes.files)))
    entered, routed = snapshot.store.edges.entry_points.symbols()
    return _Loaded(table, places, CodeGraph(table, places.of(table.files.ids, snapshot), entered, routed))


def code_graph(context: Context) -> CodeGraph:
    return loaded_graph(context.snapshot).graph
