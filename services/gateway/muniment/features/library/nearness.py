"""What is near in meaning to something already indexed. This reads stored vectors and runs no model."""

import heapq
from collections.abc import Collection

import numpy as np

from muniment.embed.choice import is_default_embedder
from muniment.embed.formats import Vectors, unit
from muniment.engine.snapshot import Snapshot
from muniment.engine.vault import Vault
from muniment.features.library.documents import Corpus, Document
from muniment.features.library.library import PassageRef, View
from muniment.features.library.loading import open_library
from muniment.features.library.vector_index import SHORTLIST, VectorIndex

# Of passages from Wikipedia, 9 in 10 pairs from one article come this close, and under 1 in 100 from two.
DEFAULT_RELATED_COSINE = 0.775
# For any other model: this share of the way from the vault's average pair to identical texts.
RELATED_SHARE = 0.3
SHORTLIST_OF_LATER_CORPORA = 50


class Nearness:
    """For one caller, who is shown nothing from hidden folders."""

    def __init__(self, vault: Vault, snapshot: Snapshot) -> None:
        self._vault = vault
        self._snapshot = snapshot
        self._index = vault.service(VectorIndex)

    @property
    def is_ready(self) -> bool:
        """Whether there are vectors to compare, if not yet for every file."""
        return not (self._index.is_empty or self._index.is_of_another_model)

    def is_stale(self, corpus: Corpus = Corpus.NOTES) -> bool:
        pending = self._index.pending(corpus)
        return self._index.is_of_another_model or any(self._snapshot.file(each.id) for each in pending)

    @property
    def related_cosine(self) -> float:
        """Two texts with at least this cosine are likely to share a subject."""
        if is_default_embedder(self._vault.settings):
            return DEFAULT_RELATED_COSINE
        average = self._index.average_cosine
        return average + RELATED_SHARE * (1 - average)

    def vectors(self, files: Collection[int]) -> dict[int, Vectors]:
        """For each file that has them, a unit vector for each of its passages, in order."""
        return self._index.of_files([id for id in files if self._snapshot.file(id)])

    def nearest(self, file: int, corpus: Corpus, limit: int, symbol_key: str = "") -> dict[PassageRef, float]:
        """The passages in a corpus that are nearest to a file, or to one of its symbols, with their cosines.

        They come best first, and none is from that file.
        """
        if not self.is_ready:
            return {}
        library = open_library(self._vault, self._snapshot)
        document, rows = library.document(file), self.vectors([file]).get(file)
        if document is None or rows is None or len(rows) != len(document.passages):
            return {}
        positions = _positions_of(document, symbol_key)
        if not positions:
            return {}
        view = library.view([corpus])
        found = nearest_refs(self._index, view, unit(np.mean(rows[positions], axis=0)), limit + len(rows))
        return dict([(ref, cosine) for ref, cosine in found.items() if ref.document.id != file][:limit])


def nearest_refs(index: VectorIndex, view: View, vector: Vectors, limit: int) -> dict[PassageRef, float]:
    """The cosines of the nearest passages in the view, best first. Its first corpus is searched most thoroughly."""
    cosines: dict[tuple[int, int], float] = {}
    files = view.ids()
    for number, corpus in enumerate(view.corpora):
        cosines |= index.nearest(corpus, vector, files, SHORTLIST_OF_LATER_CORPORA if number else SHORTLIST)
    nearest = heapq.nlargest(limit, cosines, cosines.__getitem__)
    view.open(filter(None, (view.document(file) for file, _ in nearest)))
    return {
        PassageRef(document, position): cosines[file, position]
        for file, position in nearest
        if (document := view.document(file)) and position < len(document.passages)
    }


def _positions_of(document: Document, symbol_key: str) -> list[int]:
    return [
        position
        for position, passage in enumerate(document.passages)
        if symbol_key in ("", passage.symbol_key, *(symbol.key for symbol in document.definitions.get(position, ())))
    ]
