"""Where Faust is made to behave otherwise. No other module touches its private members.

`pyproject.toml` bounds Faust's version, and a test checks that each of them still exists.
"""

import asyncio
import contextlib
import logging
import signal
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NoReturn, cast

import faust
from aiohttp import web
from aiokafka.errors import KafkaError
from aiokafka.structs import TopicPartition
from faust.assignor import PartitionAssignor
from faust.tables import TableManager, recovery
from faust.transport.drivers import aiokafka as driver
from faust.types import TP
from faust.web.base import BlueprintManager
from mode import CrashingSupervisor

from stream_app.kafka import security
from stream_app.kafka.cluster import Cluster
from stream_app.kafka.oauth import Tokens
from stream_app.settings import Settings

SILENCE = 10  # seconds in which a partition that has a leader answers several fetches
log = logging.getLogger(__name__)


class App(faust.App):
    """It keeps nothing on disk, declares no topic and serves no page of its own."""

    logger = logging.getLogger("faust")

    def __init__(self, cluster: Cluster, worker: type["Worker"]) -> None:
        self.cluster, settings = cluster, cluster.settings
        super().__init__(
            f"{settings.group}.brands",
            broker=[f"kafka://{address}" for address in settings.addresses],
            broker_client_id="fervor",
            broker_session_timeout=settings.session_timeout,
            broker_heartbeat_interval=min(3, settings.session_timeout / 3),
            # A request that is lost costs this long, and the wait for a rebalance must fit in it.
            broker_request_timeout=settings.session_timeout + 15,
            broker_rebalance_timeout=settings.session_timeout + 10,
            key_serializer="raw",
            value_serializer="raw",
            store="memory://",
            stream_buffer_maxsize=32,  # a tally can be most of a megabyte
            stream_wait_empty=False,
            table_standby_replicas=0,
            topic_allow_declare=False,
            topic_disable_leader=True,
            web_bind=settings.web_host,
            web_host=settings.web_host,
            web_port=settings.web_port,
            agent_supervisor=CrashingSupervisor,  # or Faust skips the message that failed
            PartitionAssignor=Assignor,
            TableManager=Tables,
            Worker=worker,
        )
        self.boot_strategy.enable_kafka_producer = False
        self.web.blueprints = BlueprintManager()  # Faust's own pages would show the Tables

    @property
    def web_application(self) -> web.Application:
        return self.web.web_app  # type: ignore[attr-defined]

    def configure_client(self) -> None:
        """Apart from making the app, as it reads the TLS files, which can fail."""
        self.conf.broker_credentials = _credentials(self.cluster.settings)
        self.transport.Consumer = Consumer  # type: ignore[misc]

    def is_fetching(self, topic: str) -> bool:
        """Whether the Table is recovered, and Kafka answers for each partition that is ours."""
        if self.rebalancing:
            return False
        consumer = self.consumer._thread._ensure_consumer()  # type: ignore[attr-defined]
        own = [tp for tp in consumer.assignment() if tp.topic == topic]
        try:
            answered = [(consumer.last_poll_timestamp(tp) or 0) / 1000 for tp in own]
        except AssertionError:  # the consumer's thread has begun a rebalance meanwhile
            return False
        return all(time.time() - when < SILENCE for when in answered)

    def _create_directories(self) -> None:
        """So that the worker runs in a read-only directory."""


class Worker(faust.Worker):
    """Faust's worker, with public hooks for its end."""

    def run(
        self,
        on_signal: Callable[[signal.Signals], None],
        on_crash: Callable[[BaseException], NoReturn],
    ) -> None:
        """Until a signal has stopped the app. Any part's failure goes to `on_crash`."""
        self._on_signal, self._on_crash = on_signal, on_crash
        self.override_logging, self.spinner, self.quiet = False, None, True
        self.loop.run_until_complete(self._run())

    async def _run(self) -> None:
        self._starting_fut = asyncio.ensure_future(self.start())
        with contextlib.suppress(asyncio.CancelledError):
            await self._starting_fut
        if self._signal_stop_future:
            await self._signal_stop_future

    def _crash(self, reason: BaseException) -> NoReturn:
        self._on_crash(reason)

    def _schedule_shutdown(self, signal: signal.Signals) -> None:
        self._on_signal(signal)
        super()._schedule_shutdown(signal)


class Assignor(PartitionAssignor):
    app: App

    def assign(self, cluster: Any, member_metadata: Any) -> Any:
        self.app.cluster.wait_for_followers(len(member_metadata))
        return super().assign(cluster, member_metadata)


class Tables(TableManager):
    logger = logging.getLogger("faust")

    @cached_property
    def recovery(self) -> "Recovery":
        self._recovery = Recovery(self.app, self, beacon=self.beacon, loop=self.loop)
        return self._recovery


class Recovery(recovery.Recovery):
    logger = logging.getLogger("faust")

    async def _wait(self, coro: Any, timeout: Any = None) -> None:
        """Faust takes a step that times out for a shutdown, and never recovers. So start over."""
        try:
            await super()._wait(asyncio.wait_for(coro, timeout))
        except (KafkaError, TimeoutError) as error:
            log.warning("Cannot recover the brands' state from Kafka (%r). Trying again.", error)
            await self.sleep(1)
            self.signal_recovery_start.set()
            raise recovery.RebalanceAgain from error


class Consumer(driver.Consumer):
    logger = logging.getLogger("faust")

    def _new_offset(self, tp: TP) -> int | None:
        """The agent acknowledges in order. Faust would wait for offsets that transactions skip."""
        acked = self._acked.pop(tp, None)
        self._acked_index.pop(tp, None)
        return max(acked) + 1 if acked else None

    async def _add_gap(self, tp: TP, offset_from: int, offset_to: int) -> None:
        """So it needs no list of those."""

    def _new_consumer_thread(self) -> "ConsumerThread":
        return ConsumerThread(self, loop=self.loop, beacon=self.beacon)


@dataclass
class Fetchable:
    """The partitions whose messages Faust would not drop, asked anew while a fetch waits.

    A pause can empty Faust's own set, which aiokafka takes for all partitions. And Faust resumes
    a stream's partitions a moment before it empties its queues, at the end of a rebalance.
    """

    app: Any
    active: set[TP]

    def __contains__(self, tp: TP) -> bool:
        settled = not self.app.rebalancing or tp.topic in self.app.tables.changelog_topics
        return settled and tp in self.active


class ConsumerThread(driver.AIOKafkaConsumerThread):
    logger = logging.getLogger("faust")

    def _create_worker_consumer(self, transport: Any) -> Any:
        consumer = super()._create_worker_consumer(transport)
        consumer._isolation_level = "read_committed"
        # The embedded broker sits out Faust's 1.5 s, and so many tallies at once hold up scoring.
        consumer._fetch_max_wait_ms = 1000
        # While a fetch is out, aiokafka would wake five times a second with nothing to do.
        consumer._consumer_timeout = 1.5
        return consumer

    async def getmany(self, active_partitions: Any, timeout: float) -> Any:
        return await super().getmany(cast(Any, Fetchable(self.app, active_partitions)), timeout)

    def verify_event_path(self, now: float, tp: TP) -> None:
        """Faust would log the changelog as stalled, for ever. Health covers real stalls."""

    async def _commit(self, offsets: Mapping[TP, int]) -> bool:
        """Faust would end the worker over a failed commit, though the next one makes up for it."""
        own = {tp: offset for tp, offset in offsets.items() if tp in self.assignment()}
        self.tp_last_committed_at.update(dict.fromkeys(own, time.monotonic()))
        try:
            await self._ensure_consumer().commit({TopicPartition(*tp): n for tp, n in own.items()})
        except KafkaError as error:
            log.warning("Brand monitoring could not commit: %r", error)
            return False
        return True


def _credentials(settings: Settings) -> Any:
    context = security.tls_context(settings)
    if settings.sasl_mechanism == "OAUTHBEARER":
        return faust.OAuthCredentials(oauth_cb=Tokens(settings), ssl_context=context)
    if settings.sasl_username:
        return faust.SASLCredentials(
            username=settings.sasl_username,
            password=settings.sasl_password,
            mechanism=settings.sasl_mechanism,
            ssl_context=context,
        )
    return context and faust.SSLCredentials(context)
