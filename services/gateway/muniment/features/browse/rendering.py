"""Render a note as a tree of elements. HTML in it stays text, and no picture is fetched."""

import re
from collections.abc import Iterator
from itertools import groupby
from textwrap import dedent
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.tree import SyntaxTreeNode

from muniment.features.browse.colours import runs_of
from muniment.features.browse.elements import WEB_ADDRESS, Element
from muniment.shared.notes import Note
from muniment.shared.outline import Outline, Passage

Content = list[Element | str]

_DEEPEST = 100
"""What lies deeper is dropped, and the usual 20 is only ten levels of a list."""
_WIKILINK = re.compile(r"!?\[\[([^\[\]\n|]+?)(?:\\?\|([^\[\]\n]*))?\]\]")
_CODE_SPAN = re.compile(r"(?::[\w:-]{1,40}:)?`{1,2}([^`\n]+)`{1,2}")
_HEADING_RULE = re.compile(r"([^\w\s])\1{2,}\s*")


def render(lines: list[str], reader: str, outline: Outline, passages: list[Passage]) -> Content:
    note = outline.note or Note()
    if reader not in ("markdown", "mdx"):
        return list(_by_outline(lines, note, passages, "python" if outline.symbols else ""))
    above = note.body_start - 1
    properties = [_code("\n".join(lines[:above]), "yaml", (1, above))] if above else []
    parser = MarkdownIt("commonmark", {"html": False, "maxNesting": _DEEPEST}).enable(["table", "strikethrough"])
    parser.inline.ruler.before("link", "wikilink", _read_wikilink)
    return [*properties, *_children(SyntaxTreeNode(parser.parse("\n" * above + "\n".join(lines[above:]))))]


def _read_wikilink(state: StateInline, silent: bool) -> bool:
    found = _WIKILINK.match(state.src, state.pos, state.posMax)
    if found and not silent:
        token = state.push("wikilink", "", 0)
        token.content, token.info = found[2] or found[1], found[1]
    state.pos = found.end() if found else state.pos
    return bool(found)


def _children(node: SyntaxTreeNode) -> Content:
    return [each for child in node.children for each in _from_markdown(child)]


def _from_markdown(node: SyntaxTreeNode) -> Content:
    lines = (node.map[0] + 1, node.map[1]) if node.map else None
    match node.type:
        case "text":
            return [node.content]
        case "softbreak":
            return ["\n"]
        case "code_inline":
            return [Element("code", [node.content])]
        case "fence" | "code_block":
            return [_code(node.content.removesuffix("\n"), "".join(node.info.lower().split()[:1]), lines)]
        case "wikilink":
            return [_link(node.info, [node.content])]
        case "link":
            address = str(node.attrs["href"])
            return [_link(address if WEB_ADDRESS.match(address) else unquote(address), _children(node))]
        case "image":
            return [Element("image", _children(node) or [unquote(str(node.attrs["src"]))])]
    if node.type == "inline" or node.hidden:
        return _children(node)
    return [Element(node.tag, _children(node), lines, start=int(node.attrs.get("start", 1)))]


def _link(address: str, text: Content) -> Element:
    target, _, fragment = (address, "", "") if WEB_ADDRESS.match(address) else address.partition("#")
    return Element("link", text, target=target.strip(), fragment=fragment)


def _code(text: str, language: str, lines: tuple[int, int] | None) -> Element:
    runs = runs_of(text, language)
    return Element("pre", [Element("token", [run], target=kind) if kind else run for kind, run in runs], lines)


def _by_outline(lines: list[str], note: Note, passages: list[Passage], cell_language: str) -> Iterator[Element]:
    """For every other format: the headings and the code that its reader found, and paragraphs between them."""
    headings = {section.start: section.headings for section in note.sections if section.headings}
    code = [(each.start, each.end, each.language) for each in note.samples]
    code += [(each.start, each.end, cell_language) for each in passages if each.is_code_cell]
    blocks = {number: block for block in code for number in range(block[0], block[1] + 1)}
    parts = {next(same).start: part for part, same in groupby(passages, key=lambda each: each.part) if part}
    number, heading = 1, ""
    while number <= len(lines):
        line, last = lines[number - 1], number
        if number in parts:
            yield Element("part", [parts[number]])
        if number in headings:
            heading = headings[number][-1]
            yield Element(f"h{min(len(headings[number]), 6)}", [heading], (number, number))
        elif number in blocks:
            _, last, language = blocks[number]
            yield _code(dedent("\n".join(lines[number - 1 : last])).strip("\n"), language, (number, last))
        # A heading in reStructuredText may start with a rule, a line above its words.
        elif _is_prose(line) and not (number - 1 in headings and line.strip() == heading):
            while last < len(lines) and _is_prose(lines[last]):
                if any(last + 1 in starts for starts in (headings, blocks, parts)):
                    break
                last += 1
            yield Element("text", _with_code_spans("\n".join(lines[number - 1 : last])), (number, last))
        number = last + 1


def _is_prose(line: str) -> bool:
    return bool(line.strip()) and not _HEADING_RULE.fullmatch(line)


def _with_code_spans(text: str) -> Content:
    pieces = _CODE_SPAN.split(dedent(text))
    return [Element("code", [piece]) if position % 2 else piece for position, piece in enumerate(pieces) if piece]
