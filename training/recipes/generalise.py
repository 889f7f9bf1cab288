"""What the verdicts on one end's alerts say of other reviews.

Alerts are chosen by their text and not by their truth, so a regression on them is unbiased. But
it sees no review that was missed, and moderators may skip the alerts that are right. So it stays
close to the old model, and its threshold must keep most of the alerts that were confirmed.
"""

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit

from fervor.bundle import Model
from training.evaluation.metrics import END_NAMES
from training.features import FeatureRows
from training.progress import say
from training.recipes.refit_features import RefitFeatures, with_end

FEWEST_CONFIRMED, FEWEST_WRONG = 10, 3
LEAST_CONFIRMED = 0.2  # of the alerts; fewer means that mostly the wrong ones got a verdict
# Standard deviations of the prior on each change. The two groups' are relative to an n-gram's.
NGRAM, BIAS, DENSE_LENGTH, OLD_SCALE = 0.25, 0.8, 0.8, 0.55
MOST_LOST = 1 / 6  # of the confirmed alerts, each judged by a fit without it
USUAL_RECALL = 0.8  # alerts cannot show it
FOLDS = 5


def generalise(model: Model, end: int, alerts: FeatureRows, right: np.ndarray, seed: int) -> Model:
    """`right` says which of the alerts were confirmed."""
    if not len(right):
        return model
    counted = f"{END_NAMES[end]}: {right.sum():,} of {len(right):,} alerts were confirmed."
    needed = max(FEWEST_CONFIRMED, LEAST_CONFIRMED * len(right))
    if right.sum() < needed or np.sum(~right) < FEWEST_WRONG:
        say(f"{counted} It takes more of both kinds to learn about other reviews.")
        return model
    say(counted)

    features = RefitFeatures(alerts, model, dense_length=DENSE_LENGTH, old_scale=OLD_SCALE)
    matrix = sparse.hstack([features.matrix * NGRAM, np.full((len(right), 1), BIAS)], "csr")
    old = features.old[:, end]
    held_out, folds = old.copy(), np.random.default_rng(seed).permutation(len(right)) % FOLDS
    for inside in folds == np.arange(FOLDS)[:, None]:
        held_out[inside] += matrix[inside] @ _fit(matrix[~inside], old[~inside], right[~inside])
    # For calibrated probabilities, F1 is highest at a threshold of half of itself.
    half_f1 = 1 / (1 / right.mean() + 1 / USUAL_RECALL)
    lost = MOST_LOST - np.sqrt(MOST_LOST * (1 - MOST_LOST) / right.sum())  # less its error
    threshold = min(half_f1, expit(np.quantile(held_out[right], lost)))

    fitted = _fit(matrix, old, right)
    weights = fitted[:-1] * NGRAM
    weights[features.old_column(end)] += 1 / OLD_SCALE
    return with_end(model, end, features.layer(weights, fitted[-1] * BIAS + old.mean()), threshold)


def _fit(matrix: sparse.csr_matrix, offsets: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Logistic regression with an offset, which scikit-learn's lacks."""

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logits = offsets + matrix @ weights
        value = np.sum(np.logaddexp(0, logits) - truth * logits) + weights @ weights / 2
        return value, matrix.T @ (expit(logits) - truth) + weights

    return minimize(loss, np.zeros(matrix.shape[1]), jac=True, method="L-BFGS-B").x
