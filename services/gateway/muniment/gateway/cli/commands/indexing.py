"""Commands that make a vault and keep it current: `up`, `index` and `status`."""

import shlex
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import click

from muniment.gateway.cli.connection import catch_up, engine, open_vault, own_settings, served_ports, until_interrupted
from muniment.gateway.cli.options import PATH, json_option, port_option, skip_vectors_option, vault_option
from muniment.gateway.cli.output import counted, say, say_json, tell
from muniment.gateway.daemon.client import EngineClient
from muniment.gateway.daemon.protocol import ALL_STAGES, Listen
from muniment.shared.clock import time_left
from muniment.shared.errors import MunimentError, Unavailable
from muniment.shared.terminal import one_line

_LISTED = 10
folder_argument = click.argument("folder", type=PATH, required=False)


@click.command()
@folder_argument
@vault_option
@port_option
@skip_vectors_option
def up(folder: Path | None, vault: Path | None, port: int | None, skip_vectors: bool) -> None:
    """Index a folder, watch it and serve it to agents, until interrupted."""
    settings = own_settings()
    port = port or settings.port
    opened = open_vault(
        _one_folder(folder, vault), when_missing="create", serve=True, vectors=not skip_vectors, history=True
    )
    with until_interrupted(), ExitStack() as held:
        # This makes the engine load its web libraries now. Beside the scan of a large vault, that takes seconds longer.
        served_ports(held.enter_context(engine()))
        client = held.enter_context(opened)
        client.request(Listen(port))
        _tell_how_to_connect(client, port, is_stack=bool(settings.broker_url))
        try:
            say(_describe(catch_up(client, summary="short")))
            for stage, problem in catch_up(client, ALL_STAGES, summary="short")["problems"].items():
                tell(f"{stage.capitalize()}: {problem}")
        except MunimentError as error:
            tell(f"{error} Indexing will be tried again, and what is already indexed is served.")
        tell("Watching for changes. Press Ctrl-C to stop.")
        client.wait_until_engine_ends()


@click.command()
@folder_argument
@vault_option
@skip_vectors_option
@json_option
def index(folder: Path | None, vault: Path | None, skip_vectors: bool, as_json: bool) -> None:
    """Bring a folder's index up to date, and exit."""
    with open_vault(
        _one_folder(folder, vault), when_missing="create", vectors=not skip_vectors, history=True, keywords=True
    ) as client:
        summary = catch_up(client, ALL_STAGES, rescan=True, summary="whole" if as_json else "short")
    say_json(summary) if as_json else say(_describe(summary))
    if len(summary["unlinked"]) > summary["files"] / 2:
        raise Unavailable("Linking failed for most files, so the graph is of little use. See the engine's log.")


@click.command()
@vault_option
@json_option
def status(vault: Path | None, as_json: bool) -> None:
    """Show what is indexed, what was skipped and why, and what needs you."""
    with open_vault(vault) as client:
        if not (state := client.call("status"))["watching"]:
            with suppress(MunimentError):  # The status itself says why indexing failed.
                catch_up(client)
            state = client.call("status")
    if as_json:
        return say_json(state)
    index = state["index"]
    left = f", {time_left(index['seconds_left'])}" if "seconds_left" in index else ""
    progress = index.get("problem") or f"{index['done']:,} of {index['total']:,} files{left}"
    say(f"{one_line(state['folder'])}: {'ready' if index['ready'] else f'not ready ({progress})'}")
    if pending := index.get("pending"):
        say(f"Still to do: {', '.join(pending)}.")
    say(_describe(state["summary"], listed=None))
    say(f"The database of all vaults takes {state['disk_bytes'] / 1e6:,.0f} MB.")
    for warning in state["warnings"]:
        say(warning)
    return None


def _one_folder(folder: Path | None, vault: Path | None) -> Path | None:
    if folder and vault:
        raise click.UsageError("Name the folder once: as FOLDER or with --vault.")
    return folder or vault


def _tell_how_to_connect(client: EngineClient, port: int, is_stack: bool) -> None:
    tell(f"Notes and memory:  http://127.0.0.1:{port}/mcp\nCode and board:    http://127.0.0.1:{port}/mcp-code")
    if is_stack:
        tell("Send the header:   Authorization: Bearer TOKEN")
        tell("Get a token with:  docker compose run --rm cli token create NAME")
        tell("Or an agent's whole config block:  docker compose run --rm cli connect CLIENT --print")
    elif file := client.call("token_first")["file"]:
        tell(f"Send the header:   Authorization: Bearer $(cat {shlex.quote(file)})")
        tell("Or set up your agents from another terminal, with `muniment connect`.")
    else:
        tell("Agents need a token. Run `muniment connect`, or `muniment token create NAME`.")


def _describe(summary: Any, listed: int | None = _LISTED) -> str:
    contents = f"{counted(summary['notes'], 'note')}, {counted(summary['symbols'], 'symbol')}"
    lines = [f"Indexed {counted(summary['files'], 'file')}: {contents}."]
    for heading, key in ("Skipped", "skipped"), ("Partly read", "partly_read"), ("Could not link", "unlinked"):
        if files := summary[key]:
            lines.append(f"{heading} {counted(len(files), 'file')}:")
            lines += [f"  {one_line(file['path'])}: {file['reason']}" for file in files[:listed]]
        if listed and len(files) > listed:
            lines.append(f"  and {len(files) - listed:,} more, which `muniment status` lists")
    if summary["not_read"]:
        lines += ["Not read:", *(line for group in summary["not_read"] for line in _describe_not_read(group, listed))]
    lines += [f"{stage.capitalize()}: {problem}" for stage, problem in summary["problems"].items()]
    return "\n".join(lines)


def _describe_not_read(group: Any, listed: int | None) -> Iterator[str]:
    counts = " and ".join(counted(group[f"{noun}s"], noun) for noun in ("file", "folder") if group[f"{noun}s"])
    kinds = [f"{count:,} {one_line(suffix)}" for suffix, count in group["suffixes"].items()]
    suffixes = f" ({', '.join(_first(kinds, listed))})" if kinds and not group["paths"] else ""
    step = f" To read one, {group['next_step']}." if group["next_step"] else ""
    yield f"  {counts}{suffixes}: {group['reason']}.{step}"
    paths = [one_line(f"{path}  {command}".rstrip()) for path, command in group["paths"].items()]
    yield from (f"    {line}" for line in _first(paths, listed))


def _first(items: list[str], count: int | None) -> list[str]:
    return [*items[:count], f"and {len(items) - count:,} more"] if count and len(items) > count else items


COMMANDS = [up, index, status]
