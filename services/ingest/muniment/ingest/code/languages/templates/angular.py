"""Angular's templates, whose names are the members of their component."""

import re

from muniment.ingest.code.languages.templates.variables import Variables
from muniment.ingest.code.reading.listing import Listing
from muniment.ingest.code.wiring.kinds import WHOLE
from muniment.ingest.code.wiring.meanings import ITEM

LOOKS_LIKE_ANGULAR = re.compile(r"""\s(?:\*ng\w+|\[\(?[\w.-]+\)?\]|\([\w.-]+\))=["']|<router-outlet|@(?:if|for) \(""")

_CODE = re.compile(
    r"""\s(?:\*\w+|\[\(?[\w.@-]+\)?\]|\([\w.@-]+\))=(?:"([^"]*)"|'([^']*)')|\{\{(.{0,1000}?)\}\}"""
    r"|@(?:if|else if|for|switch|case|let)\b([^{\n]*)",
    re.DOTALL,
)
_PATH = re.compile(
    r"""'[^']*'|"[^"]*"|(?<!\|)\|\s*(?P<pipe>\w+)|(?<![\w.$])(?P<path>[A-Za-z_][\w$]*(?:(?:\(\))?[?!]?\.[\w$]+)*)"""
)
_LOOP = re.compile(r"(\w+)\s+of\s+([\w$.]+)")
_ELEMENT = re.compile(r"<([a-z]\w*-[\w-]+)")
_KEYWORDS = frozenset({"let", "of", "as", "else", "then", "track", "trackBy", "true", "false", "null", "undefined"})


def read_angular(text: str, listing: Listing) -> None:
    variables = Variables(listing)
    for element in _ELEMENT.finditer(text):
        listing.note("applies", element[1], line=listing.line_at(element.start()))
    for piece in _CODE.finditer(text):
        code, start = piece[piece.lastindex or 0], piece.start(piece.lastindex or 0)
        for item, items in _LOOP.findall(code):
            variables.bind(item, [*_rooted(items.split("."), variables), ITEM])
        for word in _PATH.finditer(code):
            if word["pipe"]:
                listing.note("applies", word["pipe"], line=listing.line_at(start + word.start()))
            elif word["path"] and word["path"] not in _KEYWORDS:
                variables.read(_rooted(re.findall(r"[\w$]+", word["path"]), variables), start + word.start())


def _rooted(names: list[str], variables: Variables) -> list[str]:
    return names if variables.is_bound(names[0]) else [WHOLE, *names]
