import numpy as np
import pytest

from fervor import Classifier
from fervor.errors import FervorError
from tests.support import rated
from training.corpus import Corpus
from training.evaluation.quality import evaluate, measures


def test_intervals_hold_the_true_figure_about_95_times_in_100():
    rng = np.random.default_rng(0)

    def draw(count):
        chance = rng.beta(0.5, 1.5, count)
        return measures(rng.random(count) < chance, chance**0.5, chance >= 0.4)

    true, samples = draw(500_000), [draw(600)["intervals"] for _ in range(300)]
    for name in true["intervals"]:
        held = np.mean([low <= true[name] <= high for low, high in (s[name] for s in samples)])
        assert 0.9 <= held <= 0.995, name


def test_the_threshold_for_a_precision_gives_just_those_alerts():
    corpus = rated.corpus(1000)
    cut = evaluate(Classifier.load(), corpus, 0.6)[0].very_positive.for_wanted_precision

    def alerts(threshold):
        labels = Classifier.load(very_positive_threshold=threshold).score(corpus.texts).labels
        return corpus.stars[labels == "very_positive"] == 5

    right = alerts(cut.threshold)
    assert (len(right), right.mean()) == pytest.approx((cut.alerts_per_1000, cut.precision))
    assert right.mean() >= 0.6 > alerts(cut.threshold - 0.001).mean()


def test_an_end_without_reviews_is_not_measured():
    corpus = rated.corpus(100)
    evaluation, _ = evaluate(Classifier.load(), corpus.take(corpus.stars > 1))
    assert evaluation.very_negative is None
    assert evaluation.very_positive.reviews == 20


def test_one_class_is_refused():
    with pytest.raises(FervorError, match="one class only"):
        evaluate(Classifier.load(), Corpus.of(["Lovely", "Superb"], [5, 5]))
