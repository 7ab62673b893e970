"""Commands for the architecture board. Each calls the tool that an agent would."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from muniment.gateway.cli import board_text
from muniment.gateway.cli.connection import catch_up, current_vault, open_vault
from muniment.gateway.cli.options import dry_run_option, json_option, vault_option
from muniment.gateway.cli.output import counted, say, say_json, tell

STATUS = click.Choice(["proposed", "built"])
Command = Callable[..., None]


@click.group()
def board() -> None:
    """See, check and edit the architecture board. A scope goes by its id, or by its name or path if unique."""


def _call(vault: Path | None, tool: str, **arguments: Any) -> Any:
    with current_vault(vault) as client:
        return _telling_warnings(client.call(tool, **arguments))


def _telling_warnings(result: Any) -> Any:
    for warning in result.get("warnings", ()):
        tell(warning)
    return result


def _typed(_: click.Context, __: click.Parameter, pairs: tuple[str, ...]) -> dict[str, Any]:
    """`--field port=80` is a number, `--field 'port="80"'` a string, and `--field port=null` removes it."""
    if any("=" not in pair for pair in pairs):
        raise click.BadParameter("give a name and a value, such as port=80.")
    return {name: board_text.value_of(text) for name, _, text in (pair.partition("=") for pair in pairs)}


description_option = click.option("--description", help="What it is for.")


def _specification_options(command: Command) -> Command:
    template = click.option("--template", metavar="ID", help="Which kind it is.")
    help = "A value for one of the template's fields. null removes it."
    fields = click.option("--field", "fields", multiple=True, metavar="NAME=VALUE", callback=_typed, help=help)
    return template(description_option(fields(vault_option(command))))


@board.command()
@click.argument("scope", default="")
@vault_option
@json_option
def show(scope: str, vault: Path | None, as_json: bool) -> None:
    """Print the map, or one scope with what is inside it."""
    with current_vault(vault) as client:
        whole = client.call("board_map", scope=scope)
    say_json(whole) if as_json else say(board_text.of_map(whole))


@board.command()
@vault_option
@json_option
def check(vault: Path | None, as_json: bool) -> None:
    """Exit with 1 if the board has drift or errors. For CI: it needs no earlier index."""
    with open_vault(vault, when_missing="temporary") as client:
        catch_up(client)
        whole = client.call("board_map")
    problems = whole["errors"] + whole["drift"]
    if as_json:
        say_json({name: whole[name] for name in ("errors", "drift")})
    else:
        say(board_text.of_findings(whole, "errors", "drift") or board_text.all_clear(whole))
    sys.exit(1 if problems else 0)


@board.command()
@click.option("--adopt", is_flag=True, help="Put the draft on the board.")
@vault_option
@json_option
def suggest(adopt: bool, vault: Path | None, as_json: bool) -> None:
    """Draft a map from the code graph."""
    draft = _call(vault, "suggest_map")
    say_json(draft) if as_json else say(board_text.of_suggestion(draft))
    if adopt:
        tell(f"Added {counted(len(_call(vault, 'adopt_map')['added']), 'item')} to the board.")


@board.command()
@click.argument("name")
@click.option("--path", help="Its folder or file, from the top of the vault.")
@click.option("--parent", metavar="SCOPE", help="By default, the scope whose path contains this one's.")
@_specification_options
def propose(vault: Path | None, **values: Any) -> None:
    """Propose a scope, and print its id."""
    say(_call(vault, "create_proposed_scope", **values)["scope"]["id"])


@board.command()
@click.argument("origin", metavar="FROM")
@click.argument("target", metavar="TO")
@click.option("--label", help="A few words for the arrow.")
@click.option("--status", type=STATUS, help="Instead of proposed.")
@_specification_options
def connect(vault: Path | None, origin: str, target: str, **values: Any) -> None:
    """Connect two scopes, and print the connection's id."""
    say(_call(vault, "create_connection", **{"from": origin, "to": target}, **values)["connection"]["id"])


@board.command()
@click.argument("id")
@click.option("--name", help="Of a scope.")
@click.option("--path", help="Of a scope.")
@click.option("--parent", help="Of a scope. Empty for the top level.")
@click.option("--label", help="Of a connection.")
@click.option("--from", help="Of a connection.")
@click.option("--to", help="Of a connection.")
@_specification_options
def update(vault: Path | None, id: str, **values: Any) -> None:
    """Change a scope or a connection."""
    if all(value in (None, {}) for value in values.values()):
        raise click.UsageError("Say what to change, with an option.")
    _call_by_kind(vault, "update_{}", id, **values)


@board.command()
@click.argument("id")
@click.option("--stop", is_flag=True, help="Take the mark away.")
@vault_option
def building(vault: Path | None, id: str, stop: bool) -> None:
    """Show that a scope or a connection is being built."""
    _call_by_kind(vault, "set_{}_building", id, building=not stop)


@board.command()
@click.argument("id")
@click.argument("status", type=STATUS, default="built")
@vault_option
def flip(vault: Path | None, id: str, status: str) -> None:
    """Set a scope or a connection to built, or back to proposed."""
    _call_by_kind(vault, "set_{}_status", id, status=status)


@board.command()
@click.argument("id")
@click.option("--built", is_flag=True, help="Even if it, or anything that goes with it, is built. No code is deleted.")
@vault_option
def discard(vault: Path | None, id: str, built: bool) -> None:
    """Delete a proposed scope or connection, and print what went."""
    result = _call(vault, "board_discard", id=id) if built else _call_by_kind(vault, "delete_proposed_{}", id)
    say("\n".join(result["deleted"]))


@board.command()
@click.argument("id")
@click.option(
    "--for",
    "applies_to",
    type=click.Choice(["scope", "connection"]),
    default="scope",
    show_default=True,
    help="What it describes.",
)
@click.option("--label", help="Its name for people.")
@description_option
@click.option("--field", "optional", multiple=True, metavar="NAME[:TYPE]", help="A string, number or boolean.")
@click.option("--required-field", "required", multiple=True, metavar="NAME[:TYPE]", help="One that must be given.")
@vault_option
def template(vault: Path | None, optional: tuple[str, ...], required: tuple[str, ...], **values: Any) -> None:
    """Add a template: a kind of scope or connection, with fields of its own."""
    fields = [
        {"name": field.partition(":")[0], "type": field.partition(":")[2] or "string", "required": field in required}
        for field in required + optional
    ]
    _call(vault, "create_template", fields=fields, **values)


@board.command()
@click.argument("paths", nargs=-1)
@click.option("-m", "--message", required=True, help="What was agreed.")
@dry_run_option
@vault_option
@json_option
def commit(vault: Path | None, paths: tuple[str, ...], message: str, dry_run: bool, as_json: bool) -> None:
    """Commit board and code as one agreement. PATHS, from the top of the vault, limit the code."""
    result = _call(vault, "commit_agreement", message=message, paths=paths or None, dry_run=dry_run)
    say_json(result) if as_json else say(board_text.of_agreement(result))


@board.command()
@click.option("--select", metavar="SCOPE", help="Point at this scope.")
@click.option("--enter", metavar="SCOPE", help="Look inside this scope. Empty for the top level.")
@click.option("--query", help="Search for this.")
@vault_option
def view(vault: Path | None, select: str | None, enter: str | None, query: str | None) -> None:
    """Print what the open board tab shows, after steering it if asked."""
    steps = [("navigate_to_scope", "id", enter), ("select_scope", "id", select), ("set_query", "query", query)]
    with open_vault(vault) as client:
        for tool, name, value in steps:
            if value is not None:
                client.call(tool, **{name: value})
        say_json(client.call("get_current_view"))


@board.command()
@vault_option
def selection(vault: Path | None) -> None:
    """Print what was handed over with Add to chat."""
    say_json(_call(vault, "get_selection"))


def _call_by_kind(vault: Path | None, tool: str, id: str, **arguments: Any) -> Any:
    """`tool` has a gap for the word `scope` or `connection`."""
    with current_vault(vault) as client:
        is_connection = any(connection["id"] == id for connection in client.call("board_map")["connections"])
        kind = "connection" if is_connection else "scope"
        return _telling_warnings(client.call(tool.format(kind), id=id, **arguments))


COMMANDS = [board]
