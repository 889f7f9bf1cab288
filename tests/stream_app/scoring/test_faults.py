"""Real worker processes meet faults, and their alerts are held against the library's."""

import random
import time

import pytest
from confluent_kafka import KafkaError

from fervor_cli.process import frozen
from stream_app.kafka.embedded import OFFSET_COMMIT, PRODUCE
from tests.support.load import SLOW, Load, wait_for_work, worker_after
from tests.support.stream import wait_until


@pytest.mark.slow
def test_kill_9_at_random_moments_loses_nothing(embedded_stream):
    stream, load, chance = embedded_stream, Load(embedded_stream), random.Random(0)
    for _ in range(2):
        worker = stream.start_worker(command=SLOW, session_timeout=3)
        load.send(8000)
        wait_for_work(worker)
        time.sleep(chance.random() / 2)
        worker.kill()
        assert not stream.is_done()
    stream.start_worker(session_timeout=3)
    load.repeats()


def test_sigterm_drains_commits_and_exits_with_no_repeats(stream):
    load, worker = Load(stream), stream.start_worker(command=SLOW)
    load.send(12_000)
    wait_for_work(worker)
    worker.process.terminate()
    assert worker.process.wait(10) == 0
    assert not stream.is_done()
    stream.start_worker()
    assert load.repeats() == 0


@pytest.mark.slow
def test_a_second_worker_joins_and_the_first_leaves_under_load(stream):
    load, first = Load(stream), stream.start_worker(command=SLOW)
    second = stream.start_worker(command=SLOW, wait=False)
    while not second.metric("fervor_reviews_total"):
        second.check_running()
        if first.metric("fervor_consumer_lag") < 500:
            load.send(200)
        time.sleep(0.2)
    load.send(2000)
    wait_for_work(first, beyond=first.metric("fervor_reviews_total"))
    assert first.stop() == 0
    load.repeats()


@pytest.mark.slow
def test_one_worker_outlasts_every_fault_of_the_broker(embedded_stream):
    stream, broker, load = embedded_stream, embedded_stream.broker, Load(embedded_stream)
    worker = stream.start_worker(command=SLOW, stall_timeout=2)

    with frozen([worker]):
        load.send(200)
        broker.refuse(PRODUCE, [KafkaError.TOPIC_AUTHORIZATION_FAILED] * 10_000)
    wait_until(lambda: worker.get("/healthz")[0] == 503)
    assert worker.metric("fervor_produce_refusals_total") > 0
    assert not stream.is_done()
    broker.stop_refusing(PRODUCE)
    assert load.repeats() == 0
    wait_until(lambda: worker.get("/healthz")[0] == 200)

    broker.refuse(OFFSET_COMMIT, [KafkaError.INVALID_COMMIT_OFFSET_SIZE] * 10_000)
    load.send(10)
    wait_until(lambda: worker.metric("fervor_commit_failures_total"))
    wait_until(lambda: load.send(4) or "could not commit" in worker.log.read_text())
    broker.stop_refusing(OFFSET_COMMIT)
    assert load.repeats() == 0

    before = load.count
    load.send(2000)
    wait_for_work(worker, beyond=before)
    broker.go_down()
    wait_until(lambda: worker.get("/healthz")[0] == 503 or worker.get("/readyz")[0] == 503)
    broker.come_back()
    load.send(100)
    load.repeats()

    broker.go_down()
    worker.process.terminate()
    assert worker.process.wait(10) == 0


def test_an_exception_in_scoring_costs_only_its_message_and_a_broken_model_none(stream, tmp_path):
    broken = tmp_path / "broken"
    worker = stream.start_worker(
        command=worker_after(f"""
import os
def fail(model, texts, *args, **options):
    if "POISON" in texts or os.path.exists({str(broken)!r}):
        raise ValueError(texts[0])
    return score(model, texts, *args, **options)
Classifier.score = fail
""")
    )
    load = Load(stream)
    with frozen([worker]):
        load.send(100)
        stream.send([b"POISON"])
        load.send(100)
    assert load.repeats() == 0
    assert "POISON" not in worker.log.read_text()

    broken.touch()
    stream.send([{"text": "The model cannot score this either."}])
    assert worker.process.wait(60) == 1
    assert "cannot score this" not in worker.log.read_text()
    assert not stream.is_done()
    (letter,) = stream.messages(stream.settings.dead_letter_topic)
    assert (letter.value(), dict(letter.headers())["reason"]) == (b"POISON", b"scoring_failed")
