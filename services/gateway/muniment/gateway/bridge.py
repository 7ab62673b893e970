"""MCP on standard input and output, passed on to a gateway that is already running, as in the Compose form."""

import asyncio
import json
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar
from urllib.parse import urlsplit
from urllib.request import HTTPHandler, HTTPSHandler, OpenerDirector, Request

import mcp_types as types
from mcp.server import Server
from mcp.server.stdio import stdio_server
from mcp.shared.exceptions import MCPError
from pydantic import BaseModel

from muniment.gateway.instructions import BY_ENDPOINT, instructions_for
from muniment.shared.errors import BadInput
from muniment.shared.mcp_requests import mcp_headers
from muniment.shared.version import VERSION

Result = TypeVar("Result", bound=BaseModel)

_ANSWER_SECONDS = 120


class Bridge:
    def __init__(self, url: str, token: str) -> None:
        """The address of one endpoint gives its tools, and the gateway's own gives all of them."""
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise BadInput(f"{url} is not an address such as http://127.0.0.1:19191.")
        url = url.rstrip("/")
        self._urls = [url] if parts.path.strip("/") else [url + endpoint for endpoint in BY_ENDPOINT]
        self._headers = mcp_headers(token)
        self._url_of_tool: dict[str, str] = {}
        # With neither proxies nor redirects, the token goes to the address that was given and nowhere else.
        self._opener = OpenerDirector()
        self._opener.add_handler(HTTPSHandler() if parts.scheme == "https" else HTTPHandler())

    def serve(self) -> None:
        server: Server[Any] = Server(
            "muniment",
            version=VERSION,
            instructions=instructions_for(path for path in BY_ENDPOINT for url in self._urls if url.endswith(path)),
            on_list_tools=lambda *_: asyncio.to_thread(self._list_tools),
            on_call_tool=lambda _, call: asyncio.to_thread(self._call_tool, call),
            on_list_resources=self._forward("resources/list", types.ListResourcesResult),
            on_list_resource_templates=self._forward("resources/templates/list", types.ListResourceTemplatesResult),
            on_read_resource=self._forward("resources/read", types.ReadResourceResult),
        )

        async def run() -> None:
            async with stdio_server() as (read, write):
                await server.run(read, write, server.create_initialization_options())

        asyncio.run(run())

    def _list_tools(self) -> types.ListToolsResult:
        tools = []
        for url in self._urls:
            for tool in self._ask(url, "tools/list", None, types.ListToolsResult).tools:
                self._url_of_tool[tool.name] = url
                tools.append(tool)
        return types.ListToolsResult(tools=tools)

    def _call_tool(self, call: types.CallToolRequestParams) -> types.CallToolResult:
        # A tool that the token may not call is not listed, but its endpoint still explains the refusal.
        *others, last = [self._url_of_tool[call.name]] if call.name in self._url_of_tool else self._urls
        for url in others:
            try:
                return self._ask(url, "tools/call", call, types.CallToolResult)
            except MCPError as error:
                if error.code != types.INVALID_PARAMS:
                    raise
        return self._ask(last, "tools/call", call, types.CallToolResult)

    def _forward(self, method: str, result: type[Result]) -> Callable[[Any, Any], Coroutine[Any, Any, Result]]:
        return lambda _, params: asyncio.to_thread(self._ask, self._urls[0], method, params, result)

    def _ask(self, url: str, method: str, params: BaseModel | None, result: type[Result]) -> Result:
        given = params.model_dump(mode="json", by_alias=True, exclude_none=True, exclude={"meta"}) if params else {}
        body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": given}).encode()
        try:
            with self._opener.open(Request(url, body, self._headers), timeout=_ANSWER_SECONDS) as response:
                status, content = response.status, response.read()
        except OSError:
            raise MCPError(types.INTERNAL_ERROR, f"Nothing answers at {url}. Start Muniment, then try again.") from None
        if status != 200:
            raise MCPError(types.INTERNAL_ERROR, f"{url} answered HTTP {status}. Run `muniment doctor`.")
        reply = json.loads(content)
        if "error" in reply:
            raise MCPError(reply["error"]["code"], reply["error"]["message"])
        return result.model_validate(reply["result"])
