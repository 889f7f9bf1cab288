import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics as oracle

from training.evaluation import metrics

REVIEWS = st.lists(st.tuples(st.booleans(), st.integers(0, 20)), min_size=1).map(
    lambda rows: [(True, 10), *rows]
)


@settings(max_examples=50)
@given(REVIEWS)
def test_the_curve_agrees_with_scikit_learn_where_probabilities_tie(reviews):
    truth, twentieths = map(np.array, zip(*reviews, strict=True))
    p = twentieths / 20
    expected = oracle.precision_recall_fscore_support(truth, p >= 0.5, average="binary")[:3]
    point = metrics.curve(truth, p, np.array([0.5]))
    assert np.concatenate([point.precision, point.recall, point.f1]) == pytest.approx(expected)


def test_an_unscored_review_counts_as_probability_zero():
    truth, p = np.array([True, False, True]), np.array([0.9, 0.1, np.nan])
    assert metrics.average_precision(truth, p) == pytest.approx((1 + 2 / 3) / 2)


def test_calibration_error_weighs_each_bins_gap_by_its_size():
    truth, p = np.array([1, 0, 0, 0], bool), np.array([0.05, 0.05, 0.05, 1.0])
    assert metrics.calibration_error(truth, p) == pytest.approx(0.75 * (1 / 3 - 0.05) + 0.25)


def test_the_best_threshold_of_calibrated_scores_is_half_their_best_f1():
    rng = np.random.default_rng(0)
    p = rng.beta(0.5, 1.5, 100_000)
    truth = rng.random(len(p)) < p
    best_f1 = metrics.curve(truth, p).f1.max()
    assert metrics.best_threshold(truth, p) == pytest.approx(best_f1 / 2, abs=0.03)


@pytest.mark.parametrize("wanted", [3, 30, 300])
def test_classes_that_lie_apart_are_cut_between_them(wanted):
    rng = np.random.default_rng(0)
    p = np.concatenate([rng.uniform(0.9, 1, wanted), rng.uniform(0, 0.1, 4 * wanted)])
    assert 0.2 < metrics.best_threshold(p > 0.5, p) < 0.8
