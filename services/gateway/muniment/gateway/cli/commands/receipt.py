"""Commands that export a receipt, and check one anywhere."""

from pathlib import Path
from typing import BinaryIO

import click

from muniment.gateway.cli.connection import open_vault
from muniment.gateway.cli.options import vault_option
from muniment.gateway.cli.output import say, say_json
from muniment.shared.errors import VerificationError
from muniment.shared.terminal import one_line


class _ExportByDefault(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        is_bare = args and args[0] not in (*self.commands, *ctx.help_option_names)
        return super().parse_args(ctx, ["export", *args] if is_bare else args)


@click.group(cls=_ExportByDefault)
def receipt() -> None:
    """Print the signed action behind a citation, or check one offline. `receipt HASH` is short for `export`."""


@receipt.command()
@click.argument("hash")
@vault_option
def export(hash: str, vault: Path | None) -> None:
    """Print the receipt of a provenance_anchor or a dag_tip, as JSON."""
    with open_vault(vault) as client:
        say_json(client.call("aingle_dag_action", hash=hash))


@receipt.command()
@click.argument("file", type=click.File("rb"))
@click.option("--key", help="The public key that must have signed it, from `muniment keys show`.")
def check(file: BinaryIO, key: str | None) -> None:
    """Check a receipt or a saved code_map, with no vault. Exits 2 if it is not as it was signed."""
    from muniment.features.custody.offline import check_document
    from muniment.ingest.files.text import decode
    from muniment.shared.actions import key_id

    signer, statement = check_document(decode(file.read()) or "")
    if key is not None and key.strip().lower() not in (signer.hex(), key_id(signer)):
        raise VerificationError(f"It is signed by {key_id(signer)}, not by the key that you named. Do not rely on it.")
    say(one_line(statement))
    say(f"The signer is {key_id(signer)}." + ("" if key else " Anyone can sign: name the key you trust with --key."))


COMMANDS = [receipt]
