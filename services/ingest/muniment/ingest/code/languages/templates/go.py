"""Go's templates. The dot is the value that the template was given, or the item of the innermost `range`."""

import re

from muniment.ingest.code.languages.templates.variables import Variables
from muniment.ingest.code.reading.listing import Listing
from muniment.ingest.code.wiring.kinds import WHOLE
from muniment.ingest.code.wiring.meanings import ITEM

LOOKS_LIKE_GO = re.compile(r"""\{\{-?\s*(?:\.|\$\w*\.|(?:template|define|block)\s+"|end\s*-?\}\})""")

_ACTION = re.compile(r"\{\{-?\s*+(?!/\*)(.{0,2000}?)\}\}", re.DOTALL)
_WORD = re.compile(
    r""""[^"]*"|`[^`]*`|(?<![\w)])(?P<path>\$\w*(?:\.\w+)*|(?:\.\w+)+)|(?<![\w.$])(?P<function>[a-zA-Z]\w*)"""
)
_BOUND = re.compile(r"(\$\w+)\s*:=")
_TEMPLATE = re.compile(r'template\s+"([^"]+)"')
_OPENERS = ("if", "range", "with", "define", "block")
_BUILT_IN = frozenset(
    {*_OPENERS, "else", "end", "template", "and", "or", "not", "eq", "ne", "lt", "le", "gt", "ge", "len"}
)


def read_go(text: str, listing: Listing) -> None:
    variables = Variables(listing)
    variables.bind("$", [WHOLE])
    dots = [[WHOLE]]
    for action in _ACTION.finditer(text):
        code, line = action[1], listing.line_at(action.start())
        keyword, last = code.partition(" ")[0].rstrip("-"), dots[-1]
        if included := _TEMPLATE.match(code):
            listing.note("includes", included[1], line=line)
        for word in _WORD.finditer(code):
            if word["path"]:
                first, *members = word["path"].split(".")
                last = [first, *members] if first else [*dots[-1], *members]
                variables.read(last, action.start(1) + word.start())
            elif word["function"] and word["function"] not in _BUILT_IN:
                listing.note("applies", word["function"], line=line)
        value = [*last, ITEM] if keyword == "range" else last
        for name in _BOUND.findall(code):
            variables.bind(name, value)
        if keyword in _OPENERS:
            dots.append(value if keyword in ("range", "with") else dots[-1])
        elif keyword == "end" and len(dots) > 1:
            dots.pop()
