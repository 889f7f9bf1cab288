"""Choosing the pairs of words that a model weighs, and texts as rows of n-gram columns."""

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from fervor.bundle import Ngrams
from fervor.features import UNKNOWN, pair_columns
from fervor.vocabulary import Tokens


def common_pairs(tokens: Tokens, *, most: int, min_count: int) -> np.ndarray:
    """The commonest pairs of known words within a text, [pair, 2]."""
    keys = tokens.ids[:-1].astype(np.int64) << 32 | tokens.ids[1:]
    usable = (tokens.ids[:-1] != UNKNOWN) & (tokens.ids[1:] != UNKNOWN)
    usable[tokens.offsets[(tokens.offsets > 0) & (tokens.offsets < len(tokens.ids))] - 1] = False
    keys, counts = np.unique(keys[usable], return_counts=True)
    chosen = np.argsort(-counts, kind="stable")[: min(most, (counts >= min_count).sum())]
    return np.column_stack(np.divmod(keys[chosen], 1 << 32)).astype(np.int32)


def ngram_counts(tokens: Tokens, words: int, pairs: np.ndarray) -> sparse.csr_matrix:
    """How often each text has each word and pair. The unknown word's column stays empty."""
    columns = np.column_stack([tokens.ids, pair_columns(tokens, words, pairs)]).ravel()
    counts = sparse.csr_matrix(
        ((columns > 0).astype(np.float32), columns, 2 * tokens.offsets),
        shape=(len(tokens), words + len(pairs)),
    )
    counts.eliminate_zeros()
    counts.sum_duplicates()
    return counts


def paper_idf(counts: sparse.csr_matrix, *, min_texts: int) -> np.ndarray:
    """The 2019 paper's `log(N / df)`, and 0 for an n-gram in too few texts."""
    texts = counts.getnnz(axis=0)
    idf = np.log(counts.shape[0] / np.maximum(texts, 1))
    return np.where(texts >= min_texts, idf, 0).astype(np.float32)


def tf_idf(counts: sparse.csr_matrix, idf: np.ndarray) -> sparse.csr_matrix:
    rows = counts.copy()
    rows.data = (1 + np.log(rows.data)) * idf[rows.indices]
    rows.eliminate_zeros()
    return normalize(rows, copy=False)


def ngram_rows(tokens: Tokens, words: int, ngrams: Ngrams) -> sparse.csr_matrix:
    """The values that the kernel gives these n-grams."""
    counts = ngram_counts(tokens, words, ngrams.pairs)
    if ngrams.idf is not None:
        return tf_idf(counts, ngrams.idf)
    scales = (np.maximum(tokens.lengths, 1) ** -0.5).astype(np.float32)
    counts.data *= np.repeat(scales, np.diff(counts.indptr))
    return counts
