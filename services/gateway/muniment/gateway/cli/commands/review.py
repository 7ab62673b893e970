"""`review`: what the work tree changes, and what that breaks."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from muniment.gateway.cli.connection import catch_up, open_vault
from muniment.gateway.cli.options import COUNT, json_option, vault_option
from muniment.gateway.cli.output import cited, counted, say, say_json, tell
from muniment.shared.errors import BadInput
from muniment.shared.terminal import one_line

_LISTED = 15
_EVERYTHING = 1_000_000
_RUNNERS = "pytest, unittest, vitest, jest, go, cargo, maven, gradle, rspec, dotnet, files"


@click.command()
@click.argument("revision", metavar="[REV]", default="HEAD")
@click.option("--depth", type=COUNT, default=2, show_default=True, help="How many calls away to look for callers.")
@click.option("--all", "everything", is_flag=True, help=f"List everything, not {_LISTED} of each kind.")
@click.option("--check", is_flag=True, help="Exit with 1 if a use is certainly broken.")
@click.option("--tests", "only_tests", is_flag=True, help="Print only the tests to run, as their runner takes them.")
@click.option("--runner", metavar="NAME", help=f"With --tests: one of {_RUNNERS}.")
@vault_option
@json_option
@click.pass_context
def review(
    context: click.Context,
    revision: str,
    depth: int,
    everything: bool,
    check: bool,
    only_tests: bool,
    runner: str | None,
    vault: Path | None,
    as_json: bool,
) -> None:
    """Compare the work tree with a revision, and show what that breaks."""
    if runner and not only_tests:
        raise click.UsageError("--runner goes with --tests.")
    with open_vault(vault, when_missing="temporary") as client:
        catch_up(client)
        if only_tests:
            asked = {"runner": runner or "", "folder": os.getcwd(), "unlikely": everything}
            result = client.call("review_tests", base=revision, **asked)
        else:
            limit = _EVERYTHING if everything or as_json else _LISTED
            result = client.call("review_report", base=revision, depth=depth, limit=limit)
    if as_json:
        say_json(result)
    else:
        _show_tests(result, runner) if only_tests else _show(result)
    if check and (result["is_broken"] if only_tests else any(not each.get("uncertain") for each in result["broken"])):
        context.exit(1)


def _show_tests(result: Any, runner: str | None) -> None:
    """Standard output gets nothing but the runner's arguments."""
    arguments = result["arguments"]
    if not runner and len(arguments) > 1:
        raise BadInput(f"The change has tests for several runners: {', '.join(arguments)}. Choose one with --runner.")
    words = arguments.pop(runner or next(iter(arguments), ""), [])
    for word in words:
        say(one_line(word))
    if not words:
        tell("No test was found for the change. A runner that is given none runs them all.")
    if arguments:
        tell(f"The change also has tests for: {', '.join(arguments)}.")
    if result["left_out"]:
        tell(f"Left out as unlikely to run the change: {counted(result['left_out'], 'test')}, which --all adds.")
    for limit in result["limits"]:
        tell(one_line(limit))


def _show(result: Any) -> None:
    parts: list[tuple[str, str, Callable[[Any], str]]] = [
        ("changed", "Changed", lambda each: f"{each['change']:<10}{_short(each['id'])}{_was(each)}"),
        ("broken", "Broken", lambda each: f"{cited(each)}  {each['reason']}{_marks(each)}"),
        ("mentions", "Still mentioned", lambda each: f"{cited(each)}  {each['text']}"),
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


def _was(item: Any) -> str:
    return f"  (was {_short(item['previous'])})" if "previous" in item else ""


def _marks(item: Any) -> str:
    return "".join(f"  ({mark})" for mark in ("imports", "measured", "uncertain", "edited") if item.get(mark))


def _note(item: Any) -> str:
    decision = f"  [{item['decision']}]" if "decision" in item else ""
    return f"{cited(item)}  {_short(item['symbol']).rpartition('#')[2]} {item['reason']}{decision}{_marks(item)}"


COMMANDS = [review]
