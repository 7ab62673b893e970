"""The outline of a note. Like every outline, it is encoded by position, and the enums' numbers are stored."""

from bisect import bisect_right
from enum import IntEnum

from msgspec import Struct


class Section(Struct, array_like=True, gc=False):
    """The lines from one heading up to the next heading of any level."""

    headings: list[str]
    """Outermost first. Empty for the lines before the first heading."""
    start: int
    end: int
    digest: int = 0
    """Changes with its text, but not with spacing, wrapping or the style of its marks."""


class LinkForm(IntEnum):
    WIKI = 0
    """`[[name]]`: a note's name, alias or path."""
    PATH = 1
    """A Markdown or HTML link, or Sphinx's `:doc:`: relative to the note."""
    LABEL = 2
    """Sphinx's `:ref:`."""
    RECORD = 3
    """The number of a decision record."""


class Link(Struct, array_like=True, gc=False):
    target: str
    """Decoded, and without its fragment or display text."""
    line: int
    form: LinkForm = LinkForm.WIKI
    fragment: str = ""
    """A heading, or `^block`."""
    embeds: bool = False


class Pointer(Struct, array_like=True, gc=False):
    """A link in a comment of a code file."""

    symbol_key: str
    """What the comment is about. Empty for the whole file."""
    link: Link


class MentionForm(IntEnum):
    CODE = 0
    """A code span."""
    LISTED = 1
    """A code span that opens a list item, a table row or a heading, as reference pages list members."""
    ROLE = 2
    """A cross-reference, such as Sphinx's `:meth:`."""
    DEFINITION = 3
    """What a directive such as `.. method::` documents."""
    PROSE = 4
    """Unmarked text with the shape of an identifier or a path."""
    SAMPLE = 5
    """An import or a qualified call in a code block, which may well be made up."""


class Mention(Struct, array_like=True, gc=False):
    """Text that may name a symbol or a file."""

    text: str
    """As written, without backticks."""
    line: int
    name: str = ""
    """The dotted name, the path or the `sym://` id in it, without arguments or decoration."""
    form: MentionForm = MentionForm.CODE
    kind: str = ""
    """What the text says it is: `fn`, `class`, `attr`, `module` or `file`. Empty if it does not say."""
    owner: str = ""
    """The class that the heading or directive above it seems to name."""
    module: str = ""
    """Sphinx's current module."""


class Sample(Struct, array_like=True, gc=False):
    """The lines of a code block, without its fences."""

    start: int
    end: int
    language: str = ""
    """As the note spells it, in lower case."""


class Note(Struct, array_like=True, gc=False):
    title: str = ""
    """From the `title` property or an opening heading. Empty if the file's name must serve."""
    sections: list[Section] = []
    """They cover every line, the frontmatter too."""
    links: list[Link] = []
    mentions: list[Mention] = []
    tags: list[str] = []
    """In lower case, without `#`. A nested tag is `parent/child`."""
    aliases: list[str] = []
    properties: dict[str, list[str]] = {}
    """Keys are in lower case, and nested ones are dotted. Every value is text."""
    body_start: int = 1
    """The first line after the frontmatter."""
    byline: dict[str, str] = {}
    ticked_tasks: int = 0
    """These two only keep their positions, as outlines of format 1 fill them."""
    samples: list[Sample] = []
    line_digests: dict[int, int] = {}
    """Of each line with code or a link, and by its first line of each sample. They let history date it."""

    def section_at(self, line: int) -> Section:
        return self.sections[bisect_right(self.sections, line, key=lambda section: section.start) - 1]
