"""One real worker, and every kind of message that a producer might send it."""

import json
import subprocess

import msgspec
import pytest
from confluent_kafka import Producer

from fervor import Classifier
from tests.support import needs
from tests.support.stream import ANGRY, GLAD, MILD, wait_until

CODECS = ["gzip", "snappy", "lz4", "zstd"]
REVIEW = {
    "id": "whole",
    "text": ANGRY,
    "title": "Never again",
    "brand": "Acme",
    "time": "2024-05-01T12:00:00Z",
    "rating": 1,
    "url": "https://example.com/r/1",
}
NO_REVIEWS = {
    b'{"text": "cut off': "broken_json",
    b"\x89PNG\r\n\x1a\n\x00\x00": "binary",
    b'{"text": {"en": "Hello"}}': "text_not_a_string",
    b'{"body": "Hello"}': "no_text_field",
    b"\x00\x00\x00\x00\x07\x0aHello": "avro_or_protobuf",
    b'{"a":' * 100_000: "too_deep",
}
HUGE_BINARY = b"\x01" * 1_500_000


@pytest.fixture(scope="module")
def worker(module_stream):
    stream, topic = module_stream, module_stream.settings.reviews_topic
    worker = stream.start_worker(log_level="debug")
    stream.send(
        [
            REVIEW,
            REVIEW,
            {"id": "glad", "text": GLAD, "brand": "Acme", "rating": "5"},
            {"id": "contradiction", "text": ANGRY, "rating": 5},
            {"id": "mild", "text": MILD, "rating": 3},
            {"id": "empty", "text": None},
            {"id": "long", "text": "awful " * 20_000},
            ANGRY.encode(),
            ANGRY.encode(),
            *NO_REVIEWS,
        ]
    )
    for codec in CODECS:
        producer = Producer(
            {"bootstrap.servers": stream.settings.broker, "compression.type": codec}
        )
        producer.produce(topic, json.dumps({"id": codec, "text": ANGRY * 10}))
        assert producer.flush(60) == 0
    producer = stream.cluster.producer({"message.max.bytes": 5_000_000, "compression.type": "zstd"})
    producer.produce(topic, None, "tombstone")
    producer.produce(topic, HUGE_BINARY)
    producer.produce(topic, json.dumps({"id": "huge", "text": "awful " * 300_000}))
    producer.produce(topic, b"{", "key", headers={"trace": "7"})
    assert producer.flush(60) == 0
    stream.wait_until_done()
    return worker


@pytest.fixture(scope="module")
def alerts(module_stream, worker):
    by_id = {}
    for alert in module_stream.alerts():
        by_id.setdefault(alert["review"].get("id"), []).append(alert)
    return by_id


@pytest.fixture(scope="module")
def dead_letters(module_stream, worker):
    messages = module_stream.messages(module_stream.settings.dead_letter_topic)
    return {message.value(): message for message in messages}


def test_an_alert_holds_the_review_and_what_the_library_says(module_stream, alerts):
    alert, model = alerts["whole"][0], Classifier.load()
    assert alert["schema"] == 1
    assert alert["label"] == "very_negative"
    assert alert["review"] == REVIEW
    assert alert["probability"] == model.score([ANGRY], ["Never again"]).very_negative[0]
    why = msgspec.to_builtins(model.explain(ANGRY, "Never again"))
    assert alert["evidence"] == why["evidence"] != []
    assert alert["features"] == why["features"]
    assert alert["model"] == model.version
    places = {
        (m.topic(), m.partition(), m.offset(), m.timestamp()[1]): m.value()
        for m in module_stream.messages(module_stream.settings.reviews_topic)
    }
    assert json.loads(places[tuple(alert["source"].values())]) == REVIEW


def test_each_end_has_its_topic_keyed_by_brand_as_java_would(module_stream, worker):
    from aiokafka.partitioner import murmur2

    (message,) = module_stream.messages(module_stream.settings.very_positive_topic)
    assert json.loads(message.value())["review"]["id"] == "glad"
    assert message.key() == b"Acme"
    assert message.partition() == (murmur2(b"Acme") & 0x7FFFFFFF) % 4


def test_the_same_review_has_the_same_alert_id_and_the_same_bare_text_has_not(alerts):
    assert len({alert["alert_id"] for alert in alerts["whole"]}) == 1
    assert len({alert["alert_id"] for alert in alerts[None]}) == 2


def test_an_alert_says_when_the_stars_contradict_it(alerts):
    assert [id for id, (alert, *_) in alerts.items() if alert["rating_contradicts"]] == [
        "contradiction"
    ]


@pytest.mark.parametrize("codec", CODECS)
def test_compressed_batches_are_read(alerts, codec):
    assert len(alerts[codec]) == 1


def test_what_the_model_cannot_read_is_unscored_and_cut_only_to_fit(module_stream, worker):
    unscored = module_stream.read(module_stream.settings.unscored_topic)
    assert {u["review"]["id"]: (u["reason"], u["truncated"]) for u in unscored} == {
        "empty": ("empty", False),
        "long": ("too_long", False),
        "huge": ("too_long", True),
    }


@pytest.mark.parametrize(("value", "reason"), NO_REVIEWS.items(), ids=NO_REVIEWS.values())
def test_what_is_no_review_is_a_dead_letter_with_its_own_bytes(dead_letters, value, reason):
    headers = dict(dead_letters[value].headers())
    assert headers["reason"] == reason.encode()
    assert json.loads(headers["source"]).keys() >= {"topic", "partition", "offset"}


def test_a_dead_letter_keeps_its_key_and_headers(dead_letters):
    assert dead_letters[b"{"].key() == b"key"
    assert dead_letters[b"{"].headers()[0] == ("trace", b"7")


def test_a_dead_letter_too_large_for_the_broker_is_cut(dead_letters):
    assert dict(dead_letters[HUGE_BINARY[:750_000]].headers())["truncated"] == b"true"


def test_metrics_account_for_every_message(worker):
    by_label = {"very_negative": 9, "very_positive": 1, "neither": 1, "unscored": 3}
    assert {n: worker.metric("fervor_reviews_total", label=n) for n in by_label} == by_label
    assert worker.metric("fervor_dead_letters_total") == 8
    assert worker.metric("fervor_dead_letters_total", reason="binary") == 2
    assert worker.metric("fervor_tombstones_total") == 1
    assert worker.metric("fervor_delay_seconds_count") == 14
    assert worker.metric("fervor_very_negative_probability_count") == 11
    assert worker.metric("fervor_model_info", version=Classifier.load().version) == 1
    wait_until(lambda: worker.metric("fervor_consumer_lag") == 0)


def test_metrics_give_precision_and_recall_against_the_stars(worker):
    assert worker.metric("fervor_precision", label="very_negative") == pytest.approx(2 / 3)
    assert worker.metric("fervor_recall", label="very_negative") == 1
    assert worker.metric("fervor_precision", label="very_positive") == 1
    assert worker.metric("fervor_recall", label="very_positive") == 1 / 2


def test_promtool_accepts_the_metrics(worker):
    command = [needs.program("promtool"), "check", "metrics"]
    subprocess.run(command, input=worker.get("/metrics")[1], text=True, check=True)


def test_logs_are_json_and_hold_no_review_text_even_at_debug(worker):
    log = worker.log.read_text()
    assert all(json.loads(line).keys() >= {"time", "level", "message"} for line in log.splitlines())
    assert "Joined the group" in log
    assert not any(word in log for word in ("awful", "wonderful", "Hello", "Never again"))


def test_the_last_message_of_a_quiet_topic_is_not_left_waiting(module_stream, worker):
    before = worker.metric("fervor_reviews_total")
    module_stream.send([{"text": MILD}])
    module_stream.wait_until_done()
    assert worker.metric("fervor_reviews_total") == before + 1
