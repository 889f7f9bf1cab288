"""From rises to confirmed messages on the spikes topic."""

import asyncio
import contextlib
import logging
from collections import defaultdict, deque

import msgspec
from prometheus_client import Counter

from fervor.labels import ENDS
from stream_app.brands.lookup import look_up
from stream_app.brands.monitor import Rise
from stream_app.brands.spike import describe, wanted
from stream_app.kafka.cluster import Cluster
from stream_app.kafka.range_reader import RangeReader
from stream_app.kafka.writer import Writer
from stream_app.messages.decode import Decoder
from stream_app.messages.shapes import Spike
from stream_app.metrics import REGISTRY

LOOK_BACK = 1000  # messages of each partition
SPIKES = Counter("fervor_spikes", "Spikes sent.", ["label"], registry=REGISTRY)
log = logging.getLogger(__name__)


class Announcer:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster, self._settings = cluster, cluster.settings
        self._decoder = Decoder(cluster.settings)
        self._writer = Writer(cluster, cluster.settings.spikes_topic)
        self._sent = SentSpikes(cluster) if self._settings.exactly_once else None
        for label in ENDS:
            SPIKES.labels(label)

    async def announce(self, rises: list[Rise]) -> None:
        """It tries until Kafka has them all."""
        places = {place for rise in rises for part in wanted(rise) for place in part}
        reviews = await look_up(self._cluster, self._decoder, places)
        for rise in rises:
            spike = describe(rise, reviews, self._settings.group)
            while problem := await self._send(spike):
                log.warning("Cannot send a spike (%s). Trying again.", problem)
                await asyncio.sleep(1)

    async def _send(self, spike: Spike) -> str | None:
        """Returns what went wrong, if anything."""
        try:
            if self._sent and await self._sent.has(spike):
                return None
        except TimeoutError as error:
            return str(error)
        delivery = self._writer.begin()
        delivery.send(msgspec.json.encode(spike), spike.brand.encode() if spike.brand else None)
        if errors := await delivery.wait_async():
            return errors[0].str()
        SPIKES.labels(spike.label).inc()
        return None


class SentSpikes:
    """The end of the spikes topic. A worker that finds a spike again gives it the same id."""

    def __init__(self, cluster: Cluster) -> None:
        self._reader = RangeReader(cluster, cluster.settings.spikes_topic)
        self._read_to: dict[int, int] = defaultdict(int)
        self._ids: dict[int, deque[tuple[str | None, str]]] = defaultdict(
            lambda: deque(maxlen=LOOK_BACK)
        )

    async def has(self, spike: Spike) -> bool:
        for partition, end in (await self._reader.ends()).items():
            if (start := max(self._read_to[partition], end - LOOK_BACK)) < end:
                async for messages in self._reader.read(partition, start, end):
                    for message in messages:
                        with contextlib.suppress(msgspec.DecodeError):
                            sent = msgspec.json.decode(message.value or b"", type=Spike)
                            self._ids[partition].append((sent.group, sent.alert_id))
            self._read_to[partition] = end
        return any((spike.group, spike.alert_id) in ids for ids in self._ids.values())
