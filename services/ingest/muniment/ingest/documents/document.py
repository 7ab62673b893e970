"""The text of a document, laid out so that a line's number means something to whoever opens the file.

In HTML and JSON, text keeps the line on which the file has it. A PDF has a page to a line, and Word a paragraph.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

from muniment.ingest.passages import Part
from muniment.shared.credentials import mask


class Mark(NamedTuple):
    line: int
    text: str


@dataclass
class Document:
    lines: list[str] = field(default_factory=list)
    parts: list[Part] = field(default_factory=list)
    title: str = ""
    problems: list[str] = field(default_factory=list)

    heading_levels: dict[int, int] = field(default_factory=dict)
    """By line."""
    addresses: list[Mark] = field(default_factory=list)
    code_spans: list[Mark] = field(default_factory=list)
    samples: list[range] = field(default_factory=list)
    markdown: list[range] = field(default_factory=list)
    """The lines that bring their own marks, and so have none of those above."""
    code: list[range] = field(default_factory=list)
    code_reader: str = ""

    def add_part(self, label: str, lines: list[str], first_line: int = 0) -> range:
        """Put the lines at `first_line`, or as soon after it as there is room. Return their numbers."""
        self.lines += [""] * (first_line - 1 - len(self.lines))
        numbers = range(len(self.lines) + 1, len(self.lines) + len(lines) + 1)
        self.lines += lines
        if lines:
            self.parts.append(Part(numbers[0], numbers[-1], label))
        return numbers


def as_one_line(text: str) -> str:
    """Masking comes first, as the end of a line tells where a password ends."""
    return " ".join(mask(text).split())
