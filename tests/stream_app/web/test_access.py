import asyncio

import pytest
from aiohttp import web
from aiohttp.test_utils import TestClient, TestServer

from stream_app.web.access import guard


def statuses(bound_to, token, *requests, method="GET"):
    """Of one browser's requests, each a path or a path and headers. It listens on loopback."""

    async def ok(request):
        return web.Response()

    async def run():
        application = web.Application(middlewares=[guard(bound_to, token)])
        application.router.add_route("*", "/{path:.*}", ok)
        async with TestClient(TestServer(application)) as client:
            pairs = [(r, {}) if isinstance(r, str) else r for r in requests]
            return [(await client.request(method, p, headers=h)).status for p, h in pairs]

    return asyncio.run(run())


@pytest.mark.parametrize("bound_to", ["127.0.0.1", "localhost", "::1"])
def test_on_loopback_a_foreign_host_header_is_refused(bound_to):
    own = ["localhost:6066", "LOCALHOST", "127.0.0.1:80", "[::1]:6066"]
    foreign = ["other.example", "localhost.other.example:6066", "127.0.0.1.other.example", "[", ""]
    requests = [("/inbox/alerts", {"Host": host}) for host in own + foreign]
    assert statuses(bound_to, None, *requests) == [200] * len(own) + [403] * len(foreign)


@pytest.mark.parametrize(("token", "closed"), [(None, 403), ("sesame", 401)])
def test_elsewhere_only_metrics_and_health_are_open(token, closed):
    paths = ["/metrics", "/healthz", "/readyz", "/", "/inbox/alerts", "/page/main.js", "/?token="]
    assert statuses("0.0.0.0", token, *paths) == [200] * 3 + [closed] * 4


def test_the_token_goes_in_a_header_or_once_in_the_address():
    wrong, right = ({"Authorization": f"Bearer {token}"} for token in ("sésame", "a;b c"))
    requests = [("/", wrong), ("/", right), "/?token=a", "/", "/?token=a%3Bb+c", "/inbox/alerts"]
    assert statuses("0.0.0.0", "a;b c", *requests) == [401, 200, 401, 401, 200, 200]


def test_a_token_that_is_set_holds_on_loopback_too():
    assert statuses("127.0.0.1", "sesame", "/", "/metrics") == [401, 200]


def test_a_write_needs_the_token_wherever_a_read_does():
    right = "/", {"Authorization": "Bearer sesame"}
    assert statuses("0.0.0.0", "sesame", "/", right, method="POST") == [401, 200]
    assert statuses("0.0.0.0", None, "/", method="POST") == [403]


def test_only_the_page_itself_and_scripts_may_write():
    host = {"Host": "localhost:6066"}
    own = [{}, {"Sec-Fetch-Site": "same-origin"}, {"Origin": "http://localhost:6066"}]
    foreign = [
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Origin": "http://localhost:3000"},
        {"Origin": "null"},
    ]
    requests = [("/", host | headers) for headers in own + foreign]
    assert statuses("127.0.0.1", None, *requests, method="POST") == [200] * 3 + [403] * 4
