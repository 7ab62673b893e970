"""`drift`, which also serves as a gate in CI, and `drift accept`."""

import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

import click

from muniment.gateway.cli.connection import catch_up, open_vault
from muniment.gateway.cli.options import json_option, path_from_here, vault_option
from muniment.gateway.cli.output import cited, counted, say, say_json, tell
from muniment.gateway.cli.sarif import as_sarif, cause_of, explain
from muniment.gateway.daemon.client import EngineClient
from muniment.shared.errors import MunimentError
from muniment.shared.terminal import one_line

_TOLERATED = {"any": (), "signature": ("body",), "missing": ("body", "signature")}
_FORMATS = click.Choice(["text", "json", "sarif"])


@click.group(invoke_without_command=True)
@click.option("--since", metavar="REV", default="", help="Only findings that this git revision did not have.")
@click.option("--path", metavar="PATH", default="", help="Only this note, or the notes in this folder.")
@click.option("--format", "form", type=_FORMATS, default="text", show_default=True, help="How to print.")
@click.option(
    "--fail-on",
    type=click.Choice([*_TOLERATED, "never"]),
    default="any",
    show_default=True,
    help="The mildest finding that makes the exit code 1.",
)
@click.option("--unstated", is_flag=True, help="Also report changes that touch nothing which a note states.")
@click.option("--skipped", is_flag=True, help="List the skipped notes and the globs instead.")
@click.option("--fix", is_flag=True, help="Show a diff that follows renames and moves, and offer to apply it.")
@click.option("--yes", is_flag=True, help="With --fix, apply the diff without asking.")
@vault_option
@json_option
@click.pass_context
def drift(
    context: click.Context, /, since: str, path: str, form: str, fail_on: str, vault: Path | None, **flags: bool
) -> None:
    """Show where notes no longer fit the code."""
    if context.invoked_subcommand:
        return None
    form = "json" if flags["as_json"] and form == "text" else form
    if flags["fix"] and (form != "text" or flags["skipped"]):
        raise click.UsageError("--fix prints a diff, so it takes no --format, --json or --skipped.")
    with open_vault(vault, when_missing="temporary", history=True) as client:
        catch_up(client, stages=("history",))
        scope = {"since": since, "source": path_from_here(path, vault)}
        if flags["skipped"]:
            return (_show_skipped if form == "text" else say_json)(client.call("drift_skipped"))
        if flags["fix"]:
            return _fix(client, scope, flags["yes"])
        report = client.call("drift_report", **scope, unstated=flags["unstated"])
    if form == "text":
        _show(report)
    else:
        say_json(as_sarif(report) if form == "sarif" else report)
    if fail_on != "never" and any(finding["change"] not in _TOLERATED[fail_on] for finding in report["findings"]):
        context.exit(1)
    return None


def _show(report: Any) -> None:
    by_cause = defaultdict(list)
    for finding in report["findings"]:
        by_cause[cause_of(finding)].append(finding)
    for cause, findings in by_cause.items():
        say(one_line(cause))
        for finding in findings:
            say("  " + one_line(f"{_name(finding)}  {explain(finding)}"))
            for label in ("says", "was", "now", "accept"):
                if text := finding.get(label):
                    say(f"    {label:<6}  {one_line(text)}")
        say()
    totals = report["totals"]
    parts = [f"{totals['missing']:,} missing, {totals['stale']:,} stale" if by_cause else "No drift"]
    parts += [f"{totals['accepted']:,} accepted"] * bool(totals["accepted"])
    say(f"{', '.join(parts)}. Checked {counted(totals['checked'], 'note')} and skipped {totals['skipped']:,}.")
    if totals["unstated"]:
        tell(f"--unstated adds {counted(totals['unstated'], 'change')} to code of which the notes state nothing.")
    for limit in report["limits"]:
        tell(limit)


def _name(finding: Any) -> str:
    return f"{cited(finding)}  {finding['kind']}  {finding['name']}"


def _show_skipped(skipped: Any) -> None:
    for path, reason in skipped["notes"]:
        say(one_line(f"{path} is skipped, as {reason}."))
    say("\nThe globs, to which .muniment-notes.toml can add:")
    for key, globs in skipped["globs"].items():
        say("  " + one_line(f"{key}: {', '.join(globs)}"))


def _fix(client: EngineClient, scope: dict[str, str], is_confirmed: bool) -> None:
    proposal = client.call("drift_fix", **scope)
    if not proposal["diff"]:
        return say("No note names a rename or a move that history proves.")
    say(proposal["diff"])
    notes = counted(proposal["notes"], "note")
    if not (is_confirmed or (sys.stdin.isatty() and click.confirm(f"Change {notes}?", err=True))):
        raise MunimentError("Nothing was changed. To apply this diff without being asked, add --yes.")
    client.call("drift_fix", **scope, confirmed=proposal["diff"])
    return tell(f"Changed {notes}.")


@drift.command()
@click.argument("note", default="")
@click.argument("name", default="")
@click.option("--all", "everything", is_flag=True, help="Accept every finding in the vault.")
@click.option("--shared", is_flag=True, help="Also write it to .muniment-accepted, to commit for CI and colleagues.")
@vault_option
@click.pass_context
def accept(context: click.Context, note: str, name: str, everything: bool, shared: bool, vault: Path | None) -> None:
    """Sign that a note may stand, until there is something new to read.

    NOTE is a note or a folder, as `muniment drift` prints it. NAME picks one of its findings.
    """
    if bool(note) == everything:
        raise click.UsageError("Name a note, or pass --all.")
    vault = vault or (context.parent.params["vault"] if context.parent else None)
    with open_vault(vault, when_missing="temporary" if shared else "refuse", history=True) as client:
        catch_up(client, stages=("history",))
        accepted = client.call("drift_accept", source=path_from_here(note, vault), reference=name, shared=shared)
    for finding in accepted["findings"]:
        say(one_line(_name(finding)))
    say(f"Accepted {counted(len(accepted['findings']), 'finding')}.")


COMMANDS = [drift]
