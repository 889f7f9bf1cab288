"""Giving some texts their labels by the change of weights that moves other texts least.

A weight moves as many texts as have its n-gram. So the change goes to a text's rarest n-grams.
"""

from dataclasses import replace

import numpy as np
from scipy import sparse
from scipy.optimize import Bounds, minimize
from scipy.special import logit

from fervor.bundle import Model
from fervor.labels import ENDS
from training.features import FeatureRows

MARGIN = 0.15  # in log-odds, past the threshold
SLACK = 0.002  # lets texts that are nearly alike, with different labels, fall short
# A correction's cost is the mean square that it adds to other texts' log-odds. Those above this,
# such as "Good" made very negative, are left out if they are few.
MOST_COST, MOST_LEFT_OUT = 0.005, 0.04


def memorise(model: Model, rows: FeatureRows, labels: np.ndarray) -> Model:
    scales = _frequencies(model, rows.ngrams) ** -0.5
    scaled = sparse.csr_matrix(rows.ngrams.multiply(scales))
    lengths = np.sqrt(np.asarray(scaled.power(2).sum(axis=1))).clip(1e-9)

    signs = np.where(labels[:, None] == np.arange(len(ENDS)), 1, -1)
    cuts = logit(np.clip(model.thresholds, 1e-6, 1 - 1e-6))
    needed = (MARGIN - signs * (rows.logits(model.last_layer) - cuts)) / lengths
    costs = np.square(needed.clip(0)).sum(axis=1)
    costliest = np.argsort(-costs)[: int(MOST_LEFT_OUT * np.count_nonzero(costs))]
    kept = np.ones(len(costs), bool)
    kept[costliest] = costs[costliest] <= MOST_COST

    ngrams = model.last_layer.ngrams.copy()
    for end in range(len(ENDS)):
        directions = sparse.csr_matrix(scaled.multiply(signs[:, [end]] / lengths))
        ngrams[:, end] += scales * _shortest(directions[kept], needed[kept, end])
    model = replace(model, last_layer=replace(model.last_layer, ngrams=ngrams))
    return _with_opinions(model, scaled[kept & (labels < len(ENDS))])


def _frequencies(model: Model, ngrams: sparse.csr_matrix) -> np.ndarray:
    """Each n-gram's share of all tokens: by Zipf's law, and more if it recurs in these texts."""
    extractor, texts = model.extractor, ngrams.getnnz(axis=0)
    of_words = 0.1 / (np.arange(len(extractor.vocabulary)) + 2)
    of_pairs = 0.05 / (np.arange(len(extractor.ngrams.pairs)) + 10)
    here = np.asarray(ngrams.power(2).mean(axis=0)).ravel() * (1 - 1 / np.maximum(texts, 1))
    return np.append(of_words, of_pairs) + here


def _shortest(rows: sparse.csr_matrix, least: np.ndarray) -> np.ndarray:
    """The shortest vector with `rows @ vector >= least`, from the dual, as for an SVM."""
    unit = max(np.abs(least).mean(), 1e-12) / 1000  # the solver's tolerances are absolute
    used = np.flatnonzero(rows.getnnz(axis=0))
    narrow = rows[:, used]

    def dual(multipliers: np.ndarray) -> tuple[float, np.ndarray]:
        reached = narrow @ (narrow.T @ multipliers) + SLACK * multipliers
        return multipliers @ (reached / 2 - least / unit), reached - least / unit

    start, bounds, exact = np.zeros(len(least)), Bounds(0), {"ftol": 1e-13}
    found = minimize(dual, start, jac=True, method="L-BFGS-B", bounds=bounds, options=exact)
    return rows.T @ found.x * unit


def _with_opinions(model: Model, alerts: sparse.csr_matrix) -> Model:
    """An alert needs an opinion. Where a moderator saw one, it is the text's rarest n-gram."""
    if model.opinions is None:
        return model
    opinions = model.opinions.copy()
    for text in alerts[alerts @ opinions.astype(float) == 0]:
        opinions[text.argmax()] = True
    return replace(model, opinions=opinions)
