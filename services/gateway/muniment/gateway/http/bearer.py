"""Let through only requests that carry a live token."""

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from muniment.features.access.tokens import Tokens

TOKEN_RECORD = "muniment.token"
"""Where a request's scope keeps its token's record."""


class RequireToken:
    def __init__(self, app: ASGIApp, tokens: Tokens) -> None:
        self._app = app
        self._tokens = tokens

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        scheme, _, token = Headers(scope=scope).get("authorization", "").partition(" ")
        if scheme.lower() == "bearer" and (record := self._tokens.check(token.strip())):
            scope[TOKEN_RECORD] = record
            await self._app(scope, receive, send)
        else:
            await PlainTextResponse("unauthorized", 401, {"WWW-Authenticate": "Bearer"})(scope, receive, send)
