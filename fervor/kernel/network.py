"""The network: a convolution over three words, a layer over each sentence, and one over the text.

The convolution is three table rows added, as the embedding and the filter are folded together.
The deeper layer runs once a sentence, not once a word, which is what makes it affordable.
Sums are of integers, so they are exact on any processor.
"""

import numpy as np
from numba import float32, int16, int64

from fervor.kernel.dense import Layers, dense_layer
from fervor.kernel.jit import step, subroutine
from fervor.kernel.lanes import convert, full, load, store, total
from fervor.kernel.machine import prefetch
from fervor.kernel.scan import ELONGATED, STOP, UPPERCASE
from fervor.kernel.tables import ROW, Tables
from fervor.kernel.words import AHEAD, Text, Words, text_at

WIDTH, CHANNELS, HIDDEN = 3, 128, 64
CASES = (UPPERCASE | ELONGATED) + 1
ATTENTION_LIMIT = 4.0
POOLED_UNIT = 128  # a pooled activation of 1, as an integer
_POOLED_MOST = 8191
_FILTERS = WIDTH * CHANNELS  # of a word
_SHORTEST, _LONGEST = 4, 20  # tokens in a sentence

# The rows of `Tables.vectors`. FIRST, LAST and PROGRESS weigh what `place` gives.
SENTENCE_SCALE, SENTENCE_BIAS, FIRST, LAST, PROGRESS, LENGTH, ATTENTION = range(7)
TEXT_SCALE, TEXT_BIAS, TEXT_LENGTH, VECTORS = range(7, 11)

_dense = dense_layer(HIDDEN)


@subroutine
def run_network(
    tables: Tables, words: Words, texts: int, room: Layers, outputs: np.ndarray
) -> None:
    """Write each text's HIDDEN outputs.

    One layer is done for all texts before the next, as only one fits the fastest cache.
    """
    for index in range(texts):
        text, start = text_at(words, index), 0
        for sentence in range(len(text.sentence_ends)):
            end, row = int64(text.sentence_ends[sentence]), text.first_sentence + sentence
            store(room.of_sentences, row * CHANNELS, _convolve(tables, text, start, end))
            start = end
    _dense(tables.layers, room.of_sentences, CHANNELS, words.firsts[texts], room.sums)
    for index in range(texts):
        text = text_at(words, index)
        length = log_length(len(text.ids))
        _pool_sentences(tables, text, length, room.sums, room.of_texts[index * CHANNELS :])
        store(outputs, index * HIDDEN, _times(tables, TEXT_LENGTH, length))
    _dense(tables.layers[CHANNELS * HIDDEN :], room.of_texts, CHANNELS, texts, room.sums)
    for at in range(0, texts * HIDDEN, HIDDEN):
        own = load(room.sums, at, HIDDEN) * _vector(tables, TEXT_SCALE) + _vector(tables, TEXT_BIAS)
        store(outputs, at, max(own + load(outputs, at, HIDDEN), full(float32(0), HIDDEN)))


@step
def _pool_sentences(
    tables: Tables, text: Text, length: float, sums: np.ndarray, inputs: np.ndarray
) -> None:
    """Write the text layer's inputs, from the sentence layer's sums."""
    zeros, count = full(float32(0), HIDDEN), len(text.ids)
    attended, strongest, attention, start = zeros, zeros, float32(0), 0
    for index in range(len(text.sentence_ends)):
        end, row = int64(text.sentence_ends[index]), text.first_sentence + index
        sentence = load(sums, row * HIDDEN, HIDDEN) * _vector(tables, SENTENCE_SCALE)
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
        prefetch_filters(tables, ids[at + AHEAD])
        after = ids[at + 1] if at + 1 < len(ids) else edge
        case = text.shapes[at] % CASES
        # Two whole sums, as one that lived through the branch would not fit the registers.
        if case:
            unusual = load(tables.cases, case * CHANNELS, CHANNELS) - usual
            peak = max(peak, unusual + _response(tables, before, word, after))
        else:
            peak = max(peak, _response(tables, before, word, after))
        before, word = word, after
    return peak + usual


@step
def _response(tables: Tables, before: int, word: int, after: int) -> np.ndarray:
    return _filter(tables, before, 0) + _filter(tables, word, 1) + _filter(tables, after, 2)


@step
def prefetch_filters(tables: Tables, word: int) -> None:
    prefetch(tables.filters, word * _FILTERS, _FILTERS)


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
