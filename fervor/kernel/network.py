"""The network: a convolution over three words, a layer over each sentence, and one over the text.

The convolution is three table rows added, as the embedding and the filter are folded together.
The deeper layer runs once a sentence, not once a word, which is what makes it affordable.
Sums are of integers, so they are exact on any processor.
"""

import numpy as np
from numba import float32, int16, int64

from fervor.kernel.dense import dense_layer
from fervor.kernel.jit import step, subroutine
from fervor.kernel.lanes import convert, full, load, store, total
from fervor.kernel.machine import prefetch
from fervor.kernel.scan import ELONGATED, STOP, UPPERCASE
from fervor.kernel.tables import ROW, Tables
from fervor.kernel.words import Text, Words, text_at

WIDTH, CHANNELS, HIDDEN = 3, 128, 64
CASES = (UPPERCASE | ELONGATED) + 1
ATTENTION_LIMIT = 4.0
POOLED_UNIT = 128  # a pooled activation of 1, as an integer
_POOLED_MOST = 8191
_AHEAD = 24  # tokens between prefetching a word's filters and needing them
_SHORTEST, _LONGEST = 4, 20  # tokens in a sentence

# The rows of `Tables.vectors`. FIRST, LAST and PROGRESS weigh what `place` gives.
SENTENCE_SCALE, SENTENCE_BIAS, FIRST, LAST, PROGRESS, LENGTH, ATTENTION = range(7)
TEXT_SCALE, TEXT_BIAS, TEXT_LENGTH, VECTORS = range(7, 11)

_dense = dense_layer(HIDDEN)


@subroutine
def run_network(
    tables: Tables, words: Words, texts: int, pooled: np.ndarray, outputs: np.ndarray
) -> None:
    """Write each text's HIDDEN outputs. `pooled` is room for each one's CHANNELS inputs.

    One layer is done for all texts before the next, as only one fits the fastest cache.
    """
    for at in range(min(_AHEAD, words.offsets[texts])):
        _prefetch_filters(tables, words.ids[at])
    for index in range(texts):
        _pool_sentences(tables, text_at(words, index), pooled[index * CHANNELS :])
    for index in range(texts):
        length = log_length(words.offsets[index + 1] - words.offsets[index])
        text = _dense(tables.layers[CHANNELS * HIDDEN :], pooled[index * CHANNELS :], CHANNELS)
        text = text * _vector(tables, TEXT_SCALE) + _vector(tables, TEXT_BIAS)
        text = max(text + _times(tables, TEXT_LENGTH, length), full(float32(0), HIDDEN))
        store(outputs, index * HIDDEN, text)


@step
def _pool_sentences(tables: Tables, text: Text, inputs: np.ndarray) -> None:
    """Write the text layer's inputs. Until then, they are room for each sentence's."""
    zeros, count = full(float32(0), HIDDEN), len(text.ids)
    attended, strongest, attention = zeros, zeros, float32(0)
    length, start = log_length(count), 0
    for index in range(len(text.sentence_ends)):
        end = int64(text.sentence_ends[index])
        store(inputs, 0, _convolve(tables, text, start, end))
        sentence = _dense(tables.layers, inputs, CHANNELS) * _vector(tables, SENTENCE_SCALE)
        sentence = sentence + _vector(tables, SENTENCE_BIAS) + _times(tables, LENGTH, length)
        first, last, progress = place(start, end, count)
        sentence = sentence + _times(tables, FIRST, first) + _times(tables, LAST, last)
        sentence = max(sentence + _times(tables, PROGRESS, progress), zeros)
        interest = total(sentence * _vector(tables, ATTENTION))
        weight = np.exp(float32(min(max(interest, -ATTENTION_LIMIT), ATTENTION_LIMIT)))
        attended = attended + sentence * full(weight, HIDDEN)
        strongest, attention = max(strongest, sentence), attention + weight
        start = end
    _store_pooled(inputs, 0, attended, POOLED_UNIT / attention)
    _store_pooled(inputs, HIDDEN, strongest, POOLED_UNIT)


@step
def sentence_end(shapes: np.ndarray, start: int, count: int) -> int:
    """Where the sentence that begins at a token ends. A run-on is cut, and a scrap joined on."""
    end = start + _SHORTEST
    while end < min(start + _LONGEST, count) and not shapes[end - 1] & STOP:
        end += 1
    return end if end < count - 1 else count


@step
def cut_sentences(shapes: np.ndarray, ends: np.ndarray) -> int:
    """Write where each of a text's sentences ends, and return how many there are."""
    sentences = end = 0
    while end < len(shapes):
        ends[sentences] = end = sentence_end(shapes, end, len(shapes))
        sentences += 1
    return sentences


@step
def place(start: int, end: int, count: int) -> tuple[float, float, float]:
    """Whether a sentence opens its text, whether it closes it, and how far in it ends."""
    return float32(start == 0), float32(end == count), float32(end) / float32(count)


@step
def log_length(count: int) -> float:
    """A text's length, near zero for a usual one. It stops growing where training data ends."""
    return float32(np.log(float32(min(count, 1000))) / 3 - 1.3)


@step
def _convolve(tables: Tables, text: Text, start: int, end: int) -> np.ndarray:
    """Each channel's highest response, above zero, to any three words centred in a sentence."""
    ids, edge = text.ids, len(tables.rows) // ROW
    before, word = ids[start - 1] if start else edge, int64(ids[start])
    usual = load(tables.cases, 0, CHANNELS)  # added last, as few words have any other case
    peak = full(int16(0), CHANNELS) - usual
    for at in range(start, end):
        _prefetch_filters(tables, ids[at + _AHEAD])  # which may be a later text's
        after = ids[at + 1] if at + 1 < len(ids) else edge
        words = _filter(tables, before, 0) + _filter(tables, word, 1) + _filter(tables, after, 2)
        case = text.shapes[at] % CASES
        if case:
            words = words + load(tables.cases, case * CHANNELS, CHANNELS) - usual
        peak = max(peak, words)
        before, word = word, after
    return peak + usual


@step
def _prefetch_filters(tables: Tables, word: int) -> None:
    for line in range(0, WIDTH * CHANNELS, 64):
        prefetch(tables.filters, word * WIDTH * CHANNELS + line)


@step
def _filter(tables: Tables, word: int, position: int) -> np.ndarray:
    return convert(load(tables.filters, (word * WIDTH + position) * CHANNELS, CHANNELS), int16)


@step
def _store_pooled(inputs: np.ndarray, at: int, pooled: np.ndarray, scale: float) -> None:
    rounded = pooled * full(float32(scale), HIDDEN) + full(float32(0.5), HIDDEN)
    store(inputs, at, convert(min(rounded, full(float32(_POOLED_MOST), HIDDEN)), int16))


@step
def _vector(tables: Tables, row: int) -> np.ndarray:
    return load(tables.vectors, row * HIDDEN, HIDDEN)


@step
def _times(tables: Tables, row: int, factor: float) -> np.ndarray:
    return _vector(tables, row) * full(factor, HIDDEN)
