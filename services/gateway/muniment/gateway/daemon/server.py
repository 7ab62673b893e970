"""Accept clients on the owner-only socket, for as long as there is one."""

import os
import socket
import threading
import time
from contextlib import suppress
from pathlib import Path

from muniment.engine.home import Home
from muniment.gateway.daemon.protocol import SOCKET_NAME
from muniment.gateway.daemon.session import Session
from muniment.graph.cluster import Cluster
from muniment.shared.errors import MunimentError

_REST_SECONDS = 0.1
_SOCKET_CHECK_SECONDS = 1


class Server:
    def __init__(self, home: Home, cluster: Cluster | None) -> None:
        self._home = home
        self._cluster = cluster
        self._connections: set[socket.socket] = set()
        self._lock = threading.Lock()
        self._deserted = threading.Event()

    def serve(self, first_client: socket.socket) -> None:
        """Returns when the last client has left. Its connection stays open until the process ends."""
        address = self._home.paths.make_socket_folder() / SOCKET_NAME
        address.unlink(missing_ok=True)
        self._admit(first_client)
        try:
            self._listen(address)
            while not self._deserted.wait(_SOCKET_CHECK_SECONDS):
                with suppress(OSError, MunimentError):  # A client that cannot use the folder says why itself.
                    self._restore_sockets(address)
        finally:
            address.unlink(missing_ok=True)

    def _restore_sockets(self, address: Path) -> None:
        """A home with a long path has its sockets in /tmp, which systems clean while programs run."""
        if not address.parent.exists():
            self._home.paths.make_socket_folder()
        if self._cluster:
            self._cluster.restore_socket()  # This goes first, so that a waiting client finds the database up.
        if not address.exists():
            self._listen(address)

    def _listen(self, address: Path) -> None:
        listener = socket.create_server(os.fsencode(address), family=socket.AF_UNIX)
        threading.Thread(target=self._accept, args=[listener], name="acceptor", daemon=True).start()

    def _accept(self, listener: socket.socket) -> None:
        while True:
            try:
                self._admit(listener.accept()[0])
            except OSError:
                time.sleep(_REST_SECONDS)  # Out of descriptors, most likely.

    def _admit(self, connection: socket.socket) -> None:
        with self._lock:
            if self._deserted.is_set():
                connection.close()  # It will wait for the lock, and start the next engine.
                return
            self._connections.add(connection)
        threading.Thread(target=self._attend, args=[connection], name="session", daemon=True).start()

    def _attend(self, connection: socket.socket) -> None:
        try:
            Session(self._home, connection).run()
        finally:
            with self._lock:
                if self._connections == {connection}:
                    self._deserted.set()
                else:
                    self._connections.remove(connection)
                    connection.close()
