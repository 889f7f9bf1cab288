import numpy as np
import pytest

from fervor.labels import VERY_NEGATIVE, VERY_POSITIVE, tag_mask
from stream_app.brands.spike import describe
from tests.support.tallies import START, Feed, labels, theme_delays, with_themes


def send(feed, seed, count, share, batch=50, also=0, **themes):
    """Reviews a minute apart. `also` is a mask that each complaint about `account` has too."""
    codes = labels(seed, (count, share))
    tags = with_themes(seed + 1000, codes, **themes)
    tags[tags & tag_mask(["account"]) > 0] |= also
    times = START + 60.0 * (feed.sent + np.arange(count))
    partitions = (feed.sent + np.arange(count)) // 70 % 8  # as a producer with no key fills them
    rises = feed.send(codes, times=times, partitions=partitions, tags=tags, batch=batch)
    return [describe(rise, {}) for rise in rises]


@pytest.fixture
def feed():
    """A fifth of its reviews are very negative, and 3% are complaints about `account`."""
    feed = Feed()
    assert send(feed, 0, 1500, 0.2) == []
    return feed


@pytest.mark.parametrize("batch", [7, 2000])
def test_a_theme_that_triples_is_one_spike_though_the_very_negative_share_holds(feed, batch):
    [spike] = send(feed, 4, 2000, 0.2, batch, account=0.45)
    assert (spike.theme, spike.themes, spike.label) == ("account", ("account",), "very_negative")
    assert spike.usual_share == pytest.approx(0.03, abs=0.01)
    assert spike.share > 2 * spike.usual_share


def test_a_tripling_from_5_percent_is_mostly_caught_within_300_reviews():
    assert np.mean(theme_delays(1000, runs=60, usual=0.05) <= 300) >= 0.8


@pytest.mark.parametrize("seed", range(1, 9))
def test_an_outage_is_one_spike_that_names_its_theme(feed, seed):
    [spike] = send(feed, seed, 300, 0.7, account=0.9)
    assert (spike.theme, spike.themes[0]) == (None, "account")


def test_two_themes_of_the_same_reviews_are_one_spike(feed):
    [spike] = send(feed, 1, 1000, 0.2, also=tag_mask(["software"]), account=0.7)
    assert set(spike.themes[:2]) == {"account", "software"}


def test_a_themes_episode_hides_no_other_trouble_and_ends(feed):
    spikes = send(feed, 1, 400, 0.2, account=0.6)
    spikes += send(feed, 2, 800, 0.2, account=0.5, delivery=1.0)
    spikes += send(feed, 3, 1500, 0.2)
    spikes += send(feed, 4, 400, 0.2, account=0.6)
    spikes += send(feed, 5, 50, 0.9, account=0.6)
    assert [spike.theme for spike in spikes] == ["account", "delivery", "account", None]


def test_praise_of_a_theme_is_no_complaint_and_is_named_in_its_own_spike(feed):
    times = START + 60.0 * (feed.sent + np.arange(200))
    [rise] = feed.send(np.full(200, VERY_POSITIVE), times=times, tags=tag_mask(["price"]))
    spike = describe(rise, {})
    assert (spike.label, spike.theme, spike.themes) == ("very_positive", None, ("price",))


def test_a_model_without_themes_names_none():
    [rise] = Feed().send(labels(0, (300, 0.1), (30, 1.0)))
    assert (rise.signal, describe(rise, {}).themes) == (VERY_NEGATIVE, ())
