"""Reading topics as no member of any group.

Offsets have gaps: transaction markers, aborted messages, and what compaction took. So the last
offset may never come, and only the client's end-of-partition event says that nothing is left.
"""

import contextlib
import time
from collections.abc import Iterator
from typing import Any, Self

from confluent_kafka import OFFSET_BEGINNING, Consumer, KafkaError, KafkaException, TopicPartition

from fervor.errors import FervorError
from stream_app.kafka.cluster import TIMEOUT, Cluster, explained

Place = tuple[str, int]  # a topic and a partition


class Reader:
    """It starts at the beginning of every partition of `topics`."""

    def __init__(
        self, cluster: Cluster, *topics: str, options: dict[str, Any] | None = None
    ) -> None:
        self.partitions = [
            TopicPartition(topic, partition, OFFSET_BEGINNING)
            for topic in topics
            for partition in range(cluster.partitions(topic))
        ]
        options = {"enable.partition.eof": True, "fetch.wait.max.ms": 10} | (options or {})
        self.consumer = cluster.consumer(f"{cluster.settings.group}.reader", options)
        self.consumer.assign(self.partitions)
        self._next: dict[Place, int] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.consumer.close()

    def poll(self, timeout: float) -> list[Any]:
        """The next messages, or those that came within `timeout` seconds."""
        messages = []
        events: list[Any] = self.consumer.consume(2000, timeout)
        for event in events:
            if not (error := event.error()):
                messages.append(event)
            elif error.code() != KafkaError._PARTITION_EOF:
                raise FervorError(f"Cannot read {event.topic()}: {error.str()}")
            self._next[event.topic(), event.partition()] = event.offset() + (not error)
        return messages

    def spans(self) -> dict[Place, tuple[int, int]]:
        """Where each partition starts and ends at this moment."""
        return {(p.topic, p.partition): span(self.consumer, p) for p in self.partitions}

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


def span(consumer: Consumer, place: TopicPartition) -> tuple[int, int]:
    """Where a partition starts and ends. The client gives up at once when its leader has moved."""
    deadline = time.monotonic() + 3 * TIMEOUT
    while time.monotonic() < deadline:
        with contextlib.suppress(KafkaException):
            return consumer.get_watermark_offsets(place, TIMEOUT)
        time.sleep(0.5)
    with explained(f"Cannot find where {place.topic} ends"):
        return consumer.get_watermark_offsets(place, TIMEOUT)
