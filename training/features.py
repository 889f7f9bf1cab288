"""Texts as the features that a last layer weighs, read by the kernel that will serve them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from fervor.bundle import Doc2Vec, Extractor, LastLayer
from fervor.features import dense_features
from training.ngrams import ngram_rows


@dataclass(frozen=True)
class FeatureRows:
    """A row for each text, in the groups of `LastLayer`."""

    ngrams: sparse.csr_matrix
    doc2vec: np.ndarray
    lexicon: np.ndarray
    network: np.ndarray
    readable: np.ndarray  # False where the text would be unscored: leave it out of any fit

    def take(self, rows: np.ndarray) -> "FeatureRows":
        return FeatureRows(**{name: part[rows] for name, part in vars(self).items()})

    def logits(self, layer: LastLayer) -> np.ndarray:
        """What the kernel gives with this last layer, [text, end]."""
        groups = ("ngrams", "doc2vec", "lexicon", "network")
        return layer.bias + sum(getattr(self, name) @ getattr(layer, name) for name in groups)


def extract(extractor: Extractor, texts: Sequence[str]) -> FeatureRows:
    tokens = extractor.vocabulary.encode(texts)
    return FeatureRows(
        ngrams=ngram_rows(tokens, len(extractor.vocabulary), extractor.ngrams),
        doc2vec=mean_vectors(extractor.doc2vec, tokens.ids, tokens.offsets),
        **dense_features(extractor, texts)._asdict(),
    )


def mean_vectors(doc2vec: Doc2Vec, ids: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """For each text, the weighted mean of its words' vectors, in the weights' precision."""
    weights = doc2vec.weights
    shares = sparse.csr_matrix((weights[ids], ids, offsets), (len(offsets) - 1, len(weights)))
    totals = np.asarray(shares.sum(axis=1))
    return shares @ np.asarray(doc2vec.vectors, weights.dtype) / np.where(totals, totals, 1)
