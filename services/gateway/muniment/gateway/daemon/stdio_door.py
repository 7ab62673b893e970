"""MCP for a client on standard input and output. `muniment mcp` only passes its lines to and from the engine."""

import socket
from dataclasses import replace

import anyio
from mcp.server.stdio import stdio_server

from muniment.engine.context import Caller, Context, Grant
from muniment.engine.home import Home
from muniment.engine.registry import Endpoint
from muniment.engine.vault import Vault
from muniment.features.access.tokens import Tokens, caller_of
from muniment.gateway.daemon.protocol import ServeMcp
from muniment.gateway.mcp_server import make_server
from muniment.shared.errors import Forbidden


def caller_for(home: Home, vault: Vault, request: ServeMcp) -> Caller:
    """The folder picks the vault, and a token only its grants and limits. Without one, the socket is the proof."""
    extra = {Grant.BOARD} if request.allow_board else set()
    if not request.token:
        return Caller("stdio", frozenset({Grant.READ, *extra}), has_token=False)
    record = home.service(Tokens).check(request.token)
    if record is None:
        raise Forbidden("The token in MUNIMENT_TOKEN_FILE is unknown or revoked. Run `muniment connect` again.")
    caller = caller_of(record, home, vault)
    return replace(caller, grants=caller.grants | extra)


def serve_mcp(home: Home, vault: Vault, request: ServeMcp, connection: socket.socket) -> None:
    """Returns when the client's input ends. The client sends nothing for MCP until its request has been answered."""
    server = make_server(tuple(Endpoint), lambda _: Context(home, caller_for(home, vault, request), vault))

    async def serve() -> None:
        with (
            connection.makefile("r", encoding="utf-8", errors="replace") as incoming,
            connection.makefile("w", encoding="utf-8") as outgoing,
        ):
            async with stdio_server(anyio.wrap_file(incoming), anyio.wrap_file(outgoing)) as (read, write):
                await server.run(read, write, server.create_initialization_options())

    try:
        anyio.run(serve)
    except* OSError:
        pass  # The client left without waiting for an answer.
