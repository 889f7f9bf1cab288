"""Measures of one end: `truth` is a bool array, and `probabilities` has NaN where unscored."""

from typing import NamedTuple

import numpy as np

BINS = 10
END_NAMES = ("Very negative", "Very positive")


class Decisions(NamedTuple):
    precision: float
    recall: float
    f1: float


class Curve(NamedTuple):
    """What each distinct probability, highest first, would flag as the threshold."""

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

    @property
    def average_precision(self) -> float:
        return float(np.diff(self.recall, prepend=0) @ self.precision)


def decisions(truth: np.ndarray, flagged: np.ndarray) -> Decisions:
    right, raised, wanted = (int(np.count_nonzero(x)) for x in (truth & flagged, flagged, truth))
    return Decisions(
        right / max(raised, 1), right / max(wanted, 1), 2 * right / max(raised + wanted, 1)
    )


def curve(truth: np.ndarray, probabilities: np.ndarray) -> Curve:
    """An unscored review counts as probability 0."""
    falling, ranks = np.unique(-np.nan_to_num(probabilities), return_inverse=True)
    flagged, right = np.bincount(ranks).cumsum(), np.bincount(ranks, truth).cumsum()
    return Curve(0 - falling, flagged, right, right[-1])


def average_precision(truth: np.ndarray, probabilities: np.ndarray) -> float:
    return curve(truth, probabilities).average_precision


def best_threshold(truth: np.ndarray, probabilities: np.ndarray) -> float:
    """The threshold with the best F1, halfway to the next probability below it.

    On a few hundred reviews F1 has many peaks of nearly one height, and the highest is luck.
    So F1 is first averaged over the neighbouring thresholds.
    """
    points = curve(truth, probabilities)
    reach = int(np.sqrt(points.wanted) * len(points.flagged) / len(truth))
    window = np.hanning(4 * reach + 3)
    smooth = np.convolve(np.pad(points.f1, 2 * reach + 1, mode="edge"), window, mode="valid")
    best = int(smooth.argmax())
    return float(np.append(points.thresholds, 0)[best : best + 2].mean())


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
