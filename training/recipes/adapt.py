"""Adapting a model to a user's reviews: a new last layer, held close to the old one.

The old layer's log-odds are features beside the model's own. The penalty then pulls towards the
old model instead of towards zero, so that a few hundred reviews help and cannot undo it.
"""

from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from fervor.bundle import LastLayer, Model
from fervor.errors import FervorError
from fervor.features import blank_layer
from training.corpus import Corpus
from training.evaluation.metrics import END_NAMES
from training.features import FeatureRows, extract
from training.intake import at_most, require_enough
from training.progress import say, step
from training.recipes.refit import Figures, Refit, Validation
from training.scaling import DENSE, Scaling, side_by_side

MOST_REVIEWS = 100_000
DENSE_LENGTH = 0.5  # what is new in a domain is mostly its words
OLD_SCALE = 3  # so that the penalty hardly holds back the weights of the old log-odds


def train(corpus: Corpus, start: Model, *, seed: int) -> Model:
    """An end that no refit improves stays as it was."""
    corpus, rows = _readable(at_most(corpus, MOST_REVIEWS, seed), start)
    scaling, old = Scaling(rows, DENSE_LENGTH), rows.logits(start.last_layer).astype(float)
    used = np.flatnonzero(rows.ngrams.getnnz(axis=0) > 1)
    blocks = [rows.ngrams[:, used], *(scaling.dense(rows, group) for group in DENSE)]
    features = side_by_side([*blocks, old * OLD_SCALE])
    boundaries = np.cumsum([block.shape[1] for block in blocks])

    change, mixture, thresholds = blank_layer(start.extractor), np.eye(2), list(start.thresholds)
    for end, name in enumerate(END_NAMES):
        validation = Validation(corpus, end, seed)
        before = validation.figures(old[validation.held_out, end], start.thresholds[end])
        # On sparse features, more BLAS threads only spin.
        with step(f"Cross-validating the {name.lower()} end"), threadpool_limits(1):
            best = validation.best(features, boundaries[-1] + end, before)
        _report(name, int(validation.held_out.sum()), before, best)
        if best:
            change.ngrams[used, end], *dense, of_old = np.split(best.weights, boundaries)
            for group, weights in zip(DENSE, dense, strict=True):
                getattr(change, group)[:, end] = weights
            change.bias[end], thresholds[end] = best.bias, best.threshold
            mixture[:, end] = of_old * OLD_SCALE
    layer = _mixed(start.last_layer, mixture, scaling.undo(change))
    return replace(start, last_layer=layer, thresholds=(thresholds[0], thresholds[1]))


def _readable(corpus: Corpus, start: Model) -> tuple[Corpus, FeatureRows]:
    with step("Reading the reviews with the model"):
        rows = extract(start.extractor, corpus.texts)
    unscored = np.count_nonzero(~rows.readable)
    if unscored > len(corpus) / 2:
        raise FervorError(
            f"The model cannot read {unscored:,} of the {len(corpus):,} reviews: they seem to be "
            "in another language. Leave out --from, to train a model from nothing."
        )
    if unscored:
        say(f"Left out {unscored:,} that the model cannot read.")
    corpus = corpus.take(rows.readable)
    require_enough(corpus)
    return corpus, rows.take(rows.readable)


def _mixed(old: LastLayer, mixture: np.ndarray, change: LastLayer) -> LastLayer:
    """Log-odds that are linear in the old layer's are themselves a linear layer."""
    return LastLayer(
        **{
            group: (weights @ mixture + getattr(change, group)).astype(np.float32)
            for group, weights in vars(old).items()
        }
    )


def _report(name: str, reviews: int, before: Figures, best: Refit | None) -> None:
    after = best.figures if best else before
    say(
        f"{name}, on {reviews:,} held-out reviews: "
        f"F1 {before.f1:.3f} before, {after.f1:.3f} after; average precision "
        f"{before.average_precision:.3f} before, {after.average_precision:.3f} after."
        + ("" if best else " No refit was better, so this end stays as it was.")
    )
