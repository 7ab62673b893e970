"""A home's models. They load on threads of their own, since a download must hold up neither answers nor shutdown."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Generic, TypeVar

from muniment.embed.choice import open_embedder, open_reranker
from muniment.engine.shared_services import SharedServices
from muniment.shared.errors import Unavailable

Model = TypeVar("Model")
# After a failure, saving a file does not set off another download straight away.
REST_SECONDS = 10


class Loader(Generic[Model]):
    def __init__(self, load: Callable[[], Model]) -> None:
        self._load = load
        self._attempt: Future[Model] | None = None
        self._failed_at = 0.0
        self._lock = threading.Lock()

    def start(self) -> Future[Model]:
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
        return attempt.result()

    def within(self, seconds: float) -> Model:
        """For a question, which never tries again what has failed."""
        attempt = self._attempt or self.start()
        if not wait([attempt], seconds).done:
            raise Unavailable("A model is still loading.")
        return attempt.result()

    def _work(self, attempt: Future[Model]) -> None:
        try:
            attempt.set_result(self._load())
        except Exception as error:
            self._failed_at = time.monotonic()
            attempt.set_exception(error)


class Models:
    def __init__(self, shared: SharedServices) -> None:
        self.embedder = Loader(lambda: open_embedder(shared.settings))
        self.reranker = Loader(lambda: open_reranker(shared.settings))
        self.building = threading.Lock()
        """Held for a batch of passages, so that worktrees which open together embed each text once."""
