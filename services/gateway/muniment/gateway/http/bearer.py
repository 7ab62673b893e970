"""Let through only requests that carry a live token."""

from http import HTTPStatus

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from muniment.features.access.tokens import Tokens

TOKEN_RECORD = "muniment.token"
"""Where a request's scope keeps its token's record."""
_ADVICE = "unauthorized: the token is missing, mistyped or revoked. Run `muniment connect` to get a new one."
# In this form, MCP clients pass the message on to their user.
_REFUSAL = {"jsonrpc": "2.0", "id": None, "error": {"code": HTTPStatus.UNAUTHORIZED, "message": _ADVICE}}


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
            await JSONResponse(_REFUSAL, HTTPStatus.UNAUTHORIZED, {"WWW-Authenticate": "Bearer"})(scope, receive, send)
