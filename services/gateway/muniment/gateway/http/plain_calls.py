"""Answer a well-formed tool call at once, and leave every other request to the MCP library.

For each request of the protocol's 2025 versions, the library sets up a session with its streams and tasks, which takes
longer than most tools do.
"""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, Literal

import msgspec
from mcp.server.streamable_http import check_accept_headers
from mcp_types import DEFAULT_NEGOTIATED_VERSION
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from muniment.engine.context import Context
from muniment.engine.registry import Endpoint
from muniment.gateway.mcp_server import is_tool, run_tool

_JSON = "application/json"


class _Meta(msgspec.Struct, rename="camel"):
    progress_token: int | str = ""


class _Parameters(msgspec.Struct, forbid_unknown_fields=True):
    name: str
    arguments: dict[str, Any] = {}
    meta: _Meta = msgspec.field(default_factory=_Meta, name="_meta")


class _Call(msgspec.Struct, forbid_unknown_fields=True):
    jsonrpc: Literal["2.0"]
    id: int | str
    method: Literal["tools/call"]
    params: _Parameters


class PlainCalls:
    """It reads the whole body, so it belongs behind a limit on that."""

    def __init__(self, library: ASGIApp, endpoint: Endpoint, context_of: Callable[[Scope], Context]) -> None:
        self._library = library
        self._endpoint = endpoint
        self._context_of = context_of

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        if not _has_plain_headers(request):
            return await self._library(scope, receive, send)
        try:
            body = await request.body()
        except ClientDisconnect:
            return None
        call = _read_call(body)
        if call is None or not is_tool(call.params.name, (self._endpoint,)):
            return await self._library(scope, _replaying(body, receive), send)
        context = partial(self._context_of, scope)
        result = await asyncio.to_thread(run_tool, call.params.name, call.params.arguments, context)
        reply = msgspec.json.encode({"jsonrpc": "2.0", "id": call.id, "result": result})
        return await Response(reply, media_type=_JSON)(scope, receive, send)


def _has_plain_headers(request: Request) -> bool:
    accepts_json, _ = check_accept_headers(request)
    version = request.headers.get("mcp-protocol-version", DEFAULT_NEGOTIATED_VERSION)
    is_json = request.headers.get("content-type", "").partition(";")[0] == _JSON
    return request.method == "POST" and is_json and accepts_json and version in HANDSHAKE_PROTOCOL_VERSIONS


def _read_call(body: bytes) -> _Call | None:
    with suppress(ValueError, RecursionError):
        return msgspec.json.decode(body, type=_Call)
    return None


def _replaying(body: bytes, receive: Receive) -> Receive:
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay
