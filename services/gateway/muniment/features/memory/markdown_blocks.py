"""Cut any Markdown into the statements that it makes: one for each list item, paragraph and table row."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from muniment.graph.keywords.terms import fold, words
from muniment.ingest.notes.draft import Draft
from muniment.ingest.notes.frontmatter import read_frontmatter

_PARSER = MarkdownIt("commonmark").enable("table").disable("inline")
_BULLET = re.compile(r"\s*(?:[-*+]|\d{1,9}[.)])(?:\s+|$)")
_SIGNATURE = re.compile(r"\((\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{4}), ?([^()\n]{1,60})\):?\s*")
_STRUCK = re.compile(r"~~(?:(?!~~).)+~~", re.DOTALL)
# How the English and Turkish words begin that mark a heading or a file as holding one type.
_TYPE_WORDS = {
    "preference.set": ("preference", "tercih"),
    "decision.made": ("decision", "karar"),
    "goal.set": ("goal", "hedef"),
    "learning.captured": ("learnings", "learned", "learnt", "lessons", "ogrenilen", "ogrendik", "dersler"),
    "project.created": ("projects", "projeler"),
    "note.added": ("note", "notlar"),
}


class Statement(NamedTuple):
    line: int
    type: str
    text: str
    section: str
    date: str = ""
    author: str = ""
    """From an item that opens with `(DATE, NAME)`."""


def statements_in(path: str, text: str) -> Iterator[Statement]:
    lines = text.split("\n")
    skipped = read_frontmatter(lines, Draft())
    headings: dict[str, str] = {}
    for node in SyntaxTreeNode(_PARSER.parse("\n" * skipped + "\n".join(lines[skipped:]))).children:
        if node.type == "heading":
            headings = {tag: title for tag, title in headings.items() if tag < node.tag}
            headings[node.tag] = node.children[0].content
            continue
        event_type = _type_of([*reversed(headings.values()), *reversed(path.split("/"))])
        for line, block in _blocks(node, lines):
            signature = _SIGNATURE.match(block) if node.type.endswith("_list") else None
            said = block[signature.end() :] if signature else block
            if said.strip() and not _STRUCK.fullmatch(said):
                signed = signature.groups() if signature else ()
                yield Statement(line, event_type, said, " > ".join(headings.values()), *signed)


def _blocks(node: SyntaxTreeNode, lines: list[str]) -> Iterator[tuple[int, str]]:
    if node.type == "table":
        header, *rows = (row for part in node.children for row in part.children)
        for row in rows:
            cells = zip(_cells(header), _cells(row), strict=False)
            yield _source(row, lines)[0], "; ".join(f"{name}: {cell}" if name else cell for name, cell in cells if cell)
    elif node.type.endswith("_list"):
        for item in node.children:
            line, text = _source(item, lines)
            yield line, _BULLET.sub("", text, count=1)
    elif node.type != "hr" and not (node.type == "html_block" and node.content.rstrip().endswith("-->")):
        yield _source(node, lines)


def _source(node: SyntaxTreeNode, lines: list[str]) -> tuple[int, str]:
    start, end = node.map or (0, 0)
    return start + 1, "\n".join(lines[start:end]).strip()


def _cells(row: SyntaxTreeNode) -> list[str]:
    return [cell.children[0].content for cell in row.children]


def _type_of(labels: list[str]) -> str:
    for label in labels:
        folded = [fold(word) for word in words(label.replace("_", " "))]
        for event_type, beginnings in _TYPE_WORDS.items():
            if any(word.startswith(beginnings) for word in folded):
                return event_type
    return "note.added"
