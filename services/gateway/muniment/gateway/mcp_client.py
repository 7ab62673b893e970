"""Muniment as the MCP client of a gateway: as a bridge, and to try a connection."""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

import httpx2
from mcp import Client, types
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import ConnectionClosedError, MCPError
from mcp.types.version import LATEST_MODERN_VERSION

Result = TypeVar("Result")

_ANSWER_SECONDS = 120


def http_client(token: str) -> httpx2.AsyncClient:
    """It uses no proxy, and the library follows no redirect to another server, so the token goes nowhere else."""
    return httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}, trust_env=False, timeout=_ANSWER_SECONDS)


async def ask(
    http: httpx2.AsyncClient,
    url: str,
    question: Callable[[Client], Awaitable[Result]],
    mode: str = LATEST_MODERN_VERSION,
    on_behalf_of: types.Implementation | None = None,
) -> Result:
    """Each question has a session of its own, so the gateway may restart between two. Raises `MCPError`.

    In the newest revision of the protocol a session needs no handshake, so it costs no further request.
    """
    transport = streamable_http_client(url, http_client=http, keep_open_on_network_error=True)
    try:
        with ungrouped():
            async with Client(transport, mode=mode, client_info=on_behalf_of, validate_tool_results=False) as client:
                return await question(client)
    except ConnectionClosedError:
        raise MCPError(types.INTERNAL_ERROR, f"Nothing answers at {url}. Start Muniment, then try again.") from None


@contextmanager
def ungrouped() -> Iterator[None]:
    """An error that leaves a client's block is wrapped once by each of the library's task groups."""
    try:
        yield
    except ExceptionGroup as group:
        error: Exception = group
        while isinstance(error, ExceptionGroup):
            error = error.exceptions[0]
        raise error from None
