"""Choosing, for one end, how far to move from an old model: by cross-validation."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from training.corpus import Corpus
from training.evaluation.metrics import average_precision, best_threshold, decisions

FOLDS = 5
ENOUGH_HELD_OUT = 5000  # past this, more folds only cost time
C_GRID = (0.03, 0.1, 0.3, 1.0, 3.0)  # scikit-learn's C


class Figures(NamedTuple):
    f1: float
    average_precision: float


class Refit(NamedTuple):
    weights: np.ndarray
    bias: float
    threshold: float
    figures: Figures


class Validation:
    """Judges each held-out review by weights fitted without it and a threshold set without it."""

    def __init__(self, corpus: Corpus, end: int, seed: int, can_alert: np.ndarray) -> None:
        self._truth = corpus.ends[:, end]
        self._folds, fifths = np.divmod(corpus.folds(FOLDS**2, seed), FOLDS)
        self.held_out = self._folds < FOLDS * ENOUGH_HELD_OUT / len(corpus)
        self._answers, self._fifths = self._truth[self.held_out], fifths[self.held_out]
        self._can_alert = can_alert[self.held_out]

    def figures(self, logits: np.ndarray, threshold: float | None = None) -> Figures:
        """Of the held-out reviews. With no threshold, each fifth takes the best of the others."""
        truth, fifths, probabilities = self._answers, self._fifths, expit(logits)
        thresholds = [
            best_threshold(truth[fifths != fifth], probabilities[fifths != fifth])
            if threshold is None
            else threshold
            for fifth in range(FOLDS)
        ]
        flagged = self._can_alert & (probabilities >= np.array(thresholds)[fifths])
        return Figures(decisions(truth, flagged).f1, average_precision(truth, logits))

    def best(self, features: sparse.csr_matrix, old: int, before: Figures) -> Refit | None:
        """The best calibrated of the refits that gain on one figure and lose on none, if any does.

        Column `old` has the old log-odds. The last resort is that column alone: the old ranking,
        with a new calibration and threshold.
        """
        tried = [(self._predict(features, c), c) for c in C_GRID]
        tried.sort(key=lambda pair: log_loss(self._answers, expit(pair[0]), labels=[False, True]))
        for logits, c in tried:
            if _is_better(figures := self.figures(logits), before):
                return self._refit(_fit(features, self._truth, c), logits, figures)

        alone = features @ sparse.diags((np.arange(features.shape[1]) == old) * 1.0)
        fitted = _fit(alone, self._truth, 1.0)
        logits = fitted.decision_function(alone[self.held_out])
        figures = self.figures(logits)
        return self._refit(fitted, logits, figures) if _is_better(figures, before) else None

    def _predict(self, features: sparse.csr_matrix, c: float) -> np.ndarray:
        logits = np.zeros(len(self._truth))
        for fold in np.unique(self._folds[self.held_out]):
            inside = self._folds == fold
            fitted = _fit(features[~inside], self._truth[~inside], c)
            logits[inside] = fitted.decision_function(features[inside])
        return logits[self.held_out]

    def _refit(self, fitted: LogisticRegression, logits: np.ndarray, figures: Figures) -> Refit:
        threshold = best_threshold(self._answers, expit(logits))
        return Refit(fitted.coef_[0], fitted.intercept_[0], threshold, figures)


def _fit(features: sparse.csr_matrix, truth: np.ndarray, c: float) -> LogisticRegression:
    return LogisticRegression(C=c, solver="newton-cg").fit(features, truth)


def _is_better(after: Figures, before: Figures) -> bool:
    gains = np.subtract(after, before).round(9)
    return bool((gains >= 0).all() and gains.any())
