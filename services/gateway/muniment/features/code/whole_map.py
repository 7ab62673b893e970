"""Every symbol and edge that a caller may see, in order, and their digest.

The digest is the BLAKE3 of UTF-8 lines, each ended by a newline: every symbol id, sorted, and then every distinct edge
as `from`, `predicate` and `to` joined by tabs, sorted by those three.

Edges far outnumber nodes, so they are sorted as numbers: each of their parts is its place in a sorted list of texts.
"""

from collections.abc import Iterator
from itertools import chain, compress
from operator import itemgetter

import numpy as np
from blake3 import blake3

from muniment.engine.snapshot import Snapshot
from muniment.features.code.nodes import all_nodes
from muniment.graph.numbering import positions_in
from muniment.graph.vault.edge_arrays import code_edges, note_edges
from muniment.shared.links import Predicate

_PREDICATES = sorted(set(Predicate) - {Predicate.LINKS_TO, Predicate.RELATES}, key=lambda predicate: predicate.label)
_LABELS = np.array([predicate.label for predicate in _PREDICATES], object)
_LABEL_OF = np.zeros(max(Predicate) + 1, np.int64)
_LABEL_OF[_PREDICATES] = range(len(_PREDICATES))
_EDGES_AT_ONCE = 2000


class WholeMap:
    def __init__(self, snapshot: Snapshot, source_id: str) -> None:
        store = snapshot.store
        with store.schema.snapshot():
            tip = store.log.tip()
            nodes = sorted(((node.uri, node) for node in all_nodes(snapshot).values()), key=itemgetter(0))
            stored = np.concatenate([code_edges(store.schema), note_edges(store.schema, _PREDICATES)])
        sources, predicates, targets = stored["source"], stored["predicate"], stored["target"]
        is_chosen = [source_id in ("", node.file.place.source) for _, node in nodes]
        self.tip = tip.action.hash if tip else b""
        self.symbols = [(uri, node) for uri, node in compress(nodes, is_chosen) if node.symbol]
        self._uris = np.array([uri for uri, _ in nodes], object)

        ids = np.array([node.id for _, node in nodes], np.int64)
        by_id = np.argsort(ids)
        sources, targets = (positions_in(ids[by_id], ends) for ends in (sources, targets))
        is_seen = (sources >= 0) & (targets >= 0)
        parts = by_id[sources[is_seen]], _LABEL_OF[predicates[is_seen]], by_id[targets[is_seen]]
        self._shape = len(nodes) + 1, len(_LABELS), len(nodes) + 1
        edges = np.sort(np.ravel_multi_index(parts, self._shape)[np.array(is_chosen, bool)[parts[0]]])
        self._edges = edges[np.diff(edges, prepend=-1) > 0]
        self.edge_count = len(self._edges)
        self.digest = self._digest()

    def edges_from(self, first: int) -> Iterator[tuple[str, str, str]]:
        """Each one's `from`, `predicate` and `to`."""
        return chain.from_iterable(self._batches(first))

    def _batches(self, first: int) -> Iterator[Iterator[tuple[str, str, str]]]:
        for start in range(first, self.edge_count, _EDGES_AT_ONCE):
            sources, labels, targets = np.unravel_index(self._edges[start : start + _EDGES_AT_ONCE], self._shape)
            yield zip(self._uris[sources].tolist(), _LABELS[labels].tolist(), self._uris[targets].tolist(), strict=True)

    def _digest(self) -> bytes:
        hasher = blake3("".join(f"{uri}\n" for uri, _ in self.symbols).encode())
        for batch in self._batches(0):
            hasher.update("\n".join(map("\t".join, batch)).encode() + b"\n")
        return hasher.digest()
