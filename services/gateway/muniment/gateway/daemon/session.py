"""One client's stay: its requests, and the vault and port that it holds until it leaves."""

import logging
import socket
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import msgspec

from muniment.engine.context import OWNER, Context
from muniment.engine.home import Home
from muniment.engine.progress import Progress
from muniment.engine.vault import Use, Vault
from muniment.features.vaults.summary import summarise
from muniment.gateway.daemon.protocol import (
    Call,
    CatchUp,
    Done,
    Failed,
    Hello,
    Listen,
    Open,
    OpenPorts,
    Reply,
    Request,
    ServeMcp,
    Working,
)
from muniment.gateway.late_imports import IMPORT_LOCK
from muniment.shared.errors import BadInput, MunimentError, Unavailable, unexpected
from muniment.shared.version import VERSION

if TYPE_CHECKING:
    from muniment.gateway.http.ports import Ports

_PROGRESS_SECONDS = 0.1
_GRACE_SECONDS = 1
_decode_request = msgspec.json.Decoder(Request).decode
log = logging.getLogger(__name__)


class Session:
    def __init__(self, home: Home, connection: socket.socket) -> None:
        self._home = home
        self._connection = connection
        self._vault: Vault | None = None
        self._held = ExitStack()
        self._holding = threading.Lock()
        self._has_left = False
        self._answering: threading.Thread | None = None

    def run(self) -> None:
        """Requests are answered on other threads, so that this one notices at once when the client leaves."""
        self._send(Hello(VERSION))
        try:
            with suppress(OSError), self._connection.makefile("rb") as incoming:
                self._read_requests(incoming)
        finally:
            self._has_left = True
            if self._answering:
                self._answering.join(_GRACE_SECONDS)  # Ctrl-C should not cut a commit in half.
            with self._holding:
                self._held.close()

    def _read_requests(self, incoming: BinaryIO) -> None:
        for line in incoming:
            try:
                request = _decode_request(line)
            except (ValueError, RecursionError):
                self._send(Failed.of(BadInput("The engine cannot read that request. Check its arguments.")))
                continue
            if not isinstance(request, ServeMcp):
                self._answering = threading.Thread(target=self._answer, args=[request], name="request", daemon=True)
                self._answering.start()
            elif self._answer(request) and self._vault:
                with IMPORT_LOCK:
                    from muniment.gateway.daemon.stdio_door import serve_mcp

                return serve_mcp(self._home, self._vault, request, self._connection)
        return None

    def _answer(self, request: Request) -> bool:
        """Whether the request was met."""
        try:
            self._send(self._handle(request))
            return True
        except MunimentError as error:
            self._send(Failed.of(error))
        except Exception as error:
            log.exception("A request failed")
            self._send(Failed.of(unexpected("The request", error)))
        return False

    def _handle(self, request: Request) -> Done:
        context = Context(self._home, OWNER, self._vault)
        match request:
            case Call(name, arguments):
                from muniment.gateway.operations import invoke  # A command that only indexes needs no feature.

                return Done(*invoke(name, context, arguments))
            case OpenPorts():
                return Done(msgspec.json.encode(self._ports().numbers).decode())
            case CatchUp():
                return self._catch_up(context.vault, request)
            case ServeMcp():
                with IMPORT_LOCK:
                    from muniment.gateway.daemon.stdio_door import caller_for

                caller_for(self._home, context.vault, request)
                return Done()
        with self._holding:
            if self._has_left:
                raise Unavailable("The client has left.")
            match request:
                case Open():
                    return self._open(request)
                case Listen(port):
                    return self._listen(port)

    def _open(self, request: Open) -> Done:
        record = self._home.find_vault(
            Path(request.folder), request.search_parents, request.when_missing, request.is_confirmed
        )
        use = Use(request.serve, request.vectors, request.history, request.keywords)
        self._vault = self._held.enter_context(self._home.use(record, use))
        return Done(record.folder)

    def _listen(self, port: int) -> Done:
        self._held.enter_context(self._ports().open(port))
        return Done()

    def _ports(self) -> "Ports":
        with IMPORT_LOCK:
            from muniment.gateway.http.ports import Ports

        return self._home.service(Ports)

    def _catch_up(self, vault: Vault, request: CatchUp) -> Done:
        indexer = vault.indexer
        if request.rescan:
            indexer.request()
        else:
            indexer.gather_changes(None, rescan=True)
        count = indexer.requests.count
        self._report_until(lambda: indexer.requests.wait(_PROGRESS_SECONDS, count), lambda: [indexer.progress])
        if problem := vault.problem:
            raise problem
        stages = vault.background.names if request.stages is None else request.stages
        self._report_until(
            lambda: vault.background.wait(stages, _PROGRESS_SECONDS),
            lambda: [progress for progress in vault.background.pending if progress.step in stages],
        )
        summary = None if request.summary == "none" else summarise(vault, is_short=request.summary == "short")
        return Done(msgspec.json.encode(summary).decode())

    def _report_until(self, wait: Callable[[], bool], progress: Callable[[], list[Progress]]) -> None:
        while not wait() and not self._has_left:
            for step in progress():
                self._send(Working(step.step, step.done, step.total, step.seconds_left))

    def _send(self, reply: Reply) -> None:
        with suppress(OSError):  # The client has left, as `run` is about to see.
            self._connection.sendall(msgspec.json.encode(reply) + b"\n")
