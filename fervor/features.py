"""How the kernel reads text, for training: the one way in, so that a model is fitted to the very
features that it will be served.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fervor.bundle import Bundle, Extractor, LastLayer, Model
from fervor.compiling import compile_tables
from fervor.kernel.alphabet import build_alphabet
from fervor.kernel.dense import integer_layer
from fervor.kernel.jit import entry
from fervor.kernel.languages import MOST_LANGUAGES
from fervor.kernel.network import (
    ATTENTION_LIMIT,
    CASES,
    CHANNELS,
    HIDDEN,
    POOLED_UNIT,
    WIDTH,
    log_length,
    place,
    sentence_end,
)
from fervor.kernel.ngrams import find_all_pairs, pair_table
from fervor.kernel.outputs import EXPLANATION, RESULT
from fervor.kernel.scan import CAPITALISED, NUMBER, PAUSE, STOP, UPPERCASE, WORD, Scanned, scan_all
from fervor.kernel.score import NO_NETWORK_OUTPUTS, bind
from fervor.kernel.tables import COUNTED, COUNTS
from fervor.kernel.themes import THEME_CHANNELS, THEME_HIDDEN
from fervor.kernel.words import UNKNOWN
from fervor.labels import ENDS, UNSCORED
from fervor.utf8 import pack
from fervor.vocabulary import Tokens

__all__ = [
    "ATTENTION_LIMIT", "CAPITALISED", "CASES", "CHANNELS", "COUNTED", "COUNTS", "HIDDEN",
    "MOST_LANGUAGES", "NUMBER", "PAUSE", "POOLED_UNIT", "STOP", "THEME_CHANNELS", "THEME_HIDDEN",
    "UNKNOWN", "UPPERCASE", "WIDTH", "WORD", "DenseFeatures", "blank_layer", "build_alphabet",
    "dense_features", "entry", "integer_layer", "log_length", "pair_columns", "place",
    "scan", "sentence_end",
]  # fmt: skip

_TEXTS_AT_ONCE = 10_000


class DenseFeatures(NamedTuple):
    lexicon: np.ndarray  # [text, 2 * COUNTS]: the counts of COUNTED, then their proportions
    network: np.ndarray  # [text, the network's outputs]
    readable: np.ndarray  # False where the text would be unscored


def scan(data: bytes) -> Scanned:
    """The tokens of one long text, before any vocabulary."""
    return scan_all(data, build_alphabet())


def pair_columns(tokens: Tokens, words: int, pairs: np.ndarray) -> np.ndarray:
    """For each token, the n-gram column of the pair that ends at it, or 0."""
    keys, columns = np.empty(len(tokens.ids), np.uint64), np.empty(len(tokens.ids), np.int32)
    find_all_pairs(pair_table(words, pairs), tokens.ids, tokens.offsets, keys, columns)
    return columns


def dense_features(extractor: Extractor, texts: Sequence[str]) -> DenseFeatures:
    model = Model(extractor, blank_layer(extractor), (1, 1))
    score_batch = bind(compile_tables(Bundle.of(model)))
    results, explanations = np.zeros(len(texts), RESULT), np.zeros(len(texts), EXPLANATION)
    network = np.zeros((len(texts), extractor.network_outputs), np.float32)
    for start in range(0, len(texts), _TEXTS_AT_ONCE):
        part = slice(start, start + _TEXTS_AT_ONCE)
        outputs = network[part] if extractor.network else NO_NETWORK_OUTPUTS
        score_batch(*pack(texts[part]), results[part], explanations[part], outputs)
    return DenseFeatures(explanations["lexicon"].copy(), network, results["label"] != UNSCORED)


def blank_layer(extractor: Extractor) -> LastLayer:
    """All zeros. Fill groups in with `dataclasses.replace`."""
    ends = len(ENDS)
    return LastLayer(
        ngrams=np.zeros((extractor.ngram_columns, ends), np.float32),
        doc2vec=np.zeros((extractor.doc2vec.vectors.shape[1], ends), np.float32),
        lexicon=np.zeros((2 * COUNTS, ends), np.float32),
        network=np.zeros((extractor.network_outputs, ends), np.float32),
        bias=np.zeros(ends, np.float32),
    )
