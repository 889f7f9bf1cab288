"""The page's routes. Each answer is the whole of what to show, so any worker can give the next."""

import asyncio
import hashlib
import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec
from aiohttp import web
from aiokafka.errors import KafkaError

from fervor import Classifier
from fervor.labels import ENDS
from fervor.scored import score_reviews
from stream_app.kafka.cluster import Cluster
from stream_app.kafka.topics import alert_topics, tallies_topic
from stream_app.messages.shapes import Alert, Spike
from stream_app.web.access import guard, is_loopback
from stream_app.web.feed import Recent, latest
from stream_app.web.shares import Shares
from stream_app.web.tail import Tail

PAGE = Path(__file__).with_name("page")
SHOWN, MARKED = 60, 200  # entries in the feed, and spikes in the charts
log = logging.getLogger(__name__)


class Trial(msgspec.Struct):
    text: str


class Live:
    def __init__(self, cluster: Cluster, model: Callable[[], Classifier]) -> None:
        self._model, settings = model, cluster.settings
        topics = alert_topics(settings)
        self._recent = {kind: Recent(Alert if kind in ENDS else Spike) for kind in topics}
        self._tails = {
            kind: Tail(cluster, topic, self._recent[kind].keep, first=SHOWN, most=SHOWN, every=0.4)
            for kind, topic in topics.items()
        }
        self._shares = shares = Shares()
        self._tallies = Tail(
            cluster,
            tallies_topic(settings),
            lambda messages: shares.keep(message.value or b"" for message in messages),
            first=2,
            most=1000,
            every=1.5,
        )

    async def page(self, request: web.Request) -> web.FileResponse:
        return web.FileResponse(PAGE / "index.html")

    async def feed(self, request: web.Request) -> web.Response:
        await _refresh(*self._tails.values())
        label, search = request.query.get("label"), request.query.get("brand", "")
        topics = [recent for kind, recent in self._recent.items() if not label or kind == label]
        answer = {
            "items": latest(topics, search, SHOWN),
            "totals": {kind: sum(tail.ends.values()) for kind, tail in self._tails.items()},
            "sampled": any(tail.skipped for tail in self._tails.values()),
        }
        return _json(request, answer)

    async def brands(self, request: web.Request) -> web.Response:
        await _refresh(self._tallies, self._tails["spike"])
        search = request.query.get("brand", "")
        spikes: Any = latest([self._recent["spike"]], search, MARKED)
        return _json(request, self._shares.overview(search, spikes))

    async def trial(self, request: web.Request) -> web.Response:
        try:
            text = msgspec.json.decode(await request.read(), type=Trial).text
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            raise web.HTTPBadRequest(text=f'Send JSON like {{"text": "..."}}. {error}\n') from None
        return _json(request, await asyncio.to_thread(self._score, text))

    async def close(self, application: web.Application) -> None:
        for tail in [*self._tails.values(), self._tallies]:
            await tail.close()

    def _score(self, text: str) -> dict[str, Any]:
        scores = score_reviews(self._model(), [text], explain=True).scores
        if reason := scores.reasons[0]:
            return {"label": "unscored", "reason": str(reason)}
        return {
            "label": str(scores.labels[0]),
            "very_negative": float(scores.very_negative[0]),
            "very_positive": float(scores.very_positive[0]),
            "evidence": scores.explanations([0])[0].evidence,
        }


async def _refresh(*tails: Tail) -> None:
    try:
        for tail in tails:
            await tail.refresh()
    except (KafkaError, TimeoutError):
        raise web.HTTPServiceUnavailable(text="Kafka does not answer.\n") from None


def _json(request: web.Request, answer: object) -> web.Response:
    body = msgspec.json.encode(answer)
    headers = {"ETag": f'"{hashlib.sha256(body).hexdigest()[:16]}"'}
    if request.headers.get("If-None-Match") == headers["ETag"]:
        return web.Response(status=304, headers=headers)
    return web.Response(body=body, content_type="application/json", headers=headers)


def install(
    application: web.Application, cluster: Cluster, model: Callable[[], Classifier]
) -> None:
    """`model` gives the one that is in use at the time."""
    settings, live = cluster.settings, Live(cluster, model)
    if not (settings.web_token or is_loopback(settings.web_host)):
        log.warning("The live page is closed. Off loopback it needs FERVOR_WEB_TOKEN.")
    application.middlewares.append(guard(settings.web_host, settings.web_token))
    application.on_cleanup.append(live.close)
    application.add_routes(
        [
            web.get("/", live.page),
            web.static("/page", PAGE),
            web.get("/api/feed", live.feed),
            web.get("/api/brands", live.brands),
            web.post("/api/try", live.trial),
        ]
    )
