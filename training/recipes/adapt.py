"""Adapting a model to a user's reviews: a new last layer, held close to the old one.

The old layer's log-odds are features beside the model's own. The penalty then pulls towards the
old model instead of towards zero, so that a few hundred reviews help and cannot undo it.
"""

from dataclasses import replace

import numpy as np
from scipy import sparse
from scipy.stats import binom
from threadpoolctl import threadpool_limits

from fervor.bundle import Model
from fervor.classifier import Classifier
from fervor.errors import FervorError
from training.corpus import Corpus
from training.evaluation.metrics import END_NAMES
from training.features import FeatureRows, extract
from training.intake import at_most, require_enough
from training.progress import say, step
from training.recipes.refit import Figures, Refit, Validation
from training.recipes.refit_features import RefitFeatures, with_end

MOST_REVIEWS = 100_000
BY_CHANCE = 1e-4  # that an n-gram goes so often with an end


def train(corpus: Corpus, start: Model, *, seed: int) -> Model:
    """An end that no refit improves stays as it was."""
    corpus, rows = _readable(at_most(corpus, MOST_REVIEWS, seed), start)
    features = RefitFeatures(rows, start)
    model, labels = start, Classifier(start).score(corpus.texts).codes
    for end, name in enumerate(END_NAMES):
        validation = Validation(corpus, end, seed, labels == end)
        before = validation.figures(features.old[validation.held_out, end], start.thresholds[end])
        taught = _with_new_opinions(model, rows.ngrams, corpus.ends[:, end])
        validation = Validation(corpus, end, seed, _has_opinion(taught, rows.ngrams))
        # On sparse features, more BLAS threads only spin.
        with step(f"Cross-validating the {name.lower()} end"), threadpool_limits(1):
            best = validation.best(features.matrix, features.old_column(end), before)
        _report(name, int(validation.held_out.sum()), before, best)
        if best:
            model = with_end(taught, end, features.layer(best.weights, best.bias), best.threshold)
    return model


def _has_opinion(model: Model, ngrams: sparse.csr_matrix) -> np.ndarray:
    if model.opinions is None:
        return np.ones(ngrams.shape[0], bool)
    return ngrams @ model.opinions.astype(float) > 0


def _with_new_opinions(model: Model, ngrams: sparse.csr_matrix, truth: np.ndarray) -> Model:
    """An alert needs an opinion, and a trade has its own, such as "mild" of a chilli sauce.

    They are sought in the end's reviews that have no known one, and must go with that end.
    """
    if model.opinions is None:
        return model
    silent = truth & ~_has_opinion(model, ngrams)
    columns = np.flatnonzero(ngrams[silent].getnnz(axis=0))
    hits, reviews = (part[:, columns].getnnz(axis=0) for part in (ngrams[truth], ngrams))
    is_strong = hits / reviews > (1 + truth.mean()) / 2
    is_sure = binom.sf(hits - 1, reviews, truth.mean()) < BY_CHANCE
    opinions = model.opinions.copy()
    opinions[columns[is_strong & is_sure]] = True
    return replace(model, opinions=opinions)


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
