"""A batch of UTF-8 texts to their probabilities: scan, tell the language, look up, add.

Texts go through each step a block at a time, and a language at a time. So a step's tables stay in
the cache, and it can fetch a later text's rows while it works. Each text's sums are its own and in
a fixed order, so its batch cannot change its score.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numba import float32, int32, typeof

from fervor.kernel import outputs
from fervor.kernel.dense import Layers
from fervor.kernel.evidence import LANES, characters, contribution, has_evidence, write_phrases
from fervor.kernel.jit import kernel_entry, step, subroutine
from fervor.kernel.lanes import full, load, store
from fervor.kernel.languages import Guesses, identify_languages, room_for_guesses
from fervor.kernel.linear import Sums, logits, prefetch_weights, room_for_sums, write_factors
from fervor.kernel.network import CHANNELS, HIDDEN, cut_sentences, prefetch_filters, run_network
from fervor.kernel.ngrams import find_pairs
from fervor.kernel.pinning import Pinned
from fervor.kernel.scan import PAUSE, Scanned, room_to_scan, scan
from fervor.kernel.spans import span
from fervor.kernel.tables import LEXICON, ROW, Compiled, Tables
from fervor.kernel.themes import (
    TAG_LANES,
    Answers,
    prefetch_theme_row,
    run_head,
    tag_text,
    write_urgent_sentence,
)
from fervor.kernel.words import (
    AHEAD,
    FOREIGN_BELOW,
    SPARE,
    UNKNOWN,
    Text,
    Words,
    identify,
    room_for_words,
    text_at,
)
from fervor.labels import NEITHER, TAGS, UNSCORED, URGENT_MASK, VERY_NEGATIVE, VERY_POSITIVE

NO_EXPLANATIONS = np.empty(0, outputs.EXPLANATION)
NO_NETWORK_OUTPUTS = np.empty((0, HIDDEN), np.float32)
_BLOCK_TEXTS, _BLOCK_TOKENS = 512, 16_384  # a block ends when it has so many of either
_TAGS = len(TAGS)


class Work(NamedTuple):
    """A bundle's tables, and room for one call's working. Pages never touched take no memory."""

    compiled: Compiled
    tokens: Scanned
    token_offsets: np.ndarray  # [text of the block]
    guesses: Guesses
    chosen: np.ndarray  # the block's texts that are in one language
    words: Words
    layers: Layers
    hidden: np.ndarray  # [chosen text, HIDDEN]
    sums: Sums
    answers: Answers
    factors: np.ndarray
    contributions: np.ndarray
    peaks: np.ndarray


def bind(compiled: Compiled) -> Callable[..., None]:
    """`score_batch` for these tables, compiled, and called with no look at the arguments' types.

    That look would cost as much as scoring a short text. Calls at once each get their own `Work`.
    """
    idle = [_new_work(compiled)]
    arrays = np.empty(0, np.int64), np.empty(0, outputs.RESULT), NO_EXPLANATIONS, NO_NETWORK_OUTPUTS
    run = score_batch.compile(tuple(map(typeof, (idle[0], b"", *arrays))))

    def bound(
        data: bytes,
        offsets: np.ndarray,
        results: np.ndarray,
        explanations: np.ndarray = NO_EXPLANATIONS,
        network_outputs: np.ndarray = NO_NETWORK_OUTPUTS,
    ) -> None:
        try:
            work = idle.pop()
        except IndexError:
            work = _new_work(compiled)
        run(work, data, offsets, results, explanations, network_outputs)
        idle.append(work)

    return bound


def _new_work(compiled: Compiled) -> Pinned:
    size = 4 * compiled.max_characters  # in bytes, each of which may be a token
    sentences = _BLOCK_TEXTS + (_BLOCK_TOKENS + size) // 4  # of four tokens, or a whole text
    work = Work(
        compiled,
        room_to_scan(size, _BLOCK_TOKENS + size + SPARE),
        np.zeros(_BLOCK_TEXTS + 1, np.int64),
        room_for_guesses(_BLOCK_TEXTS),
        np.empty(_BLOCK_TEXTS, np.int64),
        room_for_words(_BLOCK_TEXTS, _BLOCK_TOKENS + size),
        Layers(
            np.empty((sentences, CHANNELS), np.int16),
            np.empty((_BLOCK_TEXTS, CHANNELS), np.int16),
            np.empty((sentences, HIDDEN), np.float32),
        ),
        np.empty((_BLOCK_TEXTS, HIDDEN), np.float32),
        room_for_sums(max(len(tables.idf) for tables in compiled.models)),
        Answers(*(np.empty((rows, TAG_LANES), np.float32) for rows in (sentences, _BLOCK_TEXTS))),
        np.empty(ROW, np.float32),
        np.empty(size, np.float32),
        np.empty(size + LANES, np.float32),
    )
    return Pinned(work)


@kernel_entry
def score_batch(
    work: Work,
    data: bytes,
    offsets: np.ndarray,
    results: np.ndarray,
    explanations: np.ndarray,
    network_outputs: np.ndarray,
) -> None:
    """Fill in each text's row of the last three, which start as zeros.

    A caller that wants no explanations, or none of the network's outputs, gives an empty array.
    """
    done, models = 0, work.compiled.models
    while done < len(results):
        count = _read_block(work, span(data), span(offsets)[done:], span(results)[done:])
        for language in range(len(models)):
            tables, chosen = models[language], _choose(work, count, language)
            if len(chosen):
                _prepare(tables, work, chosen)
            for index in range(len(chosen)):
                row, text = done + chosen[index], text_at(work.words, index)
                result = span(results)[row]
                result.reason = _reason_against(text, work.words.nativeness[index])
                if result.reason:
                    continue
                own = span(data)[span(offsets)[row] : span(offsets)[row + 1]]
                result.language, hidden = language + 1, work.hidden[index * HIDDEN :]
                if len(tables.themes.rows):
                    tag_text(tables.themes, text, index, work.answers, result)
                if result.tags & URGENT_MASK:
                    write_urgent_sentence(own, text, work.answers, result)
                _score(tables, text, hidden, work, result)
                if len(explanations):
                    _explain(tables, own, text, work, span(explanations)[row])
                if len(network_outputs):
                    store(span(network_outputs), row * HIDDEN, load(hidden, 0, HIDDEN))
        done += count


@step
def _read_block(work: Work, data: np.ndarray, offsets: np.ndarray, results: np.ndarray) -> int:
    """Scan the first texts and tell their languages. Returns how many, all unscored so far."""
    compiled, limit = work.compiled, work.compiled.max_characters
    count = tokens = 0
    while count < len(results) and count < _BLOCK_TEXTS and tokens < _BLOCK_TOKENS:
        text, result = data[offsets[count] : offsets[count + 1]], results[count]
        result.very_negative = result.very_positive = np.nan
        store(span(result.tag_logits), 0, full(float32(np.nan), _TAGS))
        result.label, result.reason = UNSCORED, outputs.TOO_LONG
        if len(text) <= limit or (len(text) <= 4 * limit and characters(text) <= limit):
            tokens = scan(text, compiled.alphabet, work.tokens, tokens)
            is_empty = tokens == work.token_offsets[count]
            result.reason = outputs.EMPTY if is_empty else outputs.OTHER_LANGUAGE
        count += 1
        work.token_offsets[count] = tokens
    if len(compiled.identifier.spellings):
        of_texts = work.token_offsets[: count + 1]
        identify_languages(compiled.identifier, work.tokens, of_texts, work.guesses)
    return count


@step
def _choose(work: Work, count: int, language: int) -> np.ndarray:
    """The block's texts that are in a language and have tokens."""
    found = 0
    for text in range(count):
        work.chosen[found] = text
        has_tokens = work.token_offsets[text + 1] > work.token_offsets[text]
        found += has_tokens & (work.guesses.languages[text] == language)
    return work.chosen[:found]


@subroutine
def _prepare(tables: Tables, work: Work, chosen: np.ndarray) -> None:
    """Write the chosen texts' words, pairs, sentences, network outputs and answers for tags."""
    words, texts = work.words, len(chosen)
    identify(tables.spellings, work.tokens, work.token_offsets, chosen, words)
    offsets, first_words = words.offsets[: texts + 1], min(AHEAD, words.offsets[texts])
    for of_words in words.ids, words.pairs:  # or stale ones would be prefetched
        store(of_words, offsets[texts], full(int32(0), AHEAD))
    for at in range(first_words):
        prefetch_filters(tables, words.ids[at])
    find_pairs(tables.pairs, words.ids, offsets, words.keys, words.pairs)
    for at in range(first_words):
        prefetch_theme_row(tables.themes, words.ids[at])
        prefetch_weights(tables, words.ids[at], words.pairs[at])
    for index in range(texts):
        shapes, first = words.shapes[offsets[index] : offsets[index + 1]], words.firsts[index]
        words.firsts[index + 1] = first + cut_sentences(shapes, words.sentence_ends[first:])
    if len(tables.filters):
        run_network(tables, words, texts, work.layers, work.hidden)
    if len(tables.themes.rows):
        run_head(tables.themes, words, texts, work.layers, work.answers)


@step
def _reason_against(text: Text, nativeness: int) -> int:
    """The reason not to score a text that has tokens, or 0."""
    if nativeness < FOREIGN_BELOW:
        return outputs.OTHER_LANGUAGE
    for at in range(len(text.ids)):
        if text.ids[at] != UNKNOWN and not text.shapes[at] & PAUSE:
            return 0
    return outputs.NO_KNOWN_WORDS


@step
def _score(tables: Tables, text: Text, hidden: np.ndarray, work: Work, result: np.record) -> None:
    """Write a text's result, and the factors of the end that its evidence is for."""
    negative, positive = logits(tables, text, hidden, work.sums)
    result.very_negative = 1 / (1 + np.exp(-negative))
    result.very_positive = 1 / (1 + np.exp(-positive))
    label = _label(tables, result)
    if label != NEITHER:
        write_factors(tables, work.sums, label, work.factors)
        label = label if has_evidence(tables, text, work.factors) else NEITHER
    if label == NEITHER:
        likelier = VERY_POSITIVE if positive > negative else VERY_NEGATIVE
        write_factors(tables, work.sums, likelier, work.factors)
    result.label = label


@step
def _explain(
    tables: Tables, data: np.ndarray, text: Text, work: Work, explanation: np.record
) -> None:
    contributions = work.contributions[: len(text.ids)]
    for at in range(len(contributions)):
        contributions[at] = contribution(tables, text, work.factors, at)
    write_phrases(tables, data, text, contributions, work.peaks, explanation)
    store(span(explanation.lexicon), 0, load(work.sums.lexicon, 0, LEXICON))


@step
def _label(tables: Tables, result: np.record) -> int:
    """Should both ends pass, the higher probability wins. An urgent report is never praise."""
    negative = result.very_negative >= tables.thresholds[VERY_NEGATIVE]
    positive = result.very_positive >= tables.thresholds[VERY_POSITIVE]
    positive &= not result.tags & URGENT_MASK
    if positive and (result.very_positive > result.very_negative or not negative):
        return VERY_POSITIVE
    return VERY_NEGATIVE if negative else NEITHER
