"""Thymeleaf, whose expressions stand in attributes that start with `th:`."""

import re

from muniment.ingest.code.languages.templates.markup import method_of_link
from muniment.ingest.code.languages.templates.variables import Variables
from muniment.ingest.code.reading.listing import Listing
from muniment.ingest.code.wiring.meanings import ITEM
from muniment.shared.routes import HOLE

LOOKS_LIKE_THYMELEAF = re.compile(r"""\s(?:data-th-|th:)[\w-]+=["']|xmlns:th=""")

_ATTRIBUTE = re.compile(
    r"""\s(?:data-th-|th:|layout:)([\w-]+)=(?:"([^"]*)"|'([^']*)')|\[[\[(](\$\{[^\n]{0,300}?\})[\])]\]"""
)
_EXPRESSION = re.compile(r"([$*])\{([^{}]*)\}")
_PATH = re.compile(r"""'[^']*'|(?<![\w.#@])([A-Za-z_]\w*(?:(?:\(\))?\??\.\w+)*)""")
_LOOP = re.compile(r"\s*(\w+)(?:\s*,\s*\w+)?\s*:\s*\$\{([\w.]+)\}")
_LINK = re.compile(r"@\{['|]?(/[^('|]*?)(?:[('|]|\}\s*$)")
_FRAGMENT = re.compile(r"(?:~\{)?\s*([\w/.-]+)")
_SELECTED = "*"


def read_thymeleaf(text: str, listing: Listing) -> None:
    variables = Variables(listing)
    for attribute in _ATTRIBUTE.finditer(text):
        name, group = attribute[1], attribute.lastindex or 0
        code, start = attribute[group], attribute.start(group)
        line = listing.line_at(start)
        if name in ("replace", "insert", "include", "decorate") and (fragment := _FRAGMENT.match(code)):
            listing.note("includes", fragment[1], line=line)
        if link := _LINK.search(re.sub(r"__.*?__|\$\{[^{}]*\}", HOLE, code)):
            listing.note("links_to", link[1], method_of_link(name or "", text, start), line=line)
        for expression in _EXPRESSION.finditer(code):
            for path in filter(None, _PATH.findall(expression[2])):
                names = re.findall(r"\w+", path)
                variables.read([_SELECTED, *names] if expression[1] == _SELECTED else names, start + expression.start())
        if name == "each" and (loop := _LOOP.match(code)):
            variables.bind(loop[1], [*loop[2].split("."), ITEM])
        elif name == "object" and (selected := _EXPRESSION.search(code)):
            variables.bind(_SELECTED, selected[2].split("."))
