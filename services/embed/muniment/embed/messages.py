"""What the embedding service and its client say to each other, as JSON."""

from typing import Annotated

from msgspec import Meta, Struct

from muniment.embed.formats import Reading

MOST_ITEMS = 64


class EmbedRequest(Struct):
    model: str
    texts: Annotated[list[str], Meta(min_length=1, max_length=MOST_ITEMS)]
    is_question: bool = False
    is_awaited: bool = False


class EmbedReply(Struct):
    vectors: list[bytes]
    """Little-endian 32-bit floats."""


class PairsRequest(Struct):
    model: str
    pairs: Annotated[list[tuple[str, str]], Meta(min_length=1, max_length=MOST_ITEMS)]


class RerankReply(Struct):
    scores: list[float]


class ReadReply(Struct):
    readings: list[Reading]
