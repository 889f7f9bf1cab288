"""A model's quality at each end, and what other thresholds would flag."""

from collections.abc import Iterator

import msgspec
import numpy as np

from fervor import Classifier
from fervor.errors import FervorError
from fervor.labels import ENDS, NEITHER, UNSCORED, VERY_POSITIVE
from training.corpus import Corpus
from training.evaluation import intervals, metrics
from training.evaluation.comparison import Comparison, Difference
from training.evaluation.intervals import Interval

STEPS = 1000  # thresholds have three decimals, so that the printed one is the measured one
FEWEST_ALERTS = 10  # to say anything about their precision


class Cut(msgspec.Struct):
    """What one threshold flags."""

    threshold: float
    precision: float
    recall: float
    f1: float
    alerts: int
    alerts_per_1000: float
    precision_interval: Interval


class Quality(msgspec.Struct):
    reviews: int  # that are rated at this end
    threshold: float
    precision: float
    recall: float
    f1: float
    average_precision: float
    calibration_error: float
    alerts_per_1000: float
    intervals: dict[str, Interval]
    thresholds: list[Cut]
    for_wanted_precision: Cut | None


class Evaluation(msgspec.Struct, omit_defaults=True):
    """An end is None if none of the reviews is rated at it."""

    model: str
    reviews: int
    unscored: int
    wanted_precision: float
    very_negative: Quality | None
    very_positive: Quality | None
    against: Comparison | None = None

    def ends(self) -> Iterator[tuple[str, Quality | None]]:
        return zip(metrics.END_NAMES, (self.very_negative, self.very_positive), strict=True)

    def differences(self, end: int) -> dict[str, Difference]:
        return getattr(self.against, ENDS[end], None) or {}


def evaluate(
    model: Classifier, corpus: Corpus, wanted_precision: float = 0.9, path: str | None = None
) -> tuple[Evaluation, np.ndarray]:
    """Also the probabilities, [reviews, 2]. An unscored review counts as probability 0.

    `path` is the model's folder, unless it is the bundled one.
    """
    truth = corpus.ends
    if not (truth.any(axis=0) & ~truth.all(axis=0)).any():
        raise FervorError(
            f"The {len(corpus):,} rated reviews are of one class only. Evaluating needs some that "
            "are very negative (1 star of 5) or very positive (5 stars), and some that are not."
        )
    scores = model.score(corpus.texts)
    probabilities = np.nan_to_num(np.column_stack([scores.very_negative, scores.very_positive]))
    thresholds = np.array(list(map(model.thresholds_for, scores.language_names)))
    thresholds = thresholds[scores.language_codes]
    at_zero = Classifier.load(path, very_negative_threshold=0, very_positive_threshold=0)
    no_opinion = at_zero.score(corpus.texts).codes == NEITHER
    qualities: list[Quality | None] = [None, None]
    for end in np.flatnonzero(truth.any(axis=0)):
        own, other = probabilities[:, end], probabilities[:, 1 - end]
        # Whatever this end's threshold, the other end keeps the reviews at which it is higher.
        # Nor does any threshold flag a text with no opinion, or call an urgent one praise.
        lost = (scores.codes == 1 - end) & (other > own)
        lost |= no_opinion | (scores.is_urgent & (end == VERY_POSITIVE))
        points = metrics.curve(truth[:, end], np.where(lost, 0, own), np.arange(1, STEPS) / STEPS)
        precise = (points.flagged >= FEWEST_ALERTS) & (points.precision >= wanted_precision)
        tenths = range(STEPS // 10 - 1, STEPS - 1, STEPS // 10)
        qualities[end] = Quality(
            threshold=float(np.median(thresholds[:, end])),
            thresholds=[_cut(points, at, len(corpus)) for at in tenths],
            for_wanted_precision=(
                _cut(points, int(precise.argmax()), len(corpus)) if precise.any() else None
            ),
            **measures(truth[:, end], own, scores.labels == ENDS[end]),
        )
    unscored = int(np.count_nonzero(scores.codes == UNSCORED))
    negative, positive = qualities
    summary = Evaluation(model.version, len(corpus), unscored, wanted_precision, negative, positive)
    return summary, probabilities


def measures(truth: np.ndarray, probabilities: np.ndarray, flagged: np.ndarray) -> dict:
    wanted, alerts, either = (int(x.sum()) for x in (truth, flagged, truth | flagged))
    decided = metrics.decisions(truth, flagged)
    average_precision = metrics.average_precision(truth, probabilities)
    errors = metrics.miscalibration(truth, probabilities)
    return {
        **decided._asdict(),
        "reviews": wanted,
        "average_precision": average_precision,
        "calibration_error": float(errors.mean()),
        "alerts_per_1000": 1000 * alerts / len(truth),
        "intervals": {
            "precision": intervals.of_share(decided.precision, alerts),
            "recall": intervals.of_share(decided.recall, wanted),
            "f1": intervals.of_f1(decided.f1, either),
            "average_precision": intervals.of_share(average_precision, wanted),
            "calibration_error": intervals.of_mean(errors),
        },
    }


def _cut(points: metrics.Curve, at: int, reviews: int) -> Cut:
    columns = (points.thresholds, points.precision, points.recall, points.f1, points.flagged)
    threshold, precision, recall, f1, alerts = (column[at].item() for column in columns)
    interval = intervals.of_share(precision, alerts)
    return Cut(threshold, precision, recall, f1, alerts, 1000 * alerts / reviews, interval)
