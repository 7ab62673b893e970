"""Django's templates and Jinja, and Twig and Nunjucks, which are written like them."""

import re

from muniment.ingest.code.languages.templates.variables import Variables
from muniment.ingest.code.reading.listing import Listing
from muniment.ingest.code.wiring.meanings import ITEM

MAX_TAG = 2000

_TAG = re.compile(rf"\{{(?:%[-+~]?(.{{0,{MAX_TAG}}}?)%|\{{(.{{0,{MAX_TAG}}}?)\}}|#.{{0,{MAX_TAG}}}?#)\}}", re.DOTALL)
_STRING = re.compile(r""""[^"]*"|'[^']*'""")
_PATH = re.compile(r"(\|\s*)?(?<![\w.])([A-Za-z_]\w*(?:\.\w+)*)(\(\s*(?:['\"]([^'\"]*))?)?")
_LOOP = re.compile(r"\s*for\s+(\w+)\s+in\s+([\w.]+)")
_BINDING = re.compile(r"(?<![\w.])(\w+)\s*=\s*([A-Za-z_][\w.]*)(?![\w.|(])")
_TAKE_TEMPLATES = ("extends", "include", "import", "from", "embed")
_GIVE_URLS = ("url_for", "url", "path")
_UNREAD_BLOCKS = ("comment", "verbatim", "raw")
_KEYWORDS = frozenset({"if", "elif", "else", "for", "block", "with", "set", "load", "url", "macro", *_TAKE_TEMPLATES})


def read_jinja(text: str, listing: Listing) -> None:
    variables = Variables(listing)
    libraries: list[str] = []
    skipped_until = ""
    for tag in _TAG.finditer(text):
        name, *words = (tag[1] or "").split() or [""]
        if skipped_until or name in _UNREAD_BLOCKS:
            skipped_until = "" if name == skipped_until else skipped_until or f"end{name}"
            continue
        line, code = listing.line_at(tag.start()), tag[1] or tag[2] or ""
        string = _STRING.match(words[0]) if words else None
        if name == "load":
            libraries += words[-1:] if "from" in words else words
        elif name == "url" and string:
            listing.note("names_route", string[0][1:-1], line=line)
        elif name in _TAKE_TEMPLATES and string:
            listing.note("includes", string[0][1:-1], line=line)
        elif name and name not in _KEYWORDS and not name.startswith("end"):
            listing.note("applies", name, *libraries, line=line)
        _read_expression(code, tag.start() + 2, libraries, variables, listing)
        if loop := _LOOP.match(code):
            variables.bind(loop[1], [*loop[2].split("."), ITEM])
        for bound, value in _BINDING.findall(code) if name in ("with", "set") else ():
            variables.bind(bound, value.split("."))


def _read_expression(code: str, start: int, libraries: list[str], variables: Variables, listing: Listing) -> None:
    strings = [string.span() for string in _STRING.finditer(code)]
    for path in _PATH.finditer(code):
        if any(first <= path.start(2) < end for first, end in strings):
            continue
        bar, dotted, parenthesis, first_string = path.groups()
        line, names = listing.line_at(start + path.start(2)), dotted.split(".")
        if first_string and names[-1] in _GIVE_URLS:
            listing.note("names_route", first_string, line=line)
        elif bar or (parenthesis and len(names) == 1):
            listing.note("applies", names[0], *libraries, line=line)
        else:
            variables.read(names, start + path.start(2))
