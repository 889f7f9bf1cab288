"""Delivering the alert topics to one destination, in a consumer group of its own.

Offsets are committed only when nothing is pending, so Kafka holds what a receiver cannot take.
"""

import asyncio
import logging
from typing import Any

import aiohttp
from aiokafka import AIOKafkaConsumer, ConsumerRebalanceListener, TopicPartition
from aiokafka.coordinator.assignors.roundrobin import RoundRobinPartitionAssignor
from aiokafka.errors import KafkaError

from stream_app.kafka.cluster import Cluster
from stream_app.kafka.topics import alert_topics
from stream_app.notify.notice import Notice, read_notice
from stream_app.notify.routes import Destination, destinations
from stream_app.notify.sender import Sender
from stream_app.notify.slack import Slack
from stream_app.notify.webhook import Webhook

FETCH = 2000  # messages
REMEMBERED = 10_000  # ids, as the topics may repeat an alert
log = logging.getLogger(__name__)


class Pending:
    """What has been read and not yet committed."""

    def __init__(self, destination: Destination) -> None:
        self.posts = Slack() if destination.service == "slack" else Webhook(destination.secret)
        self.sender = Sender(destination)
        self.offsets: dict[TopicPartition, int] = {}
        self.seen: dict[str, None] = {}


class Notifier(ConsumerRebalanceListener):
    def __init__(self, cluster: Cluster, destination: Destination) -> None:
        self._cluster, self._destination = cluster, destination
        self._pending = Pending(destination)

    async def run(self) -> None:
        settings, name = self._cluster.settings, self._destination.name
        kinds = {kind for route in self._destination.routes for kind in route.labels}
        topics = alert_topics(settings)
        while True:
            consumer = self._cluster.async_consumer(
                group=f"{settings.group}.notify.{name}",
                partition_assignment_strategy=[_one_reader(self._cluster)],
                max_poll_interval_ms=2**31 - 1,  # a wait for the receiver is no failure
                check_crcs=False,
                fetch_min_bytes=1 << 20,  # so a fetch waits, and takes a burst whole
            )
            try:
                consumer.subscribe([topics[kind] for kind in kinds], listener=self)
                await consumer.start()
                async with aiohttp.ClientSession(trust_env=True) as session:
                    while True:
                        await asyncio.sleep(await self._step(consumer, session))
            except KafkaError as error:
                log.warning("Cannot read the alerts for %s (%r). Trying again.", name, error)
            finally:
                await consumer.stop()
            await asyncio.sleep(1)

    def on_partitions_revoked(self, partitions: object) -> None:
        """What was pending is read again from the last commit, by this worker or another."""
        self._pending = Pending(self._destination)

    on_partitions_assigned = on_partitions_revoked

    async def _step(self, consumer: AIOKafkaConsumer, session: aiohttp.ClientSession) -> float:
        """Makes one post at most. Returns the seconds until the next step."""
        if self._pending.sender.has_retries:
            wait = await self._pending.sender.retry(session)
        else:
            await self._gather(consumer)
            pending, wait = self._pending, 0.0
            if post := pending.posts.next_post():
                wait = await pending.sender.send(session, post) or pending.posts.done()
        pending = self._pending
        if pending.offsets and not (pending.sender.has_undelivered or pending.posts.next_post()):
            try:
                await consumer.commit(pending.offsets)
                pending.offsets = {}
            except KafkaError as error:
                log.warning("Cannot commit for %s now (%r)", self._destination.name, error)
        return wait

    async def _gather(self, consumer: AIOKafkaConsumer) -> None:
        if not self._pending.posts.next_post():
            await self._fetch(consumer)
        pending = self._pending
        if pending.posts.reads_to_the_end and pending.posts.next_post():
            for place, end in (await consumer.end_offsets(consumer.assignment())).items():
                while pending is self._pending and await consumer.position(place) < end:
                    await self._fetch(consumer)

    async def _fetch(self, consumer: AIOKafkaConsumer) -> None:
        fetched = await consumer.getmany(timeout_ms=1000, max_records=FETCH)
        pending = self._pending
        notices: list[Notice] = []
        for place, messages in fetched.items():
            pending.offsets[place] = messages[-1].offset + 1
            notices += filter(None, [read_notice(message.value) for message in messages])
        taken = self._destination.take(notices)
        pending.posts.add([n for id, n in taken.items() if id not in pending.seen])
        pending.seen |= dict.fromkeys(taken)
        if len(pending.seen) > 2 * REMEMBERED:
            pending.seen = dict.fromkeys(list(pending.seen)[-REMEMBERED:])


def _one_reader(cluster: Cluster) -> type:
    """One worker serves a destination, so its pace and digests do not depend on their number."""

    class OneReader(RoundRobinPartitionAssignor):
        @classmethod
        def assign(cls, metadata: Any, members: Any) -> Any:
            cluster.wait_for_followers(len(members))
            chosen = min(members)
            everything = super().assign(metadata, {chosen: members[chosen]})[chosen]
            nothing = type(everything)(cls.version, [], b"")
            return {member: everything if member == chosen else nothing for member in members}

    return OneReader


def notifiers(cluster: Cluster) -> list[Notifier]:
    found = destinations(cluster.settings)
    for destination in found:
        if destination.service == "webhook" and not destination.secret:
            log.warning("Posts to %s are not signed: set webhook_secret", destination.name)
    return [Notifier(cluster, destination) for destination in found]
