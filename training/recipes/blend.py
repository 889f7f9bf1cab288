"""The last layer: a scikit-learn regression over what each group of features says by itself.

Each group is first fitted alone. On its own training reviews the network is all but sure, and a
joint fit would learn to trust nothing else. So the groups are weighed on reviews that none of
them has seen. All of it is linear, and folds into one layer.
"""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression, SGDClassifier

from training.corpus import Corpus
from training.features import FeatureRows
from training.scaling import platt, standardiser

# For each group of features, the directions that predict something: [feature, direction].
Directions = dict[str, np.ndarray]

_LEAST_STEPS = 200_000  # of the n-grams' gradient descent, however few the reviews


def ngram_directions(rows: sparse.csr_matrix, corpus: Corpus, seed: int) -> np.ndarray:
    """Rarer n-grams are scaled up while fitting, which lets them take larger weights."""
    rarity = np.log(len(corpus) / (rows.getnnz(axis=0) + 1) + 1).astype(np.float32) / 5
    rows.data *= rarity[rows.indices]
    descent = SGDClassifier(
        loss="log_loss",
        alpha=1.5 / len(corpus),
        learning_rate="constant",
        eta0=0.3,
        max_iter=max(5, _LEAST_STEPS // len(corpus)),
        tol=None,
        average=len(corpus),
        random_state=seed,
    )
    return _fit(descent, rows, corpus) * rarity[:, None]


def dense_directions(rows: np.ndarray, corpus: Corpus) -> np.ndarray:
    means, factors = standardiser(rows)
    return _fit(_regression(), (rows - means) * factors, corpus) * factors[:, None]


def _regression() -> LogisticRegression:
    return LogisticRegression(solver="newton-cholesky")


def _fit(
    model: LogisticRegression | SGDClassifier,
    features: np.ndarray | sparse.csr_matrix,
    corpus: Corpus,
) -> np.ndarray:
    """[feature, end]. Each source has a bias, then dropped, so that no topic carries a prior."""
    places = np.arange(len(corpus)), corpus.sources
    sources = sparse.csr_matrix((np.ones(len(corpus), np.float32), places))
    if sparse.issparse(features):
        both = sparse.hstack([features, sources], "csr")
    else:
        both = np.hstack([features, sources.toarray()], dtype=np.float64)
    weights = [model.fit(both, truth).coef_[0] for truth in corpus.ends.T]
    return np.transpose(weights)[: features.shape[1]]


def blend(
    directions: Sequence[Directions], rows: Sequence[FeatureRows], held_out: Corpus
) -> list[dict[str, np.ndarray]]:
    """For each model, the last layer's weights that mix its groups' answers best.

    Models that were trained alike share one mixture, which needs fewer reviews from each.
    `held_out` has their reviews end to end, and they are calibrated on it as one stream.
    """
    each = [
        np.hstack([getattr(features, group) @ along for group, along in own.items()])
        for own, features in zip(directions, rows, strict=True)
    ]
    answers = np.vstack([own - own.mean(axis=0) for own in each])
    mixture, bias = _fit(_regression(), answers, held_out), np.zeros(2)
    for end, truth in enumerate(held_out.ends.T):
        slope, bias[end] = platt(answers @ mixture[:, end], truth, c=100)
        mixture[:, end] *= slope
    shares = np.split(mixture, np.cumsum([along.shape[1] for along in directions[0].values()]))
    layers = [
        {group: along @ share for (group, along), share in zip(own.items(), shares, strict=False)}
        | {"bias": bias - said.mean(axis=0) @ mixture}
        for own, said in zip(directions, each, strict=True)
    ]
    return [{name: part.astype(np.float32) for name, part in layer.items()} for layer in layers]
