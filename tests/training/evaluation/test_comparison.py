from dataclasses import replace

import numpy as np
import pytest

from fervor import Classifier, storage
from tests.support import rated
from training.evaluation.comparison import compare
from training.evaluation.quality import evaluate


@pytest.fixture(scope="module")
def models():
    model = storage.load()[0].first
    return Classifier(model), Classifier(replace(model, thresholds=(0.7, 0.7)))


def test_the_figures_are_those_of_each_model_alone(models):
    corpus = rated.corpus(300)
    ours, theirs = (evaluate(model, corpus)[0].very_positive for model in models)
    for name, found in compare(*models, corpus).very_positive.items():
        expected = getattr(ours, name), getattr(theirs, name)
        assert (found.model, found.against) == pytest.approx(expected)


def test_the_interval_is_as_wide_as_the_difference_varies_among_samples(models):
    found = [compare(*models, rated.corpus(300, seed)).very_negative["f1"] for seed in range(80)]
    errors = [(each.interval[1] - each.difference) / 1.96 for each in found]
    assert np.mean(errors) == pytest.approx(np.std([each.difference for each in found]), rel=0.4)


def test_a_model_against_itself_differs_by_exactly_nothing(models):
    found = compare(models[0], models[0], rated.corpus(100)).very_negative
    assert {each.interval for each in found.values()} == {(0, 0)}
