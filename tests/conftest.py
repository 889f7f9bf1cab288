import contextlib
import dataclasses
import os

import pytest

from stream_app.kafka.embedded import EmbeddedBroker
from stream_app.kafka.topics import all_topics
from tests.support.stream import Stream, own_settings


@contextlib.contextmanager
def _stream(directory, address):
    settings = own_settings()
    with contextlib.ExitStack() as stack:
        broker = None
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
