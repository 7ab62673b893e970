"""The requests that a page's own markup makes: by links, forms and htmx."""

import re

from muniment.ingest.code.reading.listing import Listing
from muniment.shared.routes import HOLE

_LINK = re.compile(
    r"""\s(href|action|formaction|(?:data-)?hx-(?:get|post|put|patch|delete))=["'](/[^"\n]{0,200}?)["'][\s>/]"""
)
_FILLED_IN = re.compile(r"\{\{.*?\}\}|\{%.*?%\}|<%.*?%>")
_POSTS = re.compile(r"""(?i)\smethod=["']?post""")


def read_links(text: str, listing: Listing) -> None:
    for link in _LINK.finditer(text):
        method = link[1]
        if "action" in method:
            form = text[max(text.rfind("<", 0, link.start()), link.start() - 500) : link.end() + 500].partition(">")[0]
            method = "post" if _POSTS.search(form) or method == "formaction" else "get"
        listing.note(
            "links_to",
            _FILLED_IN.sub(HOLE, link[2]),
            method.replace("href", "get"),
            line=listing.line_at(link.start(1)),
        )
