"""Producing for `exactly_once`: all that came of some reviews, and their offsets, or nothing."""

import logging
import time
import uuid
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from typing import Any

from confluent_kafka import KafkaError, KafkaException, Producer, TopicPartition

from fervor.errors import FervorError
from stream_app.kafka.cluster import TIMEOUT, Cluster
from stream_app.kafka.topics import written_topics
from stream_app.scoring import metrics
from stream_app.scoring.outgoing import OutgoingRecord, Records

OVERHEAD = 200  # bytes around a record that is alone in its batch, at most
COMMIT_TIMEOUT = 2 * TIMEOUT + 5  # seconds
MOST_QUEUED = 10_000  # records
log = logging.getLogger(__name__)


class TransactionalProducer:
    """`shorten` makes a record smaller, or gives None for one that can be done without."""

    def __init__(
        self, cluster: Cluster, shorten: Callable[[OutgoingRecord], OutgoingRecord | None]
    ) -> None:
        if cluster.embedded:
            raise FervorError(
                "The embedded broker has no transactions, which exactly_once needs. "
                "`fervor broker --kafka 1` starts one that has."
            )
        self._cluster, self._shorten = cluster, shorten
        # The group's generation fences a worker that was given up, so the id need not be stable.
        self._id = f"{cluster.settings.group}.{uuid.uuid4()}"
        self._start_over()

    def deliver(self, records: list[Records]) -> None:
        """Adds to the open transaction. `commit` tells of any failure."""
        produce, room = self._producer.produce, min(self._limits.values()) // 2
        try:
            for record in chain.from_iterable(records):
                if len(record.value) < room and record.headers is None:
                    produce(record.topic, record.value, record.key, record.partition)
                elif r := self._fit(record):
                    produce(r.topic, r.value, r.key, r.partition, headers=r.headers)
            while len(self._producer) > MOST_QUEUED:
                self._producer.poll(0.005)
        except KafkaException as error:
            self._errors.append(error.args[0])

    def commit(self, offsets: list[TopicPartition], membership: Any) -> bool:
        """After False, the group's committed offsets say what is to be done again."""
        try:
            if not self._errors:
                # librdkafka can ignore its own timeout, and wait for ever for a group coordinator
                # that has left. Such a call is left behind, and the next producer fences it.
                call = self._thread.submit(_commit, self._producer, offsets, membership)
                call.result(COMMIT_TIMEOUT)
                return True
        except KafkaException as error:
            self._errors.append(error.args[0])
        except TimeoutError:
            self._errors.append(KafkaError(KafkaError._TIMED_OUT))
        metrics.FAILED_COMMITS.inc()
        log.warning("A transaction failed, and is done again: %s", self._errors[0].str())
        self._producer.purge(blocking=False)
        time.sleep(1)
        self._start_over()
        return False

    def _start_over(self) -> None:
        """A new producer under the same id settles the last transaction, whatever its state."""
        settings = self._cluster.settings
        self._thread = ThreadPoolExecutor(1, "transaction")
        while True:
            try:
                self._limits = {
                    topic: int(self._cluster.topic_config(topic)["max.message.bytes"].value or 0)
                    for topic in written_topics(settings)
                }
                self._producer = self._new_producer()
                self._producer.init_transactions(3 * TIMEOUT)
                return self._producer.begin_transaction()
            except KafkaException as exception:
                error = exception.args[0]
            if error.code() in (
                KafkaError.TRANSACTIONAL_ID_AUTHORIZATION_FAILED,
                KafkaError.TOPIC_AUTHORIZATION_FAILED,
            ):
                raise FervorError(
                    "For exactly_once, Kafka's ACLs must also allow this user: Write on the "
                    f"transactional ids with the prefix {settings.group}; DescribeConfigs on the "
                    f"topics that it writes. ({error.str()})"
                )
            log.warning("Cannot begin a transaction: %s. Trying again.", error.str())
            time.sleep(1)

    def _new_producer(self) -> Producer:
        errors: list[KafkaError] = []
        self._errors = errors

        def on_refusal(error: KafkaError, message: object) -> None:
            metrics.REFUSALS.inc()
            errors.append(error)

        return self._cluster.producer(
            {
                "transactional.id": self._id,
                # Readers wait this long behind the open transaction of a worker that died.
                "transaction.timeout.ms": 10_000,
                "linger.ms": 50,
                "batch.size": min(1_000_000, *self._limits.values()),
                "message.max.bytes": 100_000_000,  # `_fit` holds each topic's own limit
                "delivery.report.only.error": True,
                "on_delivery": on_refusal,
            }
        )

    def _fit(self, record: OutgoingRecord) -> OutgoingRecord | None:
        """Beforehand, as one refusal would undo the whole transaction, every time."""
        parts = record.value, record.key, *(p for header in record.headers or () for p in header)
        size = sum(len(p.encode() if isinstance(p, str) else p or b"") + 5 for p in parts)
        if size + OVERHEAD <= self._limits[record.topic]:
            return record
        shorter = self._shorten(record)
        return shorter and self._fit(shorter)


def _commit(producer: Producer, offsets: list[TopicPartition], membership: Any) -> None:
    producer.send_offsets_to_transaction(offsets, membership, TIMEOUT)
    producer.commit_transaction(TIMEOUT)
    producer.begin_transaction()
