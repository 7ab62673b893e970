"""The product's models over exact vectors in memory, with every result remembered on disk."""

import sqlite3
from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

from muniment.embed.choice import (
    Embedder,
    Reader,
    Reranker,
    embedder_identity,
    is_default_embedder,
    open_embedder,
    open_reader,
    open_reranker,
)
from muniment.embed.formats import Reading, Vectors, model_identity
from muniment.features.library.documents import Document, meaning_text
from muniment.features.library.nearness import Near
from muniment.features.library.summaries import Detail, embedded_texts
from muniment.features.library.views import PassageRef, View
from muniment.features.search.candidates import POOL, Meanings
from muniment.features.search.question import Question
from muniment.shared.settings import Settings


class NoModels:
    def meanings(self, question: Question, view: View) -> Meanings | None:
        return None

    def cosines(self, question: Question, refs: Sequence[PassageRef]) -> Sequence[float] | None:
        return None

    def rerank(self, question: Question, texts: Iterable[str]) -> Sequence[float] | None:
        return None

    def read(self, question: Question, texts: Sequence[str]) -> Sequence[Reading] | None:
        return None


class RememberedModels:
    def __init__(self, settings: Settings, file: Path, detail: Detail = Detail.PASSAGE) -> None:
        self._settings, self._detail = settings, detail
        self._embedder_name, self._reranker_name = embedder_identity(settings), model_identity(settings.rerank_model)
        self._database = sqlite3.connect(file)
        self._database.executescript(
            "PRAGMA synchronous = OFF; CREATE TABLE IF NOT EXISTS results (key TEXT PRIMARY KEY, result BLOB)"
        )
        self._vectors_of = cache(self._embed_passages)

    def meanings(self, question: Question, view: View) -> Meanings | None:
        documents, is_summary = view.documents(), self._detail is not Detail.PASSAGE
        spans = [(document, span) for document in documents for span in self._detail.spans(document.passage_count)]
        cosines = np.concatenate(list(map(self._vectors_of, documents))) @ self._embed([question.text], True)[0]
        nearest = [Near(*spans[row], float(cosines[row]), is_summary) for row in np.argsort(-cosines)[:POOL]]
        return Meanings(nearest, is_default_embedder(self._settings), is_summarised=lambda _: is_summary)

    def cosines(self, question: Question, refs: Sequence[PassageRef]) -> Sequence[float] | None:
        texts = [meaning_text(each.passages[position], each.place.path, each.corpus) for each, position in refs]
        return [float(row @ self._embed([question.text], True)[0]) for row in self._embed(texts, False)]

    def rerank(self, question: Question, texts: Iterable[str]) -> Sequence[float] | None:
        pairs = [(question.text, text) for text in texts]
        if self._reranker is None:
            return None
        return [float(score) for [score] in self._recall(self._reranker_name, pairs, self._reranker.rerank)]

    def read(self, question: Question, texts: Sequence[str]) -> Sequence[Reading] | None:
        if self._reader is None:
            return None
        pairs = [(question.text, text) for text in texts]
        rows = self._recall(model_identity(self._settings.reader_model), pairs, self._reader.read)
        return [Reading(int(start), int(end), float(margin)) for start, end, margin in rows]

    @cached_property
    def _reader(self) -> Reader | None:
        return open_reader(self._settings)

    @cached_property
    def _embedder(self) -> Embedder:
        return open_embedder(self._settings)

    @cached_property
    def _reranker(self) -> Reranker | None:
        return open_reranker(self._settings)

    def _embed_passages(self, document: Document) -> Vectors:
        texts = embedded_texts(document.passages, document.place.path, document.corpus, self._detail)
        return self._embed(list(texts.values()), False)

    def _embed(self, texts: list[str], is_question: bool) -> Vectors:
        return self._recall(
            (self._embedder_name, is_question), texts, lambda new: self._embedder.embed(new, is_question)
        )

    def _recall(self, model: object, items: list[Any], compute: Callable[[list[Any]], Any]) -> Vectors:
        keys = {item: repr((model, item)) for item in items}
        select = "SELECT result FROM results WHERE key = ?"
        if new := [item for item, key in keys.items() if not self._database.execute(select, [key]).fetchone()]:
            rows = [(keys[item], np.float32(result).tobytes()) for item, result in zip(new, compute(new), strict=True)]
            with self._database:
                self._database.executemany("INSERT OR REPLACE INTO results VALUES (?, ?)", rows)
        stored = (self._database.execute(select, [keys[item]]).fetchone()[0] for item in items)
        return np.array([np.frombuffer(result, np.float32) for result in stored])
