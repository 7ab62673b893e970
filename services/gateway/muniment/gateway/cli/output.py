"""Everything that commands print goes through here, so that a vault's text cannot act on the terminal."""

from typing import Any

import click
import msgspec

from muniment.shared.terminal import printable


def say(text: str = "") -> None:
    """A result, on standard output."""
    click.echo(printable(text))


def tell(text: str = "") -> None:
    """Progress or advice, on standard error."""
    click.echo(printable(text), err=True)


def say_json(value: Any) -> None:
    say(msgspec.json.format(msgspec.json.encode(value), indent=2).decode())


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def cited(item: Any, lines: object = None) -> str:
    """`path:lines`, by default with the item's first line alone. Its root comes before, in a vault with several."""
    root = f"{item['source_id']} › " if item.get("source_id") else ""
    return f"{root}{item['source']}:{lines or item['lines'].partition('-')[0]}"


def access_of(token: Any) -> str:
    """What a token may do, and what it hides."""
    hidden = token["excluded_folders"] + ([] if token["sees_memory"] else ["memory"])
    return ", ".join(["read", *token["grants"]]) + (f"; hides {', '.join(hidden)}" if hidden else "")
