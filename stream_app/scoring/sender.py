"""Sending records: a batch for each partition, in one request for each broker.

librdkafka sends a request for each partition, and a broker takes them one at a time, so an alert
would wait for all of them. aiokafka's client has no such limit.
"""

import asyncio
import random
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import aiokafka.errors
import numpy as np
from aiokafka import AIOKafkaClient, TopicPartition
from aiokafka.protocol.produce import ProduceRequest
from confluent_kafka import KafkaError

from stream_app.kafka import security
from stream_app.kafka.cluster import METADATA_AGE, TIMEOUT
from stream_app.kafka.topics import written_topics
from stream_app.messages.columns import Positions
from stream_app.scoring.outgoing import BY_KEY, Records
from stream_app.scoring.record_batch import BatchWriter, compile_kernels, key_hashes
from stream_app.settings import Settings

MAX_REQUEST = 1_000_000  # bytes of records, as some services drop a connection over more
REQUEST_TIMEOUT = 2000 * TIMEOUT  # milliseconds
ALL_REPLICAS = -1
NO_ANSWER = KafkaError._TRANSPORT


@dataclass
class Batch:
    """A partition's unconfirmed records. The first `count` were last sent, in `size` bytes."""

    writer: BatchWriter
    place: TopicPartition
    rows: Positions
    count: int = 0
    size: int = 0
    error: KafkaError | None = None

    @property
    def records(self) -> Records:
        return self.writer.records[self.rows]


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
        self.limits = dict.fromkeys(written_topics(settings), MAX_REQUEST)
        self._metadata_due = 0.0
        compile_kernels()

    def send(self, records: list[Records]) -> list[Batch]:
        """Until all are confirmed, or a batch has an error. Returns what is left, in order."""
        return self._loop.run_until_complete(self._send(records))

    async def _send(self, records: list[Records]) -> list[Batch]:
        if time.monotonic() > self._metadata_due:
            await self._refresh_metadata()
        batches = [batch for each in records for batch in self._partitioned(each)]
        while batches := [batch for batch in batches if len(batch.rows)]:
            if any(batch.error for batch in batches):
                self._metadata_due = 0
                break
            requests = self._requests(batches)
            await asyncio.gather(*map(self._produce, requests, requests.values()))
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

    def _partitioned(self, records: Records) -> Iterator[Batch]:
        """As Kafka's Java client does. Those with no key share a partition that has a leader."""
        cluster, topic, writer = self._client.cluster, records.topic, BatchWriter(records)
        if records.partition == BY_KEY:
            count = len(cluster.partitions_for_topic(topic) or [0])
            keyless = random.choice([*(cluster.available_partitions_for_topic(topic) or [0])])
            hashes = key_hashes(records.keys)
            partitions = np.where(hashes < 0, keyless, hashes % count)
        else:
            partitions = np.full(len(records), records.partition)
        for number in np.bincount(partitions).nonzero()[0].tolist():
            yield Batch(writer, TopicPartition(topic, number), (partitions == number).nonzero()[0])

    def _requests(self, batches: list[Batch]) -> dict[int, list[Batch]]:
        """For each leader, what fits one request, where a partition can have only one batch."""
        requests: dict[int, list[Batch]] = defaultdict(list)
        room: dict[int | None, int] = defaultdict(lambda: MAX_REQUEST)
        for batch in {batch.place: batch for batch in reversed(batches)}.values():
            leader = self._client.cluster.leader_for_partition(batch.place)
            sizes = batch.writer.sizes(batch.rows)
            limit = min(room[leader], self.limits[batch.place.topic])
            batch.count = int(sizes.searchsorted(limit, "right")) or 1
            batch.size = int(sizes[batch.count - 1])
            if batch.size > MAX_REQUEST:
                batch.error = KafkaError(KafkaError.MSG_SIZE_TOO_LARGE)
            elif leader in (None, -1):
                batch.error = KafkaError(NO_ANSWER, "No leader is known. Is a broker down?")
            elif batch.size <= room[leader]:
                room[leader] -= batch.size
                requests[leader].append(batch)
        return requests

    async def _produce(self, leader: int, batches: list[Batch]) -> None:
        topics, now = defaultdict(list), time.time_ns() // 1_000_000
        for batch in batches:
            data = batch.writer.write(batch.rows[: batch.count], batch.size, now)
            topics[batch.place.topic].append((batch.place.partition, data))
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
            if code := codes[batch.place]:
                batch.error = KafkaError(code)
            else:
                batch.rows = batch.rows[batch.count :]
