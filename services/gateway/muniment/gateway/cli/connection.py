"""How commands reach the engine, and a vault through it."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Literal

import click
import msgspec

from muniment.gateway.cli.progress import progress_bars
from muniment.gateway.daemon.client import EngineClient
from muniment.gateway.daemon.protocol import CatchUp, Open, OpenPorts
from muniment.shared.errors import NotFound, Unconfirmed
from muniment.shared.paths import HomePaths
from muniment.shared.settings import Settings, load_settings
from muniment.shared.terminal import one_line


def engine() -> EngineClient:
    return EngineClient(HomePaths.find())


def own_settings() -> Settings:
    return load_settings(HomePaths.find().settings)


def served_ports(client: EngineClient) -> list[int]:
    return msgspec.json.decode(client.request(OpenPorts()).text, type=list[int])


def choose_port(client: EngineClient, wanted: int | None) -> tuple[int, bool]:
    """The port that is asked for, or else one that is open, or else the setting; and whether it is open already."""
    served = served_ports(client)
    port = wanted or next(iter(served), own_settings().port)
    return port, port in served


@contextmanager
def until_interrupted() -> Iterator[None]:
    """Ctrl-C and `kill` both end the block quietly."""
    for stop in signal.SIGINT, signal.SIGTERM:  # A shell starts background jobs with the first one ignored.
        signal.signal(stop, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        yield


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
    keywords: bool = False,
) -> Iterator[EngineClient]:
    """The vault as it is stored. A folder that is named is taken as it is; otherwise its parents are tried too."""
    if folder and not folder.is_dir():
        raise NotFound(f"{folder} is not a folder. Name the folder that holds your code or notes.")
    with engine() as client:
        request = Open(
            str((folder or Path()).absolute()), folder is None, when_missing, serve, vectors, history, keywords
        )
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
        catch_up(client)
        yield client


def catch_up(
    client: EngineClient,
    stages: tuple[str, ...] | None = (),
    rescan: bool = False,
    summary: Literal["none", "short", "whole"] = "none",
) -> Any:
    """Index what changed, showing progress. Beside a watcher, only `rescan` looks at every file."""
    with progress_bars() as show:
        return msgspec.json.decode(client.request(CatchUp(stages, rescan, summary), show).text)
