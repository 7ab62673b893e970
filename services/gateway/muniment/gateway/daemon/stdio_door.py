"""MCP for a client on standard input and output. `muniment mcp` only passes its lines to and from the engine."""

import asyncio
import socket
import sys
from collections.abc import AsyncIterator
from contextlib import closing
from dataclasses import replace
from typing import cast

import anyio
import uvloop
from mcp.server.stdio import stdio_server

from muniment.engine.context import Caller, Context, Grant
from muniment.engine.home import Home
from muniment.engine.registry import Endpoint
from muniment.engine.vault import Vault
from muniment.features.access.tokens import Tokens, caller_of
from muniment.gateway.daemon.protocol import ServeMcp
from muniment.gateway.mcp_server import make_server
from muniment.shared.errors import Forbidden


def caller_for(home: Home, request: ServeMcp) -> Caller:
    """The folder picks the vault, and a token only its grants and limits. Without one, the socket is the proof."""
    extra = {Grant.BOARD} if request.allow_board else set()
    if not request.token:
        return Caller("stdio", frozenset({Grant.READ, *extra}), has_token=False)
    record = home.service(Tokens).check(request.token)
    if record is None:
        raise Forbidden("The token in MUNIMENT_TOKEN_FILE is unknown or revoked. Run `muniment connect` again.")
    caller = caller_of(record)
    return replace(caller, grants=caller.grants | extra)


def serve_mcp(home: Home, vault: Vault, request: ServeMcp, connection: socket.socket) -> None:
    """Returns when the client's input ends. The client sends nothing for MCP until its request has been answered."""
    server = make_server(tuple(Endpoint), lambda _: Context(home, caller_for(home, request), vault))

    async def serve() -> None:
        # A line of any length is read, so that one over the limit gets the refusal that names it.
        reader, writer = await asyncio.open_unix_connection(sock=connection.dup(), limit=sys.maxsize)
        lines = cast("anyio.AsyncFile[str]", _Lines(reader, writer))
        with closing(writer):
            async with stdio_server(lines, lines) as (read, write):
                await server.run(read, write, server.create_initialization_options())

    try:
        uvloop.run(serve())
    except* OSError:
        pass  # The client left without waiting for an answer.


class _Lines:
    """As much of a text file as the library uses. A real file would cost it three trips to a thread for each call."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader = reader
        self._writer = writer
        writer.transport.set_write_buffer_limits(0)  # A flush then waits for the last byte.

    async def __aiter__(self) -> AsyncIterator[str]:
        async for line in self._reader:
            yield line.decode(errors="replace")

    async def write(self, text: str) -> None:
        if self._writer.is_closing():
            raise BrokenPipeError
        self._writer.write(text.encode())

    async def flush(self) -> None:
        await self._writer.drain()
