"""The theme head: a logit for each theme and urgent kind, from a row of numbers for each word.

An urgent report is one sentence in a long text. So each sentence answers by itself, from its
words' highest values, and the highest answer counts. The whole text adds a term of its own.
"""

import numpy as np
from numba import float32, int8, int16, int64

from fervor.kernel.dense import dense_layer
from fervor.kernel.evidence import characters
from fervor.kernel.jit import step, subroutine
from fervor.kernel.lanes import convert, equal, full, load, store
from fervor.kernel.machine import prefetch
from fervor.kernel.scan import STOP
from fervor.kernel.spans import span
from fervor.kernel.tables import ROW, Tables, ThemeTables
from fervor.kernel.words import Text
from fervor.labels import TAGS, THEMES

THEME_CHANNELS, THEME_HIDDEN = 64, 32
TAG_LANES = 16  # the tags, padded
SUM_UNIT = 8  # a scaled sum of 1, as an integer
SENTENCE, TEXT = range(2)  # the two layers
_TAGS, _THEMES = len(TAGS), len(THEMES)
AHEAD = 24  # tokens between prefetching a word's rows and needing them
_REACH = 25  # tokens by which a piece of a long sentence may grow on each side, to be shown whole

_dense = dense_layer(THEME_HIDDEN)


@step
def tag_text(
    tables: Tables, text: Text, inputs: np.ndarray, floats: np.ndarray, result: np.record
) -> None:
    """Write a text's tags. `inputs` is room for a layer's, and `floats` for the answers."""
    head = tables.themes
    peaks, sums = full(int8(0), THEME_CHANNELS), full(float32(0), THEME_CHANNELS)
    highest = full(float32(-np.inf), TAG_LANES)
    start, count = 0, len(text.ids)
    for sentence in range(len(text.sentence_ends)):
        end = int64(text.sentence_ends[sentence])
        peak, own = full(int8(0), THEME_CHANNELS), full(int16(0), THEME_CHANNELS)
        for at in range(start, end):
            prefetch_rows(tables, text, at + AHEAD)
            row = load(head.rows, text.ids[at] * THEME_CHANNELS, THEME_CHANNELS)
            peak, own = max(peak, row), own + convert(row, int16)
        peaks, sums = max(peaks, peak), sums + convert(own, float32)
        store(inputs, 0, convert(peak, int16))
        answers = _answer(head, SENTENCE, inputs, floats)
        store(floats, _slot(sentence), answers)
        highest, start = max(highest, answers), end

    scale = float32(SUM_UNIT / max(np.sqrt(count), count / 16))
    store(inputs, 0, convert(peaks, int16))
    store(inputs, THEME_CHANNELS, convert(sums * full(scale, THEME_CHANNELS), int16))
    logits = highest + _answer(head, TEXT, inputs, floats)
    logits = logits + load(head.outputs, 2 * THEME_HIDDEN * TAG_LANES, TAG_LANES)
    result.tags = equal(logits, max(logits, load(head.thresholds, 0, TAG_LANES)))
    store(floats, 0, logits)
    store(span(result.tag_logits), 0, load(floats, 0, _TAGS))


@step
def prefetch_rows(tables: Tables, text: Text, at: int) -> None:
    """The linear layer's too, as the head's arithmetic hides the wait. It may be a later text's."""
    prefetch(tables.themes.rows, text.ids[at] * THEME_CHANNELS)
    prefetch(tables.rows, text.ids[at] * ROW)
    prefetch(tables.ngram_weights, 2 * text.pairs[at])


@step
def _answer(head: ThemeTables, layer: int, inputs: np.ndarray, floats: np.ndarray) -> np.ndarray:
    """A sentence's or the text's part of the logits."""
    hidden = _dense(
        head.layers[layer * THEME_CHANNELS * THEME_HIDDEN :], inputs, (1 + layer) * THEME_CHANNELS
    )
    hidden = hidden * load(head.scales, layer * THEME_HIDDEN, THEME_HIDDEN)
    hidden = hidden + load(head.biases, layer * THEME_HIDDEN, THEME_HIDDEN)
    store(floats, 0, max(hidden, full(float32(0), THEME_HIDDEN)))
    # Two sums, so that neither addition waits for the one before it.
    even = odd = full(float32(0), TAG_LANES)
    for at in range(0, THEME_HIDDEN, 2):
        row = (layer * THEME_HIDDEN + at) * TAG_LANES
        even = even + load(head.outputs, row, TAG_LANES) * full(floats[at], TAG_LANES)
        odd = odd + load(head.outputs, row + TAG_LANES, TAG_LANES) * full(floats[at + 1], TAG_LANES)
    return even + odd


def floats_needed(tokens: int) -> int:
    return _slot.py_func(tokens // 4 + 1)  # a sentence has four tokens or more


@step
def _slot(sentence: int) -> int:
    """Where in `floats` a sentence's answers go, after the room for a hidden layer."""
    return THEME_HIDDEN + sentence * TAG_LANES


@subroutine
def write_urgent_sentence(
    data: np.ndarray, text: Text, floats: np.ndarray, result: np.record
) -> None:
    """The span of the sentence that answered highest for the likeliest of the text's kinds."""
    kind, most = 0, -np.inf
    for tag in range(_THEMES, _TAGS):
        if result.tags >> tag & 1 and result.tag_logits[tag] > most:
            kind, most = tag, result.tag_logits[tag]
    best, ends = 0, text.sentence_ends
    for sentence in range(len(ends)):
        if floats[_slot(sentence) + kind] > floats[_slot(best) + kind]:
            best = sentence
    first, stop = ends[best - 1] if best else 0, ends[best]
    for _ in range(_REACH):
        first -= first > 0 and not text.shapes[first - 1] & STOP
        stop += stop < len(text.ids) and not text.shapes[stop - 1] & STOP
    result.urgent_start = characters(data[: text.starts[first]])
    result.urgent_end = characters(data[: text.ends[stop - 1]])
