import contextlib
import dataclasses
import functools
import os

import pytest
from hypothesis import settings as hypothesis_settings

from fervor import Classifier
from stream_app.kafka.embedded import EmbeddedBroker
from stream_app.kafka.topics import all_topics
from tests.support.receiver import Receiver
from tests.support.stream import Stream, kafka_address, local_kafka, own_settings

# The same examples in each run, however busy the machine is.
hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def bundled_model_loaded_once():
    """For each choice of thresholds. Over a hundred tests would each take half a second."""
    load, bundled = Classifier.load, functools.cache(Classifier.load)

    def load_once(path=None, **thresholds):
        return load(path, **thresholds) if path else bundled(**thresholds)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Classifier, "load", load_once)
        yield


@pytest.fixture
def receiver():
    with Receiver() as receiver:
        yield receiver


@contextlib.contextmanager
def _stream(directory, address, broker=None):
    settings = own_settings()
    with contextlib.ExitStack() as stack:
        if not address:
            broker = stack.enter_context(EmbeddedBroker(all_topics(settings), settings.partitions))
            address = broker.address
        stream = Stream(dataclasses.replace(settings, broker=address), broker, directory)
        yield stack.enter_context(contextlib.closing(stream))


@pytest.fixture
def stream(tmp_path):
    """Fresh topics, on the broker that FERVOR_TEST_BROKER names or else on an embedded one."""
    with _stream(tmp_path, os.environ.get("FERVOR_TEST_BROKER")) as stream:
        yield stream


@pytest.fixture(scope="module")
def module_stream(tmp_path_factory):
    """The same, for tests that share a worker."""
    with _stream(tmp_path_factory.mktemp("stream"), os.environ.get("FERVOR_TEST_BROKER")) as stream:
        yield stream


@pytest.fixture
def embedded_stream(tmp_path):
    """Always on an embedded broker, for a test that makes `stream.broker` misbehave."""
    with _stream(tmp_path, None) as stream:
        yield stream


@pytest.fixture
def kafka_stream(tmp_path):
    """Always on Apache Kafka, for what the embedded broker lacks, such as transactions."""
    with _stream(tmp_path, kafka_address()) as stream:
        yield stream


@pytest.fixture(scope="session")
def three_brokers(tmp_path_factory):
    # Kafka's own nine seconds until a dead broker's partitions move would be most of a test.
    quick = {"broker.session.timeout.ms": 5000, "broker.heartbeat.interval.ms": 500}
    with local_kafka(tmp_path_factory.mktemp("kafka"), 3, **quick) as kafka:
        yield kafka


@pytest.fixture
def cluster_stream(tmp_path, three_brokers):
    """On three brokers, `stream.broker`, that a slow test may kill, freeze and restart."""
    with _stream(tmp_path, three_brokers.address, three_brokers) as stream:
        yield stream
        three_brokers.recover()
