"""Reading whole topics from their start, as no member of any group."""

import time
from collections.abc import Iterator
from typing import Any, Self

from confluent_kafka import OFFSET_BEGINNING, TopicPartition

from fervor.errors import FervorError
from stream_app.kafka.cluster import TIMEOUT, Cluster, explained


class Reader:
    def __init__(
        self, cluster: Cluster, *topics: str, options: dict[str, Any] | None = None
    ) -> None:
        self.partitions = [
            TopicPartition(topic, partition, OFFSET_BEGINNING)
            for topic in topics
            for partition in range(cluster.partitions(topic))
        ]
        self.consumer = cluster.consumer(f"{cluster.settings.group}.reader", options)
        self.consumer.assign(self.partitions)
        self._next: dict[tuple[str, int], int] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.consumer.close()

    def poll(self, timeout: float) -> list[Any]:
        """The next messages, or those that came within `timeout` seconds."""
        messages: list[Any] = self.consumer.consume(2000, timeout)
        for message in messages:
            if message.error():
                raise FervorError(f"Cannot read {message.topic()}: {message.error().str()}")
            self._next[message.topic(), message.partition()] = message.offset() + 1
        return messages

    def spans(self) -> dict[tuple[str, int], tuple[int, int]]:
        """Where each partition starts and ends at this moment."""
        with explained("Cannot find where the topic ends"):
            return {
                (p.topic, p.partition): self.consumer.get_watermark_offsets(p, 3 * TIMEOUT)
                for p in self.partitions
            }

    def until_now(self) -> Iterator[Any]:
        """Every message not yet given, up to at least where the topics end at this moment."""
        spans = self.spans()
        heard = time.monotonic()
        while any(self._next.get(place, start) < end for place, (start, end) in spans.items()):
            if messages := self.poll(0.02):
                yield from messages
                heard = time.monotonic()
            elif time.monotonic() - heard > 6 * TIMEOUT:
                raise FervorError("Kafka stopped answering. Try again when it is back.")
