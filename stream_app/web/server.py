"""What a worker serves beside health and metrics, and what `fervor serve` does."""

import functools
import logging
from collections.abc import Callable

from aiohttp import web

from fervor import Classifier
from stream_app.kafka.cluster import Cluster
from stream_app.settings import Settings
from stream_app.web import openapi
from stream_app.web.access import guard, is_loopback
from stream_app.web.api import Api
from stream_app.web.publisher import Publisher

log = logging.getLogger(__name__)


def install(
    application: web.Application,
    settings: Settings,
    model: Callable[[], Classifier],
    cluster: Cluster | None = None,
) -> None:
    """The rules of access, and the API. With a cluster, it takes reviews for the stream too."""
    if not (settings.web_token or is_loopback(settings.web_host)):
        log.warning("Only health and metrics are served. Off loopback, set FERVOR_WEB_TOKEN.")
    application.middlewares.append(guard(settings.web_host, settings.web_token))
    api = Api(settings, model)

    async def describe(request: web.Request) -> web.Response:
        return web.json_response(openapi.describe(publishing=cluster is not None))

    application.router.add_post("/api/score", api.score)
    application.router.add_get("/api/openapi.json", describe)
    if cluster:
        publish = functools.partial(api.publish, Publisher(cluster))
        application.router.add_post("/api/reviews", publish)
