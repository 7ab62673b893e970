"""Commands that carry memory to an assistant and back: packs out, updates and Markdown in."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Any, BinaryIO

import click

from muniment.gateway.cli.connection import engine
from muniment.gateway.cli.options import COUNT, PATH, dry_run_option, json_option, reason_option
from muniment.gateway.cli.output import say, tell
from muniment.gateway.daemon.protocol import Call


def _utc(_: click.Context, __: click.Parameter, text: str | None) -> str | None:
    try:
        moment = datetime.fromisoformat(text) if text else None
    except ValueError:
        raise click.BadParameter("give a date or a time such as 2026-03-01 or 2026-03-01T09:30Z.") from None
    if moment is None:
        return None
    moment = moment.astimezone(UTC) if moment.tzinfo else moment
    return moment.replace(tzinfo=None).isoformat(timespec="milliseconds") + "Z"


@click.command("export-context")
@click.option(
    "--profile",
    type=click.Choice(["minimal", "full"]),
    default="minimal",
    show_default=True,
    help="Only the full one has learnings.",
)
@click.option("--max-chars", type=COUNT, help="Instead of 8,000, or 24,000 for the full profile.")
@click.option("--max-tokens", type=COUNT, help="A budget in estimated tokens.")
@click.option("--since", metavar="DATE", callback=_utc, help="Only what was approved since then, in UTC.")
@click.option("--types", default="", metavar="TYPES", help="Only these, such as preference,decision.made.")
@click.option("--include-unverified", is_flag=True, help="Add the pending proposals, marked [U].")
@click.option("--fixed-time", metavar="TIME", callback=_utc, help="Date the pack so, and not by its newest event.")
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), help="Write to this file.")
def export_context(types: str, out: Path | None, **options: Any) -> None:
    """Print the approved facts as a cited context pack, to paste into any assistant."""
    with engine() as client:
        arguments = {"options": options | {"types": types.replace(",", " ").split()}}
        text = client.request(Call("memory_pack", arguments)).text
    if out is None:
        return say(text.removesuffix("\n"))
    out.touch(mode=0o600)
    out.write_text(text, encoding="utf-8")
    return tell(f"Wrote {out}.")


pack = click.Command("pack", callback=export_context.callback, params=export_context.params, help=export_context.help)


@click.command("import-update")
@click.argument("file", type=click.File("rb"))
@click.option("--agent", default="pasted-ai", show_default=True, help="Who wrote it.")
@dry_run_option
@click.option("--yes", is_flag=True, help="Do not ask. The entries are still only proposals.")
@json_option
def import_update(file: BinaryIO, agent: str, dry_run: bool, yes: bool, as_json: bool) -> None:
    """Turn the vault_update block of an assistant's reply into proposals. FILE may be - for standard input."""
    from muniment.gateway.cli.owner import importing

    importing.import_update(file, agent, dry_run, yes, as_json)


@click.command("import-markdown")
@click.argument("folder", type=PATH)
@dry_run_option
@json_option
def import_markdown(folder: Path, dry_run: bool, as_json: bool) -> None:
    """Turn a folder of Markdown, or one file, into proposals: all of it or none."""
    from muniment.gateway.cli.owner import importing

    importing.import_markdown(folder, dry_run, as_json)


@click.command("import-approve")
@click.argument("import_id")
@click.option("--owner-lines", metavar="all|LIST", help="Only the lines that you signed: all, or these block ids.")
def import_approve(import_id: str, owner_lines: str | None) -> None:
    """Approve a Markdown import, or your own lines of it. Needs a terminal."""
    from muniment.gateway.cli.owner import deciding

    deciding.approve_import(import_id, owner_lines)


@click.command("revert-import")
@click.argument("import_id")
@reason_option
def revert_import(import_id: str, reason: str | None) -> None:
    """Withdraw all that a Markdown import brought. Needs a terminal."""
    from muniment.gateway.cli.owner import deciding

    deciding.revert_import(import_id, reason)


MEMORY_COMMANDS = [export_context, import_update, import_markdown, import_approve, revert_import]
COMMANDS = [pack, *MEMORY_COMMANDS]
