"""The outline of a note. Like every outline, it is encoded by position."""

from msgspec import Struct


class Section(Struct, array_like=True, gc=False):
    """The lines from one heading up to the next heading of any level."""

    headings: list[str]
    """Outermost first. Empty for the lines before the first heading."""
    start: int
    end: int


class Link(Struct, array_like=True, gc=False):
    target: str
    line: int


class Mention(Struct, array_like=True, gc=False):
    """Text that may name a symbol or a file."""

    text: str
    line: int


class Note(Struct, array_like=True, gc=False):
    title: str = ""
    sections: list[Section] = []
    links: list[Link] = []
    mentions: list[Mention] = []
    tags: list[str] = []
    aliases: list[str] = []
    properties: dict[str, list[str]] = {}
