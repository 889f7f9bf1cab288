"""The theme head: a logit for each theme and urgent kind, from a row of numbers for each word.

An urgent report is one sentence in a long text. So each sentence answers by itself, from its
words' highest values, and the highest answer counts. The whole text adds a term of its own.
"""

from typing import NamedTuple

import numpy as np
from numba import float32, int8, int16, int64

from fervor.kernel.dense import Layers, dense_layer
from fervor.kernel.evidence import characters
from fervor.kernel.jit import step, subroutine
from fervor.kernel.lanes import convert, equal, full, load, store
from fervor.kernel.machine import prefetch
from fervor.kernel.scan import STOP
from fervor.kernel.spans import span
from fervor.kernel.tables import ThemeTables
from fervor.kernel.words import AHEAD, Text, Words, text_at
from fervor.labels import TAGS, THEMES

THEME_CHANNELS, THEME_HIDDEN = 64, 32
TAG_LANES = 16  # the tags, padded
SUM_UNIT = 8  # a scaled sum of 1, as an integer
SENTENCE, TEXT = range(2)  # the two layers
_TAGS, _THEMES = len(TAGS), len(THEMES)
_REACH = 25  # tokens by which a piece of a long sentence may grow on each side, to be shown whole

_dense = dense_layer(THEME_HIDDEN)


class Answers(NamedTuple):
    """The parts of the logits."""

    of_sentences: np.ndarray  # [sentence, TAG_LANES]
    of_texts: np.ndarray


@subroutine
def run_head(head: ThemeTables, words: Words, texts: int, room: Layers, answers: Answers) -> None:
    for index in range(texts):
        _pool_words(head, text_at(words, index), room, room.of_texts[index * 2 * THEME_CHANNELS :])
    _answer(head, SENTENCE, room.of_sentences, words.firsts[texts], room.sums, answers.of_sentences)
    _answer(head, TEXT, room.of_texts, texts, room.sums, answers.of_texts)


@step
def _pool_words(head: ThemeTables, text: Text, room: Layers, inputs: np.ndarray) -> None:
    """Write the inputs of a text's sentences, and its own."""
    peaks, sums = full(int8(0), THEME_CHANNELS), full(float32(0), THEME_CHANNELS)
    start, count = 0, len(text.ids)
    for sentence in range(len(text.sentence_ends)):
        end = int64(text.sentence_ends[sentence])
        peak, own = full(int8(0), THEME_CHANNELS), full(int16(0), THEME_CHANNELS)
        for at in range(start, end):
            prefetch_theme_row(head, text.ids[at + AHEAD])
            row = load(head.rows, text.ids[at] * THEME_CHANNELS, THEME_CHANNELS)
            peak, own = max(peak, row), own + convert(row, int16)
        peaks, sums, start = max(peaks, peak), sums + convert(own, float32), end
        place = (text.first_sentence + sentence) * THEME_CHANNELS
        store(room.of_sentences, place, convert(peak, int16))
    scale = float32(SUM_UNIT / max(np.sqrt(count), count / 16))
    store(inputs, 0, convert(peaks, int16))
    store(inputs, THEME_CHANNELS, convert(sums * full(scale, THEME_CHANNELS), int16))


@step
def tag_text(
    head: ThemeTables, text: Text, index: int, answers: Answers, result: np.record
) -> None:
    highest, own = full(float32(-np.inf), TAG_LANES), answers.of_texts[index * TAG_LANES :]
    for sentence in range(text.first_sentence, text.first_sentence + len(text.sentence_ends)):
        highest = max(highest, load(answers.of_sentences, sentence * TAG_LANES, TAG_LANES))
    logits = highest + load(own, 0, TAG_LANES)
    logits = logits + load(head.outputs, 2 * THEME_HIDDEN * TAG_LANES, TAG_LANES)
    result.tags = equal(logits, max(logits, load(head.thresholds, 0, TAG_LANES)))
    store(own, 0, logits)
    store(span(result.tag_logits), 0, load(own, 0, _TAGS))


@step
def prefetch_theme_row(head: ThemeTables, word: int) -> None:
    prefetch(head.rows, word * THEME_CHANNELS, THEME_CHANNELS)


@subroutine
def _answer(
    head: ThemeTables,
    layer: int,
    inputs: np.ndarray,
    rows: int,
    hidden: np.ndarray,
    answers: np.ndarray,
) -> None:
    """Write the sentences' or the texts' parts of the logits."""
    first = layer * THEME_HIDDEN
    _dense(
        head.layers[first * THEME_CHANNELS :], inputs, (1 + layer) * THEME_CHANNELS, rows, hidden
    )
    for at in range(0, rows * THEME_HIDDEN, THEME_HIDDEN):
        own = load(hidden, at, THEME_HIDDEN) * load(head.scales, first, THEME_HIDDEN)
        own = own + load(head.biases, first, THEME_HIDDEN)
        store(hidden, at, max(own, full(float32(0), THEME_HIDDEN)))
    weights = head.outputs[first * TAG_LANES :]
    for row in range(rows):
        # Two sums, so that neither addition waits for the one before it.
        even = odd = full(float32(0), TAG_LANES)
        for at in range(0, THEME_HIDDEN, 2):
            pair = hidden[row * THEME_HIDDEN + at :]
            even = even + load(weights, at * TAG_LANES, TAG_LANES) * full(pair[0], TAG_LANES)
            odd = odd + load(weights, (at + 1) * TAG_LANES, TAG_LANES) * full(pair[1], TAG_LANES)
        store(answers, row * TAG_LANES, even + odd)


@subroutine
def write_urgent_sentence(
    data: np.ndarray, text: Text, answers: Answers, result: np.record
) -> None:
    """The span of the sentence that answered highest for the likeliest of the text's kinds."""
    kind, most = 0, -np.inf
    for tag in range(_THEMES, _TAGS):
        if result.tags >> tag & 1 and result.tag_logits[tag] > most:
            kind, most = tag, result.tag_logits[tag]
    best, ends = 0, text.sentence_ends
    of_kind = answers.of_sentences[text.first_sentence * TAG_LANES + kind :]
    for sentence in range(len(ends)):
        if of_kind[sentence * TAG_LANES] > of_kind[best * TAG_LANES]:
            best = sentence
    first, stop = ends[best - 1] if best else 0, ends[best]
    for _ in range(_REACH):
        first -= first > 0 and not text.shapes[first - 1] & STOP
        stop += stop < len(text.ids) and not text.shapes[stop - 1] & STOP
    result.urgent_start = characters(data[: text.starts[first]])
    result.urgent_end = characters(data[: text.ends[stop - 1]])
