"""Producing, until the broker has confirmed every message."""

import logging
import time
from collections.abc import Callable

from confluent_kafka import KafkaError

from stream_app.kafka.cluster import Cluster
from stream_app.scoring import metrics
from stream_app.scoring.outgoing import OutgoingRecord, Records, grouped
from stream_app.scoring.sender import NO_ANSWER, Batch, Sender

TOO_LARGE = {KafkaError.MSG_SIZE_TOO_LARGE, KafkaError.RECORD_LIST_TOO_LARGE}
QUIET_TRIES = 2  # enough for a closed connection, or a leader that has moved
PAUSE = 0.05  # seconds, at first
log = logging.getLogger(__name__)


class ConfirmedProducer:
    """`shorten` makes a record smaller, or gives None for one that can be done without."""

    def __init__(
        self, cluster: Cluster, shorten: Callable[[OutgoingRecord], OutgoingRecord | None]
    ) -> None:
        self._sender, self._shorten = Sender(cluster.settings), shorten

    def deliver(self, records: list[Records]) -> None:
        """Returns once all are confirmed, and tries for as long as that takes."""
        failures = 0
        while records and (left := self._sender.send(records)):
            records, failed = [], []
            for batch in left:
                if batch.error and batch.error.code() in TOO_LARGE:
                    records += self._smaller(batch)
                else:
                    records.append(batch.records)
                    failed += [(batch, batch.error)] if batch.error else []
            if failed:
                failures += 1
                if failures > QUIET_TRIES:
                    _report(failed)
                time.sleep(PAUSE * min(2 ** (failures - 1), 40))

    def _smaller(self, batch: Batch) -> list[Records]:
        """A batch is refused whole, so a record is cut only once it has been refused alone."""
        records, topic = batch.records, batch.place.topic
        if batch.count > 1:
            self._sender.limits[topic] = batch.size // 2
            return [records]
        metrics.REFUSALS.inc()
        log.warning("A message is too large for %s, and is cut to fit", topic)
        time.sleep(PAUSE)  # as a limit can be too low for anything
        first, *others = records
        return grouped([*filter(None, [self._shorten(first)]), *others])


def _report(failed: list[tuple[Batch, KafkaError]]) -> None:
    metrics.REFUSALS.inc(sum(batch.count for batch, error in failed if error.code() != NO_ANSWER))
    (first, error), count = failed[0], sum(batch.count for batch, _ in failed)
    log.warning(
        "Kafka did not take %d messages, the first for %s (%s). Sending them again.",
        *(count, first.place.topic, error.str()),
    )
