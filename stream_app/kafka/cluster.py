"""The Kafka cluster that the settings name. Every connection to it is made here."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from confluent_kafka import Consumer, KafkaError, KafkaException, Producer
from confluent_kafka.admin import (
    AdminClient,
    ClusterMetadata,
    ConfigEntry,
    ConfigResource,
    ResourceType,
)
from confluent_kafka.cimpl import NewTopic

from fervor.errors import FervorError
from stream_app.kafka import security
from stream_app.kafka.topics import all_topics, topic_rights
from stream_app.settings import Settings

TIMEOUT = 10  # seconds for the broker to answer at start
METADATA_AGE = 10  # seconds until added partitions are noticed
log = logging.getLogger(__name__)
# Only a worker shows this log. Other commands say what failed in a FervorError.
client_log = logging.getLogger("librdkafka")
client_log.addHandler(logging.NullHandler())


class Cluster:
    """Connects on first use. A wrong address or a refused login raises FervorError."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    @cached_property
    def embedded(self) -> bool:
        """Whether this is librdkafka's mock cluster. Every work-around for it hangs on this."""
        return (self._metadata.cluster_id or "").startswith("mockCluster")

    def partitions(self, topic: str) -> int:
        """How many the topic had when this process first looked."""
        if topic not in self._metadata.topics:
            raise FervorError(
                f"Kafka at {self.settings.broker} has no topic {topic}. Check its name, and that "
                "this user may read it. `fervor worker` creates the topics that it uses."
            )
        return len(self._metadata.topics[topic].partitions)

    def create_topics(self, *topics: str) -> None:
        """Creates those of `topics`, by default all of the app's, that are missing."""
        missing = [t for t in topics or all_topics(self.settings) if t not in self._metadata.topics]
        if not missing:
            return
        if not self.embedded:  # which has no CreateTopics, and makes a topic when asked about it
            self._create(missing)
        deadline = time.monotonic() + 3 * TIMEOUT
        for name in missing:  # a new topic takes a moment to reach every broker
            while (found := self.admin().list_topics(name, TIMEOUT).topics[name]).error:
                if time.monotonic() > deadline:
                    raise FervorError(f"The topic {name} cannot be used: {found.error.str()}")
                time.sleep(0.1)
            self._metadata.topics[name] = found
            log.info("Created the topic %s, with %d partitions", name, len(found.partitions))

    def topic_config(self, topic: str) -> dict[str, ConfigEntry]:
        resource = ConfigResource(ResourceType.TOPIC, topic)
        return self.admin().describe_configs([resource], request_timeout=TIMEOUT)[resource].result()

    def admin(self) -> AdminClient:
        return self._admin

    def producer(self, options: dict[str, Any] | None = None) -> Producer:
        """It waits for all replicas, and partitions by key as Kafka's Java client does."""
        return Producer(
            self._config() | {"acks": "all", "partitioner": "murmur2_random"} | (options or {})
        )

    def consumer(self, group: str, options: dict[str, Any] | None = None) -> Consumer:
        """It starts at the earliest message, and commits only offsets that it is given."""
        session = round(self.settings.session_timeout * 1000)
        defaults = {
            "group.id": group,
            "auto.offset.reset": "earliest",
            "isolation.level": "read_committed",
            "enable.auto.offset.store": False,
            "session.timeout.ms": session,
            "heartbeat.interval.ms": min(1000, session // 3),
            "max.poll.interval.ms": max(300_000, session),
            # The embedded broker sits out the whole wait, even when a message comes meanwhile.
            # So a shorter one gives quicker alerts, and a busier idle worker.
            "fetch.wait.max.ms": 10 if self.embedded else 500,
            "fetch.queue.backoff.ms": 10,
            # Enough to stay busy. A larger message or batch still comes through.
            "fetch.max.bytes": 2_000_000,
            "queued.max.messages.kbytes": 4000,
            "queued.min.messages": 10_000,
        }
        return Consumer(self._config() | defaults | (options or {}))

    def wait_for_followers(self, members: int) -> None:
        """The embedded broker refuses a group's member whose SyncGroup comes after the leader's."""
        if members > 1 and self.embedded:
            time.sleep(0.3)

    def _create(self, topics: list[str], replicas: int = 3) -> None:
        """Three replicas if the cluster has the brokers, even if some are down and so unlisted."""
        configs, count = all_topics(self.settings), self.settings.partitions
        durable = {"min.insync.replicas": "2"} if replicas == 3 else {}
        new = [NewTopic(t, count, replicas, config=configs.get(t, {}) | durable) for t in topics]
        created = self.admin().create_topics(new, request_timeout=3 * TIMEOUT)
        errors = {
            topic: error.args[0]
            for topic, done in created.items()
            if (error := done.exception())
            and error.args[0].code() != KafkaError.TOPIC_ALREADY_EXISTS
        }
        codes = {error.code() for error in errors.values()}
        if replicas > 1 and codes == {KafkaError.INVALID_REPLICATION_FACTOR}:
            self._create(list(errors), replicas - 1)
        elif errors:
            rights = topic_rights(self.settings)
            listed = "; ".join(f"{t} ({', '.join(rights.get(t, ()))})" for t in errors)
            raise FervorError(
                f"These topics are missing or hidden from this user, and cannot be created: "
                f"{listed}. Create them and allow this user those rights, or allow it Create too. "
                f"({next(iter(errors.values())).str()})"
            )

    @cached_property
    def _admin(self) -> AdminClient:
        """It is kept, as its answers are lost with it. Nothing polls it, so it logs nothing."""
        return AdminClient(self._config() | {"log_level": 0})

    def _config(self) -> dict[str, Any]:
        return security.for_librdkafka(self.settings) | {
            "bootstrap.servers": ",".join(self.settings.addresses),
            "client.id": "fervor",
            "reconnect.backoff.max.ms": 1000,
            "topic.metadata.refresh.interval.ms": 1000 * METADATA_AGE,
            "metadata.max.age.ms": 900_000,
            "socket.keepalive.enable": True,
            "socket.nagle.disable": True,
            "enable.metrics.push": False,
            "logger": client_log,
        }

    @cached_property
    def _metadata(self) -> ClusterMetadata:
        if self.settings.sasl_mechanism == "OAUTHBEARER":
            from stream_app.kafka.oauth import Tokens  # which imports aiokafka, slowly

            Tokens(self.settings).refresh()  # for a clearer message than librdkafka's
        errors: list[KafkaError] = []
        quiet: dict[str, Any] = {"error_cb": errors.append, "log_level": 0}
        admin = AdminClient(self._config() | quiet)
        deadline = time.monotonic() + TIMEOUT
        while True:
            try:
                return admin.list_topics(timeout=TIMEOUT / 4)
            except KafkaException:
                admin.poll(0)
            causes = {error.code(): error.str() for error in errors}
            refused = causes.keys() & {KafkaError._AUTHENTICATION, KafkaError._SSL}
            if refused or time.monotonic() > deadline:
                raise FervorError(_why_not(self.settings, causes))


@contextmanager
def explained(problem: str) -> Iterator[None]:
    """Turns the client's exception into a message for the user."""
    try:
        yield
    except KafkaException as error:
        raise FervorError(f"{problem}: {error.args[0].str()}") from error


def _why_not(settings: Settings, causes: dict[int, str]) -> str:
    causes.pop(KafkaError._ALL_BROKERS_DOWN, None)
    if cause := causes.get(KafkaError._AUTHENTICATION):
        return (
            f"Kafka at {settings.broker} refused the login of {settings.sasl_username}. Check "
            f"sasl_username, sasl_mechanism and FERVOR_SASL_PASSWORD. ({cause})"
        )
    if cause := causes.get(KafkaError._SSL):
        return (
            f"TLS to Kafka at {settings.broker} failed. Check tls_ca_file, that the broker's "
            f"certificate names this host, and whether it wants a client certificate. ({cause})"
        )
    cause = next(iter(causes.values()), f"no answer in {TIMEOUT} seconds")
    return (
        f"Cannot reach Kafka at {settings.broker}. Check --broker, and whether it wants TLS or "
        f"SASL. `fervor broker` starts one to try things on. ({cause})"
    )
