"""What the kernel is handed: a model as look-up tables."""

from typing import NamedTuple

import numpy as np

# A word's row: its n-gram and Doc2Vec weights for each end, its share in the Doc2Vec mean, and
# a 1 for each class that it is in. Sixteen float32 make one cache line.
ROW = 16
NGRAM, DOC2VEC, DOC2VEC_SHARE, CLASSES = 0, 2, 4, 8

# What is counted in a text. The paper's six come first.
COUNTED = (
    "very_negative",
    "not_very_negative",
    "negation",
    "uppercase",
    "elongation",
    "intensifier",
    "very_positive",
    "not_very_positive",
)
NEGATIONS, UPPERCASE_WORDS, ELONGATIONS = map(
    COUNTED.index, ("negation", "uppercase", "elongation")
)
COUNTS = len(COUNTED)


class Tables(NamedTuple):
    alphabet: np.ndarray
    spellings: np.ndarray  # hash table: a token's key to its word
    rows: np.ndarray  # [word, ROW]
    pairs: np.ndarray  # hash table: two words to their n-gram's column
    ngram_weights: np.ndarray  # [column, end]; column 0 is no n-gram, and weighs nothing
    idf: np.ndarray  # [column], or empty where n-grams are plainly counted
    dense_weights: np.ndarray  # [end, counts + proportions + the network's outputs]
    filters: np.ndarray  # these four are `fervor.bundle.Network`'s, or empty
    cases: np.ndarray
    layers: np.ndarray
    vectors: np.ndarray
    bias: tuple[float, float]
    thresholds: tuple[float, float]
    max_characters: int
