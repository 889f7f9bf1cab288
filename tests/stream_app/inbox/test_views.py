import random
from collections import Counter
from datetime import UTC, datetime

from stream_app.inbox import searching, views
from stream_app.inbox.views import Count, View
from tests.support.inbox import alert, spike

START = 1_700_000_000


def iso(seconds):
    return datetime.fromtimestamp(seconds, UTC).isoformat()


def test_urgent_alerts_come_first_and_then_the_most_severe_or_the_latest(store):
    store.add(
        alert("glad", label="very_positive", probability=0.99, time="2025-03-05T00:00:00Z"),
        alert("worst", probability=0.95, time="2025-03-03T00:00:00Z"),
        alert("calm", label="neither", urgent=("safety",), time="2025-01-01T00:00:00Z"),
        alert("bad", probability=0.6, time="2025-03-04T00:00:00Z"),
        spike("spike"),
    )
    assert store.ids() == ["calm", "spike", "worst", "bad", "glad"]
    assert store.ids(sort="time") == ["calm", "glad", "bad", "worst", "spike"]


def test_any_filters_give_each_match_once_through_all_pages_and_count_them(store, monkeypatch):
    monkeypatch.setattr(searching, "FIRST_RANGE", 5)
    pick = random.Random(0).choice
    alerts = [
        alert(
            number,
            pick(["The parcel was lost.", "A refund, at last.", "Lost my refund!"]),
            pick(["very_negative", "very_positive"]),
            pick([0.6, 0.7, 0.123456789]),
            brand=pick(["Shop 1", "Shop 10", None]),
            time=iso(START + pick(range(4))),
            language=pick(["en", "de"]),
            themes=pick([(), ("billing",), ("delivery", "billing")]),
            urgent=pick([(), (), ("fraud",), ("legal",)]),
        )
        for number in range(300)
    ]
    store.add(*alerts)
    handled = store.mark(*alerts[::3])
    holds = {
        "status": lambda a, v: v == "all" or (a.alert_id in handled) == (v == "handled"),
        "sort": lambda a, v: True,
        "search": lambda a, v: all(word in a.review.text.lower() for word in v.split()),
        "brand": lambda a, v: (a.review.brand or "") == v,
        "label": lambda a, v: a.label == v,
        "theme": lambda a, v: v in a.themes,
        "urgent": lambda a, v: v in a.urgent or (v == "any" and a.urgent),
        "language": lambda a, v: a.language == v,
        "probability": lambda a, v: a.probability >= v,
        "since": lambda a, v: a.review.time >= iso(v),
        "before": lambda a, v: a.review.time < iso(v),
    }
    choices = {
        "search": ["refund", "lost refund"],
        "brand": ["Shop 1", ""],
        "label": ["very_negative", "very_positive"],
        "theme": ["billing", "delivery"],
        "urgent": ["any", "fraud"],
        "language": ["de"],
        "probability": [0.6, 0.7],
        "since": [START + 1],
        "before": [START + 3],
    }
    for _ in range(60):
        filters = {name: pick(values) for name, values in choices.items() if pick(range(4)) == 0}
        filters |= {"status": pick(["open", "handled", "all"]), "sort": pick(["severity", "time"])}
        wanted = [a for a in alerts if all(holds[n](a, value) for n, value in filters.items())]
        assert sorted(store.ids(most=17, **filters)) == sorted(a.review.id for a in wanted), filters
        assert set(store.read(views.alert_ids, View(**filters))) == {a.alert_id for a in wanted}
        counts = Counter(
            name for a in wanted for name in ["all", a.label, *["urgent"] * bool(a.urgent)]
        )
        found = store.read(views.counts, View(**filters))
        assert found == {name: Count(counts[name]) for name in found}


def test_a_brand_is_matched_whole_in_any_of_its_spellings(store):
    names = ["Café 1", "CAFE\u0301 1 ", "Café 10", "a\0b"]
    store.add(*(alert(number, brand=name) for number, name in enumerate(names)))
    assert store.ids(brand="café 1") == ["1", "0"]
    assert store.ids(brand="a\0b") == ["3"]


def test_a_search_ignores_case_accents_and_endings_and_has_no_syntax(store):
    store.add(
        alert("a", "Never REFUNDED.Terrible/awful", title="Pésimo", brand="Quillpay"),
        alert("order-77", "It is not schön, don’t buy. Ужасно\0"),
    )
    for search in "refunds", "terrible AWFUL", "pesimo", "quillpay", '"never*', "never:":
        assert store.ids(search=search) == ["a"], search
    for search in "NOT", "schon", "don't", "ужасно", "order-77":
        assert store.ids(search=search) == ["order-77"], search
    for search in "never OR not", "%", '"', "fund", "\0":
        assert store.ids(search=search) == [], search


def test_a_count_that_stopped_early_says_so(store, monkeypatch):
    monkeypatch.setattr(views, "MOST_COUNTED", 5)
    store.add(*map(alert, range(9)), alert("glad", label="very_positive"), spike(1))
    counts = store.read(views.counts, View())
    assert counts["very_negative"] == Count(5, or_more=True)
    assert counts["all"] == Count(7, or_more=True)
    assert counts["very_positive"] == counts["spike"] == Count(1)


def test_the_stars_contradict_the_text_only_when_the_model_is_sure(store):
    store.add(*(alert(p, probability=p, rating=5, rating_contradicts=True) for p in (0.54, 0.95)))
    assert [item.contradicted for item in store.items()] == [True, False]
