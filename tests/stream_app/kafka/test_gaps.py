"""Offsets that are no message's: transaction markers and aborted messages."""

import asyncio
from contextlib import closing

import pytest

from stream_app.kafka.progress import Progress
from stream_app.kafka.range_reader import RangeReader


@pytest.fixture
def gaps(kafka_stream):
    """Partition 0 has a message, a marker, 30 aborted messages and a marker. 1 has only aborted."""
    topic = kafka_stream.settings.reviews_topic
    producer = kafka_stream.cluster.producer({"transactional.id": topic})
    producer.init_transactions(120)
    producer.begin_transaction()
    producer.produce(topic, b"kept", partition=0)
    producer.commit_transaction()
    producer.begin_transaction()
    for n in range(60):
        producer.produce(topic, b"aborted", partition=n % 2)
    producer.flush()
    producer.abort_transaction()
    return kafka_stream


def test_every_reader_ends_and_sees_only_what_was_committed(gaps):
    topic = gaps.settings.reviews_topic
    assert [message.value() for message in gaps.messages(topic)] == [b"kept"]
    with closing(Progress(gaps.cluster)) as progress:
        assert progress.ends() == [1, 0, 0, 0]

    async def read():
        async with RangeReader(gaps.cluster, topic) as reader:
            ends = await reader.ends()
            return [m.value for n in ends async for ms in reader.read(n, 0, ends[n]) for m in ms]

    assert asyncio.run(read()) == [b"kept"]
