"""The options that several commands share."""

from pathlib import Path

import click

FOLDER = click.Path(path_type=Path, readable=False)
GRANT = click.Choice(["propose", "board"])
_PORT = click.IntRange(1, 65535)

vault_option = click.option("--vault", type=FOLDER, metavar="FOLDER", help="The vault, if not the one around here.")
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
