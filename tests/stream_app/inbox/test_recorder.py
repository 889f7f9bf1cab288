"""From Kafka to the database: in this process for single faults, and with real workers."""

import contextlib
import dataclasses
import json
import shutil
import threading
import time

import msgspec
import pytest
from confluent_kafka import TopicPartition

from fervor_cli.process import frozen
from stream_app.inbox import recorder, trends
from stream_app.inbox.tables import positions, state
from stream_app.kafka.cluster import Cluster
from tests.support.inbox import Store, alert, spike
from tests.support.stream import ANGRY, GLAD, MILD, wait_until


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    for name, seconds in {"HEARTBEAT": 0.1, "TAKEOVER": 0.5, "RETRY": 0.05}.items():
        monkeypatch.setattr(recorder, name, seconds)


@contextlib.contextmanager
def recording(stream, store, **changes):
    running = recorder.Recorder(
        Cluster(dataclasses.replace(stream.settings, **changes)), store, lambda: False
    )
    running.look()
    threading.Thread(target=running.run).start()
    try:
        yield running
    finally:
        running.stop()
        running.thread.join()


def send(stream, items, producer=None, topic=None):
    """To one partition, as this deployment's."""
    producer = producer or stream.cluster.producer()
    for item in items:
        if not isinstance(item, bytes):
            item.group = item.group or stream.settings.group
            item = msgspec.json.encode(item)
        producer.produce(topic or stream.settings.very_negative_topic, item, partition=0)
    assert producer.flush(60) == 0


def status(store):
    return store.read(lambda connection: connection.execute(state.select()).one())


def caught_up(store, count):
    wait_until(lambda: (now := status(store)).last_id >= count and now.heard and not now.behind)
    return sorted(store.ids(most=1000), key=lambda id: (len(id), id))


def names(*span):
    return list(map(str, range(*span)))


def reviews_counted(store):
    shown = store.read(trends.overview, trends.Choice(days=36_500)).shown
    return sum(sum(period) for trend in shown for period in trend.periods)


def test_only_this_deployments_alerts_are_stored_each_once(stream, store):
    urgent = alert(1, urgent=("legal",))
    send(stream, [b"junk", b"", alert("theirs", group="staging"), alert(0), urgent])
    send(stream, [urgent], topic=stream.settings.urgent_topic)
    send(stream, [spike(2), spike(3, group="staging")], topic=stream.settings.spikes_topic)
    with recording(stream, store):
        assert caught_up(store, 3) == names(3)
    with recording(stream, store, group="staging") as other:
        assert "a database of its own" in wait_until(lambda: other.problem)
    assert status(store).alerts_since == 0


def test_a_write_that_fails_midway_loses_nothing(stream, store, monkeypatch):
    failures, upsert = [OSError(), OSError()], recorder.upsert

    def failing(connection, table, rows):
        if rows and failures:
            raise failures.pop()
        upsert(connection, table, rows)

    monkeypatch.setattr(recorder, "upsert", failing)
    send(stream, map(alert, range(100)))
    with recording(stream, store):
        assert caught_up(store, 100) == names(100)
    assert not failures


def test_a_recorder_that_hangs_says_so_and_another_takes_over(stream, store, location, monkeypatch):
    monkeypatch.setattr(recorder, "HUNG", 1)
    send(stream, map(alert, range(50)))
    with recording(stream, store) as first, contextlib.closing(Store(location)) as shared:
        caught_up(shared, 50)
        with store._migrating, recording(stream, shared):  # every use of `store` waits for this
            send(stream, map(alert, range(50, 100)))
            assert caught_up(shared, 100) == names(100)
            assert "does not answer" in wait_until(lambda: first.problem)
        send(stream, map(alert, range(100, 150)))
        assert caught_up(shared, 150) == names(150)


def test_a_topic_that_was_made_anew_is_read_from_its_start(stream, tmp_path):
    store = Store(str(tmp_path / "inbox.db"))
    send(stream, map(alert, range(200)))
    stood = {"topic": stream.settings.very_negative_topic, "partition": 0, "timestamp": 1}
    store.write(lambda c: c.execute(positions.insert().values(next_offset=120, **stood)))
    with recording(stream, store):
        assert caught_up(store, 200) == names(200)
    assert status(store).alerts_since == 0


def test_with_no_database_it_reads_back_and_says_from_when_it_is_complete(stream, monkeypatch):
    monkeypatch.setattr(recorder, "LATEST_ALERTS", 30)
    store = Store(None)
    send(stream, map(alert, range(20)))
    with recording(stream, store):
        assert caught_up(store, 20) == names(20)
    assert status(store).alerts_since == 0
    away = time.time()
    send(stream, map(alert, range(20, 100)))
    with recording(stream, store):
        assert caught_up(store, 50) == names(20) + names(70, 100)
    assert away - 0.001 <= status(store).alerts_since <= time.time()


def test_alerts_expire_by_the_setting(stream, store):
    store.add(alert("old"), raised=time.time() - 31 * 86_400)
    store.add(alert("recent"), raised=time.time() - 29 * 86_400)
    with recording(stream, store, inbox_days=30):
        assert caught_up(store, 2) == ["recent"]


def test_while_kafka_is_away_it_says_so_and_then_goes_on(embedded_stream):
    store = Store(None)
    with recording(embedded_stream, store) as running:
        caught_up(store, 0)
        embedded_stream.broker.go_down()
        assert "Kafka" in wait_until(lambda: running.problem)
        embedded_stream.broker.come_back()
        send(embedded_stream, [alert(0)])
        assert caught_up(store, 1) == ["0"]
        wait_until(lambda: running.problem is None)


def test_after_a_long_absence_all_is_read_and_only_what_kafka_deleted_is_a_gap(kafka_stream, store):
    stream, topic = kafka_stream, kafka_stream.settings.very_negative_topic
    producer = stream.cluster.producer({"transactional.id": topic})
    producer.init_transactions()

    def transaction(numbers, end):
        producer.begin_transaction()
        send(stream, map(alert, numbers), producer)
        end()

    def delete_all():
        admin = stream.cluster.admin()
        for done in admin.delete_records([TopicPartition(topic, 0, -1)]).values():
            done.result()

    transaction(range(10), producer.commit_transaction)
    with recording(stream, store):
        caught_up(store, 10)
    delete_all()
    transaction(["aborted"], producer.abort_transaction)
    transaction(range(10, 3000), producer.commit_transaction)
    with recording(stream, store):
        assert caught_up(store, 3000) == names(3000)
    assert status(store).alerts_since == 0
    transaction(["lost"], producer.commit_transaction)
    delete_all()
    transaction([3000], producer.commit_transaction)
    with recording(stream, store):
        assert caught_up(store, 3001) == names(3001)
    assert status(store).alerts_since > 0


def reviews(*span):
    texts = ANGRY, GLAD, MILD
    return ({"id": n, "text": texts[n % 3], "brand": f"Shop {n % 7}"} for n in range(*span))


def assert_whole(store, count):
    wait_until(lambda: reviews_counted(store) >= count)
    found = caught_up(store, count * 2 // 3)
    assert [id for id in found if len(id) < 32] == [str(n) for n in range(count) if n % 3 < 2]
    assert reviews_counted(store) == count


def test_an_absent_database_holds_up_no_scoring_and_misses_nothing(stream, postgresql):
    url = postgresql.new_database()
    postgresql.stop()
    try:
        worker = stream.start_worker(database=url)
        stream.send(reviews(300))
        stream.wait_until_done()
        wait_until(lambda: worker.metric("fervor_part_blocked", part="inbox"))
        assert worker.get("/healthz")[0] == 200
        code, body = worker.get("/inbox/status")
        assert code == 503 and "database cannot be used" in body
    finally:
        postgresql.start()
    with contextlib.closing(Store(url)) as store:
        assert_whole(store, 300)
    assert not json.loads(worker.get("/inbox/status")[1])["stale"]
    assert "not-for-logs" not in body + worker.log.read_text()


def test_once_a_worker_has_stopped_a_copy_of_its_one_file_has_everything(stream, tmp_path):
    worker = stream.start_worker(database=str(tmp_path / "inbox.db"))
    stream.send(reviews(3))
    wait_until(lambda: json.loads(worker.get("/inbox/status")[1])["last_id"] == 2)
    assert worker.stop() == 0
    with contextlib.closing(Store(shutil.copy(tmp_path / "inbox.db", f"{tmp_path}/copy"))) as copy:
        assert sorted(copy.ids()) == ["0", "1"]


@pytest.mark.slow
def test_workers_that_are_killed_and_frozen_miss_and_double_nothing(stream, store, location):
    first, second = (stream.start_worker(database=location) for _ in range(2))
    for round, worker in enumerate([first, second]):
        stream.send(reviews(3000 * round, 3000 * (round + 1)))
        with frozen([worker]):
            stream.wait_until_done()
    stream.send(reviews(6000, 9000))
    wait_until(lambda: status(store).last_id > 4000)
    first.kill()
    second.kill()
    stream.start_worker(database=location)
    assert_whole(store, 9000)


@pytest.mark.slow
def test_two_workers_with_a_file_each_both_have_everything(stream, tmp_path):
    paths = [str(tmp_path / name) for name in "ab"]
    for path in paths:
        stream.start_worker(database=path)
    stream.send(reviews(900))
    for path in paths:
        assert_whole(Store(path), 900)
