"""Words and pairs of words, as columns of the last layer. A word's column is its id."""

import numpy as np
from numba import float32, uint64

from fervor.kernel.hash_table import look_up
from fervor.kernel.jit import entry, step
from fervor.kernel.words import ID_BITS, UNKNOWN


@step
def pair_key(ids: np.ndarray, at: int) -> int:
    """Of the pair that ends at a token. Looked up, it gives the pair's column, or 0."""
    before = ids[at - uint64(1)] if at else UNKNOWN
    return uint64(before) << uint64(ID_BITS) | uint64(ids[at])


@step
def sum_weights(columns: np.ndarray, count: int, weights: np.ndarray) -> tuple[float, float]:
    negative = positive = float32(0)
    for at in range(uint64(count)):
        negative += weights[uint64(columns[at]), 0]
        positive += weights[uint64(columns[at]), 1]
    return negative, positive


@step
def sum_tf_idf(
    columns: np.ndarray, count: int, weights: np.ndarray, idf: np.ndarray, seen: np.ndarray
) -> tuple[float, float, float]:
    """Each end's sum over `(1 + log tf) * idf`, and the sum of its squares.

    `weights` already include the idf. `seen` is all zeros before and after.
    """
    for at in range(count):
        seen[columns[at]] += 1
    negative = positive = squares = 0.0
    for at in range(count):
        column = columns[at]
        if seen[column]:
            frequency = 1 + np.log(seen[column])
            negative += frequency * weights[column, 0]
            positive += frequency * weights[column, 1]
            squares += (frequency * idf[column]) ** 2
            seen[column] = 0
    return negative, positive, squares


@entry
def find_all_pairs(ids: np.ndarray, offsets: np.ndarray, table: np.ndarray) -> np.ndarray:
    pairs = np.empty(len(ids), np.int32)
    for row in range(len(offsets) - 1):
        start = offsets[row]
        own = ids[start : offsets[row + 1]]
        for at in range(len(own)):
            pairs[start + at] = look_up(table, pair_key(own, uint64(at)))
    return pairs
