"""The ways that a client can reach Muniment, and each as an entry in that client's spelling."""

from pathlib import Path
from typing import Any, NamedTuple

from muniment.engine.registry import Endpoint
from muniment.gateway.clients.catalog import Client, Entry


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
        values["$variables"] = way.variables
    return {field: values.get(value, value) for field, value in form.items()}


def fields_of(form: Entry) -> dict[str, str]:
    """The field in which a form holds each of `$url` and the like."""
    return {value: field for field, value in form.items() if str(value).startswith("$")}


def through_mcp_remote(address: Address) -> Program:
    """For a machine with no Muniment of its own. The token stays off the command line, where others could see it."""
    command_line = ["npx", "-y", "mcp-remote", address.url, "--header", "Authorization:${MUNIMENT_BEARER}"]
    return Program(command_line, {"MUNIMENT_BEARER": f"Bearer {address.token}"})
