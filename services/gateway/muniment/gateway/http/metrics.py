"""Prometheus metrics. They count and time, and never name a file or a symbol."""

import asyncio

from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Counter, Gauge, Histogram, generate_latest
from starlette.responses import PlainTextResponse, Response
from starlette.types import Receive, Scope, Send

from muniment.engine.home import Home
from muniment.engine.vault import Vault
from muniment.gateway.http.bearer import TOKEN_RECORD
from muniment.gateway.http.leases import VaultLeases
from muniment.shared.errors import MunimentError

_LATENCY_BUCKETS = 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5


class ToolLatency:
    def __init__(self, home: Home) -> None:
        self.histogram = Histogram(
            "muniment_tool_seconds", "Time to answer.", ["tool", "outcome"], buckets=_LATENCY_BUCKETS, registry=None
        )
        home.operation_observers.append(self._observe)

    def _observe(self, name: str, outcome: str, seconds: float) -> None:
        self.histogram.labels(name, outcome).observe(seconds)


class MetricsRoute:
    """Answers for the vault of the request's token."""

    def __init__(self, home: Home, leases: VaultLeases) -> None:
        self._latency = home.service(ToolLatency)
        self._leases = leases

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            text = await asyncio.to_thread(lambda: self._render(self._leases.vault(scope[TOKEN_RECORD].vault)))
            response = Response(text, media_type=CONTENT_TYPE_LATEST)
        except MunimentError as error:
            response = PlainTextResponse(str(error), error.http_status)
        await response(scope, receive, send)

    def _render(self, vault: Vault) -> bytes:
        registry, requests = CollectorRegistry(), vault.indexer.requests
        registry.register(self._latency.histogram)
        gauges = [
            ("queue_depth", "Jobs that are planned and not yet committed.", len(vault.store.jobs.states())),
            ("index_lag_seconds", "Age of the oldest change that is not yet in the graph.", requests.lag_seconds),
            ("files", "Files in the graph.", vault.snapshot.file_count),
        ]
        for name, meaning, value in gauges:
            Gauge(f"muniment_{name}", meaning, registry=registry).set(value)
        tip = vault.store.log.tip()
        meaning = "File versions and removals in the log. Its rate is files a second."
        Counter("muniment_indexed_files", meaning, registry=registry).inc(tip.last_seq if tip else 0)
        return generate_latest(registry)
