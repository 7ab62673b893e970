"""Reach a home's engine, starting it if there is none."""

import os
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import nullcontext, suppress
from typing import Any, BinaryIO, Self

import msgspec

from muniment.gateway.daemon.protocol import SOCKET_NAME, Call, Done, Failed, Hello, Reply, Request, Working
from muniment.shared import errors
from muniment.shared.errors import BadInput, MunimentError, Unavailable
from muniment.shared.paths import HomePaths
from muniment.shared.private_files import make_private_folder, try_to_lock
from muniment.shared.settings import load_settings
from muniment.shared.version import VERSION

_PATIENCE_SECONDS = 120
_LARGEST_LOG_BYTES = 5_000_000
_decode_reply = msgspec.json.Decoder(Reply).decode


class EngineClient:
    def __init__(self, paths: HomePaths, environment: Mapping[str, str] = os.environ) -> None:
        """An engine that this client has to start takes its settings from that environment."""
        self.paths = paths
        self._environment = environment
        self._spawned: subprocess.Popen[bytes] | None = None
        deadline = time.monotonic() + _PATIENCE_SECONDS
        # An engine that is starting or stopping holds the lock but takes no clients: wait for it either way.
        while not (self._join() or self._start()):
            if time.monotonic() > deadline:
                raise Unavailable(f"An engine holds {paths.engine_lock} but does not answer. End it and try again.")
            time.sleep(0.02)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def request(self, request: Request, on_working: Callable[[Working], None] = lambda _: None) -> Done:
        try:
            self._socket.sendall(msgspec.json.encode(request) + b"\n")
        except UnicodeEncodeError:
            raise BadInput("An argument or the folder's name is not valid UTF-8. Retype or rename it.") from None
        except OSError:
            raise self._engine_gone() from None
        while isinstance(reply := self._receive(), Working):
            on_working(reply)
        if not isinstance(reply, Done):
            raise self._engine_gone()
        return reply

    def call(self, operation: str, /, **arguments: Any) -> Any:
        """Run an operation whose result is JSON."""
        return msgspec.json.decode(self.request(Call(operation, arguments)).text)

    def pass_through(self, source: int, sink: BinaryIO) -> None:
        """Copy from a descriptor to the engine, and from the engine to a stream, until both have ended."""
        source_ended = threading.Event()

        def send() -> None:
            with suppress(OSError):
                while chunk := os.read(source, 1 << 16):
                    self._socket.sendall(chunk)
                source_ended.set()
                self._socket.shutdown(socket.SHUT_WR)

        threading.Thread(target=send, daemon=True).start()
        for line in self._replies:
            sink.write(line)
            sink.flush()
        if not source_ended.is_set():
            raise self._engine_gone()

    def wait_until_engine_ends(self) -> None:
        self._receive()
        raise self._engine_gone()

    def close(self) -> None:
        """Returns once the engine has let go of what this client held, and has stopped if nobody else needs it."""
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_WR)
            self._replies.read()
        self._replies.close()
        self._socket.close()
        if self._spawned:
            self._spawned.poll()

    def _join(self) -> bool:
        connection = socket.socket(socket.AF_UNIX)
        try:
            connection.connect(os.fsencode(self.paths.make_socket_folder() / SOCKET_NAME))
        except (FileNotFoundError, ConnectionError):
            connection.close()
            return False
        return self._greet(connection)

    def _start(self) -> bool:
        """The new engine inherits the lock, and this client as its first, so it is never without one."""
        with self.paths.engine_lock.open("ab") as lock:
            if not try_to_lock(lock):
                return False
            ours, theirs = socket.socketpair()
            with theirs:
                self._spawned = self._spawn(theirs.fileno(), lock.fileno())
        if not self._greet(ours):
            raise self._engine_gone()
        return True

    def _spawn(self, connection: int, lock: int) -> subprocess.Popen[bytes]:
        log_file = make_private_folder(self.paths.logs) / "engine.log"
        if log_file.exists() and log_file.stat().st_size > _LARGEST_LOG_BYTES:
            log_file.replace(log_file.with_suffix(".log.1"))
        # By default glibc gives each thread a heap of its own, and they do not share what they free.
        environment = {"MALLOC_ARENA_MAX": "2", **self._environment}
        if environment.get("MUNIMENT_HOME"):
            environment["MUNIMENT_HOME"] = str(self.paths.data.parent)  # It may have been relative to this folder.
        to_file = load_settings(self.paths.settings).log_to_file
        with log_file.open("ab") if to_file else nullcontext(sys.stderr) as log:
            # -P and the working folder keep a vault's own Python files from ever being imported.
            return subprocess.Popen(
                [sys.executable, "-P", "-m", "muniment.gateway.daemon.main", str(connection)],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[connection, lock],
                cwd=self.paths.data,
                env=environment,
                start_new_session=True,
                umask=0o077,
            )

    def _greet(self, connection: socket.socket) -> bool:
        self._socket, self._replies = connection, connection.makefile("rb")
        try:
            hello = self._receive()
            if isinstance(hello, Hello) and hello.version != VERSION:
                raise Unavailable(
                    f"Muniment {hello.version} is running, and this is {VERSION}. Stop its clients, then try again."
                )
        except BaseException:
            self.close()
            raise
        if hello is None:
            self.close()
        return hello is not None

    def _receive(self) -> Reply | None:
        try:
            line = self._replies.readline()
        except ConnectionError:
            return None
        reply: Reply | None = _decode_reply(line) if line.endswith(b"\n") else None
        if isinstance(reply, Failed):
            raise getattr(errors, reply.error, MunimentError)(reply.message)
        return reply

    def _engine_gone(self) -> Unavailable:
        return Unavailable(f"The engine stopped unexpectedly. See {self.paths.logs / 'engine.log'}, and try again.")
