"""Who may use the inbox and the API, and what a browser may do with them."""

import functools
import hashlib
import hmac
import ipaddress

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware
from yarl import URL

OPEN_PATHS = {"/metrics", "/healthz", "/readyz"}
COOKIE, COOKIE_SECONDS = "fervor", 30 * 86_400
POLICY = "default-src 'self'; base-uri 'none'; frame-ancestors 'none'"
HEADERS = {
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
        if local and not _names_loopback(request.host):
            raise web.HTTPForbidden(text="This server answers only to localhost and 127.0.0.1.\n")
        if request.path in OPEN_PATHS:
            return await handler(request)
        if not (local or token):
            raise web.HTTPForbidden(text="Off loopback, this needs FERVOR_WEB_TOKEN set.\n")
        if token and not any(hmac.compare_digest(shown, proof) for shown in _shown(request)):
            raise web.HTTPUnauthorized(
                text="Open /?token=TOKEN, or send the header Authorization: Bearer TOKEN.\n",
                headers={"WWW-Authenticate": "Bearer"},
            )
        if request.method not in ("GET", "HEAD") and _from_another_site(request):
            raise web.HTTPForbidden(text="A page of another site may not send this request.\n")
        response = await handler(request)
        # Only the report, which the page frames, brings a policy of its own.
        response.headers.extend(HEADERS)
        response.headers.setdefault("Content-Security-Policy", POLICY)
        if token and "token" in request.query:
            response.set_cookie(
                COOKIE, proof.decode(), max_age=COOKIE_SECONDS, httponly=True, samesite="Lax"
            )
        return response

    return middleware


@functools.lru_cache(16)
def _names_loopback(host_header: str) -> bool:
    try:
        return is_loopback(URL(f"//{host_header}").host or "")
    except ValueError:
        return False


def _from_another_site(request: web.Request) -> bool:
    """A browser says where a request comes from, in one of two headers. A script sends neither."""
    if site := request.headers.get("Sec-Fetch-Site"):
        return site != "same-origin"
    origin = request.headers.get("Origin")
    return origin is not None and origin.partition("://")[2] != request.host


def _shown(request: web.Request) -> list[bytes]:
    bearer = request.headers.get("Authorization", "").removeprefix("Bearer ")
    cookie = request.cookies.get(COOKIE, "").encode(errors="replace")
    return [_proof(bearer), _proof(request.query.get("token", "")), cookie]


def _proof(token: str) -> bytes:
    """What the cookie holds, as a token may have characters that a cookie cannot."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest().encode()
