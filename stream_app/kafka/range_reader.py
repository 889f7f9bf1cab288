"""Reading back messages by their offsets, from the event loop."""

import gc
from collections.abc import AsyncIterator
from typing import Self

from aiokafka import ConsumerRecord, TopicPartition

from stream_app.kafka.cluster import Cluster


class RangeReader:
    """One topic, for one task at a time. Between calls it asks nothing of the broker."""

    def __init__(self, cluster: Cluster, topic: str) -> None:
        self._places = [TopicPartition(topic, n) for n in range(cluster.partitions(topic))]
        self._topic = topic
        self._consumer = cluster.async_consumer(group=None, fetch_max_wait_ms=10, check_crcs=False)

    async def __aenter__(self) -> Self:
        try:
            await self._consumer.start()
        except BaseException:
            await self._consumer.stop()
            raise
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self._consumer.stop()
        # A stopped consumer keeps the megabytes that it fetched ahead, in a cycle of references,
        # and the worker makes too few objects for the collector to come by itself.
        del self._consumer
        gc.collect()

    async def ends(self) -> dict[int, int]:
        """By partition, the offset after the last message."""
        ends = await self._consumer.end_offsets(self._places)
        return {place.partition: end for place, end in ends.items()}

    async def read(
        self, partition: int, start: int, stop: int
    ) -> AsyncIterator[list[ConsumerRecord]]:
        """What Kafka still has of the messages that were written from `start` up to `stop`."""
        place = TopicPartition(self._topic, partition)
        self._consumer.assign([place])
        try:
            self._consumer.seek(place, start)
            while (position := await self._consumer.position(place)) < stop:
                fetched = await self._consumer.getmany(timeout_ms=100, max_records=stop - position)
                yield [m for m in fetched.get(place, ()) if start <= m.offset < stop]
                if not fetched and (await self._consumer.end_offsets([place]))[place] < stop:
                    return  # the topic was made anew
        finally:
            self._consumer.pause(place)
