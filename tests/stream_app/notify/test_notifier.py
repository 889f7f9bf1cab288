"""Notifiers in this process, on a broker, with receivers on loopback."""

import contextlib
import copy
import dataclasses
import threading
import time

import pytest
from confluent_kafka import KafkaError, TopicPartition

from stream_app import health
from stream_app.kafka.cluster import Cluster
from stream_app.notify import notifier as notifier_module
from stream_app.notify.notifier import notifiers
from tests.support.notices import alert, spike
from tests.support.receiver import Receiver, SlackReceiver
from tests.support.stream import wait_until

OFFSET_FETCH = 9


@contextlib.contextmanager
def notifying(stream, receiver, to="webhook", **route):
    routes = ({"to": to, "url": receiver.url, **route},)
    # The embedded broker sits out a whole session before a group starts again.
    session = 2 if stream.cluster.embedded else 6
    settings = dataclasses.replace(stream.settings, routes=routes, session_timeout=session)
    [notifier] = notifiers(Cluster(settings))
    thread = threading.Thread(target=notifier.run, daemon=True)
    thread.start()
    try:
        yield
        assert thread.is_alive()
    finally:
        notifier.stop()
        thread.join()
        health.PARTS.clear()


def put(stream, *ids, topic="very_negative", label="very_negative", partition=0, **tags):
    producer, tags = stream.cluster.producer(), {"group": stream.settings.group} | tags
    for id in ids:
        notice = spike(id, **tags) if topic == "spikes" else alert(id, label=label, tags=tags)
        name, stamp = getattr(stream.settings, f"{topic}_topic"), int(time.time() * 1000)
        producer.produce(name, notice.value, partition=partition, timestamp=stamp)
    assert producer.flush(60) == 0
    time.sleep(0.002)  # so that what starts next starts later


def gets(receiver, ids):
    wait_until(lambda: set(receiver.alert_ids) >= set(ids))
    assert sorted(receiver.alert_ids) == sorted(ids)


def committed(stream, partition=0):
    place = TopicPartition(stream.settings.very_negative_topic, partition)
    group = f"{stream.settings.group}.notify.webhook"
    with contextlib.closing(stream.cluster.consumer(group)) as consumer:
        return consumer.committed([place], 30)[0].offset


def test_a_new_destination_or_label_starts_from_when_it_was_added(stream, receiver):
    put(stream, "a")
    with notifying(stream, receiver):
        put(stream, "b")
        put(stream, "c", topic="very_positive", label="very_positive")
        gets(receiver, "b")
    put(stream, "d", partition=1)  # while no worker runs
    with notifying(stream, receiver, labels=["very_negative", "very_positive"]):
        put(stream, "e", topic="very_positive", label="very_positive")
        gets(receiver, "bde")
    with Receiver() as asking, notifying(stream, asking, name="asking", history=True):
        gets(asking, "abd")


def test_the_progress_of_a_destination_that_noted_no_start_carries_over(stream, receiver):
    put(stream, "a", "b")
    put(stream, "c", partition=1)
    with contextlib.closing(
        stream.cluster.consumer(f"{stream.settings.group}.notify.webhook")
    ) as old:
        place = TopicPartition(stream.settings.very_negative_topic, 0, 1)
        old.commit(offsets=[place], asynchronous=False)
    with notifying(stream, receiver):
        gets(receiver, "bc")


def test_an_urgent_alert_goes_once_and_another_deployments_never(stream, receiver):
    with notifying(stream, receiver):
        put(stream, "a", topic="urgent", urgent=("fraud",))
        put(stream, "b", topic="urgent", label="neither", urgent=("safety",))
        gets(receiver, "ab")
    with notifying(stream, receiver):  # with no memory of what it has sent
        put(stream, "a", urgent=("fraud",))
        put(stream, "x", group="staging")
        put(stream, "y", group=None)  # of a release that named no group, from another topic
        put(stream, "z", topic="spikes", group="staging")
        put(stream, "c")
        put(stream, "d", topic="spikes")
        gets(receiver, "abcd")


def test_all_kinds_may_share_one_topic(stream, receiver):
    topics = "very_positive_topic", "urgent_topic", "spikes_topic"
    shared = dict.fromkeys(topics, stream.settings.very_negative_topic)
    stream = copy.copy(stream)
    stream.settings = dataclasses.replace(stream.settings, **shared)
    with notifying(stream, receiver):
        put(stream, "x", label="very_positive")
        put(stream, "a", "a", urgent=("fraud",))
        put(stream, "b", label="neither", urgent=("safety",))
        put(stream, "c")
        put(stream, "d", topic="spikes")
        gets(receiver, "abcd")


def test_refused_posts_neither_block_nor_are_lost_across_a_restart(stream, receiver):
    refused = [str(n) for n in range(130)]
    receiver.answer = lambda request: (200 if request.alert_ids == ["new"] else 422, {})
    with notifying(stream, receiver):
        put(stream, *refused)
        put(stream, "new")
        gets(receiver, ["new"])
        wait_until(lambda: committed(stream) == 131)
    receiver.answer = receiver.accept
    with notifying(stream, receiver):
        gets(receiver, ["new", *refused])


def test_a_digest_waits_for_its_hour_and_a_restart_costs_it_nothing(stream, receiver, monkeypatch):
    looks = []
    with monkeypatch.context() as patch, notifying(stream, receiver, digest="daily"):
        patch.setattr(notifier_module, "digest_due", lambda *_: looks.append(1) or time.time() + 9)
        put(stream, "a", "b")
        wait_until(lambda: len(looks) > 1)
    assert not receiver.requests
    monkeypatch.setattr(notifier_module, "digest_due", lambda period, earliest: earliest)
    with notifying(stream, receiver, digest="daily"):
        [request] = wait_until(lambda: receiver.accepted)
    assert request.headers["X-Fervor-Event"] == "summary"
    assert request.json["counts"] == {"very_negative": 2}


def test_an_error_in_reading_the_commits_posts_nothing_again(embedded_stream, receiver):
    stream = embedded_stream
    with notifying(stream, receiver):
        put(stream, "a")
        wait_until(lambda: committed(stream) == 1)
    errors = [KafkaError.COORDINATOR_LOAD_IN_PROGRESS, KafkaError.NOT_COORDINATOR]
    stream.broker.refuse(OFFSET_FETCH, [*errors, KafkaError.UNKNOWN, *errors, KafkaError.UNKNOWN])
    with notifying(stream, receiver):
        put(stream, "b")
        gets(receiver, "ab")


def test_a_partition_with_no_leader_holds_up_no_post_to_slack(embedded_stream):
    stream = embedded_stream
    producer = stream.cluster.producer()
    stream.broker.set_leaderless(stream.settings.very_negative_topic, 2)
    with SlackReceiver() as slack, notifying(stream, slack, "slack"):
        value = alert("a", tags={"group": stream.settings.group}).value
        producer.produce(stream.settings.very_negative_topic, value, partition=0)
        producer.flush(60)
        [request] = wait_until(lambda: slack.accepted)
    assert request.json["text"] == "1 very negative review: Acme"


@pytest.mark.slow
def test_posts_go_on_after_the_broker_was_away_for_forty_seconds(embedded_stream):
    stream = embedded_stream
    with SlackReceiver() as slack, notifying(stream, slack, "slack"):
        put(stream, "a")
        wait_until(lambda: slack.accepted)
        stream.broker.go_down()
        time.sleep(40)
        stream.broker.come_back()
        put(stream, "b", topic="spikes")
        wait_until(lambda: "spike" in slack.accepted[-1].json["text"])
