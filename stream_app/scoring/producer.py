"""Producing, until the broker has confirmed every message."""

import functools
import logging
import time
from collections.abc import Callable
from typing import Any

from confluent_kafka import KafkaError, KafkaException, Message

from stream_app.kafka.cluster import TIMEOUT, Cluster
from stream_app.scoring import metrics
from stream_app.scoring.records import OutgoingRecord

TOO_LARGE = {KafkaError.MSG_SIZE_TOO_LARGE, KafkaError.RECORD_LIST_TOO_LARGE}
log = logging.getLogger(__name__)


class ConfirmedProducer:
    """`shorten` makes a record smaller, or gives None for one that can be done without."""

    def __init__(
        self, cluster: Cluster, shorten: Callable[[OutgoingRecord], OutgoingRecord | None]
    ) -> None:
        self._shorten = shorten
        self._refused: list[tuple[KafkaError, OutgoingRecord]] = []
        self._producer = cluster.producer(
            {
                "linger.ms": 1000,  # nothing waits for it: `flush` sends at once
                "sticky.partitioning.linger.ms": 10,
                "message.timeout.ms": 0,  # however long the broker is away
                "retries": 2,  # then `deliver` takes over, and says why
                "delivery.report.only.error": True,
                "on_delivery": self._on_refusal,
            }
        )

    def deliver(self, records: list[OutgoingRecord]) -> None:
        """Returns once all are confirmed, and tries for as long as that takes."""
        pause = 0.05
        while refused := self._send(records):
            records = []
            for error, record in refused:
                metrics.REFUSALS.inc()
                records += self._fit(record) if error.code() in TOO_LARGE else [record]
            error, record = refused[0]
            log.warning(
                "Kafka refused %d messages, the first for %s (%s). Sending them again.",
                *(len(refused), record.topic, error.str()),
            )
            if error.code() not in TOO_LARGE:
                pause = min(2 * pause, 2)
            time.sleep(pause)

    def _fit(self, record: OutgoingRecord) -> list[OutgoingRecord]:
        """What is left to send of a record after trying it alone, as batches are refused whole."""
        if not (refused := self._send([record])):
            return []
        left = self._shorten(record) if refused[0][0].code() in TOO_LARGE else record
        return [left] if left else []

    def _send(self, records: list[OutgoingRecord]) -> list[tuple[KafkaError, OutgoingRecord]]:
        refused = self._refused = []
        produce = self._producer.produce
        for record in records:
            try:
                if record.headers is None:
                    produce(record.topic, record.value, record.key, record.partition)
                else:
                    noted = functools.partial(self._on_refusal, record=record)
                    produce(
                        record.topic,
                        record.value,
                        record.key,
                        headers=record.headers,
                        on_delivery=noted,
                    )
            except KafkaException as error:
                refused.append((error.args[0], record))
        # A success wakes no one, so a plain `flush` would sleep 10 ms before it saw one.
        wait = 0.001
        while waiting := self._producer.flush(wait):
            wait = min(1.2 * wait, TIMEOUT)
            if wait > TIMEOUT / 5:
                log.warning("Kafka has yet to confirm %d messages. Is a broker down?", waiting)
        return refused

    def _on_refusal(
        self, error: KafkaError, message: Message, record: OutgoingRecord | None = None
    ) -> None:
        """A delivery report has no headers, so a record that has some comes along with it."""
        report: Any = message
        record = record or OutgoingRecord(
            report.topic(), report.value(), report.key(), report.partition()
        )
        self._refused.append((error, record))
