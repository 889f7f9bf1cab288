"""/metrics, /healthz and /readyz."""

from collections.abc import Callable

from aiohttp import web
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

from stream_app import health
from stream_app.metrics import REGISTRY


def routes(ready: Callable[[], bool], stall_timeout: float) -> list[web.RouteDef]:
    async def metrics(request: web.Request) -> web.Response:
        headers = {"Content-Type": CONTENT_TYPE_PLAIN_0_0_4}
        return web.Response(body=generate_latest(REGISTRY), headers=headers)

    async def healthz(request: web.Request) -> web.Response:
        if stalled := health.stalled(stall_timeout):
            lines = [f"{part.name} has been stuck for {part.age():.0f} s.\n" for part in stalled]
            return web.Response(status=503, text="".join(lines))
        return web.Response(text="ok\n")

    async def readyz(request: web.Request) -> web.Response:
        if not ready():
            return web.Response(status=503, text="The worker is not in its group.\n")
        return await healthz(request)

    return [web.get("/metrics", metrics), web.get("/healthz", healthz), web.get("/readyz", readyz)]
