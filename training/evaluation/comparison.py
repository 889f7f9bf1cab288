"""Two models on the same reviews: which is better, beyond the luck of the sample."""

import msgspec
import numpy as np

from fervor import Classifier
from fervor.labels import ENDS
from fervor.scores import Scores
from training.corpus import Corpus
from training.evaluation.intervals import Interval, Z

RESAMPLES = 300
MEASURES = ("precision", "recall", "f1", "average_precision")


class Difference(msgspec.Struct):
    model: float
    against: float
    difference: float
    interval: Interval  # of the difference


class Comparison(msgspec.Struct):
    """Each end has a difference for each measure, or is None if no review is rated at it."""

    model: str  # the other one's version
    very_negative: dict[str, Difference] | None
    very_positive: dict[str, Difference] | None


def compare(model: Classifier, other: Classifier, corpus: Corpus) -> Comparison:
    """A paired bootstrap: both are measured on each resample. Copies are drawn together."""
    scores = [each.score(corpus.texts) for each in (model, other)]
    distinct, text_of = np.unique(corpus.keys, return_inverse=True)
    ends: list[dict[str, Difference] | None] = [None, None]
    for end in np.flatnonzero(corpus.ends.any(axis=0)).tolist():
        ours, theirs = (_Answers(each, end, corpus.ends[:, end]) for each in scores)
        rng = np.random.default_rng(0)
        resamples = (rng.poisson(1, len(distinct))[text_of] for _ in range(RESAMPLES))
        errors = np.std([ours.measures(n) - theirs.measures(n) for n in resamples], axis=0)
        figures = [each.measures(np.ones(len(corpus))) for each in (ours, theirs)]
        rows = np.column_stack([*figures, Z * errors]).tolist()
        ends[end] = {
            name: Difference(a, b, a - b, (a - b - reach, a - b + reach))
            for name, (a, b, reach) in zip(MEASURES, rows, strict=True)
        }
    return Comparison(other.version, *ends)


class _Answers:
    """A model's answers at one end, ranked once, so that each resample is only a few sums."""

    def __init__(self, scores: Scores, end: int, truth: np.ndarray) -> None:
        self._truth, self._flagged = truth, scores.codes == end
        probabilities = np.nan_to_num(scores.probability(ENDS[end]))
        self._ranks = np.unique(-probabilities, return_inverse=True)[1]

    def measures(self, copies: np.ndarray) -> np.ndarray:
        """MEASURES, with each review counted so many times."""
        true = copies * self._truth
        right, alerts, wanted = true @ self._flagged, copies @ self._flagged, max(true.sum(), 1)
        hits, passed = np.bincount(self._ranks, true), np.bincount(self._ranks, copies).cumsum()
        ranked = hits @ (hits.cumsum() / np.maximum(passed, 1))
        precision, f1 = right / max(alerts, 1), 2 * right / (wanted + alerts)
        return np.array([precision, right / wanted, f1, ranked / wanted])
