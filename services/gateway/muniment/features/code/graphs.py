"""Keep the graph that is walked in step with the vault, for each set of folders that a caller may not see."""

import math
import threading
import time
from collections.abc import Mapping

import numpy as np

from muniment.engine.context import Caller, Context
from muniment.engine.vault import Vault
from muniment.features.code.walk import CodeGraph, Files
from muniment.graph.catalog import File
from muniment.graph.numbering import NO_NUMBERS, Numbers
from muniment.graph.vault.edge_table import EdgeLoader
from muniment.ingest.code.catalog import is_test_path
from muniment.shared.links import Place

_REST_PER_BUILD = 20
_NOWHERE = Place("", "")

Hidden = tuple[str, ...]


class CodeGraphs:
    """A part of the vault."""

    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self._loader = EdgeLoader(vault.store.schema)
        self._lock = threading.Lock()
        self._resting_until = 0.0
        self._places: dict[Hidden, _Places] = {}
        self._graphs: dict[Hidden, tuple[int, CodeGraph]] = {}
        """Each with the vault's revision when it was made."""

    def seen_by(self, caller: Caller) -> CodeGraph:
        revision, graph = self._graphs.get(caller.excluded_folders, (-1, None))
        # During an index every commit changes the edges, and answers already say that they may be incomplete.
        may_lag = not self._vault.indexer.is_ready and time.monotonic() < self._resting_until
        if graph and (may_lag or revision == self._vault.revision):
            return graph
        with self._lock:
            start, self._resting_until = time.monotonic(), math.inf
            try:
                return self._current(caller)
            finally:
                self._resting_until = start + (time.monotonic() - start) * _REST_PER_BUILD

    def _current(self, caller: Caller) -> CodeGraph:
        hidden, revision = caller.excluded_folders, self._vault.revision
        if hidden not in self._graphs or self._graphs[hidden][0] != revision:
            table = self._loader.load()
            files = self._places.setdefault(hidden, _Places(caller)).of(table.files.ids, self._vault.catalog)
            self._graphs[hidden] = revision, CodeGraph(table, files)
        return self._graphs[hidden][1]


class _Places:
    """A file's id is a hash of its place, so each is looked up once."""

    def __init__(self, caller: Caller) -> None:
        self._caller = caller
        self._places: list[Place] = []
        self._unknown: list[int] = []
        """The numbers of the files that the catalog does not have yet. They count as hidden."""
        self._by_place: list[int] = []
        self._files = Files(np.zeros(0, bool), np.zeros(0, bool), NO_NUMBERS)

    def of(self, ids: Numbers, catalog: Mapping[int, File]) -> Files:
        new = range(len(self._places), len(ids))
        found = {number: file.place for number in (*self._unknown, *new) if (file := catalog.get(int(ids[number])))}
        if not (new or found):
            return self._files
        self._unknown = [number for number in (*self._unknown, *new) if number not in found]
        self._places += [_NOWHERE] * len(new)
        is_visible, is_of_tests = (np.pad(flags, (0, len(new))) for flags in self._files[:2])
        for number, place in found.items():
            self._places[number] = place
            is_visible[number], is_of_tests[number] = self._caller.sees(place), is_test_path(place.path)
        self._by_place = sorted([*self._by_place, *new], key=self._places.__getitem__)
        self._files = Files(is_visible, is_of_tests, np.argsort(self._by_place))
        return self._files


def code_graph(context: Context) -> CodeGraph:
    return context.vault.part(CodeGraphs).seen_by(context.caller)
