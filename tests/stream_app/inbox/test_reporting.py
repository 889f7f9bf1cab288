import numpy as np

from fervor.labels import tag_mask
from stream_app.inbox import counting, reporting
from tests.support.inbox import alert
from tests.support.tallies import START, Feed, labels

DAY = counting.DAY


def fill(store):
    """Acme's complaints about billing rise in the last three of twenty weeks. Tiny is steady."""
    feed, codes = Feed(), labels(0, (3400, 0.1), (600, 0.3))
    late = (np.arange(4000) >= 3400) & (codes == 0)
    times = START + np.linspace(0, 140 * DAY, 4000)
    feed.send(codes, times=times, tags=late * tag_mask(["billing"]), batch=4000)
    feed.send(codes[:100], times=times[::40], brands="Tiny", batch=100)
    store.write(counting.add, [(0, tally) for tally in feed.tallies])
    store.add(
        alert(1, "Charged <b>twice</b>.", time="2024-03-30T00:00:00Z", themes=("billing",)),
        alert(2, "Billed long ago.", time="2023-11-20T00:00:00Z", themes=("billing",)),
        alert(3, "It caught fire.", "neither", urgent=("safety",)),
    )


def test_the_report_has_the_change_its_reviews_and_the_urgent_ones(store):
    fill(store)
    page = store.read(reporting.report)
    assert "Charged &lt;b&gt;twice" in page and "It caught fire." in page and "Tiny" in page
    assert "Billed long ago." not in page


def test_with_too_many_counts_it_says_what_it_leaves_out(store, monkeypatch):
    assert "<html" in store.read(reporting.report)
    fill(store)
    monkeypatch.setattr(reporting, "MOST_ROWS", 150)
    page = store.read(reporting.report)
    assert "largest 1 of 2 brands" in page and "Tiny" not in page
