import pytest

from stream_app.kafka.feed import publish


class Full(Exception):
    pass


def test_publishing_waits_before_the_embedded_broker_would_drop_anything(embedded_stream):
    def give_up():
        raise Full

    values = (b"%d " % n + b"x" * 10_000 for n in range(4000))
    with pytest.raises(Full):
        publish(embedded_stream.cluster, values, waiting=give_up)
    messages = embedded_stream.messages(embedded_stream.settings.reviews_topic)
    kept = sorted(int(message.value().split()[0]) for message in messages)
    assert kept == list(range(len(kept)))
    assert len(kept) > 1000
