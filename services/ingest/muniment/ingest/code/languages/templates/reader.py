"""One suffix serves several template languages, so a file's content says which of them it is in."""

from collections.abc import Callable

from muniment.ingest.code.languages.templates import ANGULAR_READER, TEMPLATE_READER
from muniment.ingest.code.languages.templates.angular import LOOKS_LIKE_ANGULAR, read_angular
from muniment.ingest.code.languages.templates.go import LOOKS_LIKE_GO, read_go
from muniment.ingest.code.languages.templates.jinja import read_jinja
from muniment.ingest.code.languages.templates.markup import read_links
from muniment.ingest.code.languages.templates.thymeleaf import LOOKS_LIKE_THYMELEAF, read_thymeleaf
from muniment.ingest.code.reading.listing import Listing

_Read = Callable[[str, Listing], None]
_BY_SIGN = (LOOKS_LIKE_THYMELEAF, read_thymeleaf), (LOOKS_LIKE_GO, read_go), (LOOKS_LIKE_ANGULAR, read_angular)


def _language_of(text: str) -> _Read:
    return read_jinja if "{%" in text else next((read for sign, read in _BY_SIGN if sign.search(text)), read_jinja)


def _listed(text: str, read: _Read) -> Listing:
    listing = Listing(text, "template")
    read(text, listing)
    read_links(text, listing)
    return listing


READERS = {
    TEMPLATE_READER: lambda text: _listed(text, _language_of(text)),
    ANGULAR_READER: lambda text: _listed(text, read_angular),
}
