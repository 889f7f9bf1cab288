"""What the kernel is handed: each language's model as look-up tables."""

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
LEXICON = 2 * COUNTS  # features: the counts, then their proportions


def _empty(dtype: type, dimensions: int = 1) -> np.ndarray:
    return np.zeros((0,) * dimensions, dtype)


class Identifier(NamedTuple):
    """For `fervor.kernel.languages`. With no `spellings`, every text goes to the first model."""

    spellings: np.ndarray = _empty(np.int32)  # hash table: a token's key to its row of `fits`
    fits: np.ndarray = _empty(np.int8, 2)  # [spelling, language]; row 0 is zeros
    priors: np.ndarray = _empty(np.int16)  # [language]


class ThemeTables(NamedTuple):
    """For `fervor.kernel.themes`. With no `rows`, a text gets no tags."""

    rows: np.ndarray = _empty(np.int8, 2)  # [word, channel]
    layers: np.ndarray = _empty(np.int16, 3)  # the sentence's weights, then the text's
    scales: np.ndarray = _empty(np.float32, 2)  # [layer, hidden]
    biases: np.ndarray = _empty(np.float32, 2)
    outputs: np.ndarray = _empty(np.float32, 2)  # [each layer's hidden, then the bias; tag]
    thresholds: np.ndarray = _empty(np.float32)  # as logits


class Tables(NamedTuple):
    """One language's. The defaults give each field its type, and stand for a part left out."""

    spellings: np.ndarray = _empty(np.int32)  # hash table: a token's key to its word
    rows: np.ndarray = _empty(np.float32, 2)  # [word, ROW]
    pairs: np.ndarray = _empty(np.int32)  # hash table: two words to their n-gram's column
    ngram_weights: np.ndarray = _empty(np.float32, 2)  # [column, end]; column 0 weighs nothing
    idf: np.ndarray = _empty(np.float32)  # [column], or empty where n-grams are plainly counted
    opinions: np.ndarray = _empty(np.uint8)  # [column], or empty where any n-gram may be one
    dense_weights: np.ndarray = _empty(np.float32, 2)  # [end, counts + proportions + network]
    bias: np.ndarray = _empty(np.float64)  # [end]
    thresholds: np.ndarray = _empty(np.float64)  # [end]

    # `fervor.bundle.Network`
    filters: np.ndarray = _empty(np.int8, 3)
    cases: np.ndarray = _empty(np.int16, 2)
    layers: np.ndarray = _empty(np.int16, 4)
    vectors: np.ndarray = _empty(np.float32, 2)

    themes: ThemeTables = ThemeTables()


class Compiled(NamedTuple):
    """A whole bundle's."""

    alphabet: np.ndarray
    identifier: Identifier
    models: list[Tables]  # of the identifier's first languages
    max_characters: int
