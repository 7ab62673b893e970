"""What is near in meaning to something already indexed. This reads stored vectors and runs no model."""

import heapq
from collections.abc import Collection, Sequence
from typing import NamedTuple

from muniment.embed.choice import is_default_embedder
from muniment.embed.formats import Vectors, unit
from muniment.engine.snapshot import Snapshot
from muniment.engine.vault import Vault
from muniment.features.library.documents import Corpus, Document, corpus_of
from muniment.features.library.loading import open_library
from muniment.features.library.summaries import Detail, most_alike
from muniment.features.library.vector_index import SHORTLIST, VectorIndex
from muniment.features.library.views import PassageRef, View
from muniment.shared.outline import Passage

# Of passages from Wikipedia, 9 in 10 pairs from one article come this close, and under 1 in 100 from two.
DEFAULT_RELATED_COSINE = 0.775
# Summaries are more alike than passages are. The same holds of theirs from here.
DEFAULT_RELATED_COSINE_OF_SUMMARIES = 0.8
# For any other model: this share of the way from the vault's average pair to identical texts.
RELATED_SHARE = 0.3
SHORTLIST_OF_LATER_CORPORA = 50


class Near(NamedTuple):
    """The passages that one vector stands for, and its cosine."""

    document: Document
    positions: range
    cosine: float
    is_summary: bool = False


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
        lacking = (file.version for file in map(self._snapshot.file, self._index.lacking()) if file)
        return self._index.is_of_another_model or corpus in (corpus_of(v.is_note, v.symbol_count) for v in lacking)

    @property
    def related_cosine(self) -> float:
        """Two texts with at least this cosine are likely to share a subject."""
        if is_default_embedder(self._vault.settings):
            return DEFAULT_RELATED_COSINE_OF_SUMMARIES if self._index.summarises_notes else DEFAULT_RELATED_COSINE
        average = self._index.average_cosine
        return average + RELATED_SHARE * (1 - average)

    def vectors(self, files: Collection[int]) -> dict[int, Vectors]:
        """For each file that has them, a unit vector for each of its passages or summaries, in order."""
        return self._index.of_files([id for id in files if self._snapshot.file(id)])

    def nearest_passage(
        self, file: int, passages: Sequence[Passage], vector: Vectors, like: Sequence[Passage]
    ) -> Passage | None:
        """Of a file's passages, to the vector of those that it should be `like`. None if it has no current vectors."""
        rows, spans = self.vectors([file]).get(file), self._index.detail_of(file).spans(len(passages))
        if rows is None or len(rows) != len(spans):
            return None
        return passages[most_alike(passages, spans[int((rows @ vector).argmax())], like)]

    def nearest(self, file: int, corpus: Corpus, limit: int, symbol_key: str = "") -> dict[PassageRef, float]:
        """The passages in a corpus that are nearest to a file, or to one of its symbols, with their cosines.

        They come best first, and none is from that file.
        """
        if not self.is_ready:
            return {}
        library = open_library(self._vault, self._snapshot)
        document, rows = library.document(file), self.vectors([file]).get(file)
        if document is None or rows is None:
            return {}
        positions = _positions_of(document, symbol_key)
        spans = self._index.detail_of(file).spans(len(document.passages))
        if not positions or len(rows) != len(spans):
            return {}
        vector = unit(rows[[any(position in span for position in positions) for span in spans]].mean(axis=0))
        view, like = library.view([corpus]), [document.passages[position] for position in positions]
        found = [each for each in nearest_in(self._index, view, vector, limit + len(rows)) if each.document.id != file]
        opened = view.open(each.document for each in found[:limit])
        return {
            PassageRef(each.document, most_alike(each.document.passages, each.positions, like)): each.cosine
            for each in found[:limit]
            if each.document in opened
        }


def nearest_in(index: VectorIndex, view: View, vector: Vectors, limit: int) -> list[Near]:
    """Best first, and not yet opened. The view's first corpus is searched most thoroughly."""
    cosines: dict[tuple[int, int], float] = {}
    files = view.ids()
    for number, corpus in enumerate(view.corpora):
        cosines |= index.nearest(corpus, vector, files, SHORTLIST_OF_LATER_CORPORA if number else SHORTLIST)
    found = []
    for file, position in heapq.nlargest(limit, cosines, cosines.__getitem__):
        document, detail = view.document(file), index.detail_of(file)
        if document and (span := detail.span_from(position, document.passage_count)):
            found.append(Near(document, span, cosines[file, position], detail is not Detail.PASSAGE))
    return found


def _positions_of(document: Document, symbol_key: str) -> list[int]:
    return [
        position
        for position, passage in enumerate(document.passages)
        if symbol_key in ("", passage.symbol_key, *(symbol.key for symbol in document.definitions.get(position, ())))
    ]
