"""The last layer: a text's words, pairs, counts and network outputs to each end's log-odds."""

from typing import NamedTuple

import numpy as np
from numba import float32

from fervor.kernel import tables as layout
from fervor.kernel.jit import step
from fervor.kernel.lanes import full, load, store, total
from fervor.kernel.machine import prefetch
from fervor.kernel.network import HIDDEN
from fervor.kernel.ngrams import sum_tf_idf
from fervor.kernel.scan import ELONGATED, UPPERCASE, WORD
from fervor.kernel.spans import span
from fervor.kernel.tables import CLASSES, COUNTS, LEXICON, ROW, Tables
from fervor.kernel.words import AHEAD, Text
from fervor.labels import VERY_NEGATIVE, VERY_POSITIVE

# What a token of each shape adds to `Sums.others`. Its pair's two weights come before these.
_UPPERCASE, _ELONGATED, _WORDS, _SCALE = range(2, 6)
_OF_SHAPE = (np.arange(256)[:, None] & [UPPERCASE, ELONGATED, WORD, 0] > 0).astype(np.float32)


class Sums(NamedTuple):
    """Room for one text's working."""

    rows: np.ndarray  # of the words' rows
    others: np.ndarray
    lexicon: np.ndarray  # the counts, then their proportions
    seen: np.ndarray  # for `sum_tf_idf`


def room_for_sums(idf_columns: int) -> Sums:
    rows, others, lexicon = np.zeros((3, ROW), np.float32)
    return Sums(rows, others, lexicon, np.zeros(idf_columns, np.int32))


@step
def logits(tables: Tables, text: Text, hidden: np.ndarray, sums: Sums) -> tuple[float, float]:
    """`hidden` is the network's outputs, if the model has one."""
    _add_up(tables, text, sums)
    negative, positive = _ngrams(tables, text, sums)
    negative += _other_logit(tables, hidden, sums, VERY_NEGATIVE)
    return negative, positive + _other_logit(tables, hidden, sums, VERY_POSITIVE)


@step
def _add_up(tables: Tables, text: Text, sums: Sums) -> None:
    rows, pairs, shapes = full(float32(0), ROW), full(float32(0), 2), full(float32(0), 4)
    for at in range(len(text.ids)):
        prefetch_weights(tables, text.ids[at + AHEAD], text.pairs[at + AHEAD])
        rows = rows + load(tables.rows, text.ids[at] * ROW, ROW)
        pairs = pairs + load(tables.ngram_weights, 2 * text.pairs[at], 2)
        shapes = shapes + load(span(_OF_SHAPE), 4 * text.shapes[at], 4)
    store(sums.rows, 0, rows)
    store(sums.others, 0, pairs)
    store(sums.others, _UPPERCASE, shapes)
    sums.rows[CLASSES + layout.UPPERCASE_WORDS] = sums.others[_UPPERCASE]
    sums.rows[CLASSES + layout.ELONGATIONS] = sums.others[_ELONGATED]
    sums.others[_WORDS] = sums.others[_WORDS] or float32(1)
    counts = load(sums.rows, CLASSES, COUNTS)
    proportions = counts / full(sums.others[_WORDS], COUNTS)
    store(sums.lexicon, 0, counts)
    store(sums.lexicon, COUNTS, min(proportions, full(float32(1), COUNTS)))


@step
def prefetch_weights(tables: Tables, word: int, pair: int) -> None:
    prefetch(tables.rows, word * ROW, ROW)
    prefetch(tables.ngram_weights, 2 * pair, 2)


@step
def _ngrams(tables: Tables, text: Text, sums: Sums) -> tuple[float, float]:
    """The n-grams' log-odds for each end. Keeps the scale by which one's weight counts."""
    if len(tables.idf):
        negative = positive = squares = 0.0
        for columns in text.ids, text.pairs:
            down, up, own = sum_tf_idf(columns, tables.ngram_weights, tables.idf, sums.seen)
            negative, positive, squares = negative + down, positive + up, squares + own
        squares = squares or 1
    else:
        negative = sums.others[VERY_NEGATIVE] + sums.rows[layout.NGRAM + VERY_NEGATIVE]
        positive = sums.others[VERY_POSITIVE] + sums.rows[layout.NGRAM + VERY_POSITIVE]
        squares = len(text.ids)
    scale = sums.others[_SCALE] = 1 / np.sqrt(squares)
    return negative * scale, positive * scale


@step
def _other_logit(tables: Tables, hidden: np.ndarray, sums: Sums, end: int) -> float:
    """The bias, Doc2Vec, the lexicon features and the network."""
    share = sums.rows[layout.DOC2VEC_SHARE] or 1
    logit = tables.bias[end] + sums.rows[layout.DOC2VEC + end] / share
    weights = _dense_weights(tables, end)
    logit += total(load(sums.lexicon, 0, LEXICON) * load(weights, 0, LEXICON))
    if len(tables.filters):
        logit += total(load(hidden, 0, HIDDEN) * load(weights, LEXICON, HIDDEN))
    return logit


@step
def _dense_weights(tables: Tables, end: int) -> np.ndarray:
    return tables.dense_weights[end * len(tables.dense_weights) // 2 :]


@step
def write_factors(tables: Tables, sums: Sums, end: int, factors: np.ndarray) -> None:
    """What each number of a word's row is worth to an end, in the text that was summed last."""
    scale, weights = sums.others[_SCALE], _dense_weights(tables, end)
    store(factors, 0, full(float32(0), ROW))
    if len(tables.opinions):
        # An n-gram's lean from the other end to this: "good" is praise, if seldom the highest.
        factors[layout.NGRAM + end], factors[layout.NGRAM + 1 - end] = scale / 2, -scale / 2
        return
    factors[layout.NGRAM + end] = scale
    factors[layout.DOC2VEC + end] = 1 / (sums.rows[layout.DOC2VEC_SHARE] or 1)
    per_word = load(weights, COUNTS, COUNTS) / full(sums.others[_WORDS], COUNTS)
    store(factors, CLASSES, load(weights, 0, COUNTS) + per_word)
