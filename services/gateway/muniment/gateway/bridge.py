"""MCP on standard input and output, passed on to a gateway that is already running, as in the Compose form."""

import asyncio
from typing import Any
from urllib.parse import urlsplit

from mcp import Client, types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server
from mcp.shared.exceptions import MCPError
from mcp.types.version import HANDSHAKE_PROTOCOL_VERSIONS

from muniment.gateway.instructions import BY_ENDPOINT, instructions_for
from muniment.gateway.mcp_client import ask, http_client
from muniment.shared.errors import BadInput, Unavailable
from muniment.shared.version import VERSION


class Bridge:
    def __init__(self, url: str, token: str) -> None:
        """The address of one endpoint gives its tools, and the gateway's own gives all of them."""
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise BadInput(f"{url} is not an address such as http://127.0.0.1:19191.")
        url = url.rstrip("/")
        self._urls = [url] if parts.path.strip("/") else [url + endpoint for endpoint in BY_ENDPOINT]
        self._http = http_client(token)
        self._url_of_tool: dict[str, str] = {}

    def serve(self, check_first: bool) -> None:
        """With `check_first`, raise `Unavailable` before serving unless the gateway lists its tools."""
        server: Server[Any] = Server(
            "muniment",
            version=VERSION,
            instructions=instructions_for(path for path in BY_ENDPOINT for url in self._urls if url.endswith(path)),
            on_list_tools=lambda *_: self._list_tools(),
            on_call_tool=self._call_tool,
            on_list_resources=lambda *_: ask(self._http, self._urls[0], Client.list_resources),
            on_list_resource_templates=lambda *_: ask(self._http, self._urls[0], Client.list_resource_templates),
            on_read_resource=self._read_resource,
        )

        async def run() -> None:
            async with self._http:
                if check_first:
                    await self._check()
                await _serve_on_stdio(server)

        asyncio.run(run())

    async def _check(self) -> None:
        try:
            await self._list_tools()
        except MCPError as error:
            raise Unavailable(error.message) from None

    async def _list_tools(self) -> types.ListToolsResult:
        tools = []
        for url in self._urls:
            for tool in (await ask(self._http, url, Client.list_tools)).tools:
                self._url_of_tool[tool.name] = url
                tools.append(tool)
        return types.ListToolsResult(tools=tools)

    async def _call_tool(
        self, request: ServerRequestContext[Any], call: types.CallToolRequestParams
    ) -> types.CallToolResult:
        greeting = request.session.client_params
        caller = greeting.client_info if greeting else None

        async def call_at(url: str) -> types.CallToolResult:
            return await ask(
                self._http, url, lambda client: client.call_tool(call.name, call.arguments), on_behalf_of=caller
            )

        # A tool that the token may not call is not listed, but its endpoint still explains the refusal.
        *others, last = [self._url_of_tool[call.name]] if call.name in self._url_of_tool else self._urls
        for url in others:
            try:
                return await call_at(url)
            except MCPError as error:
                if error.code != types.INVALID_PARAMS:
                    raise
        return await call_at(last)

    async def _read_resource(
        self, request: ServerRequestContext[Any], read: types.ReadResourceRequestParams
    ) -> types.ReadResourceResult:
        # The code for a missing resource depends on the revision, so the gateway is asked in the client's own.
        mode = "legacy" if request.protocol_version in HANDSHAKE_PROTOCOL_VERSIONS else request.protocol_version
        return await ask(self._http, self._urls[0], lambda client: client.read_resource(read.uri), mode)


def serve_no_tools(reason: str) -> None:
    """For a client that would not start at all if its server failed. The agent is told why it has no tools."""
    instructions = f"Muniment has no tools in this session. If the user expects them, pass this on: {reason}"

    async def list_none(*_: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[])

    asyncio.run(
        _serve_on_stdio(Server("muniment", version=VERSION, instructions=instructions, on_list_tools=list_none))
    )


async def _serve_on_stdio(server: Server[Any]) -> None:
    async with stdio_server() as (read, write):
        await server.run(read, write, server.create_initialization_options())
