"""Measures of one end: `truth` is a bool array, and `probabilities` has NaN where unscored."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit
from sklearn.metrics import average_precision_score, precision_recall_fscore_support

BINS = 10
END_NAMES = ("Very negative", "Very positive")


class Decisions(NamedTuple):
    precision: float
    recall: float
    f1: float


class Curve(NamedTuple):
    """What each of some thresholds would flag."""

    thresholds: np.ndarray
    flagged: np.ndarray
    right: np.ndarray
    wanted: float

    @property
    def precision(self) -> np.ndarray:
        return self.right / np.maximum(self.flagged, 1)

    @property
    def recall(self) -> np.ndarray:
        return self.right / max(self.wanted, 1)

    @property
    def f1(self) -> np.ndarray:
        return 2 * self.right / np.maximum(self.flagged + self.wanted, 1)


def decisions(truth: np.ndarray, flagged: np.ndarray) -> Decisions:
    figures = precision_recall_fscore_support(truth, flagged, average="binary", zero_division=0)
    return Decisions(*map(float, figures[:3]))


def curve(truth: np.ndarray, values: np.ndarray, thresholds: np.ndarray | None = None) -> Curve:
    """By default at each distinct value, from the highest down. NaN counts as 0."""
    values = np.nan_to_num(values)
    if thresholds is None:
        thresholds = np.unique(values)[::-1]
    flagged, right = (
        len(part) - np.searchsorted(np.sort(part), thresholds) for part in (values, values[truth])
    )
    return Curve(thresholds, flagged, right, truth.sum())


def average_precision(truth: np.ndarray, probabilities: np.ndarray) -> float:
    return float(average_precision_score(truth, np.nan_to_num(probabilities)))


def best_threshold(truth: np.ndarray, probabilities: np.ndarray) -> float:
    """The threshold with the best F1.

    On a few hundred reviews F1 has many peaks of nearly one height, and the highest is luck.
    So it is first averaged over nearby log-odds, and the fewer the reviews, the more widely.
    """
    clipped = np.nan_to_num(probabilities).astype(float).clip(1e-4, 1 - 1e-4)
    logits = logit(clipped)
    grid = np.linspace(logits.min(), logits.max(), 500)
    width = logits.std() / np.cbrt(max(truth.sum(), 1)) or 1
    nearness = np.exp(-0.5 * ((grid[:, None] - grid) / width) ** 2)
    f1 = nearness @ curve(truth, logits, grid).f1 / nearness.sum(axis=1)
    best = np.median(grid[f1 >= f1.max() - 1e-9])
    return float(expit(best))


def bins(probabilities: np.ndarray) -> np.ndarray:
    """Which of ten bins of equal width each probability lies in."""
    return np.minimum(np.nan_to_num(probabilities) * BINS, BINS - 1).astype(int)


def miscalibration(truth: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """Each review's error, signed so that its bin's errors have a positive sum."""
    errors, places = np.nan_to_num(probabilities) - truth, bins(probabilities)
    return errors * np.sign(np.bincount(places, errors))[places]


def calibration_error(truth: np.ndarray, probabilities: np.ndarray) -> float:
    """The gap between a bin's mean probability and its share that is true, averaged by size."""
    return float(miscalibration(truth, probabilities).mean())
