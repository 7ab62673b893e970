"""The ways that a client can reach Muniment, and each as an entry in that client's spelling."""

from pathlib import Path
from typing import Any, NamedTuple

from muniment.engine.context import Grant
from muniment.engine.registry import Endpoint, operations
from muniment.gateway.clients.catalog import Client, Entry
from muniment.shared.settings import Settings

# What an engine reads from its environment: its settings, git's config, and the way to the models.
_PROXIES = "HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY", "NO_PROXY"
_INHERITED = [
    *(f"MUNIMENT_{name.upper()}" for name in Settings.__struct_fields__),
    *("XDG_CACHE_HOME", "XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM"),
    *("GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL"),
    *("HF_ENDPOINT", "HF_HOME", "HF_TOKEN", "HF_HUB_CACHE", "HF_HUB_OFFLINE", "HF_HUB_DISABLE_XET"),
    *_PROXIES,
    *map(str.lower, _PROXIES),
]


class Token(NamedTuple):
    name: str
    secret: str
    file: Path


class Address(NamedTuple):
    url: str
    token: str
    """The token itself, or the client's way to name the file that holds it."""


class Program(NamedTuple):
    command_line: list[str]
    variables: dict[str, str]


def server_names(name: str) -> dict[Endpoint, str]:
    return {Endpoint.NOTES: name, Endpoint.CODE: f"{name}-code"}


def entry_for(client: Client, way: Address | Program) -> Entry:
    values: dict[str, Any]
    if isinstance(way, Address):
        assert client.http
        form, values = client.http, {"$url": way.url, "$headers": {"Authorization": f"Bearer {way.token}"}}
    else:
        program, *arguments = way.command_line
        form = client.stdio
        values = {"$program": program, "$arguments": arguments, "$command_line": way.command_line}
        values |= {"$variables": way.variables, "$inherited": _INHERITED}
    values["$tools"] = dict.fromkeys(_reading_tools(way), client.each_tool)
    return {field: values.get(value, value) for field, value in form.items()}


def _reading_tools(way: Address | Program) -> list[str]:
    endpoints = [each for each in Endpoint if isinstance(way, Program) or way.url.endswith(each)]
    return [name for name, tool in operations().items() if tool.endpoint in endpoints and tool.grant is Grant.READ]


def fields_of(form: Entry) -> dict[str, str]:
    """The field in which a form holds each of `$url` and the like."""
    return {value: field for field, value in form.items() if str(value).startswith("$")}


def through_mcp_remote(address: Address) -> Program:
    """For a machine with no Muniment of its own. The token stays off the command line, where others could see it."""
    command_line = ["npx", "-y", "mcp-remote", address.url, "--header", "Authorization:${MUNIMENT_BEARER}"]
    return Program(command_line, {"MUNIMENT_BEARER": f"Bearer {address.token}"})
