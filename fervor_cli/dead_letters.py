"""Reading the dead-letter topic, and sending its messages back to the review topic."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import msgspec
from confluent_kafka import TopicPartition

from stream_app.kafka.cluster import TIMEOUT, Cluster, explained
from stream_app.kafka.feed import Sender
from stream_app.kafka.reader import Reader
from stream_app.messages.shapes import DEAD_LETTER_HEADERS, Source, is_own

Header = tuple[str, bytes | None]


@dataclass
class DeadLetter:
    message: Any
    reason: str
    detail: str
    source: str
    truncated: bool
    headers: list[Header]  # those that it came with


class DeadLetters(Reader):
    """What has been sent back is kept with the group's offsets: for each reason, how far."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster, self._topic = cluster, cluster.settings.dead_letter_topic
        super().__init__(cluster, self._topic)
        self.of_others = 0  # that `waiting` has passed over, as another deployment made them
        places = [TopicPartition(self._topic, p.partition) for p in self.partitions]
        with explained("Cannot read how far dead letters were sent back"):
            committed = self.consumer.committed(places, TIMEOUT)
        self._sent = {p.partition: json.loads(p.metadata or "{}") for p in committed}

    def waiting(self, reason: str | None = None) -> Iterator[DeadLetter]:
        """Those not yet sent back, with this reason or with any."""
        for message in self.until_now():
            theirs, ours = _split(message.headers() or [])
            why, detail, source, group, truncated = (
                (ours.get(name) or b"").decode(errors="replace") for name in DEAD_LETTER_HEADERS
            )
            sent = message.offset() < self._sent[message.partition()].get(why, 0)
            origin = msgspec.json.decode(source or "null", type=Source | None)
            if not is_own(self._cluster.settings, group or None, origin):
                self.of_others += 1
            elif (truncated or not sent) and reason in (None, why):
                yield DeadLetter(message, why, detail, source, bool(truncated), theirs)

    def send_back(self, reason: str | None = None) -> tuple[int, int]:
        """How many were sent, and how many were left out, as only their start is here."""
        sender, sent, cut = Sender(self._cluster), 0, 0
        spans = self.spans()  # one that fails again lands beyond these, and is left there
        for letter in self.waiting(reason):
            message = letter.message
            if message.offset() >= spans[self._topic, message.partition()][1]:
                continue
            if letter.truncated:
                cut += 1
                continue
            self._sent[message.partition()][letter.reason] = message.offset() + 1
            sender.send(message.value(), message.key(), headers=letter.headers)
            sent += 1
            if sent % 500 == 0:
                self._note_progress(sender)
        self._note_progress(sender)
        return sent, cut

    def _note_progress(self, sender: Sender) -> None:
        sender.confirm()
        offsets = [
            TopicPartition(self._topic, partition, max(sent.values()), json.dumps(sent))
            for partition, sent in self._sent.items()
            if sent
        ]
        if offsets:
            with explained("Cannot note how far dead letters were sent back"):
                self.consumer.commit(offsets=offsets, asynchronous=False)


def _split(headers: list[Header]) -> tuple[list[Header], dict[str, bytes | None]]:
    """The message's own, which may have the same names, and those that the worker put after."""
    starts = [at for at, (name, _) in enumerate(headers) if name == DEAD_LETTER_HEADERS[0]]
    start = max(starts, default=len(headers))
    return headers[:start], dict(headers[start:])
