"""The scoring stage as a Faust service."""

import asyncio
import logging
from typing import Any

from mode import Service

from stream_app.kafka.cluster import Cluster
from stream_app.scoring.models import Models
from stream_app.scoring.stage import Stage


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
