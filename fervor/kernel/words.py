"""Tokens to the words of a vocabulary, and whether they look like the vocabulary's language."""

import numpy as np
from numba import int64, uint64

from fervor.kernel.hash_table import look_up, prefetch_slot
from fervor.kernel.jit import entry, step
from fervor.kernel.scan import CAPITALISED, NUMBER, WORD, Scanned, room_to_scan, scan

# A value in the table of spellings: the word's id, and above it how native the spelling is.
UNKNOWN = 0
ID_BITS = 18
ID = (1 << ID_BITS) - 1
# Nativeness is the log-odds that a word is of the language, in tenths, kept above zero by NEUTRAL.
NEUTRAL = 128
_UNKNOWN_WORD, _LIKELY_NAME = -25, -8
FOREIGN_BELOW = -35


@step
def identify(tokens: Scanned, count: int, table: np.ndarray, ids: np.ndarray) -> tuple[int, int]:
    """Write each token's word to `ids`. Return how many remain, and their summed nativeness.

    Names are the unknown word too. A run of unknown tokens becomes one, with no case, so that
    "Ana", "IKEA" and "Acme Widgets" all read alike and cannot sway a score.
    """
    for at in range(uint64(count)):
        prefetch_slot(table, tokens.keys[at] ^ tokens.accents[at])
    kept, nativeness = uint64(0), 0
    for at in range(uint64(count)):
        value, shape = look_up_token(table, tokens, at), tokens.shapes[at]
        if value:
            nativeness += (value >> ID_BITS) - NEUTRAL
        elif shape & WORD and not shape & NUMBER:
            nativeness += _LIKELY_NAME if shape & CAPITALISED else _UNKNOWN_WORD
        if value & ID == UNKNOWN:
            if kept and ids[kept - uint64(1)] == UNKNOWN:
                tokens.ends[kept - uint64(1)] = tokens.ends[at]
                continue
            shape = WORD
        ids[kept], tokens.shapes[kept] = value & ID, shape
        tokens.starts[kept], tokens.ends[kept] = tokens.starts[at], tokens.ends[at]
        kept += uint64(1)
    return int64(kept), nativeness


@step
def look_up_token(table: np.ndarray, tokens: Scanned, at: int) -> int:
    """As it is spelled, or else without its accents."""
    key, accents = tokens.keys[at], tokens.accents[at]
    value = look_up(table, key ^ accents)
    return look_up(table, key) if accents and not value else value


@step
def longest(offsets: np.ndarray) -> int:
    size = 0
    for row in range(len(offsets) - 1):
        size = max(size, offsets[row + 1] - offsets[row])
    return size


@entry
def identify_all(
    data: np.ndarray, offsets: np.ndarray, alphabet: np.ndarray, table: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The ids and shapes of a batch's tokens, end to end, and how many each text has."""
    tokens = room_to_scan(longest(offsets))
    ids, shapes = np.empty(len(data), np.int32), np.empty(len(data), np.uint8)
    counts = np.empty(len(offsets) - 1, np.int64)
    total = 0
    for row in range(len(counts)):
        count = scan(data, offsets[row], offsets[row + 1], alphabet, tokens)
        counts[row] = identify(tokens, count, table, ids[total:])[0]
        for at in range(counts[row]):
            shapes[total + at] = tokens.shapes[at]
        total += counts[row]
    return ids[:total], shapes[:total], counts
