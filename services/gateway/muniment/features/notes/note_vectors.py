"""How near notes are in meaning, from one unit vector for each."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from muniment.embed.formats import Vectors, unit
from muniment.engine.context import Context
from muniment.engine.snapshot import Changes, Snapshot
from muniment.engine.vault import Vault
from muniment.engine.views import incremental_view
from muniment.features.library.nearness import Nearness
from muniment.features.library.vector_index import VectorIndex
from muniment.features.notes.note_graph import NoteGraph, note_graphs
from muniment.shared.batches import batched

_CLUSTERING_ROUNDS = 12
_OPENED_AT_ONCE = 500


class NoteVectors:
    def __init__(self, notes: Sequence[int], vectors: Vectors, related_above: float) -> None:
        """`related_above` is the cosine beyond which the model's texts tend to share a subject."""
        self._notes = notes
        self._vectors = vectors
        self._rows = {note: row for row, note in enumerate(notes)}
        self._related_above = related_above

    def __contains__(self, note: int) -> bool:
        return note in self._rows

    def vector(self, note: int) -> Vectors:
        vector: Vectors = self._vectors[self._rows[note]]
        return vector

    def nearest(self, vector: Vectors, count: int) -> dict[int, float]:
        """Notes with their cosines, best first."""
        return self._best(self._vectors @ vector, count)

    def related(self, notes: Sequence[int], count: int) -> dict[int, dict[int, float]]:
        """For each of the notes that has a vector, the nearest others that are near enough to stand for a link."""
        known = [note for note in notes if note in self]
        related = {}
        for note, cosines in zip(
            known, self._vectors[[self._rows[note] for note in known]] @ self._vectors.T, strict=True
        ):
            cosines[self._rows[note]] = -1
            related[note] = {to: near for to, near in self._best(cosines, count).items() if near >= self._related_above}
        return related

    def _best(self, cosines: Vectors, count: int) -> dict[int, float]:
        rows = np.argpartition(-cosines, min(count, len(cosines) - 1))[:count]
        return {
            self._notes[row]: round(float(cosines[row]), 3)
            for row in sorted(rows, key=lambda row: (-cosines[row], row))
        }

    def towards(self, goal: int, notes: Sequence[int]) -> list[int]:
        """Those of the notes that have a vector, the nearest to the goal first."""
        known = [note for note in notes if note in self]
        cosines = self._vectors[[self._rows[note] for note in known]] @ self.vector(goal)
        return [known[position] for position in np.argsort(-cosines, kind="stable")]

    def clusters(self, count: int) -> list[list[int]]:
        """Spherical k-means with a fixed seed. Each cluster lists its most typical note first."""
        # What all notes share, such as their language, would hide what sets them apart.
        vectors = unit(self._vectors - self._vectors.mean(axis=0))
        count = min(count, len(vectors))
        centres = _spread_out(vectors, count)
        for _ in range(_CLUSTERING_ROUNDS):
            membership = np.eye(count, dtype=np.float32)[(vectors @ centres.T).argmax(axis=1)]
            centres = unit(membership.T @ vectors)
        cosines = vectors @ centres.T
        assigned = cosines.argmax(axis=1)
        clusters: list[list[int]] = [[] for _ in range(count)]
        for row in np.argsort(-cosines.max(axis=1), kind="stable"):
            clusters[assigned[row]].append(self._notes[row])
        return [cluster for cluster in clusters if cluster]


class _Built(NamedTuple):
    made_from: tuple[NoteGraph, int]
    means: dict[bytes, Vectors]
    """By each note's receipt, so that its passages are opened once."""
    vectors: NoteVectors | None


@incremental_view
def _built(snapshot: Snapshot, _: Changes, previous: _Built | None, vault: Vault, version: int) -> _Built:
    graph, nearness = note_graphs(snapshot).without_maps, Nearness(vault, snapshot)
    if previous and previous.made_from == (graph, version):
        return previous
    if not nearness.is_ready:
        return _Built((graph, version), {}, None)
    known = previous.means if previous else {}
    receipts = {note: card.file.action for note, card in graph.cards.items()}
    means = {receipt: known[receipt] for receipt in receipts.values() if receipt in known}
    for batch in batched([note for note, receipt in receipts.items() if receipt not in means], _OPENED_AT_ONCE):
        means |= {receipts[note]: mean_of(rows) for note, rows in nearness.vectors(batch).items()}
    rows = {note: means[receipt] for note, receipt in receipts.items() if receipt in means}
    vectors = NoteVectors(list(rows), np.array(list(rows.values())), nearness.related_cosine) if rows else None
    return _Built((graph, version), means, vectors)


def note_vectors(context: Context) -> NoteVectors | None:
    """Of the notes that the caller sees, maps aside. None until some have vectors."""
    return _built(context.snapshot, context.vault, context.vault.service(VectorIndex).version).vectors


def mean_of(passages: Vectors) -> Vectors:
    return unit(passages.sum(axis=0))


def _spread_out(vectors: Vectors, count: int) -> Vectors:
    """First centres as k-means++ picks them: of a few drawn far from those so far, the one that serves best."""
    random = np.random.default_rng(0)
    distances = np.full(len(vectors), 2.0)
    rows = []
    for _ in range(count):
        drawn = random.choice(len(vectors), 5, p=distances / distances.sum())
        outcomes = np.minimum(distances, np.maximum(1 - vectors[drawn] @ vectors.T, 1e-6))
        best = outcomes.sum(axis=1).argmin()
        rows.append(drawn[best])
        distances = outcomes[best]
    return vectors[rows]
