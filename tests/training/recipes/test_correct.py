import random
from dataclasses import replace

import numpy as np
import pytest

from fervor import Classifier, storage
from fervor.bundle import Bundle
from fervor.labels import NEITHER, VERY_NEGATIVE, VERY_POSITIVE
from tests.support import rated
from tests.support.models import with_keyword_themes
from training.evaluation.metrics import decisions
from training.features import extract
from training.recipes import correct
from training.recipes.generalise import generalise

# A trade whose customers exaggerate: their two stars sound like other people's one.
DRAMATIC = rated.ENGLISH | {
    2: ["the packaging is horrible", "the colour is terrible", "an awful instruction leaflet"]
}


@pytest.fixture(scope="module")
def start():
    return Bundle.of(storage.load()[0].first)


@pytest.fixture(scope="module")
def verdicts(start):
    """On 300 very negative alerts, by their stars."""
    reviews = rated.corpus(1500, language=DRAMATIC)
    alerts = reviews.take(Classifier(start).score(reviews.texts).codes == VERY_NEGATIVE)
    labels = np.where(alerts.stars == 1, VERY_NEGATIVE, NEITHER).tolist()
    # Stock phrases repeat, but a real review also has words that few others have.
    rng, rare = random.Random(0), start.first.extractor.vocabulary.words[5000:15000]
    texts = [
        f"{text} We have the {' and the '.join(rng.sample(rare, 3))}." for text in alerts.texts
    ]
    return dict(zip(texts[:300], labels, strict=False))


def on_unseen(bundle, language):
    unseen = rated.corpus(1000, seed=1, language=language)
    return decisions(unseen.ends[:, 0], Classifier(bundle).score(unseen.texts).codes == 0)


def test_verdicts_on_alerts_hold_and_raise_f1_on_unseen_reviews(start, verdicts):
    new = correct.train(verdicts, start, seed=0)
    assert np.mean(Classifier(new).score(list(verdicts)).codes == list(verdicts.values())) > 0.9
    before, after = on_unseen(start, DRAMATIC), on_unseen(new, DRAMATIC)
    assert after.f1 > before.f1 + 0.02
    assert after.recall > 0.75 * before.recall

    again = on_unseen(correct.train(verdicts, new, seed=0), DRAMATIC)
    assert again == pytest.approx(after, abs=0.02)


def test_corrections_with_few_confirmations_do_not_sink_recall(start, verdicts):
    wrong = {text: label for text, label in verdicts.items() if label == NEITHER}
    right = [verdict for verdict in verdicts.items() if verdict[1] != NEITHER]
    new = correct.train(wrong | dict(right[:15]), start, seed=0)
    assert on_unseen(new, rated.ENGLISH).recall > on_unseen(start, rated.ENGLISH).recall - 0.1


def test_an_output_that_hardly_varies_among_alerts_does_not_swing_other_reviews(start, verdicts):
    model, right = start.first, np.array(list(verdicts.values())) == VERY_NEGATIVE
    alerts = extract(model.extractor, list(verdicts))
    praise = extract(model.extractor, ["Great service and friendly staff. Highly recommended!"])
    alerts.network[:, praise.network.argmax()] = right / 1000
    new = generalise(model, VERY_NEGATIVE, alerts, right, seed=0)
    assert new.thresholds != model.thresholds
    assert praise.logits(new.last_layer) == pytest.approx(praise.logits(model.last_layer), abs=8)


def test_a_correction_needs_no_known_opinion_and_leaves_that_rule_and_the_themes(start):
    model = with_keyword_themes(start.first, {"delivery": "parcel"})
    model = replace(model, opinions=np.zeros(model.extractor.ngram_columns, bool))
    verdicts = {
        "The parcel held a brick in place of the camera.": VERY_NEGATIVE,
        "My grandmother wore it to the wedding.": VERY_POSITIVE,
    }
    new = Classifier(correct.train(verdicts, Bundle.of(model), seed=0))
    scores = new.score([*verdicts, "Terrible, the worst ever."])
    assert scores.codes.tolist() == [VERY_NEGATIVE, VERY_POSITIVE, NEITHER]
    assert scores.themes[0] == ("delivery",)
