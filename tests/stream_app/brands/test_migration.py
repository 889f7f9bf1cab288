"""`format-1.msgpack.gz` has the changelog and the tallies that release 0291b48's worker wrote.

Of each spelling in COUNTS, one review in twenty was very negative. Then Café had twenty more, and
its spike. So had Dune, but that, like Bolt's last reviews, is only in the tallies.
"""

import gzip
from pathlib import Path

import msgspec
import numpy as np
import pytest

from fervor.labels import NEITHER, VERY_NEGATIVE, VERY_POSITIVE
from stream_app.brands import tally
from stream_app.brands.migration import Migration
from stream_app.brands.monitor import Monitor
from stream_app.brands.state import OF_ENDS, unpack
from stream_app.kafka.topics import brand_state_topic, tallies_topic
from tests.support.stream import ANGRY, wait_until
from tests.support.tallies import START, Feed, themed

COUNTS = {
    "Acme": 320,
    "ACME": 320,
    "Bolt": 80,
    "BOLT ": 80,
    "Cafe\u0301": 160,
    "Dune": 180,
    "": 180,
}
STORED = msgspec.msgpack.decode(
    gzip.decompress(Path(__file__).with_name("format-1.msgpack.gz").read_bytes())
)


@pytest.fixture
def migrated():
    """Each partition's monitor, and the spikes that were due."""
    migration = Migration({key: value for _, key, value in STORED["state"]}, 4)
    for partition, start in enumerate(migration.next_offsets):
        own = [value for n, _, value in STORED["tallies"] if n == partition]
        assert all(migration.add(partition, *each) for each in enumerate(own[start:], start))
    pages, rises = zip(*map(migration.result, range(4)), strict=True)
    return [*map(Monitor.of, pages)], [rise for some in rises for rise in some]


def feed_of(monitors, key):
    feed = Feed()
    feed.monitor, feed.sent = monitors[tally.brand_hashes([key])[0] % 4], 2000
    return feed


def test_every_review_of_every_spelling_is_carried_over(migrated):
    counts = {}
    for monitor in migrated[0]:
        for key, brand in monitor.brands.items():
            states, sizes, _ = unpack([brand])
            counts[key] = states["seen"][0, OF_ENDS] + sizes[0]
    assert counts == {"acme": 640, "bolt": 160, "café": 180, "dune": 200, "": 180}


def test_each_number_of_a_state_keeps_its_meaning():
    """The stored brands are in no run, so they would not show a run's fields mixed up."""
    numbers = np.append(np.arange(1.0, 19), [0, 1])  # in the order of that release's cusum.py
    page = {"format": 1, "brands": {"a": (numbers.tobytes(), b"")}, "marks": [[0, 0]]}
    pages, _ = Migration({b"0/0": msgspec.msgpack.encode(page)}, 1).result(0)
    [state] = unpack(Monitor.of(pages).brands.values()).states
    of_brand = [state[name] for name in ("heard", "partitions", "first", "latest")]
    of_history = [state[name][OF_ENDS] for name in ("seen", "weight")]
    of_ends = [state[n][:2] for n in ("extreme", "usual", "ratio", "run", "run_extreme", "began")]
    assert np.hstack([of_brand, of_history, *of_ends]).tolist() == numbers[:18].tolist()
    assert state["in_episode"] == 1 << VERY_POSITIVE


def test_only_the_spike_that_was_not_sent_is_due(migrated):
    assert [(rise.brand, rise.usual) for rise in migrated[1]] == [("Dune", 0.05)]


@pytest.mark.parametrize(("key", "spikes"), [("acme", 1), ("bolt", 1), ("", 1), ("café", 0)])
def test_histories_and_episodes_go_on_where_the_brand_now_lies(migrated, key, spikes):
    rises = feed_of(migrated[0], key).send(np.full(20, VERY_NEGATIVE), brands=key.upper())
    assert [rise.usual for rise in rises] == pytest.approx([0.05] * spikes, abs=0.005)


def test_a_history_without_themes_makes_no_theme_seem_new(migrated):
    codes = np.tile([VERY_NEGATIVE] + [NEITHER] * 19, 50)
    assert feed_of(migrated[0], "acme").send(codes, tags=themed(0, codes, service=1)) == []


def test_the_old_tallies_add_nothing_when_they_are_read_again(migrated):
    for partition, _, value in STORED["tallies"]:
        before = dict((monitor := migrated[0][partition]).brands)
        assert (monitor.add(tally.decode(value)), monitor.brands) == ([], before)


def test_a_worker_takes_over_from_the_release(stream):
    producer, settings = stream.cluster.producer(), stream.settings
    for name, topic in ("state", brand_state_topic(settings)), ("tallies", tallies_topic(settings)):
        for partition, key, value in STORED[name]:
            producer.produce(topic, value, key, partition)
    assert producer.flush(60) == 0
    stream.start_worker()
    stream.send(
        {"text": ANGRY, "brand": brand, "time": START + 2000 + n}
        for n in range(20)
        for brand in ("Café", "acme", "bolt")
    )
    wait_until(lambda: len(stream.read(settings.spikes_topic)) >= 3)
    spikes = stream.read(settings.spikes_topic)
    assert sorted(spike["brand"] for spike in spikes) == ["Dune", "acme", "bolt"]
