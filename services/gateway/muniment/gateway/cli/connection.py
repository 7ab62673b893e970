"""What most commands share: their options, and reaching a vault through the engine."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

import click
import msgspec

from muniment.gateway.cli.progress import progress_bars
from muniment.gateway.engine.client import EngineClient
from muniment.gateway.engine.protocol import Open, Sync
from muniment.shared.errors import NotFound, Unconfirmed
from muniment.shared.paths import HomePaths
from muniment.shared.terminal import one_line

FOLDER = click.Path(path_type=Path, readable=False)
vault_option = click.option("--vault", type=FOLDER, metavar="FOLDER", help="The vault, if not the one around here.")
yes_option = click.option(
    "--yes", is_flag=True, help="Do not ask first. An owner key, if you have one, still must sign."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")


def engine() -> EngineClient:
    return EngineClient(HomePaths.find())


def own_environment() -> dict[str, str]:
    """For an operation that acts on this user's programs. What is not valid text cannot be sent."""
    return {name: value for name, value in os.environ.items() if (name + value).isprintable()}


@contextmanager
def open_vault(
    folder: Path | None,
    *,
    when_missing: Literal["refuse", "create", "temporary"] = "refuse",
    serve: bool = False,
    vectors: bool = False,
    history: bool = False,
) -> Iterator[EngineClient]:
    """The vault as it is stored. A folder that is named is taken as it is; otherwise its parents are tried too."""
    if folder and not folder.is_dir():
        raise NotFound(f"{folder} is not a folder. Name the folder that holds your code or notes.")
    with engine() as client:
        request = Open(str((folder or Path()).absolute()), folder is None, when_missing, serve, vectors, history)
        try:
            client.request(request)
        except Unconfirmed as doubt:
            if not (sys.stdin.isatty() and click.confirm(f"{one_line(str(doubt))} Index it all anyway?", err=True)):
                raise
            client.request(msgspec.structs.replace(request, is_confirmed=True))
        yield client


@contextmanager
def current_vault(folder: Path | None) -> Iterator[EngineClient]:
    """The vault, brought up to date with its files."""
    with open_vault(folder) as client:
        sync(client)
        yield client


def sync(client: EngineClient, afterwards: bool = False) -> Any:
    """Index what changed, showing progress, and return the vault's summary."""
    with progress_bars() as show:
        return msgspec.json.decode(client.request(Sync(afterwards), show).text)
