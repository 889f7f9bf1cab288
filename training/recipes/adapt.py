"""Adapting a model to a user's reviews: a new last layer, held close to the old one.

The old layer's log-odds are features beside the model's own. The penalty then pulls towards the
old model instead of towards zero, so that a few hundred reviews help and cannot undo it.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from fervor.bundle import Bundle, LastLayer
from fervor.errors import FervorError
from training.corpus import Corpus, at_most, require_enough
from training.evaluation.metrics import END_NAMES, average_precision, best_threshold, decisions
from training.features import FeatureRows, blank_layer, extract
from training.progress import say, step
from training.scaling import DENSE, Scaling, side_by_side

MOST_REVIEWS = 100_000
FOLDS = 5
ENOUGH_HELD_OUT = 5000  # past this, more folds only cost time
# scikit-learn's C. The first all but keeps the old ranking, and only calibrates it anew.
FREEDOMS = (0.03, 0.3, 1.0, 3.0)
OLD_LOG_ODDS_SCALE = 3  # so that the penalty hardly holds their weights back


class Figures(NamedTuple):
    f1: float
    average_precision: float


class Refit(NamedTuple):
    """One end's choice of freedom, and how it does on reviews that it was not fitted to."""

    freedom: float
    threshold: float
    figures: Figures
    loss: float


def train(corpus: Corpus, start: Bundle, *, seed: int) -> Bundle:
    """An end that no refit improves stays as it was."""
    corpus, rows = _readable(at_most(corpus, MOST_REVIEWS, seed), start)
    scaling, old = Scaling(rows), rows.log_odds(start.last_layer)
    used = np.flatnonzero(rows.ngrams.getnnz(axis=0) > 1)
    blocks = [rows.ngrams[:, used], *(scaling.dense(rows, group) for group in DENSE)]
    features = side_by_side([*blocks, old * OLD_LOG_ODDS_SCALE])
    boundaries = np.cumsum([block.shape[1] for block in blocks])
    parts = corpus.folds(FOLDS**2, seed)
    folds = int(np.ceil(FOLDS * min(ENOUGH_HELD_OUT / len(corpus), 1)))
    held_out = parts // FOLDS < folds

    change, mixture = blank_layer(start.extractor), np.eye(2)
    thresholds = list(start.thresholds)
    for end, name in enumerate(END_NAMES):
        truth = corpus.ends[:, end]
        before = _figures(truth[held_out], expit(old[held_out, end]), start.thresholds[end])
        with step(f"Cross-validating the {name.lower()} end"):
            refits = [_try(features, truth, parts, held_out, freedom) for freedom in FREEDOMS]
        no_worse = (refit for refit in refits if all(np.greater_equal(refit.figures, before)))
        best = min(no_worse, key=lambda refit: refit.loss, default=None)
        if best:
            fitted = _fit(features, truth, best.freedom)
            change.ngrams[used, end], *dense, of_old = np.split(fitted.coef_[0], boundaries)
            for group, weights in zip(DENSE, dense, strict=True):
                getattr(change, group)[:, end] = weights
            change.bias[end], mixture[:, end] = fitted.intercept_[0], of_old * OLD_LOG_ODDS_SCALE
            thresholds[end] = best.threshold
        _report(name, int(held_out.sum()), before, best)
    layer = _mixed(start.last_layer, mixture, scaling.undo(change))
    return replace(start, last_layer=layer, thresholds=(thresholds[0], thresholds[1]))


def _readable(corpus: Corpus, start: Bundle) -> tuple[Corpus, FeatureRows]:
    with step("Reading the reviews with the model"):
        rows = extract(start.extractor, corpus.texts)
    unscored = np.count_nonzero(~rows.readable)
    if unscored > len(corpus) / 2:
        raise FervorError(
            f"The model cannot read {unscored:,} of the {len(corpus):,} reviews: they seem to be "
            "in another language. Leave out --from, to train a model from nothing."
        )
    if unscored:
        say(f"Left out {unscored:,} that the model cannot read.")
    corpus = corpus.take(rows.readable)
    require_enough(corpus)
    return corpus, rows.take(rows.readable)


def _fit(features: sparse.csr_matrix, truth: np.ndarray, freedom: float) -> LogisticRegression:
    return LogisticRegression(C=freedom, solver="newton-cg").fit(features, truth)


def _try(
    features: sparse.csr_matrix,
    truth: np.ndarray,
    parts: np.ndarray,
    held_out: np.ndarray,
    freedom: float,
) -> Refit:
    """A review is judged by weights fitted without it, and a threshold chosen without it."""
    folds, probabilities = parts // FOLDS, np.zeros(len(truth))
    for fold in np.unique(folds[held_out]):
        fitted = _fit(features[folds != fold], truth[folds != fold], freedom)
        probabilities[folds == fold] = fitted.predict_proba(features[folds == fold])[:, 1]
    truth, probabilities, fifths = truth[held_out], probabilities[held_out], parts[held_out] % FOLDS
    others = [best_threshold(truth[fifths != f], probabilities[fifths != f]) for f in range(FOLDS)]
    return Refit(
        freedom=freedom,
        threshold=best_threshold(truth, probabilities),
        figures=_figures(truth, probabilities, np.array(others)[fifths]),
        loss=log_loss(truth, probabilities, labels=[False, True]),
    )


def _figures(
    truth: np.ndarray, probabilities: np.ndarray, threshold: float | np.ndarray
) -> Figures:
    f1 = decisions(truth, probabilities >= threshold).f1
    return Figures(f1, average_precision(truth, probabilities))


def _mixed(old: LastLayer, mixture: np.ndarray, change: LastLayer) -> LastLayer:
    """Log-odds that are linear in the old layer's are themselves a linear layer."""
    return LastLayer(
        **{
            group: (weights @ mixture + getattr(change, group)).astype(np.float32)
            for group, weights in vars(old).items()
        }
    )


def _report(name: str, reviews: int, before: Figures, best: Refit | None) -> None:
    after = best.figures if best else before
    say(
        f"{name}, on {reviews:,} held-out reviews: "
        f"F1 {before.f1:.3f} before, {after.f1:.3f} after; average precision "
        f"{before.average_precision:.3f} before, {after.average_precision:.3f} after."
        + ("" if best else " No refit was better, so this end stays as it was.")
    )
