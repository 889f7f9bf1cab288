"""A batch of UTF-8 texts to their probabilities: scan, tell the language, look up, add.

Each text is worked out alone and in a fixed order, so its batch cannot change its score.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from numba import float32, typeof, uint64

from fervor.kernel import outputs
from fervor.kernel import tables as layout
from fervor.kernel.evidence import characters, has_opinion, weigh_tokens, write_phrases
from fervor.kernel.hash_table import look_up
from fervor.kernel.jit import entry, step
from fervor.kernel.lanes import full, load, store, total
from fervor.kernel.languages import identify_language
from fervor.kernel.machine import prefetch
from fervor.kernel.network import CHANNELS, HIDDEN, cut_sentences, prefetch_look_ups, run_network
from fervor.kernel.ngrams import pair_key, sum_tf_idf, sum_weights
from fervor.kernel.scan import ELONGATED, PAUSE, UPPERCASE, WORD, Scanned, room_to_scan, scan
from fervor.kernel.tables import CLASSES, COUNTS, ROW, Tables, pin, pinned
from fervor.kernel.themes import floats_needed, tag_text
from fervor.kernel.words import FOREIGN_BELOW, UNKNOWN, identify, longest
from fervor.labels import NEITHER, UNSCORED, URGENT_MASK, VERY_NEGATIVE, VERY_POSITIVE

NO_EXPLANATIONS = np.empty(0, outputs.EXPLANATION)
NO_NETWORK_OUTPUTS = np.empty((0, HIDDEN), np.float32)


class Work(NamedTuple):
    """Room for one text's working, used again for each text of a batch."""

    ids: np.ndarray
    sentence_ends: np.ndarray
    pairs: np.ndarray
    contributions: np.ndarray
    seen: np.ndarray
    sums: np.ndarray  # of the words' rows
    factors: np.ndarray  # what each of those sums is worth in this text
    dense: np.ndarray  # the counts, their proportions and the network's outputs
    layer_inputs: np.ndarray
    tag_answers: np.ndarray


def bind(tables: Sequence[Tables]) -> Callable[..., None]:
    """`score_batch` for these tables, compiled, and called with no look at the arguments' types.

    That look would cost as much as scoring a short text.
    """
    memory = pin(tables)
    arrays = np.empty(0, np.int64), np.empty(0, outputs.RESULT), NO_EXPLANATIONS, NO_NETWORK_OUTPUTS
    bound = partial(score_batch.compile(tuple(map(typeof, (memory, b"", *arrays)))), memory)
    vars(bound)["tables"] = tables  # so that they live as long as it does
    return bound


@entry
def score_batch(
    memory: np.ndarray,
    data: bytes,
    offsets: np.ndarray,
    results: np.ndarray,
    explanations: np.ndarray,
    network_outputs: np.ndarray,
) -> None:
    """Fill in each text's row of the last three, which start as zeros.

    A caller that wants no explanations, or none of the network's outputs, gives an empty array.
    """
    size, idf_columns = _room_needed(memory, offsets)
    tokens = room_to_scan(size)
    work = Work(
        np.empty(size, np.int32),
        np.empty(size, np.int32),
        np.empty(size, np.int32),
        np.empty(size, np.float32),
        np.zeros(idf_columns, np.int32),
        np.empty(ROW, np.float32),
        np.empty(ROW, np.float32),
        np.empty(2 * COUNTS + HIDDEN, np.float32),
        np.empty(CHANNELS, np.int16),
        np.empty(floats_needed(size), np.float32),
    )
    _score_each(memory, data, offsets, tokens, work, results, explanations, network_outputs)


@step
def _room_needed(memory: np.ndarray, offsets: np.ndarray) -> tuple[int, int]:
    tables = pinned(memory, 0)
    return min(longest(offsets), 4 * tables.max_characters) + 1, tables.most_idf_columns


@step
def _score_each(
    memory: np.ndarray,
    data: np.ndarray,
    offsets: np.ndarray,
    tokens: Scanned,
    work: Work,
    results: np.ndarray,
    explanations: np.ndarray,
    network_outputs: np.ndarray,
) -> None:
    for row in range(len(results)):
        result = results[row]
        for tag in range(len(result.tag_logits)):
            result.tag_logits[tag] = np.nan
        count, language, reason = _read(
            memory, data, offsets[row], offsets[row + 1], tokens, work.ids
        )
        if reason:
            result.very_negative = result.very_positive = np.nan
            result.label, result.reason = UNSCORED, reason
            continue
        tables, result.language = pinned(memory, language), language + 1
        end, words, scale = _score(tables, tokens, work, count, result)
        if len(explanations):
            _explain(tables, tokens, work, count, end, words, scale, explanations[row])
        if len(network_outputs):
            store(network_outputs, row * HIDDEN, load(work.dense, 2 * COUNTS, HIDDEN))


@step
def _read(
    memory: np.ndarray, data: np.ndarray, start: int, end: int, tokens: Scanned, ids: np.ndarray
) -> tuple[int, int, int]:
    """How many tokens a text has, which model reads it, and the reason not to score it, or 0."""
    shared = pinned(memory, 0)
    limit = shared.max_characters
    if end - start > limit and (end - start > 4 * limit or characters(data, start, end) > limit):
        return 0, 0, outputs.TOO_LONG
    count = scan(data, start, end, shared.alphabet, tokens)
    if not count:
        return 0, 0, outputs.EMPTY
    language = identify_language(shared.identifier, tokens, count, ids)
    if language >= shared.identifier.models:
        return 0, 0, outputs.OTHER_LANGUAGE
    count, nativeness = identify(tokens, count, pinned(memory, language).spellings, ids)
    if nativeness < FOREIGN_BELOW:
        return 0, 0, outputs.OTHER_LANGUAGE
    for at in range(count):
        if ids[at] != UNKNOWN and not tokens.shapes[at] & PAUSE:
            return count, language, 0
    return 0, 0, outputs.NO_KNOWN_WORDS


@step
def _score(
    tables: Tables, tokens: Scanned, work: Work, count: int, result: np.record
) -> tuple[int, int, float]:
    """Write a text's result. Returns what `_explain` needs: the end, the words and the scale."""
    ends = work.sentence_ends[: cut_sentences(tokens.shapes, count, work.sentence_ends)]
    if len(tables.filters):
        hidden = work.dense[2 * COUNTS :]
        run_network(tables, work.ids, tokens.shapes, ends, work.layer_inputs, hidden)
    else:
        for at in range(uint64(count)):
            prefetch_look_ups(tables, work.ids, at)
    for at in range(uint64(count)):
        work.pairs[at] = look_up(tables.pairs, pair_key(work.ids, at))
        prefetch(tables.ngram_weights, 2 * work.pairs[at])
    if len(tables.themes.rows):
        tag_text(tables.themes, tokens, work.ids, ends, work.layer_inputs, work.tag_answers, result)
    words = _sum_rows(tables, tokens, work, count)
    negative, positive, scale = _ngrams(tables, work, count)
    negative += _other_logit(tables, work, VERY_NEGATIVE)
    positive += _other_logit(tables, work, VERY_POSITIVE)
    result.very_negative = 1 / (1 + np.exp(-negative))
    result.very_positive = 1 / (1 + np.exp(-positive))
    label = _label(tables, result)
    if label != NEITHER and not has_opinion(tables, tokens, work.ids, work.pairs, count):
        label = NEITHER
    result.label = label
    likelier = VERY_POSITIVE if positive > negative else VERY_NEGATIVE
    return likelier if label == NEITHER else label, words, scale


@step
def _explain(
    tables: Tables,
    tokens: Scanned,
    work: Work,
    count: int,
    end: int,
    words: int,
    scale: float,
    explanation: np.record,
) -> None:
    _set_factors(tables, work, end, words, scale)
    weigh_tokens(tables, tokens, work.ids, work.pairs, count, work.factors, work.contributions)
    write_phrases(tables, tokens, work.ids, work.pairs, work.contributions, count, explanation)
    for at in range(2 * COUNTS):
        explanation.lexicon[at] = work.dense[at]


@step
def _sum_rows(tables: Tables, tokens: Scanned, work: Work, count: int) -> int:
    """Add up the words' rows, and write the counts and proportions. Returns the words."""
    sums = full(float32(0), ROW)
    words = uppercase = elongated = 0
    for at in range(uint64(count)):
        sums = sums + load(tables.rows, work.ids[at] * ROW, ROW)
        words += tokens.shapes[at] & WORD != 0
        uppercase += tokens.shapes[at] & UPPERCASE != 0
        elongated += tokens.shapes[at] & ELONGATED != 0
    store(work.sums, 0, sums)
    work.sums[CLASSES + layout.UPPERCASE_WORDS] = uppercase
    work.sums[CLASSES + layout.ELONGATIONS] = elongated
    words = max(words, 1)
    for at in range(COUNTS):
        work.dense[at] = work.sums[CLASSES + at]
        work.dense[COUNTS + at] = min(work.sums[CLASSES + at] / words, 1)
    return words


@step
def _ngrams(tables: Tables, work: Work, count: int) -> tuple[float, float, float]:
    """The n-grams' log-odds for each end, and the scale by which one's weight counts."""
    weights = tables.ngram_weights
    if len(tables.idf):
        of_words = sum_tf_idf(work.ids, count, weights, tables.idf, work.seen)
        of_pairs = sum_tf_idf(work.pairs, count, weights, tables.idf, work.seen)
        scale = 1 / np.sqrt(of_words[2] + of_pairs[2] or 1)
        return (of_words[0] + of_pairs[0]) * scale, (of_words[1] + of_pairs[1]) * scale, scale
    negative, positive = sum_weights(work.pairs, count, weights)
    scale = 1 / np.sqrt(count)
    negative, positive = negative + work.sums[layout.NGRAM], positive + work.sums[layout.NGRAM + 1]
    return negative * scale, positive * scale, scale


@step
def _other_logit(tables: Tables, work: Work, end: int) -> float:
    """The bias, Doc2Vec, the lexicon features and the network."""
    share = work.sums[layout.DOC2VEC_SHARE] or 1
    logit = tables.bias[end] + work.sums[layout.DOC2VEC + end] / share
    width = tables.dense_weights.shape[1]
    for at in range(0, width, ROW):
        weights = load(tables.dense_weights, end * width + at, ROW)
        logit += total(load(work.dense, at, ROW) * weights)
    return logit


@step
def _set_factors(tables: Tables, work: Work, end: int, words: int, scale: float) -> None:
    factors, weights = work.factors, tables.dense_weights[end]
    for at in range(ROW):
        factors[at] = 0
    if len(tables.opinions):
        # An n-gram's lean from the other end to this: "good" is praise, if seldom the highest.
        factors[layout.NGRAM + end], factors[layout.NGRAM + 1 - end] = scale / 2, -scale / 2
        return
    factors[layout.NGRAM + end] = scale
    factors[layout.DOC2VEC + end] = 1 / (work.sums[layout.DOC2VEC_SHARE] or 1)
    for at in range(COUNTS):
        factors[CLASSES + at] = weights[at] + weights[COUNTS + at] / words


@step
def _label(tables: Tables, result: np.record) -> int:
    """Should both ends pass, the higher probability wins. An urgent report is never praise."""
    negative = result.very_negative >= tables.thresholds[VERY_NEGATIVE]
    positive = result.very_positive >= tables.thresholds[VERY_POSITIVE]
    positive &= not result.tags & URGENT_MASK
    if positive and (result.very_positive > result.very_negative or not negative):
        return VERY_POSITIVE
    return VERY_NEGATIVE if negative else NEITHER
