"""Open and close the engine's ports. Clients that ask for the same port share it."""

import os
import socket
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn

from muniment.engine.home import Home
from muniment.gateway.http.app import make_app
from muniment.gateway.http.leases import VaultLeases
from muniment.shared.errors import Unavailable


class Ports:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._listeners: dict[int, _Listener] = {}
        self._holders: Counter[int] = Counter()
        self._lock = threading.Lock()

    @property
    def numbers(self) -> list[int]:
        return list(self._listeners)

    @contextmanager
    def open(self, port: int) -> Iterator[None]:
        with self._lock:
            if port not in self._listeners:
                self._listeners[port] = _Listener(self._home, port)
            self._holders[port] += 1
        try:
            yield
        finally:
            with self._lock:
                self._holders[port] -= 1
                if not self._holders[port]:
                    self._listeners.pop(port).close()


class _Listener:
    def __init__(self, home: Home, port: int) -> None:
        try:
            listening = socket.create_server((home.settings.bind_address, port))
        except OSError as error:
            reason = os.strerror(error.errno or 0).lower()
            raise Unavailable(f"Port {port} cannot be opened: {reason}. Pick another with `--port`.") from None
        self._leases = VaultLeases(home)
        config = uvicorn.Config(
            make_app(home, self._leases),
            log_config=None,
            access_log=False,
            server_header=False,
            proxy_headers=False,
            ws="none",
            lifespan="on",
            timeout_keep_alive=75,
            timeout_graceful_shutdown=2,
        )
        self._server = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._server.run, args=[[listening]], name="http", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._server.should_exit = True
        self._thread.join()
        self._leases.close()
