"""A review stream of a test's own: topics on a broker, and real worker processes."""

import dataclasses
import json
import os
import time
import uuid
from contextlib import closing, suppress

from confluent_kafka import KafkaException
from confluent_kafka.admin import AlterConfigOpType, ConfigEntry, ConfigResource

from fervor_cli.local_kafka.cluster import LocalKafka
from fervor_cli.local_kafka.jars import VERSION
from fervor_cli.process import WORKER, WorkerProcess, free_port
from stream_app.kafka.cluster import Cluster
from stream_app.kafka.feed import publish
from stream_app.kafka.progress import Progress
from stream_app.kafka.reader import Reader
from stream_app.kafka.topics import all_topics, written_topics
from stream_app.settings import FIELDS, Settings
from tests.support import needs

ANGRY = "Terrible, awful, the worst thing I have ever bought. A total waste of money. Avoid!"
GLAD = "Absolutely wonderful! The best thing I have ever bought. I love it, highly recommended!"
MILD = "It is okay. It does the job, but it could be a bit better."


def wait_until(condition, timeout=120):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still false after {timeout} s"
        time.sleep(0.05)
    return value


def own_settings(**changes):
    """Topics and a group that no other test has, as a broker may be shared."""
    name = f"test-{uuid.uuid4().hex[:8]}"
    topics = {n: f"{name}.{field.default}" for n, field in FIELDS.items() if n.endswith("_topic")}
    return Settings(**{"group": name, "partitions": 4, "session_timeout": 6, **topics, **changes})


def kafka_address():
    reason = "needs Apache Kafka: set FERVOR_TEST_BROKER to what `fervor broker --kafka 1` prints"
    return os.environ.get("FERVOR_TEST_BROKER") or needs.missing(reason)


def kafka_version():
    needs.program("java")
    return os.environ.get("FERVOR_TEST_KAFKA_VERSION", VERSION)


def local_kafka(directory, brokers=1, **properties):
    """A cluster of a test's own. It costs each JVM ten seconds of CPU, so mark the test slow."""
    return LocalKafka(directory, brokers, version=kafka_version(), properties=properties)


class Stream:
    """`broker` is the EmbeddedBroker or LocalKafka, or None if FERVOR_TEST_BROKER names it."""

    def __init__(self, settings, broker, directory):
        self.settings, self.broker, self.directory = settings, broker, directory
        self.cluster = Cluster(settings)
        self.cluster.create_topics()
        self.workers = []

    def close(self):
        for worker in self.workers:
            worker.kill()
            print(worker.log.read_text())  # pytest shows it if the test has failed
        if not self.cluster.embedded:  # a shared broker would slow down under all tests' topics
            admin = self.cluster.admin()
            for deleted in admin.delete_topics(list(all_topics(self.settings))).values():
                with suppress(KafkaException):
                    deleted.result()

    def start_worker(self, *, wait=True, command=WORKER, **changes):
        settings = dataclasses.replace(self.settings, **{"web_port": free_port(), **changes})
        worker = WorkerProcess(
            settings, self.directory / f"worker-{len(self.workers)}.log", command
        )
        self.workers.append(worker)
        return worker.wait_until_ready() if wait else worker

    def send(self, values):
        """Bytes go as they are, and anything else as JSON."""
        publish(
            self.cluster, (v if isinstance(v, bytes) else json.dumps(v).encode() for v in values)
        )

    def configure(self, topic, config):
        """Replaces the topic's own settings."""
        entries = [
            ConfigEntry(
                name,
                config.get(name),
                incremental_operation=AlterConfigOpType["SET" if name in config else "DELETE"],
            )
            for name in {*config, *all_topics(self.settings)[topic]}
        ]
        resource = ConfigResource("topic", topic, incremental_configs=entries)
        self.cluster.admin().incremental_alter_configs([resource])[resource].result()
        now = self.cluster.topic_config
        wait_until(lambda: all(now(topic)[name].value == config[name] for name in config))

    def is_done(self):
        """Whether all that was sent is committed."""
        with closing(Progress(self.cluster)) as progress:
            return progress.reached(progress.ends())

    def wait_until_done(self):
        with closing(Progress(self.cluster)) as progress:
            ends = progress.ends()
            wait_until(lambda: progress.reached(ends) or self._fail_if_crashed())

    def has_open_transaction(self):
        """Readers wait behind one, and that of a killed worker ends only when it times out."""

        def spans(level):
            topics, options = written_topics(self.settings), {"isolation.level": level}
            with Reader(self.cluster, *topics, options=options) as reader:
                return reader.spans()

        return spans("read_committed") != spans("read_uncommitted")

    def _fail_if_crashed(self):
        assert all(worker.process.poll() != 1 for worker in self.workers), "a worker has failed"

    def messages(self, *topics):
        with Reader(self.cluster, *topics) as reader:
            return list(reader.until_now())

    def read(self, *topics):
        return [json.loads(message.value()) for message in self.messages(*topics)]

    def alerts(self):
        return self.read(self.settings.very_negative_topic, self.settings.very_positive_topic)
