"""Reviews as the features of a refit, and a refit's weights back as a last layer."""

from dataclasses import replace

import numpy as np

from fervor.bundle import LastLayer, Model
from fervor.features import blank_layer
from training.features import FeatureRows
from training.scaling import DENSE, Scaling, side_by_side

DENSE_LENGTH = 0.5  # what is new in a domain is mostly its words
OLD_SCALE = 3  # so that the penalty hardly holds back the weights of the old log-odds


class RefitFeatures:
    """The n-grams that recur, the dense groups, and last the old log-odds of both ends.

    Under one penalty, a group's scale says how freely its weights may move.
    """

    def __init__(self, rows: FeatureRows, start: Model) -> None:
        self.old = rows.logits(start.last_layer).astype(float)
        self._start = start
        self._scaling = Scaling(rows, DENSE_LENGTH)
        self._used = np.flatnonzero(rows.ngrams.getnnz(axis=0) > 1)
        blocks = [rows.ngrams[:, self._used], *(self._scaling.dense(rows, g) for g in DENSE)]
        self.matrix = side_by_side([*blocks, (self.old - self.old.mean(axis=0)) * OLD_SCALE])
        self._boundaries = np.cumsum([block.shape[1] for block in blocks])

    def old_column(self, end: int) -> int:
        return self._boundaries[-1] + end

    def layer(self, weights: np.ndarray, bias: float) -> LastLayer:
        """Gives `matrix @ weights + bias` at both ends. The old log-odds are linear too."""
        change = blank_layer(self._start.extractor)
        *parts, of_old = np.split(weights[:, None], self._boundaries)
        change.ngrams[self._used], *dense = parts
        for group, part in zip(DENSE, dense, strict=True):
            getattr(change, group)[:] = part
        of_old = of_old * OLD_SCALE
        change.bias[:] = bias - self.old.mean(axis=0) @ of_old
        change = self._scaling.undo(change)
        old = vars(self._start.last_layer)
        return LastLayer(**{name: old[name] @ of_old + getattr(change, name) for name in old})


def with_end(model: Model, end: int, layer: LastLayer, threshold: float) -> Model:
    """The model with one end taken from `layer`."""
    is_end = np.arange(2) == end
    groups = {
        name: np.where(is_end, getattr(layer, name), weights).astype(np.float32)
        for name, weights in vars(model.last_layer).items()
    }
    negative, positive = np.where(is_end, threshold, model.thresholds).tolist()
    return replace(model, last_layer=LastLayer(**groups), thresholds=(negative, positive))
