"""Tokens to the words of a vocabulary, and whether they look like the vocabulary's language."""

from typing import NamedTuple

import numpy as np

from fervor.kernel.hash_table import look_up, look_up_all
from fervor.kernel.jit import kernel_entry, step
from fervor.kernel.lanes import load, store
from fervor.kernel.pinning import Pinned
from fervor.kernel.scan import CAPITALISED, NUMBER, WORD, Scanned, room_to_scan, scan
from fervor.kernel.spans import span

# A value in the table of spellings: the word's id, and above it how native the spelling is.
UNKNOWN = 0
ID_BITS = 18
ID = (1 << ID_BITS) - 1
# Nativeness is the log-odds that a word is of the language, in tenths, kept above zero by NEUTRAL.
NEUTRAL = 128
_UNKNOWN_WORD, _LIKELY_NAME = -25, -8
FOREIGN_BELOW = -35
AHEAD = 96  # words between prefetching one's rows and needing them, which may be a later text's
SPARE = AHEAD  # places past the last token or word, which a vector or a prefetch may reach


class Words(NamedTuple):
    """The words of several texts: text `i` has those from `offsets[i]` to `offsets[i + 1]`."""

    offsets: np.ndarray
    nativeness: np.ndarray  # [text], summed
    firsts: np.ndarray  # [text]: its first sentence
    keys: np.ndarray  # room for those being looked up
    ids: np.ndarray
    shapes: np.ndarray
    starts: np.ndarray  # in the bytes of the word's text
    ends: np.ndarray
    pairs: np.ndarray  # the column of the pair that ends at the word, or 0
    sentence_ends: np.ndarray  # in the words of the sentence's text


class Text(NamedTuple):
    """One text's part of `Words`."""

    ids: np.ndarray
    shapes: np.ndarray
    starts: np.ndarray
    ends: np.ndarray
    pairs: np.ndarray
    sentence_ends: np.ndarray
    first_sentence: int


def room_for_words(texts: int, words: int) -> Words:
    of_words = np.uint64, np.int32, np.uint8, np.int32, np.int32, np.int32, np.int32
    return Words(
        *np.zeros((3, texts + 1), np.int64), *(np.empty(words + SPARE, kind) for kind in of_words)
    )


@step
def text_at(words: Words, index: int) -> Text:
    own, first = slice(words.offsets[index], words.offsets[index + 1]), words.firsts[index]
    return Text(
        words.ids[own],
        words.shapes[own],
        words.starts[own],
        words.ends[own],
        words.pairs[own],
        words.sentence_ends[first : words.firsts[index + 1]],
        first,
    )


@step
def identify(
    table: np.ndarray, tokens: Scanned, offsets: np.ndarray, chosen: np.ndarray, words: Words
) -> None:
    """Write the words of the chosen texts, whose tokens `offsets` tells apart."""
    count = 0
    for index in range(len(chosen)):
        start, end = offsets[chosen[index]], offsets[chosen[index] + 1]
        for at in range(start, end, 8):
            exact = load(tokens.keys, at, 8) ^ load(tokens.accents, at, 8)
            store(words.keys, count + at - start, exact)
        count += end - start
    look_up_all(table, words.keys[:count], words.ids)
    count = 0
    for index in range(len(chosen)):
        start, end = offsets[chosen[index]], offsets[chosen[index] + 1]
        _keep_words(table, tokens, start, words.ids[count : count + end - start], words, index)
        count += end - start


@step
def _keep_words(
    table: np.ndarray, tokens: Scanned, start: int, values: np.ndarray, words: Words, index: int
) -> None:
    """Add a text, given the table's value for each of its tokens.

    Names are the unknown word too. A run of unknown tokens becomes one, with no case, so that
    "Ana", "IKEA" and "Acme Widgets" all read alike and cannot sway a score.
    """
    first = kept = words.offsets[index]
    nativeness = 0
    for at in range(start, start + len(values)):
        value, shape = values[at - start], tokens.shapes[at]
        if not value and tokens.accents[at]:
            value = look_up(table, tokens.keys[at])
        if value:
            nativeness += (value >> ID_BITS) - NEUTRAL
        elif shape & WORD and not shape & NUMBER:
            nativeness += _LIKELY_NAME if shape & CAPITALISED else _UNKNOWN_WORD
        if value & ID == UNKNOWN:
            if kept > first and words.ids[kept - 1] == UNKNOWN:
                words.ends[kept - 1] = tokens.ends[at]
                continue
            shape = WORD
        words.ids[kept], words.shapes[kept] = value & ID, shape
        words.starts[kept], words.ends[kept] = tokens.starts[at], tokens.ends[at]
        kept += 1
    words.offsets[index + 1], words.nativeness[index] = kept, nativeness


def identify_all(
    data: bytes, offsets: np.ndarray, alphabet: np.ndarray, table: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The ids and shapes of a batch's words, end to end, and how many each text has."""
    texts = np.arange(len(offsets) - 1)
    tokens, words = (
        room_to_scan(len(data), len(data) + SPARE),
        room_for_words(len(texts), len(data)),
    )
    _identify_all(data, offsets.copy(), texts, alphabet, table, Pinned(tokens), Pinned(words))
    return words.ids[: words.offsets[-1]], words.shapes[: words.offsets[-1]], np.diff(words.offsets)


@kernel_entry
def _identify_all(
    data: bytes,
    offsets: np.ndarray,
    texts: np.ndarray,
    alphabet: np.ndarray,
    table: np.ndarray,
    tokens: Scanned,
    words: Words,
) -> None:
    """Leaves `offsets` as those of the tokens."""
    count = 0
    for row in texts:
        text, offsets[row] = span(data)[offsets[row] : offsets[row + 1]], count
        count = scan(text, span(alphabet), tokens, count)
    offsets[-1] = count
    identify(span(table), tokens, span(offsets), span(texts), words)
