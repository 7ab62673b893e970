"""An agent: the official MCP client over HTTP, made synchronous for tests."""

import asyncio
import json

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client


class Refused(Exception):
    """The tool's result was an error, with this text."""


class Agent:
    def __init__(self, port, token, endpoint="/mcp-code"):
        self.url = f"http://127.0.0.1:{port}{endpoint}"
        self.token = token

    def do(self, action):
        """Connect, and return what `await action(client)` gives."""

        async def session():
            headers = {"Authorization": f"Bearer {self.token}"}
            async with (
                # There is no TLS here, and loading the authorities would take longer than the call.
                httpx2.AsyncClient(headers=headers, trust_env=False, timeout=60, verify=False) as http,
                Client(streamable_http_client(self.url, http_client=http)) as client,
            ):
                return await action(client)

        return asyncio.run(session())

    def tools(self):
        return {tool.name: tool for tool in self.do(lambda client: client.list_tools()).tools}

    def blocks(self, tool, /, **arguments):
        result = self.do(lambda client: client.call_tool(tool, arguments))
        if result.is_error:
            raise Refused(result.content[0].text)
        return [block.text for block in result.content]

    def call(self, tool, /, **arguments):
        return json.loads(self.blocks(tool, **arguments)[0])
