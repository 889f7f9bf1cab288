"""Features as one matrix for scikit-learn, and its coefficients back as a last layer."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse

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
            values = getattr(rows, group).astype(np.float64)
            spread = values.std(axis=0) * np.sqrt(values.shape[1])
            self._means[group] = values.mean(axis=0)
            self._factors[group] = length / np.where(spread > 1e-6, spread, np.inf)

    def dense(self, rows: FeatureRows, group: str) -> np.ndarray:
        return (getattr(rows, group) - self._means[group]) * self._factors[group]

    def undo(self, layer: LastLayer) -> LastLayer:
        """The layer that gives, on raw features, what `layer` gives on scaled ones."""
        raw = {group: getattr(layer, group) * self._factors[group][:, None] for group in DENSE}
        bias = layer.bias - sum(self._means[group] @ raw[group] for group in DENSE)
        return replace(layer, bias=bias, **raw)


def side_by_side(blocks: Sequence[np.ndarray | sparse.csr_matrix]) -> sparse.csr_matrix:
    return sparse.hstack([sparse.csr_matrix(block) for block in blocks], "csr", np.float64)
