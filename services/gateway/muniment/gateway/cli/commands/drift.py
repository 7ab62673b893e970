"""`drift`, which also serves as a gate in CI, and `drift accept`."""

from pathlib import Path
from typing import Any

import click

from muniment.gateway.cli.connection import catch_up, open_vault
from muniment.gateway.cli.options import json_option, path_from_here, vault_option
from muniment.gateway.cli.output import counted, say, say_json, tell
from muniment.gateway.cli.sarif import as_sarif, explain
from muniment.shared.terminal import one_line

_TOLERATED = {"any": (), "signature": ("body",), "missing": ("body", "signature")}


@click.group(invoke_without_command=True)
@click.option("--since", metavar="REV", default="", help="Only findings that this git revision did not have.")
@click.option("--path", metavar="PATH", default="", help="Only this note, or the notes in this folder.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "json", "sarif"]),
    default="text",
    show_default=True,
    help="How to print.",
)
@click.option(
    "--fail-on",
    type=click.Choice([*_TOLERATED, "never"]),
    default="any",
    show_default=True,
    help="The mildest finding that makes the exit code 1.",
)
@vault_option
@json_option
@click.pass_context
def drift(
    context: click.Context, since: str, path: str, form: str, fail_on: str, vault: Path | None, as_json: bool
) -> None:
    """Show where notes no longer fit the code."""
    if context.invoked_subcommand:
        return
    with open_vault(vault, when_missing="temporary", history=True) as client:
        catch_up(client, stages=("history",), rescan=False)
        report = client.call("drift_report", since=since, source=path_from_here(path, vault))
    if form == "sarif":
        say_json(as_sarif(report))
    elif form == "json" or as_json:
        say_json(report)
    else:
        _show(report)
    if fail_on != "never" and any(finding["change"] not in _TOLERATED[fail_on] for finding in report["findings"]):
        context.exit(1)


def _show(report: Any) -> None:
    for finding in report["findings"]:
        say(one_line(f"{_name(finding)}  {explain(finding)}"))
    totals = report["totals"]
    summary = f"{totals['missing']:,} missing, {totals['stale']:,} stale" if report["findings"] else "No drift"
    say(summary + (f", {totals['accepted']:,} accepted." if totals["accepted"] else "."))
    for limit in report["limits"]:
        tell(limit)


def _name(finding: Any) -> str:
    return f"{finding['source']}:{finding['lines'].partition('-')[0]}  {finding['kind']}  {finding['name']}"


@drift.command()
@click.argument("note", default="")
@click.argument("name", default="")
@click.option("--all", "everything", is_flag=True, help="Accept every finding in the vault.")
@vault_option
@click.pass_context
def accept(context: click.Context, note: str, name: str, everything: bool, vault: Path | None) -> None:
    """Sign that a note may stand, until the symbol changes again.

    NOTE is a note or a folder, as `muniment drift` prints it. NAME picks one of its findings.
    """
    if bool(note) == everything:
        raise click.UsageError("Name a note, or pass --all.")
    vault = vault or (context.parent.params["vault"] if context.parent else None)
    with open_vault(vault, history=True) as client:
        catch_up(client, stages=("history",), rescan=False)
        findings = client.call("drift_accept", source=path_from_here(note, vault), reference=name)["findings"]
    for finding in findings:
        say(one_line(_name(finding)))
    say(f"Accepted {counted(len(findings), 'finding')}.")


COMMANDS = [drift]
