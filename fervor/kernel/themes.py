"""The theme head: a logit for each theme and urgent kind, from a row of numbers for each word.

An urgent report is one sentence in a long text. So each sentence answers by itself, from its
words' highest values, and the highest answer counts. The whole text adds a term of its own.
"""

import numpy as np
from numba import float32, int8, int16, uint64

from fervor.kernel.dense import dense_layer
from fervor.kernel.evidence import characters
from fervor.kernel.jit import step, subroutine
from fervor.kernel.lanes import convert, full, load, store
from fervor.kernel.scan import STOP, Scanned
from fervor.kernel.tables import ThemeTables
from fervor.labels import TAGS, THEMES, URGENT_MASK

THEME_CHANNELS, THEME_HIDDEN = 64, 32
TAG_LANES = 16  # the tags, padded
SUM_UNIT = 8  # a scaled sum of 1, as an integer
SENTENCE, TEXT = range(2)  # the two layers
_TAGS, _THEMES = len(TAGS), len(THEMES)
_REACH = 25  # tokens by which a piece of a long sentence may grow on each side, to be shown whole

_dense = dense_layer(THEME_HIDDEN)


@step
def tag_text(
    head: ThemeTables,
    tokens: Scanned,
    ids: np.ndarray,
    ends: np.ndarray,
    inputs: np.ndarray,
    floats: np.ndarray,
    result: np.record,
) -> None:
    """Write a text's tags. `inputs` is room for a layer's, and `floats` for the answers."""
    peaks, sums = full(int8(0), THEME_CHANNELS), full(float32(0), THEME_CHANNELS)
    highest = full(float32(-np.inf), TAG_LANES)
    start, count = 0, ends[-1]
    for sentence, end in enumerate(ends):
        peak, own = full(int8(0), THEME_CHANNELS), full(int16(0), THEME_CHANNELS)
        for at in range(uint64(start), uint64(end)):
            row = load(head.rows, ids[at] * THEME_CHANNELS, THEME_CHANNELS)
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
    store(floats, 0, logits + load(head.outputs, 2 * THEME_HIDDEN * TAG_LANES, TAG_LANES))
    tags = 0
    for tag in range(_TAGS):
        result.tag_logits[tag] = floats[tag]
        tags |= (floats[tag] >= head.thresholds[tag]) << tag
    result.tags = tags
    if tags & URGENT_MASK:
        _write_urgent_sentence(tokens, ends, floats, result)


@step
def _answer(head: ThemeTables, layer: int, inputs: np.ndarray, floats: np.ndarray) -> np.ndarray:
    """A sentence's or the text's part of the logits."""
    hidden = _dense(head.layers, layer * THEME_CHANNELS, inputs, (1 + layer) * THEME_CHANNELS)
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


@step
def floats_needed(tokens: int) -> int:
    return _slot(tokens // 4 + 1)  # a sentence has four tokens or more


@step
def _slot(sentence: int) -> int:
    """Where in `floats` a sentence's answers go, after the room for a hidden layer."""
    return THEME_HIDDEN + sentence * TAG_LANES


@subroutine
def _write_urgent_sentence(
    tokens: Scanned, ends: np.ndarray, floats: np.ndarray, result: np.record
) -> None:
    """The span of the sentence that answered highest for the likeliest of the text's kinds."""
    kind, most = 0, -np.inf
    for tag in range(_THEMES, _TAGS):
        if result.tags >> tag & 1 and result.tag_logits[tag] > most:
            kind, most = tag, result.tag_logits[tag]
    best = 0
    for sentence in range(len(ends)):
        if floats[_slot(sentence) + kind] > floats[_slot(best) + kind]:
            best = sentence
    first, stop = ends[best - 1] if best else 0, ends[best]
    for _ in range(_REACH):
        first -= first > 0 and not tokens.shapes[first - 1] & STOP
        stop += stop < ends[-1] and not tokens.shapes[stop - 1] & STOP
    result.urgent_start = characters(tokens.text, 0, tokens.starts[first])
    result.urgent_end = characters(tokens.text, 0, tokens.ends[stop - 1])
