"""Words and pairs of words, as columns of the last layer. A word's column is its id."""

import numpy as np
from numba import float32, uint64

from fervor.kernel.jit import entry, step
from fervor.kernel.table import look_up
from fervor.kernel.words import ID_BITS, UNKNOWN, longest


@step
def find_pairs(
    ids: np.ndarray, count: int, table: np.ndarray, keys: np.ndarray, pairs: np.ndarray
) -> None:
    """Write the column of the pair that ends at each token, or 0. `keys` is room to work in."""
    before = uint64(UNKNOWN)
    for at in range(uint64(count)):
        keys[at], before = before << uint64(ID_BITS) | uint64(ids[at]), uint64(ids[at])
    look_up(table, keys, count, pairs)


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
    pairs, keys = np.empty(len(ids), np.int32), np.empty(longest(offsets), np.uint64)
    for row in range(len(offsets) - 1):
        start = offsets[row]
        find_pairs(ids[start:], offsets[row + 1] - start, table, keys, pairs[start:])
    return pairs
