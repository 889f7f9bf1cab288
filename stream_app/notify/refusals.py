"""Posts that a receiver has refused as bad wait in a topic, and hold up no other.

The receiver may be refusing everything for a while, so each is tried again for a week.
"""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import msgspec
from confluent_kafka import KafkaException, TopicPartition

from stream_app.kafka.cluster import Cluster
from stream_app.kafka.topics import refused_topic
from stream_app.kafka.writer import Writer
from stream_app.notify.notice import Post

AT_ONCE = 50  # posts that are tried again between two looks at new alerts
FIRST_PAUSE, LONGEST_PAUSE = 5.0, 600.0  # seconds
# Compressed, an alert that only just fitted its topic fits this one too.
WRITING = {"compression.type": "zstd", "message.max.bytes": 2_000_000}
READING = {"enable.auto.commit": False, "enable.partition.eof": True}


class Refusals:
    def __init__(self, cluster: Cluster, name: str) -> None:
        self._topic, self._key = refused_topic(cluster.settings), name.encode()
        self._writer = Writer(cluster, self._topic, WRITING)
        self._consumer = cluster.consumer(f"{cluster.settings.group}.refused.{name}", READING)
        self._pause, self._due = FIRST_PAUSE, 0.0

    def is_due(self) -> bool:
        return time.monotonic() >= self._due

    def try_within(self, seconds: float) -> None:
        self._pause, self._due = FIRST_PAUSE, min(self._due, time.monotonic() + seconds)

    def keep(self, posts: list[Post]) -> None:
        """Returns once Kafka has confirmed them, or raises KafkaException."""
        delivery = self._writer.begin()
        for post in posts:
            stored = replace(post, parts=(), refused_at=post.refused_at or time.time())
            delivery.send(msgspec.msgpack.encode(stored), self._key, 0)
        if errors := delivery.wait():
            raise KafkaException(errors[0])

    def retry(self, deliver: Callable[[list[Post]], int]) -> None:
        """Hands the oldest to `deliver`, which keeps those refused again, and counts the rest.

        The pause until the next time doubles while none gets through.
        """
        self._due, self._pause = time.monotonic() + self._pause, min(2 * self._pause, LONGEST_PAUSE)
        self._consumer.assign([TopicPartition(self._topic, 0)])  # from the last commit
        posts: list[Post] = []
        last: Any = None
        while len(posts) < AT_ONCE and (message := self._consumer.poll(2)) is not None:
            if message.error():  # or the end
                break
            last = message
            if message.key() == self._key:
                posts.append(msgspec.msgpack.decode(last.value(), type=Post))
        self._consumer.unassign()
        if deliver(posts):
            self.try_within(0)
        if last is not None:
            self._consumer.commit(message=last, asynchronous=False)

    def close(self) -> None:
        self._consumer.close()
