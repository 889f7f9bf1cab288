import threading

import pytest
from confluent_kafka import KafkaException

from fervor_cli.process import frozen
from stream_app.brands import tally
from stream_app.kafka.topics import tallies_topic
from stream_app.scoring import transaction
from stream_app.scoring.outgoing import OutgoingRecord, grouped
from stream_app.scoring.transaction import TransactionalProducer
from tests.support.load import SLOW, Load, wait_for_work
from tests.support.stream import wait_until


@pytest.mark.slow
def test_a_frozen_and_a_killed_worker_repeat_no_alert_and_no_tally(kafka_stream):
    stream, load = kafka_stream, Load(kafka_stream)
    first = stream.start_worker(command=SLOW, exactly_once=True)
    load.send(8000)
    wait_for_work(first, beyond=300)
    with frozen([first]):  # it wakes with an open transaction, and its partitions gone
        second = stream.start_worker(command=SLOW, exactly_once=True)
        wait_for_work(second, beyond=1000)
    wait_until(lambda: first.metric("fervor_commit_failures_total"))
    second.kill()
    assert not stream.is_done()
    wait_until(lambda: stream.is_done() and not stream.has_open_transaction())
    assert load.repeats() == 0
    tallies = stream.messages(tallies_topic(stream.settings))
    assert sum(len(tally.decode(message.value()).rows) for message in tallies) == load.count


def test_a_commit_that_hangs_is_given_up_and_fenced(kafka_stream, monkeypatch):
    topic = kafka_stream.settings.unscored_topic
    producer = TransactionalProducer(kafka_stream.cluster, lambda record: None)
    woken, fenced = threading.Event(), threading.Event()

    def hang(client, offsets, membership):
        client.flush()
        woken.wait()
        with pytest.raises(KafkaException):
            client.commit_transaction(60)
        fenced.set()

    monkeypatch.setattr(transaction, "_commit", hang)
    monkeypatch.setattr(transaction, "COMMIT_TIMEOUT", 0.5)
    producer.deliver(grouped([OutgoingRecord(topic, b"too late")]))
    assert not producer.commit([], None)
    woken.set()
    assert fenced.wait(120)
    assert kafka_stream.messages(topic) == []


def test_the_embedded_broker_is_refused(embedded_stream):
    worker = embedded_stream.start_worker(exactly_once=True, wait=False)
    assert worker.process.wait(120) == 1
    assert "has no transactions" in worker.log.read_text()
