"""Highlighted and rendered text, as workers give it to pages. It is data, and never markup."""

import re

from msgspec import Struct

Runs = list[tuple[str, str]]
"""Text in pieces, each after its kind, such as `keyword`. The kind of plain text is empty."""
WEB_ADDRESS = re.compile(r"https?://|mailto:", re.IGNORECASE)
"""The only addresses outside the vault that a note may link to."""


class Element(Struct, omit_defaults=True):
    """A part of a rendered note. Its text is only ever text."""

    tag: str
    children: list["Element | str"] = []
    lines: tuple[int, int] | None = None
    target: str = ""
    """Of a `link`, a file's id or a web address; empty if it leads nowhere. Of a `token`, its kind."""
    fragment: str = ""
    start: int = 1
    """The first number of an ordered list."""
