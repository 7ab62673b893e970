"""Which models the settings choose, and what the rest of Muniment asks of them. Importing this loads none."""

from collections.abc import Sequence
from typing import Protocol

from muniment.embed.formats import Reading, Vectors, model_identity
from muniment.shared.settings import Settings

NO_MODEL = "none"


class Embedder(Protocol):
    def embed(self, texts: Sequence[str], is_question: bool, is_awaited: bool = False) -> Vectors:
        """Questions, and passages that an answer awaits, go ahead of other passages. Raises `Unavailable`."""


class Reranker(Protocol):
    def rerank(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """For each question and text, the log-odds that the text answers it. Raises `Unavailable`."""


class Reader(Protocol):
    def read(self, pairs: Sequence[tuple[str, str]]) -> list[Reading]:
        """For each question and text, where in the text the answer is. Raises `Unavailable`."""


def embedder_identity(settings: Settings) -> str:
    """As far as the settings tell. The weights behind a name may change too."""
    endpoint = f"-endpoint{settings.embed_passage_prefix}" if settings.embed_endpoint else ""
    return model_identity(settings.embed_model) + endpoint


def is_default_embedder(settings: Settings) -> bool:
    return settings.embed_model == Settings().embed_model


def open_embedder(settings: Settings) -> Embedder:
    """This may download the model."""
    if settings.embed_endpoint:  # In the stack only the gateway can reach it, so it goes before the service.
        from muniment.embed.remote import EndpointEmbedder

        return EndpointEmbedder(settings)
    if settings.embed_url:
        from muniment.embed.remote import ServiceClient

        return ServiceClient(settings.embed_url, settings.embed_model)
    from muniment.embed.local import LocalEmbedder

    return LocalEmbedder(settings.embed_model)


def open_reranker(settings: Settings) -> Reranker | None:
    if settings.rerank_model == NO_MODEL:
        return None
    if settings.embed_url:
        from muniment.embed.remote import ServiceClient

        return ServiceClient(settings.embed_url, settings.rerank_model)
    from muniment.embed.local import LocalReranker

    return LocalReranker(settings.rerank_model)


def open_reader(settings: Settings) -> Reader | None:
    """It reads what the reranker has chosen, so it is of no use without one."""
    if NO_MODEL in (settings.reader_model, settings.rerank_model):
        return None
    if settings.embed_url:
        from muniment.embed.remote import ServiceClient

        return ServiceClient(settings.embed_url, settings.reader_model)
    from muniment.embed.local import LocalReader

    return LocalReader(settings.reader_model)
