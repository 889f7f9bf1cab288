"""Adapting a model to a user's reviews: a new last layer, held close to the old one.

The old layer's log-odds are features beside the model's own. The penalty then pulls towards the
old model instead of towards zero, so that a few hundred reviews help and cannot undo it.
"""

import numpy as np
from threadpoolctl import threadpool_limits

from fervor.bundle import Model
from fervor.errors import FervorError
from training.corpus import Corpus
from training.evaluation.metrics import END_NAMES
from training.features import FeatureRows, extract
from training.intake import at_most, require_enough
from training.progress import say, step
from training.recipes.refit import Figures, Refit, Validation
from training.recipes.refit_features import RefitFeatures, with_end

MOST_REVIEWS = 100_000
DENSE_LENGTH = 0.5  # what is new in a domain is mostly its words
OLD_SCALE = 3  # so that the penalty hardly holds back the weights of the old log-odds


def train(corpus: Corpus, start: Model, *, seed: int) -> Model:
    """An end that no refit improves stays as it was."""
    corpus, rows = _readable(at_most(corpus, MOST_REVIEWS, seed), start)
    features = RefitFeatures(rows, start, dense_length=DENSE_LENGTH, old_scale=OLD_SCALE)
    model = start
    for end, name in enumerate(END_NAMES):
        validation = Validation(corpus, end, seed)
        before = validation.figures(features.old[validation.held_out, end], start.thresholds[end])
        # On sparse features, more BLAS threads only spin.
        with step(f"Cross-validating the {name.lower()} end"), threadpool_limits(1):
            best = validation.best(features.matrix, features.old_column(end), before)
        _report(name, int(validation.held_out.sum()), before, best)
        if best:
            model = with_end(model, end, features.layer(best.weights, best.bias), best.threshold)
    return model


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


def _report(name: str, reviews: int, before: Figures, best: Refit | None) -> None:
    after = best.figures if best else before
    say(
        f"{name}, on {reviews:,} held-out reviews: "
        f"F1 {before.f1:.3f} before, {after.f1:.3f} after; average precision "
        f"{before.average_precision:.3f} before, {after.average_precision:.3f} after."
        + ("" if best else " No refit was better, so this end stays as it was.")
    )
