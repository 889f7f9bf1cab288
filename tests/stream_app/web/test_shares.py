import msgspec
import numpy as np

from stream_app.messages.shapes import Spike
from stream_app.web import shares
from tests.support.notices import spike
from tests.support.tallies import HOUR, START, Feed


def shares_of(feed):
    kept = shares.Shares()
    kept.keep([b"no tally", *map(msgspec.msgpack.encode, feed.tallies)])
    return kept


def test_a_chart_counts_each_scored_review_once_in_its_own_period():
    feed = Feed()
    feed.send(np.array([0, 0, 2, 1, 1, 1, 3]))
    feed.tallies *= 2
    [chart] = shares_of(feed).overview("", []).charts
    assert (chart.start, chart.stop) == (START, START + 5 * HOUR)
    assert chart.periods == [[2, 0, 1], [0, 3, 0]]


def test_brands_with_a_spike_come_before_the_busiest_and_can_be_searched():
    feed = Feed()
    feed.send(np.zeros(6, int), brands=["Quiet", "Busy", "Busy", "Busy", "Acme", "Acme"])
    spikes = [msgspec.json.decode(spike(1, brand="Quiet").value, type=Spike)]
    charts = shares_of(feed).overview("", spikes).charts
    assert [(c.brand, len(c.spikes)) for c in charts] == [("Quiet", 1), ("Busy", 0), ("Acme", 0)]
    assert shares_of(feed).overview("acm", spikes).names == ["Acme"]


def test_only_the_latest_reviews_are_kept(monkeypatch):
    monkeypatch.setattr(shares, "KEPT", 10)
    feed = Feed()
    feed.send(np.zeros(30, int), brands=[f"Brand {n}" for n in range(30)])
    assert shares_of(feed).overview("", []).names == [f"Brand {n}" for n in range(20, 30)]
