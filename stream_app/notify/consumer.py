"""Reading the alert topics for one destination, in a consumer group of its own.

One member reads everything, so a destination's pace does not depend on the number of workers.
Each commit's metadata says since when the destination has wanted the topic, or that it does not.
"""

import contextlib
import logging
import time
from itertools import groupby
from operator import attrgetter
from typing import Any

from confluent_kafka import OFFSET_BEGINNING, Consumer, KafkaException, Message, TopicPartition

from stream_app.kafka.cluster import TIMEOUT, Cluster
from stream_app.kafka.topics import alert_topics
from stream_app.messages.shapes import is_own
from stream_app.notify.notice import SPIKE, URGENT, Notice, read_notices
from stream_app.notify.routes import Destination

FETCH = 2000  # messages
GATHER = 0.1  # seconds, so that a burst comes whole
UNWANTED = "unwanted"
OPTIONS = {
    "enable.auto.commit": False,
    "partition.assignment.strategy": "roundrobin",
    "max.poll.interval.ms": 86_400_000,  # the most: a wait for the receiver is no failure
    "fetch.min.bytes": 1 << 20,
    "fetch.wait.max.ms": 200,
}
log = logging.getLogger(__name__)


class Reassigned(Exception):
    """What was read and not committed is read again, by this worker or another."""


class AlertConsumer:
    def __init__(self, cluster: Cluster, destination: Destination) -> None:
        self._settings, self._destination = cluster.settings, destination
        self._embedded = cluster.embedded
        self._topics = alert_topics(self._settings)
        self._counts = {topic: cluster.partitions(topic) for topic in self._topics.values()}
        group = f"{self._settings.group}.notify.{destination.name}"
        self._consumer = cluster.consumer(group, OPTIONS)
        self._started = int(time.time() * 1000)
        self._since: dict[str, int] = {}  # by wanted topic, in epoch milliseconds
        self._offsets: dict[tuple[str, int], int] = {}
        self._reassigned = self._is_reader = False
        self.outside_since: float | None = time.monotonic()  # of its group
        self.earliest: float | None = None  # the time of the first message since the last commit
        # Before this worker scores anything, or a crash now would make its alerts history.
        with contextlib.suppress(KafkaException):  # the group's reader does the same
            self._find_starts()

    def join(self) -> None:
        self._consumer.subscribe(list(self._counts), self._on_assign, self._on_revoke)

    def close(self) -> None:
        self._consumer.close()

    def rewind(self) -> None:
        """To the last commit, as after a rebalance."""
        self._reassigned = True

    @property
    def reads(self) -> bool:
        return self._is_reader and not self._reassigned

    def fetch(self, wait: float) -> tuple[list[Notice], int]:
        """What the destination takes of the next messages, and how many there were."""
        first = None if self._reassigned and self._is_reader else self._consumer.poll(wait)
        messages: list[Any] = (
            [] if first is None else [first, *self._consumer.consume(FETCH, GATHER)]
        )
        if self._reassigned:
            self._start_over()
            raise Reassigned
        if errors := list(filter(None, map(Message.error, messages))):
            for error in errors:
                name = self._destination.name
                log.warning("Cannot read the alerts for %s: %s", name, error.str())
            messages = [message for message in messages if not message.error()]
        notices = []
        for topic, run in groupby(messages, Message.topic):
            notices += self._take(str(topic), list(run))
        if notices:
            first_time = min(map(attrgetter("timestamp"), notices)) / 1000
            self.earliest = min(self.earliest or first_time, first_time)
        return notices, len(messages)

    def commit(self) -> None:
        """All that was fetched. Should it fail, the next one makes up for it."""
        offsets = [
            TopicPartition(topic, partition, offset, str(self._since[topic]))
            for (topic, partition), offset in self._offsets.items()
        ]
        self.earliest = None
        try:
            if offsets:
                self._consumer.commit(offsets=offsets, asynchronous=False)
            self._offsets = {}
        except KafkaException as error:
            log.warning("Cannot commit for %s now: %s", self._destination.name, error.args[0].str())

    def _take(self, topic: str, messages: list[Any]) -> list[Notice]:
        """Notes how far a topic's messages go, and returns those for the destination."""
        last = dict(zip(map(Message.partition, messages), messages, strict=True))
        self._offsets |= {(topic, m.partition()): m.offset() + 1 for m in last.values()}
        since, settings = self._since[topic], self._settings
        notices = read_notices([(m.value(), m.timestamp()[1]) for m in messages])
        own = [n for n in notices if n.timestamp >= since and is_own(settings, n.group, n.source)]
        return self._select(topic, own)

    def _select(self, topic: str, notices: list[Notice]) -> list[Notice]:
        """An alert that is on two topics is taken from one: the urgent topic, if it can be."""
        urgent = self._destination.select([n for n in notices if n.urgent], URGENT)
        urgent_topic = self._topics[URGENT]
        taken = urgent if topic == urgent_topic else []
        covered = {n.alert_id for n in urgent if n.timestamp >= self._since[urgent_topic]}
        rest = [notice for notice in notices if notice.alert_id not in covered]
        for kind in (kind for kind, own in self._topics.items() if own == topic):
            of_kind = [n for n in rest if (n.label if n.review else SPIKE) == kind]
            taken += self._destination.select(of_kind, kind)
        return taken

    def _on_assign(self, consumer: Consumer, partitions: list[TopicPartition]) -> None:
        """The member that is given the spikes' first partition is the reader."""
        self._is_reader = any(
            (p.topic, p.partition) == (self._topics[SPIKE], 0) for p in partitions
        )
        self._reassigned, self.outside_since = True, None
        consumer.assign([])

    def _on_revoke(self, consumer: Consumer, partitions: list[TopicPartition]) -> None:
        self._is_reader, self._reassigned, self.outside_since = False, True, time.monotonic()

    def _start_over(self) -> None:
        self._offsets, self.earliest = {}, None
        if self._is_reader:
            for topic, known in self._counts.items():  # partitions may have been added
                found = self._consumer.list_topics(topic, TIMEOUT).topics[topic].partitions
                self._counts[topic] = max(known, len(found))
            self._consumer.assign([self._past_history(start) for start in self._find_starts()])
        self._reassigned = False

    def _find_starts(self) -> list[TopicPartition]:
        """Where to read from. It notes, in Kafka, each topic that is newly wanted or unwanted."""
        kinds = sorted(self._destination.kinds().items(), key=lambda item: item[1])
        wanted = {self._topics[kind]: history for kind, history in kinds}
        starts, notes = [], []
        for topic, count in self._counts.items():
            places = [TopicPartition(topic, n) for n in range(count)]
            commits = self._consumer.committed(places, TIMEOUT)
            if failed := [commit.error for commit in commits if commit.error]:
                raise KafkaException(failed[0])
            noted = {commit.metadata or "0" for commit in commits if commit.offset >= 0}
            if topic not in wanted:
                if noted != {UNWANTED}:
                    notes += [TopicPartition(topic, n, 0, UNWANTED) for n in range(count)]
                continue
            if noted and UNWANTED not in noted:
                self._since[topic] = min(map(int, noted))
            else:
                self._since[topic] = since = 0 if wanted[topic] else self._started
                commits = [TopicPartition(topic, n, 0, str(since)) for n in range(count)]
                notes += commits
            starts += commits
        if notes:
            self._consumer.commit(offsets=notes, asynchronous=False)
        return starts

    def _past_history(self, start: TopicPartition) -> TopicPartition:
        """Only to save time, as `fetch` passes over history too. So no leader is no obstacle."""
        if start.offset > 0:
            return TopicPartition(start.topic, start.partition, start.offset)
        offset = OFFSET_BEGINNING
        since = self._since[start.topic]
        if since and not self._embedded:  # which finds no message by its time
            with contextlib.suppress(KafkaException):
                place = TopicPartition(start.topic, start.partition)
                end = self._consumer.get_watermark_offsets(place, 0.5)
                place.offset = since
                [found] = self._consumer.offsets_for_times([place], 0.5)
                if end and not found.error:
                    offset = found.offset if found.offset >= 0 else end[1]
        return TopicPartition(start.topic, start.partition, offset)
