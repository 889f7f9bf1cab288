"""Who may see the page, and what a browser may do with it."""

import hashlib
import hmac
import ipaddress

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware
from yarl import URL

OPEN_PATHS = {"/metrics", "/healthz", "/readyz"}
COOKIE = "fervor"
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "private, no-cache",
}


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def guard(bound_to: str, token: str | None) -> Middleware:
    local = is_loopback(bound_to)
    proof = _proof(token or "")

    @web.middleware
    async def middleware(request: web.Request, handler: Handler) -> web.StreamResponse:
        # Any site can point a name of its own at 127.0.0.1, and have its visitors read this page.
        if local and not is_loopback(_host(request)):
            raise web.HTTPForbidden(text="This server answers only to localhost and 127.0.0.1.\n")
        if request.path in OPEN_PATHS:
            return await handler(request)
        if not (local or token):
            raise web.HTTPForbidden(text="Off loopback, the page needs FERVOR_WEB_TOKEN set.\n")
        if token and not any(hmac.compare_digest(shown, proof) for shown in _shown(request)):
            raise web.HTTPUnauthorized(
                text="Open /?token=TOKEN, or send the header Authorization: Bearer TOKEN.\n",
                headers={"WWW-Authenticate": "Bearer"},
            )
        response = await handler(request)
        response.headers.update(HEADERS)
        if token and "token" in request.query:
            response.set_cookie(COOKIE, proof.decode(), httponly=True, samesite="Lax")
        return response

    return middleware


def _host(request: web.Request) -> str:
    try:
        return URL(f"//{request.host}").host or ""
    except ValueError:
        return ""


def _shown(request: web.Request) -> list[bytes]:
    bearer = request.headers.get("Authorization", "").removeprefix("Bearer ")
    cookie = request.cookies.get(COOKIE, "").encode(errors="replace")
    return [_proof(bearer), _proof(request.query.get("token", "")), cookie]


def _proof(token: str) -> bytes:
    """What the cookie holds, as a token may have characters that a cookie cannot."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest().encode()
