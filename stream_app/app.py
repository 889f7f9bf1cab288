"""The Faust app. `fervor worker` and `faust -A stream_app.app worker` both start it."""

import asyncio
import gc
import logging
import sys
from collections.abc import Iterable
from typing import Any

from mode import Service, ServiceT

from stream_app import faust_adapter
from stream_app.brands import agent as brands
from stream_app.kafka.cluster import Cluster
from stream_app.kafka.provision import provision
from stream_app.notify.notifier import notifiers
from stream_app.scoring.models import Models
from stream_app.scoring.stage import Stage
from stream_app.settings import Settings, load
from stream_app.web import health, server
from stream_app.worker import Worker


class FervorApp(faust_adapter.App):
    """Making one touches nothing. The broker and the model are first used by `prepare`."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(Cluster(settings), Worker)

    def prepare(self) -> Stage:
        """All that can fail for a reason that the user can mend, before anything runs."""
        settings = self.cluster.settings
        self.configure_client()
        provision(self.cluster)
        models = Models(settings)
        self._scoring = Scoring(self.cluster, models, loop=self.loop)
        self.web_application.add_routes(health.routes(self._scoring.stage, settings.stall_timeout))
        self.install_services(models)
        # What is loaded by now stays, and a batch's many small objects die without a collection.
        gc.collect()
        gc.freeze()
        gc.set_threshold(50_000)
        # The scoring thread takes the GIL several times a batch, and would wait 5 ms for each.
        sys.setswitchinterval(0.001)
        return self._scoring.stage

    def install_services(self, models: Models) -> None:
        """What runs beside the scoring stage, on the streams that it produces."""
        brands.install(self, self.cluster)
        for notifier in notifiers(self.cluster):
            self.task(notifier.run)
        server.install(self.web_application, self.cluster, lambda: models.current)

    def on_init_dependencies(self) -> Iterable[ServiceT]:
        # First, so that scoring never waits for a Table's recovery.
        return [self._scoring, *super().on_init_dependencies()]


class Scoring(Service):
    """The stage has a thread to itself, so that the event loop and it never wait for each other."""

    logger = logging.getLogger("faust")

    def __init__(self, cluster: Cluster, models: Models, **options: Any) -> None:
        super().__init__(**options)
        self.stage = Stage(cluster, models)
        self._models = models

    async def on_start(self) -> None:
        self._running = self.add_future(asyncio.to_thread(self.stage.run))

    async def on_stop(self) -> None:
        self.stage.stop()
        await self._running

    @Service.task
    async def _watch_model(self) -> None:
        while not self.should_stop:
            await self.sleep(1)
            await asyncio.to_thread(self._models.refresh)


def __getattr__(name: str) -> FervorApp:
    """`app`, for Faust's command line, with its settings from the environment."""
    if name != "app":
        raise AttributeError(name)
    return globals().setdefault("app", FervorApp(load()))
