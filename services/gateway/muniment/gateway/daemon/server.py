"""Accept clients on the owner-only socket, for as long as there is one."""

import os
import socket
import threading
import time

from muniment.engine.home import Home
from muniment.gateway.daemon.protocol import SOCKET_NAME
from muniment.gateway.daemon.session import Session

_REST_SECONDS = 0.1


class Server:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._connections: set[socket.socket] = set()
        self._lock = threading.Lock()
        self._deserted = threading.Event()

    def serve(self, first_client: socket.socket) -> None:
        """Returns when the last client has left. Its connection stays open until the process ends."""
        address = self._home.paths.make_socket_folder() / SOCKET_NAME
        address.unlink(missing_ok=True)
        listener = socket.create_server(os.fsencode(address), family=socket.AF_UNIX)
        self._admit(first_client)
        threading.Thread(target=self._accept, args=[listener], name="acceptor", daemon=True).start()
        try:
            self._deserted.wait()
        finally:
            address.unlink(missing_ok=True)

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
