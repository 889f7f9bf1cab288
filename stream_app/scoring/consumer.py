"""Reading the review topic as a member of the group, and committing."""

import contextlib
import logging
import time
from collections.abc import Callable, Container, Iterator, Sequence
from operator import itemgetter

import numpy as np
from confluent_kafka import (
    OFFSET_BEGINNING,
    Consumer,
    KafkaError,
    KafkaException,
    Message,
    TopicPartition,
)

from fervor.errors import FervorError
from stream_app.kafka.cluster import TIMEOUT, Cluster
from stream_app.scoring import metrics
from stream_app.scoring.batch import MessageBatch
from stream_app.scoring.offsets import Offsets

LULL, IDLE = 0.03, 0.5  # seconds to wait for a first message
# No retry mends these.
LASTING = {
    KafkaError.TOPIC_AUTHORIZATION_FAILED: "Allow this user Read on the topic.",
    KafkaError.GROUP_AUTHORIZATION_FAILED: "Allow this user Read on the group.",
    KafkaError.INVALID_SESSION_TIMEOUT: "Set a session_timeout that the broker allows.",
    KafkaError.INCONSISTENT_GROUP_PROTOCOL: "Another program uses the group: set another.",
    KafkaError._FATAL: "A restart loses nothing.",
}
log = logging.getLogger(__name__)


class ReviewConsumer:
    def __init__(self, cluster: Cluster, before_revoke: Callable[[], None]) -> None:
        self._before_revoke = before_revoke
        self._topic, self._group = cluster.settings.reviews_topic, cluster.settings.group
        # The client commits only what `commit` has stored: on this timer, and before a rebalance.
        options = {"auto.commit.interval.ms": 100, "on_commit": _on_commit}
        self._consumer = cluster.consumer(self._group, options)
        self._assigned: list[TopicPartition] = []
        self._offsets = Offsets()
        self._revoked = False  # during this fetch
        self.membership: object = None  # as of the last assignment, for a transaction to prove
        self._lag_due = 0.0
        self.joined = False
        metrics.IN_GROUP.set_function(lambda: self.joined)

    def join(self) -> None:
        self._consumer.subscribe([self._topic], self._on_assign, self._on_revoke)

    def fetch(self, most: int) -> list[Message]:
        """Whatever has come, or nothing after a while: a short one, if there is work to commit."""
        if time.monotonic() > self._lag_due:
            self._measure_lag()
        if (first := self._consumer.poll(LULL if self._offsets.done else IDLE)) is None:
            self._skip_gaps()
            return []
        self._revoked = False
        messages = [first, *self._consumer.consume(most - 1, 0)]
        if any(map(Message.error, messages)):
            for error in filter(None, map(Message.error, messages)):
                self._on_error(error)
            messages = [message for message in messages if not message.error()]
        if self._revoked:  # so some of these may be another worker's by now
            self.rewind(set(map(Message.partition, messages)))
            return []
        return messages

    def as_batch(self, messages: list[Message]) -> MessageBatch:
        columns = (
            map(Message.partition, messages),
            map(Message.offset, messages),
            map(itemgetter(1), map(Message.timestamp, messages)),
        )
        places = np.array([np.fromiter(column, np.int64, len(messages)) for column in columns]).T
        return MessageBatch(self._topic, list(map(Message.value, messages)), places)

    def done(self, batch: MessageBatch) -> None:
        self._offsets.add(*batch.places.T[:2])

    def take_offsets(self) -> list[TopicPartition]:
        """Those of the batches that were done since the last call."""
        offsets = self._offsets.take(lambda partition: self._watermarks(partition)[0])
        return [TopicPartition(self._topic, *place) for place in offsets.items()]

    def commit(self, offsets: list[TopicPartition]) -> None:
        """Soon, and in the background."""
        with _unless_unassigned():
            self._consumer.store_offsets(offsets=offsets)

    def rewind(self, partitions: Container[int | None]) -> None:
        """Reads these again from the group's committed offsets."""
        for place in self._committed([p for p in self._assigned if p.partition in partitions]):
            if place.offset < 0:
                place.offset = OFFSET_BEGINNING
            with _unless_unassigned():
                self._consumer.seek(place)

    def leave(self) -> None:
        for _ in range(10):
            try:
                self._consumer.commit(asynchronous=False)
                break
            except KafkaException as error:
                if error.args[0].code() == KafkaError._NO_OFFSET:
                    break
                time.sleep(0.2)
        self._consumer.close()

    def _on_assign(self, consumer: Consumer, partitions: list[TopicPartition]) -> None:
        numbers = [partition.partition for partition in partitions]
        log.info("Joined the group %s, with partitions %s of %s", self._group, numbers, self._topic)
        self.membership = consumer.consumer_group_metadata()
        self._offsets = Offsets()
        self._committed(partitions)
        self._assigned, self.joined = partitions, True

    def _on_revoke(self, consumer: Consumer, partitions: list[TopicPartition]) -> None:
        self._assigned, self.joined, self._revoked = [], False, True
        self._before_revoke()
        metrics.LAG.clear()

    def _committed(self, partitions: list[TopicPartition]) -> list[TopicPartition]:
        while partitions:
            try:
                found = self._consumer.committed(partitions, TIMEOUT)
                if not (error := next((place.error for place in found if place.error), None)):
                    self._offsets.committed |= {place.partition: place.offset for place in found}
                    return found
            except KafkaException as exception:
                error = exception.args[0]
            self._on_error(error)
            time.sleep(1)
        return []

    def _skip_gaps(self) -> None:
        """With nothing left to read, what lies ahead is transaction markers, or has expired."""
        for place in self._consumer.position(self._assigned):
            start, _ = self._watermarks(place.partition)
            self._offsets.skip_to(place.partition, max(place.offset, start))

    def _watermarks(self, partition: int) -> tuple[int, int]:
        """Its start and end, as of the last fetch."""
        place = TopicPartition(self._topic, partition)
        return self._consumer.get_watermark_offsets(place, cached=True)

    def _on_error(self, error: KafkaError) -> None:
        problem = f"Cannot read {self._topic} in the group {self._group}: {error.str()}."
        if fix := LASTING.get(error.code()):
            raise FervorError(f"{problem} {fix}")
        log.warning("%s", problem)

    def _measure_lag(self) -> None:
        self._lag_due = time.monotonic() + 0.5
        for position in self._consumer.position(self._assigned):
            _, end = self._watermarks(position.partition)
            # There is no position until a first message comes, as it does at once if one waits.
            lag = max(end - position.offset, 0) if position.offset >= 0 else 0
            metrics.LAG.labels(position.partition).set(lag)


@contextlib.contextmanager
def _unless_unassigned() -> Iterator[None]:
    try:
        yield
    except KafkaException as error:
        if error.args[0].code() != KafkaError._STATE:  # the partition is another worker's now
            raise


def _on_commit(error: KafkaError | None, partitions: Sequence[TopicPartition]) -> None:
    error = error or next((partition.error for partition in partitions if partition.error), None)
    if error and error.code() != KafkaError._NO_OFFSET:
        metrics.FAILED_COMMITS.inc()
