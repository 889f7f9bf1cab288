"""Publishing to the review topic, without outrunning what the embedded broker can hold."""

import time
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import closing

from confluent_kafka import Consumer, KafkaError, KafkaException, TopicPartition

from fervor.errors import FervorError
from stream_app.kafka.cluster import TIMEOUT, Cluster

# The embedded broker holds 5 MB a partition. Reviews go out in rounds of ROUND bytes a partition,
# and at most ROUNDS_AHEAD of them are unread at a time.
ROUND = 900_000
ROUNDS_AHEAD = 4
RECORD_OVERHEAD = 80  # bytes, if the message is alone in its batch


def publish(
    cluster: Cluster,
    values: Iterable[bytes],
    *,
    rate: float | None = None,
    tell: Callable[[str], None] = lambda message: None,
) -> int:
    """Sends `values`, `rate` a second or at full speed. Returns once all are confirmed."""
    topic = cluster.settings.reviews_topic
    sizes = [0] * cluster.partitions(topic)
    errors: list[KafkaError] = []
    producer = cluster.producer(
        {
            "enable.idempotence": True,
            "message.max.bytes": 100_000_000,  # the broker's own limit decides
            "delivery.report.only.error": True,
            "on_delivery": lambda error, message: errors.append(error),
        }
    )

    def confirm() -> None:
        while producer.flush(0.5):  # in steps, so that Ctrl-C is heard
            pass
        if errors:
            raise FervorError(f"Kafka refused {len(errors):,} reviews: {errors[0].str()}")

    count, start = 0, time.monotonic()
    with closing(Progress(cluster)) as progress:
        unread = deque([progress.ends()] * (ROUNDS_AHEAD - 1))
        for count, value in enumerate(values, 1):
            if rate and (early := start + (count - 1) / rate - time.monotonic()) > 0:
                time.sleep(early)
            partition = count % len(sizes)
            producer.produce(topic, value, partition=partition)
            sizes[partition] += len(value) + RECORD_OVERHEAD
            if sizes[partition] > ROUND or count % 50_000 == 0:  # or the producer's queue fills
                confirm()
                sizes = [0] * len(sizes)
                if cluster.embedded:
                    unread.append(progress.ends())
                    progress.wait_for(unread.popleft(), tell)
        confirm()
    return count


class Progress:
    """How far the workers have come through the review topic."""

    def __init__(self, cluster: Cluster) -> None:
        topic = cluster.settings.reviews_topic
        self._partitions = [TopicPartition(topic, n) for n in range(cluster.partitions(topic))]
        self._consumer: Consumer = cluster.consumer(cluster.settings.group)  # it never joins

    def close(self) -> None:
        self._consumer.close()

    def ends(self) -> list[int]:
        return [self._consumer.get_watermark_offsets(p, 3 * TIMEOUT)[1] for p in self._partitions]

    def reached(self, offsets: list[int]) -> bool:
        try:
            committed = self._consumer.committed(self._partitions, 1)
        except KafkaException:  # the broker is away
            return False
        return all(max(p.offset, 0) >= end for p, end in zip(committed, offsets, strict=True))

    def wait_for(self, offsets: list[int], tell: Callable[[str], None]) -> None:
        patience = time.monotonic() + TIMEOUT
        while not self.reached(offsets):
            if time.monotonic() > patience:
                tell("The embedded broker is full. Waiting for a `fervor worker` to read from it.")
                patience = float("inf")
            time.sleep(0.02)
