"""The requests that a page's own markup makes: by links, forms and htmx."""

import re

from muniment.ingest.code.reading.listing import Listing
from muniment.shared.routes import HOLE

MAX_TAG = 500

_LINK = re.compile(
    r"""\s(href|action|formaction|(?:data-)?hx-(?:get|post|put|patch|delete))=["'](/[^"\n]{0,200}?)["'][\s>/]"""
)
_FILLED_IN = re.compile(r"\{\{.*?\}\}|\{%.*?%\}|<%.*?%>")
_POSTS = re.compile(r"""(?i)\smethod=["']?post""")


def read_links(text: str, listing: Listing) -> None:
    for link in _LINK.finditer(text):
        method = method_of_link(link[1], text, link.start())
        listing.note("links_to", _FILLED_IN.sub(HOLE, link[2]), method, line=listing.line_at(link.start(1)))


def method_of_link(attribute: str, text: str, position: int) -> str:
    if attribute != "action":
        return {"formaction": "post", "href": "get", "src": "get"}.get(attribute, attribute)
    start = max(text.rfind("<", max(position - MAX_TAG, 0), position), 0)
    return "post" if _POSTS.search(text[start : position + MAX_TAG].partition(">")[0]) else "get"
