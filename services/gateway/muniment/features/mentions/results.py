"""A mention as answers show it."""

from msgspec import Struct


class Mention(Struct, omit_defaults=True):
    source: str
    lines: str
    text: str
    part: str = ""
    """The page, cell or card of a document."""
    symbol: str = ""
    """In a review, the id that the name had."""
    source_id: str = ""
