import asyncio
import ctypes

from stream_app.brands.writer import Writer
from stream_app.kafka.embedded import NODE, PRODUCE


def test_a_request_that_is_never_answered_is_sent_again(embedded_stream):
    broker, topic = embedded_stream.broker, embedded_stream.settings.spikes_topic
    delay = broker._library.rd_kafka_mock_broker_push_request_error_rtts
    delay(ctypes.c_void_p(broker._cluster), NODE, PRODUCE, ctypes.c_size_t(1), 0, 3_600_000)
    writer = Writer(embedded_stream.cluster, {"socket.timeout.ms": 1000})
    assert asyncio.run(writer.write(topic, b"Acme", b"{}")) is None
    assert embedded_stream.read(topic)
