"""One attempt at sending records: a batch for each partition, in one request for each broker.

librdkafka sends a request for each partition, and a broker takes them one at a time, so an alert
would wait for all of them. aiokafka's client has no such limit.
"""

import asyncio
import functools
import random
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import aiokafka.errors
from aiokafka import AIOKafkaClient, TopicPartition
from aiokafka.partitioner import murmur2
from aiokafka.protocol.produce import ProduceRequest
from aiokafka.record.default_records import DefaultRecordBatchBuilder
from confluent_kafka import KafkaError

from stream_app.kafka import security
from stream_app.kafka.cluster import METADATA_AGE, TIMEOUT
from stream_app.kafka.topics import written_topics
from stream_app.scoring.records import OutgoingRecord
from stream_app.settings import Settings

MAX_BATCH, MAX_ATTEMPT = 1_000_000, 8_000_000  # bytes
REQUEST_TIMEOUT = 2000 * TIMEOUT  # milliseconds
ALL_REPLICAS = -1
NO_ANSWER = KafkaError._TRANSPORT


@dataclass
class Batch:
    """The first `count` of a partition's records went out, and are confirmed if with no `error`."""

    topic: str
    partition: int
    records: list[OutgoingRecord]
    count: int = 0
    data: bytes = b""
    error: KafkaError | None = None


class Sender:
    """Its event loop runs only within `send`. `limits` has the most bytes of a topic's batch."""

    def __init__(self, settings: Settings) -> None:
        self._loop = asyncio.new_event_loop()
        self._client = AIOKafkaClient(
            loop=self._loop,
            bootstrap_servers=list(settings.addresses),
            client_id="fervor",
            request_timeout_ms=REQUEST_TIMEOUT,
            connections_max_idle_ms=180_000,  # before a load balancer drops one unseen
            **security.for_aiokafka(settings),
        )
        self.limits = dict.fromkeys(written_topics(settings), MAX_BATCH)
        self._metadata_due = 0.0

    def send(self, records: list[OutgoingRecord]) -> list[Batch]:
        """Each record is in one of the batches, in its order."""
        batches = self._loop.run_until_complete(self._send(records))
        if any(batch.error for batch in batches):
            self._metadata_due = 0
        return batches

    async def _send(self, records: list[OutgoingRecord]) -> list[Batch]:
        if time.monotonic() > self._metadata_due:
            await self._refresh_metadata()
        batches, room = list(self._partitioned(records)), MAX_ATTEMPT
        by_leader = defaultdict(list)
        for batch in batches:
            if room <= 0:
                break
            self._pack(batch)
            room -= len(batch.data)
            place = TopicPartition(batch.topic, batch.partition)
            if len(batch.data) > MAX_BATCH:
                batch.error = KafkaError(KafkaError.MSG_SIZE_TOO_LARGE)
            elif (leader := self._client.cluster.leader_for_partition(place)) in (None, -1):
                batch.error = KafkaError(NO_ANSWER, "No leader is known. Is a broker down?")
            else:
                by_leader[leader].append(batch)
        await asyncio.gather(*map(self._produce, by_leader, by_leader.values()))
        return batches

    async def _refresh_metadata(self) -> None:
        """From a known broker, or else from the settings' addresses. aiokafka logs each failure."""
        client = self._client
        if not (client.cluster.brokers() and await client.force_metadata_update()):
            try:
                await client.bootstrap()
            except aiokafka.errors.KafkaError:
                return
            client.set_topics(list(self.limits))
            await client.force_metadata_update()
        self._metadata_due = time.monotonic() + METADATA_AGE

    def _partitioned(self, records: list[OutgoingRecord]) -> Iterator[Batch]:
        """As Kafka's Java client does. Those with no key share a partition that has a leader."""
        cluster, by_topic = self._client.cluster, defaultdict(list)
        for record in records:
            by_topic[record.topic].append(record)
        for topic, own in by_topic.items():
            count = len(cluster.partitions_for_topic(topic) or [0])
            keyless = random.choice([*(cluster.available_partitions_for_topic(topic) or [0])])
            by_partition = defaultdict(list)
            for record in own:
                if (partition := record.partition) < 0:
                    partition = keyless if record.key is None else _hash(record.key) % count
                by_partition[partition].append(record)
            yield from (Batch(topic, *each) for each in by_partition.items())

    def _pack(self, batch: Batch) -> None:
        """As many records as fit, and at least one."""
        builder = DefaultRecordBatchBuilder(
            magic=2,
            compression_type=0,
            is_transactional=0,
            producer_id=-1,
            producer_epoch=-1,
            base_sequence=-1,
            batch_size=self.limits[batch.topic],
        )
        append, now, count = builder.append, time.time_ns() // 1_000_000, 0
        for record in batch.records:
            if append(count, now, record.key, record.value, record.headers or []) is None:
                break
            count += 1
        batch.count, batch.data = count, builder.build()

    async def _produce(self, leader: int, batches: list[Batch]) -> None:
        topics = defaultdict(list)
        for batch in batches:
            topics[batch.topic].append((batch.partition, batch.data))
        request = ProduceRequest(None, ALL_REPLICAS, REQUEST_TIMEOUT, list(topics.items()))
        try:
            response = await self._client.send(leader, request)
        except aiokafka.errors.KafkaError as error:
            cause = f"{type(error).__name__} from broker {leader}. Is it down?"
            for batch in batches:
                batch.error = KafkaError(NO_ANSWER, cause)
            return
        codes = {(topic, n): code for topic, answers in response.topics for n, code, *_ in answers}
        for batch in batches:
            if code := codes[batch.topic, batch.partition]:
                batch.error = KafkaError(code)


@functools.lru_cache(16_384)
def _hash(key: bytes) -> int:
    return murmur2(key) & 0x7FFFFFFF
