"""Which methods show that they override another, even one that lies in a dependency."""

import re
from collections.abc import Iterator

from muniment.ingest.code.definitions import Sites
from muniment.ingest.code.expressions import Attribute, Call, Super, TypeOf, last_name
from muniment.shared.outline import Outline

_MARK = re.compile(r"\b[Oo]verride\b")


def evident_overrides(outline: Outline, sites: Sites) -> Iterator[str]:
    """The keys of those that are marked so, or that call the base's method of their own name."""
    yield from (symbol.key for symbol in outline.symbols if _MARK.search(symbol.signature.partition(symbol.name)[0]))
    for site in sites.sites:
        used = site.expression.callee if isinstance(site.expression, Call) else site.expression
        receiver = used.receiver if isinstance(used, Attribute) else None
        is_of_base = isinstance(receiver.value if isinstance(receiver, TypeOf) else receiver, Super)
        is_mark = bool(_MARK.fullmatch(last_name(used)))
        for source in filter(None, site.places[::2]) if is_of_base or is_mark else ():
            symbol = outline.symbols[sites.sources[source - 1]]
            if is_mark or symbol.name == last_name(used):
                yield symbol.key
