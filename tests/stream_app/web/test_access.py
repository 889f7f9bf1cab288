import asyncio

import pytest
from aiohttp import web
from aiohttp.test_utils import TestClient, TestServer

from stream_app.web.access import guard


def statuses(bound_to, token, *requests):
    """Of one browser's requests, each a path or a path and headers. It listens on loopback."""

    async def ok(request):
        return web.Response()

    async def run():
        application = web.Application(middlewares=[guard(bound_to, token)])
        application.router.add_get("/{path:.*}", ok)
        async with TestClient(TestServer(application)) as client:
            pairs = [(r, {}) if isinstance(r, str) else r for r in requests]
            return [(await client.get(path, headers=headers)).status for path, headers in pairs]

    return asyncio.run(run())


@pytest.mark.parametrize("bound_to", ["127.0.0.1", "localhost", "::1"])
def test_on_loopback_a_foreign_host_header_is_refused(bound_to):
    own = ["localhost:6066", "LOCALHOST", "127.0.0.1:80", "[::1]:6066"]
    foreign = ["other.example", "localhost.other.example:6066", "127.0.0.1.other.example", "[", ""]
    requests = [("/api/feed", {"Host": host}) for host in own + foreign]
    assert statuses(bound_to, None, *requests) == [200] * len(own) + [403] * len(foreign)


@pytest.mark.parametrize(("token", "closed"), [(None, 403), ("sesame", 401)])
def test_elsewhere_only_metrics_and_health_are_open(token, closed):
    paths = ["/metrics", "/healthz", "/readyz", "/", "/api/feed", "/page/main.js", "/?token="]
    assert statuses("0.0.0.0", token, *paths) == [200] * 3 + [closed] * 4


def test_the_token_goes_in_a_header_or_once_in_the_address():
    wrong, right = ({"Authorization": f"Bearer {token}"} for token in ("sésame", "a;b c"))
    requests = [("/", wrong), ("/", right), "/?token=a", "/", "/?token=a%3Bb+c", "/api/feed"]
    assert statuses("0.0.0.0", "a;b c", *requests) == [401, 200, 401, 401, 200, 200]


def test_a_token_that_is_set_holds_on_loopback_too():
    assert statuses("127.0.0.1", "sesame", "/", "/metrics") == [401, 200]
