"""Commands that read the code graph."""

from pathlib import Path

import click
import msgspec

from muniment.gateway.cli.connection import current_vault
from muniment.gateway.cli.options import json_option, vault_option
from muniment.gateway.cli.output import say, say_json, tell
from muniment.gateway.engine.protocol import Call
from muniment.shared.errors import NotFound
from muniment.shared.terminal import one_line


@click.command()
@click.argument("name")
@vault_option
@json_option
def find(name: str, vault: Path | None, as_json: bool) -> None:
    """Show where a symbol is defined."""
    with current_vault(vault) as client:
        done = client.request(Call("code_find_symbol", {"name": name}))
    found = msgspec.json.decode(done.text)
    if as_json:
        say_json(found)
    elif not found:
        tell(f"No symbol is named {name}.")
    else:
        for symbol in found:
            say(one_line(f"{symbol['source']}:{symbol['lines']}  {symbol['id'].rpartition('#')[2]}"))
    for notice in done.notices:
        tell(notice)


@click.command()
@click.argument("target")
@click.option("--depth", type=int, default=3, show_default=True, help="How many calls away to look.")
@vault_option
@json_option
def impact(target: str, depth: int, vault: Path | None, as_json: bool) -> None:
    """Show what a change to a symbol can break."""
    with current_vault(vault) as client:
        result = client.call("code_impact", target=target, depth=depth)
    if as_json:
        return say_json(result)
    if result["span"] is None:
        near = ", ".join(result["suggestions"])
        raise NotFound(f"No symbol is named {target}. " + (f"Near names: {near}." if near else "Try `muniment find`."))
    say(one_line(f"{result['target']}  lines {result['span']}"))
    for part in "callers", "callees", "tests":
        say(f"\n{part.capitalize()} ({result['totals'][part]:,})")
        for item in result[part]:
            file, _, key = item["id"].removeprefix("sym://").partition("/")[2].partition("#")
            how = item["predicate"].removeprefix("code/") + (f" {item['via']}" if "via" in item else "")
            line = item["lines"].partition("-")[0]
            say("  " * item["depth"] + one_line(f"{file}:{line}  {key.partition(':')[2] or '(top level)'}  [{how}]"))
        if more := result["totals"][part] - len(result[part]):
            say(f"  ... and {more:,} more")
    if result["unresolved"]:
        say(f"\n{result['unresolved']:,} calls of this name have no proven target.")
    say(f"\nDecisions ({result['totals']['decisions']:,})")
    for decision in result["decisions"]:
        say(one_line(f"  {decision['source']}:{decision['lines']}  {decision['title']}"))
    return None


@click.group()
def export() -> None:
    """Print a part of the graph for other programs."""


@export.command()
@vault_option
def calls(vault: Path | None) -> None:
    """Print one JSON line for each call site that has a target."""
    with current_vault(vault) as client:
        lines = client.request(Call("export_calls")).text
    if lines:
        say(lines.removesuffix("\n"))


COMMANDS = [find, impact, export]
