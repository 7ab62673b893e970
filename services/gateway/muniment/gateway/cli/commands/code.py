"""Commands that read the code graph."""

from itertools import count
from pathlib import Path
from typing import Any

import click
import msgspec

from muniment.gateway.cli.connection import current_vault
from muniment.gateway.cli.options import COUNT, json_option, target_from_here, vault_option
from muniment.gateway.cli.output import cited, counted, say, say_json, tell
from muniment.gateway.daemon.protocol import Call
from muniment.shared.errors import NotFound
from muniment.shared.terminal import one_line

_LISTS = "callers", "callees", "tests", "entry_points", "mentions", "decisions"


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
        raise NotFound(
            " ".join(done.notices) or f"No symbol is named {name}. To search by meaning, use `muniment ask`."
        )
    else:
        for symbol in found:
            say(one_line(f"{cited(symbol, symbol['lines'])}  {symbol['id'].partition('#')[2]}".rstrip()))
        if found[0].get("partial"):
            raise NotFound(" ".join(done.notices))
    for notice in done.notices:
        tell(notice)


@click.command()
@click.argument("target")
@click.option("--depth", type=COUNT, default=3, show_default=True, help="How many calls away to look.")
@click.option("--all", "everything", is_flag=True, help="List everything, not only the nearest.")
@vault_option
@json_option
def impact(target: str, depth: int, everything: bool, vault: Path | None, as_json: bool) -> None:
    """Show what a change to a symbol or a file can break."""
    asked = {"target": target_from_here(target, vault), "depth": depth, "all_tests": everything}
    with current_vault(vault) as client:
        result = client.call("code_impact", **asked)
        while everything and result["cursor"]:
            more = client.call("code_impact", **asked, cursor=result["cursor"])
            result |= {name: result[name] + more[name] for name in _LISTS} | {"cursor": more["cursor"]}
    if result["span"] is None and not as_json:
        near = ", ".join(result["suggestions"])
        advice = f"Near names: {near}." if near else "To search by meaning, use `muniment ask`."
        raise NotFound(f"No symbol or file is named {target}. {advice}")
    say_json(result) if as_json else _show_impact(result)


def _show_impact(result: Any) -> None:
    is_symbol = "#" in result["target"]
    say(one_line(result["target"] + (f"  lines {result['span']}" if is_symbol else "")))
    for name in _LISTS:
        say(f"\n{name.capitalize().replace('_', ' ')} ({result['totals'][name]:,})")
        for item in result[name]:
            say(_LINES.get(name, _use_line)(item))
        if more := result["totals"][name] - len(result[name]):
            say(f"  and {more:,} more, which --all lists")
    if result.get("more_tests"):
        say("\nLess likely tests may reach it too, which --all lists.")
    if result["unresolved"]:
        say(f"\n{counted(result['unresolved'], 'call')} of this name could not be traced, so there may be more.")
    for limit in result.get("limits", ()):
        tell(one_line(limit))


def _use_line(use: Any) -> str:
    file, _, key = use["id"].removeprefix("sym://").partition("/")[2].partition("#")
    how = use["predicate"].removeprefix("code/") + (f" {use['via']}" if "via" in use else "")
    text = f"{file}:{use['lines'].partition('-')[0]}  {key.partition(':')[2] or '(top level)'}  [{how}]"
    return "  " * int(use["depth"]) + one_line(text)


def _decision_line(decision: Any) -> str:
    return one_line(f"  {cited(decision, decision['lines'])}  {decision['title']}")


def _entry_line(entry: Any) -> str:
    runs = entry["id"].partition("#")[2].partition(":")[2] or "(top level)"
    return one_line(
        f"  {entry['kind']} {entry['name']}  {runs}  {cited(entry)}{'  (uncertain)' * entry.get('uncertain', False)}"
    )


def _mention_line(mention: Any) -> str:
    return one_line(f"  {cited(mention)}  {mention['text']}")


_LINES = {"decisions": _decision_line, "entry_points": _entry_line, "mentions": _mention_line}


@click.group()
def export() -> None:
    """Print a part of the graph for other programs."""


@export.command()
@vault_option
def calls(vault: Path | None) -> None:
    """Print one JSON line for each call site that has a target."""
    with current_vault(vault) as client:
        for page in count():
            reply = client.request(Call("export_calls", {"page": page}))
            if reply.text:
                say(reply.text.removesuffix("\n"))
            if not reply.notices:
                break


COMMANDS = [find, impact, export]
