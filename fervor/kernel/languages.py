"""Which language a text is in: naive Bayes over its words, for all languages at once."""

from typing import NamedTuple

import numpy as np
from numba import int16

from fervor.kernel.hash_table import look_up, look_up_all
from fervor.kernel.jit import step, subroutine
from fervor.kernel.lanes import convert, equal, full, highest, load, store
from fervor.kernel.machine import prefetch, trailing_zeros
from fervor.kernel.scan import Scanned
from fervor.kernel.tables import Identifier

MOST_LANGUAGES = 32
STEPS = 8  # to a unit of log-likelihood, in the table's integers
_ROUNDS, _ROUND = 4, 8  # a text is sampled in rounds of so many tokens, each spread over all of it
_CLEAR_LEAD = 14 * STEPS  # which ends the sampling


class Guesses(NamedTuple):
    """Room to tell the languages of several texts."""

    languages: np.ndarray  # [text]: the index of the likeliest; of equal ones, the first
    fits: np.ndarray  # [text, language]
    unclear: np.ndarray  # the texts that get another round
    keys: np.ndarray  # [unclear text, _ROUND], of the tokens sampled
    accents: np.ndarray
    rows: np.ndarray


def room_for_guesses(texts: int) -> Guesses:
    return Guesses(
        np.zeros(texts, np.int64),
        np.zeros((texts, MOST_LANGUAGES), np.int16),
        np.zeros(texts, np.int64),
        np.zeros((texts, _ROUND), np.uint64),
        np.zeros((texts, _ROUND), np.uint64),
        np.zeros((texts, _ROUND), np.int32),
    )


@subroutine
def identify_languages(
    identifier: Identifier, tokens: Scanned, offsets: np.ndarray, guesses: Guesses
) -> None:
    """Write the language of each text, whose tokens `offsets` tells apart."""
    unclear = guesses.unclear[: len(offsets) - 1]
    for text in range(len(unclear)):
        unclear[text] = text
        store(guesses.fits, text * MOST_LANGUAGES, load(identifier.priors, 0, MOST_LANGUAGES))
    for first in range(_ROUNDS):
        _sample(identifier, tokens, offsets, unclear, first, guesses)
        kept = 0
        for index in range(len(unclear)):
            text = unclear[kept] = unclear[index]
            is_clear = _add_round(identifier, guesses.rows[index * _ROUND :], guesses, text)
            kept += (not is_clear) & (first + 1 < _stride(offsets, text))
        unclear = unclear[:kept]


@step
def _stride(offsets: np.ndarray, text: int) -> int:
    return (offsets[text + 1] - offsets[text] + _ROUND - 1) // _ROUND


@step
def _sample(
    identifier: Identifier,
    tokens: Scanned,
    offsets: np.ndarray,
    texts: np.ndarray,
    first: int,
    guesses: Guesses,
) -> None:
    """Write a round's rows of `fits` for each of the texts. Past a text's end, they are row 0."""
    keys, accents, rows = guesses.keys[: len(texts) * _ROUND], guesses.accents, guesses.rows
    for index in range(len(texts)):
        text = texts[index]
        at, end, stride = offsets[text] + first, offsets[text + 1], _stride(offsets, text)
        for slot in range(index * _ROUND, (index + 1) * _ROUND):
            accents[slot] = tokens.accents[at] * (at < end)
            keys[slot] = (tokens.keys[at] ^ tokens.accents[at]) * (at < end)
            at += stride
    look_up_all(identifier.spellings, keys, rows)
    for slot in range(len(keys)):
        if (rows[slot] == 0) & (accents[slot] != 0):
            rows[slot] = look_up(identifier.spellings, keys[slot] ^ accents[slot])
        prefetch(identifier.fits, rows[slot] * MOST_LANGUAGES, MOST_LANGUAGES)


@step
def _add_round(identifier: Identifier, rows: np.ndarray, guesses: Guesses, text: int) -> bool:
    """Returns whether the text's language is now clear."""
    fits = load(guesses.fits, text * MOST_LANGUAGES, MOST_LANGUAGES)
    for at in range(_ROUND):
        row = load(identifier.fits, rows[at] * MOST_LANGUAGES, MOST_LANGUAGES)
        fits = fits + convert(row, int16)
    store(guesses.fits, text * MOST_LANGUAGES, fits)
    best, helped = highest(fits), fits + full(int16(_CLEAR_LEAD), MOST_LANGUAGES)
    guesses.languages[text] = trailing_zeros(equal(fits, best))
    leaders = equal(max(helped, best), helped)
    return not leaders & leaders - 1
