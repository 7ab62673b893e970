"""Refuse, on every route, requests that a web page on another site could make a browser send."""

import re

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

# Any port, since a container's published port need not be the one that it listens on.
_LOOPBACK_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d{1,5})?", re.IGNORECASE)


class LoopbackGuard:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = _refusal(Headers(scope=scope)) if scope["type"] == "http" else None
        await (refusal or self._app)(scope, receive, send)


def _refusal(headers: Headers) -> PlainTextResponse | None:
    host = headers.get("host", "")
    if not _LOOPBACK_HOST.fullmatch(host):
        return PlainTextResponse("Reach this server as 127.0.0.1 or localhost.", 421)
    if headers.get("origin", f"http://{host}") != f"http://{host}":
        return PlainTextResponse("Requests from other sites are refused.", 403)
    return None
