"""What the verdicts on one end's alerts say of other reviews.

Alerts are chosen by their text and not by their truth, so a regression on them is unbiased. But
it sees no review that was missed, and moderators may skip the alerts that are right. So it stays
close to the old model, and its threshold must keep most of the alerts that were right.
"""

from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit, logit

from fervor.bundle import LastLayer, Model
from training.evaluation.metrics import END_NAMES
from training.features import FeatureRows
from training.progress import say
from training.recipes.refit_features import with_end
from training.scaling import side_by_side

FEWEST_ALERTS, FEWEST_OF_EACH = 12, 3  # confirmed, and wrong
LEAST_CONFIRMED = 0.15  # of the alerts; fewer means that mostly the wrong ones got a verdict
# Standard deviations of the prior on each change, in log-odds: of all of a text's n-grams, of all
# of the network's outputs, of the slope on the old log-odds, and of the bias.
NGRAMS, NETWORK, SLOPE, BIAS = 1, 0.3, 0.2, 2
MOST_LOST = 0.1  # of the right alerts
LEAST_RECALL = 0.5  # that is assumed, as alerts cannot show it
FOLDS = 5


def generalise(model: Model, end: int, alerts: FeatureRows, right: np.ndarray, seed: int) -> Model:
    """`right` says which of the alerts were confirmed."""
    if not len(right):
        return model
    counted = f"{END_NAMES[end]}: {right.sum():,} of {len(right):,} alerts were confirmed."
    needed = max(FEWEST_OF_EACH, LEAST_CONFIRMED * len(right))
    if len(right) < FEWEST_ALERTS or right.sum() < needed or np.sum(~right) < FEWEST_OF_EACH:
        say(f"{counted} It takes more of both kinds to learn about other reviews.")
        return model
    say(counted)

    old = alerts.logits(model.last_layer)[:, end].astype(float)
    matrix, layer = _features(model, alerts, old)
    held_out, folds = old.copy(), np.random.default_rng(seed).permutation(len(right)) % FOLDS
    for inside in folds == np.arange(FOLDS)[:, None]:
        held_out[inside] += matrix[inside] @ _fit(matrix[~inside], old[~inside], right[~inside])
    # The more that right alerts crowd the old threshold, the more of their kind lie below it.
    recall = 1 - np.exp(-np.mean(old[right] - logit(model.thresholds[end])))
    threshold = _threshold(expit(held_out), right.mean(), max(recall, LEAST_RECALL))
    return with_end(model, end, layer(_fit(matrix, old, right)), threshold)


def _features(
    model: Model, alerts: FeatureRows, old: np.ndarray
) -> tuple[sparse.csr_matrix, Callable[[np.ndarray], LastLayer]]:
    """Scaled so that each weight's prior is standard, with the way from weights to a layer."""
    recurring = np.flatnonzero(alerts.ngrams.getnnz(axis=0) > 1)
    ngrams = alerts.ngrams[:, recurring]
    # Without their IDF, as what is odd about a domain lies in its common words.
    usual_values = np.asarray(ngrams.sum(axis=0)).ravel() / ngrams.getnnz(axis=0)
    ngram_scales = NGRAMS / (usual_values * np.sqrt(ngrams.nnz / len(old)))
    # One scale for all: an output that hardly varies among alerts may be large in other reviews.
    network_scale = NETWORK / max(np.sqrt(alerts.network.var(axis=0).sum()), 1e-3)
    network_mean = alerts.network.mean(axis=0)
    blocks = (
        ngrams.multiply(ngram_scales),
        (alerts.network - network_mean) * network_scale,
        np.column_stack([(old - old.mean()) * SLOPE, np.full(len(old), BIAS)]),
    )

    def layer(weights: np.ndarray) -> LastLayer:
        of_ngrams, of_network, (slope, bias) = np.split(weights, [len(recurring), -2])
        slope, of_network = slope * SLOPE, of_network * network_scale
        new = LastLayer(**{name: w * (1 + slope) for name, w in vars(model.last_layer).items()})
        new.ngrams[recurring] += (of_ngrams * ngram_scales)[:, None]
        new.network[:] += of_network[:, None]
        new.bias[:] += bias * BIAS - slope * old.mean() - network_mean @ of_network
        return new

    return side_by_side(blocks), layer


def _threshold(probabilities: np.ndarray, precision: float, recall: float) -> float:
    """For calibrated probabilities F1 is highest at half of itself, and they add up to hits."""
    half_f1 = 1 / (1 / precision + 1 / recall)
    ranked = np.sort(probabilities)
    lost = (ranked.cumsum() - ranked / 2) / ranked.sum()
    return min(half_f1, float(np.interp(MOST_LOST, lost, ranked)))


def _fit(matrix: sparse.csr_matrix, offsets: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Logistic regression with an offset, which scikit-learn's lacks."""

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logits = offsets + matrix @ weights
        value = np.sum(np.logaddexp(0, logits) - truth * logits) + weights @ weights / 2
        return value, matrix.T @ (expit(logits) - truth) + weights

    return minimize(loss, np.zeros(matrix.shape[1]), jac=True, method="L-BFGS-B").x
