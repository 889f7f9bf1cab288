"""How far a consumer group has come through a topic."""

import operator

from confluent_kafka import KafkaError, KafkaException, TopicPartition

from fervor.errors import FervorError
from stream_app.kafka.cluster import TIMEOUT, Cluster
from stream_app.kafka.reader import span


class Progress:
    """By default, the workers' through the review topic."""

    def __init__(
        self, cluster: Cluster, topic: str | None = None, group: str | None = None
    ) -> None:
        self._topic = topic or cluster.settings.reviews_topic
        self._embedded = cluster.embedded
        count = cluster.partitions(self._topic)
        self._partitions = [TopicPartition(self._topic, n) for n in range(count)]
        options = {"enable.partition.eof": True, "fetch.wait.max.ms": 10}
        self._consumer = cluster.consumer(group or cluster.settings.group, options)  # never joins

    def close(self) -> None:
        self._consumer.close()

    def ends(self) -> list[int]:
        """The offset after each partition's last message, which is what a group would commit."""
        spans = [span(self._consumer, place) for place in self._partitions]
        if self._embedded:  # which writes no transaction markers
            return [end for _, end in spans]
        return [self._after_last_message(n, *ends) for n, ends in enumerate(spans)]

    def committed(self) -> list[int]:
        """Zero where there is no commit, or while the broker is away."""
        try:
            return [max(p.offset, 0) for p in self._consumer.committed(self._partitions, 1)]
        except KafkaException:
            return [0] * len(self._partitions)

    def reached(self, offsets: list[int]) -> bool:
        return all(map(operator.ge, self.committed(), offsets))

    def _after_last_message(self, partition: int, start: int, end: int) -> int:
        """Looks ever further back, past transaction markers and aborted messages."""
        first, after = end, 0
        while first > start and not after:
            first = max(start, first - 8 * (end - first) - 2)
            self._consumer.assign([TopicPartition(self._topic, partition, first)])
            while after < end and (offset := self._next_offset()) < end:
                after = int(offset) + 1
            self._consumer.unassign()
        return after

    def _next_offset(self) -> float:
        if (event := self._consumer.poll(6 * TIMEOUT)) is None:
            raise FervorError("Kafka stopped answering. Try again when it is back.")
        if (error := event.error()) and error.code() != KafkaError._PARTITION_EOF:
            raise FervorError(f"Cannot read {self._topic}: {error.str()}")
        return float("inf") if error else event.offset() or 0
