import itertools

import pytest

from stream_app.kafka.feed import publish


class Full(Exception):
    pass


@pytest.mark.parametrize("at_once", [4000, 200])
def test_publishing_waits_before_the_embedded_broker_would_drop_anything(embedded_stream, at_once):
    def give_up(seconds):
        raise Full

    values = (b"%d " % n + b"x" * 10_000 for n in range(4000))
    with pytest.raises(Full):
        while publish(embedded_stream.cluster, itertools.islice(values, at_once), wait=give_up):
            pass
    messages = embedded_stream.messages(embedded_stream.settings.reviews_topic)
    kept = sorted(int(message.value().split()[0]) for message in messages)
    assert kept == list(range(len(kept)))
    assert len(kept) > 1000
