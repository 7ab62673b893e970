"""The registry's tools as an MCP server, whatever the transport."""

import asyncio
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

import mcp_types as types
from mcp.server import Server, ServerRequestContext
from mcp.shared.exceptions import MCPError
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS

from muniment.core.context import Context, Grant
from muniment.core.input_schemas import input_schema
from muniment.core.registry import Endpoint, Operation, find_resource, invoke, operations, tools
from muniment.gateway.instructions import instructions_for
from muniment.shared.errors import BadInput, MunimentError, NotFound
from muniment.shared.version import VERSION

Request = ServerRequestContext[Any]

_RESOURCE_NOT_FOUND = -32002


def make_server(endpoints: tuple[Endpoint, ...], context_of: Callable[[Request], Context]) -> Server[Any]:
    """`context_of` says who is asking and of which vault. It may block."""

    async def list_tools(request: Request, _: object) -> types.ListToolsResult:
        context = await asyncio.to_thread(context_of, request)
        return types.ListToolsResult(tools=[_describe(tool.name) for tool in tools(context.caller, endpoints)])

    async def call_tool(request: Request, call: types.CallToolRequestParams) -> types.CallToolResult:
        if not is_tool(call.name, endpoints):
            raise MCPError(types.INVALID_PARAMS, f"Unknown tool: {call.name[:80]}")
        result = await asyncio.to_thread(run_tool, call.name, call.arguments or {}, lambda: context_of(request))
        return types.CallToolResult.model_validate(result)

    async def list_resources(request: Request, _: object) -> types.ListResourcesResult:
        offered = tools((await asyncio.to_thread(context_of, request)).caller, endpoints)
        fixed = [(tool.resource, tool) for tool in offered if tool.resource and "{" not in tool.resource]
        return types.ListResourcesResult(resources=[types.Resource(uri=uri, **_labels(tool)) for uri, tool in fixed])

    async def list_templates(request: Request, _: object) -> types.ListResourceTemplatesResult:
        offered = tools((await asyncio.to_thread(context_of, request)).caller, endpoints)
        varied = [(tool.resource, tool) for tool in offered if tool.resource and "{" in tool.resource]
        templates = [types.ResourceTemplate(uri_template=uri, **_labels(tool)) for uri, tool in varied]
        return types.ListResourceTemplatesResult(resource_templates=templates)

    async def read_resource(request: Request, read: types.ReadResourceRequestParams) -> types.ReadResourceResult:
        try:
            context = await asyncio.to_thread(context_of, request)
            tool, arguments = find_resource(read.uri, tools(context.caller, endpoints))
            answer = await asyncio.to_thread(invoke, tool.name, context, arguments)
        except MunimentError as error:
            is_missing = isinstance(error, NotFound | BadInput)
            raise MCPError(_not_found_code(request) if is_missing else types.INTERNAL_ERROR, str(error)) from None
        text = types.TextResourceContents(uri=read.uri, mime_type=_labels(tool)["mime_type"], text=answer.text)
        return types.ReadResourceResult(contents=[text])

    return Server(
        "muniment",
        version=VERSION,
        instructions=instructions_for(endpoints),
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_list_resources=list_resources,
        on_list_resource_templates=list_templates,
        on_read_resource=read_resource,
        # No argument travels in a header. Left to find that out, the library would list the tools for every call.
        get_tool_input_schema=lambda _: None,
    )


def is_tool(name: str, endpoints: tuple[Endpoint, ...]) -> bool:
    return name in operations() and operations()[name].endpoint in endpoints


def run_tool(name: str, arguments: Mapping[str, Any], make_context: Callable[[], Context]) -> dict[str, Any]:
    """The result as MCP spells it. A refusal is a result too, so that the agent reads it."""
    try:
        answer = invoke(name, make_context(), arguments)
        texts, is_error = [answer.text, " ".join(answer.notices)] if answer.notices else [answer.text], False
    except MunimentError as error:
        texts, is_error = [str(error)], True
    return {"content": [{"type": "text", "text": text} for text in texts], "isError": is_error}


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
