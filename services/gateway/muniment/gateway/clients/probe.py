"""Ask an endpoint or a program for its tools, as a client would."""

import json
import subprocess
import threading
from collections.abc import Mapping
from contextlib import closing
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from muniment.gateway.clients.entries import Program
from muniment.shared.errors import Unavailable
from muniment.shared.mcp_requests import MCP_REVISION, mcp_headers
from muniment.shared.version import VERSION

_SECONDS = 30
_CLIENT = {"name": "muniment", "version": VERSION}
_GREETING = {"protocolVersion": MCP_REVISION, "capabilities": {}, "clientInfo": _CLIENT}
_INITIALIZE = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": _GREETING}
_INITIALIZED = {"jsonrpc": "2.0", "method": "notifications/initialized"}
_LIST_TOOLS = {"jsonrpc": "2.0", "id": 2, "method": "tools/list"}


class Reply(NamedTuple):
    status: int
    """0 if nothing answered."""
    body: Any


def is_muniment(url: str) -> bool:
    """Asked before a token is sent, since any program can have taken the port."""
    reply = _request(url, "GET", "/healthz")
    return isinstance(reply.body, dict) and set(reply.body) == {"ready", "vectors_ready"}


def list_tools_at(url: str, token: str) -> Reply:
    return _request(url, "POST", urlsplit(url).path or "/", json.dumps(_LIST_TOOLS), mcp_headers(token))


def list_tools_of(program: Program, environment: Mapping[str, str], folder: Path) -> Any:
    """The program's reply. Only a command line of our own making may be given, never one from a config file."""
    pipe, variables = subprocess.PIPE, {**environment, **program.variables}
    with subprocess.Popen(program.command_line, stdin=pipe, stdout=pipe, stderr=pipe, env=variables, cwd=folder) as run:
        assert run.stdin and run.stdout and run.stderr
        deadline = threading.Timer(_SECONDS, run.kill)
        deadline.start()
        try:
            run.stdin.write(b"".join(json.dumps(m).encode() + b"\n" for m in (_INITIALIZE, _INITIALIZED, _LIST_TOOLS)))
            run.stdin.flush()
            return next(reply for reply in map(json.loads, run.stdout) if reply.get("id") == _LIST_TOOLS["id"])
        except (OSError, ValueError, StopIteration):
            reason = run.stderr.read().decode(errors="replace").strip() or "Run `muniment doctor`."
            raise Unavailable(f"`muniment mcp` did not answer. {reason}") from None
        finally:
            deadline.cancel()


def tool_names(reply: Any) -> list[str]:
    return [tool["name"] for tool in reply.get("result", {}).get("tools", ())] if isinstance(reply, dict) else []


def _request(url: str, method: str, path: str, body: str | None = None, headers: Mapping[str, str] = {}) -> Reply:
    """With neither proxies nor redirects, a token goes to the address that was given and nowhere else."""
    try:
        with closing(HTTPConnection(urlsplit(url).netloc, timeout=_SECONDS)) as connection:
            connection.request(method, path, body, headers)
            response = connection.getresponse()
            is_json = response.getheader("Content-Type", "").startswith("application/json")
            return Reply(response.status, json.load(response) if is_json else None)
    except (OSError, ValueError, HTTPException):
        return Reply(0, None)
