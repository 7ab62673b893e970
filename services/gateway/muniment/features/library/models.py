"""A home's models. They load on threads of their own, since a download must hold up neither answers nor shutdown."""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Generic, NamedTuple, TypeVar

from muniment.embed.choice import Embedder, embedder_identity, open_embedder, open_reader, open_reranker
from muniment.embed.formats import PROBE
from muniment.engine.services import SharedServices
from muniment.graph.embedders import KnownEmbedder
from muniment.shared.errors import MunimentError, Unavailable, unexpected
from muniment.shared.settings import Settings

Model = TypeVar("Model")
# After a failure, saving a file does not set off another download straight away.
REST_SECONDS = 10
log = logging.getLogger(__name__)


class _Failure(NamedTuple):
    """Not an exception: one that is kept and raised again and again keeps the variables of all its callers alive."""

    message: str


class Loader(Generic[Model]):
    def __init__(self, load: Callable[[], Model]) -> None:
        self._load = load
        self._attempt: Future[Model | _Failure] | None = None
        self._failed_at = 0.0
        self._lock = threading.Lock()

    def start(self) -> Future[Model | _Failure]:
        """Begin to load, unless that is under way, is done, or has only just failed."""
        with self._lock:
            if self._attempt is None or 0 < self._failed_at < time.monotonic() - REST_SECONDS:
                self._attempt, self._failed_at = Future(), 0
                threading.Thread(target=self._work, args=[self._attempt], name="model", daemon=True).start()
            return self._attempt

    def wait(self, closing: threading.Event) -> Model:
        attempt = self.start()
        while not wait([attempt], 0.1).done:
            if closing.is_set():
                raise Unavailable("The vault was closed.")
        return _model_of(attempt)

    def within(self, seconds: float) -> Model:
        """For a question, which never tries again what has failed."""
        attempt = self._attempt or self.start()
        if not wait([attempt], seconds).done:
            raise Unavailable("A model is still loading.")
        return _model_of(attempt)

    def _work(self, attempt: Future[Model | _Failure]) -> None:
        try:
            attempt.set_result(self._load())
        except Exception as error:
            if not isinstance(error, MunimentError):
                log.exception("A model failed to load")
                error = unexpected("Loading a model", error)
            self._failed_at = time.monotonic()
            attempt.set_result(_Failure(str(error)))


def _model_of(attempt: Future[Model | _Failure]) -> Model:
    if isinstance(result := attempt.result(), _Failure):
        raise Unavailable(result.message)
    return result


class Models:
    def __init__(self, shared: SharedServices) -> None:
        self._known = KnownEmbedder(shared.store.schema, shared.store.keys, embedder_identity(shared.settings))
        self.embedder = Loader(lambda: self._open_embedder(shared.settings))
        self.reranker = Loader(lambda: open_reranker(shared.settings))
        self.reader = Loader(lambda: open_reader(shared.settings))
        self.building = threading.Lock()
        """Held for a batch of passages, so that worktrees which open together embed each text once."""

    @property
    def embedder_identity(self) -> str:
        """It changes as the embedder loads, if that turns out to have other weights than last time."""
        return self._known.identity

    def _open_embedder(self, settings: Settings) -> Embedder:
        embedder = open_embedder(settings)
        self._known.recognise(embedder.embed([PROBE], is_question=False)[0])
        return embedder
