import numpy as np

from fervor.labels import tag_mask
from stream_app.inbox import counting, trends
from stream_app.inbox.tables import days
from tests.support.inbox import spike
from tests.support.tallies import Feed

DAY = counting.DAY
START = 20_140 * DAY  # 2025-02-21


def count(store, feed):
    store.write(counting.add, [(0, tally) for tally in feed.tallies])


def totals(store):
    return store.read(
        lambda c: [
            tuple(row)
            for row in c.execute(
                days.select()
                .with_only_columns(days.c.day, *trends.COUNTS, days.c.themes)
                .order_by(days.c.day)
            )
        ]
    )


def test_reviews_are_counted_by_their_own_day_label_and_theme(store):
    feed, billing = Feed(), tag_mask(["billing", "fraud"])
    times = START + np.array([0, 1, DAY - 1, DAY, DAY])
    feed.send(np.array([0, 0, 1, 2, 3]), times=times, tags=np.array([billing, 0, billing, 0, 0]))
    count(store, feed)
    feed.send(np.array([0]), times=START, brands="ACME ", tags=billing)
    count(store, feed)
    themes = {"very_negative": {"billing": 2}, "very_positive": {"billing": 1}}
    assert totals(store) == [(20_140, 3, 1, 0, themes), (20_141, 0, 0, 1, {})]


def test_rows_that_repeat_after_a_crash_count_once_however_many_they_are(store):
    feed, many = Feed(), 2 * counting.KEYS_KEPT
    feed.send(np.zeros(many, int), times=START, partitions=np.arange(many) % 3, batch=1500)
    feed.tallies *= 2
    for _ in range(2):
        count(store, feed)
    assert totals(store) == [(20_140, many, 0, 0, {})]


def test_a_review_that_is_sent_again_counts_once(store):
    feed = Feed()
    for ids in ["a", "b"], ["b", "c"]:
        feed.send(np.zeros(2, int), times=START, ids=ids)
        count(store, feed)
    assert totals(store) == [(20_140, 3, 0, 0, {})]


def test_brands_share_their_periods_can_be_sorted_and_none_vanishes_unannounced(store):
    feed = Feed()
    brands = ["Busy", "Busy", "Busy", "Acme", "Glad", "Gone"]
    times = START + DAY * np.array([0, 1, 59, 59, 59, -500])
    feed.send(np.array([0, 2, 1, 2, 1, 0]), times=times, brands=brands)
    count(store, feed)
    store.add(spike(1, brand="ACME"))

    def names(**choice):
        return [t.brand for t in store.read(trends.overview, trends.Choice(60, **choice)).shown]

    assert names()[:2] == ["Acme", "Busy"]
    assert names(order="very_positive") == ["Glad", "Busy", "Acme"]
    assert names(order="name", name="a") == ["Acme", "Glad"]
    found = store.read(trends.overview, trends.Choice(60, "reviews", most=1))
    assert (found.start, found.period_days, found.brands, found.quiet) == (START, 2, 3, 1)
    assert found.shown[0].periods == [[1, 0, 1], *[[0, 0, 0]] * 28, [0, 1, 0]]
