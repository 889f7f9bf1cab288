"""Reading every partition of some topics, from where the database says that it stands.

It joins no group: each database needs all of the alerts, whichever worker raised them.
"""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from confluent_kafka import OFFSET_BEGINNING, KafkaError, TopicPartition

from fervor.errors import FervorError
from stream_app.kafka.cluster import Cluster, explained
from stream_app.kafka.reader import Place

MOST_BYTES, WAIT = 8_000_000, 0.25  # of one read
CHECK_EVERY = 3  # seconds between questions to the cluster
OFFSET_TAIL = -2000  # librdkafka's: less n, it is n messages before the end
OPTIONS = {
    "enable.partition.eof": True,
    "fetch.min.bytes": 100_000,
    "fetch.wait.max.ms": round(WAIT * 1000),
    "fetch.max.bytes": 300_000,  # compressed; a larger batch still comes through
    "message.max.bytes": 300_000,  # librdkafka wants it no larger
    "queued.max.messages.kbytes": 2000,
}


class Position(NamedTuple):
    next_offset: int = 0
    timestamp: int = 0  # of the last message


@dataclass
class Read:
    messages: list[Any] = field(default_factory=list)
    positions: dict[Place, Position] = field(default_factory=dict)  # those that moved
    gaps: dict[str, float] = field(default_factory=dict)  # by topic: it lacks some before then


class Follower:
    """`latest` has, by topic, how many of a partition's last messages to start with, or None."""

    def __init__(
        self, cluster: Cluster, latest: Mapping[str, int | None], stored: Mapping[Place, Position]
    ) -> None:
        self._latest, self._stored = latest, stored
        self._positions: dict[Place, Position] = {}
        self._starting: set[Place] = set()  # nothing has come from them yet
        self._admin = cluster.admin()
        self._consumer = cluster.consumer(f"{cluster.settings.group}.reader", OPTIONS)
        self._checked = -float("inf")
        self.leaderless: list[Place] = []

    def close(self) -> None:
        self._consumer.close()

    def read(self, most: Callable[[], int]) -> Read:
        """About `most()` messages at the most. Raises FervorError if Kafka does not answer."""
        if time.monotonic() > self._checked + CHECK_EVERY:
            self._check_partitions()
        read, size, deadline = Read(), 0, time.monotonic() + WAIT
        while len(read.messages) < most() and size < MOST_BYTES:
            if (left := deadline - time.monotonic()) <= 0:
                break
            events: list[Any] = self._consumer.consume(50, left)  # few, as a tally can be large
            rewound = self._rewind_if_made_anew(events) if self._starting else set()
            for event in events:
                if (event.topic(), event.partition()) not in rewound:
                    self._take(event, read)
                    size += len(event)
        return read

    def behind(self) -> int:
        """About how many messages are yet to be read. It is 0 only if none is."""
        return sum(
            max(self._span(place)[1] - position.next_offset, place in self._starting)
            for place, position in self._positions.items()
        )

    def _take(self, event: Any, read: Read) -> None:
        if (error := event.error()) and error.code() != KafkaError._PARTITION_EOF:
            raise FervorError(f"Cannot read {event.topic() or 'the alerts'}: {error.str()}")
        topic, offset = event.topic(), event.offset()
        place = topic, event.partition()
        was = self._positions[place]
        timestamp = was.timestamp if error else event.timestamp()[1]
        first = place in self._starting
        self._starting.discard(place)
        # Offsets also jump over transaction markers, which is no loss.
        if offset > was.next_offset and (
            (first and self._latest[topic]) or self._span(place)[0] > was.next_offset
        ):
            until = time.time() if error else timestamp / 1000
            read.gaps[topic] = max(until, read.gaps.get(topic, 0))
        now = Position(offset + (not error), timestamp)
        if now != was:
            self._positions[place] = read.positions[place] = now
            if not error:
                read.messages.append(event)

    def _rewind_if_made_anew(self, events: list[Any]) -> set[Place]:
        """A topic is new if something else lies where the last stored message did."""
        rewound = set()
        for event in events:
            if (place := (event.topic(), event.partition())) in self._starting:
                was = self._positions[place]
                if (
                    0 < event.offset() == was.next_offset - 1
                    and event.timestamp()[1] != was.timestamp
                ):
                    self._positions[place] = Position()
                    self._consumer.seek(TopicPartition(*place, OFFSET_BEGINNING))
                    rewound.add(place)
        return rewound

    def _check_partitions(self) -> None:
        """Takes up those that are new."""
        leaders: dict[Place, int] = {}
        for name in self._latest:
            with explained("Kafka does not answer"):
                topic = self._admin.list_topics(name, 5).topics[name]
            if topic.error:
                raise FervorError(f"Cannot read {name}: {topic.error.str()}")
            leaders |= {(name, n): partition.leader for n, partition in topic.partitions.items()}
        self._checked = time.monotonic()
        self.leaderless = [place for place, leader in leaders.items() if leader < 0]
        if new := leaders.keys() - self._positions.keys():
            self._positions |= {place: self._stored.get(place, Position()) for place in new}
            self._starting |= new
            self._consumer.incremental_assign([TopicPartition(*p, self._start(p)) for p in new])

    def _start(self, place: Place) -> int:
        """At the last message that was stored, to see that it is still the same."""
        if latest := self._latest[place[0]]:
            return OFFSET_TAIL - latest
        offset = self._positions[place].next_offset
        return offset - 1 if offset else OFFSET_BEGINNING

    def _span(self, place: Place) -> tuple[int, int]:
        """Where the partition began and ended at its last fetch."""
        return self._consumer.get_watermark_offsets(TopicPartition(*place), cached=True)
