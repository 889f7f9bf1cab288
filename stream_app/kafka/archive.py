"""Reading back messages by their offsets, from the event loop."""

import contextlib
from collections.abc import AsyncIterator

from aiokafka import AIOKafkaConsumer, ConsumerRecord, TopicPartition

from stream_app.kafka.cluster import Cluster


class Archive:
    """For one task at a time."""

    def __init__(self, consumer: AIOKafkaConsumer) -> None:
        self._consumer = consumer

    async def bounds(self, topic: str, partition: int) -> tuple[int, int]:
        """The first offset that Kafka still has, and the one after the last."""
        place = TopicPartition(topic, partition)
        self._consumer.assign([place])
        first = await self._consumer.beginning_offsets([place])
        return first[place], (await self._consumer.end_offsets([place]))[place]

    async def read(
        self, topic: str, partition: int, start: int, stop: int
    ) -> AsyncIterator[list[ConsumerRecord]]:
        """What is left of the messages from `start` up to `stop`, which must have been written."""
        place = TopicPartition(topic, partition)
        self._consumer.assign([place])
        self._consumer.seek(place, start)
        while (position := await self._consumer.position(place)) < stop:
            fetched = await self._consumer.getmany(timeout_ms=100, max_records=stop - position)
            yield [message for message in fetched.get(place, ()) if start <= message.offset < stop]
            if (end := self._consumer.highwater(place)) is not None and end < stop:
                return  # the topic was made anew


@contextlib.asynccontextmanager
async def open_archive(cluster: Cluster) -> AsyncIterator[Archive]:
    consumer = cluster.async_consumer(group=None, fetch_max_wait_ms=10)
    try:
        await consumer.start()
        yield Archive(consumer)
    finally:
        await consumer.stop()
