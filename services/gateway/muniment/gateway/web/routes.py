"""The web app's routes.

A session travels in a header, never in a cookie. A browser sends a cookie to every port of 127.0.0.1, and on other
sites' behalf; a header is only ever sent by this app's own code.
"""

from functools import cache
from pathlib import Path
from typing import Any

import msgspec
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from muniment.engine.context import Context
from muniment.engine.home import Home
from muniment.gateway.browser.sign_ins import BROWSER, SignIns
from muniment.gateway.http.leases import VaultLeases
from muniment.gateway.operations import invoke, operations
from muniment.shared.errors import BadInput, MunimentError

STATIC_FOLDER = Path(__file__).with_name("static")
_MEDIA_TYPES = {".css": "text/css", ".html": "text/html", ".js": "text/javascript", ".svg": "image/svg+xml"}
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    # With no trusted type allowed, the browser itself refuses to turn any string into markup.
    "require-trusted-types-for 'script'; trusted-types 'none'"
)
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": _POLICY,
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class SignedOut(MunimentError):
    http_status = 401


class TooLarge(MunimentError):
    http_status = 413


def web_routes(home: Home, leases: VaultLeases) -> list[Route]:
    sign_ins = home.service(SignIns)

    async def sign_in(request: Request) -> Response:
        code = (await _arguments(request, home)).get("code")
        session = sign_ins.redeem(code) if isinstance(code, str) else None
        if session is None:
            raise SignedOut("This link was already used, or has expired. Run `muniment open` for a new one.")
        return _json({"session": session})

    async def call(request: Request) -> Response:
        scheme, _, session = request.headers.get("authorization", "").partition(" ")
        vault = sign_ins.vault_of(session) if scheme == "Session" else None
        if vault is None:
            raise SignedOut("This browser is not signed in. Run `muniment open` in the vault's folder.")
        name, arguments = request.path_params["operation"], await _arguments(request, home)
        answer = await run_in_threadpool(lambda: invoke(name, Context(home, BROWSER, leases.vault(vault)), arguments))
        result = answer.text if operations()[name].result is str else msgspec.Raw(answer.text)
        return _json({"result": result, "notices": answer.notices})

    return [
        Route("/", _static_file),
        Route("/static/{file:path}", _static_file),
        Route("/sign-in", sign_in, methods=["POST"]),
        Route("/api/{operation}", call, methods=["POST"]),
    ]


def refusal(_: Request, error: Exception) -> Response:
    assert isinstance(error, MunimentError)
    return _json({"error": str(error)}, error.http_status)


async def _arguments(request: Request, home: Home) -> dict[str, Any]:
    body, limit = bytearray(), home.settings.max_request_bytes
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit:
            raise TooLarge(f"A request may hold at most {limit:,} bytes. Send less.")
    try:
        return msgspec.json.decode(body, type=dict[str, Any])
    except (ValueError, RecursionError):
        raise BadInput("The request's body must be one JSON object.") from None


def _json(value: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, _HEADERS, "application/json")


@cache
def _static_files() -> dict[str, Path]:
    """A request only ever picks from this list, so no path of its own reaches the disk."""
    files = (file for file in STATIC_FOLDER.rglob("*") if file.suffix in _MEDIA_TYPES)
    return {file.relative_to(STATIC_FOLDER).as_posix(): file for file in files}


def _static_file(request: Request) -> Response:
    file = _static_files().get(request.path_params.get("file", "index.html"))
    if file is None:
        return _json({"error": "The web app has no such file."}, 404)
    return Response(file.read_bytes(), headers=_HEADERS, media_type=_MEDIA_TYPES[file.suffix])
