"""The inbox's page, and the routes that it calls. They are no part of the public API."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import sqlalchemy as sa
from aiohttp import web

from fervor import Classifier
from fervor.errors import FervorError
from fervor.labels import THEMES, URGENT_KINDS
from stream_app import health
from stream_app.inbox import marking, reporting, trends, views
from stream_app.inbox.database import Database
from stream_app.inbox.recorder import TAKEOVER, Recorder
from stream_app.inbox.tables import marks, state
from stream_app.kafka.cluster import Cluster
from stream_app.settings import Settings

PAGE = Path(__file__).with_name("page")
TIMEOUT = 30  # seconds
REPORT_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'self'"
)
T = TypeVar("T")


class Poll(msgspec.Struct):
    after_mark: views.Id | None = None


class Erasure(msgspec.Struct):
    alert_id: marking.AlertId
    author: marking.Author


class Inbox:
    def __init__(
        self,
        settings: Settings,
        database: Database,
        recorder: Recorder,
        model: Callable[[], Classifier],
    ) -> None:
        self._settings, self._database, self._recorder = settings, database, recorder
        self._model = model
        # Its own, so that a database that hangs takes no thread from another part.
        self._threads = ThreadPoolExecutor(4, "inbox")

    def routes(self) -> list[web.AbstractRouteDef]:
        return [
            web.get("/", self.page),
            web.static("/page", PAGE),
            web.get("/inbox/status", self.status),
            web.get("/inbox/alerts", self.alerts),
            web.get(r"/inbox/alerts/{alert_id:[\w-]+}", self.alert),
            web.get("/inbox/counts", self._query(views.counts, views.View)),
            web.get("/inbox/ids", self._query(views.alert_ids, views.View)),
            web.get("/inbox/trends", self._query(trends.overview, trends.Choice)),
            web.get("/inbox/names", self.names),
            web.get("/inbox/report", self.report),
            web.get("/inbox/verdicts.jsonl", self.verdicts),
            web.post("/inbox/marks", self.mark),
            web.post("/inbox/erasures", self.erase),
        ]

    async def page(self, request: web.Request) -> web.FileResponse:
        return web.FileResponse(PAGE / "index.html")

    async def status(self, request: web.Request) -> web.Response:
        """How current and complete the inbox is, and what colleagues have done."""
        self._recorder.look()
        after = _parsed(msgspec.convert, dict(request.query), Poll, strict=False).after_mark

        def look(connection: sa.Connection) -> dict[str, Any]:
            last_mark = connection.scalar(sa.func.max(marks.c.id)) or 0
            return dict(connection.execute(state.select()).mappings().one()) | {
                "last_mark": last_mark,
                "marks": [] if after is None else marking.since(connection, after),
            }

        found = await self._run(look)
        stuck = [f"{p.name} is stuck." for p in health.stalled(self._settings.stall_timeout)]
        return _json(
            found
            | {
                "stale": time.time() - found["heard"] > TAKEOVER * 1.5,
                "problem": self._recorder.problem or " ".join(stuck).capitalize(),
                "temporary": self._database.temporary,
                "days": self._settings.inbox_days,
                "choices": {
                    "theme": THEMES,
                    "urgent": URGENT_KINDS,
                    "language": self._model().languages,
                },
            }
        )

    async def alerts(self, request: web.Request) -> web.Response:
        view = _parsed(msgspec.convert, dict(request.query), views.View, strict=False)
        after = _parsed(msgspec.json.decode, request.query.get("after", "[]"), views.Cursor)
        return _json(await self._run(views.page, view, after))

    async def alert(self, request: web.Request) -> web.Response:
        return _json(await self._run(views.one, request.match_info["alert_id"]))

    async def names(self, request: web.Request) -> web.Response:
        return _json(await self._run(trends.names))

    async def report(self, request: web.Request) -> web.Response:
        page, policy = await self._run(reporting.report), {"Content-Security-Policy": REPORT_POLICY}
        return web.Response(text=page, content_type="text/html", headers=policy)

    async def verdicts(self, request: web.Request) -> web.Response:
        body = b"".join(await self._run(marking.verdicts))
        download = {"Content-Disposition": 'attachment; filename="verdicts.jsonl"'}
        return web.Response(body=body, content_type="application/jsonl", headers=download)

    async def mark(self, request: web.Request) -> web.Response:
        change = _parsed(msgspec.json.decode, await request.read(), marking.Change)
        return _json(await self._run(marking.apply, change, write=True))

    async def erase(self, request: web.Request) -> web.Response:
        asked = _parsed(msgspec.json.decode, await request.read(), Erasure)
        return _json(await self._run(marking.erase, asked.alert_id, asked.author, write=True))

    def _query(self, answer: Callable[[sa.Connection, T], Any], kind: type[T]) -> Any:
        async def handler(request: web.Request) -> web.Response:
            asked = _parsed(msgspec.convert, dict(request.query), kind, strict=False)
            return _json(await self._run(answer, asked))

        return handler

    async def _run(self, work: Callable[..., T], *arguments: Any, write: bool = False) -> T:
        if write and self._database.temporary:
            raise web.HTTPConflict(text="This would be lost at a restart. Set database first.\n")

        def run() -> T:
            with self._database.writing() if write else self._database.reading() as connection:
                return work(connection, *arguments)

        try:
            async with asyncio.timeout(TIMEOUT):
                return await asyncio.get_running_loop().run_in_executor(self._threads, run)
        except (FervorError, TimeoutError) as error:
            reason = str(error) or "The inbox's database does not answer."
            raise web.HTTPServiceUnavailable(text=f"{reason}\n") from None


def install(
    application: web.Application,
    cluster: Cluster,
    model: Callable[[], Classifier],
    busy: Callable[[], bool],
) -> Recorder:
    """Returns the recorder, which is yet to be run. `busy` says whether scoring has a backlog."""
    database = Database(cluster.settings.database)
    recorder = Recorder(cluster, database, busy)
    application.add_routes(Inbox(cluster.settings, database, recorder, model).routes())
    return recorder


def _parsed(parse: Callable[..., Any], given: Any, kind: type[T], **options: Any) -> T:
    try:
        return parse(given, type=kind, **options)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise web.HTTPBadRequest(text=f"{error}\n") from None


def _json(answer: object) -> web.Response:
    return web.Response(body=msgspec.json.encode(answer), content_type="application/json")
