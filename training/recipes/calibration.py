"""Probabilities for a classifier that has only a margin, with no change to its decisions."""

from dataclasses import replace

import numpy as np
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from fervor.bundle import Bundle, Extractor, LastLayer
from training.corpus import Corpus
from training.evaluation.metrics import END_NAMES, average_precision, decisions
from training.features import extract
from training.progress import say

HELD_OUT = 0.2
MOST_HELD_OUT = 20_000
LEAST_SLOPE = 0.05  # a handful of held-out reviews could otherwise turn the classifier around


def split(corpus: Corpus, seed: int) -> tuple[Corpus, Corpus]:
    return corpus.split(min(HELD_OUT, MOST_HELD_OUT / len(corpus)), seed)


def report(name: str, truth: np.ndarray, values: np.ndarray, flagged: np.ndarray) -> None:
    """Tells how one end does on the held-out reviews."""
    say(
        f"{name}, on {len(truth):,} held-out reviews: "
        f"F1 {decisions(truth, flagged).f1:.3f}, "
        f"average precision {average_precision(truth, values):.3f}"
    )


def calibrated(extractor: Extractor, margins: LastLayer, held_out: Corpus) -> Bundle:
    """Platt scaling, folded into the layer. The thresholds lie where the margins are zero."""
    values = extract(extractor, held_out.texts).log_odds(margins)
    slopes, shifts = np.zeros((2, 2))
    for end, name in enumerate(END_NAMES):
        truth, margin = held_out.ends[:, end], values[:, end]
        platt = LogisticRegression().fit(margin[:, None], truth)
        slopes[end], shifts[end] = max(platt.coef_.item(), LEAST_SLOPE), platt.intercept_.item()
        report(name, truth, margin, margin > 0)
    layer = LastLayer(**{group: weights * slopes for group, weights in vars(margins).items()})
    negative, positive = expit(shifts).tolist()
    return Bundle(extractor, replace(layer, bias=layer.bias + shifts), (negative, positive))
