"""`review`: what the work tree changes, and what that breaks."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from muniment.gateway.cli.connection import catch_up, open_vault
from muniment.gateway.cli.options import COUNT, json_option, vault_option
from muniment.gateway.cli.output import say, say_json, tell
from muniment.shared.terminal import one_line

_LISTED = 15
_EVERYTHING = 1_000_000


@click.command()
@click.argument("revision", metavar="[REV]", default="HEAD")
@click.option("--depth", type=COUNT, default=2, show_default=True, help="How many calls away to look for callers.")
@click.option("--all", "everything", is_flag=True, help=f"List everything, not {_LISTED} of each kind.")
@click.option("--check", is_flag=True, help="Exit with 1 if a use is certainly broken.")
@vault_option
@json_option
@click.pass_context
def review(
    context: click.Context, revision: str, depth: int, everything: bool, check: bool, vault: Path | None, as_json: bool
) -> None:
    """Compare the work tree with a revision, and show what that breaks."""
    with open_vault(vault, when_missing="temporary") as client:
        catch_up(client)
        limit = _EVERYTHING if everything or as_json else _LISTED
        result = client.call("review_report", base=revision, depth=depth, limit=limit)
    say_json(result) if as_json else _show(result)
    if check and any(not each.get("uncertain") for each in result["broken"]):
        context.exit(1)


def _show(result: Any) -> None:
    parts: list[tuple[str, str, Callable[[Any], str]]] = [
        ("changed", "Changed", lambda each: f"{each['change']:<10}{_short(each['id'])}{_was(each)}"),
        ("broken", "Broken", lambda each: f"{_line(each)}  {each['reason']}{_marks(each)}"),
        ("callers", "Callers", lambda each: _short(each["id"]) + _marks(each)),
        ("tests", "Tests to run", lambda each: _short(each["id"]) + _marks(each)),
        ("docs", "Notes to revisit", _note),
    ]
    totals = result["totals"]
    for name, heading, describe in parts:
        if result[name]:
            say(f"{heading} ({totals[name]:,})")
            for item in result[name]:
                say(one_line(f"  {describe(item)}"))
            if more := totals[name] - len(result[name]):
                say(f"  and {more:,} more, which --all lists")
    if not any(totals.values()) and not result["limits"]:
        say(f"No code differs from {result['base'][:8]}.")
    for limit in result["limits"]:
        tell(one_line(limit))


def _short(id: str) -> str:
    return id.removeprefix("sym://").partition("/")[2] or id


def _line(item: Any) -> str:
    return f"{item['source']}:{item['lines'].partition('-')[0]}"


def _was(item: Any) -> str:
    return f"  (was {_short(item['previous'])})" if "previous" in item else ""


def _marks(item: Any) -> str:
    return "".join(f"  ({mark})" for mark in ("measured", "uncertain", "edited") if item.get(mark))


def _note(item: Any) -> str:
    decision = f"  [{item['decision']}]" if "decision" in item else ""
    return f"{_line(item)}  {_short(item['symbol']).rpartition('#')[2]} {item['reason']}{decision}{_marks(item)}"


COMMANDS = [review]
