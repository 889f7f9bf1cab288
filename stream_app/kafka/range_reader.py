"""Reading back messages by their offsets, from the event loop."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Container
from concurrent.futures import ThreadPoolExecutor
from itertools import compress, filterfalse
from typing import Any, NamedTuple, Self

from confluent_kafka import KafkaError, KafkaException, Message, TopicPartition

from stream_app.kafka.cluster import TIMEOUT, Cluster

OPTIONS = {
    "enable.partition.eof": True,
    "fetch.wait.max.ms": 10,
    "queued.max.messages.kbytes": 1000,
}


class Record(NamedTuple):
    partition: int
    offset: int
    timestamp: int  # milliseconds
    key: bytes | None
    value: bytes | None


class RangeReader:
    """One topic, for one task at a time. Between calls it asks nothing of the broker.

    It gives only committed messages. TimeoutError means that Kafka does not give them now.
    """

    def __init__(self, cluster: Cluster, topic: str) -> None:
        self._topic = topic
        self._consumer = cluster.consumer(f"{cluster.settings.group}.reader", OPTIONS)
        # One thread, so that the call of a cancelled task ends before the next one begins.
        self._thread = ThreadPoolExecutor(1, "range-reader")

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        self._thread.submit(self._consumer.close)
        self._thread.shutdown(wait=False)

    async def ends(self) -> dict[int, int]:
        """By partition, the offset after the last message or transaction marker."""
        return await self._call(self._ends)

    async def read(
        self, partition: int, start: int, stop: int, only: Container[int] | None = None
    ) -> AsyncIterator[list[Record]]:
        """What Kafka still has of the offsets from `start` up to `stop`, or of `only` those."""
        wanted = range(start, stop) if only is None else only
        await self._call(self._consumer.assign, [TopicPartition(self._topic, partition, start)])
        heard, ended = time.monotonic(), start >= stop
        while not ended:
            messages, ended = await self._call(self._fetch)
            offsets = list(map(Message.offset, messages))
            if messages or ended:
                heard = time.monotonic()
            elif time.monotonic() - heard > 2 * TIMEOUT:
                raise TimeoutError(f"Kafka does not answer for {self._topic} [{partition}]")
            if ended := ended or bool(messages and messages[-1].offset() >= stop - 1):
                await self._call(self._consumer.unassign)
            yield [
                Record(partition, m.offset(), m.timestamp()[1], m.key(), m.value())
                for m in compress(messages, map(wanted.__contains__, offsets))
            ]

    def _fetch(self) -> tuple[list[Any], bool]:
        """Messages, and whether the partition has ended: its last offset may be no message's."""
        first = self._consumer.poll(0.2)
        events = [] if first is None else [first, *self._consumer.consume(2000, 0)]
        errors = list(filter(None, map(Message.error, events)))
        for error in errors:
            if error.code() != KafkaError._PARTITION_EOF:
                raise KafkaException(error)
        return list(filterfalse(Message.error, events)), bool(errors)

    def _ends(self) -> dict[int, int]:
        partitions = self._consumer.list_topics(self._topic, TIMEOUT).topics[self._topic].partitions
        latest = [TopicPartition(self._topic, n, -1) for n in partitions]  # as Kafka asks for it
        return {p.partition: p.offset for p in self._consumer.offsets_for_times(latest, TIMEOUT)}

    async def _call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return await asyncio.wrap_future(self._thread.submit(function, *arguments))
        except KafkaException as error:
            raise TimeoutError(f"Cannot read {self._topic}: {error.args[0].str()}") from error
