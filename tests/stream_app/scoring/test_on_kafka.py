"""What topics go through on Apache Kafka, and the embedded broker cannot show."""

import json
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
from confluent_kafka.admin import NewPartitions

from fervor_cli.local_kafka.jars import java
from stream_app.kafka.progress import Progress
from stream_app.kafka.reader import Reader
from tests.support.load import Load
from tests.support.stream import (
    ANGRY,
    GLAD,
    Stream,
    kafka_version,
    local_kafka,
    own_settings,
    wait_until,
)

pytestmark = pytest.mark.slow


def ids(stream):
    return sorted(alert["review"]["id"] for alert in stream.alerts())


def test_aborted_reviews_raise_nothing_and_leave_no_lag(kafka_stream):
    stream, topic = kafka_stream, kafka_stream.settings.reviews_topic
    worker = stream.start_worker()
    producer = stream.cluster.producer({"transactional.id": topic})
    producer.init_transactions(120)
    for id, end in [("kept", producer.commit_transaction), ("undone", producer.abort_transaction)]:
        producer.begin_transaction()
        producer.produce(topic, json.dumps({"id": id, "text": ANGRY}), partition=0)
        producer.flush()
        end()
    with closing(Progress(stream.cluster)) as progress:
        wait_until(lambda: progress.committed()[0] == 4)  # past both markers
    assert ids(stream) == ["kept"]
    wait_until(lambda: worker.metric("fervor_consumer_lag") == 0)
    assert worker.metric("fervor_expired_reviews_total") == 0


def test_a_partition_that_is_added_is_read_from_its_start_and_keys_land_as_javas(kafka_stream):
    stream, topic = kafka_stream, kafka_stream.settings.reviews_topic
    stream.start_worker()
    stream.cluster.admin().create_partitions([NewPartitions(topic, 5)])[topic].result()
    wait_until(lambda: len(stream.cluster.admin().list_topics(topic).topics[topic].partitions) == 5)
    brands = ["Acme", "Café Müller", "東京", *(f"Shop {n}" for n in range(20))]
    producer = stream.cluster.producer()
    for brand in brands:
        producer.produce(topic, json.dumps({"brand": brand, "text": ANGRY}), partition=4)
    producer.flush()
    wait_until(lambda: len(stream.alerts()) == len(brands))

    alerts = stream.messages(stream.settings.very_negative_topic)
    command = [*java(kafka_version()), Path(__file__).with_name("Placement.java"), "4"]
    placed = subprocess.check_output([*command, *(alert.key().hex() for alert in alerts)])
    assert [alert.partition() for alert in alerts] == list(map(int, placed.split()))


@pytest.mark.parametrize("exactly_once", [False, True])
def test_a_topics_size_limit_cuts_only_what_cannot_pass_it_alone(kafka_stream, exactly_once):
    stream, settings = kafka_stream, kafka_stream.settings
    for topic in (
        settings.very_negative_topic,
        settings.very_positive_topic,
        settings.dead_letter_topic,
    ):
        stream.configure(topic, {"max.message.bytes": "20000"})
    stream.send([f"{ANGRY} ".encode() * 500, b"\x01" * 50_000, *[GLAD.encode()] * 100])
    stream.start_worker(exactly_once=exactly_once)
    stream.wait_until_done()
    alerts = stream.alerts()
    assert {(a["label"], a["truncated"]) for a in alerts} == {
        ("very_negative", True),
        ("very_positive", False),
    }
    assert len({alert["alert_id"] for alert in alerts}) == 101
    assert [len(m.value()) for m in stream.messages(settings.dead_letter_topic)] == [12_500]


def test_expired_reviews_are_counted_and_compacted_ones_are_not(tmp_path):
    eager = {"log.retention.check.interval.ms": 300, "log.cleaner.backoff.ms": 300}
    with (
        local_kafka(tmp_path, **eager, **{"log.initial.task.delay.ms": 0}) as kafka,
        closing(Stream(own_settings(broker=kafka.address), kafka, tmp_path)) as stream,
    ):
        topic, load = stream.settings.reviews_topic, Load(stream)
        worker = stream.start_worker()
        load.send(3)  # one partition stays empty
        stream.wait_until_done()
        assert worker.stop() == 0

        load.send(400)
        stream.configure(topic, {"retention.ms": "1"})
        with Reader(stream.cluster, topic) as reader:
            wait_until(lambda: all(start == end for start, end in reader.spans().values()))
        compact = {"cleanup.policy": "compact", "min.cleanable.dirty.ratio": "0.01"}
        stream.configure(topic, compact | {"segment.ms": "100", "retention.ms": "-1"})
        producer = stream.cluster.producer()

        def edit():
            producer.produce(topic, json.dumps({"id": "edited", "text": ANGRY}), "key", 0)
            producer.flush()
            return stream.messages(topic)[0].offset()

        first = edit()
        wait_until(lambda: edit() > first)
        worker = stream.start_worker()
        stream.wait_until_done()
        wait_until(lambda: worker.metric("fervor_expired_reviews_total") >= 400)
        assert worker.metric("fervor_expired_reviews_total") == 400
        assert "before they were read" in worker.log.read_text()
        assert "edited" in ids(stream)
