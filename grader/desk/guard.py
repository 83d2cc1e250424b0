"""Lets in only the browser that this launch opened, and only from the desk's own pages.

There are two secrets. A browser gives its cookies to every port of a host, so the cookie is
tied to a secret path. That path shows in the address bar, so it is not enough by itself.
"""

import secrets
from collections.abc import Iterable
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug.utils import redirect
from werkzeug.wrappers import Request, Response

from grader.messages import LANGUAGES, say

HOST = "127.0.0.1"
_COOKIE = "grader"
_HEADERS = {
    # Styles are inline for the charts. They can load nothing.
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; connect-src 'self';"
    " style-src 'self' 'unsafe-inline'; img-src 'self'; form-action 'self'; base-uri 'none';"
    " frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Guard:
    def __init__(self, app: WSGIApplication, port: int) -> None:
        self._app, self._host = app, f"{HOST}:{port}"
        self._prefix, self._key = f"/{secrets.token_urlsafe(16)}", secrets.token_urlsafe(32)

    @property
    def entrance(self) -> str:
        return f"http://{self._host}{self._prefix}/?key={self._key}"

    def __call__(self, environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        def with_headers(status: str, headers: list[tuple[str, str]], *more: Any) -> Any:
            others = [header for header in headers if header[0] not in _HEADERS]
            return start(status, [*others, *_HEADERS.items()], *more)

        return self._handler(Request(environ, populate_request=False))(environ, with_headers)

    def _handler(self, request: Request) -> WSGIApplication:
        path = request.environ.get("PATH_INFO", "")
        prefix, rest = path[: len(self._prefix)], path[len(self._prefix) :]
        if request.headers.get("Host") != self._host or not _same(prefix, self._prefix):
            return _refusal()
        if request.method == "GET" and _same(request.args.get("key", ""), self._key):
            response = redirect(f"{prefix}/", 303)
            response.set_cookie(_COOKIE, self._key, path=prefix, httponly=True, samesite="Lax")
            return response
        if not (
            _same(request.cookies.get(_COOKIE, ""), self._key) and self._is_ours(request, rest)
        ):
            return _refusal()
        request.environ.update(SCRIPT_NAME=prefix, PATH_INFO=rest)
        return self._app

    def _is_ours(self, request: Request, path: str) -> bool:
        origin, own = request.headers.get("Origin"), f"http://{self._host}"
        if request.method not in ("GET", "HEAD") or origin:
            return origin == own
        # The launch comes to the first page from a file.
        is_arrival = path == "/" and request.headers.get("Sec-Fetch-Dest") == "document"
        return is_arrival or request.headers.get("Sec-Fetch-Site") in (None, "none", "same-origin")


def _same(given: str, secret: str) -> bool:
    return secrets.compare_digest(ascii(given), ascii(secret))


def _refusal() -> Response:
    return Response("\n\n".join(say(lang, "desk.refused") for lang in LANGUAGES), 403)
