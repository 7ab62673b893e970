"""Services: a feature's long-lived objects, such as the token store or the models.

A service has state of its own. What can be worked out again from a vault's files is a view: see `views.py`.
"""

import threading
from collections.abc import Callable
from typing import Any, Self, TypeVar

from muniment.graph.home_store import HomeStore
from muniment.ingest.scheduler import Scheduler
from muniment.shared.paths import HomePaths
from muniment.shared.settings import Settings

Service = TypeVar("Service")


class HasServices:
    def __init__(self) -> None:
        self._services: dict[object, Any] = {}
        self._making: dict[object, threading.Lock] = {}

    def service(self, make: Callable[[Self], Service]) -> Service:
        """The one `make(self)`, made on first use. If it has a `close` method, that is called when this closes."""
        if make not in self._services:
            with self._making.setdefault(make, threading.Lock()):
                if make not in self._services:
                    self._services[make] = make(self)
        service: Service = self._services[make]
        return service

    def close_services(self) -> None:
        while self._services:
            _, service = self._services.popitem()
            if close := getattr(service, "close", None):
                close()


class SharedServices(HasServices):
    """What all the vaults of a home use. A vault is given this, and knows nothing else of its home."""

    def __init__(self, paths: HomePaths, settings: Settings, store: HomeStore, scheduler: Scheduler) -> None:
        super().__init__()
        self.paths, self.settings, self.store, self.scheduler = paths, settings, store, scheduler
