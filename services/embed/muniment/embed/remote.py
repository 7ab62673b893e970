"""Models behind HTTP: Muniment's own embedding service, or any endpoint that speaks OpenAI's protocol."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

import httpx2
import msgspec
import numpy as np

from muniment.embed.formats import Vectors, unit
from muniment.embed.messages import MOST_ITEMS, EmbedReply, EmbedRequest, RerankReply, RerankRequest
from muniment.shared.batches import batched
from muniment.shared.errors import Unavailable
from muniment.shared.settings import Settings

Reply = TypeVar("Reply")
QUESTION_SECONDS = 5
BULK_SECONDS = 60
# Someone is waiting for a question, so only bulk work tries again.
BULK_PAUSES = (0.1, 0.25, 0.5, 1, 2, 4)
BUSY = (429, 503)


class _Server:
    def __init__(self, url: str, setting: str, key: str = "") -> None:
        self._url, self._setting = url.rstrip("/"), setting
        headers = {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {key}"} if key else {})
        # Plain HTTP is for this machine and its neighbours, and a proxy in between would read the vault's text.
        self._client = httpx2.Client(headers=headers, trust_env=url.startswith("https:"))

    def post(self, path: str, request: object, reply: type[Reply], is_question: bool) -> Reply:
        pauses = iter(() if is_question else BULK_PAUSES)
        body, seconds = msgspec.json.encode(request), QUESTION_SECONDS if is_question else BULK_SECONDS
        try:
            while (response := self._client.post(self._url + path, content=body, timeout=seconds)).status_code in BUSY:
                if (pause := next(pauses, None)) is None:
                    raise self.failure("is too busy")
                time.sleep(pause)
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            raise self.failure(f"does not answer ({type(error).__name__})") from error
        if response.status_code != 200:
            raise self.failure(f"refused with HTTP {response.status_code}")
        try:
            return msgspec.json.decode(response.content, type=reply)
        except msgspec.DecodeError as error:
            raise self.failure("answered in another format") from error

    def failure(self, what: str) -> Unavailable:
        return Unavailable(f"The server at `{self._setting}` {what}. Check that it runs and has the chosen model.")


class ServiceClient:
    def __init__(self, url: str, model: str) -> None:
        self._server, self._model = _Server(url, "embed_url"), model

    def embed(self, texts: Sequence[str], is_question: bool) -> Vectors:
        requests = (EmbedRequest(self._model, batch, is_question) for batch in batched(texts, MOST_ITEMS))
        replies = (self._server.post("/embed", request, EmbedReply, is_question) for request in requests)
        return np.array([np.frombuffer(vector, "<f4") for reply in replies for vector in reply.vectors])

    def rerank(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        return self._server.post("/rerank", RerankRequest(self._model, list(pairs)), RerankReply, True).scores


class _Embedding(msgspec.Struct):
    embedding: list[float]
    index: int = 0


class _Embeddings(msgspec.Struct):
    data: list[_Embedding]


class EndpointEmbedder:
    def __init__(self, settings: Settings) -> None:
        self._server = _Server(settings.embed_endpoint, "embed_endpoint", _read_key(settings.embed_key_file))
        self._model = settings.embed_model

    def embed(self, texts: Sequence[str], is_question: bool) -> Vectors:
        rows = []
        for batch in batched(texts, MOST_ITEMS):
            reply = self._server.post("/embeddings", {"model": self._model, "input": batch}, _Embeddings, is_question)
            rows += [each.embedding for each in sorted(reply.data, key=lambda each: each.index)]
        if len(rows) != len(texts) or len(set(map(len, rows))) != 1 or not rows[0]:
            raise self._server.failure("did not give one vector for each text")
        return unit(np.array(rows))


def _read_key(file: str) -> str:
    try:
        return Path(file).expanduser().read_text(encoding="utf-8-sig").strip() if file else ""
    except (OSError, ValueError) as error:
        raise Unavailable("The file at `embed_key_file` cannot be read as UTF-8 text. Check the setting.") from error
