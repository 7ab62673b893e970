"""A vault's vectors: which files have them, which still lack them, and the passages nearest to a vector."""

import threading
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from muniment.embed.formats import Vectors
from muniment.engine.vault import Vault
from muniment.features.library.documents import Corpus
from muniment.features.library.models import Models
from muniment.features.library.summaries import Detail
from muniment.graph.catalog import File
from muniment.graph.sketching import Sketcher, space_around
from muniment.graph.vectors import Sketch, Sketches
from muniment.ingest.readers import READER_VERSION

CORPUS_NUMBERS = {Corpus.NOTES: 1, Corpus.CODE: 2, Corpus.TEXT: 3}
CORPORA = {number: corpus for corpus, number in CORPUS_NUMBERS.items()}
# This many of the nearest sketches are scored again by their vectors.
SHORTLIST = 200
OTHER_MODEL = "The vectors are another model's. Run `muniment store rebuild`."


class Embedded(NamedTuple):
    """One passage, or the run that starts with it, ready to be sketched."""

    file: int
    position: int
    vector_id: bytes
    vector: Vectors


class VectorIndex:
    """Whoever changes it holds `writing`."""

    def __init__(self, vault: Vault) -> None:
        self._models = vault.shared.service(Models)
        self.sketches = Sketches(vault.store.schema, vault.store.keys)
        self.writing = threading.RLock()
        self._version = 0
        self._snapshot = vault.snapshot
        self._vault = vault
        self._lock = threading.Lock()
        self._pending: set[int] = set()
        self._lacking: frozenset[int] | None = None
        self._summarised: dict[int, Detail] = {}
        self._summarised_notes: set[int] = set()
        self._sketchers: dict[int, Sketcher] = {}
        self._stamps: dict[int, int] = {}
        self._removed: set[int] = set()
        self._reload()

    @property
    def version(self) -> int:
        """Grows whenever a file's vectors change, or go out of date."""
        with self._current():
            return self._version

    @property
    def is_of_another_model(self) -> bool:
        return any(sketcher.space.model != self._models.embedder_identity for sketcher in self._sketchers.values())

    @property
    def is_empty(self) -> bool:
        return not self._sketchers

    @property
    def is_summarised(self) -> bool:
        """Whether any file has summaries in place of a vector for each passage."""
        return bool(self._summarised)

    @property
    def summarises_notes(self) -> bool:
        return bool(self._summarised_notes)

    @property
    def average_cosine(self) -> float:
        """Of two passages at random. That is the squared length of their centre."""
        return min((float(each.centre @ each.centre) for each in self._sketchers.values()), default=0)

    def lacking(self) -> frozenset[int]:
        """The ids of the files that have no current vectors."""
        with self._current():
            if self._lacking is None:
                self._lacking = frozenset(self._pending)
            return self._lacking

    def detail_of(self, file: int) -> Detail:
        return self._summarised.get(file, Detail.PASSAGE)

    def nearest(
        self, corpus: Corpus, vector: Vectors, files: Collection[int] | None = None, shortlist: int = SHORTLIST
    ) -> dict[tuple[int, int], float]:
        """The cosines of the nearest vectors, by file and the position of the first passage that each stands for."""
        number = CORPUS_NUMBERS.get(corpus, 0)
        if (sketcher := self._sketchers.get(number)) is None or len(sketcher.centre) != len(vector):
            return {}
        found = self.sketches.nearest(number, sketcher.sketch(vector[None])[0], shortlist, files)
        cosines = np.einsum("nd,d->n", found.matrix, vector).tolist() if found.passages else []
        with self._current():
            return {
                at: cosine for at, cosine in zip(found.passages, cosines, strict=True) if at[0] not in self._pending
            }

    def of_files(self, files: Collection[int]) -> dict[int, Vectors]:
        """A row for each vector, in order. Files whose vectors are not current are left out."""
        found = self.sketches.of_files([] if self.is_of_another_model else set(files) - self.lacking())
        rows: dict[int, list[int]] = {}
        for row in sorted(range(len(found.passages)), key=found.passages.__getitem__):
            rows.setdefault(found.passages[row][0], []).append(row)
        return {file: found.matrix[of_file] for file, of_file in rows.items()}

    def store(
        self, corpus: int, files: Sequence[File], detail: Detail, embedded: Sequence[Embedded], model: str
    ) -> None:
        """`model` is the identity of what made the vectors."""
        bits = self._sketch(corpus, model, np.array([each.vector for each in embedded])) if embedded else []
        sketches = [Sketch(each.file, each.position, each.vector_id, b) for each, b in zip(embedded, bits, strict=True)]
        stamps = {file.id: self._stamp(file) ^ detail for file in files}
        self.sketches.replace(corpus, stamps, sketches)
        self._stamps |= stamps
        self._review(stamps)

    def drop_removed(self) -> None:
        with self._current():
            removed = list(self._removed)
        if removed:
            self.sketches.remove(removed)
            for id in removed:
                del self._stamps[id]
            self._review(removed)

    def outgrows_centre(self, corpus: int, more: int) -> bool:
        """A centre taken from a few passages serves only while the shortlist holds them all."""
        sketcher = self._sketchers.get(corpus)
        return bool(sketcher and sketcher.space.centred_on < SHORTLIST < self.sketches.count(corpus) + more)

    def clear(self, corpora: Collection[int] = CORPUS_NUMBERS.values()) -> None:
        """Have these corpora sketched again. Their sealed vectors stay, so that costs no embedding."""
        for corpus in corpora:
            self.sketches.clear(corpus)
        self._reload()

    def _sketch(self, corpus: int, model: str, vectors: Vectors) -> list[str]:
        if corpus not in self._sketchers:
            space = space_around(model, vectors)
            self.sketches.add_space(corpus, space)
            self._sketchers = self._sketchers | {
                corpus: Sketcher(self._vault.store.keys, self._vault.id, corpus, space)
            }
        return self._sketchers[corpus].sketch(vectors)

    def _reload(self) -> None:
        keys, spaces = self._vault.store.keys, self.sketches.spaces()
        self._sketchers = {corpus: Sketcher(keys, self._vault.id, corpus, space) for corpus, space in spaces.items()}
        self._stamps = self.sketches.stamps()
        self._review({*self._stamps, *self._removed, *(file.id for file in self._vault.snapshot.files())})

    @contextmanager
    def _current(self) -> Iterator[None]:
        """Hold the lists of pending and removed files, as of the latest snapshot."""
        with self._lock:
            earlier, self._snapshot = self._snapshot, self._vault.snapshot
            if changed := self._snapshot.changes_since(earlier).files:
                self._compare(changed)
            yield

    def _review(self, ids: Collection[int]) -> None:
        with self._current():
            self._compare(ids)

    def _compare(self, ids: Collection[int]) -> None:
        """Compare these files, as the snapshot has them, with what is stored."""
        for id in ids:
            file = self._snapshot.file(id)
            detail = self._stamps[id] ^ self._stamp(file) if file and id in self._stamps else None
            is_current = detail is not None and 0 <= detail < len(Detail)
            self._summarised.pop(id, None)
            if is_current and detail:
                self._summarised[id] = Detail(detail)
            _keep_if(self._pending, id, file and not is_current)
            _keep_if(self._summarised_notes, id, file and file.version.is_note and id in self._summarised)
            _keep_if(self._removed, id, file is None and id in self._stamps)
        self._version, self._lacking = self._version + 1, None

    def _stamp(self, file: File) -> int:
        """Of its content. A stored one differs from this in its lowest bits, by the number of its detail."""
        return self._vault.store.keys.id(f"{file.version.content_hash.hex()} {file.version.reader} {READER_VERSION}")


def _keep_if(ids: set[int], id: int, condition: object) -> None:
    if condition:
        ids.add(id)
    else:
        ids.discard(id)
