"""Posts that a receiver has refused as bad wait in a topic, and hold up no other.

The receiver may be refusing everything for a while, so each is tried again for a week.
"""

import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from typing import Any

import msgspec
from confluent_kafka import KafkaError, KafkaException, TopicPartition

from stream_app.kafka.cluster import Cluster
from stream_app.kafka.topics import refused_topic
from stream_app.notify.notice import Post

AT_ONCE = 50  # posts that are tried again between two looks at new alerts
FIRST_PAUSE, LONGEST_PAUSE = 5.0, 600.0  # seconds


class Refusals:
    def __init__(self, cluster: Cluster, name: str) -> None:
        self._cluster, self._key = cluster, name.encode()
        self._topic = refused_topic(cluster.settings)
        self._pause, self._due = FIRST_PAUSE, 0.0

    def is_due(self) -> bool:
        return time.monotonic() >= self._due

    def try_within(self, seconds: float) -> None:
        self._pause, self._due = FIRST_PAUSE, min(self._due, time.monotonic() + seconds)

    def keep(self, posts: list[Post]) -> None:
        """Returns once Kafka has confirmed them, or raises KafkaException."""
        errors: list[KafkaError | None] = []
        # Compressed, an alert that only just fitted its topic fits this one too.
        options = {"compression.type": "zstd", "message.max.bytes": 2_000_000}
        producer = self._cluster.producer(options | {"message.timeout.ms": 30_000})
        for post in posts:
            stored = replace(post, parts=(), refused_at=post.refused_at or time.time())
            value = msgspec.msgpack.encode(stored)
            producer.produce(
                self._topic, value, self._key, 0, on_delivery=lambda error, _: errors.append(error)
            )
        producer.flush()
        if failed := list(filter(None, errors)):
            raise KafkaException(failed[0])

    def retry(self, deliver: Callable[[list[Post]], int]) -> None:
        """Hands the oldest to `deliver`, which keeps those refused again, and counts the rest.

        The pause until the next time doubles while none gets through.
        """
        self._due, self._pause = time.monotonic() + self._pause, min(2 * self._pause, LONGEST_PAUSE)
        group = f"{self._cluster.settings.group}.refused.{self._key.decode()}"
        consumer = self._cluster.consumer(
            group, {"enable.auto.commit": False, "enable.partition.eof": True}
        )
        with closing(consumer):
            consumer.assign([TopicPartition(self._topic, 0)])
            posts: list[Post] = []
            last: Any = None
            while len(posts) < AT_ONCE and (message := consumer.poll(2)) is not None:
                if message.error():  # or the end
                    break
                last = message
                if message.key() == self._key:
                    posts.append(msgspec.msgpack.decode(last.value(), type=Post))
            if deliver(posts):
                self.try_within(0)
            if last is not None:
                consumer.commit(message=last, asynchronous=False)
