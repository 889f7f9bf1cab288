import json
from itertools import chain

import msgspec
import numpy as np
import pytest

from fervor import Classifier, storage
from fervor.review import Review
from stream_app.messages.decode import Decoder
from stream_app.messages.shapes import Alert, alert_id
from stream_app.metrics import REGISTRY
from stream_app.scoring import metrics
from stream_app.scoring.batch import MessageBatch, score_batch
from stream_app.scoring.records import records, shorten
from stream_app.settings import Settings
from tests.support.models import with_keyword_themes
from tests.support.stream import ANGRY, GLAD, MILD

FIRE = "There was a small fire in it."
SETTINGS = Settings(group="staging")


@pytest.fixture(scope="module")
def outcome():
    keywords = {"safety": "fire", "delivery": "parcel"}
    model = Classifier(with_keyword_themes(storage.load()[0].first, keywords))
    texts = [f"{ANGRY} {FIRE}", f"{GLAD} {FIRE}", f"{ANGRY} What a parcel.", MILD]
    values = [json.dumps({"id": n, "text": text}).encode() for n, text in enumerate(texts)]
    batch = MessageBatch("reviews", values, np.zeros((len(values), 3), np.int64))
    return score_batch(batch, Decoder(SETTINGS), model)


def test_an_urgent_review_raises_an_alert_whatever_its_label(outcome):
    sent = {}
    for record in chain(*records(SETTINGS, outcome)):
        sent.setdefault(record.topic, []).append(json.loads(record.value))
    assert sent.keys() == {"alerts.urgent", "alerts.very-negative"}
    (angry, calm), (same, late) = sent["alerts.urgent"], sent["alerts.very-negative"]
    assert angry == same
    assert (calm["label"], calm["urgent"]) == ("neither", ["safety"])
    assert angry["urgent_sentence"]["text"].endswith(FIRE)
    assert (late["themes"], late["urgent"], late["urgent_sentence"]) == (["delivery"], [], None)
    assert late["group"] == "staging"


def test_an_alert_holds_what_the_library_gives():
    model, nasty = Classifier.load(), 'Naïve "😀" \\\n\0 SOOO not good. '
    reviews = [
        Review(nasty + ANGRY, "1", brand='"Ä"', rating=5.0, url="u"),
        Review("Wunderbar, das beste Hotel! Ich bin begeistert.", time="2025-03-04T05:06:07Z"),
        Review("It came.", title=ANGRY, brand=""),
    ]
    places = np.array([[0, 0, -1], [1, 2**40, 2**62], [7, 5, 1_700_000_000_000]])
    batch = MessageBatch("reviews", list(map(msgspec.json.encode, reviews)), places)
    made = records(SETTINGS, score_batch(batch, Decoder(SETTINGS), model))
    expected = set()
    for row, review in enumerate(reviews):
        scores = model.score([review.text], [review.title], explain=True)
        (label,), (why,), source = scores.labels, scores.explanations([0]), batch.source(row)
        alert = Alert(
            *(alert_id(review, label, source), label, scores.probability(label).item(), review),
            *(why.evidence, why.features, model.version, source, row == 0),
            group="staging",
            language=scores.languages[0],
            themes=scores.themes[0],
        )
        expected.add((None if row == 1 else review.brand.encode(), msgspec.json.encode(alert)))
    assert {(record.key, record.value) for record in chain(*made)} == expected


def test_a_shortened_alert_points_at_no_text_that_it_has_lost(outcome):
    alert = json.loads(shorten(SETTINGS, next(chain(*records(SETTINGS, outcome)))).value)
    assert (alert["truncated"], alert["urgent"], alert["urgent_sentence"]) == (
        True,
        ["safety"],
        None,
    )


def test_themes_and_urgent_kinds_are_counted(outcome):
    def counts():
        return np.array(
            [
                REGISTRY.get_sample_value("fervor_urgent_reviews_total", {"kind": "safety"}),
                REGISTRY.get_sample_value("fervor_theme_reviews_total", {"theme": "delivery"}),
                REGISTRY.get_sample_value("fervor_theme_reviews_total", {"theme": "price"}),
            ]
        )

    before = counts()
    metrics.record(outcome, 0)
    assert (counts() - before).tolist() == [2, 1, 0]
