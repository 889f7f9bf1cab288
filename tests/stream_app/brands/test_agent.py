"""Real workers on a broker."""

import itertools
import time
from contextlib import closing
from datetime import UTC, datetime

import pytest
from msgspec import msgpack

from stream_app.kafka.progress import Progress
from stream_app.kafka.topics import brand_state_topic, tallies_topic
from tests.support.stream import ANGRY, MILD, wait_until
from tests.support.tallies import START, Feed, labels

BRANDS = ["Acme", "Bolt", "Cirrus", "Dune", None]
STEADY = ([ANGRY] + [MILD] * 19) * 8
numbers = itertools.count()


def send(stream, texts):
    """Each text for each brand. Returns once brand monitoring has dealt with them."""
    send_only(stream, texts)
    wait_for_monitoring(stream)


def send_only(stream, texts):
    stream.send(
        {"text": text, "brand": brand, "time": datetime.fromtimestamp(START + n, UTC).isoformat()}
        for (text, brand), n in zip(itertools.product(texts, BRANDS), numbers, strict=False)
    )
    stream.wait_until_done()


def wait_for_monitoring(stream):
    group = f"{stream.settings.group}.brands"
    with closing(Progress(stream.cluster, tallies_topic(stream.settings), group)) as progress:
        ends = progress.ends()
        wait_until(lambda: progress.reached(ends))


def one_spike_each(stream):
    spikes = stream.read(stream.settings.spikes_topic)
    assert sorted(str(spike["brand"]) for spike in spikes) == sorted(map(str, BRANDS))
    return spikes


def test_history_and_episodes_survive_kill_9(stream):
    worker = stream.start_worker()
    send(stream, STEADY)  # not saved yet, but in the tallies
    worker.kill()

    worker = stream.start_worker()
    send(stream, [ANGRY] * 20)
    for spike in one_spike_each(stream):
        assert spike["group"] == stream.settings.group
        assert (spike["label"], spike["usual_share"]) == ("very_negative", 0.05)
        assert [(r["text"], r.get("brand")) for r in spike["examples"]] == [(ANGRY, spike["brand"])]
    assert worker.metric("fervor_spikes_total", label="very_negative") == len(BRANDS)
    assert "Setting up the brands" not in worker.log.read_text()  # it came from the Table
    worker.kill()

    stream.start_worker()
    send(stream, [ANGRY] * 40)
    one_spike_each(stream)


@pytest.mark.slow
def test_history_and_episodes_follow_a_brand_to_another_worker_and_back(stream):
    first = stream.start_worker()
    send(stream, STEADY)
    second = stream.start_worker()
    wait_until(lambda: send(stream, [MILD]) or second.metric("fervor_brands"))

    send(stream, [ANGRY] * 20)
    one_spike_each(stream)
    assert first.metric("fervor_spikes_total") and second.metric("fervor_spikes_total")

    assert second.stop() == 0
    send(stream, [ANGRY] * 40)
    one_spike_each(stream)
    assert first.metric("fervor_brands") == len(BRANDS)


def is_stuck(worker):
    status, text = worker.get("/healthz")
    return status == 503 and "brands" in text


@pytest.mark.slow
def test_a_changelog_partition_with_no_leader_at_the_start_is_told_and_outlasted(embedded_stream):
    stream, topic = embedded_stream, brand_state_topic(embedded_stream.settings)
    stream.broker.set_leaderless(topic, 0)
    worker = stream.start_worker(wait=False, stall_timeout=10)
    send_only(stream, STEADY + [ANGRY] * 20)
    wait_until(lambda: is_stuck(worker) and "Cannot recover" in worker.log.read_text())
    stream.broker.set_leaderless(topic, 0, False)
    wait_for_monitoring(stream)
    one_spike_each(stream)
    worker.wait_until_ready()


@pytest.mark.slow
def test_a_spike_that_kafka_does_not_take_is_told_and_sent_later(embedded_stream):
    stream, settings = embedded_stream, embedded_stream.settings
    worker = stream.start_worker(stall_timeout=5)
    for partition in range(settings.partitions):
        stream.broker.set_leaderless(settings.spikes_topic, partition)
    send_only(stream, STEADY + [ANGRY] * 20)
    wait_until(lambda: is_stuck(worker) and "Cannot send a spike" in worker.log.read_text())
    for partition in range(settings.partitions):
        stream.broker.set_leaderless(settings.spikes_topic, partition, False)
    wait_for_monitoring(stream)
    one_spike_each(stream)
    time.sleep(6)  # with nothing to do, it is not stuck
    wait_until(lambda: not is_stuck(worker))


@pytest.mark.slow
def test_with_exactly_once_an_aborted_tally_counts_for_nothing_and_no_spike_repeats(kafka_stream):
    stream, settings = kafka_stream, kafka_stream.settings
    feed = Feed()
    feed.send(labels(0, (200, 0.05), (50, 1.0)), brands="Aborted", batch=250)
    producer = stream.cluster.producer({"transactional.id": settings.group})
    producer.init_transactions(60)
    producer.begin_transaction()
    for partition in [*range(settings.partitions)] * 3:
        producer.produce(tallies_topic(settings), msgpack.encode(feed.tallies[0]), None, partition)
    producer.flush(60)
    producer.abort_transaction(60)

    worker = stream.start_worker(exactly_once=True)
    for texts in STEADY[:80], STEADY[80:], [ANGRY] * 20:
        send(stream, texts)
    one_spike_each(stream)
    worker.kill()

    # As if it had died before it saved anything, so that the next finds each spike again.
    producer, topic = stream.cluster.producer(), brand_state_topic(settings)
    for message in reversed(stream.messages(topic)):
        producer.produce(topic, message.value(), message.key(), message.partition())
    producer.flush(60)
    stream.start_worker(exactly_once=True)
    send(stream, [ANGRY] * 20)
    one_spike_each(stream)
