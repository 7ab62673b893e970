"""Ask an endpoint or a program for its tools, as a client would.

The MCP library is slow to import, and every engine loads this package, so this module is imported late.
"""

import asyncio
import tempfile
from collections.abc import Mapping
from http import HTTPStatus
from pathlib import Path
from urllib.parse import urljoin

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.shared.exceptions import MCPError

from muniment.gateway.clients.entries import Program
from muniment.gateway.mcp_client import ask, http_client, ungrouped
from muniment.shared.errors import Unavailable

_SECONDS = 30


def is_muniment(url: str) -> bool:
    """Asked before a token is sent, since any program can have taken the port."""
    try:
        health = httpx2.get(urljoin(url, "/healthz"), trust_env=False, timeout=_SECONDS).json()
    except (httpx2.HTTPError, httpx2.InvalidURL, ValueError):
        return False
    return isinstance(health, dict) and set(health) == {"ready", "vectors_ready"}


def tools_at(url: str, token: str) -> list[str] | None:
    """None if the token is refused."""

    async def list_tools() -> list[str]:
        async with http_client(token) as http:
            return await ask(http, url, _tool_names)

    try:
        return asyncio.run(list_tools())
    except MCPError as error:
        return None if error.code == HTTPStatus.UNAUTHORIZED else []


def tools_of(program: Program, environment: Mapping[str, str], folder: Path) -> list[str]:
    """Only a command line of our own making may be given, never one from a config file."""
    command, *words = program.command_line
    server = StdioServerParameters(command=command, args=words, env={**environment, **program.variables}, cwd=folder)
    with tempfile.TemporaryFile("w+", errors="replace") as complaints:

        async def list_tools() -> list[str]:
            async with Client(stdio_client(server, complaints), read_timeout_seconds=_SECONDS) as client:
                return await _tool_names(client)

        try:
            with ungrouped():
                return asyncio.run(list_tools())
        except MCPError as error:
            complaints.seek(0)
            reason = complaints.read().strip() or error.message
            raise Unavailable(f"`muniment mcp` did not answer. {reason}") from None


async def _tool_names(client: Client) -> list[str]:
    return [tool.name for tool in (await client.list_tools()).tools]
