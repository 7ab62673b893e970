"""Write docs/tools.md and docs/commands.md from the declarations: `python -m scripts.write_reference`."""

import inspect
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click
from msgspec import inspect as types

from muniment.engine.context import Grant
from muniment.engine.input_schemas import input_schema
from muniment.engine.registry import Endpoint, Operation
from muniment.gateway.cli.contents import SECTIONS, SHORTCUTS, load_command
from muniment.gateway.operations import operations

DOCS = Path(__file__).parents[1] / "docs"
_GENERATED = "<!-- Written by `python -m scripts.write_reference`. Change the declarations, not this page. -->"
_ENDPOINTS = {Endpoint.NOTES: "Notes and memory", Endpoint.CODE: "Code and board"}
_COMMON_OPTIONS = "--vault", "--json"
_TOOLS_INTRODUCTION = """\
`muniment mcp` serves the tools of both endpoints, and `muniment call TOOL JSON` runs any of them from a shell.
A token's list leaves out the tools that it may not call. See [connecting.md](connecting.md).

A result is one block of compact JSON, unless it says Markdown. A result that is a bare array gets a second block when
there is a cursor, or when indexing is not finished. Since some clients take only an object, it also comes as the
structured content `{result, notice}`, though not to Codex, which would show its model both. Below,
`[]` marks a list, and braces hold an object's fields.

In an argument, a path counts from the top of a root, or is absolute. In a result it counts from its root, and where
there are several, `source_id` or a symbol's id names that."""
_COMMANDS_INTRODUCTION = """\
A command acts on the vault in the current folder, on its nearest parent that is one, or on `--vault FOLDER`. With
`--json` it prints its result as JSON. Results go to standard output, and progress and advice to standard error. Only
progress bars have colour, and `NO_COLOR` turns it off. A path may count from the current folder, except for the board.

| Exit code | Meaning |
|---|---|
| 0 | Done |
| 1 | Refused, with one line that names the cause and the next step; or a gate such as `drift` found something |
| 2 | Stored data is not what was signed, or `doctor` found a fault |
| 130 | Interrupted |"""


def pages() -> dict[Path, str]:
    written = {"tools.md": _tools_page(), "commands.md": _commands_page()}
    return {DOCS / name: "\n\n".join(filter(None, blocks)) + "\n" for name, blocks in written.items()}


def _tools_page() -> Iterator[str]:
    yield from ("# Tools", _GENERATED, _TOOLS_INTRODUCTION)
    for endpoint, title in _ENDPOINTS.items():
        yield f"## {title}: `{endpoint}`"
        for name, tool in sorted(operations().items()):
            if tool.endpoint is endpoint:
                yield from (f"### `{name}`", *_describe_tool(tool))


def _describe_tool(tool: Operation) -> Iterator[str]:
    needs = "" if tool.grant is Grant.READ else f" Needs the `{tool.grant}` grant."
    yield tool.description + needs + (f" Also the resource `{tool.resource}`." if tool.resource else "")
    schema = input_schema(tool.arguments)
    rows = [
        [f"`{name}`", _type_of(field), _default_of(field, name in schema.get("required", ())), field.get("description")]
        for name, field in schema["properties"].items()
    ]
    yield _table(["Argument", "Type", "Default", "Meaning"], rows)
    shape = _shape(types.type_info(tool.result), depth=2)
    yield "Returns Markdown." if tool.result is str else f"Returns `{shape}`." if shape else ""


def _type_of(field: dict[str, Any]) -> str:
    return " or ".join(f"`{value}`" for value in field["enum"]) if "enum" in field else str(field["type"])


def _default_of(field: dict[str, Any], is_required: bool) -> str:
    return "required" if is_required else f"`{json.dumps(field['default'])}`" if "default" in field else ""


def _shape(kind: types.Type, depth: int) -> str:
    match kind:
        case types.Metadata():
            return _shape(kind.type, depth)
        case types.UnionType():
            return max((_shape(each, depth) for each in kind.types), key=len)
        case types.CollectionType():
            return "[]" + _shape(kind.item_type, depth)
        case types.StructType() if depth:
            return "{" + ", ".join(field.encode_name + _shape(field.type, depth - 1) for field in kind.fields) + "}"
    return ""


def _commands_page() -> Iterator[str]:
    yield from ("# Commands", _GENERATED, _COMMANDS_INTRODUCTION)
    yield f"These also work directly after `muniment`: {', '.join(f'`{name}`' for name in SHORTCUTS)}."
    for heading, names in SECTIONS.items():
        yield f"## {heading}"
        for name in names:
            yield from _describe_command(load_command(name), f"muniment {name}")


def _describe_command(command: click.Command, path: str) -> Iterator[str]:
    context = click.Context(command)
    options = [each for each in command.params if isinstance(each, click.Option) and not each.hidden]
    arguments = [piece for each in command.params for piece in each.get_usage_pieces(context)]
    common = [f"[{option.opts[0]}]" for option in options if option.opts[0] in _COMMON_OPTIONS]
    yield f"### `{' '.join([path, *arguments, *common])}`"
    for paragraph in inspect.cleandoc(command.help or "").split("\n\n"):
        is_example = paragraph.startswith("\b")
        yield f"```sh{paragraph[1:]}\n```" if is_example else " ".join(paragraph.split())
    records = [option.get_help_record(context) for option in options if option.opts[0] not in _COMMON_OPTIONS]
    yield _table(["Option", "Meaning"], [[f"`{name}`", meaning] for name, meaning in filter(None, records)])
    if isinstance(command, click.Group):
        for name, subcommand in sorted(command.commands.items()):
            yield from _describe_command(subcommand, f"{path} {name}")


def _table(headings: list[str], rows: list[list[str]]) -> str:
    lines = [
        " | ".join(" ".join((cell or "").split()).replace("|", "\\|") for cell in row) for row in (headings, *rows)
    ]
    head, *body = (f"| {line} |" for line in lines)
    return "\n".join([head, "|" + "---|" * len(headings), *body]) if rows else ""


if __name__ == "__main__":
    for file, text in pages().items():
        file.write_text(text, encoding="utf-8")
