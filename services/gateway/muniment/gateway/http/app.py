"""The routes of a port."""

import asyncio
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, asynccontextmanager

from fastapi import FastAPI
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.routing import Route
from starlette.types import ASGIApp

from muniment.engine.context import Context
from muniment.engine.home import Home
from muniment.engine.registry import Endpoint
from muniment.features.access.tokens import Tokens, caller_of
from muniment.features.background import has_all_vectors, is_warm
from muniment.gateway.http.bearer import TOKEN_RECORD, RequireToken
from muniment.gateway.http.guard import LoopbackGuard
from muniment.gateway.http.leases import VaultLeases
from muniment.gateway.http.metrics import MetricsRoute
from muniment.gateway.mcp_server import Request, make_server
from muniment.gateway.web.routes import refusal, web_routes
from muniment.shared.errors import MunimentError

_CALLS_AT_ONCE = 32


def make_app(home: Home, leases: VaultLeases) -> ASGIApp:
    def context_of(request: Request) -> Context:
        assert request.request
        token = request.request.scope[TOKEN_RECORD]
        vault = leases.vault(token.vault)
        return Context(home, caller_of(token, home, vault), vault)

    managers = {
        endpoint: StreamableHTTPSessionManager(
            make_server((endpoint,), context_of),
            json_response=True,
            stateless=True,
            max_request_body_size=home.settings.max_request_bytes,
        )
        for endpoint in Endpoint
    }

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        # The default is six threads on two cores, and six slow calls would then hold up every other.
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(_CALLS_AT_ONCE, "call"))
        async with AsyncExitStack() as running:
            for manager in managers.values():
                await running.enter_async_context(manager.run())
            yield

    app = FastAPI(lifespan=lifespan, openapi_url=None, redirect_slashes=False)
    for endpoint, manager in managers.items():
        app.router.routes.append(Route(endpoint, RequireToken(manager.handle_request, home.service(Tokens))))

    app.router.routes.append(Route("/metrics", RequireToken(MetricsRoute(home, leases), home.service(Tokens))))

    app.router.routes.extend(web_routes(home, leases))
    app.add_exception_handler(MunimentError, refusal)

    @app.get("/healthz")
    async def health() -> dict[str, bool | int]:
        vaults = [vault for vault in home.vaults_in_use if vault.is_served]
        ready = all(map(is_warm, vaults))
        state: dict[str, bool | int] = {"ready": ready, "vectors_ready": ready and all(map(has_all_vectors, vaults))}
        left = max((vault.indexer.progress.seconds_left or 0 for vault in vaults if not vault.is_ready), default=0)
        return state | {"seconds_left": left} if left else state

    return LoopbackGuard(app)
