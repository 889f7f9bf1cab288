import itertools

import numpy as np
import pytest

from fervor.labels import NEITHER, UNSCORED, VERY_NEGATIVE, VERY_POSITIVE
from tests.support.tallies import HOUR, NOW, START, Feed, delays, labels, with_themes

STEADY, ANGER = (400, 0.1), (60, 0.9)


def ends(rises):
    return [rise.signal for rise in rises]


@pytest.fixture
def feed():
    """A brand with 400 hourly reviews, a tenth of them very negative."""
    feed = Feed()
    assert feed.send(labels(0, STEADY)) == []
    return feed


@pytest.mark.parametrize("share", [0.03, 0.1, 0.2, 0.4])
@pytest.mark.parametrize("reviews_a_brand", [200_000, 500])
def test_at_most_two_false_spikes_in_100_000_steady_reviews(share, reviews_a_brand):
    numbers = np.arange(200_000)
    brands = [str(n) for n in numbers // reviews_a_brand]
    codes = labels(1, (len(numbers), share))
    times, tags = START + 30.0 * numbers, with_themes(2, codes)
    assert len(Feed().send(codes, times=times, brands=brands, tags=tags, batch=20_000)) <= 4


@pytest.mark.parametrize("history", [200, 1000])
def test_a_jump_from_10_to_50_percent_is_caught_within_50_reviews(history):
    assert np.mean(delays(history, runs=400) <= 50) >= 0.95


def test_a_spike_has_the_counts_of_its_run_and_the_share_from_before_it():
    usual = np.tile([VERY_NEGATIVE] + [NEITHER] * 19, 10)
    [rise] = Feed().send(np.append(usual, [VERY_NEGATIVE] * 30))
    assert (rise.brand, rise.usual, rise.began) == ("Acme", 0.05, START + 200 * HOUR)
    assert rise.reviews == rise.extreme == len(rise.run) < 12


def test_praise_is_a_spike_too(feed):
    assert ends(feed.send(labels(1, (60, 0, 0.95)))) == [VERY_POSITIVE]


def test_a_new_brand_needs_history():
    assert Feed().send(labels(0, (30, 0.05), (300, 1.0))[:99]) == []
    assert Feed().send(labels(0, (500, 1.0))) == []


def test_one_brands_trouble_is_not_anothers(feed):
    codes = np.stack([labels(1, (200, 0.9)), labels(2, (200, 0.1))], axis=1).ravel()
    assert feed.send(codes, brands=["Always angry", "Acme"] * 200) == []


@pytest.mark.parametrize("batch", [1, 37, 5000])
def test_each_episode_is_one_spike_however_it_is_batched(batch):
    rises = Feed().send(labels(4, STEADY, (280, 0.6), STEADY, (100, 0.6), STEADY), batch=batch)
    assert ends(rises) == [VERY_NEGATIVE] * 2
    assert [rise.run["offset"][-1] // 100 for rise in rises] == [4, 10]


def test_the_end_of_a_long_episode_is_no_spike_of_praise(feed):
    codes = labels(1, (5000, 0.95), (1000, 0.1))
    rises = feed.send(codes, times=START + 400 * HOUR + np.arange(len(codes)), batch=500)
    assert ends(rises) == [VERY_NEGATIVE]


def test_a_lasting_change_becomes_the_usual_share(feed):
    first, second = feed.send(labels(1, (1500, 0.4), (80, 1.0)))
    assert (first.usual, second.usual) == pytest.approx((0.1, 0.4), abs=0.06)


def test_a_busy_brands_slow_slide_is_caught():
    codes = labels(1, (20_000, 0.1), *[(1000, share) for share in np.linspace(0.1, 0.5, 20)])
    rises = Feed().send(codes, times=START + 4.0 * np.arange(len(codes)), batch=2000)
    assert rises and rises[0].run["offset"][-1] > 20_000


def test_reviews_with_no_id_or_brand_and_all_of_one_time_are_monitored():
    codes = labels(0, STEADY, ANGER)
    [rise] = Feed().send(codes, times=START, brands=None, ids=[None] * len(codes))
    assert rise.brand == ""


def test_unscored_reviews_do_not_dilute_a_spike(feed):
    assert ends(feed.send(np.tile([VERY_NEGATIVE] + [UNSCORED] * 9, 20))) == [VERY_NEGATIVE]


def test_a_review_sent_again_under_its_id_counts_once(feed):
    assert feed.send(np.full(200, VERY_NEGATIVE), ids=["same"] * 200, batch=7) == []


def test_replayed_tallies_change_nothing():
    feed = Feed()
    assert len(feed.send(labels(0, STEADY, ANGER, STEADY), times=START)) == 1
    before = dict(feed.monitor.brands)
    assert [rise for tally in feed.tallies for rise in feed.monitor.add(tally)] == []
    assert feed.monitor.brands == before


@pytest.mark.parametrize("time", [0.0, -2e9, 2.5e11, NOW + 48 * HOUR])
def test_absurd_dates_raise_no_spike_and_hide_none(feed, time):
    assert feed.send(np.full(300, VERY_NEGATIVE), times=time) == []
    assert ends(feed.send(labels(1, ANGER))) == [VERY_NEGATIVE]


def test_reviews_from_before_a_brands_history_raise_no_spike_and_hide_none(feed):
    assert feed.send(np.full(300, VERY_NEGATIVE), times=START - 1000 * HOUR) == []
    assert feed.monitor.too_late == 300
    assert ends(feed.send(labels(1, ANGER))) == [VERY_NEGATIVE]


def test_an_old_burst_is_no_news(feed):
    assert feed.send(np.full(30, VERY_NEGATIVE), times=START + 200 * HOUR) == []


def test_angry_reviews_that_were_held_back_count_at_their_own_times(feed):
    assert feed.send(np.full(20, VERY_NEGATIVE), times=START + HOUR * np.arange(0, 400, 20)) == []


def test_a_spike_that_comes_a_little_late_is_raised(feed):
    assert ends(feed.send(np.full(30, VERY_NEGATIVE), times=START + 380 * HOUR)) == [VERY_NEGATIVE]


def read_in_turns(codes, partitions, shared, turn, first):
    """After `shared` reviews in order, the partitions take turns of `turn` hours' reviews."""
    numbers = np.arange(len(codes))
    turns = np.where(numbers < shared, numbers - shared, (numbers - shared) // turn)
    order = np.lexsort((numbers, (partitions - first) % 4, turns))
    times = START + HOUR * numbers[order]
    return Feed().send(codes[order], times=times, partitions=partitions[order], batch=25)


@pytest.mark.parametrize("by_label", [False, True])
@pytest.mark.parametrize("share", [0.05, 0.2, 0.4])
def test_partitions_at_different_speeds_raise_no_spike(share, by_label):
    codes = labels(249, (1400, share))
    partitions = codes if by_label else np.arange(len(codes)) % 4
    for reading in itertools.product([0, 400], [30, 200, 1000], range(3)):
        assert read_in_turns(codes, partitions, *reading) == [], reading


@pytest.mark.parametrize("by_label", [False, True])
@pytest.mark.parametrize("turn", [30, 200])
@pytest.mark.parametrize("first", [0, 1])
def test_partitions_at_different_speeds_give_a_real_spike_once(by_label, turn, first):
    codes = labels(5, STEADY, (100, 0.7), (50, 0.1))
    partitions = codes if by_label else np.arange(len(codes)) % 4
    assert ends(read_in_turns(codes, partitions, 400, turn, first)) == [VERY_NEGATIVE]
