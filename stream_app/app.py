"""The Faust app. `fervor worker` and `faust -A stream_app.app worker` both start it."""

import gc
import logging
import sys
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from mode import Service, ServiceT

from stream_app import faust_adapter
from stream_app.brands import agent as brands
from stream_app.inbox.recorder import Recorder
from stream_app.kafka.cluster import Cluster
from stream_app.kafka.provision import provision
from stream_app.notify.notifier import Notifier, notifiers
from stream_app.scoring.models import Models
from stream_app.scoring.stage import Stage
from stream_app.settings import Settings, load
from stream_app.web import health, inbox, server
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
        stage = self._stage = Stage(self.cluster, models)
        self._parts: list[Stage | Notifier | Models | Recorder] = [stage, models]
        self.web_application.add_routes(health.routes(lambda: stage.joined, settings.stall_timeout))
        self.install_services(models)
        # What is loaded by now stays, and a batch's many small objects die without a collection.
        gc.collect()
        gc.freeze()
        gc.set_threshold(50_000)
        # The scoring thread takes the GIL several times a batch, and would wait 5 ms for each.
        sys.setswitchinterval(0.001)
        return stage

    def install_services(self, models: Models) -> None:
        """What runs beside the scoring stage, on the streams that it produces."""
        brands.install(self, self.cluster)
        self._parts += notifiers(self.cluster)
        web, model = self.web_application, lambda: models.current
        server.install(web, self.cluster.settings, model, self.cluster)
        self._parts.append(inbox.install(web, self.cluster, model, lambda: self._stage.behind))

    def on_init_dependencies(self) -> Iterable[ServiceT]:
        # First, so that scoring never waits for a Table's recovery.
        parts = [Threaded(part, loop=self.loop) for part in self._parts]
        return [*parts, *super().on_init_dependencies()]


class Threaded(Service):
    """A part with a thread to itself, so that the event loop and it never wait for each other."""

    logger = logging.getLogger("faust")

    def __init__(self, part: Stage | Notifier | Models | Recorder, **options: Any) -> None:
        super().__init__(**options)
        self._part = part

    async def on_start(self) -> None:
        running = self.loop.run_in_executor(ThreadPoolExecutor(1), self._part.run)
        self._running = self.add_future(running)

    async def on_stop(self) -> None:
        self._part.stop()
        await self._running


def __getattr__(name: str) -> FervorApp:
    """`app`, for Faust's command line, with its settings from the environment."""
    if name != "app":
        raise AttributeError(name)
    return globals().setdefault("app", FervorApp(load()))
