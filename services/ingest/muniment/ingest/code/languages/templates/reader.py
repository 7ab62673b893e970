"""One suffix serves several template languages, so a file's content says which of them it is in."""

from muniment.ingest.code.languages.templates import TEMPLATE_READER
from muniment.ingest.code.languages.templates.jinja import read_jinja
from muniment.ingest.code.languages.templates.markup import read_links
from muniment.ingest.code.reading.listing import Listing


def read_template(text: str) -> Listing:
    listing = Listing(text, "template")
    read_jinja(text, listing)
    read_links(text, listing)
    return listing


READERS = {TEMPLATE_READER: read_template}
