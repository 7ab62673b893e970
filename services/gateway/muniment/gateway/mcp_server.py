"""The registry's tools as an MCP server, whatever the transport."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Iterator
from functools import cache
from typing import Any, TypeVar, get_origin

from mcp import types
from mcp.server import Server, ServerRequestContext
from mcp.shared.exceptions import MCPError
from mcp.types.version import HANDSHAKE_PROTOCOL_VERSIONS

from muniment.engine.context import Context, Grant
from muniment.engine.input_schemas import input_schema
from muniment.engine.registry import Answer, Endpoint, Operation, find_resource, tools
from muniment.gateway.clients.catalog import takes_text_only
from muniment.gateway.instructions import instructions_for
from muniment.gateway.operations import invoke, operations
from muniment.shared.errors import BadInput, MunimentError, NotFound
from muniment.shared.version import VERSION

Request = ServerRequestContext[Any]
Result = TypeVar("Result")

_RESOURCE_NOT_FOUND = -32002


def make_server(endpoints: tuple[Endpoint, ...], context_of: Callable[[Request], Context]) -> Server[Any]:
    """`context_of` says who is asking and of which vault. It may block."""
    door = _Door(endpoints, context_of)
    return Server(
        "muniment",
        version=VERSION,
        instructions=instructions_for(endpoints),
        on_list_tools=_on_a_thread(door.list_tools),
        on_call_tool=_on_a_thread(door.call_tool),
        on_list_resources=_on_a_thread(door.list_resources),
        on_list_resource_templates=_on_a_thread(door.list_templates),
        on_read_resource=_on_a_thread(door.read_resource),
        # No argument travels in a header. Left to find that out, the library would list the tools for every call.
        get_tool_input_schema=lambda _: None,
    )


class _Door:
    def __init__(self, endpoints: tuple[Endpoint, ...], context_of: Callable[[Request], Context]) -> None:
        self._endpoints = endpoints
        self._context_of = context_of

    def list_tools(self, request: Request, _: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_describe(tool.name) for tool in self._offered(request)])

    def call_tool(self, request: Request, call: types.CallToolRequestParams) -> types.CallToolResult:
        tool = operations().get(call.name)
        if tool is None or tool.endpoint not in self._endpoints:
            raise MCPError(types.INVALID_PARAMS, f"Unknown tool: {call.name[:80]}")
        try:
            answer = invoke(tool.name, self._context_of(request), call.arguments or {})
        except MunimentError as error:  # A refusal is a result too, so that the agent reads it.
            return types.CallToolResult(content=[types.TextContent(text=str(error))], is_error=True)
        return _result_of(answer, get_origin(tool.result) is list and not takes_text_only(_names_of_client(request)))

    def list_resources(self, request: Request, _: object) -> types.ListResourcesResult:
        fixed = [types.Resource(uri=uri, **_labels(tool)) for uri, tool in self._resources(request) if "{" not in uri]
        return types.ListResourcesResult(resources=fixed)

    def list_templates(self, request: Request, _: object) -> types.ListResourceTemplatesResult:
        varied = [(uri, tool) for uri, tool in self._resources(request) if "{" in uri]
        templates = [types.ResourceTemplate(uri_template=uri, **_labels(tool)) for uri, tool in varied]
        return types.ListResourceTemplatesResult(resource_templates=templates)

    def read_resource(self, request: Request, read: types.ReadResourceRequestParams) -> types.ReadResourceResult:
        try:
            context = self._context_of(request)
            tool, arguments = find_resource(read.uri, tools(context.caller, self._endpoints))
            answer = invoke(tool.name, context, arguments)
        except MunimentError as error:
            is_missing = isinstance(error, NotFound | BadInput)
            raise MCPError(_not_found_code(request) if is_missing else types.INTERNAL_ERROR, str(error)) from None
        text = types.TextResourceContents(uri=read.uri, mime_type=_labels(tool)["mime_type"], text=answer.text)
        return types.ReadResourceResult(contents=[text])

    def _offered(self, request: Request) -> list[Operation]:
        return tools(self._context_of(request).caller, self._endpoints)

    def _resources(self, request: Request) -> list[tuple[str, Operation]]:
        return [(tool.resource, tool) for tool in self._offered(request) if tool.resource]


def _names_of_client(request: Request) -> Iterator[str]:
    if greeting := request.session.client_params:
        yield greeting.client_info.name
    if request.request:  # Over HTTP, a greeting of the earlier revisions is not kept for the next request.
        yield request.request.headers.get("user-agent", "")


def _result_of(answer: Answer, needs_object: bool) -> types.CallToolResult:
    notice = " ".join(answer.notices)
    texts = [answer.text, notice] if notice else [answer.text]
    result = types.CallToolResult(content=[types.TextContent(text=text) for text in texts], is_error=False)
    if needs_object:
        # Where there is no structured content, Gemini CLI makes it from the text, and then refuses all but an object.
        # Claude Code shows the model this in place of the text, so it must hold the notice too.
        result.structured_content = {"result": json.loads(answer.text)} | ({"notice": notice} if notice else {})
    return result


def _on_a_thread(handle: Callable[[Request, Any], Result]) -> Callable[[Request, Any], Awaitable[Result]]:
    return lambda request, parameters: asyncio.to_thread(handle, request, parameters)


def _not_found_code(request: Request) -> int:
    """The revision of 2026-07-28 retired the code that earlier ones ask for."""
    return _RESOURCE_NOT_FOUND if request.protocol_version in HANDSHAKE_PROTOCOL_VERSIONS else types.INVALID_PARAMS


def _labels(tool: Operation) -> dict[str, Any]:
    mime_type = "text/markdown" if tool.result is str else "application/json"
    return {"name": tool.name, "description": tool.description, "mime_type": mime_type}


@cache
def _describe(name: str) -> types.Tool:
    tool: Operation = operations()[name]
    hints = types.ToolAnnotations(
        read_only_hint=tool.grant is Grant.READ, destructive_hint=tool.is_destructive, open_world_hint=False
    )
    return types.Tool(
        name=name, description=tool.description, input_schema=input_schema(tool.arguments), annotations=hints
    )
