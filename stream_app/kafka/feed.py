"""Publishing to the review topic, without outrunning what the embedded broker can hold."""

import time
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import closing

from fervor.errors import FervorError
from stream_app.kafka.cluster import TIMEOUT, Cluster
from stream_app.kafka.progress import Progress
from stream_app.kafka.reader import Reader
from stream_app.kafka.writer import Writer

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
    wait: Callable[[float], None] = time.sleep,
) -> int:
    """Sends `values`, `rate` a second or at full speed. Returns once all are confirmed.

    `wait` passes up to so many seconds, to keep the rate or while the embedded broker is full.
    """
    cluster.create_topics(cluster.settings.reviews_topic)
    sizes = [0] * cluster.partitions(cluster.settings.reviews_topic)
    sender = Sender(cluster)
    count, start = 0, time.monotonic()
    with closing(Progress(cluster)) as progress:
        unread = deque([progress.ends()] * (ROUNDS_AHEAD - 1) if cluster.embedded else [])
        if cluster.embedded and _unread_bytes(cluster, progress) > (ROUNDS_AHEAD - 1) * ROUND:
            _wait_for_room(progress, unread[0], tell, wait)
        for count, value in enumerate(values, 1):
            while rate and (early := start + (count - 1) / rate - time.monotonic()) > 0:
                wait(early)
            partition = count % len(sizes)
            sender.send(value, partition=partition)
            sizes[partition] += len(value) + RECORD_OVERHEAD
            if sizes[partition] > ROUND:
                sender.confirm()
                sizes = [0] * len(sizes)
                if cluster.embedded:
                    unread.append(progress.ends())
                    _wait_for_room(progress, unread.popleft(), tell, wait)
        sender.confirm()
    return count


class Sender:
    """A producer to the review topic that lets no refusal pass unnoticed."""

    def __init__(self, cluster: Cluster) -> None:
        self._topic = cluster.settings.reviews_topic
        options = {
            "message.timeout.ms": 60_000,
            "message.max.bytes": 100_000_000,  # the broker's own limit decides
            "queue.buffering.max.messages": 0,  # `confirm` bounds the queue
        }
        self._delivery = Writer(cluster, self._topic, options).begin()
        self.send = self._delivery.send

    def confirm(self) -> None:
        if errors := self._delivery.wait():
            raise FervorError(
                f"Kafka did not take {len(errors):,} messages for {self._topic}: {errors[0].str()}"
            )


def _unread_bytes(cluster: Cluster, progress: Progress) -> int:
    """What an earlier sender has left in the fullest partition."""
    committed = progress.committed()
    sizes = [0] * len(committed)
    if committed != progress.ends():
        with Reader(cluster, cluster.settings.reviews_topic) as reader:
            for message in reader.until_now():
                if message.offset() >= committed[message.partition()]:
                    sizes[message.partition()] += len(message) + RECORD_OVERHEAD
    return max(sizes)


def _wait_for_room(
    progress: Progress,
    offsets: list[int],
    tell: Callable[[str], None],
    wait: Callable[[float], None],
) -> None:
    patience = time.monotonic() + TIMEOUT
    while not progress.reached(offsets):
        if time.monotonic() > patience:
            tell("The embedded broker is full. Waiting for a `fervor worker` to read from it.")
            patience = float("inf")
        wait(0.02)
