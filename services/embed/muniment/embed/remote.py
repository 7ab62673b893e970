"""Models behind HTTP: Muniment's own embedding service, or any endpoint that speaks OpenAI's protocol."""

import logging
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

import httpx2
import msgspec
import numpy as np

from muniment.embed.formats import PROBE, Reading, Vectors, unit
from muniment.embed.messages import MOST_ITEMS, EmbedReply, EmbedRequest, PairsRequest, ReadReply, RerankReply
from muniment.shared.batches import batched
from muniment.shared.errors import Unavailable
from muniment.shared.settings import Settings

Reply = TypeVar("Reply")
QUESTION_SECONDS = 5
BULK_SECONDS = 60
# Someone is waiting for a question, so only bulk work tries again.
BULK_PAUSES = (0.1, 0.25, 0.5, 1, 2, 4)
BUSY = (429, 503)
# Servers give any of these for a text that is too long for their model.
REFUSALS = (400, 413, 422, 500)
SHORTEST_PIECE = 100
log = logging.getLogger(__name__)


class _Refused(Unavailable):
    """The server read the request, and would not do it."""

    def __init__(self, failure: Unavailable, body: str) -> None:
        super().__init__(*failure.args)
        self.reason = " ".join(body.split())[:200]
        """In the server's words, which may quote what it was sent."""


class _Server:
    def __init__(self, url: str, setting: str, key: str = "") -> None:
        self._url, self._setting = url.rstrip("/"), setting
        headers = {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {key}"} if key else {})
        # Plain HTTP is for this machine and its neighbours, and a proxy in between would read the vault's text.
        self._client = httpx2.Client(headers=headers, trust_env=url.startswith("https:"))

    def post(self, path: str, request: object, reply: type[Reply], is_awaited: bool) -> Reply:
        pauses = iter(() if is_awaited else BULK_PAUSES)
        body, seconds = msgspec.json.encode(request), QUESTION_SECONDS if is_awaited else BULK_SECONDS
        try:
            while (response := self._client.post(self._url + path, content=body, timeout=seconds)).status_code in BUSY:
                if (pause := next(pauses, None)) is None:
                    raise self.failure("is too busy")
                time.sleep(pause)
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            raise self.failure(f"does not answer ({type(error).__name__})") from error
        if response.status_code != 200:
            failure = self.failure(f"refused with HTTP {response.status_code}")
            raise _Refused(failure, response.text) if response.status_code in REFUSALS else failure
        try:
            return msgspec.json.decode(response.content, type=reply)
        except msgspec.DecodeError as error:
            raise self.failure("answered in another format") from error

    def failure(self, what: str) -> Unavailable:
        return Unavailable(f"The server at `{self._setting}` {what}. Check that it runs and has the chosen model.")


class ServiceClient:
    def __init__(self, url: str, model: str) -> None:
        self._server, self._model = _Server(url, "embed_url"), model

    def embed(self, texts: Sequence[str], is_question: bool, is_awaited: bool = False) -> Vectors:
        requests = (EmbedRequest(self._model, batch, is_question, is_awaited) for batch in batched(texts, MOST_ITEMS))
        replies = (self._server.post("/embed", request, EmbedReply, is_question or is_awaited) for request in requests)
        return np.array([np.frombuffer(vector, "<f4") for reply in replies for vector in reply.vectors])

    def rerank(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        return self._server.post("/rerank", PairsRequest(self._model, list(pairs)), RerankReply, True).scores

    def read(self, pairs: Sequence[tuple[str, str]]) -> list[Reading]:
        return self._server.post("/read", PairsRequest(self._model, list(pairs)), ReadReply, True).readings


class _Embedding(msgspec.Struct):
    embedding: list[float]
    index: int = 0


class _Embeddings(msgspec.Struct):
    data: list[_Embedding]


class _Use(NamedTuple):
    prefix: str
    is_awaited: bool


class EndpointEmbedder:
    """Nothing tells how long a text its model takes. So one that is refused is cut up, and gets its pieces' mean."""

    def __init__(self, settings: Settings) -> None:
        self._server = _Server(settings.embed_endpoint, "embed_endpoint", _read_key(settings.embed_key_file))
        self._settings = settings

    def embed(self, texts: Sequence[str], is_question: bool, is_awaited: bool = False) -> Vectors:
        prefix = self._settings.embed_question_prefix if is_question else self._settings.embed_passage_prefix
        use = _Use(prefix, is_question or is_awaited)
        return np.concatenate([self._embed_batch(batch, use) for batch in batched(texts, MOST_ITEMS)])

    def _embed_batch(self, texts: Sequence[str], use: _Use) -> Vectors:
        try:
            return self._request(texts, use)
        except _Refused:
            if len(texts) > 1:
                return np.concatenate([self._embed_batch([text], use) for text in texts])
            [text], middle = texts, len(texts[0]) // 2
            if len(text) <= SHORTEST_PIECE:
                return self._give_up(use)
            cut = text.rfind(" ", middle // 2, middle) + 1 or middle
            return unit(self._embed_batch([text[:cut], text[cut:]], use).sum(axis=0, keepdims=True))

    def _give_up(self, use: _Use) -> Vectors:
        """A vector of zeros, which is like nothing. But a server that refuses the probe too has a fault of its own."""
        try:
            usual = self._request([PROBE], use)
        except _Refused as refusal:
            raise Unavailable(f"{refusal} It said: {refusal.reason}") from None
        log.warning("The endpoint refused a short text, which will be found by keyword only")
        return np.zeros_like(usual)

    def _request(self, texts: Sequence[str], use: _Use) -> Vectors:
        request = {"model": self._settings.embed_model, "input": [use.prefix + text for text in texts]}
        reply = self._server.post("/embeddings", request, _Embeddings, use.is_awaited)
        rows = [each.embedding for each in sorted(reply.data, key=lambda each: each.index)]
        if len(rows) != len(texts) or len(set(map(len, rows))) != 1 or not rows[0]:
            raise self._server.failure("did not give one vector for each text")
        return unit(np.array(rows))


def _read_key(file: str) -> str:
    try:
        return Path(file).expanduser().read_text(encoding="utf-8-sig").strip() if file else ""
    except (OSError, ValueError) as error:
        raise Unavailable("The file at `embed_key_file` cannot be read as UTF-8 text. Check the setting.") from error
