"""The embedding service of the container stack: one copy of the models for all callers.

    python -m muniment.embed.service                 listen on the settings `bind_address` and `port`
    python -m muniment.embed.service --download      fetch and prepare the models, and exit

It chooses its models by the same MUNIMENT_ variables as the engine. It stores and logs no text, and asks for no token:
keep it on a private network.
"""

import argparse
import asyncio
import sys
from collections.abc import Iterable
from concurrent.futures import Future
from typing import TypeVar

import msgspec
import uvicorn
from fastapi import FastAPI, Request, Response

from muniment.embed.batching import Batcher, Full, Limits
from muniment.embed.choice import Embedder, Reader, Reranker, open_embedder, open_reader, open_reranker
from muniment.embed.formats import Vectors
from muniment.embed.messages import EmbedReply, EmbedRequest, PairsRequest, ReadReply, RerankReply
from muniment.shared.errors import BadInput, MunimentError, NotFound
from muniment.shared.paths import HomePaths
from muniment.shared.settings import Settings, load_settings

Value = TypeVar("Value")
QUESTIONS = Limits(batch=16, wait_seconds=0.001, queue=256)
BULK = Limits(batch=32, wait_seconds=0.02, queue=512)


def make_app(
    settings: Settings, embedder: Embedder, reranker: Reranker | None, reader: Reader | None, bulk_limits: Limits = BULK
) -> FastAPI:
    # Questions have queues of their own, so they never wait behind bulk work, and the models pause that for them.
    questions = Batcher[str, Vectors](lambda texts: embedder.embed(texts, is_question=True), QUESTIONS)
    awaited = Batcher[str, Vectors](lambda texts: embedder.embed(texts, is_question=False, is_awaited=True), QUESTIONS)
    bulk = Batcher[str, Vectors](lambda texts: embedder.embed(texts, is_question=False), bulk_limits)
    pairs = Batcher(reranker.rerank, QUESTIONS) if reranker else None
    readings = Batcher(reader.read, QUESTIONS) if reader else None
    app = FastAPI(openapi_url=None)

    @app.post("/embed")
    async def embed(request: Request) -> Response:
        asked = await _read(request, EmbedRequest, settings.max_request_bytes)
        if asked.model != settings.embed_model:
            raise NotFound(f"This service embeds with {settings.embed_model}.")
        queue = questions if asked.is_question else awaited if asked.is_awaited else bulk
        vectors = await _results(queue.submit(asked.texts))
        return _json(EmbedReply([vector.astype("<f4").tobytes() for vector in vectors]))

    @app.post("/rerank")
    async def rerank(request: Request) -> Response:
        asked = await _read(request, PairsRequest, settings.max_request_bytes)
        if pairs is None or asked.model != settings.rerank_model:
            raise NotFound(f"This service reranks with {settings.rerank_model}.")
        return _json(RerankReply(await _results(pairs.submit(asked.pairs))))

    @app.post("/read")
    async def read(request: Request) -> Response:
        asked = await _read(request, PairsRequest, settings.max_request_bytes)
        if readings is None or asked.model != settings.reader_model:
            raise NotFound(f"This service reads with {settings.reader_model}.")
        return _json(ReadReply(await _results(readings.submit(asked.pairs))))

    @app.get("/healthz")
    async def health() -> Response:
        queues = {"questions": questions, "awaited": awaited, "bulk": bulk, "pairs": pairs, "readings": readings}
        counts = {
            name: {"batches": queue.batches, "items": queue.items, "refusals": queue.refusals}
            for name, queue in queues.items()
            if queue
        }
        return _json({"ready": True, **counts})

    @app.exception_handler(MunimentError)
    async def refuse(_: Request, error: MunimentError) -> Response:
        headers = {"Retry-After": "1"} if isinstance(error, Full) else {}
        return Response(str(error), error.http_status, headers, "text/plain")

    return app


async def _read(request: Request, message: type[Value], limit: int) -> Value:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit:
            raise BadInput(f"A request may hold at most {limit:,} bytes. Send fewer texts at once.")
    try:
        return msgspec.json.decode(body, type=message)
    except ValueError as error:
        raise BadInput(f"The request is malformed: {error}.") from None


async def _results(futures: Iterable[Future[Value]]) -> list[Value]:
    return await asyncio.gather(*map(asyncio.wrap_future, futures))


def _json(value: object) -> Response:
    return Response(msgspec.json.encode(value), media_type="application/json")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--download", action="store_true")
    options = parser.parse_args()
    try:
        # The stack gives all containers one environment, in which `embed_url` names this very service.
        settings = msgspec.structs.replace(load_settings(HomePaths.find().settings), embed_url="")
        app = make_app(settings, open_embedder(settings), open_reranker(settings), open_reader(settings))
    except MunimentError as error:
        sys.exit(str(error))
    if not options.download:
        uvicorn.run(app, host=settings.bind_address, port=settings.port, access_log=False, log_level="warning")


if __name__ == "__main__":
    main()
