import msgspec
import numpy as np
import pytest

from fervor.errors import FervorError
from fervor.labels import NEITHER, VERY_NEGATIVE
from fervor.review import Review
from stream_app.brands import monitor, tally
from stream_app.brands.monitor import Monitor
from stream_app.brands.state import decode_page
from tests.support.tallies import HOUR, NOW, START, Feed, labels


def test_pages_of_different_ages_and_a_replay_give_the_same_state():
    feed, brands = Feed(), [f"Brand {n % 20}" for n in range(8000)]
    feed.send(labels(0, (8000, 0.1)), times=START, brands=brands, batch=500)
    pages = feed.monitor.save(0)
    feed.send(labels(1, (8000, 0.1)), times=START, brands=brands, batch=500)
    pages[::2] = feed.monitor.save(0)[::2]

    successor = Monitor.of([decode_page(msgspec.msgpack.encode(page)) for page in pages])
    for each in feed.tallies:
        successor.add(each)
    assert successor.brands == feed.monitor.brands


def test_a_later_format_is_refused():
    with pytest.raises(FervorError, match="state has format 3"):
        decode_page(msgspec.msgpack.encode({"format": 3}))
    with pytest.raises(FervorError, match="tally has format 3"):
        tally.decode(msgspec.msgpack.encode(tally.Tally(NOW, [], [], b"", b"", format=3)))


def test_a_tally_whose_parts_disagree_is_no_tally():
    with pytest.raises(msgspec.DecodeError):
        tally.decode(msgspec.msgpack.encode(tally.Tally(NOW, ["Acme"], [2], bytes(29), bytes(8))))


def tallies_of(reviews, offsets, stamp, partitions=1):
    gathered, count = tally.Tallies(partitions), len(reviews)
    places = np.stack(np.broadcast_arrays(0, offsets, stamp), axis=1)
    gathered.add(
        reviews,
        places,
        np.full(count, START),
        np.zeros(count, np.uint8),
        np.zeros(count, np.uint16),
    )
    return gathered.drain(NOW)


def test_a_review_topic_that_was_made_anew_is_counted_from_its_start():
    watcher = Monitor()
    for id, offset, stamp in ("a", 900, 1), ("b", 0, 2), ("c", 1, 2), ("replay", 1, 2):
        [sent] = tallies_of([Review("", id)], [offset], stamp)
        watcher.add(tally.decode(sent[0]))
    assert np.frombuffer(watcher.brands[""][1], tally.ROW)["offset"].tolist() == [900, 0, 1]


def test_tallies_fit_a_message_keep_offsets_rising_and_keep_a_brand_in_one_partition():
    reviews = [Review("", brand="💥" * 250 + str(n % 3000)) for n in range(60_000)]
    rounds = tallies_of(reviews, np.arange(len(reviews)), 1, partitions=2)
    assert max(len(value) for sent in rounds for value in sent.values()) < 1_000_000
    own = [[tally.decode(sent[n]) for sent in rounds if n in sent] for n in range(2)]
    offsets = [np.concatenate([np.sort(t.rows["offset"]) for t in tallies]) for tallies in own]
    assert all((np.diff(each) > 0).all() for each in offsets)
    assert sum(map(len, offsets)) == len(reviews)
    assert sum(len({brand for t in tallies for brand in t.brands}) for tallies in own) == 3000


def test_a_flood_of_one_off_brands_fits_the_limits_and_ousts_no_established_brand():
    feed = Feed()
    feed.send(labels(0, (300, 0.1)))
    for first in range(0, 200_000, 20_000):
        brands = [f"Brand {n}" for n in range(first, first + 20_000)]
        feed.send(np.full(20_000, NEITHER), times=START, brands=brands, batch=20_000)
        feed.tallies.clear()
        assert len(feed.monitor.brands) <= monitor.MAX_BRANDS
    assert len(feed.send(labels(1, (60, 0.9)), times=START + 300 * HOUR)) == 1


def test_many_busy_brands_get_shorter_windows_and_keep_their_history():
    feed, brands = Feed(), [f"Brand {n % 3000}" for n in range(450_000)]
    codes = np.where(np.arange(450_000) // 3000 % 10, NEITHER, VERY_NEGATIVE)
    feed.send(codes, times=START, brands=brands, batch=15_000)
    rows = sum(len(window) for _, window in feed.monitor.brands.values()) / tally.ROW.itemsize
    assert rows <= monitor.MAX_ROWS
    assert max(len(msgspec.msgpack.encode(page)) for page in feed.monitor.save(0)) < 500_000
    [rise] = feed.send(np.full(20, VERY_NEGATIVE), times=START, brands="Brand 7")
    assert rise.usual == pytest.approx(0.1)
