"""The Faust agent and Table that run a monitor for each partition of the tallies.

A monitor is saved to the Table now and then, with the offset to resume from. Whoever takes the
partition over loads it and adds the tallies since, so nothing rests on Faust's commits.
"""

import asyncio
import logging
import time
from collections.abc import Iterable
from dataclasses import dataclass, field

import faust
import msgspec
import numpy as np
from aiokafka.errors import KafkaError
from faust.exceptions import ProducerSendError
from prometheus_client import Counter, Gauge

from fervor.errors import FervorError
from fervor.labels import ENDS
from fervor.review import Review
from stream_app.brands import tally
from stream_app.brands.lookup import look_up
from stream_app.brands.monitor import Monitor, Rise
from stream_app.brands.spike import describe, wanted
from stream_app.brands.state import PAGES, pages_of
from stream_app.kafka.cluster import Cluster
from stream_app.kafka.range_reader import RangeReader
from stream_app.kafka.topics import brand_state_topic, tallies_topic
from stream_app.metrics import REGISTRY

SAVE_EVERY = 30  # seconds
KAFKA_ERRORS = (KafkaError, ProducerSendError)
REVIEWS = Counter("fervor_brand_reviews", "Reviews that brand monitoring read.", registry=REGISTRY)
TOO_LATE = Counter("fervor_late_reviews", "Reviews too late to test for spikes.", registry=REGISTRY)
SPIKES = Counter("fervor_spikes", "Spikes sent.", ["label"], registry=REGISTRY)
BRANDS = Gauge("fervor_brands", "Brands that this worker monitors.", registry=REGISTRY)
log = logging.getLogger(__name__)


@dataclass
class Shard:
    partition: int
    next_offset: int
    monitor: Monitor = field(default_factory=Monitor)
    save_due: float = 0


class Brands:
    def __init__(self, app: faust.App, cluster: Cluster) -> None:
        self._send, self._cluster = app.send, cluster
        self._tallies = tallies_topic(cluster.settings)
        self._shards: dict[int, Shard] = {}
        self._table = app.Table(
            "brands",
            key_type=bytes,
            value_type=bytes,
            changelog_topic=app.topic(brand_state_topic(cluster.settings)),
            recovery_buffer_size=PAGES,
            on_recover=self._drop_shards,
        )
        app.agent(app.topic(self._tallies), name="brands")(self._watch)
        BRANDS.set_function(lambda: sum(len(s.monitor.brands) for s in self._shards.values()))
        for label in ENDS:
            SPIKES.labels(label)

    async def _watch(self, stream: faust.StreamT) -> None:
        async for event in stream.noack().events():  # type: ignore[attr-defined]
            message = event.message
            shard = self._shards.get(message.partition)
            if shard is None or shard.next_offset < message.offset:
                shard = await self._resume(message.partition, message.offset)
            REVIEWS.inc(await self._add(shard, message.offset, message.value))
            if time.monotonic() > shard.save_due:
                await self._save(shard)
            await stream.ack(event)

    async def _drop_shards(self) -> None:
        """After a rebalance the Table is ahead, for any partition that another worker has had."""
        self._shards.clear()

    async def _resume(self, partition: int, offset: int) -> Shard:
        shard = Shard(partition, int(self._table.get(_key(partition, "resume"), 0)))
        for page in range(PAGES):
            if value := self._table.get(_key(partition, page)):
                shard.monitor.load(page, value)
        while shard.next_offset < offset:
            try:
                async with RangeReader(self._cluster, self._tallies) as reader:
                    async for messages in reader.read(partition, shard.next_offset, offset):
                        for message in messages:
                            await self._add(shard, message.offset, message.value)
                break
            except KafkaError as error:
                await _pause("read the tallies", error)
        self._shards[partition] = shard
        return shard

    async def _add(self, shard: Shard, offset: int, value: bytes | None) -> int:
        """Returns the number of reviews, once their spikes are confirmed."""
        shard.next_offset = offset + 1
        try:
            counted = tally.decode(value or b"")
        except msgspec.DecodeError:
            log.warning("Skipped offset %d of %s, which is no tally", offset, self._tallies)
            return 0
        late = shard.monitor.too_late
        if rises := shard.monitor.add(counted):
            await self._announce(rises)
            # At once, so that a crash does not announce them again.
            await self._save_pages(shard, set(pages_of(rise.brand for rise in rises).tolist()))
        TOO_LATE.inc(shard.monitor.too_late - late)
        return len(counted.rows)

    async def _announce(self, rises: list[Rise]) -> None:
        places = {place for rise in rises for part in wanted(rise) for place in part}
        reviews = await look_up(self._cluster, places)
        for spike in (describe(rise, reviews) for rise in rises):
            key, value = spike.brand and spike.brand.encode(), msgspec.json.encode(spike)
            while True:
                try:
                    await (await self._send(self._cluster.settings.spikes_topic, key, value))
                    break
                except KAFKA_ERRORS as error:
                    await _pause("send a spike", error)
            SPIKES.labels(spike.label).inc()

    async def _save(self, shard: Shard) -> None:
        shard.save_due = time.monotonic() + SAVE_EVERY
        await self._save_pages(shard, set(shard.monitor.unsaved))
        if not shard.monitor.unsaved:
            await self._store(shard, "resume", b"%d" % shard.next_offset)

    async def _save_pages(self, shard: Shard, pages: Iterable[int]) -> None:
        for page, value in shard.monitor.save(pages).items():
            if await self._store(shard, page, value):
                shard.monitor.unsaved.discard(page)

    async def _store(self, shard: Shard, name: int | str, value: bytes) -> bool:
        """What `table[key] = value` does, but that would not tell of a refusal."""
        key = _key(shard.partition, name)
        self._table.data[key] = value
        try:
            await self._table.send_changelog(shard.partition, key, value)
        except KAFKA_ERRORS as error:
            log.warning("Cannot save the brands' state now (%r). The tallies still have it.", error)
            return False
        return True


def _key(partition: int, name: int | str) -> bytes:
    return f"{partition}/{name}".encode()


async def _pause(task: str, error: Exception) -> None:
    log.warning("Cannot %s (%r). Trying again.", task, error)
    await asyncio.sleep(1)


def _compile_kernels() -> None:
    """Before the worker joins a group, as the first time takes seconds."""
    tallies = tally.Tallies(1)
    now = time.time()
    tallies.add([Review("")], np.zeros((1, 3), np.int64), np.array([now]), np.zeros(1, np.uint8))
    Monitor().add(tally.decode(tallies.drain(now)[0][0]))


def install(app: faust.App, cluster: Cluster) -> None:
    tallies, state = tallies_topic(cluster.settings), brand_state_topic(cluster.settings)
    if cluster.partitions(tallies) != cluster.partitions(state):
        raise FervorError(f"The topics {tallies} and {state} need the same number of partitions.")
    _compile_kernels()
    Brands(app, cluster)
