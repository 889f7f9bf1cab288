"""Scaling: of features for scikit-learn and back to a last layer, and of margins to logits."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from fervor.bundle import LastLayer
from training.features import FeatureRows

DENSE = ("doc2vec", "lexicon", "network")


class Scaling:
    """Centres each dense group and gives its rows about this `length`. An n-gram row has 1.

    One penalty can then serve all the groups.
    """

    def __init__(self, rows: FeatureRows, length: float = 1) -> None:
        self._means, self._factors = {}, {}
        for group in DENSE:
            self._means[group], self._factors[group] = standardiser(getattr(rows, group), length)

    def dense(self, rows: FeatureRows, group: str) -> np.ndarray:
        return (getattr(rows, group) - self._means[group]) * self._factors[group]

    def undo(self, layer: LastLayer) -> LastLayer:
        """The layer that gives, on raw features, what `layer` gives on scaled ones."""
        raw = {group: getattr(layer, group) * self._factors[group][:, None] for group in DENSE}
        bias = layer.bias - sum(self._means[group] @ raw[group] for group in DENSE)
        return replace(layer, bias=bias, **raw)


def standardiser(values: np.ndarray, length: float = 1) -> tuple[np.ndarray, np.ndarray]:
    """Each column's mean, and the factor that gives centred rows about this `length`."""
    values = values.astype(np.float64)
    spread = values.std(axis=0) * np.sqrt(values.shape[1])
    return values.mean(axis=0), length / np.where(spread > 1e-6, spread, np.inf)


def platt(margins: np.ndarray, truth: np.ndarray, c: float = 1) -> tuple[float, float]:
    """Platt scaling: the slope and shift that make margins logits. `c` is scikit-learn's C."""
    fitted = LogisticRegression(C=c).fit(margins[:, None], truth)
    return fitted.coef_.item(), fitted.intercept_.item()


def side_by_side(blocks: Sequence[np.ndarray | sparse.csr_matrix]) -> sparse.csr_matrix:
    return sparse.hstack([sparse.csr_matrix(block) for block in blocks], "csr", np.float64)
