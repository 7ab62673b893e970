"""The options that several commands share."""

import os
from pathlib import Path

import click


class Number(click.IntRange):
    name = "number"


PATH = click.Path(path_type=Path, readable=False)
GRANT = click.Choice(["propose", "board"])
COUNT = Number(1)
_PORT = Number(1, 65535)

vault_option = click.option("--vault", type=PATH, metavar="FOLDER", help="The vault, if not the one around here.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
yes_option = click.option(
    "--yes", is_flag=True, help="Do not ask first. An owner key, if you have one, still must sign."
)
skip_vectors_option = click.option("--skip-vectors", is_flag=True, help="Load no model. Search is by keyword.")
port_option = click.option("--port", type=_PORT, help="Instead of 19191.")
served_port_option = click.option("--port", type=_PORT, help="Instead of the one that is being served, or 19191.")
grant_option = click.option("--grant", "grants", multiple=True, type=GRANT, help="Allow these writes.")
exclude_option = click.option("--exclude", "excluded", multiple=True, metavar="FOLDER", help="Hide this folder.")
no_memory_option = click.option("--no-memory", is_flag=True, help="Hide approved memory.")
dry_run_option = click.option("--dry-run", is_flag=True, help="Only show what would be done.")
reason_option = click.option("--reason", help="Why, for the record.")


def path_from_here(name: str, vault: Path | None) -> str:
    """What names something in the working folder becomes an absolute path. Any other name is left to the vault."""
    return os.path.abspath(name) if vault is None and os.path.lexists(name) else name


def target_from_here(target: str, vault: Path | None) -> str:
    """A bare word is a symbol, even beside a file of that name."""
    return path_from_here(target, vault) if Path(target).suffix or "/" in target else target
