"""Commands that set agents up: `connect` and `disconnect`."""

import sys
from pathlib import Path
from typing import Any

import click

from muniment.gateway.cli.connection import choose_port, engine, open_vault, own_environment
from muniment.gateway.cli.options import (
    exclude_option,
    grant_option,
    json_option,
    no_memory_option,
    served_port_option,
    vault_option,
    yes_option,
)
from muniment.gateway.cli.output import access_of, counted, say, say_json, tell
from muniment.gateway.daemon.client import EngineClient
from muniment.gateway.daemon.protocol import Listen
from muniment.shared.errors import BadInput, NotFound
from muniment.shared.terminal import one_line

_QUESTIONS = {
    "propose": "May agents propose facts, for you to approve?",
    "board": "May agents edit the architecture board, and commit agreements?",
}


def _client_ids(_: click.Context, __: click.Parameter, start: str) -> list[str]:
    from muniment.gateway.clients.catalog import CLIENTS

    return [client.id for client in CLIENTS if client.id.startswith(start)]


server_option = click.option(
    "--name", "server", default="muniment", show_default=True, help="The server's name. Give a second vault another."
)


@click.command()
@click.argument("clients", metavar="[CLIENT]...", nargs=-1, shell_complete=_client_ids)
@click.option("--print", "by_hand", is_flag=True, help="Show the block to add by hand, and change no config.")
@click.option("--stdio", is_flag=True, help="Let the client start Muniment, for the folder that it works in.")
@grant_option
@click.option("--read-only", is_flag=True, help="Allow no writes, and do not ask.")
@exclude_option
@no_memory_option
@server_option
@yes_option
@served_port_option
@vault_option
@json_option
@click.pass_context
def connect(
    context: click.Context,
    /,
    clients: tuple[str, ...],
    grants: tuple[str, ...],
    read_only: bool,
    excluded: tuple[str, ...],
    no_memory: bool,
    yes: bool,
    port: int | None,
    vault: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Set up your agents to use this vault, and check that it works.

    CLIENT is claude-code, claude-desktop, cursor, vscode, opencode, zed, gemini, codex, windsurf or devin. With none,
    every installed one is set up.

    \b
    muniment connect cursor --grant board
    muniment connect claude-code --stdio
    muniment connect zed --print
    """
    if grants and read_only:
        raise click.UsageError("Pass --grant or --read-only, not both.")
    with open_vault(vault) as client:
        known = client.call("client_list", environment=own_environment())
        names = _chosen(clients, known)
        port, is_open = choose_port(client, port)
        must_start = not (is_open or options["stdio"])
        if must_start and not options["by_hand"]:
            client.request(Listen(port))
        options |= {"excluded_folders": excluded or None, "sees_memory": False if no_memory else None, "port": port}
        may_ask = sys.stdin.isatty() and sys.stderr.isatty() and not yes
        requests = {name: options | {"grants": list(grants) if grants or read_only else None} for name in names}
        if may_ask:
            _ask(client, requests, known)
        results = [_connect(client, name, request, as_json) for name, request in requests.items()]
    if as_json:
        say_json(results)
    elif must_start:
        tell("Muniment is not serving yet. Run `muniment up`, or `muniment service install` to start it at login.")
    if any(result["problem"] for result in results):
        context.exit(1)


def _chosen(clients: tuple[str, ...], known: Any) -> list[str]:
    from muniment.gateway.clients.catalog import find_client

    if clients:
        return list(dict.fromkeys(find_client(name).id for name in clients))
    if installed := [each["client"] for each in known["clients"] if each["is_installed"]]:
        return installed
    raise NotFound(f"No client was found here. Name one of: {', '.join(each['client'] for each in known['clients'])}.")


def _ask(client: EngineClient, requests: dict[str, dict[str, Any]], known: Any) -> None:
    """With nobody to ask, the options decide: a new token only reads, and an old one keeps what it has."""
    undecided = [
        each
        for each in known["clients"]
        if (request := requests.get(each["client"])) and request["grants"] is None
        # Printing a block never changes a live token.
        if not (request["by_hand"] and each["grants"] is not None and each["server"] == request["server"])
    ]
    answers = _ask_about_grants(undecided) if undecided else []
    for each in undecided:
        requests[each["client"]]["grants"] = answers
    preview = {"environment": own_environment(), "or_by_hand": True, "dry_run": True}
    for name, request in requests.items():
        if consequences := client.call("client_connect", client=name, **preview, **request)["consequences"]:
            click.confirm(one_line(" ".join([*consequences, "Go on?"])), abort=True, err=True)


def _ask_about_grants(chosen: list[Any]) -> list[str]:
    tell(f"Connecting {', '.join(each['title'] for each in chosen)}.")
    return [
        grant
        for grant, question in _QUESTIONS.items()
        if click.confirm(question, default=all(grant in (each["grants"] or ()) for each in chosen), err=True)
    ]


def _connect(client: EngineClient, name: str, options: dict[str, Any], as_json: bool) -> Any:
    result = client.call(
        "client_connect", client=name, environment=own_environment(), or_by_hand=True, confirmed=True, **options
    )
    if as_json:
        return result
    if result["warning"]:
        tell(one_line(result["warning"]))
    title, access = result["title"], access_of(result)
    if result["block"]:
        if result["problem"]:
            tell(one_line(result["problem"]))
        tell(one_line(f"{title}: add this under `{result['key']}` in {result['file']}. Its token may: {access}."))
        say(result["block"].rstrip())
        return result
    say(f"{title}: connected, with {counted(result['tools'], 'tool')} ({access}). Restart it to load them.")
    _say_files(result)
    for folder in result["replaced_vaults"]:
        say(one_line(f"  It no longer reaches {folder}. To keep two vaults, give one a --name."))
    return result


@click.command()
@click.argument("clients", metavar="CLIENT...", nargs=-1, required=True, shell_complete=_client_ids)
@server_option
def disconnect(clients: tuple[str, ...], server: str) -> None:
    """Take Muniment out of a client's config, and revoke its token."""
    with engine() as client:
        for name in clients:
            result = client.call("client_disconnect", client=name, server=server, environment=own_environment())
            if not (result["backup"] or result["revoked"]):
                raise BadInput(f"{result['title']} has no server named {server}. See `muniment doctor`.")
            revoked = (
                f"Revoked the token {', '.join(result['revoked'])}." if result["revoked"] else "No token was revoked."
            )
            say(f"{result['title']}: disconnected. {revoked}")
            for folder in result["vaults"]:
                say(one_line(f"  It no longer reaches {folder}."))
            if result["backup"]:
                _say_files(result)


def _say_files(result: Any) -> None:
    say(one_line(f"  Config: {result['file']}"))
    if result["backup"]:
        say(one_line(f"  Backup: {result['backup']}"))


COMMANDS = [connect, disconnect]
