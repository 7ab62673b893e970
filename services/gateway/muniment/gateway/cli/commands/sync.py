"""Commands that move memory between the owner's devices, by file."""

from base64 import b64decode
from pathlib import Path
from typing import Any

import click

from muniment.gateway.cli.connection import engine
from muniment.gateway.cli.options import PATH, dry_run_option, json_option
from muniment.gateway.cli.output import counted, say, say_json, tell
from muniment.shared.errors import BadInput, MunimentError
from muniment.shared.private_files import replace_file
from muniment.shared.terminal import one_line

_LARGEST_PACKAGE_BYTES = 1 << 30


@click.group()
def sync() -> None:
    """Move memory between your devices, by file."""


@sync.command("id")
def show_id() -> None:
    """Print the card with which another device pairs with this one."""
    with engine() as client:
        identity = client.call("sync_id")
    tell(f"This device is {identity['id']}. On the other one, run `muniment sync pair NAME CARD` with this card:")
    say(identity["card"])


@sync.command()
@click.argument("name")
@click.argument("card")
def pair(name: str, card: str) -> None:
    """Trust another device of yours. Needs a terminal."""
    from muniment.gateway.cli.owner import keying

    keying.pair(card, name)


@sync.command()
@click.argument("file", type=PATH)
@click.option("--to", "device", default="", metavar="DEVICE", help="Its name, if several are paired.")
def export(file: Path, device: str) -> None:
    """Write the memory to a file that only one paired device can read."""
    if file.exists() and not (file.is_file() and _starts_like_a_package(file)):
        raise BadInput(f"{file} exists, and is not a package. Name a new file.")
    with engine() as client:
        exported = client.call("sync_export", device=device)
    replace_file(file, b64decode(exported["content"]), mode=0o600)
    say(f"Wrote {counted(exported['events'], 'event')} for {one_line(exported['device'])}.")


@sync.command("import")
@click.argument("file", type=PATH)
@dry_run_option
@json_option
def import_package(file: Path, dry_run: bool, as_json: bool) -> None:
    """Merge a package. Doing so twice, or in any order, gives the same memory."""
    if file.stat().st_size > _LARGEST_PACKAGE_BYTES:
        raise BadInput(f"{file} is too large to be a package. Name one that `muniment sync export` wrote.")
    with engine() as client:
        merged = client.call("sync_import", content=file.read_bytes(), dry_run=dry_run)
    say_json(merged) if as_json else _describe(merged, dry_run)
    if merged["held"] or merged["held_whole"]:
        fate = "would be" if dry_run else "is"
        raise MunimentError(f"The package {fate} in quarantine. Mend the cause, then run `muniment sync release`.")


@sync.command()
@click.option("--discard", is_flag=True, help="Delete them. Their senders can export again.")
@json_option
def quarantine(discard: bool, as_json: bool) -> None:
    """List the packages that were held back, and why."""
    with engine() as client:
        if discard:
            return say(f"Deleted {counted(client.call('sync_discard'), 'package')}.")
        packages = client.call("sync_quarantine")
    return say_json(packages) if as_json else _describe_all(packages, dry_run=True)


@sync.command()
def release() -> None:
    """Check the quarantined packages again, and merge what now passes."""
    with engine() as client:
        _describe_all(client.call("sync_quarantine", release=True), dry_run=False)


def _starts_like_a_package(file: Path) -> bool:
    with file.open("rb") as stream:
        return stream.readline(20).startswith(b"muniment-sync/")


def _describe_all(packages: list[Any], dry_run: bool) -> None:
    for merged in packages:
        _describe(merged, dry_run)
    if not packages:
        say("Nothing is in quarantine.")


def _describe(merged: Any, dry_run: bool) -> None:
    sender = one_line(merged["sender"])
    if merged["held_whole"]:
        say(f"From {sender}: held whole, since {merged['held_whole']}.")
        return
    new = f"{counted(merged['new'], 'event')} {'to merge' if dry_run else 'merged'}"
    say(f"From {sender}: {new}, {merged['known']:,} here already, {len(merged['held']):,} held.")
    for held in merged["held"]:
        say(f"  {held['id'][-8:]}  {one_line(held['type'])}: {held['reason']}")
    if merged["conflicts"]:
        say(f"{counted(merged['conflicts'], 'conflict')} to resolve. See `muniment memory conflicts`.")


COMMANDS = [sync]
