"""The Faust agent that runs a monitor for each partition of the tallies.

A monitor is saved now and then, with the offset to resume from. Whoever takes the partition over
loads it and adds the tallies since, so nothing rests on Faust's commits.
"""

import asyncio
import logging
import time

import faust
import msgspec
import numpy as np
from prometheus_client import Counter, Gauge

from fervor.errors import FervorError
from fervor.review import Review, brand_key
from stream_app import faust_adapter, health
from stream_app.brands import lookup, migration, tally
from stream_app.brands.announcer import Announcer
from stream_app.brands.changelog import Changelog
from stream_app.brands.monitor import Monitor, Rise
from stream_app.brands.shard import Shard
from stream_app.brands.state import Page, pages_of
from stream_app.kafka.cluster import Cluster
from stream_app.kafka.range_reader import RangeReader
from stream_app.kafka.topics import brand_state_topic, tallies_topic
from stream_app.metrics import REGISTRY

REVIEWS = Counter("fervor_brand_reviews", "Reviews that brand monitoring read.", registry=REGISTRY)
TOO_LATE = Counter("fervor_late_reviews", "Reviews too late to test for spikes.", registry=REGISTRY)
BRANDS = Gauge("fervor_brands", "Brands that this worker monitors.", registry=REGISTRY)
log = logging.getLogger(__name__)


class Brands:
    def __init__(self, app: faust_adapter.App, cluster: Cluster) -> None:
        self._app, self._cluster = app, cluster
        self._tallies = tallies_topic(cluster.settings)
        self._health = health.Part("brands")
        self._changelog = Changelog(app, cluster, on_recovering=self._health.progressed)
        self._announcer = Announcer(cluster)
        self._shards: dict[int, Shard] = {}
        self._generation: int | None = None  # of the group, in which the shards were loaded
        self._busy = False
        app.agent(app.topic(self._tallies), name="brands")(self._watch)
        app.task(self._between_tallies)
        BRANDS.set_function(lambda: sum(len(s.monitor.brands) for s in self._shards.values()))

    async def _watch(self, stream: faust.StreamT) -> None:
        async for event in stream.noack().events():  # type: ignore[attr-defined]
            message, self._busy = event.message, True
            self._enter(message.generation_id)
            partition = message.partition
            while partition not in self._shards:
                try:
                    self._shards[partition] = await self._resume(partition, message.offset)
                except TimeoutError as error:
                    log.warning("Cannot load the brands' state (%s). Trying again.", error)
                    await asyncio.sleep(1)
            shard = self._shards[partition]
            REVIEWS.inc(await self._add(partition, shard, message.offset, message.value))
            self._save_if_due(partition, shard)
            await stream.ack(event)
            self._busy = False

    async def _between_tallies(self, *_: object) -> None:
        """With none in hand, all is well only if Kafka says that there are none."""
        while True:
            await asyncio.sleep(1)
            if not self._busy and self._app.is_fetching(self._tallies):
                self._health.progressed()
                self._enter(self._app.consumer_generation_id)
                for partition, shard in self._shards.items():
                    self._save_if_due(partition, shard)

    def _enter(self, generation: int) -> None:
        """After a rebalance the Table is ahead, for any partition that another worker has had."""
        if generation != self._generation:
            self._generation, self._shards = generation, {}

    async def _resume(self, partition: int, offset: int) -> Shard:
        while not (pages := self._changelog.load(partition)):
            await self._migrate()
        shard = Shard(Monitor.of(pages), min(page.next_offset for page in pages))
        if shard.next_offset < offset:
            async with RangeReader(self._cluster, self._tallies) as reader:
                async for messages in reader.read(partition, shard.next_offset, offset):
                    for message in messages:
                        await self._add(partition, shard, message.offset, message.value)
                        await asyncio.sleep(0)
        return shard

    async def _migrate(self) -> None:
        """Gives each partition its first pages, which are empty if there is nothing of format 1."""
        log.info("Setting up the brands' state, with any that an earlier release has left")
        found = await migration.read(self._cluster, self._health.progressed)
        self._changelog.table.update(found.stored)
        for partition in range(len(found.next_offsets)):
            if not self._changelog.load(partition):
                pages, rises = found.result(partition)
                await self._announce(rises)
                self._changelog.save(partition, enumerate(pages))

    async def _add(self, partition: int, shard: Shard, offset: int, value: bytes | None) -> int:
        """Returns the number of reviews, once their spikes are confirmed."""
        shard.has_read(offset, len(value or b""), time.monotonic())
        try:
            counted = tally.decode(value or b"")
        except msgspec.DecodeError:
            log.warning("Skipped offset %d of %s, which is no tally", offset, self._tallies)
            return 0
        late = shard.monitor.too_late
        rises = shard.monitor.add(counted)
        await self._announce(rises)
        if rises:  # at once, so that a takeover does not announce them again
            pages = shard.monitor.save(shard.next_offset)
            self._changelog.save(partition, _pages_with(rises, pages))
        TOO_LATE.inc(shard.monitor.too_late - late)
        return len(counted.rows)

    async def _announce(self, rises: list[Rise]) -> None:
        for start in range(0, len(rises), 20):  # few enough to be read back in the time allowed
            self._health.progressed(lookup.TIMEOUT)
            await self._announcer.announce(rises[start : start + 20])
        self._health.progressed()

    def _save_if_due(self, partition: int, shard: Shard) -> None:
        if shard.take_due_save(time.monotonic()):
            self._changelog.save(partition, enumerate(shard.monitor.save(shard.next_offset)))


def _pages_with(rises: list[Rise], pages: list[Page]) -> list[tuple[int, Page]]:
    numbers = pages_of(brand_key(rise.brand) for rise in rises)
    return [(number, pages[number]) for number in set(numbers.tolist())]


def _compile_kernels() -> None:
    """Before the worker joins a group, as the first time takes seconds."""
    tallies, now = tally.Tallies(1), time.time()
    codes, tags = np.zeros(1, np.uint8), np.zeros(1, np.uint16)
    tallies.add([Review("")], np.zeros((1, 3), np.int64), np.array([now]), codes, tags)
    Monitor().add(tally.decode(tallies.drain(now)[0][0]))


def install(app: faust_adapter.App, cluster: Cluster) -> None:
    tallies, state = tallies_topic(cluster.settings), brand_state_topic(cluster.settings)
    if cluster.partitions(tallies) != cluster.partitions(state):
        raise FervorError(f"The topics {tallies} and {state} need the same number of partitions.")
    _compile_kernels()
    Brands(app, cluster)
