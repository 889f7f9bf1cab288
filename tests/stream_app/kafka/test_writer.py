import asyncio
import ctypes

from confluent_kafka import KafkaError

from stream_app.kafka.embedded import NODE, PRODUCE
from stream_app.kafka.writer import Writer


def test_a_request_that_is_never_answered_is_sent_again(embedded_stream):
    broker, topic = embedded_stream.broker, embedded_stream.settings.spikes_topic
    delay = broker._library.rd_kafka_mock_broker_push_request_error_rtts
    delay(ctypes.c_void_p(broker._cluster), NODE, PRODUCE, ctypes.c_size_t(1), 0, 3_600_000)
    delivery = Writer(embedded_stream.cluster, topic, {"socket.timeout.ms": 1000}).begin()
    delivery.send(b"{}", b"Acme")
    assert asyncio.run(delivery.wait_async()) == []
    assert embedded_stream.read(topic)


def test_each_delivery_has_its_own_errors(embedded_stream):
    topic, limits = embedded_stream.settings.spikes_topic, {"message.max.bytes": 1000}
    writer = Writer(embedded_stream.cluster, topic, limits)
    good, bad = writer.begin(), writer.begin()
    good.send(b"1")
    bad.send(b"2" * 2000)
    bad.send(b"3")
    assert [error.code() for error in bad.wait()] == [KafkaError.MSG_SIZE_TOO_LARGE]
    assert (good.wait(), sorted(embedded_stream.read(topic))) == ([], [1, 3])


def test_a_fatal_error_is_reported_and_the_next_delivery_gets_through(embedded_stream):
    topic = embedded_stream.settings.spikes_topic
    writer = Writer(embedded_stream.cluster, topic)
    embedded_stream.broker.refuse(PRODUCE, [KafkaError.OUT_OF_ORDER_SEQUENCE_NUMBER])
    for value, fails in (b"1", True), (b"2", False):
        delivery = writer.begin()
        delivery.send(value)
        assert bool(delivery.wait()) == fails
    assert embedded_stream.read(topic) == [2]
