"""The stage that builds missing vectors: notes first, then source, then other text, and tests last."""

import threading
import time
from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from itertools import islice

from muniment.embed.formats import Vectors
from muniment.engine.background import Report
from muniment.engine.vault import Vault
from muniment.features.library.models import Models
from muniment.features.library.summaries import embedded_texts
from muniment.features.library.vector_index import CORPORA, OTHER_MODEL, SHORTLIST, Embedded, VectorIndex
from muniment.features.library.vector_plan import Planner, Work
from muniment.graph.catalog import File
from muniment.graph.vectors import VectorCache
from muniment.shared.batches import batched
from muniment.shared.errors import BadInput, Unavailable
from muniment.shared.outline import Passage

FILES_AT_ONCE = 20
TEXTS_AT_ONCE = 32
# After this long, a served vault rests for as long as it works, and so leaves half of the machine free.
BURST_SECONDS = 20.0
LONGEST_REST_SECONDS = 10.0
FIRST_RETRY_SECONDS = 5.0
LONGEST_RETRY_SECONDS = 3600.0
LONGEST_SERVICE_RETRY_SECONDS = 15.0


class _Stopped(Exception):
    """Nobody wants the vectors any more."""


class _PlanAgain(Exception):
    """The work in hand is of no use as it is."""


class Builder:
    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self._index = vault.service(VectorIndex)
        self._models = vault.shared.service(Models)
        self._planner = Planner(vault)
        self._seconds_worked = 0.0
        self._cache = VectorCache(vault.store.schema, vault.store.keys)
        self._retry: threading.Timer | None = None
        self._retry_seconds = FIRST_RETRY_SECONDS

    def run(self, report: Report) -> None:
        try:
            self._build(report)
            self._retry_seconds = FIRST_RETRY_SECONDS
        except _Stopped:
            pass
        except Unavailable as error:
            self._retry_later()
            raise Unavailable(f"{error} Keyword search works meanwhile.") from error

    def close(self) -> None:
        if self._retry:
            self._retry.cancel()

    def _build(self, report: Report) -> None:
        index, closing = self._index, self._vault.closing
        self._require_same_model()
        total, self._seconds_worked = len(index.lacking()), 0
        # A vault that is served needs its models for questions, and one that is new should have them for later.
        needs_models = self._vault.is_served or (total and index.is_empty)
        if needs_models:
            self._models.embedder.start(), self._models.reranker.start(), self._models.reader.start()
        corpora = set[int]()
        while plan := self._planner.work():
            corpora.update(work.corpus for work in plan)
            total = max(total, left := sum(len(work.files) for work in plan))
            report(total - left, total)
            with suppress(_PlanAgain):
                for work in plan:
                    for count in self._carry_out(work):
                        report(total - (left := left - count), total)
        with index.writing:
            index.drop_removed()
        if total >= SHORTLIST:
            index.sketches.analyze()
        if needs_models:
            self._models.embedder.wait(closing), self._models.reranker.wait(closing)
            with suppress(Unavailable):  # Vectors are complete without it, and each answer that lacks it says so.
                self._models.reader.wait(closing)
        self._require_same_model()
        for corpus in corpora:
            self._add_hnsw_if_large(corpus)

    def _carry_out(self, work: Work) -> Iterator[int]:
        """Yields how many more files are done."""
        waiting = deque(work.files)
        while count := len(waiting):
            started = time.monotonic()
            with self._index.writing:
                self._embed_some(work, waiting)
            yield count - len(waiting)
            self._rest_after(time.monotonic() - started)

    def _embed_some(self, work: Work, waiting: deque[int]) -> None:
        """Enough files to give a corpus its centre."""
        model = self._models.embedder_identity
        self._require_same_model()
        files: list[File] = []
        texts: dict[tuple[int, int], str] = {}
        for file, passages in self._opened(waiting):
            of_file = embedded_texts(passages, file.place.path, CORPORA[work.corpus], work.detail)
            texts |= {(file.id, position): text for position, text in of_file.items()}
            files.append(file)
            if len(texts) >= SHORTLIST:
                break
        if self._index.outgrows_centre(work.corpus, len(texts)):
            self._index.clear([work.corpus])
            raise _PlanAgain
        self._index.store(work.corpus, files, work.detail, self._embedded(texts, model), model)

    def _opened(self, waiting: deque[int]) -> Iterator[tuple[File, list[Passage]]]:
        """Takes each file off the queue as it is given. It is as it is now, and left out if it has gone."""
        while waiting:
            files = list(map(self._vault.snapshot.file, islice(waiting, FILES_AT_ONCE)))
            passages = self._vault.store.contents.passages_of(filter(None, files))
            for file in files:
                waiting.popleft()
                if file:
                    yield file, passages[file.id]

    def _embedded(self, by_place: dict[tuple[int, int], str], model: str) -> list[Embedded]:
        texts = list(by_place.values())
        ids = [self._cache.id_of(model, text) for text in texts]
        self._stop_if_unwanted()
        vectors = self._cache.get(ids)
        missing = list({id: text for id, text in zip(ids, texts, strict=True) if id not in vectors}.items())
        for batch in batched(missing, TEXTS_AT_ONCE):
            vectors |= self._embed(dict(batch), model)
        return [Embedded(*place, id, vectors[id]) for place, id in zip(by_place, ids, strict=True)]

    def _embed(self, texts: dict[bytes, str], model: str) -> dict[bytes, Vectors]:
        self._vault.wait_for()
        self._stop_if_unwanted()
        embedder = self._models.embedder.wait(self._vault.closing)
        if model != self._models.embedder_identity:
            raise _PlanAgain  # It has loaded, and has other weights than last time.
        with self._models.building:
            vectors = self._cache.get(list(texts))
            if missing := {id: text for id, text in texts.items() if id not in vectors}:
                fresh = dict(zip(missing, embedder.embed(list(missing.values()), is_question=False), strict=True))
                self._cache.put(fresh)
                vectors |= fresh
        return vectors

    def _rest_after(self, seconds: float) -> None:
        self._seconds_worked += seconds
        if self._vault.is_served and self._seconds_worked > BURST_SECONDS:
            self._vault.closing.wait(min(seconds, LONGEST_REST_SECONDS))

    def _require_same_model(self) -> None:
        if self._index.is_of_another_model:
            raise BadInput(OTHER_MODEL)

    def _stop_if_unwanted(self) -> None:
        if self._vault.closing.is_set() or not self._vault.wants_vectors:
            raise _Stopped

    def _add_hnsw_if_large(self, corpus: int) -> None:
        sketches = self._index.sketches
        if sketches.has_hnsw(corpus) or sketches.count(corpus) < self._vault.settings.hnsw_from_passages:
            return
        with self._index.writing, ThreadPoolExecutor(1) as thread:
            building = thread.submit(sketches.build_hnsw, corpus)
            while not wait([building], 0.1).done:
                if self._vault.closing.is_set():
                    sketches.stop_building(corpus)
        self._stop_if_unwanted()
        building.result()

    def _retry_later(self) -> None:
        """A service that restarts is soon back. The hub is asked ever more rarely."""
        settings = self._vault.settings
        if self._vault.is_served and not self._vault.closing.is_set():
            self.close()
            self._retry = threading.Timer(self._retry_seconds, self._vault.background.start)
            self._retry.daemon = True
            self._retry.start()
            is_remote = settings.embed_url or settings.embed_endpoint
            longest = LONGEST_SERVICE_RETRY_SECONDS if is_remote else LONGEST_RETRY_SECONDS
            self._retry_seconds = min(2 * self._retry_seconds, longest)


def build_vectors(vault: Vault, report: Report) -> None:
    vault.service(Builder).run(report)


def rebuild_vectors(vault: Vault) -> None:
    """Drop the sketches, so that they are made again with the model that is now chosen."""
    index = vault.service(VectorIndex)
    with index.writing:
        if vault.settings.embed_endpoint:  # It may now serve other weights under the same name.
            index.sketches.drop_vectors()
        index.clear()
    vault.background.start()
