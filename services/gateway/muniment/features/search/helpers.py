"""The models' part in answering one question in a vault, and the reason wherever they had none."""

from collections.abc import Iterable, Sequence

from muniment.embed.choice import is_default_embedder
from muniment.embed.formats import Reading, Vectors
from muniment.engine.snapshot import Snapshot
from muniment.engine.vault import Vault
from muniment.engine.views import memo, shared
from muniment.features.library.documents import meaning_text
from muniment.features.library.models import Models
from muniment.features.library.nearness import nearest_in
from muniment.features.library.summaries import Detail
from muniment.features.library.vector_index import OTHER_MODEL, VectorIndex
from muniment.features.library.views import PassageRef, View
from muniment.features.search.candidates import POOL, Meanings
from muniment.features.search.question import Question
from muniment.shared.errors import Unavailable
from muniment.shared.recent import Recent
from muniment.shared.settings import Settings

# The default models read English best, other Latin scripts tolerably, and the rest not at all.
LATIN_ONLY = frozenset({Settings().embed_model, Settings().rerank_model})
# A served vault answers at once without a model that is still loading. A single command has nothing better to do.
SERVED_WAIT_SECONDS = 0.5
COMMAND_WAIT_SECONDS = 20
MOST_REMEMBERED_VECTORS = 4000


@shared
@memo
def _asked_about(_: Snapshot, _model: str) -> Recent[str, Vectors]:
    """The vectors of passages that were embedded for an answer, by their text."""
    return Recent(MOST_REMEMBERED_VECTORS)


class VaultHelpers:
    def __init__(self, vault: Vault, view: View, shows_causes: bool) -> None:
        self.shortfalls: list[str] = []
        self._settings, self._snapshot = vault.settings, vault.snapshot
        self._question_vectors: dict[str, Vectors] = {}
        self._models = vault.shared.service(Models)
        self._index = vault.service(VectorIndex)
        self._shows_causes = shows_causes
        self._wait_seconds = SERVED_WAIT_SECONDS if vault.is_served else COMMAND_WAIT_SECONDS
        self._uses_models = vault.wants_vectors or not (vault.is_served or self._index.is_empty)
        self._lacking = self._index.lacking()
        lacking_count = view.count_of(self._lacking) if self._lacking else 0
        self.is_stale = bool(lacking_count) or self._index.is_of_another_model
        if self._index.is_of_another_model:
            self.shortfalls.append(f"Searched by keyword only. {OTHER_MODEL}")
        elif lacking_count and self._uses_models:
            self.shortfalls.append(f"Files that have no vectors yet were searched by keyword only: {lacking_count:,}.")
        elif not self._uses_models and not view.contents.is_empty:
            self.shortfalls.append("Searched by keyword only, as vectors are skipped or not built.")

    def meanings(self, question: Question, view: View, limit: int = POOL) -> Meanings | None:
        index = self._index
        if not self._can_read(self._settings.embed_model, question) or index.is_empty or index.is_of_another_model:
            return None
        try:
            [vector] = self._models.embedder.within(self._wait_seconds).embed([question.text], is_question=True)
        except Unavailable as error:
            self._fall_short("Searched by keyword only, as the embedding model is not available.", error)
            return None
        if index.is_of_another_model:  # That may show only once the embedder has loaded.
            self.is_stale = True
            self.shortfalls.append(f"Searched by keyword only. {OTHER_MODEL}")
            return None
        self._question_vectors[question.text] = vector
        nearest, is_default = nearest_in(index, view, vector, limit), is_default_embedder(self._settings)
        return Meanings(nearest, is_default, self._lacking, lambda id: index.detail_of(id) is not Detail.PASSAGE)

    def cosines(self, question: Question, refs: Sequence[PassageRef]) -> Sequence[float] | None:
        texts = [meaning_text(each.passages[position], each.place.path, each.corpus) for each, position in refs]
        remembered = _asked_about(self._snapshot, self._models.embedder_identity)
        vectors = {text: vector for text in texts if (vector := remembered.get(text)) is not None}
        if missing := [text for text in texts if text not in vectors]:
            try:
                fresh = self._models.embedder.within(0).embed(missing, is_question=False, is_awaited=True)
            except Unavailable as error:
                self._fall_short("The verdict rests on keywords alone, as the embedding model is not available.", error)
                return None
            vectors |= zip(missing, fresh, strict=True)
            for text in missing:
                remembered.put(text, vectors[text], 1)
        return [float(vectors[text] @ self._question_vectors[question.text]) for text in texts]

    def rerank(self, question: Question, texts: Iterable[str]) -> Sequence[float] | None:
        if not self._can_read(self._settings.rerank_model, question):
            return None
        try:
            reranker = self._models.reranker.within(self._wait_seconds)
            return reranker.rerank([(question.text, text) for text in texts]) if reranker else None
        except Unavailable as error:
            self._fall_short("The verdict rests on keywords alone, as the reranker is not available.", error)
            return None

    def read(self, question: Question, texts: Sequence[str]) -> Sequence[Reading] | None:
        try:
            reader = self._models.reader.within(self._wait_seconds)
            return reader.read([(question.text, text) for text in texts]) if reader else None
        except Unavailable as error:
            self._fall_short("The verdict is more cautious, as the reader is not available.", error)
            return None

    def _can_read(self, model: str, question: Question) -> bool:
        return self._uses_models and bool(question.words) and (question.is_latin or model not in LATIN_ONLY)

    def _fall_short(self, what: str, cause: Unavailable) -> None:
        # A cause may name the owner's folders.
        self.shortfalls.append(f"{what} {cause if self._shows_causes else 'See `muniment status`.'}")
