"""Probabilities for a classifier that has only a margin, with no change to its decisions."""

from dataclasses import replace

import numpy as np
from scipy.special import expit

from fervor.bundle import Extractor, LastLayer, Model
from training.corpus import Corpus
from training.evaluation.metrics import END_NAMES
from training.features import extract
from training.recipes.holding_out import report
from training.scaling import platt

LEAST_SLOPE = 0.05  # a handful of held-out reviews could otherwise turn the classifier around


def calibrated(extractor: Extractor, margins: LastLayer, held_out: Corpus) -> Model:
    """Platt scaling, folded into the layer. The thresholds lie where the margins are zero."""
    values = extract(extractor, held_out.texts).logits(margins)
    slopes, shifts = np.zeros((2, 2))
    for end, name in enumerate(END_NAMES):
        truth, margin = held_out.ends[:, end], values[:, end]
        slope, shifts[end] = platt(margin, truth)
        slopes[end] = max(slope, LEAST_SLOPE)
        report(name, truth, margin, margin > 0)
    layer = LastLayer(**{group: weights * slopes for group, weights in vars(margins).items()})
    negative, positive = expit(shifts).tolist()
    return Model(extractor, replace(layer, bias=layer.bias + shifts), (negative, positive))
