"""Read the blocks of Markdown as Obsidian does, and those that MDX, MyST and MkDocs add.

An outline needs to know only what is a heading, what is code and what is prose. One pass over the lines tells that,
many times faster than building a document tree.
"""

import re

from muniment.ingest.notes.draft import Draft
from muniment.ingest.notes.frontmatter import read_frontmatter
from muniment.ingest.notes.inline import read_inline
from muniment.shared.notes import MentionForm

_BLOCK = re.compile(
    r"""
    \ {0,3}(?P<hashes>\#{1,6})(?:[ \t]|$)
  | \ {0,3}(?P<underline>=++|-++)[ \t]*+$
  | (?P<margin>(?:[ \t>]|[-*+][ \t]|\d{1,9}[.)][ \t])*+) (?:
        (?P<fence>`{3,}+(?=[^`]*+$)|~{3,}+) [ \t]*+ (?P<info>\S*+)
      | (?P<math>\$\$)[ \t]*+$
      | (?P<comment><!--|\{/\*)
      | \[(?!\^)[^\[\]]++\]:[ \t]*+<?(?P<definition>[^\s<>]++)>?(?:[ \t]++["'(].*+)?[ \t]*+$
      | :::[ ](?P<documented>\w++(?:\.\w++)++)[ \t]*+$
      | \((?P<label>[\w.:-]++)\)=$
    )?
    """,
    re.VERBOSE,
)
_CONTAINER = re.compile(r"""[ ]{0,3}(?:[-*+:]\s|\d{1,9}[.)]\s|!!!|\?\?\?|===\s|\[\^|<)""")
_COMMENT_ENDS = {"<!--": "-->", "{/*": "*/}"}
_PROSE_FENCES = ("ad-", *(f"{{{name}}}" for name in ("admonition", "important", "note", "seealso", "tip", "warning")))


def read_markdown(lines: list[str], draft: Draft, is_mdx: bool = False) -> None:
    _Reader(lines, draft, is_mdx, len(lines)).read(read_frontmatter(lines, draft))


def read_markdown_lines(lines: list[str], numbers: range, draft: Draft) -> None:
    """Read a cell or a card. What it leaves open, such as a fence, ends with it."""
    _Reader(lines, draft, False, numbers.stop - 1).read(numbers.start - 1)


class _Reader:
    """Indexes count from 0, so the line at an index is numbered one higher."""

    def __init__(self, lines: list[str], draft: Draft, is_mdx: bool, end: int) -> None:
        self._lines = lines
        self._end = end
        self._draft = draft
        self._is_mdx = is_mdx
        self._paragraph_start: int | None = None
        self._in_container = False
        """Whether an indented line continues a list item or the like, and so is no code."""
        self._prose_fence = ""
        self._missing_ends: set[str] = set()

    def read(self, index: int) -> None:
        while index < self._end:
            index = self._read_block(index)
        self._end_paragraph(index)

    def _read_block(self, index: int) -> int:
        """Read what starts at a line, and return the index of the next line to read."""
        line = self._lines[index]
        if not line or line.isspace():
            self._end_paragraph(index)
            return index + 1
        if line.startswith(("    ", "\t")):
            if self._paragraph_start is None and not (self._in_container or self._is_mdx):
                self._draft.add_sample(line, index + 1)
                return index + 1
        elif _CONTAINER.match(line):
            self._in_container = True
        elif self._paragraph_start is None and line[0] != " ":
            self._in_container = False
        block = None if line[0].isalpha() else _BLOCK.match(line)
        if block and block.lastgroup != "margin":
            return self._read_marked_block(block, index)
        if block and block["margin"].strip(" \t>"):
            self._end_paragraph(index)  # A stray backtick must not pair with one in the next item.
        if self._paragraph_start is None:
            self._paragraph_start = index
        return index + 1

    def _read_marked_block(self, block: re.Match[str], index: int) -> int:
        if block["underline"] and self._paragraph_start == index - 1 and not self._in_container:
            self._paragraph_start = None
            self._add_heading(1 if block["underline"][0] == "=" else 2, self._lines[index - 1], index)
            return index + 1
        self._end_paragraph(index)
        if block["hashes"]:
            self._add_heading(len(block["hashes"]), block.string[block.end() :], index + 1)
        elif block["fence"]:
            return self._read_fence(block, index)
        elif block["math"]:
            return self._skip_to("$$", index, block.end())
        elif block["comment"]:
            return self._skip_to(_COMMENT_ENDS[block["comment"]], index, block.end())
        elif block["definition"]:
            self._draft.add_address(block["definition"], index + 1)
        elif block["documented"]:
            self._draft.add_mention(block["documented"], index + 1, MentionForm.DEFINITION)
        elif block["label"]:
            self._draft.labels.append(block["label"].lower())
        return index + 1

    def _add_heading(self, level: int, text: str, number: int) -> None:
        text = text.strip()
        if (unclosed := text.rstrip("#")).endswith(" "):
            text = unclosed
        self._draft.add_heading(level, text, number)
        read_inline("# " + text, number, self._draft)

    def _read_fence(self, opening: re.Match[str], index: int) -> int:
        fence = opening["fence"]
        if fence == self._prose_fence and not opening["info"]:
            self._prose_fence = ""
            return index + 1
        if opening["info"].startswith(_PROSE_FENCES):
            self._prose_fence = fence
            return index + 1
        end, resume = self._find_fence_end(opening, index)
        self._draft.add_sample("\n".join(self._lines[index + 1 : end]), index + 2, opening["info"])
        return resume

    def _find_fence_end(self, opening: re.Match[str], index: int) -> tuple[int, int]:
        """Where the code ends, and where reading goes on. A fence also ends with the quote that holds it."""
        fence, margin = opening["fence"], opening["margin"]
        is_quoted = ">" in margin
        for end in range(index + 1, self._end):
            line = self._lines[end]
            if is_quoted and not line.lstrip().startswith(">"):
                return end, end
            bare = line.lstrip(" \t>" if is_quoted else " \t")
            is_level = len(line) - len(bare) < len(margin) + 4
            if bare.startswith(fence) and is_level and not bare.rstrip().strip(fence[0]):
                return end, end + 1
        return self._end, self._end

    def _skip_to(self, closing: str, index: int, column: int) -> int:
        """Pass over a comment or a formula. One that is never closed hides only its first line."""
        if closing in self._missing_ends:
            return index + 1
        for end in range(index, self._end):
            _, found, rest = self._lines[end][column if end == index else 0 :].partition(closing)
            if found:
                read_inline(rest, end + 1, self._draft)
                return end + 1
        self._missing_ends.add(closing)
        return index + 1

    def _end_paragraph(self, end: int) -> None:
        start, self._paragraph_start = self._paragraph_start, None
        if start is not None and not (self._is_mdx and self._lines[start].startswith(("import ", "export "))):
            read_inline("\n".join(self._lines[start:end]), start + 1, self._draft)
