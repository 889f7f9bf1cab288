import logging
from concurrent.futures import ThreadPoolExecutor

import pytest
from confluent_kafka import KafkaError
from msgspec.structs import replace

from stream_app.kafka.embedded import PRODUCE
from stream_app.scoring.outgoing import OutgoingRecord, grouped
from stream_app.scoring.producer import ConfirmedProducer
from tests.support.stream import wait_until


def halved(record):
    return replace(record, value=record.value[: len(record.value) // 2])


@pytest.fixture
def producer_for():
    """A worker ends with its producer open, which asyncio would complain of here."""
    made = []
    yield lambda stream: made.append(ConfirmedProducer(stream.cluster, halved)) or made[-1]
    for sender in (producer._sender for producer in made):
        sender._loop.run_until_complete(sender._client.close())
        sender._loop.close()


def test_keys_land_where_librdkafka_puts_them(stream, producer_for):
    ours, theirs = stream.settings.very_negative_topic, stream.settings.very_positive_topic
    keys = [b"", "東京".encode(), *(b"x" * n for n in range(1, 40))]
    producer_for(stream).deliver(grouped(OutgoingRecord(ours, b"", k) for k in keys))
    other = stream.cluster.producer()
    for key in keys:
        other.produce(theirs, b"", key)
    other.flush()
    placed, expected = (
        {m.key(): m.partition() for m in stream.messages(t)} for t in (ours, theirs)
    )
    assert placed == expected
    assert len(placed) == len(keys)


def test_records_keep_their_parts_and_their_order_over_many_batches(stream, producer_for):
    topic, headers = stream.settings.dead_letter_topic, [("é", b"1"), ("é", None), ("", b"")]
    records = [OutgoingRecord(topic, b"%d " % n * n, None, 2) for n in range(1, 1200)]
    records[7].key, records[8].headers = b"key", headers
    oversized = OutgoingRecord(topic, b"x" * 1_500_000, None, 3)
    producer_for(stream).deliver(grouped([oversized, *records]))
    messages = stream.messages(topic)
    assert [len(m.value()) for m in messages if m.partition() == 3] == [750_000]
    assert records == [
        OutgoingRecord(topic, m.value(), m.key(), 2, m.headers())
        for m in messages
        if m.partition() == 2
    ]


def test_two_kinds_of_alert_can_share_a_topic(stream, producer_for):
    topic = stream.settings.urgent_topic
    kinds = [
        [OutgoingRecord(topic, b"%d" % n, b"key") for n in ns] for ns in ((0, 1), (2, 3), (4,))
    ]
    producer_for(stream).deliver([records for kind in kinds for records in grouped(kind)])
    assert stream.read(topic) == [0, 1, 2, 3, 4]


@pytest.mark.parametrize("fault", ["down", "leaderless", "refusing"])
def test_it_outlasts_a_fault_says_so_and_repeats_nothing(
    embedded_stream, producer_for, caplog, fault
):
    broker, topic = embedded_stream.broker, embedded_stream.settings.urgent_topic
    producer = producer_for(embedded_stream)
    strike, mend = {
        "down": (broker.go_down, broker.come_back),
        "leaderless": (
            lambda: broker.set_leaderless(topic, 1),
            lambda: broker.set_leaderless(topic, 1, False),
        ),
        "refusing": (
            lambda: broker.refuse(PRODUCE, [KafkaError.NOT_ENOUGH_REPLICAS] * 1000),
            lambda: broker.stop_refusing(PRODUCE),
        ),
    }[fault]
    producer.deliver(grouped([OutgoingRecord(topic, b"9")]))
    strike()
    with caplog.at_level(logging.WARNING), ThreadPoolExecutor(1) as thread:
        records = [OutgoingRecord(topic, b"%d" % n, None, n) for n in range(4)]
        delivery = thread.submit(producer.deliver, grouped(records))
        try:
            wait_until(lambda: "Sending them again" in caplog.text or delivery.done())
            assert not delivery.done()
        finally:
            mend()
        delivery.result()
    assert sorted(embedded_stream.read(topic)) == [0, 1, 2, 3, 9]
