"""Commands about the past of the code: `history`, and `coverage import`."""

from pathlib import Path
from typing import Any

import click

from muniment.gateway.cli.connection import catch_up, current_vault, open_vault
from muniment.gateway.cli.options import PATH, json_option, path_from_here, target_from_here, vault_option
from muniment.gateway.cli.output import cited, counted, say, say_json, tell
from muniment.shared.errors import NotFound
from muniment.shared.terminal import one_line


@click.command()
@click.argument("target")
@click.option("--since", metavar="WHEN", default="", help="A date, a length of time such as '2 weeks', or a revision.")
@vault_option
@json_option
def history(target: str, since: str, vault: Path | None, as_json: bool) -> None:
    """Show when a symbol or a file was defined, changed and removed, and why, or what changed in a folder."""
    asked = {
        "target": path_from_here(target, vault) if target in (".", "..") else target_from_here(target, vault),
        "since": since,
    }
    with open_vault(vault, history=True) as client:
        catch_up(client, stages=("history",))
        result = client.call("code_history", **asked)
        # Without `since`, a folder's changes go back to the start of history, so the newest page is enough.
        while result["cursor"] and (since or "changed" not in result):
            older = client.call("code_history", **asked, cursor=result["cursor"])
            result |= {"changed": result["changed"] + older["changed"]} if "changed" in older else {}
            result |= {"events": older["events"] + result["events"], "cursor": older["cursor"]}
    if as_json:
        return say_json(result)
    is_known = result["total"] or result["exists"] or "changed" in result or result["target"] != asked["target"][:200]
    if not is_known:
        raise NotFound(
            " ".join([f"No symbol or file is or was named {target}. Check its spelling.", *result["limits"]])
        )
    say(one_line(result["target"]))
    for event in result["events"]:
        say(one_line(_describe(event)))
    for change in result.get("changed", ()):
        say(one_line(f"{_describe(change)}  {change['id'].removeprefix('sym://').partition('/')[2]}"))
    if result["cursor"]:
        say(f"  and {result['total'] - len(result['changed']):,} more, which --since lists")
    if not result["total"] and since:
        say(one_line(f"  Nothing changed since {since}."))
    if decision := result["governing_decision"]:
        say(one_line(f"Decision: {decision['title']} ({cited(decision, decision['lines'])})"))
        say(one_line(f"  {decision['evidence']}"))
    for limit in result["limits"]:
        tell(limit)
    return None


def _describe(event: Any) -> str:
    what = f"{event['change']} ({event['detail']})" if "detail" in event else event["change"]
    others = [f"({word} {event[key]})" for word, key in (("was", "previous"), ("now", "successor")) if key in event]
    commit = (event.get("commit") or "indexed")[:8]
    return " ".join(
        [f"  {event['timestamp'][:10]}  {commit:<8}  {what:<20}", event.get("subject", ""), *others]
    ).rstrip()


@click.group()
def coverage() -> None:
    """Tell Muniment which tests really run which code."""


@coverage.command("import")
@click.argument("file", type=PATH)
@vault_option
@json_option
def import_report(file: Path, vault: Path | None, as_json: bool) -> None:
    """Read a .coverage file, its JSON report, or an LCOV file."""
    with current_vault(vault) as client:
        result = client.call("coverage_import", file=str(file.absolute()))
    if as_json:
        return say_json(result)
    symbols, files = counted(result["symbols"], "symbol"), counted(result["files"], "file")
    say(f"Imported {counted(result['tests'], 'test')}, covering {symbols} in {files}.")
    if not result["tests"]:
        tell("The report names no test of this vault. Use `pytest --cov-context=test`, or a TN: line for each test.")
    if outdated := result["outdated_files"]:
        tell(f"Left out, as saved after the report was written: {counted(outdated, 'file')}. Run the tests again.")
    if examples := result["unmatched_examples"]:
        unmatched = f"{counted(result['unmatched_files'], 'file')} and {counted(result['unmatched_tests'], 'test')}"
        tell(one_line(f"Not in this vault: {unmatched}, such as {', '.join(examples)}."))
    return None


COMMANDS = [history, coverage]
