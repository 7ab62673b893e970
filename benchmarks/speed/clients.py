"""MCP clients that do as little as they can, so that what is timed is the server."""

import json
import select
import subprocess
import time
from abc import ABC, abstractmethod
from contextlib import suppress
from http.client import HTTPConnection, HTTPException
from typing import Any, NamedTuple

from benchmarks.speed.forms import Form
from benchmarks.speed.report import Failure
from muniment.gateway.operations import operations
from tests.support.vaults import MUNIMENT

_PROTOCOL = "2025-06-18"


class Reply(NamedTuple):
    seconds: float
    text: str
    notice: str
    is_refusal: bool

    @property
    def result(self) -> Any:
        return json.loads(self.text) if self.text.startswith(("{", "[")) else self.text


def _message(method: str, **params: Any) -> bytes:
    return json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).encode()


class Client(ABC):
    @abstractmethod
    def _exchange(self, tool: str, message: bytes) -> bytes: ...

    def ask(self, tool: str, may_refuse: bool = False, /, **arguments: Any) -> Reply:
        message = _message("tools/call", name=tool, arguments=arguments)
        start = time.perf_counter()
        answer = self._exchange(tool, message)
        duration = time.perf_counter() - start
        result = json.loads(answer).get("result")
        if result is None or (result.get("isError") and not may_refuse):
            raise Failure(f"{tool} {arguments} was answered with {answer[:400]!r}")
        text, *notices = (block["text"] for block in result["content"])
        return Reply(duration, text, " ".join(notices), bool(result.get("isError")))


class HttpClient(Client):
    def __init__(self, port: int, token: str) -> None:
        self._connection = HTTPConnection("127.0.0.1", port, timeout=600)
        self._token = token
        self._endpoints = {name: declared.endpoint for name, declared in operations().items()}

    def _exchange(self, tool: str, message: bytes) -> bytes:
        return self.post(str(self._endpoints[tool]), message, f"Bearer {self._token}")

    def post(self, path: str, body: bytes, authorization: str = "") -> bytes:
        headers = {
            "Authorization": authorization,
            "Content-Type": "application/json",
            "Accept": "application/json, text/event-stream",
            "MCP-Protocol-Version": _PROTOCOL,
        }
        if self._connection.sock and select.select([self._connection.sock], [], [], 0)[0]:
            self.close()  # The server has closed it, during a long pause.
        self._connection.request("POST", path, body, headers)
        return self._connection.getresponse().read()

    def health(self) -> dict[str, bool]:
        """Empty while nothing listens."""
        with suppress(OSError, HTTPException):
            self._connection.request("GET", "/healthz")
            return json.loads(self._connection.getresponse().read())
        self.close()
        return {}

    def close(self) -> None:
        self._connection.close()


class StdioClient(Client):
    def __init__(self, form: Form, token: str, vectors: bool) -> None:
        token_file = form.home.folder.with_name("token")
        token_file.write_text(token)
        self._server = subprocess.Popen(
            [MUNIMENT, "mcp", *form.stdio_options(vectors)],
            cwd=form.folder,
            env=form.home.environment | {"MUNIMENT_TOKEN_FILE": str(token_file)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        about = {"name": "benchmark", "version": "1"}
        self._exchange("", _message("initialize", protocolVersion=_PROTOCOL, capabilities={}, clientInfo=about))
        self._send(b'{"jsonrpc": "2.0", "method": "notifications/initialized"}')
        self._exchange("", _message("tools/list"))

    def _send(self, message: bytes) -> None:
        self._server.stdin.write(message + b"\n")
        self._server.stdin.flush()

    def _exchange(self, tool: str, message: bytes) -> bytes:
        self._send(message)
        return self._server.stdout.readline()

    def close(self) -> None:
        self._server.communicate()


class Tab:
    """Stands in for the open board tab that the steering tools need."""

    def __init__(self, form: Form) -> None:
        self._http = HttpClient(form.port, "")
        code = json.dumps({"code": form.call("browser_sign_in")["code"]}).encode()
        self._session = json.loads(self._http.post("/sign-in", code))["session"]

    def report(self) -> None:
        self._http.close()  # The server may have dropped an idle connection.
        self._http.post("/api/tab_report", b'{"tab": "benchmark", "view": {}}', f"Session {self._session}")
